"""Reading lead items, whose markup is their own, with the slots that were learned from the ordinary records."""

import re
from collections.abc import Iterator
from dataclasses import replace

from scrapy_gi.documents.text import shape_of
from scrapy_gi.extraction.plan import Slot, Step
from scrapy_gi.template.compile.selectors import stable_first, tag_of
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.tree import TEXT, Node, link_start
from scrapy_gi.template.weighing import weighed

#: A lead item's element stands for a record's if these weights times the evidence come to `_ENOUGH`.
WEIGHTS = {
    "both titles": 3.0,
    "one title": -9.0,
    "same class": 2.0,
    "same outline": 1.5,  # "£9.9", "9 a 9"
    "same shape": 1.0,  # a number, some words, or prose
    "both prose": 1.0,
    "same tag": 0.5,
}
_ENOUGH = 2.0
_TITLES = "h1, h2, h3, h4"
_NUMBER = re.compile(r"\d[\d,.]*")
_WORDS = re.compile(r"[^\W\d]+(?:\W+[^\W\d]+)*")


def extend_to_leads(slots: list[Found], paths: dict[int, Slot], leads: list[Node], lead_css: str) -> None:
    """Widens each slot's selector to its counterpart in the lead items. `paths` has the compiled slots by id."""
    lead = max(leads, key=lambda each: each.weight)
    around = f":is({lead_css})" if "," in lead_css else lead_css
    taken: set[tuple[Node, str]] = set()
    for found in slots:
        slot = paths.get(found.slot.id)
        if slot is None or len(slot.path) != 1 or slot.path[0] != Step(slot.path[0].css) or slot.parts:
            continue
        node = next((each for each in _counterparts(found, lead) if (each, found.kind) not in taken), None)
        if node is None:
            continue
        taken.add((node, found.kind))
        css = slot.path[0].css
        theirs = (f"{around} {step}" for step in _steps(node, lead))
        options = (option for each in theirs for option in (css, f"{css}, {each}", f"{css}:not({around} *), {each}"))
        exact = next((option for option in options if lead.element.select_one(option) is node.element), css)
        if exact != css:
            found.slot = replace(slot, path=(Step(exact),))


def _counterparts(found: Found, lead: Node) -> list[Node]:
    """The lead item's elements that may play this slot's part, the likeliest first."""
    usual, nodes = found.part.first, [node for node in lead.walk() if node is not lead and node.tag != TEXT]
    if found.slot.reader == "link":
        return [node for node in nodes if node.tag == "a" and link_start(node) == link_start(usual)]
    if found.slot.reader in ("image", "attribute"):
        return [node for node in nodes if node.tag == usual.tag]
    if found.slot.reader != "text":
        return []
    holders = (node for node in nodes if any(child.tag == TEXT and child.weight for child in node.children))
    scores = {node: _resemblance(node, usual) for node in holders}
    return sorted((node for node in scores if scores[node] >= _ENOUGH), key=lambda node: -scores[node])


def _resemblance(node: Node, usual: Node) -> float:
    titles = [_is_title(node), _is_title(usual)]
    evidence = {
        "both titles": all(titles),
        "one title": any(titles) and not all(titles),
        "same class": not set(node.marks).isdisjoint(usual.marks),
        "same outline": "9" in _outline(node) and _outline(node) == _outline(usual),
        "same shape": shape_of(node.text) == shape_of(usual.text),
        "both prose": shape_of(node.text) == shape_of(usual.text) == "prose",
        "same tag": node.tag == usual.tag,
    }
    return weighed(evidence, WEIGHTS)


def _is_title(node: Node) -> bool:
    """A heading, or a link that opens its record."""
    is_opening = node.tag == "a" and node.parent is not None and node.parent.first_text() is node.first_text()
    return node.element.closest(_TITLES) is not None or (is_opening and node.text.count(" ") > 1)


def _outline(node: Node) -> str:
    return _WORDS.sub("a", _NUMBER.sub("9", node.text))


def _steps(node: Node, lead: Node) -> Iterator[str]:
    """Ways from the lead item to one of its elements, the plainest first."""
    tag = tag_of([node])
    yield from (tag + mark for mark in stable_first(list(node.marks))[:2])
    yield tag
    if node.parent and node.parent is not lead:
        yield f"{tag_of([node.parent])}{''.join(node.parent.marks[:1])} > {tag}"
    siblings = [each for each in node.parent.children if each.tag == node.tag] if node.parent else [node]
    yield f"{tag}:nth-of-type({siblings.index(node) + 1})"
