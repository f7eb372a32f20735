"""Following a list from page to page, and knowing when to stop."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from math import inf

from scrapy import Request
from scrapy.http import TextResponse

from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.crawl.navigation.endings import HOW_TO_PAGE, Endings
from scrapy_gi.crawl.navigation.follow_up import follow_up, travelling_headers
from scrapy_gi.crawl.navigation.fragments import frame_around
from scrapy_gi.crawl.navigation.page_urls import beyond, from_template
from scrapy_gi.crawl.navigation.scouting import Glance, Scout
from scrapy_gi.crawl.navigation.trail import BEYOND_GAP, TEMPLATE, Trail, trail_of
from scrapy_gi.crawl.opt_in import FORBIDDEN
from scrapy_gi.crawl.options import Options
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.page import Page, off_the_loop_if_large
from scrapy_gi.documents.sniffing import format_of
from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.pagination import next_page, pager_of
from scrapy_gi.wrapper.pagination.pagers import Pager
from scrapy_gi.wrapper.pagination.parameters import Parameters, Role, role_of
from scrapy_gi.wrapper.pagination.places import KnownPlaces
from scrapy_gi.wrapper.pagination.turns import FORM, LINK, LOADED, Claim, Turn

logger = logging.getLogger(__name__)

#: A list has ended after this many pages in a row that repeat earlier ones, or that have no records.
_MOST_REPEATED, _MOST_EMPTY = 3, 5
#: The same for pages that show the same records with other values, which may be different records after all.
_MOST_ALIKE = 10
#: A list that never says that it goes on may be an endless source of random records.
_MOST_BLIND_PAGES = 1000
#: After this many lists on which no guess has worked, lists like them are spared the requests.
_MOST_FAILED_TRIALS = 3
#: Of a page that is too large to parse, this many bytes at each end are searched for its pager.
_EDGE = 250_000


class Paging:
    def __init__(self, options: Options, reporter: Reporter) -> None:
        self._options, self._reporter = options, reporter
        self.endings = Endings(reporter)
        self._scout = Scout(options)
        #: Start URLs skip Scrapy's duplicate filter, which therefore can't keep a link from fetching them again.
        self._start_urls: Recent[str, None] = Recent()
        self._places: Recent[str, KnownPlaces] = Recent()
        #: How often guessing has failed in each section of a site, if it has never worked there.
        self._failed_trials: Recent[str, float] = Recent()
        #: The lists that have given records, the pages that each has shown, and for guessed pages their records too.
        self._shown: Recent[int, None] = Recent(100_000)

    def expect(self, request: Request) -> None:
        if request.method == "GET":
            self._start_urls[request.url] = None

    def admit(self, page: Page, glance: Glance) -> bool:
        """Count a page's records towards its list, and say whether they may come out.

        Rows with no link or id all count, even equal ones, unless next-page links lead to a whole page of them again.
        """
        trail = page.trail
        if is_new := self._shown.is_new(hash((trail.list_id, trail.start, glance.contents.values)), None):
            self.endings.count(page, len(glance.records))
            self._shown[trail.list_id] = None
        return is_new or not glance.contents.has_plain_rows

    async def next_request(self, page: Page, glance: Glance | None, *, is_barren: bool = False) -> Request | None:
        """`glance` is None for a page that is being held, and `is_barren` says that even so it has no records."""
        trail, options = page.trail, self._options.of(page.site)
        if trail.untried is not None:
            glance = await self._glance(page)  # Its ids must come from the wrapper that read the page before.
            if glance.is_repeat or not glance.records:
                page.is_past_end = True
                return self._next_guess(page.response, trail, page.site)
            self._failed_trials[_section_of(trail)] = -inf
        elif glance:
            self._compare(page, glance)
        elif is_barren and page.site in self._scout.fruitless:
            glance = Glance([])  # Neither sampling nor scouting finds records on such pages, so learning is spared.
        if trail.way == BEYOND_GAP and trail.doubt:
            self.endings.warn(page.site, trail.previous_url, trail.doubt, "The list goes on after it.")
        if options.page_url:
            turn = from_template(options.page_url, trail, options.page_size)
        else:
            pager, stated = await off_the_loop_if_large(page, partial(self._stated, glance=glance))
            if stated is None:
                return await self._unstated(page, pager, glance)
            turn = stated
            if turn.way == LOADED and not trail.frame:
                seen = glance or await asyncio.to_thread(self._scout.glance, page, may_learn=True)
                page.trail = trail._replace(frame=frame_around(seen.nodes[0]) if seen.nodes else "")
        onward = _onward(page, glance)
        if (glance or is_barren) and self._is_exhausted(page, glance or Glance([]), onward):
            return None
        return self._request(page.response, turn, onward, page.site)

    async def delivered(self, page: Page, glance: Glance) -> Request | None:
        """A page with no next one has got its records. Returns a request if the list may go on even so."""
        trail = page.trail
        if glance.is_list:
            so_far = trail.so_far(len(glance.records), glance.usual)
            claim = await off_the_loop_if_large(page, lambda _: _claim(page, self._pager(page, glance), glance, so_far))
            self.endings.reached(page.site, page.url, trail, claim, so_far)
        elif not glance.records and trail.number > 1 and trail.way == LINK and trail.list_id in self._shown:
            return self._skip_page(page.response, trail, page.site, "it has no records")  # It may be a block page.
        return None

    async def watch(self, page: Page, glance: Glance) -> None:
        """Note how a list goes on, where the spider follows its pages itself, or doesn't."""
        pager, turn = await off_the_loop_if_large(page, partial(self._stated, glance=glance))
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
                onward = _onward(page, None)
                if onward.fruitless < 2 * _MOST_EMPTY and (url := next_page(edges, selector=page.selector)):
                    self.endings.warn(page.site, page.url, cause, "Its records are missing, and the list goes on.")
                    return self._request(response, Turn(url), onward, page.site)
        return self.missed(response.request, cause) if response.request else None

    def missed(self, request: Request, cause: str, status: int = 0) -> Request | None:
        """A request has brought no page. Returns the one to make instead, if it was for a next page."""
        trail, site = trail_of(request), self._options.site_of(request.url)
        if trail.number == 1:
            return None
        source = TextResponse(request.url, request=request, encoding=request.encoding)
        if trail.is_wrong_guess(status):
            return self._next_guess(source, trail, site)
        onward = None if status == FORBIDDEN else self._skip_page(source, trail, site, "")
        advice = "Its records are missing, and the page after it is tried." if onward else "No later page was crawled."
        self.endings.warn(site, request.url, cause, advice)
        return onward

    def _compare(self, page: Page, glance: Glance) -> None:
        """Find out whether the list has shown the page's records before."""
        if not glance.records or glance.wrapper is None:
            return
        self._scout.remember(page, glance.wrapper)
        trail, contents = page.trail, glance.contents
        is_new = self._shown.is_new(hash((trail.list_id, contents.values)), None) and contents.values != trail.values
        if trail.is_guess and trail.way != TEMPLATE:
            # A site that ignores a parameter may still shuffle its records, or rotate an advertisement among them.
            new = self._note_records(trail, contents.marks)
            glance.is_repeat = not is_new or new <= (0 if trail.untried is None else len(contents.marks) / 3)
        else:
            glance.is_repeat = not (is_new or glance.has_news)

    def _pager(self, page: Page, glance: Glance | None) -> Pager:
        known = self._places[page.site] = self._places.get(page.site) or KnownPlaces()
        return pager_of(page.response, lambda: page.document, page.trail.way, known, glance.nodes if glance else ())

    def _stated(self, page: Page, glance: Glance | None) -> tuple[Pager, Turn | None]:
        pager = self._pager(page, glance)
        turn = pager.stated(page.selector)
        page.next_link = turn.url if turn else None  # Sampling asks for it too.
        return pager, turn

    async def _glance(self, page: Page) -> Glance:
        """A guess only changes a number, so its page needs no new wrapper. What a script loads may."""
        may_learn = not page.trail.is_guess or page.trail.way == LOADED
        glance = await asyncio.to_thread(self._scout.glance, page, may_learn=may_learn)
        self._compare(page, glance)
        return glance

    def _note_records(self, trail: Trail, marks: list[str]) -> int:
        """How many of these records the list has not shown before."""
        return sum(self._shown.is_new(hash((trail.list_id, mark)), None) for mark in marks)

    async def _unstated(self, page: Page, pager: Pager, glance: Glance | None) -> Request | None:
        """Go on from a page that gives no address for the next one, if there are signs of one."""
        trail = page.trail
        if glance is None and (
            trail.is_guess or await off_the_loop_if_large(page, lambda _: pager.may_go_on(trail.number))
        ):
            glance = await self._glance(page)
        if glance and trail.is_guess and not glance.records:
            page.is_past_end = True
            return self._next_guess(page.response, trail, page.site)
        if glance is None or not glance.is_list:
            page.is_last = True
            return None
        onward = _onward(page, glance)
        so_far = onward.so_far(0, glance.usual)
        claim = await off_the_loop_if_large(page, partial(_claim, pager=pager, glance=glance, so_far=so_far))
        if not (turns := self._turns(page, pager, claim, len(glance.records), so_far)):
            self.endings.reached(page.site, page.url, trail, claim, so_far)
            return None
        untried = None if turns[0].way in (trail.way, FORM) else tuple((*turn,) for turn in turns[1:])
        onward = onward._replace(total=(claim.total, claim.quote), untried=untried, doubt=claim.more)
        if not trail.is_guess:
            self._note_records(trail, glance.contents.marks)
        if self._is_exhausted(page, glance, onward):
            return None
        return self._request(page.response, turns[0], onward, page.site)

    def _turns(self, page: Page, pager: Pager, claim: Claim, on_page: int, so_far: int) -> list[Turn]:
        """The requests that are worth trying. The way that has worked so far comes first."""
        trail, is_short = page.trail, claim.shortfall(so_far) is not None
        if page.selector or claim.is_last or (trail.way == LINK and trail.number > 1 and not is_short):
            return []
        is_blind = not is_short and trail.invents(trail.way) and role_of(str(trail.way[-1])) is not Role.CURSOR
        if is_blind and trail.number >= _MOST_BLIND_PAGES:
            cause = f"nothing says that it goes on, and {trail.number:,} pages have been guessed"
            self.endings.warn(page.site, page.url, cause, HOW_TO_PAGE.format(page.site))
            return []
        turns = pager.unstated(claim, on_page, so_far)
        if self._failed_trials.get(_section_of(trail), 0) >= _MOST_FAILED_TRIALS:
            turns = [turn for turn in turns if not trail.invents(turn.way)]
        return sorted(turns, key=lambda turn: turn.way != trail.way)

    def _is_exhausted(self, page: Page, glance: Glance, onward: Trail) -> bool:
        """Whether too many pages in a row have shown nothing new. The list ends if so."""
        most = _MOST_REPEATED if glance.is_repeat else _MOST_ALIKE if glance.records else _MOST_EMPTY
        if onward.fruitless < most:
            return False
        if most == _MOST_ALIKE:
            cause = f"the last {most} pages have shown the same records"
            self.endings.warn(page.site, page.url, cause, "Its next-page links are followed no further.")
        else:
            logger.info(f"{page.site}: nothing new on {most} pages in a row, so the list ends at {page.url}")
            self.endings.reached_before(page.site, onward, glance.usual)
        return True

    def _next_guess(self, source: TextResponse, trail: Trail, site: str) -> Request | None:
        """A guessed page has brought nothing. The next guess is tried, or else the list ends at the page before."""
        if trail.untried:
            return self._request(source, Turn(*trail.untried[0]), trail._replace(untried=trail.untried[1:]), site)
        if trail.untried is not None and (trail.doubt or trail.total[0]):
            self._failed_trials[_section_of(trail)] = self._failed_trials.get(_section_of(trail), 0) + 1
        if trail.way != BEYOND_GAP:
            self.endings.reached_before(site, trail)
        elif trail.doubt:
            self.endings.reached_before(site, trail._replace(doubt=""))  # The page without records was the end.
        return None

    def _skip_page(self, source: TextResponse, trail: Trail, site: str, doubt: str) -> Request | None:
        """Try the page after one that failed. `doubt` is for a warning if that shows that the list goes on."""
        assert source.request is not None
        options = self._options.of(site)
        template = options.page_url
        turn = from_template(template, trail, options.page_size) if template else beyond(source.request, trail)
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


def _claim(page: Page, pager: Pager, glance: Glance, so_far: int) -> Claim:
    """What the page says about its list, with the largest total that any of the list's pages has stated."""
    skipped = Parameters(page.trail.start).records_before(glance.usual) if "=" in page.trail.start else 0
    claim, (total, quote) = pager.claim(page.trail.number, len(glance.records), so_far + skipped), page.trail.total
    return claim._replace(total=total, quote=quote) if total > claim.total else claim


def _section_of(trail: Trail) -> str:
    """The host and the first folder, within which lists tend to page in the same way."""
    return "/".join(trail.start.partition("?")[0].split("/")[:4])


def _onward(page: Page, glance: Glance | None) -> Trail:
    """The trail of the page after this one."""
    trail = page.trail
    trail = trail._replace(
        number=trail.number + 1, previous_url=page.url, untried=None, doubt="", fruitless=trail.fruitless + 1
    )
    if glance is None:
        return trail
    trail = trail._replace(counted=trail.counted + 1)
    if glance.is_repeat or not glance.records:
        return trail
    _, values, ids, _ = glance.contents
    fruitless = trail.fruitless if ids == trail.ids else 0
    return trail._replace(records=trail.records + len(glance.records), values=values, ids=ids, fruitless=fruitless)
