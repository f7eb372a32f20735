"""The SQLite file that all sites' records are merged into."""

from __future__ import annotations

import itertools
import json
import sqlite3
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex

from scrapy_gi.crawl.feeds.exporters import to_json
from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.items import plain

APPLICATION_ID = int.from_bytes(b"ScGI")
FORMAT_VERSION = 1
_BUSY_SECONDS = 30

_SCHEMA = (
    """CREATE TABLE records (
        site TEXT NOT NULL, record_id TEXT NOT NULL, first_seen TEXT NOT NULL, last_seen TEXT NOT NULL,
        page_url TEXT NOT NULL, match_key TEXT, overflow JSON, PRIMARY KEY (site, record_id))""",
    "CREATE INDEX records_by_match_key ON records (match_key) WHERE match_key IS NOT NULL",
    "CREATE TABLE fields (column_name TEXT PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL)",
    """CREATE TABLE prices (
        site TEXT NOT NULL, record_id TEXT NOT NULL, field TEXT NOT NULL, value DECIMAL, currency TEXT,
        since TEXT NOT NULL)""",
    "CREATE INDEX prices_by_record ON prices (site, record_id, field)",
    """CREATE VIEW side_by_side AS SELECT * FROM records WHERE match_key IN (
        SELECT match_key FROM records WHERE match_key IS NOT NULL GROUP BY match_key HAVING count(DISTINCT site) > 1)
        ORDER BY match_key, site""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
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
_SURROGATE = regex.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class Sighting:
    """A record, as one crawl saw it."""

    site: str
    record_id: str
    page_url: str
    time: str
    #: Each field's name and type. A field without a value is emptied; one that isn't listed is left alone.
    schema: tuple[tuple[str, str], ...]
    values: list[Any]


def sql_value(value: Any) -> str | int | float | None:
    if not isinstance(value, str):
        value = plain(value)
        if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
            return value
        value = value if isinstance(value, str) else to_json(value)
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _match_key(*values: Any) -> str | None:
    """The values without regard to case, spacing or punctuation. None unless all are there."""
    texts = ["" if value is None else unicodedata.normalize("NFKC", str(value)).casefold() for value in values]
    # Digits stay apart, so that flat 1/12 is not flat 11/2.
    parts = [regex.sub(r"(?<!\d) | (?!\d)", "", regex.sub(r"\W+", " ", text)) for text in texts]
    return "|".join(parts) if all(parts) else None


class Database:
    """Each call is one transaction, so a kill leaves the file consistent and several crawls can share it."""

    def __init__(self, path: Path) -> None:
        self._columns: dict[tuple[str, str], str] = {}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._sql = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            try:
                self._prepare()
            except BaseException:
                self._sql.close()
                raise
        except (OSError, sqlite3.Error) as error:
            raise GIError(f"GI_DATABASE {path} can't be used, and is left as it is: {error}") from None

    def _prepare(self) -> None:
        with self._transaction():
            (application,), (version,) = (self._one(f"PRAGMA {name}") for name in ("application_id", "user_version"))
            if not self._one("SELECT 1 FROM sqlite_master"):
                for statement in _SCHEMA:
                    self._sql.execute(statement)
            elif application != APPLICATION_ID:
                raise sqlite3.DatabaseError("it belongs to another program. Name a new file.")
            elif version > FORMAT_VERSION:
                raise sqlite3.DatabaseError(f"it has format {version}, from a newer scrapy-gi. Upgrade scrapy-gi.")
        # So that someone browsing the database never holds up the crawl.
        self._sql.execute("PRAGMA journal_mode = WAL")
        self._sql.execute("PRAGMA synchronous = NORMAL")

    def _one(self, statement: str, *parameters: Any) -> Any:
        return self._sql.execute(statement, parameters).fetchone()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._sql:
            self._sql.execute("BEGIN IMMEDIATE")
            yield

    def merge(self, sightings: Sequence[Sighting]) -> None:
        with self._transaction():
            known = self._sql.execute("SELECT column_name, name, type FROM fields")
            self._columns = {(name, _SQL_TYPES[kind]): column for column, name, kind in known}
            for schema, run in itertools.groupby(sightings, key=lambda sighting: sighting.schema):
                self._merge_alike(schema, list(run))

    def _merge_alike(self, schema: tuple[tuple[str, str], ...], sightings: list[Sighting]) -> None:
        columns: dict[int, str] = {}
        homeless = []
        for place, (name, kind) in enumerate(schema):
            filled = any(sighting.values[place] is not None for sighting in sightings)
            column = self._columns.get((name, _SQL_TYPES[kind])) or (filled and self._add_column(name, kind))
            if column:
                columns[place] = column
            elif filled:
                homeless.append(place)
        updated = [_quoted(column) for column in ("last_seen", "page_url", *columns.values())]
        self._sql.executemany(
            f"INSERT INTO records (site, record_id, first_seen, {', '.join(updated)}) "
            f"VALUES (?, ?, ?{', ?' * len(updated)}) "
            f"ON CONFLICT DO UPDATE SET {', '.join(f'{column} = excluded.{column}' for column in updated)}",
            ((s.site, s.record_id, s.time, s.time, s.page_url, *[s.values[i] for i in columns]) for s in sightings),
        )
        if homeless:
            self._sql.executemany(
                "UPDATE records SET overflow = json_patch(coalesce(overflow, '{}'), ?) "
                "WHERE site = ? AND record_id = ?",
                ((json.dumps({schema[i][0]: s.values[i] for i in homeless}), s.site, s.record_id) for s in sightings),
            )
        self._note_prices(schema, sightings)

    def _add_column(self, name: str, kind: str) -> str | None:
        """A new column for the field, or None once SQLite allows no more."""
        taken = {row[1].lower() for row in self._sql.execute("PRAGMA table_info(records)")}
        if len(taken) >= self._sql.getlimit(sqlite3.SQLITE_LIMIT_COLUMN):
            return None
        stem = name.replace("\0", "_") or "field"
        choices = itertools.chain([stem, f"{stem}_{kind}"], (f"{stem}_{kind}_{n}" for n in itertools.count(2)))
        column = next(choice for choice in choices if choice.lower() not in taken)
        self._sql.execute(f"ALTER TABLE records ADD COLUMN {_quoted(column)} {_SQL_TYPES[kind]}")
        self._sql.execute("INSERT INTO fields VALUES (?, ?, ?)", (column, name, kind))
        self._columns[name, _SQL_TYPES[kind]] = column
        return column

    def _note_prices(self, schema: tuple[tuple[str, str], ...], sightings: list[Sighting]) -> None:
        """Add a row for each price that isn't what it last was."""
        places = {name: place for place, (name, _) in enumerate(schema)}
        for name in (name for name, kind in schema if kind == "money"):
            currency = places.get(f"{name}_currency", places.get("currency"))
            self._sql.executemany(
                """INSERT INTO prices SELECT :site, :id, :field, :value, :currency, :time WHERE :value IS NOT (
                    SELECT value FROM prices WHERE site = :site AND record_id = :id AND field = :field
                    ORDER BY rowid DESC LIMIT 1)""",
                (
                    {
                        "site": sighting.site,
                        "id": sighting.record_id,
                        "field": name,
                        "value": sighting.values[places[name]],
                        "currency": None if currency is None else sighting.values[currency],
                        "time": sighting.time,
                    }
                    for sighting in sightings
                ),
            )

    def match(self, key: Sequence[str]) -> list[str]:
        """Fill `match_key` from these fields, in every record. Returns those of them that no record has."""
        with self._transaction():
            columns = {
                name: [
                    _quoted(c) for (c,) in self._sql.execute("SELECT column_name FROM fields WHERE name = ?", [name])
                ]
                for name in key
            }
            if missing := [name for name in key if not columns[name]]:
                return missing
            self._sql.create_function("match_key", len(columns), _match_key, deterministic=True)
            value = "match_key(" + ", ".join(f"coalesce({', '.join(each)}, NULL)" for each in columns.values()) + ")"
            self._sql.execute(f"UPDATE records SET match_key = {value} WHERE match_key IS NOT {value}")
        return []

    def close(self) -> None:
        self._sql.close()
