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
_PLACEHOLDER = re.compile(
    r"placeholder|spacer|lazy.?load|preload|\b1x1\.|^(?:pixel|px|\w|gr[ae]y|empty|clear|none)\.gif"
)
#: These words also name real things, such as a blank notebook or a wheel loader.
_PLACEHOLDER_WORD = re.compile(r"(?<![a-z])(?:blank|transparent|loading|loader|spinner|lazy)(?![a-z])")
#: Every placeholder's name has one of these, which is much quicker to test.
_MAY_BE_PLACEHOLDER = re.compile(r"placeholder|spacer|lazy|load|1x1|\.gif|blank|transparent|spinner")
_GENERIC_NAME = re.compile(r"(?:[\W\d_x]|im(?:g|age)|photo|pic|thumb|default|small|large|bg|jpe?g|webp|avif)*")
_SRCSET_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?=\s|$)|((?:[^,(]|\([^)]*\))*))")
_CSS_STRING = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+["]"""
_CSS_BARE_URL = r"(?:[^\s()\\]++|\\[0-9a-f]{1,6}\s|\\.)++(?=\s*\))"
_CSS_TOKEN = re.compile(
    rf"/\*.*?\*/|([\w-]+)\s*:|(?:url|image-set)\(\s*({_CSS_STRING}|{_CSS_BARE_URL})|{_CSS_STRING}|[\w-]+",
    re.IGNORECASE | re.DOTALL,
)


def image(element: Element, base: Base) -> str | None:
    """The real picture of an <img>."""
    source = element.attr("src") or ""
    known, possible, is_plain = _source_attributes(*element.attrs)
    if lazy := known and _lazy_source(element, known):
        return base.absolute(lazy)
    if source and is_plain and element.closest("picture") is None:
        return base.absolute(source)  # there is nowhere else for the picture to be
    if not source or is_placeholder(source):
        if lazy := _lazy_source(element, (name for name in possible if _may_be_source(element, name))):
            return base.absolute(lazy)
        picture = element.closest("picture")
        sources = [element, *(picture.select("source") if picture else ())]
        srcsets = (each.attr(name) for each in sources for name in ("data-srcset", "srcset"))
        source = next(filter(None, map(largest_source, srcsets)), source)
    return base.absolute(source)


@lru_cache(maxsize=256)  # a list's pictures all have the same attributes
def _source_attributes(*names: str) -> tuple[list[str], list[str], bool]:
    """The attributes that are known to hold a lazy picture, those that may, and whether only `src` can hold one."""
    possible = [name for name in names if name not in _PLAIN_IMAGE and not _NO_SOURCE.search(name)]
    is_plain = not possible and not any(name.endswith("srcset") for name in names)
    return [name for name in possible if name in LAZY_SOURCES], possible, is_plain


def _may_be_source(element: Element, name: str) -> bool:
    return bool(_SOURCE_NAME.search(name) or _PICTURE_FILE.search(element.attr(name) or ""))


def _lazy_source(element: Element, names: Iterable[str]) -> str | None:
    """The picture that a script will load, from the first of these attributes that has one."""
    for name in names:
        url = element.attr(name) or ""
        if _ADDRESS.match(url) and not is_placeholder(url):
            return url
    return None


def background(element: Element, base: Base) -> str | None:
    is_link = element.attr("href") or element.attr("data-url")
    lazy = None if is_link else _lazy_source(element, filter(LAZY_SOURCES.__contains__, element.attrs))
    return base.absolute(lazy or background_url(element.attr("style") or ""))


def is_placeholder(url: str) -> bool:
    """Whether the file's name says that it stands in for a picture that has yet to load."""
    name = url.partition("?")[0].rpartition("/")[2].lower()
    if url.startswith("data:") or not _MAY_BE_PLACEHOLDER.search(name):
        return url.startswith("data:")
    if len(name) <= 40 and _PLACEHOLDER.search(name):
        return True
    rest, count = _PLACEHOLDER_WORD.subn("", name)
    return count > 0 and (name.endswith((".gif", ".svg")) or bool(_GENERIC_NAME.fullmatch(rest.removesuffix(".png"))))


def largest_source(srcset: str | None) -> str | None:
    """The widest or densest picture of a `srcset`. By the HTML Standard, a comma inside a URL is part of it."""
    sized = []
    for url, descriptors in _SRCSET_CANDIDATE.findall(srcset) if srcset and len(srcset) <= 20_000 else ():
        size = re.match(r"\s*(\d*\.?\d+)[wx]", descriptors)
        if not url.startswith("data:"):
            sized.append((float(size[1]) if size else 1.0, url))
    return max(sized)[1] if sized else None


def background_url(style: str) -> str | None:
    """The picture that an inline style shows, by the tokens of CSS Syntax. A cursor or a mask is no picture."""
    name, found = "", None
    for declared, url in _CSS_TOKEN.findall(style) if "(" in style and len(style) <= 20_000 else ():
        name = declared.lower() or name
        if url and name.startswith(("background", "--")):
            # Of several layers the first is on top, and of several declarations the last wins.
            name, found = "", url[1:-1] if url[0] in "\"'" else url
    return found and re.sub(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", unescaped, found)


def unescaped(escape: re.Match[str]) -> str:
    code = int(escape[1], 16) if escape[1] else ord(escape[2])
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else "\ufffd"
