"""Following next-page links, and ending."""

import pytest
import scrapy

from scrapy_gi.limits import MAX_TAGS
from tests.crawl import shop
from tests.server import Reply


def number_of(visit):
    return int(visit.query.get("page", 1))


def sites(**entry):
    return {"GI_SITES": {"127.0.0.1": entry}}


@pytest.mark.parametrize("pages", [3, 7])
@pytest.mark.parametrize("back_to", ["/products", "/products?page=1", "/products?page=2"])
def test_a_loop_ends_with_each_record_out_once(serve, crawl, pages, back_to):
    server = serve(shop.catalogue(pages))
    server.pages["/products?page=1"] = server.pages["/products"]
    server.pages[shop.path(pages)] = shop.listing(pages, back_to)
    done = crawl(server.url("/products"))
    assert shop.found(done) == shop.titles(*range(1, pages + 1))
    assert len(server.paths) <= pages + 1


@pytest.mark.parametrize("last", [1, 3, 7])
def test_a_site_that_repeats_its_last_page_ends(serve, crawl, last):
    def pages(visit):
        page = number_of(visit)
        return shop.listing(min(page, last), shop.path(page + 1), after=f"<p>Page {page}</p>")

    server = serve(pages)
    done = crawl(server.url("/products"))
    assert shop.found(done) == shop.titles(*range(1, last + 1))
    assert len(server.paths) <= max(last + 3, 9)
    assert done.messages() == []


def test_a_repeated_page_whose_values_keep_changing_ends(serve, crawl):
    def pages(visit):
        page = number_of(visit)
        cards = (shop.card(number, f'<p class="views">{page + number} views</p>') for number in shop.numbers(1))
        return shop.listing(page, shop.path(page + 1), cards)

    server = serve(pages)
    assert shop.found(crawl(server.url("/products"))) == shop.titles(1)
    assert len(server.paths) < 15


def test_endless_empty_pages_end_but_one_empty_page_does_not(serve, crawl):
    def pages(visit):
        page = number_of(visit)
        return shop.listing(page, shop.path(page + 1), cards=None if page in (1, 2, 3, 4, 5, 6, 8) else [])

    server = serve(pages)
    assert shop.found(crawl(server.url("/products"))) == shop.titles(1, 2, 3, 4, 5, 6, 8)
    assert len(server.paths) < 16


def test_start_urls_that_link_to_each_other_are_fetched_once(serve, crawl):
    server = serve(shop.catalogue(3))
    server.pages[shop.path(3)] = shop.listing(3, after="<p>24 results</p>")
    done = crawl(map(server.url, server.pages))
    assert (shop.found(done), len(server.paths), done.messages()) == (shop.titles(1, 2, 3), 3, [])


@pytest.mark.parametrize("link", ["{other}", "ftp://127.0.0.1/page2"])
def test_links_off_the_site_or_off_http_are_not_followed(serve, crawl, link):
    server = serve({shop.path(2): shop.listing(2)}, hosts=2)
    server.pages["/products"] = shop.listing(1, link.format(other=server.url(shop.path(2), host=1)))
    done = crawl(server.url("/products"))
    assert (shop.found(done), done.stats["scheduler/enqueued"]) == (shop.titles(1), 1)


@pytest.mark.parametrize("sign", ['<button onclick="more()">Load more</button>', "<p>Showing 1-8 of 240</p>"])
def test_a_list_that_goes_on_without_a_link_gets_a_warning(serve, crawl, sign):
    done = crawl(serve({"/products": shop.listing(1, after=sign)}).url("/products"))
    [warning] = done.messages()
    assert "may have stopped short" in warning
    assert '{"127.0.0.1": {"page_url": "?page={page}"}}' in warning
    assert done.stats["gi/pagination/stopped_short"] == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Reply("", 500), "it answered with HTTP status 500"),
        (Reply(status=0), "it could not be downloaded"),
        (shop.BLOCKED, "it has no records"),
        (shop.listing(7, shop.path(8), after="<" * MAX_TAGS), "it could not be read"),
    ],
    ids=["error", "no answer", "block page", "too large"],
)
def test_a_page_that_fails_gets_a_warning_and_the_list_goes_on(serve, crawl, answer, cause):
    server = serve({**shop.catalogue(9), shop.path(7): answer})
    done = crawl(server.url("/products"))
    [warning] = [message for message in done.messages() if "stopped short" in message]
    assert f"stopped short at {server.url(shop.path(7))}: {cause}" in warning
    assert shop.found(done) == shop.titles(1, 2, 3, 4, 5, 6, 8, 9)


