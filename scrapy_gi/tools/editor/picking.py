"""Making a column of the value that the user has clicked in one record."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from scrapy.http import HtmlResponse
from turbohtml import Element, Node, Text

from scrapy_gi.documents.data.flattening import columns_of
from scrapy_gi.documents.data.source import DATA_RECORD
from scrapy_gi.documents.embedded import embedded_data
from scrapy_gi.documents.pictures import image
from scrapy_gi.documents.responses import data_of, document_of
from scrapy_gi.documents.text import text
from scrapy_gi.documents.urls import Base
from scrapy_gi.errors import GIError
from scrapy_gi.extraction.generate import slot_reader
from scrapy_gi.extraction.plan import Plan, Slot
from scrapy_gi.fields import Column, Field, Sample, infer_fields, safe_name
from scrapy_gi.fields.column import ColumnKind
from scrapy_gi.fields.meaning.matching import converted_share
from scrapy_gi.tools.editor.corrections import with_field
from scrapy_gi.tools.report.marks import marks_of, origin_of
from scrapy_gi.tools.report.view import snapshot_of
from scrapy_gi.wrapper.continuity import dropped_fields, marked_as_edited
from scrapy_gi.wrapper.grafting import with_key_slot, with_keys, with_slot
from scrapy_gi.wrapper.hints.example_slots import slots_for
from scrapy_gi.wrapper.hints.examples import Value
from scrapy_gi.wrapper.wrapper import Reading, Wrapper, language_of

_MOST_PROPOSALS = 12
_SAMPLES = 8
#: A column stays text unless more than this share of it converts to the inferred type.
_MOST_VALUES = 0.5
_KINDS: dict[str, ColumnKind] = {"link": "link", "image": "image", "attribute": "attribute"}


def with_unread_keys(wrapper: Wrapper, responses: Sequence[HtmlResponse]) -> Wrapper:
    """A wrapper for data reads only its fields' keys. To be clicked, the others must be in its records too."""
    if not (source := wrapper.data) or source.is_markup:
        return wrapper
    roots = (
        embedded_data(document_of(each), source.embedded) if source.embedded else data_of(each) for each in responses
    )
    found = columns_of([row for root in roots for row in source.rows(root)])
    read = {column.path for column in source.columns}
    return with_keys(wrapper, [each for each in found if each.path not in read and not each.parts])


def with_value(
    wrapper: Wrapper, responses: Sequence[HtmlResponse], page: int, number: int, *, is_link: bool
) -> Wrapper:
    """The node has this `number` in the page's copy. With `is_link` its address is meant, and not its text."""
    shown = with_unread_keys(wrapper, responses)
    reading = shown.read(responses[page])
    node = list(snapshot_of(reading).numbers)[number]
    element = node if isinstance(node, Element) else node.parent
    record = next((each for each in (node, *node.ancestors) if each in reading.nodes), None)
    if not isinstance(record, Element) or not isinstance(element, Element):
        raise GIError("That is outside the records.")
    reader = "link" if is_link else {"img": "image"}.get(element.tag, "text")
    # The grammar has slots for texts that became no field. Those were learned from all the records, so they go first.
    known = list(_slots_for_node(wrapper.plan, record, node, reader, reading.base))
    for group, field in dropped_fields(wrapper):
        if any(slot.id in field.slots for _, slot in known):
            return with_field(wrapper, group, field)
    for outer, slot in known:
        group = next((each for each in wrapper.fields if outer.id in each.slots and each.type == "group"), None)
        if outer is slot or group:
            return _with_column(wrapper, responses, slot, element, outer, group)
    if shown.data and (holder := element.closest(f"{DATA_RECORD} > [class]")):
        key = next(each for each in shown.data.columns if f"k{each.number}" == holder.attr("class"))
        wrapper, slot = with_key_slot(wrapper, key)
    else:
        wrapper, slot = with_slot(wrapper, _new_slot(reading, record, node, element, reader))
    return _with_column(wrapper, responses, slot, element, slot, None)


