"""What a crawl does with GI_DATABASE before its records reach the pipelines, and when it has run out of pages."""

from __future__ import annotations

import itertools
import logging
import sqlite3
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, signals
from scrapy.http import Response

from scrapy_gi.crawl.database.bulk import for_ids
from scrapy_gi.crawl.database.change_feed import ChangeFeed, Sources, marked
from scrapy_gi.crawl.database.coverage import Coverage, list_key
from scrapy_gi.crawl.database.detail_ages import DetailAges
from scrapy_gi.crawl.database.gone import mark_gone
from scrapy_gi.crawl.database.known_lists import KnownLists
from scrapy_gi.crawl.database.listings import Listings
from scrapy_gi.crawl.database.pipeline import DatabasePipeline, identify
from scrapy_gi.crawl.database.stored_values import CHANGE_TYPE, ids_of, now
from scrapy_gi.crawl.database.watch import Watch
from scrapy_gi.crawl.emit import emit, is_closing
from scrapy_gi.crawl.feeds.item_class import ORIGINS
from scrapy_gi.crawl.ids.traits import reader_of
from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.wrapper.items import record_of
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from scrapy_gi.crawl.feeds.columns import Columns
    from scrapy_gi.crawl.ids.id_memory import IdClaim
    from scrapy_gi.crawl.navigation.trail import Trail
    from scrapy_gi.crawl.options import Options
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.items import Record
    from scrapy_gi.wrapper.pagination.turns import Claim
    from scrapy_gi.wrapper.wrapper import Wrapper

logger = logging.getLogger(__name__)

_CHANGE_TYPES = ("new", "changed", "returned", "gone", "unchanged")


