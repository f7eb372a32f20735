"""Putting what "Load more" fetches into its page's frame, as the page's script would.

Such a response is often a bare run of records. Inside the elements that hold the first page's records, it is read by
the same wrapper, in the same language, and table rows stay rows.
"""

from __future__ import annotations

import re
from html import escape
from typing import TYPE_CHECKING

from turbohtml import Element

from scrapy_gi.documents.sniffing import format_of

if TYPE_CHECKING:
    from scrapy.http import HtmlResponse

_WHOLE_PAGE = re.compile(r"<(?:!doctype|html|head|body)[\s>]", re.IGNORECASE)
_START_TAG = re.compile(r"<([\w-]+)([^<>]*)>")
_CLASS = re.compile(r"""\bclass=["']?([^"'>]*)""")


def frame_around(record: Element) -> str:
    """The start tags of the elements that hold a record."""
    holders = [each for each in record.ancestors if isinstance(each, Element)]
    return "".join(f"<{each.tag}{_attributes(each)}>" for each in reversed(holders))


def framed(response: HtmlResponse, frame: str) -> HtmlResponse:
    if not frame or format_of(response) != "html" or _WHOLE_PAGE.search(response.text, 0, 5000):
        return response
    if first := _START_TAG.search(response.text):
        # The fragment may bring some of the holders with it.
        same = [each for each in _START_TAG.finditer(frame) if _kind(each) == _kind(first) != ("div", [])]
        frame = frame[: same[-1].start()] if same else frame
    return response.replace(body=frame.encode(response.encoding, "xmlcharrefreplace") + response.body)


def _attributes(element: Element) -> str:
    return "".join(f' {name}="{escape(value)}"' for name in ("class", "id", "lang") if (value := element.attr(name)))


def _kind(start_tag: re.Match[str]) -> tuple[str, list[str]]:
    return start_tag[1].lower(), _CLASS.findall(start_tag[2])
