"""Which site a URL belongs to."""

from functools import lru_cache
from urllib.parse import urlsplit


@lru_cache(maxsize=256)  # A crawl asks about each page's URL many times.
def site_of(url: str) -> str:
    """The host name, in lower case and without `www.`; empty if the URL has none or is malformed."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return ""
    return host.rstrip(".").removeprefix("www.")
