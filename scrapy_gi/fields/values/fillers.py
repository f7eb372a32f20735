"""Putting a slot's raw value into an item. This runs for every value of every record.

A typed value takes the place of its text only when it says all that the text says. Otherwise the text is kept in
NAME_text, and the typed key is set only if there is no doubt about it.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from typing import Any

from scrapy_gi.fields.field import Field, FieldType, Filler, Format
from scrapy_gi.fields.values import dates
from scrapy_gi.fields.values.formats import DIGIT, NINES, SHAPES_KEPT, settle, shape
from scrapy_gi.fields.values.page_context import PageContext
from scrapy_gi.fields.values.quantities import quantity_filler
from scrapy_gi.wordlists import terms, words

#: Takes a page's context and the field's raw values on that page, which are evidence of how they are written.
PageFiller = Callable[[PageContext, list[Any]], Filler]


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


def page_filler(field: Field) -> PageFiller | None:
    """A function that gives the field's filler for one page, or None if the raw value is to be stored as it is."""
    fill = filler(field)
    return fill and (lambda context, values: fill)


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


def _date_filler(field: Field, format: Format) -> Filler:
    """Values that differ only in their digits are laid out alike, so each layout is found once."""
    name, text_key = field.name, f"{field.name}_text"
    familiar = {*format.caption.split(), *terms("date words")}
    known: dict[bytes, tuple[Callable[[str], date], bool]] = {}

    def fill(raw: str, item: dict[str, Any]) -> None:
        if reader := known.get(raw.encode("utf-8", "replace").translate(NINES)):
            try:
                item[name] = reader[0](raw)
            except ValueError:
                pass  # February 31, or 25:00: the full reading decides what is left of it
            else:
                if not reader[1]:
                    item[text_key] = raw
                return
        dated = dates.read_date(raw, format.order, format.months)
        exact = dated is not None and familiar.issuperset(words(dated.rest)) and not DIGIT.search(dated.rest)
        if dated:
            item[name] = dated.value
            if dated.reader and len(known) < SHAPES_KEPT:
                known[shape(raw)] = dated.reader, exact
        if not exact:
            item[text_key] = raw

    return fill


_FILLERS = {"money": quantity_filler, "number": quantity_filler, "date": _date_filler, "boolean": _boolean_filler}
