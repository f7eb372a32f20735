"""Finding the records that their lists no longer hold."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from scrapy_gi.crawl.database.stored_values import now

if TYPE_CHECKING:
    from scrapy_gi.crawl.database.coverage import CoveredList
    from scrapy_gi.crawl.database.writer import Writer

#: A list that nobody has crawled for this long no longer keeps its records from being gone.
_ABANDONED = timedelta(days=30)
_BATCH = 2000


def mark_gone(
    sql: sqlite3.Connection, writer: Writer, whole: Sequence[CoveredList], keys: set[str], started: str, last_row: int
) -> Iterator[list[tuple[str, str, str]]]:
    """Take the records not seen since `started` off the lists that were seen whole, and mark those that no list holds.

    `keys` are those lists' keys, and `last_row` is the last rowid that gi_listings had when the crawl started. Yields
    the site, id and last list of each record that is gone, a batch at a time.
    """
    # A record from a database of format 1 has no lists, so it belongs to the one that has the page it was last on.
    by_page = {url: next(iter(covered.runs)) for covered in whole for url in covered.urls}
    recently = (datetime.fromisoformat(started) - _ABANDONED).isoformat()
    others = {key for (key,) in sql.execute("SELECT list FROM gi_lists WHERE seen > ?", (recently,))} - keys
    for rows in _unseen(sql, {site for covered in whole for site in covered.sites}, started, last_row):
        remaining, gone = [], []
        for site, record_id, lists, page_url in rows:
            holders = [by_page.get(page_url)] if lists is None else lists.split()
            if left := keys.intersection(holders):
                still = others.intersection(holders)
                remaining.append((" ".join(sorted(still)), site, record_id))
                if not still:
                    gone.append((site, record_id, min(left)))
        marks = [(site, record_id, now()) for site, record_id, _ in gone]
        writer.add_many("UPDATE gi_listings SET lists = ? WHERE site = ? AND record_id = ?", remaining)
        stored = "FROM records WHERE site = ?1 AND record_id = ?2"
        writer.add_many(f"INSERT OR REPLACE INTO gone SELECT ?1, ?2, ?3 {stored}", marks)
        writer.add_many(f"INSERT INTO changes SELECT ?1, ?2, 'gone', ?3 {stored}", marks)
        yield gone


def _unseen(sql: sqlite3.Connection, sites: set[str], started: str, last_row: int) -> Iterator[list[Any]]:
    """The site, id, lists and page of the listed records that no crawl has seen since the time."""
    # Rows are read in the file's order. Going by the index of ids would jump all over the file.
    bounds = "SELECT min(rowid), max(rowid) FROM gi_listings WHERE site = ? AND +rowid <= ?"
    ends = [end for site in sites for end in sql.execute(bounds, (site, last_row)).fetchone() if end]
    query = """SELECT site, record_id, lists, page_url FROM gi_listings LEFT JOIN records USING (site, record_id)
        WHERE gi_listings.rowid BETWEEN ? AND ? AND seen < ? AND lists IS NOT '' AND is_crawled(site)"""
    sql.create_function("is_crawled", 1, sites.__contains__)
    for first in range(min(ends, default=1), max(ends, default=0) + 1, _BATCH):
        if rows := sql.execute(query, (first, first + _BATCH - 1, started)).fetchall():
            yield rows
