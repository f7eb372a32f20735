"""From records to the typed columns that the page's controls are built on."""

import json
import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from typing import Any

from scrapy_gi.fields import Format
from scrapy_gi.fields.values.date_columns import settle_order
from scrapy_gi.fields.values.dates import read_date
from scrapy_gi.fields.values.numbers import decimal_mark, to_decimal

#: A column as the page gets it: name, kind, values, and what its values are shown with.
Column = dict[str, Any]

MOST_COLUMNS = 60
_MOST_CATEGORIES = 24
_LONGEST_CATEGORY = 40
# The share of a column's values that must fit a type. The others are shown as they are written.
_FITTING = 0.7
_BOOKKEEPING = ("record_id", "page_url", "price_history")
_COMPANIONS = {"text": "texts", "unit": "units", "currency": "currencies"}
_SYMBOLS = {"GBP": "£", "EUR": "€", "USD": "$", "INR": "₹", "JPY": "¥"}
_BOOLEANS = {"true": "yes", "yes": "yes", "false": "no", "no": "no"}
_IDENTIFIER = re.compile(
    r"(?:^|[_ ])(?:id|code|postcode|zip|phone|telephone|isbn|ean|sku|ref|reference)$", re.IGNORECASE
)
_MONEY = re.compile(r"price|cost|rent|salary|fee", re.IGNORECASE)
_NUMBER = re.compile(r"([-−+]?)[£$€¥₹]? ?(?!0\d)(\d[\d.,'’\s]{0,30}?)(?:E([-+]\d\d))?\s?[£$€¥₹]?")
_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_COORDINATES = {"latitude": (r"lat|latitude", 90), "longitude": (r"lng|lon|long|longitude", 180)}


def describe(records: list[dict[str, Any]], types: dict[str, str]) -> dict[str, Any]:
    """The columns, and which of them name and place a record.

    `types` holds the field types that the source states; the rest are inferred.
    """
    table = _table(records)
    names = [name for name in table if name not in _BOOKKEEPING and not _is_companion(name, table)] or list(table)
    if len(names) > MOST_COLUMNS:
        fullest = sorted(names, key=lambda name: -len(table[name]))[:MOST_COLUMNS]
        names = [name for name in names if name in fullest]

    def values_of(name: str) -> list[Any]:
        return list(map(table[name].get, range(len(records))))

    columns = [_column(name, values_of(name), types.get(name)) for name in names]
    for column in columns:
        if column["kind"] in ("number", "date"):
            _add_companions(column, {name: values_of(name) for name in _companions_of(column, table)})
    texts = [place for place, column in enumerate(columns) if column["kind"] == "text"]
    named = [place for place, column in enumerate(columns) if column["name"].lower() in ("title", "name")]
    return {"columns": columns, "heading": (named or texts or [0])[0], **_coordinates(columns)}


def _table(records: list[dict[str, Any]]) -> dict[str, dict[int, Any]]:
    """Each field's values by row. The parts of an object become fields: `geo: {lat: ...}` is `geo_lat`."""
    table: dict[str, dict[int, Any]] = {}
    order: list[str] = []
    for row, record in enumerate(records):
        before = None
        for name, value in _flattened(record):
            if value is None or value in ("", []):
                continue
            if name not in table:
                # A feed leaves out missing values, so a new field goes where its record has it.
                order.insert(order.index(before) + 1 if before and len(order) < 1000 else len(order), name)
                table[name] = {}
            table[name][row] = value
            before = name
    return {name: table[name] for name in order}


