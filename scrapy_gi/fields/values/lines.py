"""Taking a line of facts apart by its grammar. `pieces.py` infers that grammar."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from scrapy_gi.fields.field import Field, Filler, Format, Line, LinePart
from scrapy_gi.fields.values.dates import NUMERIC, read_date
from scrapy_gi.fields.values.frames import stems, unqualified
from scrapy_gi.fields.values.numbers import DIGIT, read_amount
from scrapy_gi.fields.values.page_context import PageContext, PageFiller
from scrapy_gi.fields.values.relative import is_relative
from scrapy_gi.wordlists import index, phrase

#: The marks that may separate facts. A comma inside a date is none, and neither is a space inside a number.
SEPARATOR_PATTERNS = {
    "|": r"[|｜]",
    "·": r"[·•∙●]",
    "-": r"(?<!\S)[-–—](?!\S)",
    ";": r"; ",
    "/": r" / ",
    "(": r"(?<!\S)\(|\)(?![^\s,;])",
    ",": r",(?<!\d:\d\d,)(?<!\b[A-Z][a-z][a-z],)(?<!day,) (?!\d{4}(?![\d.,]| ?[^\W\dap]{2})|\d\d?:\d\d)",
    "word number": r"(?<=[^\W\d]{2})(?<!ft) (?=[$€£]?\d)",
    "number word": r"(?<=\d) (?=[^\W\d][^\d:]*[:：])",
}
DATE = "date"
#: A longer fact is free text, and a longer text is not a line.
LONGEST_FACT = 48
LONGEST_LINE = 1000
#: The most words that say what a number counts.
_MOST_WORDS = 3

_POSTCODE = re.compile(r"^\d{4,6} [A-ZÀ-Þ]|^[A-Z]{2,3} \d{4,6}$")
_LABEL = re.compile(r"([^\d:：]{1,30})(?:：|:(?!//)) ?")
_NUMBERS = re.compile(r"\d+(?:[.,]\d+)*")
_WORDS = re.compile(r"[^\W\d]+")
_DIGIT_RUN = re.compile(r"\d+")
_ONES = str.maketrans("023456789", "111111111")
_NAMED_DATE = re.compile(r"\d\.?[ -](?:de )?[^\W\d]{3,}\.?,?[ -](?:de )?2011")
_DASH_BEFORE_NUMBER = re.compile(r"[-–—] [^\w\s]?\d")


def part_filler(field: Field, for_page: PageFiller) -> PageFiller:
    """Makes a filler of whole texts into one that takes the field's part of each."""
    take = _part_reader(field.format)

    def for_parts(context: PageContext, values: list[Any]) -> Filler:
        parts = {raw: take(raw) for raw in values if raw}
        fill = for_page(context, list(parts.values()))

        def fill_part(raw: str, item: dict[str, Any]) -> None:
            if text := parts[raw] if raw in parts else take(raw):
                fill(text, item)

        return fill_part

    return for_parts


def part_of(format: Format, text: str) -> str:
    """What a field with this format takes of a text."""
    return text if format.piece is None else _part_reader(format)(text)


def _part_reader(format: Format) -> Callable[[str], str]:
    piece, separator = format.piece, format.separator
    if format.line:
        parse = line_parser(format.line)
        return lambda text: parse(text).get(piece, "")
    if not separator:
        return str
    if isinstance(piece, int):
        return lambda text: "".join(text.split(separator)[piece : piece + 1 or None])
    return lambda text: next((each for each in text.split(separator) if f"{piece}" in each and DIGIT.search(each)), "")


@lru_cache(maxsize=128)
def line_parser(line: Line) -> Callable[[str], dict[Any, str]]:
    """A function from a text to its facts, by the index of their parts. The fields of one line share its results."""
    symbols = [part.symbol for part in line.parts]
    known = {value: at for at, part in enumerate(line.parts) for value in part.values}

    @lru_cache(maxsize=256)
    def places(found: tuple[str, ...], hints: tuple[int | None, ...]) -> list[tuple[int, int]]:
        return sorted(_places(line.parts, found, hints).items())

    @lru_cache(maxsize=1024)
    def parse(text: str) -> dict[Any, str]:
        facts = split_line(text, line.separators)
        found = tuple(map(symbol_of, facts))
        return {
            part: _value(facts[at]) if symbols[part][-1:] == ":" else facts[at]
            for at, part in places(found, tuple(map(known.get, facts)))
        }

    return parse


def _value(fact: str) -> str:
    return _LABEL.sub("", fact, count=1)


