"""Giving a finished wrapper one more value to read."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from scrapy_gi.documents.data.source import DataColumn
from scrapy_gi.extraction.plan import Slot, Step
from scrapy_gi.fields import Field

if TYPE_CHECKING:
    from scrapy_gi.wrapper.wrapper import Wrapper


def with_slot(wrapper: Wrapper, slot: Slot) -> tuple[Wrapper, Slot]:
    """The wrapper with the slot in its grammar, and the slot with the id that it has there."""
    grammar, slot = wrapper.productions.with_slot(slot)
    return replace(wrapper, productions=grammar), slot


def with_keys(wrapper: Wrapper, columns: list[DataColumn]) -> Wrapper:
    """A wrapper for JSON or XML, with these columns last in the tree of each record."""
    assert wrapper.data
    known = wrapper.data.columns
    first = 1 + max((each.number for column in known for each in (column, *column.parts)), default=0)
    added = (replace(column, number=number) for number, column in enumerate(columns, first))
    return replace(wrapper, data=replace(wrapper.data, columns=(*known, *added)))


def with_key_slot(wrapper: Wrapper, column: DataColumn) -> tuple[Wrapper, Slot]:
    """The same as `with_slot`, for a key of JSON or XML records."""
    wrapper = with_keys(wrapper, [column])
    assert wrapper.data
    path = (Step(f".k{wrapper.data.columns[-1].number}"),)
    slots = {"link": Slot(0, path, "link", "href"), "image": Slot(0, path, "image")}
    return with_slot(wrapper, slots.get(column.kind, Slot(0, path, "text")))


def with_field_of(old: Wrapper, field: Field, new: Wrapper) -> Wrapper:
    """`new` with a field of `old`, unless it reads that value already or the way to it may now lead elsewhere."""
    slot = next((each for each in old.plan.slots if each.id == field.slots[0]), None)
    if slot is None or slot.parts or not new.fields:
        return new
    source, used = _source(old, slot), {id for each in new.fields for id in each.slots}
    if any(_source(new, each) == source for each in new.plan.slots if each.id in used):
        return new
    is_by_class = bool(slot.path) and all("." in step.css.strip(".") and not step.index for step in slot.path)
    if isinstance(source, DataColumn) and new.data:
        new, slot = with_key_slot(new, source)
    elif isinstance(source, Slot) and (is_by_class or new.plan.anchor == old.plan.anchor):
        new, slot = with_slot(new, slot)
    else:
        return new
    return replace(new, fields=(*new.fields, replace(field, slots=(slot.id,))))


def _source(wrapper: Wrapper, slot: Slot) -> DataColumn | Slot:
    """What the slot reads, without the numbers that differ between wrappers."""
    for column in wrapper.data.columns if wrapper.data and slot.path else ():
        if slot.path[0].css.endswith(f".k{column.number}"):
            return replace(column, number=0)
    return replace(slot, id=0)
