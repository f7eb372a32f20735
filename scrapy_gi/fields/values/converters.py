"""Putting a slot's raw value into an item. This runs for every value of every record.

A typed value takes the place of its text only when it says all that the text says. Otherwise the text is kept in
NAME_text, and the typed key is set only if there is no doubt about it.

An exported spider carries a copy of this module and of all that it calls, so they use only the standard library.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from scrapy_gi.fields.field import Field, Filler
from scrapy_gi.fields.values.date_columns import date_filler
from scrapy_gi.fields.values.lines import part_filler
from scrapy_gi.fields.values.page_context import PageContext, PageFiller
from scrapy_gi.fields.values.quantities import quantity_filler
from scrapy_gi.wordlists import terms


def converter(field: Field) -> PageFiller | None:
    """What gives a settled field's filler for each page, or None if its raw values are stored as they are."""
    format = field.format
    if field.parts:
        return _group_filler(field)
    is_cut = format.prefix or format.suffix or format.separator or format.joined or format.line
    if field.type in ("text", "url", "list") and not is_cut:
        return None
    for_page = CONVERTERS.get(field.type, _text_filler)(field)
    if format.joined:
        return _joined_filler(for_page, format.separator or ", ", None if format.piece is None else 1)
    if format.unlike:
        for_page = _unless_alike(for_page, field.name, format.unlike)
    is_part = format.piece is not None and (field.type != "list" or format.line)
    return CONVERTERS["part"](field, for_page) if is_part else for_page


def _joined_filler(for_page: PageFiller, joint: str, most: int | None) -> PageFiller:
    def text(raw: str | list[str] | None) -> str:
        return raw if isinstance(raw, str) else joint.join((raw or [])[:most])

    def for_joined(context: PageContext, values: list[Any]) -> Filler:
        fill = for_page(context, list(map(text, values)))
        return lambda raw, item: fill(text(raw), item)

    return for_joined


def _unless_alike(for_page: PageFiller, name: str, other: str) -> PageFiller:
    def for_different(context: PageContext, values: list[Any]) -> Filler:
        fill = for_page(context, values)

        def fill_if_different(raw: str, item: dict[str, Any]) -> None:
            own: dict[str, Any] = {}
            fill(raw, own)
            if own.get(name) not in (item.get(other), 0):
                fill(raw, item)

        return fill_if_different

    return for_different


def _text_filler(field: Field) -> PageFiller:
    name, prefix, suffix = field.name, field.format.prefix, field.format.suffix
    bare = prefix.rstrip()

    def fill(raw: str, item: dict[str, Any]) -> None:
        if raw != bare and (text := raw.removeprefix(prefix).removesuffix(suffix)):
            item[name] = text

    return lambda context, values: fill


def _list_filler(field: Field) -> PageFiller:
    name, separator, label, mark = field.name, field.format.separator, field.format.prefix, field.format.suffix

    def fill(raw: str | list[str], item: dict[str, Any]) -> None:
        if isinstance(raw, str):
            raw = raw.removeprefix(label).split(separator) if separator else [raw]
        if members := [member for each in raw if each != label and (member := each.removesuffix(mark).strip())]:
            item[name] = members

    return lambda context, values: fill


def _boolean_filler(field: Field) -> PageFiller:
    """With a caption, the value is an element's classes, and the field is set if the caption is among them."""
    answers = dict.fromkeys(terms("yes", "wordings"), True) | dict.fromkeys(terms("no", "wordings"), False)
    name, flag, text_key = field.name, field.format.caption, f"{field.name}_text"

    def fill(raw: str, item: dict[str, Any]) -> None:
        if flag:
            if flag in raw.split():
                item[name] = True
        elif (answer := answers.get(raw.lower())) is None:
            item[text_key] = raw
        else:
            item[name] = answer

    return lambda context, values: fill


def _group_filler(field: Field) -> PageFiller:
    name, parts = field.name, [(part, converter(part)) for part in field.parts]

    def for_page(context: PageContext, values: list[Any]) -> Filler:
        members = [member for raw in values if isinstance(raw, list) for member in raw]
        fillers = [
            (part.name, part.slots, each and each(context, [m.get(slot) for slot in part.slots for m in members]))
            for part, each in parts
        ]

        def fill(raw: list[dict[int, Any]] | str, item: dict[str, Any]) -> None:
            if isinstance(raw, str):
                found: list[Any] = [{field.parts[0].name: raw}]
            else:
                found = [member for each in raw if (member := filled(fillers, each))]
            if field.type != "group":
                found = [", ".join(map(str, member.values())) for member in found]
            if found:
                item[name] = found if field.type in ("group", "list") else ", ".join(found)

        return fill

    return for_page


def filled(fillers: list[tuple[str, tuple[Any, ...], Filler | None]], raw: dict[Any, Any]) -> dict[str, Any]:
    """The item for some slots' raw values. Each filler comes with its field's name and slots."""
    item: dict[str, Any] = {}
    for name, slots, fill in fillers:
        for slot in slots:
            if value := raw.get(slot):
                if fill:
                    fill(value, item)
                else:
                    item[name] = value
                break
    return item


#: An exported spider keeps only the entries that its fields need.
CONVERTERS: dict[str, Callable[..., PageFiller]] = {
    "money": quantity_filler,
    "number": quantity_filler,
    "date": date_filler,
    "boolean": _boolean_filler,
    "list": _list_filler,
    "part": part_filler,
}
