"""What the explorer makes of feeds and databases."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_gi.crawl.database.archive import Archive, PageRecords
from scrapy_gi.crawl.database.bulk import upsert
from scrapy_gi.crawl.database.schema import open_to_write
from scrapy_gi.errors import GIError
from scrapy_gi.tools.explorer import loading, write_explorer
from scrapy_gi.tools.explorer.history import Crawls
from scrapy_gi.tools.explorer.page_data import describe
from scrapy_gi.tools.explorer.views import views_of
from tests.crawl.market import Market, good

DAY = 86_400_000
FLATS = [
    {"title": "=Loft", "price": 1250.5, "garden": True, "date": "1970-01-14", "postcode": "01067", "tags": ["a"]},
    {"title": "Mews", "price": 98000, "garden": False, "date": "1970-01-02", "postcode": "10115", "tags": ["a"]},
]
COLUMNS = {
    "title": ("text", ["=Loft", "Mews"]),
    "price": ("number", [1250.5, 98000]),
    "garden": ("boolean", ["yes", "no"]),
    "date": ("date", [13 * DAY, DAY]),
    "postcode": ("text", ["01067", "10115"]),
    "tags": ("list", [["a"], ["a"]]),
}


def columns_of(source):
    output = source.with_name("explorer.html")
    write_explorer(source, output)
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', output.read_text("utf-8"))[1])[0]
    return {
        column["name"]: (column["kind"], column.get("values") or [record[column["name"]] for record in data["records"]])
        for column in data["columns"]
    }


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(FLATS),
        "\n".join(map(json.dumps, FLATS)),
        """title,price,garden,date,postcode,tags
'=Loft,1250.5,True,1970-01-14,01067,"[""a""]"
Mews,9.8E+04,False,1970-01-02,10115,"[""a""]"
""",
        """\ufefftitle;price;garden;date;postcode;tags
