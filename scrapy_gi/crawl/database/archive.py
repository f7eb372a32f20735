"""Merging records into the tables that users read: `records`, `prices`, `history` and `changes`."""

from __future__ import annotations

import itertools
import json
import sqlite3
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import regex

from scrapy_gi.crawl.database.bulk import for_ids, quoted, upsert
from scrapy_gi.crawl.database.stored_values import (
    StoredRecords,
    from_sql,
    layout_id,
    save_layout,
    sql_text,
    sql_value,
    sql_values,
)
from scrapy_gi.crawl.database.watch import Version, Watch
from scrapy_gi.wrapper.items import Schema

#: Types with the same SQL type can share a column.
_SQL_TYPES = {
    "text": "TEXT",
    "url": "TEXT",
    "money": "DECIMAL",
    "number": "DECIMAL",
    "date": "DATE",
    "boolean": "BOOLEAN",
    "list": "JSON",
    "group": "JSON",
}
_AT_RECORD = "WHERE site = ? AND record_id = ?"


class PageRecords(NamedTuple):
    """The records of one page that have the same fields, as the project's pipelines left them."""

    site: str
    page_url: str
    time: str
    #: A field that is in the schema and has no value is emptied. One that isn't in the schema is left alone.
    schema: Schema
    #: Each record's values, by its id.
    values: dict[str, dict[str, Any]]
    watch: Watch = Watch()


