"""A plan and its fields, compiled to Python. Text from pages and from wrapper files enters only through `repr`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from types import CodeType
from typing import Any

from turbohtml import Element

from scrapy_gi.documents.pictures import background, image
from scrapy_gi.documents.text import runs, text
from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction import readers as reading
from scrapy_gi.extraction.chunks import chunk_of, rule_values
from scrapy_gi.extraction.locating import batches, headings
from scrapy_gi.extraction.plan import UNIT, Places, Plan, Slot, Step
from scrapy_gi.extraction.sibling_rows import Row
from scrapy_gi.extraction.stated_values import embedded_state, linked_data
from scrapy_gi.fields import Field, Identity, identifier
from scrapy_gi.fields.values.fillers import page_filler
from scrapy_gi.fields.values.page_context import PageContext

#: Takes a page's records and gives, for each slot, its value in each of them.
SlotReader = Callable[[list[Element], Base], dict[int, list[Any]]]
#: Gives where a slot is read in each record: an element, a list's members, or None.
Locator = Callable[[list[Element]], list[Any]]

#: What generated code calls, besides the functions of `reading`.
_CALLED = (Row, background, batches, chunk_of, embedded_state, headings, image, linked_data, rule_values, runs, text)
_MOVES = {"+": "next_element(e)", "..": "e.parent", "cell-below": "cell_below(e)"}
_EXPRESSIONS = {
    "text": "text(e)",
    "own": "own(e, {through}, {0.name!r})",
    "prose": "prose(e, *{0.constants!r})",
    "run": "nth(e, {0.index:d})",
    "labelled": "labelled(e, {0.name!r})",
    "after": "after(e, {through})",
    "link": "base.absolute(e.attr({0.name!r}))",
    "click": "base.absolute(clicked(e))",
    "image": "image(e, base)",
    "background": "background(e, base)",
    "attribute": "attribute(e, {0.name!r})",
    "classes": "classes(e, {0.constants!r})",
    "data": "e.get({0.name!r})",
    "state": "e.get({0.name!r})",
    "selector": "next(iter(selected(e, {0.name!r}, base)), None)",
    "matches": "selected(e, {0.name!r}, base)",
}


class _Function:
    """The source of one function that reads slots. It works a column at a time, which keeps each selector compiled."""

    def __init__(self, plan: Plan, helpers: list[str]) -> None:
        self.plan = plan
        self.helpers = helpers
        #: What is worked out for the whole page, and for some of its records.
        self.page_lines: list[str] = []
        self.lines: list[str] = []
        self._variables: dict[str, str] = {}

    def read(self, slot: Slot) -> str:
        """Writes the lines that read the slot, and returns the variable that holds its values."""
        elements = self.locate(slot)
        if slot.reader == "rule":
            chunks = self._let(f"[chunk_of(e, base, {', '.join(slot.constants)!r}) for e in {elements}]")
            values = f"rule_values({slot.name!r}, {chunks})"
        elif slot.reader in ("list", "group"):
            values = f"nested({self._member_reader(slot)}, {elements}, base)"
        else:
            through = self._let(f"frozenset({slot.through!r})", self.page_lines) if slot.through else "()"
            if slot.reader in ("data", "state"):
                elements = self._each("linked_data(e)" if slot.reader == "data" else "embedded_state(e)", elements)
            elif slot.reader in ("run", "labelled"):
                elements = self._each(self._parsed(f"runs(e, {through})", slot.places), elements)
            values = _for_each(_EXPRESSIONS[slot.reader].format(slot, through=through), elements)
        self.lines.append(f"slot_{slot.id:d} = {values}")
        return f"slot_{slot.id:d}"

    def locate(self, slot: Slot) -> str:
        """The variable that holds the slot's element in each record, or all its members."""
        start = "records"
        if slot.heading:
            anchor = UNIT if self.plan.unit else self.plan.anchor
            headings = self._let(f"headings(records, {slot.heading!r}, {anchor!r})", self.page_lines)
            start = self._each(f"{headings}[e]", start)
        if slot.reader in ("list", "group"):
            *way, last = slot.path
            members = f"e.select({last.css!r})"
            if last.key and last.other:
                members = f"without_keys({members}, {last.key!r}, {last.keys!r})"
            return self._each(members, self._follow(start, way))
        return self._follow(start, slot.path)

    def source(self, signature: str, *ending: str) -> str:
        return _definition(signature, [*self.page_lines, *self.lines, *ending])

    def _follow(self, elements: str, path: Sequence[Step]) -> str:
        for step in path:
            if step.key:
                elements = self._each(f"keyed(e.select({step.css!r}), {step.key!r})", elements)
                any_key = " or ".join(f"e.get({key!r})" for key in step.keys)
                expression = f"other(e, {step.keys!r})" if step.other else f"({any_key or None})"
            elif step.css in _MOVES:
                expression = _MOVES[step.css]
            elif step.index or step.places:
                elements = self._each(self._parsed(f"e.select({step.css!r})", step.places), elements)
                expression = f"nth(e, {step.index:d})"
            else:
                expression = f"e.select_one({step.css!r})"
            elements = self._each(expression, elements)
        return elements

    def _parsed(self, row: str, places: Places) -> str:
        """The expression for a row's values, each in its place. Its parser is defined once, and keeps its parses."""
        if not places:
            return row
        definition = f"Row({places!r})"
        if definition not in self._variables:
            self._variables[definition] = f"row_{len(self.helpers)}"
            self.helpers.append(f"{self._variables[definition]} = {definition}")
        return f"{self._variables[definition]}({row})"

    def _each(self, expression: str, elements: str) -> str:
        return self._let(_for_each(expression, elements))

    def _let(self, expression: str, lines: list[str] | None = None) -> str:
        if expression not in self._variables:
            self._variables[expression] = f"found_{len(self._variables)}"
            (self.lines if lines is None else lines).append(f"{self._variables[expression]} = {expression}")
        return self._variables[expression]

    def _member_reader(self, slot: Slot) -> str:
        function = _Function(self.plan, self.helpers)
        columns = ", ".join(map(function.read, slot.parts))
        if slot.reader == "group":
            ids = tuple(part.id for part in slot.parts)
            columns = f"[{{id: value for id, value in zip({ids!r}, row) if value}} for row in zip({columns})]"
        self.helpers.append(function.source(f"members_{slot.id:d}(records, base)", f"return {columns}"))
        return f"members_{slot.id:d}"


