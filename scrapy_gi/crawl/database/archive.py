"""Merging records into the tables that users read: `records`, `prices`, `history` and `changes`."""

from __future__ import annotations

import itertools
import json
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import regex

from scrapy_gi.crawl.database.schema import quoted, select_among
from scrapy_gi.crawl.database.stored_values import Schema, StoredRecords, from_sql, layout_id, save_layout, sql_value
from scrapy_gi.crawl.database.watch import Version, Watch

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


class RecordRow(NamedTuple):
    """A record as one crawl saw it, ready to be stored."""

    site: str
    record_id: str
    page_url: str
    time: str
    #: A field that is in the schema and has no value is emptied. One that isn't in the schema is left alone.
    schema: Schema
    values: list[Any]
    watch: Watch = Watch()


def merge(sql: sqlite3.Connection, rows: Sequence[RecordRow]) -> None:
    # A record that comes twice waits for a second round, where it is compared with what the first has stored.
    comings: Counter[tuple[str, str]] = Counter()
    groups: dict[tuple[int, str, Schema, Watch], dict[str, RecordRow]] = defaultdict(dict)
    for (site, schema, watch), run in itertools.groupby(rows, attrgetter("site", "schema", "watch")):
        rounds = defaultdict(list)
        for row in run:
            comings[site, row.record_id] += 1
            rounds[comings[site, row.record_id]].append((row.record_id, row))
        for number, found in rounds.items():
            groups[number, site, schema, watch].update(found)
    for _, by_id in sorted(groups.items(), key=lambda group: group[0][0]):
        _Merger(sql, by_id).merge()


