"""Inline markup inside running text is part of one value. Where it always stands in one place, it is structure."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from scrapy_gi.documents.text import EMPHASIS, INLINE
from scrapy_gi.template.tree import TEXT, Node, joined

Strings = dict[int, list[Node]]  # the children of each instance of a nonterminal

#: The share of instances that must agree on a place.
_AGREEMENT = 0.75


_FREE_TEXT_SIZE = 120
_PROSE_BLOCKS = frozenset(["blockquote", "br", "div", "h2", "h3", "h4", "h5", "hr", "li", "ol", "p", "ul"])
_PROSE_TAGS = _PROSE_BLOCKS | INLINE

_Symbol = tuple[str, tuple[str, ...]]


class _Place(NamedTuple):
    after_prose: bool
    before_prose: bool
    node: Node


def is_label(node: Node) -> bool:
    return node.ends_with_colon and node.size <= 60


def join_running_text(strings: Strings) -> Strings:
    """The same strings, with each stretch of running text as one symbol."""
    texts = Counter(node.text for string in strings.values() for node in string if node.tag == TEXT)
    if not texts:
        return strings
    constant = max(2 if len(strings) == 2 else 3, len(strings) / 2)
    prose = {value for value, count in texts.items() if count < constant and any(map(str.isalnum, value))}

    def is_prose(string: list[Node], index: int) -> bool:
        return 0 <= index < len(string) and string[index].tag == TEXT and string[index].text in prose

    places: dict[_Symbol, dict[int, list[_Place]]] = defaultdict(lambda: defaultdict(list))
    for owner, string in strings.items():
        for index, node in enumerate(string):
            if _is_phrase(node):
                places[_symbol(node)][owner].append(
                    _Place(is_prose(string, index - 1), is_prose(string, index + 1), node)
                )
    running = {symbol: _how_it_runs(symbol, found, len(strings)) for symbol, found in places.items()}
    if not any(running.values()):
        return strings

    def runs_on(string: list[Node], index: int) -> bool:
        node = string[index]
        if node.tag == TEXT:
            return True
        how = running[_symbol(node)] if _is_phrase(node) else None
        return how == "always" or (how == "in prose" and (is_prose(string, index - 1) or is_prose(string, index + 1)))

    result: Strings = {}
    for owner, string in strings.items():
        result[owner] = []
        flags = [runs_on(string, index) for index in range(len(string))]
        for is_text, group in groupby(zip(flags, string, strict=True), key=lambda pair: pair[0]):
            nodes = [node for _, node in group]
            if is_text and any(node.size for node in nodes) and any(node.tag != TEXT for node in nodes):
                nodes = [joined(TEXT, nodes)]
            result[owner] += nodes
    return result


def _symbol(node: Node) -> _Symbol:
    return node.tag, tuple(mark for mark in node.marks[:1] if mark[0] == ".")


def _is_phrase(node: Node) -> bool:
    return (
        node.tag in INLINE
        and (node.size > 0 or node.tag == "wbr")
        and not is_label(node)
        and all(part.tag == TEXT or part.tag in INLINE for part in node.walk())
    )


def _how_it_runs(symbol: _Symbol, places: dict[int, list[_Place]], instances: int) -> str | None:
    """None for structure; else whether the symbol is running text "always" or only "in prose"."""
    in_prose = [[place for place in found if place.after_prose or place.before_prose] for found in places.values()]
    inside = [place for found in in_prose for place in found]
    if not inside:
        return None
    is_bare_emphasis = symbol[0] in EMPHASIS and not symbol[1]
    # Search terms are the same few words again and again; a value is new each time.
    echoes = len({place.node.text.lower() for place in inside}) <= 0.5 * len(inside)
    is_term = echoes and any(place.after_prose and place.before_prose for place in inside)
    is_usual = len(places) >= _AGREEMENT * instances
    number, agreed = Counter(map(len, places.values())).most_common(1)[0]
    sides, alike = Counter(tuple(place[:2] for place in found) for found in in_prose).most_common(1)[0]
    if is_usual and not echoes and number <= 3 and agreed >= _AGREEMENT * len(places):
        return None
    # A part may be optional at the edge of a text, but what comes and goes in the middle is one of its words.
    may_be_optional = (True, True) not in sides and not is_bare_emphasis
    if not is_term and alike >= _AGREEMENT * len(places) and len(sides) <= 3 and (is_usual or may_be_optional):
        return None
    apart = sum(len(found) > len(near) for found, near in zip(places.values(), in_prose, strict=True))
    return "in prose" if apart >= instances / 2 else "always"


def is_free_text(instances: Iterable[Node]) -> bool:
    """Whether the instances are long texts that their authors formatted, each in their own way."""
    nodes = [node for node in instances if node.size]
    if sum(node.size for node in nodes) < _FREE_TEXT_SIZE * len(nodes) or len(nodes) < 2:
        return False
    if sum(any(mark[0] == "." for mark in child.marks) for node in nodes for child in node.children) >= len(nodes):
        return False
    below = [inner for node in nodes[:20] for child in node.children for inner in child.walk() if inner.tag != TEXT]
    marked = sum(any(mark[0] == "." for mark in node.marks) or node.tag not in _PROSE_TAGS for node in below)
    if marked > 0.15 * len(below) or not any(node.tag in ("p", "br", "li") for node in below):
        return False
    blocks = Counter(tuple(child.tag for child in node.children if child.tag in _PROSE_BLOCKS) for node in nodes)
    texts = [inner.size for node in nodes[:20] for inner in node.walk() if inner.tag == TEXT]
    is_prose = sum(size for size in texts if size > 60) > 0.5 * sum(texts)
    openings = (node.first_text().element for node in nodes)
    is_headed = sum(first.tag not in ("p", "div", "li", "td", "dd", "span", "font") for first in openings) > 0.7 * len(
        nodes
    )
    return is_prose and not is_headed and len(blocks) > 2 and blocks.most_common(1)[0][1] < 0.7 * len(nodes)


def is_one_text(strings: Strings) -> bool:
    """Running text, perhaps broken into any number of lines or paragraphs."""
    nodes = [node for string in strings.values() for node in string]
    if any(node.tag not in (TEXT, "br") for node in nodes):
        return False
    lines = Counter(sum(node.tag == TEXT for node in string) for string in strings.values() if string)
    return max(lines) <= 1 or (len(lines) > 3 and lines.most_common(1)[0][1] < 0.6 * lines.total())
