"""Turns the invented sites in sites/*.txt into pages and labelled records. README.md gives their format."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from html import escape, unescape
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import urljoin

from scrapy.http import HtmlResponse, TextResponse, XmlResponse

FOLDER = Path(__file__).with_name("sites")

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_OPTIONAL = re.compile(r"\[\[(?!\[)((?:(?!\[\[).)*?)\]\]", re.DOTALL)
_LINE = re.compile(r"(-?)(\w+)(?: \(([\w, ]+)\))?:(.*)")
_SEPARATOR = re.compile(r"(?<!\\)\|")
_TAG = re.compile(r"<[^>]*>")
_ITEMS = " ;; "

Row = dict[str, str]
Site = tuple[dict[str, Any], list[TextResponse], list[dict[str, Any]]]


def sites(files: list[Path] | None = None) -> Iterator[Site]:
    """Each site's description, pages and labelled records, in the form that corpus.py reads."""
    for file in files or sorted(FOLDER.glob("*.txt")):
        for block in re.split(r"^=== ", file.read_text("utf-8"), flags=re.MULTILINE)[1:]:
            yield _site(block)


def _site(block: str) -> Site:
    header, _, rest = block.partition("\n")
    kind, language, url = header.split()
    template, _, table = rest.rpartition("\n---\n")
    lines = [_LINE.fullmatch(line) for line in table.splitlines() if line.strip()]
    if not (template and lines and all(lines)):
        raise ValueError(f"{url} needs a template, a line of ---, and lines such as 'name: a | b'")
    rows = _rows({line[2]: [value.strip() for value in _SEPARATOR.split(line[4])] for line in lines if line}, url)
    if unknown := set(_PLACEHOLDER.findall(template)) - rows[0].keys():
        raise ValueError(f"{url} has no values for {sorted(unknown)}")
    wanted = {line[2]: (line[3] or line[2]).split(", ") for line in lines if line and not line[1]}
    records = [{key: _cell(row[key], url) for key in wanted if row[key]} for row in rows]
    columns = [{"names": names, "field": key} for key, names in wanted.items()]
    return {"id": url, "kind": kind, "columns": columns}, _pages(kind, language, url, template, rows), records


def _rows(columns: dict[str, list[str]], seed: str) -> list[Row]:
    """A line that is shorter than the longest starts over. Its values may use the placeholders before it."""
    random, rows = Random(seed), []
    for number in range(max(map(len, columns.values()))):
        row = {"N": str(number + 1), "ID": str(random.randint(100_000, 999_999)), "HASH": random.randbytes(6).hex()}
        for key, values in columns.items():
            row[key] = _filled(values[number % len(values)].replace("\\|", "|"), row)
            row.setdefault("SLUG", "-".join(re.findall(r"[a-z\d]+", _text(row[key]).lower())[:6]) or row["HASH"])
        rows.append(row)
    return rows


def _filled(template: str, row: Row, quote: Callable[[str], str] = str) -> str:
    """A part in [[ ]] is left out if one of its values is empty, and repeated for each item of a list."""

    def part(match: re.Match[str]) -> str:
        items = {key: row[key].split(_ITEMS) for key in _PLACEHOLDER.findall(match[1]) if key in row}
        count = max(map(len, items.values()), default=1) * all(map(row.get, items))
        each = ({key: values[at % len(values)] for key, values in items.items()} for at in range(count))
        return "".join(_filled(match[1], one, quote) for one in each)

    while _OPTIONAL.search(template):
        template = _OPTIONAL.sub(part, template)
    return _PLACEHOLDER.sub(lambda key: quote(row.get(key[1], key[0]).replace(_ITEMS, ", ")), template)


def _pages(kind: str, language: str, url: str, template: str, rows: list[Row]) -> list[TextResponse]:
    opening = f'<!DOCTYPE html><html lang="{language}">'
    if kind == "detail":
        bodies = {urljoin(url, f"{row['SLUG']}-{row['ID']}"): opening + _filled(template, row) for row in rows}
        return [HtmlResponse(address, body=body, encoding="utf-8") for address, body in bodies.items()]
    before, record, after = re.split("<<<|>>>(?!>)", template)
    if kind == "list":
        body = opening + before + "".join(_filled(record, row) for row in rows) + after
        return [HtmlResponse(url, body=body, encoding="utf-8")]
    if kind == "feed":
        body = before + "".join(_filled(record, row, escape) for row in rows) + after
        return [XmlResponse(url, body=body, encoding="utf-8", headers={"Content-Type": "application/xml"})]
    body = before + ",".join(_filled(record, row, lambda value: json.dumps(value)[1:-1]) for row in rows) + after
    body = json.dumps(json.loads(re.sub(r",\s*(?=[]}])", "", body)))
    return [TextResponse(url, body=body, encoding="utf-8", headers={"Content-Type": "application/json"})]


def _cell(value: str, url: str) -> dict[str, Any]:
    items = [urljoin(url, each) if each.startswith("/") else each for each in map(_text, value.split(_ITEMS))]
    return {"list": items} if items[1:] else {"text": items[0]}


def _text(markup: str) -> str:
    return " ".join(unescape(_TAG.sub("", markup)).split())
