"""`await scrapy_gi.extract(response)`: a page's records inside a hand-written callback."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from scrapy import Request
from scrapy.http import Response

from scrapy_gi.errors import GIError

if TYPE_CHECKING:
    from scrapy_gi.crawl.extension import Extension

#: The crawls under way. A response doesn't know its crawl, so each of them notes the requests that it has had answered.
RUNNING: WeakSet[Extension] = WeakSet()


async def extract(response: Response) -> list[Any]:
    """The page's records, as the items that the crawl would give. A page without records gives an empty list.

    If no saved wrapper fits the page, one is learned at once, from this page and those that were extracted before.
    Nothing is sent to the pipelines unless the callback yields it, and no link is followed.
    """
    if not isinstance(response, Response):
        raise TypeError(f"scrapy_gi.extract takes a Response, not a {type(response).__name__}")
    running = [extension for extension in RUNNING if len(RUNNING) == 1 or response.request in extension.answered]
    if len(running) != 1:
        raise GIError(
            "scrapy_gi.extract needs a response of a running crawl that has ADDONS = {'scrapy_gi.Addon': 500}, and "
            "GI_ENABLED not set to False. Outside a crawl, use scrapy_gi.induce([response]).extract(response)."
        )
    if response.request is None:
        response = response.replace(request=Request(response.url))
    return await (await running[0].dispatcher()).extract(response)
