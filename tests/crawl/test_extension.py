"""However a crawl ends, the held pages' records go through the pipelines and into the feeds."""

import asyncio

import pytest
import scrapy
from scrapy import signals
from scrapy.exceptions import CloseSpider, DropItem
from scrapy.pipelines import ItemPipelineManager

from tests.crawl import shop
from tests.server import Reply


class Stamp:
    is_open = False

    def open_spider(self):
        self.is_open = True

    def close_spider(self):
        self.is_open = False

    async def process_item(self, item):
        await asyncio.sleep(0)
        item["was_open"] = self.is_open
        return item


class Picky:
    def process_item(self, item):
        if item["title"].endswith("100"):
            raise DropItem("not wanted")
        if item["title"].endswith("101"):
            raise ValueError("a bug")
        return item


class OwnProcessor(ItemPipelineManager):
    async def process_item_async(self, item):
        item["processed"] = True
        return await super().process_item_async(item)


def test_a_site_with_few_pages_ends_without_waiting_for_the_heartbeat(serve, crawl, monkeypatch):
    # With the heartbeat this slow, a crawl that waited for it would never end.
    monkeypatch.setattr("scrapy.core.engine.ExecutionEngine._SLOT_HEARTBEAT_INTERVAL", 1000)
    server = serve(shop.catalogue(2))
    done = crawl(server.url("/products"), {"ITEM_PIPELINES": {Stamp: 1}})
    assert shop.found(done) == shop.titles(1, 2)
    assert all(item["was_open"] for item in done.items)
    assert (done.stats["finish_reason"], done.stats["scheduler/enqueued"]) == ("finished", 2)


@pytest.mark.parametrize(
    ("setting", "value"), [("PAGECOUNT", 3), ("TIMEOUT", 0.3), ("ITEMCOUNT", 1), ("PAGECOUNT_NO_ITEM", 2)]
)
def test_closing_early_loses_nothing_that_was_downloaded(serve, crawl, setting, value):
    delay = 0.1 if setting == "TIMEOUT" else 0
    server = serve({path: Reply(page, delay=delay) for path, page in shop.catalogue(30).items()})
    done = crawl(server.url("/products"), {f"CLOSESPIDER_{setting}": value, "ITEM_PIPELINES": {Stamp: 1}})
    assert done.stats["finish_reason"] == f"closespider_{setting.lower()}"
    assert 0 < len(server.paths) < 30
    assert shop.found(done) == shop.titles(*range(1, len(server.paths) + 1))
    assert all(item["was_open"] for item in done.items)
    assert done.messages("ERROR") == []


def test_close_spider_keeps_its_reason_and_its_page(serve, crawl):
    class Spider(scrapy.Spider):
        name = "closer"

        def parse(self, response):
            if "page=2" in response.url:
                raise CloseSpider("enough")
            return [response.follow(shop.path(2))]

    done = crawl(Spider, {"GI_ENABLED": True}, start_urls=[serve(shop.catalogue(9)).url("/products")])
    assert (shop.found(done), done.stats["finish_reason"]) == (shop.titles(1, 2), "enough")


def test_held_records_meet_pipelines_and_signals_like_any_other(serve, crawl):
    seen = []

    class Spider(scrapy.Spider):
        name = "watcher"

        async def start(self):
            self.crawler.signals.connect(self.scraped, signals.item_scraped)
            yield scrapy.Request(self.url)

        def scraped(self, item, response):
            seen.append(item["page_url"] == response.url)

    settings = {"ITEM_PIPELINES": {Picky: 1}, "ITEM_PROCESSOR": OwnProcessor}
    done = crawl(Spider, settings, url=serve(shop.catalogue(2)).url("/products"))
    assert seen == [item["processed"] for item in done.items] == [True] * 14
    assert done.stats["item_dropped_count"] == len(done.messages("ERROR")) == 1


def test_pages_that_arrive_during_a_lesson_come_out_once(serve, crawl):
    server = serve({shop.path(page): shop.listing(page) for page in range(1, 41)})
    done = crawl(map(server.url, server.pages), {"CONCURRENT_REQUESTS": 40, "CONCURRENT_REQUESTS_PER_DOMAIN": 40})
    assert shop.found(done) == shop.titles(*range(1, 41))
    assert done.stats["gi/wrappers/learned"] == 1
