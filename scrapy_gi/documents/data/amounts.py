"""Amounts in cents. They are divided only where a key, the record or the page leaves no doubt."""

import re
from dataclasses import replace
from typing import Any

from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.data.keys import is_key, key_has, keys_on
from scrapy_gi.documents.data.paths import Path, path_of
from scrapy_gi.documents.data.source import DataColumn, values_of

_WITH_CENTS = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,' \xa0\u202f]?\d{3}){0,4}[.,]\d\d(?![.,]?\d)")
_RECORDS_READ = 60


def with_scales(columns: list[DataColumn], rows: list[Any], page_text: str = "") -> list[DataColumn]:
    paths = {column.path: path_of(column.path) or () for column in columns}
    texts = {each.path: list(map(text_of, values_of(rows[:_RECORDS_READ], each.path))) for each in columns}
    amounts = [
        each for each in columns if each.kind in ("number", "text") and _is_amount(paths[each.path], texts[each.path])
    ]
    if not amounts:
        return columns
    shown = _amounts_shown(f"{page_text} | {' | '.join(text[:100] for found in texts.values() for text in found)}")
    scales = {
        each.path: _stated_scale(paths[each.path], paths) or 2 * _is_shown(texts[each.path], shown) for each in amounts
    }
    scales |= _other_prices(scales, paths)
    return [
        replace(each, kind="number", scale=scales[each.path]) if scales.get(each.path) else each for each in columns
    ]


def _other_prices(scales: dict[str, int | str], paths: dict[str, Path]) -> dict[str, int | str]:
    """If the price was shown to be in cents, so is the old price beside it, although few records show one."""
    proven = {paths[path][:-1] for path, scale in scales.items() if scale == 2 and not _names_its_unit(paths[path])}
    prices = (path for path in scales if "price" in path.lower() and not re.search("(?i)count|id$", path))
    return {path: 2 for path in prices if paths[path][:-1] in proven}


def is_in_minor_units(path: Path) -> bool:
    return any(key_has(key, "minor units") for key in keys_on(path)[-1:])


def _names_its_unit(path: Path) -> bool:
    return any(key_has(key, kind) for key in keys_on(path)[-1:] for kind in ("hundredths", "millionths"))


def _is_amount(path: Path, texts: list[str]) -> bool:
    keys = keys_on(path)
    is_named = keys and (key_has(keys[-1], "money") or _names_its_unit(path) or is_in_minor_units(path))
    are_whole = any(texts) and all(re.fullmatch(r"-?[0-9]*", text) for text in texts)
    return bool(is_named) and are_whole and not is_key(keys[-1], "scales") and not re.search("(?i)per.?cent", keys[-1])


def _stated_scale(path: Path, paths: dict[str, Path]) -> int | str:
    def nearest(kind: str, reach: int) -> str:
        found = (name for name, other in paths.items() if other and is_key(str(other[-1]), kind))
        near = [
            name
            for name in found
            if paths[name][:-1] == path[: len(paths[name]) - 1] and len(path) - len(paths[name]) <= reach
        ]
        return max(near, key=lambda name: len(paths[name]), default="")

    key = keys_on(path)[-1]
    if stated := nearest("scales", 1):
        return stated
    if key_has(key, "millionths"):
        return 6
    if key_has(key, "hundredths"):
        return nearest("currencies", len(path)) or 2
    return nearest("currencies", len(path)) if is_in_minor_units(path) else 0


def _amounts_shown(text: str) -> set[str]:
    """The digits of each amount that is written with two decimal places."""
    return {re.sub(r"\D", "", amount).lstrip("0") for amount in _WITH_CENTS.findall(text)}


def _is_shown(texts: list[str], shown: set[str]) -> bool:
    """Whether several amounts, such as 1999, are shown as 19.99, and more of them than as 1,999.00."""
    amounts = set(texts) - {"", "0"}
    divided, whole = len(amounts & shown), sum(f"{amount}00" in shown for amount in amounts)
    return divided >= min(len(amounts), 3) and divided > 2 * whole and divided > 0
