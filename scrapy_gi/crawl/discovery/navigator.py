"""Navigation as the dispatcher sees it. It is only loaded once a crawl navigates."""

from __future__ import annotations

import asyncio
import pickle
from collections.abc import Awaitable, Callable
from contextlib import suppress

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.spiders import CrawlSpider, SitemapSpider

from scrapy_gi.crawl.discovery import arrivals
from scrapy_gi.crawl.discovery.arrivals import Route, route_of
from scrapy_gi.crawl.discovery.catalogue import Catalogue
from scrapy_gi.crawl.discovery.fetching import START, is_passing_failure
from scrapy_gi.crawl.discovery.findings import Finding
from scrapy_gi.crawl.discovery.frontier import Target
from scrapy_gi.crawl.discovery.site_links import Bounds, Stage, language_to_keep, stage_of
from scrapy_gi.crawl.discovery.starts import ROUTE
from scrapy_gi.crawl.discovery.walk import SiteWalk
from scrapy_gi.crawl.emit import is_closing
from scrapy_gi.crawl.options import Options
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.diagnosis import Diagnosis
from scrapy_gi.crawl.sampling.events import Event, failure
from scrapy_gi.crawl.sampling.library import Result
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.stores.store import Store
from scrapy_gi.documents.urls import resolve
from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.items import Record

#: A survey holds its pages in memory, so only a few run at once.
_MOST_SURVEYS = 4


