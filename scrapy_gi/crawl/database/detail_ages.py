"""Which records need their detail page read again under GI_CHANGES."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from scrapy_gi.crawl.database.bulk import for_ids
from scrapy_gi.crawl.database.stored_values import ids_of, now, schema_of, sql_text
from scrapy_gi.crawl.database.watch import Version, Watch
from scrapy_gi.crawl.ids.traits import checksum
from scrapy_gi.wrapper.items import plain

if TYPE_CHECKING:
    from scrapy_gi.crawl.database.writer import Writer
    from scrapy_gi.wrapper.items import Record

_SELECT = """SELECT record_id, summary, detailed FROM gi_listings LEFT JOIN gone USING (site, record_id)
    WHERE detailed IS NOT NULL AND reported IS NOT NULL AND NOT is_reported_gone AND gone.since IS NULL
    AND site = ? AND record_id IN"""


class DetailAges:
    def __init__(self, sql: sqlite3.Connection, writer: Writer, max_age: timedelta) -> None:
        self._sql, self._writer, self._max_age = sql, writer, max_age
        #: By site and id, checksums of what the list shows of the records that are on their way to their own pages.
        self._summaries: dict[tuple[str, str], int] = {}

    def split(self, site: str, records: Sequence[Record], watch: Watch) -> tuple[list[Record], list[Record]]:
        """The records whose page has to be read, and those that are unchanged since it was, not long ago."""
        ids = ids_of(records)
        oldest = (datetime.now(UTC) - self._max_age).isoformat()
        rows = for_ids(self._sql, _SELECT, [site], ids)
        current = {record_id: summary for record_id, summary, detailed in rows if detailed > oldest}
        due, unchanged = [], []
        for record_id, record in zip(ids, records, strict=True):
            if (summary := _summary(record, watch)) == current.get(record_id):
                unchanged.append(record)
            else:
                self._summaries[site, record_id] = summary
                due.append(record)
        return due, unchanged

    def arrived(self, site: str, record: Record, *, has_details: bool) -> bool:
        """Note a record that is going out. Returns whether it lacks the fields of a page that was read before."""
        key = site, sql_text(record["record_id"])
        if (summary := self._summaries.pop(key, None)) is None:
            return False
        if has_details:
            self._writer.set_listings(site, [key[1]], summary=summary, detailed=now())
            return False
        query = "SELECT 1 FROM gi_listings WHERE site = ? AND record_id = ? AND detailed IS NOT NULL"
        return bool(self._sql.execute(query, key).fetchone())


def _summary(record: Record, watch: Watch) -> int:
    """A checksum of the list's values, other than those that move by themselves and aren't watched."""
    version, usual = Version(record._values, dict(schema_of(record)), None), Watch(moving=watch.moving)
    names = [name for name in version.types if usual.is_watched(name, version) or name in watch.chosen]
    return checksum([watch.lasting(plain(record._values[name])) for name in names if name in record])
