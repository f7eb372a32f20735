"""Keeping the texts of a row whose places are in doubt, as when one of three bare names is missing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from turbohtml import Element

from scrapy_gi.documents.text import runs, text
from scrapy_gi.extraction.generate import Locator, slot_locator
from scrapy_gi.extraction.plan import Plan, Slot, Step
from scrapy_gi.extraction.sibling_rows import Row
from scrapy_gi.fields import Field

UNPLACED = "unplaced"


class RowOfFields:
    """A row with several fields that every sample record had."""

    def __init__(self, plan: Plan, row: Slot, names: set[str]) -> None:
        self._plan, self._row, self._names = plan, row, names

    def keep_unplaced(self, items: Mapping[Element, dict[str, Any]]) -> None:
        # A value that could stand in two places leaves both empty.
        doubtful = [record for record, item in items.items() if len(self._names.difference(item)) > 1]
        for record, found in zip(doubtful, self._locator(doubtful) if doubtful else (), strict=True):
            values: list[Any] = (runs(found, self._row.through) if found and self._row.reader == "run" else found) or []
            placed = self._parse(values)
            texts = [value if isinstance(value, str) else text(value) for value in values if value not in placed]
            if any(texts):
                items[record].setdefault(UNPLACED, []).extend(filter(None, texts))

    @cached_property
    def _locator(self) -> Locator:
        return slot_locator(self._plan, self._row)

    @cached_property
    def _parse(self) -> Row:
        return Row(self._row.places)


def rows_of_fields(plan: Plan, fields: Sequence[Field]) -> list[RowOfFields]:
    if any(field.name == UNPLACED for field in fields):
        return []
    names = {field.slots[0]: field.name for field in fields if field.fill == 1}
    rows: dict[Slot, set[str]] = {}
    for slot in (slot for slot in plan.slots if slot.id in names):
        for row in _rows_on_the_way(slot):
            rows.setdefault(row, set()).add(names[slot.id])
    return [RowOfFields(plan, row, found) for row, found in rows.items() if len(found) > 1]


def _rows_on_the_way(slot: Slot) -> Iterator[Slot]:
    """For each row that the slot's value stands in, a slot that finds the whole row."""
    for number, step in enumerate(slot.path):
        if step.places:
            yield Slot(0, (*slot.path[:number], Step(step.css)), "list", places=step.places, heading=slot.heading)
    if slot.places:
        yield replace(slot, id=0, index=0)
