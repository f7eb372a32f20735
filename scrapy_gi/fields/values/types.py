"""Choosing a column's type from its values."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from scrapy_gi.fields.field import FieldType, Format
from scrapy_gi.fields.values import dates
from scrapy_gi.fields.values.formats import DIGIT, SCHEMA, SHAPES_READ, caption_of, says_only, settle, shape, shapes
from scrapy_gi.fields.values.locale import month_names
from scrapy_gi.fields.values.numbers import NO_CENTS, Amount, read_amount, spelled_number
from scrapy_gi.wordlists import index, is_unspaced, mentions, phrase, terms, words

#: The share of a column's distinct values that must fit a type.
FITTING = 0.6
#: How many distinct values decide the type. The format is settled from all of them.
VALUES_TYPED = 60
#: The most words that may stand beside a number or a date; with more, the value is a sentence.
CAPTION_WORDS = 3
#: What a column can be called that holds digits and yet no quantity.
CODES = frozenset({"id", "sku", "isbn", "ean", "reference", "phone", "postcode", "address"})
PLACES = frozenset({"address", "location", "city", "district", "region", "country", "postcode"})

_NOT_WORDS = re.compile(r"[\d., ]+")
_MAYBE_DATE = re.compile(rb"9999|9[-/.] ?9+[-/.] ?99|9[ /-][^\d ]{3,9}[ /-]'?99|'99")
_PART_OF_DATE = re.compile(
    r"(?:(?:19|20)\d\d[-/.年] ?[01]?\d(?:月|-00)?|[01]?\d[-/] ?(?:19|20)\d\d|\d\d?月\d\d?日|0\d-[0-3]\d)(?: [\d:]+)?"
)
_WEB_ADDRESS = re.compile(r"https?://\S+")
DISPLAYED_URL = re.compile(r"(?:https?://)?[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[/:]\S*| ?[›>].*)?(?: - .*)?")
_CLOCK = re.compile(r"\d\d?:\d\d|\d\d?(?:\.\d\d)?(?= ?(?:[ap]\.?m\b|[-–—] ?[\d:.]+ ?[ap]\.?m\b))", re.IGNORECASE)
YEAR = re.compile(r"\(?(?:1[89]|20)\d\d\)?")
_PADDED = re.compile(r"0\d")
_DOTTED = re.compile(r"\d+\.\d+")
_SERIAL = re.compile(r"\d{4,}\.\d{4,}")


def infer_type(values: Sequence[str], site: Format, hints: Collection[str] = (), labelled: bool = True) -> FieldType:
    """The type of a column with these distinct values. `hints` are the names that its markup suggests."""
    some = values[:: len(values) // VALUES_TYPED + 1]
    # A few stand-ins such as "POA" don't count against a type, however often they occur.
    worded = [value for value in some if not DIGIT.search(value)]
    if len(worded) == len(some) <= 6 and _are_answers(worded):
        return "boolean"
    if len(worded) == len(some) > 1 and all(
        spelled_number(value) is not None and not value.isalpha() for value in some
    ):
        return "number"
    if all(map(_WEB_ADDRESS.fullmatch, some)):
        return "text" if some[0].partition("://")[2].startswith(SCHEMA) else "url"
    if (not hints and _are_versions(some)) or (not labelled and PLACES.issuperset(hints) and _may_be_postcodes(some)):
        return "text"
    needed = max(1.0, FITTING * (len(some) - min(len(worded), 3)))
    if len(some) - len(worded) < needed or (written := shapes(some)).total() < needed:
        return "text"
    read = dict(written.most_common(SHAPES_READ))
    needed *= sum(read.values()) / written.total()
    if 2 * sum(
        bool(_MAYBE_DATE.search(shape(value))) or resembles_date(value) for value in read if len(value) < 70
    ) > len(read) and _are_dates(values, read, needed, site):
        return "date"
    if len({_NOT_WORDS.sub("", value) for value in read}) > max(6, min(len(some), 2 * SHAPES_READ - 2) / 2):
        return "text"
    return _quantity_type(read, needed, site, hints)


def _are_versions(values: Sequence[str]) -> bool:
    """Beside 2.4, 1.10 is a version or a section, and not 1.1."""
    if not all(map(_DOTTED.fullmatch, values)):
        return False
    minors = [value.partition(".")[2] for value in values]
    return any(len(minor) == 1 for minor in minors) and any(minor[0] != "0" and minor[1:] == "0" for minor in minors)


def _may_be_postcodes(values: Sequence[str]) -> bool:
    return all(len(value) == 4 and value.isdigit() for value in values) and not all(map(YEAR.fullmatch, values))


def _are_answers(values: Sequence[str]) -> bool:
    """Whether the values say yes or no. One that doesn't ("n/a") may be among them, if both answers are."""
    yes, no = (sum(value.lower() in terms(answer) for value in values) for answer in ("yes", "no"))
    return (
        yes + no == len(values) and ((yes > 0 and len(values[0]) != 1) or not values[0].isalpha() or yes * no > 0)
    ) or (yes * no > 0 and yes + no == len(values) - 1)


def is_displayed_url(values: Sequence[str]) -> bool:
    return all(map(DISPLAYED_URL.fullmatch, values[:3]))


