"""Finding the examples among a draft's records, and the column that holds each of their fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import Any

from turbohtml import Element

from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.chunks import rule_of
from scrapy_gi.fields import Column, Field, Format, settle
from scrapy_gi.fields.field import FieldType
from scrapy_gi.fields.meaning.candidate import as_text
from scrapy_gi.fields.meaning.matching import assign, converted, label_fit, name_fit
from scrapy_gi.fields.values.date_columns import date_languages
from scrapy_gi.fields.values.lines import part_of
from scrapy_gi.fields.values.numbers import read_amount
from scrapy_gi.wrapper.draft import Draft
from scrapy_gi.wrapper.field_request import is_companion
from scrapy_gi.wrapper.hints.added_slots import add_column, base_of, field_of
from scrapy_gi.wrapper.hints.example_slots import Proposals, rule_slots_for, slots_for
from scrapy_gi.wrapper.hints.example_values import SAME, VERBATIM, fit
from scrapy_gi.wrapper.hints.examples import Example, Value, comparable, day_of, letters

#: Several columns may hold an example's value. The field's is the one with the highest sum of these.
WEIGHTS = {
    "examples": 10.0,  # the share of the examples whose value it holds
    "named": 3.0,  # the inducer, a label or a class calls it what the user does
    "verbatim": 2.0,  # it has the very text, where another has `3 beds` for `3`
    "inferred": 1.5,  # the inducer chose it, from all the records, over its copies, wholes and parts
    "shown": 1.0,  # readers see it, unlike an attribute or hidden text
    "fill": 1.0,  # the share of the records that have it
    "varies": 1.0,  # a constant may equal one record's value by chance
}
#: The share of an example that a record must hold. The rest may have changed since, as prices do.
_LEAST_HELD = 0.4
#: Fewer letters than this stand in a text by chance.
_LEAST_TRACE = 5
_ROWS_TRIED = 60
#: A column has the example's value already, so a faint likeness of its name is enough.
_LEAST_NAMED = 0.2
_EXAMPLES_USED = 20
_SLOTS_TRIED = 4


def haystack(elements: Sequence[Element]) -> str:
    """The letters and digits of the elements' text and attributes."""
    inner = (each for element in elements for each in (element, *element.select("*")))
    attributes = (each.attr(name) or "" for each in inner for name in each.attrs if name != "class")
    return letters(" ".join([*(element.text for element in elements), *attributes]))


def resemblance(example: Example, record: str) -> int:
    return sum(value.weight_in(record) for value in example.values.values())


@dataclass
class _Place:
    """Where an example is in the sample."""

    example: Example
    row: int
    base: Base


