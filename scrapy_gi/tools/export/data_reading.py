"""A data wrapper's readers, for records that stay dicts. An exported spider gets a copy of those that it calls."""

from typing import Any

from scrapy.http import HtmlResponse, TextResponse

from scrapy_gi.documents.data.cells import (
    address_of,
    filled_in,
    in_whole_units,
    members_in,
    page_of,
    text_of,
    with_currency,
)
from scrapy_gi.documents.data.paths import at, search
from scrapy_gi.documents.data.rows import rows_of
from scrapy_gi.documents.embedded.decoding import JSON_ATTRIBUTES, decode_embedded
from scrapy_gi.documents.json import decode_json
from scrapy_gi.documents.xml import decode_xml

__all__ = [
    "at",
    "decode_json",
    "decode_xml",
    "filled_in",
    "in_whole_units",
    "members_in",
    "rows_of",
    "search",
    "with_currency",
]


def embedded_in(response: TextResponse, name: str) -> dict[str, Any]:
    root = response.selector.root
    scripts = [(each.get("id", ""), each.get("type", ""), each.text or "") for each in root.iter("script")]
    return decode_embedded(scripts, [pair for each in root.xpath(JSON_ATTRIBUTES) for pair in each.items()], name)


def markup_in(response: TextResponse, fragments: list[Any]) -> HtmlResponse:
    html = page_of(fragments).encode(errors="replace")
    return HtmlResponse(response.url, body=html, encoding="utf-8", headers=response.headers, request=response.request)


def word(value: Any) -> str:
    """The value, or the first of several, as text on one line."""
    return " ".join(text_of(value[0] if isinstance(value, list) and value else value).split())


def address(value: Any, kind: str) -> str:
    return address_of(value[0] if isinstance(value, list) and value else value, kind)


def joined_runs(value: Any) -> str:
    return " ".join("".join(map(text_of, members_in(value))).split())
