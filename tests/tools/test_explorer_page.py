"""The explorer's page, in Chromium."""

import csv
import json

import pytest
from playwright.sync_api import expect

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
        "features": list(home.features),
        "has_photo": home.has_photo,
        "date": str(home.listed),
        "description": home.description,
        **place,
    }


@pytest.fixture
def explore(browser, tmp_path):
    """Opens the explorer for some records. The test fails if the page raises an error or asks for anything."""
    pages, faults = [], []

    def open_page(records, name="feed.json", phone=False):
        (tmp_path / name).write_text(json.dumps(records))
        write_explorer(tmp_path / name, tmp_path / "explorer.html")
        size = {"width": 380, "height": 700} if phone else {"width": 1300, "height": 800}
        pages.append(page := browser.new_page(viewport=size, has_touch=phone, is_mobile=phone, offline=True))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.goto((tmp_path / "explorer.html").as_uri())
        page.wait_for_function("() => document.body.className === 'ready' && (!plot || plot.width)")
        return page

    expect.set_options(timeout=30_000)
    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def points(page):
    return page.evaluate("plot.rows.length")


def point_of(page, row):
    box = page.locator("canvas").bounding_box()
    x, y = page.evaluate("row => { plot.draw(); return plot.pointOf(row) }", row)
    return box["x"] + x, box["y"] + y


def titles(page):
    page.evaluate("table.grow(Infinity)")
    return page.locator("td.title").all_inner_texts()


def shows(page, homes):
    assert 0 < len(homes) < len(HOMES)
    expect(page.locator("#count")).to_have_text(f"{len(homes)} of {len(HOMES)} records")
    return points(page) == len(homes) and titles(page) == [home.address for home in homes]


def toggle(page, group, option):
    return page.get_by_role("region", name=group).locator(f"[value='{option}']")


def downloaded(page, kind):
    with page.expect_download() as download:
        page.get_by_label(f"Download {kind}").click()
    return download.value.path().read_bytes().decode("utf-8-sig")


def touch(page, *moves):
    """Puts fingers down at the first list of points, and moves them through the others."""
    session = page.context.new_cdp_session(page)
    kinds = ["touchStart", *["touchMove"] * (len(moves) - 1), "touchEnd"]
    for kind, fingers in zip(kinds, [*moves, []], strict=True):
        if kind == "touchEnd":
            # Fingers that lift while moving start a fling, and the next tap would only stop that.
            page.wait_for_timeout(200)
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in fingers]})


def test_points_rows_and_histograms_follow_a_slider_while_it_is_dragged(explore):
    page = explore([record(home) for home in HOMES])
    assert points(page) == len(titles(page)) == len(HOMES)
    bedrooms = page.get_by_role("region", name="bedrooms")
    bars_before = bedrooms.locator(".bars").inner_html()

    box = page.get_by_label("price to", exact=True).bounding_box()
    page.mouse.move(box["x"] + box["width"] - 7, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.4, box["y"] + 8, steps=3)
    limit = int(page.get_by_label("greatest price").input_value().strip("£").replace(",", ""))
    assert shows(page, [home for home in HOMES if home.price and home.price <= limit])
    assert bedrooms.locator(".bars").inner_html() != bars_before

    page.mouse.up()
    page.click("#reset")
    assert points(page) == len(HOMES)


def test_toggles_dates_and_search_combine(explore):
    page = explore([record(home) for home in HOMES])
    for group, option in [("district", "Saltings"), ("district", "Northfield"), ("has photo", "yes")]:
        toggle(page, group, option).click()
    homes = [home for home in HOMES if home.district in ("Saltings", "Northfield") and home.has_photo]
    assert shows(page, homes)

    page.get_by_label("date from").fill("40")
    earliest = page.get_by_label("least date").input_value()
    page.fill("#search", "CAFES walk")
    assert shows(page, [home for home in homes if str(home.listed) >= earliest and "cafés" in home.description])

    page.click("#reset")
    for option in ("Garden", "Parking"):
        toggle(page, "features", option).click()
    assert shows(page, [home for home in HOMES if {"Garden", "Parking"} <= set(home.features)])


def test_bounds_can_be_typed_and_stops_suit_skewed_prices(explore):
    prices = [80_000 + 15_000 * n for n in range(30)] + [5_000_000 * n for n in range(1, 13)]
    page = explore([{"price": price} for price in prices])
    for text, count in {"400000": 22, "$385,000": 21, "400k": 22, "0.38m": 21, "Rs. 400 000": 22}.items():
        page.get_by_label("greatest price").fill(text)
        assert page.inner_text("#count") == f"{count} of 42 records"
    page.get_by_label("price to").press("ArrowLeft")
    assert 350_000 <= int(page.get_by_label("greatest price").input_value().replace(",", "")) < 400_000
    page.get_by_label("least price").fill("1m")
    assert "No record matches" in page.inner_text("#records")


