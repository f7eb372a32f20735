"""The fitted weights, and the scores that they give to a column's outcomes."""

from __future__ import annotations

import json
import struct
from functools import cache, lru_cache
from pathlib import Path

from scrapy_gi.fields.meaning.clues import describe, strength_of
from scrapy_gi.fields.meaning.observation import Observation
from scrapy_gi.fields.meaning.vocabulary import OTHER, VOCABULARY

WEIGHTS_FILE = Path(__file__).parents[2] / "data" / "weights.json"
#: For each feature or clue, its weight for each group of outcomes, in hundredths.
Rows = dict[str, dict[str, int]]
#: The row with this and a name has, for other meanings, the share of their columns that the name is true of too.
ALSO = "it is also"

#: The features that start so make sense to a user.
_TOLD = ("it ", "its form", "values ", "numbers ", "each record", "the page", "the heading", "a tooltip")
_HALF = 1 << 15


@cache
def groups_of(outcome: str, setting: tuple[str, str]) -> tuple[str, ...]:
    """The groups that an outcome is in. A weight for a wide group is learned from many columns."""
    page, form = setting
    if outcome == OTHER:
        return "kept", f"kept in {page}", f"kept {form}", OTHER, f"{OTHER} in {page}"
    return "kept", f"kept in {page}", f"kept {form}", "named", f"any {VOCABULARY[outcome].family}", outcome


class Weights:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._places = {group: place for place, group in enumerate(sorted(set().union(*rows.values())))}
        self._zero = sum(_HALF << 16 * place for place in self._places.values())
        self._packed = cache(self._pack)
        self._of_clues = lru_cache(maxsize=16384)(self._weigh_clues)

    def scores(self, observation: Observation) -> dict[str, float]:
        """Each outcome's log odds against leaving the column out."""
        total = sum(map(self._packed, filter(self._rows.__contains__, observation.features)), self._zero)
        sums = struct.unpack(f"<{len(self._places)}H", total.to_bytes(2 * len(self._places), "little"))
        scores = {}
        for outcome, clues in observation.outcomes.items():
            score, places = self._of_clues(outcome, observation.setting, *clues)
            scores[outcome] = (score + sum(map(sums.__getitem__, places))) / 100
        return scores

    def _pack(self, feature: str) -> int:
        """A row as one integer with 16 bits for each group, so that one addition adds a whole row."""
        return sum(weight << 16 * self._places[group] for group, weight in self._rows[feature].items())

    def _weigh_clues(self, outcome: str, setting: tuple[str, str], *clues: str) -> tuple[int, list[int]]:
        """The part of a score that does not depend on features, and the places of the sums that make up the rest."""
        groups = groups_of(outcome, setting)
        places = [self._places[group] for group in groups if group in self._places]
        return sum(self._weight(clue, groups) for clue in clues) - _HALF * len(places), places

    def _weight(self, statement: str, groups: tuple[str, ...]) -> int:
        row = self._rows.get(statement, {})
        return sum(row.get(group, 0) for group in groups)

    def truth(self, name: str, chances: dict[str, float]) -> float:
        """The probability that the name is true of a column. A town is also a `location`, for example."""
        also = self._rows.get(f"{ALSO} {name}", {})
        return chances[name] + sum(chances.get(meaning, 0) * share for meaning, share in also.items()) / 100

    def reasons(self, observation: Observation, outcome: str) -> list[str]:
        """What speaks most for the outcome, in words: the best clues, then the features that favour it."""
        clues = {clue: text for clue, text in observation.outcomes[outcome].items() if text}
        found = [describe(clue, clues[clue]) for clue in sorted(clues, key=lambda clue: -strength_of([clue]))]
        groups = groups_of(outcome, observation.setting)[-2:]
        features = {each: self._weight(each, groups) for each in observation.features if each.startswith(_TOLD)}
        best = [each for each in sorted(features, key=lambda each: -features[each]) if features[each] > 10]
        return [*list(dict.fromkeys(found))[:2], *best][:3] or ["it fits better than any other column"]


@cache
def fitted() -> Weights:
    return Weights(json.loads(WEIGHTS_FILE.read_bytes()))
