"""The one text function: what a reader sees in an element, on one line."""

import re
import zlib
from collections.abc import Callable, Iterable

from turbohtml import Element, Node, Text

#: Elements whose content is not the page's text.
UNSEEN = frozenset("noscript script style template svg select textarea iframe object canvas audio video head".split())
#: Elements that stay within a line. Any other one parts the words around it.
INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp small span "
    "strike strong sub sup time tt u var wbr".split()
)
EMPHASIS = frozenset(["b", "em", "i", "mark", "strong", "u", "wbr"])
_NOT_LETTERS = re.compile(r"(?:[^\w%€$£¥]|[\d_])+")
_NUMBER = re.compile(r"\d+")
_DIGITS = frozenset("0123456789")
_LABEL = re.compile(r"([^:：]{0,39}[^\d:：])[:：](?!//)")


def text(element: Element) -> str:
    if len(element) == 1 and type(only := element[0]) is Text:
        return " ".join(only.data.split())
    return " ".join(spaced(element).split())


def spaced(nodes: Iterable[Node], before: str = "") -> str:
    """`before`, and then the text of some siblings. One frame a level stays within Python's limit at depth 512."""
    for node in nodes:
        if type(node) is Text:
            data = node.data
            # 26<sup>99</sup> is not 2699.
            before += " " + data if before[-1:] in _DIGITS and data[:1] in _DIGITS else data
        elif type(node) is Element:
            if (tag := node.tag) in INLINE:
                before = spaced(node, before)
            elif tag not in UNSEEN:
                before += f" {spaced(node)} "
    return before


def wording(value: str) -> str:
    """What stays of a label or unit when numbers, punctuation and a plural s are taken away."""
    return (value if value.isalpha() else _NOT_LETTERS.sub("", value)).lower().removesuffix("s")


def label_of(value: str) -> str:
    """The wording of `Rooms` in `Rooms: 3`, and "" for a text that has no label."""
    found = _LABEL.match(value)
    return wording(found[1]) if found else ""


def _label_key(element: Element) -> str:
    for string in element.stripped_strings:
        if key := wording(string.partition(":")[0].partition("：")[0]):
            return key
    return ""


def _caption_key(element: Element) -> str:
    return next(filter(None, map(wording, reversed(list(element.stripped_strings)))), "")


def _unit_key(element: Element) -> str:
    """The words after the last number, so that `from 80 m²` is keyed as `80 m²` is."""
    value = element.text
    return wording(_NUMBER.split(value)[-1]) or wording(value)


def _icon_key(element: Element) -> str:
    icon = element.select_one("svg, img, i, span:empty")
    return "" if icon is None else f"{zlib.crc32(icon.html.encode(errors='replace')):08x}"


#: The ways in which a fact tells what it is: `Rooms: 3`, `3 rooms`, `80 m² <small>plot</small>`, an icon.
KEYS: dict[str, Callable[[Element], str]] = {
    "label": _label_key,
    "unit": _unit_key,
    "caption": _caption_key,
    "icon": _icon_key,
}
