"""Which lists a crawl has seen whole. Only from those can a missing record be gone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scrapy_gi.fields.identity.record_id import digest
from scrapy_gi.wrapper.pagination.parameters import Parameters
from scrapy_gi.wrapper.pagination.turns import Claim
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy_gi.crawl.navigation.trail import Trail
    from scrapy_gi.crawl.sampling.page import Page

#: A page with less than this share of the usual number of records is a list's last, or was only partly read.
_SHORT = 0.8
_PARTLY_READ = 0.5


def list_key(trail: Trail) -> str:
    """A record belongs to the start request that led to it, so a crawl from any other says nothing about it."""
    return digest(f"{trail.list_id} {trail.start}")


@dataclass
class _Run:
    """The pages that were reached from one start request."""

    #: By their numbers, how many records they had. A page that repeats an earlier one is left out.
    sizes: dict[int, int] = field(default_factory=dict)
    contents: set[int] = field(default_factory=set)
    #: The pages that were promised by a link or by the user's template, and brought no new records.
    blanks: set[int] = field(default_factory=set)
    #: Whether the pages may be those of a block or a login, which show other records than the list's.
    is_strange: bool = False
    is_familiar: bool = False
    #: Whether its first page says that there are no records.
    is_emptied: bool = False

    def is_whole(self) -> bool:
        last = max(self.sizes, default=0)
        if not last or len(self.sizes) < last or (self.is_strange and not self.is_familiar):
            return False
        usual = sorted(self.sizes.values())[last // 2]
        if any(self.sizes[number] < _PARTLY_READ * usual for number in range(1, last)):
            return False
        # A blank page may be a block. It is the end only if the page before it had room for more records.
        return last + 1 not in self.blanks or self.sizes[last] < _SHORT * usual


@dataclass
class CoveredList:
    """One list or search. Its pages may be several start requests, or be requested by the spider itself."""

    runs: dict[str, _Run] = field(default_factory=lambda: defaultdict(_Run))
    sites: set[str] = field(default_factory=set)
    urls: set[str] = field(default_factory=set)
    #: The next pages that were left to the spider.
    awaited: set[str] = field(default_factory=set)
    #: What the last page says about more pages and records, once the crawl has come to it.
    ending: Claim | None = None
    has_first_page: bool = False

    def is_whole(self) -> bool:
        records = sum(sum(run.sizes.values()) for run in self.runs.values())
        has_ended = self.has_first_page and self.ending is not None and not self.ending.shortfall(records)
        # A page that says "no results" among others that have records may be a passing fault.
        is_whole = (run.is_whole() if records else run.is_emptied for run in self.runs.values())
        return has_ended and self.awaited <= self.urls and all(is_whole)


class Coverage:
    def __init__(self) -> None:
        self._lists: dict[int, CoveredList] = defaultdict(CoveredList)
        #: The lists that have ended, and have had news since they were last judged.
        self._unjudged: set[int] = set()

    def expect(self, trail: Trail) -> None:
        """A start request has been made. Its list isn't whole unless it brings records."""
        self._run(trail)

    def read(self, page: Page, records: Sequence[Hashable], *, is_strange: bool, is_familiar: bool) -> None:
        """A list's page has been read, and has these records."""
        trail, contents = page.trail, hash(tuple(records))
        run, covered = self._run(trail), self._lists[trail.list_id]
        if contents in run.contents:
            self.read_again(trail)
            return
        if covered.ending:
            self._unjudged.add(trail.list_id)
        run.sizes[trail.number] = len(records)
        run.contents.add(contents)
        run.is_strange |= is_strange
        run.is_familiar |= is_familiar
        self._visit(page)

    def read_again(self, trail: Trail) -> None:
        """A page has repeated an earlier one. Many sites answer so when a page past the end is guessed."""
        if not trail.is_guess:
            self.read_blank(trail)

    def read_blank(self, trail: Trail) -> None:
        """A page has no records. That says nothing if it was only tried in case it exists."""
        if trail.number > 1 and not trail.is_mere_guess:
            self._run(trail).blanks.add(trail.number)

    def read_emptied(self, page: Page) -> None:
        """A start request's page says that it has no records. If it is its list's first page, the list ends there."""
        self._run(page.trail).is_emptied = True
        covered = self._visit(page)
        if not Parameters(page.trail.start).is_past_start:
            covered.ending = Claim(is_last=True)
        self._unjudged.add(page.trail.list_id)

    def reached(self, trail: Trail, claim: Claim, next_url: str) -> None:
        """The crawl follows the list no further, because it has ended or because `next_url` is left to the spider."""
        self._run(trail)
        self._unjudged.add(trail.list_id)
        if next_url:
            self._lists[trail.list_id].awaited.add(next_url)
        else:
            self._lists[trail.list_id].ending = claim

    @property
    def has_news(self) -> bool:
        return bool(self._unjudged)

    def take_whole_lists(self) -> Iterator[CoveredList]:
        while self._unjudged:
            if self._lists[list_id := self._unjudged.pop()].is_whole():
                yield self._lists.pop(list_id)

    def _visit(self, page: Page) -> CoveredList:
        covered = self._lists[page.trail.list_id]
        covered.sites.add(site_of(page.url))
        covered.urls.update((page.url, page.trail.start))
        if page.trail.number == 1 and not Parameters(page.trail.start).is_past_start:
            covered.has_first_page = True
        return covered

    def _run(self, trail: Trail) -> _Run:
        return self._lists[trail.list_id].runs[list_key(trail)]
