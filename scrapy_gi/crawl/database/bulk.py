"""Statements that handle many rows at once. `executemany` takes three times as long for each row.

Blobs are best given as bytearrays, since sqlite3 looks for an adapter for each bytes object.
"""

import itertools
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

#: Before version 3.32, SQLite takes 999 parameters in a statement.
_MOST_PARAMETERS = 999


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def for_ids(sql: sqlite3.Connection, statement: str, shared: Sequence[Any], ids: Sequence[str]) -> list[Any]:
    """Run a statement that ends in "COLUMN IN" for any number of ids, and return its rows."""
    return _run(sql, (f"{statement} (", "?", ")"), shared, [ids])


def upsert(sql: sqlite3.Connection, table: str, cells: Mapping[str, Any], **updates: str) -> None:
    """Insert or update rows by `site` and `record_id`.

    Each column of `cells` has either a list with a value for each row, or one value for all rows. An existing row takes
    the same values, except where `updates` gives a column another SQL expression.
    """
    shared = {name: value for name, value in cells.items() if type(value) is not list}
    columns = {name: value for name, value in cells.items() if type(value) is list}
    parts = _upsert_parts(table, (*shared,), (*columns,), **updates)
    _run(sql, parts, [*shared.values()], [*columns.values()])


@lru_cache(maxsize=256)
def _upsert_parts(table: str, shared: tuple[str, ...], own: tuple[str, ...], **updates: str) -> tuple[str, str, str]:
    row = [f"?{number + 1}" for number in range(len(shared))] + ["?"] * len(own)
    names = shared + own
    changing = (name for name in names if name not in ("site", "record_id"))
    setting = ", ".join(f"{quoted(name)} = {updates.get(name) or f'excluded.{quoted(name)}'}" for name in changing)
    head = f"INSERT INTO {table} ({', '.join(map(quoted, names))}) VALUES "
    return head, f"({', '.join(row)})", f" ON CONFLICT (site, record_id) DO UPDATE SET {setting}"


def _run(
    sql: sqlite3.Connection, parts: tuple[str, str, str], shared: Sequence[Any], columns: Sequence[Iterable[Any]]
) -> list[Any]:
    """Run a statement whose middle part is repeated for each row."""
    width, found = len(columns), list[Any]()
    values = [*itertools.chain.from_iterable(zip(*columns, strict=True))] if width > 1 else [*columns[0]]
    most, start = max(1, (_MOST_PARAMETERS - len(shared)) // width), 0
    while start < len(values):
        # Compiling a statement takes longer than running it, so only powers of two are used as numbers of rows.
        rows = 1 << min(most, (len(values) - start) // width).bit_length() - 1
        found += sql.execute(_statement(parts, rows), [*shared, *values[start : start + rows * width]])
        start += rows * width
    return found


@lru_cache(maxsize=256)
def _statement(parts: tuple[str, str, str], rows: int) -> str:
    return parts[0] + ", ".join([parts[1]] * rows) + parts[2]
