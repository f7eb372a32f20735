"""Text in a record that no slot takes: the sign that a site has added something since it was learned."""

from collections.abc import Iterator
from typing import Any

from turbohtml import Element

from scrapy_gi.template.plan import Plan
from scrapy_gi.template.reading import Base
from scrapy_gi.template.text import UNSEEN
from scrapy_gi.wrapper.generate import slot_reader

TEXT_READERS = ("text", "own", "run", "labelled", "after", "list", "group")
_UNSEEN = ", ".join(sorted(UNSEEN))


class Leftovers:
    def __init__(self, plan: Plan) -> None:
        self._read = slot_reader(plan, (slot for slot in plan.slots if slot.reader in TEXT_READERS))
        self._known = frozenset(plan.boilerplate)

    def find(self, records: list[Element], base: Base) -> list[list[str]]:
        return leftovers(records, list(self._read(records, base).values()), self._known)


def leftovers(records: list[Element], columns: list[list[Any]], known: frozenset[str]) -> list[list[str]]:
    found = []
    for record, *values in zip(records, *columns, strict=True):
        taken = "\n".join(_texts(values))
        strings = [string for string in record.stripped_strings if string not in taken and string not in known]
        if strings:
            unseen = {string for element in record.select(_UNSEEN) for string in element.stripped_strings}
            strings = [" ".join(string.split()) for string in strings if string not in unseen]
            strings = [s for s in strings if s.rstrip(".… ") not in taken and s not in known and _says_something(s)]
        found.append(strings)
    return found


def _says_something(string: str) -> bool:
    return any(map(str.isalnum, string))


def _texts(values: Any) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif value:
            yield from _texts(value.values() if isinstance(value, dict) else value)
