"""The model of meaning: a conditional random field over a record's columns, with weights that were fitted.

Each column takes one outcome: a meaning, OTHER, or none, which leaves it out as junk or a copy. An outcome's score is
the sum of the weights of the column's features and of its clues to that meaning, and leaving out scores 0. Two rules
tie the columns together: a meaning goes to one column, and a text is not kept beside its own parts.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import repeat
from math import exp
from pathlib import Path

from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.meaning.clues import Clues, clues_of, describe, expected_meanings, strength_of
from scrapy_gi.fields.meaning.features import features_of
from scrapy_gi.fields.meaning.layout import Layout
from scrapy_gi.fields.meaning.vocabulary import FIRST, OTHER, VOCABULARY

WEIGHTS_FILE = Path(__file__).parents[2] / "data" / "weights.json"
#: For each feature or clue, its weight for each group of outcomes.
Weights = dict[str, dict[str, float]]
#: For each column, a number for each of its outcomes.
Table = list[dict[str, float]]

_CODE = re.compile(r"\w+(?:[-_/]\w+){2,}")
#: The features that start so make sense to a user.
_TOLD = ("it ", "its form", "values ", "numbers ", "each record", "the page", "the heading", "a tooltip")
_ZEROS = repeat(0.0)
_ROUNDS = 3
#: An outcome that scores this much below leaving out is not considered. Scores are capped to keep odds exact.
_NEGLIGIBLE, _MOST = -5.0, 20.0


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


def observe(layout: Layout) -> list[Observation]:
    clues = {each: clues_of(each, layout) for each in layout.candidates}
    expected = expected_meanings(clues)
    places: dict[Candidate | None, int] = {each: place for place, each in enumerate(layout.candidates)}
    observations = []
    for each, own in clues.items():
        strengths = {name: strength_of(found) for name, found in own.items() if name == OTHER or _allows(each, name)}
        best = max(strengths.values(), default=0)
        is_called = bool(OTHER in own or each.is_labelled or each.caption or each.column.itemprop)
        outcomes = {}
        for name in _meanings_offered(each, strengths, expected, layout):
            found = own.get(name, {})
            standing = _standing(name, each.form, tuple(found), best, is_called)
            outcomes[name] = {**expected.get(name, {}), **found, **standing}
        outcomes[OTHER] = own.get(OTHER, {})
        features = features_of(each, layout) + [f"any clues reach {step}" for step in range(1, min(best, 4) + 1)]
        features += [f"a clue points to {name}" for name, strength in strengths.items() if strength > 1]
        observations.append(Observation((layout.setting, each.form), features, outcomes, places.get(each.whole)))
    return observations


def _meanings_offered(candidate: Candidate, strengths: dict[str, int], expected: Clues, layout: Layout) -> list[str]:
    """A mere hint can't give a meaning that such records seldom have."""
    offered = [name for name in strengths if name != OTHER and (strengths[name] > 1 or name in expected)]
    offered += [
        name for name in expected if candidate.form in VOCABULARY[name].usual_forms and _allows(candidate, name)
    ]
    # A detail page's own address is its page_url, and the price that a person sees wins over one in microdata.
    is_shown_too = candidate.unseen and any(candidate.rows & each.rows for each in layout.amounts)
    barred = "url" if layout.setting == "detail" else "price" if is_shown_too else ""
    return [name for name in dict.fromkeys(offered) if name != barred]


@lru_cache(maxsize=4096)
def _standing(name: str, form: str, clues: tuple[str, ...], best: int, is_called: bool) -> dict[str, str]:
    """How a meaning's clues stand beside the column's best, as further clues that all meanings share."""
    meaning, strength = VOCABULARY[name], strength_of(clues)
    is_called_so = any(clue.startswith(("its label", "its caption", "its key")) for clue in clues)
    statements = {
        **{f"clues reach {step}": strength >= step for step in range(1, 8)},
        **{f"clues favour another meaning by {gap}": best > 1 and best - strength >= gap for gap in (1, 3)},
        "its type is right": form == meaning.type,
        "its form is unusual": form not in meaning.usual_forms and bool(meaning.usual_forms),
        "the page calls it something else": is_called and not is_called_so,
        "nothing points to it": not strength and name not in FIRST,
    }
    return {statement: "" for statement, holds in statements.items() if holds}


def _allows(candidate: Candidate, name: str) -> bool:
    """The values' veto."""
    meaning = VOCABULARY[name]
    if name == "price" and (candidate.column.struck or candidate.label == "minor units"):
        return False
    if candidate.form not in meaning.forms or (meaning.type == "number" and _CODE.fullmatch(candidate.first)):
        return False
    return not candidate.numbers or meaning.least <= candidate.median <= meaning.most


