"""Reading an availability that has moved to other markup, as `in-stock` does when it becomes `sold-out`."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from turbohtml import Element

from scrapy_gi.documents.text import text
from scrapy_gi.extraction.plan import Plan
from scrapy_gi.fields import Field
from scrapy_gi.wordlists import mentions

#: Gives, for some records with their items, the texts that no slot takes and the sample never showed.
NewTexts = Callable[[list[Element], list[dict[str, Any]]], list[list[str]]]

_LONGEST_STATE = 60


class Stock:
    """Fills an empty availability field with a text that is new to the record, if that is plainly its state."""

    def __init__(self, plan: Plan, field: Field) -> None:
        self._field = field
        self._slot = next(slot for slot in plan.slots if slot.id == field.slots[0])

    @classmethod
    def of(cls, plan: Plan, fields: Sequence[Field]) -> "Stock | None":
        """For the field of that name or, as fields can be renamed, for the one whose samples speak of stock."""
        texts = (field for field in fields if field.type == "text")
        field = next(
            (f for f in texts if f.name == "availability" or (f.samples and all(map(_is_state, f.samples)))), None
        )
        return cls(plan, field) if field else None

    def correct(self, items: Mapping[Element, dict[str, Any]], new_texts: NewTexts) -> list[Element]:
        """Returns the records whose items it has changed."""
        name = self._field.name
        if not (lacking := [record for record, item in items.items() if name not in item]):
            return []
        for record, texts in zip(lacking, new_texts(lacking, [items[record] for record in lacking]), strict=True):
            if state := next(filter(_is_state, texts), None) or self._in_its_place(record, texts):
                items[record][name] = state
        return [record for record in lacking if name in items[record]]

    def _in_its_place(self, record: Element, texts: list[str]) -> str | None:
        """Where every sample record had the field, the one new text in an element of its kind, in any wording."""
        if self._field.fill < 1 or not self._slot.path or not (tag := _last_tag(self._slot.path[-1].css)):
            return None
        found = {text(element) for element in record.select(tag)}.intersection(texts)
        return found.pop() if len(found) == 1 and len(texts) == 1 and len(texts[0]) <= _LONGEST_STATE else None


def _is_state(value: str) -> bool:
    return len(value) <= _LONGEST_STATE and mentions(value, "availability", "values")


def _last_tag(css: str) -> str:
    found = re.search(r"(?:^|\s)([a-z][a-z0-9]*)\S*$", css)
    return found[1] if found else ""
