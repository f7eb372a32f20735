"""Reading what has happened to a database's records."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from scrapy_gi.crawl.database.change_feed import rebuilt
from scrapy_gi.crawl.database.stored_values import StoredRecords, from_sql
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
        record = rebuilt(Version(values, ordered, None), record_id, row["page_url"], change_type, previous)
        record["change_time"] = time
        yield record


@dataclass
class Timeline:
    """What has happened to one record."""

    #: Its last change. A record that has had none since it was first seen is "new".
    status: Literal["new", "changed", "returned", "gone"] = "new"
    since: str = ""
    #: For each money field, its values with the ISO times from which they held. A price that was taken away is None.
    prices: dict[str, list[tuple[str, Any]]] = field(default_factory=dict)


def timelines(sql: sqlite3.Connection) -> dict[tuple[str, str], Timeline]:
    """Each record's timeline, by its site and record_id."""
    found: dict[tuple[str, str], Timeline] = defaultdict(Timeline)
    for site, record_id, change_type, time in sql.execute("SELECT * FROM changes ORDER BY time, rowid"):
        found[site, record_id].status, found[site, record_id].since = change_type, time
    for site, record_id, name, value, _, since in sql.execute("SELECT * FROM prices ORDER BY rowid"):
        found[site, record_id].prices.setdefault(name, []).append((since, value))
    return dict(found)
