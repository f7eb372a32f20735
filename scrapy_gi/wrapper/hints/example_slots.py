"""A slot for an example's value that no slot of the template holds, though an element of the record does."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from turbohtml import Element
from turbohtml.query import escape_identifier

from scrapy_gi.documents.pictures import image
from scrapy_gi.documents.text import EMPHASIS, UNSEEN, runs, text
from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction import readers as reading
from scrapy_gi.extraction.chunks import slot_of
from scrapy_gi.extraction.plan import Slot, Step
from scrapy_gi.fields.column import ColumnKind
from scrapy_gi.fields.rules import Context, Rule
from scrapy_gi.fields.values.numbers import DIGITS
from scrapy_gi.template.compile.selectors import stable_first
from scrapy_gi.wrapper.hints.example_values import SAME, fit
from scrapy_gi.wrapper.hints.examples import Value, comparable, numbers_in

Proposals = Iterator[tuple[Slot, ColumnKind]]

_MOST_ELEMENTS = 3000
_THROUGH = tuple(sorted(EMPHASIS))
_NUMBER = r"{\d+(?:[.,]\d+)*}"
#: The word or sign on each side of a value. Digits vary between records, and so are no context.
_BEFORE = re.compile(r"(?:[^\W\d]{1,20}[^\w\s]?|[^\w\s]) ?$")
_AFTER = re.compile(r" ?(?:[^\W\d]{1,20}|[^\w\s])")
_LONGEST_TEXT = 2000


def slots_for(value: Value, record: Element, base: Base) -> Proposals:
    """The ways to read the value from this record, the plainest first."""
    elements = _elements(record)

    def holds(found: str | None) -> bool:
        return fit(value, found, base) >= SAME

    if value.members:
        yield from _lists(value, record, elements, base)
    for element in reversed(elements):  # the innermost first
        if holds(text(element)):
            yield Slot(0, _path(element, record), "text"), "text"
    for element in elements:
        lines = runs(element, _THROUGH)
        if holds(" ".join(lines)):
            yield Slot(0, _path(element, record), "own", through=_THROUGH), "text"
        elif element is not record and holds(reading.after(element, _THROUGH)):
            yield Slot(0, _path(element, record), "after", through=_THROUGH), "text"
        elif lines and holds(lines[0]):
            yield Slot(0, _path(element, record), "run", through=_THROUGH), "text"
    for element in elements:
        if element.tag == "img" and holds(image(element, base)):
            yield Slot(0, _path(element, record), "image"), "image"
        for name in element.attrs:
            if "/" in value.text and "://" in (url := base.absolute(element.attr(name)) or "") and holds(url):
                yield Slot(0, _path(element, record), "link", name), "link"
            elif name != "class" and holds(reading.attribute(element, name)):
                yield Slot(0, _path(element, record), "attribute", name), "attribute"
    yield from rule_slots_for(value, record, base)


def rule_slots_for(value: Value, record: Element, _base: Base) -> Proposals:
    """The ways to cut the value out of a longer text, such as the 3 of "3 bedroom flat for sale"."""
    for element in _elements(record):
        for run in runs(element, ()):
            for pattern in _patterns_for(value, run):
                rule = Rule("value", "text", (Context(pattern),))
                yield replace(slot_of(rule), path=_path(element, record)), "text"


def _patterns_for(value: Value, text: str) -> Iterator[str]:
    """Patterns in the rule language that may find the value in this text, and its like in other records."""
    text = text[:_LONGEST_TEXT]
    for found in DIGITS.finditer(text) if value.numbers else ():
        if not value.numbers.isdisjoint(numbers_in(found[0])):
            before, after = _BEFORE.search(text, 0, found.start()), _AFTER.match(text, found.end())
            if after:
                yield _NUMBER + _literal(after[0].removesuffix("s"))
            if before:
                yield _literal(before[0]) + _NUMBER
    if isinstance(value.given, str) and (part := re.search(rf"(?i)(?<!\w){re.escape(value.text)}(?!\w)", text)):
        before, after = _BEFORE.search(text, 0, part.start()), _AFTER.match(text, part.end())
        if (before or after) and (before or not part.start()) and (after or part.end() == len(text)):
            left, right = _literal(_sign(before[0])) if before else "^", _literal(after[0]) if after else "$"
            if not after:
                yield f"^.*{left}{{.+}}$"  # after the last such sign
            yield f"{left}{{.+?}}{right}"


def _sign(context: str) -> str:
    """The word before a comma is the end of another value, but the word before a colon is a label."""
    return context if context.rstrip()[-1] in ":：" else re.sub(r"^\w+(?=[^\w\s])", "", context)


def _literal(context: str) -> str:
    return " ".join(map(re.escape, context.split(" ")))


def _elements(record: Element) -> list[Element]:
    return [element for element in [record, *record.select("*")][:_MOST_ELEMENTS] if element.tag not in UNSEEN]


def _lists(value: Value, record: Element, elements: list[Element], base: Base) -> Proposals:
    first = comparable(value.members[0])
    for element in elements[1:]:
        if comparable(text(element)) == first:
            for css in _selectors(element, record):
                if fit(value, [found for each in record.select(css) if (found := text(each))], base) >= SAME:
                    yield Slot(0, (Step(css),), "list", parts=(Slot(0, (), "text"),)), "list"
                    break


def _path(element: Element, record: Element) -> tuple[Step, ...]:
    """The selector that finds the fewest other elements, with the element's number among them."""
    if element == record:
        return ()
    options = [(css, record.select(css)) for css in _selectors(element, record)]
    css, found = min(options, key=lambda option: len(option[1]))
    return (Step(css, found.index(element)),)


def _selectors(element: Element, record: Element) -> Iterator[str]:
    """Selectors that find the element, from the one that says least about its place to the one that says most."""
    chain = [element, *takewhile(lambda node: node != record, element.ancestors)]
    steps = [_steps(node) for node in chain if isinstance(node, Element)]
    yield from steps[0][:-1]
    below = steps[0][0]
    for above in steps[1:]:
        yield from (f"{step} > {below}" for step in above[:-1])
        below = f"{above[0]} > {below}"
    yield f":scope > {below}"


def _steps(element: Element) -> list[str]:
    """The element with each of its classes, and last without any."""
    tag = escape_identifier(element.tag)
    if element.tag in ("td", "th"):
        before = sum(isinstance(node, Element) for node in element.previous_siblings)
        return [f"{tag}:nth-child({before + 1})", tag]
    classes = ["." + escape_identifier(name) for name in (element.attr("class") or "").split() if name.isprintable()]
    return [*(tag + mark for mark in stable_first(classes)[:4]), tag]
