"""Whether a column tells anything that the record's other columns don't. If not, leaving it out loses nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from scrapy_gi.fields.meaning.candidate import QUANTITIES, Candidate, as_text

#: Parts that come to fewer characters than this, over all the records, may be in the text by chance.
_LEAST_MATCHED = 15
#: The same for numbers, in digits after the first.
_LEAST_DIGITS = 5
#: So many words may be left of a single text, such as "by" and "on" of a byline.
_MOST_LEFT = 3
#: A text of this length within another is an excerpt. A shorter one may be a fact of its own, as a brand in a title is.
_LEAST_PASSAGE = 60


def is_redundant(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    is_passage = candidate.type == "text" and candidate.length > _LEAST_PASSAGE and not candidate.line
    if is_passage and any(candidate.rows <= each.rows and _is_within(candidate, each) for each in others):
        return True
    return is_made_of(candidate, others) or any(_restates(candidate, each) for each in others)


def is_made_of(whole: Candidate, others: Iterable[Candidate], *, few_left: bool = False) -> bool:
    """Whether the same words are left of each of its texts, once the other columns' values are taken out."""
    parts = [each for each in others if _is_within(each, whole)]
    rests, matched = set(), set()
    for row in whole.first_rows if parts else ():
        rest = whole.wording(row)
        for part in sorted((each.wording(row) for each in parts if row in each.rows), key=len, reverse=True):
            if part.strip():
                rest = rest.replace(part, " ", 1)
                matched.add(part)
        rests.add(frozenset(rest.split()))
        if len(rests) > 1:
            return False
    # One record can't show that the words that are left never change.
    is_fixed = (len(whole.distinct) > 1 and not few_left) or sum(map(len, rests)) <= _MOST_LEFT
    return is_fixed and len(matched) > 1 and sum(map(len, matched)) >= _LEAST_MATCHED


def _is_within(part: Candidate, whole: Candidate) -> bool:
    return all(part.wording(row) in whole.wording(row) for row in whole.first_rows if row in part.rows)


def _restates(copy: Candidate, original: Candidate) -> bool:
    """Whether it has the other's amounts or times, perhaps rounded or in another time zone."""
    if copy.type not in QUANTITIES or original.type not in QUANTITIES or not copy.rows <= original.rows:
        return False
    rows = (row for row in copy.items if row in original.items)
    if not all(_is_same(copy.items[row].get("value"), original.items[row].get("value")) for row in rows):
        return False
    values = {str(item["value"]) for item in copy.items.values() if item.get("value")}
    is_rounded = any(number % 1 and number != original.numbers.get(row) for row, number in copy.numbers.items())
    return is_rounded or (len(values) > 1 and sum(len(each) - 1 for each in values) >= _LEAST_DIGITS)


def has_same_numbers(copy: Candidate, original: Candidate) -> bool:
    """Whether each of its values opens with the other's number, perhaps rounded, or in minutes for hours."""
    if "date" in (copy.type, original.type):
        return False
    pairs = ((_first_number(copy, row), _first_number(original, row)) for row in copy.first_rows)
    return all(a is not None and b is not None and (_is_same(a, b) or a == 60 * b or 60 * a == b) for a, b in pairs)


def _first_number(candidate: Candidate, row: int) -> float | None:
    digits = re.match(r"\D{0,20}(\d+)\b", as_text(candidate.values[row] or "")) if candidate.length < 30 else None
    return candidate.numbers.get(row, digits and int(digits[1]))


def _is_same(short: object, exact: object) -> bool:
    if short == exact or not (isinstance(short, int | float | Decimal) and isinstance(exact, int | float | Decimal)):
        return short == exact
    ours, theirs = (Decimal(str(each)).normalize() for each in (short, exact))
    is_shorter = len(ours.as_tuple().digits) < len(theirs.as_tuple().digits)
    return is_shorter and abs(ours - theirs) < min(Decimal(1).scaleb(int(ours.as_tuple().exponent)), abs(theirs) / 20)


def goes_with(fixed: Candidate, others: Iterable[Candidate]) -> bool:
    """Whether the text never changes, and is in just the records that have another column, as a label is."""
    return fixed.constant and any(each.rows == fixed.rows for each in others)
