"""Reading a number or a range out of text."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from scrapy_gi.fields.values.durations import in_one_unit
from scrapy_gi.fields.values.frames import MINUS, PER, SCALE, Frame, Locale, frame_of, power_of
from scrapy_gi.wordlists import index, longest_at_start, mentions, phrase, table, terms

#: A longer text is prose, whatever numbers it holds.
MAX_LENGTH = 120
#: A value's shape is its text with each digit turned into a 9. Values of one shape are laid out alike.
NINES = bytes.maketrans(b"012345678", b"999999999")
#: How many shapes a filler remembers the layout of. A column seldom has more than ten.
SHAPES_KEPT = 256
DIGIT = re.compile(r"\d")

_SPACES = "\u00a0\u2007\u2009\u202f"
_PLAIN = str.maketrans(
    _SPACES + "’‘´`٬٫，．－﹣‐‑‒＋", " " * len(_SPACES) + "'''',.,.-----+", "\u200b\u200e\u200f\u061c"
)
#: Digits with their separators. A space or an apostrophe only ever stands before a group of three.
DIGITS = re.compile(
    r"(?:(?<![\w.,])\.|(?<![^\s€$£(-]),(?=\d\d?(?![\d.,])))?(?:\d{1,3}(?:[ ']\d{3}(?!\d))+|\d+)(?:[.,]\d+)*"
)
_LEADING_ZERO = re.compile(r"(?<![\d.,])0")
_GROUPED = re.compile(r"\d+|(?!0)\d{1,3}([.,' ])(?:\d{2,3}\1)*\d{3}")
_CENTS = re.compile(r"(?<=\d)(?: ?[.,] | [.,]| |(?P<sign> ?[€$£] ?))(?P<cents>\d\d)(?![\d%]|[.,]\d| ?[€$£] ?\d)")
_MYRIADS = re.compile(r"(?:\d[\d,]*[千천]?[亿億억万萬만] ?)+\d[\d,]*[千천]?[万萬만]?")
_MYRIAD = re.compile(r"([\d,]+)([千천]?)(\D?)")
#: What stands between the two ends of a range, in numbers or in dates.
RANGE_MARK = rf"(?:[-–—~〜～至到]|\b(?:{'|'.join(sorted(terms('range', 'wordings')))})\b)"
_RANGE = re.compile(rf"(\D{{0,12}}?) ?(?:\+|{RANGE_MARK}) ?[^\d(]{{0,5}}")
_STARS = re.compile("[★⭐☆][★⭐☆\ufe0f ]*")
_FRACTION = re.compile(" ?([¼-¾⅐-⅞])")
_FREE_DIGITS = re.compile(r"(?<![^\W\d])\d+")
_CODED = re.compile(r"[-/:.,']\d|[^\W\d]{1,2}\d{2}|[eE][-+]?\d")
#: The start of an identifier such as "ref-169" or "AB_7".
_CODE_PREFIX = re.compile(r"[^\W\d]-$|_$|[A-Z]{2}/$")


class Amount(NamedTuple):
    number: Decimal
    frame: Frame
    #: The text before and after the digits.
    before: str
    after: str
    #: The upper end of a range.
    upper: Decimal | None = None


def shape(value: str) -> bytes:
    """What values that differ only in their digits have in common."""
    return value.encode("utf-8", "replace").translate(NINES)


def shapes(values: Iterable[str]) -> Counter[str]:
    """One value for each way of writing a number, with the count of the values written like it."""
    first: dict[tuple[bytes, bool, bool], str] = {}
    return Counter(
        first.setdefault((shape(value), bool(_LEADING_ZERO.search(value)), "-00" in value), value)
        for value in values
        if len(value) <= MAX_LENGTH and DIGIT.search(value)
    )


def read_amount(text: str, decimal: str = ".", money: bool = False, locale: Locale = ("", "")) -> Amount | None:
    """The first number of the text, or its range. None if there is no telling what it is."""
    if len(text) > MAX_LENGTH:
        return None
    if (
        not (found := DIGITS.search(text := _normalized(text, money)))
        or (number := to_decimal(found[0], decimal)) is None
    ):
        return None
    before, after = text[: found.start()], text[found.end() :]
    if fraction := _FRACTION.match(after):
        number, after = number + Decimal(str(unicodedata.numeric(fraction[1]))), after[fraction.end() :]
    frame = frame_of(before, _masked(after), money, locale)
    if _CODE_PREFIX.search(before) and not frame.currency:
        return None
    if not decimal and abs(frame.factor) >= 10**6:
        number = to_decimal(found[0]) or number  # $1.250M
    amount = Amount(number * frame.factor, frame, before, after)
    if not (second := DIGITS.search(after)):
        return amount
    if ranged := _range(number, before, second, decimal, money, locale):
        return ranged
    is_rate = (money or frame.currency) and PER.match(after)
    if _CODED.match(after) and not SCALE.match(after) and not is_rate:
        return None  # It is a date, a time, a fraction or a code.
    return _price_among_numbers(amount, second, decimal, locale) if money and frame.crowded else amount


def _normalized(text: str, money: bool) -> str:
    """The text with plain marks, and with a number that is written in pieces joined into one."""
    if not text.isascii():
        text = _MYRIADS.sub(_sum_of_myriads, text.translate(_PLAIN))
    text = in_one_unit(text)
    return _CENTS.sub(_with_cents, text, count=1) if money else text


def _range(
    number: Decimal, before: str, second: re.Match[str], decimal: str, money: bool, locale: Locale
) -> Amount | None:
    """A range such as "£5 - £9", or the first term of a sum such as "60 + 12 m²". Its unit may be written once."""
    after = second.string
    joint, end = _RANGE.fullmatch(after, 0, second.start()), to_decimal(second[0], decimal)
    if not joint or end is None or _CODED.match(after, second.end()):
        return None
    lower, upper = frame_of(before, joint[1], money, locale), frame_of(before, after[second.end() :], money, locale)
    # So may its magnitude: in "1.2-1.5M", but not in "900-1.2k".
    factor = upper.factor if abs(lower.factor) == 1 and number <= end else lower.factor
    is_sum, end = "+" in joint[0], end * abs(upper.factor)
    if abs(upper.factor) > 1 == abs(factor):
        end = end.to_integral_value()
    if MINUS.search(joint[0][joint.end(1) :].lstrip()[1:]):
        end = -end
    if lower.tail or (number * factor > end and not is_sum):
        return None
    frame = upper._replace(
        factor=factor, currency=lower.currency or upper.currency, unit=upper.unit or lower.unit, bound=True
    )
    one_unit = lower.unit in ("", frame.unit)
    return Amount(number * factor, frame, before, after, end if one_unit and not is_sum else None)


def _price_among_numbers(first: Amount, second: re.Match[str], decimal: str, locale: Locale) -> Amount | None:
    """The price in a text that has more than one number."""
    frame, after = first.frame, first.after
    later = read_amount(after, decimal, True, locale)
    if not frame.currency:
        return later and (_price_after_count(first, later) if later.frame.currency else first)
    if frame.currency not in after[1:]:
        return first
    if mentions(frame.lead, "former", "wordings"):
        return later and first._replace(number=later.number, frame=later.frame._replace(crowded=True))
    # Of two prices with no word between them, either may be the one to pay.
    return first if phrase(after[: second.start()].replace(frame.currency, "")) else None


def _price_after_count(count: Amount, price: Amount) -> Amount | None:
    """The price of "2 options from $5" is 5, but that of one in "2 for $5" is not."""
    if price.frame.crowded or count.frame.lead.count(" ") + price.frame.lead.count(" ") > 3:
        return None
    is_starting_price = not terms("qualifiers", "wordings").isdisjoint(price.frame.lead.split()[-1:])
    frame = price.frame._replace(crowded=True, doubtful=price.frame.doubtful or not is_starting_price)
    return count._replace(number=price.number, frame=frame)


def spelled_number(text: str) -> int | None:
    """A number that is written without digits: "Three", "★★★☆☆"."""
    if _STARS.fullmatch(text):
        return text.count("★") + text.count("⭐")
    numerals = table("wordings")["numerals"]
    return numerals.index(text.lower()) if text.lower() in numerals else None


def to_decimal(digits: str, decimal: str = ".") -> Decimal | None:
    """`decimal` only decides where the digits themselves allow both readings."""
    mark = decimal_mark(digits)
    if mark is None:
        mark = decimal
    whole, _, fraction = digits.partition(mark) if mark else (digits, "", "")
    if not _GROUPED.fullmatch(whole or "0") or not (fraction or "0").isdigit():
        return None
    whole = "".join(filter(str.isdigit, whole)) or "0"
    return Decimal(f"{whole}.{fraction}" if fraction else whole)


def decimal_mark(digits: str) -> str | None:
    """The decimal separator that the digits show, "" if they have no fraction, and None if they may have one."""
    at = max(digits.rfind("."), digits.rfind(","))
    if at < 0:
        return ""
    mark, whole = digits[at], digits[:at]
    if mark in whole:
        return ""
    return None if len(digits) - at == 4 and at <= 3 and whole.isdigit() and whole[0] != "0" else mark


def _masked(text: str) -> str:
    """The text with its numbers made alike, so that more values share one cached frame."""
    return text if SCALE.search(text) or PER.search(text) else _FREE_DIGITS.sub("2", text)


def _starts_with_a_noun(text: str) -> bool:
    """Whether the number before the text counts something, as in `£500 22 photos`, and so is no price's cents."""
    follows_a_price = (index("currencies"), terms("period", "units"), terms("per", "wordings"))
    return text[:1].isalpha() and not any(longest_at_start(text, listed) for listed in follows_a_price)


def _with_cents(found: re.Match[str]) -> str:
    """`26 99` and `26€99` are 26.99, when they are the text's first number."""
    first = DIGITS.search(found.string)
    if not first or first.end() != found.start() or decimal_mark(first[0]):
        return found[0]
    if found["sign"] and found["sign"].strip() in found.string[: first.start()]:
        return found[0]
    if found[0] == f" {found['cents']}" and _starts_with_a_noun(found.string[found.end() :].lstrip()):
        return found[0]
    mark = "," if "." in first[0] else "."
    return f"{mark}{found['cents']}{(found['sign'] or '').rstrip()}"


def _sum_of_myriads(found: re.Match[str]) -> str:
    """1億2000万 in plain digits."""
    parts = _MYRIAD.findall(found[0])
    return str(sum(int(digits.replace(",", "") or 0) * 10 ** sum(map(power_of, words)) for digits, *words in parts))
