"""Any response as data or as an element tree."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from scrapy.http import Response, TextResponse
from turbohtml import Document

from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.html import check_size, parse
from scrapy_gi.documents.json import decode_json
from scrapy_gi.documents.sniffing import format_of
from scrapy_gi.documents.xml import decode_xml
from scrapy_gi.errors import PageRefused

_SURELY_JSON = re.compile(r'\s*(?:\[\s*)*+(?:\{\s*"|(?<=\[\[))')
#: A document of data shows this many members of each list, and this many values in all.
_MEMBERS_SHOWN, _VALUES_SHOWN = 5, 1000

_decoded: WeakKeyDictionary[Response, Any] = WeakKeyDictionary()


def data_of(response: TextResponse) -> Any:
    """The decoded JSON or XML, or None for a page. It is decoded once for each response, so don't change it."""
    if response not in _decoded:
        with refusals_naming(response.url):
            _decoded[response] = _decode(response)
    return _decoded[response]


def _decode(response: TextResponse) -> Any:
    format = format_of(response)
    if format == "html":
        return None
    check_size(response.text)
    try:
        return decode_json(response.text) if format == "json" else decode_xml(response.text)
    except RecursionError:
        raise PageRefused("its data is nested too deeply") from None
    except ValueError as error:
        if format == "json" and (not _SURELY_JSON.match(response.text) or "</html>" in response.text[-200:].lower()):
            return None  # An HTML page may start with a bracket too.
        raise PageRefused(f"its {format.upper()} can't be read: {error}") from None


def document_of(response: TextResponse) -> Document:
    """The page's tree. Data gives its outline, with keys as classes, by which responses are compared."""
    data = data_of(response)
    with refusals_naming(response.url):
        return parse(response.text if data is None else "".join(islice(_outline(data, "data"), 3 * _VALUES_SHOWN)))


def _outline(value: Any, key: str, depth: int = 8) -> Iterator[str]:
    if isinstance(value, list):
        for member in value[:_MEMBERS_SHOWN] if depth else ():
            yield from _outline(member, key, depth - 1)
        return
    yield f'<div class="{escape(key)}">'
    if isinstance(value, dict):
        for name, member in islice(value.items(), 100 if depth else 0):
            yield from _outline(member, name, depth - 1)
    else:
        yield escape(text_of(value[:100] if isinstance(value, str) else value))
    yield "</div>"


@contextmanager
def refusals_naming(url: str) -> Iterator[None]:
    try:
        yield
    except PageRefused as error:
        raise PageRefused(f"{url}: {error}") from None
