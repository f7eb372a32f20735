"""Records that wait for their other half, where a spider's own rules lead to both lists and their items' pages."""

from __future__ import annotations

from collections.abc import Iterator

from w3lib.url import safe_url_string

from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.crawl.navigation.merging import merge
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.wrapper.items import Record

_MOST_WAITING = 1000


class WaitingRecords:
    def __init__(self) -> None:
        #: The records of lists, and those of items' own pages, by the address of the item's page.
        self._listed: dict[str, tuple[Page, Record]] = {}
        self._own: dict[str, tuple[Page, Record]] = {}
        #: The pages that have been seen to for a list's record. If the spider fetches them too, they give no item.
        self._claimed: Recent[str, None] = Recent()
        #: The addresses that the spider has requested of late.
        self.requested: Recent[str, None] = Recent()

    def __bool__(self) -> bool:
        return bool(self._listed or self._own)

    def claim(self, record: Record) -> None:
        self._claimed[link_of(record)] = None
        self._own.pop(link_of(record), None)

    def add_list(self, page: Page, records: list[Record]) -> list[Record]:
        """Keep the records whose pages the spider has requested. Returns the others, merged if their page has come."""
        ready, page = [], _without_body(page)
        for record in records:
            link = link_of(record)
            if own := self._own.pop(link, None):
                ready.append(merge(record, own[1]))
            elif link in self.requested and link != page.url and link not in self._listed:
                self._listed[link] = page, record
            else:
                ready.append(record)
        return ready

    def add_own(self, page: Page, record: Record) -> list[Record]:
        """Keep the record of an item's page, unless a list's record waits for it. Then return the two as one."""
        if listed := self._listed.pop(page.url, None):
            return [merge(listed[1], record)]
        if page.url not in self._claimed:
            self._own[page.url] = _without_body(page), record
        return []

    def overdue(self, *, all_of_them: bool) -> Iterator[tuple[Page, Record, bool]]:
        """The records that have waited long enough, each with whether it is from a list."""
        for waiting in (self._listed, self._own):
            while len(waiting) > (0 if all_of_them else _MOST_WAITING):
                yield *waiting.pop(next(iter(waiting))), waiting is self._listed


def link_of(record: Record) -> str:
    """The address of the record's own page, as a request spells it."""
    link = str(record.get("url", "")).partition("#")[0]
    return link if link.isascii() and " " not in link else safe_url_string(link)


def _without_body(page: Page) -> Page:
    return Page(page.response.replace(body=b""), page.site, page.trail, kind=page.kind)
