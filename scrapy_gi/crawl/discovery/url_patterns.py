"""A site's URL patterns, such as `/products/*`. They are read off a grammar that is inferred from the URLs' tokens."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from urllib.parse import unquote, urlsplit

from scrapy_gi.grammar import Derivation, Grammar, infer_grammar
from scrapy_gi.wordlists import terms

#: Each token is a part of the path, `0` for a number, `*` for any part, or `?name` for a query parameter.
Pattern = tuple[str, ...]
_ANY, _NUMBER = "*", "0"
_SAMPLE = 60
_MOST_PATTERNS = 500
_ENDING = re.compile(r"(?:/(?:index|default))?\.(?:html?|php|aspx?|jsp)$")


def path_parts(url: str) -> list[str]:
    return [part for part in _ENDING.sub("", unquote(urlsplit(url).path).lower()).split("/") if part]


def is_parameter_of(name: str, key: str) -> bool:
    """Whether a query parameter is in one of the lists of data/navigation.txt."""
    listed, name = terms(key, "navigation"), name.lower()
    return name in listed or name.startswith(tuple(word[:-1] for word in listed if word.endswith("*")))


def tokens_of(url: str) -> Pattern:
    parameters = {pair.partition("=")[0] for pair in urlsplit(url).query.split("&") if pair}
    parameters = {name for name in parameters if not is_parameter_of(name, "visits")}
    parts = (_NUMBER if part.replace("-", "").isdecimal() else part for part in path_parts(url))
    return (*parts, *(f"?{name}" for name in sorted(parameters)))


def is_specific(pattern: Pattern) -> bool:
    """Whether it says more than how long the path is. `/*` fits a site's items and its help pages alike."""
    return any(token != _ANY for token in pattern)


def written(pattern: Pattern) -> str:
    return "/" + "/".join(pattern).replace("/?", "?")


class UrlPatterns:
    def __init__(self, patterns: Iterable[Iterable[str]] = ()) -> None:
        self.patterns = {tuple(pattern) for pattern in patterns}

    def match(self, url: str) -> Pattern | None:
        """The narrowest known pattern that fits the URL."""
        tokens = tokens_of(url)
        fitting = (each for each in self.patterns if len(each) == len(tokens) and all(map(_fits, each, tokens)))
        return min(fitting, key=lambda each: (each.count(_ANY), each), default=None)

    def pattern_of(self, url: str) -> Pattern:
        return self.match(url) or _with_any_name(tokens_of(url))

    def learn(self, urls: Iterable[str]) -> None:
        """Add the patterns of the URLs that no specific pattern fits yet."""
        unknown = (url for url in urls if not is_specific(self.match(url) or ()))
        sample = Counter(filter(None, map(tokens_of, islice(unknown, _SAMPLE))))
        if sample and len(self.patterns) < _MOST_PATTERNS:
            grammar = infer_grammar(sample, noise=0)
            trees = grammar.derivations.items()
            self.patterns.update(_read_off(grammar, tree, sample[tokens]) for tokens, tree in trees if tree)


def patterns_of(urls: Collection[str]) -> set[Pattern]:
    learned = UrlPatterns()
    learned.learn(urls)
    return set(map(learned.pattern_of, urls))


def _fits(expected: str, token: str) -> bool:
    return expected == token or (expected == _ANY and token[0] != "?")


def _read_off(grammar: Grammar, tree: Derivation, urls: int) -> Pattern:
    """The pattern for a derivation that so many `urls` share. If several do, they differ only in their numbers."""
    pattern = tree.string if urls > 1 else tuple(_generalised(grammar, tree))
    return tuple(map(str, pattern)) if urls > 1 or _ANY in pattern else _with_any_name(tuple(map(str, pattern)))


def _generalised(grammar: Grammar, tree: Derivation) -> Iterator[str]:
    """The derivation's tokens, with `*` for each name: a word that is one of a rule's several final alternatives."""
    options = grammar.rules[tree.symbol]
    is_choice = not any(isinstance(child, Derivation) for child in tree.children)
    for child in tree.children:
        if isinstance(child, Derivation):
            yield from _generalised(grammar, child)
        else:
            is_name = is_choice and _is_word(child) and sum(child in option for option in options) == 1 < len(options)
            yield _ANY if is_name else child


def _with_any_name(tokens: Pattern) -> Pattern:
    """A URL that is alone of its kind is taken to end in a name, unless it has a number or a query for that."""
    return (*tokens[:-1], _ANY) if tokens and _is_word(tokens[-1]) else tokens


def _is_word(token: str) -> bool:
    return token != _NUMBER and token[0] != "?"
