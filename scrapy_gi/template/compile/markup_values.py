"""The values that an element holds in its attributes: links, pictures, data and classes that vary."""

import re
from collections.abc import Iterator
from itertools import islice

from scrapy_gi.documents.pictures import background
from scrapy_gi.documents.urls import ANYWHERE
from scrapy_gi.extraction.plan import Slot
from scrapy_gi.extraction.readers import clicked
from scrapy_gi.extraction.stated_values import AS_LIST, linked_data
from scrapy_gi.template.structure.labels import has_switches
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.tree import Node

#: Attributes that hold a value even if it never varies, and those that do if it varies.
_ALWAYS_VALUES = frozenset(["content", "datetime"])
_VALUES_IF_VARYING = frozenset(["alt", "aria-label", "title", "value"])
_LINK_ATTRIBUTES = ("data-href", "data-url", "data-link")
_LOCATION = re.compile(r"https?://|/")
_INSTANCES_READ = 60
_MOST_PATHS = 60
_MOST_ATTRIBUTES = 40
_LONGEST_ATTRIBUTE = 300
_MOST_STATES = 12


def markup_values(part: Part) -> Iterator[tuple[str, Slot]]:
    """Each value's kind, and its slot without an id."""
    nodes = list(islice(part.nodes.values(), _INSTANCES_READ))
    if part.tag == "script":
        paths = islice(dict.fromkeys(path for node in nodes for path in linked_data(node.element)), _MOST_PATHS)
        yield from (("data", Slot(0, (), "data", path)) for path in paths if "@" not in path and AS_LIST not in path)
        return
    attributes: dict[str, list[str]] = {}
    for node in nodes:
        for name in node.element.attrs:
            attributes.setdefault(name, []).append(node.element.attr(name) or "")
    if name := _link_attribute(attributes):
        yield "link", Slot(0, (), "link", name)
    elif "onclick" in attributes and len({clicked(node.element) for node in nodes} - {None}) > 1:
        yield "link", Slot(0, (), "click")
    if picture := _picture(nodes):
        yield "image", picture
    for name, values in islice(attributes.items(), _MOST_ATTRIBUTES):
        if _is_value(name, values, is_record=part.parent is None):
            yield "attribute", Slot(0, (), "attribute", name)
    if states := _states(part, nodes, attributes.get("class", [])):
        yield "class", states


def _link_attribute(attributes: dict[str, list[str]]) -> str:
    if "href" in attributes:
        return "href"
    return next((name for name in _LINK_ATTRIBUTES if name in attributes and _LOCATION.match(attributes[name][0])), "")


def _picture(nodes: list[Node]) -> Slot | None:
    if any(node.tag == "img" for node in nodes):
        return Slot(0, (), "image")
    has_background = any(background(node.element, ANYWHERE) for node in nodes[:5] if node.element.attrs)
    return Slot(0, (), "background") if has_background else None


def _is_value(name: str, values: list[str], *, is_record: bool) -> bool:
    if name.startswith("data-") or (name == "id" and is_record):
        is_wanted = len(set(values)) > 1 and not _LOCATION.match(values[0])
    else:
        is_wanted = name in _ALWAYS_VALUES or (name in _VALUES_IF_VARYING and len(set(values)) > 1)
    return is_wanted and all(len(value) <= _LONGEST_ATTRIBUTE and not value.startswith(("{", "[")) for value in values)


def _states(part: Part, nodes: list[Node], classes: list[str]) -> Slot | None:
    """The classes that vary on an icon, as a rating's stars do, or that show and hide a text in the record."""
    markings = [value.split() for value in dict.fromkeys(classes)]
    is_icon = not any(node.size for node in nodes) and part.tag != "img"
    if 1 < len(markings) <= _MOST_STATES and (is_icon or (part.parent is None and has_switches(part))):
        return Slot(0, (), "classes", constants=tuple(n for n in markings[0] if all(n in each for each in markings)))
    return None
