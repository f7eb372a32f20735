"""What the dispatcher asks of navigation. It is only loaded once a crawl navigates."""

from __future__ import annotations

import asyncio
import logging
import pickle
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scrapy.http import HtmlResponse

from scrapy_gi.crawl.discovery.catalogue import Catalogue, address_of
from scrapy_gi.crawl.discovery.frontier import Lead
from scrapy_gi.crawl.discovery.kinds import is_list
from scrapy_gi.crawl.discovery.site_links import Bounds, Stage, language_of_page
from scrapy_gi.crawl.discovery.starts import ROUTE
from scrapy_gi.crawl.discovery.walk import SiteWalk
from scrapy_gi.crawl.emit import is_closing
from scrapy_gi.crawl.options import JOB_FOLDER
from scrapy_gi.crawl.sampling.diagnosis import Diagnosis
from scrapy_gi.crawl.sampling.events import Event, failure
from scrapy_gi.crawl.stores.store import safe_name
from scrapy_gi.documents.text import text

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable

    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from scrapy_gi.crawl.options import Options
    from scrapy_gi.crawl.reporter import Reporter
    from scrapy_gi.crawl.sampling.library import Result
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.crawl.stores.store import Store
    from scrapy_gi.wrapper.items import Record

logger = logging.getLogger(__name__)

_MOST_SURVEYS = 2
_COUNT = re.compile(r"\s*[(\[]\d+[)\]]$")
_LEAST_OTHER_ITEMS = 3


class Route(NamedTuple):
    """How navigation came to a page. It travels in the request's meta as a plain tuple, on to the list's next pages."""

    start: str
    language: str
    is_section: bool
    group: str = ""
    #: The link's text. Once the list's first page has been seen, it is the name of the category.
    label: str = ""

    @property
    def stage(self) -> int:
        return int(self.group[:1] or Stage.OTHER_LISTS)


