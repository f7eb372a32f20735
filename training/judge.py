"""Fits the weights of the judge that tells lists, detail pages and nothing apart. See docs/records.md."""

from __future__ import annotations

import argparse
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scrapy.http import HtmlResponse, TextResponse

from scrapy_gi.template.records import judge
from scrapy_gi.wrapper.draft import Pages
from scrapy_gi.wrapper.induce import judge_of

EXAMPLES_FILE = Path(__file__).with_name("judge.json.gz")
KINDS = ("list", "detail", "none")
#: The weights that a person would guess. The fit is drawn towards them, and no weight may change its sign.
GUESSES = json.loads(Path(__file__).with_name("judge_guesses.json").read_text())
_PULL = 1.5
_STEPS, _STEP_SIZE = 700, 0.04
_FOLDS = 5
_SHORT_LIST = 4

Vector = NDArray[np.float64]


@dataclass
class Example:
    site: str
    kind: str
    pages: int
    importance: float
    #: The evidence for the pages' best list, which is empty if they have none, and for their subject.
    for_list: dict[str, float]
    for_detail: dict[str, float]


def examples_in(corpus: Path) -> Iterator[Example]:
    for path in sorted(corpus.glob("*/site.json")):
        site = json.loads(path.read_bytes())
        if site["kind"] in KINDS:
            pages = [
                HtmlResponse(page["url"], body=path.with_name(page["file"]).read_bytes(), encoding=page["encoding"])
                for page in site["pages"]
            ]
            yield from _examples_of(site, pages)


def _examples_of(site: dict[str, Any], pages: Sequence[TextResponse]) -> Iterator[Example]:
    """The site's first pages, its last pages, single pages, and a list's page with few records or none."""
    name, kind = site.get("group", site["id"]), site["kind"]
    importance = 1 if kind == "detail" else 2  # To take a list for a detail page loses most.
    first = pages[: max(1, min(3, len(pages) - 1))]
    yield _example(name, kind, 2 * importance, first)
    if kind == "detail" and len(pages) > 3:
        yield _example(name, kind, importance, pages[-3:])
    for page in dict.fromkeys([*pages[len(first) == 1 : 2], *pages[len(first) :][-1:]]):
        yield _example(name, kind, importance, [page])
    if kind == "list" and "record" in site and not {"multi-sibling", "flat"} & set(site.get("traits", ())):
        yield _example(name, kind, 0.6, [_cut(pages[0], site["record"], _SHORT_LIST)], is_whole=False)
        yield _example(name, "none", 0.3, [_cut(pages[0], site["record"], 0)], is_whole=False)
        yield _example(name, "none", 0.3, [_cut(pages[0], site["record"], 1)], is_whole=False)


def _cut(page: TextResponse, record: str, kept: int) -> TextResponse:
    """The page with only its first records."""
    copy = page.replace()
    for node in copy.xpath(record)[kept:]:
        node.root.drop_tree()
    return HtmlResponse(page.url, body=copy.selector.get(), encoding="utf-8")


def _example(site: str, kind: str, importance: float, sample: Sequence[TextResponse], is_whole: bool = True) -> Example:
    with Pages.of(list(sample)) as pages:
        found = judge_of(pages)
        found.is_paged &= is_whole  # A list as short as a cut one would have no pager.
        evidence = found.list_evidence(found.best_list) if found.best_list else {}, found.detail_evidence()
    for_list, for_detail = ({name: round(float(x), 3) for name, x in each.items() if x} for each in evidence)
    return Example(site, kind, len(sample), importance, for_list, for_detail)


class Regression:
    """A softmax over the list's sum, the subject's sum and 0. The weights of both tables are one vector."""

    def __init__(self, examples: Sequence[Example]) -> None:
        tables = {"list": judge.LIST_WEIGHTS, "detail": judge.DETAIL_WEIGHTS}
        self.names = [(kind, name) for kind, table in tables.items() for name in table]
        rows = ({"list": each.for_list, "detail": each.for_detail} for each in examples)
        self._evidence = np.array([[row[kind].get(n, n == "prior") for kind, n in self.names] for row in rows], float)
        self._tables = np.array([[kind == each for each in KINDS] for kind, _ in self.names])
        self._has_list = np.array([bool(each.for_list) for each in examples])
        self._truth = np.array([[each.kind == kind for kind in KINDS] for each in examples])
        # No weights could mend a list that was never found.
        self._importance = np.array([e.importance * (e.kind != "list" or bool(e.for_list)) for e in examples])

    def probabilities(self, weights: Vector) -> Vector:
        odds: Vector = np.exp(self._evidence @ (self._tables * weights[:, None]))
        odds[:, 0] *= self._has_list
        return odds / odds.sum(axis=1, keepdims=True)

    def fit(self, is_used: NDArray[np.bool_]) -> Vector:
        """Gradient descent with Adam's step sizes."""
        guesses = np.array([GUESSES[kind][name] for kind, name in self.names], float)
        pull = np.array([_PULL * (name != "prior") for _, name in self.names])
        weights, mean, square = guesses.copy(), np.zeros_like(guesses), np.zeros_like(guesses)
        for _ in range(_STEPS):
            errors = (self.probabilities(weights) - self._truth) * (self._importance * is_used)[:, None]
            gradient = (self._evidence.T @ errors * self._tables).sum(axis=1) + pull * (weights - guesses)
            mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
            weights -= _STEP_SIZE * mean / (np.sqrt(square) + 1e-6)
            weights[(weights * guesses < 0) & (pull > 0)] = 0
        return weights


def fitted(examples: Sequence[Example]) -> dict[tuple[str, str], float]:
    regression = Regression(examples)
    weights = regression.fit(np.ones(len(examples), bool))
    return {name: round(float(weight), 1) + 0.0 for name, weight in zip(regression.names, weights, strict=True)}


def cross_validate(examples: Sequence[Example]) -> None:
    """Prints the likeliest kind of each sample, by weights that never saw its site."""
    regression, likeliest = Regression(examples), np.zeros(len(examples), int)
    folds = np.array([zlib.crc32(each.site.encode()) % _FOLDS for each in examples])
    for fold in range(_FOLDS):
        likeliest[folds == fold] = regression.probabilities(regression.fit(folds != fold)).argmax(axis=1)[folds == fold]
    counts = Counter((each.kind, each.pages > 1, KINDS[at]) for each, at in zip(examples, likeliest, strict=True))
    for kind, is_several in sorted({key[:2] for key in counts}):
        print(kind, "pages" if is_several else "page", {each: counts[kind, is_several, each] for each in KINDS})


def write(weights: dict[tuple[str, str], float]) -> None:
    """The weights stand in the judge's source, each beside its reason."""
    path = Path(judge.__file__)
    source = path.read_text()
    for (kind, name), weight in weights.items():
        entry = rf'(?s)({kind.upper()}_WEIGHTS = .*?    "{name}": )-?[\d.]+'
        source = re.sub(entry, rf"\g<1>{weight}", source, count=1)
    path.write_text(source)


def saved_examples() -> list[Example]:
    return [Example(**each) for each in json.loads(gzip.decompress(EXAMPLES_FILE.read_bytes()))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path, help="make the examples again from these folders")
    if corpora := parser.parse_args().corpora:
        made = [asdict(each) for corpus in corpora for each in examples_in(corpus)]
        EXAMPLES_FILE.write_bytes(gzip.compress(json.dumps(made).encode(), mtime=0))
    examples = saved_examples()
    cross_validate(examples)
    write(fitted(examples))


if __name__ == "__main__":
    main()
