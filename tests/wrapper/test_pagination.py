from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from scrapy_gi.documents.responses import document_of
from scrapy_gi.errors import HintError
from scrapy_gi.wrapper.pagination import next_page, pager_of, stops_short
from scrapy_gi.wrapper.pagination.places import KnownPlaces

SITE = "https://example.com"
MENU = '<nav><a href="/">Home</a> <a href="/about">About us</a> <a href="/services">More</a></nav>'


def page(body, path="/flats", encoding="utf-8"):
    return HtmlResponse(SITE + path, body=f"{MENU}<main><p>Flats to let in town</p>{body}</main>", encoding=encoding)


def numbers(href, current, last=5, mark="<b>{}</b>"):
    links = (mark.format(n) if n == current else f'<a href="{href(n)}">{n}</a>' for n in range(1, last + 1))
    return f"<div>{' | '.join(links)}</div>"


@pytest.mark.parametrize(
    "label",
    [
        *("Next", "NEXT PAGE »", "[Next]", "Next 20 results", "Next 20 flats", "← Older posts", "Load more"),
        *("Weiter", "Nächste Seite", "Page suivante", "Siguiente", "Próxima", "Avanti", "Volgende", "Nästa"),
        *("Następna", "Další", "Следующая", "Далі", "Sonraki", "التالي", "अगला", "下一页", "次の20件", "다음"),
        *("&gt;", "›", "→", "»", "chevron_right", '<img src="a.gif" alt="next">', '<i class="icon-next"></i>'),
    ],
)
def test_words_arrows_and_icons(label):
    assert next_page(page(f'<a href="?page=2">{label}</a>')) == f"{SITE}/flats?page=2"


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("/flats", '<link rel="next" href="/flats/2">', "/flats/2"),
        ("/flats", '<a href="/flats?after=x9f">Next</a>', "/flats?after=x9f"),
        ("/flats", '<a href="?z=abc" aria-label="Go to next page"><svg></svg></a>', "/flats?z=abc"),
        (
            "/flats",
            '<ul class="pager"><li class="next"><a href="/flats/b"></a></ul><a href="?page=2">›</a>',
            "/flats?page=2",
        ),
        ("/flats?start=20", '<a href="?start=0">‹</a> <a href="?start=40#top">›</a>', "/flats?start=40"),
        ("/flats?p=2", '<a href="?p=9">»</a> <a href="?p=3">›</a>', "/flats?p=3"),
        ("/flats", '<p><b>1-20</b> <a href="?o=20">21-40</a> <a href="?o=40">41-60</a>', "/flats?o=20"),
        ("/a/b/flats", '<base href="/x/"><a href="flats?page=2">Next</a>', "/x/flats?page=2"),
        ("/flats", '<div class="carousel"><a href="?i=2">Next</a></div><a href="?page=2">»</a>', "/flats?page=2"),
        (
            "/flats",
            '<a class="next" href="/tags?page=2">Next</a><a class="next" href="?page=2">Next</a>',
            "/flats?page=2",
        ),
    ],
)
def test_kinds_of_pager(path, body, expected):
    assert next_page(page(body, path)) == SITE + expected


@pytest.mark.parametrize("mark", ["{}", "<b>{}</b>", '<a class="is-active" href="#">{}</a>'])
@pytest.mark.parametrize(
    "href",
    [
        lambda n: f"/flats?page={n}",
        lambda n: f"/flats?page={n - 1}",
        lambda n: f"/flats?offset={25 * (n - 1)}",
        lambda n: f"/flats?xk={n}",
        lambda n: f"/flats/page/{n}/",
        lambda n: f"/flats-{n}.html",
    ],
)
def test_a_numbered_pager_is_walked_to_its_end(href, mark):
    paths = ["/flats", *map(href, range(2, 6))]
    found = [next_page(page(numbers(href, n, mark=mark), path)) for n, path in enumerate(paths, 1)]
    assert found == [*(SITE + path for path in paths[1:]), None]


