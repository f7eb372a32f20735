"""Where on a page each record and each field's value stands, as the generated extractor found them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from turbohtml import Element, Node, Text

from scrapy_gi.extraction.generate import slot_locator, slot_reader
from scrapy_gi.extraction.plan import Slot
from scrapy_gi.wrapper.wrapper import Reading

#: Readers that take only some of the text in or after their element.
_PARTIAL = ("own", "run", "labelled", "after", "selector", "matches", "rule")


@dataclass
class Marks:
    #: The number of each record's element.
    records: dict[Node, int]
    #: Records past the most that are shown.
    omitted: set[Node]
    #: The numbers of the fields that are read from a node.
    fields: dict[Node, list[int]] = field(default_factory=lambda: defaultdict(list))


def marks_of(reading: Reading, most_records: int) -> Marks:
    plan, records = reading.wrapper.plan, reading.nodes[:most_records]
    marks = Marks({record: number for number, record in enumerate(records)}, set(reading.nodes[most_records:]))
    slots = {slot.id: slot for slot in plan.slots}
    values = slot_reader(plan, plan.slots)(records, reading.base)
    for number, each in enumerate(reading.wrapper.fields):
        done: set[int] = set()
        for id in each.slots:
            for row, place in enumerate(slot_locator(plan, slots[id])(records)):
                if values[id][row] and row not in done:
                    done.add(row)
                    for node in _nodes(slots[id], place, values[id][row]):
                        if number not in marks.fields[node]:
                            marks.fields[node].append(number)
    return marks


def _nodes(slot: Slot, place: Element | list[Element], value: Any) -> Iterator[Node]:
    if isinstance(place, list):
        yield from place
    elif slot.reader in _PARTIAL:
        taken = value if isinstance(value, str) else "\n".join(value)
        for top in place.next_siblings if slot.reader == "after" else place:
            for node in (top, *top.descendants):
                if type(node) is Text and (shown := " ".join(node.data.split())) and shown in taken:
                    taken = taken.partition(shown)[2]
                    yield node
            if not taken:
                break
    elif slot.reader != "data":
        yield place
