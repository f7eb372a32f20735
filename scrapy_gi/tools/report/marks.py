"""Where each value stands on a page, as the generated extractor finds it, and the same in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from turbohtml import Element, Node, Text

from scrapy_gi.documents.data.source import DATA_RECORD
from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.generate import slot_locator, slot_reader
from scrapy_gi.extraction.plan import Plan, Slot
from scrapy_gi.extraction.query import query
from scrapy_gi.wrapper.wrapper import Reading

#: For each record, the nodes that a value is read from.
Marks = list[list[Node]]

#: Readers that take only some of the text in or after their element.
_PARTIAL = ("own", "run", "labelled", "after", "selector", "matches", "rule")
#: Where the readers that take no visible text find their values.
_ORIGINS = {
    "link": "a link's address",
    "click": "the address that a click goes to",
    "image": "a picture's address",
    "background": "a background picture's address",
    "attribute": "the attribute {}",
    "classes": "an element's class names",
    "data": "the JSON-LD in a script, at {}",
    "state": "the data in a script, at {}",
}


def marks_of(plan: Plan, slots: Sequence[Slot], records: list[Element], base: Base) -> dict[int, Marks]:
    """The marks of each slot, and of each part of a slot's sub-records."""
    marks: dict[int, Marks] = {}
    values = slot_reader(plan, slots)(records, base)
    for slot in slots:
        places = slot_locator(plan, slot)(records)
        pairs = zip(places, values[slot.id], strict=True)
        marks[slot.id] = [list(_nodes(slot, place, value)) if value else [] for place, value in pairs]
        if slot.reader == "group":
            members = [member for place in places for member in place or ()]
            for id, found in marks_of(plan, slot.parts, members, base).items():
                of_member = dict(zip(members, found, strict=True))
                marks[id] = [[node for member in place or () for node in of_member[member]] for place in places]
    return marks


def _nodes(slot: Slot, place: Element | list[Element], value: Any) -> Iterator[Node]:
    if isinstance(place, list):
        yield from place
    elif slot.reader in _PARTIAL:
        yield from list(_texts(slot, place, value if isinstance(value, str) else "\n".join(value))) or [place]
    else:
        yield place


def _texts(slot: Slot, place: Element, taken: str) -> Iterator[Node]:
    selected = query(slot.name).elements(place) if slot.reader in ("selector", "matches") else ()
    for top in selected or (place.next_siblings if slot.reader == "after" else place):
        for node in (top, *top.descendants):
            if type(node) is Text and (shown := " ".join(node.data.split())) and shown in taken:
                taken = taken.partition(shown)[2]
                yield node
        if not taken:
            break


def origin_of(slot: Slot) -> str:
    """Where the slot's value comes from, or "" for text on the page."""
    if slot.reader == "list":
        return origin_of(slot.parts[0])
    return _ORIGINS.get(slot.reader, "").format(slot.name)


def label_keys(reading: Reading) -> None:
    """Gives each value in a tree of JSON or XML records its key as a title, which the copy shows beside it."""
    for column in reading.wrapper.data.columns if reading.wrapper.data else ():
        for element in reading.document.select(f"{DATA_RECORD} > .k{column.number}"):
            element.attrs["title"] = column.path
