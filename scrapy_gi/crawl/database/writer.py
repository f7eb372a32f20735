"""One crawl's writes to the database: in order, in batches, and off the event loop."""

from __future__ import annotations

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy_gi.crawl.database.archive import Archive, PageRecords
from scrapy_gi.crawl.database.bulk import upsert
from scrapy_gi.crawl.database.schema import PRICE_INDEX, open_to_write, transaction
from scrapy_gi.crawl.database.stored_values import now, sql_values
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy.statscollectors import StatsCollector

    from scrapy_gi.crawl.database.watch import Watch
    from scrapy_gi.wrapper.items import Schema

logger = logging.getLogger(__name__)

#: A record counts twice, for its listing and for its row.
_BATCH_ROWS = 40_000
#: A batch waits a second longer for each so many rows before it, as a commit rewrites much of a large index.
_BATCH_SECONDS, _ROWS_PER_SECOND, _LONGEST_WAIT = 2.0, 20_000, 30.0
_Result = TypeVar("_Result")
_Write = Callable[[sqlite3.Connection], object]
#: A listing's list is added to those that it has.
_ADD_LIST = """CASE WHEN instr(lists, excluded.lists) THEN lists
    ELSE trim(coalesce(lists, '') || ' ' || excluded.lists) END"""


@dataclass
class _Batch:
    writes: list[_Write] = field(default_factory=list)
    #: The cells for gi_listings, by a site and the ids of a page's records. Several steps of a crawl add to a page's
    #: cells, which are then written in one go.
    listings: dict[tuple[str, ...], dict[str, Any]] = field(default_factory=dict)
    pages: list[PageRecords] = field(default_factory=list)

    @property
    def records(self) -> int:
        return sum(len(page.values) for page in self.pages)

    def write(self, sql: sqlite3.Connection) -> None:
        for write in self.writes:
            write(sql)
        archive, listings = Archive(sql), self.listings.copy()
        for page in self.pages:
            key = page.site, *sql_values([*page.values])
            _write_listings(sql, key, {**listings.pop(key, {}), "stored_layout": archive.merge(page)})
        for key, cells in listings.items():
            _write_listings(sql, key, cells)


def _write_listings(sql: sqlite3.Connection, key: tuple[str, ...], cells: dict[str, Any]) -> None:
    upsert(sql, "gi_listings", {"site": key[0], "record_id": [*key[1:]], **cells}, lists=_ADD_LIST)


class Writer:
    """Each batch is one transaction, so a kill leaves the file consistent and several crawls can share it."""

    def __init__(self, path: Path, stats: StatsCollector) -> None:
        self.path, self._stats = path, stats
        self._sql = open_to_write(path)
        #: The last batch is being filled. Any before it are being written, or have failed to be.
        self._batches = [_Batch()]
        self._size = self._written = 0
        self._lock = asyncio.Lock()
        self._timer: asyncio.Task[None] | None = None

    def add(self, write: _Write) -> None:
        """Queue a write. All those that are added without an `await` between them are in one transaction."""
        self._batches[-1].writes.append(write)
        self._grow(1)

    def add_many(self, statement: str, parameters: list[Any]) -> None:
        if parameters:
            self.add(lambda sql: sql.executemany(statement, parameters))

    def set_listings(self, site: str, ids: list[str], **cells: Any) -> None:
        """Set columns of gi_listings, each to one value or to a list with a value for each id."""
        if ids:
            listings, key = self._batches[-1].listings, (site, *ids)
            if "lists" in cells and "lists" in listings.get(key, ()):  # Another list has the very same records.
                self.add(partial(_write_listings, key=key, cells={"lists": listings[key]["lists"]}))
            listings.setdefault(key, {}).update(cells)
            self._grow(len(ids))

    def add_record(
        self, url: str, schema: Schema, watch_of: Callable[[str], Watch], record_id: str, values: dict[str, Any]
    ) -> None:
        pages = self._batches[-1].pages
        if not (pages and pages[-1].page_url == url and (pages[-1].schema is schema or pages[-1].schema == schema)):
            pages.append(PageRecords(site_of(url), url, now(), schema, {}, watch_of(url)))
            self._grow(0)
        pages[-1].values[record_id] = values
        self._size += 1

    @property
    def is_full(self) -> bool:
        return self._size >= _BATCH_ROWS

    async def flush(self) -> bool:
        """Write what is queued, and say whether that worked. If not, it is kept for the next attempt."""
        self._size, self._written = 0, self._written + self._size
        self._batches.append(_Batch())
        async with self._lock:
            while len(self._batches) > 1:
                try:
                    await asyncio.to_thread(self.run, self._batches[0].write)
                except sqlite3.Error as error:
                    self._stats.inc_value("gi/database/errors")
                    logger.error(f"Can't write to {self.path} ({error}). Its records are kept for the next attempt.")
                    return False
                self._stats.inc_value("gi/database/records", self._batches.pop(0).records)
            return True

    def run(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        """Do the work in a transaction. It blocks, and no batch may be in progress."""
        with transaction(self._sql):
            return work(self._sql)

    async def finish(self) -> None:
        if await self.flush():
            async with self._lock:
                self._sql.execute("PRAGMA temp_store = FILE")  # The index may be too large to sort in memory.
            self.add(lambda sql: sql.execute(PRICE_INDEX))
            await self.flush()
        else:
            lost = sum(batch.records for batch in self._batches)
            logger.error(f"{lost} records could not be written to {self.path}.")
        async with self._lock:
            if self._timer:
                self._timer.cancel()

    def close(self) -> None:
        self._sql.close()

    def _grow(self, rows: int) -> None:
        self._size += rows
        self._timer = self._timer or asyncio.create_task(self._flush_soon())

    async def _flush_soon(self) -> None:
        await asyncio.sleep(min(_LONGEST_WAIT, _BATCH_SECONDS + self._written / _ROWS_PER_SECOND))
        self._timer = None
        await self.flush()
