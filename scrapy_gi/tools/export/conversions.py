"""A field's conversion for an exported spider, learned from what the wrapper makes of the sample's values."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from scrapy_gi.fields import Field, Identity, filler
from scrapy_gi.fields.identity.lasting_urls import is_redirect, lasting_url
from scrapy_gi.fields.values.fillers import piece_of
from scrapy_gi.tools.export.converting import NUMBER, Values, date_in, date_parts, number_in, opening
from scrapy_gi.tools.export.source import Code, call
from scrapy_gi.wordlists import table, terms
from scrapy_gi.wrapper.items import Record

_MOST_WORDINGS = 25
_DAYS = ("%d %b %Y", "%b %d %Y", "%Y %m %d", "%Y %b %d", "%d %b %y")
_NUMERIC_DAYS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
_TIMES = (" %I %M %S %p", " %I %M %p", " %H %M %S", " %H %M", " %I %p", "")
#: If the sample has one word of a family, later pages will have the others.
_WORD_FAMILIES = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "mon tue wed thu fri sat sun",
    "st nd rd th",
)


def conversion(field: Field, values: Sequence[Any]) -> Code | None:
    """The call that converts the field's raw values, if they need converting."""
    fill, format = filler(field), field.format
    if fill is None:
        return None
    if field.parts:
        members = [member for value in values for member in value]
        found = {part.name: conversion(part, first_values(part, members)) for part in field.parts}
        return call("members", {name: code for name, code in found.items() if code}, flat=field.type != "group")
    if field.type == "list":
        return call("split_at", format.separator or None)
    if format.type == "list":
        joint, most = format.separator or ", ", None if format.piece is None else 1
        texts = [value if isinstance(value, str) else joint.join(value[:most]) for value in values]
        return call("joined", joint, _single(field, texts), most=most)
    if format.piece is not None:
        texts = [text for value in values if (text := piece_of(value, format.separator, format.piece))]
        return call("piece", format.separator, format.piece, _single(field, texts))
    return call("unlike", format.unlike, _single(field, values)) if format.unlike else _single(field, values)


def _single(field: Field, values: Sequence[str]) -> Code:
    """The conversion of texts that each hold one value."""
    format = replace(field.format, piece=None, separator="", unlike="")
    field = replace(field, format=format, samples=field.samples if format.type == field.type else tuple(values[:200]))
    if field.type in ("text", "url"):
        return call("without", prefix=format.prefix, suffix=format.suffix)
    if field.type == "boolean" and format.caption:
        return call("has_class", format.caption)
    results = {text: _result(field, text) for text, _ in Counter(values).most_common()}
    typed = {text: result for text, result in results.items() if field.name in result}
    if field.type == "date":
        return _date_conversion(field, typed)
    if field.type == "boolean":
        return call("one_of", {text.lower(): result[field.name] for text, result in typed.items()})
    if typed and all(text.lower() in terms("numerals") for text in typed):
        return call("spelled", *table("words")["numerals"])
    return _amount_conversion(field, typed, len(results))


def first_values(field: Field, rows: Sequence[dict[int, Any]]) -> list[Any]:
    """The field's raw value in each row that has one."""
    return [value for row in rows if (value := next(filter(None, map(row.get, field.slots)), None))]


def _result(field: Field, text: str) -> Values:
    item: Values = {}
    if fill := filler(field):
        fill(text, item)
    return item


def _amount_conversion(field: Field, typed: dict[str, Values], count: int) -> Code:
    decimal = min((field.format.decimal or ".", ".", ","), key=lambda mark: _unexplained(field, typed, mark))
    wordings: dict[str, Values] = {}
    first: dict[tuple[str, int], Values] = {}  # the meaning of the first wording with each opening
    for text, result in [*typed.items(), *_foretold(field, typed)]:
        wording, meaning = NUMBER.sub("#", text), _meaning(field, text, result, decimal)
        if meaning is not None and meaning != first.get(opening(wording)):
            wordings.setdefault(wording, meaning)
            if "read" not in meaning:
                first.setdefault(opening(wording), meaning | {f"{field.name}_text": ...})
    if len(wordings) > _MOST_WORDINGS and len(typed) == count:
        # Numbers amid free text: no table can list the wordings.
        usual = max(wordings.values(), key=list(wordings.values()).count)
        wordings = {"*": usual} | {wording: meaning for wording, meaning in wordings.items() if meaning != usual}
    return call("amount", Code("Decimal" if field.type == "money" else "float"), wordings, decimal=decimal.strip("."))


