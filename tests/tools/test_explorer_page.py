"""The explorer's page, in a browser."""

import csv
import json

import pytest

from example_project.demo_sites import generate_homes
from scrapy_gi.tools.explorer import write_explorer
from tests.tools.browsers import until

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
def explore(tab, tmp_path):
    """Opens the explorer for some records. The test fails if the page asks the network for anything."""

    def open_page(records, name="feed.json", phone=False):
        (tmp_path / name).write_text(json.dumps(records))
        write_explorer(tmp_path / name, tmp_path / "explorer.html")
        if phone:
            tab.resize(380, 700)
        tab.open((tmp_path / "explorer.html").as_uri())
        until(lambda: tab.evaluate("document.body.className === 'ready' && (!plot || plot.width)"))
        return tab

    yield open_page
    assert tab.requests == []


def points(tab):
    return tab.evaluate("plot.rows.length")


def point_of(tab, row):
    (left, top, *_), (x, y) = tab("canvas").box, tab.evaluate(f"plot.draw(), plot.pointOf({row})")
    return left + x, top + y


def titles(tab):
    tab.evaluate("table.grow(Infinity)")
    return tab("td.title").texts


def shows(tab, homes):
    assert 0 < len(homes) < len(HOMES)
    tab("#count").expect(text=f"{len(homes)} of {len(HOMES)} records")
    return points(tab) == len(homes) and titles(tab) == [home.address for home in homes]


def toggle(tab, group, option):
    return tab.labelled(group)(f"[value='{option}']")


def downloaded(tab, kind, folder):
    tab.browser.send(
        "browser.setDownloadBehavior", downloadBehavior={"type": "allowed", "destinationFolder": str(folder)}
    )
    tab.labelled(f"Download {kind}").click()
    file = folder / f"feed-shortlist.{kind.lower()}"
    return until(lambda: file.exists() and file.read_bytes()).decode("utf-8-sig")


def test_points_rows_and_histograms_follow_a_slider_while_it_is_dragged(explore):
    tab = explore([record(home) for home in HOMES])
    assert points(tab) == len(titles(tab)) == len(HOMES)
    bedrooms = tab.labelled("bedrooms")
    bars_before = bedrooms(".bars").evaluate("one.innerHTML")

    x, y, width, _ = tab.labelled("price to").box
    tab.drag(*((x + along, y + 8) for along in (width - 7, width * 0.7, width * 0.4)), lifts=False)
    limit = int(tab.labelled("greatest price").value.strip("£").replace(",", ""))
    assert shows(tab, [home for home in HOMES if home.price and home.price <= limit])
    assert bedrooms(".bars").evaluate("one.innerHTML") != bars_before

    tab.send("input.releaseActions")
    tab("#reset").click()
    assert points(tab) == len(HOMES)


def test_toggles_dates_and_search_combine(explore):
    tab = explore([record(home) for home in HOMES])
    for group, option in [("district", "Saltings"), ("district", "Northfield"), ("has photo", "yes")]:
        toggle(tab, group, option).click()
    homes = [home for home in HOMES if home.district in ("Saltings", "Northfield") and home.has_photo]
    assert shows(tab, homes)

    tab.labelled("date from").focus().press(*["ArrowRight"] * 40)
    earliest = tab.labelled("least date").value
    tab("#search").fill("CAFES walk")
    assert shows(tab, [home for home in homes if str(home.listed) >= earliest and "cafés" in home.description])

    tab("#reset").click()
    for option in ("Garden", "Parking"):
        toggle(tab, "features", option).click()
    assert shows(tab, [home for home in HOMES if {"Garden", "Parking"} <= set(home.features)])


def test_bounds_can_be_typed_and_stops_suit_skewed_prices(explore):
    prices = [80_000 + 15_000 * n for n in range(30)] + [5_000_000 * n for n in range(1, 13)]
    tab = explore([{"price": price} for price in prices])
    for text, count in {"400000": 22, "$385,000": 21, "400k": 22, "0.38m": 21, "Rs. 400 000": 22}.items():
        tab.labelled("greatest price").fill(text)
        assert tab("#count").text == f"{count} of 42 records"
    tab.labelled("price to").focus().press("ArrowLeft")
    assert 350_000 <= int(tab.labelled("greatest price").value.replace(",", "")) < 400_000
    tab.labelled("least price").fill("1m")
    assert "No record matches" in tab("#records").text


