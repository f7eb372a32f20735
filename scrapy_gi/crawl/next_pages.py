"""Whether the crawl goes on from a page to its list's next one. `paging` works out the request."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler

from scrapy_gi.crawl.discovery.starts import ROUTE
from scrapy_gi.crawl.emit import is_closing
from scrapy_gi.crawl.navigation.paging import Paging
from scrapy_gi.crawl.navigation.scouting import Glance
from scrapy_gi.crawl.opt_in import OptIn
from scrapy_gi.crawl.options import Options
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.events import failure
from scrapy_gi.crawl.sampling.page import Page

if TYPE_CHECKING:
    from scrapy_gi.crawl.discovery.navigator import Navigator


class NextPages:
    def __init__(
        self, crawler: Crawler, options: Options, opt_in: OptIn, reporter: Reporter, navigator: Callable[[], Navigator]
    ) -> None:
        self._crawler, self._options, self._opt_in = crawler, options, opt_in
        self._reporter, self._navigator = reporter, navigator
        self.paging = Paging(options, reporter)

    async def request(self, page: Page, glance: Glance | None, *, has_failed: bool, is_barren: bool) -> Request | None:
        """The request for the page after this one. `glance` is None for a page that is being held."""
        assert page.response.request is not None
        request = None
        try:
            if not self._opt_in.follows(page.response.request):
                page.is_left_to_spider = self._options.follow_pagination is None
            elif page.is_dead_end or page.kind == "detail":
                pass
            elif has_failed:
                request = await asyncio.to_thread(self.paging.refused, page)
            else:
                request = await self.paging.next_request(page, glance, is_barren=is_barren)
        except Exception as error:
            self._reporter.tell(failure(page, error))
        if glance:
            request = request or await self.note_ending(page, glance)
        is_barred = request and ROUTE in page.response.meta and not self._navigator().may_follow(page, request)
        return None if is_barred else request

    async def note_ending(self, page: Page, glance: Glance) -> Request | None:
        """Note how the list stands, if this is as far as we follow it. That may still lead to a request."""
        try:
            if page.is_left_to_spider and glance.is_list:
                await self.paging.watch(page, glance)
            return await self.paging.delivered(page, glance) if page.is_last else None
        except Exception as error:
            self._reporter.tell(failure(page, error))
            return None

    def note_failure(self, request: Request, cause: str, status: int = 0) -> None:
        """Note a request that has brought no page, and try another in its place if there is one."""
        if status or not is_closing(self._crawler):  # Closing cancels downloads.
            self.schedule(self.paging.missed(request, cause, status), request)

    def schedule(self, request: Request | None, source: Request | None) -> None:
        """Give a next-page request to the engine, where there is no callback's output to add it to."""
        if request and source and not is_closing(self._crawler):
            request.meta["depth"] = source.meta.get("depth", 0) + 1
            if not 0 < self._crawler.settings.getint("DEPTH_LIMIT") < request.meta["depth"]:
                self._crawler.engine.crawl(request)
