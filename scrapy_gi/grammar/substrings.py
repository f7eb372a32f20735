"""What alternatives have in common and where they differ. Plain functions on coded strings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import accumulate, pairwise

from scrapy_gi.grammar.hypothesis import EDGE, Uses

#: For some alternatives, the start and end of a part.
Spans = dict[str, tuple[int, int]]

#: How often a repeat is lengthened at the price of losing occurrences; a run of n symbols would allow n times.
REFINEMENTS = 24
#: "Always" means this often, which leaves room for noise.
NEARLY_ALL = 0.9
#: An option is rare if the commonest is used this many times as often.
RARITY = 20


def usual(options: Uses) -> Uses:
    """Those that aren't rare."""
    least = max(options.values(), default=0.0) / RARITY
    return {option: uses for option, uses in options.items() if uses >= least}


def repeats(text: str) -> dict[str, int]:
    """The substrings that repeat and can't grow on either side without losing an occurrence, with their counts."""
    found = {}
    stack = [(list(range(1, len(text))), 0, 0)]
    while stack:
        places, length, depth = stack.pop()
        groups: dict[str, list[int]] = {}
        for place in places:
            groups.setdefault(text[place + length], []).append(place)
        if len(groups) == 1 and EDGE not in groups:
            stack.append((places, length + 1, depth))
            continue
        if length > 1:
            found[text[places[0] : places[0] + length]] = len(places)
        for symbol, group in groups.items():
            if symbol != EDGE and len(group) > 1 and depth < REFINEMENTS:
                before = {text[place - 1] for place in group}
                if len(before) > 1 or EDGE in before:
                    stack.append((group, length + 1, depth + 1))
    return found


def brackets(text: str) -> list[tuple[str, str]]:
    """Pairs of symbols that could open and close the items of a list: as common as each other, and back to back."""
    counts = Counter(text)
    return [
        (first, last)
        for (last, first), _ in Counter(pairwise(text)).most_common()
        if EDGE != first != last != EDGE
        and min(counts[first], counts[last]) >= max(2, NEARLY_ALL * max(counts[first], counts[last]))
    ]


def nests(text: str, first: str, last: str) -> bool:
    """Whether most alternatives that have these symbols close each `first` with a later `last`."""
    change = {first: 1, last: -1}
    changes = [[change[symbol] for symbol in body if symbol in change] for body in text.split(EDGE)]
    verdicts = [min(accumulate(body)) == sum(body) == 0 for body in changes if body]
    return 3 * sum(verdicts) >= 2 * len(verdicts)


def items(text: str, first: str, last: str) -> list[str]:
    """The innermost stretches from `first` to `last`, if any two of them are adjacent."""
    found, adjacent, closed = [], False, False
    for piece in text.split(first)[1:]:
        inside, closing, after = piece.partition(last)
        whole = bool(closing) and EDGE not in inside
        if whole:
            found.append(first + inside + last)
            adjacent = adjacent or closed
        closed = whole and not after
    return found if adjacent else []


def shared_ends(strings: Collection[str]) -> tuple[int, int]:
    """The lengths of the common prefix and, in what is left, of the common suffix."""
    before = _shared_start(strings)
    return before, _shared_start([string[before:][::-1] for string in strings])


def _shared_start(strings: Collection[str]) -> int:
    first, last = min(strings), max(strings)
    return next((place for place, symbol in enumerate(first) if symbol != last[place]), len(first))


def gaps(rule: Uses) -> Iterator[Spans]:
    """Align the alternatives on the symbols that each has just once, and give the places where they then differ."""
    once: dict[str, float] = {}
    for body, uses in rule.items():
        for symbol, count in Counter(body).items():
            if count == 1:
                once[symbol] = once.get(symbol, 0.0) + uses
    enough = NEARLY_ALL * sum(rule.values())
    anchors = [symbol for symbol in max(rule, key=rule.__getitem__) if once.get(symbol, 0.0) >= enough]
    places = {}
    for body in rule if anchors else ():
        found = [body.find(anchor) for anchor in anchors]
        if found[0] >= 0 and found == sorted(found):
            places[body] = [-1, *found, len(body)]
    for index in range(len(anchors) + 1):
        between = {body: body[found[index] + 1 : found[index + 1]] for body, found in places.items()}
        options: Uses = {}
        for body, option in between.items():
            options[option] = options.get(option, 0.0) + rule[body]
        common = list(usual(options))
        if len(common) < 2:
            continue
        before, after = shared_ends(common)
        prefix, suffix = common[0][:before], common[0][len(common[0]) - after :]
        spans = {
            body: (places[body][index] + 1 + before, places[body][index + 1] - after)
            for body, option in between.items()
            if option.startswith(prefix) and option[before:].endswith(suffix)
        }
        yield spans
        if (leading := _leading_choice(spans, [option[before : len(option) - after] for option in common])) != spans:
            yield leading


def _leading_choice(spans: Spans, options: list[str]) -> Spans:
    """Where a gap holds several choices in a row (`e | A | B | AB`), the spans of the first (`e | A`)."""
    later = {symbol for option in options for symbol in option[1:]}
    following = {option[0] for option in options if option and option[0] in later}
    return {
        body: (start, next((place for place in range(start, end) if body[place] in following), end))
        for body, (start, end) in spans.items()
    }
