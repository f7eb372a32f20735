"""Inference as search (Hong & Clark, 3.2): from a sample of strings to a simple grammar that fits it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from math import inf
from random import Random
from typing import Any, NamedTuple

from scrapy_gi.grammar.hypothesis import NONE, START, Hypothesis, Problem
from scrapy_gi.grammar.model import Derivation, Grammar, Nonterminal
from scrapy_gi.grammar.strategies import STRATEGIES
from scrapy_gi.grammar.transformations import without_idle_rules

#: Strings with their frequencies, or just the strings. A string is a `str` or a tuple of symbols.
Sample = Mapping[Any, float] | Iterable[Sequence[Hashable]]

#: How many symbols a search may look at for each step that it is allowed.
WORK_PER_STEP = 50_000
MOST_NOISE = 0.1


class SearchStep(NamedTuple):
    transformation: str
    cost: float
    complexity: float


@dataclass
class InferredGrammar(Grammar):
    #: What the search lowers: the complexity plus twice the mean bits of a sample string's derivation.
    cost: float
    #: The quality curve. Its first step, "initial", is the grammar that only lists the sample.
    curve: list[SearchStep] = field(repr=False)
    #: Each sample string's parse tree, or None if it was truncated as noise.
    derivations: dict[Any, Derivation | None] = field(repr=False)


def infer_grammar(
    sample: Sample,
    *,
    strategy: str = "hill-climbing",
    seed: int = 0,
    steps: int = 500,
    keep: Collection[Hashable] = frozenset(),
    noise: float = 0.02,
) -> InferredGrammar:
    """Search for the simplest grammar that fits the sample.

    `steps` bounds the transformations made and the work spent on choosing them. Truncation removes alternatives
    that less than the share `noise` of the sample uses, but never a string that has a terminal in `keep`.
    """
    if strategy not in STRATEGIES:
        raise ValueError(f"unknown strategy {strategy!r}: choose from {', '.join(STRATEGIES)}")
    if not 0 <= noise <= MOST_NOISE:
        raise ValueError(f"noise is {noise!r}, not a share from 0 to {MOST_NOISE}")
    problem, codes, strings = _encode(sample)
    problem.kept = [any(symbol in keep for symbol in string) for string in strings]
    problem.noise, problem.budget = noise, steps * WORK_PER_STEP
    grammar = problem.initial()
    curve = [SearchStep("initial", grammar.cost, grammar.complexity)]
    search = STRATEGIES[strategy](grammar, Random(seed))
    for name, grammar in islice(search, steps):
        curve.append(SearchStep(name, grammar.cost, grammar.complexity))
    if (tidy := without_idle_rules(grammar)) is not grammar:
        curve.append(SearchStep("normalization", tidy.cost, tidy.complexity))
    return _decode(tidy, codes, strings, curve)


def sample_cost(sample: Sample) -> float:
    """The cost of the grammar that only lists the sample, where every search starts."""
    problem = _encode(sample)[0]
    uses = dict(zip(problem.strings, problem.frequencies, strict=True))
    return problem.rule_cost(uses, uses)


def _encode(sample: Sample) -> tuple[Problem, dict[Hashable, str], list[Any]]:
    if isinstance(sample, str):
        raise TypeError("a sample is a collection of strings, not one string")
    if not isinstance(sample, Mapping):
        sample = Counter(string if isinstance(string, str) else tuple(string) for string in sample)
    if not sample:
        raise ValueError("the sample is empty")
    for string, frequency in sample.items():
        if not 0 < frequency < inf:
            raise ValueError(f"the frequency of {string!r} is {frequency!r}, not a positive number")
    codes = {symbol: chr(code) for code, symbol in enumerate(dict.fromkeys(chain(*sample)), ord(START) + 1)}
    total = sum(sample.values())
    strings = ["".join([codes[symbol] for symbol in string]) for string in sample]
    frequencies = [frequency / total for frequency in sample.values()]
    return Problem(strings, frequencies, ord(START) + 1 + len(codes)), codes, list(sample)


def _decode(
    grammar: Hypothesis, codes: dict[Hashable, str], strings: list[Any], curve: list[SearchStep]
) -> InferredGrammar:
    symbols: dict[str, Any] = {code: symbol for symbol, code in codes.items()}
    taken = {str(symbol) for symbol in codes}
    names = (name for name in chain("STUVWXYZ", (f"N{number}" for number in count(1))) if name not in taken)
    # Nonterminals are named in the order in which a reader meets them.
    heads = [START]
    symbols[START] = Nonterminal(next(names))
    for head in heads:
        for code in "".join(grammar.rules[head]):
            if code not in symbols:
                symbols[code] = Nonterminal(next(names))
                heads.append(code)
    rules = {
        symbols[head]: {tuple([symbols[code] for code in body]): p for body, p in grammar.probabilities(head).items()}
        for head in heads
    }
    trees: dict[int, Derivation] = {}
    for index, (head, body, children) in enumerate(grammar.nodes):
        if grammar.node_uses[index]:
            parts = [
                symbols[code] if child == NONE else trees[child] for code, child in zip(body, children, strict=True)
            ]
            trees[index] = Derivation(symbols[head], tuple(parts))
    derivations = {string: trees.get(root) for string, root in zip(strings, grammar.roots, strict=True)}
    return InferredGrammar(rules, symbols[START], grammar.cost, curve, derivations)
