"""Following a list from page to page, and knowing when to stop."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, cast
from urllib.parse import parse_qsl, urljoin

from w3lib.url import add_or_replace_parameters

from scrapy_gi.crawl.navigation.follow_up import follow_up
from scrapy_gi.crawl.sampling.page import Trail

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.http import Response, TextResponse

    from scrapy_gi.crawl.navigation.duplicates import Sighting
    from scrapy_gi.crawl.options import SiteOptions
    from scrapy_gi.crawl.sampling.page import Page

_TRAIL = "gi_trail"
#: How many pages in a row may show nothing new before a list counts as ended.
MOST_FRUITLESS = 5
_NUMBER = re.compile(r"\{(page|offset)\}")


def trail_of(response: Response) -> Trail:
    """How the page was reached. A trail that a callback copied into a request for another page doesn't count."""
    asked = response.meta.get("redirect_urls", [response.url])[0]
    url, *trail = response.meta.get(_TRAIL, [None])
    return Trail(*trail) if url in (asked, response.url) else Trail(asked)


def next_url(page: Page, options: SiteOptions) -> str | None:
    return _fill(options.page_url, page, options.page_size) if options.page_url else page.next_link


def _fill(template: str, page: Page, page_size: int) -> str:
    before, unit, _ = _NUMBER.split(template)
    first, step = (1, 1) if unit == "page" else (0, page_size)
    # A start URL may itself be page 3, or page 0.
    name = re.search(r"[\w\[\]]*\W*$", before)
    stated = name and re.search(rf"(?<!\w){re.escape(name[0])}(\d{{1,9}})(?!\w)", page.trail.start)
    filled = _NUMBER.sub(str((int(stated[1]) if stated else first) + step * page.trail.number), template)
    if filled.startswith("?"):
        return add_or_replace_parameters(page.trail.start, dict(parse_qsl(filled[1:], keep_blank_values=True)))
    return urljoin(page.trail.start, filled)


def onward(trail: Trail, sighting: Sighting | None) -> Trail:
    """The trail after a page; `sighting` is None if no records came from it, or none yet."""
    if sighting is None:
        return trail._replace(number=trail.number + 1, fruitless=trail.fruitless + 1)
    fruitless = trail.fruitless + 1 if sighting.ids == trail.ids else 0
    return Trail(trail.start, trail.number + 1, sighting.values, sighting.ids, fruitless)


def request_for(url: str, response: Response, trail: Trail) -> Request:
    """The next page goes to the callback that this one went to."""
    request = follow_up(cast("TextResponse", response), url, same_list=True)
    request.meta[_TRAIL] = (request.url, *trail)
    return request
