"""Known records, the paper's "partial database", and the forms in which a page may show their values."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from itemadapter import ItemAdapter, is_item

from scrapy_gi.errors import GIError, HintError
from scrapy_gi.fields.meaning.candidate import as_text
from scrapy_gi.fields.values.dates import read_date
from scrapy_gi.fields.values.numbers import read_amount
from scrapy_gi.wrapper.items import TRAILING_FIELDS
from scrapy_gi.wrapper.record_files import read_records

_Source = str | os.PathLike[str] | Mapping[str, Any]
Examples = _Source | Iterable[_Source]

MOST_EXAMPLES = 1000
_MOST_NAMED = 5
_NO_VALUE = frozenset(["", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none"])
_IGNORED = re.compile(r"[\s;|·•›>\"“”„'‘’\u200b-\u200f\ufeff\xad]+|(?<!\d),|,(?!\d)")
_DASHES = str.maketrans("–—−‑", "----")
_EDGES = ":.-()[]/"
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_EXPONENT = re.compile(r"-?\d+(?:[.,]\d+)?[eE][+-]?\d\d?")
#: What a spreadsheet saves for a date, if the cell has lost its format.
_SERIAL_DAY = re.compile(r"[2-5]\d{4}")
_SHORTEST_TELLING = 24


def comparable(text: str) -> str:
    """The text without what copying or typing it may change: case, spacing, quotes and separators."""
    return _IGNORED.sub("", unicodedata.normalize("NFKC", text)).casefold().translate(_DASHES).strip(_EDGES)


def letters(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", unquote(text))).casefold()


def numbers_in(text: str) -> set[Decimal]:
    """The text's first amount, under either decimal mark."""
    amounts = (read_amount(text, mark, money) for mark in ".," for money in (True, False))
    return {amount.number for amount in amounts if amount}


def dates_in(text: str, languages: tuple[str, ...] = ()) -> set[date]:
    found = (read_date(text, order, languages) for order in ("dmy", "mdy", "ymd"))
    return {day_of(dated.value) for dated in found if dated}


def day_of(value: date) -> date:
    return date(value.year, value.month, value.day)


@dataclass(frozen=True, eq=False)
class Value:
    """One value of an example."""

    given: Any

    @cached_property
    def text(self) -> str:
        return ", ".join(self.members) if self.members else " ".join(str(self.given).split())

    @cached_property
    def members(self) -> list[str]:
        """The items of a list, which a CSV cell holds as a JSON array."""
        given = self.given
        if isinstance(given, str) and given.startswith("["):
            with suppress(ValueError, RecursionError):
                given = json.loads(given)
        return [_flat(member) for member in given] if isinstance(given, list | tuple) else []

    @cached_property
    def key(self) -> str:
        return comparable(self.text)

    @cached_property
    def numbers(self) -> set[Decimal]:
        """What it may be as a number, if it is nothing more than an amount."""
        if isinstance(self.given, int | float | Decimal):
            return set() if isinstance(self.given, bool) else {Decimal(str(self.given))}
        if _EXPONENT.fullmatch(self.text):
            return {Decimal(self.text.replace(",", "."))}
        if self.dates and not self.text.isdecimal():
            return set()
        amount = read_amount(self.text, money=True)
        is_bare = amount and amount.frame.complete and not amount.frame.wording
        return numbers_in(self.text) if is_bare and not self.members else set()

    @cached_property
    def dates(self) -> set[date]:
        if isinstance(self.given, date):
            return {day_of(self.given)}
        if _SERIAL_DAY.fullmatch(self.text):
            return {date(1899, 12, 30) + timedelta(int(self.text))}
        dated = read_date(self.text, "dmy") or read_date(self.text, "mdy")
        return dates_in(self.text) if dated and len(letters(dated.rest)) < 10 and not self.members else set()

    @cached_property
    def traces(self) -> list[str]:
        """Runs of letters and digits, one of which the markup that shows this value is likely to hold."""
        text = self.text.partition("://")[2].partition("/")[2] or self.text  # a link may be relative
        forms = [text, *(f"{number.normalize():f}" for number in sorted(self.numbers))]
        return [trace for form in forms if (trace := letters(form)[-2 * _SHORTEST_TELLING :])]

    def weight_in(self, haystack: str) -> int:
        """How telling it is that `haystack`, as `letters` gives it, holds this value."""
        return max((min(len(trace), _SHORTEST_TELLING) for trace in self.traces if trace in haystack), default=0)


def _flat(member: Any) -> str:
    return as_text({key: str(value) for key, value in member.items()}) if isinstance(member, dict) else str(member)


@dataclass(frozen=True, eq=False)
class Example:
    #: What messages call it.
    name: str
    values: dict[str, Value]


def load_examples(given: Examples | None) -> list[Example]:
    if given is None:
        return []
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes) and not is_item(given)
    examples: list[Example] = []
    for source in given if is_several else [given]:  # type: ignore[union-attr]
        if isinstance(source, str | os.PathLike):
            examples += _from_file(Path(source).expanduser())
        elif is_item(source) or isinstance(source, Mapping):
            record = source if isinstance(source, Mapping) else ItemAdapter(source)
            examples.append(_example(record, f"example {len(examples) + 1}"))
        else:
            raise HintError(f"An example must be a dict, or the path of a CSV or JSON file, not {source!r}.")
    if empty := [example.name for example in examples if not example.values]:
        raise HintError(f"There are no values in {empty[0]}.")
    if len(examples) > MOST_EXAMPLES:
        raise HintError(f"There are {len(examples):,} examples, and the limit is {MOST_EXAMPLES:,}. A few are enough.")
    return examples


def _from_file(path: Path) -> list[Example]:
    try:
        records = read_records(path)
    except GIError as error:
        raise HintError(f"The examples file {error}") from None
    if len(records) == 1 == len(records[0]) and isinstance(inner := next(iter(records[0].values())), list):
        records = inner if all(isinstance(each, dict) for each in inner) else records  # {"homes": [...]}
    examples = [_example(record, f"example {number} of {path.name}") for number, record in enumerate(records, 1)]
    if not any(example.values for example in examples):
        raise HintError(f"The examples file {path} has no records. A CSV file needs a header and at least one row.")
    return [example for example in examples if example.values]


def _example(record: Mapping[Any, Any], place: str) -> Example:
    values = {}
    for key, given in record.items():
        name = " ".join(str(key).split())
        if (
            name
            and name not in TRAILING_FIELDS
            and str(given).strip().lower() not in _NO_VALUE
            and given not in ([], ())
        ):
            values[name] = Value(given)
    first = next((f" ({name}: {value.text[:60]!r})" for name, value in values.items()), "")
    return Example(place + first, values)


def listed(examples: list[Example]) -> str:
    more = len(examples) - _MOST_NAMED
    return "; ".join(example.name for example in examples[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
