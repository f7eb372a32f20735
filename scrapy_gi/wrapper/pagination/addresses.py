"""What a link's address says about where it leads."""

import re
from enum import Enum, auto
from functools import lru_cache
from os.path import commonprefix
from string import ascii_letters, digits
from urllib.parse import urlsplit

from scrapy_gi.documents.urls import Base, url_parts
from scrapy_gi.wrapper.pagination.link_texts import WORDS
from scrapy_gi.wrapper.sites import site_of

_LONGEST_URL = 16_000  # Servers accept no longer ones.
_ORIGIN = re.compile(r"(?:https?://[^/?]*)?")
_PARAMETER = re.compile(r"(?:^|[?&;])([^=&;?/]{1,40})=(\d{1,9})(?=[&;]|$)")
_PATH_NUMBER = re.compile(r"(?<![a-z%])([a-z]{0,20})[-_/:,=]?(\d{1,9})(?![a-z\d])")
_PAGE_NAME = re.compile(r"pag|seite|stron|sayfa|^(?:p|pg|pn|pno|pgn|pnum|sida|side|sivu|strana|oldal)$")
_OFFSET_NAME = re.compile(r"offset|start|skip|^(?:first|from|begin|pos|index)$")
_SIZE_NAME = re.compile(r"size|per_?pag|pro_?seite|limit$|count|total|max|date|time|year|price")
_CURSOR = re.compile(r"[?&][^=&]{0,30}(?:cursor|after|token|continu|next)[^=&]{0,30}=[^&]")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d[-/](?:0?[1-9]|1[0-2])(?:[-/]\d\d?)?(?!\d)")
_NAMES = re.compile(r"[?&;]([^=&;\s]+)=")
_NUMBER_OR_EXTENSION = re.compile(r"\d+|\.\w{3,4}$")
_DIRECTION = re.compile(r"=next")


class Move(Enum):
    STEP = auto()  # the page number grows by one, or the offset grows
    JUMP = auto()  # the page number grows by more
    GROWS = auto()  # a number that we can't name grows by one
    STAYS = auto()  # the page number is this page's
    BACK = auto()  # it shrinks or goes
    ASIDE = auto()  # what changes is a month, a date or a filter
    UNKNOWN = auto()


def followable(href: str, base: Base, page_url: str) -> str | None:
    """The link's absolute address, if it is another http(s) page of the same site."""
    href = href.strip()
    if href[:1] in ("", "#") or len(href) + len(base.url) > _LONGEST_URL:
        return None
    url = (base.absolute(href) or "").partition("#")[0]
    site = _site_at(_ORIGIN.match(url)[0])  # type: ignore[index]
    return url if site and site == site_of(page_url) and url != page_url.partition("#")[0] else None


@lru_cache(maxsize=256)
def _site_at(origin: str) -> str:
    """The site of a URL's scheme, host and port, or "" if they are malformed."""
    try:
        _ = urlsplit(origin).port
    except ValueError:
        return ""
    return site_of(origin)


def are_alike(url: str, others: list[str]) -> bool:
    """Whether the URL begins as all the others do, and has no parameter that they lack."""
    start = commonprefix(others).rstrip(ascii_letters + digits)  # noqa: RUF071
    return url.startswith(start) and set(_NAMES.findall(url)) <= set(_NAMES.findall(" ".join(others)))


@lru_cache(maxsize=1024)
def _counted_by(name: str) -> str:
    """What a number with this name counts: "records", "pages", or "" if it is no place in a list."""
    if _SIZE_NAME.search(name):
        return ""
    return "records" if _OFFSET_NAME.search(name) else "pages" if _PAGE_NAME.search(name) else ""


class Address:
    """A URL as a place in a list: its path, and the numbers it holds under their names."""

    def __init__(self, url: str) -> None:
        _, host_and_path, query, _ = url_parts(url.lower())
        self.path = f"/{host_and_path.removeprefix('//').partition('/')[2]}".rstrip("/")
        self.whole = f"{self.path}{query}".rstrip("?")
        named = _PATH_NUMBER.findall(self.path) + _PARAMETER.findall(self.whole)
        self.numbers = {name: int(number) for name, number in named}
        self.offsets = [name for name in self.numbers if _counted_by(name) == "records"]
        self.pages = [name for name in self.numbers if _counted_by(name) == "pages"]
        self.is_paged = bool(self.pages or self.offsets or _CURSOR.search(self.whole))
        self._stem = _NUMBER_OR_EXTENSION.sub("", self.path)

    def move_to(self, link: "Address") -> Move:
        changed = self._changed_in(link)
        turned = [link.numbers[name] - self.numbers.get(name, 1) for name in link.pages if name in changed]
        moved = [link.numbers[name] - self.numbers.get(name, 1) for name in link.offsets if name in changed]
        if 1 in turned or max(moved, default=0) > 0:
            return Move.STEP
        if max(turned, default=0) > 1:
            return Move.JUMP
        return Move.STEP if _CURSOR.search(link.whole) else self._other_move_to(link, changed)

    def _changed_in(self, link: "Address") -> set[str]:
        return {name for name, number in link.numbers.items() if number != self.numbers.get(name)}

    def _other_move_to(self, link: "Address", changed: set[str]) -> Move:
        """The move to a link whose page number, offset or cursor doesn't advance."""
        kept = self.numbers.keys() & (link.pages + link.offsets)
        if kept & changed:
            return Move.BACK
        dated = set(_DATE.findall(link.whole)) - set(_DATE.findall(self.whole))
        if (dated or changed & WORDS["other"]) and (kept or not link.is_paged):
            return Move.ASIDE
        if any(link.numbers[name] == self.numbers.get(name, 1) + 1 for name in changed):
            return Move.GROWS
        if self.is_paged and self.whole.startswith(link.whole):
            return Move.BACK
        stays = kept and not changed & self.numbers.keys() and link.path.startswith(self.path)
        return Move.STAYS if stays else Move.UNKNOWN

    def is_left_for(self, link: "Address") -> bool:
        """Whether the link has no place in a list, and names another list or asks for the one after this."""
        if link.is_paged:
            return False
        changed = self._changed_in(link)
        if self.is_paged and (changed & self.numbers.keys() or not link.path.startswith(self.path)):
            return True
        return bool(link.numbers) and not changed and _DIRECTION.search(link.whole) is not None

    def is_same_list(self, link: "Address") -> bool:
        """Whether the paths differ by no more than numbers and a short ending, as `/flats` and `/flats/page-2` do."""
        ending = link._stem.removeprefix(self._stem) if link._stem.startswith(self._stem) else None
        return ending == "" or (ending is not None and len(ending) <= 10 and link.numbers != self.numbers)
