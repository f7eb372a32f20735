"""A rule as plain data, which a wrapper can hold."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from scrapy_gi.fields.rules.patterns import compile_pattern

RuleType = Literal["text", "number", "money", "date", "boolean", "url"]


@dataclass(frozen=True)
class Context:
    """One place where a field may appear."""

    #: As the user wrote it. Without one, the value is the whole piece.
    pattern: str = ""
    #: Which of the record's texts to search (for a url, which of its addresses), from 1. By default, all of them.
    piece: int | None = None

    def __post_init__(self) -> None:
        if self.piece is not None and self.piece < 1:
            raise ValueError("pieces are numbered from 1")
        if self.piece is None and not self.pattern:
            raise ValueError("a pattern or a piece number must follow the =")
        compile_pattern(self.pattern)


@dataclass(frozen=True)
class Rule:
    name: str
    type: RuleType
    #: The first of these that matches gives the value.
    contexts: tuple[Context, ...]
    #: The site that the rule is for, or "" for all.
    site: str = ""
    #: Whether it is from a bundled pack, and so wasn't written with the site in mind.
    bundled: bool = False


def for_site(rules: Iterable[Rule], site: str) -> tuple[Rule, ...]:
    """One rule for each name: the last of the most specific ones that cover this host."""
    chosen: dict[str, Rule] = {}
    for rule in rules:
        covers = not rule.site or fnmatchcase(site, rule.site) or site.endswith(f".{rule.site}")
        if covers and len(rule.site) >= len(chosen.get(rule.name, rule).site):
            chosen[rule.name] = rule
    return tuple(chosen.values())
