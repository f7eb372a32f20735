"""Amounts of money: their currency, and whether they count cents.

Cents are divided only where a key, the record or the page leaves no doubt.
"""

import re
from dataclasses import replace
from typing import Any

from scrapy_gi.documents.data.keys import is_key, key_has, keys_on, telling_keys
from scrapy_gi.documents.data.paths import Path, path_of
from scrapy_gi.documents.data.source import DataColumn

_WITH_CENTS = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,' \xa0\u202f]?\d{3}){0,4}[.,]\d\d(?![.,]?\d)")
_NUMBER = re.compile(r"(?:-?[0-9]+(?:\.[0-9]{1,2}|\.[0-9]{4,})?)?")
_RECORDS_READ = 60


def with_amounts(columns: list[DataColumn], rows: list[Any], page_text: str = "") -> list[DataColumn]:
    """The columns, with each amount's scale and currency. A currency that an amount takes is no column of its own."""
    paths = {column.path: path_of(column.path) or () for column in columns}
    texts = {column.path: column.texts(rows[:_RECORDS_READ]) for column in columns}
    amounts = [each.path for each in columns if _is_amount(each, paths[each.path], texts[each.path])]
    if not amounts:
        return columns
    shown = _amounts_shown(" | ".join([page_text, *(text[:100] for found in texts.values() for text in found)]))
    # If one amount is shown to be in cents, so are the others beside it, although few records may show those.
    in_cents = {
        paths[each][:-1] for each in amounts if not _stated_scale(paths[each], paths) and _is_shown(texts[each], shown)
    }
    codes = {name: path for name, path in paths.items() if all(len(text) in (0, 3) for text in texts[name])}

    def as_amount(column: DataColumn) -> DataColumn:
        path, is_whole = paths[column.path], "." not in "".join(texts[column.path])
        scale = (_stated_scale(path, paths) or 2 * (path[:-1] in in_cents)) if is_whole else 0
        return replace(column, kind="number", scale=scale, currency=_nearest(path, codes, "currencies"))

    columns = [as_amount(each) if each.path in amounts else each for each in columns]
    taken = {each.currency for each in columns}
    return [each for each in columns if each.path not in taken]


def is_in_minor_units(path: Path) -> bool:
    return any(key_has(key, "minor units") for key in keys_on(path)[-1:])


def _is_amount(column: DataColumn, path: Path, texts: list[str]) -> bool:
    key = "".join(keys_on(path)[-1:])
    is_named = key_has(telling_keys(path)[-1], "money") or is_key(key, "amounts") or key_has(key, "hundredths")
    is_other = key_has(key, "not amounts") or is_key(key, "scales") or re.search("(?i)per.?cent", key)
    are_numbers = column.kind == "number" or (column.kind == "text" and all(map(_NUMBER.fullmatch, texts)))
    return is_named and not is_other and are_numbers and any(texts)


def _nearest(path: Path, others: dict[str, Path], kind: str) -> str:
    """The column of this kind that stands beside the amount, or else in an object around it."""
    around = [name for name, other in others.items() if other and other[:-1] == path[: len(other) - 1]]
    return max(
        (name for name in around if is_key(str(others[name][-1]), kind)), key=lambda name: len(others[name]), default=""
    )


def _stated_scale(path: Path, paths: dict[str, Path]) -> int | str:
    key, currency = keys_on(path)[-1], _nearest(path, paths, "currencies")
    if stated := _nearest(path, paths, "scales"):
        return stated
    if key_has(key, "millionths"):
        return 6
    if key_has(key, "hundredths"):
        return currency or 2
    return currency if is_in_minor_units(path) else 0


def _amounts_shown(text: str) -> set[str]:
    """The digits of each amount that is written with two decimal places."""
    return {re.sub(r"\D", "", amount).lstrip("0") for amount in _WITH_CENTS.findall(text)}


def _is_shown(texts: list[str], shown: set[str]) -> bool:
    """Whether several amounts, such as 1999, are shown as 19.99, and more of them than as 1,999.00."""
    amounts = set(texts) - {"", "0"}
    divided, whole = len(amounts & shown), sum(f"{amount}00" in shown for amount in amounts)
    return divided >= min(len(amounts), 3) and divided > 2 * whole