def test_the_address_holds_the_choices_through_back_and_reloading(explore):
    page = explore([record(home) for home in HOMES])
    cheap = [home for home in HOMES if home.price and home.price <= 400_000]
    near = [home for home in cheap if home.district == "Saltings"]
    page.get_by_label("greatest price").press_sequentially("400k")
    toggle(page, "district", "Saltings").click()
    page.get_by_label("Star", exact=True).nth(1).click()
    page.goto("about:blank")
    page.go_back()
    assert shows(page, near)
    assert toggle(page, "district", "Saltings").get_attribute("aria-pressed") == "true"
    assert page.get_by_label("greatest price").input_value() == "£400,000"

    page.go_back()
    assert shows(page, cheap)
    page.go_back()
    expect(page.get_by_label("greatest price")).to_have_value("")
    page.reload()
    page.click("#shortlist")
    assert shows(page, [near[1]])


def test_downloads_and_printing_take_every_row_that_is_left(explore):
    records = [record(home) | {"record_id": str(home.id)} for home in HOMES]
    page = explore(records)
    toggle(page, "has photo", "yes").click()
    page.locator("th").get_by_text("bedrooms").click()
    kept = sorted((each for each in records if each["has_photo"]), key=lambda each: each["bedrooms"])
    assert json.loads(downloaded(page, "JSON")) == kept
    rows = list(csv.DictReader(downloaded(page, "CSV").splitlines()))
    assert [(row["title"], json.loads(row["features"])) for row in rows] == [(r["title"], r["features"]) for r in kept]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#copy")
    expect(page.locator("#notice")).to_have_text(f"Copied {len(kept)} rows")
    assert list(csv.DictReader(page.evaluate("navigator.clipboard.readText()").splitlines(), delimiter="\t")) == rows
    assert "more. Copy" in page.inner_text("#rest")
    page.pdf()
    assert page.locator("tbody tr").count() == len(kept)


def test_a_spreadsheet_gets_no_formulas(explore):
    texts = ["=1+1", "+1", "-1+1", "@A1", " =A1", "\t1", "\uff1dA1"]
    others = ["a;=1", 'say "so",\n=1', -5, 2**70]
    page = explore([{"=name": value} for value in texts + others])
    content = downloaded(page, "CSV")
    cells = [cell for (cell,) in csv.reader(content.splitlines(keepends=True))]
    assert cells == [f"'{text}" for text in ["=name", *texts]] + list(map(str, others))
    assert '"a;=1"' in content


def test_search_finds_the_records_that_say_so(explore):
    records = [
        {"title": "3 bedroom flat", "price": 369000},
        {"title": "2 bedroom flat, 3 Elm Road", "price": 1369000},
        {"title": "13 bedroom hall with a garden", "price": 3690},
        {"title": "Bride's 3-bedroom house, was 369.000 €, garden", "price": 5},
        {"title": "ハイツ (c++)", "bedrooms": 3},
        {"title": "バス パーク"},
    ]
    page = explore(records)
    for query, rows in {
        "3 bedroom": [0, 3, 4],
        "369,000": [0, 3],
        "369 000 garden": [3],
        "flat 369000": [0],
        "bride\u2019s": [3],
        "ハ": [4],
        "\uff8a\uff9e": [5],
        "(c++": [4],
        '"flat, 3"': [1],
        "9 bedroom": [],
    }.items():
        page.fill("#search", query)
        assert titles(page) == [records[row]["title"] for row in rows], query


def test_sub_records_are_sorted_and_filtered_each_by_itself(explore):
    page = explore(
        [
            {"title": "North", "flats": [{"rent": 900, "area": 50}, {"rent": 500, "area": 20}]},
            {"title": "South", "flats": [{"rent": 700, "area": 45}]},
        ]
    )
    page.locator("th").get_by_text("rent").click()
    assert page.locator("td[data-label=rent]").all_inner_texts() == ["500", "700", "900"]
    page.get_by_label("greatest rent").fill("800")
    page.get_by_label("least area").fill("40")
    assert titles(page) == ["South"]
    page.get_by_label("Rows").select_option("records")
    expect(page.locator("#count")).to_have_text("2 records")
    page.go_back()
    expect(page.locator("#count")).to_have_text("1 of 3 rows in 2 records")


def test_a_point_gives_all_its_records_and_panning_keeps_them(explore):
    records = [record(home) for home in HOMES]
    for row in (50, 70, 90):
        records[row] |= {"latitude": HOMES[0].latitude + 0.1, "longitude": HOMES[0].longitude}
    page = explore(records)
    assert page.locator("tbody a").first.get_attribute("href") == f"https://example.com/{HOMES[0].id}"
    x, y = point_of(page, 50)
    page.mouse.click(x, y)
    assert "2 more here" in page.inner_text("#tip")
    picked = [HOMES[row].address for row in (50, 70, 90)]
    assert page.locator(".picked .title").all_inner_texts() == picked

    page.evaluate("table.box.scrollTop = 200")
    page.mouse.move(x + 100, y + 20)
    page.mouse.down()
    page.mouse.move(x + 160, y + 50, steps=3)
    page.mouse.up()
    assert point_of(page, 50) == pytest.approx((x + 60, y + 30), abs=1)
    assert page.locator(".picked .title").all_inner_texts() == picked
    assert page.evaluate("table.box.scrollTop") == 200


