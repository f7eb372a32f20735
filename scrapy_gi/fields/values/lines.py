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
from scrapy_gi.fields.values.numbers import DIGIT, read_amount, shape
from scrapy_gi.fields.values.page_context import PageContext, PageFiller
from scrapy_gi.fields.values.relative import is_relative
from scrapy_gi.wordlists import index, phrase, terms

#: In "Size: 15 kB Matches: 23" the unit belongs to the number before it, and not to the next label.
_SHORT_UNIT = r"(?:[a-z]\w|[A-Z]{2})"
#: A short capitalised word is a weekday if a day's number follows, as in "Mon, Jan 5". In "Park Row, York" it is none.
_NOT_AFTER_WEEKDAY = r"(?<!day,)(?:(?<!\b[A-Z][a-z][a-z],)|(?! (?:\w+\.? )?\d))"
#: The marks that may separate facts. A comma in a date is none, and neither are the brackets of an area code.
SEPARATOR_PATTERNS = {
    "|": r"[|｜]",
    "·": r"[·•∙●]",
    "-": r"[-–—](?<!\S.)-?(?!\S)",
    ";": r"; ",
    "/": r" / |／",
    "(": r"\((?<!\S\()(?!\d+\) \d+-\d)|\)(?![^\s,;]| \d+-\d)|[（）]",
    ",": rf",(?<!\d:\d\d,){_NOT_AFTER_WEEKDAY} (?!\d{{4}}(?![\d.,]| ?[^\W\dap]{{2}})|\d\d?:\d\d)",
    # "by Ann Holt on 3 May 2024 in", which a link to its category follows.
    "on": r" (?:on|am|le|il|el|em|op|den|dnia) (?=(?:[^\W\d]+[.,]? ){0,2}\d[^|]{3,20}\d\d\b)|(?<=\d) (?:in|under)$",
    # "Town: York Type: Flat". The cut is before the last capital, so a label's further words are in lower case.
    "label": r" (?<![:：] )(?=[A-ZÀ-ÞА-Я][a-zß-ÿа-я]+(?: [a-zß-ÿа-я]+){0,2}: |[\u3400-\u9fff]{1,6}[:：])",
    "word number": r" (?=[$€£]?\d)(?<=[^\W\d]{2} )(?<!ft )",
    "number word": rf" (?:(?<=\d )(?!{_SHORT_UNIT} [A-Z])|(?<=\d {_SHORT_UNIT} )(?=[A-Z]))(?=[^\W\d][^\d:]*[:：])",
}
DATE = "date"
#: The part that is the whole of a line which has a fact for none of the other parts.
LEFT_OVER = -1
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
_LABEL_OR_NUMBER = re.compile(r"[:：\d]")
_NAMED_DATE = re.compile(r"\d\.?[ -](?:de )?[^\W\d]{3,}\.?,?[ -](?:de )?2011")
_DASH_BEFORE_NUMBER = re.compile(r"[-–—] [^\w\s]?\d")


def part_filler(field: Field, for_page: PageFiller) -> PageFiller:
    """Makes a filler of whole texts into one that takes the field's part of each."""
    take = _part_reader(field.format)

    def for_parts(context: PageContext, values: list[Any]) -> Filler:
        parts = take(texts := list(filter(None, values)))
        fill, part_by_text = for_page(context, parts), dict(zip(texts, parts, strict=True))

        def fill_part(raw: str, item: dict[str, Any]) -> None:
            if text := part_by_text[raw] if raw in part_by_text else take([raw])[0]:
                fill(text, item)

        return fill_part

    return for_parts


def part_of(format: Format, text: str) -> str:
    """What a field with this format takes of a text."""
    return _part_reader(format)([text])[0]


def _part_reader(format: Format) -> Callable[[list[str]], list[str]]:
    piece, separator = format.piece, format.separator
    if format.line and isinstance(piece, int):
        layouts, nowhere = _layouts(format.line), slice(0)
        return lambda texts: [
            text[layout.get(piece, nowhere)] for text, layout in zip(texts, layouts(tuple(texts)), strict=True)
        ]
    if piece is None or not separator:
        return list
    return lambda texts: [_piece_between(text.split(separator), piece) for text in texts]


def _piece_between(pieces: list[str], piece: str | int) -> str:
    """The piece that a field of an older wrapper takes."""
    if isinstance(piece, int):
        return "".join(pieces[piece : piece + 1 or None])
    return next((each for each in pieces if piece in each and DIGIT.search(each)), "")


def parse_lines(line: Line, texts: Sequence[str]) -> list[dict[int, str]]:
    """Each text's facts, by the index of their parts."""
    layouts = zip(texts, _layouts(line)(tuple(texts)), strict=True)
    return [{part: text[where] for part, where in layout.items() if part >= 0} for text, layout in layouts]


