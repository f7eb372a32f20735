"""Values on their way into the database and out of it."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import lru_cache
from hashlib import blake2b
from types import NoneType
from typing import Any

from scrapy_gi.crawl.database.watch import Version
from scrapy_gi.crawl.feeds.exporters import to_json
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, Schema, item_class, plain, type_name

#: The fields that GI_CHANGES adds to a record.
CHANGE_TYPE, PREVIOUS_VALUES = "change_type", "previous_values"
#: How many columns of `records` come before those of the fields.
OWN_COLUMNS = 7
_type_name: Callable[[Any], str | None] = lru_cache(maxsize=256)(type_name)
_SURROGATE = re.compile("[\ud800-\udfff]")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def sql_value(value: Any) -> str | int | float | None:
    if not isinstance(value, str):
        value = plain(value)
        if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
            return value
        value = value if isinstance(value, str) else to_json(value)
    return sql_text(value)


def sql_values(values: list[Any]) -> list[Any]:
    """`sql_value` of each value. Most columns hold one type, and can be checked or converted in one go."""
    if not {Decimal, date, datetime}.isdisjoint(types := set(map(type, values))):
        values = [*map(plain, values)]
        types = set(map(type, values))
    if types <= {str, NoneType}:
        text = "".join(filter(None, values))
        is_ready = sql_text(text) is text
    else:
        is_ready = types <= {int, float, bool, NoneType} and max(map(abs, filter(None, values)), default=0) < 2**63
    return values if is_ready else [*map(sql_value, values)]


def sql_text(text: str) -> str:
    """The text without lone surrogates, which have no UTF-8."""
    try:
        text.encode()
    except UnicodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def ids_of(records: Iterable[Record]) -> list[str]:
    return sql_values([record._values["record_id"] for record in records])


def schema_of(record: Record, left_out: tuple[str, ...] = TRAILING_FIELDS) -> Schema:
    """The fields that the record's class declares, and the others that it fills."""
    declared, added = _fields_of(type(record), (*record.fields,), left_out)
    return declared + guessed_schema(record._values, added) if added else declared


@lru_cache(maxsize=1024)
def _fields_of(cls: type[Record], names: tuple[str, ...], left_out: tuple[str, ...]) -> tuple[Schema, list[str]]:
    declared = ((name, meta.get("type", "text")) for name, meta in cls.fields.items() if name not in TRAILING_FIELDS)
    return (*declared,), [name for name in names if name not in (*cls.fields, *left_out)]


def guessed_schema(values: Mapping[str, Any], names: Iterable[str]) -> Schema:
    """Those of the names that have a value, each with the type of its value."""
    return tuple((name, _type_name(type(values[name])) or "text") for name in names if values.get(name) is not None)


def from_sql(stored: Any, kind: str) -> Any:
    """A column's value as JSON has it."""
    if kind in ("list", "group") and isinstance(stored, str):
        with suppress(ValueError):
            return json.loads(stored)
    return bool(stored) if kind == "boolean" and stored in (0, 1) else stored


def typed(values: Mapping[str, Any], types: Mapping[str, str]) -> dict[str, Any]:
    """Values that JSON has as numbers or texts, as a record has them."""
    return {name: _typed(value, types.get(name)) for name, value in values.items()}


def _typed(value: Any, kind: str | None) -> Any:
    with suppress(ValueError, TypeError, ArithmeticError):
        if kind == "money":
            return Decimal(str(value))
        if kind == "date":
            return date.fromisoformat(value) if len(value) == 10 else datetime.fromisoformat(value)
    return value


@lru_cache(maxsize=1024)
def layout_id(design: int, schema: Schema) -> int:
    return int.from_bytes(blake2b(ascii((design, schema)).encode(), digest_size=7).digest())


def save_layout(sql: sqlite3.Connection, layout: int, schema: Schema, learned: int | None = None) -> None:
    statement = (
        "INSERT INTO gi_layouts VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET learned = coalesce(?3, learned)"
    )
    sql.execute(statement, (layout, json.dumps(dict(schema)), learned))


class StoredRecords:
    """Reads records back from a database, with their values as JSON has them."""

    def __init__(self, sql: sqlite3.Connection) -> None:
        self._sql = sql
        self._layouts: dict[int, dict[str, str]] = {}
        self._fields: dict[str, tuple[str, str]] = {}

    def types(self, layout: int) -> dict[str, str]:
        if layout not in self._layouts:
            (types,) = self._sql.execute("SELECT types FROM gi_layouts WHERE id = ?", (layout,)).fetchone()
            self._layouts[layout] = json.loads(types)
        return self._layouts[layout]

    def record(self, version: Version, record_id: str, page_url: str) -> Record:
        """A record with the version's values. Its class declares the fields that were its wrapper's own."""
        query = "SELECT learned FROM gi_layouts WHERE id = ?"
        (learned,) = self._sql.execute(query, [version.layout]).fetchone() if version.layout else [None]
        cls = item_class({**dict([*version.types.items()][:learned]), "record_id": "text", "page_url": "url"})
        values = {name: value for name, value in typed(version.values, version.types).items() if value is not None}
        return cls(values, record_id=record_id, page_url=page_url)

    def row(self, site: str, record_id: str) -> dict[str, Any]:
        """The record's row by column name, which is empty if there is none."""
        cursor = self._sql.execute("SELECT * FROM records WHERE site = ? AND record_id = ?", (site, record_id))
        return {
            column[0]: value for row in cursor.fetchall() for column, value in zip(cursor.description, row, strict=True)
        }

    def version(self, site: str, record_id: str, source: str = "") -> Version:
        """The record as this column of gi_listings has it, or else as its row has."""
        extracted = f"{source}_layout, {source}" if source else "NULL, NULL"
        query = f"SELECT {extracted}, stored_layout FROM gi_listings WHERE site = ? AND record_id = ?"
        layout, data, stored_layout = self._sql.execute(query, (site, record_id)).fetchone() or [None] * 3
        if data:
            return Version(json.loads(data), self.types(layout), layout)
        return Version(*self.fields(self.row(site, record_id), stored_layout), stored_layout)

    def fields(self, row: Mapping[str, Any], layout: int | None = 0) -> tuple[dict[str, Any], dict[str, str]]:
        """The values and types of a row's fields: those that it fills, and any others of its layout."""
        values, types = {}, dict(self.types(layout)) if layout else {}
        for column, value in list(row.items())[OWN_COLUMNS:]:
            if value is not None and (field := self.field_of(column)):
                name, kind = field
                if types.get(name, kind) == kind or name not in values:
                    values[name] = from_sql(value, types.setdefault(name, kind))
        return values, types

    def field_of(self, column: str) -> tuple[str, str] | None:
        """The name and type of the column's field. None for a column that a user has added."""
        if column not in self._fields:
            rows = self._sql.execute("SELECT column_name, name, type FROM fields")
            self._fields = {column: (name, kind) for column, name, kind in rows}
        return self._fields.get(column)
