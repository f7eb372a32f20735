"""Which elements are the records."""

import pytest

from scrapy_gi import induce
from tests.template.pages import WORDS, card, has_column, learn_and_extract, link, listing, page, things


def titles(records):
    return [record.get("title") for record in records]


def in_groups(items, sizes):
    groups, start = [], 0
    for size in sizes:
        groups.append(items[start : start + size])
        start += size
    return groups


def each(write, items):
    return "".join(map(write, items))


LAYOUTS = {
    "cards": lambda ts: f"<div>{each(card, ts)}</div>",
    "dt and dd": lambda ts: "<dl>" + each(lambda t: f"<dt>{link(t)}</dt><dd>{t.text} <b>£{t.price}</b></dd>", ts),
    "three rows": lambda ts: (
        "<table>"
        + each(
            lambda t: (
                f"<tr><td>{t.n + 1}.</td><td>{link(t)}</td></tr>"
                f"<tr><td></td><td><span>£{t.price}</span> by <i>{t.name}</i></td></tr><tr></tr>"
            ),
            ts,
        )
        + '<tr><td></td><td><a href="/list/2">More</a></td></tr></table>'
    ),
    "two plain rows": lambda ts: (
        "<table>"
        + each(lambda t: f"<tr><td>{link(t)}</td><td>£{t.price}</td></tr><tr><td colspan=2>{t.text}</td></tr>", ts)
        + "</table>"
    ),
    "no wrapper": lambda ts: each(lambda t: f"<b>{link(t)}</b><br>{t.text}<br>£{t.price}<hr>", ts) + "<p>The end</p>",
    "no wrapper, the price first": lambda ts: (
        "Found these:<br><br>" + each(lambda t: f"<tt>£{t.price}</tt> {link(t)}<br>{t.text}<br><br>", ts)
    ),
    "no wrapper, numbered": lambda ts: each(lambda t: f"{t.n + 1}. {link(t)}<br>£{t.price}<br>{t.text}<p></p>", ts),
    "no wrapper, two links": lambda ts: each(
        lambda t: f'{link(t)}<br>{t.text}<br><i>£{t.price}</i> <a href="/cache/{t.id}">Cached</a><br><br>', ts
    ),
    "headings and paragraphs": lambda ts: each(lambda t: f"<h3>{link(t)}</h3><p>{t.text}</p><p>£{t.price}</p>", ts),
    "grid rows": lambda ts: each(lambda row: f'<div class="row">{each(card, row)}</div>', in_groups(ts, [3] * 4)),
    "grid of cells": lambda ts: (
        "<table>"
        + each(
            lambda row: "<tr>" + each(lambda t: f"<td>{link(t)}<br>{t.text}<br><b>£{t.price}</b></td>", row) + "</tr>",
            in_groups(ts, [4] * 3),
        )
        + "</table>"
    ),
    "a list cut by a banner": lambda ts: (
        f"<section><ul>{each(card, ts[:5])}</ul></section><div>Sign up for our letter</div>"
        f"<div><div><ul>{each(card, ts[5:])}</ul></div></div>"
    ),
    "promoted above the rest": lambda ts: (
        f'<div class="promoted"><div>{card(ts[0], "<em>Top</em>", "card is-top")}</div></div>'
        f'<div class="results">{each(card, ts[1:])}</div>'
    ),
    "striped and numbered classes": lambda ts: each(
        lambda t: card(t, classes=f"post-{t.id} {'odd' if t.n % 2 else 'even'}"), ts
    ),
    "adverts between": lambda ts: each(
        lambda t: card(t) + '<div class="card"><a href="//ads.example/">Win a prize</a></div>' * (t.n % 4 == 1), ts
    ),
    "hidden placeholders": lambda ts: (
        each(card, ts) + 5 * card(things(1, 9)[0], classes="card x-empty").replace("£", "£0")
    ),
    "a header row of plain cells": lambda ts: (
        "<table><tr><td>Name</td><td>Cost</td><td>Notes</td></tr>"
        + each(lambda t: f"<tr><td>{link(t)}</td><td>£{t.price}</td><td>{t.text}</td></tr>", ts)
        + '<tr><td colspan=3><a href="/list/1">1</a> <a href="/list/2">2</a></td></tr></table>'
    ),
    "unclosed tags": lambda ts: "<ul>" + each(lambda t: f"<li><font size=2>{link(t)}<p>{t.text}<p>£{t.price}", ts),
    "unclosed records": lambda ts: each(lambda t: card(t).removesuffix("</div>") + "</div>" * (t.n != 4), ts),
    "rows that take turns": lambda ts: (
        "<table>"
        + each(lambda t: f"<tr><td rowspan=2>{t.n + 1}<td>{link(t)}<td>£{t.price}<tr><td>{t.text}<td>{t.name}", ts)
        + "</table>"
    ),
    "some under another tag": lambda ts: each(lambda t: card(t).replace("div", "div" if t.n % 5 else "article"), ts),
    "no record closed": lambda ts: "<section>" + each(lambda t: card(t).removesuffix("</div>"), ts) + "</section>",
    "longer filters and side lists": lambda ts: (
        "<div><ul>"
        + each(lambda n: f'<li><a href="?f={n}">{WORDS[n % 30]} {WORDS[n // 30]}</a> <i>({n})</i></li>', range(300))
        + "</ul><ul>"
        + each(lambda t: f'<li><a href="/news/{t.id}">{t.title}</a></li>', things(20, 5))
        + f"</ul></div><div>{each(card, ts)}</div>"
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_gives_each_record_with_its_own_values(layout):
    wrapper = induce([page(LAYOUTS[layout](things(12)))])
    for seed in (0, 1):
        items = things(12, seed)
        records = wrapper.extract(page(LAYOUTS[layout](items)))
        assert titles(records) == [thing.title for thing in items]
        assert [record["price"] for record in records] == [thing.price for thing in items]
        assert [record["url"] for record in records] == [f"https://shop.example/item/{thing.id}" for thing in items]


@pytest.mark.parametrize("layout", ["cards", "dt and dd", "three rows", "no wrapper", "a header row of plain cells"])
@pytest.mark.parametrize("count", [0, 1, 2])
def test_last_page(layout, count):
    wrapper = induce([page(LAYOUTS[layout](things(12)))])
    items = things(count, 3)
    assert titles(wrapper.extract(page(LAYOUTS[layout](items)))) == [thing.title for thing in items]


def test_suggestions_on_an_empty_page_are_no_results():
    wrapper = induce([listing(map(card, things(10)))])
    empty = page(f'<div class="results"><p>Nothing found</p></div><aside>{each(card, things(4, 2))}</aside>')
    assert wrapper.extract(empty) == []


def test_a_record_outside_the_usual_container_is_kept():
    wrapper = induce([listing(map(card, things(10)))])
    first, *rest = things(6, 1)
    later = page(f'<div class="top-pick">{card(first)}</div><div class="results">{each(card, rest)}</div>')
    assert titles(wrapper.extract(later)) == [thing.title for thing in (first, *rest)]


def test_equal_records_both_come_out():
    items = things(8)
    items[3] = items[2]
    assert titles(learn_and_extract(listing(map(card, items)))) == [thing.title for thing in items]


def test_a_copy_of_the_list_for_small_screens_adds_nothing():
    items = things(8)
    both = page(f'<div class="wide">{each(card, items)}</div><div><div class="narrow">{each(card, items)}</div></div>')
    assert titles(learn_and_extract(both)) == [thing.title for thing in items]


def test_a_short_list_is_learned():
    items = things(3)
    assert titles(learn_and_extract(listing(map(card, items)))) == [thing.title for thing in items]


def test_a_list_of_headlines_alone_is_learned():
    items = things(20)
    news = page("<ul>" + each(lambda t: f'<li><a href="/news/{t.id}">{t.text}</a></li>', items) + "</ul>")
    assert titles(learn_and_extract(news)) == [thing.text for thing in items]


def test_a_table_without_links_is_learned_under_its_headers():
    items = things(10)
    rows = each(lambda t: f"<tr><td>{t.name}</td><td>{t.rooms}</td><td>{t.day}</td></tr>", items)
    records = learn_and_extract(page(f"<table><tr><th>Owner</th><th>Floors</th><th>Built</th></tr>{rows}</table>"))
    assert [record["floors"] for record in records] == [thing.rooms for thing in items]


def test_headers_name_the_cells_of_records_that_span_rows():
    items = things(10)
    rows = each(lambda t: f"<tr><td>{link(t)}</td><td>{t.rooms}</td></tr><tr><td colspan=2>{t.text}</td></tr>", items)
    records = learn_and_extract(page(f"<table><tr><th>Home</th><th>Storeys</th></tr>{rows}</table>"))
    assert [record["storeys"] for record in records] == [thing.rooms for thing in items]


@pytest.mark.parametrize(
    "main",
    [
        "",
        f"<p>{things(1)[0].text}</p><p>{things(1, 1)[0].text}</p>",
        each(lambda t: f"<h2>{t.title}</h2><p>{t.text}</p>" + f"<p>{t.text * 2}</p>" * (t.n % 2), things(3)),
        "<form>" + each(lambda w: f"<p><label>{w}</label><input name={w}></p>", WORDS[:8]) + "</form>",
    ],
    ids=["only menus", "two paragraphs", "an essay", "a form"],
)
def test_page_without_records(main):
    wrapper = induce([page(main)])
    assert (wrapper.kind, wrapper.extract(page(main))) == ("none", [])
    assert "no repeated records" in wrapper.reason


@pytest.mark.parametrize(
    "group",
    [
        lambda name, ts: f"<h3>{name}</h3>{each(card, ts)}",
        lambda name, ts: f'<section><h3>{name}</h3><div class="cards">{each(card, ts)}</div></section>',
        lambda name, ts: (
            f"<h3>{name}</h3><dl>"
            + each(lambda t: f"<dt>{link(t)}</dt><dd>{t.text} <b>£{t.price}</b></dd>", ts)
            + "</dl>"
        ),
        lambda name, ts: f"<h2>{name}</h2>" + each(lambda t: f"<h4>{link(t)}</h4><p>{t.text}</p><b>£{t.price}</b>", ts),
    ],
    ids=["among the records", "above their container", "above records that span siblings", "among such records"],
)
@pytest.mark.parametrize("batch", [3, 100])
def test_a_groups_heading_reaches_its_records(group, batch, monkeypatch):
    monkeypatch.setattr("scrapy_gi.extraction.locating._BATCH", batch)
    items, names, sizes = things(14), ["North Hall", "Old Mill", "The Annexe", "West Wing"], [4, 1, 6, 3]
    records = learn_and_extract(page("".join(map(group, names, in_groups(items, sizes)))))
    assert titles(records) == [thing.title for thing in items]
    assert has_column(records, [name for name, size in zip(names, sizes, strict=True) for _ in range(size)])


def test_a_cell_that_spans_rows_reaches_each():
    items, names, sizes = things(9), ["North Hall", "Old Mill", "West Wing"], [3, 2, 4]
    rows = "".join(
        f"<tr>{f'<td rowspan={len(group)}>{name}</td>' * (t is group[0])}<td>{link(t)}</td><td>£{t.price}</td></tr>"
        for name, group in zip(names, in_groups(items, sizes), strict=True)
        for t in group
    )
    records = learn_and_extract(page(f"<table>{rows}</table>"))
    assert [record["price"] for record in records] == [thing.price for thing in items]
    assert has_column(records, [name for name, size in zip(names, sizes, strict=True) for _ in range(size)])


def test_groups_that_list_the_same_things_all_come_out():
    films, days = things(4), ["Monday 4", "Tuesday 5", "Wednesday 6"]
    records = learn_and_extract(page(each(lambda day: f"<h3>{day}</h3><div>{each(card, films)}</div>", days)))
    assert titles(records) == [film.title for film in films] * 3


def test_a_note_under_some_rows_belongs_to_those():
    def row(t):
        return f"<tr><td>{link(t)}<td>£{t.price}<td>{t.day}" + f"<tr><td colspan=3>{t.text}" * (t.n % 3 == 0)

    items = things(12)
    records = learn_and_extract(page(f"<table>{each(row, items)}</table>"))
    assert has_column(records, [None if thing.n % 3 else thing.text for thing in items])


def test_a_link_without_text_still_opens_its_record():
    items = things(10)
    html = each(
        lambda t: (
            f'{t.n + 1}. <a href="/item/{t.id}">{t.title * (t.n % 2 == 0)}</a><blockquote>{t.text}</blockquote>'
            f"<blockquote><cite>{t.name}</cite></blockquote>"
        ),
        items,
    )
    records = learn_and_extract(page(f"<div>{html}</div>"))
    assert [record["url"] for record in records] == [f"https://shop.example/item/{t.id}" for t in items]
    assert has_column(records, [t.text for t in items])
    assert has_column(records, [None if t.n % 2 else t.title for t in items])


def test_the_header_of_a_table_built_of_divs_is_no_record():
    header = "".join(f"<span>{name}</span>" for name in ("Position", "Employer", "Pay", "Posted"))
    rows = [
        f"<span>{link(t)}</span><span>{t.name}</span><span>£{t.price}</span><span>{t.day}</span>" for t in things(3)
    ]
    records = learn_and_extract(listing(f'<div class="row">{row}</div>' for row in (header, *rows)))
    assert [record["title"] for record in records] == [thing.title for thing in things(3)]
