"""Running a domain rule as a slot: a record becomes a chunk of text, in which the rule finds its value."""

from functools import lru_cache

import msgspec
from turbohtml import Element, Text

from scrapy_gi.documents.pictures import image
from scrapy_gi.documents.text import UNSEEN
from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.plan import Slot
from scrapy_gi.fields.rules import Chunk, Rule, values_of


def slot_of(rule: Rule) -> Slot:
    return Slot(0, (), "rule", msgspec.json.encode(rule).decode())


@lru_cache(maxsize=1024)
def rule_of(data: str) -> Rule:
    """The rule that a slot's `name` holds. Raises ValueError if it is corrupt."""
    try:
        return msgspec.json.decode(data, type=Rule)
    except msgspec.MsgspecError as error:
        raise ValueError(f"a rule is malformed: {error}") from None


def rule_values(data: str, chunks: list[Chunk]) -> list[str | None]:
    # An empty element is no record, so it must not get a boolean's "no".
    values = values_of(rule_of(data), chunks)
    return [value if chunk.text or chunk.links else None for value, chunk in zip(values, chunks, strict=True)]


def chunk_of(record: Element | None, base: Base, left_out: str) -> Chunk:
    """The record, without the matches of the CSS `left_out`."""
    if record is None:
        return Chunk(())
    parts = record.select(left_out) if left_out else ()
    skipped = {each for part in parts for each in part.iter_elements(include_self=True)}
    linked = (each for each in record.iter_elements(("a", "img"), include_self=True) if each not in skipped)
    urls = (image(each, base) if each.tag == "img" else base.absolute(each.attr("href")) for each in linked)
    return Chunk(_pieces(record, skipped), filter(None, urls))


def _pieces(record: Element, skipped: set[Element]) -> list[str]:
    """The paper's `text` symbols: the texts between tags, in page order. A comment doesn't part them."""
    pieces = [""]
    stack = [iter(record)]
    while stack:
        for node in stack[-1]:
            if type(node) is Text:
                pieces[-1] += node.data
            elif type(node) is Element and node.tag not in UNSEEN and node not in skipped:
                stack.append(iter(node))
                break
        else:
            stack.pop()
        pieces.append("")
    return pieces
