"""Each value reaches its own field, on pages that the sample didn't show too."""

import json
from decimal import Decimal
from urllib.parse import urljoin

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from scrapy_gi import induce
from scrapy_gi.documents.html import parse
from scrapy_gi.documents.text import text
from scrapy_gi.documents.urls import Base
from tests.template.pages import card, has_column, learn_and_extract, link, listing, page, things


def with_extra(extra, count=16):
    """The things, and their records, on a page other than the one that is learned."""
    wrapper = induce([listing(card(thing, extra(thing)) for thing in things(count))])
    items = things(count, 1)
    return items, [dict(record) for record in wrapper.extract(listing(card(thing, extra(thing)) for thing in items))]


FACTS = {
    "dt and dd": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "list items": ("<ul>{}</ul>", "<li>{}: {}</li>"),
    "bold labels": ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    "lines": ("<p>{}</p>", "{}: {}<br>"),
    "table rows": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    "no colon": ("<div>{}</div>", "<div><span>{}</span><span>{}</span></div>"),
    "spans in a row": ("<div>{}</div>", '<span class="k">{}</span><span class="v">{}</span>'),
}


@pytest.mark.parametrize("style", FACTS)
def test_optional_labelled_facts_never_shift(style):
    around, pair = FACTS[style]

    def facts(thing):
        pairs = [("Floors", thing.rooms)] * (thing.n % 3 > 0) + [("Windows", thing.area)] * (thing.n % 4 > 0)
        return around.format("".join(pair.format(*each) for each in [*pairs, ("Owner", thing.name)]))

    items, records = with_extra(facts)
    assert [record.get("floors") for record in records] == [t.rooms if t.n % 3 else None for t in items]
    assert [record.get("windows") for record in records] == [t.area if t.n % 4 else None for t in items]
    assert has_column(records, [thing.name for thing in items])


@pytest.mark.parametrize(
    ("rooms", "area"),
    [
        ("<li>{} rooms</li>", "<li>{} m²</li>"),
        ("<li><b>{}</b> rooms</li>", "<li><b>{}</b> m²</li>"),
        ('<li><i class="icon-door"></i>{}</li>', '<li><i class="icon-plan"></i>{}</li>'),
        ('<li><svg><path d="M1 1"/></svg>{}</li>', '<li><svg><path d="M2 2"/></svg>{}</li>'),
        ('<li title="Rooms">{}</li>', '<li title="Area">{}</li>'),
    ],
    ids=["units", "units beside bold numbers", "icon classes", "drawn icons", "titles"],
)
def test_optional_facts_are_told_apart_without_labels(rooms, area):
    items, records = with_extra(
        lambda t: f"<ul>{rooms.format(t.rooms) * (t.n % 3 > 0)}{area.format(t.area) * (t.n % 4 > 0)}</ul>"
    )
    assert has_column(records, [t.rooms if t.n % 3 else None for t in items])
    assert has_column(records, [t.area if t.n % 4 else None for t in items])


@pytest.mark.parametrize(
    "write",
    [
        lambda tags: "<ul>" + "".join(f"<li>{tag}</li>" for tag in tags) + "</ul>",
        lambda tags: "<p>Filed under " + ", ".join(f'<a href="/tag/{tag}">{tag}</a>' for tag in tags) + "</p>",
        lambda tags: "".join(f'<span class="chip">{tag}</span>' for tag in tags),
    ],
)
def test_tags_are_a_list(write):
    items, records = with_extra(lambda thing: write(thing.tags))
    assert has_column(records, [thing.tags for thing in items])


@pytest.mark.parametrize(
    "row",
    [
        "<li><span>{}</span><span>£{}</span></li>",
        '<li><b class="format">{}</b> <i class="cost">£{}</i></li>',
        '<h5 class="format">{}</h5><div class="cost">£{}</div>',
    ],
    ids=["bare", "named", "unwrapped"],
)
def test_repeated_groups_keep_their_values_paired(row):
    def formats(thing):
        return [(name, thing.area + n) for n, name in enumerate(["Hardback", "Paperback", "Audio"][thing.n % 3 :])]

    items, records = with_extra(lambda t: "<ul>" + "".join(row.format(*each) for each in formats(t)) + "</ul>")
    [name] = [name for name, value in records[0].items() if isinstance(value, list)]
    for thing, record in zip(items, records, strict=True):
        pairs = [({v for v in member.values() if v not in ("GBP", "£")}) for member in record[name]]
        assert pairs == [{format, Decimal(cost)} for format, cost in formats(thing)]


