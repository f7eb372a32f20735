from decimal import Decimal

import pytest

from scrapy_gi.fields import Field, Identity, identifier, infer_fields, infer_identity, tell_apart
from scrapy_gi.fields.identity.record_id import own_id
from scrapy_gi.fields.identity.stability import moves_by_itself
from tests.fields.columns import TITLES, column, convert, sample, titles

IDS = ["71", "15", "38", "92", "44", "60"]


def ids_of(*columns, **details):
    pages = sample(*columns, **details)
    fields = infer_fields(pages)
    identity = infer_identity(pages, fields)
    rows = [{each.slot: each.values[row] for each in columns} for row in range(len(columns[0].values))]
    items = [convert(fields, raw) | {"page_url": url} for raw, url in zip(rows, pages.page_urls, strict=True)]
    return [identifier(identity)(item, raw.get(identity.slot)) for item, raw in zip(items, rows, strict=True)]


def links(pattern):
    return column([pattern.format(id=id, at=at) for at, id in enumerate(IDS)], "link", "a")


def test_the_sites_own_id_comes_first():
    own = column(IDS, "attribute", "div", attribute="data-listing-id")
    assert ids_of(titles(), links("https://example.com/{at}"), own) == IDS
    assert ids_of(titles(), column([f"AB-{id}" for id in IDS], label="Ref:")) == [f"AB-{id}" for id in IDS]


@pytest.mark.parametrize(
    ("attribute", "values"),
    [
        ("data-id", "123456"),
        ("id", ["x81", "x17", "x40", "x3", "x66", "x29"]),
        ("data-agent-id", "718293"),
        ("data-request-id", "adbfce"),
    ],
)
def test_positions_and_others_ids_are_not_the_records(attribute, values):
    other = column(values, "attribute", "div", attribute=attribute)
    assert ids_of(titles(), links("https://example.com/{id}"), other)[0] == "https://example.com/71"


@pytest.mark.parametrize(
    ("pattern", "lasting"),
    [
        ("/flat/{id}?utm_source=list&gclid=x{id}", "/flat/71"),
        ("/flat/{id}?n={at}&visit=abc#photos", "/flat/71"),
        ("/flat/{id};jsessionid=A1B2", "/flat/71"),
        ("/flat/{id}/ref=sr_1_{at}", "/flat/71"),
        ("/show?sid=9f&id={id}", "/show?id=71"),
        ("/show?ref={id}", "/show?ref=71"),
        ("/#/flat/{id}", "/#/flat/71"),
        ("/flat/{id}?tk=a9f3c{at}e77b", "/flat/71"),
    ],
)
def test_a_url_loses_only_its_volatile_parts(pattern, lasting):
    assert ids_of(titles(), links(f"https://example.com{pattern}"))[0] == f"https://example.com{lasting}"


@pytest.mark.parametrize("pattern", ["/redirect", "/offer", "/click?utm_term={at}", "/click?ad={id}", "/show?sid={id}"])
def test_ads_behind_one_url_stay_apart(pattern):
    assert len(set(ids_of(titles(), links(f"https://example.com{pattern}")))) == 6


def test_a_redirect_that_the_sample_lacked_does_not_merge_ads():
    pages = sample(titles(), links("https://example.com/flat/{id}"))
    identify = identifier(infer_identity(pages, infer_fields(pages)))
    url = "https://example.com/redirect.php?to=partner"
    assert identify({"title": "Loft"}, url) != identify({"title": "Barn"}, url)


def test_a_parameter_that_tells_later_records_apart_is_kept():
    pages = sample(titles(), links("https://example.com/show?shop=north&n={id}"))
    identify = identifier(infer_identity(pages, infer_fields(pages)))
    assert identify({}, "https://example.com/show?shop=north&n=1") != identify(
        {}, "https://example.com/show?shop=south&n=1"
    )


def test_without_id_or_url_neither_price_nor_position_counts():
    def crawl(order, price):
        prices, ranks = [f"£{price + at}" for at in order], [f"{n}." for n in range(1, 7)]
        found = ids_of(column([TITLES[at] for at in order], path="h2"), column(prices), column(ranks))
        return dict(zip(order, found, strict=True))

    assert crawl([0, 1, 2, 3, 4, 5], 100) == crawl([5, 2, 0, 1, 4, 3], 90)
    assert len(set(crawl([0, 1, 2, 3, 4, 5], 100).values())) == 6


def test_numbered_titles_tell_records_apart():
    assert len(set(ids_of(column([f"Flat {n}" for n in range(6)], path="h2"), column(["Leeds", "York"] * 3)))) == 6


def test_detail_pages_that_differ_only_in_a_volatile_parameter_stay_apart():
    pages = sample(titles(2), kind="detail")
    pages.page_urls = ["https://example.com/show?sid=71", "https://example.com/show?sid=15"]
    identify = identifier(infer_identity(pages, infer_fields(pages)))
    first, second = (
        identify({"title": title, "page_url": url}, None) for title, url in zip(TITLES, pages.page_urls, strict=False)
    )
    assert first != second


