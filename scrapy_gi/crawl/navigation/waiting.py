"""Records that wait for their other half, where a spider's own rules lead to both lists and their items' pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from w3lib.url import safe_url_string

from scrapy_gi.crawl.jobdir import Job
from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.crawl.navigation.merging import merge
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.wrapper.items import Record

_MOST_WAITING = 1000
_Waiting = dict[str, tuple[Page, Record]]


class WaitingRecords:
    def __init__(self, job: Job) -> None:
        self._job = job
        #: For each page, how many of its records wait. The page stays in the JOBDIR until none does.
        self._counts: Counter[Page] = Counter()
        #: The records of lists, and those of items' own pages, by the address of the item's page.
        self._listed: _Waiting = {}
        self._own: _Waiting = {}
        #: The pages that have been seen to for a list's record. If the spider fetches them too, they give no item.
        self._claimed: Recent[str, None] = Recent()
        #: The addresses that the spider has requested of late.
        self.requested: Recent[str, None] = Recent()

    def __bool__(self) -> bool:
        return bool(self._listed or self._own)

    def claim(self, record: Record) -> None:
        self._claimed[link_of(record)] = None
        self._take(self._own, link_of(record))

    def add_list(self, page: Page, records: list[Record]) -> list[Record]:
        """Keep the records whose pages the spider has requested. Returns the others, merged if their page has come."""
        ready, waiting = [], {}
        for record in records:
            link = link_of(record)
            if own := self._take(self._own, link):
                ready.append(merge(record, own[1]))
            elif link in self.requested and link != page.url and link not in self._listed and link not in waiting:
                waiting[link] = record
            else:
                ready.append(record)
        self._put(self._listed, page, waiting)
        return ready

    def add_own(self, page: Page, record: Record) -> list[Record]:
        """Keep the record of an item's page, unless a list's record waits for it. Then return the two as one."""
        if listed := self._take(self._listed, page.url):
            return [merge(listed[1], record)]
        if page.url not in self._claimed:
            self._take(self._own, page.url)
            self._put(self._own, page, {page.url: record})
        return []

    def overdue(self, *, all_of_them: bool) -> Iterator[tuple[Page, Record, bool]]:
        """The records that have waited long enough, each with whether it is from a list."""
        for waiting in (self._listed, self._own):
            while len(waiting) > (0 if all_of_them else _MOST_WAITING):
                link = next(iter(waiting))
                page, record = waiting[link]
                self._take(waiting, link)
                yield page, record, waiting is self._listed

    def _put(self, waiting: _Waiting, page: Page, records: dict[str, Record]) -> None:
        if records:
            bare = Page(page.response.replace(body=b""), page.site, page.trail, kind=page.kind)
            self._job.keep_for(bare, page)
            self._counts[bare] = len(records)
            waiting |= {link: (bare, record) for link, record in records.items()}

    def _take(self, waiting: _Waiting, link: str) -> tuple[Page, Record] | None:
        if found := waiting.pop(link, None):
            page = found[0]
            self._counts[page] -= 1
            if not self._counts[page]:
                del self._counts[page]
                self._job.release(page)
        return found


def link_of(record: Record) -> str:
    """The address of the record's own page, as a request spells it."""
    link = str(record.get("url", "")).partition("#")[0]
    return link if link.isascii() and " " not in link else safe_url_string(link)
