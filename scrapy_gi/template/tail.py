"""The end of a site's pages, after the records, which extraction need not parse.

Where the tail starts is a guess from the sample. That it holds no record is checked on every page: the class or id that
each record lies within doesn't occur in the tail, and no element that has it is still open where the tail starts.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from turbohtml import Document, Element

from scrapy_gi.template.plan import Plan, Slot

#: Takes the tail's place. The parser leaves a template where it is written, even between a table's rows.
_STAND_IN = b"<template data-gi-tail>"
_CONDITION = re.compile(r"[(\[]")
_MARK = re.compile(r"(?<!\\)[.#][\w-]+(?![^ .#:])", re.ASCII)
_LOOKS_ASIDE = re.compile(r"[,+~]|last-|only-")
#: After `=`, an opening quote, a space, or the `;` that ends a space's character reference.
_AS_A_WORD = rb"""NAME(?:(?<=[\s=;]NAME)|(?<=[\s=]["']NAME))(?![\w-])"""
_STARTS_TRIED = 20
_LONGEST_START = 200
_SHORTEST = 3000  # bytes; a shorter tail is not worth the check


@dataclass(frozen=True)
class Tail:
    #: A class or id, as CSS, that each record has or lies within.
    mark: str
    #: An attribute of the tail's first element, as the pages write it.
    start: str
    #: How many bytes from a page's end to look for it.
    reach: int

    def cut_from(self, page: bytes) -> bytes | None:
        """The page without its tail. None if it has none, or if a record may start there."""
        found = page.find(self.start.encode(errors="replace"), -self.reach)
        if found < 0 or (end := page.rfind(b"<", 0, found)) < 0 or _names(page, end, self.mark[1:].encode()):
            return None
        return page[:end] + _STAND_IN

    def came_after_records(self, document: Document) -> bool:
        """Whether the cut that gave this document left every record whole."""
        end = document.select_one("template[data-gi-tail]")
        return end is not None and end.closest(self.mark) is None and next(end.following, None) is None


def _names(page: bytes, start: int, name: bytes) -> bool:
    """Whether the name stands, from there on, as a word of an attribute does. Scripts and styles mention it too."""
    first = page.find(name, start)  # much faster than the pattern
    return first >= 0 and bool(re.compile(_AS_A_WORD.replace(b"NAME", name)).search(page, first))


def marks_of(plan: Plan) -> list[str]:
    """The classes and ids, innermost first, that each record has or lies within. None if the plan reads past them."""
    if plan.unit or plan.scope or _LOOKS_ASIDE.search(plan.anchor) or any(map(_may_look_ahead, plan.slots)):
        return []
    return _MARK.findall(_CONDITION.split(plan.anchor)[0])[::-1]


def _may_look_ahead(slot: Slot) -> bool:
    moves = [step.css for step in slot.path]
    is_users = slot.reader in ("selector", "matches")
    return is_users or ".." in moves or moves[:1] == ["+"] or bool(_LOOKS_ASIDE.search(slot.heading))


def tail_of(plan: Plan, pages: Sequence[bytes], document: Document) -> Tail | None:
    """`document` is the first page's."""
    for mark in marks_of(plan):
        # A name that is written with character references would not be noticed in a tail.
        if mark[1:].encode() in pages[0] and (start := _first_after(mark, pages, document)):
            ends = [page[page.find(start.encode()) :] for page in pages]
            length = max(map(len, ends))
            tail = Tail(mark, start, reach=length + length // 2)
            has_base = any(b"<base" in end.lower() for end in ends)  # it holds for the links before it too
            if length >= _SHORTEST and not has_base and all(map(tail.cut_from, pages)):
                return tail
    return None


def _first_after(mark: str, pages: Sequence[bytes], document: Document) -> str | None:
    """The first id or class after the marked elements that every page has once."""
    following = (node for last in document.select(mark)[-1:] for node in last.following)
    outside = (node for node in following if type(node) is Element and node.closest(mark) is None)
    written = (f'{name}="{value}"' for node in outside for name in ("id", "class") if (value := node.attr(name)))
    tried = (start[:_LONGEST_START] for start in islice(written, _STARTS_TRIED))
    return next((start for start in tried if all(page.count(start.encode()) == 1 for page in pages)), None)