class _Merger:
    """Merges different records that have one site and the same fields."""

    def __init__(self, sql: sqlite3.Connection, rows: dict[str, RecordRow]) -> None:
        first = next(iter(rows.values()))
        self._sql, self._rows, self._site, self._schema, self._watch = sql, rows, first.site, first.schema, first.watch
        self._stored = StoredRecords(sql)
        self._types, self._layout = dict(first.schema), layout_id(first.watch.design, first.schema)
        #: The columns of the fields, by their places in the schema, and the places of filled fields that have none.
        self._columns: dict[int, str] = {}
        self._overflowing: list[int] = []
        self._find_columns()

    def merge(self) -> None:
        sql, site, rows = self._sql, self._site, self._rows
        columns = "".join(f", records.{quoted(column)}" for column in self._columns.values())
        query = f"""SELECT record_id, stored_layout, gone.since{columns} FROM records
            LEFT JOIN gi_listings USING (site, record_id) LEFT JOIN gone USING (site, record_id)
            WHERE site = ? AND record_id IN"""
        changes, unchanged = dict.fromkeys(rows, "new"), set()
        for record_id, layout, gone, *stored in select_among(sql, query, site, list(rows)):
            row = rows[record_id]
            if layout == self._layout and stored == [row.values[place] for place in self._columns]:
                unchanged.add(record_id)
                del changes[record_id]
            elif self._note_history(row, layout, stored):
                changes[record_id] = "changed"
            else:
                del changes[record_id]
            if gone:
                changes[record_id] = "returned"
                sql.execute("DELETE FROM gone WHERE site = ? AND record_id = ?", (site, record_id))
        sql.executemany(
            "UPDATE records SET last_seen = ?, page_url = ? WHERE site = ? AND record_id = ?",
            ((row.time, row.page_url, site, row.record_id) for row in rows.values() if row.record_id in unchanged),
        )
        sql.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?)",
            ((site, record_id, change, rows[record_id].time) for record_id, change in changes.items()),
        )
        self._write([row for row in rows.values() if row.record_id not in unchanged])
        self._write_overflow()

    def _find_columns(self) -> None:
        rows = self._sql.execute("SELECT column_name, name, type FROM fields")
        known = {(name, _SQL_TYPES[kind]): column for column, name, kind in rows}
        for place, (name, kind) in enumerate(self._schema):
            column = known.get((name, _SQL_TYPES[kind]))
            if column is None and any(row.values[place] is not None for row in self._rows.values()):
                column = self._add_column(name, kind)
                if column is None:
                    self._overflowing.append(place)
            if column is not None:
                self._columns[place] = column

    def _add_column(self, name: str, kind: str) -> str | None:
        """A new column for the field, or None once SQLite allows no more."""
        taken = {row[1].lower() for row in self._sql.execute("PRAGMA table_info(records)")}
        if len(taken) >= self._sql.getlimit(sqlite3.SQLITE_LIMIT_COLUMN):
            return None
        stem = name.replace("\0", "_") or "field"
        choices = itertools.chain([stem, f"{stem}_{kind}"], (f"{stem}_{kind}_{n}" for n in itertools.count(2)))
        column = next(choice for choice in choices if choice.lower() not in taken)
        self._sql.execute(f"ALTER TABLE records ADD COLUMN {quoted(column)} {_SQL_TYPES[kind]}")
        self._sql.execute("INSERT INTO fields VALUES (?, ?, ?)", (column, name, kind))
        return column

    def _note_history(self, row: RecordRow, layout: int | None, stored: list[Any]) -> bool:
        """Add the row's differences from the stored record to `history`, and say whether any is a change."""
        if layout == self._layout:
            fields = (self._schema[place] for place in self._columns)
            old = Version(_json_values(fields, stored), self._types, layout)
        else:
            old = Version(*self._stored.fields(self._stored.row(self._site, row.record_id), layout), layout)
        kept = (None if place in self._overflowing else value for place, value in enumerate(row.values))
        new = Version(_json_values(self._schema, kept), self._types, self._layout)
        differences = self._watch.differences(old, new)
        changes = self._watch.changes(old, new, differences)
        self._sql.executemany(
            "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    self._site,
                    row.record_id,
                    name,
                    sql_value(was),
                    sql_value(new.values[name]),
                    row.time,
                    name in changes,
                )
                for name, was in (differences | changes).items()
            ),
        )
        return bool(changes)

    def _write(self, rows: list[RecordRow]) -> None:
        updated = [quoted(column) for column in ("last_seen", "page_url", *self._columns.values())]
        self._sql.executemany(
            f"INSERT INTO records (site, record_id, first_seen, {', '.join(updated)}) "
            f"VALUES (?, ?, ?{', ?' * len(updated)}) ON CONFLICT (site, record_id) "
            f"DO UPDATE SET {', '.join(f'{column} = excluded.{column}' for column in updated)}",
            ((r.site, r.record_id, r.time, r.time, r.page_url, *[r.values[i] for i in self._columns]) for r in rows),
        )
        save_layout(self._sql, self._layout, self._schema)
        self._sql.executemany(
            """INSERT INTO gi_listings (site, record_id, lists, seen, stored_layout) VALUES (?, ?, '', ?, ?)
            ON CONFLICT (site, record_id) DO UPDATE SET stored_layout = excluded.stored_layout""",
            ((row.site, row.record_id, row.time, self._layout) for row in rows),
        )
        self._note_prices(rows)

    def _write_overflow(self) -> None:
        where = "WHERE site = ? AND record_id = ?"
        for row in self._rows.values() if self._overflowing else ():
            (stored,) = self._sql.execute(f"SELECT overflow FROM records {where}", row[:2]).fetchone()
            values = json.loads(stored or "{}") | {self._schema[i][0]: row.values[i] for i in self._overflowing}
            filled = {name: value for name, value in values.items() if value is not None}
            self._sql.execute(f"UPDATE records SET overflow = ? {where}", (json.dumps(filled), *row[:2]))

    def _note_prices(self, rows: list[RecordRow]) -> None:
        """Add a row for each price that isn't what it last was."""
        places = {name: place for place, (name, _) in enumerate(self._schema)}
        for name in (name for name, kind in self._schema if kind == "money"):
            currency = places.get(f"{name}_currency", places.get("currency"))
            self._sql.executemany(
                """INSERT INTO prices SELECT ?1, ?2, ?3, ?4, ?5, ?6 WHERE ?4 IS NOT (
                    SELECT value FROM prices WHERE site = ?1 AND record_id = ?2 AND field = ?3
                    ORDER BY rowid DESC LIMIT 1)""",
                (
                    (
                        *row[:2],
                        name,
                        row.values[places[name]],
                        None if currency is None else row.values[currency],
                        row.time,
                    )
                    for row in rows
                ),
            )


def _json_values(fields: Iterable[tuple[str, str]], stored: Iterable[Any]) -> dict[str, Any]:
    return {name: from_sql(value, kind) for (name, kind), value in zip(fields, stored, strict=True)}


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
