"""GI_FOLLOW_DETAILS: each record's own page is fetched, and its fields are added to the record.

The requests go straight to the downloader. One that went through the scheduler could be filtered without a word, or
be taken by another worker, and the record that waits for it would be lost or doubled.
"""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from scrapy_gi.crawl.emit import is_closing
from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.crawl.navigation.follow_up import add_referer, follow_up
from scrapy_gi.crawl.navigation.merging import is_about, is_named, merge
from scrapy_gi.crawl.navigation.trail import Trail
from scrapy_gi.crawl.navigation.waiting import WaitingRecords
from scrapy_gi.crawl.opt_in import flaw_of
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.documents.responses import data_of
from scrapy_gi.errors import PageRefused
from scrapy_gi.template.records.subject import LISTED_TITLE
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Iterator

    from scrapy.crawler import Crawler
    from scrapy.http import HtmlResponse

    from scrapy_gi.crawl.jobdir import Job
    from scrapy_gi.wrapper.items import Record

    #: Called once for each record that was followed, with its list page, and its detail page if there is one.
    Arrival = Callable[[Record, Page, Page | None], Awaitable[None]]

logger = logging.getLogger(__name__)

#: With more records than this waiting, the next list page is put off.
_BACKLOG = 50


class Details:
    def __init__(self, crawler: Crawler, arrive: Arrival, job: Job) -> None:
        self._crawler, self._arrive, self._job = crawler, arrive, job
        self._tasks: set[asyncio.Task[None]] = set()
        #: For each list page, how many of its records wait for their own page.
        self._waiting: Counter[Page] = Counter()
        #: For each list page, the records whose own page was not fetched because the crawl is closing.
        self._unfetched: dict[Page, list[Record]] = {}
        #: The records that a killed crawl held with their own page. They come out with that page.
        self._restored: set[tuple[str, str]] = set()
        self._has_room = asyncio.Event()
        self._has_room.set()
        # Only half of the downloader is used, so that the engine never finds it full and stops sending requests.
        self._turns = asyncio.Semaphore(max(1, (crawler.settings.getint("CONCURRENT_REQUESTS") or 16) // 2))
        self._titles: Recent[str, None] = Recent()
        self.waiting = WaitingRecords(job)

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks or self.waiting)

    def follow(
        self, page: Page, records: list[Record], may_fetch: Callable[[Record], bool] | None = None
    ) -> list[Record]:
        """Take the records that have a page of their own on the site, and return the others."""
        links = [str(record.get("url", "")).partition("#")[0] for record in records]
        uses, site, others = Counter([page.url, *links]), site_of(page.url), []
        page.shed()
        for record, link in zip(records, links, strict=True):
            if self._restored and _key(record) in self._restored:
                self._restored.remove(_key(record))
            elif may_fetch and not may_fetch(record):
                others.append(record)
            elif uses[link] == 1 and link.startswith(("http://", "https://")) and site_of(link) == site:
                self.waiting.claim(record)
                self._titles[str(record.get("title"))] = None
                self._waiting[page] += 1
                task = asyncio.ensure_future(self._visit(link, record, page))
                self._tasks.add(task)
                task.add_done_callback(self._done)
            else:
                others.append(record)
        if len(self._tasks) > _BACKLOG:
            self._has_room.clear()
        return others

    def merged(self, page: Page, found: list[Record]) -> Record | None:
        """The list's record with the fields that were found on its page, unless they are another record's."""
        assert page.record is not None
        if not found:
            return None
        title, listed = found[0].get("title"), str(page.record.get("title"))
        # A site may show another item under the same address, with no redirect to give it away.
        is_doubtful = title is not None and str(title) in self._titles and listed not in str(title)
        if is_doubtful and not is_named(page.record, _headings(page)):
            return None
        return merge(page.record, found[0])

    def is_waiting(self, page: Page) -> bool:
        """Whether some of a list page's records are still to get their own page."""
        return page in self._waiting

    def restore(self, record: Record) -> None:
        self._restored.add(_key(record))

    async def room(self) -> None:
        await self._has_room.wait()

    async def finish(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    def _done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if len(self._tasks) <= _BACKLOG:
            self._has_room.set()

    async def _visit(self, link: str, record: Record, page: Page) -> None:
        async with self._turns:
            detail = None if is_closing(self._crawler) else await self._download(link, record, page)
            if detail is None and is_closing(self._crawler):
                self._unfetched.setdefault(page, []).append(record)
            else:
                await self._arrive(record, page, detail)
        self._waiting[page] -= 1
        if not self._waiting[page]:
            del self._waiting[page]
            await self._leave(page)

    async def _leave(self, page: Page) -> None:
        """Records without their page wait in the JOBDIR for the crawl to be resumed. With none, they go out alone."""
        unfetched = self._unfetched.pop(page, [])
        if not (unfetched and self._job.keep_waiting(page, unfetched)):
            for record in unfetched:
                await self._arrive(record, page, None)
        self._job.release(page)

    async def _download(self, link: str, record: Record, listing: Page) -> Page | None:
        try:
            request = follow_up(listing.response, link)
            request.meta[LISTED_TITLE] = str(record.get("title", ""))
            add_referer(self._crawler, request, listing.response)
            asked = request.url
            response = await self._crawler.engine.download_async(request)
            page = Page(cast("HtmlResponse", response), listing.site, Trail(response.url), record=record)
            flaw = flaw_of(response) or (response.url != asked and _strayed(page, record, link))
        except (Exception, asyncio.CancelledError) as error:  # A second Ctrl-C cancels downloads.
            flaw = repr(error)
        if flaw:
            logger.debug(f"No details from {link}: {flaw}")
            return None
        return page


def _strayed(page: Page, record: Record, link: str) -> str | None:
    """Why the page that a link was redirected to is not the record's."""
    if site_of(page.url) != site_of(link):
        return "it leads to another site"
    return None if is_about(record, page.url, _headings(page)) else f"it leads to {page.url}, which is something else"


def _headings(page: Page) -> Iterator[str]:
    """The texts that may name the page's subject. Later headings may be those of related items."""
    with suppress(PageRefused):
        if isinstance(data := data_of(page.response), dict):
            yield from (value for value in data.values() if isinstance(value, str))
        found = (page.document.select_one(tag) for tag in ("h1", "main h1", "article h1", "article h2", "title"))
        headings = [heading for heading in found if heading]
        if not any(heading.tag == "h1" for heading in headings):
            headings += page.document.select("h2")[:1]
        yield from (heading.text for heading in headings)


def _key(record: Record) -> tuple[str, str]:
    """An id is unique only within its site."""
    return site_of(str(record.get("url", ""))), str(record["record_id"])
