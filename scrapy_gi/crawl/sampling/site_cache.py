"""The sites in memory: one caller at a time on each, slow work off the event loop, and a cap on what they hold."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scrapy_gi.wrapper.garbage_collection import WHILE_LEARNING, fewer_collections

if TYPE_CHECKING:
    from scrapy_gi.crawl.sampling.library import Result
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.crawl.sampling.site import Site

#: How many sites that hold no page keep their wrappers in memory. The others load them again from the store.
_MOST_RESTING = 200


@dataclass(eq=False)
class _CachedSite:
    site: Site
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    is_open: bool = False
    callers: int = 0
    size: int = 0


class Sites:
    def __init__(self, max_bytes: int, deliver: Callable[[list[Result]], Awaitable[None]]) -> None:
        self._max_bytes = max_bytes
        self._deliver = deliver
        # The sites that hold pages, and those that hold none. In both, the least recently used comes first.
        self._holding: dict[str, _CachedSite] = {}
        self._resting: dict[str, _CachedSite] = {}
        # Threads share one core, so learning runs side by side would only take more memory and starve the event loop.
        self._learning = asyncio.Lock()
        self.size = 0

    @property
    def holding(self) -> list[str]:
        return list(self._holding)

    @asynccontextmanager
    async def use(self, name: str, create: Callable[[], Site]) -> AsyncIterator[Site]:
        """The site, for this caller alone. Its wrappers are loaded on first use."""
        entry = (
            self._holding.get(name) or self._resting.get(name) or self._resting.setdefault(name, _CachedSite(create()))
        )
        async with self._use(name, entry):
            yield entry.site

    @asynccontextmanager
    async def _use(self, name: str, entry: _CachedSite) -> AsyncIterator[None]:
        entry.callers += 1
        try:
            async with entry.lock:
                if not entry.is_open:
                    await asyncio.to_thread(entry.site.open)
                    entry.is_open = True
                yield
        finally:
            entry.callers -= 1
            if not entry.lock.locked():
                self._file(name, entry)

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
            with fewer_collections(WHILE_LEARNING):
                return await asyncio.to_thread(site.learn, final=final)

    async def settle(self, name: str) -> None:
        """Learn from whatever the site holds."""
        if entry := self._holding.get(name):
            async with self._use(name, entry):
                await self._deliver(await self._learned(entry.site, final=True))

    async def relieve(self) -> None:
        """Get back under the cap: drop exemplars first, and then learn sites early from the pages that they hold."""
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

    def _file(self, name: str, entry: _CachedSite) -> None:
        """Put the site among the holding or the resting ones, and forget the oldest of too many resting ones."""
        self._measure(entry)
        self._holding.pop(name, None)
        self._resting.pop(name, None)
        (self._holding if entry.site.held else self._resting)[name] = entry
        if len(self._resting) > _MOST_RESTING:
            oldest = next((name for name, entry in self._resting.items() if not entry.callers), name)
            if oldest != name:
                self.size -= self._resting.pop(oldest).size
