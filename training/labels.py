"""Labelled records: what the model sees of each column, and which columns hold the values that a person wanted."""

from __future__ import annotations

import gzip
import re
import unicodedata
import zlib
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from scrapy_gi.fields.meaning.candidate import Candidate, as_text
from scrapy_gi.fields.meaning.random_field import Observation

FOLDS = 5
#: The holders of a value that is known to be in the record, but not where.
ANYWHERE = [-1]

_NOISE = re.compile(r"[\W_]+")


@dataclass
class Want:
    """A value that a person would want from the record."""

    #: The names that they would accept, the best first.
    names: list[str]
    #: The places of the columns that hold it.
    holders: list[int]
    #: False for a value that is only nice to have.
    required: bool = True


@dataclass
class Example:
    site: str
    columns: list[Observation]
    wants: list[Want]
    #: The places of the columns that may or may not be wanted.
    unknown: list[int] = field(default_factory=list)


def fold_of(site: str) -> int | None:
    """None for the examples that were written for the project, which every fit has."""
    return zlib.crc32(site.encode()) % FOLDS if site else None


def save(examples: list[Example], path: Path) -> None:
    """Writes the examples without any of the pages' text."""
    for column in (column for each in examples for column in each.columns):
        column.outcomes = {name: dict.fromkeys(clues, "") for name, clues in column.outcomes.items()}
    path.write_bytes(gzip.compress(msgspec.json.encode(examples), mtime=0))


def load(path: Path) -> list[Example]:
    return msgspec.json.decode(gzip.decompress(path.read_bytes()), type=list[Example])


def bare(value: Any) -> str:
    """The text without what two honest readings may differ in."""
    return _NOISE.sub("", unicodedata.normalize("NFKC", unquote(as_text(value)))).lower()


def cell_text(cell: dict[str, Any]) -> str:
    return str(cell.get("text") or " ".join(cell.get("list", ())))


def holds(candidate: Candidate, row: int, cell: dict[str, Any], label: tuple[str, str] = ("", "")) -> bool:
    """Whether the candidate's value is the labelled cell, with or without the words that all such cells share."""
    item = candidate.items.get(row, {})
    value, wanted = item.get("value", item.get("value_text")), bare(cell_text(cell))
    if value is None:
        return False
    if isinstance(value, date) and cell.get("date") == value.isoformat()[:10]:
        return True
    if candidate.type in ("money", "number") and "value" in item and "number" in cell:
        return Decimal(str(value)) == Decimal(cell["number"])
    ours = {bare(candidate.values[row]), bare(value if isinstance(value, (str, list)) else str(value))}
    start, end = label
    forms = {wanted, wanted.removeprefix(start), wanted.removesuffix(end), wanted.removeprefix(start).removesuffix(end)}
    if not ours.isdisjoint((forms | set(map(bare, cell.get("also", ())))) - {""}):
        return True
    if candidate.form == "image":
        return candidate.values[row].partition("?")[0][-16:] == cell_text(cell).partition("?")[0][-16:]
    return cell_text(cell).endswith(("...", "…")) and len(wanted) > 4 and any(each.startswith(wanted) for each in ours)


def likeness(candidate: Candidate, row: int, text: str) -> float:
    """From 0 to 1, how much the candidate's value is like a sample of a wanted one, which is cut at 80 characters."""
    item = candidate.items.get(row, {})
    value = item.get("value", item.get("value_text"))
    if value is None:
        return 0
    shown = bare(as_text(value)[:80] if isinstance(value, (str, list)) else str(value))
    if shown == bare(text) or bare(as_text(candidate.values[row])[:80]) == bare(text):
        return 1
    short, long = sorted((shown, bare(text)), key=len)
    return 0.7 + 0.3 * len(short) / len(long) if short and short in long and 3 * len(short) >= len(long) else 0
