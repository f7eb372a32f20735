"""The data that a page carries for its own scripts. It is parsed and never run.

The decoders need only the standard library, so that exported spiders can carry a copy.
"""

from typing import Any

from turbohtml import Document

from scrapy_gi.documents.embedded.decoding import JSON_ATTRIBUTES, decode_embedded


def embedded_texts(document: Document) -> list[str]:
    """The scripts and attributes that may hold data, undecoded."""
    holders: Any = document.xpath(JSON_ATTRIBUTES)
    values = [each.attr(name) or "" for each in holders for name in each.attrs]
    return [each.text for each in document.select("script")] + values


def embedded_data(document: Document, wanted: str = "") -> dict[str, Any]:
    """Each piece of data by its name, which is a script's id, a variable or `@attribute`.

    With a `wanted` name, nothing else is decoded.
    """
    wanted = wanted.strip("*")
    scripts = [(each.attr("id") or "", each.attr("type") or "", each.text) for each in document.select("script")]
    holders: Any = document.xpath(JSON_ATTRIBUTES) if not wanted or wanted.startswith("@") else []
    attributes = [(name, each.attr(name) or "") for each in holders for name in each.attrs]
    return decode_embedded(scripts, attributes, wanted)
