"""Choosing a column's type, and settling its format, from all its values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TypeVar

from scrapy_gi.fields import dates
from scrapy_gi.fields.field import FieldType, Format
from scrapy_gi.fields.locale import currency_of, usual_decimal
from scrapy_gi.fields.numbers import DIGITS, MAX_LENGTH, Amount, Frame, decimal_mark, read_amount
from scrapy_gi.fields.vocabulary import index, is_unspaced, mentions, phrase, terms, words

#: The share of a column's distinct values that must fit a type.
FITTING = 0.6
#: How many differently shaped values are read in full.
SHAPES_READ = 24
#: The most words that may stand beside a number or a date; with more, the value is a sentence.
CAPTION_WORDS = 3
#: What a column can be called that holds digits and yet no quantity.
CODES = frozenset({"id", "sku", "isbn", "ean", "reference", "phone", "postcode", "address"})

_NINES = str.maketrans("012345678", "999999999")
_DIGIT = re.compile(r"\d")
_NOT_WORDS = re.compile(r"[\d., ]+")
_MAYBE_DATE = re.compile(r"9999|9[-/.] ?9+[-/.] ?99|9[ /-][^\W\d]{3,9}[ /-]'?99")
_PART_OF_DATE = re.compile(r"(?:[12]\d{3}[-/.年] ?\d\d?(?:月|-00)?|\d\d?[-/.] ?[12]\d{3}|\d\d?月\d\d?日)(?: [\d:]+)?")
_WEB_ADDRESS = re.compile(r"https?://\S+")
_LABEL = re.compile(r"[^\d:：]{1,40}(?:：|:(?!//)) ?")
_EDGE = " -–—|·•›»>,;:/"
_SEPARATORS = (" | ", " · ", " • ", "; ", ", ", "、", ",")

_Run = TypeVar("_Run", str, list[str])


def infer_type(values: Sequence[str], site: Format, hints: Collection[str] = ()) -> FieldType:
    """The type of a column with these distinct values. `hints` are the names that its markup suggests."""
    first = values[:SHAPES_READ]
    if all(value.lower() in terms("yes") or value.lower() in terms("no") for value in first):
        return "boolean" if len(values) > 1 or values[0].lower() not in ("no", "y", "n", "si") else "text"
    if all(map(_WEB_ADDRESS.fullmatch, first)):
        return "url"
    # A few stand-ins such as "POA" don't count against a type, however often they occur.
    worded = sum(not _DIGIT.search(value) for value in values)
    needed = max(1.0, FITTING * (len(values) - min(worded, 2)))
    if len(values) - worded < needed:
        return "text"
    shapes = _shapes(values)
    if sum(shapes.values()) < needed:
        return "text"
    read = dict(shapes.most_common(SHAPES_READ))
    needed *= sum(read.values()) / shapes.total()
    if any(_MAYBE_DATE.search(value.translate(_NINES)) for value in read):
        format = settle("date", values, site)
        whole = sum(count for value, count in read.items() if _is_date(value, format))
        if whole and whole + sum(count for value, count in read.items() if resembles_date(value)) >= needed:
            undecided = not format.order and any(_is_undecided(value) for value in values)
            return "text" if undecided else "date"
    if len({_NOT_WORDS.sub("", value) for value in read}) > max(4, len(values) / 2):
        return "text"
    return _quantity_type(read, needed, hints)


def resembles_date(value: str) -> bool:
    """Whether the value tells a date, even one that can't be typed: "3 days ago", "May 2008", "01/02/03"."""
    found = words(value)
    if len(found) > CAPTION_WORDS + 2:
        return False
    if mentions(value, "relative") or _PART_OF_DATE.fullmatch(value) or dates.NUMERIC.match(value):
        return True
    return len(found) <= 2 and bool(_DIGIT.search(value)) and any(word in dates.month_numbers(()) for word in found)


def _is_date(value: str, format: Format) -> bool:
    dated = dates.read_date(value, format.order, format.months)
    return dated is not None and _length(phrase(dated.rest)) <= CAPTION_WORDS and not re.search(r"\d{3}", dated.rest)


def _is_undecided(value: str) -> bool:
    return bool(dates.NUMERIC.search(value)) and dates.read_date(value) is None and bool(dates.read_date(value, "dmy"))


