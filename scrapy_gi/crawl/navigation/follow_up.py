"""Requests that follow from a page. They are built as `Response.follow` builds them, with the meta that may travel."""

from __future__ import annotations

from base64 import b64decode
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from scrapy.spidermiddlewares.referer import RefererMiddleware

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response, TextResponse

#: Meta keys that describe one request, or what became of it. So do Scrapy's private keys, which begin with "_".
_OF_ONE_REQUEST = frozenset(
    {
        *("body_file", "cache_timestamp", "cached_response", "delayed", "deltafetch_key", "depth", "depth_reset"),
        *("download_latency", "ftp_local_filename", "gi_trail", "is_start_request", "link_text", "retry_times"),
        *("redirect_reasons", "redirect_times", "redirect_ttl", "redirect_urls", "skip_dupefilter_once"),
        *("playwright_page", "playwright_security_details", "playwright_suggested_filename", "verbatim_url"),
    }
)
#: Meta keys that suit the other pages of a list, which look the same and go to the same callback, but no other page.
_OF_ONE_LIST = frozenset({"playwright_include_page", "playwright_page_event_handlers", "playwright_page_methods"})
_HEADERS_OF_ONE_REQUEST = (b"Content-Length", b"If-Modified-Since", b"If-None-Match", b"Proxy-Authorization")
_DEFAULT_PORTS = {"http": 80, "https": 443}


def follow_up(response: TextResponse, url: str, *, same_list: bool = False, **arguments: Any) -> Request:
    """A request for an absolute URL. Another page of the same list goes to the callback that this one went to."""
    meta = travelling_meta(response, url)
    if same_list:
        assert response.request is not None
        source = response.request
        arguments |= {"callback": source.callback, "errback": source.errback, "cb_kwargs": source.cb_kwargs}
    else:
        meta = {key: value for key, value in meta.items() if key not in _OF_ONE_LIST}
    # Browsers send a query in the page's own encoding, unless that is UTF-16 or UTF-32.
    encoding = "utf-8" if response.encoding.lower().startswith("utf") else response.encoding
    return response.follow(url, meta=meta, encoding=encoding, **arguments)


def add_referer(crawler: Crawler, request: Request, response: Response) -> None:
    """Apply the crawl's referrer policy to a request that will not pass through the spider middlewares."""
    if middleware := crawler.get_spider_middleware(RefererMiddleware):
        middleware.get_processed_request(request, response)


def travelling_meta(response: Response, url: str) -> dict[str, Any]:
    """What a request for `url` takes over from the page's own: its proxy, its cookie jar, the user's own keys."""
    if response.request is None:
        return {}
    source = response.meta
    meta = {key: value for key, value in source.items() if key not in _OF_ONE_REQUEST and str(key)[:1] != "_"}
    if source.get("_download_slot_stamp") == source.get("download_slot"):
        meta.pop("download_slot", None)  # Scrapy chose the slot, and will choose again.
    if ("http_user" in meta or "http_pass" in meta) and not meta.get("http_auth_domain"):
        # A login belongs to the origin that it was given for, wherever redirects have led since.
        owner = source.get("_auth_origin") or source.get("redirect_urls", [response.request.url])[0]
        if _origin(owner) != _origin(url):
            meta.pop("http_user", None)
            meta.pop("http_pass", None)
    login = response.request.headers.get("Proxy-Authorization")
    if source.get("_scheme_proxy"):
        meta.pop("proxy", None)  # It came from the environment, and will again.
    elif login and login.startswith(b"Basic ") and meta.get("proxy"):
        # Scrapy has moved the login from the proxy's URL to a header. Back in the URL, it can't reach another proxy.
        meta["proxy"] = meta["proxy"].replace("://", f"://{quote(b64decode(login[6:]), safe=':')}@", 1)
    return meta


def travelling_headers(request: Request, url: str) -> dict[bytes, Any]:
    """The headers for repeating a request at `url`. They may hold an API's key, so they never leave their origin."""
    if _origin(request.url) != _origin(url):
        return {}
    return {name: values for name, values in request.headers.items() if name not in _HEADERS_OF_ONE_REQUEST}


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS.get(parts.scheme)