def test_the_address_holds_the_choices_through_back_and_reloading(explore):
    tab = explore([record(home) for home in HOMES])
    cheap = [home for home in HOMES if home.price and home.price <= 400_000]
    near = [home for home in cheap if home.district == "Saltings"]
    tab.labelled("greatest price").fill("400k")
    toggle(tab, "district", "Saltings").click()
    tab.labelled("Star")[1].click()
    tab.open("about:blank")
    tab.go(-1)
    assert shows(tab, near)
    assert toggle(tab, "district", "Saltings").is_checked
    assert tab.labelled("greatest price").value == "£400,000"

    tab.go(-1)
    assert shows(tab, cheap)
    tab.go(-1)
    tab.labelled("greatest price").expect(value="")
    tab.reload()
    tab("#shortlist").click()
    assert shows(tab, [near[1]])


def test_downloads_and_printing_take_every_row_that_is_left(explore, tmp_path):
    records = [record(home) | {"record_id": str(home.id)} for home in HOMES]
    tab = explore(records)
    toggle(tab, "has photo", "yes").click()
    tab("th button", "bedrooms").click()
    kept = sorted((each for each in records if each["has_photo"]), key=lambda each: each["bedrooms"])
    assert json.loads(downloaded(tab, "JSON", tmp_path)) == kept
    rows = list(csv.DictReader(downloaded(tab, "CSV", tmp_path).splitlines()))
    assert [(row["title"], json.loads(row["features"])) for row in rows] == [(r["title"], r["features"]) for r in kept]
    tab("#copy").click()
    tab("#notice").expect(text=f"Copied {len(kept)} rows")
    tab.evaluate("addEventListener('paste', event => { window.pasted = event.clipboardData.getData('text') })")
    tab.press("Control+v")
    assert list(csv.DictReader(until(lambda: tab.evaluate("window.pasted")).splitlines(), delimiter="\t")) == rows
    assert "more. Copy" in tab("#rest").text
    tab.send("browsingContext.print")
    assert tab("tbody tr").count == len(kept)


def test_a_spreadsheet_gets_no_formulas(explore, tmp_path):
    texts = ["=1+1", "+1", "-1+1", "@A1", " =A1", "\t1", "\uff1dA1"]
    others = ["a;=1", 'say "so",\n=1', -5, 2**70]
    tab = explore([{"=name": value} for value in texts + others])
    content = downloaded(tab, "CSV", tmp_path)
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
    tab = explore(records)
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
        tab("#search").fill(query)
        assert titles(tab) == [records[row]["title"] for row in rows], query


def test_sub_records_are_sorted_and_filtered_each_by_itself(explore):
    tab = explore(
        [
            {"title": "North", "flats": [{"rent": 900, "area": 50}, {"rent": 500, "area": 20}]},
            {"title": "South", "flats": [{"rent": 700, "area": 45}]},
        ]
    )
    tab("th button", "rent").click()
    assert tab("td[data-label=rent]").texts == ["500", "700", "900"]
    tab.labelled("greatest rent").fill("800")
    tab.labelled("least area").fill("40")
    assert titles(tab) == ["South"]
    tab.labelled("Rows").choose("records")
    tab("#count").expect(text="2 records")
    tab.go(-1)
    tab("#count").expect(text="1 of 3 rows in 2 records")


def test_a_point_gives_all_its_records_and_panning_keeps_them(explore):
    records = [record(home) for home in HOMES]
    for row in (50, 70, 90):
        records[row] |= {"latitude": HOMES[0].latitude + 0.1, "longitude": HOMES[0].longitude}
    tab = explore(records)
    assert tab("tbody a")[0].evaluate("one.href") == f"https://example.com/{HOMES[0].id}"
    x, y = point_of(tab, 50)
    tab.drag((x, y))
    assert "2 more here" in tab("#tip").text
    picked = [HOMES[row].address for row in (50, 70, 90)]
    assert tab(".picked .title").texts == picked

    tab.evaluate("table.box.scrollTop = 200")
    tab.drag((x + 100, y + 20), (x + 130, y + 35), (x + 160, y + 50))
    assert point_of(tab, 50) == pytest.approx((x + 60, y + 30), abs=1)
    assert tab(".picked .title").texts == picked
    assert tab.evaluate("table.box.scrollTop") == 200


def test_records_without_coordinates_get_a_scatter_plot(explore):
    tab = explore([record(home, with_map=False) for home in HOMES])
    unpriced = sum(not home.price for home in HOMES)
    assert tab.evaluate("plot.axes.map(axis => axis.column.name)") == ["bedrooms", "price"]
    assert points(tab) == len(HOMES) - unpriced
    assert f"{unpriced} not drawn" in tab("#legend").text
    tab.labelled("Up").choose("date")
    tab.labelled("Colour").choose("district")
    assert points(tab) == len(HOMES)
    assert len(set(tab.evaluate("plot.colouring.colours"))) == len({home.district for home in HOMES})


