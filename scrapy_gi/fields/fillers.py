"""Putting a slot's raw value into an item. This runs for every value of every record.

A typed value takes the place of its text only when it says all that the text says. Otherwise the text is kept in
NAME_text, and the typed key is set only if there is no doubt about it.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from scrapy_gi.fields import dates
from scrapy_gi.fields.field import Field, FieldType, Format
from scrapy_gi.fields.formats import says_only, settle
from scrapy_gi.fields.locale import currency_of
from scrapy_gi.fields.numbers import Frame, read_amount
from scrapy_gi.fields.vocabulary import mentions, table, terms, words

Filler = Callable[[Any, dict[str, Any]], None]

#: How many ways of wording a value a filler remembers. A column seldom has more than five.
WORDINGS = 256

_ASCII_NINES = bytes.maketrans(b"012345678", b"999999999")
_CONTINUED = re.compile(r"\W*\d")


def filler(field: Field) -> Filler | None:
    """A function that sets the field's keys from a raw value, or None if the raw value is to be stored as it is."""
    name, format = field.name, field.format
    if field.parts:
        return _group_filler(field)
    if format.type != field.type:
        format = settle(field.type, field.samples, format) if field.samples else format
    elif field.type in ("text", "url", "list") and not (format.prefix or format.suffix or format.separator):
        return None
    if field.type in ("money", "number"):
        fill = _quantity_filler(field, format)
    elif field.type == "date":
        fill = _date_filler(name, format)
    elif field.type == "boolean":
        fill = _boolean_filler(name, format)
    elif field.type == "list":
        return _list_filler(name, format.separator)
    else:
        fill = _text_filler(name, format.prefix, format.suffix)
    if field.format.type == "list":
        return lambda raw, item: fill(raw if isinstance(raw, str) else ", ".join(raw), item)
    return fill


def read(type: FieldType, text: str, format: Format | None = None) -> Any:
    """One text as a value of the type, or None if it isn't one."""
    item: dict[str, Any] = {}
    fill = filler(Field("value", type, (), format or Format(), samples=(text,)))
    if fill is None:
        return text
    fill(text, item)
    return item.get("value")


def _text_filler(name: str, prefix: str, suffix: str) -> Filler:
    bare = prefix.rstrip()

    def fill(raw: str, item: dict[str, Any]) -> None:
        if raw != bare and (text := raw.removeprefix(prefix).removesuffix(suffix)):
            item[name] = text

    return fill


def _list_filler(name: str, separator: str) -> Filler:
    def fill(raw: str | list[str], item: dict[str, Any]) -> None:
        if isinstance(raw, str):
            raw = [part for part in map(str.strip, raw.split(separator)) if part] if separator else [raw]
        item[name] = raw

    return fill


def _boolean_filler(name: str, format: Format) -> Filler:
    """With a caption, the value is a list of classes, and true if the caption is among them."""
    answers = dict.fromkeys(terms("yes"), True) | dict.fromkeys(terms("no"), False)
    flag, text_key = format.caption, f"{name}_text"

    def fill(raw: str, item: dict[str, Any]) -> None:
        answer = flag in raw.split() if flag else answers.get(raw.lower())
        if answer is None:
            item[text_key] = raw
        else:
            item[name] = answer

    return fill


def _group_filler(field: Field) -> Filler:
    name, parts = field.name, [(part.name, part.slots, filler(part)) for part in field.parts]
    only = field.parts[0].name

    def convert(raw: dict[int, Any]) -> dict[str, Any]:
        member: dict[str, Any] = {}
        for key, slots, fill_part in parts:
            for slot in slots:
                if value := raw.get(slot):
                    if fill_part:
                        fill_part(value, member)
                    else:
                        member[key] = value
                    break
        return member

    def fill(raw: list[dict[int, Any]] | str, item: dict[str, Any]) -> None:
        members: list[Any] = [{only: raw}] if isinstance(raw, str) else [m for m in map(convert, raw) if m]
        if field.type != "group":
            members = [", ".join(map(str, member.values())) for member in members]
        if members:
            item[name] = members if field.type in ("group", "list") else ", ".join(members)

    return fill


