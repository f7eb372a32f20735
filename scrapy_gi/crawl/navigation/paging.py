"""Following a list from page to page, and knowing when to stop."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from scrapy.http import TextResponse

from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.crawl.navigation.endings import HOW_TO_PAGE, Endings
from scrapy_gi.crawl.navigation.follow_up import follow_up, travelling_headers
from scrapy_gi.crawl.navigation.page_urls import beyond, from_template
from scrapy_gi.crawl.navigation.scouting import Glance, Scout
from scrapy_gi.crawl.navigation.trail import BEYOND_GAP, TEMPLATE, Trail, trail_of
from scrapy_gi.crawl.sampling.page import off_the_loop_if_large
from scrapy_gi.documents.formats import format_of
from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.pagination import next_page, pager_of
from scrapy_gi.wrapper.pagination.parameters import Parameters, Role, role_of
from scrapy_gi.wrapper.pagination.turns import FORM, LINK, LOADED, Claim, Turn

if TYPE_CHECKING:
    from scrapy import Request

    from scrapy_gi.crawl.options import Options
    from scrapy_gi.crawl.reporter import Reporter
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.pagination.links import Place
    from scrapy_gi.wrapper.pagination.pagers import Pager

logger = logging.getLogger(__name__)

#: A list has ended after this many pages in a row that repeat earlier ones, or that have no records.
_MOST_REPEATED, _MOST_EMPTY = 3, 5
#: The same for pages that show the same records with other values, which may be different records after all.
_MOST_ALIKE = 10
#: A list that never says that it goes on may be an endless source of random records.
_MOST_BLIND_PAGES = 1000
#: Of a page that is too large to parse, this many bytes at each end are searched for its pager.
_EDGE = 250_000


class Sighting(NamedTuple):
    """What a page has added to its list."""

    glance: Glance
    #: Whether the list has shown these records before.
    is_repeat: bool = False


class Paging:
    def __init__(self, options: Options, reporter: Reporter) -> None:
        self._options, self._reporter = options, reporter
        self.endings = Endings(reporter)
        self._scout = Scout(options)
        #: Start URLs skip Scrapy's duplicate filter, which therefore can't keep a link from fetching them again.
        self._start_urls: Recent[str, None] = Recent()
        #: Where each site's next-page link last stood.
        self._places: Recent[str, Place | None] = Recent()
        #: The lists that have given records, the pages that each has shown, and for guessed pages their records too.
        self._shown: Recent[int, None] = Recent(100_000)

    def expect(self, request: Request) -> None:
        if request.method == "GET":
            self._start_urls[request.url] = None

    def admit(self, page: Page, glance: Glance) -> bool:
        """Count a page's records towards its list, and say whether they may come out.

        Rows with no link or id all count, even equal ones, unless their list shows a whole page of them again.
        """
        if is_new := self._shown.is_new(hash((page.trail.list_id, glance.contents.values, "admitted")), None):
            self.endings.count(page, len(glance.records))
            self._shown[page.trail.list_id] = None
        return is_new or not glance.contents.has_plain_rows

    async def next_request(
        self, page: Page, glance: Glance | None, *, is_barren: bool = False, has_news: bool = False
    ) -> Request | None:
        """`glance` is None for a page that is being held, and `is_barren` says that even so it has no records.

        `has_news` is whether the page has given records that the crawl had not seen.
        """
        trail, options = page.trail, self._options.of(page.site)
        if trail.untried is not None:  # Its ids must come from the wrapper that read the page before.
            glance = await self._glance(page)
        sighting = self._sight(page, glance) if glance else None
        if sighting and has_news and trail.way in (LINK, FORM, TEMPLATE):
            sighting = sighting._replace(is_repeat=False)
        if trail.untried is not None and sighting and (sighting.is_repeat or not sighting.glance.records):
            page.is_past_end = True
            return self._try_another(page.response, trail, page.site)
        if trail.way == BEYOND_GAP and trail.doubt:
            self.endings.warn(page.site, trail.previous_url, trail.doubt, "The list goes on after it.")
        if options.page_url:
            turn = from_template(options.page_url, trail, options.page_size)
        else:
            pager, stated = await off_the_loop_if_large(page, self._stated)
            if stated is None:
                return await self._unstated(page, pager, sighting)
            turn = stated
            if pager.loads_more and not trail.frame:
                page.trail = trail._replace(frame=await asyncio.to_thread(self._scout.frame, page))
        onward = _onward(page, sighting)
        if self._has_run_dry(page, sighting, onward, is_barren=is_barren):
            return None
        return self._request(page.response, turn, onward, page.site)

    async def delivered(self, page: Page, glance: Glance) -> Request | None:
        """A page with no next one has got its records. Returns a request if the list may go on even so."""
        if glance.is_list:
            so_far = page.trail.so_far(len(glance.records), glance.usual)
            claim = await off_the_loop_if_large(page, lambda _: _claim(page, _pager(page), glance, so_far))
            self.endings.reached(page.site, page.url, page.trail, claim, so_far)
        elif (
            not glance.records
            and page.trail.number > 1
            and page.trail.way == LINK
            and page.trail.list_id in self._shown
        ):
            return self._step_over(page.response, page.trail, page.site, "it has no records")  # It may be a block page.
        return None

    async def watch(self, page: Page, glance: Glance) -> None:
        """Note how a list goes on, where the spider follows its pages itself, or doesn't."""
        pager, turn = await off_the_loop_if_large(page, self._stated)
        if turn:
            claim = Claim("it has a next page, which was not crawled")
        else:
            claim = await off_the_loop_if_large(page, lambda _: _claim(page, pager, glance, len(glance.records)))
        self.endings.left_to_spider(page, claim, turn.url if turn else "")

    def refused(self, page: Page) -> Request | None:
        """Go on from a page that couldn't be read. Its pager may still be found, near its start or its end."""
        response, cause = page.response, "it could not be read"
        if len(response.body) > 2 * _EDGE:
            edges = response.replace(body=response.body[:_EDGE] + b"\n" + response.body[-_EDGE:])
            with suppress(GIError):
                if url := next_page(edges, selector=page.selector):
                    self.endings.warn(page.site, page.url, cause, "Its records are missing, and the list goes on.")
                    onward = _onward(page, None)
                    return (
                        self._request(response, Turn(url), onward, page.site)
                        if onward.fruitless < _MOST_EMPTY
                        else None
                    )
        return self.missed(response.request, cause) if response.request else None

    def missed(self, request: Request, cause: str, status: int = 0) -> Request | None:
        """A request has brought no page. Returns the one to make instead, if it was for a next page."""
        trail, site = trail_of(request), self._options.site_of(request.url)
        if trail.number == 1:
            return None
        source = TextResponse(request.url, request=request, encoding=request.encoding)
        if trail.untried or trail.way == BEYOND_GAP or trail.is_past_the_end(status):
            return self._try_another(source, trail, site)
        onward = self._step_over(source, trail, site, "")
        advice = "Its records are missing, and the page after it is tried." if onward else "No later page was crawled."
        self.endings.warn(site, request.url, cause, advice)
        return onward

    def _sight(self, page: Page, glance: Glance) -> Sighting:
        if not glance.records or glance.wrapper is None:
            return Sighting(glance)
        self._scout.remember(page, glance.wrapper)
        trail, contents = page.trail, glance.contents
        is_new = self._shown.is_new(hash((trail.list_id, contents.values)), None) and contents.values != trail.values
        if trail.is_guess and trail.way != TEMPLATE:
            # A site that ignores a parameter may still shuffle its records, or rotate an advertisement among them.
            new = self._note_records(trail, contents.marks)
            is_new = is_new and new > (0 if trail.untried is None else len(contents.marks) / 3)
        return Sighting(glance, is_repeat=not is_new)

    def _stated(self, page: Page) -> tuple[Pager, Turn | None]:
        pager = _pager(page)
        turn = pager.stated(page.selector, self._places.get(page.site))
        if pager.place:
            self._places[page.site] = pager.place
        page.next_link = turn.url if turn else None  # Sampling asks for it too.
        return pager, turn

    async def _glance(self, page: Page) -> Glance:
        # A guess only changes a number, so its page is like the last one. A script may load a bare run of records.
        may_learn = not page.trail.is_guess or page.trail.way == LOADED
        return await asyncio.to_thread(self._scout.glance, page, may_learn=may_learn)

    def _note_records(self, trail: Trail, marks: list[str]) -> int:
        """How many of these records the list has not shown before."""
        return sum(self._shown.is_new(hash((trail.list_id, mark)), None) for mark in marks)

    async def _unstated(self, page: Page, pager: Pager, sighting: Sighting | None) -> Request | None:
        """Go on from a page that gives no address for the next one, if there are signs of one."""
        trail = page.trail
        if sighting is None and await off_the_loop_if_large(page, lambda _: pager.may_go_on(trail.number)):
            sighting = self._sight(page, await self._glance(page))
        if sighting and trail.is_guess and not sighting.glance.records:
            page.is_past_end = True
            return self._try_another(page.response, trail, page.site)
        if sighting is None or not sighting.glance.is_list:
            page.is_last = True
            return None
        glance, onward = sighting.glance, _onward(page, sighting)
        so_far = onward.so_far(0, glance.usual)
        claim = await off_the_loop_if_large(page, lambda _: _claim(page, pager, glance, so_far))
        turns = [] if page.selector or claim.is_last else pager.unstated(claim, len(glance.records), so_far)
        if not turns:
            self.endings.reached(page.site, page.url, trail, claim, so_far)
            return None
        turn = next((turn for turn in turns if turn.way == trail.way), turns[0])
        untried = None if turn.way in (trail.way, FORM) else tuple(map(tuple, turns[1:]))
        onward = onward._replace(total=(claim.total, claim.quote), untried=untried, doubt=claim.more)
        if self._has_run_dry(page, sighting, onward, is_barren=False):
            return None
        if trail.number >= _MOST_BLIND_PAGES and not claim.shortfall(so_far) and _is_invented(turn, trail):
            cause = f"nothing says that it goes on, and {trail.number:,} pages have been guessed"
            self.endings.warn(page.site, page.url, cause, HOW_TO_PAGE.format(page.site))
            return None
        if not trail.is_guess:
            self._note_records(trail, sighting.glance.contents.marks)
        return self._request(page.response, turn, onward, page.site)

    def _has_run_dry(self, page: Page, sighting: Sighting | None, onward: Trail, *, is_barren: bool) -> bool:
        """Whether too many pages in a row have shown nothing new. The list ends if so."""
        if sighting is None or not sighting.glance.records:
            if has_ended := onward.fruitless >= _MOST_EMPTY and (is_barren or sighting is not None):
                logger.info(f"{page.site}: no records on {_MOST_EMPTY} pages in a row, so the list ends at {page.url}")
                self.endings.reached_before(page.site, onward)
        elif sighting.is_repeat:
            if has_ended := onward.fruitless >= _MOST_REPEATED:
                self.endings.reached_before(page.site, onward, sighting.glance.usual)
        elif has_ended := onward.fruitless >= _MOST_ALIKE:
            cause = f"the last {_MOST_ALIKE} pages have shown the same records"
            self.endings.warn(page.site, page.url, cause, "Its next-page links are followed no further.")
        return has_ended

    def _try_another(self, source: TextResponse, trail: Trail, site: str) -> Request | None:
        """A guessed page has brought nothing. The next guess is tried, or else the list ends at the page before."""
        if trail.untried:
            return self._request(source, Turn(*trail.untried[0]), trail._replace(untried=trail.untried[1:]), site)
        if trail.way != BEYOND_GAP:
            self.endings.reached_before(site, trail)
        elif trail.doubt:
            self.endings.reached_before(site, trail._replace(doubt=""))  # The page without records was the end.
        return None

    def _step_over(self, source: TextResponse, trail: Trail, site: str, doubt: str) -> Request | None:
        """Try the page after one that failed. `doubt` is for a warning if that shows that the list goes on."""
        assert source.request is not None
        options = self._options.of(site)
        turn = (
            from_template(options.page_url, trail, options.page_size)
            if options.page_url
            else beyond(source.request, trail)
        )
        onward = trail._replace(number=trail.number + 1, previous_url=source.url, untried=(), doubt=doubt)
        return self._request(source, turn._replace(way=BEYOND_GAP), onward, site) if turn else None

    def _request(self, response: TextResponse, turn: Turn, trail: Trail, site: str) -> Request | None:
        assert response.request is not None
        # A browser sends no headers of the user's with a link or a form, but a program that calls an API does.
        is_repeated = turn.way not in (LINK, FORM) or response.request.method == turn.method == "POST"
        is_api = format_of(response) != "html"
        headers = travelling_headers(response.request, turn.url) if is_repeated or is_api else {}
        if turn.way == FORM and turn.method == "POST":
            headers[b"Content-Type"] = b"application/x-www-form-urlencoded"
        elif turn.method == "GET" and response.request.method != "GET":
            headers.pop(b"Content-Type", None)
        request = follow_up(response, turn.url, same_list=True, method=turn.method, body=turn.body, headers=headers)
        if request.method == "GET" and request.url in self._start_urls:
            self.endings.handed_over(site)
            return None
        self._reporter.count("pagination/followed")
        return trail._replace(way=turn.way).attach_to(request)


