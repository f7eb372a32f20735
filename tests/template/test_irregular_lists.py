"""Lists whose records are not all built alike: lead items, records over several rows, and lists inside records."""

import pytest

from scrapy_gi import induce
from tests.template.pages import card, link, page, things


def each(write, items):
    return "".join(map(write, items))


def price(t):
    return f'<span class="price">£{t.price}</span>'


def item(t):
    return f'<div class="item"><img src="/p/{t.id}.jpg"><h3>{link(t)}</h3>{price(t)}</div>'


def post(t, length=1):
    return f'<article class="entry"><h2 class="name">{link(t)}</h2>{price(t)}{f"<p>{t.text}</p>" * length}</article>'


def tags(t):
    return '<ul class="tags">' + each(lambda tag: f'<li><a href="/tag/{tag}">{tag}</a></li>', t.tags) + "</ul>"


def byline(t):
    return f'{price(t)} by <a href="/user/{t.name.replace(" ", "-")}">{t.name}</a>'


def rows(write):
    return lambda ts: f"<table>{each(write, ts)}</table>"


LEADS = {
    "its own class and heading level": lambda t, ts: (
        f'<div><div class="lead"><img src="/p/{t.id}.jpg"><h2>{link(t)}</h2><p>{t.text}</p>{price(t)}</div>'
        f"{each(item, ts)}</div>"
    ),
    "shown in full in an aside": lambda t, ts: (
        f'<aside id="featured">{post(t, 9)}</aside><section><h2>Earlier</h2><ol>'
        + each(lambda other: f"<li>{post(other)}</li>", ts)
        + "</ol></section>"
    ),
    "another tag, above the container": lambda t, ts: (
        f'<section class="hero"><img src="/p/{t.id}.jpg"><div><h2>{link(t)}</h2>{price(t)}<p>{t.text}</p></div>'
        f'</section><div class="grid">{each(item, ts)}</div>'
    ),
    "no class in common": lambda t, ts: (
        f'<div class="big"><h2 class="big-name">{link(t)}</h2><img src="/p/{t.id}.jpg"><b class="big-price">'
        f'£{t.price}</b></div><div class="grid">{each(item, ts)}</div>'
    ),
    "a first list item with more in it": lambda t, ts: (
        f'<ul><li class="first"><figure><img src="/p/{t.id}.jpg"></figure><h2>{link(t)}</h2><p>{t.text}</p>{price(t)}'
        + each(lambda other: f"<li>{link(other)} {price(other)}</li>", ts)
        + "</ul>"
    ),
    "two large ones": lambda t, ts: (
        '<div class="top">'
        + each(lambda o: f'<div class="big"><h2>{link(o)}</h2><p>{o.text}</p>{price(o)}</div>', [t, ts[0]])
        + f'</div><div class="grid">{each(item, ts[1:])}</div>'
    ),
}
ROWS = {
    "classed rows with plain cells": rows(
        lambda t: f'<tr class="a"><td>{t.n + 1}.<td>{link(t)}<tr class="b"><td><td>{byline(t)}'
    ),
    "plain rows, both with links": rows(lambda t: f"<tr><td>{t.n + 1}.<td>{link(t)}<tr><td><td>{byline(t)}"),
    "an optional third row": rows(
        lambda t: (
            f'<tr class="a"><td>{t.n + 1}.<td>{link(t)}<tr class="b"><td><td>{byline(t)}'
            + f'<tr class="c"><td><td>{t.text}' * (t.n % 3 == 1)
        )
    ),
    "an optional middle row": rows(
        lambda t: (
            f'<tr class="a"><td>{link(t)}<td>{t.day}'
            + f"<tr><td colspan=2>{t.text}" * (t.n % 2)
            + f'<tr class="b"><td>{byline(t)}<td>{t.rooms} rooms'
        )
    ),
    "a second row that some lack": rows(
        lambda t: f'<tr class="a"><td>{link(t)}<td>{price(t)}' + f'<tr class="b"><td>{t.text}<td>' * (t.n % 4 > 0)
    ),
    "a rare second row with a link": rows(
        lambda t: (
            f'<tr class="a"><td>{link(t)}<td>{price(t)}<td>{t.day}'
            + f'<tr class="b"><td colspan=3>{t.text} <a href="/map/{t.id}">Map</a>' * (t.n % 4 == 1)
        )
    ),
    "rows with a spacer": rows(
        lambda t: f'<tr class="a"><td>{link(t)}<tr class="b"><td>{byline(t)}<tr class="gap"><td>'
    ),
    "divisions that take turns": lambda ts: (
        "<div>" + each(lambda t: f'<div class="a">{link(t)}</div><div class="b">{byline(t)}</div>', ts) + "</div>"
    ),
    "list items that take turns": lambda ts: (
        "<ul>" + each(lambda t: f'<li class="a">{link(t)}</li><li class="b">{byline(t)}</li>', ts) + "</ul>"
    ),
    "striped rows are records": rows(lambda t: f'<tr class="{"ab"[t.n % 2]}"><td>{link(t)}<td>{byline(t)}<td>{t.day}'),
    "striped pairs of rows": rows(
        lambda t: f'<tr class="{"ab"[t.n % 2]}"><td>{link(t)}<tr class="{"ab"[t.n % 2]}"><td>{byline(t)}'
    ),
}
INNER_LISTS = {
    "tags and no picture": lambda ts: "<ul>" + each(lambda t: f"<li><h2>{link(t)}</h2>{price(t)}{tags(t)}</li>", ts),
    "many tags": lambda ts: each(
        lambda t: (
            f'<div class="r"><h3>{link(t)}</h3>{price(t)}<p>'
            + each(lambda word: f'<a href="/tag/{word}">{word}</a> ', t.text.lower().split()[:-1])
            + "</p></div>"
        ),
        ts,
    ),
    "tags in a table": rows(lambda t: f"<tr><td>{link(t)}<td>{price(t)}<td>{tags(t)}"),
    "authors": lambda ts: each(
        lambda t: (
            f'<div class="r"><h3>{link(t)}</h3><ul>'
            + each(lambda o: f'<li><a href="/by/{o.id}">{o.name}</a></li>', things(t.rooms, t.id))
            + f"</ul>{price(t)}</div>"
        ),
        ts,
    ),
    "sizes with their own stock": lambda ts: each(
        lambda t: card(
            t, "<table>" + each(lambda o: f"<tr><td>{o.area} cm<td>{o.rooms} left", things(t.rooms, t.id)) + "</table>"
        ),
        ts,
    ),
    "tags after a heading, with no wrapper": lambda ts: each(lambda t: f"<h3>{link(t)}</h3>{price(t)}{tags(t)}", ts),
}


