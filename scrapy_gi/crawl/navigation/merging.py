"""Making one record of a list's record and its own page's, if that page is really about it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import unquote, urlsplit

from scrapy_gi.fields.identity.lasting_urls import lasting_url
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, item_class

_TOKEN = re.compile(r"[^\W_]+")
#: A long number that is no year, or a short one that ends the address. In "phone-15" the number is part of a name.
_ID = re.compile(r"(?<![^\W_])(?!(?:19|20)\d\d/)[a-z]{0,3}\d{3,}(?![^\W_])|(?<=[/=])\d+(?=$|&)")
_EXTENSION = r"\.(?:html?|php|aspx?)$"
_ELLIPSES = ("…", "...")


def is_about(listed: Record, landed_on: str, headings: Iterable[str]) -> bool:
    """Whether a redirect has led to the record's own page, and not to a successor, a category or the home page.

    `headings` are the texts that name the subject of the page that it `landed_on`.
    """
    asked, landed = _address(str(listed.get("url", ""))), _address(landed_on)
    if landed.endswith(asked):  # Only the scheme, the host or a language's folder has changed.
        return True
    ids, landed_ids = _ID.findall(asked), _ID.findall(landed)
    if ids and ids[-1] in _TOKEN.findall(landed):
        return True
    if ids and landed_ids and _ID.split(asked)[0] == _ID.split(landed)[0]:
        return False  # Another id stands in the same place. That settles it, since titles need not be unique.
    return is_named(listed, headings)


def is_named(listed: Record, headings: Iterable[str]) -> bool:
    title = str(listed.get("title", ""))
    return bool(title) and any(_names(heading, title) for heading in headings)


def _address(url: str) -> str:
    parts = urlsplit(lasting_url(url).lower())
    return f"{re.sub(_EXTENSION, '', unquote(parts.path)).rstrip('/')}?{parts.query}".rstrip("?")


def _names(heading: str, title: str) -> bool:
    """Whether the heading is the title, apart from a site's name beside it. "Lamp Pro" does not name "Lamp"."""
    wanted = _TOKEN.findall(title.lower())
    if title.endswith(_ELLIPSES):
        return " ".join(_TOKEN.findall(heading.lower())).startswith(" ".join(wanted))
    return any(_TOKEN.findall(part.lower()) == wanted for part in (heading, *re.split(r" [-–—|·:] |[,(]", heading)))


def merge(listed: Record, detail: Record) -> Record:
    """The list's record with the detail page's fields. Where they disagree, the page's value is `detail_NAME`."""
    record = _merged_class(type(listed), type(detail))()
    record.update(listed)
    for name, value in detail.items():
        if name in ("url", *TRAILING_FIELDS):
            continue
        # A list's "$" is no other currency than the "USD" that the page states.
        if name not in listed or _completes(value, listed[name]) or (name == "currency" and len(listed[name]) < 3):
            kind = type(listed).fields[name].get("type")
            record[name if kind in (None, type(detail).fields[name].get("type")) else f"detail_{name}"] = value
        elif value != listed[name]:
            record[f"detail_{name}"] = value
    return record


def _completes(value: Any, short: Any) -> bool:
    """Whether the list's text is the page's, cut short."""
    if not (isinstance(value, str) and isinstance(short, str)):
        return False
    return value.startswith(short.rstrip(".… ")) and (short.endswith(_ELLIPSES) or len(short) > 40)


@lru_cache(maxsize=256)
def _merged_class(listed: type[Record], detail: type[Record]) -> type[Record]:
    types = {name: field["type"] for name, field in listed.fields.items()}
    types |= {name: field["type"] for name, field in detail.fields.items() if name not in types}
    return item_class(dict(sorted(types.items(), key=lambda pair: pair[0] in TRAILING_FIELDS)))
