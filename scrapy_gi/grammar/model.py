"""Stochastic context-free grammars and their complexity (Hong & Clark, 3.1)."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log2
from typing import Any

String = tuple[Hashable, ...]


@dataclass(frozen=True, slots=True)
class Nonterminal:
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Derivation:
    """A parse tree. Each child is a terminal or another derivation."""

    symbol: Nonterminal
    children: tuple[Any, ...]

    @property
    def alternative(self) -> String:
        return tuple(child.symbol if isinstance(child, Derivation) else child for child in self.children)

    @property
    def string(self) -> String:
        """The terminals that it derives."""
        terminals = []
        pending: list[Any] = [self]
        while pending:
            if isinstance(item := pending.pop(), Derivation):
                pending += reversed(item.children)
            else:
                terminals.append(item)
        return tuple(terminals)

    def spans(self) -> Iterator[tuple[Derivation, int, int]]:
        """Each subtree, innermost first, with the start and end of the terminals under it."""
        position = 0
        stack = [(self, 0, iter(self.children))]
        while stack:
            tree, start, children = stack[-1]
            for child in children:
                if isinstance(child, Derivation):
                    stack.append((child, position, iter(child.children)))
                    break
                position += 1
            else:
                stack.pop()
                yield tree, start, position


def string_complexity(string: Sequence[Hashable]) -> float:
    """Equation 3: longer and more varied strings are more complex."""
    counts = dict.fromkeys(string, 0)
    bits = (len(string) + 1) * log2(len(string) + 1)
    if len(counts) < len(string):
        for symbol in string:
            counts[symbol] += 1
        bits -= sum([count * log2(count) for count in counts.values() if count > 1])
    return bits


@dataclass
class Grammar:
    """For each nonterminal, its alternatives with their probabilities. A symbol without a rule is a terminal."""

    rules: Mapping[Nonterminal, Mapping[String, float]]
    start: Nonterminal

    def __post_init__(self) -> None:
        if self.start not in self.rules:
            raise ValueError(f"the start symbol {self.start} has no rule")
        for head, rule in self.rules.items():
            if not all(0 < probability <= 1 + 1e-9 for probability in rule.values()):
                raise ValueError(f"a probability of {head} is not above 0 and at most 1")

    @property
    def complexity(self) -> float:
        """Equation 2, in bits."""
        return sum(string_complexity(body) - log2(p) for rule in self.rules.values() for body, p in rule.items())

    def __str__(self) -> str:
        symbols = {symbol for head, rule in self.rules.items() for body in rule for symbol in (head, *body)}
        space = "" if all(len(_printed(symbol)) == 1 for symbol in symbols) else " "
        lines = []
        for head in dict.fromkeys([self.start, *self.rules]):
            rule = self.rules[head]
            line = f"{_printed(head)} -> " + " | ".join(space.join(map(_printed, body)) or "e" for body in rule)
            if len(rule) > 1:
                line += f"  [{', '.join(f'{probability:.4g}' for probability in rule.values())}]"
            lines.append(line)
        return "\n".join(lines)

    def to_data(self) -> dict[str, Any]:
        """Plain data, fit for JSON if the terminals are strings. A nonterminal is its name inside a list."""
        rules = {
            head.name: [
                [[[symbol.name] if isinstance(symbol, Nonterminal) else symbol for symbol in body], probability]
                for body, probability in rule.items()
            ]
            for head, rule in self.rules.items()
        }
        return {"start": self.start.name, "rules": rules}

    @staticmethod
    def from_data(data: Mapping[str, Any]) -> Grammar:
        """The inverse of `to_data`. Raises ValueError for anything else."""
        try:
            rules = {
                Nonterminal(name): {
                    tuple(Nonterminal(*symbol) if isinstance(symbol, list) else symbol for symbol in body): probability
                    for body, probability in rule
                }
                for name, rule in data["rules"].items()
            }
            return Grammar(rules, Nonterminal(data["start"]))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ValueError(f"not a grammar: {error}") from error


def _printed(symbol: Hashable) -> str:
    # Symbols can come from a page, and grammars are printed to terminals.
    text = str(symbol)
    return text if text.isprintable() and text.strip() else repr(text)
