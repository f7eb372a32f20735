"""Sending items through the pipelines and signals into the feeds, as Scrapy's scraper does.

The scraper can't be used once the spider is closing. It also starts a task for each item and one for each of its signal
handlers, which takes longer than extracting the item.
"""

from __future__ import annotations

import asyncio
import logging
from collections import deque
from contextlib import nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any

import scrapy.http.request
from pydispatch.dispatcher import getAllReceivers, liveReceivers  # type: ignore[import-untyped]
from pydispatch.robustapply import robustApply  # type: ignore[import-untyped]
from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.log import logformatter_adapter
from twisted.python.failure import Failure

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from scrapy import Spider
    from scrapy.crawler import Crawler
    from scrapy.http import Response
    from scrapy.logformatter import LogFormatterResult

# Scrapy's own logger for items, so that a project's log filters apply.
logger = logging.getLogger("scrapy.core.scraper")
#: Pipelines that never wait would keep the event loop to themselves, so it gets a turn after this many items.
_ITEMS_IN_A_TURN = 200
#: From Scrapy 2.20 on, pipelines and signal handlers can await a request while this context is active.
_crawler_scope = getattr(scrapy.http.request, "_active_crawler_scope", nullcontext)


def is_closing(crawler: Crawler) -> bool:
    """Whether the crawl has been told to end. Not every release of Scrapy has a public way to ask."""
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


async def emit(crawler: Crawler, items: Iterable[Any], response: Response) -> None:
    """One task takes the items in turn. Others join it, up to CONCURRENT_ITEMS, while pipelines keep it waiting."""
    waiting = deque(items)
    receivers_of = cache(lambda signal: list(liveReceivers(getAllReceivers(crawler, signal))))

    async def work() -> None:
        while waiting:
            try:
                await _process(crawler, waiting.popleft(), response, receivers_of)
            except Exception:
                logger.exception("Error processing an item")
            if waiting and len(waiting) % _ITEMS_IN_A_TURN == 0:
                await asyncio.sleep(0)

    with _crawler_scope(crawler):
        while waiting:  # A pipeline that raises CancelledError ends its task early.
            async with asyncio.TaskGroup() as workers:
                for _ in range(max(1, crawler.settings.getint("CONCURRENT_ITEMS"))):
                    if not waiting:
                        break
                    workers.create_task(work())
                    await asyncio.sleep(0)


async def _process(
    crawler: Crawler, item: Any, response: Response, receivers_of: Callable[[object], list[Any]]
) -> None:
    spider, scraper, formatter = crawler.spider, crawler.engine.scraper, crawler.logformatter
    assert spider is not None
    details: dict[str, Any] = {"sender": crawler, "response": response, "spider": spider}
    try:
        if getattr(scraper, "_itemproc_has_async", {}).get("process_item", True):
            item = await scraper.itemproc.process_item_async(item)
        else:  # The project's processor overrides the deprecated method.
            item = await ensure_awaitable(scraper.itemproc.process_item(item, spider))
    except DropItem as drop:
        signal, details["exception"] = signals.item_dropped, drop
        _log(formatter.dropped(item, drop, response, spider), spider, item)
    except Exception as error:
        signal, details["failure"] = signals.item_error, Failure()  # type: ignore[no-untyped-call]
        _log(formatter.item_error(item, error, response, spider), spider, item, error)
    else:
        signal = signals.item_scraped
        _log(formatter.scraped(item, response, spider), spider, item)
    for receiver in receivers_of(signal):
        try:
            if (outcome := robustApply(receiver, signal=signal, item=item, **details)) is not None:
                await ensure_awaitable(outcome)
        except Exception:
            logger.exception(
                "Error caught on signal handler: %(receiver)s", {"receiver": receiver}, extra={"spider": spider}
            )
    # An exception's traceback leads back here, and that cycle would keep the response in memory.
    details.clear()


def _log(line: LogFormatterResult | None, spider: Spider, item: Any, error: Exception | None = None) -> None:
    if line is not None and _is_heard(logger, line["level"]):
        logger.log(*logformatter_adapter(line), extra={"spider": spider, "item": item}, exc_info=error)


def _is_heard(source: logging.Logger, level: int) -> bool:
    """Whether a line may reach a handler. Scrapy sets LOG_LEVEL on handlers, which drop a line after it is built."""
    for handler in source.handlers:
        if level >= handler.level and not isinstance(handler, logging.NullHandler):
            return True
    return _is_heard(source.parent, level) if source.parent else level >= logging.WARNING
