"""The sites in memory: one caller at a time on each, slow work off the event loop, and a cap on what they hold."""

import asyncio
import gc
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from scrapy_gi.crawl.options import Options
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.library import Library, Result
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.site import Site
from scrapy_gi.crawl.stores.store import Store
from scrapy_gi.wrapper.garbage_collection import WHILE_LEARNING, fewer_collections

#: The ending of the name under which a site's detail pages are sampled.
_DETAILS = "_details"
#: How many sites that hold no page keep their wrappers in memory. The others load them again from the store.
_MOST_RESTING = 200
#: Learning puts off full garbage collections, and a broad crawl is nearly always learning, so it has to ask for them.
_RUNS_BETWEEN_COLLECTIONS = 50


@dataclass(eq=False)
class _CachedSite:
    site: Site
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    is_open: bool = False
    callers: int = 0
    size: int = 0


class Sites:
    def __init__(
        self,
        store: Store,
        spider: str,
        options: Options,
        reporter: Reporter,
        deliver: Callable[[list[Result]], Awaitable[None]],
    ) -> None:
        self._store, self._spider, self._options, self._reporter = store, spider, options, reporter
        self._max_bytes, self._deliver = options.max_held_bytes, deliver
        # The sites that hold pages, and those that hold none. In both, the least recently used comes first.
        self._holding: dict[str, _CachedSite] = {}
        self._resting: dict[str, _CachedSite] = {}
        # Threads share one core, so learning runs side by side would only take more memory and starve the event loop.
        self._learning = asyncio.Lock()
        self._runs = count(1)
        self.size = 0

    @property
    def hold_pages(self) -> bool:
        return bool(self._holding)

    def of(self, page: Page) -> AbstractAsyncContextManager[Site]:
        """The page's site, for this caller alone. Detail pages are sampled apart from lists, as a site of their own."""
        is_detail = page.record is not None or page.kind == "detail"
        host = self._options.site_of(page.url)
        name = host + _DETAILS if is_detail else page.site
        if not (entry := self._holding.get(name) or self._resting.get(name)):
            options = self._options.of(host).for_details() if is_detail else self._options.of(host)
            tell = partial(self._reporter.tell, site=page.site)
            library = Library(self._store, self._spider, name, options, self._options.sample_pages, tell)
            entry = self._resting[name] = _CachedSite(Site(library, strict=self._options.strict))
        return self._use(name, entry)

    @asynccontextmanager
    async def _use(self, name: str, entry: _CachedSite) -> AsyncIterator[Site]:
        entry.callers += 1
        try:
            async with entry.lock:
                if not entry.is_open:
                    await asyncio.to_thread(entry.site.open)
                    entry.is_open = True
                yield entry.site
        finally:
            entry.callers -= 1
            if not entry.lock.locked():
                self._sort_in(name, entry)

    async def learn_if_due(self, site: Site) -> None:
        """Learn from the site's full samples, and deliver the results. The caller must be using the site."""
        if site.is_due:
            await self._deliver(await self._learned(site, final=False))

    async def answer(self, site: Site, page: Page) -> Result:
        """The page's result, learning at once if need be. The results of any other held pages are delivered."""
        if result := await asyncio.to_thread(site.place, page):
            return result
        results = {each.page: each for each in await self._learned(site, final=True)}
        answer = results.pop(page)
        await self._deliver(list(results.values()))
        return answer

    async def _learned(self, site: Site, *, final: bool) -> list[Result]:
        async with self._learning:
            if next(self._runs) % _RUNS_BETWEEN_COLLECTIONS == 0 and gc.isenabled():
                gc.collect()
            with fewer_collections(WHILE_LEARNING):
                return await asyncio.to_thread(site.learn, final=final)

    async def learn_from_held(self, *, details: bool) -> None:
        """Learn from all held list pages, or from all held detail pages, however few a site has."""
        for name in [name for name in self._holding if name.endswith(_DETAILS) == details]:
            if entry := self._holding.get(name):
                async with self._use(name, entry) as site:
                    await self._deliver(await self._learned(site, final=True))

    async def free_memory(self) -> None:
        """Get under GI_MAX_HELD_BYTES: drop the exemplars first, and then learn early from the held pages."""
        for entry in list(self._resting.values()) if self.size > self._max_bytes else ():
            if entry.size and not entry.callers and self.size > self._max_bytes:
                entry.site.forget_exemplars()
                self._measure(entry)
        while self.size > self._max_bytes and self._holding:
            name, entry = next(iter(self._holding.items()))
            async with self._use(name, entry):
                if self.size > self._max_bytes and entry.site.held:  # Another caller may have made room.
                    await self._deliver(await self._learned(entry.site, final=True))
                    entry.site.forget_exemplars()

    def _measure(self, entry: _CachedSite) -> None:
        size = sum(page.size for page in entry.site.held + entry.site.exemplars)
        self.size += size - entry.size
        entry.size = size

    def _sort_in(self, name: str, entry: _CachedSite) -> None:
        """Put the site among the holding or the resting ones, and forget the oldest of too many resting ones."""
        self._measure(entry)
        self._holding.pop(name, None)
        self._resting.pop(name, None)
        (self._holding if entry.site.held else self._resting)[name] = entry
        if len(self._resting) > _MOST_RESTING:
            oldest = next((name for name, entry in self._resting.items() if not entry.callers), name)
            if oldest != name:
                self.size -= self._resting.pop(oldest).size
