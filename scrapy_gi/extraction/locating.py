"""Finding a plan's records on a page, and the heading that each stands under."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import islice

from turbohtml import Document, Element, Node, Text

from scrapy_gi.documents.text import is_invisible
from scrapy_gi.extraction.plan import UNIT, Plan, Unit
from scrapy_gi.extraction.query import query

_BATCH = 128
_LONGEST_LOOSE, _OUTLINES_TRIED = 60, 8


def find_records(document: Document, plan: Plan) -> list[Element]:
    if not plan.anchor or (plan.witness and document.select_one(plan.witness) is None):
        return []
    anchors = document.select(plan.anchor)
    if plan.scope:
        scopes = set(query(plan.scope).elements(document))
        anchors = [a for a in anchors if a in scopes or not (plan.scope_is_anchor or scopes.isdisjoint(a.ancestors))]
    if plan.unit:
        return units(anchors, plan.unit)
    if plan.witness and any(parent and parent.closest(plan.anchor) for parent in {each.parent for each in anchors}):
        return _unnested(anchors, plan.anchor)
    return _loose_record(anchors) + anchors if anchors and anchors[0].tag == "p" else anchors


def _loose_record(paragraphs: list[Element]) -> list[Element]:
    """Where a `<p>` ends each record instead of opening it, the first stands outside any. Gives a copy of it."""
    before = list(islice(paragraphs[0].previous_siblings, _LONGEST_LOOSE))
    tags = {at: node.tag for at, node in enumerate(before) if type(node) is Element}
    for paragraph in paragraphs[:_OUTLINES_TRIED]:
        outline = [child.tag for child in paragraph if type(child) is Element][::-1]
        is_distinctive = len(outline) > 2 and "a" in outline
        if is_distinctive and list(tags.values())[: len(outline)] == outline:
            end = list(tags)[len(outline) - 1] + 1 + (type(paragraph[0]) is Text and not paragraph[0].data.isspace())
            record = Element("p")
            record.extend(map(deepcopy, before[:end][::-1]))
            return [record]
    return []


def _unnested(records: list[Element], css: str) -> list[Element]:
    """Where a missing end tag has put records inside another, copies of them apart, so that no value is shared."""
    found: list[Element] = []
    nested: set[Element] = set()
    for record in records:
        if record in nested:
            continue
        if record.select_one(css) is None:
            found.append(record)
        else:
            nested.update(record.select(css))
            copy = deepcopy(record)
            found += [copy, *(inner.extract() for inner in copy.select(css))]
    return found


def units(anchors: list[Element], unit: Unit) -> list[Element]:
    """Puts an element around each record that spans siblings, so that it is read like any other."""
    others = set(anchors)
    starts = [_start(anchor, unit.before, others) for anchor in anchors]
    wrappers = []
    for number, (anchor, start) in enumerate(zip(anchors, starts, strict=True)):
        following = starts[number + 1] if number + 1 < len(starts) else None
        if following is not None and following is not start and following.parent is anchor.parent:
            end = following.previous_sibling
        else:
            end = _end(anchor, unit)
        if start.parent is anchor.parent and end is not None:
            wrappers.append(start.wrap_siblings(Element(UNIT), until=end))
    return wrappers


def _takes_place(node: Node) -> bool:
    return not is_invisible(node) if type(node) is Element else type(node) is Text and not node.data.isspace()


def _start(anchor: Element, before: int, anchors: set[Element]) -> Node:
    start: Node = anchor
    if before:
        for node in anchor.previous_siblings:
            if node in anchors:
                break
            if _takes_place(node):
                start, before = node, before - 1
                if not before:
                    break
    return start


def _end(anchor: Element, unit: Unit) -> Node:
    end: Node = anchor
    room = unit.longest
    for node in anchor.next_siblings:
        if type(node) is Element and not is_invisible(node):
            if not room or not node.matches(unit.members):
                break
            room -= 1
        end = node
    return end


def batches(records: list[Element]) -> Iterator[list[Element]]:
    """Records are read once for each column, so no more are taken at a time than the processor's cache holds."""
    return (records[start : start + _BATCH] for start in range(0, len(records), _BATCH))


def headings(records: list[Element], css: str, anchor: str) -> dict[Element, Element | None]:
    """For each record, the last match of `css` before it."""
    if not records:
        return {}
    document = next(filter(None, (record.closest("html") for record in records)), records[0])
    found: dict[Element, Element | None] = dict.fromkeys(records)
    candidates = set(document.select(css))
    heading = None
    for element in document.select(f"{css}, {anchor}"):
        if element in found:
            found[element] = heading
        elif element in candidates:
            heading = element
    return found
