"""A candidate record, read from the sample pages by the generated extractor, ready to have its fields chosen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Literal

from scrapy.http import TextResponse
from turbohtml import Document, Element

from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.generate import slot_reader
from scrapy_gi.extraction.leftovers import TEXT_READERS, leftovers
from scrapy_gi.extraction.locating import find_records
from scrapy_gi.extraction.plan import Plan
from scrapy_gi.fields import Column, Field, Sample, infer_identity
from scrapy_gi.template.compile.lowering import Template
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.pooling import unclosed_records
from scrapy_gi.template.structure.productions import curve_of, grammar_of
from scrapy_gi.template.tree import Node, dismantle, trees
from scrapy_gi.wrapper.wrapper import Wrapper, document_of

_MOST_CORE_SLOTS = 6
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
        bodies = trees(documents)
        chains = [chain for body in bodies if (chain := unclosed_records(body))]
        for chain in chains:  # the extractor takes nested records apart too
            chain[0].element.insert_after(*(node.element.extract() for node in chain[1:]))
        if chains:
            dismantle(bodies)
            bodies = trees(documents)
        try:
            yield cls(responses, documents, bodies)
        finally:
            dismantle(bodies)


@dataclass
class Draft:
    template: Template
    plan: Plan
    sample: Sample
    #: Each sample record's element.
    records: list[Element]
    #: For each set of slots that a match of the anchor fills, whether it is a record.
    verdicts: dict[frozenset[int], bool] = field(default_factory=dict)

    @classmethod
    def of(cls, template: Template, pages: Pages, kind: Literal["list", "detail"]) -> Draft:
        plan = template.plan
        read = slot_reader(plan, plan.slots)
        values: dict[int, list[Any]] = {slot.id: [] for slot in plan.slots}
        records, urls = [], []
        for response, document in zip(pages.responses, pages.documents, strict=True):
            # Finding records that span siblings changes the tree, which other candidates may still need.
            found = find_records(document_of(response) if plan.unit else document, plan)
            for slot, column in read(found, Base(document, response.url)).items():
                values[slot] += [value or None for value in column]
            records += found
            urls += [response.url] * len(found)

        core, needed = _core(template.slots, values)
        filled = [frozenset(compress(values, row)) for row in zip(*values.values(), strict=True)]
        verdicts = {slots: len(slots.intersection(core)) >= needed for slots in set(filled)}
        kept = [verdicts[slots] for slots in filled] or [True] * len(records)
        records, urls = list(compress(records, kept)), list(compress(urls, kept))
        values = {slot: list(compress(column, kept)) for slot, column in values.items()}
        texts = [values[slot.id][:500] for slot in plan.slots if slot.reader in TEXT_READERS]
        known = dict.fromkeys(text for found in leftovers(records[:500], texts, frozenset()) for text in found)
        plan = replace(plan, core=core, needed=needed, boilerplate=tuple(known)[:_MOST_BOILERPLATE])

        columns = [_column(found, values[found.slot.id]) for found in template.slots]
        root = pages.documents[0].root
        sample = Sample(
            [column for column in columns if any(column.values)],
            urls,
            language=(root and (root.attr("lang") or root.attr("xml:lang"))) or "",
            linked_data=[data for document in pages.documents for data in document.json_ld()],
            metadata={r.url: _metadata(d) for r, d in zip(pages.responses, pages.documents, strict=True)},
            kind=kind,
        )
        return cls(template, plan, sample, records, verdicts)

    def wrapper(self, fields: Sequence[Field]) -> Wrapper:
        identity = infer_identity(self.sample, tuple(fields))
        used = {*(slot for each in fields for slot in each.slots), identity.slot}
        plan = self._guarded_by(used)
        used.update(plan.core)
        # Unused text slots stay, to tell new text from text that was left out on purpose.
        slots = tuple(slot for slot in self.plan.slots if slot.id in used or slot.reader in TEXT_READERS)
        return Wrapper(
            kind=self.sample.kind,
            fields=tuple(fields),
            identity=identity,
            plan=replace(plan, slots=slots),
            productions=grammar_of(self.template.parts, len(set(self.sample.page_urls))).to_data(),
            curve=tuple(curve_of(self.template.parts)),
        )

    def _guarded_by(self, used: set[int | None]) -> Plan:
        """The plan, telling records by slots that are read anyway, if those judge the sample just as well."""
        values = {column.slot: column.values for column in self.sample.columns if column.slot in used}
        core, needed = _core([found for found in self.template.slots if found.slot.id in values], values)
        agrees = all((len(slots.intersection(core)) >= needed) == verdict for slots, verdict in self.verdicts.items())
        return replace(self.plan, core=core, needed=needed) if agrees and len(core) > 2 else self.plan


def _core(slots: list[Found], values: dict[int, list[Any]]) -> tuple[tuple[int, ...], int]:
    """The most varied of the slots that nearly every record fills, and how many of them a record needs."""
    texts = [values[found.slot.id] for found in slots if found.kind == "text" and not found.slot.heading]
    with_text = sum(map(any, zip(*texts, strict=True)))
    variety = {}
    for found in slots:
        column = values[found.slot.id]
        filled = len(column) - column.count(None)
        is_own = found.kind in ("text", "link", "image") and not found.is_whole and not found.slot.heading
        if is_own and filled >= 0.7 * with_text and (distinct := len(set(column) - {None})) > 1:
            variety[found.slot.id] = distinct + 2 * filled
    core = tuple(sorted(sorted(variety, key=lambda slot: -variety[slot])[:_MOST_CORE_SLOTS]))
    return core, min(len(core), 2 if len(core) > 2 else 1)


def _column(found: Found, values: list[Any]) -> Column:
    members = [member for value in values if value for member in value] if found.parts else []
    parts = [_column(part, [member.get(part.slot.id) for member in members]) for part in found.parts]
    return Column(found.slot.id, found.kind, values, parts=parts, **found.evidence)  # type: ignore[arg-type]


def _metadata(document: Document) -> dict[str, str]:
    title = document.select_one("head > title")
    tags = document.select('meta[property^="og:"][content]')
    found = {tag.attr("property") or "": tag.attr("content") or "" for tag in tags}
    return {**found, "title": " ".join(title.text.split())} if title else found
