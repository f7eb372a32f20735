"""The one matcher: how well a learned field fits a name that is asked for, and who gets which field.

Requested fields, item classes, examples and re-learning all pair names with fields here.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

from scrapy_gi.fields.field import Field
from scrapy_gi.fields.meaning.vocabulary import BROADER
from scrapy_gi.fields.values.fillers import filler
from scrapy_gi.wordlists import index, table, terms

#: Below this score a requested field stays empty. That it is asked for makes it likelier, so this is under a half.
LEAST_FIT = 0.35
#: What is left of a score when the evidence is indirect.
_SYNONYM, _NARROWER, _LATER_LABEL, _WRONG_TYPE = 0.9, 0.6, 0.85, 0.5
#: The learned types whose values can stand under each requested type as they are.
_ACCEPTS = {"money": ("money", "number"), "number": ("money", "number"), "list": ("list", "group", "text", "url")}
_LISTS = ("requests", "names", "other_names")
_WORD = re.compile(r"[^\W_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")

_Name = TypeVar("_Name", bound=Hashable)
_Column = TypeVar("_Column", bound=Hashable)


@dataclass(frozen=True)
class FieldMatch:
    field: Field
    score: float


def match_names(wanted: Mapping[str, str | None], fields: Sequence[Field]) -> dict[str, FieldMatch]:
    """The field for each wanted name that has one. A name comes with its type, or None for any."""
    scores = {
        (name, place): name_fit(name, field) * _type_fit(type, field) * (0.9 + 0.1 * field.fill)
        for name, type in wanted.items()
        for place, field in enumerate(fields)
    }
    pairs = assign(scores, LEAST_FIT)
    return {name: FieldMatch(fields[pairs[name]], scores[name, pairs[name]]) for name in wanted if name in pairs}


def assign(scores: Mapping[tuple[_Name, _Column], float], least: float) -> dict[_Name, _Column]:
    """Pairs names with columns one to one, the best score first. Equal scores pair up in their order."""
    pairs: dict[_Name, _Column] = {}
    for name, column in sorted((pair for pair in scores if scores[pair] >= least), key=lambda pair: -scores[pair]):
        if name not in pairs and column not in pairs.values():
            pairs[name] = column
    return pairs


def name_fit(name: str, field: Field) -> float:
    """From 0 to 1: whether the field holds what the name asks for."""
    if name.casefold() == field.name.casefold():
        return 1.0
    meaning = meaning_of(name)
    probabilities = {**dict(field.meanings), meaning_of(field.name): field.confidence}
    narrower = max((probabilities.get(kind, 0) for kind in BROADER.get(meaning, ())), default=0)
    by_meaning = max(probabilities.get(meaning, 0), _NARROWER * narrower)
    if name in table("names"):
        return by_meaning  # the probabilities have weighed the labels already, and the values against them
    # A name may join a label to the kind of value: `agenda_url`, `order_id`.
    joined = (f"{label} {kind}" for label in field.labels for kind in (field.name, field.type))
    return max(_SYNONYM * by_meaning, label_fit(name, (field.name, *field.labels)), _SYNONYM * label_fit(name, joined))


def label_fit(name: str, labels: Iterable[str]) -> float:
    """From 0 to 1: whether one of the labels says the name. Earlier labels count for more."""
    return max((_label_fit(name, label) * _LATER_LABEL**place for place, label in enumerate(labels)), default=0.0)


def _label_fit(name: str, label: str) -> float:
    """The label must have every word of the name, or `area` would answer `kitchen_area`."""
    wanted, said = _stems(name), _stems(label)
    if "".join(wanted) == "".join(said) or meaning_of(name) == meaning_of(label):
        return 1.0 if wanted else 0.0
    has_all = all(any(word == each or (len(word) > 4 and each.startswith(word)) for each in said) for word in wanted)
    return min(1.0, len(wanted) / len(said)) if said and has_all else 0.0


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> str:
    """The usual name for what a name or label says, or else its own words: `numBeds` is `bedrooms`."""
    words = _words(name)
    telling = _telling(words)
    forms = [words, telling, *([telling[:-1]] if telling[1:] and telling[-1] == "name" else [])]
    for form in forms:
        if "_".join(form) in table("names"):
            return "_".join(form)
        known = next(filter(None, (index(each).get(" ".join(form)) for each in _LISTS)), "")
        if known and known != "fillers":
            return known
    return "_".join(forms[-1])


def _words(name: str) -> list[str]:
    return _WORD.findall(_CAMEL.sub("_", name).casefold())


def _telling(words: list[str]) -> list[str]:
    return [word for word in words if word not in terms("fillers", "requests")] or words


@lru_cache(maxsize=4096)
def _stems(name: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") or word for word in _telling(_words(name)))


def accepts(wanted: str | None, learned: str) -> bool:
    """Whether values of the learned type will do for the wanted one."""
    return wanted in (None, "text", learned) or learned in _ACCEPTS.get(wanted or "", ())


def _type_fit(wanted: str | None, field: Field) -> float:
    if field.type == "url" and wanted == "text":
        return 0.95  # a text wins over its link, which has the same label
    if accepts(wanted, field.type):
        return 1.0
    if "url" in (wanted, field.type) or "group" in (wanted, field.type):
        return 0.0
    # Values that don't convert are kept as NAME_text, so the field may still be the one that is meant.
    return _WRONG_TYPE + (1 - _WRONG_TYPE) * converted_share(replace(field, type=wanted))  # type: ignore[arg-type]


def converted(field: Field, raw: Any) -> dict[str, Any]:
    """The keys that the field sets for this raw value."""
    if not raw or not (fill := filler(field)):
        return {field.name: raw} if raw else {}
    fill(raw, item := dict[str, Any]())
    return item


def converted_samples(field: Field) -> list[Any]:
    """The field's samples as it would export them, without those that don't fit its type."""
    fill = filler(field) if field.type in ("money", "number", "date", "boolean") else None
    if fill is None:
        return list(field.samples)
    items: list[dict[str, Any]] = [{} for _ in field.samples]
    for sample, item in zip(field.samples, items, strict=True):
        fill(sample, item)
    return [item[field.name] for item in items if field.name in item]


def converted_share(field: Field) -> float:
    return len(converted_samples(field)) / max(1, len(field.samples))
