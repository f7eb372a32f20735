"""Fits the weights to the examples by stochastic gradient descent on the model's likelihood."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from scrapy_gi.fields.meaning.random_field import Table, probabilities
from scrapy_gi.fields.meaning.vocabulary import OTHER, VOCABULARY
from scrapy_gi.fields.meaning.weights import ALSO, WEIGHTS_FILE, Rows, groups_of
from training.corpus import EXAMPLES, WRITTEN_FILE
from training.labels import FOLDS, Example, fold_of, is_word, is_written, load

#: The weights are the mean of several runs, which evens out the chance in each.
RUNS, EPOCHS, RATE = 3, 4, 0.15
#: The penalty on a weight's square, for a wide group, a family and one meaning. Clues carry over to other sites best,
#: and whether a text is one value hardly depends on its meaning.
RIDGE = {"clue": (0.3, 4, 6), "feature": (8, 8, 10), "structure": (1.5, 30, 60), "word": (4, 4, 4)}
#: That penalty eases for weights beyond this size, so that a rare feature can still be decisive.
TAIL = 0.7
#: The penalty on a weight's size, which leaves most weights at zero.
LASSO = 0.2
#: The share of the features that each step hides.
DROPOUT = 0.1
#: How much an example counts. The labels of detail pages leave out many true facts.
WEIGHTS = {"list": 1, "detail": 0.8, "data": 1}
WRITTEN_WEIGHT = 0.45
#: These files each have a hundred sites of one kind, which would outweigh all other kinds.
FILE_WEIGHTS = {"news.json.gz": 0.4, "recipes.json.gz": 0.4}
#: When a person would accept several names, the first counts as this much likelier, in log odds.
FIRST_NAME = 0.7
#: The log odds against a column that holds none of a value, beside one that holds all of it.
MISFIT = 25
#: Smaller weights are not saved.
LEAST_WEIGHT = 0.04


class Index(dict[object, int]):
    """Numbers its keys as they come."""

    def __missing__(self, key: object) -> int:
        self[key] = len(self)
        return self[key]


class Encoded:
    """An example as arrays. An option is one outcome of one column."""

    def __init__(self, example: Example, statements: Index, groups: Index) -> None:
        self.example = example
        columns = example.columns
        self.importance = WEIGHTS[columns[0].setting[0]] * (WRITTEN_WEIGHT if is_written(example.site) else 1)
        self.importance *= example.weight
        self.options = [(place, name) for place, column in enumerate(columns) for name in column.outcomes]
        self.places = np.array([place for place, _ in self.options])
        self.groups = np.array(
            [[groups[g] for g in _padded(groups_of(n, columns[p].setting))] for p, n in self.options]
        )
        own = Index()
        cells = [(place, own[statements[f]]) for place, column in enumerate(columns) for f in column.features]
        clues = [(at, own[statements[c]]) for at, (p, n) in enumerate(self.options) for c in columns[p].outcomes[n]]
        #: The rows of the weights that this example uses.
        self.rows = np.array(list(own))
        self.present = np.zeros((len(columns), len(own)), np.float32)
        self.present[tuple(np.array(cells).T)] = 1
        self.clued, self.clues = np.array(clues, int).reshape(-1, 2).T

    def gradient(self, weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The gradient of the example's loss, for its own rows of the weights."""
        columns, cells = self.example.columns, (self.places[:, None], self.groups)
        clue_cells = self.clues[:, None], self.groups[self.clued]
        present = self.present * (random.random(self.present.shape, np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)
        totals = present @ weights
        flat = totals[cells].sum(1) + np.bincount(self.clued, weights[clue_cells].sum(1), len(self.options))
        scores: Table = [{} for _ in columns]
        for (place, name), score in zip(self.options, flat.tolist(), strict=True):
            scores[place][name] = score
        chances = probabilities(scores, [column.whole for column in columns])
        truth = likeliest_truth(self.example, scores)
        error = np.array([chances[p].get(name, 0) - (truth.get(p) == name) for p, name in self.options], np.float32)
        if self.example.unknown:
            # Of a column with no label, it is known only that it lacks the meanings that other columns have.
            is_open = [name == OTHER or name not in truth.values() for _, name in self.options]
            error[np.isin(self.places, self.example.unknown) & is_open] = 0
        error *= self.importance
        gradient = present.T @ _summed(totals.shape, cells, error) + _summed(
            weights.shape, clue_cells, error[self.clued]
        )
        gradient[:, 0] = 0
        return gradient


def _summed(shape: tuple[int, ...], cells: tuple[np.ndarray, np.ndarray], values: np.ndarray) -> np.ndarray:
    """A matrix in which each value has been added to each of its cells."""
    places = cells[0] * shape[1] + cells[1]
    sums = np.bincount(places.ravel(), np.repeat(values, places.shape[1]), shape[0] * shape[1])
    return sums.astype(np.float32).reshape(shape)


def _padded(groups: tuple[str, ...]) -> tuple[str, ...]:
    """Group 0 has no weights, and makes all outcomes' lists of groups equally long."""
    return (*groups, *[""] * (6 - len(groups)))


def likeliest_truth(example: Example, scores: Table) -> dict[int, str]:
    """Labels allow several columns and names for a value. This is the choice that the model likes best."""
    truth: dict[int, str] = {}
    met, split = set(), set()
    for *_, number, place, name in sorted(_choices(example, scores), reverse=True):
        wholes, whole = [], example.columns[place].whole
        while whole is not None:
            wholes.append(whole)
            whole = example.columns[whole].whole
        is_free = place not in split and truth.keys().isdisjoint((place, *wholes))
        if is_free and number not in met and (name == OTHER or name not in truth.values()):
            truth[place] = name
            met.add(number)
            split.update(wholes)
    return truth


def _choices(example: Example, scores: Table) -> Iterator[tuple[tuple[bool, bool, bool, float], int, int, str]]:
    """Each way to meet each want, as its merit, the want's number, a column's place and an outcome."""
    for number, want in enumerate(example.wants):
        names = [name for name in want.names if name in VOCABULARY]
        names = names if want.names[0] in VOCABULARY else [OTHER, *names]
        for place, fit in want.holders.items():
            for name in scores[place].keys() & {*names, OTHER}:
                score = scores[place][name]
                if fit or (name != OTHER and score > -2):
                    score += FIRST_NAME * (name == names[0]) + MISFIT * fit
                    yield (fit > 0, name in names, want.required, score), number, place, name


class Trainer:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.statements, self.groups = Index(), Index({"": 0})
        self.encoded = [Encoded(each, self.statements, self.groups) for each in examples if each.columns]
        clues = set(np.concatenate([each.rows[each.clues] for each in self.encoded]).tolist())
        kinds = ["clue" if at in clues else _kind_of(str(each)) for each, at in self.statements.items()]
        levels = [2 if group in VOCABULARY else int(str(group).startswith("any ")) for group in self.groups]
        self.ridge = np.array([RIDGE[kind] for kind in kinds], np.float32)[:, levels]

    def fit(self, fold: int | None = None) -> Rows:
        """The weights for the written sites and the real ones outside the fold."""
        encoded = [each for each in self.encoded if is_written(site := each.example.site) or fold_of(site) != fold]
        weights = np.mean([self._descend(encoded, seed) for seed in range(RUNS)], axis=0)
        return self._table(weights) | _overlaps([each.example for each in encoded])

    def _descend(self, encoded: list[Encoded], seed: int) -> np.ndarray:
        """AdaGrad, with a proximal step for the penalties."""
        weights = np.zeros((len(self.statements), len(self.groups)), np.float32)
        squares, mean, steps = np.ones_like(weights), np.zeros_like(weights), 0
        # Each example that uses a row takes its share of that row's penalty.
        uses = np.bincount(np.concatenate([each.rows for each in encoded])).astype(np.float32)[:, None]
        random = np.random.default_rng(seed)
        for epoch in range(EPOCHS):
            for step, at in enumerate(random.permutation(len(encoded))):
                rows = encoded[at].rows
                own = weights[rows]
                gradient = encoded[at].gradient(own, random)
                squares[rows] = square = squares[rows] + gradient**2
                rates = RATE / np.sqrt(square)
                own -= rates * gradient
                rates /= uses[rows]
                shrunk = np.maximum(np.abs(own) - rates * LASSO, 0)
                weights[rows] = np.copysign(shrunk, own) / (1 + rates * self.ridge[rows] / (1 + (own / TAIL) ** 2))
                if 2 * epoch >= EPOCHS and step % 20 == 0:
                    mean += weights
                    steps += 1
        return mean / steps

    def _table(self, weights: np.ndarray) -> Rows:
        statements, groups = list(map(str, self.statements)), list(map(str, self.groups))
        table: Rows = {}
        for row, column in np.argwhere(np.abs(weights) >= LEAST_WEIGHT):
            table.setdefault(statements[row], {})[groups[column]] = round(100 * float(weights[row, column]))
        return table


def _overlaps(examples: list[Example]) -> Rows:
    """How often a person who accepts one name accepts another too."""
    wants = {(each.site, tuple(want.names)) for each in examples for want in each.wants}
    pairs = Counter(pair for _, names in wants for pair in product(VOCABULARY.keys() & names, repeat=2))
    table: Rows = {}
    for (name, other), count in pairs.items():
        if name != other and count > 2 and (share := count / (pairs[other, other] + 2)) >= LEAST_WEIGHT:
            table.setdefault(f"{ALSO} {name}", {})[other] = round(100 * share)
    return table


def _kind_of(feature: str) -> str:
    return "word" if is_word(feature) else "structure" if feature.startswith("as a ") else "feature"


def all_examples() -> list[Example]:
    paths = sorted({*EXAMPLES.glob("*.json.gz"), WRITTEN_FILE})
    return [replace(each, weight=FILE_WEIGHTS.get(path.name, 1)) for path in paths for each in load(path)]


def write(weights: Rows, path: Path) -> None:
    """One line for each feature, so that a refit has a readable diff."""
    lines = (
        json.dumps({key: dict(sorted(row.items()))}, ensure_ascii=False, separators=(",", ":"))
        for key, row in sorted(weights.items())
    )
    path.write_text("{\n" + ",\n".join(line[1:-1] for line in lines) + "\n}\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=Path, help="write each fold's weights to this folder, for training.held_out")
    folder = parser.parse_args().folds
    trainer = Trainer(all_examples())
    if folder is None:
        write(trainer.fit(), WEIGHTS_FILE)
        return
    folder.mkdir(exist_ok=True)
    for fold in range(FOLDS):
        write(trainer.fit(fold), folder / f"{fold}.json")


if __name__ == "__main__":
    main()
