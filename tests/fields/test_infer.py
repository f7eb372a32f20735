from decimal import Decimal
from xml.etree.ElementTree import fromstring

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_gi.fields import Field, infer_fields, infer_identity, safe_name
from tests.fields.columns import TITLES, column, convert, extract, names, sample, titles

PRICES = ["£10", "£25", "£31", "£47", "£52", "£68"]
URLS = [f"https://example.com/item/{n}" for n in (71, 15, 38, 92, 44, 60)]
PROSE = [
    f"{title}, made by hand in our own workshop from wood that is grown nearby and dried for years." for title in TITLES
]


def test_standard_fields_come_first_whatever_the_classes():
    found = names(
        column([f"https://example.com/{n}.jpg" for n in range(6)], "image", "img.x9k2"),
        column(["Ann", "Bo", "Cy", "Di", "Ed", "Flo"], path="span.author"),
        column(PROSE, path="p.q1w2"),
        column([f"2024-03-0{n}" for n in range(1, 7)]),
        column(PRICES, path="b.zz81"),
        column(URLS, "link", "a"),
        column(TITLES, path="a", link=5),
    )
    assert found == ["title", "url", "image", "price", "date", "description", "author"]


def test_the_url_is_the_link_on_the_title():
    sellers = column([f"https://example.com/seller/{n}" for n in range(6)], "link", "a")
    items = extract(sellers, column(URLS, "link", "a h2"), column(TITLES, path="a h2", link=1))
    assert [item["url"] for item in items] == URLS


@pytest.mark.parametrize("evidence", [{"struck": True}, {"path": "span.old-price"}, {"label": "Was"}, {}])
def test_the_price_is_the_current_one(evidence):
    former = column(["£15", None, "£40", None, None, None], **evidence)
    first, second, *_ = extract(titles(), former, column(PRICES))
    assert first == {"title": "Blue lamp", "price": 10, "currency": "GBP", "old_price": 15}
    assert second == {"title": "Oak table", "price": 25, "currency": "GBP"}


def test_a_price_with_two_places_is_one_field():
    regular = column([None, "£25", None, "£47", "£52", "£68"], path="span.regular")
    struck = column(["£15", None, "£40", None, None, None], path="del", struck=True)
    sale = column(["£10", None, "£31", None, None, None], path="ins")
    assert [item["price"] for item in extract(titles(), regular, struck, sale)] == [10, 25, 31, 47, 52, 68]


def test_a_sale_price_beside_the_regular_one_takes_its_place():
    first, second, *_ = extract(titles(), column(PRICES), column(["£8", *[None] * 5], path="span.sale-price"))
    assert (first["price"], first["old_price"], second["price"]) == (8, 10, 25)
    assert "old_price" not in second


def test_a_price_column_is_money_before_it_shows_a_price():
    fields = infer_fields(sample(titles(), column(["POA"] * 6, path="p.price")))
    assert [convert(fields, {1: text}) for text in ("POA", "£5")] == [
        {"price_text": "POA"},
        {"price": 5, "currency": "GBP"},
    ]


def test_a_second_currency_is_kept():
    item = extract(titles(), column(PRICES), column([f"{n} €" for n in range(5, 11)], label="Deposit:"))[0]
    assert (item["currency"], item["deposit"], item["deposit_currency"]) == ("GBP", 5, "EUR")


def test_a_price_in_three_spans_is_one_value():
    whole = column([f"$ {n} 59" for n in range(30, 36)], path="div")
    parts = [column(values, path="span div", whole=1) for values in (["$"] * 6, map(str, range(30, 36)), ["59"] * 6)]
    assert extract(titles(), whole, *parts)[2] == {"title": "Wool rug", "price": Decimal("32.59"), "currency": "$"}


def test_a_currency_in_its_own_cell_goes_to_the_number():
    item = extract(titles(), column(["£"] * 6, path="td"), column(map(str, range(30, 36)), path="td"))[0]
    assert item == {"title": "Blue lamp", "price": 30, "currency": "GBP"}


