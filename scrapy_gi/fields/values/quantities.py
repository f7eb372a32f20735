"""The filler for money and numbers.

Values that differ only in their digits are worded alike. So each wording is interpreted once, and after that only the
digits are converted.
"""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any, NamedTuple

from scrapy_gi.fields.field import Field, Filler, Format
from scrapy_gi.fields.values.formats import DIGIT, NINES, SHAPES_KEPT, says_only, shape
from scrapy_gi.fields.values.locale import currency_of
from scrapy_gi.fields.values.numbers import DIGITS, Amount, Frame, decimal_mark, read_amount, spelled_number
from scrapy_gi.wordlists import index, mentions, terms

_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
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
    #: Where the end of a range is, which must not be below its start.
    end: slice | None
    currency: str
    unit: str
    exact: bool


def quantity_filler(field: Field, format: Format) -> Filler:
    name, money, currency_key = field.name, field.type == "money", field.currency_key
    text_key, unit_key = f"{name}_text", f"{name}_unit"
    has_unit = unit_key in field.outputs
    layouts: dict[bytes, tuple[Any, ...]] = {}

    def fill(raw: str, item: dict[str, Any]) -> None:
        if not (layout := layouts.get(raw.encode("utf-8", "replace").translate(NINES))):
            return interpret(raw, item)
        where, grouping, mark, magnitude, ending, end, currency, unit, exact = layout
        digits = raw[where]
        if (
            (digits[0] == "0" and (grouping or digits[1:2].isdigit()))
            or (ending and not raw.endswith(ending))
            or (end and raw[end] < digits)
        ):
            return interpret(raw, item)
        if grouping:
            digits = digits.replace(grouping, "")
        if mark:
            digits = digits.replace(mark, ".")
        if magnitude:
            item[name] = _typed(Decimal(digits) * magnitude, money, scaled=True)
        else:
            item[name] = Decimal(digits) if money else float(digits) if "." in digits else int(digits)
        if unit:
            item[unit_key] = unit
        if (currency and item.setdefault(currency_key, currency) != currency) or not exact:
            item[text_key] = raw
        return None

    def interpret(raw: str, item: dict[str, Any]) -> None:
        amount = read_amount(raw.removeprefix(format.prefix), format.decimal, money)
        if amount is None or not _belongs(amount, raw, format, money):
            if not money and (spelled := spelled_number(raw)) is not None:
                item[name] = spelled
            item[text_key] = raw
            return
        frame = amount.frame
        currency = currency_of(frame.currency, format) if money else ""
        unit = frame.unit if has_unit else ""
        exact = _is_exact(frame, format, money) and unit == frame.unit
        item[name] = _typed(amount.number, money, scaled=abs(frame.factor) > 1)
        if unit:
            item[unit_key] = unit
        if (currency and item.setdefault(currency_key, currency) != currency) or not exact:
            item[text_key] = raw
        if len(layouts) < SHAPES_KEPT and not format.prefix and (layout := _layout(raw, amount, currency, unit, exact)):
            layouts[shape(raw)] = tuple(layout)  # a plain tuple unpacks faster

    return fill


def _typed(number: Decimal, money: bool, scaled: bool) -> Decimal | float | int:
    if scaled and number == number.to_integral_value():
        number = Decimal(int(number))
    return number if money else float(number) if "." in f"{number:f}" else int(number)


def _layout(raw: str, amount: Amount, currency: str, unit: str, exact: bool) -> _Layout | None:
    """None unless taking out the digits and their marks is sure to give the number."""
    frame, after = amount.frame, amount.after
    where = slice(len(amount.before.removesuffix("-")), len(raw) - len(after))
    digits, magnitude = raw[where], abs(frame.factor)
    unsigned = digits.lstrip("-")
    # 0.250 shows its decimal mark, but 1.250 doesn't.
    if unsigned.startswith("0") and ("." not in str(amount.number) or decimal_mark(unsigned.replace("0", "9")) is None):
        return None
    end, ending = None, after if DIGIT.search(frame.unit if frame.aside else after) else ""
    if frame.bound and (upper := DIGITS.search(after)):
        if shape(upper[0]) == shape(digits) and digits <= upper[0]:
            end = slice(where.stop + upper.start(), where.stop + upper.end())
        elif not (digits.isdigit() and upper[0].isdigit() and len(digits) < len(upper[0].lstrip("0"))):
            return None
        ending = after[upper.end() :]
    marks = [mark for mark in unsigned if not mark.isdigit()]
    for grouping in ("", *marks):
        mark = next((mark for mark in marks if mark not in (grouping, ".")), "")
        plain = digits.replace(grouping, "").replace(mark or ".", ".")
        if _NUMBER.fullmatch(plain) and (Decimal(plain) * magnitude).as_tuple() == amount.number.as_tuple():
            return _Layout(where, grouping, mark, magnitude if magnitude > 1 else 0, ending, end, currency, unit, exact)
    return None


def _belongs(amount: Amount, raw: str, format: Format, money: bool) -> bool:
    """Whether the number is of the column's kind, unlike "Save £5" among prices or "80 m²" among rooms."""
    frame = amount.frame
    if money and format.type and not format.bracketed and raw[0] + raw[-1] == "()" and not frame.wording:
        return False
    if frame.currency == "¢":
        return format.currency == "¢"
    if frame.currency:
        return bool(money or format.currency) and (
            says_only(frame, format.caption) or not mentions(frame.wording, "saving")
        )
    if _PADDED.fullmatch(raw):
        return False
    if not format.type:
        return True
    if frame.unit:
        return format.units and (not money or index("units").get(frame.unit.lower(), "period") == "period")
    familiar = {*format.caption.split(), *format.words}
    return says_only(frame, format.caption) or familiar.issuperset(frame.wording.split())


def _is_exact(frame: Frame, format: Format, money: bool) -> bool:
    """Whether the number says all that its text does. A count of "1.2k" is rounded; a price of "$1.2M" is not."""
    qualified = not terms("qualifiers").isdisjoint(frame.wording.split())
    return (
        frame.complete
        and not qualified
        and says_only(frame, format.caption)
        and (money or (abs(frame.factor) == 1 and not frame.currency))
    )