def _shapes(values: Sequence[str]) -> Counter[str]:
    """One value for each way of writing a number, with the count of the values written like it."""
    first: dict[str, str] = {}
    return Counter(
        first.setdefault(value.translate(_NINES), value)
        for value in values
        if len(value) <= MAX_LENGTH and _DIGIT.search(value)
    )


def _quantity_type(shapes: dict[str, int], needed: float, hints: Collection[str]) -> FieldType:
    priced = "price" in hints
    amounts = {value: amount for value in shapes if (amount := _read(value, priced))}
    with_currency = [
        v for v, a in amounts.items() if a.frame.currency and _length(a.frame.wording) <= CAPTION_WORDS + 2
    ]
    if with_currency and 2 * len(with_currency) >= len(amounts):
        bare = [value for value, amount in amounts.items() if not amount.frame.wording]
        return "money" if sum(shapes[value] for value in {*with_currency, *bare}) >= needed else "text"
    caption = _caption([amount.frame for amount in amounts.values()])
    fitting = {value: amount for value, amount in amounts.items() if says_only(amount.frame, caption)}
    if sum(shapes[value] for value in fitting) < needed or _length(caption) > CAPTION_WORDS:
        return "text"
    if _are_codes(fitting, caption, hints) or any(map(resembles_date, fitting)):
        return "text"
    measured = any(amount.frame.unit.lower() in index("units") for amount in fitting.values())
    periodic = all(index("units").get(amount.frame.unit.lower(), "period") == "period" for amount in fitting.values())
    return (
        "money"
        if priced and (periodic or not measured) and (not caption or caption in terms("price", "names"))
        else "number"
    )


def _are_codes(amounts: dict[str, Amount], caption: str, hints: Collection[str]) -> bool:
    """Whether the numbers are names of things: ids, postcodes, phone numbers, "Windows 11"."""
    if any(amount.frame.unit or amount.frame.factor > 1 for amount in amounts.values()):
        return "title" in hints and bool(caption)
    digits = [value[len(a.before) : len(value) - len(a.after)] for value, a in amounts.items()]
    named = index("names").get(caption, "")
    if named in CODES or any(number[:1] == "0" and number[1:2].isdigit() for number in digits):
        return True
    if named:
        return False
    if not CODES.isdisjoint(hints) or ("title" in hints and caption):
        return True
    if any(a.before[-1:].isalpha() or (a.before[-1:] == "+" and len(value) > 8) for value, a in amounts.items()):
        return not is_unspaced(caption)
    if all(amount.frame.lead and ":" not in amount.before and not amount.frame.tail for amount in amounts.values()):
        return bool(caption)
    if not caption and not any(amount.frame.complete for amount in amounts.values()):
        return "price" not in hints
    if hints and not {"title", "date"}.issuperset(hints):
        return False
    widths = {len(number) for number in digits}
    if all(map(str.isdigit, digits)):
        return max(widths) >= 7 or (len(widths) == 1 and max(widths) >= (4 if caption else 5))
    return len(widths) == 1 and max(widths) >= 11 and all(" " in number for number in digits)


def _read(value: str, money: bool) -> Amount | None:
    """An amount that names a currency is read as money, whatever its column."""
    amount = read_amount(value, money=True)
    return amount if money or (amount and amount.frame.currency) else read_amount(value)


def _length(wording: str) -> int:
    return len(wording) // 2 if is_unspaced(wording) else len(wording.split())


def _caption(frames: Sequence[Frame]) -> str:
    """The wording that most of the numbers have, if it is more than "from" or "about"."""
    wordings = Counter(" ".join(_unqualified(frame)) for frame in frames)
    caption = max(wordings, key=lambda wording: (wordings[wording], len(wording)), default="")
    alike = sum(count for wording, count in wordings.items() if _stems(wording.split()) == _stems(caption.split()))
    return caption if 2 * alike >= len(frames) else ""


def _unqualified(frame: Frame) -> list[str]:
    return [word for word in frame.wording.split() if word not in terms("qualifiers")]


def _stems(found: Sequence[str]) -> list[str]:
    return [word.removesuffix("s")[:4] for word in found]