def _foretold(field: Field, typed: dict[str, Values]) -> Iterator[tuple[str, Values]]:
    """Texts that later pages are likely to have: "3 comments" foretells "1 comment", and "1 bed" "2 beds"."""
    for text in {NUMBER.sub("#", text): text for text in typed}.values():
        if re.search(r" [a-z]{3,}$", text) and (text.endswith("s") or text.startswith("1 ")):
            other = text[:-1] if text.endswith("s") else text + "s"
            if f"{field.name}_text" not in (result := _result(field, other)):
                yield other, result


def _unexplained(field: Field, typed: dict[str, Values], decimal: str) -> int:
    return sum(number_in(text, decimal, 0) != Decimal(str(result[field.name])) for text, result in typed.items())


def _meaning(field: Field, text: str, result: Values, decimal: str) -> Values | None:
    """What the wording must mean for `amount` to give this result."""
    if field.name not in result:
        return None
    value, count = Decimal(str(result[field.name])), len(NUMBER.findall(text))
    others = {key: ... if key == f"{field.name}_text" else part for key, part in result.items() if key != field.name}
    ways: list[int | str] = [*range(count), *["cents"] * (count > 1)]
    for times in (1, -1, *(10**power for power in range(3, 13))):
        for way in ways:
            if (number := number_in(text, decimal, way)) is not None and number * times == value:
                return ({"read": way} if way else {}) | ({"times": times} if times != 1 else {}) | others
    return None


def _date_conversion(field: Field, typed: dict[str, Values]) -> Code:
    format = field.format
    months = " ".join(names.replace(" ", "") for names in format.months)
    numeric = _NUMERIC_DAYS.get(format.order) or (*_NUMERIC_DAYS["dmy"], *_NUMERIC_DAYS["mdy"])
    options = [day + time for time in _TIMES for day in (*_DAYS, *numeric)]
    layouts: set[str] = set()
    fillers: dict[str, None] = {}
    for text, result in typed.items():
        parts, words = date_parts(text, months)
        value: datetime.date = result[field.name]
        if f"{field.name}_text" not in result:
            fillers |= dict.fromkeys(words)
        tried = [(), *((layout,) for layout in (*sorted(layouts), *options))]
        layouts.update(next((each for each in tried if date_in(text, parts, each)[0] == value), ()))
    for family in map(str.split, _WORD_FAMILIES):
        if not fillers.keys().isdisjoint(family):
            fillers |= dict.fromkeys(family)
    return call("day", *sorted(layouts, key=options.index), months=months, fillers=" ".join(fillers))


def record_id(identity: Identity, own: str, items: Sequence[Record], values: Sequence[str | None]) -> Code:
    """`own` is the expression for the identity's slot, and `values` are that slot's in the sample."""
    digest = call("digest", Code("item"), *identity.keys)
    if identity.source == "values":
        return digest
    if identity.source == "id":
        return Code(
            f'{own} or item.get("url") or {digest}' if any("url" in item for item in items) else f"{own} or {digest}"
        )
    key, fallback = ("page_url", "response.url") if identity.source == "page" else ("url", 'item.get("url", "")')
    urls = [url for url in (*values, *(item.get(key) for item in items)) if isinstance(url, str)]
    own, volatile = own or fallback, frozenset(identity.volatile)
    if any(lasting_url(url, volatile, identity.needed) != url for url in urls):
        dropped = (name for name in _dropped_parameters(urls, volatile) if name not in identity.needed)
        own = call("lasting", Code(own), *dropped)
    extended = {found[1] for item in items if (found := re.fullmatch(r"(.*)#[\da-f]{16}", item["record_id"]))}
    shared = sorted(
        {url.partition("?")[0] if is_redirect(url) or not identity.is_shared(url) else url for url in extended}
    )
    return call("unique", Code(own), digest, shared) if shared else Code(f"{own} or {digest}")


def _dropped_parameters(urls: Sequence[str], volatile: frozenset[str]) -> list[str]:
    names: set[str] = set()
    for url in urls:
        with suppress(ValueError):
            names.update(pair.partition("=")[0] for pair in urlsplit(url).query.split("&"))
    return sorted(name for name in names if name and "?" not in lasting_url(f"/?{name}=1", volatile))