def _quantity_filler(field: Field, format: Format) -> Filler:
    """Values that differ only in their digits are worded alike, so each wording is interpreted once."""
    name, money, currency_key = field.name, field.type == "money", field.currency_key
    text_key, unit_key = f"{name}_text", f"{name}_unit"
    has_unit = unit_key in field.outputs
    # For the shape of a value: where its digits are, their separators, and what the rest means.
    known: dict[bytes, tuple[slice, str, bool, str, str, bool]] = {}

    def fill(raw: str, item: dict[str, Any]) -> None:
        shape = raw.encode("utf-8", "replace").translate(_ASCII_NINES)
        plan = known.get(shape)
        if plan is None or (digits := raw[plan[0]])[0] == "0" != digits:
            return fill_slowly(raw, shape, item)
        _, grouping, comma, currency, unit, exact = plan
        if grouping:
            digits = digits.replace(grouping, "")
        if comma:
            digits = digits.replace(",", ".")
        item[name] = Decimal(digits) if money else float(digits) if "." in digits else int(digits)
        if currency and item.setdefault(currency_key, currency) != currency:
            exact = False
        if unit:
            item[unit_key] = unit
        if not exact:
            item[text_key] = raw
        return None

    def fill_slowly(raw: str, shape: bytes, item: dict[str, Any]) -> None:
        amount = read_amount(raw, format.decimal, money)
        if amount is None or not _belongs(amount.frame, format, money):
            _fill_numeral(name, raw, item, money)
            return
        number, frame = amount.number, amount.frame
        whole = number == number.to_integral_value() and (frame.factor != 1 or "." not in str(number))
        item[name] = (Decimal(int(number)) if whole else number) if money else int(number) if whole else float(number)
        currency = currency_of(frame.currency, format) if money else ""
        unit = frame.unit if has_unit else ""
        exact = frame.complete and unit == frame.unit and _is_captioned(frame, format) and (money or not frame.currency)
        clash = bool(currency) and item.setdefault(currency_key, currency) != currency
        if unit:
            item[unit_key] = unit
        if clash or not exact:
            item[text_key] = raw
        where = slice(len(amount.before), len(raw) - len(amount.after))
        # A digit in a unit (m2, /100 g) or in the end of a range is part of the meaning, which the shape hides.
        if len(known) < WORDINGS and not _CONTINUED.match(amount.after) and raw[where][:1] != "0":
            marks = _marks(raw[where], number)
            if marks and (exact or not frame.complete) and not any(map(str.isdigit, frame.unit.replace("²", ""))):
                known[shape] = (where, *marks, currency, unit, exact)

    return fill


def _marks(digits: str, number: Decimal) -> tuple[str, bool] | None:
    """The grouping mark, and whether the decimal mark is a comma, if dealing with these alone gives the number."""
    for grouping in ("", *(mark for mark in digits if not mark.isdigit())):
        plain = digits.replace(grouping, "")
        if plain.replace(",", ".") == str(number):
            return grouping, "," in plain
    return None


def _belongs(frame: Frame, format: Format, money: bool) -> bool:
    """Whether the number is of the column's kind, unlike "Save £5" among prices or "80 m²" among rooms."""
    if money and frame.currency:
        return not mentions(frame.wording, "saving") or says_only(frame, format.caption)
    if format.type != ("money" if money else "number"):
        return True
    if frame.unit:
        return format.units and not (money and frame.unit in ("%", "％")) and not frame.currency
    if frame.currency and not money:
        return False
    familiar = {*format.caption.split(), *format.words}
    return says_only(frame, format.caption) or familiar.issuperset(frame.wording.split())


def _is_captioned(frame: Frame, format: Format) -> bool:
    qualified = not terms("qualifiers").isdisjoint(frame.wording.split())
    return says_only(frame, format.caption) and not qualified


def _fill_numeral(name: str, raw: str, item: dict[str, Any], money: bool) -> None:
    """Text that holds no digits may still be a number: "Three"."""
    if not money and raw.lower() in terms("numerals"):
        item[name] = table("words")["numerals"].index(raw.lower())
    item[f"{name}_text"] = raw


def _date_filler(name: str, format: Format) -> Filler:
    """Values that differ only in their digits are laid out alike, so each layout is found once."""
    text_key = f"{name}_text"
    familiar = {*format.caption.split(), *terms("date words")}
    known: dict[bytes, Callable[[str], date]] = {}

    def fill(raw: str, item: dict[str, Any]) -> None:
        shape = raw.encode("utf-8", "replace").translate(_ASCII_NINES)
        if convert := known.get(shape):
            try:
                item[name] = convert(raw)
            except ValueError:
                item[text_key] = raw
            return
        dated = dates.read_date(raw, format.order, format.months)
        if dated:
            item[name] = dated.value
        if not dated or not familiar.issuperset(words(dated.rest)) or any(map(str.isdigit, dated.rest)):
            item[text_key] = raw
        elif len(known) < WORDINGS and (convert := dates.converter(raw, dated)):
            known[shape] = convert

    return fill
