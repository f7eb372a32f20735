"""The data that a page carries for its own scripts, in any encoding. It is parsed and never run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from typing import Any
from urllib.parse import unquote

from turbohtml import Document
from turbohtml.query import escape_identifier

from scrapy_gi.documents.embedded.devalue import unflattened
from scrapy_gi.documents.embedded.flight import flight_props
from scrapy_gi.documents.embedded.javascript import script_values
from scrapy_gi.documents.references import linked

_WITH_BRACES = "descendant::*/@*[contains(., '{')]"


def embedded_texts(document: Document) -> list[str]:
    """The scripts and attributes that may hold data, undecoded."""
    return [each.text for each in document.select("script")] + [value for _, value in _json_attributes(document)]


def embedded_data(document: Document, wanted: str = "") -> dict[str, Any]:
    """Each piece of data by its name, which is a script's id, a variable or `@attribute`.

    With a `wanted` name, nothing else is decoded.
    """
    wanted = wanted.strip("*")
    pieces = [(each.attr("id") or "", each.attr("type") or "", each.text) for each in document.select("script")]
    if not wanted or wanted.startswith("@"):
        pieces += [(f"@{name}", "json", value) for name, value in _json_attributes(document, wanted[1:])]
    return decode_embedded(pieces, wanted)


def decode_embedded(scripts: list[tuple[str, str, str]], wanted: str = "") -> dict[str, Any]:
    """`scripts` has each one's id, type and text. Values that share a name become a list."""
    found: dict[str, list[Any]] = {}
    chunks = [text for _, _, text in scripts if "__next_f.push(" in text[:60]]
    if chunks and wanted in ("", "flight"):
        found["flight"] = [flight_props(chunks)]
    for id, type, text in (each for each in scripts if "__next_f" not in each[2][:60]):
        with suppress(ValueError, RecursionError):  # The other pieces can be read even if this one is malformed.
            for name, value in _named_values(id, type.lower(), text, wanted):
                found.setdefault(name, []).append(linked(value, text))
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}


def _json_attributes(document: Document, name: str = "") -> list[tuple[str, str]]:
    """Looking for one name is many times as fast as looking at every attribute."""
    if name:
        attributes = [(name, each.attr(name) or "") for each in document.select(f"[{escape_identifier(name)}]")]
    else:
        values: Any = document.xpath(_WITH_BRACES, smart_strings=True)
        attributes = [(value.attrname, str(value)) for value in values]
    return [(name, value) for name, value in attributes if value.startswith(('{"', "[{"))]


def _named_values(id: str, type: str, text: str, wanted: str) -> Iterator[tuple[str, Any]]:
    if "json" not in type and not re.match(r'\s*(?:\[\s*)?\{\s*"', text):
        if re.fullmatch(r"|module|.*script", type) and wanted in text:
            yield from script_values(text, wanted)
        return
    # An id with a number in it may change from page to page.
    name = "linked_data" if "ld+json" in type else "json" if not id or re.search(r"\d\d", id) else id
    if wanted in ("", name):
        value = json.loads(_unescaped_json(text), strict=False)
        yield name, unflattened(value) if name == "__NUXT_DATA__" else value


def _unescaped_json(text: str) -> str:
    text = text.strip().removeprefix("<!--").removesuffix("-->")
    if "&q;" in text[:20]:  # Angular's transfer state, before version 16
        return re.sub(r"&([aqslg]);", lambda found: "&\"'<>"["aqslg".index(found[1])], text)
    return unescape(text) if "&quot;" in text[:20] else unquote(text) if text.startswith("%") else text
