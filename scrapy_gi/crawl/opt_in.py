"""Which spiders and responses the add-on reads. A spider that has callbacks of its own is left alone unless it asks."""

import re

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider

from scrapy_gi.crawl.options import Options
from scrapy_gi.documents.sniffing import is_readable

#: Stands for the status of a request that robots.txt or a middleware has forbidden.
FORBIDDEN = -1


class OptIn:
    def __init__(self, spider: Spider, options: Options) -> None:
        self._spider = spider
        self._options = options
        callbacks = ["parse", "_parse", "parse_start_url"]
        if isinstance(spider, CrawlSpider):
            callbacks += [rule.callback for rule in spider.rules]  # type: ignore[misc]
        if isinstance(spider, SitemapSpider):
            callbacks += [callback for _, callback in spider.sitemap_rules]  # type: ignore[misc]
        self._is_hand_written = any(map(self._is_own, callbacks))
        #: Whether the spider finds its pages by rules of its own.
        self.has_rules = isinstance(spider, (CrawlSpider, SitemapSpider))
        #: Whether those rules choose no pages, so that the spider is after the whole site.
        self.follows_every_link = isinstance(spider, CrawlSpider) and any(map(_takes_every_link, spider.rules))
        #: Whether pages are taken without a request having to ask.
        self.is_automatic = bool(options.enabled) or not self._is_hand_written
        is_wanted = not self._is_hand_written if options.navigate is None else options.navigate
        #: Whether a spider with rules of its own gets each item once, merged with its page, as navigation gives it.
        self.merges = self.has_rules and self.is_automatic and (is_wanted or options.follow_details)

    def _is_own(self, callback: object) -> bool:
        if isinstance(callback, str):
            callback = getattr(self._spider, callback, None)
        return callback is not None and not getattr(callback, "__module__", "").startswith("scrapy.")

    def is_left_to_us(self, request: Request) -> bool:
        """Whether the spider has no code of its own for the request's response."""
        return not self._is_hand_written and not self._is_own(request.callback)

    def takes(self, request: Request) -> bool:
        asked = request.meta.get("gi")
        return bool(self._options.enabled or self.is_left_to_us(request) if asked is None else asked)

    def follows(self, request: Request) -> bool:
        """Whether next-page links are followed from the request's page."""
        if self._options.follow_pagination is not None:
            return self._options.follow_pagination
        return not self.has_rules and (self.is_left_to_us(request) or "gi_route" in request.meta)


def _takes_every_link(rule: Rule) -> bool:
    limits = ("allow_res", "deny_res", "restrict_xpaths", "restrict_text")
    is_open = type(rule.link_extractor) is LinkExtractor and not any(getattr(rule.link_extractor, n) for n in limits)
    return is_open and rule.follow and rule.process_links is Rule().process_links


def flaw_of(response: Response) -> str | None:
    """Why the response can't be learned from or extracted."""
    if not 200 <= response.status < 300:
        return f"it answered with HTTP status {response.status}"
    if not is_readable(response):
        return "it is not HTML, JSON or XML"
    return None if response.body else "it is empty"


def cause_of(error: BaseException) -> str:
    """A download error in a few words. Twisted nests the error that says something in one that doesn't."""
    return re.sub(r"\[<[\w.]+Failure [\w.]+: (.*?)>.*", r"\1", str(error)) or type(error).__name__
