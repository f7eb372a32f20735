"""The paper's search, run on the child strings of one nonterminal at a time."""

from collections.abc import Collection, Mapping
from itertools import combinations

from scrapy_gi.grammar import infer_grammar

_MOST_STRINGS = 12
_LONGEST_STRING = 16
_STEPS = 12


class Search:
    """Holds the strategy, and the cost after each step of the searches since `take_steps`."""

    def __init__(self, strategy: str | None) -> None:
        self.strategy = strategy  # None while candidates are only being ranked
        self._steps: list[tuple[str, float]] = []

    def disjunctions(self, sample: Mapping[tuple[str, ...], int], valued: Collection[str]) -> set[frozenset[str]]:
        """The pairs of symbols that end up as alternatives of one nonterminal."""
        common = sorted((s for s in sample if 0 < len(s) <= _LONGEST_STRING), key=lambda s: -sample[s])[:_MOST_STRINGS]
        if self.strategy is None or len(common) < 2:
            return set()
        grammar = infer_grammar(
            {string: sample[string] for string in common}, strategy=self.strategy, steps=_STEPS, keep=frozenset(valued)
        )
        start = grammar.curve[0].cost
        self._steps += [(step.transformation, step.cost - start) for step in grammar.curve[1:]]
        pairs = set()
        for alternatives in grammar.rules.values():
            singles = [string[0] for string in alternatives if len(string) == 1 and isinstance(string[0], str)]
            pairs.update(map(frozenset, combinations(singles, 2)))
        # Two symbols that stand side by side anywhere are two things.
        return {pair for pair in pairs if not any(pair.issubset(string) for string in sample)}

    def take_steps(self) -> list[tuple[str, float]]:
        """Each step's transformation, and how far the cost then lay from where the search began."""
        steps, self._steps = self._steps, []
        return steps
