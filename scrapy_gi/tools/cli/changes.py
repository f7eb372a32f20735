"""`scrapy gi changes`: what is new, changed or gone in a database."""

import re
import sqlite3
from argparse import Namespace
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from scrapy_gi.crawl.database.change_log import changes_since
from scrapy_gi.crawl.database.schema import reading
from scrapy_gi.crawl.database.stored_values import CHANGE_TYPE, PREVIOUS_VALUES
from scrapy_gi.errors import GIError
from scrapy_gi.tools.cli import output, terminal
from scrapy_gi.wrapper.items import Record

_AGE = re.compile(r"(\d{1,4})([mhdw])")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def changes(arguments: Namespace) -> None:
    source = Path(arguments.sources[0]).expanduser()
    paths = [Path(name).expanduser() for name in output.feed_names(arguments)]
    if not source.is_file():
        raise GIError(f"{source}: no such file")
    if any(path.exists() and path.samefile(source) for path in paths):
        raise GIError(f"{source} is the database, and would be overwritten. Name another output")
    with reading(source) as sql:
        since = _last_crawl(sql) if arguments.since is None else _time(arguments.since)
        output.deliver(lambda: changes_since(sql, since), paths, arguments, "change", _print_table)


def _last_crawl(sql: sqlite3.Connection) -> datetime | None:
    """When the last crawl started. A database of format 1 doesn't say, so there it is the start of its last day."""
    (started,) = sql.execute("SELECT max(started) FROM crawls").fetchone()
    if started is None:
        (started,) = sql.execute("SELECT date(max(last_seen)) || 'T00:00Z' FROM records").fetchone()
    return datetime.fromisoformat(started) if started else None


def _time(text: str) -> datetime | None:
    """A date or time without a zone is local."""
    if text == "all":
        return None
    if age := _AGE.fullmatch(text):
        return datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise GIError(f"--since {text!r} is not a date such as 2025-03-01, an age such as 7d, or all") from None


def _print_table(records: Iterable[Record]) -> None:
    rows = []
    for record in records:
        previous = record.get(PREVIOUS_VALUES) or {}
        what = (f"{name}: {_shown(was)} → {_shown(record.get(name))}" for name, was in previous.items())
        time = f"{datetime.fromisoformat(record['change_time']).astimezone():%Y-%m-%d %H:%M}"
        name = record.get("title") or record.get("name") or record["record_id"]
        rows.append((time, record[CHANGE_TYPE], output.cell(name), "; ".join(what)))
    terminal.say(*terminal.table(["time", "change", "record", "values"], rows, []))


def _shown(value: object) -> str:
    return output.cell(value) or "(none)"
