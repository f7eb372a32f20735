"""The numbers and dates in a line of facts: "3 rooms · 80 m²" also gives `rooms` and `area`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from scrapy_gi.fields.column import Column
from scrapy_gi.fields.field import Format
from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.values.dates import read_date
from scrapy_gi.fields.values.fillers import piece_of
from scrapy_gi.fields.values.formats import DIGIT, SEPARATORS, stems
from scrapy_gi.fields.values.numbers import read_amount

#: How many of a column's lines are searched for facts, and the share of them that a fact must be in.
LINES_READ = 10
RECURRING = 0.5
LONGEST_LINE = 250
LONGEST_FACT = 40


def pieces_of(line: Candidate) -> Iterator[Candidate]:
    """A candidate for each typed fact that most of the column's texts hold."""
    if line.kind != "text" or line.type != "text" or line.length > LONGEST_LINE or line.unseen or len(line.rows) < 2:
        return
    some = [text for text in line.distinct[:LINES_READ] if DIGIT.search(text)]
    needed = RECURRING * min(LINES_READ, len(line.distinct))
    separator = next((mark for mark in SEPARATORS[:-1] if sum(mark in text for text in some) >= needed), "")
    if not separator:
        return
    marks = Counter(mark for text in some for mark in dict.fromkeys(_marks(text.split(separator))))
    for piece, count in marks.items():
        if count < max(needed, min(2, len(line.distinct))):
            continue
        values = [text and piece_of(text, separator, piece) for text in line.values]
        fact = Candidate([Column(line.column.slot, "text", values)], values, line.site, [])
        if (
            any(values)
            and fact.fill > 0.3 * line.fill
            and fact.type in (("date",) if isinstance(piece, int) else ("number", "money"))
        ):
            fact.format = replace(fact.format, separator=separator, piece=piece)
            fact.line = line
            fact.columns += [Column(column.slot, "text", values) for column in line.columns[1:]]
            yield fact


def first_link(links: Candidate) -> Candidate:
    """Of a record's list of links, the first, which may be its own."""
    values = [urls and urls[0] for urls in links.values]
    first = Candidate([replace(links.column, kind="link")], values, links.site, links.shares, line=links)
    first.format = Format("list", piece=0)
    return first


def _marks(facts: list[str]) -> Iterator[str | int]:
    """For each fact that is a quantity, the unit or word that tells it; for a date, its place."""
    for at, fact in enumerate(facts):
        if len(fact) > LONGEST_FACT or not DIGIT.search(fact):
            continue
        if read_date(fact):
            yield -1 if at == len(facts) - 1 else at
        elif (amount := read_amount(fact)) and not amount.frame.crowded:
            frame = amount.frame
            stem = max(stems(frame.wording.split()), key=len, default="")
            start = fact.lower().find(stem)
            if mark := fact[start : start + len(stem)] if len(stem) > 1 else frame.unit or frame.currency:
                yield mark
