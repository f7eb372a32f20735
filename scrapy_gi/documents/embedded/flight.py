"""The flight data of Next.js's app router: React's rows of JSON and text, which refer to each other by id."""

import json
import re
from contextlib import suppress
from typing import Any

from scrapy_gi.documents.references import containers_in, members_of


def flight_props(scripts: list[str]) -> list[dict[str, Any]]:
    """The props of each client component, in the page's order. Their place in React's tree varies."""
    chunks = []
    for script in scripts:
        with suppress(ValueError, RecursionError):
            chunk = json.JSONDecoder(strict=False).raw_decode(script, script.index("push(") + 5)[0]
            chunks += chunk[1:2] if isinstance(chunk, list) and chunk[:1] == [1] else []
    rows, texts = flight_rows("".join(each for each in chunks if isinstance(each, str)).encode(errors="replace"))
    containers = list(containers_in(rows))
    components = {id(each) for each in containers if is_client_component(each)}
    references = [
        (container, key, flight_value(member, rows, texts))
        for container in containers
        for key, member in members_of(container)
        if isinstance(member, str) and member.startswith("$")
    ]
    for container, key, value in references:
        container[key] = value
    props = (each[3] for each in containers_in([rows.get("0"), rows]) if id(each) in components)
    return [
        {key: value for key, value in each.items() if key != "children"} for each in props if isinstance(each, dict)
    ]


def flight_rows(stream: bytes) -> tuple[dict[str, Any], dict[str, str]]:
    """The rows of JSON, and the rows of text, which state their length in bytes and end with no line break."""
    rows, texts, position = {}, {}, 0
    start = re.compile(rb"([0-9a-f]{0,8}):(?:T([0-9a-f]{1,8}),)?")
    while position < len(stream):
        found = start.match(stream, position)
        if found and found[2]:
            position = found.end() + int(found[2], 16)
            texts[found[1].decode()] = stream[found.end() : position].decode(errors="replace")
            continue
        position = stream.find(b"\n", position) + 1 or len(stream)
        with suppress(ValueError, RecursionError):  # rows of other kinds load modules and styles
            if found:
                rows[found[1].decode()] = json.loads(stream[found.end() : position].decode(), strict=False)
    return rows, texts


def is_client_component(value: Any) -> bool:
    is_element = isinstance(value, list) and len(value) >= 4 and value[0] == "$"
    return is_element and isinstance(value[1], str) and value[1].startswith("$")


def flight_value(value: Any, rows: dict[str, Any], texts: dict[str, str]) -> Any:
    """What a string such as `$1a`, `$4:props:items:0` or `$D2024-01-01` stands for."""
    path: list[str] = []
    for _ in range(200):
        if isinstance(value, str) and value.startswith("$"):
            if value[1:2] in ("$", "D", "n"):  # an escaped dollar sign, a date or a big integer
                return value[1:] if value[1] == "$" else value[2:]
            row, *steps = value.lstrip("$L@QW").split(":")
            if row in texts:
                return texts[row]
            value, path = rows.get(row), steps + path
        elif not path:
            return value
        elif isinstance(value, list):
            step = path.pop(0).replace("props", "3")
            value = value[int(step)] if re.fullmatch("[0-9]{1,9}", step) and int(step) < len(value) else None
        else:
            step = path.pop(0)
            value = value.get(step) if isinstance(value, dict) else None
    return None
