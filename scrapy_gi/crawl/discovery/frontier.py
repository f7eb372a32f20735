"""The links that wait to be followed, and what each group of like links has given so far.

A group is the links that share a URL pattern and a place on their pages. The links are kept in SQLite, so a site of
any size takes little memory.
"""

from __future__ import annotations

import asyncio
import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from scrapy_gi.crawl.discovery.site_links import BATCH, Link, Stage, key_of
from scrapy_gi.crawl.discovery.url_patterns import UrlPatterns, written
from scrapy_gi.crawl.navigation.trail import digest

#: For each stage, how many pages of a group may bring nothing new in a row before the rest are left.
_PATIENCE = {Stage.CATEGORIES: 12, Stage.OTHER_LISTS: 8, Stage.VIEWS: 4, Stage.ITEM_PAGES: 8, Stage.LISTED_PAGES: 4}
#: Categories overlap, so a list of known items is weak evidence against its group. This many count as one miss.
_REPEATS_PER_MISS = 4
_SCHEMA = """
CREATE TABLE IF NOT EXISTS links (
    key TEXT PRIMARY KEY, url, place, text, stage, depth, parent, shuffled, grp, is_waiting DEFAULT 1, page BLOB
);
CREATE INDEX IF NOT EXISTS waiting ON links (grp, shuffled) WHERE is_waiting;
CREATE INDEX IF NOT EXISTS fetched ON links (grp) WHERE page NOT NULL;
CREATE TABLE IF NOT EXISTS state (value BLOB);
"""


@dataclass(eq=False)
class LinkGroup:
    name: str
    stage: int
    #: The group of the page on which its first link was found.
    parent: str = ""
    size: int = 0
    waiting: int = 0
    #: How many of its pages have given new items, and how many were lists of known ones.
    fruitful: int = 0
    repeats: int = 0
    #: Its pages since the last that gave new items or led to some. A list of known items counts as a fraction.
    misses: float = 0

    @property
    def room(self) -> int:
        """How many more of its links are worth a request now."""
        patience = _PATIENCE[Stage(self.stage)] + self.fruitful * (2 if self.stage != Stage.VIEWS else 0.5)
        return max(0, min(self.waiting, round(patience - self.misses)))


class Target(NamedTuple):
    """A link that has been taken from the frontier to be requested."""

    url: str
    text: str
    depth: int
    group: str
    #: Its page, if that was fetched too early and put back.
    page: bytes | None = None

    @property
    def stage(self) -> int:
        return int(self.group[0])


