"""The item pipeline that GI_DATABASE switches on."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

from itemadapter import ItemAdapter
from scrapy import signals

from scrapy_gi.crawl.database.archive import fill_match_keys
from scrapy_gi.crawl.database.change_options import ChangeOptions
from scrapy_gi.crawl.database.stored_values import CHANGE_TYPE, PREVIOUS_VALUES, guessed_schema, schema_of
from scrapy_gi.crawl.database.watch import Watch
from scrapy_gi.crawl.database.writer import Writer
from scrapy_gi.crawl.feeds.item_class import ORIGINS, record_test
from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, Schema

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

logger = logging.getLogger(__name__)

#: After the project's pipelines, which may change or drop a record.
_PRIORITY = 1000
#: By the id of its crawler, which keeps it alive.
_PIPELINES: WeakValueDictionary[int, DatabasePipeline] = WeakValueDictionary()


def install(settings: BaseSettings) -> None:
    settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", DatabasePipeline, _PRIORITY)


class DatabasePipeline:
    """Merges records into the database. Other items pass untouched."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.stats
        self._crawler = crawler
        self.options = ChangeOptions.of(crawler.settings)
        self.writer = Writer(Path(crawler.settings["GI_DATABASE"]).expanduser(), crawler.stats)
        self._key = [name.strip() for name in crawler.settings.getlist("GI_DATABASE_KEY")]
        self._is_record = record_test(crawler)
        self._left_out = (*TRAILING_FIELDS, *((CHANGE_TYPE, PREVIOUS_VALUES) if self.options.enabled else ()))
        #: By the URL of each recent page, what counts as a change in its records.
        self.watches: Recent[str, Watch] = Recent()
        #: What is left to do with the database once the feeds are closed.
        self.before_closing: Callable[[], None] = lambda: None
        self._warned_of_origin = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = _PIPELINES[id(crawler)] = cls(crawler)
        crawler.signals.connect(pipeline._close, signals.engine_stopped)
        if crawler.settings.get("GI_ITEM_CLASS"):
            for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
                crawler.signals.connect(pipeline._forget, signal)
        return pipeline

    @staticmethod
    def of(crawler: Crawler) -> DatabasePipeline | None:
        return _PIPELINES.get(id(crawler))

    async def process_item(self, item: Any) -> Any:
        self.store(item)
        if self.writer.is_full:
            await self.writer.flush()
        return item

    async def close_spider(self) -> None:
        await self.writer.finish()
        if self._key and (missing := await asyncio.to_thread(self.writer.run, partial(fill_match_keys, key=self._key))):
            logger.warning(f"GI_DATABASE_KEY names fields that no record has: {', '.join(missing)}.")

    def watch_of(self, page_url: str) -> Watch:
        return self.watches.get(page_url) or Watch(self.options.watched)

    def store(self, item: Any) -> None:
        """Queue the item's values as they are now, if it is a record."""
        if type(item).__module__ == Record.__module__:
            values, schema = item._values, schema_of(item, self._left_out)
            record_id, page_url = values.get("record_id"), values.get("page_url")
        elif self._is_record(item):
            values, record_id, page_url = identify(item)
            schema = self._schema_of_other(item, values)
        else:
            return
        if not (record_id and page_url):
            self._warn_of_origin(item)
        elif values.get(CHANGE_TYPE) != "gone" or not self.options.enabled:
            self.writer.add_record(page_url, schema, self.watch_of, str(record_id), values.copy())

    def _schema_of_other(self, item: Any, values: dict[str, Any]) -> Schema:
        types = ORIGINS[id(item)][2] if id(item) in ORIGINS else {}
        declared = tuple((name, kind) for name, kind in types.items() if name not in self._left_out)
        return declared + guessed_schema(values, [name for name in values if name not in (*types, *self._left_out)])

    def _warn_of_origin(self, item: Any) -> None:
        if not self._warned_of_origin:
            self._warned_of_origin = True
            logger.warning(
                f"A {type(item).__name__} without record_id or page_url can't go into GI_DATABASE. "
                "A pipeline that replaces a record must keep those two fields."
            )

    def _forget(self, item: Any) -> None:
        ORIGINS.pop(id(item), None)

    def _close(self) -> None:
        try:
            self.before_closing()
        finally:
            self.writer.close()


def identify(item: Any) -> tuple[dict[str, Any], Any, Any]:
    """The item's values, its record_id and its page_url. The user's item class may have no place for those two."""
    values = item._values if isinstance(item, Record) else dict(ItemAdapter(item))
    origin = ORIGINS[id(item)][1] if id(item) in ORIGINS else values
    return values, values.get("record_id") or origin.get("record_id"), values.get("page_url") or origin.get("page_url")
