"""A learned template: plain data, and the extractor that is generated from it when first needed."""

from __future__ import annotations

import os
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from scrapy.http import TextResponse
from turbohtml import Document, Element

from scrapy_gi.documents.data.source import DataSource
from scrapy_gi.documents.responses import document_of
from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.extractor import Extractor
from scrapy_gi.extraction.likelihood import Likelihood
from scrapy_gi.extraction.plan import Plan
from scrapy_gi.extraction.unplaced import UNPLACED
from scrapy_gi.fields import Field, Identity
from scrapy_gi.fields.values.page_context import PageContext
from scrapy_gi.grammar import Grammar
from scrapy_gi.template.compile.planning import plan_of
from scrapy_gi.template.structure.notation import plain_grammar
from scrapy_gi.template.structure.productions import RecordGrammar
from scrapy_gi.wrapper import file_format, pagination
from scrapy_gi.wrapper.data_pages import data_page
from scrapy_gi.wrapper.field_request import Requested, requested_class
from scrapy_gi.wrapper.items import Record, item_class, record_of


@dataclass(frozen=True)
class Alternative:
    """Another list on the sample pages. `scope` chooses it."""

    scope: str
    records: int
    score: float
    sample: str
    #: On the same scale as the wrapper's own `support`.
    support: float = 0.0


@dataclass(frozen=True)
class Wrapper:
    kind: Literal["list", "detail", "none"] = "none"
    #: Why nothing was learned.
    reason: str = ""
    fields: tuple[Field, ...] = ()
    identity: Identity = field(default_factory=Identity)
    #: The record's grammar, from which the plan is compiled.
    productions: RecordGrammar = field(default_factory=RecordGrammar)
    #: Each step that led to the grammar, and the cost after it.
    curve: tuple[tuple[str, float], ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    #: What a crawl remembers with the wrapper.
    notes: dict[str, Any] = field(default_factory=dict)
    #: How sure the inducer is, from 0 to 1, that these are the pages' records. A file that doesn't say is trusted.
    support: float = 1.0
    #: The columns that the user asked for, if any. The other fields are read only to identify and follow records.
    requested: Requested = ()
    #: Where the records are, if they come from JSON, XML or a page's embedded data.
    data: DataSource | None = None
    #: The wrapper for those of the records that the page's markup shows too, whose values are joined to the data.
    cards: Wrapper | None = None

    @cached_property
    def grammar(self) -> Grammar | None:
        """The record's grammar, written as plain rules."""
        return plain_grammar(self.productions) if self.productions.anchor else None

    @cached_property
    def plan(self) -> Plan:
        return plan_of(self.productions)

    @property
    def source(self) -> str:
        """The generated extractor."""
        return self._extractor.source

    @cached_property
    def item_class(self) -> type[Record]:
        """The class of the records that `extract` gives."""
        return requested_class(self.requested, self._outputs) if self.requested else self._whole_class

    @cached_property
    def text_likelihoods(self) -> list[tuple[Field, Likelihood]]:
        """The text fields, each with the model of its values' shapes."""
        shapes = ((each, self.plan.shapes.get(each.slots[0])) for each in self.fields if each.type == "text")
        return [(each, Likelihood(known)) for each, known in shapes if known]

    def extract(self, response: TextResponse) -> list[Record]:
        records, cls = self.read(response).records, self.item_class
        if not self.requested:
            return records
        return [record_of(cls, {key: each._values[key] for key in cls.fields if key in each}) for each in records]

    def read(self, response: TextResponse, document: Document | None = None) -> Reading:
        """The page's records, with where they stand. A `document` spares parsing the page, and is left unchanged."""
        if self.data:
            document = document or (document_of(response) if self.data.embedded else None)
            cards = self.cards.read(response, document).records if self.cards else ()
            document = data_page(self.data, response, document, cards)
        elif document is None:
            document = document_of(response)
        elif self.plan.unit:  # Records that span siblings get an element put around them.
            document = deepcopy(document)
        base = Base(document, response.url)
        items, corrected = self._extractor.read(document, base, PageContext.of(response, language_of(document)))
        records = [record_of(self._whole_class, values) for values in items.values()]
        return Reading(records, document, list(items), base, self, frozenset(corrected))

    def next_page(self, response: TextResponse) -> str | None:
        return pagination.next_page(response)

    def to_json(self) -> bytes:
        return file_format.encode(self)

    @classmethod
    def from_json(cls, data: bytes) -> Wrapper:
        wrapper = file_format.decode(data, cls)
        for each in filter(None, (wrapper, wrapper.cards)):
            file_format.check(each.productions, each.fields, each.identity)
        return wrapper

    def save(self, path: str | os.PathLike[str]) -> None:
        file_format.write_atomically(Path(path), self.to_json())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Wrapper:
        with file_format.naming(path):
            return cls.from_json(Path(path).read_bytes())

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone, since generated code can't be pickled."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self.plan, self.fields, self.identity)

    @cached_property
    def _outputs(self) -> dict[str, str]:
        outputs = {name: kind for each in self.fields for name, kind in each.outputs.items()}
        if sales := self._extractor.sales:  # A sale may start after the sample was taken.
            outputs.setdefault(sales.old_key, "money")
        return outputs | {UNPLACED: "list"} if self._extractor.rows else outputs

    @cached_property
    def _whole_class(self) -> type[Record]:
        return item_class({**self._outputs, "record_id": "text", "page_url": "url"})


@dataclass
class Reading:
    records: list[Record]
    document: Document
    #: Each record's element.
    nodes: list[Element]
    base: Base
    wrapper: Wrapper
    #: The records that show a sale or a state of stock in new markup, which has been read without a slot.
    corrected: frozenset[Element] = frozenset()

    def unmatched(self) -> list[list[str]]:
        """For each record, the texts that no slot takes and the sample never showed."""
        values = [record._values for record in self.records]
        found = self.wrapper._extractor.leftovers.find(self.nodes, values, self.base)
        return [[] if node in self.corrected else texts for node, texts in zip(self.nodes, found, strict=True)]


def language_of(document: Document) -> str:
    """The language tag that the page states, or ""."""
    root = document.root
    return (root and (root.attr("lang") or root.attr("xml:lang"))) or ""
