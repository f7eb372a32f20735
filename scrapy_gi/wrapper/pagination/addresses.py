"""What a link's address says about where it leads."""

import re
from enum import Enum, auto
from os.path import commonprefix
from string import ascii_letters, digits
from urllib.parse import urljoin, urlsplit

from scrapy_gi.wrapper.pagination.link_texts import WORDS
from scrapy_gi.wrapper.sites import site_of

_LONGEST_URL = 16_000  # longer than servers accept
_PARAMETER = re.compile(r"(?:^|[?&;])([^=&;?/]{1,40})=(\d{1,9})(?=[&;]|$)")
_PATH_NUMBER = re.compile(r"(?<![a-z%])([a-z]{0,20})[-_/:,=]?(\d{1,9})(?![a-z\d])")
_PAGE_NAME = re.compile(r"pag|seite|stron|sayfa|^(?:p|pg|pn|pno|pgn|pnum|sida|side|sivu|strana|oldal)$")
_OFFSET_NAME = re.compile(r"offset|start|skip|^(?:first|from|begin|pos|index)$")
_SIZE_NAME = re.compile(r"size|per_?pag|pro_?seite|limit$|count|total|max|date|time|year|price")
_CURSOR = re.compile(r"[?&][^=&]{0,30}(?:cursor|after|token|continu|next)[^=&]{0,30}=[^&]")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d[-/](?:0?[1-9]|1[0-2])(?:[-/]\d\d?)?(?!\d)")
_NAMES = re.compile(r"[?&;]([^=&;\s]+)=")
_DIRECTION = re.compile(r"=next")


class Move(Enum):
    STEP = auto()  # the page number grows by one, or the offset grows
    JUMP = auto()  # the page number grows by more
    GROWS = auto()  # a number that we can't name grows by one
    STAYS = auto()  # the page number is this page's
    BACK = auto()  # it shrinks or goes
    ASIDE = auto()  # what changes is a month, a date or a filter
    UNKNOWN = auto()


def followable(href: str, base: str, page_url: str) -> str | None:
    """The link's absolute address, if it is another http(s) page of the same site."""
    if len(href) + len(base) > _LONGEST_URL:
        return None
    try:
        url = urljoin(urljoin(page_url, base.strip()), href.strip()).partition("#")[0]
        scheme, _port = (parts := urlsplit(url)).scheme, parts.port
    except ValueError:
        return None
    stays = href.lstrip()[:1] in ("", "#") or url == page_url.partition("#")[0]
    return url if scheme in ("http", "https") and not stays and site_of(url) == site_of(page_url) else None


def are_alike(url: str, others: list[str]) -> bool:
    """Whether the URL begins as all the others do, and has no parameter that they lack."""
    start = commonprefix(others).rstrip(ascii_letters + digits)  # noqa: RUF071
    return url.startswith(start) and set(_NAMES.findall(url)) <= set(_NAMES.findall(" ".join(others)))


class Address:
    """A URL as a place in a list: its path, and the numbers it holds under their names."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url.lower())
        self.path = parts.path.rstrip("/")
        self.whole = f"{self.path}?{parts.query}".rstrip("?")
        named = _PATH_NUMBER.findall(self.path) + _PARAMETER.findall(self.whole)
        self.numbers = {name: int(number) for name, number in named}
        paging = [name for name in self.numbers if not _SIZE_NAME.search(name)]
        self.offsets = [name for name in paging if _OFFSET_NAME.search(name)]
        self.pages = [name for name in paging if _PAGE_NAME.search(name) and name not in self.offsets]

    @property
    def is_paged(self) -> bool:
        return bool(self.pages or self.offsets or _CURSOR.search(self.whole))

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
        here, there = (re.sub(r"\d+|\.\w{3,4}$", "", address.path) for address in (self, link))
        ending = there.removeprefix(here) if there.startswith(here) else None
        return ending == "" or (ending is not None and len(ending) <= 10 and link.numbers != self.numbers)
