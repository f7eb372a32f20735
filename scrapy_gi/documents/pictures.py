"""The address of an element's picture, wherever lazy loading has put it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from turbohtml import Element

from scrapy_gi.documents.urls import Base

LAZY_SOURCES = frozenset(
    "data-src data-original data-original-src data-lazy data-lazy-src data-lazyload data-echo data-url data-image "
    "data-img data-bg data-background data-background-image lazy-src original".split()
)
_PLAIN_IMAGE = frozenset(
    "align alt border class decoding fetchpriority height id itemprop loading sizes src style title width".split()
)
_NO_SOURCE = re.compile(r"^on|set|error|fallback|default|placeholder")
_SOURCE_NAME = re.compile(r".src|src.|source|url|ima?g|lazy|thumb")
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif)(?:\?|$)", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|/|[\w.-]+/|[\w.-]+\.\w{3,4}$")
_PLACEHOLDER = re.compile(r"placeholder|spacer|blank|transparent|loading|loader|spinner|lazy|1x1\.")
_SPACER = re.compile(r"(?:pixel|px|\w|gr[ae]y|empty|clear)\.gif")
_CSS_URL = re.compile(r"""url\(\s*['"]?([^'")]+)""")
_SRCSET = re.compile(r"\s*(\S+?)(?:\s+([\d]+)[\d.]*[wx]\s*,?|,\s|,?\s*$)")


def image(element: Element, base: Base) -> str | None:
    """The real picture of an <img>."""
    source = element.attr("src") or ""
    known, possible, is_plain = _source_attributes(*element.attrs)
    if lazy := known and _lazy_source(element, known):
        return base.absolute(lazy)
    if source and is_plain and element.closest("picture") is None:
        return base.absolute(source)  # there is nowhere else for the picture to be
    stands_in = not source or source.startswith("data:") or _is_placeholder(source)
    if stands_in:
        if lazy := _lazy_source(element, (name for name in possible if _may_be_source(element, name))):
            return base.absolute(lazy)
        picture = element.closest("picture")
        sources = [element, *(picture.select("source") if picture else ())]
        srcsets = (each.attr(name) for each in sources for name in ("data-srcset", "srcset"))
        source = next(filter(None, map(_largest, srcsets)), source)
    return base.absolute(source)


@lru_cache(maxsize=256)  # a list's pictures all have the same attributes
def _source_attributes(*names: str) -> tuple[list[str], list[str], bool]:
    """Those that are known to hold a lazy picture, those that may, and whether `src` is the only place for one."""
    possible = [name for name in names if name not in _PLAIN_IMAGE and not _NO_SOURCE.search(name)]
    is_plain = not possible and not any(name.endswith("srcset") for name in names)
    return [name for name in possible if name in LAZY_SOURCES], possible, is_plain


def _may_be_source(element: Element, name: str) -> bool:
    return bool(_SOURCE_NAME.search(name) or _PICTURE_FILE.search(element.attr(name) or ""))


def _lazy_source(element: Element, names: Iterable[str]) -> str | None:
    """The picture that a script will load, from the first of these attributes that has one."""
    for name in names:
        url = element.attr(name) or ""
        if _ADDRESS.match(url) and not _is_placeholder(url):
            return url
    return None


def _is_placeholder(url: str) -> bool:
    name = url.partition("?")[0].rpartition("/")[2].lower()
    return len(name) <= 40 and bool(_PLACEHOLDER.search(name) or (len(name) < 10 and _SPACER.match(name)))


def _largest(srcset: str | None) -> str | None:
    if not srcset or srcset.startswith("data:") or len(srcset) > 20_000:
        return None
    return max(((float(size or 0), url) for url, size in _SRCSET.findall(srcset)), default=(0, None))[1]


def background(element: Element, base: Base) -> str | None:
    found = _CSS_URL.search(element.attr("style") or "")
    lazy = (
        None
        if element.attr("href") or element.attr("data-url")
        else _lazy_source(element, filter(LAZY_SOURCES.__contains__, element.attrs))
    )
    return base.absolute(lazy or (found and found[1]))
