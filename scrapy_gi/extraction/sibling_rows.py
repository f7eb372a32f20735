"""Parsing a row of siblings that no class tells apart, such as bare list items or the lines between `br` tags.

The grammar gives the row as a sequence of places, each with a probability and value shapes. A full row is read by
position. In any other, a value goes to a place only if nearly all the likelihood of the row's parses puts it there.
"""

from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from turbohtml import Element

from scrapy_gi.extraction.likelihood import WORD_TRAITS, Likelihood, Shapes, sign_of, traits_of
from scrapy_gi.extraction.plan import Places

_Value = TypeVar("_Value", str, Element)

#: The share of the likelihood that settles a value's place.
_SURE = 0.8
#: What the sample never showed still has some probability: an empty place, or a new value, most often last.
_UNSEEN = 0.02
_NEW_VALUE, _NEW_LAST_VALUE = 0.005, 0.1
#: However odd a value is, such as "POA" among prices, it is likelier in its place than new beside an empty one.
_FEWEST_BITS, _MOST_BITS = -7.0, 30.0
#: A label or icon with this probability is part of its place, so that a value with another one can't stand there.
_FIXED = 0.75
_USUAL_WORD = 0.3
_LONGEST_ROW = 100
_PARSES_KEPT = 2000


class Row:
    def __init__(self, places: Places) -> None:
        self._probabilities = [min(max(probability, _UNSEEN), 1 - _UNSEEN) for probability, _ in places]
        self._likelihoods = [Likelihood(_telling(number, places)) for number in range(len(places))]
        self._known = {trait: trait for _, shapes in places for trait, _ in shapes} | {"sign ": ""}
        self._signs = [
            next((trait for trait, p in shapes if trait.startswith("sign ") and trait != "sign " and p >= _FIXED), "")
            for _, shapes in places
        ]
        # Signs are worth reading in a full row only if they tell its places apart.
        self._has_signs = len(set(self._signs) - {""}) > 1
        self._parses: dict[tuple[str | None, ...], list[int | None]] = {}

    def __call__(self, values: list[_Value]) -> Sequence[_Value | None]:
        """The value in each place."""
        if len(values) == len(self._signs) and not (self._has_signs and any(map(_is_foreign, self._signs, values))):
            return values
        # Traits that no place knows are all alike, so most rows of a site share a few parses.
        row = list(map(traits_of, values[:_LONGEST_ROW]))
        key = tuple(map(self._known.get, chain.from_iterable(row)))
        if (parse := self._parses.get(key)) is None:
            parse = self._parse(row)
            if len(self._parses) < _PARSES_KEPT:
                self._parses[key] = parse
        return [None if index is None else values[index] for index in parse]

    def _parse(self, row: Sequence[Sequence[str]]) -> list[int | None]:
        """For each place the index of its value, by the forward-backward algorithm."""
        fits = [[self._fit(place, traits) for traits in row] for place in range(len(self._signs))]
        empty = [1 - probability for probability in self._probabilities]
        new = [_NEW_VALUE] * len(fits) + [_NEW_LAST_VALUE]
        before = _sums(fits, empty, new)
        after = _sums([each[::-1] for each in fits[::-1]], empty[::-1], new[::-1])
        least = _SURE * before[-1][-1]
        return [
            next((n for n, fit in enumerate(each) if before[place][n] * fit * after[-2 - place][-2 - n] > least), None)
            for place, each in enumerate(fits)
        ]

    def _fit(self, place: int, traits: Sequence[str]) -> float:
        if self._has_signs and self._signs[place] and traits[-1] not in (self._signs[place], "sign "):
            return 0.0
        bits = min(max(self._likelihoods[place].bits(traits), _FEWEST_BITS), _MOST_BITS)
        return self._probabilities[place] * 2**bits


def _telling(number: int, places: Places) -> Shapes:
    """The place's shapes, less its rare words if other places may have them too, as with home and away teams.

    That is so if the places are seen to share a word, or if most of this one's words didn't recur.
    """
    shapes = places[number][1]
    words = {trait: p for trait, p in shapes if trait.startswith(WORD_TRAITS)}
    is_shared = any(trait in words for n, (_, others) in enumerate(places) if n != number for trait, _ in others)
    if is_shared or sum(words.values()) < len(WORD_TRAITS) / 2:
        return tuple((trait, p) for trait, p in shapes if trait not in words or p >= _USUAL_WORD)
    return shapes


def _is_foreign(sign: str, value: str | Element) -> bool:
    return sign != "" and sign_of(value) != sign


def _sums(fits: list[list[float]], empty: list[float], new: list[float]) -> list[list[float]]:
    """The likelihood of each start of the row in each start of the places. `new` is that of a value between places."""
    sums = [[new[0] ** count for count in range(len(fits[0]) + 1)]]
    for place, fit in enumerate(fits):
        last = sums[-1]
        line = [last[0] * empty[place]]
        for index, value in enumerate(fit):
            line.append(last[index] * value + last[index + 1] * empty[place] + line[index] * new[place + 1])
        sums.append(line)
    return sums