def _flattened(record: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{name}_{key}", part) for key, part in value.items())
        else:
            yield name, value


def _is_companion(name: str, table: dict[str, Any]) -> bool:
    """`price_text` is shown in the place of a missing price, and needs no column."""
    return name.endswith("_text") and name.removesuffix("_text") in table and _holds_numbers(table[name[:-5]].values())


def _holds_numbers(values: Iterable[Any]) -> bool:
    return all(re.match(r"-?\d", str(value)) for value in values)


def _column(name: str, values: list[Any], stated: str | None) -> Column:
    present = [value for value in values if value is not None]
    if stated not in ("text", "url", "category"):
        if all(str(value).lower() in _BOOLEANS for value in present):
            return {"name": name, "kind": "boolean", "values": [_BOOLEANS.get(str(value).lower()) for value in values]}
        if all(as_list(value) is not None for value in present[:20]):
            return {"name": name, **_lists(values)}
        if (stated or not _IDENTIFIER.search(name)) and (scale := _scale(values, present)):
            money = scale["kind"] == "number" and (stated == "money" or bool(_MONEY.search(name)))
            return {"name": name, "money": money, **scale}
    texts = [_text(value) for value in values]
    return {"name": name, "kind": _text_kind(name, set(texts) - {None}, len(present), stated), "values": texts}


def _scale(values: list[Any], present: list[Any]) -> Column | None:
    """The values as numbers or as dates, if enough of them are. `texts` keeps the others."""
    probe = present[:: len(present) // 50 + 1]
    for kind, reader in {"number": _number_reader, "date": _date_reader}.items():
        read = reader([value for value in present if isinstance(value, str)])
        if sum(read(value) is not None for value in probe) >= _FITTING * len(probe):
            typed = [None if value is None else read(value) for value in values]
            texts = [_text(value) if fit is None else None for value, fit in zip(values, typed, strict=True)]
            return {"kind": kind, "values": typed, "texts": texts if any(texts) else None}
    return None


def _text_kind(name: str, distinct: set[Any], count: int, stated: str | None) -> str:
    if name == "url" or all(map(_URL.fullmatch, distinct)):
        return "url"
    are_few = len(distinct) <= min(_MOST_CATEGORIES, count / 2) and max(map(len, distinct)) <= _LONGEST_CATEGORY
    return "category" if are_few or stated == "category" else "text"


def _lists(values: list[Any]) -> Column:
    """Lists of tags get toggles. Other lists, of pictures or sub-records, are only text."""
    lists = [None if value is None else [_text(part) or "" for part in as_list(value) or [value]] for value in values]
    parts = [part for each in lists for part in each or ()]
    if parts and len(set(parts)) <= len(parts) / 2 and max(map(len, parts)) <= _LONGEST_CATEGORY:
        return {"kind": "list", "values": lists}
    return {"kind": "text", "values": ["\n".join(each) if each else None for each in lists]}


def as_list(value: Any) -> list[Any] | None:
    """A list, also from the JSON in a CSV cell."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, list) else None


def _text(value: Any) -> str | None:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {part}" for name, part in value.items() if part is not None)
    return None if value is None else str(value)


def _number_reader(texts: list[str]) -> Callable[[Any], float | None]:
    """The decimal mark is the one that any value shows. Failing that, only thousands are written as 1.250 or 1,255."""
    digits = {found[2] for text in texts if (found := _NUMBER.fullmatch(text))}
    marks = {decimal_mark(each) for each in digits}
    grouped = any(re.search(r"\.\d\d0$|\..*\.", each) for each in digits)
    decimal = "." if "." in marks else "," if "," in marks or grouped else "."

    def read(value: Any) -> float | None:
        if isinstance(value, str):
            found = _NUMBER.fullmatch(value)
            amount = to_decimal(re.sub(r"[\s'’]", " ", found[2]), decimal) if found else None
            if not found or amount is None:
                return None
            value = float(amount.scaleb(int(found[3] or 0))) * (-1 if found[1] in ("-", "−") else 1)
        if type(value) not in (int, float) or not abs(value) < 1e100:
            return None
        return math.trunc(value) if value == math.trunc(value) else float(value)

    return read


def _date_reader(texts: list[str]) -> Callable[[Any], int | None]:
    """Days, as milliseconds since 1970. Dates whose order the column doesn't settle are not read."""
    order = settle_order("\n".join(text for text in texts if len(text) < 40), Format())
    days: dict[str, int | None] = {}

    def read(value: Any) -> int | None:
        if not isinstance(value, str):
            return None
        if value not in days:
            dated = read_date(value, order)
            whole = dated and not dated.rest.strip()
            days[value] = (
                (dated.value.toordinal() - date(1970, 1, 1).toordinal()) * 86_400_000 if dated and whole else None
            )
        return days[value]

    return read


def _companions_of(column: Column, table: dict[str, Any]) -> list[str]:
    names = [f"{column['name']}_{ending}" for ending in _COMPANIONS]
    return [name for name in (["currency"] if column["money"] else []) + names if name in table]


def _add_companions(column: Column, companions: dict[str, list[Any]]) -> None:
    """A unit or currency goes beside each value, and beside the slider's ends if all values share it."""
    for name, values in companions.items():
        ending = name.rpartition("_")[2]
        texts = [_text(value) for value in values]
        if ending == "currency":
            texts = [text and _SYMBOLS.get(text, f"{text} " if text.isalpha() else text) for text in texts]
        column[_COMPANIONS[ending]] = texts
        shared = {text for text, value in zip(texts, column["values"], strict=True) if value is not None}
        if ending != "text":
            column[ending] = shared.pop() if len(shared) == 1 else None
            column.setdefault("companions", []).append(name)


def _coordinates(columns: list[Column]) -> dict[str, int | None]:
    """The places of the latitude and longitude columns, if both are there."""
    places = {
        axis: place
        for axis, (pattern, limit) in _COORDINATES.items()
        for place, column in reversed(list(enumerate(columns)))
        if column["kind"] == "number"
        and re.search(rf"(?:^|[\W_])(?:{pattern})$", column["name"], re.IGNORECASE)
        and all(abs(value or 0) <= limit for value in column["values"])
    }
    if len(places) < len(_COORDINATES):
        return dict.fromkeys(_COORDINATES)
    latitudes, longitudes = (columns[place]["values"] for place in places.values())
    # Sites write 0, 0 where they don't know.
    placed = [None not in point and point != (0, 0) for point in zip(latitudes, longitudes, strict=True)]
    if not any(placed):
        return dict.fromkeys(_COORDINATES)
    for place in places.values():
        values = [value if keep else None for value, keep in zip(columns[place]["values"], placed, strict=True)]
        columns[place] |= {"coordinate": True, "values": values}
    return {**places}
