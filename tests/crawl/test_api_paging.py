"""Paging through APIs: real ones, and the other styles that APIs have."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
import scrapy

from tests.crawl import rest_api, shop
from tests.server import Reply

COUNT, SIZE = 23, 7
ROWS = [{"id": 500 + n, **{key: shop.product(n)[key] for key in ("title", "price", "maker")}} for n in range(COUNT)]


def titles(count):
    return sorted(shop.product(number)["title"] for number in range(count))


@contextmanager
def running(*arguments):
    """Runs a Python program, and gives the first URL that it prints."""
    command, root = [sys.executable, "-m", *arguments], Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://127.0.0.1:\d+", line)))
        finally:
            process.kill()


@pytest.fixture(scope="module")
def django_url():
    with running("tests.crawl.rest_api") as url:
        yield url


@pytest.mark.parametrize("style", ["page", "offset", "cursor", "quiet-page", "quiet-offset"])
def test_django_rest_framework(crawl, django_url, style):
    done = crawl(f"{django_url}/{style}/")
    assert (shop.found(done), done.messages()) == (titles(rest_api.PRODUCTS), [])


def test_datasette(crawl, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("CREATE TABLE products (id INTEGER PRIMARY KEY, title, price, maker)")
        database.executemany("INSERT INTO products VALUES (:id, :title, :price, :maker)", ROWS)
    with running("datasette", "serve", str(tmp_path / "shop.db"), "--port", "0") as url:
        for shape in ("arrays", "array"):  # The second has no envelope, only a Link header.
            done = crawl(f"{url}/shop/products.json?_size=4&_shape={shape}", {"GI_STORE": str(tmp_path / shape)})
            assert (shop.found(done), done.messages()) == (titles(COUNT), [])


def as_json(data, **headers):
    return Reply(json.dumps(data), headers={"Content-Type": "application/json", **headers})


def rows(start, size=SIZE):
    return ROWS[int(start) : int(start) + size]


def page(query, first=1):
    return rows((int(query.get("page", first)) - first) * SIZE)


def cursor(token, **names):
    start = int(token.removeprefix("c+") if token else 0)
    after = f"c+{start + SIZE}" if start + SIZE < COUNT else None
    return {"data": rows(start), "meta": dict.fromkeys(names, after)}


def after_id(query):
    start = int(query.get("starting_after", 499)) - 499
    return {"data": rows(start), "has_more": start + SIZE < COUNT}


#: For each style: the start URL's query, the answer to a query, and the most requests that it should take.
STYLES = {
    "own page number": ("page=1", lambda q: {"items": page(q), "total": COUNT}, 4),
    "pages from 0": ("", lambda q: {"items": page(q, 0), "total": COUNT}, 4),
    "pages from 1": ("", lambda q: {"items": page(q), "total": COUNT}, 5),
    "echoed page": ("", lambda q: {"hits": page(q, 0), "page": int(q.get("page", 0)), "nbPages": 4}, 4),
    "capped limit": ("limit=50&offset=0", lambda q: {"items": rows(q["offset"]), "totalCount": COUNT}, 4),
    "family of names": ("$top=7", lambda q: {"value": rows(q.get("$skip", 0)), "@odata.count": COUNT}, 4),
    "bracketed names": (
        "page[size]=7",
        lambda q: {"data": page({"page": q.get("page[number]", 1)}), "total": COUNT},
        5,
    ),
    "bare array": ("per_page=7", page, 6),
    "cursor": ("", lambda q: cursor(q.get("cursor"), next_cursor=1), 4),
    "page token": (
        "token=mine",
        lambda q: cursor(q.get("pageToken"), nextPageToken=1) if q["token"] == "mine" else {},
        4,
    ),
    "last id": ("limit=7", after_id, 8),
}


@pytest.mark.parametrize("style", STYLES)
def test_paging_in_the_query_is_inferred(serve, crawl, style):
    query, answer, most_requests = STYLES[style]
    server = serve(lambda visit: as_json(answer(visit.query)))
    done = crawl(server.url(f"/api?{query}"))
    assert (shop.found(done), done.messages()) == (titles(COUNT), [])
    assert len(server.paths) <= most_requests


def spider_of(request):
    async def start(self):
        yield request

    return type("Api", (scrapy.Spider,), {"name": "api", "start": start})


def test_a_graphql_cursor_goes_into_the_variables_with_the_users_headers(serve, crawl):
    def answer(visit):
        variables = json.loads(visit.body)["variables"]
        start = int(variables.get("from") or 0)
        info = {"endCursor": str(start + SIZE), "hasNextPage": start + SIZE < COUNT}
        products = {"edges": [{"node": row} for row in rows(start)], "pageInfo": info}
        return as_json({"data": {"products": products}}) if variables["q"] == "lamp" else None

    server = serve(answer)
    query = "query All($q: String, $from: String) { products(first: 7, after: $from, q: $q) { edges { node { id } } } }"
    data = {"query": query, "variables": {"q": "lamp"}}
    done = crawl(spider_of(scrapy.http.JsonRequest(server.url("/graphql"), data=data, headers={"X-Api-Key": "k"})))
    assert (shop.found(done), done.messages()) == (titles(COUNT), [])
    assert [(visit.method, visit.headers["X-Api-Key"]) for visit in server.visits] == [("POST", "k")] * 4


def test_a_posted_form_is_repeated_with_the_next_offset(serve, crawl):
    server = serve(lambda visit: as_json({"data": rows(dict(parse_qsl(visit.body))[b"start"]), "recordsTotal": COUNT}))
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    done = crawl(spider_of(scrapy.Request(server.url("/t"), method="POST", headers=headers, body="q=a%20b&start=0")))
    assert shop.found(done) == titles(COUNT)
    assert [visit.body.decode() for visit in server.visits] == [f"q=a%20b&start={n}" for n in (0, 7, 14, 21)]


def test_a_feed_is_followed_by_its_next_link(serve, crawl):
    def answer(visit):
        start = int(visit.query.get("x", 0))
        entries = "".join(
            f'<entry><id>urn:{row["id"]}</id><title>{row["title"]}</title><link href="/p/{row["id"]}"/></entry>'
            for row in rows(start)
        )
        link = f'<link rel="next" href="/feed?x={start + SIZE}"/>' * (start + SIZE < COUNT)
        feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><link rel="self" href="/feed"/>{link}{entries}</feed>'
        return Reply(feed, headers={"Content-Type": "application/atom+xml"})

    done = crawl(serve(answer).url("/feed"))
    assert (shop.found(done), done.messages()) == (titles(COUNT), [])


@pytest.mark.parametrize(
    ("answer", "found"),
    [
        (lambda query: {"items": rows(0)[:: -1 if query else 1], "total": COUNT}, 7),
        (lambda query: {"items": page(query) if int(query.get("page", 1)) < 3 else [], "total": COUNT}, 14),
    ],
    ids=["no guess works", "the API caps its results"],
)
def test_a_list_that_is_short_of_its_total_gets_one_warning(serve, crawl, answer, found):
    server = serve(lambda visit: as_json(answer(visit.query)))
    done = crawl(server.url("/api"))
    [warning] = done.messages()
    assert f"it says “total: 23” and only {found} were found" in warning
    assert shop.found(done) == titles(found)
    assert len(server.paths) <= 7


@pytest.mark.parametrize("data", [ROWS, {"items": rows(0, 20), "total": 20}, {"items": rows(0, 20), "next": None}])
def test_a_complete_answer_is_requested_once(serve, crawl, data):
    server = serve(lambda _: as_json(data))
    assert (crawl(server.url("/api")).messages(), server.paths) == ([], ["/api"])
