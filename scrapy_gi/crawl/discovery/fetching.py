"""The requests that navigation makes: links for the scheduler, and robots.txt, sitemaps and the survey's pages.

The last three go straight to the downloader, so that one worker sees all of their answers.
"""

from __future__ import annotations

import html
import logging
import re
import zlib
from collections import deque
from collections.abc import AsyncIterator
from urllib.parse import urljoin

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse

from scrapy_gi.crawl.discovery.site_links import Bounds, Link, Stage, in_batches, stage_of
from scrapy_gi.crawl.emit import is_closing
from scrapy_gi.crawl.navigation.follow_up import add_referer, follow_up
from scrapy_gi.wrapper.sites import site_of

logger = logging.getLogger(__name__)

#: The key in the meta of all these requests, and of those that follow from them, that names their start page.
START = "gi_start"
_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?\s*([^<\s\]]+)")
_GZIP = b"\x1f\x8b"
_MOST_SITEMAPS = 1000
#: The size that the sitemap protocol allows.
_LARGEST_SITEMAP = 52_428_800


class Fetcher:
    def __init__(self, crawler: Crawler, source: TextResponse, bounds: Bounds) -> None:
        """New requests take over the proxy, cookie jar and other meta of the `source`."""
        self._crawler, self._bounds = crawler, bounds
        self._source = source.replace(body=b"")

    def request(self, url: str, depth: int = 1) -> Request:
        request = follow_up(self._source, url)
        request.meta.update({"depth": depth, START: self._bounds.start})
        add_referer(self._crawler, request, self._source)
        return request

    async def download(self, request: Request) -> Response | None:
        try:
            return None if is_closing(self._crawler) else await self._crawler.engine.download_async(request)
        except Exception as error:
            logger.debug(f"Nothing from {request.url}: {error!r}")
            return None

    async def read_robots(self) -> None:
        request = self.request(urljoin(self._bounds.start, "/robots.txt"))
        request.meta["dont_obey_robotstxt"] = True
        if (response := await self.download(request)) and response.status == 200:
            self._bounds.robots = Protego.parse(response.body.decode(errors="ignore"))
        settings = self._crawler.settings
        self._bounds.agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "*"

    async def sitemap_links(self) -> AsyncIterator[list[Link]]:
        """The links, in batches, of each sitemap that robots.txt names, or else of the one in the usual place."""
        start = self._bounds.start
        seen = dict.fromkeys(urljoin(start, url) for url in [*self._bounds.robots.sitemaps] or ["/sitemap.xml"])
        waiting = deque(seen)
        while waiting:
            url = waiting.popleft()
            if site_of(url) != site_of(start) or not self._bounds.is_permitted(url):
                continue
            text = _text_of(await self.download(self.request(url)))
            urls = [html.unescape(each) for each in _LOCATION.findall(text)]
            if "<sitemapindex" in text[:2000]:
                waiting += [each for each in urls if each not in seen][: max(0, _MOST_SITEMAPS - len(seen))]
                seen.update(dict.fromkeys(waiting))
            else:
                async for batch in in_batches(urls):
                    allowed = filter(self._bounds.allows, batch)
                    yield [Link(each, stage=max(stage_of(each), Stage.OTHER_LISTS)) for each in allowed]


def is_passing_failure(status: int) -> bool:
    return status >= 500 or status == 429


def _text_of(response: Response | None) -> str:
    body = response.body if response and response.status == 200 else b""
    if response and body.startswith(_GZIP):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, _LARGEST_SITEMAP)
        except zlib.error as error:
            logger.warning(f"The sitemap {response.url} can't be read: {error}")
    return body.decode(errors="ignore")