def test_buildings_keep_their_flats():
    def building(t):
        flats = "".join(
            f'<tr><td>{n + 1}F</td><td>£{t.price + n}</td><td>{t.area + n} m²</td><td><a href="/f/{t.id}-{n}">See</a>'
            for n in range(1 + t.n % 3)
        )
        return f'<div class="b"><img src="/{t.id}.jpg"><h2>{t.title}</h2><p>{t.text}</p><table>{flats}</table></div>'

    items = things(12)
    records = learn_and_extract(listing(map(building, items)))
    assert [record["title"] for record in records] == [thing.title for thing in items]
    assert [len(next(v for v in r.values() if isinstance(v, list))) for r in records] == [1 + t.n % 3 for t in items]


@pytest.mark.parametrize("mark", ["<b>{}</b>", "<mark>{}</mark>", '<span class="hit">{}</span>'])
def test_search_terms_are_part_of_their_text(mark):
    def hit(t):
        text = " ".join(mark.format(word) if word in ("oak", "fern", "vale") else word for word in t.text.split())
        return f"<li><h3>{link(t)}</h3><p>{text}</p></li>"

    items = things(20)
    assert [r["description"] for r in learn_and_extract(page(f"<ol>{''.join(map(hit, items))}</ol>"))] == [
        thing.text for thing in items
    ]


def test_words_are_not_joined_across_lines_nor_mixed_with_scripts():
    items, records = with_extra(lambda t: f"<address>{t.name}<script>track({t.id})</script></address>")
    assert has_column(records, [thing.name for thing in items])
    wrapper = induce([listing(map(card, things(8)))])
    [record] = wrapper.extract(listing([card(items[0]).replace(items[0].text, "one<br>two<style>p{}</style>")]))
    assert record["description"] == "one two"


