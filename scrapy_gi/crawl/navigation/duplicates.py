"""Knowing a page of records that has come out before, under whatever URL."""

from __future__ import annotations

from collections import OrderedDict
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.items import Record

_K = TypeVar("_K")
_V = TypeVar("_V")
_REMEMBERED = 10_000
#: A link may carry a session or a position, and `record_id` stands for what doesn't.
_VOLATILE = ("url", "page_url")


class Recent(OrderedDict[_K, _V]):
    """A dict that forgets its oldest keys, so that a crawl's memory stays flat."""

    def __setitem__(self, key: _K, value: _V) -> None:
        super().__setitem__(key, value)
        if len(self) > _REMEMBERED:
            self.popitem(last=False)


class Sighting(NamedTuple):
    values: int
    ids: int
    is_repeat: bool
    #: Whether the next-page links have come round to a page that they passed before.
    is_loop: bool


class Repeats:
    def __init__(self) -> None:
        self._pages: Recent[int, tuple[str, int]] = Recent()
        #: Kept apart, and kept in JOBDIR: Scrapy fetches the start URLs again on each resumption.
        self.starts: Recent[int, tuple[str, int]] = Recent()

    def sight(self, page: Page, values: int, ids: int) -> Sighting:
        trail = page.trail
        earlier = self._pages.get(values) or self.starts.get(values)
        if earlier is None:
            request = page.response.request
            (self.starts if request and request.dont_filter else self._pages)[values] = trail.start, trail.number
        is_loop = values == trail.values or (
            earlier is not None and earlier[0] == trail.start and earlier[1] < trail.number
        )
        return Sighting(values, ids, is_loop or earlier is not None, is_loop)


def digests(page: Page, records: list[Record]) -> tuple[int, int]:
    """Of the records' values, and of their ids alone."""
    # A row at a time, as no other thread runs during one `repr`. The text is fixed: JOBDIR holds its digests.
    rows = [repr([value for name, value in record._values.items() if name not in _VOLATILE]) for record in records]
    ids = [record._values.get("record_id") for record in records]
    return _digest(f"[{page.site!r}, {page.fields!r}, [{', '.join(rows)}]]"), _digest(repr(ids))


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