def assert_gives(wrapper, response, items):
    found = [(record.get("title"), record.get("price"), record.get("url")) for record in wrapper.extract(response)]
    assert found == [(t.title, t.price, f"https://shop.example/item/{t.id}") for t in items]


@pytest.mark.parametrize("layout", LEADS)
def test_a_lead_item_is_a_record(layout):
    def front(items):
        return page(LEADS[layout](items[0], items[1:]))

    wrapper = induce([front(things(11))])
    for items in (things(11), things(7, 1)):
        assert_gives(wrapper, front(items), items)


@pytest.mark.parametrize(
    "banner",
    [
        '<div class="lead"><img src="/sale.jpg"><h2><a href="/offers/spring">Spring sale</a></h2><p>Save £20</p></div>',
        '<div class="lead"><img src="/lamps.jpg"><h2>All our lamps</h2><p>Lamps for every room, from £5.</p></div>',
    ],
    ids=["an advert", "an introduction"],
)
def test_what_leads_to_no_item_is_no_lead_item(banner):
    items = things(10)
    response = page(f"<div>{banner}{each(item, items)}</div>")
    assert_gives(induce([response]), response, items)


@pytest.mark.parametrize("layout", [*ROWS, *INNER_LISTS])
def test_a_record_stays_whole(layout):
    write = (ROWS | INNER_LISTS)[layout]
    wrapper = induce([page(write(things(12)))])
    for items in (things(12), things(7, 1)):
        assert_gives(wrapper, page(write(items)), items)


@pytest.mark.parametrize("number", ["<b>{}.</b>", "{}."])
def test_records_that_each_end_in_an_open_paragraph(number):
    def results(seed):
        entries = (
            f'{number.format(t.n + 1)} <a href="/item/{t.id}">{t.title}</a><br>{t.text}<br><i>£{t.price}</i><p>'
            for t in things(8, seed)
        )
        return page(f"<div><h2>Results</h2>{''.join(entries)}</div>", seed)

    records = induce([results(1)]).extract(results(2))
    assert [(each["title"], each["price"]) for each in records] == [(t.title, t.price) for t in things(8, 2)]


def test_a_value_in_a_box_that_moves_is_not_read_from_another_element():
    def car(thing):
        listed = f'<span class="was">RRP <span class="bold">£{thing.price + 1200}</span></span>' * (thing.n % 2 == 0)
        monthly = f'<div class="finance"><span class="rate bold">£{thing.area}/month</span></div>'
        offer = f'<div class="offer"><b class="price">£{thing.price + 1000}</b>{listed}</div>'
        top = f'<section class="top"><aside>{offer}</aside></section>'
        foot = f'<footer class="foot">{offer}{monthly}</footer>'
        return f'<div class="card"><h2>{link(thing)}</h2>{top if thing.n < 6 else foot}</div>'

    cars = things(20)
    response = page(f"<div>{each(car, cars)}</div>")
    records = induce([response]).extract(response)
    assert [record.get("old_price") for record in records] == [None if t.n % 2 else t.price + 1200 for t in cars]