class Tracker:
    def __init__(self, crawler: Crawler, pipeline: DatabasePipeline, options: Options, columns: Columns) -> None:
        assert crawler.stats
        assert crawler.spider
        self._crawler, self._stats, self._options, self._columns = crawler, crawler.stats, options, columns
        self._pipeline, self._writer, self._started = pipeline, pipeline.writer, now()
        # A second connection, so that reading never waits for a batch that is being written.
        self._sql = sqlite3.connect(self._writer.path, isolation_level=None, check_same_thread=False)
        self._sql.execute("PRAGMA cache_size = -16000")
        (self._last_row,) = self._sql.execute("SELECT coalesce(max(rowid), 0) FROM gi_listings").fetchone()
        wants_changes = pipeline.options.enabled
        self.listings = Listings(self._sql, self._writer, forget_reports=not wants_changes)
        self.coverage, self._known_lists = Coverage(), KnownLists(self._sql, self._writer)
        self._feed = ChangeFeed(self._sql, self._writer, uuid.uuid4().hex) if wants_changes else None
        self._ages = DetailAges(self._sql, self._writer, pipeline.options.details_max_age)
        pipelines = crawler.settings.getwithbase("ITEM_PIPELINES")
        self._has_own_pipelines = sum(priority is not None for priority in pipelines.values()) > 1
        #: The names in GI_WATCH_FIELDS that no record has had so far.
        self._unknown = set(pipeline.options.watched)
        #: By the URL of each recent page, the key of its list, which is empty for a detail page.
        self._lists: Recent[str, str] = Recent()
        self._sent, self._failed = 0, set[tuple[str, str]]()
        self._writer.add_many("INSERT INTO crawls VALUES (?, ?)", [(crawler.spider.name, self._started)])
        pipeline.before_closing = self._finish
        if wants_changes:
            crawler.signals.connect(self._item_failed, signals.item_error)

    @classmethod
    def of(cls, crawler: Crawler, options: Options, columns: Columns) -> Self | None:
        """None if the project has switched the database's pipeline off."""
        pipeline = DatabasePipeline.of(crawler)
        return cls(crawler, pipeline, options, columns) if pipeline else None

    async def note(self, page: Page, wrapper: Wrapper, claims: Sequence[IdClaim]) -> None:
        """Note a page's records, right after they have got their ids."""
        reader, is_list = reader_of(wrapper), wrapper.kind == "list"
        key = list_key(page.trail) if is_list else ""
        is_familiar = self.listings.note(page, wrapper, claims, key)
        # Which of an item's lists navigation comes to first, and so its category and link, may differ by the day.
        moving = reader.moving.union(page.fields, {"category", "url"} if page.kind == "list" else ())
        watch = Watch(self._pipeline.options.watched, reader.design, moving, wrapper.identity.volatile)
        page_url = claims[0].record["page_url"]
        self._pipeline.watches[page_url], self._lists[page_url] = watch, key
        if is_list:
            is_strange = await self._known_lists.note(page, key, reader.design) or "redirect_urls" in page.response.meta
            contents = [(claim.own_id, claim.traits) for claim in claims]
            self.coverage.read(page, contents, is_strange=is_strange, is_familiar=is_familiar)
        await self._send_owed(key, site_of(page_url))
        if self._writer.is_full:
            await self._writer.flush()

    async def note_blank(self, page: Page) -> None:
        """Note a page that has no records."""
        self.coverage.read_blank(page.trail)
        key = list_key(page.trail)
        if page.trail.number == 1 and self._known_lists.is_emptied(page, key):
            self.coverage.read_emptied(page)
            await self._send_owed(key, site_of(page.url))

    def note_ending(self, trail: Trail, claim: Claim, next_url: str) -> None:
        """The crawl follows a list no further, because it has ended or because `next_url` is left to the spider."""
        self.coverage.reached(trail, claim, next_url)
        if next_url:
            self._known_lists.note_next_page(list_key(trail), list_key(trail._replace(start=next_url)))

    def split_for_details(self, records: list[Record]) -> tuple[list[Record], list[Record]]:
        """The list's records whose own pages are to be read, and the unchanged ones, which go no further."""
        if not self._feed:
            return records, []
        page_url = records[0]["page_url"]
        due, unchanged = self._ages.split(site_of(page_url), records, self._pipeline.watch_of(page_url))
        self._keep_back(unchanged)
        return due, unchanged

    def select(self, page: Page, records: list[Record]) -> list[Record]:
        """Those of a page's finished records that go on to the pipelines."""
        if not records:
            return records
        page_url = records[0]["page_url"]
        sources, watch = self._sources(records[0], page.site), self._pipeline.watch_of(page_url)
        self._unknown.difference_update(records[0].fields if sources is None else sources)
        if sources:
            renamed = (name for name, source in sources.items() if source in watch.moving)
            watch = self._pipeline.watches[page_url] = replace(watch, moving=watch.moving.union(renamed))
        if not self._feed:
            return records
        site, lacks_details = site_of(page_url), False
        for record in records if self._options.follow_details else ():
            has_details = page.record is not None and record is not page.record
            lacks_details |= self._ages.arrived(site, record, has_details=has_details)
        key = self._lists.get(page_url, site)  # A record that has waited in the JOBDIR has no known list.
        is_first = bool(key) and not (self.listings.knows(site) or page.is_awaited)
        news, moved, equal = self._feed.sift(
            records, watch, sources, key, lacks_details=lacks_details, is_first=is_first
        )
        if not (self._has_own_pipelines or lacks_details):
            # No pipeline could have had anything to say, so the database can have their counts and positions too.
            for item in (self._columns.item(record, page.site) for record in moved):
                self._pipeline.store(item)
                ORIGINS.pop(id(item), None)
        self._keep_back(moved + equal)
        self._count(news)
        return news

    async def conclude(self) -> None:
        """The crawl has run out of pages. Records that are missing from the lists it has seen whole are gone."""
        whole = list(self.coverage.take_whole_lists())
        if not whole or is_closing(self._crawler) or not await self._writer.flush():
            return
        keys = self._known_lists.with_next_pages(key for covered in whole for key in covered.runs)
        await self._send_owed(*keys)
        for found in mark_gone(self._sql, self._writer, whole, keys, self._started, self._last_row):
            if self._feed:
                await self._send([record for each in found for record in self._feed.gone(*each)])
            await self._writer.flush()

    def _sources(self, record: Record, site: str) -> Sources:
        if self._feed:
            # The user's item class has fields for the change, and would be said to lack their values.
            blank = record_of(type(record), {})
            blank.update(record._values)
            (record,) = marked([blank], "new")
        return self._columns.sources(record, site)

    def _keep_back(self, records: list[Record]) -> None:
        if records:
            page_url = records[0]["page_url"]
            update = "UPDATE records SET last_seen = ?, page_url = ? WHERE site = ? AND record_id IN"
            shared = now(), page_url, site_of(page_url)
            self._writer.add(partial(for_ids, statement=update, shared=shared, ids=ids_of(records)))
            self._stats.inc_value("gi/changes/unchanged", len(records))

    def _count(self, records: list[Record]) -> None:
        self._sent += len(records)
        for change_type, count in Counter([record._values[CHANGE_TYPE] for record in records]).items():
            self._stats.inc_value(f"gi/changes/{change_type}", count)

    async def _send_owed(self, *keys: str) -> None:
        """Emit these lists' changes that an earlier crawl left. Changes of no list have their site as their key."""
        for owed in keys:
            for records in self._feed.owed(owed) if self._feed else ():
                await self._send(records)

    async def _send(self, records: list[Record]) -> None:
        """Emit records that come from the database, and from no response."""
        self._count(records)
        for url, alike in itertools.groupby(records, lambda record: record["page_url"]):
            items = [self._columns.item(record, self._options.site_of(url)) for record in alike]
            await emit(self._crawler, items, Response(url, request=Request(url)))

    def _item_failed(self, item: Any) -> None:
        _, record_id, page_url = identify(item)
        self._failed.add((site_of(page_url or ""), record_id))

    def _finish(self) -> None:
        """The feeds are closed."""
        self._sql.close()
        stats = self._stats.get_stats()
        if self._unknown and stats.get("gi/records"):
            logger.warning(f"GI_WATCH_FIELDS names fields that no record has: {', '.join(sorted(self._unknown))}.")
        if not self._feed:
            return
        logger.info("Changes: " + ", ".join(f"{stats.get(f'gi/changes/{each}', 0):,} {each}" for each in _CHANGE_TYPES))
        handled = stats.get("item_scraped_count", 0) + stats.get("item_dropped_count", 0) + len(self._failed)
        are_all_out = stats.get("finish_reason") == "finished" or handled >= self._sent
        if are_all_out and not any(name.startswith("feedexport/failed_count") for name in stats):
            try:
                self._writer.run(partial(self._feed.settle, self._failed))
            except sqlite3.Error as error:
                logger.error(f"Can't write to {self._writer.path} ({error}). The next crawl will repeat these changes.")
