"""Makes labelled sites out of written.txt: cards, tables, detail pages and JSON, with and without telling markup."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from random import Random
from typing import Any

from scrapy.http import HtmlResponse, TextResponse

from scrapy_gi.fields.meaning.vocabulary import VOCABULARY
from scrapy_gi.wordlists import table

SITES_PER_KIND = 32
STYLES = ("cards", "cards", "cards", "cards", "table", "detail", "data", "data")
#: How likely a site is to have a line, by the line's question marks.
CHANCES = (1, 0.55, 0.2)
#: The meanings that a reader can tell from the values, so that a card may show them with no label.
_PLAIN = set("description date badge price salary author company location address category tags features rank".split())
ICONS = {
    "views": "eye",
    "likes": "heart thumbs",
    "comments": "chat bubble",
    "location": "pin map",
    "bedrooms": "bed",
    "bathrooms": "bath shower",
    "parking": "car",
    "photo_count": "camera",
    "reviews": "star",
    "duration": "clock",
}
_BUTTONS = ["View details", "Add to basket", "Save", "Mehr erfahren", "Ver más", "查看详情", "Подробнее", "Compare"]
_SLOT = re.compile(r"\{([^{}]*)\}")
_NUMBER = re.compile(r"\D{0,3}(\d+(?:\.\d+)?)(?: \D*)?")


@dataclass
class Fact:
    name: str
    #: What the page calls it, if anything.
    label: str
    key: str
    values: list[Any]
    is_plain: bool = True


@cache
def blocks() -> dict[str, list[tuple[str, list[str]]]]:
    found: dict[str, list[tuple[str, list[str]]]] = {}
    for line in Path(__file__).with_name("written.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            lines = found[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            names, _, formats = line.partition(": ")
            lines.append((names, formats.split(" | ")))
    return found


def expand(format: str, row: int, random: Random) -> str:
    def choose(slot: re.Match[str]) -> str:
        low, dots, high = slot[1].partition("..")
        return str(random.randint(int(low), int(high))).zfill(len(low)) if dots else random.choice(slot[1].split("/"))

    while "<" in format:
        format = re.sub(r"<(\w+)>", lambda part: dict(blocks()["parts"])[part[1]][0], format)
    return _SLOT.sub(choose, re.sub(r"^#", str(row + 1), format)).replace("∕", "/")


def facts_of(kind: str, count: int, random: Random) -> list[Fact]:
    facts: dict[str, Fact] = {}
    richness = random.choice([0.2, 1, 1, 1.2])
    for names, formats in blocks()[kind] + (blocks()["any"] if kind != "table" else []):
        name = random.choice(names.lstrip("?").split(", "))
        if name in facts or random.random() > CHANCES[names.count("?")] * richness ** ("?" in names):
            continue
        words = table("names").get(name, (name,))
        label = random.choice(words[:3] if random.random() < 0.5 else words)
        key = random.choice(
            [name.lower(), random.choice([word for word in words[:14] if word.isascii()] or ["extra"])]
        ).lower()
        format = random.choice(formats).replace(" @", f" {label}").replace("@ ", f"{label} ")
        values = (
            _values(name, format, count, random) if format != "=price" else list(map(_raised, facts["price"].values))
        )
        fills = [1, 1, 1, 1, 0.8, 0.5, *[0.15] * 3 * (name in ("badge", "status"))]
        fill = 0.4 if format == "=price" else random.choice(fills) if "?" in names else 1
        values = [value if random.random() < fill else "" for value in values]
        facts[name] = Fact(name, label.capitalize(), key.replace("_", " "), values, _is_plain(name, label, format))
    return [fact for fact in facts.values() if any(fact.values)]


def _values(name: str, format: str, count: int, random: Random) -> list[Any]:
    if name in VOCABULARY and VOCABULARY[name].type == "list":
        return [sorted({expand(format, row, random) for _ in range(random.randint(2, 5))}) for row in range(count)]
    return [expand(format, row, random) for row in range(count)]


def _raised(price: str) -> str:
    return re.sub(r"\d+", lambda number: str(int(number[0]) * 5 // 4 + 1), price, count=1)


def _is_plain(name: str, label: str, format: str) -> bool:
    """Whether a card may show the fact with no label."""
    has_words = re.search(r"[^\W\d]|[%★(]", format) and (label in format or name not in ("fees", "plot_area"))
    is_told = has_words and name in VOCABULARY and name not in ("updated", "end_date", "district")
    return name in (*_PLAIN, "Note") or bool(is_told)


def sites() -> Iterator[tuple[dict[str, Any], list[TextResponse], list[dict[str, Any]]]]:
    """Each site's description, pages and labelled records, in the form that corpus.py reads."""
    for kind in blocks():
        for number in range(SITES_PER_KIND * (kind not in ("parts", "any", "data junk"))):
            random = Random(f"{kind} {number}")
            style = STYLES[number % len(STYLES)]
            style = "table" if kind == "table" and style != "data" else style
            count = 3 if style == "detail" else random.randint(8, 16)
            first, *others = facts_of(kind, count, random)
            facts = [first, *sorted(others, key=lambda fact: others.index(fact) + random.gauss(0, 3))]
            ids = random.sample(range(1000, 99999), count)
            if kind != "table" and style != "detail":
                facts.append(
                    Fact("url", "", random.choice(["url", "link"]), [f"https://example.com/p/{n}" for n in ids])
                )
            if style != "table" and random.random() < 0.6:
                key = random.choice(["image", "thumbnail", "image url", "photo"])
                facts.append(Fact("image", "", key, [f"https://example.com/media/{n}.jpg" for n in ids]))
            pages = _data(facts, random) if style == "data" else _pages(facts, style, ids, random)
            columns = [{"names": [fact.name], "field": fact.name} for fact in facts]
            records = [
                {fact.name: _cell(fact.values[row]) for fact in facts if fact.values[row]} for row in range(count)
            ]
            yield {"id": "", "kind": "detail" if style == "detail" else "list", "columns": columns}, pages, records


