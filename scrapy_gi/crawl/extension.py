"""The extension: it follows the crawl's life, and sees that nothing is still held when that ends."""

from __future__ import annotations

import asyncio
import logging
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.utils.asyncio import is_asyncio_available

from scrapy_gi.crawl.opt_in import OptIn
from scrapy_gi.crawl.options import JOB_FOLDER, Options, misspelt
from scrapy_gi.crawl.outlet import is_closing
from scrapy_gi.errors import GIError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from scrapy_gi.crawl.harvest import Harvest

logger = logging.getLogger(__name__)


class Extension:
    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider is not None
        self._crawler = crawler
        self._options = Options(crawler.settings)
        self.opt_in = OptIn(crawler.spider, self._options)
        self._said_how_to_opt_in = False
        self._settling: asyncio.Task[None] | None = None
        for message in misspelt(crawler.settings):
            logger.warning(message)
        if self.opt_in.is_automatic:
            _ = self.harvest  # a bad setting is refused now, and not at the first page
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
    def harvest(self) -> Harvest:
        """Made when first needed, so that a hand-written spider never loads it."""
        from scrapy_gi.crawl.harvest import Harvest

        if not is_asyncio_available():
            raise GIError("scrapy-gi needs asyncio. Remove the TWISTED_REACTOR setting, to use Scrapy's default.")
        return Harvest(self._crawler, self._options, self.opt_in)

    @property
    def _has_begun(self) -> bool:
        return "harvest" in vars(self)

    def leave_alone(self) -> None:
        if not self._said_how_to_opt_in and not self._has_begun:
            logger.info(
                "This spider has callbacks of its own, so scrapy-gi leaves it alone. To have records extracted, "
                'set GI_ENABLED = True, or meta={"gi": True} on a request.'
            )
        self._said_how_to_opt_in = True

    async def flush(self) -> None:
        """The last chance: the engine has stopped, and the pipelines are still open."""
        if self._has_begun:
            if self._settling:
                await asyncio.wait([self._settling])
            await self.harvest.close()

    async def _opened(self) -> None:
        job = self._crawler.settings.get("JOBDIR")
        if job and Path(job, JOB_FOLDER).exists():
            await self.harvest.resume()

    def _idle(self) -> None:
        if not self._has_begun:
            return
        if self._settling and not self._settling.done():
            raise DontCloseSpider
        if self.harvest.is_busy:
            self._settling = asyncio.ensure_future(self.harvest.settle())
            self._settling.add_done_callback(lambda _: self._wake_engine())
            raise DontCloseSpider
        if self.harvest.journal.fail_if_a_site_is_empty():
            raise DontCloseSpider  # it is being closed for a reason of its own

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
        if self._has_begun:
            self.harvest.journal.summarise(finished=reason in ("finished", "gi_no_records"))