class Frontier:
    """The waiting links of one site. With a `path`, `close` saves them there for a resumed job."""

    def __init__(self, path: Path | None) -> None:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite takes an empty name for a temporary file, which it deletes itself.
        self._links = sqlite3.connect(path or "")
        self._links.executescript(_SCHEMA)
        saved = self._links.execute("SELECT value FROM state").fetchone()
        state: tuple[dict[str, LinkGroup], UrlPatterns, Any] = (
            pickle.loads(saved[0]) if saved else ({}, UrlPatterns(), None)
        )
        self.groups, self._patterns, self.notes = state

    def add(self, links: Iterable[Link], depth: int, parent: str) -> None:
        rows = ((key := key_of(link.url), *link, depth, parent, digest(key)) for link in links)
        self._links.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, 1, NULL)", rows)

    def claim(self, url: str) -> bool:
        """Note that the URL is being requested. False if it has been before."""
        key = key_of(url)
        row = self._links.execute("SELECT grp, is_waiting, page FROM links WHERE key = ?", (key,)).fetchone()
        if row and (not row[1] or row[2]):
            return False
        if row and row[0]:
            self.groups[row[0]].waiting -= 1
        self._links.execute("INSERT OR REPLACE INTO links (key, is_waiting) VALUES (?, 0)", (key,))
        return True

    def put_back(self, target: Target, stage: int) -> None:
        """Let a link wait for a later stage, with its page if it has one."""
        group = self._group(stage, target.group.partition(" ")[2] if stage < Stage.LISTED_PAGES else "", target.group)
        group.waiting += 1
        # Pages that have been fetched come first.
        key, order = key_of(target.url), "-1e19" if target.page else "?6"
        self._links.execute(
            f"REPLACE INTO links (key, url, text, depth, grp, shuffled, page) VALUES (?1, ?2, ?3, ?4, ?5, {order}, ?7)",
            (key, target.url, target.text, target.depth, group.name, digest(key), target.page),
        )

    async def sort(self) -> None:
        """Put the new links into their groups."""
        query = "SELECT place, url, key, stage, parent FROM links WHERE is_waiting AND grp IS NULL LIMIT ?"
        while rows := self._links.execute(query, (BATCH,)).fetchall():
            by_place: dict[int, list[Any]] = defaultdict(list)
            for place, *row in rows:
                by_place[place].append(row)
            for place, found in by_place.items():
                self._patterns.learn(row[0] for row in found)
                for url, key, stage, parent in found:
                    pattern = written(self._patterns.pattern_of(url))
                    # A sort order or a filter does the same on every list, wherever its link stands.
                    view = pattern.partition("?")[2] if stage == Stage.VIEWS else ""
                    group = self._group(stage, f"?{view}" if view else f"{place:x} {pattern}", parent)
                    group.size += 1
                    group.waiting += 1
                    self._links.execute("UPDATE links SET grp = ? WHERE key = ?", (group.name, key))
            await asyncio.sleep(0)

    def take(self, group: LinkGroup, count: int) -> list[Target]:
        """Some of the group's links. They come shuffled, so that a few are a fair sample."""
        query = "SELECT key, url, text, depth, grp, page FROM links WHERE is_waiting AND grp = ? ORDER BY shuffled"
        rows = self._links.execute(f"{query} LIMIT ?", (group.name, count)).fetchall()
        self._links.executemany("UPDATE links SET is_waiting = 0, page = NULL WHERE key = ?", [r[:1] for r in rows])
        group.waiting = group.waiting - count if len(rows) == count else 0
        return [Target(*row[1:]) for row in rows]

    def take_fetched(self, stage: int = Stage.VIEWS) -> list[Target]:
        """Take the links, up to this stage, whose pages have been fetched."""
        counts = self._links.execute("SELECT grp, count(*) FROM links WHERE page NOT NULL GROUP BY grp ORDER BY grp")
        groups = [(self.groups[name], count) for name, count in counts]
        return [target for group, count in groups if group.stage <= stage for target in self.take(group, count)]

    def credit(self, name: str, *, new: bool, is_list: bool) -> None:
        """Note what a page of this group gave. New items also reset the misses of the groups that led to it."""
        if (group := self.groups.get(name)) is None:
            return
        group.fruitful += new
        group.repeats += is_list and not new
        group.misses += 1 / _REPEATS_PER_MISS if is_list and group.stage < Stage.VIEWS else 1
        for each in self._lineage(group) if new else ():
            each.misses = 0

    def unproductive(self) -> list[str]:
        """The groups that were tried for lists, and neither were any nor led to any."""
        groups = self.groups.values()
        useful = {each for group in groups if group.fruitful or group.repeats for each in self._lineage(group)}
        return [each.name for each in groups if each.misses and each.stage < Stage.ITEM_PAGES and each not in useful]

    def _lineage(self, group: LinkGroup) -> list[LinkGroup]:
        """The group, and those that led to it."""
        line = [group]
        while (parent := self.groups.get(line[-1].parent)) and parent not in line:
            line.append(parent)
        return line

    def close(self, notes: object) -> None:
        """Save the links and the `notes` for a resumed job. If `notes` is None, this run's links are discarded."""
        if notes is not None:
            self._links.execute("DELETE FROM state")
            self._links.execute("INSERT INTO state VALUES (?)", (pickle.dumps((self.groups, self._patterns, notes)),))
            self._links.commit()
        self._links.close()

    def _group(self, stage: int, kind: str, parent: str) -> LinkGroup:
        name = f"{stage:d} {kind}"
        return self.groups.get(name) or self.groups.setdefault(name, LinkGroup(name, stage, parent))