class Match:
    """The fields that the examples name in one draft. It adds the slots that they need."""

    def __init__(self, examples: list[Example], draft: Draft, inferred: Sequence[Field]) -> None:
        self.draft = draft
        self._inferred = inferred
        texts = [as_text(value) for column in draft.sample.columns for value in column.values[:12] if value]
        self._languages = date_languages(settle("date", [text for text in texts if len(text) < 40], draft.sample))
        records = [haystack([record]) for record in draft.records]
        self._places = [place for example in examples if (place := self._place(example, records))]
        found = [place.example for place in self._places]
        self.missing = [example for example in examples if example not in found]
        del self._places[_EXAMPLES_USED:]
        fullest_first = sorted(examples, key=lambda example: -len(example.values))
        self.names = list(dict.fromkeys(name for example in fullest_first for name in example.values))
        #: How many fields the template had a slot for.
        self.ready = sum(bool(self._holders(name)) for name in self.names)
        self.fields = self._fields()

    @property
    def unplaced(self) -> list[tuple[str, Example]]:
        """The fields of the examples that were found, whose value their record doesn't show."""
        known = {key for field in self.fields for key in field.outputs}
        names = [name for name in self.names if name not in known and not is_companion(name, known)]
        return [(name, places[0].example) for name in names if (places := self._places_with(name))]

    @property
    def undated(self) -> list[str]:
        """The fields that stay text because neither the pages nor the examples show which number is the day."""
        texts = (field.name for field in self.fields if field.type == "text")
        return [name for name in texts if all(len(p.example.values[name].dates) > 1 for p in self._places_with(name))]

    def _place(self, example: Example, records: list[str]) -> _Place | None:
        """The record that holds most of the example's values, if it holds enough to be that example."""
        weights = [resemblance(example, record) for record in records]
        least = 0.7 * max(weights)
        best, most = None, 0.0
        rows = sorted((row for row, weight in enumerate(weights) if weight >= least), key=lambda row: -weights[row])
        for row in rows[:_ROWS_TRIED]:
            place = _Place(example, row, base_of(self.draft.records[row], self.draft.sample.page_urls[row]))
            held = sum(_weight(value) * self._held(value, place, records[row]) for value in example.values.values())
            if (share := held / sum(map(_weight, example.values.values()))) > most:
                best, most = place, share
                if share == 1:
                    break
        return best if most >= _LEAST_HELD else None

    def _held(self, value: Value, place: _Place, record: str) -> float:
        """1 if a slot of the record has the value, and less if it only stands somewhere in its text."""
        if any(self._fit(value, column, place) >= SAME for column in self.draft.sample.columns):
            return 1.0
        return 0.8 if value.weight_in(record) >= _LEAST_TRACE else 0.0

    def _fit(self, value: Value, column: Column, place: _Place) -> int:
        raw = column.values[place.row]
        pieces = (_piece(field, raw) for field in self._owners(column) if field.format.piece is not None)
        return max(fit(value, each, place.base, self._languages) for each in (raw, *pieces))

    def _owners(self, column: Column) -> list[Field]:
        return [field for field in self._inferred if column.slot in field.slots]

    def _places_with(self, name: str) -> list[_Place]:
        return [place for place in self._places if name in place.example.values]

    def _fits(self, name: str, column: Column) -> list[int]:
        return [self._fit(place.example.values[name], column, place) for place in self._places_with(name)]

    def _holders(self, name: str) -> list[Column]:
        return [column for column in self.draft.sample.columns if max(self._fits(name, column), default=0) >= SAME]

    def _fields(self) -> list[Field]:
        names = [name for name in self.names if not is_companion(name, self.names)]
        options = {name: found for name in names if (found := self._options(name))}
        scores = {(name, each.slot): self._score(name, each) for name, found in options.items() for each in found}
        slots = assign(scores, least=0)
        fields = []
        for name, columns in options.items():
            # A name that is left over shares a column: one text can hold two of an example's values.
            column = max(columns, key=lambda each: (each.slot == slots.get(name), scores[name, each.slot]))
            fields.append(self._field(name, column))
        return fields

    def _options(self, name: str) -> list[Column]:
        holders = self._holders(name)
        fits = [self._fits(name, column) for column in holders]
        # Paragraphs that the user gave as one text are better read as one.
        is_prose = all(c.kind in ("list", "group") and VERBATIM not in f for c, f in zip(holders, fits, strict=True))
        if is_prose or not any(map(all, fits)):
            return holders + self._new_columns(name, slots_for)
        is_number = any(place.example.values[name].numbers for place in self._places_with(name))
        if is_number and not any(self._is_named(name, column) for column in holders):
            # A small number may equal another by chance, and stand in a sentence beside its own name.
            return holders + [each for each in self._new_columns(name, rule_slots_for) if self._is_named(name, each)]
        return holders

    def _new_columns(self, name: str, propose: Callable[[Value, Element, Base], Proposals]) -> list[Column]:
        for place in self._places_with(name):
            slots = propose(place.example.values[name], self.draft.records[place.row], place.base)
            columns = [add_column(self.draft, slot, kind) for slot, kind in islice(slots, _SLOTS_TRIED)]
            if columns := [column for column in columns if max(self._fits(name, column)) >= SAME]:
                return columns
        return []

    def _is_named(self, name: str, column: Column) -> bool:
        called = [column.label, column.itemprop, column.attribute]
        called += [each for names in column.names[:2] for each in names]
        slot = next(slot for slot in self.draft.plan.slots if slot.id == column.slot)
        called += [rule_of(slot.name).contexts[0].pattern] if slot.reader == "rule" else []
        fits = [name_fit(name, owner) for owner in self._owners(column)] + [label_fit(name, [each]) for each in called]
        return max(fits) >= _LEAST_NAMED

    def _score(self, name: str, column: Column) -> float:
        fits, owners = self._fits(name, column), self._owners(column)
        present = [as_text(value) for value in column.values if value]
        evidence = {
            "examples": sum(each >= SAME for each in fits) / len(fits),
            "named": self._is_named(name, column),
            "verbatim": fits.count(VERBATIM) / len(fits),
            "inferred": bool(owners),
            "shown": column.kind not in ("attribute", "data", "class") and not column.hidden,
            "fill": len(present) / len(column.values),
            "varies": len(set(present)) > 1,
        }
        return sum(WEIGHTS[feature] * value for feature, value in evidence.items())

    def _field(self, name: str, column: Column) -> Field:
        """The first conversion of the column that turns its value into the example's."""
        place = max(self._places_with(name), key=lambda each: self._fit(each.example.values[name], column, each))
        value, raw = place.example.values[name], column.values[place.row]
        owners = [each for each in self._owners(column) if fit(value, _piece(each, raw), place.base, self._languages)]
        owner = max(owners, key=lambda each: name_fit(name, each), default=None)
        usual = replace(owner, name=name, confidence=1.0) if owner else field_of(name, column, self.draft)
        slots = [column.slot, *usual.slots, *self._stand_ins(usual, column)]
        usual = replace(usual, slots=tuple(dict.fromkeys(slots)))
        options = self._conversions(usual, value, column, raw)
        return next((field for field in options if _gives(field, raw, value)), usual)

    def _stand_ins(self, field: Field, column: Column) -> tuple[int, ...]:
        """The slots where the other records have this field, if the example's markup differs from theirs."""
        namesake = next((each for each in self._inferred if each.name == field.name.lower()), None)
        if namesake is None or namesake.type != field.type or namesake.parts:
            return ()
        other = next(each for each in self.draft.sample.columns if each.slot == namesake.slots[0])
        return () if any(map(all, zip(column.values, other.values, strict=True))) else namesake.slots

    def _conversions(self, usual: Field, value: Value, column: Column, raw: Any) -> Iterator[Field]:
        def retyped(type: FieldType) -> Field:
            return replace(field_of(usual.name, column, self.draft, type), slots=usual.slots)

        yield usual
        if not isinstance(raw, str) or usual.format.piece is not None:
            return
        is_verbatim = isinstance(value.given, str) and comparable(raw) == value.key
        if value.members:
            yield retyped("list")
        if len(value.dates) == 1:
            field = retyped("date")
            yield field
            # The example settles what the page leaves open: which number is the day.
            yield from (replace(field, format=replace(field.format, order=each)) for each in ("dmy", "mdy", "ymd"))
        if value.numbers and not is_verbatim:
            amount = read_amount(raw, money=True)
            field = retyped("money" if amount and amount.frame.currency else "number")
            yield field
            marks = ".," if len(value.numbers) == 1 else ""
            yield from (replace(field, format=replace(field.format, decimal=mark)) for mark in marks)
        yield (field := retyped("text"))
        yield replace(field, format=Format("text"))  # This keeps the label that the inducer would leave out.


def _piece(field: Field, raw: Any) -> Any:
    """What the field takes of a raw value."""
    if field.format.piece is None or not raw:
        return raw
    return part_of(field.format, raw) if isinstance(raw, str) else raw[0]


def _gives(field: Field, raw: Any, value: Value) -> bool:
    item = converted(field, raw)
    result = item.get(field.name)
    is_text = isinstance(value.given, str) and not (value.numbers or value.dates or value.members)
    if is_text and not isinstance(result, str | None) and comparable(as_text(raw)) == value.key:
        # The user copied the page's text, which a typed value may stand for if it says as much.
        return field.type == "money" or field.name == "date" or f"{field.name}_text" not in item
    if isinstance(result, date):
        return day_of(result) in value.dates
    if isinstance(result, int | float | Decimal) and not isinstance(result, bool):
        return Decimal(str(result)) in value.numbers
    if isinstance(result, str):
        return isinstance(value.given, str) and not value.members and comparable(result) == value.key
    return result is not None


def _weight(value: Value) -> int:
    """A long value tells a record better than a small number does."""
    return min(len(value.key), 12) + 1
