"""Decoding JSON as servers send it: plain, behind a guard, as JSONP or as JSON Lines."""

import json
import re
from contextlib import suppress
from typing import Any

from scrapy_gi.documents.formats import JSON_OPENING
from scrapy_gi.documents.references import linked


def decode_json(text: str) -> Any:
    """The value in a response's text. Raises ValueError if there is none."""
    opening = JSON_OPENING.match(text)
    decoder = json.JSONDecoder(strict=False)
    value, end = decoder.raw_decode(text, opening.end() if opening else 0)
    if re.compile(r"[ \t\r]*\n\s*[\[{]").match(text, end):
        value = [value]
        for line in text[end:].split("\n"):
            with suppress(ValueError):  # a broken line costs only itself
                value.append(decoder.decode(line))
    elif "</" in text[end:]:
        raise ValueError("markup follows the value")
    return linked(with_strings_decoded(value), text)


def with_strings_decoded(value: Any, depth: int = 2) -> Any:
    """Some frameworks send their JSON as a string inside an envelope of JSON."""
    if isinstance(value, dict) and depth and len(value) <= 20:
        for key, member in value.items():
            value[key] = with_strings_decoded(member, depth - 1)
    elif isinstance(value, str) and value.startswith(('{"', "[{", "[[")):
        with suppress(ValueError):
            return json.loads(value, strict=False)
    return value
