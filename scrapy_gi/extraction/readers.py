"""What a plan's steps and readers do to a record. Generated extractors call these, and so does the learner."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import groupby, islice
from typing import Any, TypeVar

from turbohtml import Element, Node

from scrapy_gi.documents.pictures import LAZY_SOURCES
from scrapy_gi.documents.text import KEYS, is_invisible, label_of, one_line, spaced, text
from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.query import query

_Value = TypeVar("_Value")
_GOES_TO = re.compile(r"""(?:location(?:\.href)? ?= ?|window\.open\()(['"])([^'"\\]+)\1(?! ?\+)""")


def nth(row: Sequence[_Value], index: int) -> _Value | None:
    return row[index] if -len(row) <= index < len(row) else None


def next_element(element: Element) -> Element | None:
    return next((node for node in element.next_siblings if type(node) is Element and not is_invisible(node)), None)


def cell_below(header: Element) -> Element | None:
    """The cell under a header, in a table of two rows."""
    rows = [row.select("th, td") for row in (header.closest("table") or header).select("tr")]
    return nth(rows[1], rows[0].index(header)) if len(rows) > 1 and header in rows[0] else None


def keyed(elements: list[Element], key: str) -> dict[str, Element]:
    """The first element of each wording."""
    key_of = KEYS[key]
    return {key_of(element): element for element in reversed(elements)}


def other(elements: dict[str, Element], keys: Collection[str]) -> Element | None:
    return next((element for key, element in reversed(elements.items()) if key not in keys), None)


def without_keys(elements: list[Element], key: str, keys: Collection[str]) -> list[Element]:
    key_of = KEYS[key]
    return [element for element in elements if key_of(element) not in keys]


def after(element: Element, through: Collection[str]) -> str:
    return one_line(spaced(element.next_siblings, through, None)).lstrip(":： ")


def own(element: Element, through: Collection[str], wrapper: str) -> str:
    """`wrapper` is CSS for a child that is no part of the template, and so can only have been put around the text."""
    if value := one_line(spaced(element.children, through)):
        return value
    return text(child) if wrapper and (child := element.select_one(wrapper)) else ""


def prose(element: Element, kept: str, skipped: str) -> str:
    """A long text, from the blocks that the CSS `kept` selects or else the whole element, less what is `skipped`."""
    blocks = element.select(kept) if kept else []
    while blocks and blocks[-1].matches("h2, h3, h4, h5, h6"):
        blocks.pop()  # It is the title of whatever follows the text.
    if parts := element.select(skipped):
        gaps = set(parts)
        around = {above for part in parts for above in part.ancestors}
        return one_line(" ".join(_text_around(block, gaps, around) for block in blocks or [element]))
    return one_line(" ".join(spaced(block.children) for block in blocks or [element]))


def _text_around(element: Element, gaps: Collection[Node], around: Collection[Node]) -> str:
    """`around` has the elements that hold one of the `gaps`."""
    pieces: list[str] = []
    for is_whole, nodes in groupby(element.children, lambda node: node not in gaps and node not in around):
        if is_whole:
            pieces.append(spaced(nodes))
        else:
            pieces += [_text_around(node, gaps, around) for node in nodes if node not in gaps and type(node) is Element]
    return " ".join(pieces)


def labelled(lines: list[str], label: str) -> str | None:
    return next((value for value in lines if label_of(value) == label), None)


def attribute(element: Element, name: str) -> str | None:
    return (value := element.attr(name)) and " ".join(value.split())


def clicked(element: Element) -> str | None:
    found = _GOES_TO.search(element.attr("onclick") or "")
    return found[2] if found else None


def classes(element: Element, constants: Collection[str]) -> str:
    return " ".join(name for name in (element.attr("class") or "").split() if name not in constants)


def selected(element: Element, selector: str, base: Base) -> list[str]:
    """The values of a user's selector, with addresses made absolute."""
    compiled = query(selector)
    values = compiled.values(element)
    is_address = compiled.attribute in ("href", "data-href", "src", "poster") or compiled.attribute in LAZY_SOURCES
    return [url for value in values if (url := base.absolute(value))] if is_address else values


def nested(
    read: Callable[[list[Element], Base], list[Any]], members: Sequence[list[Element] | None], base: Base
) -> list[list[Any]]:
    """Reads the members of all records at once, and deals the values back to their records."""
    values = iter(read([member for found in members if found for member in found], base))
    return [list(filter(None, islice(values, len(found)))) if found else [] for found in members]
