"""Reading the records to explore."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from scrapy_gi.crawl.database.file import APPLICATION_ID, FORMAT_VERSION
from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.record_files import read_records

MAX_RECORDS = 200_000
MAX_FEED_BYTES = 300_000_000
_SQLITE = b"SQLite format 3\0"


def read_source(source: Path) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """The records, and their fields' types where the source states them."""
    try:
        with source.open("rb") as file:
            is_database = file.read(len(_SQLITE)) == _SQLITE
    except OSError as error:
        raise GIError(f"{source} can't be read: {error.strerror}") from None
    if not is_database and source.stat().st_size > MAX_FEED_BYTES:
        raise GIError(f"{source} is over {MAX_FEED_BYTES // 10**6} MB, more than one web page can hold.")
    records, types = _read_database(source) if is_database else (read_records(source), {})
    _check_count(source, len(records))
    return records, types


def _check_count(source: Path, count: int) -> None:
    if count > MAX_RECORDS:
        raise GIError(f"{source} holds {count:,} records, and the explorer takes {MAX_RECORDS:,}.")


def _read_database(path: Path) -> tuple[list[dict[str, Any]], dict[str, str]]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise GIError(f"{path} is an SQLite file, but not one that GI_DATABASE wrote.")
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise GIError(f"{path} was written by a newer scrapy-gi. Upgrade scrapy-gi.")
            _check_count(path, database.execute("SELECT count(*) FROM records").fetchone()[0])
            fields = database.execute("SELECT column_name, type FROM fields")
            types = {"site": "text", **dict(fields), "first_seen": "date", "last_seen": "date"}
            database.row_factory = sqlite3.Row
            rows = database.execute("SELECT * FROM records ORDER BY rowid")
            return [{name: _value(row[name], kind) for name, kind in types.items()} for row in rows], types
    except (sqlite3.Error, ValueError, IndexError) as error:
        raise GIError(f"{path} can't be read: {error}") from None


def _value(stored: Any, kind: str) -> Any:
    if stored is None:
        return None
    return bool(stored) if kind == "boolean" else json.loads(stored) if kind in ("list", "group") else stored
