"""Marking a database's records as new, cheaper or gone."""

from bisect import bisect_right
from typing import Any

from scrapy_gi.crawl.database.change_log import Timeline


def add_history(records: list[dict[str, Any]], timelines: list[Timeline], crawls: list[tuple[str, str]]) -> None:
    """Give the records `change_type`, `price_change` and `price_history`. `crawls` are starts and spiders, in order."""
    starts = [started for started, _ in crawls]

    def crawl_at(time: str) -> tuple[str, str]:
        # Format 1 didn't note its crawls, so each of its days counts as one.
        place = bisect_right(starts, time)
        return crawls[place - 1] if place else (time[:10], "")

    first: dict[str, str] = {}
    latest: dict[tuple[str, str], str] = {}
    for site, (started, spider) in sorted(
        {(record["site"], crawl_at(record[time])) for record in records for time in ("first_seen", "last_seen")}
    ):
        first.setdefault(site, started)
        latest[site, spider] = latest[site, ""] = started

    marks = []
    for record, timeline in zip(records, timelines, strict=True):
        site, (started, spider) = record["site"], crawl_at(timeline.since)
        is_recent = first[site] < started == latest.get((site, spider))
        marks.append(_mark(timeline.status, is_recent, _add_prices(record, timeline)))
    if any(marks):
        for record, mark in zip(records, marks, strict=True):
            record["change_type"] = mark or "unchanged"


def _add_prices(record: dict[str, Any], timeline: Timeline) -> float:
    """Returns the last step of the record's price, which is 0 if it has none."""
    prices = timeline.prices.get("price") or next(iter(timeline.prices.values()), [])
    if len(prices) < 2:
        return 0
    record["price_history"] = prices
    amounts = [amount for _, amount in prices if isinstance(amount, int | float)]
    if len(amounts) < 2 or prices[-1][1] is None:
        return 0
    step: float = round(amounts[-1] - amounts[-2], 6)
    record.setdefault("price_change", step)
    return step


def _mark(status: str, is_recent: bool, price_step: float) -> str | None:
    if status == "gone" or (is_recent and status != "changed"):
        return status
    if price_step:
        return "cheaper" if price_step < 0 else "dearer"
    return status if is_recent else None
