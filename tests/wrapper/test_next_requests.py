"""The requests that a pager offers where there is no link."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy import Request
from scrapy.http import HtmlResponse, TextResponse

from scrapy_gi.documents.responses import document_of
from scrapy_gi.wrapper.pagination import next_page, pager_of
from scrapy_gi.wrapper.pagination.parameters import Parameters

SITE = "https://example.com"
ROWS = [{"id": n, "name": f"Flat {n}"} for n in range(3)]


def answer(data, path="/api", body=None, **headers):
    request = Request(SITE + path, method="POST" if body else "GET", body=body)
    return TextResponse(request.url, body=json.dumps(data), encoding="utf-8", request=request, headers=headers)


def page(body, path="/flats"):
    return HtmlResponse(SITE + path, body=f"<main>{body}</main>", encoding="utf-8", request=Request(SITE + path))


def turns(response):
    pager = pager_of(response, lambda: document_of(response))
    claim = pager.claim(1, len(ROWS), len(ROWS))
    return [] if claim.is_last else pager.unstated(claim, len(ROWS), len(ROWS))


@pytest.mark.parametrize(
    "envelope",
    [
        {"next": f"{SITE}/api?x=2"},
        {"@odata.nextLink": "/api?x=2"},
        {"_links": {"self": {"href": "/api"}, "next": {"href": "/api?x=2"}}},
        {"links": [{"rel": "prev", "href": "/api?x=0"}, {"rel": "next", "href": "/api?x=2"}]},
        {"meta": {"pagination": {"next_page_url": "?x=2"}}, "next_episode_url": "/api?e=9"},
    ],
)
def test_a_stated_url(envelope):
    assert next_page(answer({"items": ROWS, **envelope})) == f"{SITE}/api?x=2"


def test_a_link_header_and_a_jmespath():
    assert next_page(answer(ROWS, Link='</api?x=9>; rel="last", </api?x=2>; rel="next"')) == f"{SITE}/api?x=2"
    assert next_page(answer({"items": ROWS, "go": {"on": "/b"}}), selector="go.on") == f"{SITE}/b"


def test_a_link_in_html_inside_json():
    assert next_page(answer({"html": '<li>Flat</li><a href="/api?page=2">Next</a>'})) == f"{SITE}/api?page=2"


def test_a_url_on_another_host_lends_only_its_paging_values():
    response = answer({"items": ROWS, "next": "http://backend.example/v1?page=2&debug=1"}, "/api?q=a")
    assert (next_page(response), turns(response)[0].url) == (None, f"{SITE}/api?q=a&page=2")


@pytest.mark.parametrize(
    ("body", "envelope", "expected"),
    [
        ('{"q": "é", "page": {"number": 1, "size": 3}}', {}, {"q": "é", "page": {"number": 2, "size": 3}}),
        ('{"requests": [{"params": "query=a&page=0"}]}', {}, {"requests": [{"params": "query=a&page=1"}]}),
        ('{"from": 0, "size": 3}', {"total": {"value": 9}}, {"from": 3, "size": 3}),
        (
            '{"query": "{ flats(first: 3) { id } }"}',
            {"pageInfo": {"endCursor": "c3", "hasNextPage": True}},
            {"query": '{ flats(after: "c3", first: 3) { id } }'},
        ),
    ],
)
def test_paging_values_in_a_json_body(body, envelope, expected):
    assert json.loads(turns(answer({"items": ROWS, **envelope}, body=body))[0].body) == expected


@pytest.mark.parametrize(
    "response",
    [
        answer({"items": ROWS, "total": 9}, body='{"query": "mutation Add($page: Int) { add { id } }"}'),
        answer({"items": ROWS, "has_more": False, "cursor": "c3"}),
        answer({"items": ROWS, "total_price": 90, "csrf_token": "t"}),
        answer({"items": ROWS}, "/api?from=2021"),
    ],
    ids=["a mutation", "the last page", "no paging", "a filter"],
)
def test_no_guess_is_made(response):
    assert turns(response) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<button data-next-page="2">Show more results</button>', "/flats?page=2"),
        ('<button data-url="/more" data-page="1">Load more</button>', "/more?page=2"),
        ('<div class="load-more" data-offset="20">Load more</div>', "/flats?offset=20"),
        ('<div hx-get="/rows?page=2" hx-trigger="revealed"></div>', "/rows?page=2"),
        ('<div hx-get="/stock/7" hx-trigger="revealed"></div> <button data-url="/cart/add">More</button>', None),
    ],
)
def test_what_a_script_would_load(body, expected):
    assert next_page(page(body)) == (expected and SITE + expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<form method="post"><input name="q" value="ö"><button name="page" value="2">Next</button></form>',
            b"q=%C3%B6&page=2",
        ),
        (
            '<form method="post"><input type="hidden" name="pageNo"></form> 1 <a href="javascript:go(2)">2</a>',
            b"pageNo=2",
        ),
        ('<form method="post"><input name="coupon"><button name="next">Next</button></form>', None),
        (
            '<form method="post"><input type="hidden" name="page"><textarea></textarea><button>Next</button></form>',
            None,
        ),
        (
            '<form method="post" action="https://example.org/flats"><button name="page" value="2">Next</button></form>',
            None,
        ),
        (
            """<form method="post"><p>Page 1 of 3<a href="javascript:__doPostBack('wizard','')">Next</a></form>""",
            None,
        ),
    ],
)
def test_only_a_pagers_own_form_is_submitted(body, expected):
    assert [turn.body for turn in turns(page(body)) if turn.method == "POST"] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("path", "link"),
    [("/view?t=24&start=50", "?t=25"), ("/topic/24-tea/page/3", "/topic/25-jam"), ("/view?t=24", "?t=24&view=next")],
)
def test_the_next_topic_is_no_next_page(path, link):
    assert next_page(page(f'<div class="pager"><a rel="next" href="{link}">Next</a></div>', path)) is None


NAMES = st.sampled_from(["page", "offset", "limit", "next", "total", "cursor", "query", "variables", "links", "é"])
VALUES = (
    st.none()
    | st.booleans()
    | st.integers(-1, 30)
    | st.sampled_from(["", "2", "{", "{ a(first: 1) }", "?a=1", "\ud800"])
)
DATA = st.recursive(VALUES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(NAMES, DATA, min_size=1, max_size=4), st.dictionaries(NAMES, DATA, max_size=4))
def test_any_guess_repeats_the_request_with_its_search_unchanged(body, envelope):
    response = answer({"items": ROWS, **envelope}, "/api?q=a%20b", json.dumps({**body, "mine": "x"}))
    for turn in turns(response):
        values = {each.keys: each.value for each in Parameters(turn.url, turn.method, turn.body).all}
        assert (turn.url.startswith(f"{SITE}/api?q=a%20b"), turn.method, values["body", "mine"]) == (True, "POST", "x")