def test_a_detail_record_is_known_by_its_page():
    found = ids_of(titles(1), kind="detail", url="https://example.com/item/7?utm_source=x")
    assert found == ["https://example.com/item/7"]


def test_the_dates_of_one_show_stay_apart():
    shows = ["Hamlet", "Hamlet", "Macbeth", "Othello", "Othello", "Tempest"]
    pages = column([f"https://example.com/{show}" for show in shows], "link", "a")
    assert len(set(ids_of(column(shows, path="h2"), pages, column([f"{day} March 2024" for day in range(1, 7)])))) == 6


def test_records_that_share_a_url_only_on_a_later_page_are_told_apart():
    items = [
        {"title": title, "date": day, "record_id": title}
        for title, day in [("Lear", 1), ("Lear", 2), ("Faust", 3), ("Faust", 3), ("Medea", 4)]
    ]
    tell_apart(items, Identity("url", keys=("title", "date")))
    first, second, *others = (item["record_id"] for item in items)
    assert first != second
    assert others == ["Faust", "Faust", "Medea"]


@pytest.mark.parametrize(
    ("values", "label", "first", "second"),
    [
        (["In chambers", None, None, "By video", None, None], "Note", "In chambers", "Second hearing"),
        (["12", "4", "7", "12", "3", "9"], "Court", "4", "5"),
        (["2 March", "4 March", "9 April", "1 May", "3 May", "7 June"], "", "2 March", "3 March"),
    ],
)
def test_a_digest_counts_values_that_the_sample_had_no_need_of(values, label, first, second):
    pages = sample(titles(), column(values, path="td", label=label))
    fields = infer_fields(pages)
    identify = identifier(infer_identity(pages, fields))
    assert len({identify(convert(fields, {0: "A v B", 1: value}), None) for value in (first, second)}) == 2


def test_row_numbers_and_stand_ins_are_no_ids():
    assert ids_of(titles(), column("123456", "attribute", "li", attribute="data-id"))[0] != "1"
    identify = identifier(Identity("id", 1, ("title",)))
    assert identify({"title": "Loft"}, "N/A") != identify({"title": "Barn"}, "N/A")


def test_a_title_that_reads_like_an_age_still_counts():
    assert len(set(ids_of(column(["Yesterday", *TITLES[1:]], path="h2"), column(["Leeds", "York"] * 3)))) == 6


@pytest.mark.parametrize("parameter", ["sid", "index", "source", "pos"])
@pytest.mark.parametrize("numbers", [IDS, range(41001, 41007)])
def test_a_parameter_with_a_tracking_name_is_kept_where_it_is_the_id(parameter, numbers):
    urls = [f"https://example.com/show?{parameter}={number}" for number in numbers]
    assert ids_of(titles(), column([f"{url}&utm_medium=list" for url in urls], "link", "a")) == urls


def test_a_record_has_one_id_under_any_heading():
    headings = column(["Spring offers"] * 6 + ["Member offers"] * 6, path="h2.section", inherited=True)
    urls = [f"https://example.com/{id}" for id in IDS] * 2
    assert ids_of(column(TITLES * 2, path="h3"), column(urls, "link", "a"), headings) == urls


def test_a_shared_url_is_not_written_into_the_identity():
    urls = [f"https://example.com/s3cret/{id}" for id in [IDS[0], *IDS[:5]]]
    pages = sample(titles(), column(urls, "link", "a"))
    identity = infer_identity(pages, infer_fields(pages))
    assert identity.is_shared(urls[0])
    assert "s3cret" not in repr(identity)


@pytest.mark.parametrize("source", ["id", "url", "values"])
def test_records_of_one_page_that_differ_only_in_price_are_told_apart(source):
    identity = Identity(source, keys=("title",))
    items = [{"title": "Seat", "price": Decimal(price)} for price in (5, 7, 9)]
    alone = identifier(identity)(items[0], "https://example.com/1")
    for item in items:
        item["record_id"] = alone
    tell_apart(items, identity)
    assert len({item["record_id"] for item in items}) == 3
    assert {own_id(item["record_id"], identity) for item in items} == {alone}


@pytest.mark.parametrize(
    ("field", "moves"),
    [
        (Field("count", "number", (1,), labels=("viewCount",)), True),
        (Field("count", "number", (1,), labels=("room count",)), False),
        (Field("details", "text", (1,), samples=("4.5 of 5, 80 votes", "HD, 1.2k views")), True),
        (Field("position", "text", (1,), samples=("#1", "#7")), True),
        (Field("position", "text", (1,), samples=("Baker", "Night porter")), False),
        (Field("posted", "text", (1,), samples=("3 days ago", "yesterday")), True),
        (Field("price_points", "money", (1,)), False),
    ],
)
def test_counts_and_ages_move_by_themselves(field, moves):
    assert moves_by_itself(field, ()) is moves