def _cell(value: Any) -> dict[str, Any]:
    return {"list": value} if isinstance(value, list) else {"text": str(value)}


def _data(facts: list[Fact], random: Random) -> list[TextResponse]:
    count, is_camel = len(facts[0].values), random.random() < 0.5
    columns = {}
    for fact in facts:
        numbers = [isinstance(value, str) and _NUMBER.fullmatch(value.replace(",", "")) for value in fact.values]
        if fact.name in VOCABULARY and VOCABULARY[fact.name].type in ("number", "money") and any(numbers):
            fact.values = [float(n[1]) if n and "." in n[1] else int(n[1]) if n else "" for n in numbers]
        first, *rest = fact.key.split()
        columns[first + "".join(map(str.title, rest)) if is_camel else "_".join([first, *rest])] = fact.values
    columns = _data_junk(count, random) | columns
    keys = random.sample(list(columns), len(columns))
    rows = [{key: columns[key][row] for key in keys if columns[key][row] != ""} for row in range(count)]
    body, headers = json.dumps({"results": rows}), {"Content-Type": "application/json"}
    return [TextResponse("https://example.com/api", body=body, encoding="utf-8", headers=headers)]


def _data_junk(count: int, random: Random) -> dict[str, list[Any]]:
    """Keys for tracking and layout, and objects that are about something else."""
    columns: dict[str, list[Any]] = {}
    for keys, formats in random.choices(blocks()["data junk"], k=random.randint(2, 9)):
        format = random.choice(formats)
        texts = [expand(format, row, random) for row in range(count)]
        values = [json.loads(text) if text.isdigit() or text in ("true", "false") else text for text in texts]
        columns.setdefault(random.choice(keys.split(", ")), values)
    for owner in random.sample(["owner", "organizer", "parent", "tracking", "media"], random.randint(0, 2)):
        keys = random.sample(["id", "slug", "url", "type", "created_at", "status", "width", "size", "state", "date"], 4)
        formats = {
            "url": "https:∕∕api.example.com∕{1..99999}",
            "created_at": "<iso>",
            "date": "<iso>",
            "id": "{1..99999}",
        }
        nested = ({key: expand(formats.get(key, "{1..9}{a/}"), row, random) for key in keys} for row in range(count))
        columns[owner] = list(nested)
    return columns


