"""The record's grammar as the paper writes its grammars: plain rules over tags and `text`."""

from collections.abc import Hashable
from itertools import count

from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.grammar import Grammar, Nonterminal
from scrapy_gi.template.structure.productions import Production, RecordGrammar
from scrapy_gi.template.tree import TEXT

String = tuple[Hashable, ...]

_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())


def plain_grammar(grammar: RecordGrammar) -> Grammar:
    """`S` is the page, and on a list page `T` is the record."""
    if grammar.listed_rules:
        return Grammar.from_data(grammar.listed_rules)
    writer, start = _RuleWriter(), Nonterminal("S")
    before, after = grammar.around
    page = {(*before, *writer.string(grammar.record), *after): 1.0}
    return Grammar({start: page, **writer.rules}, start)


def tagged(tag: str, inner: String) -> String:
    """The tokens of an element with this content."""
    if tag == TEXT:
        return ("text",)
    if tag == UNIT:
        return inner
    return (tag,) if tag in _VOID else (tag, *inner, f"/{tag}")


class _RuleWriter:
    def __init__(self) -> None:
        self.rules: dict[Nonterminal, dict[String, float]] = {}
        self._names = (Nonterminal(f"{letter}{number or ''}") for number in count() for letter in "TUVWXYZ")
        self._strings: dict[int, String] = {}

    def string(self, production: Production) -> String:
        """What stands for the production where it is present."""
        if id(production) not in self._strings:
            name = self._name() if production.repeat else None
            content = self._content(production)
            string = self._choice({tagged(tag, content): share for tag, share in production.tags})
            if name:
                string = self._define(name, {(name, name): production.repeat, string: 1 - production.repeat})
            self._strings[id(production)] = string
        return self._strings[id(production)]

    def _content(self, parent: Production) -> String:
        groups: list[list[Production]] = []
        for child in parent.children:
            if not (child.is_joined and groups):
                groups.append([])
            groups[-1].append(child)
        aligned: String = ()
        for group in groups:
            share = group[0].probability
            name = self._name() if share < 1 else None
            string = self._sequence(group)
            aligned += self._define(name, {(): 1 - share, string: share}) if name else string
        others = {self._sequence([parent.children[n] for n in order]): share for order, share in parent.orders}
        return self._choice({aligned: 1 - sum(others.values()), **others})

    def _sequence(self, productions: list[Production]) -> String:
        return tuple(symbol for production in productions for symbol in self.string(production))

    def _choice(self, alternatives: dict[String, float]) -> String:
        return self._define(self._name(), alternatives) if len(alternatives) > 1 else next(iter(alternatives), ())

    def _name(self) -> Nonterminal:
        self.rules[name := next(self._names)] = {}
        return name

    def _define(self, name: Nonterminal, alternatives: dict[String, float]) -> String:
        self.rules[name] = {string: share for string, share in alternatives.items() if share > 0}
        return (name,)
