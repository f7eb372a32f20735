"""The item processor, which sends out the held pages' records before the pipelines close.

Scrapy has no signal for "about to close": by `spider_closed` the feeds are finished, and pipelines close all at once.
"""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.utils.misc import build_from_crawler, load_object

from scrapy_gi.crawl.extension import Extension
from scrapy_gi.errors import GIError

_CLOSERS = {"close_spider", "close_spider_async"}


class ItemProcessor:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        """The project's own processor, or Scrapy's, with one step added."""
        base = load_object(crawler.settings["GI_WRAPPED_ITEM_PROCESSOR"])
        closers = next((found for each in base.__mro__ if (found := vars(each).keys() & _CLOSERS)), ())
        if "close_spider_async" not in closers:
            raise GIError(f"scrapy-gi needs the ITEM_PROCESSOR {base.__name__} to close in close_spider_async().")

        async def close_spider_async(self: Any) -> None:
            try:
                await Extension.of(crawler).flush()
            finally:
                await base.close_spider_async(self)

        return build_from_crawler(type(base.__name__, (base,), {"close_spider_async": close_spider_async}), crawler)
