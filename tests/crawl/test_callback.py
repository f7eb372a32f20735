"""`await scrapy_gi.extract(response)` in a spider's own callbacks."""

import asyncio
from dataclasses import dataclass
from decimal import Decimal

import pytest
import scrapy
from scrapy.crawler import AsyncCrawlerRunner

import scrapy_gi
from scrapy_gi.errors import GIError
from tests.crawl import shop
from tests.server import Reply
from tests.wrapper import estate


class Paging(scrapy.Spider):
    """Each page is requested only once the one before has given its records."""

    name = "listings"

    async def parse(self, response):
        for record in await scrapy_gi.extract(response):
            yield record
        for link in response.css("a[rel=next]"):
            yield response.follow(link)


class Following(scrapy.Spider):
    name = "listings"

    async def parse(self, response):
        for record in await scrapy_gi.extract(response):
            yield response.follow(record["url"], self.product, cb_kwargs={"record": record})

    async def product(self, response, record):
        [details] = await scrapy_gi.extract(response)
        record["title"] = record["title"].upper()
        yield {**details, **record}


@dataclass
class Product:
    title: str | None = None
    price: Decimal | None = None


@pytest.mark.parametrize("enabled", [None, True])
def test_each_page_gives_its_records_once_and_the_wrapper_is_saved(serve, crawl, enabled):
    server = serve(shop.catalogue(3))
    for learned in (1, None):
        done = crawl(Paging, {"GI_ENABLED": enabled}, start_urls=[server.url("/products")])
        assert (shop.found(done), done.messages()) == (shop.titles(1, 2, 3), [])
        assert (done.stats.get("gi/wrappers/learned"), done.stats["gi/records"]) == (learned, 24)


def test_a_callback_can_change_records_and_follow_their_links(serve, crawl):
    server = serve({**shop.catalogue(1), **shop.details(1)})
    done = crawl(Following, start_urls=[server.url("/products")])
    expected = {each["title"].upper(): each["weight"] for each in map(shop.product, shop.numbers(1))}
    assert {item["title"]: item["weight"] for item in done.items} == expected


@pytest.mark.parametrize("settings", [{"GI_FIELDS": ["title", "price"]}, {"GI_ITEM_CLASS": Product}])
def test_the_columns_are_those_asked_for(serve, crawl, settings):
    items = crawl(Paging, settings, start_urls=[serve(shop.catalogue(2)).url("/products")]).items
    assert [item.keys() - {"currency", "record_id", "page_url"} for item in items] == [{"title", "price"}] * 16


def test_a_redesign_is_learned_and_saved_under_the_old_names(serve, crawl):
    designs = [estate.cards] * 2 + [estate.table] * 4
    server = serve(estate.site(*((estate.homes(page), design) for page, design in enumerate(designs, 1))))
    for relearned in (2, None):
        done = crawl(Paging, start_urls=[server.url()])
        assert [item["agent"] for item in done.items] == [
            home["agent"] for n in range(1, 7) for home in estate.homes(n)
        ]
        assert done.stats.get("gi/wrappers/relearned") == relearned


def test_pages_without_records_give_an_empty_list(serve, crawl):
    pages = {
        "/empty": shop.EMPTY,
        "/login": shop.LOGIN,
        "/file": Reply("%PDF", headers={"Content-Type": "application/pdf"}),
    }
    server = serve({**pages, **shop.catalogue(1)})
    done = crawl(Paging, {"CONCURRENT_REQUESTS": 1}, start_urls=list(map(server.url, server.pages)))
    assert (shop.found(done), done.stats["gi/pages/without_records"]) == (shop.titles(1), 2)


def test_two_crawls_of_one_process_keep_apart(serve, crawl_settings, wait, tmp_path):
    server = serve(shop.catalogue(3))

    async def both():
        crawlers = [
            AsyncCrawlerRunner({**crawl_settings, "GI_STORE": str(tmp_path / name)}).create_crawler(Paging)
            for name in "ab"
        ]
        starts = [[server.url(shop.path(page))] for page in (1, 3)]
        await asyncio.gather(*(each.crawl_async(start_urls=urls) for each, urls in zip(crawlers, starts, strict=True)))
        return [each.stats.get_value("gi/records") for each in crawlers]

    assert wait(both()) == [24, 8]


def test_outside_a_crawl_the_error_says_what_to_do(wait):
    with pytest.raises(GIError, match="induce"):
        wait(scrapy_gi.extract(shop.response(shop.listing(1))))
