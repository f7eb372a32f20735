"""Choosing a column's type from its values."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from scrapy_gi.fields.field import FieldType, Format
from scrapy_gi.fields.values.cldr import conventions
from scrapy_gi.fields.values.date_columns import EPOCH, date_languages
from scrapy_gi.fields.values.date_words import date_words
from scrapy_gi.fields.values.dates import NUMERIC, plain_digits, read_date
from scrapy_gi.fields.values.formats import SCHEMA, SHAPES_READ, caption_of, settle
from scrapy_gi.fields.values.frames import NO_CENTS, says_only
from scrapy_gi.fields.values.numbers import DIGIT, Amount, read_amount, shape, shapes, spelled_number
from scrapy_gi.fields.values.quantities import MACHINE_NUMBER
from scrapy_gi.fields.values.relative import LONGEST_RELATIVE, read_relative
from scrapy_gi.wordlists import index, is_unspaced, mentions, phrase, terms, words

#: The share of a column's distinct values that must fit a type.
FITTING = 0.6
#: How many distinct values decide the type. The format is settled from all of them.
VALUES_TYPED = 60
#: The most words that may stand beside a number or a date; with more, the value is a sentence.
CAPTION_WORDS = 3
#: The names of columns that hold digits but no quantity.
CODES = frozenset({"id", "sku", "isbn", "ean", "reference", "phone", "postcode", "address"})
#: From this many digits, a whole number is an identifier, and more than a spreadsheet or a float holds exactly.
LONGEST_NUMBER = 16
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
_CODE_SUFFIX = re.compile(r"[-_][^\W\d]{1,3}\b")
_WORD_OF_KEY = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def infer_type(values: Sequence[str], site: Format, hints: Collection[str] = (), labelled: bool = True) -> FieldType:
    """The type of a column with these distinct values. `hints` are the names that its markup suggests."""
    some = values[:: len(values) // VALUES_TYPED + 1]
    if type := _evident_type(some, site, hints):
        return type
    if len(worded := [value for value in some if not DIGIT.search(value)]) == len(some):
        return _worded_type(some)
    if not labelled and PLACES.issuperset(hints) and _may_be_postcodes(some):
        return "text"
    # A few stand-ins such as "POA" don't count against a type, however often they occur.
    stand_ins = sum(_length(value) <= CAPTION_WORDS + 1 for value in worded)
    needed = max(1.0, FITTING * (len(some) - min(stand_ins, 3)))
    if len(some) - len(worded) < needed or (written := shapes(some)).total() < needed:
        return "text"
    read = dict(written.most_common(SHAPES_READ))
    needed *= sum(read.values()) / written.total()
    if 2 * sum(map(_may_be_date, read)) > len(read) and _are_dates(values, read, needed, site):
        return "date"
    # Numbers whose words keep changing are parts of sentences or titles.
    wordings = {_NOT_WORDS.sub("", value) for value in read}
    if len(wordings) > max(6, min(len(some), 2 * SHAPES_READ - 2) / 2):
        return "text"
    return _quantity_type(read, needed, site, hints)


def _worded_type(values: Sequence[str]) -> FieldType:
    """The type of a column with no digits, unless it holds addresses or relative dates."""
    if len(values) <= 6 and _are_answers(values):
        return "boolean"
    are_stars = len(values) > 1 and all(not value.isalpha() and spelled_number(value) is not None for value in values)
    return "number" if are_stars else "text"


def _evident_type(values: Sequence[str], site: Format, hints: Collection[str]) -> FieldType | None:
    """The type of a column whose values are all of one plain kind."""
    if all(map(_WEB_ADDRESS.fullmatch, values)):
        return "text" if values[0].partition("://")[2].startswith(SCHEMA) else "url"
    if _are_epochs(values) and ("date" in hints or _names_a_time(site.caption)):
        return "date"
    if any(len(value) >= LONGEST_NUMBER and value.isdigit() for value in values):
        return "text"
    if site.machine and all(map(MACHINE_NUMBER.fullmatch, values)) and not all(map(str.isdigit, values)):
        return "money" if _is_priced(hints) else "number"
    if not hints and _are_versions(values):
        return "text"
    return "date" if site.relative and _are_relative_dates(values, site) else None


def _is_priced(hints: Collection[str]) -> bool:
    return "price" in hints and "rating" not in hints


def _names_a_time(key: str) -> bool:
    found = [word.lower() for word in _WORD_OF_KEY.findall(key)]
    return "id" not in found and not terms("times", "wordings").isdisjoint(found)


def _are_epochs(values: Sequence[str]) -> bool:
    times = [value for value in values if value not in ("0", "-1")]  # These stand for "never".
    return bool(times) and all(map(EPOCH.fullmatch, times))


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
    yes, no = (sum(value.lower() in terms(answer, "wordings") for value in values) for answer in ("yes", "no"))
    return (
        yes + no == len(values) and ((yes > 0 and len(values[0]) != 1) or not values[0].isalpha() or yes * no > 0)
    ) or (yes * no > 0 and yes + no == len(values) - 1)


def is_displayed_url(values: Sequence[str]) -> bool:
    """Whether the values are web addresses as a search engine shows them, perhaps without a scheme."""
    return all(map(DISPLAYED_URL.fullmatch, values[:3]))


def resembles_date(value: str) -> bool:
    """Whether the value is a date, even one that can't be typed: "3 days ago", "May 2008", "01/02/03"."""
    if len(value) > 40:
        return False
    if _PART_OF_DATE.fullmatch(value) or NUMERIC.match(value):
        return True
    found = words(value)
    if not 0 < len(found) <= CAPTION_WORDS + 2:
        return False
    months = date_words().months
    return mentions(value, "relative", "wordings") or (
        len(found) <= 3 and not months.keys().isdisjoint(found) and bool(DIGIT.search(value))
    )


