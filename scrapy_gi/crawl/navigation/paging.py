"""Following a list from page to page, and knowing when to stop."""

from __future__ import annotations

import re
from base64 import b64decode
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, urljoin

from scrapy import Request
from w3lib.url import add_or_replace_parameters

from scrapy_gi.crawl.sampling.page import Trail

if TYPE_CHECKING:
    from scrapy.http import Response

    from scrapy_gi.crawl.navigation.duplicates import Sighting
    from scrapy_gi.crawl.options import SiteOptions
    from scrapy_gi.crawl.sampling.page import Page

_TRAIL = "gi_trail"
#: How many pages in a row may show nothing new before a list counts as ended.
MOST_FRUITLESS = 5
#: What Scrapy notes in a request's meta about that one request.
_NOT_INHERITED = re.compile(
    r"_|redirect_|(cache_timestamp|depth|download_latency|gi_trail|is_start_request|retry_times|skip_dupefilter_once)$"
)
_NUMBER = re.compile(r"\{(page|offset)\}")


def trail_of(response: Response) -> Trail:
    """How the page was reached. A trail that a callback copied into a request for another page doesn't count."""
    asked = response.meta.get("redirect_urls", [response.url])[0]
    url, *trail = response.meta.get(_TRAIL, [None])
    return Trail(*trail) if url in (asked, response.url) else Trail(asked)


def inherited_meta(response: Response) -> dict[str, Any]:
    """What a request that we make takes over from the page's own: its proxy, its cookie jar, its `gi_fields`."""
    meta = {key: value for key, value in response.meta.items() if not _NOT_INHERITED.match(str(key))}
    login = response.request.headers.get("Proxy-Authorization") if response.request else None
    if response.meta.get("_scheme_proxy"):
        meta.pop("proxy", None)  # it came from the environment, and will again
    elif login and login.startswith(b"Basic ") and meta.get("proxy"):
        # Scrapy has moved the login from the proxy's URL to a header. Back in the URL, it can't reach another proxy.
        meta["proxy"] = meta["proxy"].replace("://", f"://{quote(b64decode(login[6:]), safe=':')}@", 1)
    return meta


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
    assert response.request is not None
    source = response.request
    request = Request(
        url, source.callback, errback=source.errback, cb_kwargs=source.cb_kwargs, meta=inherited_meta(response)
    )
    request.meta[_TRAIL] = (request.url, *trail)
    return request
