"""From a chosen candidate to its template, and from a template to its grammar."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from turbohtml import Document, Element

from scrapy_gi.errors import PageRefused
from scrapy_gi.extraction.locating import units
from scrapy_gi.extraction.plan import UNIT, Slot, Start, Unit
from scrapy_gi.limits import MAX_COLUMNS, MAX_PARTS
from scrapy_gi.template.compile.anchors import anchor_css, group_headings, widened
from scrapy_gi.template.compile.counterparts import extend_to_leads
from scrapy_gi.template.compile.planning import plan_of
from scrapy_gi.template.compile.selectors import tag_of
from scrapy_gi.template.compile.slots import Found, find_slots
from scrapy_gi.template.records.candidates import CandidateList
from scrapy_gi.template.records.ranking import spread
from scrapy_gi.template.structure.estimation import page_around, production_of
from scrapy_gi.template.structure.parts import Part, template_of
from scrapy_gi.template.structure.productions import RecordGrammar, SlotValue
from scrapy_gi.template.tree import TEXT, Node

_RECORDS_LEARNED = 60
_VARIANTS_LEARNED = 100


@dataclass
class RecordTemplate:
    parts: Part
    start: Start
    slots: list[Found]
    #: The slots that are no columns, each with the slot whose value it gives on a page that doesn't show that one.
    spares: dict[int, int] = field(default_factory=dict)

    def grammar(self) -> RecordGrammar:
        """Its values have no probabilities or shapes yet, since those are measured by reading the sample."""
        values: dict[Part, dict[int, SlotValue]] = defaultdict(dict)
        known = set(self.parts.walk())
        pending = [(found, self.parts) for found in self.slots]
        for found, root in pending:
            holder = root if found.slot.path or found.part not in known else found.part
            values[holder][found.slot.id] = SlotValue(found.slot, members=tuple(each.slot.id for each in found.members))
            pending += [(member, found.part) for member in found.members]
        first = self.parts.first
        lists = len({node.page for node in self.parts.nodes.values()}) if first.parent else 0
        record = production_of(self.parts, {part: list(each.values()) for part, each in values.items()}, lists)
        return RecordGrammar(**self.start.start_members(), record=record, around=page_around(first))


def anchor_of(candidate: CandidateList, documents: list[Document]) -> str:
    if documents != candidate.anchor[0]:
        css = anchor_css(anchors_of(candidate) + candidate.leads, documents, exact=bool(candidate.cut))
        candidate.anchor = documents, css
    return candidate.anchor[1]


def lower(candidate: CandidateList, documents: list[Document], *, confined: bool = False) -> RecordTemplate | None:
    """`confined` keeps the extractor to the containers that the candidate's records are in."""
    anchor = anchor_of(candidate, documents)
    unit = _unit(candidate)
    if unit:
        # A unit starts at its first child, so what leads up to its anchor is no heading.
        headings = group_headings([each.children[0] for each in candidate.records], most=0.7 * len(candidate.records))
    else:
        headings = group_headings(candidate.records, most=len(candidate.records))
    # Among units, a heading ends up inside the element around the one before it.
    heading_css = ", ".join(
        " ".join(css.rsplit(" > ", bool(unit))) for css in anchor_css(headings, documents).split(", ")
    )
    with _wrapped(candidate, documents, anchor, unit) as records:
        if not records:
            return None
        parts = template_of(_representatives(records), lambda part: part.first in headings)
        every = list(parts.walk())
        if len(every) > MAX_PARTS or any(len(part.children) > MAX_COLUMNS for part in every):
            raise PageRefused(f"a record has over {MAX_COLUMNS:,} columns, or over {MAX_PARTS:,} parts in all")
        slots = find_slots(parts, candidate.headers)
    if headings:
        slot = Slot(next_id(slots), (), "text", heading=heading_css)
        evidence = {"tags": (headings[0].tag,), "inherited": True}
        slots.append(Found(slot, "text", Part(dict(enumerate(headings))), evidence))
    start = Start(anchor, unit)
    # On another page, a promoted record or a broken tag may put some records outside their container.
    if not unit and not confined and (wider := widened(records, documents)):
        start = Start(wider, witness=anchor)
    template = RecordTemplate(parts, start, slots)
    if candidate.leads:
        lead_css = anchor_css(candidate.leads, documents)
        extend_to_leads(slots, {slot.id: slot for slot in plan_of(template.grammar()).slots}, candidate.leads, lead_css)
        template.start = replace(start, anchor=f"{start.anchor}, {lead_css}") if start.witness else start
    return template


def next_id(slots: list[Found]) -> int:
    return 1 + max((each.slot.id for found in slots for each in (found, *found.members)), default=0)


def _representatives(records: list[Node]) -> list[Node]:
    """A spread of the records, and one of each variant that it misses."""
    chosen = set(spread(records, _RECORDS_LEARNED))
    seen = 0
    for record in chosen:
        seen |= record.features
    for record in records:
        if record.features & ~seen and len(chosen) < _RECORDS_LEARNED + _VARIANTS_LEARNED:
            chosen.add(record)
            seen |= record.features
    return [record for record in records if record in chosen]


def anchors_of(candidate: CandidateList) -> list[Node]:
    if candidate.cut is None:
        return candidate.records
    records = set(candidate.records)
    return [anchor for anchor, unit in zip(candidate.cut.anchors, candidate.cut.units, strict=True) if unit in records]


def _unit(candidate: CandidateList) -> Unit | None:
    if candidate.cut is None:
        return None
    tails = [
        [node for node in record.children[record.children.index(anchor) + 1 :] if node.tag != TEXT]
        for record, anchor in zip(candidate.records, anchors_of(candidate), strict=True)
    ]
    members = Counter(tag_of([node]) for tail in tails for node in tail)
    return Unit(candidate.cut.before, max(map(len, tails)), ", ".join(members) or UNIT)


@contextmanager
def _wrapped(candidate: CandidateList, documents: list[Document], css: str, unit: Unit | None) -> Iterator[list[Node]]:
    """The records as the extractor will see them, each in one element. The pages are left as they were."""
    if unit is None:
        yield candidate.records
        return
    wrappers = {wrapper for document in documents for wrapper in units(document.select(css), unit)}
    records = []
    for record, anchor in zip(candidate.records, anchors_of(candidate), strict=True):
        if isinstance(wrapper := anchor.element.parent, Element) and wrapper in wrappers:
            record.element = wrapper
            records.append(record)
            for child in record.children:
                child.parent = record
    try:
        yield records
    finally:
        for wrapper in wrappers:
            wrapper.unwrap()
        for record in records:
            for child in record.children:
                child.parent = record.parent
