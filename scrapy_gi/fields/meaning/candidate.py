"""A column or several read as one, that may become a field."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from heapq import nsmallest
from typing import Any

from scrapy_gi.fields.column import ENDS_A_TRAIL, Column
from scrapy_gi.fields.field import Field, FieldType, Format
from scrapy_gi.fields.meaning.lexicon import is_utility, suggestions
from scrapy_gi.fields.values.date_columns import date_languages
from scrapy_gi.fields.values.date_words import date_words
from scrapy_gi.fields.values.fillers import filler
from scrapy_gi.fields.values.formats import EMOJI, settle, settle_members
from scrapy_gi.fields.values.locale import site_for
from scrapy_gi.fields.values.numbers import DIGIT, MAX_LENGTH
from scrapy_gi.fields.values.types import infer_type, resembles_date
from scrapy_gi.wordlists import index, is_unspaced, mentions, phrase, terms

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
#: Attributes that are written for readers, and whose own name says nothing of their value.
READABLE = frozenset({"title", "alt", "aria-label"})
#: How many of its records a column is converted for, to be judged or compared with another.
ROWS_COMPARED = 30
#: How many of its different values a column's wording is judged by.
VALUES_READ = 6
#: A class is about the value itself if the value makes up this share of its element.
OWN = 0.5
#: From this length, a list's items are paragraphs.
PARAGRAPH = 90
#: So many lists of one member each show that the key has no more.
_LEAST_SINGLES = 8
QUANTITIES = ("money", "number", "date")

_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif|svg)(?:[?!@]|$)", re.IGNORECASE)
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_KINDS: dict[str, FieldType] = {
    "link": "url",
    "image": "url",
    "list": "list",
    "links": "list",
    "images": "list",
    "group": "group",
}


@dataclass(eq=False)
class Candidate:
    #: The first of these columns that has a value gives it.
    columns: list[Column]
    values: list[Any]
    site: Format
    #: For each element around the column, from its own outwards, the share of it that the column makes up.
    shares: list[float]
    #: Columns that were dropped for holding the same values. What they are called still counts.
    copies: list[Column] = field(default_factory=list)
    label: str = ""
    #: Whether the value was found by its label.
    is_keyed: bool = False
    #: The line of facts that this is one of.
    line: Candidate | None = None
    #: The candidate whose text includes this one's. Either that or its parts become fields.
    whole: Candidate | None = None
    #: The candidates that this one joins, each for the records that the others lack.
    members: tuple[Candidate, ...] = ()

    @property
    def column(self) -> Column:
        return self.columns[0]

    @property
    def kind(self) -> str:
        return self.columns[0].kind

    @cached_property
    def rows(self) -> frozenset[int]:
        return frozenset(row for row, value in enumerate(self.values) if value)

    @cached_property
    def first_rows(self) -> list[int]:
        return nsmallest(ROWS_COMPARED, self.rows)

    @property
    def fill(self) -> float:
        return len(self.rows) / len(self.values)

    @cached_property
    def distinct(self) -> list[str]:
        """The different values, as texts, in the order of the pages."""
        present = filter(None, self.values)
        return list(dict.fromkeys(present if isinstance(self.raw, str) else map(as_text, present)))

    @cached_property
    def raw(self) -> Any:
        """The first value, as its slot gave it."""
        return next(filter(None, self.values))

    @cached_property
    def some(self) -> list[str]:
        """A few of the different values, from all over the sample."""
        return self.distinct[:: len(self.distinct) // VALUES_READ or 1][:VALUES_READ]

    def wording(self, row: int) -> str:
        """A record's value as its words and digits in lower case, each between spaces."""
        return _wording(as_text(self.values[row]))

    @property
    def first(self) -> str:
        return self.distinct[0]

    @property
    def constant(self) -> bool:
        return len(self.distinct) == 1 and len(self.rows) > 1

    @property
    def variety(self) -> float:
        return len(self.distinct) / len(self.rows)

    @cached_property
    def length(self) -> float:
        """The mean length of a value, in Latin letters."""
        some = self.distinct[:40]
        return sum(map(len, some)) / len(some) * (2.5 if is_unspaced(some[0]) else 1)

    @cached_property
    def type(self) -> FieldType:
        if self.kind in _KINDS:
            return _KINDS[self.kind]
        if (self.length > MAX_LENGTH and not self.first.startswith("http")) or ENDS_A_TRAIL in self.column.signs:
            return "text"
        own = {name for text in self.own_words() for name in suggestions(text)}
        if not own.isdisjoint(("old_price", "salary", "fees")):
            own.add("price")
        if not HEADINGS.isdisjoint(self.column.tags[:2]):
            own.add("title")
        return infer_type(self.distinct, site_for(self.column, self.site), own, bool(self.label))

    @cached_property
    def form(self) -> str:
        """The type, told more finely. "figures" is short text with digits in it."""
        if self.type == "url" and self.kind != "image":
            if self.first.startswith(("mailto:", "tel:")):
                return "contact"
            named = any("image" in suggestions(text) for text in self.own_words()) and self.kind != "link"
            if named or all(map(_PICTURE_FILE.search, self.some)):
                return "image"
        if self.kind in _KINDS and self.type != "text":
            return self.kind
        if self.type != "text" or self.length > 70 or 2 * sum(map(bool, map(DIGIT.search, self.some))) < len(self.some):
            return self.type
        # "3 days ago" is typed only where the page has a time, and means the same where it has none.
        is_date = self.length < 30 and 2 * sum(map(resembles_date, self.some[:3])) > len(self.some[:3])
        return "date" if is_date else "figures"

    @cached_property
    def format(self) -> Format:
        if self.kind in _KINDS:
            format = Format(self.type, self.site.language, self.site.region)
            is_list = self.kind == self.type == "list"
            return settle_members([self.values[row] for row in self.first_rows], format) if is_list else format
        format = settle(self.type, self.distinct, site_for(self.column, self.site))
        return replace(format, prefix="") if self._opens_with_its_own_words(format.prefix) else format

    def _opens_with_its_own_words(self, prefix: str) -> bool:
        """One or two headlines don't show that their "Lima:" is a label."""
        is_written = self.column.itemprop in ("name", "description") or not HEADINGS.isdisjoint(self.column.tags[:3])
        is_unknown = bool(phrase(prefix)) and phrase(prefix) not in index("names") and not self.label
        return is_written and is_unknown and len(self.distinct) < 3

    @cached_property
    def items(self) -> dict[int, dict[str, Any]]:
        """What its first records would get, under the name "value"."""
        rows = self.first_rows
        whole = Field("value", self.type, (), replace(self.format, piece=None, line=None))
        if self.kind in _KINDS or not (fill := filler(whole)):
            return {row: {"value": self.values[row]} for row in rows}
        items: dict[int, dict[str, Any]] = {row: {} for row in rows}
        for row, item in items.items():
            fill(self.values[row], item)
        return items

    @cached_property
    def numbers(self) -> dict[int, float]:
        """The amounts of its first records."""
        items = self.items.items() if self.type in ("money", "number") else ()
        return {row: float(item["value"]) for row, item in items if "value" in item}

    @cached_property
    def median(self) -> float:
        return sorted(self.numbers.values())[len(self.numbers) // 2] if self.numbers else 0

    @cached_property
    def unit(self) -> str:
        units = Counter(item.get("value_unit", "") for item in self.items.values()) if self.format.units else None
        return units.most_common(1)[0][0] if units else ""

    @property
    def unseen(self) -> bool:
        """Whether the value is only in the markup."""
        return self.kind in ("attribute", "data", "class") or self.column.hidden or self.column.tags[:1] == ("meta",)

    @property
    def is_data(self) -> bool:
        """Whether the record is JSON or XML. Then the label is the value's key."""
        return self.column.tags[:1] == ("data",)

    @property
    def is_labelled(self) -> bool:
        """Whether it has a label beyond doubt: a table's header, words before a colon, a common name."""
        in_table = not {"td", "dd"}.isdisjoint(self.column.tags[:3])
        if in_table or self.is_keyed or self.is_data or self.label.endswith((":", "：")):
            return bool(self.label)
        return phrase(self.label) in index("names") and phrase(self.label) not in terms("stand-alone")

    @property
    def slots(self) -> set[int]:
        return {column.slot for column in (*self.columns, *self.copies)}

    def ratios_to(self, other: Candidate) -> list[float]:
        return [amount / theirs for row, amount in self.numbers.items() if (theirs := other.numbers.get(row))]

    def absorb(self, other: Candidate) -> None:
        """Takes what is known about a column that is dropped in this one's favour."""
        self.copies = [*self.copies, *other.columns, *other.copies]
        if len(other.rows) > 0.7 * len(self.rows):
            self.label = self.label or other.label

    def typed(self, type: FieldType, format: Format | None = None) -> Candidate:
        """A candidate for the same columns, read in another way."""
        other = replace(self)
        other.type = type
        other.format = format or replace(other.format, line=self.format.line, piece=self.format.piece)
        return other

    @property
    def caption(self) -> str:
        """The label that is written into the values themselves."""
        if self.type == "date":
            known = date_words(date_languages(self.format)).weekdays
            return " ".join(word for word in self.format.caption.split() if word not in known)
        return self.format.caption or self.format.prefix

    def program_names(self) -> Iterator[str]:
        """What programs call the value: its itemprop, its key in structured data, or its attribute's name."""
        for column in (*self.columns, *self.copies):
            if column.itemprop:
                yield column.itemprop
            if column.kind == "data":
                *_, parent, key = ["", *(step for step in column.attribute.split(".") if not step.isdigit())]
                yield parent if key in ("name", "value") and parent else key
            elif column.attribute.startswith("data-"):
                yield column.attribute.removeprefix("data-")

    @cached_property
    def classes(self) -> list[tuple[str, int, float]]:
        """The class names around the value, from the inside out, each with its depth and the value's share of it."""
        return [
            (name, depth, share)
            for column in (() if self.is_data else self.columns)
            for depth, (names, share) in enumerate(zip(column.names, self.shares, strict=False))
            for name in names[:8]
            if share >= 0.3 and not is_utility(name)
        ]

    def own_words(self) -> Iterator[str]:
        """The label, keys and classes that are about this value alone."""
        yield self.label
        yield from self.program_names()
        yield from (name for name, _, share in self.classes if share >= OWN)

    def joined(self, other: Candidate) -> Candidate:
        """One candidate that has this one's values, and the other's where it has none."""
        values = [ours or theirs for ours, theirs in zip(self.values, other.values, strict=True)]
        columns, copies = self.columns + other.columns, self.copies + other.copies
        joined = Candidate(columns, values, self.site, self.shares, copies, self.label or other.label)
        joined.type, joined.whole, joined.is_keyed = self.type, self.whole, self.is_keyed
        if self.format.type == "list":
            joined.format = self.format
        return joined


def candidates_of(columns: Sequence[Column], site: Format, detail: bool = False) -> list[Candidate]:
    columns = [column for column in columns if any(column.values)]
    wholes = {column.whole for column in columns}
    paths = {column.slot: tuple(zip(column.tags, column.names, strict=False)) for column in columns}
    held: Counter[object] = Counter()
    for column in columns:
        if column.kind in ("text", "list", "group") and column.slot not in wholes and _varies(column.values):
            held.update(paths[column.slot][depth:] for depth in range(1, len(paths[column.slot])))
    candidates = []
    for column in columns:
        path = paths[column.slot]
        shares = [1 / max(1, held[path[depth:]]) if depth else 1.0 for depth in range(len(path))]
        if len(shares) > 1:
            shares[-1] = 0  # the record's own classes are about all of it
        candidate = Candidate(
            [column], column.values, site, shares, label=column.label.strip(" ;,|()[]*") or _emoji_of(column)
        )
        candidate.is_keyed = detail and _is_keyed(column)
        candidates.append(_as_text(_without_false_label(candidate)))
    by_slot: dict[int | None, Candidate] = {each.column.slot: each for each in candidates}
    for each in candidates:
        whole = by_slot.get(each.column.whole)
        each.whole = whole if whole and each not in (whole, *wholes_of(whole)) else None
    return candidates


def _emoji_of(column: Column) -> str:
    """The name of the emoji that all of a column's texts start with, which serves as an icon."""
    first = next(filter(None, column.values)) if column.kind == "text" else ""
    is_usual = EMOJI.match(first) and all(value[0] == first[0] for value in column.values if value)
    return unicodedata.name(first[0], "").lower() if is_usual else ""


def _is_keyed(column: Column) -> bool:
    """Whether a detail page's fact is found by its label."""
    if "it has an icon for a label" in column.signs:
        return False
    return (column.kind == "text" and not column.itemprop) or "it is found by its label" in column.signs


def wholes_of(candidate: Candidate) -> list[Candidate]:
    """The candidates that include this one, from the inside out."""
    return [candidate.whole, *wholes_of(candidate.whole)] if candidate.whole else []


def parts_by_whole(candidates: Sequence[Candidate]) -> dict[Candidate | None, list[Candidate]]:
    parts: dict[Candidate | None, list[Candidate]] = {}
    for each in candidates:
        parts.setdefault(each.whole, []).append(each)
    return parts


def _without_false_label(candidate: Candidate) -> Candidate:
    """A sentence, the words of a button nearby, and an icon that is only a shape are no label."""
    label = candidate.label
    if label and not candidate.is_labelled:
        too_long = len(label) > 12 if is_unspaced(label) else label.count(" ") > 3
        candidate.label = "" if too_long or mentions(label, "actions") or label in terms("layout") else label
    return candidate


def _as_text(candidate: Candidate) -> Candidate:
    """A list of paragraphs is one text. So is a record's own value in a list of one, as search servers give it."""
    if candidate.kind == "list":
        longest = [max(map(len, value)) for value in candidate.values[:ROWS_COMPARED] if value]
        members = [member for value in candidate.values if value for member in value]
        is_single = candidate.is_data and _LEAST_SINGLES <= len(candidate.rows) == len(members) == len(set(members))
        is_prose = sum(longest) > PARAGRAPH * len(longest) and candidate.column.tags[:1] != ("a",)
        if is_prose or is_single:
            joint = " " if is_prose else ", "
            candidate.values = [value and joint.join(value) for value in candidate.values]
            candidate.type, candidate.format = "text", Format("list", separator=joint)
    return candidate


def _varies(values: Sequence[Any]) -> bool:
    first = next(filter(None, values))
    return any(value and value != first for value in values)


@lru_cache(maxsize=2048)
def _wording(text: str) -> str:
    return f" {' '.join(_TOKEN.findall(text.lower()))} "


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return ", ".join(as_text(part) for part in (value.values() if isinstance(value, dict) else value) if part)
