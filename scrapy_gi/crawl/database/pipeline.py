"""The item pipeline that GI_DATABASE switches on."""

from __future__ import annotations

import asyncio
import logging
import sqlite3
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from itemadapter import ItemAdapter
from scrapy import signals

from scrapy_gi.crawl.database.file import Database, Sighting, sql_value
from scrapy_gi.crawl.feeds.item_class import ORIGINS, TRAILING_FIELDS, record_test
from scrapy_gi.wrapper.items import Record, type_name
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

logger = logging.getLogger(__name__)

_PRIORITY = 1000  # after the project's pipelines, which may change or drop a record
_BATCH_RECORDS = 500
_BATCH_SECONDS = 1.0


def install(settings: BaseSettings) -> None:
    if settings.get("GI_DATABASE"):
        settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", DatabasePipeline, _PRIORITY)


class DatabasePipeline:
    """Merges records into the database in batches, off the event loop. Other items pass untouched."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._path = Path(crawler.settings["GI_DATABASE"]).expanduser()
        self._key = [name.strip() for name in crawler.settings.getlist("GI_DATABASE_KEY")]
        self._database = Database(self._path)
        self._is_record = record_test(crawler)
        self._pending: list[Sighting] = []
        self._writing = asyncio.Lock()
        self._timer: asyncio.Task[None] | None = None
        self._warned_of_origin = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(crawler)
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawler.signals.connect(pipeline._forget, signal)
        return pipeline

    def _forget(self, item: Any) -> None:
        ORIGINS.pop(id(item), None)

    async def process_item(self, item: Any) -> Any:
        if self._is_record(item) and (sighting := self._sighting(item)):
            self._pending.append(sighting)
            if len(self._pending) % _BATCH_RECORDS == 0:
                await self._write()
            elif self._timer is None:
                self._timer = asyncio.create_task(self._write_soon())
        return item

    async def close_spider(self) -> None:
        await self._write()
        async with self._writing:
            if self._timer:
                self._timer.cancel()
            if self._pending:
                logger.error(f"{len(self._pending)} records could not be written to {self._path}.")
            try:
                if self._key and (missing := await asyncio.to_thread(self._database.match, self._key)):
                    logger.warning(f"GI_DATABASE_KEY names fields that no record has: {', '.join(missing)}.")
            finally:
                await asyncio.to_thread(self._database.close)

    def _sighting(self, item: Any) -> Sighting | None:
        values = item._values if isinstance(item, Record) else dict(ItemAdapter(item))
        _, origin, types = ORIGINS.get(id(item), (item, values, {}))
        record_id, page_url = (values.get(name) or origin.get(name) for name in TRAILING_FIELDS)
        if not (record_id and page_url):
            if not self._warned_of_origin:
                self._warned_of_origin = True
                logger.warning(
                    f"A {type(item).__name__} without record_id or page_url can't go into GI_DATABASE. "
                    "A pipeline that replaces a record must keep those two fields."
                )
            return None
        if isinstance(item, Record):
            types = types | {name: field["type"] for name, field in item.fields.items() if "type" in field}
        schema, cells = [], []
        for name in types | values:
            value = values.get(name)
            if name not in TRAILING_FIELDS and (value is not None or name in types):
                schema.append((str(sql_value(name)), types.get(name) or type_name(type(value)) or "text"))
                cells.append(None if value is None else sql_value(value))
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        return Sighting(site_of(page_url), str(sql_value(record_id)), page_url, now, tuple(schema), cells)

    async def _write_soon(self) -> None:
        await asyncio.sleep(_BATCH_SECONDS)
        self._timer = None
        await self._write()

    async def _write(self) -> None:
        assert self._crawler.stats
        async with self._writing:
            batch, self._pending = self._pending, []
            if not batch:
                return
            try:
                await asyncio.to_thread(self._database.merge, batch)
            except sqlite3.Error as error:
                self._pending[:0] = batch
                self._crawler.stats.inc_value("gi/database/errors")
                logger.error(f"Can't write to {self._path} ({error}). Its records are kept for the next attempt.")
            else:
                self._crawler.stats.inc_value("gi/database/records", len(batch))
