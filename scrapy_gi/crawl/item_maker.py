"""From a page's records to its items: ids, repeats, the database, detail pages and the requested columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from scrapy.crawler import Crawler

from scrapy_gi.crawl.discovery.starts import ROUTE
from scrapy_gi.crawl.feeds.columns import Columns
from scrapy_gi.crawl.ids.assigner import IdAssigner
from scrapy_gi.crawl.ids.id_memory import IdClaim, StoredIds
from scrapy_gi.crawl.navigation.details import Details
from scrapy_gi.crawl.navigation.scouting import Glance
from scrapy_gi.crawl.opt_in import OptIn
from scrapy_gi.crawl.options import Options
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.events import failure
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.stores.store import Store
from scrapy_gi.wrapper.items import Record, add_to_each
from scrapy_gi.wrapper.wrapper import Wrapper

if TYPE_CHECKING:
    from scrapy_gi.crawl.database.tracker import Tracker
    from scrapy_gi.crawl.discovery.navigator import Navigator


class ItemMaker:
    def __init__(
        self,
        crawler: Crawler,
        options: Options,
        opt_in: OptIn,
        store: Store,
        reporter: Reporter,
        details: Details,
        navigator: Callable[[], Navigator],
    ) -> None:
        assert crawler.spider is not None
        self._options, self._reporter, self._details, self._navigator = options, reporter, details, navigator
        self._columns = Columns(crawler.settings, options)
        self._merges = opt_in.merges
        self.tracker: Tracker | None = None
        if crawler.settings.get("GI_DATABASE"):
            from scrapy_gi.crawl.database import tracker  # Other crawls start sooner without it.

            self.tracker = tracker.Tracker.of(crawler, options, self._columns)
        memory = self.tracker.listings if self.tracker else StoredIds(store, crawler.spider.name)
        self._ids = IdAssigner(memory, crawler.settings.get("JOBDIR"))

    async def new_records(self, page: Page, glance: Glance, *, is_repeated_page: bool) -> list[Record]:
        """The page's records that have not come out before, with their ids and `gi_fields`."""
        if not glance.records or glance.wrapper is None:
            self._reporter.count("pages/without_records")
            if self.tracker:
                await self.tracker.note_blank(page)
            return []
        records = [] if is_repeated_page else glance.records
        if records and (self._merges or ROUTE in page.response.meta):
            records = await self._navigator().unseen(page, records, is_list=glance.is_list)
        if records:
            claims = await self.identify(page, records, glance.wrapper)
            records = [claim.record for claim in claims if not claim.is_repeat]
        elif self.tracker:
            self.tracker.coverage.read_again(page.trail)
        glance.has_news = bool(records)
        if len(records) < len(glance.records):
            self._reporter.count("records/repeated", len(glance.records) - len(records))
        if records:
            self._reporter.count("pages/extracted")
        else:
            self._reporter.repeated(page)
        return records

    async def identify(self, page: Page, records: list[Record], wrapper: Wrapper) -> list[IdClaim]:
        """Give the records their `gi_fields` and their final ids."""
        add_to_each(records, page.fields)
        claims = await self._ids.assign(page, records, wrapper)
        if self.tracker:
            await self.tracker.note(page, wrapper, claims)
        return claims

    def ready_items(self, page: Page, glance: Glance, records: list[Record]) -> list[Any]:
        """The items of the records that don't have to wait for another page."""
        if not (records and (self._options.follow_details or self._merges)):
            return self.items(page, records)
        if not (glance.is_list and self._options.follow_details):
            waiting = self._details.waiting
            ready = waiting.add_list(page, records) if glance.is_list else waiting.add_own(page, records[0])
            return self.items(page, ready) + [
                item for _, items in self.overdue_items(all_of_them=False) for item in items
            ]
        if self.tracker:
            records, unchanged = self.tracker.split_for_details(records)
            for record in unchanged:
                self._details.waiting.claim(record)
            self._reporter.count_unchecked(page, unchanged)
        may_fetch = partial(self._navigator().may_fetch, page) if ROUTE in page.response.meta else None
        return self.items(page, self._details.follow(page, records, may_fetch))

    def merged_items(self, page: Page, found: list[Record]) -> list[Any]:
        """The item of the list record whose detail page this is, with the fields that were found on it."""
        assert page.record is not None
        merged = self._details.merged(page, found)
        self._reporter.count("details/merged" if merged else "details/failed")
        return self.items(page, [merged or page.record])

    def overdue_items(self, *, all_of_them: bool) -> Iterator[tuple[Page, list[Any]]]:
        """The items of records that have waited long enough for their page, or for a list to lead to them."""
        for page, record, is_listed in self._details.waiting.overdue(all_of_them=all_of_them):
            is_checked = is_listed or not self._merges
            yield page, self.items(page, [record] if is_checked else self._navigator().unlisted(page, [record]))

    def items(self, page: Page, records: list[Record]) -> list[Any]:
        items, records = [], self._reporter.count_records(page, records)
        for record in self.tracker.select(page, records) if self.tracker else records:
            try:
                items.append(self._columns.item(record, page.site))
            except Exception as error:
                self._reporter.tell(failure(page, error))
        return items

    async def close(self) -> None:
        await self._ids.close()
