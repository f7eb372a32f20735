"""What the model sees of each column: its features, and the meanings that its values allow, each with its clues."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.meaning.clues import Clues, clues_of, expected_meanings, strength_of
from scrapy_gi.fields.meaning.features import features_of
from scrapy_gi.fields.meaning.layout import Layout, is_for_an_action
from scrapy_gi.fields.meaning.vocabulary import FIRST, OTHER, VOCABULARY

_CODE = re.compile(r"\w+(?:[-_/]\w+){2,}|[A-Za-z]{4,}\d+")
#: What a value must have in it to be one of these.
_NEEDED = {
    "phone": re.compile(r"(?:\d\D{0,3}){5}"),
    "email": re.compile(r"@|\bat\b"),
    **dict.fromkeys(("website", "display_url"), re.compile(r"\w\.\w\w")),
    **dict.fromkeys(("discount", "ean", "isbn", "postcode", "time"), re.compile(r"\d")),
}


@dataclass
class Observation:
    """All that the model sees of a column."""

    #: "list", "detail" or "data", and the column's form.
    setting: tuple[str, str]
    features: list[str]
    #: The outcomes that the values allow, each with its clues.
    outcomes: Clues
    #: The place of the column that includes this one.
    whole: int | None


def observe(layout: Layout, asked: Collection[str] = ()) -> list[Observation]:
    """`asked` are meanings that the user asks for, which are on offer even with no clue."""
    clues = {each: clues_of(each, layout) for each in layout.candidates}
    expected: Clues = {name: {} for name in asked} | expected_meanings(clues, layout.trades)
    places: dict[Candidate | None, int] = {each: place for place, each in enumerate(layout.candidates)}
    observations, sorts = [], {}
    for each, own in clues.items():
        strengths = {
            name: strength_of(found) for name, found in own.items() if name == OTHER or _allows(each, name, layout)
        }
        best = max(strengths.values(), default=0)
        is_called = bool(OTHER in own or each.is_labelled or each.caption or each.column.itemprop)
        outcomes = {}
        for name in _meanings_offered(each, strengths, expected, layout):
            found = own.get(name, {})
            standing = _standing(name, each.form, tuple(found), best, is_called)
            outcomes[name] = {**expected.get(name, {}), **found, **standing}
        outcomes[OTHER] = own.get(OTHER, {})
        features = [*features_of(each, layout), *_clues_as_features(each, own, strengths)]
        observations.append(Observation((layout.setting, each.form), features, outcomes, places.get(each.whole)))
        sorts[each] = "the heading" if each is layout.lead else _sort_of(each, strengths)
    for each, feature in _neighbours(sorts, layout):
        observations[places[each]].features.append(feature)
    return observations


def _clues_as_features(candidate: Candidate, clues: Clues, strengths: dict[str, int]) -> Iterator[str]:
    """A clue to one meaning also tells for or against the others."""
    yield from (f"any clues reach {step}" for step in range(1, min(max(strengths.values(), default=0), 4) + 1))
    yield from (f"a clue points to {name}" for name, strength in strengths.items() if strength > 1)
    if candidate.form in ("link", "image") or candidate.is_data:
        yield from dict.fromkeys(f"a word points to any {VOCABULARY[name].family}" for name in clues if name != OTHER)


def _neighbours(sorts: dict[Candidate, str], layout: Layout) -> Iterator[tuple[Candidate, str]]:
    """A card's facts have a usual order: a firm follows a job's title, and a count of reviews follows a rating."""
    shown = [each for each in layout.shown if each.fill > 0.3 and not each.is_data]
    row = ["nothing", *map(sorts.__getitem__, shown), "nothing"]
    for before, each, after in zip(row, shown, row[2:], strict=False):
        yield from ((each, f"before it is {before}"), (each, f"after it is {after}"))


def _sort_of(candidate: Candidate, strengths: dict[str, int]) -> str:
    """The family that the column's clues plainly point to, or else its form."""
    strength, name = max(((each, name) for name, each in strengths.items() if name != OTHER), default=(0, ""))
    return f"any {VOCABULARY[name].family}" if strength > 2 else candidate.form


def _meanings_offered(candidate: Candidate, strengths: dict[str, int], expected: Clues, layout: Layout) -> list[str]:
    """The meanings that have a clue, and those that such records often have."""
    offered = [name for name in strengths if name != OTHER]
    offered += [
        name for name in expected if candidate.form in VOCABULARY[name].usual_forms and _allows(candidate, name, layout)
    ]
    # A detail page's own address is its page_url. A link wins over an address in text, and a price that a person
    # sees over one in microdata.
    is_shown_too = candidate.unseen and any(candidate.rows & each.rows for each in layout.amounts)
    is_shown_url = candidate.form == "url" and not candidate.unseen and layout.main_link is not None
    barred = "url" if layout.setting == "detail" or is_shown_url else "price" if is_shown_too else ""
    return [name for name in dict.fromkeys(offered) if name != barred]


@lru_cache(maxsize=4096)
def _standing(name: str, form: str, clues: tuple[str, ...], best: int, is_called: bool) -> dict[str, str]:
    """How a meaning's clues stand beside the column's best, as further clues that all meanings share."""
    meaning, strength = VOCABULARY[name], strength_of(clues)
    is_called_so = any(clue.startswith(("its label", "its caption", "its key", "its property")) for clue in clues)
    statements = {
        **{f"clues reach {step}": strength >= step for step in range(1, 8)},
        **{f"clues favour another meaning by {gap}": best > 1 and best - strength >= gap for gap in (1, 3)},
        "its type is right": form == meaning.type,
        "its form is unusual": form not in meaning.usual_forms and bool(meaning.usual_forms),
        "the page calls it something else": is_called and not is_called_so,
        "nothing points to it": not strength and name not in FIRST,
    }
    return {statement: "" for statement, holds in statements.items() if holds}


def _allows(candidate: Candidate, name: str, layout: Layout) -> bool:
    """The values' veto."""
    meaning = VOCABULARY[name]
    if name == "price" and (candidate.column.struck or candidate.label == "minor units"):
        return False
    if name == "date" and layout.start not in (None, candidate):
        return False
    if name == "url" and candidate.is_data and is_for_an_action(candidate):
        return False
    if meaning.type == "number" and candidate.form == "figures" and layout.facts[candidate]:
        return False  # a line of facts is no one number
    if meaning.family == "count" and candidate.unit:
        return False  # what has a unit is measured, not counted
    if (shape := _NEEDED.get(name)) and not shape.search(candidate.first):
        return False
    if candidate.form not in meaning.forms or (meaning.type == "number" and _CODE.fullmatch(candidate.first)):
        return False
    return not candidate.numbers or meaning.least <= candidate.median <= meaning.most
