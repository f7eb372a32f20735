"""Fits the weights to the examples by stochastic gradient descent on the model's likelihood."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from scrapy_gi.fields.meaning.random_field import WEIGHTS_FILE, Table, Weights, groups_of, probabilities
from scrapy_gi.fields.meaning.vocabulary import OTHER, VOCABULARY
from training.corpus import EXAMPLES_FILE, WRITTEN_FILE
from training.labels import ANYWHERE, FOLDS, Example, fold_of, load

EPOCHS, BATCH, RATE = 6, 6, 0.15
#: The penalty on a weight's square, for a wide group, a family and one meaning. Clues carry over to other sites best,
#: and whether a text is one value hardly depends on its meaning.
RIDGE = {"clue": (0.3, 4, 6), "feature": (8, 8, 10), "structure": (1.5, 30, 60)}
#: That penalty eases for weights beyond this size, so that a rare feature can still be decisive.
TAIL = 0.7
#: The penalty on a weight's size, which leaves most weights at zero.
LASSO = 0.2
#: The share of the features that each step hides.
DROPOUT = 0.1
#: How much an example counts. The labels of detail pages leave out many true facts.
WEIGHTS = {"list": 1, "detail": 0.6, "data": 1}
WRITTEN_WEIGHT = 0.5
#: When a person would accept several names, the first counts as this much likelier, in log odds.
FIRST_NAME = 2.0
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
        self.options = [(place, name) for place, column in enumerate(columns) for name in column.outcomes]
        self.places = np.array([place for place, _ in self.options])
        self.groups = np.array(
            [[groups[g] for g in _padded(groups_of(n, columns[p].setting))] for p, n in self.options]
        )
        own = Index()
        cells = [(place, own[statements[f]]) for place, column in enumerate(columns) for f in column.features]
        self.features = np.array(list(own))
        self.present = np.zeros((len(columns), len(own)), np.float32)
        self.present[tuple(np.array(cells).T)] = 1
        clues = [(at, statements[clue]) for at, (p, n) in enumerate(self.options) for clue in columns[p].outcomes[n]]
        self.clued, self.clues = np.array(clues, int).reshape(-1, 2).T

    def add_gradient(
        self, weights: np.ndarray, gradient: np.ndarray, random: np.random.Generator | None = None
    ) -> float:
        """Adds the gradient of the example's loss, and returns the squared error of its probabilities."""
        columns, cells = self.example.columns, (self.places[:, None], self.groups)
        clue_cells = self.clues[:, None], self.groups[self.clued]
        present = self.present
        if random:
            present = present * (random.random(present.shape, np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)
        totals = present @ weights[self.features]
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
        loss = float(error @ error)
        error *= WEIGHTS[columns[0].setting[0]] if self.example.site else WRITTEN_WEIGHT
        totals[:] = 0
        np.add.at(totals, cells, error[:, None])
        gradient[self.features] += present.T @ totals
        np.add.at(gradient, clue_cells, error[self.clued, None])
        return loss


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
        is_located = want.holders != ANYWHERE
        for place in want.holders if is_located else range(len(scores)):
            for name, score in scores[place].items():
                is_plausible = is_located or (name != OTHER and score > -2)
                if is_plausible and name in (*names, OTHER):
                    merit = is_located, name in names, want.required, score + FIRST_NAME * (name == names[0])
                    yield merit, number, place, name


class Trainer:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.statements, self.groups = Index(), Index({"": 0})
        self.encoded = [Encoded(each, self.statements, self.groups) for each in examples if each.columns]
        clues = set(np.concatenate([each.clues for each in self.encoded]).tolist())
        kinds = [
            "clue" if at in clues else "structure" if str(each).startswith("as a ") else "feature"
            for each, at in self.statements.items()
        ]
        levels = [2 if group in VOCABULARY else int(str(group).startswith("any ")) for group in self.groups]
        self.ridge = np.array([RIDGE[kind] for kind in kinds], np.float32)[:, levels]

    def fit(self, fold: int | None = None) -> np.ndarray:
        """AdaGrad with a proximal step for the penalties, on all the sites outside the fold."""
        encoded = [each for each in self.encoded if fold is None or fold_of(each.example.site) != fold]
        weights = np.zeros((len(self.statements), len(self.groups)), np.float32)
        squares, mean, steps = np.full_like(weights, 1.0), np.zeros_like(weights), 0
        random, share = np.random.default_rng(0), BATCH / len(encoded)
        for epoch in range(EPOCHS):
            order = random.permutation(len(encoded))
            for start in range(0, len(order), BATCH):
                gradient = np.zeros_like(weights)
                for at in order[start : start + BATCH]:
                    encoded[at].add_gradient(weights, gradient, random)
                gradient[:, 0] = 0
                squares += gradient**2
                rates = RATE / np.sqrt(squares)
                weights -= rates * gradient
                shrunk = np.maximum(np.abs(weights) - rates * share * LASSO, 0)
                weights = np.copysign(shrunk, weights) / (1 + rates * share * self.ridge / (1 + (weights / TAIL) ** 2))
                if 2 * epoch >= EPOCHS:
                    mean += weights
                    steps += 1
        return mean / steps

    def table(self, weights: np.ndarray) -> Weights:
        statements, groups = list(map(str, self.statements)), list(map(str, self.groups))
        table: Weights = {}
        for row, column in np.argwhere(np.abs(weights) >= LEAST_WEIGHT):
            table.setdefault(statements[row], {})[groups[column]] = round(float(weights[row, column]), 2)
        return table


def all_examples() -> list[Example]:
    return load(EXAMPLES_FILE) + load(WRITTEN_FILE)


def write(weights: Weights, path: Path) -> None:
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
        write(trainer.table(trainer.fit()), WEIGHTS_FILE)
        return
    folder.mkdir(exist_ok=True)
    for fold in range(FOLDS):
        write(trainer.table(trainer.fit(fold)), folder / f"{fold}.json")


if __name__ == "__main__":
    main()