def test_a_varying_currency_or_period_in_its_own_cell_is_kept():
    signs, periods = column(["£", "€"] * 3, path="td"), column(["pcm", "per week"] * 3, path="td")
    item = extract(titles(), signs, column(map(str, range(30, 36)), path="td"), periods)[1]
    assert item == {"title": "Oak table", "price": 31, "currency": "€", "price_unit": "per week"}


def test_facts_on_one_line_are_taken_apart():
    beds, baths = [f"{n} beds" for n in range(2, 8)], [f"{n % 3 + 1} baths" for n in range(6)]
    whole = column(map(" ".join, zip(beds, baths, strict=True)), path="p")
    item = extract(titles(), whole, column(beds, path="span p", whole=1), column(baths, path="span p", whole=1))[0]
    assert item == {"title": "Blue lamp", "bedrooms": 2, "bathrooms": 1}


def test_facts_in_one_text_are_found_by_their_words():
    lines = [f"{n} rooms · {n * 20} m² · quiet" for n in range(2, 7)] + ["140 m² · 1 room"]
    *_, last = extract(titles(), column(lines))
    assert last == {"title": "Low stool", "details": "140 m² · 1 room", "rooms": 1, "area": 140, "area_unit": "m²"}


def test_a_highlighted_search_word_is_part_of_its_text():
    whole = column([f"Cheap {title}" for title in TITLES], path="h2")
    stressed, rest = column(["Cheap"] * 6, path="b h2", whole=0), column(TITLES, path="h2", whole=0)
    assert extract(whole, stressed, rest)[0] == {"title": "Cheap Blue lamp"}


@pytest.mark.parametrize(
    "junk",
    [
        column(["Add to basket"] * 6),
        column(["In den Warenkorb"] * 6),
        column(["Pick me"] * 6, path="span button"),
        column(["\ue901"] * 6, path="i"),
        column(["|"] * 6),
        column(["Colour:"] * 6),
        column(["Commercial"] * 6, hidden=True),
        column([f"1 / {n}" for n in range(4, 10)]),
        column(TITLES, path="span.mobile"),
        column([title.upper() for title in TITLES], hidden=True),
        column([f"Photo of {title}" for title in TITLES], "attribute", "img", attribute="alt"),
        column(map(str, range(6)), "attribute", "div", attribute="data-index"),
        column(["odd", "even"] * 3, "class", "div"),
        column(["https://example.com/icons/heart.svg"] * 6, "image", "img"),
        column([f"{url}#reviews" for url in URLS], "link", "a"),
        column([f"https://example.com/cart/add?id={n}" for n in range(6)], "link", "a"),
    ],
    ids=lambda junk: junk.values[0],
)
def test_junk_and_copies_are_dropped(junk):
    assert names(column(TITLES, path="a h2", link=1), column(URLS, "link", "a h2"), junk) == ["title", "url"]


def test_further_links_are_kept_if_they_lead_to_more():
    own = column(TITLES, path="a h2", link=1), column(URLS, "link", "a h2")
    documents = column([f"https://example.com/files/{n}.pdf" for n in range(6)], "link", "a")
    jobs = (
        column([f"https://jobs.example.org/{n}" for n in range(6)], "link", "a"),
        column(["Apply"] * 6, path="a", link=3),
    )
    assert names(*own, documents, *jobs) == ["title", "url", "pdf_url", "apply_url"]


def test_values_that_happen_to_be_equal_are_kept():
    city, stock = column(["Leeds"] * 6, path="span.city"), column(["In stock"] * 6, path="p.availability")
    beds, baths = column(["2"] * 6, label="Bedrooms"), column(["2"] * 6, label="Bathrooms")
    assert names(titles(), city, stock, beds, baths) == ["title", "city", "availability", "bedrooms", "bathrooms"]


def test_a_fixed_value_beside_another_is_not_its_label():
    districts = column(["Mitte", "Pankow", "Wedding"] * 2, path="span.district", label="Berlin")
    item = extract(titles(), column(["Berlin"] * 6, path="span.city"), districts)[0]
    assert item == {"title": "Blue lamp", "city": "Berlin", "district": "Mitte"}


