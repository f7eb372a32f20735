"""Inline markup inside running text is part of one value. Where it always stands in one place, it is structure."""

from collections import Counter, defaultdict
from itertools import groupby

from scrapy_gi.template.text import INLINE
from scrapy_gi.template.tree import TEXT, Node, joined

Strings = dict[int, list[Node]]  # the children of each instance of a nonterminal

EMPHASIS = frozenset(["b", "em", "i", "mark", "strong", "u", "wbr"])
#: The share of instances that must agree on a place. Search terms are emphasised, and often happen to agree.
_AGREEMENT_FOR_EMPHASIS = 0.9
_AGREEMENT = 0.6


def is_label(node: Node) -> bool:
    return 0 < node.size <= 60 and node.text.endswith((":", "："))


def join_running_text(strings: Strings) -> Strings:
    """The same strings, with each stretch of running text as one symbol."""
    texts = Counter(node.text for string in strings.values() for node in string if node.tag == TEXT)
    if not texts:
        return strings
    constant = max(3, len(strings) / 2)
    prose = {value for value, count in texts.items() if count < constant and any(map(str.isalnum, value))}

    def is_prose(string: list[Node], index: int) -> bool:
        return 0 <= index < len(string) and string[index].tag == TEXT and string[index].text in prose

    places: dict[object, dict[int, list[tuple[bool, bool]]]] = defaultdict(lambda: defaultdict(list))
    for owner, string in strings.items():
        for index, node in enumerate(string):
            if _is_phrase(node):
                places[_symbol(node)][owner].append((is_prose(string, index - 1), is_prose(string, index + 1)))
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


def _symbol(node: Node) -> tuple[str, tuple[str, ...]]:
    return node.tag, tuple(mark for mark in node.marks[:1] if mark[0] == ".")


def _is_phrase(node: Node) -> bool:
    return (
        node.tag in INLINE
        and (node.size > 0 or node.tag == "wbr")
        and not is_label(node)
        and all(part.tag == TEXT or part.tag in INLINE for part in node.walk())
    )


def _how_it_runs(symbol: object, places: dict[int, list[tuple[bool, bool]]], instances: int) -> str | None:
    """None for structure; else whether the symbol is running text "always" or only "in prose"."""
    in_prose = [tuple(place for place in found if any(place)) for found in places.values()]
    if not any(in_prose):
        return None
    assert isinstance(symbol, tuple)
    emphasis = symbol[0] in EMPHASIS
    pattern, count = Counter(in_prose).most_common(1)[0]
    agreed = count >= (_AGREEMENT_FOR_EMPHASIS if emphasis else _AGREEMENT) * len(places)
    # A part may be optional at the edge of a text, but what comes and goes in the middle is one of its words.
    comes_and_goes = len(places) < 0.8 * instances and ((True, True) in pattern or (emphasis and not symbol[1]))
    if agreed and not comes_and_goes and len(pattern) <= 3:
        return None
    apart = sum(any(not any(place) for place in found) for found in places.values())
    return "in prose" if apart >= instances / 2 else "always"
