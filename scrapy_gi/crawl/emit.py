"""Sending items through the pipelines and signals into the feeds, as Scrapy's scraper does.

The scraper can't be used once the spider is closing. It also starts a task for each item and one for each of its signal
handlers, which takes longer than extracting the item.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import nullcontext
from functools import partial
from inspect import CO_VARKEYWORDS
from types import CoroutineType
from typing import Any

import scrapy.http.request
from pydispatch.dispatcher import getAllReceivers, liveReceivers  # type: ignore[import-untyped]
from pydispatch.robustapply import function  # type: ignore[import-untyped]
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.logformatter import LogFormatter, LogFormatterResult
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.log import logformatter_adapter
from twisted.python.failure import Failure

# Scrapy's own logger for items, so that a project's log filters apply.
logger = logging.getLogger("scrapy.core.scraper")
#: Pipelines that never wait would keep the event loop to themselves, so it gets a turn after this many items.
_ITEMS_IN_A_TURN = 200
_HANDLER_FAILED = "Error caught on signal handler: %(receiver)s"
#: From Scrapy 2.20 on, pipelines and signal handlers can await a request while this context is active.
_crawler_scope = getattr(scrapy.http.request, "_active_crawler_scope", nullcontext)


def is_closing(crawler: Crawler) -> bool:
    """Whether the crawl has been told to end. Not every release of Scrapy has a public way to ask."""
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


async def emit(crawler: Crawler, items: Iterable[Any], response: Response) -> None:
    """One task takes the items in turn. Others join it, up to CONCURRENT_ITEMS, while pipelines keep it waiting."""
    if not (waiting := deque(items)):
        return
    process = _Processing(crawler, response).process

    async def work() -> None:
        while waiting:
            try:
                await process(waiting.popleft())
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


class _Processing:
    """What the scraper does with an item. All that is the same for a page's items is looked up once."""

    def __init__(self, crawler: Crawler, response: Response) -> None:
        assert crawler.spider is not None
        self._crawler, self._response, self._spider = crawler, response, crawler.spider
        scraper = crawler.engine.scraper
        self._pipelines: Callable[[Any], Awaitable[Any]] = scraper.itemproc.process_item_async
        if not getattr(scraper, "_itemproc_has_async", {}).get("process_item", True):
            # The project's processor overrides the deprecated method.
            self._pipelines = lambda item: ensure_awaitable(scraper.itemproc.process_item(item, self._spider))
        self._lowest_level = _lowest_level_heard(logger)
        #: Whether Scrapy's own line for a scraped item would be built only to be dropped.
        self._is_quiet = type(crawler.logformatter) is LogFormatter and self._lowest_level > logging.DEBUG
        self._scraped_handlers = self._handlers(signals.item_scraped)

    async def process(self, item: Any) -> None:
        formatter, response, spider, error = self._crawler.logformatter, self._response, self._spider, None
        line: LogFormatterResult | None
        try:
            item = await self._pipelines(item)
        except DropItem as drop:
            line = formatter.dropped(item, drop, response, spider)
            handlers = self._handlers(signals.item_dropped, exception=drop)
        except Exception as raised:
            line, error = formatter.item_error(item, raised, response, spider), raised
            handlers = self._handlers(signals.item_error, failure=Failure())  # type: ignore[no-untyped-call]
        else:
            line = None if self._is_quiet else formatter.scraped(item, response, spider)
            handlers = self._scraped_handlers
        if line is not None and line["level"] >= self._lowest_level:
            logger.log(*logformatter_adapter(line), extra={"spider": spider, "item": item}, exc_info=error)
        for handler, takes_item in handlers:
            try:
                if (outcome := handler(item=item) if takes_item else handler()) is not None:
                    await (outcome if type(outcome) is CoroutineType else ensure_awaitable(outcome))
            except Exception:
                logger.exception(_HANDLER_FAILED, {"receiver": handler.func}, extra={"spider": spider})
        # An exception's traceback leads back here, and that cycle would keep the response in memory.
        line = error = handlers = handler = None  # type: ignore[assignment]

    def _handlers(self, signal: object, **arguments: Any) -> list[tuple[partial[Any], bool]]:
        """The signal's receivers, each with the arguments that it accepts, and whether it accepts the item too."""
        arguments |= {"signal": signal, "sender": self._crawler, "response": self._response, "spider": self._spider}
        handlers = []
        for receiver in liveReceivers(getAllReceivers(self._crawler, signal)):
            try:
                _, code, _ = function(receiver)
            except ValueError:  # Scrapy can't call such a receiver either.
                logger.exception(_HANDLER_FAILED, {"receiver": receiver}, extra={"spider": self._spider})
                continue
            names = {*arguments, "item"} if code.co_flags & CO_VARKEYWORDS else code.co_varnames[: code.co_argcount]
            handler = partial(receiver, **{name: value for name, value in arguments.items() if name in names})
            handlers.append((handler, "item" in names))
        return handlers


def _lowest_level_heard(source: logging.Logger) -> int:
    """Scrapy sets LOG_LEVEL on handlers, which drop a line only after it has been built."""
    levels = [handler.level for handler in source.handlers if not isinstance(handler, logging.NullHandler)]
    return min([*levels, _lowest_level_heard(source.parent) if source.parent else logging.WARNING])