def test_records_without_coordinates_get_a_scatter_plot(explore):
    page = explore([record(home, with_map=False) for home in HOMES])
    unpriced = sum(not home.price for home in HOMES)
    assert page.evaluate("plot.axes.map(axis => axis.column.name)") == ["bedrooms", "price"]
    assert points(page) == len(HOMES) - unpriced
    assert f"{unpriced} not drawn" in page.inner_text("#legend")
    page.get_by_label("Up", exact=True).select_option("date")
    page.get_by_label("Colour").select_option("district")
    assert points(page) == len(HOMES)
    assert len(set(page.evaluate("plot.colouring.colours"))) == len({home.district for home in HOMES})


def test_two_sites_get_a_filter_and_a_first_plot_that_shows_both(explore):
    homes = [home for home in HOMES if home.price]
    first = [record(home) | {"page_url": "https://www.one.example/"} for home in homes[10:]]
    page = explore(first + [{"price": home.price, "page_url": "https://two.example/"} for home in homes[:10]])
    assert points(page) == len(homes)
    toggle(page, "site", "two.example").click()
    assert points(page) == 10


def test_every_tag_can_be_chosen(explore):
    page = explore([{"title": f"Post {n}", "tags": [f"tag{n % 30}"]} for n in range(60)])
    page.get_by_text("Show all 30").click()
    toggle(page, "tags", "tag29").click()
    assert titles(page) == ["Post 29", "Post 59"]


def test_the_keyboard_opens_and_stars_a_record(explore):
    page = explore([record(home) for home in HOMES])
    page.focus("#search")
    for key in ["Tab", "Enter", *["ArrowDown"] * 25, "Enter"]:
        page.keyboard.press(key)
    assert HOMES[25].description in page.inner_text("dialog")
    with page.expect_navigation():
        page.keyboard.press("Escape")
    for key in ("Tab", "Space"):
        page.keyboard.press(key)
    page.press("#shortlist", "Enter")
    assert shows(page, [HOMES[25]])


def test_on_a_phone_nothing_is_cut_off_and_fingers_work(explore):
    page = explore([record(home) for home in HOMES], phone=True)
    cut = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).length"
    assert page.locator("html, #legend, #choices, #records, tbody td").evaluate_all(cut) == 0
    page.touchscreen.tap(*point_of(page, 7))
    expect(page.locator(".picked").filter(has_text=HOMES[7].address)).to_have_count(1)
    page.locator("td[data-label=price]").first.tap()
    expect(page.locator("dialog")).to_contain_text("description")
    assert page.locator("dialog, dd").evaluate_all(cut) == 0
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()

    span = "plot.axes[0].to - plot.axes[0].from"
    before, (_, y) = page.evaluate(span), point_of(page, 7)
    touch(page, [(180, y), (220, y)], [(160, y), (240, y)], [(140, y), (260, y)])
    page.wait_for_function(f"() => {span} < {before / 2}")
    page.tap("#show-filters")
    expect(page.get_by_label("price to", exact=True)).to_be_visible()
    box = page.get_by_label("price to", exact=True).bounding_box()
    touch(page, *([(box["x"] + box["width"] - left, box["y"] + 13)] for left in (13, 60, 150)))
    expect(page.locator("#count")).to_contain_text(" of ")


def test_a_history_is_shown_as_badges_and_prices_over_time(explore):
    prices = [["2025-03-01T09:00:00+00:00", 200], ["2025-03-08T09:00:00+00:00", 150]]
    loft = {"title": "Loft", "price": 150, "change_type": "cheaper", "price_history": prices, "last_seen": "2025-03-09"}
    page = explore([{"title": "Mews", "change_type": "unchanged"}, loft, {"title": "Barn", "change_type": "gone"}])
    assert page.locator("mark").all_inner_texts() == ["cheaper", "gone"]
    toggle(page, "change type", "cheaper").click()
    page.get_by_label("Open").click()
    shown = page.get_by_role("region", name="Price over time").locator("dt, dd").all_inner_texts()
    assert shown == ["2025-03-01", "200", "2025-03-08", "150 (\u221225.0%)"]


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
    page.get_by_label("Open").nth(1).click()
    assert texts[1] in page.inner_text("dialog")
    assert page.inner_text("h1") == "<b>&amp;.json"
    assert titles(page)[:3] == texts[:3]
    assert texts[1] in page.inner_text("#legend")
    assert page.locator("img, b").count() == 0
    assert page.evaluate("[...new Set([...document.links].map(link => link.protocol))]") == ["https:"]