class Navigator:
    """Keeps a walk for each start page. Only `unseen` and `unlisted` also take pages that belong to no walk."""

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
        self._catalogues: dict[str, Catalogue] = {}
        #: By start URL: each walk, the task that reads robots.txt and surveys for it, and the walks that aren't over.
        self._walks: dict[str, SiteWalk] = {}
        self._openings: dict[str, asyncio.Task[None]] = {}
        self._active: dict[str, SiteWalk] = {}
        self._surveys = asyncio.Semaphore(_MOST_SURVEYS)
        self._requests = 0
        self._has_rules = isinstance(crawler.spider, (CrawlSpider, SitemapSpider))
        crawler.signals.connect(self._check_redirect, signals.response_downloaded)
        crawler.signals.connect(self._check_status, signals.response_received)

    @property
    def is_busy(self) -> bool:
        return bool(self._active)

    def begin(self, page: Page, section: list[str] | None = None) -> None:
        """Navigate from this start page. The page's own records are read later, after the site's other lists.

        With a `section`, the crawl leaves out the site's menus. If the section has URLs, only those are followed first.
        """
        walk = self._walk(page, Route(page.url, language_to_keep(page), section is not None))
        walk.bounds.entries = frozenset(section or ())
        self._openings[page.url] = asyncio.ensure_future(self._start(walk, page, self._openings[page.url]))
        page.shed()

    def adopt(self, page: Page) -> None:
        """Attach a page that a CrawlSpider requested to its site's walk, so that it is sorted like the others."""
        for walk in self._walks.values() if self._has_rules and ROUTE not in page.response.meta else ():
            if walk.site == page.site:
                bounds, text = walk.bounds, " ".join(page.response.meta.get("link_text", "").split())
                page.response.meta[ROUTE] = (
                    bounds.start,
                    bounds.language,
                    False,
                    f"{stage_of(page.url, text):d}",
                    text,
                )

    def _walk(self, page: Page, route: Route | None = None) -> SiteWalk:
        route = route or route_of(page)
        if route.start not in self._walks:
            bounds = Bounds(route.start, route.language, is_section=route.is_section)
            walk = SiteWalk(self._crawler, self._options, self._store, page, bounds, self._catalogue(page.site))
            walk.has_own_rules = self._has_rules
            self._walks[route.start], self._openings[route.start] = walk, asyncio.ensure_future(walk.open())
        return self._active.setdefault(route.start, self._walks[route.start])

    def _catalogue(self, site: str) -> Catalogue:
        return self._catalogues.get(site) or self._catalogues.setdefault(site, Catalogue(self._crawler, site))

    async def _start(self, walk: SiteWalk, start: Page, opening: Awaitable[None]) -> None:
        await opening
        walk.is_leader = True
        if not walk.frontier.claim(start.url):
            return  # A resumed job requests its start URLs again.
        try:
            async with self._surveys:
                await walk.note_links(start, "")
                for other in [] if walk.progress.kind else await walk.survey(start):
                    self._report_other_kind(other, start)
        except Exception as error:
            self._reporter.tell(failure(start, error))
        walk.keep(start, Target(start.url, "", 0, ""), Stage.OTHER_LISTS)
        await walk.save()  # Other workers need the kind before they see any of the site's pages.

    def _report_other_kind(self, other: Finding, start: Page) -> None:
        advice = f"To get them, start at {other.first_url}, or name their fields in GI_FIELDS."
        why = Diagnosis(8, f"the site has other items, with {other}", advice, topic=other.first_url)
        self._reporter.tell(Event("other items", why.cause, [start], why))

    async def admit(self, page: Page) -> bool:
        """Whether the page's records are to be read now. Where the survey found no items, all pages are."""
        walk = self._walk(page)
        await self._openings[walk.bounds.start]
        try:
            return walk.progress.kind is None or await arrivals.admit(walk, walk.progress.kind, page)
        except Exception as error:
            self._reporter.tell(failure(page, error))
            return False

    def _check_redirect(self, response: Response, request: Request) -> None:
        """Remove the Location of a redirect that leads out of bounds, so that Scrapy doesn't follow it."""
        walk, location = self._walks.get(request.meta.get(START, "")), response.headers.get("Location")
        if walk and location and not walk.bounds.may_lead_to(resolve(request.url, location.decode("latin-1")) or ""):
            del response.headers["Location"]

    def _check_status(self, response: Response, request: Request) -> None:
        """Warn of a server error on what may be a list's first page. A 404 is only a dead link."""
        route = Route(*request.meta[ROUTE]) if ROUTE in request.meta and "gi_trail" not in request.meta else None
        if route and route.stage < Stage.VIEWS and is_passing_failure(response.status) and request.meta.get("depth"):
            cause = f"it answered with HTTP status {response.status}"
            self._reporter.stopped_short(
                self._options.site_of(route.start), response.url, cause, "Its items may be missing."
            )

    async def sift(self, result: Result) -> Result:
        walk = self._walk(result.page)
        return await arrivals.sift(walk, walk.progress.kind, result) if walk.progress.kind else result

    async def unseen(self, page: Page, records: list[Record], *, is_list: bool) -> list[Record]:
        """The records of items that have not come out before."""
        if not is_list:
            self._catalogue(page.site).address_of(page)  # The catalogue remembers it, since the page's body is dropped.
            return records if self._has_rules else self.unlisted(page, records)
        if walk := self._walk_with_items(page):
            return await arrivals.unseen_in_list(walk, page, records)
        return await self._catalogue(page.site).unseen_in_list(page, records) if self._has_rules else records

    def unlisted(self, page: Page, records: list[Record]) -> list[Record]:
        """The record of an item's own page, unless a list has shown the item."""
        if walk := self._walk_with_items(page):
            keeps_details = self._options.follow_details or self._has_rules
            return arrivals.unseen_in_page(walk, page, records, keeps_details=keeps_details)
        return self._catalogue(page.site).unseen_in_page(page, records) if self._has_rules else records

    def _walk_with_items(self, page: Page) -> SiteWalk | None:
        """The walk that led to the page, if there is one and its survey has found items."""
        return walk if ROUTE in page.response.meta and (walk := self._walk(page)).progress.kind else None

    def may_follow(self, page: Page, request: Request) -> bool:
        """Whether the request for the list's next page is allowed, and is the first for that page."""
        walk = self._walk(page)
        is_first = walk.bounds.is_permitted(request.url) and (
            request.method != "GET" or walk.frontier.claim(request.url)
        )
        self._requests += is_first
        return is_first

    def may_fetch(self, page: Page, record: Record) -> bool:
        """Whether the record's own page may be requested."""
        return self._walk(page).bounds.allows(str(record.get("url", "")))

    async def note_links(self, detail: Page) -> None:
        """An item's own page may link to items that no list shows."""
        with suppress(GIError):  # Sampling meets the same error, and reports it.
            if self._walk(detail).progress.kind:
                await self._walk(detail).note_links(detail, "")

    async def advance(self) -> bool:
        """Take the next step, once all earlier pages have been read. Returns whether there are requests to wait for."""
        await asyncio.wait(self._openings.values())
        followed = self._requests
        for start, walk in list(self._active.items()):
            if not is_closing(self._crawler):
                targets = await walk.next_targets()
            else:  # What has been fetched still gives its items, unless it can wait in the JOBDIR.
                targets = [] if self._crawler.settings.get("JOBDIR") else walk.frontier.take_fetched()
            for target in targets:
                await self._follow(walk, target)
            if not targets:
                del self._active[start]
        return self._requests > followed and not is_closing(self._crawler)

    async def _follow(self, walk: SiteWalk, target: Target) -> None:
        request, bounds = walk.fetcher.request(target.url, target.depth), walk.bounds
        request.meta[ROUTE] = (bounds.start, bounds.language, bounds.is_section, target.group, target.text)
        if target.page:
            url, body, encoding = pickle.loads(target.page)
            request.meta["is_start_request"] = url == bounds.start
            await self._take(HtmlResponse(url, body=body, encoding=encoding, request=request))
        elif is_closing(self._crawler):
            walk.frontier.put_back(target, target.stage)
        else:
            self._requests += 1
            self._reporter.count("navigation/followed")
            # The frontier lets no link through twice, but it doesn't know of other workers' requests.
            request.dont_filter = not walk.catalogue.is_shared
            self._crawler.engine.crawl(request)

    async def close(self) -> None:
        for start, walk in self._walks.items():
            if max(walk.progress.fruitless.values(), default=0) >= (cap := self._options.max_fruitless):
                cause = f"{cap} requests in a row brought no new item"
                self._reporter.stopped_short(walk.site, start, cause, "Raise GI_MAX_FRUITLESS to look further.")
            await walk.close()
        for catalogue in self._catalogues.values():
            catalogue.close()
