"""Which site a URL belongs to."""

from urllib.parse import urlsplit


def site_of(url: str) -> str:
    """The host name, in lower case and without `www.`; empty if the URL has none or is malformed."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return ""
    return host.rstrip(".").removeprefix("www.")
