"""Telling which encoding each script or attribute has, and naming what it holds."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from typing import Any
from urllib.parse import unquote

from scrapy_gi.documents.embedded.devalue import unflattened
from scrapy_gi.documents.embedded.flight import flight_props
from scrapy_gi.documents.embedded.javascript import script_values
from scrapy_gi.documents.references import linked

JSON_ATTRIBUTES = """//*[@*[starts-with(., '{"') or starts-with(., '[{')]]"""


def decode_embedded(
    scripts: list[tuple[str, str, str]], attributes: list[tuple[str, str]], wanted: str = ""
) -> dict[str, Any]:
    """`scripts` has each one's id, type and text. Values that share a name become a list."""
    found: dict[str, list[Any]] = {}
    chunks = [text for _, _, text in scripts if "__next_f.push(" in text[:60]]
    if chunks and wanted in ("", "flight"):
        found["flight"] = [flight_props(chunks)]
    pieces = [each for each in scripts if "__next_f" not in each[2][:60]]
    pieces += [(f"@{name}", "json", value) for name, value in attributes if value.startswith(('{"', "[{"))]
    for id, type, text in pieces:
        with suppress(ValueError, RecursionError):  # malformed data costs only itself
            for name, value in named_values(id, type.lower(), text, wanted):
                found.setdefault(name, []).append(linked(value, text))
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}


def named_values(id: str, type: str, text: str, wanted: str) -> Iterator[tuple[str, Any]]:
    if "json" not in type and not re.match(r'\s*(?:\[\s*)?\{\s*"', text):
        if re.fullmatch(r"|module|.*script", type) and wanted in text:
            yield from script_values(text, wanted)
        return
    # An id with a number in it may change from page to page.
    name = "linked_data" if "ld+json" in type else "json" if not id or re.search(r"\d\d", id) else id
    if wanted in ("", name):
        value = json.loads(unescaped_json(text), strict=False)
        yield name, unflattened(value) if name == "__NUXT_DATA__" else value


def unescaped_json(text: str) -> str:
    text = text.strip().removeprefix("<!--").removesuffix("-->")
    if "&q;" in text[:20]:  # Angular's transfer state, before version 16
        return re.sub(r"&([aqslg]);", lambda found: "&\"'<>"["aqslg".index(found[1])], text)
    return unescape(text) if "&quot;" in text[:20] else unquote(text) if text.startswith("%") else text