def test_a_bare_more_counts_only_at_the_end_of_the_main_list():
    rows = "".join(f'<li><a href="/flat/{n}">Flat {n}</a>' for n in range(20))
    more = '<li><a href="/x?key=qwerty">More</a>'
    assert next_page(page(f"<ul>{rows}{more}</ul>")) == f"{SITE}/x?key=qwerty"
    assert next_page(page(f"<ul>{rows}{rows}</ul><ul>{rows}{more}</ul>")) is None


@pytest.mark.parametrize(
    "body",
    [
        '<a href="?page=4">Next month</a>',
        '<a rel="next" href="/blog/gardens">Next article</a>',
        '<a rel="next" href="/blog/gardens">How we planted our garden</a>',
        '<a href="/delivery">Next day delivery</a> <a href="/brands/next">Next</a>',
        '<a href="?page=3&month=2024-06">›</a>',
        '<div class="swiper"><a class="swiper-button-next" href="?page=3&photo=2">Next</a></div>',
        '<li class="page-item disabled"><a href="?page=4">Next</a></li>',
        '<a aria-disabled="true" rel="next" href="?page=4">Next</a>',
        '<a href="?page=1">Next</a>',
        '<a href="/flats">Next</a>',
        '<a href="?page=3#top">Next</a>',
        '<a href="?page=4" title="Last page">»</a>',
        '<a href="https://example.org/flats?page=4" rel="next">Next</a>',
        '<a href="ftp://example.com/flats?page=4" rel="next">Next</a>',
        '<a href="javascript:go(4)">Next</a> <a href="#">Next</a> <a href="http://[broken">Next</a>',
        '<a href="http://example.com:port/flats?page=4">Next</a>',
        "".join(f'<p>Flat {n} <a href="/flats/{n}">More</a> <a href="/flats/{n}">›</a>' for n in range(1, 9)),
    ],
)
def test_false_leads_are_not_followed(body):
    assert next_page(page(body, "/flats?page=3")) is None


def test_a_filter_of_numbers_is_no_pager():
    assert next_page(page(numbers(lambda n: f"?bedrooms={n}", 1))) is None


def test_a_query_is_sent_in_the_encoding_of_the_page():
    response = page('<a href="?q=Köln&page=2">Weiter</a>', encoding="cp1252")
    assert next_page(response) == f"{SITE}/flats?q=K%F6ln&page=2"


@pytest.mark.parametrize("selector", ["a.on", "td", "a.on::attr(href)", "//tbody//a/@href", "//a[.='Onward']"])
def test_a_selector_replaces_the_search(selector):
    response = page('<a href="?page=2">Next</a><table><tr><td><a class="on" href="/b">Onward</a></table>')
    assert next_page(response, selector=selector) == f"{SITE}/b"


def test_a_selector_stays_on_the_site_and_must_be_valid():
    response = page('<a class="on" href="https://example.org/">Onward</a>')
    assert next_page(response, selector="a.on") is None
    with pytest.raises(HintError, match=r"'a\['"):
        next_page(response, selector="a[")


@pytest.mark.parametrize(
    ("body", "quoted"),
    [
        ("<button>Next</button>", "'Next'"),
        ("<a href='javascript:go(2)'>Nächste »</a>", "'Nächste »'"),
        ("<button>Show more results</button>", "'Show more results'"),
        ("<div>1 <a href='#'>2</a> <a href='#'>3</a></div>", "'2'"),
        ("<p>Showing <b>1</b>–<b>20</b> of <b>1,345</b></p>", "1–20 of 1,345"),
        ("<p>Seite 1 von 12</p>", "seite 1 von 12"),
        ("<h1>1.345 Treffer</h1>", "1.345 treffer"),
    ],
)
def test_a_list_that_stops_short_says_why(body, quoted):
    assert quoted in stops_short(page(body), 20)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/flats", "<h1>20 results</h1> <p>50 results per page</p> <a href='/all'>All 900 properties</a>"),
        ("/flats", "<button disabled>Next</button> <button>Show more filters</button> <button>Read more</button>"),
        ("/flats", "<div class='gallery'><button>Next</button><span>1 of 12</span></div>"),
        ("/flats?page=3", "<a href='?page=2'>Previous</a> <a href='#'>Next</a>"),
        ("/flats?page=3", "<a href='javascript:void(0)'>Load more</a>"),
        ("/flats?page=3", "<p>41-45 of 45</p> <h1>45 results</h1>"),
    ],
)
def test_a_true_end_raises_no_alarm(path, body):
    assert stops_short(page(body, path), 20) is None


