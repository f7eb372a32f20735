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
from scrapy_gi.fields.meaning.lexicon import name_words, readings, value_meanings
from scrapy_gi.fields.meaning.vocabulary import OTHER, TRADES, UNSAID, VOCABULARY
from scrapy_gi.fields.values.types import DISPLAYED_URL
from scrapy_gi.wordlists import index, phrase

#: For each meaning, its clues, each with the page's words that gave it.
Clues = dict[str, dict[str, str]]

#: Longer values are prose, whose words say nothing of the column.
_LONGEST_VALUE = 100
#: Where the page names a value.
_NAMING = ("its label", "its caption", "its key", "its property", "its class")
_UPPER = "A-ZÀ-ÞĀ-ŽА-ЯЄІЇ"
_NAME = rf"[{_UPPER}][^\W\d_]*[.'’-]?(?:[^\W\d_]+)?"
_DAY_OR_MONTH = r"[^\W\d]{3,9}\.?"
_PATTERNS = {
    meaning: re.compile(pattern)
    for meaning, pattern in {
        "email": r"(?:mailto:)?[\w.+-]+@[\w-]+\.[\w.]+.*",
        "phone": r"[☎📞].*|tel:.*|(?=(?:\D*\d){8})(?:[+(0][\d ()./-]{7,20}|\d{3}[-. ]\d{3}[-. ]\d{4}|\d{4} \d{4})",
        "display_url": DISPLAYED_URL.pattern,
        "website": DISPLAYED_URL.pattern,
        "year": r"\(?(?:\d\d/)?(?:1[89]|20)\d\d\)?年?",
        "rank": r"#\d{1,4}|\d{1,4}[.)]|\[\d{1,4}\]",
        "time": r"(?:\d\d?[:.h]\d\d|\d\d?(?= ?[apAP]))(?: ?[apAP]\.?[mM]\.?| [Uu][hu]r| ?h)?(?: ?[-–].{3,12})?",
        "duration": r"PT[\dHMS.]+|\d\d?:\d\d(?::\d\d)?|\d+ ?h\w* ?\d+ ?m\w*",
        "discount": r"[-−–] ?\d\d? ?%|\D{0,12}\d\d? ?%\D{0,12}|[\d.]+折",
        "rating": r"[★☆⭐️ ]+|\D{0,12}\d(?:[.,]\d\d?)? ?(?:/|out of|von|sur|de|из) ?(?:5|10)\b.*|[1-9][.,]\d",
        "reviews": r"\([\d,. ]+[kK]?\)",
        "postcode": r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|\d{5}(?:-\d{3,4})?|\d{4} ?[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d",
        "location": rf"(?:[A-Z]{{1,2}}-)?\d{{4,5}} [{_UPPER}]\D+(?:\(.*\))?|[^\d,]+, [A-Z]{{2}}\b.{{0,12}}",
        "address": rf"\d+\w?,? [{_UPPER}]\D+.*|\D+ \d+\w?, .*[{_UPPER}].*",
        "region": r"[A-Z]{2}",
        "author": rf"(?:[Bb]y )?{_NAME}(?: {_NAME}){{1,2}}(?:(?:,|;| and| &) {_NAME}(?: {_NAME}){{1,2}})*|@\w+",
        "isbn": r"97[89][\d-]{10,14}|\d{9}[\dX]",
        "ean": r"\d{12,14}",
        "id": r"(?!\d+0-\d+0$|\d+\.\d\d?$)"
        r"(?:\D{1,8} )?#?(?=.*\d\d)[A-Z\d]+(?:[-/_:.][A-Za-z\d]+)+|#?[A-Z]{0,4}\d{5,}[A-Z]?",
        "sku": r"(?=.*\d)(?=.*[A-Z])[A-Z\d/-]{4,20}",
        "latitude": r"-?\d\d?\.\d{4,}",
        "longitude": r"-?\d{1,3}\.\d{4,}",
        "size": r"\(?[\d.,]+ ?(?:[kKMG][bB]?|[bB]ytes)\)?|[\d.,]+\D{0,5} ?[x×] ?[\d.,]+.{0,20}",
        "experience": r"\d\d? ?(?:[-–+]|to) ?\d{0,2} ?(?:[Yy]|年|Jahr|an|год|лет).{0,20}",
        "salary": r"\D{0,6}[\d,. ]{3,}[kK千万]? ?(?:[-–~]|to|bis|à) ?\D{0,4}[\d,. ]{3,}.{0,25}|\d+[kK]?-\d+[kK千万].*",
        "date": rf"(?:{_DAY_OR_MONTH},? )?(?:\d\d?\.? {_DAY_OR_MONTH}|{_DAY_OR_MONTH} \d\d?)\b.{{0,20}}",
    }.items()
}
#: What a kind of unit may measure.
_MEASURED = {
    "area": ("area", "plot_area"),
    "distance": ("mileage",),
    "weight": ("weight",),
    "size": ("size",),
    "volume": ("size",),
    "duration": ("duration", "experience"),
    "percent": ("discount", "score"),
    "period": ("price_per_month", "fees", "salary"),
}


def clues_of(candidate: Candidate, layout: Layout) -> Clues:
    clues: Clues = {}
    for source, text in (*_for_readers(candidate, layout), *_for_programs(candidate, layout)):
        for meaning, how in readings(text).items():
            clues.setdefault(meaning, {}).setdefault(f"{source} {how}", text)
            if how != "hints at" and source in _NAMING and "_".join(name_words(text)).endswith(meaning):
                clues[meaning]["it has the very name"] = text
    for meaning, clue in _from_place(candidate, layout):
        clues.setdefault(meaning, {})[clue] = candidate.first
    if candidate.length < _LONGEST_VALUE or candidate.form in ("list", "contact"):
        for meaning, clue, text in _from_values(candidate):
            clues.setdefault(meaning, {})[clue] = text
    return clues


def _from_place(candidate: Candidate, layout: Layout) -> Iterator[tuple[str, str]]:
    """Clues in how the value is shown, and in how it stands to the others."""
    numbers = list(candidate.numbers.values())
    steps = [after - before for before, after in pairwise(numbers)]
    if candidate.column.struck:
        yield "old_price", "the markup sets it apart, as with"
    if any(min(ratios) >= 1 and 1 < max(ratios) < 3 for _, ratios in layout.ratios(candidate)):
        yield "old_price", "it fits the page's other values, as with"
    if len(steps) > 2 and steps.count(1) > 0.7 * len(steps) and not candidate.unseen and numbers[0] < 1000:
        yield "rank", "it fits the page's other values, as with"
    if candidate.form == "contact":
        yield "phone" if candidate.first.startswith("tel:") else "email", "the markup sets it apart, as with"
    if candidate.column.inherited:
        yield "section", "the markup sets it apart, as with"
    if layout.facts[candidate] or " · " in candidate.first or " | " in candidate.first:
        yield "details", "its values are shaped like"
    if candidate.form == "link" and candidate is not layout.main_link and leads_elsewhere(candidate):
        yield "website", "its values are shaped like"
    if "address" in candidate.column.tags[:2]:
        yield "address", "its values are shaped like"
    starts = zip((head.get("title", "") for head in layout.heads), candidate.values, strict=False)
    if any(isinstance(value, str) and len(value) > 3 and title.startswith(value) for title, value in starts):
        yield "title", "it fits the page's other values, as with"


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


def _from_values(candidate: Candidate) -> Iterator[tuple[str, str, str]]:
    if candidate.form in ("link", "links", "image", "images", "group"):
        return
    if unit := candidate.unit:
        kind = index("units").get(unit.lstrip("/ ").lower(), "period" if candidate.type == "money" else "")
        is_rate = candidate.type == "money" and kind not in ("period", "duration")
        measured = ("unit_price",) if is_rate else _MEASURED.get("period" if candidate.type == "money" else kind, ())
        yield from ((meaning, "its unit is", unit) for meaning in measured)
    format = candidate.format
    values = [value.removeprefix(format.prefix).removesuffix(format.suffix) for value in candidate.some]
    if candidate.form == "list":
        values = [item[:_LONGEST_VALUE] for items in candidate.values[:4] if items for item in items[:2]] or values[:1]
    for meaning, pattern in _PATTERNS.items() if candidate.type != "date" else ():
        matches = pattern.fullmatch
        if (matches(values[0]) or matches(values[-1])) and 2 * sum(map(bool, map(matches, values))) > len(values):
            yield meaning, "its values are shaped like", values[0]
    if candidate.type != "url":
        yield from _from_usual_words(values if candidate.type in ("text", "list") else candidate.some)


def _from_usual_words(values: list[str]) -> Iterator[tuple[str, str, str]]:
    found: dict[str, list[str]] = {}
    for value in values:
        for meaning in value_meanings(value):
            found.setdefault(meaning, []).append(value)
    for meaning, holders in found.items():
        if 4 * len(holders) < len(values):
            continue
        is_all = 2 * sum(value_meanings(value)[meaning] for value in holders) >= len(holders)
        share = "most" if 2 * len(holders) > len(values) else "some"
        yield meaning, f"{share} values {'are usual ones' if is_all else 'have usual words'}, as", holders[0]
        if meaning in ("city", "district", "region", "country"):
            yield "location", f"{share} values name places, as", holders[0]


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
    if clue.startswith(("its label", "its caption", "its key", "its property")):
        return 2 if clue.endswith("has") else 5 if clue.endswith("is") else 3
    return (
        3
        if clue.startswith(
            ("most values are", "its class is", "its class ends", "the text or icon beside it is", "it fits")
        )
        else 2
    )
