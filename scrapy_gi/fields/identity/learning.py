"""Learning from the sample what a template's records are known by."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Field
from scrapy_gi.fields.identity.lasting_urls import is_redirect, is_tracking, lasting_url
from scrapy_gi.fields.identity.record_id import Identity, digest
from scrapy_gi.fields.identity.stability import lasts
from scrapy_gi.wordlists import terms

#: How many of the sample's records are looked at.
_ROWS = 500
_ID = re.compile(r"[\w.:/-]{1,64}")
#: A value that is long and mixes letters with digits may be a token made for one visit.
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{8,}")
_NUMBER = re.compile(r"\d+")
_WORD_OF_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@dataclass(frozen=True)
class _Rows:
    """For each sample record: its page, its own URL if it has one, and something that differs between records."""

    pages: list[str]
    urls: list[Any]
    titles: list[Any]
    is_detail: bool


def infer_identity(sample: Sample, fields: Sequence[Field]) -> Identity:
    columns = _columns_by_name(sample, fields)
    fields = [field for field in fields if field.name in columns]
    numbers = [columns[field.name] for field in fields if field.type == "number"]
    positions = tuple(column.slot for column in numbers if _is_position(column.values[:_ROWS]))
    lasting = [field for field in fields if lasts(field, positions)]
    # A record with an id or link is the same under any heading, unless that is a date, as above a film's showings.
    headings = [field for field in lasting if columns[field.name].inherited and field.type != "date"]
    keys = _usual_keys([field for field in lasting if field not in headings], columns)
    linked = Identity(keys=keys, positions=positions, headings=tuple(field.slots[0] for field in headings))
    rows = _rows_of(sample, columns)
    if (slot := _slot_of_own_id(sample, columns, rows)) is not None:
        return replace(linked, source="id", slot=slot)
    by_url = _by_url(linked, rows, columns) if any(rows.urls) else None
    return by_url or Identity(keys=_all_keys(lasting, _usual_keys(lasting, columns)), positions=positions)


def _columns_by_name(sample: Sample, fields: Sequence[Field]) -> dict[str, Column]:
    by_slot = {column.slot: column for column in sample.columns}
    return {field.name: by_slot[field.slots[0]] for field in fields if field.slots and field.slots[0] in by_slot}


def _rows_of(sample: Sample, columns: dict[str, Column]) -> _Rows:
    pages, is_detail = sample.page_urls[:_ROWS], sample.kind == "detail"
    titles: list[Any] = list(map(str, columns["title"].values[:_ROWS])) if "title" in columns else []
    if len(set(titles)) < 2:
        titles = list(range(len(pages)))
    links = pages if is_detail else columns["url"].values[:_ROWS] if "url" in columns else [None] * len(pages)
    return _Rows(pages, [link[0] if isinstance(link, list) else link for link in links], titles, is_detail)


def _slot_of_own_id(sample: Sample, columns: dict[str, Column], rows: _Rows) -> int | None:
    labelled = {column.slot for name, column in columns.items() if name in terms("id fields", "ids")}
    candidates = sorted(sample.columns, key=lambda column: column.slot not in labelled)
    return next((each.slot for each in candidates if _is_own_id(each, rows, is_labelled=each.slot in labelled)), None)


def _by_url(identity: Identity, rows: _Rows, columns: dict[str, Column]) -> Identity | None:
    """Ids made from URLs. None if the links lead to something else, such as an author or the show of these dates."""
    facts = [columns[key].values for key in identity.keys if key != "description"]
    records = [str([title, *(values[row] for values in facts)]) for row, title in enumerate(rows.titles)]
    parameters = _parameters(rows)
    volatile = _volatile_parameters(parameters, rows)
    needed = _needed_parameters(parameters, volatile, rows.urls, records)
    owners = defaultdict(set)
    for url, record in zip(rows.urls, records, strict=True):
        if url:
            owners[lasting_url(url, volatile, needed)].add(record)
    shared = tuple(digest(url) for url, found in owners.items() if len(found) > 1)
    identity = replace(identity, volatile=volatile, needed=needed, shared=shared)
    if rows.is_detail:
        return replace(identity, source="page")
    if len(shared) > max(1, len(owners) / 10):
        return None
    link = columns["url"]
    return replace(identity, source="url", slot=link.slot if link.kind == "link" else None)


def _usual_keys(lasting: Sequence[Field], columns: dict[str, Column]) -> tuple[str, ...]:
    """The title, and the lasting fields that nearly every record has."""
    usual = [field for field in lasting if field.type != "list" and (field.fill >= 0.9 or field.name == "title")]
    # A number without a unit may be a count that grows, so it is used only if the rest don't tell records apart.
    sure = [field for field in usual if field.type != "number" or field.format.units]
    rows = list(zip(*(map(str, columns[field.name].values[:_ROWS]) for field in sure), strict=True))
    return tuple(field.name for field in (sure if rows and len(set(rows)) == len(rows) else usual))


def _all_keys(lasting: Sequence[Field], usual: tuple[str, ...]) -> tuple[str, ...]:
    """Where only values tell records apart, all lasting ones count, except numbers such as "12 sales" that may grow."""
    counts = [field.name for field in lasting if field.type == "number" and field.format.caption]
    return tuple(
        field.name
        for field in lasting
        if field.name != "image_urls" and (field.name in usual or field.name not in counts)
    )


def _is_position(values: Sequence[Any]) -> bool:
    """Whether the values count the records: most are one more than the one before."""
    numbers = [int(found[-1][:18]) for value in values if isinstance(value, str) and (found := _NUMBER.findall(value))]
    steps = [after - before for before, after in itertools.pairwise(numbers)]
    return bool(steps) and steps.count(1) > 0.7 * len(steps)


def _is_own_id(column: Column, rows: _Rows, *, is_labelled: bool) -> bool:
    """Whether the column holds the site's id for each record: in a field named as one, or in an attribute."""
    if column.inherited or not (is_labelled or _is_named_as_id(column)):
        return False
    values = column.values[:_ROWS]
    if not all(isinstance(value, str) and _ID.fullmatch(value) for value in values):
        return False
    # An id may come again on another page, but only for the same record.
    if not _determines(values, rows.titles) or len(set(values)) < 0.8 * len(values):
        return False
    return is_labelled or _attribute_is_the_records(column, values, rows)


