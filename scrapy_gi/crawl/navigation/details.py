"""GI_FOLLOW_DETAILS: each record's own page is fetched, and its fields are added to the record.

The requests go straight to the downloader. One that went through the scheduler could be filtered without a word, or
be taken by another worker, and the record that waits for it would be lost or doubled.
"""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

from scrapy_gi.crawl.emit import is_closing
from scrapy_gi.crawl.feeds.item_class import TRAILING_FIELDS
from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.crawl.navigation.follow_up import add_referer, follow_up
from scrapy_gi.crawl.opt_in import flaw_of
from scrapy_gi.wrapper.items import Record, item_class
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Iterator

    from scrapy.crawler import Crawler
    from scrapy.http import HtmlResponse

    from scrapy_gi.crawl.sampling.page import Page

    #: Called once for each record that was followed, with its list page, and its detail page if there is one.
    Arrival = Callable[[Record, Page, HtmlResponse | None], Awaitable[None]]

logger = logging.getLogger(__name__)

#: With more records than this waiting, the next list page is put off.
_BACKLOG = 50
_MOST_STRAYS = 1000


class Details:
    def __init__(self, crawler: Crawler, arrive: Arrival, release: Callable[[Page], None]) -> None:
        self._crawler = crawler
        self._arrive, self._release = arrive, release
        self._tasks: set[asyncio.Task[None]] = set()
        #: For each list page, how many of its records wait for their own page.
        self._waiting: Counter[Page] = Counter()
        #: The records that a killed crawl held with their own page. They come out with that.
        self._restored: set[tuple[str, str]] = set()
        self._has_room = asyncio.Event()
        self._has_room.set()
        # Half of the downloader, so that the engine never finds it full and stops sending its own requests.
        self._turns = asyncio.Semaphore(max(1, (crawler.settings.getint("CONCURRENT_REQUESTS") or 16) // 2))
        #: The pages that have been fetched for records. If the spider fetches them too, they give no second item.
        self._claimed: Recent[str, None] = Recent()
        #: Detail pages that the spider came to by itself. A list may yet lead to them, so they wait.
        self._strays: dict[str, tuple[Page, list[Record]]] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks or self._strays)

    def follow(self, page: Page, records: list[Record]) -> list[Record]:
        """Take the records that have a page of their own on the site, and return the others."""
        links = [str(record.get("url", "")).partition("#")[0] for record in records]
        uses, site, others = Counter([page.url, *links]), site_of(page.url), []
        page.shed()
        for record, link in zip(records, links, strict=True):
            if self._restored and _key(record) in self._restored:
                self._restored.remove(_key(record))
            elif uses[link] == 1 and link.startswith(("http://", "https://")) and site_of(link) == site:
                self._claimed[link] = None
                self._waiting[page] += 1
                self._strays.pop(link, None)
                task = asyncio.ensure_future(self._visit(link, record, page))
                self._tasks.add(task)
                task.add_done_callback(self._done)
            else:
                others.append(record)
        if len(self._tasks) > _BACKLOG:
            self._has_room.clear()
        return others

    def is_waiting(self, page: Page) -> bool:
        """Whether some of a list page's records are still to get their own page."""
        return page in self._waiting

    def restore(self, record: Record) -> None:
        self._restored.add(_key(record))

    def park(self, page: Page, records: list[Record]) -> None:
        if page.url not in self._claimed:
            self._strays[page.url] = Page(page.response.replace(body=b""), page.site, page.trail), records

    def strays(self, *, all_of_them: bool) -> Iterator[tuple[Page, list[Record]]]:
        """The parked records that have waited long enough."""
        while len(self._strays) > (0 if all_of_them else _MOST_STRAYS):
            yield self._strays.pop(next(iter(self._strays)))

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
            response = None if is_closing(self._crawler) else await self._download(link, page)
            await self._arrive(record, page, response)
        self._waiting -= Counter([page])
        if not self.is_waiting(page):
            self._release(page)

    async def _download(self, link: str, page: Page) -> HtmlResponse | None:
        try:
            request = follow_up(page.response, link)
            add_referer(self._crawler, request, page.response)
            response = await self._crawler.engine.download_async(request)
            flaw = flaw_of(response) or (site_of(response.url) != site_of(link) and "it leads to another site")
        except (Exception, asyncio.CancelledError) as error:  # a second Ctrl-C cancels downloads
            flaw = repr(error)
        if flaw:
            logger.debug(f"No details from {link}: {flaw}")
            return None
        return cast("HtmlResponse", response)


def _key(record: Record) -> tuple[str, str]:
    """An id is unique only within its site."""
    return site_of(str(record.get("url", ""))), str(record["record_id"])


def merge(listed: Record, detail: Record) -> Record:
    """The list's record with the detail page's fields. Where they disagree, the page's value is `detail_NAME`."""
    record = _merged_class(type(listed), type(detail))()
    record.update(listed)
    for name, value in detail.items():
        if name in ("url", *TRAILING_FIELDS):
            continue
        if name not in listed or _completes(value, listed[name]):
            kind = type(listed).fields[name].get("type")
            record[name if kind in (None, type(detail).fields[name].get("type")) else f"detail_{name}"] = value
        elif value != listed[name]:
            record[f"detail_{name}"] = value
    return record


def _completes(value: Any, short: Any) -> bool:
    """Whether the list's text is the page's, cut short."""
    if not (isinstance(value, str) and isinstance(short, str)):
        return False
    return value.startswith(short.rstrip(".… ")) and (short.endswith(("…", "...")) or len(short) > 40)


@lru_cache(maxsize=256)
def _merged_class(listed: type[Record], detail: type[Record]) -> type[Record]:
    types = {name: field["type"] for name, field in listed.fields.items()}
    types |= {name: field["type"] for name, field in detail.fields.items() if name not in types}
    return item_class(dict(sorted(types.items(), key=lambda pair: pair[0] in TRAILING_FIELDS)))
