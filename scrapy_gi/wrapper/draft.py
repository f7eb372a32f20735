"""A candidate record, read from the sample pages by the generated extractor, ready to have its fields chosen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any, Literal

from scrapy.http import TextResponse
from turbohtml import Document, Element

from scrapy_gi.documents.responses import document_of
from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.generate import slot_reader
from scrapy_gi.extraction.leftovers import TEXT_READERS, leftovers
from scrapy_gi.extraction.likelihood import fit_shapes
from scrapy_gi.extraction.locating import find_records
from scrapy_gi.extraction.plan import Plan
from scrapy_gi.fields import Column, Field, Identity, Sample, infer_identity
from scrapy_gi.fields.values.page_context import PageContext
from scrapy_gi.template.compile.lowering import RecordTemplate
from scrapy_gi.template.compile.planning import plan_of, values_of
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.pooling import unclosed_records
from scrapy_gi.template.structure.productions import RecordGrammar, SlotValue
from scrapy_gi.template.structure.quality_curve import curve_of
from scrapy_gi.template.tree import Node, dismantle, trees
from scrapy_gi.wrapper.garbage_collection import WHILE_LEARNING, fewer_collections
from scrapy_gi.wrapper.wrapper import Wrapper, language_of

_RECORDS_SEARCHED = 500  # for boilerplate
_VALUES_FITTED = 50
_MOST_BOILERPLATE = 200


@dataclass
class Pages:
    """The sample."""

    responses: list[TextResponse]
    documents: list[Document]
    bodies: list[Node]

    @classmethod
    @contextmanager
    def of(cls, responses: list[TextResponse]) -> Iterator[Pages]:
        documents = [document_of(response) for response in responses]
        with fewer_collections(WHILE_LEARNING):
            bodies = _trees_of(documents)
            try:
                yield cls(responses, documents, bodies)
            finally:
                dismantle(bodies)


def _trees_of(documents: list[Document]) -> list[Node]:
    """Records that lack their end tags are taken out of each other first, as the extractor will do."""
    bodies = trees(documents)
    chains = [chain for body in bodies if (chain := unclosed_records(body))]
    if not chains:
        return bodies
    for chain in chains:
        chain[0].element.insert_after(*(node.element.extract() for node in chain[1:]))
    dismantle(bodies)
    return trees(documents)


@dataclass
class Draft:
    template: RecordTemplate
    grammar: RecordGrammar
    plan: Plan
    sample: Sample
    #: Each sample record's element.
    records: list[Element]
    #: The sets of slots that the matches of the anchor fill, whether or not they are records.
    patterns: set[frozenset[int]]

    @classmethod
    def of(cls, template: RecordTemplate, pages: Pages, kind: Literal["list", "detail"], strategy: str) -> Draft:
        grammar = template.grammar()
        matches, urls, values = _read(plan_of(grammar), pages)
        grammar = _with_probabilities(grammar, template.slots, values)
        plan = plan_of(grammar)
        filled = [frozenset(compress(values, row)) for row in zip(*values.values(), strict=True)]
        verdicts = {slots: plan.is_record(slots) for slots in set(filled)}
        kept = [verdicts[slots] for slots in filled] or [True] * len(matches)
        records = list(compress(matches, kept))
        values = {slot: list(compress(column, kept)) for slot, column in values.items()}
        columns = [
            _column(found, values[found.slot.id]) for found in template.slots if found.slot.id not in template.spares
        ]
        sample = Sample(
            [column for column in columns if any(column.values)],
            list(compress(urls, kept)),
            language=language_of(pages.documents[0]),
            linked_data=[data for document in pages.documents for data in document.json_ld()],
            metadata={r.url: _metadata(d) for r, d in zip(pages.responses, pages.documents, strict=True)},
            kind=kind,
            strategy=strategy,
            contexts=[PageContext.of(r, language_of(d)) for r, d in zip(pages.responses, pages.documents, strict=True)],
        )
        grammar = replace(grammar, boilerplate=_boilerplate(plan, records, values))
        return cls(template, grammar, plan, sample, records, set(verdicts))

    def wrapper(self, fields: Sequence[Field], identity: Identity | None = None) -> Wrapper:
        spares = self.template.spares
        fields = [replace(f, slots=(*f.slots, *[id for id in spares if spares[id] in f.slots][:1])) for f in fields]
        identity = identity or infer_identity(self.sample, tuple(fields))
        used = {*(slot for each in fields for slot in each.slots), identity.slot}
        # It saves time to tell records by slots that are read anyway, if those judge the sample just as well.
        grammar = self._keeping(used)
        lean = plan_of(grammar)
        if len(lean.evidence) <= 2 or any(lean.is_record(each) != self.plan.is_record(each) for each in self.patterns):
            grammar = self._keeping(used | self.plan.evidence.keys())
        return Wrapper(
            kind=self.sample.kind,
            fields=tuple(fields),
            identity=identity,
            productions=grammar,
            curve=tuple(curve_of(self.template.parts)),
        )

    def _keeping(self, used: set[int | None]) -> RecordGrammar:
        """The grammar with only these values. Unused texts stay too, to tell new text from text that was left out."""
        outermost = {slot.id for slot in self.plan.slots}
        texts = {column.slot: column.values for column in self.sample.columns if column.kind == "text"}

        def kept(value: SlotValue) -> SlotValue | None:
            if value.slot.id in used:
                return replace(value, shapes=fit_shapes(_spread(texts.get(value.slot.id, []))))
            is_needed = value.slot.id not in outermost or value.slot.reader in TEXT_READERS
            return replace(value, variety=0.0) if is_needed else None

        return replace(self.grammar, record=self.grammar.record.with_values(kept))


def _read(plan: Plan, pages: Pages) -> tuple[list[Element], list[str], dict[int, list[Any]]]:
    """The matches of the plan's anchor, the URL of each one's page, and each slot's value in each."""
    read = slot_reader(plan, plan.slots)
    values: dict[int, list[Any]] = {slot.id: [] for slot in plan.slots}
    matches, urls = [], []
    for response, document in zip(pages.responses, pages.documents, strict=True):
        # Finding records that span siblings changes the tree, which other candidates may still need.
        found = find_records(document_of(response) if plan.unit else document, plan)
        for slot, column in read(found, Base(document, response.url)).items():
            values[slot] += [value or None for value in column]
        matches += found
        urls += [response.url] * len(found)
    return matches, urls, values