def _is_named_as_id(column: Column) -> bool:
    if column.kind not in ("attribute", "data"):
        return False
    words = [word.lower() for word in _WORD_OF_NAME.findall(column.itemprop or column.attribute)]
    is_anothers = any(word in terms("other ids", "ids") or is_tracking(word) for word in words)
    return bool(words) and words[-1] in terms("id attributes", "ids") and not is_anothers


def _attribute_is_the_records(column: Column, values: list[str], rows: _Rows) -> bool:
    """Whether an attribute that is named as an id belongs to the record, and will be the same on the next visit."""
    if not _determines(values, [url and url.partition("?")[0] for url in rows.urls]):
        return False
    numbers = [max(_NUMBER.findall(value) or [value], key=len) for value in values]
    if sum(_is_in_url(number, url) for number, url in zip(numbers, rows.urls, strict=True) if url) > 0.7 * len(values):
        return True
    if len(values) < 2 or (rows.is_detail and column.kind == "attribute" and not column.itemprop):
        return False  # It may be the id of anything on the page.
    is_row_number = _is_position(values) and numbers[0] in ("0", "1")
    # An element's `id` may be made up for each rendering.
    return column.attribute != "id" and not is_row_number


def _is_in_url(number: str, url: str) -> bool:
    """A short number counts only as a whole number of the path, since any URL may hold its digits by chance."""
    if len(number) > 3:
        return number in lasting_url(url)
    return number in _NUMBER.findall(url.partition("?")[0].split("/", 3)[-1])


def _determines(values: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether records with the same value always have the same other value."""
    return len(set(zip(values, others, strict=True))) == len(set(values))


def _parameters(rows: _Rows) -> dict[str, list[tuple[str, str]]]:
    """For each query parameter of the records' URLs, its values with the pages that they were on."""
    found = defaultdict(list)
    for url, page in zip(rows.urls, rows.pages, strict=True):
        for pair in (url or "").partition("#")[0].partition("?")[2].split("&"):
            key, _, value = pair.partition("=")
            if key:
                found[key].append((page, value))
    return found


def _confused(urls: list[Any], records: list[Any], volatile: Collection[str], needed: Collection[str] = ()) -> int:
    """How many records would have the lasting URL of an earlier one."""
    pairs = {(lasting_url(url, volatile, needed), record) for url, record in zip(urls, records, strict=True) if url}
    return len(pairs) - len({url for url, _ in pairs})


def _volatile_parameters(parameters: dict[str, list[tuple[str, str]]], rows: _Rows) -> tuple[str, ...]:
    """The unlisted parameters that hold a position, a page's number or a visit's token, and that no record needs."""
    unlisted = {key: pairs for key, pairs in parameters.items() if not is_tracking(key)}
    if not unlisted:
        return ()
    confused = _confused(rows.urls, rows.titles, ())
    path_is_enough = _confused(rows.urls, rows.titles, unlisted) == confused
    volatile: list[str] = []
    for key, pairs in unlisted.items():
        if _looks_volatile(pairs, path_is_enough=path_is_enough) and (
            path_is_enough or _confused(rows.urls, rows.titles, [*volatile, key]) == confused
        ):
            volatile.append(key)
    return tuple(volatile)


def _looks_volatile(pairs: list[tuple[str, str]], *, path_is_enough: bool) -> bool:
    values = [value for _, value in pairs]
    is_per_page = len(set(pairs)) == len({page for page, _ in pairs}) < len(pairs)
    is_token = all(map(_TOKEN.fullmatch, values))
    if path_is_enough:
        return is_per_page or is_token or _is_position(values)
    # Where the id is in the query too, a fixed word beside it may be part of it, as in shop=north&item=7.
    return (is_per_page and (is_token or len(set(values)) > 1)) or _is_position(values)


def _needed_parameters(
    parameters: dict[str, list[tuple[str, str]]], volatile: tuple[str, ...], urls: list[Any], records: list[str]
) -> tuple[str, ...]:
    """The parameter that is named like a tracking one and yet is what tells the records apart, if there is one."""
    urls = [None if url and is_redirect(url) else url for url in urls]
    for key in filter(is_tracking, parameters):
        values = [value for _, value in parameters[key]]
        # Consecutive ids are usually larger than any position in a list's first pages.
        is_position = _is_position(values) and len(values[0]) < 4
        if is_position or any(map(_TOKEN.fullmatch, values)):
            continue
        confused = _confused(urls, records, volatile)
        if confused >= max(1, len(values) / 10) and not _confused(urls, records, volatile, [key]):
            return (key,)
    return ()
