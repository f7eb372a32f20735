"""The filler for money and numbers.

Values that differ only in their digits are worded alike. So each wording is interpreted once, and after that only the
digits are converted.
"""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from scrapy_gi.fields.field import Field, Filler, Format
from scrapy_gi.fields.values.cldr import conventions
from scrapy_gi.fields.values.decimals import needs_settling, settle_decimal
from scrapy_gi.fields.values.frames import Frame, currency_of, says_only
from scrapy_gi.fields.values.numbers import (
    DIGIT,
    DIGITS,
    NINES,
    RANGE_MARK,
    SHAPES_KEPT,
    Amount,
    decimal_mark,
    read_amount,
    shape,
    spelled_number,
)
from scrapy_gi.fields.values.page_context import PageContext, PageFiller
from scrapy_gi.wordlists import index, mentions, terms

#: A number as JSON has it. Longer ones, and larger exponents, are identifiers or mistakes.
MACHINE_NUMBER = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE][-+]?[0-9]{1,2})?")

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_MAY_BE_RANGE = re.compile(rf"\D{{0,13}}?{RANGE_MARK}")
_PADDED = re.compile(r"0\d\d+")


class _Layout(NamedTuple):
    """How to read the values of one shape."""

    where: slice
    grouping: str
    #: The decimal mark, unless it is a point.
    mark: str
    magnitude: int
    #: What the value must end with, if digits there are part of its meaning: "m2", "out of 5".
    ending: str
    #: Where the upper end of a range is.
    upper: slice | None
    currency: str
    unit: str
    exact: bool


def quantity_filler(field: Field) -> PageFiller:
    """Each page gets the filler for its own locale, currency and decimal separator."""
    learned = field.format
    home = learned.language, learned.region

    @lru_cache(maxsize=64)
    def localized(locale: tuple[str, str], stated: str) -> Format:
        national = conventions(*locale)["currencies"][:1] if locale != home else ()
        currency = learned.currency if not national or learned.currency in national else ""
        return replace(learned, language=locale[0], region=locale[1], currency=stated or currency)

    @lru_cache(maxsize=64)
    def variant(locale: tuple[str, str], stated: str, decimal: str) -> Filler:
        return _filler(field, replace(localized(locale, stated), decimal=decimal))

    def for_page(context: PageContext, values: list[Any]) -> Filler:
        locale, decimal = context.locale(learned), learned.decimal
        asks = learned.stated_currency or (locale != home and field.type == "money" and not learned.own_currency)
        stated = context.currency if asks else ""
        if needs_settling("\n".join(filter(None, values)), learned, locale != home):
            decimal = settle_decimal([value for value in values if value], localized(locale, stated))
        return variant(locale, stated, decimal)

    return for_page


def _filler(field: Field, format: Format) -> Filler:
    name, money, currency_key = field.name, field.type == "money", field.currency_key
    text_key, unit_key, max_key = f"{name}_text", f"{name}_unit", f"{name}_max"
    has_unit, has_max = unit_key in field.outputs, max_key in field.outputs
    is_translated = field.format.language not in ("", format.language)
    layouts: dict[bytes, tuple[Any, ...]] = {}

    def fill(raw: str, item: dict[str, Any]) -> None:
        if not (layout := layouts.get(raw.encode("utf-8", "replace").translate(NINES))):
            return interpret(raw, item)
        where, grouping, mark, magnitude, ending, upper, currency, unit, exact = layout
        digits = raw[where]
        if (digits[0] == "0" and (grouping or digits[1:2].isdigit())) or (ending and not raw.endswith(ending)):
            return interpret(raw, item)
        if grouping:
            digits = digits.replace(grouping, "")
        if mark:
            digits = digits.replace(mark, ".")
        if magnitude or upper:
            if not fill_scaled(Decimal(digits), raw, layout, item):
                return interpret(raw, item)
        else:
            item[name] = Decimal(digits) if money else float(digits) if "." in digits else int(digits)
        if unit:
            item[unit_key] = unit
        if (currency and item.setdefault(currency_key, currency) != currency) or not exact:
            item[text_key] = raw
        return None

    def fill_scaled(number: Decimal, raw: str, layout: tuple[Any, ...], item: dict[str, Any]) -> bool:
        """Sets a number that has a magnitude or an upper end. False if the two ends make no range."""
        _, grouping, mark, magnitude, _, upper, *_ = layout
        end = upper and Decimal(_plain(raw[upper], grouping, mark))
        if upper and (end < number or raw[upper][0] == "0"):
            return False
        item[name] = _typed(number * (magnitude or 1), money, scaled=bool(magnitude))
        if upper and has_max:
            item[max_key] = _typed(end * (magnitude or 1), money, scaled=bool(magnitude))
        return True

    def interpret(raw: str, item: dict[str, Any]) -> None:
        amount = _read(raw, format, money)
        if amount is None or not _belongs(amount, raw, format, is_translated, money):
            if not money and (spelled := spelled_number(raw)) is not None:
                item[name] = spelled
            item[text_key] = raw
            return
        frame = amount.frame
        currency = currency_of(frame.currency, format) if money else ""
        unit = frame.unit if has_unit else ""
        exact = _is_exact(frame, format, money) and unit == frame.unit
        item[name] = _typed(amount.number, money, scaled=abs(frame.factor) > 1)
        if has_max and amount.upper is not None:
            item[max_key] = _typed(amount.upper, money, scaled=abs(frame.factor) > 1)
        if unit:
            item[unit_key] = unit
        if (currency and item.setdefault(currency_key, currency) != currency) or not exact:
            item[text_key] = raw
        if len(layouts) < SHAPES_KEPT and not format.prefix and (layout := _layout(raw, amount, currency, unit, exact)):
            layouts[shape(raw)] = tuple(layout)  # A plain tuple unpacks faster.

    return fill


