"""Marking a database's records as new, cheaper or gone."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from typing import Any

#: The last column is the unit that the price had before the unit's next change, and NULL if it has had none since.
_PRICES = """SELECT site, record_id, field, since, value, currency, (
        SELECT coalesce(earlier, '') FROM history WHERE site = prices.site AND record_id = prices.record_id
        AND field = prices.field || '_unit' AND time > since ORDER BY rowid LIMIT 1)
    FROM prices ORDER BY rowid"""


def add_history(records: list[dict[str, Any]], sql: sqlite3.Connection) -> None:
    """Give the database's records `change_type`, `price_change` and `price_history`."""
    changes = {row[:2]: row[2:] for row in sql.execute("SELECT * FROM changes ORDER BY time, rowid")}
    prices: dict[tuple[str, str], dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for site, record_id, field, *price in sql.execute(_PRICES):
        prices[site, record_id][field].append(price)
    crawls = Crawls(sql.execute("SELECT started, spider FROM crawls ORDER BY started").fetchall(), records)

    marks = []
    for record in records:
        key = record["site"], record["record_id"]
        status, time = changes.get(key, ("new", ""))
        marks.append(_mark(status, crawls.is_recent(record["site"], time), _add_prices(record, prices.get(key, {}))))
    if any(marks):
        for record, mark in zip(records, marks, strict=True):
            record["change_type"] = mark or "unchanged"


class Crawls:
    """When each site was first crawled, and when each spider last crawled it."""

    def __init__(self, crawls: list[tuple[str, str]], records: list[dict[str, Any]]) -> None:
        """`crawls` has each one's start and spider, in order."""
        self._crawls, self._starts = crawls, [started for started, _ in crawls]
        self._first: dict[str, str] = {}
        self._latest: dict[tuple[str, str], str] = {}
        visits = {(each["site"], self._at(each[time])) for each in records for time in ("first_seen", "last_seen")}
        for site, (started, spider) in sorted(visits):
            self._first.setdefault(site, started)
            self._latest[site, spider] = self._latest[site, ""] = started

    def is_recent(self, site: str, time: str) -> bool:
        """Whether the time is in its spider's last crawl of the site, and that was not the site's first."""
        started, spider = self._at(time)
        return self._first[site] < started == self._latest.get((site, spider))

    def _at(self, time: str) -> tuple[str, str]:
        # Format 1 didn't note its crawls, so each of its days counts as one.
        place = bisect_right(self._starts, time)
        return self._crawls[place - 1] if place else (time[:10], "")


def _add_prices(record: dict[str, Any], prices: dict[str, list[Any]]) -> float:
    """Returns the last step of the record's price, or 0 if there is none in one currency and unit."""
    field = "price" if "price" in prices else next(iter(prices), "")
    if len(prices.get(field, ())) < 2:
        return 0
    history = record["price_history"] = [
        [time, amount, currency or "", record.get(f"{field}_unit", "") if unit is None else unit]
        for time, amount, currency, unit in prices[field]
    ]
    known = [each for each in history if isinstance(each[1], int | float)]
    if len(known) < 2 or known[-1] is not history[-1] or known[-1][2:] != known[-2][2:]:
        return 0
    step: float = round(known[-1][1] - known[-2][1], 6)
    record.setdefault("price_change", step)
    return step


def _mark(status: str, is_recent: bool, price_step: float) -> str | None:
    if status == "gone" or (is_recent and status != "changed"):
        return status
    if price_step:
        return "cheaper" if price_step < 0 else "dearer"
    return status if is_recent else None
