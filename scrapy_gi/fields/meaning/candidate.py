"""A column on its way to becoming a field, with what its markup says about it."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from heapq import nsmallest
from typing import Any

from scrapy_gi.fields.column import Column
from scrapy_gi.fields.field import Field, FieldType, Format
from scrapy_gi.fields.values.fillers import filler
from scrapy_gi.fields.values.formats import settle
from scrapy_gi.fields.values.locale import site_for
from scrapy_gi.fields.values.numbers import MAX_LENGTH
from scrapy_gi.fields.values.types import infer_type
from scrapy_gi.wordlists import index, is_unspaced, mentions, phrase, table, terms, words

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
#: Attributes that are written for readers, and whose own name says nothing of their value.
READABLE = frozenset({"title", "alt", "aria-label"})
#: How many of its records a column is converted for, to be judged or compared with another.
ROWS_COMPARED = 60
#: A hint at least this strong is about the value itself, and not about something that holds it among others.
OWN = 0.5
#: From this length, a list's items are paragraphs.
PARAGRAPH = 90

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_HASH = re.compile(r"__(?=[\w-]{5}$)(?=.*[A-Z\d])[\w-]+$")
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
    name: str = ""
    #: The name that an icon beside the value suggests.
    icon: str = ""
    #: The line of facts that this is one of.
    line: Candidate | None = None

    @property
    def column(self) -> Column:
        return self.columns[0]

    @property
    def kind(self) -> str:
        return self.columns[0].kind

    @cached_property
    def rows(self) -> frozenset[int]:
        return frozenset(row for row, value in enumerate(self.values) if value)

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
        if self.length > MAX_LENGTH and not self.first.startswith("http"):
            return "text"
        own = {name for name, strength in self.hints.items() if strength >= OWN and name in table("names")}
        if "old_price" in own or "salary" in own or self.hint("money") >= OWN:
            own.add("price")
        if not HEADINGS.isdisjoint(self.column.tags[:2]):
            own.add("title")
        return infer_type(self.distinct, site_for(self.column, self.site), own, bool(self.label))

    @cached_property
    def format(self) -> Format:
        if self.kind in _KINDS:
            return Format(self.type, self.site.language, self.site.region)
        return settle(self.type, self.distinct, site_for(self.column, self.site))

    @cached_property
    def items(self) -> dict[int, dict[str, Any]]:
        """What its first records would get, under the name "value"."""
        fill = filler(Field("value", self.type, (), replace(self.format, piece=None)))
        items: dict[int, dict[str, Any]] = {}
        for row in nsmallest(ROWS_COMPARED, self.rows):
            items[row] = {} if fill else {"value": self.values[row]}
            if fill:
                fill(self.values[row], items[row])
        return items

    @cached_property
    def median(self) -> float:
        """Of a column of amounts."""
        return float(sorted(item.get("value", 0) for item in self.items.values())[len(self.items) // 2])

    @cached_property
    def unit(self) -> str:
        units = Counter(item.get("value_unit", "") for item in self.items.values()) if self.format.units else None
        return units.most_common(1)[0][0] if units else ""

    @property
    def unseen(self) -> bool:
        """Whether the value is only in the markup."""
        return self.kind in ("attribute", "data", "class") or self.column.hidden or self.column.tags[:1] == ("meta",)

    @property
    def is_labelled(self) -> bool:
        """Whether it has a label beyond doubt: a table's header, words before a colon, a common name."""
        in_table = not {"td", "dd"}.isdisjoint(self.column.tags[:3])
        return bool(self.label) and (
            in_table or self.label.endswith((":", "：")) or phrase(self.label) in index("names")
        )

    @property
    def own_names(self) -> set[str]:
        """The common names that its own element and label suggest."""
        return {name for name, strength in self.hints.items() if strength == 1 and name in table("names")}

    @property
    def slots(self) -> set[int]:
        return {column.slot for column in (*self.columns, *self.copies)}

    def absorb(self, other: Candidate) -> None:
        """Takes what is known about a column that is dropped in this one's favour."""
        self.copies = [*self.copies, *other.columns, *other.copies]
        if len(other.rows) > 0.7 * len(self.rows):
            self.label = self.label or other.label
        vars(self).pop("hints", None)

    def typed(self, type: FieldType, format: Format) -> Candidate:
        """A candidate for the same columns, read in another way."""
        other = replace(self)
        other.type, other.format = type, format
        return other

    @property
    def caption(self) -> str:
        """The label that is written into the values themselves."""
        return self.format.caption or self.format.prefix

    @cached_property
    def hints(self) -> dict[str, float]:
        """The names and cues that the markup suggests, each with a strength from 0 to 1."""
        hints: dict[str, float] = {}
        for text, strength in self.evidence():
            for hint in suggestions(text):
                hints[hint] = max(strength, hints.get(hint, 0))
        return hints

    def hint(self, *names: str) -> float:
        return max(self.hints.get(name, 0) for name in names)

    def evidence(self) -> Iterator[tuple[str, float]]:
        yield self.label, 1
        for column in (*self.columns, *self.copies):
            yield column.itemprop, 1
            if column.attribute not in READABLE:
                yield column.attribute.rpartition(".")[2], 1
        yield from self.classes()

    def classes(self) -> Iterator[tuple[str, float]]:
        """The class names around the value, from the inside out."""
        for depth, (names, share) in enumerate(zip(self.column.names, self.shares, strict=False)):
            if share >= 0.2:
                yield from ((name, share * 0.95**depth) for name in names if not is_utility(name))

    def joined(self, other: Candidate) -> Candidate:
        """One candidate that has this one's values, and the other's where it has none."""
        values = [ours or theirs for ours, theirs in zip(self.values, other.values, strict=True)]
        columns, copies = self.columns + other.columns, self.copies + other.copies
        joined = Candidate(columns, values, self.site, self.shares, copies, self.label or other.label, self.name)
        joined.type = self.type
        if self.format.type == "list":
            joined.format = self.format
        return joined