def test_badges_that_every_card_holds_are_dropped():
    badges = [column([word] * 6, path=f"span.badge.badge--{word.lower()}") for word in ("Commercial", "Auction")]
    assert names(titles(), *badges) == ["title"]


def test_classes_give_ratings_and_states():
    stars = column(["Three", "One", "Five", "Two", "One", "Four"], "class", "p.star-rating")
    first, second, *_ = extract(titles(), stars, column(["is-sold", None] * 3, "class", "div"))
    assert (first["rating"], first["is_sold"], "is_sold" in second) == (3, True, False)
    assert extract(titles(), column([f"stars-{n}" for n in range(6)], "class", "div"))[4]["rating"] == 4


def test_yes_and_no_are_booleans():
    items = extract(titles(), column(["Yes", "No", "Yes", "n/a", "No", "No"], path="td", label="Garden"))
    assert [item.get("garden", item.get("garden_text")) for item in items] == [True, False, True, "n/a", False, False]


WORDS = ["alpha", "bravo", "delta", "gamma", "kilo", "lima"]


@pytest.mark.parametrize(
    ("evidence", "name"),
    [
        ({"itemprop": "addressLocality"}, "city"),
        ({"itemprop": "bookEdition"}, "book_edition"),
        ({"label": "Court division", "path": "td"}, "court_division"),
        ({"label": "Hersteller:"}, "brand"),
        ({"label": "Тип подсветки:"}, "тип_подсветки"),
        ({"label": "学历："}, "学历"),
        ({"label": "बनावट:"}, "बनावट"),
        ({"label": "2nd choice:"}, "n_2nd_choice"),
        ({"label": "Files:"}, "files_2"),
        ({"label": "Cover max:"}, "cover_max_value"),
        ({"path": "span.JobCard_companyName__x1Yz9"}, "company"),
        ({"path": "span div.result-location"}, "location"),
        ({"path": "span.card__material"}, "material"),
        ({"path": "span.css-1x9z.text-sm.kfhqzrnb"}, "text"),
        ({"kind": "data", "attribute": "brand.name"}, "brand"),
    ],
)
def test_names_come_from_evidence(evidence, name):
    assert names(titles(), column(WORDS, **evidence)) == ["title", name]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("{} m²", "area"),
        ("{} Zi.", "rooms"),
        ("{} points", "points"),
        ("Finish: matt {0}x{0}", "finish"),
        ("199{}", "year"),
        ("020 7946 000{}", "phone"),
    ],
)
def test_names_come_from_the_values(pattern, name):
    assert names(titles(), column(map(pattern.format, (3, 1, 4, 7, 5, 9)))) == ["title", name]


@pytest.mark.parametrize(
    ("values", "name", "value"),
    [
        (["In stock", "Sold out"], "availability", "In stock"),
        (["Full-time", "Part-time"], "job_type", "Full-time"),
        (["★★★☆☆", "★☆☆☆☆"], "rating", 3),
        (["Rated 4.5 out of 5", "Rated 3 out of 5"], "rating", 4.5),
    ],
)
def test_well_known_values_name_their_column(values, name, value):
    assert extract(titles(), column(values * 3))[0][name] == value


def test_a_table_without_links_keeps_its_headers():
    cells = column(TITLES, path="td", label="Country"), column(PRICES, path="td", label="Price per m²")
    assert names(*cells, column([f"£{n}000" for n in range(1, 7)], path="td", label="Deposit")) == [
        "country",
        "unit_price",
        "deposit",
    ]


def test_json_ld_with_the_same_values_names_a_column():
    data = [{"itemListElement": [{"item": {"material": word}} for word in WORDS]}]
    assert names(titles(), column(WORDS), linked_data=data) == ["title", "material"]


def test_a_label_in_every_value_is_left_out():
    assert extract(titles(), column([f"Finish: {word}" for word in WORDS]))[0]["finish"] == "alpha"


def test_a_group_keeps_its_values_paired():
    members = [[{10: "Paperback", 11: f"£{n}"}, {10: "Hardback"}] for n in range(5, 11)]
    kinds = column(["Paperback", "Hardback"] * 6, path="span.format")
    prices = column([price for n in range(5, 11) for price in (f"£{n}", None)])
    kinds.slot, prices.slot = 10, 11
    item = extract(titles(), column(members, "group", "li.edition", parts=[kinds, prices]))[0]
    assert item["edition"] == [{"price": 5, "currency": "GBP", "format": "Paperback"}, {"format": "Hardback"}]


