"""The slots that hints add to a draft, and the fields that are made of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from turbohtml import Document, Element

from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.generate import slot_reader
from scrapy_gi.extraction.plan import Slot
from scrapy_gi.fields import Column, Field, infer_identity, settle
from scrapy_gi.fields.column import ColumnKind
from scrapy_gi.fields.field import FieldType
from scrapy_gi.fields.meaning.candidate import as_text, candidates_of
from scrapy_gi.fields.meaning.infer import SAMPLES_KEPT
from scrapy_gi.fields.meaning.matching import converted
from scrapy_gi.fields.values.locale import site_format
from scrapy_gi.template.compile.planning import plan_of
from scrapy_gi.wrapper.draft import Draft
from scrapy_gi.wrapper.renaming import with_free_name
from scrapy_gi.wrapper.wrapper import Wrapper


def read_column(draft: Draft, slot: Slot, kind: ColumnKind) -> Column:
    """What the generated extractor reads with this slot in the sample's records."""
    read = slot_reader(draft.plan, [slot])
    values = [value or None for records, base in _by_page(draft) for value in read(records, base)[slot.id]]
    return Column(slot.id, kind, values)


def add_column(draft: Draft, slot: Slot, kind: ColumnKind) -> Column:
    """Gives the draft the slot, under an id of its own."""
    draft.grammar, slot = draft.grammar.with_slot(slot)
    draft.plan = plan_of(draft.grammar)
    column = read_column(draft, slot, kind)
    if any(column.values):
        draft.sample.columns.append(column)
    return column


def base_of(record: Element, url: str) -> Base:
    return Base(_document_of(record), url)


def _document_of(record: Element) -> Document:
    return next(node for node in record.ancestors if isinstance(node, Document))


def _by_page(draft: Draft) -> Iterator[tuple[list[Element], Base]]:
    rows = zip(draft.records, draft.sample.page_urls, strict=True)
    for (document, url), page in groupby(rows, lambda row: (_document_of(row[0]), row[1])):
        yield [record for record, _ in page], Base(document, url)


def field_of(name: str, column: Column, draft: Draft, type: FieldType | None = None) -> Field:
    """The column as a field. Without a `type` it gets the one that it would if the page labelled it `name`."""
    if not any(column.values):
        return Field(name, type or "text", (column.slot,), fill=0.0)
    (candidate,) = candidates_of([replace(column, label=name)], site_format(draft.sample))
    texts = [as_text(value) for value in column.values if value]
    format = candidate.format if type in (None, candidate.type) else settle(type or "", texts, draft.sample)
    type = type or candidate.type
    format = replace(format, units=True) if type == "money" else format
    samples = tuple(candidate.distinct[:: max(1, len(candidate.distinct) // SAMPLES_KEPT)][:SAMPLES_KEPT])
    return Field(name, type, (column.slot,), format, round(candidate.fill, 3), samples)


def raw_values(field: Field, draft: Draft) -> list[Any]:
    """What the field's slots have read in each sample record."""
    columns = {column.slot: column.values for column in draft.sample.columns}
    rows = zip(*(columns[slot] for slot in field.slots if slot in columns), strict=True)
    return [next(filter(None, row), None) for row in rows]


def values_in_sample(field: Field, draft: Draft) -> list[Any]:
    return [converted(field, raw).get(field.name) for raw in raw_values(field, draft)]


def source_of(field: Field) -> tuple[int, str | int | None]:
    """Several fields may each take one piece of a slot's text."""
    return field.slots[0], field.format.piece


def joined(first: Sequence[Field], others: Sequence[Field]) -> list[Field]:
    """The `first` fields, then those of the others that read something else, renamed where their name is taken."""
    fields, read = list(first), set(map(source_of, first))
    for field in others:
        if source_of(field) not in read:
            fields.append(with_free_name(field, fields))
    return fields


def wrapper_of(draft: Draft, fields: Sequence[Field], inferred: Sequence[Field], copies: Mapping[str, str]) -> Wrapper:
    """The wrapper with these fields, whose records have the ids that they would have had without hints.

    `copies` names the selected field that has taken the place of an inferred one.
    """
    if not inferred or list(fields) == list(inferred):
        return draft.wrapper(fields)
    identity = infer_identity(draft.sample, tuple(inferred))
    names = {source_of(field): field.name for field in reversed(fields)}
    renamed = {field.name: names.get(source_of(field), field.name) for field in inferred} | {**copies}
    keys = tuple(dict.fromkeys(renamed[key] for key in identity.keys if renamed[key] in names.values()))
    return draft.wrapper(_following_references(fields, renamed), replace(identity, keys=keys))


def _following_references(fields: Sequence[Field], renamed: dict[str, str]) -> list[Field]:
    """An old price that is left out when it equals the price needs that field's new name, and must come after it."""
    ordered = list(fields)
    for field in fields:
        if name := renamed.get(field.format.unlike):
            place = ordered.index(field)
            del ordered[place]
            after = next((number + 1 for number, other in enumerate(ordered) if other.name == name), 0)
            ordered.insert(max(place, after), replace(field, format=replace(field.format, unlike=name)))
    return ordered
