"""Decoding JSON as servers send it: plain, behind a guard, as JSONP or as JSON Lines."""

import json
import re
from contextlib import suppress
from html import unescape
from typing import Any

from scrapy_gi.documents.embedded.javascript import literal_at
from scrapy_gi.documents.references import linked
from scrapy_gi.documents.sniffing import JSON_OPENING, SHOWN_JSON


def decode_json(text: str) -> Any:
    """The value in a response's text. Raises ValueError if there is none."""
    if shown := SHOWN_JSON.match(text):
        text = unescape(text[shown.end() :].rpartition("</pre>")[0]) if text[0] == "<" else json.loads(text)
    opening = JSON_OPENING.match(text)
    decoder = json.JSONDecoder(strict=False)
    if opening and opening[0].rstrip().endswith(("(", "=")):  # A script may write its value in JavaScript.
        value, end = literal_at(text, opening.end())
    else:
        value, end = decoder.raw_decode(text, opening.end() if opening else 0)
    if re.compile(r"[ \t\r]*\n\s*[\[{]").match(text, end):
        value = [value]
        for line in text[end:].split("\n"):
            with suppress(ValueError):  # The other lines are kept if one is broken.
                value.append(decoder.decode(line))
    elif "</" in text[end:]:
        raise ValueError("markup follows the value")
    return linked(value, text)
