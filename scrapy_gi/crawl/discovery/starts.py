"""Whether a crawl navigates from a start page. This is all of navigation that other crawls load."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from scrapy_gi.crawl.sampling.diagnosis import diagnose
from scrapy_gi.crawl.sampling.page import is_home_address
from scrapy_gi.documents.sniffing import format_of
from scrapy_gi.errors import GIError
from scrapy_gi.template.records.no_results import notice_before
from scrapy_gi.wrapper.items import TRAILING_FIELDS
from scrapy_gi.wrapper.pagination import pager_of

if TYPE_CHECKING:
    from scrapy_gi.crawl.opt_in import OptIn
    from scrapy_gi.crawl.options import Options
    from scrapy_gi.crawl.sampling.library import Result
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.crawl.sampling.site import Site

#: The key in the meta of the requests that navigation makes.
ROUTE = "gi_route"
#: All that a menu or a list of categories has.
BARE_FIELDS = frozenset(["title", "url", "image", "count", *TRAILING_FIELDS])
#: A user who gives more start URLs than this for one site has chosen its pages.
_FEW_STARTS = 3
_LINKS_CHECKED = 100


class Starts:
    def __init__(self, options: Options, opt_in: OptIn) -> None:
        self._options, self._opt_in = options, opt_in
        #: For each site, its start URLs other than home pages.
        self._counts: Counter[str] = Counter()
        #: The same, counted as their pages arrive. Under scrapy-redis, start URLs are not known before that.
        self._watched: Counter[str] = Counter()
        #: The start pages that may only lead to lists, and for each whether its address has had records before.
        self._undecided: WeakKeyDictionary[Page, bool] = WeakKeyDictionary()

    def expect(self, url: str) -> None:
        self._counts[self._options.site_of(url)] += not is_home_address(url)

    def navigates_at_once(self, page: Page) -> bool:
        """Whether the user has asked for it, or has given only a home page, and that has no next page."""
        try:
            if not self._may_navigate(page):
                return False
            if self._options.navigate and not self._opt_in.has_rules:
                return True
            is_home = is_home_address(page.trail.start) and not self._counts[page.site]
            return is_home and not pager_of(page.response, lambda: page.document).stated()
        except GIError:  # Sampling meets the same error, and reports it.
            return False

    def watch(self, page: Page, site: Site) -> None:
        """Note a start page. Whether it only leads to lists will show with its records."""
        is_ours = self._may_navigate(page) and not self._opt_in.has_rules
        if is_ours and "?" not in page.url and not is_home_address(page.trail.start):
            self._watched[page.site] += 1
            self._undecided[page] = site.has_address_of(page)

    def is_hub(self, result: Result) -> bool:
        """Whether a start page has nothing but links. An empty list or a block page is none."""
        page, had_records = result.page, self._undecided.pop(result.page, None)
        if had_records is None or result.failed:
            return False
        if max(self._counts[page.site], self._watched[page.site]) > _FEW_STARTS or page.next_link:
            return False
        if result.records and result.template:
            is_bare = all("url" in record and record._values.keys() <= BARE_FIELDS for record in result.records)
            return is_bare and result.template.wrapper.kind == "list"
        links = page.document.select("a[href]")[:_LINKS_CHECKED]
        return bool(links) and not (had_records or diagnose(page, "").is_obstacle or any(map(notice_before, links)))

    def _may_navigate(self, page: Page) -> bool:
        options, meta, request = self._options, page.response.meta, page.response.request
        if meta.get("depth") or page.trail.number > 1 or options.navigate is False or ROUTE in meta:
            return False
        is_guided = self._opt_in.has_rules and not self._opt_in.follows_every_link
        if request is None or is_guided or request.method != "GET" or format_of(page.response) != "html":
            return False
        # Hints that say where the records or the next pages are speak of the start page itself.
        site = options.of(page.site)
        is_hinted = site.hints.keys() & {"scope", "selectors", "kind"} or site.page_url or site.next_link
        is_chosen = is_hinted or options.follow_pagination is False
        return options.navigate or (self._opt_in.is_left_to_us(request) and not is_chosen)
