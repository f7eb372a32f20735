"""Ways through the space of grammars. Each yields its steps until it has no more."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random

from scrapy_gi.grammar.candidates import disjunctions, expansions, substitutions, truncations
from scrapy_gi.grammar.hypothesis import Hypothesis
from scrapy_gi.grammar.transformations import Transformation

Steps = Iterator[tuple[str, Hypothesis]]

#: A smaller gain is a rounding error.
LEAST_GAIN = 1e-6


def hill_climbing(grammar: Hypothesis, random: Random) -> Steps:
    """Take the best improving move of the first kind that has one: an early disjunction would hide shared parts."""
    while True:
        for kind in (substitutions, disjunctions, expansions, truncations):
            best: Transformation | None = None
            lowest = grammar.cost
            for move in kind(grammar):
                if (cost := move.cost_after(grammar)) < lowest - LEAST_GAIN:
                    best, lowest = move, cost
            if best:
                grammar = best.apply(grammar)
                yield best.name, grammar
                break
        else:
            return


STRATEGIES: dict[str, Callable[[Hypothesis, Random], Steps]] = {"hill-climbing": hill_climbing}
