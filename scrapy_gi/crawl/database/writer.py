"""One crawl's writes to the database: in order, in batches, and off the event loop."""

from __future__ import annotations

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy_gi.crawl.database.archive import RecordRow, merge
from scrapy_gi.crawl.database.schema import open_to_write, transaction

if TYPE_CHECKING:
    from scrapy.statscollectors import StatsCollector

logger = logging.getLogger(__name__)

_BATCH_ROWS = 2000
_BATCH_SECONDS = 1.0
_Result = TypeVar("_Result")
_Write = Callable[[sqlite3.Connection], object]


class Writer:
    """Each batch is one transaction, so a kill leaves the file consistent and several crawls can share it."""

    def __init__(self, path: Path, stats: StatsCollector) -> None:
        self.path, self._stats = path, stats
        self._sql = open_to_write(path)
        self._writes: list[_Write] = []
        #: Records for the archive. They are written after the other writes of their batch.
        self._rows: list[RecordRow] = []
        self._size = 0
        self._lock = asyncio.Lock()
        self._timer: asyncio.Task[None] | None = None

    def add(self, write: _Write) -> None:
        """Queue a write. All those that are added without an `await` between them are in one transaction."""
        self._writes.append(write)
        self._grow(1)

    def add_many(self, statement: str, parameters: list[Any]) -> None:
        if parameters:
            self._writes.append(lambda sql: sql.executemany(statement, parameters))
            self._grow(len(parameters))

    def add_row(self, row: RecordRow) -> None:
        self._rows.append(row)
        self._grow(1)

    @property
    def is_full(self) -> bool:
        return self._size >= _BATCH_ROWS

    async def flush(self) -> bool:
        """Write what is queued, and say whether that worked. If not, it is kept for the next attempt."""
        self._size = 0
        async with self._lock:
            writes, rows, self._writes, self._rows = self._writes, self._rows, [], []
            try:
                if writes or rows:
                    await asyncio.to_thread(self.run, partial(_write_all, writes, rows))
            except sqlite3.Error as error:
                self._writes[:0], self._rows[:0] = writes, rows
                self._stats.inc_value("gi/database/errors")
                logger.error(f"Can't write to {self.path} ({error}). Its records are kept for the next attempt.")
                return False
            self._stats.inc_value("gi/database/records", len(rows))
            return True

    def run(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        """Do the work in a transaction. It blocks, and no batch may be in progress."""
        with transaction(self._sql):
            return work(self._sql)

    async def finish(self) -> None:
        if not await self.flush():
            logger.error(f"{len(self._rows)} records could not be written to {self.path}.")
        async with self._lock:
            if self._timer:
                self._timer.cancel()

    def close(self) -> None:
        self._sql.close()

    def _grow(self, rows: int) -> None:
        self._size += rows
        self._timer = self._timer or asyncio.create_task(self._flush_soon())

    async def _flush_soon(self) -> None:
        await asyncio.sleep(_BATCH_SECONDS)
        self._timer = None
        await self.flush()


def _write_all(writes: list[_Write], rows: list[RecordRow], sql: sqlite3.Connection) -> None:
    for write in writes:
        write(sql)
    merge(sql, rows)
