"""Reading the text around a number: its sign, magnitude, currency, unit and other words."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from scrapy_gi.fields.field import Format
from scrapy_gi.fields.values.cldr import conventions
from scrapy_gi.wordlists import index, longest_at_end, longest_at_start, phrase, table, terms

#: A language and a country, either of which may be "".
Locale = tuple[str, str]

NO_CENTS = re.compile(r"[.,:] ?[-–—]+|/-")
PER = re.compile(r"/ ?(?:\d+ ?)?[^\W\d][\w²³]*\.?")
SCALE = re.compile(r"(?:/|out of|of|von|sur|de|su|из|van) ?(?:5|10|100)(?:[.,]0)?(?![\d.,])")
_INITIALS = re.compile(r"\w\. ?[^\W\d]\b")
MINUS = re.compile(r"(?:^|[\s(:])[-–]$|[−▼↓] ?$")
_OTHER_NUMBERS = re.compile(r"([(（\[][^)\]]*\d|\d)")
_NUMBER_AFTER_BRACKETS = re.compile(r"[)）\]][^(（\[]*\d")
#: Marks that may change a number's value and that we don't read. In accounts, △5 and 5- are negative.
_UNREAD_BEFORE = re.compile(r"[△▲▽∓√^]$")
_UNREAD_AFTER = re.compile(r"(?: ?[^\s.,:/-]{1,3})?[-−]$|[²³¹⁰-⁻^‰⁄_]|[′'] ?\d| ?[x×*] ?10\^| \d+/\d")
_LEADING_DASH = re.compile(r"[-–] +|—")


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
    #: Whether a sign or a count that we don't understand may change the number, so that it must stay text.
    doubtful: bool = False

    @property
    def wording(self) -> str:
        return f"{self.lead} {self.tail}".strip()

    @property
    def complete(self) -> bool:
        return not (self.bound or self.crowded or self.aside)


@lru_cache(maxsize=4096)
def frame_of(before: str, after: str, money: bool, locale: Locale) -> Frame:
    lead, currency, negative = _opening(before)
    rest = after[no_cents.end() :] if (no_cents := NO_CENTS.match(after)) else after
    magnitude, power = _magnitude_at_start(rest := rest.lstrip(), currency, money, locale)
    rest, currency = _closing_currency(rest.removeprefix(magnitude).lstrip(), currency or _currency_sign(lead[-1:]))
    bound = rest.startswith("+") or any(sign in lead for sign in "<>≤≥~≈±▼↓")
    unit = _unit_at_start(rest := rest.removeprefix("+").lstrip(), bool(currency) or money)
    rest = rest.removeprefix(unit)
    bound = bound or (unit == "%" and bool(_LEADING_DASH.fullmatch(before)))  # "- 12%" keeps its text.
    if scale := SCALE.match(rest):
        rest = rest[scale.end() :]
    tail, *others = _OTHER_NUMBERS.split(rest, maxsplit=1)
    aside = bool(others) and others[0][0] in "(（[" and not _NUMBER_AFTER_BRACKETS.search(others[1])
    factor = 10**power * (-1 if negative else 1)
    frame = Frame(factor, currency, unit, phrase(lead), phrase(tail), bound, bool(others) and not aside, aside)
    return frame._replace(doubtful=True) if _has_unread_mark(frame, before, after, lead, tail) else frame


def _opening(before: str) -> tuple[str, str, bool]:
    """The text before a number without its currency, that currency, and whether the number is negative."""
    symbols, codes = index("currencies"), table("currencies")
    negative = bool(MINUS.search(before)) or (before[-1:] == "-" and bool(longest_at_end(before[:-1], symbols)))
    before = before.removesuffix("-").removesuffix("−").rstrip()
    currency = longest_at_end(before, symbols) or longest_at_end(before, codes)
    before = before.removesuffix(currency)
    negative = negative or bool(currency and MINUS.search(before))
    if code := currency and longest_at_end(before.rstrip(), codes):  # CAD $5
        currency, before = code, before.rstrip().removesuffix(code)
    return before, currency, negative


def _closing_currency(after: str, opening: str) -> tuple[str, str]:
    """The text after a number without its currency, and the number's currency. An ISO code wins over a symbol."""
    found = longest_at_start(after, table("currencies"))
    if not found and not opening:
        found = longest_at_start(after, index("currencies")) or _currency_sign(after[:1])
    return after.removeprefix(found or opening).lstrip(), found or opening


def _currency_sign(character: str) -> str:
    """A sign that no list has is still a currency."""
    return character if character and unicodedata.category(character) == "Sc" else ""


