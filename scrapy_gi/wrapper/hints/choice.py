"""One answer to the question of what the record is."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import cast

from turbohtml import Document

from scrapy_gi.template.compile.lowering import RecordTemplate, anchors_of, lower
from scrapy_gi.template.compile.selectors import tag_of
from scrapy_gi.template.detail.page_record import lower_pages
from scrapy_gi.template.records.candidates import CandidateList
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.wrapper.draft import Draft, Pages


@dataclass(eq=False)
class ListChoice:
    candidate: CandidateList
    pages: Pages
    #: Whether the user pointed at this list, so that its like elsewhere on a page is not wanted.
    confined: bool = False
    scope: str = ""
    #: The scope's matches, if they hold the records. Otherwise they are the records.
    containers: list[Node] = field(default_factory=list)

    @property
    def records(self) -> list[Node]:
        return self.candidate.records

    def draft(self, strategy: str) -> Draft | None:
        # A container is searched as a document is, so what lies outside it doesn't narrow the anchor.
        roots = cast("list[Document]", [node.element for node in self.containers]) or self.pages.documents
        template = lower(self.candidate, roots, confined=self.confined)
        if template is None:
            return None
        if self.containers:
            template.start = replace(template.start, scope=self.scope)
        elif self.scope:
            _anchor_at(self.scope, anchors_of(self.candidate), template)
        draft = Draft.of(template, self.pages, "list", strategy)
        return draft if draft.records else None


@dataclass(eq=False)
class PageChoice:
    """Each page is a record, or the one match of a scope on it is."""

    subjects: list[Subject]
    pages: Pages
    scope: str = ""

    @property
    def records(self) -> list[Node]:
        return [subject.body for subject in self.subjects]

    @property
    def left_out(self) -> list[Node]:
        """What is no part of the record: menus, reviews and other items."""
        return [node for subject in self.subjects for node in subject.asides if node.tag != TEXT]

    def draft(self, strategy: str) -> Draft | None:
        template = lower_pages(self.subjects)
        if self.scope:
            _anchor_at(self.scope, self.records, template)
        draft = Draft.of(template, self.pages, "detail", strategy)
        return draft if draft.records else None


Choice = ListChoice | PageChoice


def _anchor_at(scope: str, anchors: list[Node], template: RecordTemplate) -> None:
    template.start = replace(template.start, anchor=tag_of(anchors), scope=scope, scope_is_anchor=True)
