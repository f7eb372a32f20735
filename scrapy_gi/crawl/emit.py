"""Sending items through the pipelines and into the feeds, when no callback is there to yield them."""

from __future__ import annotations

import asyncio
import logging
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.utils.log import logformatter_adapter
from twisted.python.failure import Failure

if TYPE_CHECKING:
    from collections.abc import Sequence

    from scrapy.crawler import Crawler
    from scrapy.http import Response
    from scrapy.logformatter import LogFormatterResult

# Scrapy's own logger for items, so that a project's log filters apply.
logger = logging.getLogger("scrapy.core.scraper")


def is_closing(crawler: Crawler) -> bool:
    """Whether the crawl has been told to end. Not every release of Scrapy has a public way to ask."""
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


async def emit(crawler: Crawler, items: Sequence[Any], response: Response) -> None:
    """Do for each item what Scrapy's scraper does. That itself can't be used once the spider is closing."""
    step = max(1, crawler.settings.getint("CONCURRENT_ITEMS"))
    for start in range(0, len(items), step):
        await asyncio.gather(*(_emit(crawler, item, response) for item in items[start : start + step]))


async def _emit(crawler: Crawler, item: Any, response: Response) -> None:
    spider, formatter = crawler.spider, crawler.logformatter
    assert spider is not None

    async def announce(signal: object, line: LogFormatterResult | None, **details: Any) -> None:
        if line is not None:
            failed = signal is signals.item_error
            logger.log(*logformatter_adapter(line), extra={"spider": spider, "item": item}, exc_info=failed)
        await crawler.signals.send_catch_log_async(signal, item=item, response=response, spider=spider, **details)

    try:
        item = await crawler.engine.scraper.itemproc.process_item_async(item)
    except DropItem as drop:
        await announce(signals.item_dropped, formatter.dropped(item, drop, response, spider), exception=drop)
    except Exception as error:
        failure = Failure()  # type: ignore[no-untyped-call]
        await announce(signals.item_error, formatter.item_error(item, error, response, spider), failure=failure)
    else:
        await announce(signals.item_scraped, formatter.scraped(item, response, spider))
