"""Turns a folder of saved sites and their labels into training examples. README.md describes the folder."""

from __future__ import annotations

import argparse
import json
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from scrapy.http import TextResponse
from scrapy.responsetypes import responsetypes

from scrapy_gi import induce
from scrapy_gi.fields import Column, Sample
from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.meaning.infer import layout_of
from scrapy_gi.fields.meaning.lexicon import suggestions
from scrapy_gi.fields.meaning.random_field import observe
from scrapy_gi.wrapper.draft import Draft
from training import written
from training.labels import ANYWHERE, Example, Want, bare, cell_text, holds, likeness, save

EXAMPLES_FILE = Path(__file__).with_name("corpus.json.gz")
WRITTEN_FILE = Path(__file__).with_name("written.json.gz")
#: How far apart in their lists a sample record and its labelled record may be.
REACH = 40

Record = dict[str, dict[str, Any]]


def saved_sites(corpus: Path) -> Iterator[tuple[dict[str, Any], list[TextResponse], list[Record]]]:
    """Each site's description, up to three of its pages but not its last, and its labelled records."""
    for path in sorted(corpus.glob("*/site.json")):
        site, gold = json.loads(path.read_bytes()), json.loads(path.with_name("gold.json").read_bytes())
        content_type = site.get("content_type", "text/html")
        pages = [
            responsetypes.from_content_type(content_type)(
                page["url"],
                body=path.with_name(page["file"]).read_bytes(),
                encoding=page["encoding"],
                headers={"Content-Type": content_type},
            )
            for page in site["pages"][: max(1, min(3, len(site["pages"]) - 1))]
        ]
        if site["kind"] != "none":
            yield site, pages, [record for page in site["pages"] for record in gold[page["file"]]["records"]]


def sample_of(site: dict[str, Any], pages: list[TextResponse]) -> Sample | None:
    """The columns that the inducer finds in the pages."""
    with patch.object(Draft, "wrapper", autospec=True, side_effect=Draft.wrapper) as finish:
        induce(pages, kind="detail" if site["kind"] == "detail" else "auto")
    return finish.call_args[0][0].sample if finish.called else None


def examples_of(site: dict[str, Any], sample: Sample, records: list[Record]) -> Iterator[Example]:
    """The site as it is, and as it would be if its class names meant nothing."""
    rows = _paired(sample, records)
    variants = [sample, replace(sample, columns=list(map(_scrambled, sample.columns)))]
    for variant in variants[: 1 + bool(site["id"] and "columns" in site)] if rows else ():
        layout = layout_of(variant)
        listed = site.get("columns") or [
            {"names": [name, *suggestions(name)], "field": name} for name in site["fields"]
        ]
        wants = [_want(entry, layout.candidates, rows, records) for entry in listed]
        example = Example(site["id"], observe(layout), [want for want in wants if want.holders])
        if "columns" not in site:
            held = {place for want in wants for place in want.holders}
            example.unknown = [place for place in range(len(layout.candidates)) if place not in held]
        yield example


def _scrambled(column: Column) -> Column:
    names = tuple(tuple(f"css-{zlib.crc32(name.encode())}" for name in each) for each in column.names)
    return replace(column, names=names, parts=list(map(_scrambled, column.parts)))


def _paired(sample: Sample, records: list[Record]) -> dict[int, int]:
    """For each of the sample's records, the number of the labelled record that shares most values with it."""
    if sample.kind == "detail":
        return {row: row for row in range(min(len(sample.page_urls), len(records)))}
    theirs = [{bare(cell_text(cell)) for cell in record.values()} for record in records]
    scores = []
    for row in range(len(sample.page_urls)):
        ours = {bare(column.values[row]) for column in sample.columns if column.values[row]}
        near = range(max(0, row - REACH), min(len(records), row + REACH))
        scores += [(-len(ours & theirs[number]), abs(number - row), row, number) for number in near]
    rows: dict[int, int] = {}
    taken = set()
    for shared, _, row, number in sorted(scores):
        if shared and row not in rows and number not in taken:
            rows[row] = number
            taken.add(number)
    return rows


def _want(entry: dict[str, Any], candidates: list[Candidate], rows: dict[int, int], records: list[Record]) -> Want:
    """The columns that hold the entry's values best. If only its presence is known, any column may."""
    if "field" in entry:
        cells = {row: records[n][entry["field"]] for row, n in rows.items() if entry["field"] in records[n]}
        texts = {bare(cell_text(record[entry["field"]])) for record in records if entry["field"] in record}
        label = (_common_start(texts), _common_start({text[::-1] for text in texts})[::-1])
        fits = [_fit(each, cells, rows, label if len(texts) > 1 else ("", "")) for each in candidates]
    elif "cells" in entry:
        shown = {row: entry["cells"][str(n)] for row, n in rows.items() if str(n) in entry["cells"]}
        fits = [_resemblance(each, shown) for each in candidates]
    else:
        return Want(entry["names"], ANYWHERE, required=False)
    best = max(fits, default=0)
    holders = [place for place, fit in enumerate(fits) if fit >= max(0.4, best - 0.01)]
    return Want(entry["names"], holders, required="field" in entry and not entry.get("optional"))


def _common_start(texts: set[str]) -> str:
    letters = zip(*texts, strict=False)
    return "".join(same[0] for same in takewhile(lambda same: len(set(same)) == 1, letters))


def _fit(candidate: Candidate, cells: dict[int, dict[str, Any]], rows: dict[int, int], label: tuple[str, str]) -> float:
    """The F1 of the candidate's values against the labelled cells."""
    last = max(candidate.items) if len(candidate.rows) > len(candidate.items) else len(candidate.values)
    filled, due = [row for row in candidate.items if row in rows], sum(row <= last for row in cells)
    right = sum(holds(candidate, row, cells[row], label) for row in filled if row in cells)
    return 2 * right / (len(filled) + due) if right else 0


def _resemblance(candidate: Candidate, shown: dict[int, str]) -> float:
    last = max(candidate.items) if len(candidate.rows) > len(candidate.items) else len(candidate.values)
    alike = [likeness(candidate, row, text) for row, text in shown.items() if row <= last]
    return fmean(alike) - 0.02 * bool(candidate.members) if alike and fmean(map(bool, alike)) >= 0.6 else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="without it, only the written examples are made")
    corpus = parser.parse_args().corpus
    for path, sites in {
        WRITTEN_FILE: written.sites(),
        **({EXAMPLES_FILE: saved_sites(corpus)} if corpus else {}),
    }.items():
        examples: list[Example] = []
        for site, pages, records in sites:
            if sample := sample_of(site, pages):
                examples += examples_of(site, sample, records)
        save(examples, path)
        print(f"{path.name}: {len(examples)} examples, {sum(len(each.columns) for each in examples)} columns")


if __name__ == "__main__":
    main()
