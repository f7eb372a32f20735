"""What a sample says about all its columns: the site's language, country and currency."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Format
from scrapy_gi.fields.values.page_context import host_of, locale_of

#: The language of a sample whose pages differ in theirs. No page has it, so each is read by its own locale.
SEVERAL_LANGUAGES = "mul"

_CODE = re.compile(r"[A-Z]{3}")


def site_format(sample: Sample) -> Format:
    """The part of a format that all the sample's columns share."""
    tags = [context.language for context in sample.contexts if context.language]
    stated = (page["og:locale"] for page in sample.metadata.values() if page.get("og:locale"))
    tag = sample.language or next(chain(tags, stated), "")
    language, region = locale_of(tag, host_of(sample.page_urls[0]) if sample.page_urls else "")
    if len({locale_of(tag, "") for tag in tags}) > 1:
        language, region = SEVERAL_LANGUAGES, ""
    codes = set(_stated_currencies(sample))
    currency = codes.pop() if len(codes) == 1 else ""
    # Relative dates can be typed only on pages that have a time.
    return Format(language=language, region=region, currency=currency, relative=any(c.time for c in sample.contexts))


def site_for(column: Column, site: Format) -> Format:
    """The site's format, with whether a program wrote this column, and its label or key as the caption."""
    key = column.label or column.itemprop or column.attribute
    return replace(site, machine=column.machine, caption=key) if key or column.machine else site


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