@cache
def groups_of(outcome: str, setting: tuple[str, str]) -> tuple[str, ...]:
    """The groups that an outcome is in. A weight for a wide group is learned from many columns."""
    page, form = setting
    if outcome == OTHER:
        return "kept", f"kept in {page}", f"kept {form}", OTHER, f"{OTHER} in {page}"
    return "kept", f"kept in {page}", f"kept {form}", "named", f"any {VOCABULARY[outcome].family}", outcome


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_bytes())
    return weights


def scores_of(observation: Observation, weights: Weights) -> dict[str, float]:
    totals: dict[str, float] = {}
    total = totals.get
    for row in filter(None, map(weights.get, observation.features)):
        for group, weight in row.items():
            totals[group] = total(group, 0) + weight
    scores = {}
    for outcome, clues in observation.outcomes.items():
        groups = groups_of(outcome, observation.setting)
        score = _weight(totals, groups)
        for row in filter(None, map(weights.get, clues)):
            score += _weight(row, groups)
        scores[outcome] = score
    return scores


def _weight(row: dict[str, float], groups: Sequence[str]) -> float:
    return sum(map(row.get, groups, _ZEROS))


def reasons(observation: Observation, outcome: str, weights: Weights) -> list[str]:
    """What speaks most for the outcome, in words: the best clues, then the features that favour this very meaning."""
    clues = {clue: text for clue, text in observation.outcomes[outcome].items() if text}
    found = [describe(clue, clues[clue]) for clue in sorted(clues, key=lambda clue: -strength_of([clue]))]
    groups = groups_of(outcome, observation.setting)[-2:]
    features = {each: _weight(weights.get(each, {}), groups) for each in observation.features if each.startswith(_TOLD)}
    best = [each for each in sorted(features, key=lambda each: -features[each]) if features[each] > 0.1]
    return [*list(dict.fromkeys(found))[:2], *best][:3] or ["it fits better than any other column"]


def probabilities(scores: Table, wholes: Sequence[int | None]) -> Table:
    """Each outcome's probability under the two rules, by belief propagation."""
    odds = [{name: exp(min(score, _MOST)) for name, score in each.items() if score > _NEGLIGIBLE} for each in scores]
    above: list[list[int]] = [[] for _ in odds]
    below: list[list[int]] = [[] for _ in odds]
    for column, whole in enumerate(wholes):
        while whole is not None:
            above[column].append(whole)
            below[whole].append(column)
            whole = wholes[whole]
    inside_out = sorted(range(len(odds)), key=lambda column: -len(above[column]))
    free = [dict.fromkeys(each, 1.0) for each in odds]
    for _ in range(_ROUNDS):
        free = _unclaimed(_nested(odds, free, wholes, inside_out), free, above, below)
    return _nested(odds, free, wholes, inside_out)


def _unclaimed(beliefs: Table, free: Table, above: list[list[int]], below: list[list[int]]) -> Table:
    """The chance that no rival takes each meaning. A column's wholes and parts exclude it anyway, so are no rivals."""
    claims: Table = [{} for _ in beliefs]
    totals: defaultdict[str, float] = defaultdict(float)
    for column, belief in enumerate(beliefs):
        for name, chance in belief.items():
            taken = chance
            if above[column] or below[column]:
                taken += sum(beliefs[other].get(name, 0) for other in above[column])
                taken += max((beliefs[other].get(name, 0) for other in below[column]), default=0)
            claims[column][name] = claim = chance / max(1 - taken, 1e-12) / free[column][name]
            totals[name] += claim
    chances: Table = [{OTHER: 1.0} for _ in beliefs]
    for column, own in enumerate(claims):
        relatives = above[column] + below[column]
        for name in own.keys() - {OTHER}:
            rivals = totals[name] - own[name] - (sum(claims[at].get(name, 0) for at in relatives) if relatives else 0)
            chances[column][name] = 1 / (1 + max(rivals, 0))
    return chances


def _nested(odds: Table, free: Table, wholes: Sequence[int | None], inside_out: list[int]) -> Table:
    """The probabilities under the rule for wholes and parts alone. On a tree, one pass each way gives them exactly."""
    weighted = [
        {name: odd * chances[name] for name, odd in each.items()} for each, chances in zip(odds, free, strict=True)
    ]
    own = [sum(each.values()) for each in weighted]
    parts = [1.0] * len(odds)
    for column in inside_out:
        if (whole := wholes[column]) is not None:
            parts[whole] = min(parts[whole] * (own[column] + parts[column]), 1e100)
    beliefs: Table = [{} for _ in odds]
    split = [1.0] * len(odds)
    for column in reversed(inside_out):
        whole = wholes[column]
        share = (1.0 if whole is None else split[whole]) / (own[column] + parts[column])
        split[column] = share * parts[column]
        beliefs[column] = {name: odd * share for name, odd in weighted[column].items()}
    return beliefs