def slot_reader(plan: Plan, slots: Iterable[Slot]) -> SlotReader:
    """The reader of raw values, from which fields are learned."""
    helpers: list[str] = []
    function = _Function(plan, helpers)
    columns = {slot.id: function.read(slot) for slot in slots}
    batch = [*function.lines, *(f"values[{id:d}] += {column}" for id, column in columns.items())]
    start = f"values = {{id: [] for id in {tuple(columns)!r}}}"
    lines = [*function.page_lines, start, "for records in batches(records):", *_indented(batch or ["pass"])]
    reader: SlotReader = _defined("read", [*helpers, _definition("read(records, base)", [*lines, "return values"])])
    return reader


def slot_locator(plan: Plan, slot: Slot) -> Locator:
    function = _Function(plan, helpers := list[str]())
    ending = f"return {function.locate(slot)}"
    locator: Locator = _defined("locate", [*helpers, function.source("locate(records)", ending)])
    return locator


def extractor_source(plan: Plan, fields: Sequence[Field], identity: Identity) -> str:
    used = dict.fromkeys([*(id for field in fields for id in field.slots), *plan.evidence, identity.slot])
    slots = [_without_unused_parts(slot, fields) for slot in plan.slots if slot.id in used]
    helpers: list[str] = []
    function = _Function(plan, helpers)
    columns = ", ".join(["records", *map(function.read, slots)])
    values = "".join(f", value_{slot.id:d}" for slot in slots)
    body = _membership_test(plan)
    body.append("item = {}")
    for number, field in enumerate(fields):
        value = " or ".join(f"value_{id:d}" for id in field.slots)
        store = f"item[{field.name!r}] = value"
        if page_filler(field):
            column = " + ".join(f"slot_{id:d}" for id in field.slots)
            function.lines.append(f"fill_{number} = filler_{number}(context, {column})")
            store = f"fill_{number}(value, item)  # {field.name!r}"
        body += [f"if value := {value}:", f"    {store}"]
    body += [
        "if item:",
        "    item['record_id'], item['page_url'] = None, page_url",
        f"    item['record_id'] = identify(item, {None if identity.slot is None else f'value_{identity.slot:d}'})",
        "    items[record] = item",
    ]
    batch = [*function.lines, f"for (record{values},) in zip({columns}):", *_indented(body)]
    loop = ["for records in batches(records):", *_indented(batch)]
    page = [*function.page_lines, "items, page_url = {}, context.url", *loop, "return items"]
    return "\n\n\n".join([*helpers, _definition("extract(records, base, context)", page)]) + "\n"


def _membership_test(plan: Plan) -> list[str]:
    if not plan.evidence:
        return []
    complete = " and ".join(f"value_{id:d}" for id in plan.evidence)
    bits = " + ".join(f"({bits:g} if value_{id:d} else 0)" for id, bits in plan.evidence.items())
    return [f"if not ({complete}) and {bits} < {plan.needed:g}:", "    continue"]


def _without_unused_parts(slot: Slot, fields: Sequence[Field]) -> Slot:
    takers = [field for field in fields if slot.id in field.slots]
    if slot.reader != "group" or not all(field.parts for field in takers):
        return slot
    used = {id for field in takers for part in field.parts for id in part.slots}
    return replace(slot, parts=tuple(part for part in slot.parts if part.id in used) or slot.parts)


def compile_extractor(
    source: str, fields: Sequence[Field], identity: Identity
) -> Callable[[list[Element], Base, PageContext], dict[Element, dict[str, Any]]]:
    names: dict[str, Any] = {f"filler_{number}": page_filler(field) for number, field in enumerate(fields)}
    return _defined("extract", [source], identify=identifier(identity), **names)  # type: ignore[no-any-return]


def _for_each(expression: str, elements: str) -> str:
    return f"[{'' if elements == 'records' else 'e and '}{expression} for e in {elements}]"


def _definition(signature: str, lines: list[str]) -> str:
    return "\n".join([f"def {signature}:", *_indented(lines)])


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _defined(name: str, sources: list[str], **names: Any) -> Any:
    """Runs the sources, and returns the function of this name."""
    # Left in its own globals, the function would be a cycle that only a full garbage collection frees.
    return _execute("\n\n\n".join(sources), names).pop(name)


def _execute(source: str, names: dict[str, Any]) -> dict[str, Any]:
    namespace = {**vars(reading), **{function.__name__: function for function in _CALLED}, **names}
    exec(_compiled(source), namespace)
    return namespace


@lru_cache(maxsize=32)  # Learning and saving make several copies of a wrapper, which all have one source.
def _compiled(source: str) -> CodeType:
    return compile(source, "<generated extractor>", "exec")
