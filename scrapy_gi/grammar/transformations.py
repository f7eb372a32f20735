"""The transformations of Hong & Clark, 3.2. The fifth, normalization, follows each: see `Hypothesis`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass

from scrapy_gi.grammar.hypothesis import NONE, START, Hypothesis, RuleUse, Uses, weights

#: A new alternative, and the place and part of each replacement that led to it, in turn.
Replaced = tuple[str, list[tuple[int, str]]]


class Transformation(ABC):
    name: str

    @abstractmethod
    def apply(self, grammar: Hypothesis) -> Hypothesis: ...

    def cost_after(self, grammar: Hypothesis) -> float:
        return self.apply(grammar).cost


class Replacement(Transformation):
    """Put the nonterminal `target`, new or not, for parts of alternatives. The parts become its alternatives."""

    target: str

    @abstractmethod
    def touches(self, head: str, rule: Uses) -> bool: ...

    @abstractmethod
    def replace(self, head: str, body: str) -> Replaced: ...

    def apply(self, grammar: Hypothesis) -> Hypothesis:
        def rewrite(node: RuleUse, table: list[RuleUse]) -> RuleUse:
            body, cuts = self.replace(node.head, node.body)
            if not cuts:
                return node
            children = list(node.children)
            for start, part in cuts:
                table.append(RuleUse(self.target, part, tuple(children[start : start + len(part)])))
                children[start : start + len(part)] = [len(table) - 1]
            return RuleUse(node.head, body, tuple(children))

        return grammar.rewritten(rewrite)

    def cost_after(self, grammar: Hypothesis) -> float:
        """Worked out on the rules that change, without touching the derivations."""
        changed: dict[str, Uses] = {}
        taken: Uses = {}
        whole = grammar.whole
        for head, rule in grammar.rules.items():
            if not self.touches(head, rule):
                continue
            merged = changed[head] = {}
            if head == START:
                whole = {}
            for old, uses in rule.items():
                body, cuts = self.replace(head, old)
                merged[body] = merged.get(body, 0.0) + uses
                if head == START and old in grammar.whole:
                    whole[body] = whole.get(body, 0.0) + grammar.whole[old]
                grammar.problem.work += len(cuts) * (1 + len(old) // 1000)
                for _, part in cuts:
                    taken[part] = taken.get(part, 0.0) + uses
        target = changed.setdefault(self.target, dict(grammar.rules.get(self.target, {})))
        for part, uses in taken.items():
            target[part] = target.get(part, 0.0) + uses
        grammar.problem.work += grammar.size
        cost = grammar.cost
        for head, rule in changed.items():
            cost += grammar.problem.rule_cost(rule, weights(head, rule, whole)) - grammar.costs.get(head, 0.0)
        return cost


@dataclass
class Substitution(Replacement):
    """Replace each of `parts` everywhere, until none is left."""

    target: str
    parts: tuple[str, ...]
    name = "substitution"

    def touches(self, head: str, rule: Uses) -> bool:
        text = "".join(rule)
        return any(part in text for part in self.parts)

    def replace(self, head: str, body: str) -> Replaced:
        cuts: list[tuple[int, str]] = []
        made = -1
        while made < len(cuts):
            made = len(cuts)
            for part in self.parts:
                # The target's own alternative stays, or nothing would be left to derive the part.
                start = body.find(part)
                while start >= 0 and (head != self.target or body not in self.parts):
                    body = body[:start] + self.target + body[start + len(part) :]
                    cuts.append((start, part))
                    start = body.find(part, start + 1)
        return body, cuts


@dataclass
class Substitutions(Transformation):
    """Several in a row, as one step."""

    moves: tuple[Transformation, ...]
    name = "substitution"

    def apply(self, grammar: Hypothesis) -> Hypothesis:
        for move in self.moves:
            grammar = move.apply(grammar)
        return grammar


class Disjunction(Substitution):
    """Make different parts alternatives of one nonterminal, which generalizes: each may now stand for any other."""

    name = "disjunction"


@dataclass
class LocalDisjunction(Replacement):
    """A disjunction in one context only, which is all that an empty part allows."""

    target: str
    head: str
    #: For alternatives of `head`, the start and end of the part.
    spans: dict[str, tuple[int, int]]
    name = "disjunction"

    def touches(self, head: str, rule: Uses) -> bool:
        return head == self.head

    def replace(self, head: str, body: str) -> Replaced:
        if head != self.head or body not in self.spans:
            return body, []
        start, end = self.spans[body]
        return body[:start] + self.target + body[end:], [(start, body[start:end])]


@dataclass
class Expansion(Transformation):
    """Remove a rule, and write its alternatives where they were used."""

    target: str
    name = "expansion"

    def apply(self, grammar: Hypothesis) -> Hypothesis:
        def rewrite(node: RuleUse, table: list[RuleUse]) -> RuleUse:
            if self.target not in node.body:
                return node
            body = ""
            children: list[int] = []
            for symbol, child in zip(node.body, node.children, strict=True):
                body += table[child].body if symbol == self.target else symbol
                children += table[child].children if symbol == self.target else [child]
            return RuleUse(node.head, body, tuple(children))

        return grammar.rewritten(rewrite)


@dataclass
class Truncation(Transformation):
    """Remove alternatives as noise, and with them the sample strings whose derivations use them."""

    head: str
    bodies: frozenset[str]
    name = "truncation"

    def apply(self, grammar: Hypothesis) -> Hypothesis:
        noisy = grammar.nodes_above(lambda node: node.head == self.head and node.body in self.bodies)
        roots = [NONE if root in noisy else root for root in grammar.roots]
        return Hypothesis(grammar.problem, grammar.nodes, roots, grammar.fresh)


def without_idle_rules(grammar: Hypothesis) -> Hypothesis:
    """Expand each rule that neither shares a part nor offers a choice.

    The cost would keep some, because equation 3 rates a long string above its two halves.
    """
    mentions = Counter(grammar.text)
    for head, rule in list(grammar.rules.items()):
        if head != START and len(rule) == 1 and mentions[head] == 1:
            grammar = Expansion(head).apply(grammar)
    return grammar
