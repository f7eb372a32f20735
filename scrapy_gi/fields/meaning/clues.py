"""Clues: what in a column's words and values points to one meaning.

A clue is called by its source, such as "its label is", and not by its meaning. So what the model learns about labels
from `price` and `author` holds for `mileage` too.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from scrapy_gi.fields.meaning.candidate import OWN, Candidate
from scrapy_gi.fields.meaning.layout import Layout, leads_elsewhere
from scrapy_gi.fields.meaning.lexicon import name_words, readings
from scrapy_gi.fields.meaning.value_clues import value_clues
from scrapy_gi.fields.meaning.vocabulary import OTHER, TRADES, UNSAID, VOCABULARY
from scrapy_gi.wordlists import phrase

#: For each meaning, its clues, each with the page's words that gave it.
Clues = dict[str, dict[str, str]]

#: Where the page names a value.
NAMING = ("its label", "its caption", "its key", "its property", "its class")


def clues_of(candidate: Candidate, layout: Layout) -> Clues:
    clues: Clues = {}
    for source, text in (*_for_readers(candidate, layout), *_for_programs(candidate, layout)):
        for meaning, how in readings(text).items():
            clues.setdefault(meaning, {}).setdefault(f"{source} {how}", text)
            if how != "hints at" and source in NAMING and "_".join(name_words(text)).endswith(meaning):
                clues[meaning]["it has the very name"] = text
    for meaning, clue in (*_from_markup(candidate, layout), *_from_neighbours(candidate, layout)):
        clues.setdefault(meaning, {})[clue] = candidate.first
    for meaning, clue, text in value_clues(candidate):
        clues.setdefault(meaning, {})[clue] = text
    return clues


def _from_markup(candidate: Candidate, layout: Layout) -> Iterator[tuple[str, str]]:
    """Clues in how the value is shown."""
    column, first = candidate.column, candidate.first
    set_apart = {
        "old_price": column.struck,
        "phone" if first.startswith("tel:") else "email": candidate.form == "contact",
        "section": column.inherited,
    }
    shaped = {
        "details": candidate is not layout.lead and (layout.facts[candidate] or " · " in first or " | " in first),
        "website": candidate.form == "link" and candidate is not layout.main_link and leads_elsewhere(candidate),
        "address": "address" in column.tags[:2],
    }
    yield from ((meaning, "the markup sets it apart, as with") for meaning, holds in set_apart.items() if holds)
    yield from ((meaning, "its values are shaped like") for meaning, holds in shaped.items() if holds)


def _from_neighbours(candidate: Candidate, layout: Layout) -> Iterator[tuple[str, str]]:
    """Clues in how the value stands to the other records' values, to other amounts and to the page's title."""
    numbers = list(candidate.numbers.values())
    steps = [after - before for before, after in pairwise(numbers)]
    starts = zip((head.get("title", "") for head in layout.heads), candidate.values, strict=False)
    fits = {
        "old_price": any(min(ratios) >= 1 and 1 < max(ratios) < 3 for _, ratios in layout.ratios(candidate)),
        "rank": len(steps) > 2 and steps.count(1) > 0.7 * len(steps) and not candidate.unseen and numbers[0] < 1000,
        "title": any(isinstance(value, str) and len(value) > 3 and title.startswith(value) for title, value in starts),
    }
    yield from ((meaning, "it fits the page's other values, as with") for meaning, holds in fits.items() if holds)


def _for_readers(candidate: Candidate, layout: Layout) -> Iterator[tuple[str, str]]:
    """What the page tells readers about the value, by where it says it."""
    yield "its label" if candidate.is_labelled else "the text or icon beside it", candidate.label
    if candidate.kind != "class" and not layout.facts[candidate]:
        is_label = candidate.type == "text" and candidate.caption.rstrip().endswith((":", "："))
        yield "its label" if is_label else "its caption", candidate.caption or _recurring_words(candidate)
    link = candidate if candidate.form in ("link", "image") else layout.link_of(candidate)
    if link and (link is candidate or link is not layout.main_link):
        yield from (("a word in its link", word) for word in layout.address_words(link) if len(word) > 2)


def _for_programs(candidate: Candidate, layout: Layout) -> Iterator[tuple[str, str]]:
    """What keys and classes say about the value."""
    if candidate.is_data:
        yield from (("a key around it", name) for names in candidate.column.names for name in names)
    properties = {column.itemprop for column in (*candidate.columns, *candidate.copies)}
    yield from (("its property" if key in properties else "its key", key) for key in candidate.program_names())
    keys = Counter(layout.described.get(value) for value in candidate.some) if layout.described else {}
    yield from (("its key in JSON-LD", key) for key, count in keys.items() if key and 2 * count > len(candidate.some))
    for name, depth, share in candidate.classes:
        yield "its class" if share >= OWN and depth < 2 else "a class around it", name


def _recurring_words(candidate: Candidate) -> str:
    """The words that most of the values have beside their numbers."""
    if candidate.form not in ("figures", "money", "number", "date"):
        return ""
    counts = Counter(word for value in candidate.some for word in dict.fromkeys(phrase(value).split()))
    return " ".join(word for word, count in counts.items() if count > 0.6 * len(candidate.some))


def expected_meanings(clues: dict[Candidate, Clues], trades: list[str]) -> Clues:
    """The meanings that such a record may have, with its kind as a clue. Strong clues to telling meanings show that."""
    shown = {
        meaning
        for candidate, found in clues.items()
        for meaning, reasons in found.items()
        if meaning != OTHER
        and candidate.fill > 0.2
        and candidate.form in VOCABULARY[meaning].forms
        and strength_of(reasons) > 2
    }
    expected: Clues = {meaning: {} for meaning in UNSAID}
    for trade, (signs, others) in TRADES.items():
        count = len(shown.intersection(signs.split()))
        reasons = {"the record may be a": count, "the record is clearly a": count > 1, "the page says": trade in trades}
        if found := {reason: trade for reason, holds in reasons.items() if holds}:
            for meaning in f"{signs} {others}".split():
                expected.setdefault(meaning, {}).update(found)
    if "job_type" in shown:
        del expected["price"]  # a job has a salary
    return expected


def describe(clue: str, text: str) -> str:
    return f"{re.sub('(?:ends in|has|hints at)$', 'is', clue)} “{text[:40]}”"


def strength_of(clues: Iterable[str]) -> int:
    """A rough count of the clues, by which a column's meanings are compared. The model fits what each step is worth."""
    return sum(map(_points, clues))


@cache
def _points(clue: str) -> int:
    if clue == "it has the very name":
        return 1
    if clue.startswith("the markup"):
        return 5
    if clue == "the text or icon beside it hints at":
        return 2
    if clue.endswith("hints at") or clue.startswith(("some", "a class around", "a key around")):
        return 1
    if clue.startswith(NAMING[:-1]):
        return 2 if clue.endswith("has") else 5 if clue.endswith("is") else 3
    return (
        3
        if clue.startswith(
            ("most values are", "its class is", "its class ends", "the text or icon beside it is", "it fits")
        )
        else 2
    )