def _places(parts: Sequence[LinePart], facts: Sequence[str], hints: Sequence[int | None]) -> dict[int, int]:
    """The part of each fact that leaves no doubt about it. `hints` has the part where the sample had the same text."""
    symbols = [part.symbol for part in parts]
    placed: dict[int, int] = {}
    for symbol in set(facts).intersection(symbols) - {""}:
        own, theirs = ([at for at, each in enumerate(found) if each == symbol] for found in (facts, symbols))
        if len(own) == len(theirs):
            placed |= zip(own, theirs, strict=True)
    # Free text is known by its place between the facts that name themselves.
    bounds = [(-1, -1), *sorted(placed.items()), (len(facts), len(parts))]
    for (fact_start, part_start), (fact_end, part_end) in pairwise(bounds):
        free = [at for at in range(part_start + 1, part_end) if not symbols[at]]
        placed |= _place_free_text(range(fact_start + 1, fact_end), free, parts, facts, hints)
    return placed


def _place_free_text(
    run: range, free: list[int], parts: Sequence[LinePart], facts: Sequence[str], hints: Sequence[int | None]
) -> dict[int, int]:
    """A fact with an unknown symbol is an extra one, unless it fills a place that had its like in the sample."""
    if len(run) == len(free) and all(not facts[at] or parts[part].mixed for at, part in zip(run, free, strict=True)):
        return dict(zip(run, free, strict=True))
    return _free_places([at for at in run if not facts[at]], free, hints)


def _free_places(run: list[int], free: list[int], hints: Sequence[int | None]) -> dict[int, int]:
    """With a fact too few or too many, a text is placed only beside one that is known, so that none slides over."""
    at = next((at for at, fact in enumerate(run) if hints[fact] in free), None)
    if len(run) == len(free) or at is None:
        return dict(zip(run, free, strict=True)) if len(run) == len(free) else {}
    place = free.index(hints[run[at]] or 0)
    before, after = _free_places(run[:at], free[:place], hints), _free_places(run[at + 1 :], free[place + 1 :], hints)
    return before | {run[at]: free[place]} | after


def split_line(text: str, separators: tuple[str, ...]) -> list[str]:
    if len(text) > LONGEST_LINE:
        return []
    if text[:1] + text[-1:] == "()" and text.count("(") == 1:
        text = text[1:-1]
    pieces = _splitter(separators)(text)
    if _DASH_BEFORE_NUMBER.search(text):
        for at in range(len(pieces) - 2, 0, -2):
            if pieces[at] in "-–—" and _is_range(pieces[at - 1].translate(_ONES), pieces[at + 1].translate(_ONES)):
                pieces[at - 1 : at + 2] = ["".join(pieces[at - 1 : at + 2])]
    return [fact for piece in pieces[::2] if (fact := piece.strip(" ,;"))]


@lru_cache(maxsize=128)
def _splitter(separators: tuple[str, ...]) -> Callable[[str], list[str]]:
    patterns = [pattern for mark, pattern in SEPARATOR_PATTERNS.items() if mark in separators]
    return re.compile(f"({'|'.join(patterns) or '(?!)'})").split


@lru_cache(maxsize=1024)
def _is_range(left: str, right: str) -> bool:
    """Whether a dash joins two texts that are written alike, as in "£30k - £40k a year", and so separates nothing."""
    left, right = _value(left.strip()), right.strip()
    lower, upper = _NUMBERS.sub("#", left), _NUMBERS.sub("#", right)
    if lower.count("#") > 1:
        return _WORDS.sub("", upper).startswith(_WORDS.sub("", lower))
    widths = [len(found[0]) for found in map(_NUMBERS.search, (left, right)) if found]
    return "#" in lower and upper.startswith(lower) and widths == sorted(widths)


def symbol_of(fact: str) -> str:
    """The terminal that stands for a fact: its label, or the words around its number, or "" for free text."""
    if ":" in fact or "：" in fact or DIGIT.search(fact):
        return _symbol(fact[: LONGEST_FACT + 1].translate(_ONES))
    return ""


@lru_cache(maxsize=4096)
def _symbol(fact: str) -> str:
    if (label := _LABEL.match(fact)) and (name := phrase(label[1])):
        return f"{name}:"
    if len(fact) > LONGEST_FACT or not DIGIT.search(fact):
        return ""
    fact = _DIGIT_RUN.sub(lambda digits: "2011" if len(digits[0]) == 4 else "1" * len(digits[0]), fact)
    if NUMERIC.search(fact) or _NAMED_DATE.search(fact) or read_date(fact) or is_relative(fact):
        return DATE
    if not (amount := read_amount(fact)) or amount.frame.crowded or len(unqualified(amount.frame)) > _MOST_WORDS:
        return ""
    frame = amount.frame
    if _POSTCODE.search(fact) and not (frame.unit or frame.currency):
        return ""
    measure = index("units").get(frame.unit.lower(), "".join(frame.unit.split()))
    return " ".join(["$" if frame.currency else "#", *filter(None, [measure]), *stems(unqualified(frame))])