def resembles_date(value: str) -> bool:
    """Whether the value tells a date, even one that can't be typed: "3 days ago", "May 2008", "01/02/03"."""
    if len(value) > 40:
        return False
    if _PART_OF_DATE.fullmatch(value) or dates.NUMERIC.match(value):
        return True
    found = words(value)
    if not 0 < len(found) <= CAPTION_WORDS + 2:
        return False
    months = dates.month_numbers(())
    return mentions(value, "relative") or (
        len(found) <= 3 and not months.keys().isdisjoint(found) and bool(DIGIT.search(value))
    )


def _are_dates(values: Sequence[str], read: dict[str, int], needed: float, site: Format) -> bool:
    format = settle("date", values, site)
    found = {value: dated for value in read if (dated := dates.read_date(value, format.order, format.months))}
    rests = {value: phrase(dated.rest) for value, dated in found.items() if _is_only_date(dated.rest, format)}
    # The words beside a date are a label or a weekday. If they keep changing, the date is part of a title.
    wordings = {tuple(word for word in rest.split() if word not in terms("date words")) for rest in rests.values()}
    if not rests or (len(wordings) > 1 and len(wordings) > len(rests) / 2 and max(map(len, wordings)) > 1):
        return False
    if sum(count for value, count in read.items() if value in rests or resembles_date(value)) < needed:
        return False
    # Dates that have both orders, or none that can be told, stay text.
    return bool(format.order) or not any(
        dates.read_date(value) is None and dates.read_date(value, "dmy")
        for value in values
        if dates.NUMERIC.search(value)
    )


def _is_only_date(rest: str, format: Format) -> bool:
    """Whether what is left beside a date is a few words, or the end of a period."""
    if end := rest and dates.read_date(rest, format.order, format.months):
        rest = end.rest
    return _length(phrase(rest)) <= CAPTION_WORDS and not DIGIT.search(_CLOCK.sub("", rest))


def _quantity_type(read: dict[str, int], needed: float, site: Format, hints: Collection[str]) -> FieldType:
    without_cents = sum(bool(NO_CENTS.fullmatch(value.lstrip("0123456789 \u00a0"))) for value in read)  # 249:-
    priced = ("price" in hints and "rating" not in hints) or 2 * without_cents > len(read)
    amounts = {value: amount for value in read if (amount := _read(value, priced))}
    with_currency = [
        v for v, a in amounts.items() if a.frame.currency and _length(a.frame.wording) <= CAPTION_WORDS + 2
    ]
    if with_currency and 2 * len(with_currency) >= len(amounts):
        bare = [value for value, amount in amounts.items() if not amount.frame.wording]
        return "money" if sum(read[value] for value in {*with_currency, *bare}) >= needed else "text"
    amounts = {value: amount for value, amount in amounts.items() if not amount.frame.crowded}
    caption = caption_of([amount.frame for amount in amounts.values()])
    fitting = {value: amount for value, amount in amounts.items() if says_only(amount.frame, caption)}
    if sum(read[value] for value in fitting) < needed or _length(caption) > CAPTION_WORDS:
        return "text"
    if _are_codes(fitting, caption, hints) or 2 * sum(map(resembles_date, fitting)) > len(fitting):
        return "text"
    if caption and caption not in index("names") and all(0 < amount.number < 32 for amount in fitting.values()):
        months = month_names(site.language) if site.language not in ("", "en") else ()
        if "date" in hints or caption in dates.month_numbers(months):
            return "text"  # a day and its month
    measures = {index("units").get(amount.frame.unit.lower(), "period") for amount in fitting.values()}
    return "money" if priced and measures == {"period"} and caption in ("", *terms("price", "names")) else "number"


def _are_codes(amounts: dict[str, Amount], caption: str, hints: Collection[str]) -> bool:
    """Whether the numbers are names of things: ids, postcodes, phone numbers, "Windows 11"."""
    frames = [amount.frame for amount in amounts.values()]
    if not is_unspaced(caption) and any(a.before[-1:].isalpha() and not a.frame.currency for a in amounts.values()):
        return True
    if any(frame.unit or frame.factor > 1 for frame in frames):
        return "title" in hints and bool(caption)
    digits = [value[len(amount.before) : len(value) - len(amount.after)] for value, amount in amounts.items()]
    named = index("names").get(caption, "")
    if named in CODES or any(map(_PADDED.match, digits)) or all(map(_SERIAL.fullmatch, digits)):
        return True
    if named and "title" not in hints:
        return False
    if all(sum(word.istitle() for word in amount.after.split()) > 1 for amount in amounts.values()):
        return True  # a house number
    if not CODES.isdisjoint(hints) or ("title" in hints and caption):
        return True
    if all(
        amount.frame.lead and ":" not in amount.before.replace("：", ":") and not amount.frame.tail
        for amount in amounts.values()
    ):
        return bool(caption)
    if not caption and not any(frame.complete for frame in frames):
        return "price" not in hints
    if not {"title", "date", "location", "city"}.issuperset(hints):
        return False
    widths = {len(number) for number in digits}
    if all(map(str.isdigit, digits)):
        return min(widths) >= 7 or (len(widths) == 1 and max(widths) >= (4 if caption else 5))
    return len(widths) == 1 and max(widths) >= 11 and all(" " in number for number in digits)


def _read(value: str, money: bool) -> Amount | None:
    """An amount that names a currency is read as money, whatever its column."""
    amount = read_amount(value, money=True)
    return amount if money or (amount and amount.frame.currency) else read_amount(value)


def _length(wording: str) -> int:
    return len(wording) // 2 if is_unspaced(wording) else len(wording.split())
