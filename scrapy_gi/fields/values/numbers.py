"""Reading a number out of text: its digits, then the sign, magnitude, currency and unit around them."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from scrapy_gi.wordlists import index, longest_at_end, longest_at_start, mentions, phrase, table, terms

#: A longer text is prose, whatever numbers it holds.
MAX_LENGTH = 120

_SPACES = "\u00a0\u2007\u2009\u202f"
_PLAIN = str.maketrans(_SPACES + "’‘´`٬٫，．−", " " * len(_SPACES) + "'''',.,.-", "\u200b\u200e\u200f\u061c")
#: Digits with their separators. A space or an apostrophe only ever stands before a group of three.
DIGITS = re.compile(r"(?:(?<![\w.,])\.)?(?:\d{1,3}(?:[ ']\d{3}(?!\d))+|\d+)(?:[.,]\d+)*")
_GROUPED = re.compile(r"\d+|(?!0)\d{1,3}([.,' ])(?:\d{2,3}\1)*\d{3}")
_CENTS = re.compile(r"(?<=\d)(?: ?[.,] | [.,]| |(?P<sign> ?[€$£] ?))(?P<cents>\d\d)(?![\d%]|[.,]\d| ?[€$£] ?\d)")
NO_CENTS = re.compile(r"[.,:] ?[-–—]+|/-")
_MYRIADS = re.compile(r"(?:\d[\d,]*[千천]?[亿億억万萬만] ?)+\d[\d,]*[千천]?[万萬만]?")
_MYRIAD = re.compile(r"([\d,]+)([千천]?)(\D?)")
_RANGE = re.compile(r"(\D{0,12}?) ?(?:[-–—~〜～+]|\b(?:to|bis|à|a|до|do|tot|till|and|und)\b|至|到) ?[^\d(]{0,5}")
_PER = re.compile(r"/ ?(?:\d+ ?)?[^\W\d][\w²³]*\.?")
_SCALE = re.compile(r"(?:/|out of|of|von|sur|de|su|из|van) ?(?:5|10|100)(?:[.,]0)?(?![\d.,])")
_STARS = re.compile("[★⭐☆][★⭐☆\ufe0f ]*")
_INITIALS = re.compile(r"\w\. ?[^\W\d]\b")
_FRACTION = re.compile(" ?([¼½¾])")
_MINUS = re.compile(r"(?:^|[\s(:])[-–]$|[▼↓] ?$")
_FREE_DIGITS = re.compile(r"(?<![^\W\d])\d+")
_OTHER_NUMBERS = re.compile(r"([(（\[][^)\]]*\d|\d)")
_CODED = re.compile(r"[-/:.,']\d|[^\W\d]{1,2}\d{2}|[eE][-+]?\d")


class Frame(NamedTuple):
    """What the text around a number says."""

    #: The sign and magnitude.
    factor: int
    #: The currency as written.
    currency: str
    unit: str
    #: The remaining words before and after the number.
    lead: str
    tail: str
    #: Whether the number is a bound: the lower end of a range, "< 5", "10+".
    bound: bool = False
    #: Whether other numbers follow, and whether they are only an aside in brackets.
    crowded: bool = False
    aside: bool = False

    @property
    def wording(self) -> str:
        return f"{self.lead} {self.tail}".strip()

    @property
    def complete(self) -> bool:
        return not (self.bound or self.crowded or self.aside)


class Amount(NamedTuple):
    number: Decimal
    frame: Frame
    #: The text before and after the digits.
    before: str
    after: str


def read_amount(text: str, decimal: str = ".", money: bool = False) -> Amount | None:
    """The first number of the text, or the lower end of its range. None if there is no telling what it is."""
    if len(text) > MAX_LENGTH:
        return None
    if not text.isascii():
        text = _MYRIADS.sub(_sum_of_myriads, text.translate(_PLAIN))
    if money:
        text = _CENTS.sub(_with_cents, text, count=1)
    if not (found := DIGITS.search(text)) or (number := to_decimal(found[0], decimal)) is None:
        return None
    before, after = text[: found.start()], text[found.end() :]
    if fraction := _FRACTION.match(after):
        number, after = number + Decimal(unicodedata.numeric(fraction[1])), after[fraction.end() :]
    second = DIGITS.search(after)
    if second and (frame := _range_frame(number, before, second, decimal, money)):
        return Amount(number * frame.factor, frame, before, after)
    if second and _CODED.match(after) and not _SCALE.match(after) and not _PER.match(after):
        return None  # a date, a time or a code
    frame = _frame(before, after if _SCALE.search(after) or _PER.search(after) else _masked(after), money)
    if not decimal and abs(frame.factor) >= 10**6:
        number = to_decimal(found[0]) or number  # $1.250M
    if money and frame.crowded and second and frame.currency and frame.currency in after[1:]:
        if mentions(frame.lead, "former"):
            now = read_amount(after, decimal, money)
            return now and Amount(now.number, now.frame._replace(crowded=True), before, after)
        if not phrase(after[: second.start()].replace(frame.currency, "")):
            return None  # two prices side by side
    return Amount(number * frame.factor, frame, before, after)


def _range_frame(number: Decimal, before: str, second: re.Match[str], decimal: str, money: bool) -> Frame | None:
    """The frame of a range such as "£5 - £9", or of a sum such as "60 + 12 m²". Its unit may be written once."""
    after = second.string
    joint, end = _RANGE.fullmatch(after, 0, second.start()), to_decimal(second[0], decimal)
    if not joint or end is None or _CODED.match(after, second.end()):
        return None
    lower, upper = _frame(before, joint[1], money), _frame(before, after[second.end() :], money)
    # So may its magnitude: in "1.2-1.5M", but not in "900-1.2k".
    factor = upper.factor if abs(lower.factor) == 1 and number <= end else lower.factor
    if lower.tail or (number * factor > end * abs(upper.factor) and "+" not in joint[0]):
        return None
    return upper._replace(
        factor=factor, currency=lower.currency or upper.currency, unit=upper.unit or lower.unit, bound=True
    )


def spelled_number(text: str) -> int | None:
    """A number that is written without digits: "Three", "★★★☆☆"."""
    if _STARS.fullmatch(text):
        return text.count("★") + text.count("⭐")
    return table("words")["numerals"].index(text.lower()) if text.lower() in terms("numerals") else None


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
    return _FREE_DIGITS.sub("2", text)


def _with_cents(found: re.Match[str]) -> str:
    """`26 99` and `26€99` are 26.99, when they are the text's first number."""
    first = DIGITS.search(found.string)
    if not first or first.end() != found.start() or decimal_mark(first[0]):
        return found[0]
    if found["sign"] and found["sign"].strip() in found.string[: first.start()]:
        return found[0]
    mark = "," if "." in first[0] else "."
    return f"{mark}{found['cents']}{(found['sign'] or '').rstrip()}"


