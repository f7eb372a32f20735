"""The model of meaning: a conditional random field over a record's columns, with weights that were fitted.

Each column takes one outcome: a meaning, OTHER, or none, which leaves it out as junk or a copy. An outcome's score is
the sum of the weights of the column's features and of its clues to that meaning, and leaving out scores 0. Two rules
tie the columns together: a meaning goes to one column, and a text is not kept beside its own parts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import exp

from scrapy_gi.fields.meaning.vocabulary import OTHER

#: For each column, a number for each of its outcomes.
Table = list[dict[str, float]]

_ROUNDS = 3
#: An outcome that scores this much below leaving out is not considered. Scores are capped to keep odds exact.
_NEGLIGIBLE, _MOST = -5.0, 20.0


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
