"""The columns of some records: every way into them that leads to a value, or to a list of like values."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import fmean
from typing import Any, Literal

from scrapy_gi.documents.data.cells import members_in, text_of
from scrapy_gi.documents.data.keys import is_key, key_has, keys_on
from scrapy_gi.documents.data.paths import Path, written
from scrapy_gi.documents.data.source import DataColumn
from scrapy_gi.documents.xml import XML_ELEMENT

_DEEPEST = 8
_MOST_COLUMNS = 120
_MOST_PARTS = 6
_MEMBERS_READ = 20
#: Keys that fewer records than this have are ids themselves, or belong to the adverts among the records.
_LEAST_FILL = 0.04
_URL = re.compile(r"^(?:(?:https?:)?//[^\s/]+(?:[/?]\S*(?: \S+){0,5})?|\.{0,2}/(?!Date\()[^\s/]\S*)$")
_RELATIVE_PAGE = re.compile(r"^\w[\w%/-]*\.(?:html?|php|aspx?)(?:\?\S*)?$")
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif|svg)\b", re.IGNORECASE)
#: A page about a picture may have its file name after a namespace, as in `File:Lamp.jpg`.
_PAGE = re.compile(r"(?:\.html?|/|/[A-Z][a-z]+:[^/]+)$")
_PAIR_NAME = re.compile(r"[^'\\]{1,40}")

#: Some records' values at one path. A record that has none is left out.
Values = list[Any]
#: The columns that are whole lists, and the single members that are worth looking into.
Findings = tuple[list[DataColumn], list[tuple[Path, Values]]]


def columns_of(rows: list[Any]) -> list[DataColumn]:
    """The columns, the least deeply nested first. If there are too many, the deepest are left out."""
    columns: list[DataColumn] = []
    pending: deque[tuple[Path, Values]] = deque([((), rows)])
    for _ in range(20 * _MOST_COLUMNS):
        if not pending or len(columns) >= _MOST_COLUMNS:
            break
        path, values = pending.popleft()
        if len(values) < _LEAST_FILL * len(rows) and len(path) > 1:
            continue
        if any(type(value) is list for value in values):
            own, inner = _of_lists(path, [members_in(value) for value in values])
        else:
            own, inner = list(_of_scalars(path, values)), list(_by_key(path, values))
        columns += own
        # An envelope such as `node` only wraps its content, so that content is as near as the envelope's siblings.
        is_envelope = bool(path) and (not isinstance(path[-1], str) or is_key(path[-1], "envelopes"))
        if len(path) < _DEEPEST:
            pending.extendleft(reversed(inner)) if is_envelope and path[0] != "@parent" else pending.extend(inner)
    return columns


def numbered(columns: list[DataColumn]) -> tuple[DataColumn, ...]:
    numbers = iter(range(1_000_000))
    return tuple(
        replace(each, number=next(numbers), parts=tuple(replace(part, number=next(numbers)) for part in each.parts))
        for each in columns
    )


def has_value(value: Any) -> bool:
    return value is not None and value != "" and not (isinstance(value, dict | list) and not value)


def _by_key(path: Path, values: Values) -> Iterator[tuple[Path, Values]]:
    by_key: dict[str, Values] = {}
    for value in values:
        for key, member in value.items() if type(value) is dict else ():
            # A record's group holds the record's siblings, which are no part of it.
            is_sibling = path[:1] == ("@parent",) and isinstance(member, dict | list)
            if has_value(member) and key not in (XML_ELEMENT, "#text") and not is_sibling:
                by_key.setdefault(key, []).append(member)
    # Where no two records share a key, the keys are ids and name no column.
    is_map = bool(path) and 1 < len(values) < len(by_key) and all(len(members) == 1 for members in by_key.values())
    for key, members in () if is_map else by_key.items():
        if len(members) > 1 or len(by_key) <= _MOST_COLUMNS:
            yield (*path, key), members


def _of_scalars(path: Path, values: Values) -> Iterator[DataColumn]:
    values = [value.get("#text") if type(value) is dict else value for value in values]
    values = [value[:5000] if type(value) is str else value for value in values if value is not None]
    if values and (path or type(values[0]) is not dict):
        yield DataColumn(written(path), kind_of(path, [value for value in values if value is not False] or values))
    texts = [value for value in values if type(value) is str]
    if sum("<img" in text for text in texts) > len(values) / 2:
        yield DataColumn(written(path), "image")
    if sum(text.startswith("<a ") for text in texts) > len(values) / 2:
        yield DataColumn(written(path), "link")


def kind_of(path: Path, values: Values) -> Literal["text", "number", "link", "image"]:
    if sum(type(value) in (int, float) for value in values) > 0.9 * len(values):
        return "number"
    texts = [value for value in values if type(value) is str]
    outer, key = ["", "", *keys_on(path)][-2:]

    def share(pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.search(text)) for text in texts) / len(values)

    if share(_URL) + (key_has(key, "links") and share(_RELATIVE_PAGE)) < 0.7:
        return "text"
    is_named_picture = key_has(key, "pictures") or (key_has(outer, "pictures") and is_key(key, "links"))
    return "image" if (is_named_picture or share(_PICTURE_FILE) > 0.5) and share(_PAGE) <= 0.5 else "link"


def _of_lists(path: Path, lists: list[list[Any]]) -> Findings:
    lists = [found[: _MEMBERS_READ if path else _MOST_COLUMNS] for found in lists if found]
    members = [member for found in lists for member in found if has_value(member)]
    if not members or not path:  # The record itself may be a row with no header.
        return [], _places(path, lists)
    if pairs := _pairs(path, lists):
        # An Atom entry's first link is its own, and needs no name.
        return [], _places(path, lists)[: pairs[0][0][-1] == "@href"] + pairs
    if any(isinstance(member, dict | list) and not text_of(member) for member in members):
        return _of_objects(path, lists, members)
    is_tuple = set(map(len, lists)) in ({1}, {2}, {3}) and any(type(member) is float for member in members)
    return ([], _places(path, lists)) if is_tuple else ([_list_of(path, (), members)], [])


def _of_objects(path: Path, lists: list[list[Any]], members: Values) -> Findings:
    lengths = set(map(len, lists))
    if max(lengths) == 1:
        return [], _places(path, lists)
    fields = {key[0]: values for key, values in _by_key((), members) if len(values) >= 0.5 * len(members)}
    if "text" in fields and any(is_key(key, "runs") for key in keys_on(path)[-1:]):
        return [DataColumn(written((*path, ..., "text")), "runs")], []
    if len(lengths) <= 2 and max(lengths) <= 5 and _differ_by_place(lists):
        return [], _places(path, lists)
    if list(fields) == ["node"]:  # GraphQL's edges
        path, fields = (*path, ..., "node"), {key[0]: values for key, values in _by_key((), fields["node"])}
    return _sub_records(path, {key: found for key, found in fields.items() if not isinstance(found[0], list)})


def _places(path: Path, lists: list[list[Any]]) -> list[tuple[Path, Values]]:
    places = ([value for value in place if has_value(value)] for place in zip_longest(*lists))
    return [((*path, number), values) for number, values in enumerate(places) if values]


def _list_of(path: Path, inner: Path, members: Values) -> DataColumn:
    return DataColumn(written(path), "list", parts=(DataColumn(written(inner), kind_of((*path, *inner), members)),))


def _pairs(path: Path, lists: list[list[Any]]) -> list[tuple[Path, Values]]:
    """In `[{"name": "Colour", "value": "red"}, ...]`, each name that recurs among the records is a column."""
    pairs = [member for found in lists for member in found if type(member) is dict]
    keys = [key for key, count in Counter(chain.from_iterable(pairs)).items() if count > len(pairs) / 2]
    holder = next((key for key in keys if is_key(key, "pair values")), "")
    for naming in (key for key in keys if holder and is_key(key, "pair names")):
        by_name = _by_name(pairs, naming, holder)
        counts = [len(values) for values in by_name.values()]
        if len(counts) > 1 and max(counts) <= len(lists) and fmean(counts) >= min(2, len(lists)):
            return [((*path, (naming, name), holder), values) for name, values in by_name.items()]
    return []


def _by_name(pairs: list[dict[str, Any]], naming: str, holder: str) -> dict[str, Values]:
    by_name: dict[str, Values] = {}
    for pair in pairs:
        if type(name := pair.get(naming)) is str and _PAIR_NAME.fullmatch(name) and has_value(pair.get(holder)):
            by_name.setdefault(name, []).append(pair[holder])
    return by_name


def _differ_by_place(lists: list[list[Any]]) -> bool:
    """Whether each place has a unit or wording of its own, as in a price, then an area, then a number of rooms."""

    def wording(member: Any) -> str:
        texts = map(text_of, member.values()) if type(member) is dict else ()
        return " ".join(re.sub(r"[\d.,\s]+", "", text) for text in texts if len(text) < 40 and re.search(r"\d", text))

    places = [Counter(map(wording, place)).most_common(1)[0] for place in zip(*lists, strict=False)]
    return len({words for words, count in places if count >= 0.8 * len(lists)}) == len(places) > 1


def _sub_records(path: Path, fields: dict[str, Values]) -> Findings:
    """Tags give a list of their names, and a gallery of its pictures. Richer members, such as variants, stay whole."""
    kinds = {key: kind_of((*path, key), values) for key, values in fields.items() if type(values[0]) is not dict}
    picture = next((key for key in kinds if kinds[key] == "image"), "")
    name = next((key for key in kinds if kinds[key] == "text" and is_key(key, "values")), "")
    is_priced = any(key_has(key, "prices") for key in fields)
    if picture and (not name or any(key_has(key, "pictures") for key in keys_on(path)[-2:])):
        return [_list_of(path, (picture,), fields[picture])], []
    if name and not is_priced:
        return [_list_of(path, (name,), fields[name])], []
    # The first variant's price is the record's price.
    first = tuple(0 if step is ... else step for step in path) if ... in path else (*path, 0)
    return _group(path, fields, kinds), [((*first, key), values) for key, values in fields.items() if is_priced]


def _group(path: Path, fields: dict[str, Values], kinds: dict[str, Any]) -> list[DataColumn]:
    varying = [key for key in kinds if len(set(map(text_of, fields[key]))) > 1]
    varying.sort(key=lambda key: (not (is_key(key, "values") or key_has(key, "prices")), type(fields[key][0]) is bool))
    parts = tuple(DataColumn(written((key,)), kinds[key]) for key in varying[:_MOST_PARTS])
    return [DataColumn(written(path), "list", parts=parts)] if parts else []
