"""The middlewares, through which pages reach the dispatcher."""

from collections.abc import AsyncIterator
from functools import cached_property
from operator import methodcaller
from typing import Any, Self
from weakref import WeakSet

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from scrapy_gi.crawl.emit import emit
from scrapy_gi.crawl.extension import Extension
from scrapy_gi.crawl.opt_in import FORBIDDEN, cause_of, flaw_of

_ITEM_HOOKS = ("process_spider_output", "process_spider_output_async", "get_processed_item", "_get_processed")


class Middleware:
    """The spider middleware. It passes on what callbacks yield, and adds each page's records and next-page request."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._extension = crawler, Extension.of(crawler)
        # Both hooks see a response whose callback yields and then raises. The output hook is first, and keeps it.
        self._handled: WeakSet[Response] = WeakSet()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if isinstance(output, Request) and self._extension.opt_in.takes(output):
                self._extension.note(methodcaller("expect", output))
            yield output

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        fields = response.meta.get("gi_fields") if response is not None else None
        is_ours, error = response is not None and self._claim(response), None
        try:
            async for output in result:
                if fields and isinstance(output, Request):
                    output.meta.setdefault("gi_fields", fields)
                if self._extension.opt_in.merges and isinstance(output, Request):
                    self._extension.note(methodcaller("await_page", output.url))
                yield output
        except Exception as raised:
            error = raised
        async for output in self._ending(response, is_ours, error):
            yield output

    def process_spider_exception(self, response: Response | None, exception: Exception) -> AsyncIterator[Any] | None:
        """A callback that raises skips the output hook, and a spider with no `parse` raises on every page."""
        if response is None or response.request is None:
            return None
        is_left_to_us = self._extension.opt_in.is_left_to_us(response.request)
        lacks_parse = is_left_to_us and isinstance(exception, NotImplementedError)
        is_ours = self._claim(response)
        return self._ending(response, is_ours, None if lacks_parse else exception) if is_ours or lacks_parse else None

    async def _ending(self, response: Response | None, is_ours: bool, error: Exception | None) -> AsyncIterator[Any]:
        """Our output for the response, and then the callback's error if there was one."""
        if response is not None and is_ours:
            async for output in await self._extension.take(response, yields_items=self._are_items_read):
                yield output
        if error:
            raise error

    @cached_property
    def _are_items_read(self) -> bool:
        """Whether another spider middleware looks at items. If none does, records go straight to the pipelines."""
        return any(map(_reads_items, self._crawler.engine.scraper.spidermw.middlewares))

    def _claim(self, response: Response) -> bool:
        """Whether there may be records in the response. True only once."""
        if response.request is None or response in self._handled:
            return False
        if not self._extension.opt_in.takes(response.request):
            if "gi" not in response.meta:
                self._extension.leave_alone()
            return False
        self._handled.add(response)
        if flaw := flaw_of(response):
            self._extension.note(methodcaller("note_unusable", response, flaw))
        # A SitemapSpider's sitemap has links to follow, and no records.
        return not flaw and getattr(response.request.callback, "__name__", "") != "_parse_sitemap"


def _reads_items(middleware: object) -> bool:
    """Scrapy's own middlewares and ours pass items on as they are, so only a hook from elsewhere counts."""
    hooks = (getattr(middleware, name, None) for name in _ITEM_HOOKS)
    return any(hook and not getattr(hook, "__module__", "").startswith(("scrapy.", __name__)) for hook in hooks)


class Delivery:
    """The last spider middleware. It sends a page's records to the pipelines together, which is cheaper than singly."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._taken = crawler, Extension.of(crawler).taken

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        items = []
        try:
            async for output in result:
                # A page is taken only after its callback has ended, so the callback's own items never wait here.
                if response in self._taken and output is not None and not isinstance(output, Request):
                    items.append(output)
                else:
                    yield output
        finally:
            if items and response is not None:
                await emit(self._crawler, items, response)


class DownloadFailures:
    """A downloader middleware that notices when a next page can't be had, even after retries, or is forbidden."""

    def __init__(self, extension: Extension) -> None:
        self._extension = extension

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Extension.of(crawler))

    def process_exception(self, request: Request, exception: Exception) -> None:
        if "gi_trail" in request.meta:
            status = FORBIDDEN if isinstance(exception, IgnoreRequest) else 0
            cause = f"it could not be downloaded ({cause_of(exception)})"
            self._extension.note(methodcaller("note_failure", request, cause, status))
