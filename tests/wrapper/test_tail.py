"""`extract` leaves a page's tail unparsed, and still gives what the whole page gives."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from scrapy_gi import Wrapper, induce
from scrapy_gi.template.plan import Plan, Slot, Step, Unit
from scrapy_gi.template.tail import marks_of
from scrapy_gi.wrapper import wrapper as wrapper_module
from tests.wrapper.hinted import card, homes, response

FOOTER = '<div id="footer">'
SMALL_PRINT = f"<p>{'All rights are reserved. ' * 200}</p></div>"
LATE = card(homes(9, 1)[0])


def listing(number, end=FOOTER + SMALL_PRINT):
    return f'<!doctype html><h1>Homes</h1><div class="results">{"".join(map(card, homes(number)))}</div>{end}'


def row(home):
    return f'<tr><td><a href="/homes/{home["id"]}">{home["street"]}</a></td><td>£{home["price"]:,}</td></tr>'


def table(number, end=f"</table>{FOOTER}{SMALL_PRINT}"):
    return f'<!doctype html><h1>Homes</h1><table class="results">{"".join(map(row, homes(number)))}{end}'


@pytest.fixture(scope="module")
def cards():
    return induce([response(listing(1)), response(listing(2))])


@pytest.fixture(scope="module")
def rows():
    return induce([response(table(1)), response(table(2))])


@pytest.fixture
def parsed(monkeypatch):
    """Each text that the parser is given."""
    texts, parse = [], wrapper_module.parse
    monkeypatch.setattr(wrapper_module, "parse", lambda html: texts.append(html) or parse(html))
    return texts


def extracted(wrapper, page):
    records = wrapper.extract(page)
    assert records == wrapper.read(page).records
    return records


def test_the_tail_is_not_parsed(cards, rows, parsed):
    for wrapper, html in ((cards, listing(3)), (rows, table(3))):
        assert len(Wrapper.from_json(wrapper.to_json()).extract(response(html))) == 8
    assert ["reserved" in text for text in parsed] == [False, False]


def test_a_mention_of_the_records_class_is_no_record(cards, parsed):
    mentions = "<style>.home {}</style><script>find('home')</script><p class='home-link go-home'>"
    assert len(cards.extract(response(listing(3) + mentions))) == 8
    assert ["reserved" in text for text in parsed] == [False]


@pytest.mark.parametrize(
    "end",
    [
        FOOTER + SMALL_PRINT + LATE,
        FOOTER + LATE.replace('"home"', "home"),
        FOOTER + LATE.replace('="home"', " =\n'home'"),
        FOOTER + LATE.replace('"home"', '"new\thome sold"'),
        FOOTER + LATE.replace('"home"', '"new&#x20;home"'),
        LATE.replace('class="home"', 'class="home" id="footer"'),
        LATE.replace("<p ", f"{FOOTER}</div><p ", 1),
        LATE.replace("<p ", f"<!-- {FOOTER} --><p ", 1),
        LATE.replace("<p ", f"<script>show('{FOOTER}')</script><p ", 1),
        LATE,
    ],
)
def test_a_record_in_the_tail_or_around_its_start_is_kept(cards, end):
    records = extracted(cards, response(listing(3, end)))
    assert [record["price"] for record in records] == [home["price"] for home in homes(3) + homes(9, 1)]


@pytest.mark.parametrize("between", [f"{FOOTER}</div>", f"<div>{FOOTER}</div></div>", '<tr id="footer"></tr>'])
def test_rows_after_a_footer_inside_their_table_are_kept(rows, between):
    assert len(extracted(rows, response(table(3, between + row(homes(9, 1)[0]))))) == 9


@pytest.mark.parametrize("encoding", ["cp1252", "gb18030", "utf-16", "utf-8-sig"])
def test_the_encoding_is_the_whole_pages(cards, encoding):
    declared = "" if encoding.startswith("utf") else f"; charset={encoding}"
    headers = {"Content-Type": f"text/html{declared}"}
    page = HtmlResponse("http://homes.example/list", headers=headers, body=listing(3).encode(encoding))
    assert cards.extract(page) == cards.read(response(listing(3))).records


@pytest.mark.parametrize("tag", ["<base ", "<BASE\n"])
@pytest.mark.parametrize("numbers", [(1, 2), (2,)])
def test_a_base_in_the_tail_is_heeded(tag, numbers):
    pages = [response(listing(n) + f'{tag}href="http://other.example/">' * (n in numbers)) for n in (1, 2)]
    assert induce(pages).extract(pages[1])[0]["url"] == "http://other.example/homes/2000"


def test_a_huge_attribute_at_the_tails_start_stays_out_of_the_wrapper():
    pages = [response(listing(number, f'<div id="{"x" * 200_000}">{SMALL_PRINT}')) for number in (1, 2)]
    wrapper = induce(pages)
    assert len(wrapper.to_json()) < 100_000
    assert len(extracted(wrapper, pages[0])) == 8


@pytest.mark.parametrize("change", [{"start": ""}, {"start": "\ud800"}, {"reach": 10**30}, {"reach": -5}])
def test_a_damaged_tail_loses_no_record(cards, change):
    damaged = replace(cards, tail=replace(cards.tail, **change))
    assert len(damaged.extract(response(listing(3) + LATE))) == 9


def test_a_users_selector_may_read_the_tail():
    pages = [response(listing(number)) for number in (1, 2)]
    wrapper = induce(pages, selectors={"terms": "./following::div[@id='footer']"})
    assert "reserved" in wrapper.extract(pages[0])[0]["terms"]


@pytest.mark.parametrize("mark", [".gone", "((", ""])
def test_a_tail_that_doesnt_fit_the_plan_is_ignored(cards, mark):
    edited = replace(cards, tail=replace(cards.tail, mark=mark))
    assert len(edited.extract(response(listing(3) + LATE))) == 9


@pytest.mark.parametrize(
    ("plan", "marks"),
    [
        (Plan("div#main > ul.list > li.item:not(.advert)"), [".item", ".list", "#main"]),
        (Plan('ul.list > li[data-size="1.5"].item'), [".list"]),
        (Plan("div:has(.price) > p.item"), []),
        (Plan(r"div.w-1\.5 > p.xl\:wide"), []),
        (Plan("div.item, div.offer"), []),
        (Plan("h2.results + div"), []),
        (Plan("div:nth-last-of-type(2) > p.item"), []),
        (Plan("dt.item", Unit(0, 1, "dd")), []),
        (Plan("div.item", scope="#main"), []),
        (Plan("div.item", slots=(Slot(0, (Step(".."),), "text"),)), []),
        (Plan("div.item", slots=(Slot(0, (), "text", heading="div:last-child > h2"),)), []),
    ],
)
def test_only_what_holds_every_record_is_a_mark(plan, marks):
    assert marks_of(plan) == marks


PIECES = [FOOTER, LATE, row(homes(9, 1)[0]), '<div class="home">', '<table class="results">', "text", "<!--", "-->"]
PIECES += [f"<{end}{tag}>" for end in ("", "/") for tag in "div p table tr td script select svg template body".split()]
soups = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(soups, soups)
def test_any_markup_around_the_cut_gives_the_whole_pages_records(cards, rows, before, after):
    for wrapper, html in ((cards, listing), (rows, table)):
        assert len(extracted(wrapper, response(html(3, before + FOOTER + after)))) >= 8
