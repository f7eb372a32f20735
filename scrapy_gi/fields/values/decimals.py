"""Settling the decimal separator, for numbers such as 1.250 that can be read in two ways."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from scrapy_gi.fields.field import Format
from scrapy_gi.fields.values.cldr import conventions
from scrapy_gi.fields.values.frames import Frame, currency_of
from scrapy_gi.fields.values.numbers import DIGITS, decimal_mark, read_amount, shapes
from scrapy_gi.wordlists import index, terms

#: How many differently shaped values have their currency and unit read.
FRAMES_READ = 96

# These run over every page's values. Each starts with its mark, which the regex engine finds quickly.
_THREE_DIGITS = {mark: re.compile(rf"[{mark}]\d\d\d(?![.,]?\d)") for mark in (".", ",", ".,")}
#: For each decimal separator, what a number that is written with another one has in it.
_CONTRARY = {
    ".": re.compile(r",(?:\d\d?(?![\d,])|(?<=\.\d{3},)\d|(?<=\b0,)\d)|\.\d{3}\.\d"),
    ",": re.compile(r"\.(?:\d\d?(?![\d.])|(?<=,\d{3}\.)\d|(?<=\b0\.)\d)|,\d{3},\d"),
    "": re.compile(r"[.,](?:\d\d?(?![\d.,])|(?<=\b0[.,])\d)"),
}


def settle_decimal(values: Sequence[str], format: Format) -> str:
    """The separator that the numbers show, or else the likeliest one. It is "" if both marks only group digits."""
    if format.machine:
        return "."
    written = [value for value, _ in shapes(values).most_common()]
    numbers = [found[0] for found in map(DIGITS.search, written) if found]
    votes = Counter(filter(None, map(_mark_shown, numbers)))
    undecided = {digits[-4] for digits in numbers if decimal_mark(digits) is None}
    # Beside 990, 1.250 is the next number up.
    continues = len(undecided) == 1 and max((len(digits) for digits in numbers if digits.isdigit()), default=0) == 3
    if format.type == "money":
        frames = [amount.frame for value in written[:FRAMES_READ] if (amount := read_amount(value, money=True))]
        return _decimal_of_prices(values, frames, votes, format, continues)
    if votes:
        return votes.most_common(1)[0][0]
    usual: str = conventions(format.language, format.region)["decimal"]
    # A column of whole thousands stays one, whichever mark a later page groups them with.
    return "" if continues or (undecided and usual not in undecided) else usual


def _mark_shown(digits: str) -> str | None:
    """The decimal separator of 2,5 is a comma, and so is that of 1.000.000."""
    mark = decimal_mark(digits)
    if mark == "" and ("." in digits or "," in digits):
        return "," if "." in digits else "."
    return mark


def _decimal_of_prices(
    values: Sequence[str], frames: list[Frame], votes: Counter[str], format: Format, continues: bool
) -> str:
    """Prices have no thousandths, unless there is a reason for them."""
    currencies = {currency_of(frame.currency, format) for frame in frames if frame.currency}
    # With several currencies, one price says nothing of how another is written.
    if votes and len(currencies) < 2:
        return votes.most_common(1)[0][0]
    local = conventions(format.language, format.region)
    is_scaled = not votes and any(abs(frame.factor) > 1 for frame in frames)
    is_fuel = any(index("units").get(frame.unit.lstrip("/ ").lower()) in ("volume", "energy") for frame in frames)
    if is_scaled or is_fuel or not terms("thousandths", "regions").isdisjoint(currencies or [format.currency]):
        return str(local["decimal"])
    # Where a point never groups digits, £1.350 has thousandths. Round numbers show a site that groups with it anyway.
    endings = _THREE_DIGITS["."].findall("\n".join(values))
    is_round = 2 * sum(ending.endswith("00") for ending in endings) > len(endings)
    is_national = len(currencies) == 1 and currencies.issubset(local["currencies"])
    has_point = local["decimal"] == local["national decimal"] == "."
    return "." if has_point and is_national and not is_round and not (continues and endings) else ""


def needs_settling(text: str, format: Format, is_foreign: bool) -> bool:
    """Whether a page's values, joined into one text, may have another decimal separator than the sample's."""
    if format.machine or not _THREE_DIGITS[".,"].search(text):
        return False
    if is_foreign and (format.decimal or format.type == "money"):
        return True
    if format.cents and format.decimal in _THREE_DIGITS and _THREE_DIGITS[format.decimal].search(text):
        return True
    return format.decimal in _CONTRARY and bool(_CONTRARY[format.decimal].search(text))
