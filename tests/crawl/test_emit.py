"""Records reach spider middlewares, pipelines and signals as a callback's items do."""

import asyncio
import logging

import pytest
import scrapy
from scrapy import signals
from scrapy.pipelines import ItemPipelineManager
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware
from twisted.internet.defer import succeed

from tests.crawl import shop


class Stamp(BaseSpiderMiddleware):
    def get_processed_item(self, item, response):
        if item["title"].endswith("no. 305"):
            raise ValueError("a middleware's fault")
        item["stamp"] = True
        return item


def test_the_last_middleware_sees_the_records_and_its_error_loses_no_earlier_one(serve, crawl):
    settings = {"SPIDER_MIDDLEWARES": {Stamp: 0}, "GI_SAMPLE_PAGES": 2}
    done = crawl(serve(shop.catalogue(3)).url("/products"), settings)
    stamped = [item["title"] for item in done.items if item.get("stamp")]
    assert stamped == [shop.product(number)["title"] for number in range(300, 305)]
    assert done.stats["spider_exceptions/ValueError"] == 1


@pytest.mark.parametrize("limit", [1, 3, 100])
def test_a_slow_pipeline_gets_as_many_items_at_once_as_concurrent_items_allows(serve, crawl, limit):
    busy, most = set(), [0]

    class Slow:
        async def process_item(self, item):
            key = item["page_url"], item["title"]
            busy.add(key)
            most[0] = max(most[0], sum(url == key[0] for url, _ in busy))
            await asyncio.sleep(0.1 if limit > 3 else 0.005)
            busy.remove(key)
            return item

    settings = {"ITEM_PIPELINES": {Slow: 1}, "CONCURRENT_ITEMS": limit, "GI_SAMPLE_PAGES": 2}
    done = crawl(serve(shop.catalogue(3)).url("/products"), settings)
    assert (shop.found(done), most[0]) == (shop.titles(1, 2, 3), min(limit, shop.PER_PAGE))


def test_every_kind_of_signal_handler_is_called_and_one_that_fails_costs_no_record(serve, crawl, caplog):
    seen = []

    class Spider(scrapy.Spider):
        name = "watcher"

        async def start(self):
            for handler in (self.failing, self.waiting, self.deferring):
                self.crawler.signals.connect(handler, signals.item_scraped)
            yield scrapy.Request(self.url)

        def failing(self):
            raise ValueError("a handler's fault")

        async def waiting(self, item, signal, sender):
            await asyncio.sleep(0)
            seen.append((signal, sender) == (signals.item_scraped, self.crawler))

        def deferring(self, **details):
            return succeed(details["response"].url == details["item"]["page_url"]).addCallback(seen.append)

    caplog.set_level(logging.DEBUG)
    done = crawl(Spider, {"GI_SAMPLE_PAGES": 2}, url=serve(shop.catalogue(3)).url("/products"))
    assert (shop.found(done), seen) == (shop.titles(1, 2, 3), [True] * 48)
    assert len(done.messages("ERROR")) == sum("Scraped from" in line for line in done.messages("DEBUG")) == 24


def test_a_pipeline_that_is_cancelled_costs_only_its_item(serve, crawl):
    class Cancelled:
        async def process_item(self, item):
            if item["title"].endswith("02"):
                raise asyncio.CancelledError
            return item

    done = crawl(serve(shop.catalogue(2)).url("/products"), {"ITEM_PIPELINES": {Cancelled: 1}, "CONCURRENT_ITEMS": 1})
    assert shop.found(done) == [title for title in shop.titles(1, 2) if not title.endswith("02")]


@pytest.mark.filterwarnings("ignore::scrapy.exceptions.ScrapyDeprecationWarning")
def test_a_processor_that_overrides_the_deprecated_method_gets_every_record(serve, crawl):
    class Old(ItemPipelineManager):
        def process_item(self, item, spider):
            item["stamp"] = True
            return super().process_item(item, spider)

    done = crawl(serve(shop.catalogue(3)).url("/products"), {"ITEM_PROCESSOR": Old, "GI_SAMPLE_PAGES": 2})
    assert [item["stamp"] for item in done.items] == [True] * 24
