"""The extension: it loads the dispatcher, and has the held pages read when the crawl goes idle or closes."""

from __future__ import annotations

import asyncio
import logging
from contextlib import ExitStack
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakSet

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider, IgnoreRequest

from scrapy_gi.crawl import callback
from scrapy_gi.crawl.checks import cautions, check
from scrapy_gi.crawl.emit import is_closing
from scrapy_gi.crawl.opt_in import OptIn
from scrapy_gi.crawl.options import JOB_FOLDER, Options
from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.garbage_collection import WHILE_CRAWLING, fewer_collections, keep_freed_memory

if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Callable

    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from scrapy_gi.crawl.dispatcher import Dispatcher

logger = logging.getLogger(__name__)


class Extension:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._options = Options(crawler.settings)
        self._dispatcher: Dispatcher | None = None
        self._loading: asyncio.Future[Dispatcher] | None = None
        self._notes: list[Callable[[Dispatcher], None]] = []
        self._settling: asyncio.Task[None] | None = None
        self._said_how_to_opt_in = False
        self._until_closed = ExitStack()
        #: The responses that have been given to the dispatcher.
        self.taken: WeakSet[Response] = WeakSet()
        self.answered: WeakSet[Request] = WeakSet()
        is_automatic = crawler.spider is not None and self.opt_in.is_automatic  # `scrapy shell` has no spider yet
        if is_automatic:
            check(crawler.settings, self._options)
        for message in cautions(crawler.settings, self._options, is_automatic=is_automatic):
            logger.warning(message)
        crawler.signals.connect(self._received, signals.response_received)
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        if extension := crawler.get_extension(cls):
            return extension
        raise GIError("scrapy-gi's parts only work together. Turn them on with ADDONS, and off with GI_ENABLED.")

    @cached_property
    def opt_in(self) -> OptIn:
        assert self._crawler.spider is not None
        return OptIn(self._crawler.spider, self._options)

    def dispatcher(self) -> asyncio.Future[Dispatcher]:
        """The dispatcher is imported in a thread while the first page downloads, and only if a page is ours."""
        self._loading = self._loading or asyncio.ensure_future(self._load())
        return self._loading

    async def _load(self) -> Dispatcher:
        if not self.opt_in.is_automatic:
            check(self._crawler.settings, self._options)
        self._until_closed.enter_context(fewer_collections(WHILE_CRAWLING))
        keep_freed_memory()
        module = await asyncio.to_thread(import_module, "scrapy_gi.crawl.dispatcher")
        dispatcher: Dispatcher = module.Dispatcher(self._crawler, self._options, self.opt_in)
        self._dispatcher = dispatcher
        while self._notes:
            self._notes.pop(0)(dispatcher)
        return dispatcher

    async def take(self, response: Response, *, yields_items: bool) -> AsyncIterator[Any]:
        self.taken.add(response)
        return (await self.dispatcher()).take(response, yields_items=yields_items)

    def note(self, tell: Callable[[Dispatcher], None]) -> None:
        """Tell the dispatcher something, without waiting for it to load."""
        if self._dispatcher:
            tell(self._dispatcher)
        else:
            self._notes.append(tell)
            self.dispatcher()

    def leave_alone(self) -> None:
        if not self._said_how_to_opt_in and not self._loading:
            logger.info(
                "This spider has callbacks of its own, so scrapy-gi leaves it alone. To have records extracted, "
                'await scrapy_gi.extract(response), or set GI_ENABLED = True, or meta={"gi": True} on a request.'
            )
        self._said_how_to_opt_in = True

    async def flush(self) -> None:
        """Send out all that is still held. By now the engine has stopped, but the pipelines are still open."""
        if waiting := [task for task in (self._loading, self._settling) if task]:
            await asyncio.wait(waiting)
        if self._dispatcher:
            await self._dispatcher.close()

    def _received(self, request: Request) -> None:
        self.answered.add(request)

    async def _opened(self) -> None:
        callback.RUNNING.add(self)
        job = self._crawler.settings.get("JOBDIR")
        if job and Path(job, JOB_FOLDER).exists():
            await (await self.dispatcher()).resume()

    def _idle(self) -> None:
        if self._settling and not self._settling.done():
            raise DontCloseSpider
        if self._dispatcher.is_busy if self._dispatcher else self._loading and not self._loading.done():
            self._settling = asyncio.ensure_future(self._settle())
            raise DontCloseSpider
        if self._dispatcher and self._dispatcher.reporter.fail_if_a_site_is_empty():
            raise DontCloseSpider  # The reporter is closing the spider, with its own reason.

    async def _settle(self) -> None:
        try:
            await (await self.dispatcher()).settle()
        finally:
            asyncio.get_running_loop().call_soon(self._wake_engine)

    def _wake_engine(self) -> None:
        """An idle engine sleeps for five seconds, unless it is given a request, even one that is then refused."""
        if is_closing(self._crawler):
            return
        nudge = Request("data:,", meta={"allow_offsite": True})

        def refuse(request: Request) -> None:
            if request is nudge:
                raise IgnoreRequest

        self._crawler.signals.connect(refuse, signals.request_scheduled)
        self._crawler.engine.crawl(nudge)
        self._crawler.signals.disconnect(refuse, signals.request_scheduled)

    def _closed(self, reason: str) -> None:
        callback.RUNNING.discard(self)
        self._until_closed.close()
        if self._dispatcher:
            self._dispatcher.summarise(finished=reason in ("finished", "gi_no_records"))
