"""URLs without the parts that differ from one visit to the next."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import lru_cache

from scrapy_gi.wordlists import terms

_PATH_NOISE = re.compile(r";\w*(?:sess|sid)\w*=[^/?]*|/ref=[^/?]*", re.IGNORECASE)
#: A fragment can be all that tells records apart, as in #/flat/12 or #item-12.
_TELLING_FRAGMENT = re.compile(r"([/!]|[^=\d]*\d)[^=]*")


def lasting_url(url: str, volatile: Container[str] = (), needed: Container[str] = ()) -> str:
    """The URL without its session, tracking and position parts.

    `volatile` names more parameters to drop, and `needed` names those to keep although they look like tracking.
    """
    if "=" not in url and "#" not in url:
        return url
    url, _, fragment = url.partition("#")
    path, _, query = url.partition("?")
    if "=" in path:
        path = _PATH_NOISE.sub("", path)
    kept = [
        pair
        for pair in query.split("&")
        if (key := pair.partition("=")[0]) in needed or not (key in volatile or is_tracking(key))
    ]
    if query and kept:
        path = f"{path}?{'&'.join(sorted(kept))}"
    return f"{path}#{fragment}" if fragment and _TELLING_FRAGMENT.fullmatch(fragment) else path


@lru_cache(maxsize=1024)
def is_tracking(parameter: str) -> bool:
    """Whether sites usually fill a parameter of this name with the visit, the search or the position."""
    parameter, listed = parameter.lower(), terms("volatile", "ids")
    return parameter in listed or parameter.startswith(tuple(word[:-1] for word in listed if word.endswith("*")))


def is_redirect(url: str) -> bool:
    """Whether the URL sends the visitor on to somewhere else, so that it says nothing about the record."""
    return url.partition("?")[0].rstrip("/").rpartition("/")[2].partition(".")[0] in terms("redirects", "ids")