class Archive:
    """It lasts for one transaction, since another crawl may add columns between two."""

    def __init__(self, sql: sqlite3.Connection) -> None:
        self._sql, self._stored, self._layouts = sql, StoredRecords(sql), set[int]()
        fields = sql.execute("SELECT column_name, name, type FROM fields")
        self._columns = {(name, _SQL_TYPES[kind]): column for column, name, kind in fields}

    def merge(self, page: PageRecords) -> int:
        """Store the records, and return the layout that their rows now have."""
        ids, records = sql_values([*page.values]), page.values.values()
        layout = layout_id(page.watch.design, page.schema)
        types, cells, columns, overflow = {}, {}, {}, {}
        for key, kind in page.schema:
            name, values = sql_text(str(key)), sql_values([*map(dict.get, records, itertools.repeat(key))])
            types[name] = kind
            if column := self._columns.get((name, _SQL_TYPES[kind])) or self._add_column(name, kind, values):
                cells[name], columns[name] = values, column
            elif values.count(None) < len(values):
                overflow[name] = values
        if layout not in self._layouts:
            self._layouts.add(layout)
            save_layout(self._sql, layout, (*types.items(),))

        query = "SELECT record_id FROM records WHERE site = ? AND record_id IN"
        if known := {record_id for (record_id,) in for_ids(self._sql, query, [page.site], ids)}:
            rows = {each: row for each, *row in zip(ids, *cells.values(), strict=True) if each in known}
            self._compare(page, Version({}, types, layout), columns, rows)
        (last_row,) = self._sql.execute("SELECT coalesce(max(rowid), 0) FROM records").fetchone()
        own = {"site": page.site, "page_url": page.page_url, "first_seen": page.time, "last_seen": page.time}
        filled = {columns[name]: values for name, values in cells.items()}
        upsert(self._sql, "records", {**own, "record_id": ids, **filled}, first_seen="first_seen")
        self._note_new(last_row, types, columns)
        if overflow:
            self._write_overflow(page.site, ids, overflow)
        return layout

    def _add_column(self, name: str, kind: str, values: list[Any]) -> str | None:
        """A new column for the field. None if the field is empty, or SQLite allows no more columns."""
        if values.count(None) == len(values):
            return None
        taken = {row[1].lower() for row in self._sql.execute("PRAGMA table_info(records)")}
        if len(taken) >= self._sql.getlimit(sqlite3.SQLITE_LIMIT_COLUMN):
            return None
        stem = name.replace("\0", "_") or "field"
        choices = itertools.chain([stem, f"{stem}_{kind}"], (f"{stem}_{kind}_{n}" for n in itertools.count(2)))
        column = self._columns[name, _SQL_TYPES[kind]] = next(each for each in choices if each.lower() not in taken)
        self._sql.execute(f"ALTER TABLE records ADD COLUMN {quoted(column)} {_SQL_TYPES[kind]}")
        self._sql.execute("INSERT INTO fields VALUES (?, ?, ?)", (column, name, kind))
        return column

    def _note_new(self, last_row: int, types: Mapping[str, str], columns: Mapping[str, str]) -> None:
        """Add the records after this rowid to `changes`, and their first prices to `prices`."""
        new = "first_seen FROM records WHERE rowid > ?"
        self._sql.execute(f"INSERT INTO changes SELECT site, record_id, 'new', {new}", [last_row])
        for name in (name for name in columns if types[name] == "money"):
            price, currency = quoted(columns[name]), columns.get(_currency_of(name, types))
            selected = f"site, record_id, ?, {price}, {quoted(currency) if currency else 'NULL'}"
            self._sql.execute(f"INSERT INTO prices SELECT {selected}, {new} AND {price} NOTNULL", [name, last_row])

    def _compare(
        self, page: PageRecords, blank: Version, columns: Mapping[str, str], rows: Mapping[str, list[Any]]
    ) -> None:
        """Note how these rows differ from those that they will replace. `blank` has their types and layout."""
        selected = "".join(f", records.{quoted(column)}" for column in columns.values())
        query = f"""SELECT record_id, stored_layout, gone.since{selected} FROM records
            LEFT JOIN gi_listings USING (site, record_id) LEFT JOIN gone USING (site, record_id)
            WHERE site = ? AND record_id IN"""

        def version(row: list[Any]) -> Version:
            values = {name: from_sql(value, blank.types[name]) for name, value in zip(columns, row, strict=True)}
            return blank._replace(values=values)

        found = {record_id: rest for record_id, *rest in for_ids(self._sql, query, [page.site], [*rows])}
        for record_id, row in rows.items():
            (layout, gone_since, *stored), key, has_changed = found[record_id], (page.site, record_id), False
            if layout != blank.layout or stored != row:
                old, new = version(stored), version(row)
                self._note_prices(key, page.time, old, new)
                if layout != blank.layout:
                    old = self._stored.version(*key)
                has_changed = self._note_history(key, page, old, new)
            if gone_since:
                self._sql.execute(f"DELETE FROM gone {_AT_RECORD}", key)
            if gone_since or has_changed:
                change = "returned" if gone_since else "changed"
                self._sql.execute("INSERT INTO changes VALUES (?, ?, ?, ?)", (*key, change, page.time))

    def _note_prices(self, key: tuple[str, str], time: str, old: Version, new: Version) -> None:
        for name in (name for name in new.values if new.types[name] == "money"):
            (was, old_currency), (price, currency) = (
                (each.values[name], each.values.get(_currency_of(name, new.types))) for each in (old, new)
            )
            if price != was or (price is not None and old_currency and currency and old_currency != currency):
                self._sql.execute("INSERT INTO prices VALUES (?, ?, ?, ?, ?, ?)", (*key, name, price, currency, time))

    def _note_history(self, key: tuple[str, str], page: PageRecords, old: Version, new: Version) -> bool:
        """Add the differences to `history`, and say whether any of them is a change."""
        differences = page.watch.differences(old, new)
        changes = page.watch.changes(old, new, differences)
        for name, was in (differences | changes).items():
            row = *key, name, sql_value(was), sql_value(new.values.get(name)), page.time, name in changes
            self._sql.execute("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return bool(changes)

    def _write_overflow(self, site: str, ids: list[str], cells: Mapping[str, list[Any]]) -> None:
        for record_id, *row in zip(ids, *cells.values(), strict=True):
            (stored,) = self._sql.execute(f"SELECT overflow FROM records {_AT_RECORD}", (site, record_id)).fetchone()
            values = json.loads(stored or "{}") | dict(zip(cells, row, strict=True))
            filled = json.dumps({name: value for name, value in values.items() if value is not None})
            self._sql.execute(f"UPDATE records SET overflow = ? {_AT_RECORD}", (filled, site, record_id))


def _currency_of(price: str, types: Mapping[str, str]) -> str:
    return f"{price}_currency" if f"{price}_currency" in types else "currency"


def fill_match_keys(sql: sqlite3.Connection, key: Sequence[str]) -> list[str]:
    """Fill `match_key` from these fields, in every record. Returns those of them that no record has."""
    query = "SELECT column_name FROM fields WHERE name = ?"
    columns = {name: [quoted(column) for (column,) in sql.execute(query, [name])] for name in key}
    if missing := [name for name in key if not columns[name]]:
        return missing
    sql.create_function("match_key", len(columns), _match_key, deterministic=True)
    value = "match_key(" + ", ".join(f"coalesce({', '.join(each)}, NULL)" for each in columns.values()) + ")"
    sql.execute(f"UPDATE records SET match_key = {value} WHERE match_key IS NOT {value}")
    return []


def _match_key(*values: Any) -> str | None:
    """The values without regard to case, spacing or punctuation. None unless all are there."""
    texts = ["" if value is None else unicodedata.normalize("NFKC", str(value)).casefold() for value in values]
    # Digits stay apart, so that flat 1/12 is not flat 11/2.
    parts = [regex.sub(r"(?<!\d) | (?!\d)", "", regex.sub(r"\W+", " ", text)) for text in texts]
    return "|".join(parts) if all(parts) else None
