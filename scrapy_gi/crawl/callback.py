"""`await scrapy_gi.extract(response)`: a page's records inside a hand-written callback."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, WeakSet

from scrapy import Request, signals
from scrapy.http import Response

from scrapy_gi.errors import GIError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from scrapy_gi.crawl.extension import Extension

#: A response doesn't know its crawl, so each crawl under way notes the requests that it has had answered.
_CRAWLS: WeakKeyDictionary[Extension, _Answered] = WeakKeyDictionary()


class _Answered:
    def __init__(self, crawler: Crawler) -> None:
        self.requests: WeakSet[Request] = WeakSet()
        self.is_open = False  # A crawl that fails to start is never closed.
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._received, signals.response_received)
        crawler.signals.connect(self._closed, signals.spider_closed)

    def _received(self, request: Request) -> None:
        self.requests.add(request)

    def _opened(self) -> None:
        self.is_open = True

    def _closed(self) -> None:
        self.is_open = False


def register(extension: Extension, crawler: Crawler) -> None:
    _CRAWLS[extension] = _Answered(crawler)


async def extract(response: Response) -> list[Any]:
    """The page's records, as the items that the crawl would give. A page without records gives an empty list.

    If no saved wrapper fits the page, one is learned at once, from this page and those that were extracted before.
    Nothing is sent to the pipelines unless the callback yields it, and no link is followed.
    """
    if not isinstance(response, Response):
        raise TypeError(f"scrapy_gi.extract takes a Response, not a {type(response).__name__}")
    running = [extension for extension, answered in _CRAWLS.items() if answered.is_open]
    if len(running) > 1:
        running = [extension for extension in running if response.request in _CRAWLS[extension].requests]
    if len(running) != 1:
        raise GIError(
            "scrapy_gi.extract needs a response of a running crawl that has ADDONS = {'scrapy_gi.Addon': 500}, and "
            "GI_ENABLED not set to False. Outside a crawl, use scrapy_gi.induce([response]).extract(response)."
        )
    if response.request is None:
        response = response.replace(request=Request(response.url))
    return await (await running[0].dispatcher()).extract(response)
