"""What a page's language and a site's country settle when the values themselves don't."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from scrapy_gi.fields.column import Sample
from scrapy_gi.fields.field import Format
from scrapy_gi.wordlists import index, table, terms

_CODE = re.compile(r"[A-Z]{3}")


def site_format(sample: Sample) -> Format:
    """The part of a format that all the sample's columns share."""
    stated = next((page["og:locale"] for page in sample.metadata.values() if page.get("og:locale")), "")
    language, *subtags = re.split(r"[-_]", (sample.language or stated).strip().lower())
    # The domain comes first, because many templates say en-US wherever they are used.
    region = _country_of(sample.page_urls[0]) if sample.page_urls else ""
    region = region or next((tag.upper() for tag in subtags if len(tag) == 2), "")
    codes = set(_stated_currencies(sample))
    return Format(language=language, region=region, currency=codes.pop() if len(codes) == 1 else "")


def _country_of(url: str) -> str:
    *_, second, last = ["", *(urlsplit(url).hostname or "").split(".")]
    if last in terms("vanity", "regions") and second != "com":
        return ""
    for country in ("GB", "US"):
        if last in terms(country, "regions"):
            return country
    return last.upper() if len(last) == 2 and last.isalpha() else ""


def _stated_currencies(sample: Sample) -> Iterator[str]:
    stated = [value for path, value in leaves(sample.linked_data) if "currency" in path[-1].lower()]
    stated += [value for page in sample.metadata.values() for key, value in page.items() if "currency" in key]
    for column in sample.columns:
        if "currency" in (column.itemprop + column.attribute).lower():
            stated += column.values
    return (value for value in stated if isinstance(value, str) and _CODE.fullmatch(value))


def leaves(data: Any, limit: int = 5000) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The plain values in JSON data, each with the last two keys that lead to it."""
    stack: list[tuple[tuple[str, ...], Any]] = [(("",), data)]
    while stack and (limit := limit - 1):
        path, value = stack.pop()
        if isinstance(value, dict):
            stack += [((path[-1], str(key)), part) for key, part in reversed(value.items())]
        elif isinstance(value, list):
            stack += [(path, part) for part in reversed(value)]
        else:
            yield path, value


def currency_of(written: str, format: Format) -> str:
    """The ISO code, where the symbol or the site settles it; else the symbol."""
    if not written or written in table("currencies"):
        return written or format.currency
    codes = _codes(written) or _codes(written.lower())
    if len(codes) == 1:
        return codes[0]
    local = (format.currency, index("regions").get(format.region), index("regions").get(format.language))
    return next((code for code in local if code and code in codes), written)


@cache
def _codes(symbol: str) -> tuple[str, ...]:
    return tuple(code for code, symbols in table("currencies").items() if symbol in symbols)


def usual_decimal(format: Format) -> str:
    comma = (format.language or format.region) in terms("decimal comma", "regions")
    return "," if comma and format.region not in terms("decimal point", "regions") else "."


def usual_order(format: Format) -> str:
    """The order of 01/02/03 in this place, or "" if that is not known."""
    if (format.language or format.region) in terms("year first", "regions"):
        return "ymd"
    if format.language not in ("", "en"):
        return "dmy"
    if not format.region or format.region in terms("either order", "regions"):
        return ""
    return "mdy" if format.region in terms("month first", "regions") else "dmy"


@cache
def month_names(language: str) -> tuple[str, ...]:
    """For each month, its names in the language, parted by "|". Empty for an unknown language."""
    from babel import Locale, UnknownLocaleError

    try:
        months = Locale.parse(language).months
    except (UnknownLocaleError, ValueError):
        return ()
    forms = [months[context][width] for context in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    return tuple("|".join(sorted({form[month].lower().rstrip(".") for form in forms})) for month in range(1, 13))
