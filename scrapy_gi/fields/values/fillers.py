"""A field's filler, for the pages of a crawl or for values that come without a page."""

from __future__ import annotations

from typing import Any

from scrapy_gi.fields.field import Field, FieldType, Filler, Format
from scrapy_gi.fields.values.converters import converter
from scrapy_gi.fields.values.formats import settled
from scrapy_gi.fields.values.page_context import PageContext, PageFiller


def page_filler(field: Field) -> PageFiller | None:
    """A function that gives the field's filler for one page, or None if the raw value is to be stored as it is."""
    return converter(settled(field))


def filler(field: Field) -> Filler | None:
    """The filler for a page that is like the sample, and whose time is not known."""
    for_page = page_filler(field)
    return for_page and for_page(PageContext(), [])


def read(type: FieldType, text: str, format: Format | None = None) -> Any:
    """One text as a value of the type, or None if it isn't one."""
    item: dict[str, Any] = {}
    fill = filler(Field("value", type, (), format or Format(), samples=(text,)))
    if fill is None:
        return text
    fill(text, item)
    return item.get("value")
