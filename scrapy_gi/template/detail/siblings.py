"""Like siblings on a detail page, which are either a list of values or several facts side by side."""

import re
from collections import Counter

from scrapy_gi.documents.text import KEYS
from scrapy_gi.extraction.plan import Key
from scrapy_gi.template.detail.fact import Fact, innermost, is_line
from scrapy_gi.template.records.asides import linked_size
from scrapy_gi.template.tree import TEXT, Node, link_start

_MOST_FIGURES = 8
_LONGEST_FIGURE = 25
_MOST_IN_A_SUMMARY = 6
_LONGEST_BRIEF = 50
_DIGIT = re.compile(r"\d")


def sibling_facts(parent: Node, children: list[Node]) -> list[Fact]:
    """The list that these children make, if they are alike, and then its members if those may be separate facts."""
    members = [child for child in children if child.weight]
    members = members if parent.tag in ("ul", "ol") else _alike(members)
    # Words before the members say what they are: "Filed under".
    label = children[0].text if children[0].tag == TEXT and children[0].size < _LONGEST_FIGURE else ""
    whole = Fact("list", parent, members, label) if members else None
    if whole and (parts := _keyed_parts(whole)):
        return [whole, *parts]
    are_values = all(is_line(innermost(each)) if each.tag == "li" else len(each.texts()) == 1 for each in members)
    if whole is None or _are_unlike(members) or not (are_values or _are_entries(members)):
        return []
    return [whole, *(Fact("text", member, whole=whole) for member in members if _is_summary(members))]


def _are_entries(members: list[Node]) -> bool:
    """Whether there are many short members of several texts, all built alike, as a recipe's ingredients may be."""
    is_even = len({(member.features, member.extent) for member in members}) == 1
    return is_even and len(members) > _MOST_IN_A_SUMMARY and all(member.size < 2 * _LONGEST_BRIEF for member in members)


def _is_summary(members: list[Node]) -> bool:
    """Whether the list may be of unlike facts, as "Turin, 14 May, Part time" is. Only some of them have numbers."""
    is_brief = len(members) <= _MOST_IN_A_SUMMARY and all(member.size < _LONGEST_BRIEF for member in members)
    return is_brief and 0 < sum(bool(_DIGIT.search(member.text)) for member in members) < len(members)


def _are_unlike(members: list[Node]) -> bool:
    """Members that are each styled in their own way are different facts, unless they are links, as tags are."""
    are_links = all(2 * linked_size(member) > member.size for member in members)
    classes = {tuple(mark for mark in member.marks if not mark.startswith(("[title", "[aria-"))) for member in members}
    return not are_links and 2 * len(classes) > max(4, len(members) + 1)


def _alike(nodes: list[Node]) -> list[Node]:
    """The nodes if they are links or share a class, less a label before them or a "more" after them."""
    if not nodes:
        return []
    (tag, marks), count = Counter((node.tag, node.marks[:1]) for node in nodes).most_common(1)[0]
    members = [node for node in nodes if (node.tag, node.marks[:1]) == (tag, marks)]
    is_a_list = tag == "a" or (count > 2 and bool(marks) and tag not in ("td", "tr", "p"))
    are_like_links = tag == "a" and nodes[1:] == members and len(set(map(link_start, members)) | {""}) == 2
    is_unbroken = set(nodes[1:-1]).issubset(members) and count >= max(2, 3 * (len(nodes) - count - are_like_links))
    return members if is_a_list and is_unbroken else []


def _keyed_parts(whole: Fact) -> list[Fact]:
    """The members as separate facts, if each has a unit or an icon of its own: `3 beds`, `2 baths`."""
    members = whole.value
    if not 1 < len(members) <= _MOST_FIGURES or not any(map(_is_figure, members)):
        return []
    if any(member.size >= _LONGEST_BRIEF for member in members):
        return []
    kinds: tuple[Key, ...] = ("unit", "icon") if all(map(_is_figure, members)) else ("icon",)
    for kind in kinds:
        keyed = {KEYS[kind](member.element): member for member in members}
        if len(keyed) == len(members) and "" not in keyed:
            return [
                Fact("text", each, label=_caption(each), key=(kind, key), whole=whole) for key, each in keyed.items()
            ]
    return []


def _is_figure(node: Node) -> bool:
    return node.size < _LONGEST_FIGURE and bool(_DIGIT.search(node.text)) and 2 * linked_size(node) <= node.size


def _caption(node: Node) -> str:
    captions = (inner.element.attr(name) for inner in node.walk() for name in ("aria-label", "title", "alt"))
    return _DIGIT.sub("", next(filter(None, captions), "")).strip()