def candidates_of(columns: Sequence[Column], site: Format) -> list[Candidate]:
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
        candidate = Candidate([column], column.values, site, shares, label=column.label.strip(" ;,|()[]*"))
        candidates.append(_as_prose(_without_false_label(candidate)))
    return candidates


def _without_false_label(candidate: Candidate) -> Candidate:
    """A sentence, the words of a button nearby, and an icon that is only a shape are no label."""
    label = candidate.label
    if phrase(label) in terms("availability", "values") and not {"td", "dd"} & set(candidate.column.tags[:3]):
        candidate.label = label = ""
    if label and not candidate.is_labelled:
        too_long = len(label) > 12 if is_unspaced(label) else label.count(" ") > 3
        candidate.label = "" if too_long or mentions(label, "actions") or label in terms("layout") else label
        if label in index("icons"):
            candidate.label = ""
            candidate.icon = index("icons")[label]
    return candidate


def _as_prose(candidate: Candidate) -> Candidate:
    """A list of paragraphs is one text."""
    if candidate.kind == "list":
        longest = [max(map(len, value)) for value in candidate.values[:ROWS_COMPARED] if value]
        if longest and sum(longest) > PARAGRAPH * len(longest) and candidate.column.tags[:1] != ("a",):
            candidate.values = [value and " ".join(value) for value in candidate.values]
            candidate.type, candidate.format = "text", Format("list", separator=" ")
    return candidate


def _varies(values: Sequence[Any]) -> bool:
    first = next(filter(None, values))
    return any(value and value != first for value in values)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return ", ".join(as_text(part) for part in (value.values() if isinstance(value, dict) else value) if part)


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a class name, an attribute's name or a label."""
    return tuple(words(_CAMEL.sub(" ", _HASH.sub("", name))))


@lru_cache(maxsize=4096)
def is_utility(name: str) -> bool:
    """Whether a class only styles its element."""
    first, dash, rest = name.partition("-")
    if rest in ("date", "price", "author", "location", "address"):
        return False
    return ":" in name or "[" in name or (bool(dash) and first in terms("utilities"))


@lru_cache(maxsize=4096)
def suggestions(text: str) -> tuple[str, ...]:
    """The names and cues among a text's words: pairs of words first, then the last word first."""
    found = name_words(text)
    pairs = [" ".join(pair) for pair in itertools.pairwise(found)]
    meanings = _meanings()
    if is_unspaced(text):
        found = (
            *found,
            *(run[at : at + size] for size in (2, 3, 4) for run in found for at in range(len(run) - size + 1)),
        )
    return tuple(meaning for term in (*reversed(pairs), *reversed(found)) for meaning in meanings.get(term, ()))


@cache
def _meanings() -> dict[str, list[str]]:
    meanings: dict[str, list[str]] = {}
    for meaning, listed in (*table("names").items(), *table("cues").items()):
        for term in listed:
            meanings.setdefault(term, []).append(meaning)
    return meanings