def _sum_of_myriads(found: re.Match[str]) -> str:
    """1億2000万 in plain digits."""
    parts = _MYRIAD.findall(found[0])
    return str(sum(int(digits.replace(",", "") or 0) * 10 ** sum(map(_power, words)) for digits, *words in parts))


def _power(magnitude: str) -> int:
    return int(index("magnitudes").get(magnitude) or index("magnitudes").get(magnitude.lower()) or 0)


@lru_cache(maxsize=4096)
def _frame(before: str, after: str, money: bool) -> Frame:
    currencies = index("currencies")
    negative = bool(_MINUS.search(before)) or (before[-1:] == "-" and bool(longest_at_end(before[:-1], currencies)))
    before = before.removesuffix("-").rstrip()
    currency = longest_at_end(before, currencies) or longest_at_end(before, table("currencies"))
    before = before.removesuffix(currency)
    negative = negative or bool(currency and _MINUS.search(before))
    if code := currency and longest_at_end(before.rstrip(), table("currencies")):  # CAD $5
        currency, before = code, before.rstrip().removesuffix(code)

    if no_cents := NO_CENTS.match(after):
        after = after[no_cents.end() :]
    after = after.lstrip()
    magnitude, power = _magnitude_at_start(after, currency, money)
    after = after.removeprefix(magnitude).lstrip()
    if code := longest_at_start(after, table("currencies")) or (
        "" if currency else longest_at_start(after, currencies)
    ):
        currency, after = code, after.removeprefix(code).lstrip()

    # A sign that no list has is still a currency, and not to be overlooked.
    currency = currency or next((sign for sign in before[-1:] + after[:1] if unicodedata.category(sign) == "Sc"), "")
    at_least, after = after.startswith("+"), after.removeprefix(currency).removeprefix("+").lstrip()
    unit = _unit_at_start(after, bool(currency) or money)
    after = after.removeprefix(unit)
    if scale := _SCALE.match(after):
        after = after[scale.end() :]
    bound = any(sign in before for sign in "<>≤≥~≈±▼↓") or at_least
    tail, *others = _OTHER_NUMBERS.split(after, maxsplit=1)
    aside = bool(others) and others[0][0] in "(（["
    factor = 10**power * (-1 if negative else 1)
    return Frame(factor, currency, unit, phrase(before), phrase(tail), bound, bool(others) and not aside, aside)


def _magnitude_at_start(text: str, currency: str, money: bool) -> tuple[str, int]:
    """The word as written, and its power of ten."""
    if _INITIALS.match(text):
        return "", 0
    magnitude, unit = longest_at_start(text, index("magnitudes")), longest_at_start(text, index("units"))
    # Beside a currency, these are no metres, millimetres or litres.
    if unit == "m" and (currency or longest_at_start(text[1:].lstrip(), index("currencies"))):
        return unit, 6
    if unit == "MM" and currency:
        return unit, 6
    if unit == "L" and currency.startswith(("₹", "Rs", "INR")):
        return unit, 5
    if len(unit) > len(magnitude) or (magnitude == "B" and not money) or (magnitude == "CR" and not currency):
        return "", 0
    return magnitude, _power(magnitude)


def _unit_at_start(text: str, money: bool) -> str:
    """`m²`, `pcm`, `/month` or `per week`."""
    units = index("units")
    if per := longest_at_start(text, terms("per")):
        rest = text[len(per) :].lstrip()
        what = longest_at_start(rest, terms("periods")) or longest_at_start(rest, units) or rest.partition(" ")[0]
        return text[: len(text) - len(rest) + len(what)].rstrip(",;) ") if what[:1].isalpha() else ""
    if text.startswith("/") and (what := longest_at_start(text[1:].lstrip(), units)):
        slashed = _PER.match(text)
        return max(text[: text.index(what) + len(what)], slashed[0] if slashed else "", key=len)
    if slashed := _PER.match(text):
        return slashed[0]
    unit = longest_at_start(text, units)
    if not unit or (units[unit.lower()] == "period" and not money):
        return ""
    slashed = _PER.match(text, len(unit))
    return unit + slashed[0] if slashed else unit
