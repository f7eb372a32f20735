"""Reading what has happened to a database's records."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime

from scrapy_gi.crawl.database.change_feed import marked
from scrapy_gi.crawl.database.stored_values import StoredRecords, from_sql, typed
from scrapy_gi.crawl.database.watch import Version
from scrapy_gi.wrapper.items import Record


def changes_since(sql: sqlite3.Connection, since: datetime | None) -> Iterator[Record]:
    """A record for each change, as GI_CHANGES yields it: with the values that it had then. The oldest come first."""
    stored = StoredRecords(sql)
    kinds = dict(sql.execute("SELECT name, type FROM fields"))
    start = since.astimezone(UTC).isoformat(timespec="milliseconds") if since else ""
    later = """SELECT field, earlier, time, is_watched FROM history WHERE site = ? AND record_id = ? AND time >= ?
        ORDER BY rowid DESC"""
    query = "SELECT site, record_id, change_type, time FROM changes WHERE time >= ? ORDER BY time, rowid"
    for site, record_id, change_type, time in sql.execute(query, (start,)):
        if not (row := stored.row(site, record_id)):
            continue  # The user has deleted it.
        (values, types), previous = stored.fields(row), {}
        for name, earlier, changed, is_watched in sql.execute(later, (site, record_id, time)):
            value = from_sql(earlier, types.setdefault(name, kinds.get(name, "text")))
            if changed > time:
                values[name] = value
            elif is_watched and change_type != "gone":
                previous[name] = value
        ordered = {name: types[name] for name in kinds if name in types}
        record = stored.record(Version(values, ordered, None), record_id, row["page_url"])
        marked([record], change_type, typed(previous, types))
        record["change_time"] = time
        yield record
