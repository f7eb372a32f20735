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
from scrapy_gi.fields.formats import DIGIT, NINES, says_only, settle, shape
from scrapy_gi.fields.locale import currency_of
from scrapy_gi.fields.numbers import Amount, Frame, decimal_mark, read_amount
from scrapy_gi.fields.vocabulary import index, mentions, table, terms, words

Filler = Callable[[Any, dict[str, Any]], None]

#: How many ways of wording a value a filler remembers. A column seldom has more than five.
WORDINGS = 256

_PADDED = re.compile(r"0\d\d+")
_CONTINUED = re.compile(r"\W*\d")


def filler(field: Field) -> Filler | None:
    """A function that sets the field's keys from a raw value, or None if the raw value is to be stored as it is."""
    if field.parts:
        return _group_filler(field)
    learned = format = field.format
    if format.type != field.type:
        piece = format.piece if format.separator else None
        samples = [text if piece is None else piece_of(text, format.separator, piece) for text in field.samples]
        format = settle(field.type, samples, format) if samples else format
    elif field.type in ("text", "url", "list") and not (format.prefix or format.suffix or format.separator):
        return None
    if field.type == "list":
        return _list_filler(field.name, format.separator)
    fill = _FILLERS.get(field.type, _text_filler)(field, format)
    if learned.type == "list":
        joint, taken = learned.separator or ", ", None if learned.piece is None else 1
        return lambda raw, item: fill(raw if isinstance(raw, str) else joint.join(raw[:taken]), item)
    if learned.piece is not None:
        return _piece_filler(fill, learned.separator, learned.piece)
    return _unless_alike(fill, field, learned.unlike) if learned.unlike else fill


def read(type: FieldType, text: str, format: Format | None = None) -> Any:
    """One text as a value of the type, or None if it isn't one."""
    item: dict[str, Any] = {}
    fill = filler(Field("value", type, (), format or Format(), samples=(text,)))
    if fill is None:
        return text
    fill(text, item)
    return item.get("value")


def piece_of(text: str, separator: str, piece: str | int) -> str:
    """One of the facts in a text: the first that has a number with this unit or word, or the one in this place."""
    pieces = text.split(separator)
    if isinstance(piece, int):
        return pieces[piece] if -len(pieces) <= piece < len(pieces) else ""
    for each in pieces:
        if piece in each and DIGIT.search(each):
            return each
    return ""


def _piece_filler(fill: Filler, separator: str, piece: str | int) -> Filler:
    def fill_piece(raw: str, item: dict[str, Any]) -> None:
        if text := piece_of(raw, separator, piece):
            fill(text, item)

    return fill_piece


def _unless_alike(fill: Filler, field: Field, other: str) -> Filler:
    name = field.name

    def fill_if_different(raw: str, item: dict[str, Any]) -> None:
        own: dict[str, Any] = {}
        fill(raw, own)
        if own.get(name) != item.get(other):
            fill(raw, item)

    return fill_if_different


def _text_filler(field: Field, format: Format) -> Filler:
    name, prefix, suffix = field.name, format.prefix, format.suffix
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


def _boolean_filler(field: Field, format: Format) -> Filler:
    """With a caption, the value is an element's classes, and the field is set if the caption is among them."""
    answers = dict.fromkeys(terms("yes"), True) | dict.fromkeys(terms("no"), False)
    name, flag, text_key = field.name, format.caption, f"{field.name}_text"

    def fill(raw: str, item: dict[str, Any]) -> None:
        if flag:
            if flag in raw.split():
                item[name] = True
        elif (answer := answers.get(raw.lower())) is None:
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
    # By shape: where the digits are, their grouping mark, whether their decimal mark is a comma, the ending if it
    # has digits that matter (m2), the currency, the unit, and whether these say all that the text does.
    known: dict[bytes, tuple[slice, str, bool, str, str, str, bool]] = {}

    def fill(raw: str, item: dict[str, Any]) -> None:
        if not (plan := known.get(raw.encode("utf-8", "replace").translate(NINES))):
            return interpret(raw, item)
        where, grouping, comma, ending, currency, unit, exact = plan
        digits = raw[where]
        if (digits[0] == "0" and (grouping or digits[1:2].isdigit())) or (ending and not raw.endswith(ending)):
            return interpret(raw, item)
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

    def interpret(raw: str, item: dict[str, Any]) -> None:
        amount = read_amount(raw.removeprefix(format.prefix), format.decimal, money)
        if amount is None or not _belongs(amount, raw, format, money):
            _fill_numeral(name, raw, item, money)
            return
        number, frame = amount.number, amount.frame
        if abs(frame.factor) > 1 and number == number.to_integral_value():
            number = Decimal(int(number))
        item[name] = number if money else float(number) if "." in f"{number:f}" else int(number)
        currency = currency_of(frame.currency, format) if money else ""
        unit = frame.unit if has_unit else ""
        exact = _is_exact(frame, format, money) and unit == frame.unit
        clash = bool(currency) and item.setdefault(currency_key, currency) != currency
        if unit:
            item[unit_key] = unit
        if clash or not exact:
            item[text_key] = raw
        if len(known) < WORDINGS and not format.prefix and not _CONTINUED.match(amount.after):
            where = slice(len(amount.before.removesuffix("-")), len(raw) - len(amount.after))
            ending = amount.after if DIGIT.search(frame.unit if frame.aside else amount.after) else ""
            if marks := _marks(raw[where], number):
                known[shape(raw)] = (where, *marks, ending, currency, unit, exact)

    return fill


def _marks(digits: str, number: Decimal) -> tuple[str, bool] | None:
    """The grouping mark, and whether the decimal mark is a comma, if dealing with these alone gives the number."""
    if digits.lstrip("-").startswith("0") and decimal_mark(digits.lstrip("-").replace("0", "9")) is None:
        return None  # 0.250 shows its decimal mark, but 1.250 doesn't
    for grouping in ("", *(mark for mark in digits if not mark.isdigit())):
        plain = digits.replace(grouping, "")
        if plain.replace(",", ".") == str(number):
            return grouping, "," in plain
    return None


def _belongs(amount: Amount, raw: str, format: Format, money: bool) -> bool:
    """Whether the number is of the column's kind, unlike "Save £5" among prices or "80 m²" among rooms."""
    frame = amount.frame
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


def _fill_numeral(name: str, raw: str, item: dict[str, Any], money: bool) -> None:
    """Text that holds no digits may still be a number: "Three"."""
    if not money and raw.lower() in terms("numerals"):
        item[name] = table("words")["numerals"].index(raw.lower())
    item[f"{name}_text"] = raw


def _date_filler(field: Field, format: Format) -> Filler:
    """Values that differ only in their digits are laid out alike, so each layout is found once."""
    name, text_key = field.name, f"{field.name}_text"
    familiar = {*format.caption.split(), *terms("date words")}
    known: dict[bytes, Callable[[str], date]] = {}

    def fill(raw: str, item: dict[str, Any]) -> None:
        if convert := known.get(raw.encode("utf-8", "replace").translate(NINES)):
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
            known[shape(raw)] = convert

    return fill


_FILLERS = {"money": _quantity_filler, "number": _quantity_filler, "date": _date_filler, "boolean": _boolean_filler}