def _pages(facts: list[Fact], style: str, ids: list[int], random: Random) -> list[TextResponse]:
    by_name = {fact.name: fact.values for fact in facts}
    first, *others = (fact for fact in facts if fact.name not in ("url", "image"))
    is_semantic, is_labelled = random.random() < 0.5, style == "detail" or random.random() < 0.2
    cells = [_markup(fact, is_semantic, is_labelled, style, random) for fact in others]
    heading, button = random.choice(["h2", "h3", "h4", "div", "p"]), random.choice(_BUTTONS)
    button = random.choice(["", f"<button>{button}</button>", f'<a href="URL">{button}</a>'])
    has_alt = random.random() < 0.6
    records = []
    for row, title in enumerate(map(escape, first.values)):
        shown = [
            cell.replace("VALUE", _text(fact.values[row])) if fact.values[row] else ""
            for fact, cell in zip(others, cells, strict=True)
        ]
        url = by_name["url"][row] if "url" in by_name else ""
        linked = f'<a href="{url}">{title}</a>' if url else title
        image = f'<img src="{by_name["image"][row]}" alt="{title * has_alt}">' if "image" in by_name else ""
        if style == "table":
            records.append(f"<tr><td>{linked}</td>{''.join(f'<td>{cell}</td>' for cell in shown)}</tr>")
        elif style == "detail":
            records.append(f"<title>{title} | Example</title><main><h1>{title}</h1>{image}{''.join(shown)}</main>")
        else:
            records.append(
                f"<li>{image}<{heading}>{linked}</{heading}>{''.join(shown)}{button.replace('URL', url)}</li>"
            )
    if style == "table":
        header = "".join(f"<th>{fact.label}</th>" for fact in (first, *others))
        records = [f"<table><thead><tr>{header}</tr></thead>{''.join(records)}</table>"]
    elif style == "cards":
        records = [f"<main><ul>{''.join(records)}</ul></main>"]
    return [
        HtmlResponse(f"https://example.com/p/{n}", body=body, encoding="utf-8")
        for n, body in zip(ids, records, strict=False)
    ]


def _markup(fact: Fact, is_semantic: bool, is_labelled: bool, style: str, random: Random) -> str:
    """How a site shows the fact, with VALUE in the value's place."""
    if style == "table":
        return "VALUE"
    is_named = is_semantic and random.random() < 0.75
    name = (
        random.choice(["", "card__", "item-"]) + fact.key.replace(" ", "-")
        if is_named
        else f"css-{random.getrandbits(24):x}"
    )
    tag = random.choice(["p", "div"] if fact.name == "description" else ["span", "div", "p", "small"])
    value = f'<{tag} class="{name}">VALUE</{tag}>'
    if isinstance(next(filter(None, fact.values)), list):
        value = f'<ul class="{name}">VALUE</ul>'
    if fact.name == "old_price":
        return value if is_named or random.random() < 0.3 else f"<del>{value}</del>"
    if fact.name in ICONS and random.random() < 0.4:
        return f'<div><i class="icon-{random.choice(ICONS[fact.name].split())}"></i>{value}</div>'
    has_caption = fact.label.lower() in str(fact.values).lower()
    needs_label = not fact.is_plain and not is_named
    if not has_caption and (needs_label or (is_labelled and fact.name not in ("description", "badge", "price"))):
        return random.choice(
            [f"<div><b>{fact.label}:</b> {value}</div>", f"<dl><dt>{fact.label}</dt><dd>{value}</dd></dl>"]
        )
    return f"<div>{value}</div>"


def _text(value: Any) -> str:
    return "".join(f"<li>{escape(item)}</li>" for item in value) if isinstance(value, list) else escape(value)