def test_lists_stay_lists_but_paragraphs_are_one_text():
    tags = column([[word, "new"] for word in WORDS], "list", "li.tag")
    item = extract(titles(), tags, column([[text, "Ships today."] for text in PROSE], "list", "p"))[0]
    assert (item["tags"], item["description"]) == (["alpha", "new"], f"{PROSE[0]} Ships today.")


def test_a_detail_page_is_titled_as_its_head_says():
    pages = sample(
        column(PROSE[:2], path="h2"), column(TITLES[:2], path="div"), column(["Reviews"] * 2, path="h3"), kind="detail"
    )
    pages.page_urls = URLS[:2]
    pages.metadata = {url: {"title": f"{title} | Shop"} for url, title in zip(URLS, TITLES, strict=True)}
    assert [(field.name, field.slots) for field in infer_fields(pages)] == [("title", (1,)), ("description", (0,))]


@settings(derandomize=True, max_examples=300)
@given(st.text())
def test_a_name_is_safe_in_python_and_xml(text):
    if name := safe_name(text):
        assert name.isidentifier()
        assert fromstring(f"<{name}/>").tag == name


TEXTS = st.sampled_from(
    [
        None,
        "£5",
        "7",
        "1.250",
        "POA",
        "3 beds · 80 m²",
        "12/03/2024",
        "Yes",
        "a: b",
        "-",
        "²",
        "Price",
        *URLS[:2],
        *PROSE[:2],
    ]
)
COLUMNS = st.builds(
    column,
    st.lists(TEXTS | st.text(min_size=1, max_size=6), min_size=4, max_size=4),
    st.sampled_from(["text", "text", "text", "link", "image", "attribute", "class", "data"]),
    st.sampled_from(["span", "h2", "a", "td", "span.price", "time", "img.logo"]),
    label=st.sampled_from(["", "", "Price:", "Currency", "!", "Title"]),
    attribute=st.sampled_from(["", "title", "data-id", "data-", "datetime"]),
    link=st.none() | st.integers(0, 5),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(COLUMNS, min_size=1, max_size=6), st.sampled_from(["list", "detail"]))
def test_any_columns_give_fields_with_keys_of_their_own(columns, kind):
    pages = sample(*columns, kind=kind)
    fields = infer_fields(pages)
    infer_identity(pages, fields)
    keys = [key for field in fields for key in field.outputs if key != "currency"]
    assert len(keys) == len({*keys} - {"record_id", "page_url", "images", "files"})
    assert msgspec.json.decode(msgspec.json.encode(fields), type=tuple[Field, ...]) == fields
    for row in range(4):
        assert {*convert(fields, {each.slot: each.values[row] for each in columns})} <= {*keys, "currency"}


def test_tags_in_one_text_are_a_list():
    tags = ["Tags: oak, table", "Tags: wool", "Tags: pine, shelf, tall", "Tags: glass", "Tags: oak", "Tags: low, oak"]
    assert [item["tags"] for item in extract(titles(), column(tags))][:2] == [["oak", "table"], ["wool"]]


def test_a_list_loses_its_label_and_the_commas_between_its_members():
    tags = [["Tags:", "oak,", "table"], ["Tags:", "wool"], ["Tags:", "pine,", "shelf,", "tall"]] * 2
    assert [item["tags"] for item in extract(titles(), column(tags, "list"))][:2] == [["oak", "table"], ["wool"]]


def test_a_lone_headline_keeps_what_stands_before_its_colon():
    assert extract(column(["Lima: where the rain never falls"], path="h1"))[0]["title"].startswith("Lima: ")


@pytest.mark.parametrize(("text", "name"), [("By Ann Holt", "Ann Holt"), ("Di Maio", "Di Maio")])
def test_a_lone_author_loses_only_a_sure_lead_in(text, name):
    assert extract(titles(1), column([text], itemprop="author"))[0]["author"] == name
