"""Values on their way into the database and out of it."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from scrapy_gi.crawl.feeds.exporters import to_json
from scrapy_gi.wrapper.items import plain

#: Each field's name and type.
Schema = tuple[tuple[str, str], ...]
#: The fields that GI_CHANGES adds to a record.
CHANGE_TYPE, PREVIOUS_VALUES = "change_type", "previous_values"
#: How many columns of `records` come before those of the fields.
OWN_COLUMNS = 7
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


def sql_text(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def from_sql(stored: Any, kind: str) -> Any:
    """A column's value as JSON has it."""
    if kind in ("list", "group") and isinstance(stored, str):
        with suppress(ValueError):
            return json.loads(stored)
    return bool(stored) if kind == "boolean" and stored in (0, 1) else stored


def typed(value: Any, kind: str | None) -> Any:
    """A value that JSON has as a number or text, as a record has it."""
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

    def row(self, site: str, record_id: str) -> dict[str, Any]:
        """The record's row by column name, which is empty if there is none."""
        cursor = self._sql.execute("SELECT * FROM records WHERE site = ? AND record_id = ?", (site, record_id))
        return {
            column[0]: value for row in cursor.fetchall() for column, value in zip(cursor.description, row, strict=True)
        }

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
