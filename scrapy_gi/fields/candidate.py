"""A column on its way to becoming a field, with what its markup says about it."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any

from scrapy_gi.fields.column import Column
from scrapy_gi.fields.field import Field, FieldType, Format
from scrapy_gi.fields.fillers import filler
from scrapy_gi.fields.formats import infer_type, settle
from scrapy_gi.fields.vocabulary import is_unspaced, table, terms, words

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
#: How many records are compared when two columns are.
ROWS_COMPARED = 200
#: A hint at least this strong is about the value itself, and not about something that holds it among others.
OWN = 0.5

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
        return list(
            dict.fromkeys(map(as_text, present) if self.kind in ("list", "links", "images", "group") else present)
        )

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
        own = {name for name, strength in self.hints.items() if strength >= OWN and name in table("names")}
        if "old_price" in own or "salary" in own or self.hint("money") >= OWN:
            own.add("price")
        if not HEADINGS.isdisjoint(self.column.tags[:2]):
            own.add("title")
        return infer_type(self.distinct, self.site, own)

    @cached_property
    def format(self) -> Format:
        if self.kind in _KINDS:
            return Format(self.type, self.site.language, self.site.region)
        return settle(self.type, self.distinct, self.site)

    @cached_property
    def items(self) -> list[dict[str, Any]]:
        """What the first records would get, under the name "value"."""
        fill = filler(Field("value", self.type, (), self.format))
        items: list[dict[str, Any]] = []
        for raw in self.values[:ROWS_COMPARED]:
            items.append(item := {})
            if raw and fill:
                fill(raw, item)
            elif raw:
                item["value"] = raw
        return items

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
        return Candidate(columns, values, self.site, self.shares, copies, self.label or other.label, self.name)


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
        candidates.append(Candidate([column], column.values, site, shares, label=column.label))
    return candidates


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
    first, dash, _ = name.partition("-")
    return ":" in name or "[" in name or (bool(dash) and first in terms("utilities"))


@lru_cache(maxsize=4096)
def suggestions(text: str) -> tuple[str, ...]:
    """The names and cues among a text's words: pairs of words first, then the last word first."""
    found = name_words(text)
    pairs = [" ".join(pair) for pair in itertools.pairwise(found)]
    meanings = _meanings()
    return tuple(meaning for term in (*reversed(pairs), *reversed(found)) for meaning in meanings.get(term, ()))


@cache
def _meanings() -> dict[str, list[str]]:
    meanings: dict[str, list[str]] = {}
    for meaning, listed in (*table("names").items(), *table("cues").items()):
        for term in listed:
            meanings.setdefault(term, []).append(meaning)
    return meanings