def test_two_sites_get_a_filter_and_a_first_plot_that_shows_both(explore):
    homes = [home for home in HOMES if home.price]
    first = [record(home) | {"page_url": "https://www.one.example/"} for home in homes[10:]]
    tab = explore(first + [{"price": home.price, "page_url": "https://two.example/"} for home in homes[:10]])
    assert points(tab) == len(homes)
    toggle(tab, "site", "two.example").click()
    assert points(tab) == 10


def test_every_tag_can_be_chosen(explore):
    tab = explore([{"title": f"Post {n}", "tags": [f"tag{n % 30}"]} for n in range(60)])
    tab("button", "Show all 30").click()
    toggle(tab, "tags", "tag29").click()
    assert titles(tab) == ["Post 29", "Post 59"]


def test_the_keyboard_opens_and_stars_a_record(explore):
    tab = explore([record(home) for home in HOMES])
    tab("#search").focus()
    tab.press("Tab", "Enter", *["ArrowDown"] * 25, "Enter")
    assert HOMES[25].description in tab("dialog").text
    tab.press("Escape")
    until(lambda: tab.evaluate("!chosen.has('open')"))
    tab.press("Tab", " ")
    tab("#shortlist").focus().press("Enter")
    assert shows(tab, [HOMES[25]])


def test_on_a_phone_nothing_is_cut_off_and_fingers_work(explore):
    tab = explore([record(home) for home in HOMES], phone=True)
    cut = "all.filter(each => each.scrollWidth > each.clientWidth + 1).length"
    assert tab("html, #legend, #choices, #records, tbody td").evaluate(cut) == 0
    tab.touch([point_of(tab, 7)])
    tab(".picked", HOMES[7].address).expect(count=1)
    tab("td[data-label=price]")[0].tap()
    tab("dialog", "description").expect()
    assert tab("dialog, dd").evaluate(cut) == 0
    tab.go(-1)
    tab("dialog").expect(is_visible=False)

    span = "plot.axes[0].to - plot.axes[0].from"
    before, (_, y) = tab.evaluate(span), point_of(tab, 7)
    tab.touch([(x, y) for x in (180, 160, 140)], [(x, y) for x in (220, 240, 260)])
    until(lambda: tab.evaluate(span) < before / 2)
    tab("#show-filters").tap()
    tab.labelled("price to").expect(is_visible=True)
    x, y, width, height = tab.labelled("price to").box
    tab.touch([(x + width - left, y + height / 2) for left in (height / 2, 60, 150)])
    tab("#count", " of ").expect()


def test_a_history_is_shown_as_badges_and_prices_over_time(explore):
    prices = [["2025-02-01", 90, "EUR", ""], ["2025-03-01T09:00Z", 200, "", ""], ["2025-03-08T09:00Z", 150, "", ""]]
    loft = {"title": "Loft", "price": 150, "change_type": "cheaper", "price_history": prices, "last_seen": "2025-03-09"}
    tab = explore([{"title": "Mews", "change_type": "unchanged"}, loft, {"title": "Barn", "change_type": "gone"}])
    assert tab("mark").texts == ["cheaper", "gone"]
    toggle(tab, "change type", "cheaper").click()
    tab.labelled("Open").click()
    shown = tab.labelled("Price over time")("dt, dd").texts
    assert shown == ["2025-02-01", "EUR 90", "2025-03-01", "200", "2025-03-08", "150 (\u221225.0%)"]


def test_one_record_of_text_gets_a_table_alone(explore):
    tab = explore([{"title": "Only one"}])
    assert titles(tab) == ["Only one"]
    assert not tab("#chart").is_visible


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
    tab = explore(records, "<b>&amp;.json")
    tab.labelled("Colour").choose("kind")
    tab.labelled("Across").choose(texts[2])
    assert points(tab) == 3
    tab.labelled("Open")[1].click()
    assert texts[1] in tab("dialog").text
    assert tab("h1").text == "<b>&amp;.json"
    assert titles(tab)[:3] == texts[:3]
    assert texts[1] in tab("#legend").text
    assert tab("img, b").count == 0
    assert tab.evaluate("[...new Set([...document.links].map(link => link.protocol))]") == ["https:"]