def _may_be_date(value: str) -> bool:
    return len(value) < 70 and (bool(_MAYBE_DATE.search(shape(plain_digits(value)))) or resembles_date(value))


def _are_relative_dates(values: Sequence[str], site: Format) -> bool:
    """Whether most values are dates such as "3 days ago" or "29 Aug", with nothing but a label beside them."""
    some = values[:: len(values) // 8 + 1]
    if 2 * sum(len(value) <= LONGEST_RELATIVE for value in some) <= len(some):
        return False
    looks_relative = 2 * sum(mentions(value, "relative", "wordings") for value in some[:3]) > len(some[:3])
    languages = date_languages(settle("date", some, site) if looks_relative else site)
    order = conventions(site.language, site.region)["orders"][0]
    if not any(read_relative(value, languages, order) for value in some[::2]):
        return False
    found = [each for value in some if (each := read_relative(value, languages, order))]
    # "Today" alone may be a badge, and "Ships tomorrow" a promise.
    if not found or (len(set(found)) == 1 and not DIGIT.search(some[0])):
        return False
    whole = sum(read_date(value, "dmy", languages) is not None for value in some)
    return len(found) + whole >= FITTING * len(some) and len({each.beside for each in found}) <= 2


def _are_dates(values: Sequence[str], read: dict[str, int], needed: float, site: Format) -> bool:
    format = settle("date", values, site)
    languages = date_languages(format)
    found = {value: dated for value in read if (dated := read_date(value, format.order, languages))}
    rests = {value: dated.rest for value, dated in found.items() if _is_only_date(dated.rest, format.order, languages)}
    if not rests or _are_titles(list(rests.values()), languages):
        return False
    if sum(count for value, count in read.items() if value in rests or resembles_date(value)) < needed:
        return False
    # Dates that have both orders, or none that can be told, stay text.
    numeric = filter(NUMERIC.search, () if format.order else values)
    return not any(read_date(value) is None and read_date(value, "dmy") for value in numeric)


def _are_titles(rests: Sequence[str], languages: tuple[str, ...]) -> bool:
    """The words beside a date are a label or a weekday. If they keep changing, the date is part of a title."""
    familiar = date_words(languages).familiar
    wordings = {tuple(word for word in words(rest) if word not in familiar) for rest in rests}
    return len(wordings) > max(1, len(rests) / 2) and max(map(len, wordings)) > 1


def _is_only_date(rest: str, order: str, languages: tuple[str, ...]) -> bool:
    """Whether what is left beside a date is a few words, or the end of a period."""
    if end := rest and read_date(rest, order, languages):
        rest = end.rest
    return _length(phrase(rest)) <= CAPTION_WORDS and not DIGIT.search(_CLOCK.sub("", rest))


def _quantity_type(read: dict[str, int], needed: float, site: Format, hints: Collection[str]) -> FieldType:
    """`read` has a value of each shape with the count of its like, and `needed` of them must fit."""
    without_cents = sum(bool(NO_CENTS.fullmatch(value.lstrip("0123456789 \u00a0"))) for value in read)  # 249:-
    priced = _is_priced(hints) or 2 * without_cents > len(read)
    amounts = {value: amount for value in read if (amount := _read(value, priced, site))}
    prices = [v for v, a in amounts.items() if a.frame.currency and _length(a.frame.wording) <= CAPTION_WORDS + 2]
    if 2 * len(prices) >= len(amounts) and not all(amounts[value].frame.doubtful for value in prices):
        bare = [value for value, amount in amounts.items() if not amount.frame.wording]
        return "money" if sum(read[value] for value in {*prices, *bare}) >= needed else "text"
    return "text" if _are_days_of_months(amounts, site) else _bare_type(amounts, read, needed, priced, hints)


def _are_days_of_months(amounts: dict[str, Amount], site: Format) -> bool:
    """Whether they are dates that lack a year, in the site's language."""
    days = [words(each.after)[:1] for each in amounts.values() if each.number in range(1, 32) and not each.frame.unit]
    months = date_words(date_languages(site)).months if days else {}
    return 2 * sum(word in months and not is_unspaced(word) for after in days for word in after) > len(amounts)


def _bare_type(
    amounts: dict[str, Amount], counts: dict[str, int], needed: float, priced: bool, hints: Collection[str]
) -> FieldType:
    """The type of numbers that name no currency."""
    amounts = {value: each for value, each in amounts.items() if not (each.frame.crowded or each.frame.doubtful)}
    caption = caption_of([amount.frame for amount in amounts.values()])
    fitting = {value: amount for value, amount in amounts.items() if says_only(amount.frame, caption)}
    if sum(counts[value] for value in fitting) < needed or _length(caption) > CAPTION_WORDS:
        return "text"
    if _are_codes(fitting, caption, hints) or _are_days(fitting, caption, hints):
        return "text"
    measures = {index("units").get(amount.frame.unit.lower(), "period") for amount in fitting.values()}
    return "money" if priced and measures == {"period"} and caption in ("", *terms("price", "names")) else "number"


def _are_days(amounts: dict[str, Amount], caption: str, hints: Collection[str]) -> bool:
    """Whether the numbers are parts of dates that can't be read, such as days beside a month in an unknown language."""
    is_named_date = "date" in hints and bool(caption) and caption not in index("names")
    if is_named_date and all(0 < amount.number < 32 for amount in amounts.values()):
        return True
    return 2 * sum(map(resembles_date, amounts)) > len(amounts)


def _are_codes(amounts: dict[str, Amount], caption: str, hints: Collection[str]) -> bool:
    """Whether the numbers are names of things: ids, postcodes, phone numbers, "Windows 11"."""
    if _are_joined_to_letters(amounts.values(), caption):
        return True
    if any(amount.frame.unit or amount.frame.factor > 1 for amount in amounts.values()):
        return "title" in hints and bool(caption)
    digits = [value[len(amount.before) : len(value) - len(amount.after)] for value, amount in amounts.items()]
    named = index("names").get(caption, "")
    if named in CODES or any(map(_PADDED.match, digits)):
        return True
    if named and "title" not in hints:
        return False
    if not CODES.isdisjoint(hints) or _are_in_names(list(amounts.values()), caption, hints):
        return True
    if not caption and not any(amount.frame.complete for amount in amounts.values()):
        return "price" not in hints
    return {"title", "date", "location", "city"}.issuperset(hints) and _have_code_lengths(digits, caption)


def _are_joined_to_letters(amounts: Collection[Amount], caption: str) -> bool:
    """As in A12 and 169-zq, but not in 3-bed."""
    if is_unspaced(caption):
        return False
    if caption not in index("names") and any(_CODE_SUFFIX.match(amount.after) for amount in amounts):
        return True
    return any(amount.before[-1:].isalpha() and not amount.frame.currency for amount in amounts)


def _are_in_names(amounts: list[Amount], caption: str, hints: Collection[str]) -> bool:
    """Whether the numbers are house numbers, or follow a word as in "Model 3"."""
    if all(sum(word.istitle() for word in amount.after.split()) > 1 for amount in amounts):
        return True
    is_labelled = any(":" in amount.before.replace("：", ":") for amount in amounts)
    follow_a_word = not is_labelled and all(amount.frame.lead and not amount.frame.tail for amount in amounts)
    return bool(caption) and (follow_a_word or "title" in hints)


def _have_code_lengths(digits: list[str], caption: str) -> bool:
    """Codes are long, or all of one length. Phone numbers are also in groups."""
    widths = {len(number) for number in digits}
    if all(map(str.isdigit, digits)):
        return min(widths) >= 7 or (len(widths) == 1 and max(widths) >= (4 if caption else 5))
    return len(widths) == 1 and max(widths) >= 11 and all(" " in number for number in digits)


def _read(value: str, money: bool, site: Format) -> Amount | None:
    """An amount that names a currency is read as money, whatever its column."""
    locale = site.language, site.region
    amount = read_amount(value, ".", True, locale)
    return amount if money or (amount and amount.frame.currency) else read_amount(value, ".", False, locale)


def _length(wording: str) -> int:
    return len(wording) // 2 if is_unspaced(wording) else len(wording.split())
