"""Taking a crawl's pages. Each goes to its site, and its records come out exactly once, now or later."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakSet

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from scrapy_gi.crawl.discovery.starts import ROUTE, Starts
from scrapy_gi.crawl.emit import emit
from scrapy_gi.crawl.item_maker import ItemMaker
from scrapy_gi.crawl.jobdir import Job
from scrapy_gi.crawl.navigation.details import Details
from scrapy_gi.crawl.navigation.fragments import framed
from scrapy_gi.crawl.navigation.scouting import Glance
from scrapy_gi.crawl.navigation.trail import trail_of
from scrapy_gi.crawl.next_pages import NextPages
from scrapy_gi.crawl.opt_in import OptIn, flaw_of
from scrapy_gi.crawl.options import Options
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.events import Event
from scrapy_gi.crawl.sampling.library import Result
from scrapy_gi.crawl.sampling.page import Page, off_the_loop_if_large
from scrapy_gi.crawl.sampling.site import Site
from scrapy_gi.crawl.sampling.site_cache import Sites
from scrapy_gi.crawl.stores import open_store
from scrapy_gi.wrapper.items import Record

if TYPE_CHECKING:
    from scrapy_gi.crawl.discovery.navigator import Navigator

logger = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, crawler: Crawler, options: Options, opt_in: OptIn) -> None:
        assert crawler.spider is not None
        self._crawler, self._options = crawler, options
        self._store = open_store(crawler.settings)
        self.reporter = Reporter(crawler, options)
        self._sites = Sites(self._store, crawler.spider.name, options, self.reporter, self._deliver)
        self._job = Job(crawler.settings.get("JOBDIR"))
        self._details = Details(crawler, self._take_detail, self._job)
        self._starts = Starts(options, opt_in)
        self._navigator: Navigator | None = None
        self._next = NextPages(crawler, options, opt_in, self.reporter, self._navigation)
        self._maker = ItemMaker(crawler, options, opt_in, self._store, self.reporter, self._details, self._navigation)
        self._paging, self._tracker = self._next.paging, self._maker.tracker
        self.note_failure = self._next.note_failure
        #: The requests whose records a callback has asked for. Those records are the callback's to yield.
        self._extracted: WeakSet[Request] = WeakSet()
        if self._tracker:
            self._paging.endings.listeners.append(self._tracker.note_ending)

    def expect(self, request: Request) -> None:
        """Note a start request."""
        self._paging.expect(request)
        self._starts.expect(request.url)
        if self._tracker:
            self._tracker.coverage.expect(trail_of(request))
        if request.callback is None:
            self.reporter.expect(self._options.site_of(request.url))

    def await_page(self, url: str) -> None:
        """Note a request that a spider's own rules have made. A list's record may wait for that page."""
        self._details.waiting.requested[url] = None

    def note_unusable(self, response: Response, flaw: str) -> None:
        """Note a response that can't be read, such as an error page."""
        self.reporter.unusable(self._site_of(response), response, flaw)
        assert response.request is not None
        self.note_failure(response.request, flaw, response.status)

    def _site_of(self, response: Response) -> str:
        site = self._options.site_of(response.url)
        if redirects := response.meta.get("redirect_urls"):
            self.reporter.redirected(self._options.site_of(redirects[0]), site)
        return site

    async def take(self, response: Response, *, yields_items: bool) -> AsyncIterator[Any]:
        """Yields the page's next-page request. Its items are yielded too, or else sent to the pipelines from here.

        The items of a page that has to be held are always sent later.
        """
        assert response.request is not None
        if response.request in self._extracted:
            return
        page = self._page_of(response)
        await _let_other_pages_catch_up()
        if await off_the_loop_if_large(page, self._starts.navigates_at_once):
            await off_the_loop_if_large(page, lambda _: page.document)
            self._navigation().begin(page)
            return
        if self._navigator:
            self._navigator.adopt(page)
        if ROUTE in response.meta and not await self._navigation().admit(page):
            return
        await self._details.room()
        request, items, is_due = await self._read(page)
        if not self._navigator:  # Navigation may yet read the page's links.
            page.free_tree()
        await _let_other_pages_catch_up()
        self.reporter.publish()
        if request:
            yield request
        if yields_items:
            for item in items:
                yield item
        else:
            await emit(self._crawler, items, response)
        if is_due:
            async with self._sites.of(page) as site:
                await self._sites.learn_if_due(site)
        await self._sites.free_memory()

    async def _read(self, page: Page) -> tuple[Request | None, list[Any], bool]:
        """The page's next-page request and items, and whether its site is now due to learn."""
        async with self._sites.of(page) as site:
            await self._sites.learn_if_due(site)  # Otherwise all pages that have queued for the site would be held too.
            self._starts.watch(page, site)
            result = await _read_or_hold(site, page)
            glance = await self._glance_at(result) if result else None
            records = await self._new_records(page, glance) if glance else []
            has_failed, is_barren = bool(result and result.failed), result is None and site.is_barren(page)
            request = await self._next.request(page, glance, has_failed=has_failed, is_barren=is_barren)
            items = self._maker.ready_items(page, glance, records) if glance else []
            self._keep_if_needed(site, page, result, request)
            return request, items, site.is_due

    async def extract(self, response: Response) -> list[Any]:
        """The page's items, for a callback that waits for them. The page is never held, and no link is followed."""
        assert response.request is not None
        self._extracted.add(response.request)
        if flaw := flaw_of(response):
            self.reporter.expect(self._site_of(response))
            self.note_unusable(response, flaw)
            return []
        page = self._page_of(response)
        page.is_awaited = True
        async with self._sites.of(page) as site:
            result = await off_the_loop_if_large(page, site.read) or await self._sites.answer(site, page)
            records = result.records
            if records and result.template:
                await self._maker.identify(page, records, result.template.wrapper)
                if self._tracker:  # It has to know where the list ends, to say what is gone.
                    page.is_left_to_spider = True
                    await self._next.note_ending(page, Glance(records, result.template.wrapper))
            elif self._tracker:
                await self._tracker.note_blank(page)
            if page in site.exemplars:
                page.shed()
        self.reporter.count("pages/extracted" if records else "pages/without_records")
        self.reporter.publish()
        await self._sites.free_memory()
        return self._maker.items(page, records)

    @property
    def is_busy(self) -> bool:
        is_navigating = self._navigator and self._navigator.is_busy
        has_news = self._tracker and self._tracker.coverage.has_news
        return bool(self._sites.hold_pages or self._details.is_busy or is_navigating or has_news)

    async def settle(self) -> None:
        """Send out the records of all held pages, unless navigation has more to request first."""
        await self._learn_from_held()
        while self._navigator and self._navigator.is_busy:
            if await self._navigator.advance():
                return
            await self._learn_from_held()
        for page, items in self._maker.overdue_items(all_of_them=True):
            await emit(self._crawler, items, page.response)
        if self._tracker:
            await self._tracker.conclude()
        self.reporter.publish()

    async def _learn_from_held(self) -> None:
        """Lists come first, as their records add to the samples of detail pages."""
        for are_details in (False, True):
            await self._details.finish()
            await self._sites.learn_from_held(details=are_details)

    async def resume(self) -> None:
        """Take up the pages that an earlier run of the job has left."""
        kept = self._job.kept_pages()
        for page, _, _ in kept:
            if page.record is not None:
                self._details.restore(page.record)
        for page, onward, waiting in kept:
            if waiting:
                await self._emit(page, self._details.follow(page, waiting))
                self._release(page)
                continue
            self.reporter.count_page(page)
            if ROUTE in page.response.meta and page.record is None and not await self._navigation().admit(page):
                self._release(page)
                continue
            await self._take_directly(page)
            if onward:
                self._crawler.engine.crawl(onward.replace(dont_filter=True))

    async def close(self) -> None:
        await self.settle()
        await self._maker.close()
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

            self._navigator = Navigator(
                self._crawler, self._options, self._store, self.reporter, self._take_from_navigation
            )
        return self._navigator

    async def _take_from_navigation(self, response: Response) -> None:
        """Take a page that navigation has fetched and put aside."""
        async for request in self.take(response, yields_items=False):
            self._next.schedule(request, response.request)

    async def _glance_at(self, result: Result) -> Glance:
        if self._starts.is_hub(result):
            self._navigation().begin(result.page, section=[record["url"] for record in result.records])
            return Glance([])
        if ROUTE in result.page.response.meta:
            result = await self._navigation().sift(result)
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

    def _keep_if_needed(self, site: Site, page: Page, result: Result | None, onward: Request | None = None) -> None:
        """Save the page in the JOBDIR if its records are not out yet, and free its tree if it stays in memory."""
        if result is None:
            self.reporter.count("pages/held")
        if result is None or self._details.is_waiting(page):
            self._job.keep(page, onward)
        if result is None or page in site.exemplars:
            page.shed()

    def _release(self, page: Page) -> None:
        if not self._details.is_waiting(page):
            self._job.release(page)

    async def _take_directly(self, page: Page) -> None:
        """Take a page that didn't come through the spider middleware: a detail page, or one from the JOBDIR."""
        async with self._sites.of(page) as site:
            result = await _read_or_hold(site, page)
            await self._deliver([result] if result else [])
            self._keep_if_needed(site, page, result)
            await self._sites.learn_if_due(site)
        await self._sites.free_memory()

    async def _take_detail(self, record: Record, listing: Page, detail: Page | None) -> None:
        if detail is None:
            self.reporter.count("details/failed")
            await self._emit(listing, [record])
        else:
            if ROUTE in detail.response.meta:
                await self._navigation().note_links(detail)
            await self._take_directly(detail)

    async def _deliver(self, results: list[Result]) -> None:
        """Send these pages' items straight to the pipelines, as there is no callback's output to add them to."""
        self.reporter.publish()
        for result in results:
            page = result.page
            if page.record is not None:
                items = self._maker.merged_items(page, result.records)
            else:
                glance = await self._glance_at(result)
                records = await self._new_records(page, glance)
                self._next.schedule(await self._next.note_ending(page, glance), page.response.request)
                items = self._maker.ready_items(page, glance, records)
            await emit(self._crawler, items, page.response)
            self._release(page)
            page.shed()
            await asyncio.sleep(0)  # Pipelines that never wait would keep the event loop for the whole sample.
        self.reporter.publish()

    async def _new_records(self, page: Page, glance: Glance) -> list[Record]:
        is_repeated_page = bool(glance.records) and not self._paging.admit(page, glance)
        return await self._maker.new_records(page, glance, is_repeated_page=is_repeated_page)

    async def _emit(self, page: Page, records: list[Record]) -> None:
        await emit(self._crawler, self._maker.items(page, records), page.response)


async def _let_other_pages_catch_up() -> None:
    """Parsing pushes all else out of the processor's cache. So waiting pages take the steps around it together."""
    await asyncio.sleep(0)


async def _read_or_hold(site: Site, page: Page) -> Result | None:
    return await off_the_loop_if_large(page, site.read) or await asyncio.to_thread(site.place, page)
