"""Reading the records to explore."""

from pathlib import Path
from typing import Any

from scrapy_gi.crawl.database.bulk import quoted
from scrapy_gi.crawl.database.schema import reading
from scrapy_gi.crawl.database.stored_values import from_sql
from scrapy_gi.errors import GIError
from scrapy_gi.tools.explorer.history import add_history
from scrapy_gi.wrapper.record_files import read_records
from scrapy_gi.wrapper.sites import site_of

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
    return _read_database(source) if is_database else _read_feed(source)


def _read_feed(path: Path) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """The records of a feed of several sites get a `site`, as those of a database have."""
    records = read_records(path)
    _check_count(path, len(records))
    sites = [site_of(str(record.get("page_url"))) for record in records]
    if len(set(sites) - {""}) < 2:
        return records, {}
    return [{"site": site, **record} for site, record in zip(sites, records, strict=True)], {"site": "category"}


def _check_count(source: Path, count: int) -> None:
    if count > MAX_RECORDS:
        raise GIError(f"{source} holds {count:,} records, and the explorer takes {MAX_RECORDS:,}.")


def _read_database(path: Path) -> tuple[list[dict[str, Any]], dict[str, str]]:
    with reading(path) as database:
        _check_count(path, database.execute("SELECT count(*) FROM records").fetchone()[0])
        types = {"site": "category", **dict(database.execute("SELECT column_name, type FROM fields"))}
        types |= {"first_seen": "date", "last_seen": "date", "record_id": "text", "page_url": "url"}
        columns = ", ".join(f"records.{quoted(name)}" for name in types)
        rows = database.execute(f"SELECT {columns} FROM records ORDER BY rowid")
        records = [
            {name: from_sql(value, types[name]) for name, value in zip(types, row, strict=True) if value is not None}
            for row in rows
        ]
        add_history(records, database)
    return records, types
