"""Which spiders and pages are taken, and that the spider's own output is left as it is."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider

from tests.crawl import shop
from tests.server import Reply


class HandWritten(scrapy.Spider):
    name = "hand"
    meta = {}

    async def start(self):
        yield scrapy.Request(self.url, meta=self.meta)

    def parse(self, response):
        yield {"heading": response.css("h1::text").get()}


def test_a_spider_with_only_start_urls_exports_every_record_once(serve, crawl):
    server = serve(shop.catalogue(8))
    done = crawl(server.url("/products"), feeds=("jsonl", "json", "csv", "xml"))
    expected = [shop.product(number) for page in range(1, 9) for number in shop.numbers(page)]
    assert [(item["title"], item["price"]) for item in done.items] == [(p["title"], p["price"]) for p in expected]
    assert [item["page_url"] for item in done.items[:: shop.PER_PAGE]] == [
        server.url(shop.path(n)) for n in range(1, 9)
    ]
    assert json.loads(done.feed("json").read_text()) == done.items
    assert [row["title"] for row in done.rows] == [item["title"] for item in done.items]
    assert len(ElementTree.parse(done.feed("xml")).findall("item/title")) == 64
    assert (done.stats["gi/records"], done.stats["gi/pages/held"], done.stats["gi/wrappers/learned"]) == (64, 5, 1)
    assert sum("learned list-1 from 5 pages: title, url (url)" in line for line in done.messages("INFO")) == 1
    assert any("64 records on 8 pages; title 100%" in line for line in done.messages("INFO"))
    assert done.messages("WARNING") == done.messages("ERROR") == []


def test_a_hand_written_spider_is_left_alone(serve, crawl):
    server = serve(shop.catalogue(3))
    done = crawl(HandWritten, url=server.url("/products"))
    assert done.items == [{"heading": "All products"}]
    assert server.paths == ["/products"]
    assert sum("GI_ENABLED = True" in line for line in done.messages("INFO")) == 1
    assert not [name for name in done.stats if name.startswith("gi/")]


def test_a_callback_given_only_in_a_request_is_left_alone(serve, crawl):
    class Spider(scrapy.Spider):
        name = "hand"

        async def start(self):
            yield scrapy.Request(self.url, self.heading)

        def heading(self, response):
            return {"heading": "mine"}

    assert crawl(Spider, url=serve(shop.catalogue(2)).url("/products")).items == [{"heading": "mine"}]


@pytest.mark.parametrize(
    ("settings", "meta", "pages"),
    [
        ({"GI_ENABLED": True}, {}, [1]),
        ({}, {"gi": True}, [1]),
        ({"GI_FOLLOW_PAGINATION": True}, {"gi": True}, [1, 2, 3]),
        ({"GI_ENABLED": True}, {"gi": False}, []),
        ({"GI_ENABLED": False}, {"gi": True}, []),
    ],
)
def test_a_hand_written_spider_opts_in_and_keeps_control(serve, crawl, settings, meta, pages):
    done = crawl(HandWritten, settings, url=serve(shop.catalogue(3)).url("/products"), meta=meta)
    assert sorted(item["title"] for item in done.items if "title" in item) == shop.titles(*pages)
    assert [item for item in done.items if "title" not in item] == [{"heading": "All products"}] * max(1, len(pages))


def test_pagination_can_be_turned_off(serve, crawl):
    done = crawl(serve(shop.catalogue(3)).url("/products"), {"GI_FOLLOW_PAGINATION": False})
    assert shop.found(done) == shop.titles(1)
    assert done.messages() == []


def raises(self, response):
    raise ValueError("mine")


def yields_then_raises(self, response):
    yield {"mine": 1}
    raise ValueError("mine")


@pytest.mark.parametrize("parse", [raises, yields_then_raises])
def test_a_callback_that_raises_loses_no_record_and_keeps_its_error(serve, crawl, parse):
    spider = type("Spider", (HandWritten,), {"parse": parse})
    settings = {"GI_ENABLED": True, "GI_FOLLOW_PAGINATION": True, "GI_SAMPLE_PAGES": 2}
    done = crawl(spider, settings, url=serve(shop.catalogue(3)).url("/products"))
    assert sorted(item["title"] for item in done.items if "title" in item) == shop.titles(1, 2, 3)
    assert done.stats["spider_exceptions/ValueError"] == 3


def test_a_crawl_spider_follows_only_its_own_rules_and_passes_gi_fields_on(serve, crawl):
    class Spider(CrawlSpider):
        name = "rules"
        rules = [Rule(LinkExtractor(allow=r"page=[23]"))]

        async def start(self):
            yield scrapy.Request(self.url, meta={"gi_fields": {"city": "York"}})

    done = crawl(Spider, url=serve(shop.catalogue(5)).url("/products"))
    assert shop.found(done) == shop.titles(1, 2, 3)
    assert {item["city"] for item in done.items} == {"York"}


def test_a_crawl_spider_with_a_callback_is_left_alone(serve, crawl):
    class Spider(CrawlSpider):
        name = "rules"
        rules = [Rule(LinkExtractor(allow="page=2")), Rule(LinkExtractor(allow="page=3"), "mine")]

        def mine(self, response):
            yield {"mine": 1}

    assert crawl(Spider, start_urls=[serve(shop.catalogue(5)).url("/products")]).items == [{"mine": 1}]


def test_a_sitemap_spider_needs_no_callback(serve, crawl):
    server = serve(shop.details(1))
    urls = "".join(f"<url><loc>{server.url(path)}</loc></url>" for path in server.pages)
    sitemap = f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'
    server.pages["/sitemap.xml"] = Reply(sitemap, headers={"Content-Type": "application/xml"})
    done = crawl(type("Spider", (SitemapSpider,), {"name": "map", "sitemap_urls": [server.url("/sitemap.xml")]}))
    assert shop.found(done) == shop.titles(1)
    assert done.messages("WARNING") == done.messages("ERROR") == []


def test_only_readable_responses_that_succeeded_are_used(serve, crawl):
    pages = {
        "/products": shop.listing(1),
        "/gone": Reply(shop.listing(2), 404),
        "/plain": Reply(shop.listing(3), headers={"Content-Type": "text/plain"}),
        "/data": Reply("a,b", headers={"Content-Type": "text/csv"}),
        "/blank": "",
    }
    server = serve(pages)
    done = crawl(map(server.url, pages), {"HTTPERROR_ALLOW_ALL": True})
    assert shop.found(done) == shop.titles(1)
    assert done.stats["gi/pages/unusable"] == 4
    assert done.messages("ERROR") == []


def test_gi_fields_stay_with_their_own_search(serve, crawl):
    def pages(visit):
        page = int(visit.query["page"])
        return shop.listing(page, f"/products?page={page + 1}" if page % 10 < 4 else None)

    class Spider(scrapy.Spider):
        name = "cities"

        async def start(self):
            for page, city in [(11, "York"), (21, "Leeds")]:
                yield scrapy.Request(server.url(f"/products?page={page}"), meta={"gi_fields": {"city": city}})

    server = serve(pages)
    done = crawl(Spider)
    for city, numbers in [("York", range(11, 15)), ("Leeds", range(21, 25))]:
        assert sorted(row["title"] for row in done.rows if row["city"] == city) == shop.titles(*numbers)


def test_our_requests_have_a_depth_and_a_referer(serve, crawl):
    server = serve(shop.catalogue(5))
    done = crawl(server.url("/products"), {"DEPTH_LIMIT": 2})
    assert shop.found(done) == shop.titles(1, 2, 3)
    assert server.visits[1].headers["Referer"] == server.url("/products")


def test_scrapy_shell_works_with_the_add_on(serve):
    url = serve(shop.catalogue(1)).url("/products")
    settings = [
        "-s",
        'ADDONS={"scrapy_gi.Addon": 500}',
        "-s",
        "TELNETCONSOLE_ENABLED=0",
        "-s",
        "REMOTE_CONTROL_ENABLED=0",
    ]
    command = [sys.executable, "-m", "scrapy", "shell", url, "-c", "response.css('h1::text').get()", *settings]
    assert subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout == "All products\n"


def test_the_add_on_loads_nothing_heavy():
    code = "import sys, scrapy_gi; scrapy_gi.Addon; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"babel", "regex", "turbohtml", "redis", "scrapy_gi.wrapper.wrapper"}.isdisjoint(loaded)
