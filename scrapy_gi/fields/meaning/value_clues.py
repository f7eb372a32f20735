"""Clues in a column's values: their unit, their shape, and words that a meaning's values usually have."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.meaning.lexicon import value_meanings
from scrapy_gi.fields.values.types import DISPLAYED_URL
from scrapy_gi.wordlists import index

#: Longer values are prose, whose words say nothing of the column.
_LONGEST_VALUE = 100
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
        "rating": r"[★☆⭐️ ]+[\d.,]{0,4}|[\d.,]{1,4} ?[★⭐]\ufe0f?|[1-9][.,]\d"
        r"|\D{0,12}\d(?:[.,]\d\d?)? ?(?:/|out of|von|sur|de|из) ?(?:5|10)\b.*",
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


def value_clues(candidate: Candidate) -> Iterator[tuple[str, str, str]]:
    """Each meaning with its clue, and the text that gave it."""
    is_prose = candidate.length >= _LONGEST_VALUE and candidate.form not in ("list", "contact")
    if is_prose or candidate.form in ("link", "links", "image", "images", "group"):
        return
    yield from ((meaning, "its unit is", candidate.unit) for meaning in _measured(candidate))
    values = _bare_values(candidate)
    for meaning, pattern in _PATTERNS.items() if candidate.type != "date" else ():
        matches = pattern.fullmatch
        if (matches(values[0]) or matches(values[-1])) and 2 * sum(map(bool, map(matches, values))) > len(values):
            yield meaning, "its values are shaped like", values[0]
    if candidate.type != "url":
        yield from _from_usual_words(values if candidate.type in ("text", "list") else candidate.some)


def _measured(candidate: Candidate) -> tuple[str, ...]:
    """The meanings that the column's unit may measure. After an amount of money, it is a period or a quantity."""
    kind = index("units").get(candidate.unit.lstrip("/ ").lower(), "")
    if candidate.type != "money" or not candidate.unit:
        return _MEASURED.get(kind, ())
    return _MEASURED["period"] if kind in ("", "period", "duration") else ("unit_price",)


def _bare_values(candidate: Candidate) -> list[str]:
    """A few values without the label that they all have, or a few items of the lists."""
    format = candidate.format
    values = [value.removeprefix(format.prefix).removesuffix(format.suffix) for value in candidate.some]
    if candidate.form != "list":
        return values
    return [item[:_LONGEST_VALUE] for items in candidate.values[:4] if items for item in items[:2]] or values[:1]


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
