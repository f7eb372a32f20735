"""Inline markup inside running text is part of one value. Where it always stands in one place, it is structure."""

from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

from scrapy_gi.documents.text import EMPHASIS, INLINE
from scrapy_gi.template.tree import TEXT, Node, joined

Strings = dict[int, list[Node]]  # the children of each instance of a nonterminal

#: The share of instances that must agree on a place.
_AGREEMENT = 0.75
_MOST_IN_A_TEXT = 3
_LONGEST_LABEL = 60
_LEAST_PROSE, _SIBLINGS_READ = 100, 40

#: An element's tag and its first class.
NodeKind = tuple[str, tuple[str, ...]]


class _Phrase(NamedTuple):
    after_prose: bool
    before_prose: bool
    node: Node


def is_label(node: Node) -> bool:
    return node.ends_with_colon and node.size <= _LONGEST_LABEL


def join_running_text(strings: Strings) -> Strings:
    """The same strings, with each stretch of running text as one symbol."""
    texts = Counter(node.text for string in strings.values() for node in string if node.tag == TEXT)
    if not texts:
        return strings
    # A text that most instances have is the template's, and so is mere punctuation.
    constant = max(2 if len(strings) == 2 else 3, len(strings) / 2)
    prose = {value for value, count in texts.items() if count < constant and any(map(str.isalnum, value))}
    places: dict[NodeKind, list[list[_Phrase]]] = defaultdict(list)
    for string in strings.values():
        for symbol, found in _phrases(string, prose).items():
            places[symbol].append(found)
    running = {node for found in places.values() for node in _running(found, len(strings))}
    return {owner: _joined(string, running) for owner, string in strings.items()} if running else strings


def _phrases(string: list[Node], prose: set[str]) -> dict[NodeKind, list[_Phrase]]:
    is_prose = [False, *(node.tag == TEXT and node.text in prose for node in string), False]
    places = defaultdict(list)
    for index, node in enumerate(string):
        if _is_phrase(node):
            places[kind_of(node)].append(_Phrase(is_prose[index], is_prose[index + 2], node))
    return places


def _joined(string: list[Node], running: set[Node]) -> list[Node]:
    result = []
    for is_text, group in groupby(string, key=lambda node: node.tag == TEXT or node in running):
        nodes = list(group)
        has_markup = is_text and any(node.size for node in nodes) and any(node.tag != TEXT for node in nodes)
        result += [joined(TEXT, nodes)] if has_markup else nodes
    return result


def kind_of(node: Node) -> NodeKind:
    return node.tag, tuple(mark for mark in node.marks[:1] if mark[0] == ".")


def _is_phrase(node: Node) -> bool:
    return (
        node.tag in INLINE
        and (node.size > 0 or node.tag == "wbr" or _is_in_a_sentence(node))
        and not is_label(node)
        and all(part.tag == TEXT or part.tag in INLINE for part in node.walk())
    )


def _is_in_a_sentence(empty: Node) -> bool:
    """Whether an element with no text, such as an anchor or a hint to break the line, stands in a long text."""
    siblings = empty.parent.children if empty.parent else []
    return sum(node.size for node in siblings[:_SIBLINGS_READ] if node.tag == TEXT) > _LEAST_PROSE


def _running(places: list[list[_Phrase]], instances: int) -> list[Node]:
    """The nodes of one symbol that are running text. `places` has a list for each instance with the symbol."""
    in_prose = [[place for place in found if place.after_prose or place.before_prose] for found in places]
    if not any(in_prose) or _is_structure(places, in_prose, is_usual=len(places) >= _AGREEMENT * instances):
        return []
    # A symbol that often stands apart from prose is a part of its own there.
    apart = sum(len(found) > len(near) for found, near in zip(places, in_prose, strict=True))
    return [place.node for found in (in_prose if apart >= instances / 2 else places) for place in found]


def _is_structure(places: list[list[_Phrase]], in_prose: list[list[_Phrase]], *, is_usual: bool) -> bool:
    """Whether the template put the symbol there: equally often in each instance, or always on one side of a text."""
    inside = [place for found in in_prose for place in found]
    # Search terms are the same few words again and again, but a value is new each time.
    echoes = len({place.node.text.lower() for place in inside}) <= 0.5 * len(inside)
    number, agreed = Counter(map(len, places)).most_common(1)[0]
    if is_usual and not echoes and number <= _MOST_IN_A_TEXT and agreed >= _AGREEMENT * len(places):
        return True
    if echoes and any(place.after_prose and place.before_prose for place in inside):
        return False
    sides, alike = Counter(tuple(place[:2] for place in found) for found in in_prose).most_common(1)[0]
    # A part may be optional at the edge of a text, but what comes and goes in the middle is one of its words.
    tag, classes = kind_of(inside[0].node)
    may_be_optional = (True, True) not in sides and (tag not in EMPHASIS or bool(classes))
    return alike >= _AGREEMENT * len(places) and len(sides) <= _MOST_IN_A_TEXT and (is_usual or may_be_optional)


def is_one_text(strings: Strings) -> bool:
    """Running text, perhaps broken into any number of lines or paragraphs."""
    nodes = [node for string in strings.values() for node in string]
    if any(node.tag not in (TEXT, "br") for node in nodes):
        return False
    lines = Counter(sum(node.tag == TEXT for node in string) for string in strings.values() if string)
    return max(lines) <= 1 or (len(lines) > 3 and lines.most_common(1)[0][1] < 0.6 * lines.total())