def _read(raw: str, format: Format, money: bool) -> Amount | None:
    if format.machine and MACHINE_NUMBER.fullmatch(raw):
        return Amount(Decimal(f"{Decimal(raw):f}"), Frame(1, "", "", "", ""), "", "")
    return read_amount(raw.removeprefix(format.prefix), format.decimal, money, (format.language, format.region))


def _typed(number: Decimal, money: bool, scaled: bool) -> Decimal | float | int:
    if scaled and number == number.to_integral_value():
        number = Decimal(int(number))
    return number if money else float(number) if "." in f"{number:f}" else int(number)


def _plain(digits: str, grouping: str, mark: str) -> str:
    return digits.replace(grouping, "").replace(mark or ".", ".")


def _layout(raw: str, amount: Amount, currency: str, unit: str, exact: bool) -> _Layout | None:
    """None unless taking out the digits and their marks is sure to give the number, in any value of this shape."""
    frame, after = amount.frame, amount.after
    where = slice(len(amount.before.removesuffix("-")), len(raw) - len(after))
    digits, magnitude = raw[where], abs(frame.factor)
    unsigned = digits.lstrip("-")
    # 0.250 shows its decimal mark, but 1.250 doesn't.
    if unsigned.startswith("0") and ("." not in str(amount.number) or decimal_mark(unsigned.replace("0", "9")) is None):
        return None
    if frame.crowded and _MAY_BE_RANGE.match(after):  # With other digits, "9 - 3" would be a range.
        return None
    upper, ending = None, after if DIGIT.search(frame.unit if frame.aside else after) else ""
    expected = {digits: amount.number}
    if amount.upper is not None and (found := DIGITS.search(after)):
        upper, ending = slice(where.stop + found.start(), where.stop + found.end()), after[found.end() :]
        if raw[upper].startswith("0") or expected.setdefault(raw[upper], amount.upper) != amount.upper:
            return None
    marks = [mark for text in expected for mark in text.lstrip("-") if not mark.isdigit()]
    for grouping in ("", *marks):
        mark = next((mark for mark in marks if mark not in (grouping, ".")), "")
        if all(_gives(_plain(text, grouping, mark), magnitude, number) for text, number in expected.items()):
            return _Layout(where, grouping, mark, magnitude * (magnitude > 1), ending, upper, currency, unit, exact)
    return None


def _gives(digits: str, magnitude: int, number: Decimal) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(digits)) and (Decimal(digits) * magnitude).as_tuple() == number.as_tuple()


def _belongs(amount: Amount, raw: str, format: Format, is_translated: bool, money: bool) -> bool:
    """Whether the number is of the column's kind, unlike "Save £5" among prices or "80 m²" among rooms."""
    frame = amount.frame
    # Among amounts that have no brackets, one in brackets may be negative.
    may_be_negative = format.type and not format.bracketed and raw[0] + raw[-1] == "()" and not frame.wording
    if frame.doubtful or may_be_negative or _PADDED.fullmatch(raw):
        return False
    if frame.currency:
        return _is_price(frame, format, money)
    if not format.type:
        return True
    if frame.unit:
        return format.units and (not money or index("units").get(frame.unit.lower(), "period") == "period")
    if is_translated and format.caption:  # The page has its own word for what is counted.
        return True
    familiar = {*format.caption.split(), *format.words}
    return says_only(frame, format.caption) or familiar.issuperset(frame.wording.split())


def _is_price(frame: Frame, format: Format, money: bool) -> bool:
    if frame.currency == "¢":
        return format.currency == "¢"
    is_saving = not says_only(frame, format.caption) and mentions(frame.wording, "saving", "wordings")
    return bool(money or format.currency) and not is_saving


def _is_exact(frame: Frame, format: Format, money: bool) -> bool:
    """Whether the number says all that its text does. A count of "1.2k" is rounded; a price of "$1.2M" is not."""
    qualified = not terms("qualifiers", "wordings").isdisjoint(frame.wording.split())
    return (
        frame.complete
        and not qualified
        and says_only(frame, format.caption)
        and (money or (abs(frame.factor) == 1 and not frame.currency))
    )