'=Loft;1.250,50 €;TRUE;14.01.1970;01067;["a"]
Mews;98.000 €;FALSE;02.01.1970;10115;["a"]
""",
    ],
    ids=["json", "jsonl", "csv", "spreadsheet"],
)
def test_every_kind_of_feed_gives_the_same_columns(text, tmp_path):
    (tmp_path / "feed").write_text(text, encoding="utf-8")
    assert columns_of(tmp_path / "feed") == COLUMNS


def test_a_database_gives_those_columns_and_the_site(tmp_path):
    schema = tuple(zip(FLATS[0], ["text", "money", "boolean", "date", "text", "list"], strict=True))
    path, time = tmp_path / "homes #1?.db", "1970-01-03T10:00:00Z"
    with closing(open_to_write(path)) as database:
        for n, flat in enumerate(FLATS):
            Archive(database).merge(PageRecords(f"site{n}", "", time, schema, {"1": flat}))
    seen = ("date", [2 * DAY, 2 * DAY])
    assert columns_of(path) == {
        "site": ("category", ["site0", "site1"]),
        **COLUMNS,
        "first_seen": seen,
        "last_seen": seen,
    }


def test_a_value_that_is_no_number_is_kept_as_it_is_written():
    (column,) = describe([{"price": price} for price in (1, 2, 3, 4, "on request")], {})["columns"]
    assert (column["values"][-1], column["texts"][-1]) == (None, "on request")


def test_dates_of_unknown_order_stay_text():
    assert describe([{"date": "01/02/2024"}, {"date": "03/04/2024"}], {})["columns"][0]["kind"] == "text"


def test_coordinates_are_found_in_nested_objects_and_null_island_is_not_drawn():
    data = describe([{"geo": {"lng": 13.4, "lat": 52.5}}, {"geo": {"lng": 0, "lat": 0}}], {})
    assert data["columns"][data["latitude"]]["values"] == [52.5, None]
    assert describe([{"flat": 3, "long": 4}], {})["latitude"] is None


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text("0123456789.,-/[] £x", max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["lat", "lon"]), inner),
    max_leaves=4,
)
NAMES = st.sampled_from(["price", "price_text", "price_unit", "currency", "lat", "lon", "url"])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(NAMES, VALUES), min_size=1, max_size=4))
def test_any_records_give_columns_that_a_browser_can_read(records):
    for view in json.loads(json.dumps(views_of(records, {}), allow_nan=False)):
        assert len(set(view["keys"])) == len(view["records"]) >= len(records)
        assert all(len(column.get("values", view["keys"])) == len(view["records"]) for column in view["columns"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "can't be read"),
        (b"", "holds no records"),
        (b'[{}, {"a": {}}]', "holds no records"),
        (b'[{"a": 1}, {"a": 2}, {"a": 3}]', "holds 3 records, and the explorer takes 2"),
        (b"SQLite format 3\0 and no more", "can't be read"),
    ],
)
def test_a_source_that_cannot_be_explored_says_why(content, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "MAX_RECORDS", 2)
    if content is not None:
        (tmp_path / "feed").write_bytes(content)
    with pytest.raises(GIError, match=cause):
        write_explorer(tmp_path / "feed", tmp_path / "explorer.html")
    assert not (tmp_path / "explorer.html").exists()


def test_another_program_s_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE records (a)")
    with pytest.raises(GIError, match="not one that GI_DATABASE wrote"):
        write_explorer(tmp_path / "other.db", tmp_path / "explorer.html")


def test_the_source_is_never_overwritten(tmp_path):
    (feed := tmp_path / "feed.json").write_text(json.dumps(FLATS))
    with pytest.raises(GIError, match="would be overwritten"):
        write_explorer(feed, feed)
    assert json.loads(feed.read_text()) == FLATS


def test_a_sub_record_s_name_that_its_record_uses_too_loses_neither_value():
    shop = {"title": "Shop", "offers": json.dumps([{"title": "Red", "size": 1}, {"title": "Blue"}])}
    assert views_of([shop, {"title": "Empty"}], {})[1]["records"] == [
        {"title": "Shop", "offers_title": "Red", "size": 1},
        {"title": "Shop", "offers_title": "Blue"},
        {"title": "Empty"},
    ]


def test_rows_keep_their_keys_when_a_later_crawl_reorders_and_reprices_them():
    def crawled(sites, flats, price):
        parts = [{"url": flat, "price": price} for flat in flats]
        return views_of([{"record_id": "1", "page_url": f"http://{site}/", "flats": parts} for site in sites], {})

    for first, later in zip(crawled("ab", "xy", 5), crawled("ba", "yx", 4), strict=True):
        assert later["keys"] == first["keys"][::-1]


def test_a_second_crawl_marks_what_is_new_cheaper_or_gone(serve, crawl, tmp_path):
    market = Market()
    urls, settings = [serve(market).url("/goods")], {"GI_DATABASE": tmp_path / "market.db"}
    crawl(urls, settings)
    assert "change_type" not in columns_of(tmp_path / "market.db")
    cheaper, dearer, sold = market.goods[2], market.goods[5], market.goods.pop(12)
    was = cheaper["price"]
    cheaper["price"], dearer["price"] = was - 1, dearer["price"] + 1
    market.goods.append(good(50))
    crawl(urls, settings)

    records = {record["title"]: record for record in loading.read_source(tmp_path / "market.db")[0]}
    marked = {record["change_type"]: title for title, record in records.items() if record["change_type"] != "unchanged"}
    goods = {"cheaper": cheaper, "dearer": dearer, "gone": sold, "new": good(50)}
    assert marked == {mark: each["title"] for mark, each in goods.items()}
    assert [record["change_type"] for record in records.values()].count("unchanged") == 17
    assert [price for _, price, *_ in records[cheaper["title"]]["price_history"]] == [was, was - 1]
    assert records[cheaper["title"]]["price_change"] == -1


def test_records_are_new_only_in_their_spider_s_last_crawl_of_a_site_that_was_known():
    crawls = [("01", "sale"), ("02", "sale"), ("03", "sale"), ("04", "rent"), ("05", "sale")]
    sightings = {
        "from the start": ("a", "01", "03", "unchanged"),
        "new once": ("a", "02", "02", "unchanged"),
        "new, though another spider and site came after": ("a", "03", "03", "new"),
        "new to the other spider": ("a", "04", "04", "new"),
        "from a site's only crawl": ("b", "05", "05", "unchanged"),
    }
    records = [{"site": site, "first_seen": first, "last_seen": last} for site, first, last, _ in sightings.values()]
    found = [Crawls(crawls, records).is_recent(record["site"], record["first_seen"]) for record in records]
    assert found == [mark == "new" for *_, mark in sightings.values()]


@pytest.mark.parametrize(
    ("later", "mark"),
    [
        ((90, "GBP", "week"), "cheaper"),
        ((90, "EUR", "week"), "changed"),
        ((100, "EUR", "week"), "changed"),
        ((400, "GBP", "month"), "changed"),
    ],
)
def test_a_price_in_another_currency_or_unit_is_neither_cheaper_nor_dearer(tmp_path, later, mark):
    types, prices = {"price": "money", "currency": "text", "price_unit": "text"}, [(100, "GBP", "week"), later]
    with closing(open_to_write(tmp_path / "rents.db")) as database:
        for day, price in enumerate(prices, 1):
            values = {"1": dict(zip(types, price, strict=True))}
            layout = Archive(database).merge(PageRecords("a", "", f"2025-03-0{day}", (*types.items(),), values))
            upsert(database, "gi_listings", {"site": "a", "record_id": ["1"], "stored_layout": layout})
    ((record,), _) = loading.read_source(tmp_path / "rents.db")
    assert (record["change_type"], "price_change" in record) == (mark, mark == "cheaper")
    assert [tuple(each[1:]) for each in record["price_history"]] == prices
