"""GI_CHANGES: of a crawl's records, only the new, changed, returned and gone ones go on to pipelines and feeds.

A change is written to `gi_unreported` together with the record's new values, and is deleted from there only when the
crawl's feeds have been stored. So if a crawl is killed, the next one finds either the change or the old values.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from scrapy_gi.crawl.database.pipeline import schema_of
from scrapy_gi.crawl.database.schema import select_among
from scrapy_gi.crawl.database.stored_values import (
    CHANGE_TYPE,
    PREVIOUS_VALUES,
    Schema,
    StoredRecords,
    layout_id,
    save_layout,
    sql_text,
    typed,
)
from scrapy_gi.crawl.database.watch import Version, Watch
from scrapy_gi.crawl.feeds.exporters import to_json
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, item_class
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy_gi.crawl.database.writer import Writer

#: For each column that the user asks for, the record's field that fills it. None if all fields go out as they are.
Sources = Mapping[str, str] | None
_BATCH = 500
_ENCODER = msgspec.json.Encoder(decimal_format="number", enc_hook=str)
#: A list's record and its detail page may both come out, under one id. Each is compared with its own last values.
_SELECT = """SELECT record_id, {0}_layout, {0}, is_reported_gone OR gone.since IS NOT NULL,
    stored_layout IS NOT NULL AND reported IS NULL AND detail IS NULL
    FROM gi_listings LEFT JOIN gone USING (site, record_id) WHERE site = ? AND record_id IN"""
_REPORT = "UPDATE gi_listings SET {0}_layout = ?, {0} = ?, is_reported_gone = ? WHERE site = ? AND record_id = ?"
_UNREPORTED = "INSERT INTO gi_unreported VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"


def marked(record: Record, change_type: str, previous: Mapping[str, Any] | None = None) -> Record:
    """The record, saying what has happened to it. It always has a place for earlier values, so tables stay alike."""
    record[CHANGE_TYPE], record[PREVIOUS_VALUES] = change_type, previous
    if not previous:
        del record._values[PREVIOUS_VALUES]
    return record


def rebuilt(
    version: Version,
    record_id: str,
    page_url: str,
    change_type: str,
    previous: Mapping[str, Any],
    learned: int | None = None,
) -> Record:
    """A record from its stored values. Its class declares the first `learned` fields, or all of them."""
    values = {
        name: typed(value, version.types.get(name)) for name, value in version.values.items() if value is not None
    }
    cls = item_class({**dict(list(version.types.items())[:learned]), "record_id": "text", "page_url": "url"})
    record = cls(values | {"record_id": record_id, "page_url": page_url})
    return marked(record, change_type, _typed_all(previous, version.types))


def _typed_all(values: Mapping[str, Any], types: Mapping[str, str], sources: Sources = None) -> dict[str, Any]:
    return {name: typed(value, types.get((sources or {}).get(name, name))) for name, value in values.items()}


def _compare(watch: Watch, old: Version, new: Version, was_gone: bool) -> tuple[str, dict[str, Any]]:
    """The type of change, which is empty if there is none, and the earlier values."""
    previous = watch.changes(old, new, watch.differences(old, new))
    return "returned" if was_gone else "changed" if previous else "", previous


def _with_changes(old: Version, new: Version, changed: Collection[str], sources: Sources) -> bytes:
    """The old values with only these changes, so that what a failed detail page had is no change when it is back."""
    names = [(sources or {}).get(name, name) for name in changed]
    return _encode({**old.values, **{name: new.values.get(name) for name in names}})


def _encode(values: Mapping[str, Any]) -> bytes:
    try:
        return _ENCODER.encode(values)
    except (TypeError, UnicodeError):  # A text has a lone surrogate, or gi_fields hold something unusual.
        return to_json(values).encode("utf-8", "replace")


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
        self, records: Sequence[Record], watch: Watch, sources: Sources, list_key: str, *, lacks_details: bool
    ) -> Sifted:
        """Compare one page's records with their last values.

        A detail page's `list_key` is empty. `lacks_details` says that the records' own pages failed.
        """
        page_url = records[0]["page_url"]
        site, ids = site_of(page_url), [sql_text(record._values["record_id"]) for record in records]
        column = "reported" if list_key else "detail"
        earlier = {row[0]: row[1:] for row in select_among(self._sql, _SELECT.format(column), site, ids)}
        sifted, reports, unreported = Sifted([], [], []), [], []
        for record_id, record in zip(ids, records, strict=True):
            old_layout, old_data, is_gone, is_stored = earlier.get(record_id, (None, None, False, False))
            schema, values = schema_of(record), record._values.copy()
            del values["record_id"], values["page_url"]
            layout, data = (
                self._layout(watch.design, schema, len(type(record).fields) - len(TRAILING_FIELDS)),
                _encode(values),
            )
            if data == old_data and layout == old_layout and not is_gone:
                sifted.equal.append(record)
                continue
            change, previous, kept = "new", dict[str, Any](), (layout, data)
            if old_data or is_stored:
                new = Version(json.loads(data), dict(schema), layout)
                old = self._reported(old_layout, old_data) if old_data else self._archived(site, record_id)
                # The archive's columns have the names that the user asked for already.
                change, previous = _compare(
                    watch, _as_asked(old, sources if old_data else None), _as_asked(new, sources), is_gone
                )
                if lacks_details and old_data:
                    kept = old_layout, _with_changes(old, new, previous, sources)
            reports.append((*kept, False, site, record_id))
            if change:
                row = list_key or site, self._crawl, site, record_id, page_url, layout, data, change, _encode(previous)
                unreported.append(row)
                sifted.news.append(marked(record, change, _typed_all(previous, dict(schema), sources)))
            else:
                sifted.moved.append(record)
        self._writer.add_many(_REPORT.format(column), reports)
        self._writer.add_many(_UNREPORTED, unreported)
        return sifted

    def gone(self, found: Sequence[tuple[str, str, str]]) -> list[Record]:
        """The records, given by site, id and list, with their last values."""
        query = "SELECT reported_layout, reported FROM gi_listings WHERE site = ? AND record_id = ?"
        records, reports, unreported = [], [], []
        for site, record_id, list_key in found:
            layout, data = self._sql.execute(query, (site, record_id)).fetchone()
            reports.append((layout, data, True, site, record_id))
            row = self._stored.row(site, record_id)
            if data or row:
                last = self._reported(layout, data) if data else self._archived(site, record_id)
                # A record that a pipeline has always dropped has no row, and so no page.
                page_url = row.get("page_url") or f"http://{site}/"
                layout = layout if data else self._layout(0, tuple(last.types.items()))
                entry = list_key, self._crawl, site, record_id, page_url, layout, _encode(last.values), "gone", b"{}"
                unreported.append(entry)
                records.append(rebuilt(last, record_id, page_url, "gone", {}, self._learned(layout)))
        self._writer.add_many(_REPORT.format("reported"), reports)
        self._writer.add_many(_UNREPORTED, unreported)
        return records

    def owed(self, list_key: str) -> Iterator[list[Record]]:
        """The list's changes that an earlier crawl found and didn't report, in batches. They are now this crawl's."""
        if list_key not in self._owed:
            return
        self._owed.remove(list_key)
        query = f"""SELECT rowid, record_id, page_url, layout, record, change_type, previous FROM gi_unreported
            WHERE list = ? AND crawl != ? AND rowid > ? ORDER BY rowid LIMIT {_BATCH}"""
        after = 0
        while rows := self._sql.execute(query, (list_key, self._crawl, after)).fetchall():
            after = rows[-1][0]
            taken = [(self._crawl, row[0]) for row in rows]
            self._writer.add_many("UPDATE gi_unreported SET crawl = ? WHERE rowid = ?", taken)
            yield [
                rebuilt(
                    self._reported(layout, data),
                    record_id,
                    page_url,
                    change,
                    json.loads(previous),
                    self._learned(layout),
                )
                for _, record_id, page_url, layout, data, change, previous in rows
            ]

    def settle(self, failed: Collection[tuple[str, str]], sql: sqlite3.Connection) -> None:
        """Forget this crawl's changes, now that its feeds have them, except those of these sites and ids."""
        sql.create_function("has_failed", 2, lambda *key: key in failed)
        sql.execute("DELETE FROM gi_unreported WHERE crawl = ? AND NOT has_failed(site, record_id)", (self._crawl,))

    def _reported(self, layout: int, data: bytes) -> Version:
        return Version(json.loads(data), self._stored.types(layout), layout)

    def _archived(self, site: str, record_id: str) -> Version:
        """The record as the last crawl stored it, if that crawl was without GI_CHANGES."""
        query = "SELECT stored_layout FROM gi_listings WHERE site = ? AND record_id = ?"
        (layout,) = self._sql.execute(query, (site, record_id)).fetchone()
        return Version(*self._stored.fields(self._stored.row(site, record_id), layout), layout)

    def _learned(self, layout: int) -> int | None:
        row = self._sql.execute("SELECT learned FROM gi_layouts WHERE id = ?", (layout,)).fetchone()
        return row[0] if row else None

    def _layout(self, design: int, schema: Schema, learned: int | None = None) -> int:
        layout = layout_id(design, schema)
        if layout not in self._saved_layouts:
            self._saved_layouts.add(layout)
            self._writer.add(partial(save_layout, layout=layout, schema=schema, learned=learned))
        return layout
