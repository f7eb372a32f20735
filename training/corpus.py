"""Turns a folder of saved sites and their labels into training examples. README.md describes the folder."""

from __future__ import annotations

import argparse
import json
import zlib
from collections.abc import Iterable, Iterator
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
from scrapy_gi.fields.meaning.layout import Layout
from scrapy_gi.fields.meaning.lexicon import readings, suggestions
from scrapy_gi.fields.meaning.observation import observe
from scrapy_gi.fields.meaning.vocabulary import FIRST, OTHER, VOCABULARY
from scrapy_gi.wrapper.draft import Draft
from training import written
from training.labels import Example, Want, bare, cell_text, common_words, holds, is_written, likeness, save

EXAMPLES = Path(__file__).with_name("examples")
WRITTEN_FILE = EXAMPLES / "written.json.gz"
#: How far apart in their lists a sample record and its labelled record may be.
REACH = 40
#: A column holds a wanted value if it fits this well, and nearly as well as the best.
LEAST_FIT, NEARLY = 0.4, 0.75

_FOUND_ANYWAY = ("name", "image", "description", "summary", "category")

Record = dict[str, dict[str, Any]]


def saved_sites(corpus: Path) -> Iterator[written.Site]:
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


def examples_of(sites: Iterable[written.Site]) -> list[Example]:
    samples = ((site, sample_of(site, pages), records) for site, pages, records in sites)
    layouts = ((site, each) for site, sample, records in samples if sample for each in labelled(site, sample, records))
    return [example_of(site, *each) for site, each in layouts]


def labelled(site: dict[str, Any], sample: Sample, records: list[Record]) -> Iterator[tuple[Layout, list[Want]]]:
    """The site as it is. A real one comes again as it would be if its markup named nothing."""
    rows = _paired(sample, records)
    listed = site.get("columns") or [{"names": [name, *suggestions(name)], "field": name} for name in site["fields"]]
    variants = [sample, replace(sample, columns=list(map(_scrambled, sample.columns)), linked_data=[])]
    stated = None
    for variant in variants[: 1 + ("columns" in site and not is_written(site["id"]))] if rows else ():
        layout = layout_of(variant)
        stated = dict(_stated_meanings(layout)) if stated is None else stated
        wants = [_want(entry, layout.candidates, rows, records) for entry in listed]
        yield layout, wants + list(_stated_wants(stated, layout, wants) if "columns" in site else ())


def _stated_meanings(layout: Layout) -> Iterator[tuple[str, int]]:
    """The meanings that the pages' schema.org data gives to values that they show, each with its slot."""
    for each in (each for each in layout.shown if not (each.constant or each.line)):
        key = each.column.itemprop or layout.described.get(each.first, "")
        names = [name for name, how in readings(key).items() if how == "is" and name != OTHER]
        if len(names) == 1 and names[0] not in FIRST and each.form in VOCABULARY[names[0]].forms:
            yield names[0], each.column.slot


def _stated_wants(stated: dict[str, int], layout: Layout, wants: list[Want]) -> Iterator[Want]:
    """Further labels from those meanings, for the columns and names that have none."""
    for name, slot in stated.items():
        places = [place for place, each in enumerate(layout.candidates) if each is layout.by_slot.get(slot)]
        if places and not any(name in want.names or want.holders.get(places[0]) for want in wants):
            yield Want([name], {places[0]: 1.0}, required=False)


def example_of(site: dict[str, Any], layout: Layout, wants: list[Want]) -> Example:
    example = Example(site["id"], observe(layout), [want for want in wants if want.holders])
    if "columns" not in site:
        held = {place for want in wants for place in want.holders}
        example.unknown = [place for place in range(len(layout.candidates)) if place not in held]
    return example


def _scrambled(column: Column) -> Column:
    names = tuple(tuple(f"css-{zlib.crc32(name.encode())}" for name in each) for each in column.names)
    # A detail page's heading, picture and main text are found without their properties.
    itemprop = column.itemprop if column.itemprop in _FOUND_ANYWAY or column.kind != "text" else ""
    return replace(column, names=names, itemprop=itemprop, parts=list(map(_scrambled, column.parts)))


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
        return Want(entry["names"], dict.fromkeys(range(len(candidates)), 0.0), required=False)
    names, best = entry["names"], max(fits, default=0)
    if best < LEAST_FIT and "field" in entry:
        # A text that holds the value among other things is worth keeping, though not under that name.
        names, fits = [OTHER], [_inclusion(each, cells) for each in candidates]
        best = max(fits, default=0)
    holders = {place: round(fit / best, 2) for place, fit in enumerate(fits) if fit >= max(LEAST_FIT, NEARLY * best)}
    return Want(names, holders, required="field" in entry and not entry.get("optional") and names != [OTHER])


def _common_start(texts: set[str]) -> str:
    letters = zip(*texts, strict=False)
    return "".join(same[0] for same in takewhile(lambda same: len(set(same)) == 1, letters))


def _fit(candidate: Candidate, cells: dict[int, dict[str, Any]], rows: dict[int, int], label: tuple[str, str]) -> float:
    """The F1 of the candidate's values against the labelled cells."""
    last = max(candidate.items) if len(candidate.rows) > len(candidate.items) else len(candidate.values)
    filled, due = [row for row in candidate.items if row in rows], sum(row <= last for row in cells)
    right = sum(holds(candidate, row, cells[row], label) for row in filled if row in cells)
    pairs = [(bare(candidate.values[row]), bare(cell_text(cells[row]))) for row in filled if row in cells]
    captions = [ours.replace(wanted, " ", 1) for ours, wanted in pairs if wanted and wanted in ours]
    if len(set(captions)) <= 1 + (len(captions) > 4) and candidate.kind == "text" and all(map(_is_short, captions)):
        right = max(right, 0.9 * len(captions))
    return 2 * right / (len(filled) + due) if right else 0


def _is_short(caption: str) -> bool:
    return len(caption) < 25


def _inclusion(candidate: Candidate, cells: dict[int, dict[str, Any]]) -> float:
    """Above 0 for a shown text that includes the labelled cells, and the higher the less else it has."""
    pairs = [(bare(candidate.values[row] or ""), bare(cell_text(cell))) for row, cell in cells.items()]
    shares = [len(wanted) / len(ours) for ours, wanted in pairs if len(wanted) > 1 and wanted in ours]
    is_shown = candidate.kind in ("text", "list", "group") and not (candidate.unseen or candidate.members)
    return LEAST_FIT + fmean(shares) if is_shown and len(shares) > 0.8 * len(pairs) and fmean(shares) > 0.1 else 0


def _resemblance(candidate: Candidate, shown: dict[int, str]) -> float:
    last = max(candidate.items) if len(candidate.rows) > len(candidate.items) else len(candidate.values)
    alike = [likeness(candidate, row, text) for row, text in shown.items() if row <= last]
    return fmean(alike) - 0.02 * bool(candidate.members) if alike and fmean(map(bool, alike)) >= 0.6 else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="*", help="with none, only the written examples are made")
    corpora = parser.parse_args().corpora
    examples = examples_of(written.sites())
    words = common_words(examples)
    save(examples, words, WRITTEN_FILE)
    for corpus in corpora:
        save(examples_of(saved_sites(corpus)), words, EXAMPLES / f"{corpus.resolve().name}.json.gz")


if __name__ == "__main__":
    main()
