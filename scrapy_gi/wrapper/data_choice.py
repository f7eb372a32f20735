"""A list in JSON or XML as a choice of record. Its members become elements, which are learned from like a page's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, Literal

from scrapy.http import TextResponse
from turbohtml import Document

from scrapy_gi.documents.data.amounts import is_in_minor_units
from scrapy_gi.documents.data.cells import members_in
from scrapy_gi.documents.data.flattening import has_value, kind_of, numbered
from scrapy_gi.documents.data.keys import key_has, keys_on, plain_name, telling_keys
from scrapy_gi.documents.data.paths import Path, path_of
from scrapy_gi.documents.data.source import DATA_RECORD, DataColumn, DataSource, values_of
from scrapy_gi.fields import Column, Field
from scrapy_gi.template.compile.lowering import lower
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.pooling import Pool
from scrapy_gi.template.records.candidates import CandidateList
from scrapy_gi.template.tree import trees
from scrapy_gi.wrapper.data_pages import page_of_rows
from scrapy_gi.wrapper.draft import Draft, Pages
from scrapy_gi.wrapper.hints.added_slots import field_of
from scrapy_gi.wrapper.hints.choice import ListChoice
from scrapy_gi.wrapper.wrapper import Wrapper

_MOST_KNOWN_KEYS = 500
_GEOJSON_POINT: dict[Path, str] = {("coordinates", 0): "longitude", ("coordinates", 1): "latitude"}


@dataclass(eq=False)
class DataChoice(ListChoice):
    source: DataSource = field(default_factory=lambda: DataSource("@"))
    kind: Literal["list", "detail"] = "list"
    #: The columns of the user's selectors, by the name of their field.
    selected: dict[str, DataColumn] = field(default_factory=dict)
    #: For each slot of the draft, the column that it reads.
    _columns: dict[int, DataColumn] = field(default_factory=dict)
    _sample: list[Column] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        source: DataSource,
        pages: list[list[Any]],
        responses: list[TextResponse],
        originals: list[Document],
        selectors: Mapping[str, str],
    ) -> DataChoice:
        """`pages` has each response's records, and `originals` the pages that they are embedded in, if any."""
        rows = [row for page in pages for row in page]
        selected = {name: _selected_column(path, rows) for name, path in selectors.items()}
        columns = numbered([*selected.values(), *source.columns])
        known = dict.fromkeys(
            key for row in rows if type(row) is dict for key, value in row.items() if has_value(value)
        )
        source = replace(source, columns=columns, known=tuple(known) if len(known) <= _MOST_KNOWN_KEYS else ())
        documents = [page_of_rows(source, page, original) for page, original in zip_longest(pages, originals)]
        bodies = trees(documents)
        records = [node for body in bodies for node in body.children if node.tag == DATA_RECORD and node.children]
        candidate = CandidateList(records, Pool(records))
        sample = Pages(responses, documents, bodies)
        return cls(candidate, sample, True, source=source, selected=dict(zip(selected, columns, strict=False)))

    def draft(self, strategy: str) -> Draft | None:
        template = lower(self.candidate, self.pages.documents, confined=True) if self.records else None
        if template is None:
            return None
        by_class = {f"k{each.number}": each for column in self.source.columns for each in (column, *column.parts)}
        envelope = _envelope(self.source.columns)
        template.slots = [found for found in template.slots if _is_key_value(found, by_class)]
        for found in template.slots:
            self._columns[found.slot.id] = column = _column_of(found, by_class)
            found.evidence = _evidence(column, envelope)
            found.members = [member for member in found.members if not member.is_whole]
            for member in found.members:
                member.evidence = _evidence(by_class[_class_of(member)], ())
        draft = Draft.of(template, self.pages, self.kind, strategy)
        self._sample = draft.sample.columns
        draft.sample.columns = [each for each in self._sample if self._columns[each.slot] not in self.selected.values()]
        return draft if draft.records else None

    def selected_fields(self, draft: Draft) -> list[Field]:
        """The fields of the user's selectors. One that finds nothing is left out."""
        columns = {self._columns[column.slot]: column for column in self._sample}
        draft.sample.columns = self._sample
        return [field_of(name, columns[each], draft) for name, each in self.selected.items() if each in columns]

    def with_source(self, wrapper: Wrapper) -> Wrapper:
        """The wrapper with the way to its data. It keeps only the keys that it reads, unless a hint reads them all."""
        used = {*(slot for each in wrapper.fields for slot in each.slots), *wrapper.plan.evidence}
        used |= {wrapper.identity.slot} if wrapper.identity.slot is not None else set()
        if not used.issubset(self._columns):
            return replace(wrapper, data=self.source)
        columns = {self._columns[slot] for slot in used}
        unread = {slot for slot, column in self._columns.items() if column not in columns}
        record = wrapper.productions.record.with_values(lambda value: None if value.slot.id in unread else value)
        source = replace(self.source, columns=tuple(each for each in self.source.columns if each in columns))
        return replace(wrapper, data=source, productions=replace(wrapper.productions, record=record))


def _selected_column(path: str, rows: list[Any]) -> DataColumn:
    found = [members_in(value) for value in values_of(rows, path)]
    values = [member for members in found for member in members if has_value(member)]
    kind = kind_of(path_of(path) or (), values) if values else "text"
    is_list = any(len(members) > 1 for members in found)
    return DataColumn(path, "list", parts=(DataColumn("@", kind),)) if is_list else DataColumn(path, kind)


def _class_of(found: Found) -> str:
    holder = found.part.first.element.closest("[class]")
    return (holder and holder.attr("class")) or ""


def _is_key_value(found: Found, by_class: dict[str, DataColumn]) -> bool:
    return not found.is_whole and _class_of(found) in by_class and found.kind != "class"


def _column_of(found: Found, by_class: dict[str, DataColumn]) -> DataColumn:
    """The record's own column that the slot lies in."""
    holder = found.part.first.element.closest(f"{DATA_RECORD} > *")
    return by_class[(holder and holder.attr("class")) or ""]


def _envelope(columns: tuple[DataColumn, ...]) -> Path:
    """The keys that most of the record lies under, such as GraphQL's `node`."""
    paths = [path_of(column.path) or () for column in columns]
    for length in (3, 2, 1):
        for start, count in Counter(path[:length] for path in paths if len(path) > length).most_common(1):
            if count >= max(3, 0.7 * len(paths)):
                return start
    return ()


def _evidence(column: DataColumn, envelope: Path) -> dict[str, Any]:
    """The evidence for naming a column. Its key serves as its label, and the keys above it as class names."""
    path = path_of(column.path) or ()
    keys = telling_keys(path, envelope)
    label = plain_name(keys)
    if column.template:
        keys, label = [], "url" if column.kind == "link" else "image"
    elif column.scale:
        units = ("hundredths", "millionths", "minor units", "amount fillers")
        keys = [
            " ".join(word for word in plain_name([key]).split() if not any(key_has(word, unit) for unit in units))
            for key in keys
        ]
        keys = [key for key in keys if key] or ["price"]
        label = plain_name(keys)
    elif path[-2:] in _GEOJSON_POINT and "geometry" in path:
        label = _GEOJSON_POINT[path[-2:]]
        keys = [label]
    elif is_in_minor_units(path):
        keys, label = [], "minor units"  # Cents of an unknown currency must not be taken for a price.
    return {
        "tags": ("data",),
        "names": tuple((key,) for key in reversed(keys)),
        "label": label,
        "machine": any(each.kind == "number" for each in (column, *column.parts[:1])),
        "inherited": keys_on(path)[:1] == ["@parent"],
    }
