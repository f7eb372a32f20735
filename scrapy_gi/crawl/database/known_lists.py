"""What the database remembers of each list, to tell a redesign or an emptied list from a block."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from scrapy_gi.crawl.database.stored_values import now
from scrapy_gi.crawl.database.writer import Writer
from scrapy_gi.crawl.sampling.diagnosis import diagnose
from scrapy_gi.crawl.sampling.page import Page, off_the_loop_if_large
from scrapy_gi.documents.responses import data_of
from scrapy_gi.errors import PageRefused
from scrapy_gi.template.records.no_results import notices_in
from scrapy_gi.wordlists import mentions, terms
from scrapy_gi.wrapper.sites import site_of

#: A list of records stands no deeper than this in an API's answer.
_DEEPEST = 5


class KnownLists:
    def __init__(self, sql: sqlite3.Connection, writer: Writer) -> None:
        self._sql, self._writer = sql, writer
        self._noted: set[tuple[str, int]] = set()
        #: The signs of emptiness on the first full page of each site and design, in JSON.
        self._notices: dict[tuple[str, int], str] = {}

    async def note(self, page: Page, list_key: str, design: int) -> bool:
        """Note that the list is being crawled. Returns whether its pages have another design than they ever had."""
        if (list_key, design) in self._noted:
            return False
        self._noted.add((list_key, design))
        if (key := (site_of(page.url), design)) not in self._notices:
            self._notices[key] = json.dumps(sorted(await off_the_loop_if_large(page, _signs_of_emptiness)))
        row = list_key, design, now(), key[0], self._notices[key]
        self._writer.add_many("INSERT OR REPLACE INTO gi_lists VALUES (?, ?, ?, ?, ?)", [row])
        designs = {each for (each,) in self._sql.execute("SELECT design FROM gi_lists WHERE list = ?", (list_key,))}
        return bool(designs) and design not in designs

    def note_next_page(self, list_key: str, next_key: str) -> None:
        self._writer.add_many("INSERT OR IGNORE INTO gi_next_pages VALUES (?, ?)", [(list_key, next_key)])

    def with_next_pages(self, keys: Iterable[str]) -> set[str]:
        """These keys, and those of all pages that ever came after them. A list that has shrunk has lost some."""
        found = set(waiting := list(keys))
        while waiting:
            rows = self._sql.execute("SELECT next FROM gi_next_pages WHERE list = ?", [waiting.pop()])
            waiting += (later := {key for (key,) in rows} - found)
            found |= later
        return found

    def is_emptied(self, page: Page, list_key: str) -> bool:
        """Whether a known list's page says that it has no records, in words that it didn't have while it had some."""
        query = "SELECT notices FROM gi_lists WHERE list = ? AND site = ?"
        usual = [json.loads(notices) for (notices,) in self._sql.execute(query, (list_key, site_of(page.url)))]
        signs = _signs_of_emptiness(page).difference(*usual) if usual else set()
        return bool(signs) and not _is_troubled(page, signs)


def _signs_of_emptiness(page: Page) -> set[str]:
    """A page's texts that say that there are no results, or the paths of the empty lists in its data.

    Full pages have such signs too, for an empty basket or in a notice that a style sheet hides.
    """
    try:
        if (data := data_of(page.response)) is not None:
            return {path for path, value in _leaves(data) if value == []}
        return {notice for body in page.document.select("body") for notice in notices_in(body)}
    except PageRefused:
        return set()


def _is_troubled(page: Page, notices: set[str]) -> bool:
    """Whether a page without records may be a block, an error, or some other page than the one that was asked for."""
    if urlsplit(page.url).path.rstrip("/") != urlsplit(page.trail.start).path.rstrip("/") or page.next_link:
        return True
    if (data := data_of(page.response)) is not None:
        return any(_reports_failure(path, value) for path, value in _leaves(data))
    headings = (each.text for each in page.document.select("title, h1, [role=alert]"))
    return diagnose(page, "").is_obstacle or _tells_of_trouble(" ".join([*headings, *notices]))


def _reports_failure(path: str, value: Any) -> bool:
    """Whether a value is one such as `"error": "timeout"` or `"success": false`."""
    if value is False:
        return mentions(path, "succeeded", "refusals")
    return bool(value) and value != "0" and _tells_of_trouble(f"{path} {value}")


def _tells_of_trouble(text: str) -> bool:
    return mentions(text, "failed", "refusals") or any(each in text.lower() for each in terms("blocked", "refusals"))


def _leaves(value: Any, path: str = "", depth: int = _DEEPEST) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and depth:
        for name, member in value.items():
            yield from _leaves(member, f"{path}/{name}", depth - 1)
    else:
        yield path, value
