"""No page crashes the inducer or becomes code, and one past a limit is refused by name."""

import gc
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from scrapy_gi import Wrapper, induce, limits
from scrapy_gi.documents import html as page
from scrapy_gi.errors import PageRefused
from tests.template.pages import card, has_column, listing, things

URL = "https://shop.example/odd"


def raw(body):
    return HtmlResponse(URL, body=body, encoding="utf-8")


def cards(change):
    return listing(change(card(thing), thing) for thing in things(12))


ODD_RECORDS = {
    "a huge attribute": lambda html, t: html.replace(
        "<img ", f'<img srcset="{"a" * 500_000}" ' if t.n == 2 else "<img "
    ),
    "a huge text": lambda html, t: html.replace(t.text, "word 1 " * 50_000 if t.n == 2 else t.text),
    "a 5,000-digit number": lambda html, t: html.replace(f"£{t.price}", "£" + "9" * 5000),
    "NULs and surrogates": lambda html, t: html.replace(t.text, t.text + "\0&#0;&#xD800;"),
    "invalid URLs": lambda html, t: html.replace(
        "/item", ["http://[x", "//[", "http://a:b:c", "http://\u2100/"][t.n % 4]
    ),
    "deep nesting": lambda html, t: html.replace("</div>", "<span>a" * 600 + "</span>" * 600 + "</div>"),
    "broken JSON-LD": lambda html, t: html.replace(
        "</p>", f'</p><script type="application/ld+json">{"[" * 9999}</script>'
    ),
    "code in names": lambda html, t: html.replace("blurb", "a\\'b,c>d{0}') 1 - __import__").replace("span", 'o:p"x'),
    "code in labels": lambda html, t: html.replace(
        "</p>", f"</p><dl><dt>it's \\ \"def\"\n{{0}}<dd>{t.rooms}<dt>''' # class<dd>{t.area}</dl>"
    ),
}


@pytest.mark.parametrize("oddity", ODD_RECORDS)
def test_odd_records_are_learned_saved_and_loaded(oddity):
    response = cards(ODD_RECORDS[oddity])
    wrapper = induce([response])
    records = wrapper.extract(response)
    assert has_column(records, [thing.title for thing in things(12)])
    assert Wrapper.from_json(wrapper.to_json()).extract(response) == records
    assert pickle.loads(pickle.dumps(wrapper)).extract(response) == records


@pytest.mark.parametrize(
    "body",
    [b"", b"<frameset><frame src=a>", b"<div>x" * 20_000, b"<p>x</p>" * 5000, random.Random(1).randbytes(50_000)],
    ids=["empty", "frames", "nested", "siblings", "binary"],
)
def test_what_is_no_page_of_records_gives_none(body):
    assert induce([raw(body)]).kind == "none"
    assert induce([cards(lambda html, _: html)]).extract(raw(body)) == []


def test_a_page_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(page, "MAX_CHARACTERS", 1000)
    with pytest.raises(PageRefused, match=f"{URL}: the page has 2,000 characters, and the limit is 1,000"):
        induce([raw(b"x" * 2000)])


def test_a_page_past_the_tag_limit_is_refused():
    with pytest.raises(PageRefused, match=f"{URL}: the page has 2,000,001 tags"):
        induce([raw(b"<p>" * 2_000_001)])


def test_too_many_columns_are_refused_and_not_cut_off():
    rows = "".join("<tr>" + "".join(f"<td>{row * column}" for column in range(600)) for row in range(1, 9))
    with pytest.raises(PageRefused, match=f"{URL}: a record has over 500 columns"):
        induce([raw(f"<table>{rows}".encode())])


def test_learning_past_its_time_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", -1.0)
    with pytest.raises(PageRefused, match="list/1: learning ran past its limit"):
        induce([cards(lambda html, _: html)])


VALUES = {"name": str, "text": str, "rooms": int, "area": int}


@st.composite
def templates(draw):
    """A record's markup: a linked title, and some values in random elements, each with a class of its own."""
    names = draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, unique=True))
    parts = []
    for number, name in enumerate(names):
        tag = draw(st.sampled_from(["div", "p", "span", "small"]))
        around = draw(st.sampled_from(["{}", "<div>{}</div>", '<div class="box">{}</div>', "<section>{}</section>"]))
        optional = number > 0 and draw(st.booleans())
        parts.append((name, around.format(f'<{tag} class="k{number}x">{{}}</{tag}>'), optional))
    record = draw(
        st.sampled_from(["<li>{}</li>", '<div class="r">{}</div>', "<article><div>{}</div></article>", "{}<hr>"])
    )
    return record, parts


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(templates(), st.integers(1, 999))
def test_learning_and_extracting_returns_the_data(template, seed):
    record, parts = template

    def is_shown(thing, number, optional):
        return not optional or (thing.n + number) % 3 > 0

    def write(items):
        return listing(
            record.format(
                f'<h3><a href="/item/{t.id}">{t.title}</a></h3>'
                + "".join(html.format(getattr(t, name)) for n, (name, html, o) in enumerate(parts) if is_shown(t, n, o))
            )
            for t in items
        )

    wrapper = Wrapper.from_json(induce([write(things(15))]).to_json())
    items = things(7, seed)
    records = wrapper.extract(write(items))
    assert [each["title"] for each in records] == [thing.title for thing in items]
    for number, (name, _, optional) in enumerate(parts):
        assert has_column(records, [getattr(t, name) if is_shown(t, number, optional) else None for t in items])


def test_a_page_that_is_parsed_in_pieces_gives_the_same_records(monkeypatch):
    response = cards(lambda html, _: html.replace("</p>", " &amp; caf&eacute;\r\n€</p>"))
    whole = induce([response]).extract(response)
    monkeypatch.setattr(page, "_PIECE", 7)
    with ThreadPoolExecutor() as threads:
        assert threads.submit(lambda: induce([response]).extract(response)).result() == whole
    assert len(whole) == 12


def test_learning_leaves_no_tree_for_the_garbage_collector():
    def garbage_after(records):
        gc.collect()
        gc.disable()
        try:
            induce([listing(map(card, things(records)))])
            return gc.collect()
        finally:
            gc.enable()

    assert garbage_after(1200) < garbage_after(600) + 600