def _with_probabilities(grammar: RecordGrammar, slots: list[Found], values: dict[int, list[Any]]) -> RecordGrammar:
    """The grammar with how often each value was there, among the matches that have any text, and how it varied."""
    own = [found for found in slots if not found.slot.heading]
    texts = [values[found.slot.id] for found in own if found.kind == "text"]
    with_text = sum(map(any, zip(*texts, strict=True)))
    witnesses = {found.slot.id for found in own if found.kind in ("text", "link", "image") and not found.is_whole}
    reach = {value.slot.id: value.probability for value in values_of(grammar.record)}

    def measured(value: SlotValue) -> SlotValue:
        if not (filled := list(filter(None, values.get(value.slot.id, ())))):
            return value
        distinct = len(set(filled)) if value.slot.id in witnesses else 0
        probability = min(1.0, len(filled) / max(with_text, 1) / reach[value.slot.id])
        variety = distinct / len(filled) if distinct > 1 else 0.0
        return replace(value, probability=round(probability, 4), variety=round(variety, 4))

    return replace(grammar, record=grammar.record.with_values(measured))


def _boilerplate(plan: Plan, records: list[Element], values: dict[int, list[Any]]) -> tuple[str, ...]:
    texts = [values[slot.id][:_RECORDS_SEARCHED] for slot in plan.slots if slot.reader in TEXT_READERS]
    found = leftovers(records[:_RECORDS_SEARCHED], texts, frozenset())
    return tuple(islice(dict.fromkeys(text for each in found for text in each), _MOST_BOILERPLATE))


def _spread(column: list[str | None]) -> list[str]:
    filled = list(filter(None, column))
    return filled[:: 1 + len(filled) // _VALUES_FITTED]


def _column(found: Found, values: list[Any]) -> Column:
    parts = []
    if found.kind == "group":
        members = [member for value in values if value for member in value]
        parts = [_column(part, [member.get(part.slot.id) for member in members]) for part in found.members]
    return Column(found.slot.id, found.kind, values, parts=parts, **found.evidence)  # type: ignore[arg-type]


def _metadata(document: Document) -> dict[str, str]:
    title = document.select_one("head > title")
    tags = document.select('meta[property^="og:"][content]')
    found = {tag.attr("property") or "": tag.attr("content") or "" for tag in tags}
    return {**found, "title": " ".join(title.text.split())} if title else found