def _has_unread_mark(frame: Frame, before: str, after: str, lead: str, tail: str) -> bool:
    if _UNREAD_BEFORE.search(lead) or before == "," or _UNREAD_AFTER.match(after):
        return True
    # A dash and a space may be a bullet or a minus. Things that are counted or measured are seldom negative.
    if _LEADING_DASH.match(before) and not frame.wording and frame.unit[:1] in ("", "°"):
        return True
    # An unknown word between a number and its currency is likely to be a magnitude.
    word, _, following = tail.strip().partition(" ")
    return not frame.currency and not frame.crowded and len(word) < 9 and following in index("currencies")


def _magnitude_at_start(text: str, currency: str, money: bool, locale: Locale) -> tuple[str, int]:
    """The word as written, and its power of ten."""
    if not text[:1].isalpha() or _INITIALS.match(text):
        return "", 0
    magnitude, unit = longest_at_start(text, index("magnitudes")), longest_at_start(text, index("units"))
    # The page's own language comes first: "mil" is a thousand in Spanish, and a million in Czech.
    local = conventions(*locale)["magnitudes"] if locale[0] not in ("", "en") else {}
    word = longest_at_start(text, local) or longest_at_start(f"{magnitude}.", local)
    # A single letter, or a word that is also a unit, counts only in a price.
    if len(word) >= max(1, len(magnitude)) and (currency or (money and not unit) or len(word) > max(1, len(unit))):
        return word if text.startswith(word) else magnitude, local.get(word) or local[word.lower()]
    if power := _power_beside_currency(unit, currency, text):
        return unit, power
    if len(unit) > len(magnitude) or (magnitude in ("B", "mn") and not money) or (magnitude == "CR" and not currency):
        return "", 0
    return magnitude, power_of(magnitude)


def _power_beside_currency(unit: str, currency: str, text: str) -> int:
    """Beside a currency, m, MM and L are not metres, millimetres and litres."""
    if unit == "m" and (currency or longest_at_start(text[1:].lstrip(), index("currencies"))):
        return 6
    if unit == "MM" and currency:
        return 6
    return 5 if unit == "L" and currency.startswith(("₹", "Rs", "INR")) else 0


def _unit_at_start(text: str, money: bool) -> str:
    """`m²`, `pcm`, `/month` or `per week`."""
    units = index("units")
    if per := longest_at_start(text, terms("per", "wordings")):
        rest = text[len(per) :].lstrip()
        what = longest_at_start(rest, terms("periods", "wordings")) or longest_at_start(rest, units)
        what = what or rest.partition(" ")[0]
        return text[: len(text) - len(rest) + len(what)].rstrip(",;) ") if what[:1].isalpha() else ""
    if text.startswith("/") and (what := longest_at_start(text[1:].lstrip(), units)):
        slashed = PER.match(text)
        return max(text[: text.index(what) + len(what)], slashed[0] if slashed else "", key=len)
    if slashed := PER.match(text):
        # "/100 g" is a unit, but "/5 stars" is a scale.
        scale = SCALE.match(text)
        return "" if scale and not (money or longest_at_start(text[scale.end() :].lstrip(), units)) else slashed[0]
    unit = longest_at_start(text, units)
    if not unit or (units[unit.lower()] == "period" and not money):
        return ""
    slashed = PER.match(text, len(unit))
    return unit + slashed[0] if slashed else unit


def power_of(magnitude: str) -> int:
    return int(index("magnitudes").get(magnitude) or index("magnitudes").get(magnitude.lower()) or 0)


def currency_of(written: str, format: Format) -> str:
    """The ISO code, where the symbol or the site settles it; else the symbol."""
    if not written or written in table("currencies"):
        return written or format.currency
    codes = _codes(written) or _codes(written.lower())
    if len(codes) == 1:
        return codes[0]
    if format.currency in codes:
        return format.currency
    return next((code for code in conventions(format.language, format.region)["currencies"] if code in codes), written)


@lru_cache(maxsize=256)
def _codes(symbol: str) -> tuple[str, ...]:
    return tuple(code for code, symbols in table("currencies").items() if symbol in symbols)


def says_only(frame: Frame, caption: str) -> bool:
    """Whether the words beside a number are none, or the caption in any inflection; "from" and the like aside."""
    found = unqualified(frame)
    return not found or stems(found) == stems(caption.split())


def unqualified(frame: Frame) -> list[str]:
    return [word for word in frame.wording.split() if word not in terms("qualifiers", "wordings")]


def stems(found: list[str]) -> list[str]:
    return [word.removesuffix("s")[:4] for word in found]
