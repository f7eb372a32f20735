"""From responses to items: each page goes to its site, and its records come out exactly once, now or later."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakSet

from scrapy_gi.crawl.emit import emit
from scrapy_gi.crawl.feeds.columns import Columns
from scrapy_gi.crawl.ids.assigner import IdAssigner
from scrapy_gi.crawl.ids.id_memory import StoredIds
from scrapy_gi.crawl.jobdir import Job
from scrapy_gi.crawl.navigation import paging
from scrapy_gi.crawl.navigation.details import Details, merge
from scrapy_gi.crawl.navigation.duplicates import Recent, Repeats, Sighting, digests
from scrapy_gi.crawl.opt_in import flaw_of
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.events import Event, failure
from scrapy_gi.crawl.sampling.learner import Learner
from scrapy_gi.crawl.sampling.library import Library, Result
from scrapy_gi.crawl.sampling.page import Page, Trail
from scrapy_gi.crawl.sampling.site import Site
from scrapy_gi.crawl.sampling.site_cache import Sites
from scrapy_gi.crawl.stores import open_store

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import HtmlResponse, Response

    from scrapy_gi.crawl.opt_in import OptIn
    from scrapy_gi.crawl.options import Options
    from scrapy_gi.wrapper.items import Record

#: Reading a page up to this many bytes takes less time than handing it to a thread is worth.
_LARGE_PAGE = 500_000
_DETAILS = "_details"
_Outcome = TypeVar("_Outcome")


async def _off_the_loop_if_large(page: Page, work: Callable[[Page], _Outcome]) -> _Outcome:
    return work(page) if len(page.response.body) < _LARGE_PAGE else await asyncio.to_thread(work, page)


class Dispatcher:
    def __init__(self, crawler: Crawler, options: Options, opt_in: OptIn) -> None:
        assert crawler.spider is not None
        self._crawler, self._options, self._opt_in = crawler, options, opt_in
        self._spider_name = crawler.spider.name
        self._store = open_store(crawler.settings)
        self._convert = Columns(crawler.settings, options).item
        self.reporter = Reporter(crawler, options)
        self._sites = Sites(options.max_held_bytes, self._deliver)
        self._job = Job(crawler.settings.get("JOBDIR"))
        self._details = Details(crawler, self._take_detail, self._job.release)
        self._repeats = Repeats()
        #: The requests whose records a callback has asked for. Those records are the callback's to yield.
        self._extracted: WeakSet[Request] = WeakSet()
        self._ids = IdAssigner(StoredIds(self._store, self._spider_name), crawler.settings.get("JOBDIR"))
        #: Start URLs skip the duplicate filter, which so can't keep a next-page link from fetching them again.
        self._start_urls: Recent[str, None] = Recent()

    def expect(self, request: Request) -> None:
        """Note a start request."""
        if request.method == "GET":
            self._start_urls[request.url] = None
        if request.callback is None:
            self.reporter.expect(self._options.site_of(request.url))

    def pass_over(self, response: Response, flaw: str) -> None:
        """Note a response that is no page to take."""
        self.reporter.unusable(self._site_of(response), response, flaw, paging.trail_of(response))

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
        name = self._site_of(response)
        options = self._options.of(name)
        page = Page(cast("HtmlResponse", response), name, paging.trail_of(response), selector=options.next_link)
        page.fields = self._fields_of(page)
        self.reporter.count_page(page)
        await self._details.room()
        async with self._sites.use(name, partial(self._create_site, name, page)) as site:
            follows = self._opt_in.follows(response.request)
            result = await _off_the_loop_if_large(page, site.read) or await asyncio.to_thread(site.place, page)
            url = await self._next_url(page) if follows and not (result and result.failed) else None
            sighting, items = await self._sift(result) if result else (None, [])
            is_barren = not result.records if result else site.is_barren(page)
            request = self._request_next(url, page, response, sighting, is_barren=is_barren) if url else None
            self._put_away(site, page, result, request)
            is_due = site.is_due
        self.reporter.publish()
        if request:
            yield request
        for item in items:
            yield item
        if is_due:
            async with self._sites.use(name, partial(self._create_site, name, page)) as site:
                await self._sites.learn(site, final=False)
        await self._sites.relieve()

    async def extract(self, response: Response) -> list[Any]:
        """The page's items, for a callback that waits for them. The page is never held, and no link is followed."""
        assert response.request is not None
        self._extracted.add(response.request)
        name = self._site_of(response)
        if flaw := flaw_of(response):
            self.reporter.expect(name)
            self.pass_over(response, flaw)
            return []
        page = Page(cast("HtmlResponse", response), name, paging.trail_of(response), is_awaited=True)
        page.fields = self._fields_of(page)
        self.reporter.count_page(page)
        async with self._sites.use(name, partial(self._create_site, name, page)) as site:
            result = await _off_the_loop_if_large(page, site.read) or await self._sites.answer(site, page)
            records = result.records
            if records and result.template:
                for record in records:
                    record.update(page.fields)
                records = [claim.record for claim in await self._ids.assign(page, records, result.template.wrapper)]
            if page in site.exemplars:
                page.shed()
        self.reporter.count("pages/extracted" if records else "pages/without_records")
        self.reporter.publish()
        await self._sites.relieve()
        return self._items(page, records)

    @property
    def is_busy(self) -> bool:
        return bool(self._sites.holding) or self._details.is_busy

    async def settle(self) -> None:
        """Let out all that is held. Lists come first, as their records add to the samples of detail pages."""
        for are_details in (False, True):
            await self._details.finish()
            for name in self._sites.holding:
                if name.endswith(_DETAILS) == are_details:
                    await self._sites.settle(name)
        for page, records in self._details.strays(all_of_them=True):
            await emit(self._crawler, self._items(page, records), page.response)
        self.reporter.publish()

    async def resume(self) -> None:
        self._repeats.starts.update(self._job.load_starts())
        held = list(self._job.held_pages())
        urls = {page.url for page, _ in held}
        for page, _ in held:
            if page.record is not None:
                self._details.restore(page.record)
        for page, onward in held:
            self.reporter.count_page(page)
            await self._offer(page)
            if onward and onward.url not in urls:
                self._crawler.engine.crawl(onward.replace(dont_filter=True))

    async def close(self) -> None:
        await self.settle()
        self._job.save_starts(self._repeats.starts)
        await self._ids.close()

    def _fields_of(self, page: Page) -> dict[str, Any]:
        fields = page.response.meta.get("gi_fields") or {}
        if isinstance(fields, Mapping):
            return {str(name): value for name, value in fields.items()}
        self.reporter.tell(Event("error", f"meta['gi_fields'] of {page.url} must be a dict, not {fields!r}", [page]))
        return {}

    def _create_site(self, name: str, page: Page) -> Site:
        options = self._options.of(self._options.site_of(page.url))
        if page.record is not None:
            options = options.for_details()
        tell = partial(self.reporter.tell, site=page.site)
        library = Library(self._store, self._spider_name, name, options, self._options.sample_pages, tell)
        return Site(Learner(library, strict=self._options.strict))

    def _put_away(self, site: Site, page: Page, result: Result | None, onward: Request | None = None) -> None:
        if result is None:
            self.reporter.count("pages/held")
        if result is None or self._details.is_waiting(page):
            self._job.keep(page, onward)
        if result is None or page in site.exemplars:
            page.shed()

    async def _next_url(self, page: Page) -> str | None:
        try:
            url = await _off_the_loop_if_large(page, partial(paging.next_url, options=self._options.of(page.site)))
        except Exception as error:
            self.reporter.tell(failure(page, error))
            return None
        page.is_last = url is None
        return url

    def _request_next(
        self, url: str, page: Page, response: Response, sighting: Sighting | None, *, is_barren: bool
    ) -> Request | None:
        trail = paging.onward(page.trail, sighting)
        if sighting and sighting.is_loop:
            return None
        if trail.fruitless >= paging.MOST_FRUITLESS and (sighting or is_barren):
            self.reporter.gave_up(page, trail.fruitless, had_records=sighting is not None)
            return None
        request = paging.request_for(url, response, trail)
        if request.url in self._start_urls:
            self.reporter.lists_overlap(page.site)
            return None
        self.reporter.count("pagination/followed")
        return request

    async def _offer(self, page: Page) -> None:
        """Take a page that no callback has seen."""
        name = page.site if page.record is None else self._options.site_of(page.url) + _DETAILS
        async with self._sites.use(name, partial(self._create_site, name, page)) as site:
            result = await _off_the_loop_if_large(page, site.read) or await asyncio.to_thread(site.place, page)
            await self._deliver([result] if result else [])
            self._put_away(site, page, result)
            if site.is_due:
                await self._sites.learn(site, final=False)
        await self._sites.relieve()

    async def _take_detail(self, record: Record, listing: Page, response: HtmlResponse | None) -> None:
        if response is None:
            self.reporter.count("details/failed")
            await emit(self._crawler, self._items(listing, [record]), listing.response)
        else:
            await self._offer(Page(response, listing.site, Trail(response.url), record=record))

    async def _deliver(self, results: list[Result]) -> None:
        self.reporter.publish()
        for result in results:
            _, items = await self._sift(result)
            await emit(self._crawler, items, result.page.response)
            if not self._details.is_waiting(result.page):
                self._job.release(result.page)
            result.page.shed()
            await asyncio.sleep(0)  # pipelines that never wait would keep the event loop for the whole sample
        self.reporter.publish()

    async def _sift(self, result: Result) -> tuple[Sighting | None, list[Any]]:
        """What is known of the page's records, and the items that are ready to go out."""
        page, records = result.page, result.records
        if page.record is not None:
            self.reporter.count("details/merged" if records else "details/failed")
            return None, self._items(page, [merge(page.record, records[0]) if records else page.record])
        if not records or result.template is None:
            self.reporter.count("pages/without_records")
            return None, []
        is_list = result.template.wrapper.kind == "list"
        sighting = self._repeats.sight(page, *await _off_the_loop_if_large(page, partial(digests, records=records)))
        if sighting.is_repeat:
            self.reporter.repeated(page)
            return sighting, []
        self.reporter.count("pages/extracted")
        if is_list and page.is_last:
            earlier = (page.trail.number - 1) * result.template.profile.records_per_page
            await self.reporter.list_ended(page, earlier + len(records))
        for record in records if page.fields else ():
            record.update(page.fields)
        claims = await self._ids.assign(page, records, result.template.wrapper)
        records = [claim.record for claim in claims if not claim.is_repeat]
        if len(records) < len(claims):
            self.reporter.count("records/repeated", len(claims) - len(records))
            if not records:
                self.reporter.repeated(page)
        if not self._options.follow_details:
            return sighting, self._items(page, records)
        if is_list:
            return sighting, self._items(page, self._details.follow(page, records))
        self._details.park(page, records)
        return sighting, [item for stray in self._details.strays(all_of_them=False) for item in self._items(*stray)]

    def _items(self, page: Page, records: list[Record]) -> list[Any]:
        items = []
        for record in self.reporter.count_records(page, records):
            try:
                items.append(self._convert(record, page.site))
            except Exception as error:
                self.reporter.tell(failure(page, error))
        return items
