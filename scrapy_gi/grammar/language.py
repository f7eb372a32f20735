"""The language of a grammar: the probability of a string, and strings drawn at random."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from math import isclose, prod
from random import Random
from typing import Any

from scrapy_gi.grammar.model import Derivation, Grammar, String

#: For each symbol, the probability that it derives some given string.
Inside = dict[Hashable, float]

#: Empty and unit rules can form cycles, whose series are summed to this many terms at most.
ROUNDS = 10_000
#: How many rules one random derivation may use.
LARGEST_DERIVATION = 100_000


def probability(grammar: Grammar, string: Sequence[Hashable]) -> float:
    """The sum over all derivations of the string, by the inside algorithm. Cubic in its length at worst."""
    alternatives = [(head, body, p) for head, rule in grammar.rules.items() for body, p in rule.items()]

    def through(link: Callable[[String, Inside], float], direct: Inside) -> Inside:
        """The least solution of: inside = direct + what each alternative adds to its head, given inside."""
        inside = direct
        for _ in range(ROUNDS):
            last, inside = inside, dict(direct)
            for head, body, p in alternatives:
                if gain := link(body, last):
                    inside[head] = inside.get(head, 0.0) + p * gain
            if all(isclose(value, last.get(symbol, 0.0), rel_tol=1e-14) for symbol, value in inside.items()):
                break
        return inside

    empty = through(lambda body, inside: prod(inside.get(symbol, 0.0) for symbol in body), {})

    def advance(body: String, reached: dict[int, float], inside: Inside) -> dict[int, float]:
        """Move on from `reached`, past symbols that derive nothing. One first symbol may derive all that was read."""
        moved, vanishing, value = {}, 1.0, 0.0
        for dot, symbol in enumerate(body, 1):
            value = value * empty.get(symbol, 0.0) + vanishing * inside.get(symbol, 0.0) + reached.get(dot, 0.0)
            vanishing *= empty.get(symbol, 0.0)
            if value:
                moved[dot] = value
        return moved

    # spans[start][end] is the Inside of string[start:end].
    spans: dict[int, dict[int, Inside]] = {}
    for start in reversed(range(len(string))):
        spans[start] = {}
        # ahead[end][index][dot]: the probability that so much of that alternative derives string[start:end] in parts.
        ahead: dict[int, dict[int, dict[int, float]]] = {start + 1: {}}
        while ahead:
            end = min(ahead)
            reached = ahead.pop(end)
            direct: Inside = {string[start]: 1.0} if end == start + 1 else {}
            for index, dots in reached.items():
                head, body, p = alternatives[index]
                direct[head] = direct.get(head, 0.0) + p * advance(body, dots, {}).get(len(body), 0.0)
            inside = through(lambda body, inside: advance(body, {}, inside).get(len(body), 0.0), direct)
            spans[start][end] = inside
            for index, (_, body, _) in enumerate(alternatives):
                for dot, value in advance(body, reached.get(index, {}), inside).items():
                    for further, following in spans.get(end, {}).items():
                        if dot < len(body) and following.get(body[dot]):
                            dots = ahead.setdefault(further, {}).setdefault(index, {})
                            dots[dot + 1] = dots.get(dot + 1, 0.0) + value * following[body[dot]]
    return (spans[0].get(len(string), {}) if string else empty).get(grammar.start, 0.0)


def draw(grammar: Grammar, random: Random) -> Derivation:
    """A random derivation. Its `string` is a string of the language, drawn with its probability."""
    chosen: list[tuple[Any, String]] = []
    pending: list[Any] = [grammar.start]
    while pending:
        if len(chosen) == LARGEST_DERIVATION:
            raise ValueError(f"a derivation has not ended after {LARGEST_DERIVATION} rules")
        head = pending.pop()
        rule = grammar.rules[head]
        [body] = random.choices(list(rule), list(rule.values()))
        chosen.append((head, body))
        pending += [symbol for symbol in reversed(body) if symbol in grammar.rules]
    trees: list[Derivation] = []
    for head, body in reversed(chosen):
        trees.append(Derivation(head, tuple([trees.pop() if symbol in grammar.rules else symbol for symbol in body])))
    return trees[0]
