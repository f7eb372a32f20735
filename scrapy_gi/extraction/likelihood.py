"""How likely a value is under the shapes that the grammar gives its slot.

A text is described by a few traits, which are taken to be independent. Likelihoods are in bits, relative to a text
picked at random: above zero a text is typical of the slot, and below zero it is odd.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import log2

from turbohtml import Element

from scrapy_gi.documents.text import KEYS, LONGEST_PHRASE, label_of, shape_of, text

#: Traits with their probabilities, such as ("shape number", 0.9). What is left of 1 goes to traits not yet seen.
Shapes = tuple[tuple[str, float], ...]
Traits = tuple[str, ...]

#: For each kind of trait, the chance that two unrelated texts share it, and its weight. Kinds that overlap count half.
_KINDS = {
    "shape": (1 / 4, 1.0),  # number, words, prose...
    "length": (1 / 4, 0.5),  # in powers of two
    "outline": (1 / 20, 0.5),  # the signs between words and numbers: "9-9-9", "£9.9"
    "first": (1 / 500, 0.5),  # the first word, which may be a label or one of a few known values
    "last": (1 / 500, 0.5),  # the last word, which may be a unit
    "child": (1 / 20, 1.0),  # the tag and class of an element's first child
    "sign": (1 / 50, 1.0),  # the label or the icon by which a fact says what it is
}
WORD_TRAITS = ("first ", "last ")
_MOST_TRAITS = 20  # of one kind
_LONGEST_TRAIT = 24
_NUMBER = re.compile(r"\d+")
_WORDS = re.compile(r"[^\W\d]+(?: [^\W\d]+)*")


def traits_of(value: str | Element) -> Traits:
    if isinstance(value, str):
        return _text_traits(value[: 4 * LONGEST_PHRASE])
    child = value.select_one("*")
    markup = f"{child.tag} {child.attr('class') or ''}"[: 2 * _LONGEST_TRAIT].strip() if child else ""
    return (*_text_traits(text(value)[: 4 * LONGEST_PHRASE])[:-1], f"child {markup}", sign_of(value))


def sign_of(value: str | Element) -> str:
    """The trait that holds a fact's label, or else its icon."""
    if isinstance(value, str):
        return f"sign {label_of(value)}"
    content = value.text
    label = label_of(content.lstrip()) if ":" in content or "：" in content else ""
    return f"sign {label or KEYS['icon'](value)}"


@lru_cache(maxsize=4096)
def _text_traits(value: str) -> Traits:
    masked = _NUMBER.sub("9", value.lower())
    words = masked.split() or [""]
    return (
        f"shape {shape_of(value)}",
        f"length {len(value).bit_length()}",
        f"outline {_WORDS.sub('a', masked[:LONGEST_PHRASE])[:8]}",
        f"first {words[0][:_LONGEST_TRAIT]}",
        f"last {words[-1][-_LONGEST_TRAIT:]}",
        sign_of(value),
    )


def fit_shapes(values: Iterable[str | Element]) -> Shapes:
    """The Witten-Bell estimate: the more different traits of a kind there were, the likelier is a new one."""
    shapes: list[tuple[str, float]] = []
    for traits in zip(*map(traits_of, values), strict=True):
        counts = Counter(traits)
        total = len(traits) + len(counts)
        # Rounding down keeps some probability for new traits.
        shapes += [(trait, 1000 * n // total / 1000) for trait, n in counts.most_common(_MOST_TRAITS) if n > 1]
    return tuple(shapes)


class Likelihood:
    """Scores texts under one slot's shapes."""

    def __init__(self, shapes: Shapes) -> None:
        unseen: dict[str, float] = {}
        for trait, probability in shapes:
            unseen[_kind(trait)] = max(0.01, unseen.get(_kind(trait), 1.0) - probability)
        self._unseen = {kind: _KINDS[kind][1] * log2(rest) for kind, rest in unseen.items()}
        self._seen = {}
        for trait, probability in shapes:
            chance, weight = _KINDS[_kind(trait)]
            self._seen[trait] = weight * log2(probability / chance + unseen[_kind(trait)])
        #: The mean bits of the slot's own values.
        self.expected = sum(probability * self._seen[trait] for trait, probability in shapes)
        self.expected += sum(rest * self._unseen[kind] for kind, rest in unseen.items())

    def surprise(self, values: Sequence[str]) -> float:
        """By how many bits these values are, on average, less likely than the slot's own."""
        return self.expected - sum([self.bits(traits_of(value)) for value in values]) / len(values)

    def bits(self, traits: Sequence[str]) -> float:
        seen = self._seen
        return sum([seen[trait] if trait in seen else self._unseen.get(_kind(trait), 0.0) for trait in traits])


def are_valid(shapes: Shapes) -> bool:
    return all(_kind(trait) in _KINDS and 0 <= probability <= 1 for trait, probability in shapes)


def _kind(trait: str) -> str:
    return trait.partition(" ")[0]