@pytest.mark.parametrize(("stated", "found", "is_short"), [(7, 7, False), (9, 7, True), (5, 7, True), (24, 24, True)])
def test_a_button_is_idle_once_the_stated_total_is_reached(stated, found, is_short):
    assert bool(stops_short(page(f"<p>{stated} items</p> <button>Load more</button>"), found)) == is_short


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"/:?#@[]\\.=&% 29²", "http", "page", "example.com", "9" * 5000]), max_size=9))
def test_any_address_gives_a_page_of_the_same_site_or_none(parts):
    text = "".join(parts)
    response = page(f'<p>{text} results</p> 1 <a href="{text}">{text}</a> <a rel="next" href="{text}">Next</a>')
    url = next_page(response)
    assert url is None or ("example.com" in url and url.startswith("http"))
    assert "results" not in (stops_short(response, 10**9) or "")


@pytest.mark.parametrize("current", [1, 101, 250, 399])
def test_no_page_is_skipped_in_a_pager_that_lists_hundreds(current):
    pager = numbers(lambda n: f"?start={25 * n - 25}", current, last=400)
    assert next_page(page(pager, f"/flats?start={25 * current - 25}")) == f"{SITE}/flats?start={25 * current}"


def test_known_places_never_change_what_a_page_is_found_to_say():
    bodies = [
        '<p class="count">1-20 of 45</p> <div class="pager"><a href="?page=2">Next</a></div>',
        '<p class="count">Nothing to say</p> <h2>Page 1 of 3</h2> <a rel="next" href="?page=2">›</a>',
        '<p class="count">1-5 of 5</p> <div class="pager disabled"><a href="?page=2">Next</a></div>',
        '<footer><p class="count">1-20 of 45</p></footer> <div class="pager"><a href="/shop">Next</a></div>',
        "<p>No pager</p>",
    ]

    def found(body, known):
        response = page(body)
        pager = pager_of(response, lambda: document_of(response), known=known)
        return pager.stated(), pager.claim(1, 20, 20)

    for earlier, later in product(bodies, repeat=2):
        found(earlier, known := KnownPlaces())
        assert found(later, known) == found(later, None)


def test_a_last_page_whose_address_shows_no_number_leads_to_no_earlier_one():
    pager = '<ul class="pagination"><li><a href="?page=3">3</a><li><a href="?page=4">4</a><li class="active">5</ul>'
    assert next_page(page(pager)) is None


def pager_beside_records(before="", inside="", last="", after="", count=12):
    middle = "".join(f"<li><a href='/flat/{n}'>Flat {n}</a> {inside}</li>" for n in range(1, count - 1))
    response = page(f"{before}<ul><li>The first flat</li>{middle}<li>The last flat {last}</li></ul>{after}")
    document = document_of(response)
    return pager_of(response, lambda: document, records=document.select("li"))


@pytest.mark.parametrize("place", ["before", "last", "after"])
def test_the_pager_is_found_all_around_known_records(place):
    assert pager_beside_records(**{place: "<a href='?page=2'>Next</a>"}).stated().url == f"{SITE}/flats?page=2"
    assert pager_beside_records(**{place: "<i data-next-url='?page=2'></i>"}).stated().url == f"{SITE}/flats?page=2"
    assert pager_beside_records(**{place: "<b>Page 1 of 4</b>"}).claim(1, 12, 12).more == "it says “page 1 of 4”"


def test_a_few_records_may_be_sections_and_are_searched_too():
    assert pager_beside_records(inside="<a href='?page=2'>Next</a>", count=3).stated().url == f"{SITE}/flats?page=2"


def test_what_each_record_says_is_not_about_the_list():
    assert pager_beside_records(inside="<b>540 reviews</b>").claim(1, 12, 12).shortfall(12) is None
    link = "<a href='/flats?p=2'>»</a>"
    assert pager_beside_records(inside=link, last=link).stated() is None
    assert pager_beside_records(last=link).stated() is not None
