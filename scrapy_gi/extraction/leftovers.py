"""Text in a record that no slot takes: the sign that a site has added something since it was learned."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from turbohtml import Element

from scrapy_gi.documents.text import UNSEEN
from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.generate import slot_reader
from scrapy_gi.extraction.plan import Plan
from scrapy_gi.fields import Field

TEXT_READERS = ("text", "own", "prose", "run", "labelled", "after", "list", "group")
#: The search is quadratic, so it stops after this many characters have been compared for one record.
_MOST_COMPARED = 100_000_000
_MOST_OUTLINES = 5000
_UNSEEN = ", ".join(sorted(UNSEEN))


class Leftovers:
    def __init__(self, plan: Plan, fields: Sequence[Field]) -> None:
        self._lists = [field.name for field in fields if field.type in ("list", "group")]
        self._read = slot_reader(plan, (slot for slot in plan.slots if slot.reader in TEXT_READERS))
        self._known = frozenset(plan.boilerplate)
        self._clean: set[Hashable] = set()

    def find(self, records: list[Element], items: Sequence[Mapping[str, Any]], base: Base) -> list[list[str]]:
        """A crawl asks this of every page, so a record is passed if one with its fields and as many texts was clean."""
        outlines = [
            (len([*record.stripped_strings]), *item, *[len(item[name]) for name in self._lists if name in item])
            for record, item in zip(records, items, strict=True)
        ]
        found: list[list[str]] = [[] for _ in records]
        if not self._clean.issuperset(outlines):
            found = leftovers(records, list(self._read(records, base).values()), self._known)
            if len(self._clean) < _MOST_OUTLINES:
                self._clean.update(set(outlines) - {each for each, texts in zip(outlines, found, strict=True) if texts})
        return found


def leftovers(records: list[Element], columns: list[list[Any]], known: frozenset[str]) -> list[list[str]]:
    found = []
    for record, *values in zip(records, *columns, strict=True):
        taken = "\n".join(_texts(values))
        searched = islice(record.stripped_strings, _MOST_COMPARED // (len(taken) + 1))
        strings = [string for string in searched if string not in taken and string not in known]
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
