"""The word lists in data/. Each line of a list is `key: word, word, ...`, and a key may take several lines."""

from __future__ import annotations

import itertools
import re
from collections.abc import Container
from functools import cache
from pathlib import Path

#: Scripts that put no space between words, so that a word may be found inside a longer run.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
#: Letters, with the combining marks of Latin, Hebrew, Arabic and Indic scripts, which `\w` leaves out.
_WORD = re.compile(
    r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0e3a\u0e47-\u0e4e])*"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")


@cache
def table(name: str) -> dict[str, tuple[str, ...]]:
    entries: dict[str, list[str]] = {}
    for line in (Path(__file__).parent / "data" / f"{name}.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("# "):
            key, _, listed = line.partition(": ")
            entries.setdefault(key, []).extend(listed.split(", "))
    return {key: tuple(listed) for key, listed in entries.items()}


@cache
def index(name: str) -> dict[str, str]:
    """Each word of a list with its key; the first key, if it has several."""
    return {word: key for key, listed in reversed(table(name).items()) for word in listed}


@cache
def terms(key: str, name: str = "words") -> frozenset[str]:
    return frozenset(table(name)[key])


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def phrase(text: str) -> str:
    """The text in the form that the lists use: its words in lower case."""
    return " ".join(words(text))


def is_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_UNSPACED.search(text))


def mentions(text: str, key: str, name: str = "words") -> bool:
    """Whether one of the key's words, or phrases of two words, is in the text."""
    listed, found = terms(key, name), words(text)
    if not listed.isdisjoint(found) or not listed.isdisjoint(map(" ".join, itertools.pairwise(found))):
        return True
    return is_unspaced(text) and any(term in text for term in _unspaced_terms(key, name))


@cache
def _unspaced_terms(key: str, name: str) -> list[str]:
    return [term for term in terms(key, name) if is_unspaced(term)]


def longest_at_start(text: str, listed: Container[str], limit: int = 16) -> str:
    """The longest listed term that the text starts with, as written there. It never ends inside a word."""
    for end in range(min(limit, len(text)), 0, -1):
        head = text[:end]
        if (head in listed or head.lower() in listed) and not _joined(head[-1], text[end : end + 1]):
            return head
    return ""


def longest_at_end(text: str, listed: Container[str], limit: int = 8) -> str:
    for start in range(max(0, len(text) - limit), len(text)):
        tail = text[start:]
        if (tail in listed or tail.lower() in listed) and not _joined(text[:start][-1:], tail[0]):
            return tail
    return ""


def _joined(left: str, right: str) -> bool:
    return left.isalpha() and right.isalpha() and not is_unspaced(left + right)
