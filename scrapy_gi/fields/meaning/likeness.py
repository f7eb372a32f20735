"""The matcher's evidence after a redesign: how likely two fields, from different pages, are to hold the same thing."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

from scrapy_gi.fields.field import Field
from scrapy_gi.fields.meaning.matching import assign, converted_samples, name_fit
from scrapy_gi.wordlists import table

#: Each feature runs from 0 to 1, or from -1 where it can speak against a pair.
WEIGHTS = {
    "values": 4.0,  # equal values: the same records, or the same few categories
    "words": 3.0,  # captions, URL paths and vocabulary outlast the records
    "other words": -3.0,  # two short lists of categories with no word in common
    "shape": 2.0,  # "Aa a, 9": how letters, digits and signs follow each other
    "length": 1.5,  # parts a title from a description
    "magnitude": 2.5,  # parts bedrooms from square metres, however they are written
    "name": 3.0,  # names rest on labels and markup; two different standard ones count against
    "type": 1.0,  # only a little, since the type can change with the wording
    "fill": 1.0,  # an optional field stays optional
    "place": 0.7,  # breaks ties between columns that look the same
}
#: Below this, the old field has gone and the other is new.
THRESHOLD = 4.5
#: Most redesigns keep the fields' order. If pairs that keep it reach this share of the best score, each gets a bonus.
KEPT_ORDER = 0.8
ORDER_BONUS = 2.0

Pair = tuple[int, int]

#: A name that says no more than the type does.
GENERIC_NAME = re.compile(r"(field|text|link|money|number|boolean|list|group)(_\d+)?|.*_\d+")
_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]+|\d+|\S")
_LONGEST_SAMPLE = 300
_FEW_VALUES = 4


@dataclass(frozen=True)
class _Traits:
    field: Field
    #: Where the field's first slot comes among its wrapper's, from 0 to 1.
    place: float
    values: frozenset[Any]
    words: Counter[Any]
    shapes: Counter[Any]
    length: float
    #: The logarithms of its numbers, if it holds numbers.
    magnitudes: list[float]


def _traits(field: Field, place: float) -> _Traits:
    texts = [sample[:_LONGEST_SAMPLE] for sample in field.samples]
    tokens = [_TOKEN.findall(text) for text in texts]
    values = converted_samples(field)
    numeric = field.type in ("money", "number")
    return _Traits(
        field,
        place,
        values=frozenset(value.casefold() if isinstance(value, str) else value for value in values),
        words=Counter(word for each in tokens for word in {token.casefold() for token in each if _is_word(token)}),
        shapes=Counter(pair for each in tokens for pair in set(pairwise(["^", *map(_shape, each), "$"]))),
        length=median(map(len, texts)) if texts else 0,
        magnitudes=[math.log1p(abs(value)) for value in values] if numeric else [],
    )


def _is_word(token: str) -> bool:
    return not token.isdigit() and token not in ",./:-"


def _shape(token: str) -> str:
    if token.isdigit():
        return "9" * min(len(token), 5)
    return token if not token.isalpha() else "A" if token.isupper() else "Aa" if token[0].isupper() else "a"


def _cosine(left: Counter[Any], right: Counter[Any]) -> float:
    norm = math.sqrt(sum(n * n for n in left.values()) * sum(n * n for n in right.values()))
    return sum(n * right[key] for key, n in left.items()) / norm if norm else 0.0


def _magnitude(left: list[float], right: list[float]) -> float:
    if not (left and right):
        return 0.0
    gap = abs(median(left) - median(right)) + abs(min(left) - min(right)) / 2 + abs(max(left) - max(right)) / 2
    return 2 * math.exp(-gap / 2) - 1


def _name(old: Field, new: Field) -> float:
    if GENERIC_NAME.fullmatch(old.name) or GENERIC_NAME.fullmatch(new.name):
        return 0.15 * (old.name == new.name)
    fit = name_fit(old.name, new)
    are_standard = old.name in table("names") and new.name in table("names")
    return fit - 0.5 * (1 - fit) * are_standard


def _few(traits: _Traits) -> bool:
    return traits.field.type == "text" and traits.field.fill > 0.5 and len(traits.values) <= _FEW_VALUES


def _family(field: Field) -> str:
    if field.type == "group":
        return "group"
    is_link = field.samples and all(sample.startswith(("http://", "https://")) for sample in field.samples)
    return "link" if field.type == "url" or is_link else "value"


def likeness(old: _Traits, new: _Traits) -> float:
    if _family(old.field) != _family(new.field):
        return -math.inf
    features = {
        "values": len(old.values & new.values) / max(1, len(old.values | new.values)),
        "other words": _few(old) and _few(new) and not old.words.keys() & new.words.keys(),
        "words": _cosine(old.words, new.words),
        "shape": _cosine(old.shapes, new.shapes),
        "length": min(old.length, new.length) / max(old.length, new.length, 1),
        "magnitude": _magnitude(old.magnitudes, new.magnitudes),
        "name": _name(old.field, new.field),
        "type": old.field.type == new.field.type,
        "fill": 1 - 2 * abs(old.field.fill - new.field.fill),
        "place": 1 - abs(old.place - new.place),
    }
    return sum(WEIGHTS[name] * value for name, value in features.items())


def successors(old_fields: Sequence[Field], new_fields: Sequence[Field]) -> dict[int, int]:
    """For each old field that lives on, its index and that of its successor."""
    old, new = _traits_of_each(old_fields), _traits_of_each(new_fields)
    scores = {(i, j): likeness(left, right) for i, left in enumerate(old) for j, right in enumerate(new)}
    in_order = _alignment(scores, _by_place(old), _by_place(new))
    best = sum(scores[pair] for pair in assign(scores, THRESHOLD).items())
    if sum(scores[pair] for pair in in_order) >= KEPT_ORDER * best:
        for pair in in_order:
            scores[pair] += ORDER_BONUS
    return assign(scores, THRESHOLD)


def _traits_of_each(fields: Sequence[Field]) -> list[_Traits]:
    order = sorted(field.slots for field in fields)
    return [_traits(field, order.index(field.slots) / max(1, len(order) - 1)) for field in fields]


def _by_place(fields: list[_Traits]) -> list[int]:
    return sorted(range(len(fields)), key=lambda i: fields[i].place)


def _alignment(scores: dict[Pair, float], old: list[int], new: list[int]) -> tuple[Pair, ...]:
    """The best pairs that keep both pages' order."""
    best: list[tuple[float, tuple[Pair, ...]]] = [(0.0, ())] * (len(new) + 1)
    for i in old:
        above, best = best, best[:1]
        for column, j in enumerate(new):
            total, pairs = above[column]
            paired = (total + scores[i, j] - (THRESHOLD - ORDER_BONUS), (*pairs, (i, j)))
            best.append(max(best[-1], above[column + 1], paired, key=lambda option: option[0]))
    return best[-1][1]