class Navigator:
    def __init__(
        self,
        crawler: Crawler,
        options: Options,
        store: Store,
        reporter: Reporter,
        take: Callable[[Response], Awaitable[None]],
    ) -> None:
        """`take` gives the dispatcher a response that has not come through the spider middleware."""
        self._crawler, self._options, self._store, self._reporter, self._take = crawler, options, store, reporter, take
        self._walks: dict[str, SiteWalk] = {}
        self._catalogues: dict[str, Catalogue] = {}
        self._openings: dict[str, asyncio.Task[None]] = {}
        self._surveys = asyncio.Semaphore(_MOST_SURVEYS)
        #: The walks that may have more to request, by their start URLs.
        self._active: dict[str, SiteWalk] = {}
        self._requests = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._active)

    def begin(self, page: Page, *, is_section: bool) -> None:
        """Navigate from this start page. The page itself is taken again when its turn has come."""
        self._walk(page, Route(page.url, language_of_page(page), is_section), is_start=True)

    def _walk(self, page: Page, route: Route, *, is_start: bool = False) -> SiteWalk:
        if route.start not in self._walks:
            bounds = Bounds(route.start, route.language, is_section=route.is_section)
            walk = self._walks[route.start] = SiteWalk(self._crawler, self._options, self._store, page, bounds)
            self._openings[route.start] = asyncio.ensure_future(self._open(walk, page if is_start else None))
        return self._active.setdefault(route.start, self._walks[route.start])

    async def _open(self, walk: SiteWalk, start: Page | None) -> None:
        async with self._surveys:
            await walk.open()
            if start is None or not walk.frontier.claim(start.url):
                return
            try:
                walk.note_links(start, "")
                if walk.progress.kind is None:
                    await walk.survey(start)
            except Exception as error:
                self._reporter.tell(failure(start, error))
            walk.keep(start, Lead(start.url, "", 0, ""), Stage.OTHER_LISTS)
            self._name_other_kinds(walk, start)

    def _name_other_kinds(self, walk: SiteWalk, start: Page) -> None:
        for other in walk.others:
            if other.size >= _LEAST_OTHER_ITEMS and other.kind.urls.patterns:
                advice = f"To get them, start at {other.first_url}, or name their fields in GI_FIELDS."
                why = Diagnosis(8, f"the site has other items, with {other}", advice, topic=other.first_url)
                self._reporter.tell(Event("second list", why.cause, [start], why))
        walk.others = []

    def _catalogue(self, site: str) -> Catalogue:
        if site not in self._catalogues:
            job = self._crawler.settings.get("JOBDIR")
            path = Path(job, JOB_FOLDER, f"items-{safe_name(site)}.sqlite") if job else None
            self._catalogues[site] = Catalogue(self._crawler, site, path)
        return self._catalogues[site]

    async def admit(self, page: Page) -> bool:
        """Note the links of a page that navigation has led to, and say whether its records are to be read now."""
        route = _route_of(page)
        walk = self._walk(page, route)
        await self._openings[route.start]
        kind = walk.progress.kind
        if kind is None or not isinstance(page.response, HtmlResponse):
            return True
        if not walk.bounds.holds(page):
            return False
        walk.note_links(page, route.group)
        if page.trail.number > 1 or not route.group or page.url == route.start:
            return True
        catalogue = self._catalogue(walk.site)
        if catalogue.has(page.url) or (kind.has_page(page) and catalogue.has(address_of(page))):
            walk.credit(page, route.group, "", new=0, is_list=False)
            return False
        page.is_item_page = kind.has_page(page)
        if page.is_item_page and route.stage < Stage.ITEM_PAGES:
            lead = Lead(page.url, "", page.response.meta.get("depth", 0), route.group)
            walk.frontier.credit(route.group, new=False, is_list=False)
            walk.keep(page, lead, Stage.ITEM_PAGES)  # A list may yet show it, and give it a category.
            return False
        label = _category(page, route.label) if route.stage == Stage.CATEGORIES else ""
        page.response.meta[ROUTE] = tuple(route._replace(label=label))
        return True

    def sift(self, result: Result) -> Result:
        """The result with only the records of the site's main kind."""
        page, route = result.page, _route_of(result.page)
        walk = self._walk(page, route)
        if (kind := walk.progress.kind) is None:
            return result
        if is_list(result):
            records = kind.records_in(result, self._catalogue(walk.site).has)
        else:
            records = result.records if result.records and (page.is_item_page or kind.has_subject(result)) else []
        if not records:
            page.is_dead_end = bool(result.records) or page.trail.number == 1
            walk.credit(page, route.group, "", new=0, is_list=False)
        return replace(result, records=records)

    def unseen(self, page: Page, records: list[Record], *, is_list: bool) -> list[Record]:
        """The records of items that have not come out before, in the site's one item class."""
        route = _route_of(page)
        walk = self._walk(page, route)
        if walk.progress.kind is None:
            return records
        catalogue = self._catalogue(walk.site)
        if is_list:
            records, added = catalogue.unseen_in_list(page, records), {"category": route.label} if route.label else {}
        else:
            records, added = records[: catalogue.is_unseen_page(page, records[0])], {"url": address_of(page)}
        walk.credit(page, route.group, route.label, new=len(records), is_list=is_list)
        page.is_dead_end = not records and route.stage >= Stage.VIEWS
        return catalogue.conformed(records, added, may_widen=is_list or self._options.follow_details)

    def may_follow(self, page: Page, request: Request) -> bool:
        """Whether the request for the list's next page is worth making, and is the first for that page."""
        walk = self._walk(page, _route_of(page))
        if page.is_dead_end or not walk.bounds.is_permitted(request.url):
            return False
        is_first = request.method != "GET" or walk.frontier.claim(request.url)
        self._requests += is_first
        return is_first

    async def advance(self) -> bool:
        """Take the next step, once all earlier pages have been read. Returns whether there are requests to wait for."""
        await asyncio.wait(self._openings.values())
        followed = self._requests
        for start, walk in list(self._active.items()):
            if not is_closing(self._crawler):
                leads = await walk.next_leads(self._catalogue(walk.site))
            else:  # What has been fetched still gives its items, unless it can wait in the JOBDIR.
                leads = [] if self._crawler.settings.get("JOBDIR") else walk.frontier.at_hand()
            for lead in leads:
                await self._follow(walk, lead)
            if not leads:
                del self._active[start]
        return self._requests > followed and not is_closing(self._crawler)

    async def _follow(self, walk: SiteWalk, lead: Lead) -> None:
        request, bounds = walk.fetcher.request(lead.url, lead.depth), walk.bounds
        request.meta[ROUTE] = (bounds.start, bounds.language, bounds.is_section, lead.group, lead.text)
        if lead.page:
            url, body, encoding = pickle.loads(lead.page)
            request.meta["is_start_request"] = url == bounds.start
            await self._take(HtmlResponse(url, body=body, encoding=encoding, request=request))
        else:
            self._requests += 1
            self._reporter.count("navigation/followed")
            self._crawler.engine.crawl(request)

    async def close(self) -> None:
        for start, walk in self._walks.items():
            if max(walk.progress.fruitless.values(), default=0) >= (cap := self._options.max_fruitless):
                cause = f"{cap} requests in a row brought no new item"
                self._reporter.stopped_short(walk.site, start, cause, "Raise GI_MAX_FRUITLESS to look further.")
            await walk.save(is_over=walk.is_over)
            walk.frontier.close(walk.progress)
        for catalogue in self._catalogues.values():
            catalogue.close()


def _route_of(page: Page) -> Route:
    return Route(*page.response.meta[ROUTE])


def _category(page: Page, link_text: str) -> str:
    """The page's heading, or the text of the link to it. Of two that overlap, the shorter has less decoration."""
    label = _COUNT.sub("", link_text)
    headings = [each for each in page.document.select("h1") if not each.select_one("a") and not each.closest("a")]
    heading = _COUNT.sub("", " ".join(text(headings[0]).split())) if len(headings) == 1 else ""
    return label if label and (not heading or label.casefold() in heading.casefold()) else heading