@lru_cache(maxsize=128)
def _layouts(line: Line) -> Callable[[tuple[str, ...]], list[dict[int, slice]]]:
    """A function from a page's lines to where each has its parts. All the fields of a line share its work."""
    known = {value: at for at, part in enumerate(line.parts) for value in part.values}

    @lru_cache(maxsize=256)
    def places(symbols: tuple[str, ...], hints: tuple[int | None, ...]) -> dict[int, int]:
        return _places(line.parts, symbols, hints)

    @lru_cache(maxsize=1024)
    def layout(shaped: bytes) -> dict[int, slice]:
        text = shaped.decode()
        facts = split_line(text, line.separators)
        placed, found, end = places(tuple(map(symbol_of, facts)), tuple(map(known.get, facts))), {}, 0
        for at, fact in enumerate(facts):
            end = text.index(fact, end) + len(fact)
            if (part := placed.get(at)) is not None:
                value = value_of(fact) if line.parts[part].symbol.endswith(":") else fact
                found[part] = slice(end - len(value), end)
        return found if len(found) == len(facts) > 0 else found | {LEFT_OVER: slice(None)}

    return lru_cache(maxsize=1)(lambda texts: [layout(shape(text)) for text in texts])


def value_of(fact: str) -> str:
    """The fact without its label."""
    return fact[label.end() :] if (label := _LABEL.match(fact)) else fact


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
    return _free_places([at for at in run if not facts[at]], free, parts, hints)


def _free_places(
    run: list[int], free: list[int], parts: Sequence[LinePart], hints: Sequence[int | None]
) -> dict[int, int]:
    """The places of a run of free texts. With one too few or too many, none may slide into its neighbour's place.

    A text that the sample showed keeps its place. The others are placed only if they fill all the places that are
    left, or all those that aren't optional.
    """
    at = next((at for at, fact in enumerate(run) if hints[fact] in free), None)
    if len(run) == len(free) or at is None:
        taken = free if len(run) == len(free) else [part for part in free if not parts[part].optional]
        return dict(zip(run, taken, strict=True)) if len(run) == len(taken) else {}
    place = free.index(hints[run[at]] or 0)
    before = _free_places(run[:at], free[:place], parts, hints)
    return before | {run[at]: free[place]} | _free_places(run[at + 1 :], free[place + 1 :], parts, hints)


def split_line(text: str, separators: tuple[str, ...]) -> list[str]:
    if len(text) > LONGEST_LINE:
        return []
    if text[:1] + text[-1:] == "()" and text.count("(") == 1:
        text = text[1:-1]
    pieces = _splitter(separators)(text)
    if _DASH_BEFORE_NUMBER.search(text):
        for at in range(len(pieces) - 2, 0, -2):
            if pieces[at] in "-–—" and _is_range(pieces[at - 1], pieces[at + 1]):
                pieces[at - 1 : at + 2] = ["".join(pieces[at - 1 : at + 2])]
    return [fact for piece in pieces[::2] if (fact := piece.strip(" ,;"))]


def count_marks(text: str, separator: str) -> int:
    return len(_splitter((separator,))(text)) // 2


@lru_cache(maxsize=128)
def _splitter(separators: tuple[str, ...]) -> Callable[[str], list[str]]:
    patterns = [pattern for mark, pattern in SEPARATOR_PATTERNS.items() if mark in separators]
    return re.compile(f"({'|'.join(patterns) or '(?!)'})").split


@lru_cache(maxsize=1024)
def _is_range(left: str, right: str) -> bool:
    """Whether a dash joins two texts that are written alike, as in "£30k - £40k a year", and so separates nothing."""
    left, right = value_of(left.strip()), right.strip()
    lower, upper = _NUMBERS.sub("#", left), _NUMBERS.sub("#", right)
    if lower.count("#") > 1:
        return _WORDS.sub("", upper).startswith(_WORDS.sub("", lower))
    widths = [len(found[0]) for found in map(_NUMBERS.search, (left, right)) if found]
    return "#" in lower and upper.startswith(lower) and widths == sorted(widths)


def symbol_of(fact: str) -> str:
    """The terminal that stands for a fact: its label, or the words around its number, or "" for free text."""
    return _symbol(shape(fact[: LONGEST_FACT + 1])) if _LABEL_OR_NUMBER.search(fact) else ""


@lru_cache(maxsize=4096)
def _symbol(shaped: bytes) -> str:
    fact = shaped.decode()
    if (label := _LABEL.match(fact)) and (name := phrase(label[1])):
        return f"{name}:"
    if len(fact) > LONGEST_FACT or not DIGIT.search(fact):
        return ""
    # A shape has only nines, so it needs digits that can be a date.
    fact = _DIGIT_RUN.sub(lambda digits: "2011" if len(digits[0]) == 4 else "1" * len(digits[0]), fact)
    if NUMERIC.search(fact) or _NAMED_DATE.search(fact) or read_date(fact) or is_relative(fact):
        return DATE
    if not (amount := read_amount(fact)) or amount.frame.crowded or len(unqualified(amount.frame)) > _MOST_WORDS:
        return ""
    frame = amount.frame
    is_unfinished = not terms("links", "wordings").isdisjoint(frame.tail.split()[-1:])  # as "2 for" is in "2 for £5"
    if is_unfinished or (_POSTCODE.search(fact) and not (frame.unit or frame.currency)):
        return ""
    measure = index("units").get(frame.unit.lower(), "".join(frame.unit.split()))
    return " ".join(["$" if frame.currency else "#", *filter(None, [measure]), *stems(unqualified(frame))])
