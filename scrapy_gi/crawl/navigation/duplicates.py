"""Recognising a page of records that its list has shown before, under whatever URL."""

from __future__ import annotations

from collections import OrderedDict
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from scrapy_gi.crawl.navigation.trail import digest

if TYPE_CHECKING:
    from scrapy_gi.wrapper.items import Record
    from scrapy_gi.wrapper.wrapper import Wrapper

_K = TypeVar("_K")
_V = TypeVar("_V")


class Recent(OrderedDict[_K, _V]):
    """A dict that forgets its oldest keys, so that a crawl's memory stays flat."""

    def __init__(self, size: int = 10_000) -> None:
        super().__init__()
        self._size = size

    def __setitem__(self, key: _K, value: _V) -> None:
        super().__setitem__(key, value)
        if len(self) > self._size:
            self.popitem(last=False)

    def is_new(self, key: _K, value: _V) -> bool:
        """Whether the key was missing. It is there afterwards."""
        is_missing = key not in self
        self[key] = value
        return is_missing


class Contents(NamedTuple):
    """A page's records, reduced to what is needed for comparing pages."""

    #: For each record, a text that tells it from others.
    marks: list[str]
    #: Digests of the marks and of the ids alone, in any order.
    values: int
    ids: int
    #: Whether some records have neither a link nor an id, so that only their values tell them apart.
    has_plain_rows: bool = False


def contents_of(records: list[Record], wrapper: Wrapper) -> Contents:
    rows = [record._values for record in records]
    ids = sorted([row["record_id"] for row in rows])
    of_ids = digest("\n".join(ids))
    source = wrapper.identity.source
    if source != "values" and (source != "url" or all("/" in each for each in ids)):
        return Contents(ids, of_ids, of_ids)
    marks = sorted([repr([value for name, value in row.items() if name != "page_url"]) for row in rows])
    return Contents(marks, digest("\n".join(marks)), of_ids, has_plain_rows=True)
