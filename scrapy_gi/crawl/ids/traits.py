"""Checksums of a record's values, by which records that have the same id or link are told apart."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from zlib import crc32

from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.fields import Field, Identity
from scrapy_gi.fields.identity.lasting_urls import lasting_url
from scrapy_gi.fields.identity.stability import is_age, lasts, moves_by_itself
from scrapy_gi.wrapper.wrapper import Wrapper

_READERS: dict[object, TraitReader] = {}
_MOST_READERS = 1000


class Traits(NamedTuple):
    """They are only compared between records with the same id, so 32 bits for each are plenty."""

    #: The site's port and the request's `gi_fields`.
    context: int
    title: int
    dates: int
    prices: int
    #: The other lasting values. An id that is a digest has those already, so then it is the list that holds the record.
    rest: int


def checksum(value: Any) -> int:
    return crc32(repr(value).encode())


def lasting_fields(page: Page) -> dict[str, Any]:
    """The page's `gi_fields`, without any that hold the time of the crawl."""
    return {name: value for name, value in page.fields.items() if not _is_now(str(value))}


def _is_now(text: str) -> bool:
    return text[10:11] in (" ", "T") and text[:10] in (str(date.today()), str(datetime.now(UTC).date()))


def port_of(url: str) -> int | None:
    """None for the usual ports, so that a site stays the same when it moves to HTTPS."""
    port = urlsplit(url).port
    return None if port in (80, 443) else port


def context_of(page: Page) -> int:
    return checksum((port_of(page.url), sorted(lasting_fields(page).items())))


class TraitReader:
    """Reads the traits of one wrapper's records."""

    def __init__(self, wrapper: Wrapper) -> None:
        identity, fields = wrapper.identity, wrapper.fields
        #: Changes when the site is redesigned or a field is renamed.
        self.design = checksum(wrapper.source)
        self.moving = frozenset(field.name for field in fields if moves_by_itself(field, identity.positions))
        self._title = "title" if "title" in _names(fields) else next(iter(identity.keys), "")
        telling = [field for field in fields if field.name != self._title and _tells_apart(field, identity)]
        self._dates, self._rest, self._prices = _names(telling, "date"), _names(telling), _names(fields, "money")
        self._links = [name for name in _names(fields, "url") if name not in ("url", "image")]
        self._ages = _names(filter(is_age, fields))
        self._volatile = identity.volatile

    def days(self, values: Mapping[str, Any]) -> int:
        """A checksum of the days that "today" or "in 3 days" stand for. It holds for one crawl, and may not for two."""
        return checksum([str(values.get(name))[:10] for name in self._ages]) if self._ages else 0

    def read(self, values: Mapping[str, Any], context: int, rest: int | None = None) -> Traits:
        if rest is None:
            rest = _of(values, self._rest)
            for name in self._links:
                rest = crc32(lasting_url(str(values.get(name)), self._volatile).encode("utf-8", "replace"), rest)
        title = crc32(str(values.get(self._title)).encode("utf-8", "replace"))
        return Traits(context, title, _of(values, self._dates), _of(values, self._prices), rest)


def _names(fields: Iterable[Field], type: str | None = None) -> list[str]:
    return [field.name for field in fields if type in (None, field.type)]


def _tells_apart(field: Field, identity: Identity) -> bool:
    # A text that is always the same where it appears, such as "Sponsored", only marks a copy of a record.
    is_mark = field.fill < 0.9 and len(set(field.samples)) < 2
    is_aside = is_mark or field.name == "image_urls" or field.slots[0] in identity.headings
    return not is_aside and lasts(field, identity.positions)


def reader_of(wrapper: Wrapper) -> TraitReader:
    key = wrapper.source, wrapper.identity
    if key not in _READERS:
        if len(_READERS) > _MOST_READERS:
            _READERS.clear()
        _READERS[key] = TraitReader(wrapper)
    return _READERS[key]


def _of(values: Mapping[str, Any], names: list[str]) -> int:
    """A missing value adds nothing, so that a field which a wrapper gains later leaves other records' traits alone."""
    if not names:
        return 0
    return crc32("\x1f".join(map(str, filter(None, map(values.get, names)))).encode("utf-8", "replace"))