CHANGES = {
    "a badge": lambda html: html.replace("<h2>", '<span class="new">New</span><h2>'),
    "a wrapper": lambda html: html.replace("<h2>", "<div><h2>").replace("</p>", "</p></div>"),
    "another class": lambda html: html.replace('"card"', '"card is-sold"').replace('"price"', '"price low"'),
    "another order": lambda html: html.replace("</div>", html[html.index("<img") : html.index("<h2>")] + "</div>"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_what_the_sample_did_not_show_is_tolerated(change):
    wrapper = induce([listing(map(card, things(8)))])
    items = things(4, 1)
    assert wrapper.extract(listing(CHANGES[change](card(t)) for t in items)) == wrapper.extract(
        listing(map(card, items))
    )


@pytest.mark.parametrize(
    "write",
    [
        '<span class="owner">{0.name}</span><span class="floors">{0.rooms} floors</span>',
        "<div><span>{0.name}</span><span>{0.rooms} floors</span></div>",
        "<div><span>{0.name}</span><span>{0.area}</span></div>",
        "<p>{0.name}<br>{0.day}</p>",
    ],
    ids=["named", "with a unit", "bare", "lines"],
)
def test_a_missing_value_is_not_filled_by_its_neighbour(write):
    wrapper = induce([listing(card(thing, write.format(thing)) for thing in things(8))])
    [thing] = things(1, 1)
    whole = card(thing, write.format(thing))
    lacking = whole.replace(f'<span class="owner">{thing.name}</span>', "").replace(f"<span>{thing.name}</span>", "")
    lacking = lacking.replace(f"{thing.name}<br>", "")
    [full], [record] = wrapper.extract(listing([whole])), wrapper.extract(listing([lacking]))
    assert dict(record) == {name: value for name, value in full.items() if value != thing.name}


def test_new_text_is_reported_as_unmatched():
    wrapper = induce([listing(map(card, things(8)))])
    first, second = things(2, 1)
    assert wrapper.read(listing([card(first), card(second)])).unmatched() == [[], []]
    assert wrapper.read(listing([card(first), card(second, "<i>Free delivery</i>")])).unmatched() == [
        [],
        ["Free delivery"],
    ]


@pytest.mark.parametrize(
    "picture",
    [
        '<img src="/img/blank.gif" data-src="/p/{}.jpg">',
        '<img src="data:image/gif;base64,R0lG" data-delayed-url="/p/{}.jpg">',
        '<img srcset="/small/{0}.jpg 200w, /p/{0}.jpg 800w">',
        '<picture><source srcset="/p/{}.jpg"><img src="/img/placeholder.png"></picture>',
        "<div style=\"background-image: url('/p/{}.jpg')\"></div>",
        '<img src="data:image/gif;base64,R0lG" rel="/p/{}.jpg" onerror="/p/none.jpg">',
        '<img source="/p/{}.jpg">',
        '<img src="/img/spacer.gif"><noscript><img src="/p/{}.jpg"></noscript>',
    ],
)
def test_image_is_the_real_picture(picture):
    items = things(8)
    records = learn_and_extract(
        listing(card(t).replace(f'<img src="/p/{t.id}.jpg">', picture.format(t.id)) for t in items)
    )
    assert [record["image"] for record in records] == [f"https://shop.example/p/{thing.id}.jpg" for thing in items]


def test_links_resolve_against_base():
    items = things(8)
    html = "".join(card(thing).replace('href="/item', 'href="item') for thing in items)
    records = learn_and_extract(page(html, head='<base href="https://cdn.example/a/b">'))
    assert [record["url"] for record in records] == [f"https://cdn.example/a/item/{thing.id}" for thing in items]


@pytest.mark.parametrize(
    ("markup", "seen"),
    [
        ('<span style="display: none">Comedy</span><a href="/g">Comedy</a>, Drama', "Comedy, Drama"),
        ('<span class="for-readers">£12</span>\n <span aria-hidden="true">£12</span>', "£12"),
        ("<p>Comedy</p><p hidden>Comedy</p>", "Comedy"),
        ('<i aria-hidden="true">★</i><i aria-hidden="true">★</i>', "★★"),
        ("<b>Bora</b> <b>Bora</b>", "Bora Bora"),
        ("<b>day</b> by <b hidden>day</b>", "day by day"),
        ("<span>The start</span> <span hidden>and the rest</span>", "The start and the rest"),
    ],
)
def test_a_hidden_copy_beside_a_text_doesnt_double_it(markup, seen):
    assert text(parse(f"<div>{markup}</div>").select_one("div")) == seen


def test_a_shortened_title_is_completed():
    items = things(8)
    html = (card(t).replace(f">{t.title}<", f' title="{t.title}">{t.title[:9]} ...<') for t in items)
    assert [record["title"] for record in learn_and_extract(listing(html))] == [thing.title for thing in items]


def test_values_in_classes_and_linked_data_are_fields():
    def extra(t):
        data = json.dumps({"@type": "House", "geo": {"latitude": 50 + t.area / 1000, "longitude": t.price / 1000}})
        stars = ["One", "Two", "Three", "Four", "Five"][t.rooms - 2]
        return f'<p class="star-rating {stars}"></p><script type="application/ld+json">{data}</script>'

    items, records = with_extra(extra)
    assert [float(record["latitude"]) for record in records] == [50 + thing.area / 1000 for thing in items]
    assert [record["rating"] for record in records] == [thing.rooms - 1 for thing in items]


def test_text_that_a_class_shows_or_hides_is_not_true_of_all():
    items, records = with_extra(lambda t: f'<span class="kind{" off" * (t.n % 4 > 0)}">Commercial</span>')
    assert not has_column(records, ["Commercial"] * len(items))
    assert not has_column(records, [True] * len(items))


def test_an_icon_names_its_value():
    items, records = with_extra(
        lambda t: (
            f'<ul><li><i class="fa fa-solid fa-bed"></i> {t.rooms}</li>'
            f'<li><svg><use href="/sprite.svg#icon-bath"/></svg> {t.area % 3 + 1}</li></ul>'
        )
    )
    assert [(r["bedrooms"], r["bathrooms"]) for r in records] == [(t.rooms, t.area % 3 + 1) for t in items]


def test_a_price_in_three_blocks_is_one_price():
    items = things(12)
    blocks = "<div><div>£</div><div>{0.price}</div><div>{1}</div></div>"
    records = learn_and_extract(
        listing(card(t).replace(f'<span class="price">£{t.price}</span>', blocks.format(t, 10 + t.n)) for t in items)
    )
    assert [record["price"] for record in records] == [Decimal(f"{t.price}.{10 + t.n}") for t in items]


def test_a_bare_text_may_gain_a_wrapper():
    def reduced(t, price="£{}"):
        was = f'<span class="was">£{t.price + 50}</span>' * (t.n % 3 == 0)
        return card(t).replace(f'<span class="price">£{t.price}</span>', f"<div>{price.format(t.price)} {was}</div>")

    wrapper = induce([listing(map(reduced, things(12)))])
    records = wrapper.extract(listing(reduced(thing, "<span>£{}</span>") for thing in things(6, 1)))
    assert [record["price"] for record in records] == [thing.price for thing in things(6, 1)]


def test_a_value_without_its_usual_unit_keeps_its_place():
    def write(t, price=None):
        return f"<li><h2>{link(t)}</h2><p>{price or f'£{t.price}'}</p><p>{t.n + 1} March 2024</p></li>"

    [record] = induce([listing(map(write, things(8)))]).extract(listing([write(things(1)[0], "POA")]))
    assert (record["price_text"], str(record["date"])) == ("POA", "2024-03-01")


def test_text_that_the_records_class_shows_is_true_of_those_records():
    items = things(12)
    overlay = '<div class="overlay">Sold out</div>'
    records = learn_and_extract(listing(card(t, overlay, "card is-sold" if t.n % 4 == 0 else "card") for t in items))
    assert not has_column(records, ["Sold out"] * len(items))
    assert has_column(records, [True if thing.n % 4 == 0 else None for thing in items])


def test_a_label_without_a_value_does_not_name_the_next_fact():
    def facts(t):
        lines = [("Floors", t.rooms), ("Deposit", ""), ("Rated in 2014", t.name)]
        return "".join(f'<div class="fact"><b>{label}</b>: {value}</div>' for label, value in lines)

    records = learn_and_extract(listing(card(t, f"<div>{facts(t)}</div>") for t in things(8)))
    assert "deposit" not in records[0]
    assert all(t.name in str(record.values()) for t, record in zip(things(8), records, strict=True))


@settings(max_examples=400, derandomize=True, database=None)
@given(
    st.sampled_from(["https://a.example", "https://a.example/b/c/d?e=f/g", "http://a.example:81/b/"]),
    st.lists(st.sampled_from(["./", "../", "/", ".", "x", "y.html", "/z", "?k=v", "#top"]), min_size=1, max_size=5),
)
def test_links_resolve_as_urljoin_has_it(address, pieces):
    link = "".join(pieces)
    assume("//" not in link)
    assert Base(parse(""), address).absolute(link) == urljoin(address, link)


def test_a_recurring_count_before_two_prices_is_no_label():
    def card(n):
        old = f'<span class="c73">€ {n + 300}</span>' * (n % 3 == 0)
        return (
            f'<article><h3><a href="/hotel/{n}">Hotel number {n}</a></h3><div>2 nights, 2 adults</div>{old}'
            f'<span class="f64">€ {n + 200}</span><div>Includes taxes</div><a href="/book/{n}">Room {n}</a></article>'
        )

    response = HtmlResponse("https://stay.example/", body="".join(map(card, range(9))), encoding="utf-8")
    assert [record["price"] for record in induce([response]).extract(response)] == list(range(200, 209))


def test_a_badge_before_some_titles_is_not_their_label():
    def row(n):
        badge = '<span class="badge">Solved</span>' * (n % 3 == 0)
        return f'<li><h3>{badge}<a href="/topic/{n}">Question {n} about taps</a></h3><p>{n + 2} replies</p></li>'

    response = HtmlResponse("https://diy.example/", body=f"<ul>{''.join(map(row, range(9)))}</ul>", encoding="utf-8")
    assert not any("Solved" in field.labels for field in induce([response]).fields if field.name == "title")