def test_one_stale_page_does_not_end_a_list(serve, crawl):
    server = serve({**shop.catalogue(9), shop.path(7): shop.listing(6, shop.path(8))})
    assert shop.found(crawl(server.url("/products"))) == shop.titles(1, 2, 3, 4, 5, 6, 8, 9)


def test_equal_rows_count_under_each_start_url_but_not_on_a_repeated_last_page(serve, crawl):
    rows = "".join(
        f"<tr><td>{day}</td><td>0{7 + n % 3}:30</td><td>{n + 12}:00</td></tr>" for n, day in enumerate(shop.COLOURS)
    )
    table = f"<table><tr><th>Room</th><th>Opens</th><th>Closes</th></tr>{rows}</table>"

    def pages(visit):
        link = f'<a rel="next" href="?page={number_of(visit) + 1}">Next</a>'
        return shop.frame(f"<h1>Opening hours</h1>{table}{link}")

    server = serve(pages)
    done = crawl(map(server.url, ["/branch/leeds", "/branch/york"]))
    assert len(done.items) == 2 * len(shop.COLOURS)


@pytest.mark.parametrize(("follows", "warnings"), [(False, 1), (True, 0)])
def test_a_spider_that_opts_in_is_warned_unless_it_goes_on_itself(serve, crawl, follows, warnings):
    class Spider(scrapy.Spider):
        name = "own"

        async def start(self):
            yield scrapy.Request(server.url("/products"), meta={"gi": True})

        def parse(self, response):
            return response.follow_all(css="a[rel=next]", meta={"gi": True}) if follows else None

    server = serve(shop.catalogue(3))
    assert ["GI_FOLLOW_PAGINATION" in message for message in crawl(Spider).messages()] == [True] * warnings


@pytest.mark.parametrize(
    ("entry", "start", "paths", "beyond"),
    [
        ({"page_url": "?page={page}"}, "/p?q=a", ["/p?q=a&page=2", "/p?q=a&page=3"], None),
        ({"page_url": "?page={page}"}, "/p?page=0", ["/p?page=1", "/p?page=2"], shop.EMPTY),
        ({"page_url": "/p/{page}.html"}, "/p/", ["/p/2.html", "/p/3.html"], shop.listing(3)),
        ({"page_url": "?from={offset}", "page_size": 8}, "/p", ["/p?from=8", "/p?from=16"], None),
    ],
    ids=["until 404", "until empty", "until repeated", "offsets"],
)
def test_a_page_url_template(serve, crawl, entry, start, paths, beyond):
    pages = {path: shop.listing(page, after="<button>Next</button>") for page, path in enumerate([start, *paths], 1)}
    server = serve(lambda visit: pages.get(visit.path, beyond))
    done = crawl(server.url(start), sites(**entry))
    assert (shop.found(done), done.messages()) == (shop.titles(1, 2, 3), [])


def test_a_next_link_selector(serve, crawl):
    pages = {"/a": shop.listing(1, "/wrong", after='<a class="onward" href="/b">Deeper</a>'), "/b": shop.listing(2)}
    assert shop.found(crawl(serve(pages).url("/a"), sites(next_link="a.onward"))) == shop.titles(1, 2)


def test_next_pages_keep_the_proxy_and_its_login(serve, crawl):
    class Spider(scrapy.Spider):
        name = "proxied"

        async def start(self):
            proxy = server.url("").replace("://", "://me:p%40ss@")
            yield scrapy.Request(server.url("/products"), meta={"proxy": proxy})

    server = serve({})
    server.pages = {server.url(path): page for path, page in shop.catalogue(2).items()}
    done = crawl(Spider)
    assert (shop.found(done), done.messages()) == (shop.titles(1, 2), [])
    assert [visit.headers["Proxy-Authorization"] for visit in server.visits] == ["Basic bWU6cEBzcw=="] * 2
