"""GI_CHANGES: of a crawl's records, only the new, changed, returned and gone ones go on to pipelines and feeds.

A change is written to `gi_unreported` together with the record's new values, and is deleted from there only when the
crawl's feeds have been stored. So if a crawl is killed, the next one finds either the change or the old values.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from scrapy_gi.crawl.database.bulk import for_ids
from scrapy_gi.crawl.database.stored_values import (
    CHANGE_TYPE,
    PREVIOUS_VALUES,
    StoredRecords,
    ids_of,
    layout_id,
    save_layout,
    schema_of,
    typed,
)
from scrapy_gi.crawl.database.watch import Version, Watch
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, Schema, add_to_each, plain
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy_gi.crawl.database.writer import Writer

#: For each column that the user asks for, the record's field that fills it. None if all fields go out as they are.
Sources = Mapping[str, str] | None
_ENCODER = msgspec.json.Encoder(decimal_format="number", enc_hook=str)
#: A list's record and its detail page may both come out, under one id. Each is compared with its own last values.
_SELECT = """SELECT record_id, {0}_layout, {0}, is_reported_gone OR gone.since IS NOT NULL,
    stored_layout IS NOT NULL AND reported IS NULL AND detail IS NULL
    FROM gi_listings LEFT JOIN gone USING (site, record_id) WHERE site = ? AND record_id IN"""
_UNKNOWN: tuple[Any, ...] = (None, None, False, False)
#: A record's id, the type of its change, and its earlier values.
_Change = tuple[str, str, Mapping[str, Any] | None]


def marked(records: list[Record], change_type: str, previous: Mapping[str, Any] | None = None) -> list[Record]:
    """The records, saying what has happened. They always have a field for earlier values, so tables stay alike."""
    add_to_each(records, {CHANGE_TYPE: change_type, PREVIOUS_VALUES: previous})
    for record in () if previous else records:
        del record._values[PREVIOUS_VALUES]
    return records


def _with_changes(old: Version, new: Version, changed: Collection[str], sources: Sources) -> bytearray:
    """The old values with only these changes, so that what a failed detail page had is no change when it is back."""
    names = [(sources or {}).get(name, name) for name in changed]
    return _encode({**old.values, **{name: new.values.get(name) for name in names}})


def _encode(*values: object) -> bytearray:
    """Each value as a line of JSON."""
    try:
        return bytearray(_ENCODER.encode_lines(values)[:-1])
    except (TypeError, UnicodeError):  # A text has a lone surrogate, or gi_fields hold something unusual.
        return bytearray("\n".join(json.dumps(plain(each), default=str, skipkeys=True) for each in values), "ascii")


def _as_asked(version: Version, sources: Sources) -> Version:
    if sources is None:
        return version
    known = {name: source for name, source in sources.items() if source in version.types}
    values = {name: version.values.get(source) for name, source in known.items()}
    return Version(values, {name: version.types[source] for name, source in known.items()}, version.layout)


class Sifted(NamedTuple):
    #: The records to report, those that differ in no watched field, and those that are just as they were.
    news: list[Record]
    moved: list[Record]
    equal: list[Record]


class ChangeFeed:
    def __init__(self, sql: sqlite3.Connection, writer: Writer, crawl: str) -> None:
        self._sql, self._writer, self._crawl = sql, writer, crawl
        self._stored = StoredRecords(sql)
        self._saved_layouts: set[int] = set()
        #: The lists that have changes which an earlier crawl didn't get into its feeds.
        self._owed = {key for (key,) in sql.execute("SELECT DISTINCT list FROM gi_unreported")}

    def sift(
        self,
        records: list[Record],
        watch: Watch,
        sources: Sources,
        list_key: str,
        *,
        lacks_details: bool,
        is_first: bool,
    ) -> Sifted:
        """Compare one page's records with their last values.

        A detail page's `list_key` is empty. `lacks_details` says that the records' own pages failed, and
        `is_first` that no crawl can have seen the records before.
        """
        page_url, ids, column = records[0]["page_url"], ids_of(records), "reported" if list_key else "detail"
        site, (layouts, datas) = site_of(page_url), self._encoded(records, watch.design)
        rows = [] if is_first else for_ids(self._sql, _SELECT.format(column), [site], ids)
        earlier = {row[0]: row[1:] for row in rows}
        sifted, changes, new_records = Sifted([], [], []), list[_Change](), []
        for place, (record_id, record) in enumerate(zip(ids, records, strict=True)):
            old_layout, old_data, is_gone, is_stored = earlier.get(record_id, _UNKNOWN)
            if not (old_data or is_stored):
                changes.append((record_id, "new", None))
                new_records.append(record)
                sifted.news.append(record)
                continue
            if old_data == datas[place] and old_layout == layouts[place] and not is_gone:
                sifted.equal.append(record)
                continue
            new = Version(json.loads(datas[place]), dict(schema_of(record)), layouts[place])
            old = self._stored.version(site, record_id, column)
            # The archive's columns have the names that the user asked for already.
            pair = _as_asked(old, sources if old_data else None), _as_asked(new, sources)
            previous = watch.changes(*pair, watch.differences(*pair))
            if lacks_details and old_data:
                layouts[place], datas[place] = old_layout, _with_changes(old, new, previous, sources)
            if change := "returned" if is_gone else "changed" if previous else "":
                changes.append((record_id, change, previous))
                sifted.news.extend(marked([record], change, typed(previous, pair[1].types)))
            else:
                sifted.moved.append(record)
        marked(new_records, "new")
        if len(sifted.equal) < len(records):
            cells = {f"{column}_layout": layouts, column: datas, "is_reported_gone": 0}
            self._writer.set_listings(site, ids, **cells)
            self._owe(list_key or site, site, page_url, column, changes)
        return sifted

    def gone(self, site: str, record_id: str, list_key: str) -> list[Record]:
        """The record with its last values, if any are known."""
        last = self._stored.version(site, record_id, "reported")
        if not last.values:
            return []
        # A record that a pipeline has always dropped has no row, and so no page.
        page_url = self._stored.row(site, record_id).get("page_url") or f"http://{site}/"
        self._writer.set_listings(site, [record_id], is_reported_gone=1)
        self._owe(list_key, site, page_url, "reported", [(record_id, "gone", None)])
        return marked([self._stored.record(last, record_id, page_url)], "gone")

    def owed(self, list_key: str) -> Iterator[list[Record]]:
        """The list's changes that an earlier crawl found and didn't report, page by page. They are now this crawl's."""
        if list_key not in self._owed:
            return
        self._owed.remove(list_key)
        query = """SELECT rowid, site, page_url, source, changes FROM gi_unreported
            WHERE list = ? AND crawl != ? AND rowid > ? ORDER BY rowid LIMIT 1"""
        rowid = 0
        while row := self._sql.execute(query, (list_key, self._crawl, rowid)).fetchone():
            rowid, site, page_url, column, changes = row
            self._writer.add_many("UPDATE gi_unreported SET crawl = ? WHERE rowid = ?", [(self._crawl, rowid)])
            records, is_gone = [], "SELECT 1 FROM gi_listings WHERE site = ? AND record_id = ? AND is_reported_gone"
            for record_id, change, previous in json.loads(changes):
                # A record that was gone may have returned in another list since.
                if change != "gone" or self._sql.execute(is_gone, (site, record_id)).fetchall():
                    last = self._stored.version(site, record_id, column)
                    record = self._stored.record(last, record_id, page_url)
                    records += marked([record], change, typed(previous or {}, last.types))
            yield records

    def settle(self, failed: Collection[tuple[str, str]], sql: sqlite3.Connection) -> None:
        """Forget this crawl's changes, now that its feeds have them, except those of these sites and ids."""

        def of_failed(site: str, changes: bytes) -> bytearray:
            return _encode([each for each in json.loads(changes) if (site, each[0]) in failed] if failed else [])

        sql.create_function("of_failed", 2, of_failed)
        sql.execute("UPDATE gi_unreported SET changes = of_failed(site, changes) WHERE crawl = ?", [self._crawl])
        sql.execute("DELETE FROM gi_unreported WHERE changes = ?", [_encode([])])

    def _owe(self, list_key: str, site: str, page_url: str, column: str, changes: list[_Change]) -> None:
        if changes:
            row = list_key, self._crawl, site, page_url, column, _encode(changes)
            self._writer.add_many("INSERT INTO gi_unreported VALUES (?, ?, ?, ?, ?, ?)", [row])

    def _encoded(self, records: list[Record], design: int) -> tuple[list[int], list[bytearray]]:
        """The records' layouts, and their values in JSON."""
        layouts, rows, fields, layout = [], [], None, 0
        for record in records:
            if record.fields is not fields:
                fields = record.fields
                layout = self._layout(design, schema_of(record), len(type(record).fields) - len(TRAILING_FIELDS))
            layouts.append(layout)
            rows.append(values := record._values.copy())
            del values["record_id"], values["page_url"]
        return layouts, _encode(*rows).splitlines()

    def _layout(self, design: int, schema: Schema, learned: int) -> int:
        layout = layout_id(design, schema)
        if layout not in self._saved_layouts:
            self._saved_layouts.add(layout)
            self._writer.add(partial(save_layout, layout=layout, schema=schema, learned=learned))
        return layout
