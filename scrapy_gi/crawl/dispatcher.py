"""From responses to items: each page goes to its site, and its records come out exactly once, now or later."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakSet

from scrapy import Request

from scrapy_gi.crawl.discovery.starts import ROUTE, Starts
from scrapy_gi.crawl.emit import emit, is_closing
from scrapy_gi.crawl.feeds.columns import Columns
from scrapy_gi.crawl.ids.assigner import IdAssigner
from scrapy_gi.crawl.ids.id_memory import StoredIds
from scrapy_gi.crawl.jobdir import Job
from scrapy_gi.crawl.navigation.details import Details
from scrapy_gi.crawl.navigation.fragments import framed
from scrapy_gi.crawl.navigation.paging import Paging
from scrapy_gi.crawl.navigation.scouting import Glance
from scrapy_gi.crawl.navigation.trail import trail_of
from scrapy_gi.crawl.opt_in import flaw_of
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.events import Event, failure
from scrapy_gi.crawl.sampling.learner import Learner
from scrapy_gi.crawl.sampling.library import Library, Result
from scrapy_gi.crawl.sampling.page import Page, off_the_loop_if_large
from scrapy_gi.crawl.sampling.site import Site
from scrapy_gi.crawl.sampling.site_cache import Sites
from scrapy_gi.crawl.stores import open_store
from scrapy_gi.wrapper.items import add_to_each

if TYPE_CHECKING:
    from contextlib import AbstractAsyncContextManager

    from scrapy.crawler import Crawler
    from scrapy.http import HtmlResponse, Response

    from scrapy_gi.crawl.database.tracker import Tracker
    from scrapy_gi.crawl.discovery.navigator import Navigator
    from scrapy_gi.crawl.ids.id_memory import IdClaim
    from scrapy_gi.crawl.opt_in import OptIn
    from scrapy_gi.crawl.options import Options
    from scrapy_gi.wrapper.items import Record
    from scrapy_gi.wrapper.wrapper import Wrapper

logger = logging.getLogger(__name__)

#: The ending of the name under which a site's detail pages are sampled.
_DETAILS = "_details"


class Dispatcher:
    def __init__(self, crawler: Crawler, options: Options, opt_in: OptIn) -> None:
        assert crawler.spider is not None
        self._crawler, self._options, self._opt_in = crawler, options, opt_in
        self._spider_name = crawler.spider.name
        self._store = open_store(crawler.settings)
        columns = Columns(crawler.settings, options)
        self._convert = columns.item
        self.reporter = Reporter(crawler, options)
        self._sites = Sites(options.max_held_bytes, self._deliver)
        self._job = Job(crawler.settings.get("JOBDIR"))
        self._details = Details(crawler, self._take_detail, self._job)
        self._paging = Paging(options, self.reporter)
        self._starts = Starts(options, opt_in)
        self._navigator: Navigator | None = None
        #: Whether a spider that follows its own rules wants each item once, as navigation gives it.
        self._merges = opt_in.has_rules and opt_in.is_automatic and bool(options.follow_details or options.navigate)
        #: The requests whose records a callback has asked for. Those records are the callback's to yield.
        self._extracted: WeakSet[Request] = WeakSet()
        self._tracker = _tracker_of(crawler, options, columns)
        memory = self._tracker.listings if self._tracker else StoredIds(self._store, self._spider_name)
        self._ids = IdAssigner(memory, crawler.settings.get("JOBDIR"))
        if self._tracker:
            self._paging.endings.listeners.append(self._tracker.coverage.reached)

    def expect(self, request: Request) -> None:
        """Note a start request."""
        self._paging.expect(request)
        self._starts.expect(request.url)
        if self._tracker:
            self._tracker.coverage.expect(trail_of(request))
        if request.callback is None:
            self.reporter.expect(self._options.site_of(request.url))

    def pass_over(self, response: Response, flaw: str) -> None:
        """Note a response that is no page to take."""
        self.reporter.unusable(self._site_of(response), response, flaw)
        assert response.request is not None
        self.miss(response.request, flaw, response.status)

    def miss(self, request: Request, cause: str, status: int = 0) -> None:
        """Note a request that has brought no page."""
        if status or not is_closing(self._crawler):  # Closing cancels downloads.
            self._crawl(self._paging.missed(request, cause, status), request)

    def _site_of(self, response: Response) -> str:
        site = self._options.site_of(response.url)
        if redirects := response.meta.get("redirect_urls"):
            self.reporter.redirected(self._options.site_of(redirects[0]), site)
        return site

    async def take(self, response: Response) -> AsyncIterator[Any]:
        """The page's next-page request and items. If it has to be held, its items are sent on later instead."""
        assert response.request is not None
        if response.request in self._extracted:
            return
        page = self._page_of(response)
        if await off_the_loop_if_large(page, self._starts.navigates_at_once):
            self._navigation().begin(page)
            return
        if ROUTE in response.meta and not await self._navigation().admit(page):
            return
        await self._details.room()
        async with self._site_for(page) as site:
            self._starts.watch(page, site)
            result = await off_the_loop_if_large(page, site.read) or await asyncio.to_thread(site.place, page)
            glance = self._glance_at(result) if result else None
            records = await self._new_records(page, glance) if glance else []
            request = await self._next_request(site, page, result, glance)
            items = self._ready_items(page, glance, records) if glance else []
            self._put_away(site, page, result, request)
            is_due = site.is_due
        self.reporter.publish()
        if request:
            yield request
        for item in items:
            yield item
        if is_due:
            async with self._site_for(page) as site:
                await self._sites.learn(site, final=False)
        await self._sites.relieve()

    async def extract(self, response: Response) -> list[Any]:
        """The page's items, for a callback that waits for them. The page is never held, and no link is followed."""
        assert response.request is not None
        self._extracted.add(response.request)
        if flaw := flaw_of(response):
            self.reporter.expect(self._site_of(response))
            self.pass_over(response, flaw)
            return []
        page = self._page_of(response)
        page.is_awaited = True
        async with self._site_for(page) as site:
            result = await off_the_loop_if_large(page, site.read) or await self._sites.answer(site, page)
            records = result.records
            if records and result.template:
                add_to_each(records, page.fields)
                records = [claim.record for claim in await self._identify(page, records, result.template.wrapper)]
            if page in site.exemplars:
                page.shed()
        self.reporter.count("pages/extracted" if records else "pages/without_records")
        self.reporter.publish()
        await self._sites.relieve()
        return self._items(page, records)

    @property
    def is_busy(self) -> bool:
        is_navigating = self._navigator and self._navigator.is_busy
        has_news = self._tracker and self._tracker.coverage.has_news
        return bool(self._sites.holding or self._details.is_busy or is_navigating or has_news)

    async def settle(self) -> None:
        """Let out all that is held, unless navigation has more to request first."""
        await self._settle_sites()
        while self._navigator and self._navigator.is_busy:
            if await self._navigator.advance():
                return
            await self._settle_sites()
        for page, records in self._details.unparked(all_of_them=True):
            await emit(self._crawler, self._unparked_items(page, records), page.response)
        if self._tracker:
            await self._tracker.conclude()
        self.reporter.publish()

    async def _settle_sites(self) -> None:
        """Lists come first, as their records add to the samples of detail pages."""
        for are_details in (False, True):
            await self._details.finish()
            for name in self._sites.holding:
                if name.endswith(_DETAILS) == are_details:
                    await self._sites.settle(name)

    async def resume(self) -> None:
        """Take up the pages that an earlier run of the job has left."""
        kept = list(self._job.kept_pages())
        places = {(page.trail.list_id, page.trail.number) for page, _, _ in kept}
        for page, _, _ in kept:
            if page.record is not None:
                self._details.restore(page.record)
        for page, onward, waiting in kept:
            if waiting:
                await emit(self._crawler, self._items(page, self._details.follow(page, waiting)), page.response)
                self._release(page)
                continue
            self.reporter.count_page(page)
            if ROUTE in page.response.meta and page.record is None and not await self._navigation().admit(page):
                self._release(page)
                continue
            await self._offer(page)
            if onward and (page.trail.list_id, page.trail.number + 1) not in places:
                self._crawler.engine.crawl(onward.replace(dont_filter=True))

    async def close(self) -> None:
        await self.settle()
        await self._ids.close()
        if self._navigator:
            await self._navigator.close()
        if waiting := self._job.records_waiting:
            logger.info(f"{waiting:,} records wait in the JOBDIR for their detail pages, until the job is resumed")

    def summarise(self, *, finished: bool) -> None:
        self._paging.endings.close(is_finished=finished)
        self.reporter.summarise(finished=finished)

    def _navigation(self) -> Navigator:
        if self._navigator is None:
            from scrapy_gi.crawl.discovery.navigator import Navigator  # Other crawls start sooner without it.

            self._navigator = Navigator(self._crawler, self._options, self._store, self.reporter, self._take_kept)
        return self._navigator

    async def _take_kept(self, response: Response) -> None:
        """Take a page that navigation has fetched and put aside."""
        outputs = [output async for output in self.take(response)]
        for request in (each for each in outputs if isinstance(each, Request)):
            self._crawl(request, response.request)
        await emit(self._crawler, [each for each in outputs if not isinstance(each, Request)], response)

    def _glance_at(self, result: Result) -> Glance:
        if self._starts.is_hub(result):
            self._navigation().begin(result.page, section=[record["url"] for record in result.records])
            return Glance([])
        if ROUTE in result.page.response.meta:
            result = self._navigation().sift(result)
        if result.template is None:
            return Glance([])
        return Glance(result.records, result.template.wrapper, result.template.profile.records_per_page, result.nodes)

    def _page_of(self, response: Response) -> Page:
        assert response.request is not None
        site, trail = self._site_of(response), trail_of(response.request)
        page = Page(framed(cast("HtmlResponse", response), trail.frame), site, trail)
        page.selector = self._options.of(site).next_link
        if isinstance(fields := response.meta.get("gi_fields") or {}, Mapping):
            page.fields = {str(name): value for name, value in fields.items()}
        else:
            self.reporter.tell(
                Event("error", f"meta['gi_fields'] of {page.url} must be a dict, not {fields!r}", [page])
            )
        self.reporter.count_page(page)
        return page

    def _site_for(self, page: Page) -> AbstractAsyncContextManager[Site]:
        """The sampler that the page belongs to. Only one caller at a time can use it."""
        is_detail = page.record is not None or page.kind == "detail"
        name = self._options.site_of(page.url) + _DETAILS if is_detail else page.site

        def create() -> Site:
            options = self._options.of(self._options.site_of(page.url))
            options = options.for_details() if is_detail else options
            tell = partial(self.reporter.tell, site=page.site)
            library = Library(self._store, self._spider_name, name, options, self._options.sample_pages, tell)
            return Site(Learner(library, strict=self._options.strict))

        return self._sites.use(name, create)

    def _put_away(self, site: Site, page: Page, result: Result | None, onward: Request | None = None) -> None:
        if result is None:
            self.reporter.count("pages/held")
        if result is None or self._details.is_waiting(page):
            self._job.keep(page, onward)
        if result is None or page in site.exemplars:
            page.shed()

    def _release(self, page: Page) -> None:
        if not self._details.is_waiting(page):
            self._job.release(page)

    async def _next_request(
        self, site: Site, page: Page, result: Result | None, glance: Glance | None
    ) -> Request | None:
        assert page.response.request is not None
        request = None
        if not self._opt_in.follows(page.response.request):
            page.is_left_to_spider = self._options.follow_pagination is None
        elif not (page.is_dead_end or page.kind == "detail"):
            request = await self._go_on(site, page, result, glance)
        if glance:
            request = request or await self._note_ending(page, glance)
        is_barred = request and ROUTE in page.response.meta and not self._navigation().may_follow(page, request)
        return None if is_barred else request

    async def _go_on(self, site: Site, page: Page, result: Result | None, glance: Glance | None) -> Request | None:
        """The request for the page after this one."""
        try:
            if result and result.failed:
                return await asyncio.to_thread(self._paging.refused, page)
            is_barren = result is None and site.is_barren(page)
            return await self._paging.next_request(page, glance, is_barren=is_barren)
        except Exception as error:
            self.reporter.tell(failure(page, error))
            return None

    async def _note_ending(self, page: Page, glance: Glance) -> Request | None:
        """Note how the list stands, if this is as far as we follow it. That may still lead to a request."""
        try:
            if page.is_left_to_spider and glance.is_list:
                await self._paging.watch(page, glance)
            return await self._paging.delivered(page, glance) if page.is_last else None
        except Exception as error:
            self.reporter.tell(failure(page, error))
            return None

    def _crawl(self, request: Request | None, source: Request | None) -> None:
        """Schedule a next-page request that no callback's output can carry."""
        if request and source and not is_closing(self._crawler):
            request.meta["depth"] = source.meta.get("depth", 0) + 1
            if not 0 < self._crawler.settings.getint("DEPTH_LIMIT") < request.meta["depth"]:
                self._crawler.engine.crawl(request)

    async def _offer(self, page: Page) -> None:
        """Take a page that no callback has seen."""
        async with self._site_for(page) as site:
            result = await off_the_loop_if_large(page, site.read) or await asyncio.to_thread(site.place, page)
            await self._deliver([result] if result else [])
            self._put_away(site, page, result)
            if site.is_due:
                await self._sites.learn(site, final=False)
        await self._sites.relieve()

    async def _take_detail(self, record: Record, listing: Page, detail: Page | None) -> None:
        if detail is None:
            self.reporter.count("details/failed")
            await emit(self._crawler, self._items(listing, [record]), listing.response)
        else:
            if ROUTE in detail.response.meta:
                self._navigation().note_links(detail)
            await self._offer(detail)

    async def _deliver(self, results: list[Result]) -> None:
        """Send out the items of pages that no callback's output can carry."""
        self.reporter.publish()
        for result in results:
            page = result.page
            if page.record is not None:
                merged = self._details.merged(page, result.records)
                self.reporter.count("details/merged" if merged else "details/failed")
                items = self._items(page, [merged or page.record])
            else:
                glance = self._glance_at(result)
                records = await self._new_records(page, glance)
                self._crawl(await self._note_ending(page, glance), page.response.request)
                items = self._ready_items(page, glance, records)
            await emit(self._crawler, items, page.response)
            self._release(page)
            page.shed()
            await asyncio.sleep(0)  # Pipelines that never wait would keep the event loop for the whole sample.
        self.reporter.publish()

    async def _new_records(self, page: Page, glance: Glance) -> list[Record]:
        """The page's records that have not come out before, with their ids and `gi_fields`."""
        if not glance.records or glance.wrapper is None:
            self.reporter.count("pages/without_records")
            if self._tracker:
                self._tracker.coverage.read_blank(page.trail)
            return []
        records = glance.records if self._paging.admit(page, glance) else []
        if records and (self._merges or ROUTE in page.response.meta):
            records = self._navigation().unseen(page, records, is_list=glance.is_list)
        if records:
            add_to_each(records, page.fields)
            claims = await self._identify(page, records, glance.wrapper)
            records = [claim.record for claim in claims if not claim.is_repeat]
        elif self._tracker:
            self._tracker.coverage.read_again(page.trail)
        glance.has_news = bool(records)
        if len(records) < len(glance.records):
            self.reporter.count("records/repeated", len(glance.records) - len(records))
        if records:
            self.reporter.count("pages/extracted")
        else:
            self.reporter.repeated(page)
        return records

    async def _identify(self, page: Page, records: list[Record], wrapper: Wrapper) -> list[IdClaim]:
        claims = await self._ids.assign(page, records, wrapper)
        if self._tracker:
            await self._tracker.note(page, wrapper, claims)
        return claims

    def _ready_items(self, page: Page, glance: Glance, records: list[Record]) -> list[Any]:
        """The items of the records that don't have to wait for another page."""
        if not (records and (self._options.follow_details or (self._merges and not glance.is_list))):
            return self._items(page, records)
        if glance.is_list:
            if self._tracker:
                records, unchanged = self._tracker.split_for_details(records)
                self._details.skip(unchanged)
                self.reporter.count_unchecked(page, unchanged)
            may_fetch = partial(self._navigation().may_fetch, page) if ROUTE in page.response.meta else None
            return self._items(page, self._details.follow(page, records, may_fetch))
        self._details.park(page, records)
        return [item for parked in self._details.unparked(all_of_them=False) for item in self._unparked_items(*parked)]

    def _unparked_items(self, page: Page, records: list[Record]) -> list[Any]:
        return self._items(page, self._navigation().unlisted(page, records) if self._merges else records)

    def _items(self, page: Page, records: list[Record]) -> list[Any]:
        items, records = [], self.reporter.count_records(page, records)
        for record in self._tracker.select(page, records) if self._tracker else records:
            try:
                items.append(self._convert(record, page.site))
            except Exception as error:
                self.reporter.tell(failure(page, error))
        return items


def _tracker_of(crawler: Crawler, options: Options, columns: Columns) -> Tracker | None:
    if not crawler.settings.get("GI_DATABASE"):
        return None
    from scrapy_gi.crawl.database.tracker import Tracker  # Other crawls start sooner without it.

    return Tracker.of(crawler, options, columns)