def _pager(page: Page) -> Pager:
    return pager_of(page.response, lambda: page.document, page.trail.way)


def _claim(page: Page, pager: Pager, glance: Glance, so_far: int) -> Claim:
    """What the page says about its list, with the largest total that any of the list's pages has stated."""
    skipped = Parameters(page.trail.start).records_before(glance.usual) if "=" in page.trail.start else 0
    claim, (total, quote) = pager.claim(page.trail.number, len(glance.records), so_far + skipped), page.trail.total
    return claim._replace(total=total, quote=quote) if total > claim.total else claim


def _is_invented(turn: Turn, trail: Trail) -> bool:
    """Whether the turn counts pages by a parameter that the user's request didn't have."""
    name = str(turn.way[-1])
    return turn.way[0] == "query" and role_of(name) in (Role.PAGE, Role.OFFSET) and f"{name}=" not in trail.start


def _onward(page: Page, sighting: Sighting | None) -> Trail:
    """The trail of the page after this one."""
    trail = page.trail._replace(number=page.trail.number + 1, previous_url=page.url, untried=None, doubt="")
    if sighting is None:
        return trail._replace(fruitless=trail.fruitless + 1)
    new = 0 if sighting.is_repeat else len(sighting.glance.records)
    fruitless = trail.fruitless + 1 if not new or sighting.glance.contents.ids == trail.ids else 0
    trail = trail._replace(counted=trail.counted + 1, records=trail.records + new, fruitless=fruitless)
    return (
        trail._replace(values=sighting.glance.contents.values, ids=sighting.glance.contents.ids)
        if sighting.glance.records
        else trail
    )
