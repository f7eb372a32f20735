"""Judging whether each list was crawled to its end, and warning of those that were not.

Lists are judged when the crawl closes, because other start URLs or the spider itself may yet fetch their other pages.
"""

from collections.abc import Callable
from dataclasses import dataclass

from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.crawl.navigation.trail import Trail
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.wrapper.pagination.parameters import Parameters
from scrapy_gi.wrapper.pagination.turns import Claim

HOW_TO_PAGE = 'Give a page-URL template: GI_SITES = {{"{}": {{"page_url": "?page={{page}}"}}}}, or a "next_link".'
_HOW_TO_FOLLOW = "Set GI_FOLLOW_PAGINATION = True to have next pages followed, or False if one page is enough."
_MOST_WAITING = 1000


@dataclass
class _End:
    """The last page of a list that the crawl has come to."""

    site: str
    url: str
    list_id: int
    claim: Claim
    records: int
    #: Whether the spider follows this list's pages itself, and the next one's URL if that is known.
    is_left_to_spider: bool = False
    next_url: str = ""


class Endings:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        #: Each is told where a list is followed no further: the trail, the claim, and any URL left to the spider.
        self.listeners: list[Callable[[Trail, Claim, str], None]] = []
        self._waiting: dict[tuple[int, str], _End] = {}
        #: How many records each list and each site has shown, by its id or name.
        self._records: Recent[int | str, int] = Recent()
        #: The sites on which one list's pages are several start URLs, so that no one trail counts them all.
        self._overlapping: Recent[str, None] = Recent()
        #: The pages that spiders requested themselves, and the lists whose last page was among those.
        self._visited: Recent[str | int, None] = Recent()

    def count(self, page: Page, records: int) -> None:
        for key in (page.trail.list_id, page.site):
            self._records[key] = self._records.pop(key, 0) + records

    def handed_over(self, site: str) -> None:
        """A list's next page is a start URL, whose own trail goes on from there."""
        self._overlapping[site] = None

    def reached(self, site: str, url: str, trail: Trail, claim: Claim, records: int) -> None:
        """Note the last page of a list that the crawl fetches. `records` counts those of all its pages."""
        if claim.total and Parameters(trail.start).is_past_start:
            claim = claim._replace(total=0)  # The user has chosen to leave the first pages out.
        for listener in self.listeners:
            listener(trail, claim, "")
        self._wait(_End(site, url, trail.list_id, claim, records), trail.start)

    def reached_before(self, site: str, trail: Trail, usual: int = 0) -> None:
        """The page that the trail leads to is no part of the list. `usual` is the number of records on a page."""
        self.reached(site, trail.previous_url, trail, Claim(trail.doubt, *trail.total), trail.so_far(0, usual))

    def left_to_spider(self, page: Page, claim: Claim, next_url: str) -> None:
        """The spider keeps control of its requests. It may or may not go on from this page."""
        for listener in self.listeners:
            listener(page.trail, claim, next_url)
        if page.is_awaited:  # A callback that asks for records has taken the paging on itself, and gets no warning.
            return
        list_id = page.trail.list_id
        self._visited[page.url] = self._visited[page.trail.start] = None
        if not claim.more:
            self._visited[list_id] = None
        elif list_id in self._visited:
            return
        self._wait(_End(page.site, page.url, list_id, claim, 0, is_left_to_spider=True, next_url=next_url))

    def warn(self, site: str, url: str, cause: str, advice: str) -> None:
        """Records are missing from a list, or may be."""
        self._reporter.stopped_short(site, url, cause, advice)

    def close(self, *, is_finished: bool) -> None:
        """A spider that was interrupted may simply not have come to its next pages."""
        for end in self._waiting.values():
            if is_finished or not end.is_left_to_spider:
                self._judge(end)
        self._waiting.clear()

    def _wait(self, end: _End, start: str = "") -> None:
        """Each trail has its own end. Where the spider requests the pages, a later page replaces an earlier one."""
        self._waiting.pop((end.list_id, start), None)
        self._waiting[end.list_id, start] = end
        if len(self._waiting) > _MOST_WAITING:
            self._judge(self._waiting.pop(next(iter(self._waiting))))

    def _judge(self, end: _End) -> None:
        counted = self._records.get(end.site if end.site in self._overlapping else end.list_id, 0)
        cause = end.claim.shortfall(max(end.records, counted))
        if cause and end.next_url not in self._visited:
            self.warn(
                end.site, end.url, cause, _HOW_TO_FOLLOW if end.is_left_to_spider else HOW_TO_PAGE.format(end.site)
            )
