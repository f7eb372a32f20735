"""The transformations of Hong & Clark, 3.2. The fifth, normalization, follows each: see `Hypothesis`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Protocol

from scrapy_gi.grammar.hypothesis import EDGE, NONE, START, Hypothesis, Node, Uses, weights


class Transformation(Protocol):
    @property
    def name(self) -> str: ...

    def apply(self, grammar: Hypothesis) -> Hypothesis: ...

    def cost_after(self, grammar: Hypothesis) -> float: ...


@dataclass(frozen=True, slots=True)
class Substitution:
    """Put the nonterminal `target`, new or not, for each of `parts`, wherever it stands between `left` and `right`."""

    target: str
    parts: tuple[str, ...]
    left: str = ""
    right: str = ""

    @property
    def name(self) -> str:
        return "substitution"

    def apply(self, grammar: Hypothesis) -> Hypothesis:
        def rewrite(node: Node, table: list[Node]) -> Node:
            body, cuts = self._replace(node.head, node.body)
            children = list(node.children)
            for start, part in cuts:
                table.append(Node(self.target, part, tuple(children[start : start + len(part)])))
                children[start : start + len(part)] = [len(table) - 1]
            return Node(node.head, body, tuple(children)) if cuts else node

        return grammar.rewritten(rewrite)

    def cost_after(self, grammar: Hypothesis) -> float:
        """Worked out on the rules that change, without touching the derivations."""
        changed: dict[str, Uses] = {}
        taken: Uses = {}
        whole = grammar.whole
        for head, rule in grammar.rules.items():
            text = EDGE + EDGE.join(rule) + EDGE
            grammar.problem.work += len(text)
            if not any(self.left + part + self.right in text for part in self.parts):
                continue
            merged = changed[head] = {}
            if head == START:
                whole = {}
            for old, uses in rule.items():
                body, cuts = self._replace(head, old)
                merged[body] = merged.get(body, 0.0) + uses
                if head == START and old in grammar.whole:
                    whole[body] = whole.get(body, 0.0) + grammar.whole[old]
                for _, part in cuts:
                    taken[part] = taken.get(part, 0.0) + uses
        target = changed.setdefault(self.target, dict(grammar.rules.get(self.target, {})))
        for part, uses in taken.items():
            target[part] = target.get(part, 0.0) + uses
        cost = grammar.cost
        for head, rule in changed.items():
            cost += grammar.problem.rule_cost(rule, weights(head, rule, whole)) - grammar.costs.get(head, 0.0)
        return cost

    def _replace(self, head: str, body: str) -> tuple[str, list[tuple[int, str]]]:
        """The new alternative, and the place and part of each replacement in turn."""
        cuts: list[tuple[int, str]] = []
        text = EDGE + body + EDGE
        for part in self.parts:
            pattern = self.left + part + self.right
            # The target's own alternative stays, or nothing would be left to derive the part.
            own = len(part) + 2 if head == self.target else 0
            found = text.find(pattern)
            while found >= 0 and len(text) != own:
                start = found + len(self.left)
                text = text[:start] + self.target + text[start + len(part) :]
                cuts.append((start - 1, part))
                found = text.find(pattern, start + 1)
                if found < 0:
                    found = text.find(pattern)
        return text[1:-1], cuts


class Disjunction(Substitution):
    """A substitution that makes different parts alternatives of one nonterminal, and so generalizes."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return "disjunction"


@dataclass(frozen=True, slots=True)
class Expansion:
    """Remove a rule, and write its alternatives where they were used."""

    target: str
    name = "expansion"

    def apply(self, grammar: Hypothesis) -> Hypothesis:
        def rewrite(node: Node, table: list[Node]) -> Node:
            if self.target not in node.body:
                return node
            body = ""
            children: list[int] = []
            for symbol, child in zip(node.body, node.children, strict=True):
                body += table[child].body if symbol == self.target else symbol
                children += table[child].children if symbol == self.target else [child]
            return Node(node.head, body, tuple(children))

        return grammar.rewritten(rewrite)

    def cost_after(self, grammar: Hypothesis) -> float:
        return self.apply(grammar).cost


@dataclass(frozen=True, slots=True)
class Truncation:
    """Remove an alternative as noise, and with it the sample strings whose derivations use it."""

    head: str
    body: str
    name = "truncation"

    def apply(self, grammar: Hypothesis) -> Hypothesis:
        noisy: set[int] = set()
        for index, node in enumerate(grammar.nodes):
            if (node.head, node.body) == (self.head, self.body) or not noisy.isdisjoint(node.children):
                noisy.add(index)
        roots = [NONE if root in noisy else root for root in grammar.roots]
        return Hypothesis(grammar.problem, grammar.nodes, roots, grammar.fresh)

    def cost_after(self, grammar: Hypothesis) -> float:
        return self.apply(grammar).cost


def without_idle_rules(grammar: Hypothesis) -> Hypothesis:
    """Expand each rule that neither shares a part nor offers a choice.

    The cost would keep some, because equation 3 rates a long string above its two halves.
    """
    while True:
        mentions = Counter("".join(grammar.bodies()))
        for head, rule in grammar.rules.items():
            if head != START and len(rule) == 1 and mentions[head] == 1:
                grammar = Expansion(head).apply(grammar)
                break
        else:
            return grammar
