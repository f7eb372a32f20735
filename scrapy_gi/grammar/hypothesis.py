"""A point in the search: the sample's derivations, the grammar that they spell, and its cost.

Each symbol is coded as one character, so that an alternative is a `str` and is searched at C speed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import log2
from typing import NamedTuple

from scrapy_gi.grammar.model import string_complexity

#: Stands for either end of an alternative, where a context is named.
EDGE = "\0"
START = "\1"
#: The child of a terminal, and the root of a truncated string.
NONE = -1
#: By complexity alone the grammar of all strings wins, so the cost adds the mean bits of a derivation, times this.
FIT_WEIGHT = 2.0

#: For each alternative of a nonterminal, how often the mean sample string uses it.
Uses = dict[str, float]


class RuleUse(NamedTuple):
    """One use of an alternative, with the index of a node for each of its symbols."""

    head: str
    body: str
    children: tuple[int, ...]


@dataclass
class Problem:
    """What stays the same throughout a search, and the work done on it so far."""

    strings: list[str]
    frequencies: list[float]
    #: The first code after the terminals'.
    first_free: int
    #: For each string, whether truncation must leave it alone.
    kept: Sequence[bool] = ()
    noise: float = 0.0
    #: Symbols looked at. Counting these, not seconds, gives the same grammar on every machine.
    work: int = 0
    budget: int = 0
    complexities: dict[str, float] = field(default_factory=dict)

    @property
    def exhausted(self) -> bool:
        return self.work > self.budget

    def initial(self) -> Hypothesis:
        """Equation 4: each sample string is an alternative of the start symbol."""
        nodes = [RuleUse(START, string, (NONE,) * len(string)) for string in self.strings]
        return Hypothesis(self, nodes, range(len(nodes)), chr(self.first_free))

    def rule_cost(self, uses: Uses, weights: Uses, fit_weight: float = FIT_WEIGHT) -> float:
        complexities = self.complexities
        total = sum(weights.values())
        cost = 0.0
        for body, weight in weights.items():
            if body not in complexities:
                complexities[body] = string_complexity(body)
            cost += complexities[body] + log2(total / weight) * (1 + fit_weight * uses[body])
        return cost


class Hypothesis:
    """The derivations are a table of nodes, children before parents, and `roots` has each sample string's.

    The rules are counted off the derivations, which is the paper's normalization: equal alternatives merge and
    their probabilities add up, and a rule that is inaccessible or blocks is in no derivation.
    """

    def __init__(self, problem: Problem, nodes: list[RuleUse], roots: Sequence[int], fresh: str) -> None:
        self.problem, self.nodes, self.roots = problem, nodes, roots
        #: The code for the next new nonterminal.
        self.fresh = fresh
        self.node_uses = node_uses = [0.0] * len(nodes)
        #: The start symbol's alternatives, as used for whole strings.
        self.whole: Uses = {}
        for root, frequency in zip(roots, problem.frequencies, strict=True):
            if root != NONE:
                node_uses[root] += frequency
                self.whole[nodes[root].body] = self.whole.get(nodes[root].body, 0.0) + frequency
        self.rules: dict[str, Uses] = {START: dict.fromkeys(self.whole, 0.0)}
        for index in reversed(range(len(nodes))):
            if uses := node_uses[index]:
                head, body, children = nodes[index]
                rule = self.rules.setdefault(head, {})
                rule[body] = rule.get(body, 0.0) + uses
                problem.work += len(body) + 1
                for child in children:
                    if child != NONE:
                        node_uses[child] += uses
        self.costs = {
            head: problem.rule_cost(rule, weights(head, rule, self.whole)) for head, rule in self.rules.items()
        }
        self.cost = sum(self.costs.values())
        #: For each alternative that isn't empty, a nonterminal that has it.
        self.owners = {body: head for head, rule in self.rules.items() for body in rule if body}
        #: All the alternatives, each between two edges.
        self.text = EDGE + EDGE.join([body for rule in self.rules.values() for body in rule]) + EDGE
        self.size = len(self.text)

    @property
    def complexity(self) -> float:
        return sum(
            self.problem.rule_cost(rule, weights(head, rule, self.whole), 0) for head, rule in self.rules.items()
        )

    @property
    def truncated(self) -> int:
        return self.roots.count(NONE)

    def probabilities(self, head: str) -> dict[str, float]:
        """In the order of the paper: the start symbol's as in the sample, else `T T` and then the shortest first."""
        rule = weights(head, self.rules[head], self.whole)
        total = sum(rule.values())
        bodies = list(rule) if head == START else sorted(rule, key=lambda body: (body != head * 2, len(body), body))
        return {body: rule[body] / total for body in bodies}

    def nodes_above(self, test: Callable[[RuleUse], bool]) -> set[int]:
        """The nodes that pass the test, and their ancestors."""
        found: set[int] = set()
        for index, node in enumerate(self.nodes):
            if test(node) or not found.isdisjoint(node.children):
                found.add(index)
        return found

    def kept_nodes(self) -> list[RuleUse]:
        """The nodes of the derivations that truncation must leave alone."""
        kept = {root for root, keep in zip(self.roots, self.problem.kept, strict=True) if keep}
        for index in reversed(range(len(self.nodes))):
            if index in kept:
                kept.update(self.nodes[index].children)
        return [node for index, node in enumerate(self.nodes) if index in kept]

    def rewritten(self, rewrite: Callable[[RuleUse, list[RuleUse]], RuleUse]) -> Hypothesis:
        """Pass each node through `rewrite`, children first. It may append nodes to the table that it is given."""
        table: list[RuleUse] = []
        # The spare last entry maps NONE to itself.
        moved = [NONE] * (len(self.nodes) + 1)
        known: dict[RuleUse, int] = {}
        for index, (head, body, children) in enumerate(self.nodes):
            if self.node_uses[index]:
                node = rewrite(RuleUse(head, body, tuple([moved[child] for child in children])), table)
                if node.body == node.head:
                    moved[index] = node.children[0]
                else:
                    moved[index] = known.setdefault(node, len(table))
                    if moved[index] == len(table):
                        table.append(node)
        return Hypothesis(self.problem, table, [moved[root] for root in self.roots], chr(ord(self.fresh) + 1))


def weights(head: str, uses: Uses, whole: Uses) -> Uses:
    """What a rule's probabilities are proportional to. As in the paper, the start symbol's follow the sample's."""
    return {body: whole.get(body) or count for body, count in uses.items()} if head == START else uses
