"""The paper's search, run on the child strings of one nonterminal at a time."""

from collections.abc import Collection, Hashable, Mapping
from itertools import combinations

from scrapy_gi.grammar import Nonterminal, infer_grammar

String = tuple[Hashable, ...]
Sample = Mapping[tuple[str, ...], int]

_MOST_STRINGS = 12
_LONGEST_STRING = 24
_STEPS = 12


class Search:
    """Holds the strategy, and the cost after each step of the searches since `take_steps`."""

    def __init__(self, strategy: str | None) -> None:
        self.strategy = strategy  # None while candidates are only being ranked
        self._steps: list[tuple[str, float]] = []

    def _rules(self, sample: Sample, valued: Collection[str]) -> Mapping[Nonterminal, Collection[String]]:
        common = sorted((s for s in sample if 0 < len(s) <= _LONGEST_STRING), key=lambda s: -sample[s])[:_MOST_STRINGS]
        if self.strategy is None or len(common) < 2:
            return {}
        grammar = infer_grammar(
            {string: sample[string] for string in common}, strategy=self.strategy, steps=_STEPS, keep=frozenset(valued)
        )
        start = grammar.curve[0].cost
        self._steps += [(step.transformation, step.cost - start) for step in grammar.curve[1:]]
        return grammar.rules

    def units(self, sample: Sample) -> list[String]:
        """The units of several symbols that the search folds into lists: `a b` in `T -> T T | a b`."""
        rules = self._rules(sample, {symbol for string in sample for symbol in string})
        lists = (rule for name, rule in rules.items() if (name, name) in rule and len(rule) == 2)
        return [unit for rule in lists for unit in rule if len(unit) > 1 and all(isinstance(s, str) for s in unit)]

    def disjunctions(self, sample: Sample, valued: Collection[str]) -> set[frozenset[str]]:
        """The pairs of symbols that end up as alternatives of one nonterminal."""
        pairs: set[frozenset[str]] = set()
        for alternatives in self._rules(sample, valued).values():
            singles = [string[0] for string in alternatives if len(string) == 1 and isinstance(string[0], str)]
            pairs.update(map(frozenset, combinations(singles, 2)))
        # Two symbols that stand side by side anywhere are two things.
        return {pair for pair in pairs if not any(pair.issubset(string) for string in sample)}

    def take_steps(self) -> list[tuple[str, float]]:
        """Each step's transformation, and how far the cost then lay from where the search began."""
        steps, self._steps = self._steps, []
        return steps
