"""Labelled records: what the model sees of each column, and which columns hold the values that a person wanted."""

from __future__ import annotations

import gzip
import re
import unicodedata
import zlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from scrapy_gi.fields.meaning.candidate import Candidate, as_text
from scrapy_gi.fields.meaning.observation import Observation

FOLDS = 5
#: How many of the written sites must have a word for it to be a feature.
LEAST_SITES = 4

#: A long text is the labelled one if it has nearly all its words. A caption more or less doesn't change its meaning.
_LONG, _NEARLY_ALL = 200, 0.8
_PLAIN_NUMBER = re.compile(r"-?\d+\.\d+")
_NOISE = re.compile(r"[\W_]+")


@dataclass
class Want:
    """A value that a person would want from the record."""

    #: The names that they would accept, the best first.
    names: list[str]
    #: The places of the columns that hold it, each with how well, up to 1. All have 0 if only its presence is known.
    holders: dict[int, float]
    #: False for a value that is only nice to have.
    required: bool = True


@dataclass
class Example:
    site: str
    columns: list[Observation]
    wants: list[Want]
    #: The places of the columns that may or may not be wanted.
    unknown: list[int] = field(default_factory=list)
    weight: float = 1


def is_written(site: str) -> bool:
    """A site that was written for the project goes by its address."""
    return "/" in site


def fold_of(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def is_word(feature: str) -> bool:
    """Whether the feature quotes a word of the page."""
    return feature.endswith("”")


def common_words(written: list[Example]) -> set[str]:
    """The words that may have weights. They come from the written sites, so none is there for one real site."""
    sites = Counter(word for each in written for word in {f for column in each.columns for f in column.features})
    return {word for word, count in sites.items() if count >= LEAST_SITES and is_word(word)}


def save(examples: list[Example], words: set[str], path: Path) -> None:
    """Writes the examples with none of the pages' text but these words."""
    for column in (column for each in examples for column in each.columns):
        column.features = [each for each in column.features if each in words or not is_word(each)]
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
    number = cell.get("number") or (_PLAIN_NUMBER.fullmatch(cell.get("text", "") * candidate.is_data) and cell["text"])
    if candidate.type in ("money", "number") and "value" in item and number:
        return Decimal(str(value)) == Decimal(number)
    ours = {bare(candidate.values[row]), bare(value if isinstance(value, (str, list)) else str(value))}
    start, end = label
    forms = {wanted, wanted.removeprefix(start), wanted.removesuffix(end), wanted.removeprefix(start).removesuffix(end)}
    if not ours.isdisjoint((forms | set(map(bare, cell.get("also", ())))) - {""}):
        return True
    if candidate.form == "image":
        return candidate.values[row].partition("?")[0][-16:] == cell_text(cell).partition("?")[0][-16:]
    if len(wanted) > _LONG and _share_in_common(as_text(candidate.values[row]), cell_text(cell)) > _NEARLY_ALL:
        return True
    return cell_text(cell).endswith(("...", "…")) and len(wanted) > 4 and any(each.startswith(wanted) for each in ours)


def _share_in_common(text: str, other: str) -> float:
    ours, theirs = Counter(text.split()), Counter(other.split())
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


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
