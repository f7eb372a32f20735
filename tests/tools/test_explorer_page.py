"""The explorer's page, in Chromium."""

import json

import pytest

from example_project.demo_sites import generate_homes
from scrapy_gi.tools.explorer import write_explorer

HOMES = generate_homes(120)


def record(home, with_map=True):
    place = {"latitude": home.latitude, "longitude": home.longitude} if with_map else {}
    return {
        "title": home.address,
        "url": f"https://example.com/{home.id}",
        **({"price": home.price, "currency": "GBP"} if home.price else {"price_text": "POA"}),
        "bedrooms": home.bedrooms,
        "district": home.district,
        "features": home.features,
        "has_photo": home.has_photo,
        "date": str(home.listed),
        "description": home.description,
        **place,
    }


@pytest.fixture
def explore(browser, tmp_path):
    """Opens the explorer for some records. The test fails if the page raises an error or asks for anything."""
    page, faults = browser.new_page(viewport={"width": 1300, "height": 800}), []
    page.set_default_timeout(30_000)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.route("http*://**", lambda route: (faults.append(route.request.url), route.abort()))

    def open_page(records, name="feed.json"):
        (tmp_path / name).write_text(json.dumps(records))
        write_explorer(tmp_path / name, tmp_path / "explorer.html")
        page.goto((tmp_path / "explorer.html").as_uri())
        page.wait_for_selector("body.ready")
        return page

    yield open_page
    page.close()
    assert faults == []


def points(page):
    return page.evaluate("plot.built.then(() => plot.points.get_length())")


def titles(page):
    """The table's first column, scrolled to its end."""
    page.evaluate("() => { for (let n = 0; n < 20; n++) { table.box.scrollTop = 1e9; table.grow() } }")
    return page.locator("tbody td:first-child").all_inner_texts()


def shows(page, homes):
    assert 0 < len(homes) < len(HOMES)
    assert page.inner_text("#count") == f"{len(homes)} of {len(HOMES)} records"
    return points(page) == len(homes) and titles(page) == [home.address for home in homes]


def test_points_rows_and_histograms_follow_a_slider_while_it_is_dragged(explore):
    page = explore([record(home) for home in HOMES])
    assert points(page) == len(titles(page)) == len(HOMES)
    bedrooms = page.get_by_role("region", name="bedrooms")
    bars_before = bedrooms.locator(".bars").inner_html()

    box = page.get_by_label("price to", exact=True).bounding_box()
    page.mouse.move(box["x"] + box["width"] - 7, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.4, box["y"] + 8, steps=3)
    label = page.get_by_role("region", name="price").locator("h2 span").inner_text()
    limit = int(label.rpartition("£")[2].replace(",", ""))
    assert shows(page, [home for home in HOMES if home.price and home.price <= limit])
    assert bedrooms.locator(".bars").inner_html() != bars_before

    page.mouse.up()
    page.click("#reset")
    assert points(page) == len(HOMES)


def test_toggles_dates_and_search_combine(explore):
    page = explore([record(home) for home in HOMES])
    for group, option in [("district", "Saltings"), ("district", "Northfield"), ("has photo", "yes")]:
        page.get_by_role("region", name=group).get_by_title(option).click()
    homes = [home for home in HOMES if home.district in ("Saltings", "Northfield") and home.has_photo]
    assert shows(page, homes)

    page.get_by_label("date from").fill("40")
    earliest = page.get_by_role("region", name="date").locator("h2 span").inner_text()[:10]
    page.fill("#search", "CAFES walk")
    assert shows(page, [home for home in homes if str(home.listed) >= earliest and "cafés" in home.description])

    page.click("#reset")
    for option in ("Garden", "Parking"):
        page.get_by_role("region", name="features").get_by_title(option).click()
    assert shows(page, [home for home in HOMES if {"Garden", "Parking"} <= set(home.features)])


def test_the_table_is_linked_to_the_listings_and_the_plot(explore):
    page = explore([record(home) for home in HOMES])
    assert page.locator("tbody a").first.get_attribute("href") == f"https://example.com/{HOMES[0].id}"
    page.locator("tbody tr").nth(2).hover()
    assert page.evaluate("[plot.ring.data.x[0], plot.ring.data.y[0]]") == [HOMES[2].longitude, HOMES[2].latitude]

    home = max(HOMES, key=lambda home: home.latitude)
    x, y = page.evaluate(
        """([x, y]) => { const { frame, el } = plot.canvas, box = el.getBoundingClientRect();
        return [box.left + frame.x_scale.compute(x), box.top + frame.y_scale.compute(y)] }""",
        [home.longitude, home.latitude],
    )
    page.mouse.click(x, y)
    assert home.address in page.inner_text("#tip")
    assert page.inner_text(".picked td") == home.address

    for _ in range(2):
        page.locator("th").get_by_text("price").click()
    assert page.inner_text("tbody td:nth-child(2)") == f"£{max(home.price or 0 for home in HOMES):,}"


def test_records_without_coordinates_get_a_scatter_plot(explore):
    page = explore([record(home, with_map=False) for home in HOMES])
    unpriced = sum(not home.price for home in HOMES)
    assert page.evaluate("plot.axes.map(axis => axis.name)") == ["bedrooms", "price"]
    assert points(page) == len(HOMES) - unpriced
    assert f"{unpriced} not drawn" in page.inner_text("#legend")
    page.get_by_label("Up").select_option("date")
    page.get_by_label("Colour").select_option("district")
    assert points(page) == len(HOMES)
    assert len(set(page.evaluate("plot.points.data.colour"))) == len({home.district for home in HOMES})


def test_a_crowd_is_stamped_into_a_picture_until_it_thins_out(explore):
    page = explore([{"x": n % 50, "y": n // 50} for n in range(2000)])
    inked = "plot.picture.data.image.reduce((sum, pixels) => sum + pixels.reduce((n, ink) => n + (ink > 0), 0), 0)"
    assert (points(page), page.evaluate(inked)) == (0, 2000 * 9)
    page.hover("#plot")
    page.mouse.wheel(0, -400)
    page.wait_for_function("() => plot.points.get_length() > 0")
    assert page.evaluate(inked) == 0
    page.evaluate("plot.canvas.reset()")
    page.get_by_label("y to").fill("9")
    assert (points(page), page.evaluate(inked)) == (500, 0)


def test_one_record_of_text_gets_a_table_alone(explore):
    page = explore([{"title": "Only one"}])
    assert titles(page) == ["Only one"]
    assert page.is_hidden("#chart")


def test_scraped_text_stays_text(explore):
    texts = [
        "</script><script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "$$x^2$$ <!-- $title",
        "\ud800\u2028",
    ]
    links = ["javascript:alert(1)", " JavaScript:alert(1)", "data:text/html,x", "https://example.com/'\"><b>"]
    records = [
        {
            "title": text,
            "url": link,
            text: n,
            "kind": text,
            "tags": [text],
            "price": n,
            "currency": text,
            "__proto__": n,
        }
        for n, (text, link) in enumerate([*zip(texts, links, strict=True)] * 3)
    ]
    page = explore(records, "<b>&amp;.json")
    page.get_by_label("Colour").select_option("kind")
    page.get_by_label("Across").select_option(texts[2])
    assert points(page) == 3
    assert page.inner_text("h1") == "<b>&amp;.json"
    assert titles(page)[:3] == texts[:3]
    assert texts[1] in page.inner_text("#legend")
    assert page.locator("img, b").count() == 0
    assert page.evaluate("[...new Set([...document.links].map(link => link.protocol))]") == ["https:"]