def says_only(frame: Frame, caption: str) -> bool:
    """Whether the words beside a number are none, or the caption in any inflection; "from" and the like aside."""
    found = _unqualified(frame)
    return not found or _stems(found) == _stems(caption.split())


def settle(type: str, values: Sequence[str], site: Format) -> Format:
    """The format in which a column of this type writes these values."""
    format = Format(type, site.language, site.region)
    if type in ("money", "number"):
        return _settle_quantity(values, replace(format, currency=site.currency if type == "money" else ""))
    if type == "date":
        format = replace(format, order=dates.settle_order("\n".join(values), format))
        format = replace(format, months=dates.settle_months(values[: 4 * SHAPES_READ], format))
        rests = [dated.rest for value in values[:4] if (dated := dates.read_date(value, format.order, format.months))]
        return replace(format, caption=" ".join(_common_start([words(rest) for rest in rests] or [[]])))
    if type == "list":
        return replace(format, separator=next((mark for mark in _SEPARATORS if any(mark in v for v in values)), ""))
    return _settle_affixes(values, format) if type == "text" and values else format


def _settle_quantity(values: Sequence[str], format: Format) -> Format:
    money = format.type == "money"
    shapes = [value for value, _ in _shapes(values).most_common()]
    frames = [amount.frame for value in shapes[: 4 * SHAPES_READ] if (amount := read_amount(value, money=money))]
    currencies = {currency_of(frame.currency, format) for frame in frames if frame.currency}
    if money and len(currencies) == 1:
        format = replace(format, currency=currencies.pop())
    caption = _caption(frames)
    seen = Counter(word for frame in frames for word in frame.wording.split())
    return replace(
        format,
        decimal=_settle_decimal(values, frames, format),
        caption=caption,
        words=tuple(sorted(word for word, count in seen.items() if count > 1 and word not in caption.split())),
        units=any(frame.unit for frame in frames),
    )


def _settle_decimal(values: Sequence[str], frames: Sequence[Frame], format: Format) -> str:
    """What the column's numbers show; else that prices have no thousandths; else what is usual there."""
    votes: Counter[str] = Counter()
    open_marks: Counter[str] = Counter()
    numbers = [found[0] for found in map(DIGITS.search, values) if found]
    for digits in {(digits[0] == "0", digits.translate(_NINES)): digits for digits in numbers}.values():
        mark = decimal_mark(digits)
        if mark is None:
            open_marks[digits[-4]] += 1
        elif mark:
            votes[mark] += 1
        elif "." in digits or "," in digits:
            votes["," if "." in digits else "."] += 1
    if votes:
        return votes.most_common(1)[0][0]
    scaled = any(frame.factor > 1 for frame in frames)
    counted = format.type == "money" or any(map(str.isdigit, numbers))
    by_volume = any(index("units").get(frame.unit.lstrip("/ ").lower()) in ("volume", "energy") for frame in frames)
    if counted and not scaled and not by_volume and format.currency not in terms("thousandths", "regions"):
        if len(open_marks) == 1:
            return "." if "," in open_marks else ","
        if format.type == "money":
            return ""
    return usual_decimal(format)


def _settle_affixes(values: Sequence[str], format: Format) -> Format:
    """A label or punctuation that all the values start or end with."""
    if len(values) == 1:
        label = _LABEL.match(values[0])
        return replace(format, prefix=label[0]) if label and label.end() < len(values[0]) else format
    start, end = _common_start(values), _common_start([value[::-1] for value in values])[::-1]
    prefix = start[: len(start) - len(start.lstrip(_EDGE.replace("/", "")))]
    suffix = end[len(end.rstrip(_EDGE.replace("/", ""))) :]
    if label := _LABEL.match(start):
        prefix = label[0]
    elif start.endswith(" ") and phrase(start) in terms("lead-ins") and not _DIGIT.search(start):
        prefix = start
    elif start[:1] + end[-1:] in ("()", "[]") and all(value.count(start[0]) == 1 for value in values):
        prefix, suffix = start[0], end[-1]
    return replace(format, prefix=prefix, suffix=suffix)


def _common_start(runs: Sequence[_Run]) -> _Run:
    first, last = min(runs), max(runs)
    return next((first[:at] for at, part in enumerate(first) if part != last[at]), first)