def _slots_for_node(plan: Plan, record: Element, node: Node, reader: str, base: Base) -> Iterator[tuple[Slot, Slot]]:
    """The slots that read just this node, each after itself or after the slot of its sub-records."""
    marks = marks_of(plan, plan.slots, [record], base)
    for outer in plan.slots:
        for slot in outer.parts if outer.reader == "group" else [outer]:
            found = marks[slot.id][0]
            is_node = node in found if outer is not slot else found in ([node], *([child] for child in node))
            if is_node and (slot.reader == reader or (reader == "text" and not slot.parts and not origin_of(slot))):
                yield outer, slot


def _new_slot(reading: Reading, record: Element, node: Node, element: Element, reader: str) -> Slot:
    """Of the ways to read this very node, the one that finds a value in most of the page's records."""
    plan, base = reading.wrapper.plan, reading.base
    addresses = {"link": base.absolute(element.attr("href")), "image": image(element, base)}
    value = Value(addresses.get(reader, node.data if isinstance(node, Text) else text(element)) or "")
    proposals = (slot for slot, _ in islice(slots_for(value, record, base), _MOST_PROPOSALS))
    slots = [slot for slot in proposals if {node, *node} & set(marks_of(plan, [slot], [record], base)[0][0])]
    if not slots:
        raise GIError("That value can't be told from what is around it. A --selector can name it.")
    return max(slots, key=lambda slot: sum(map(bool, slot_reader(plan, [slot])(reading.nodes, base)[0])))


def _with_column(
    wrapper: Wrapper, responses: Sequence[HtmlResponse], slot: Slot, element: Element, outer: Slot, group: Field | None
) -> Wrapper:
    """The wrapper with a field for the slot, named and typed as the inducer would."""
    readings, read = list(map(wrapper.read, responses)), slot_reader(wrapper.plan, [outer])
    pages = [read(each.nodes, each.base)[outer.id] for each in readings]
    if group:
        pages = [[member.get(slot.id) for members in page for member in members or ()] for page in pages]
    values = [value or None for page in pages for value in page]
    names = tuple((element.attr("class") or "").split())
    label = (element.attr("title") or "") if wrapper.data else ""
    column = Column(slot.id, _KINDS.get(slot.reader, "text"), values, (element.tag,), (names,), label=label)
    urls = [response.url for response, page in zip(responses, pages, strict=True) for _ in page]
    column.machine = bool(wrapper.data and not wrapper.data.is_markup)
    sample = Sample([column], urls, language_of(readings[0].document))
    field = _field_for(sample, {each.name for each in (group.parts if group else wrapper.fields)})
    wrapper = with_field(wrapper, group, replace(field, fill=round(sum(map(bool, values)) / max(1, len(values)), 3)))
    return wrapper if group else marked_as_edited(wrapper, "slots", wrapper.fields[-1].name)


def _field_for(sample: Sample, taken: set[str]) -> Field:
    """The field for the sample's one column. If its likeliest name is taken, it gets its key or class as its name."""
    (column,), inferred = sample.columns, infer_fields(sample, {"any": None})
    field = Field("", "text", (column.slot,), samples=tuple(dict.fromkeys(filter(None, column.values)))[:_SAMPLES])
    if len(inferred) == 1 and converted_share(inferred[0]) > _MOST_VALUES:
        field = inferred[0]
    if field.name and field.name not in taken:
        return field
    name = safe_name(column.label or _last_words("".join(column.names[0][:1]))) or field.type
    return replace(field, name=name, confidence=0.0, evidence=())


def _last_words(class_name: str) -> str:
    """A class such as `productCard-moreInfoTitle` names its component first, and the value last."""
    return "_".join(re.findall(r"[A-Z]?[a-z]+", class_name)[-2:])
