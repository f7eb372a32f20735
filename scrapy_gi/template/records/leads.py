"""Lead items: the first one or two records of a list, shown larger and with markup of their own.

They don't look like the other records, so they are known by where they stand and by where their title leads.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import TEXT, Node

_MOST_LEADS = 3
#: With fewer records than this to each lead item, the two are more likely a short list and a strip below it.
_RECORDS_A_LEAD = 4
#: How many elements up from the list, and how many siblings back, a lead item may stand.
_LEVELS, _SIBLINGS = 4, 3
_LARGEST = 1500  # in nodes
#: A lead item holds at least this share of what an ordinary record does.
_LEAST_WEIGHT = 0.6
_USUAL = 0.8
_TITLES = "h1, h2, h3, h4"
_ADDRESS = re.compile(r"((?:\w+:)?//[^/?#]*)?([^?#]*)(?:\?([^=#]*))?")
_DIGIT = re.compile(r"\d")


def lead_items(records: list[Node]) -> list[Node]:
    """The lead items of all the pages."""
    if len(records) < _RECORDS_A_LEAD:
        return []
    sample = records[:: len(records) // 20 + 1]
    counts = Counter(pattern for record in sample if (pattern := _pattern(_title_link(record))))
    pattern = next((each for each, count in counts.most_common(1) if count >= _USUAL * len(sample)), None)
    if pattern is None:
        return []
    has_numbers = sum(map(_has_number, sample)) >= _USUAL * len(sample)
    firsts = {record.page: record for record in reversed(records)}
    members = set(records)
    found = []
    for first in firsts.values():
        leads = [lead for block in _blocks_before(first, members) for lead in _items_in(block, pattern, first)]
        on_page = [record for record in records if record.page is first.page]
        if 0 < len(leads) <= min(_MOST_LEADS, len(on_page) / _RECORDS_A_LEAD):
            listed = {link for record in on_page for link in _links(record)}
            found += [
                lead for lead in leads if _title_link(lead) not in listed and (_has_number(lead) or not has_numbers)
            ]
    return found


def _blocks_before(record: Node, members: set[Node]) -> Iterator[Node]:
    """What stands just before the record, or before an element that opens with it."""
    room = _SIBLINGS
    for node in islice((record, *record.ancestors()), _LEVELS):
        siblings = node.parent.children if node.parent else [node]
        for block in reversed(siblings[: siblings.index(node)]):
            if block.size and block.tag != TEXT:
                if not room or block in members:
                    return
                room -= 1
                yield block


def _items_in(block: Node, pattern: tuple[str, ...], like: Node) -> list[Node]:
    """The elements that each have one title, which leads to an address of the records' pattern."""
    titles = set() if _is_aside(block) else _linked_titles(block)
    if not any(_pattern(href) == pattern for href in titles):
        return []
    children = [child for child in block.children if child.weight]
    is_frame = len(children) == 1 and (block.tag, block.marks) != (like.tag, like.marks)
    if len(titles) > 1 or is_frame:
        return [item for child in children for item in _items_in(child, pattern, like)]
    return [block] if len(block.texts()) > 1 and block.weight >= _LEAST_WEIGHT * like.weight else []


def _is_aside(block: Node) -> bool:
    is_named_so = is_named(block, "suggestion marks") or is_named(block, "aside marks")
    return is_named_so or block.tag in ("nav", "header") or block.hidden or block.extent > _LARGEST


def _linked_titles(block: Node) -> set[str]:
    links = (node for node in block.walk() if node.tag == "a" and node.size)
    return {node.element.attr("href") or "" for node in links if node.first_text().element.closest(_TITLES)}


def _links(record: Node) -> Iterator[str]:
    return (node.element.attr("href") or "" for node in record.walk() if node.tag == "a")


def _title_link(record: Node) -> str:
    """The link in the record's heading, or else the one with most text."""
    links = [node for node in islice(record.walk(), 200) if node.tag == "a" and node.size]
    title = max(links, key=lambda a: (a.first_text().element.closest(_TITLES) is not None, a.size), default=None)
    return (title and title.element.attr("href")) or ""


def _pattern(href: str) -> tuple[str, ...] | None:
    """What the addresses of like items have in common: the host, the first folder, the depth and the parameter."""
    parts = _ADDRESS.match(href)
    if not href or href.startswith("#") or parts is None:
        return None
    folders = parts[2].strip("/").split("/")[:-1]
    return parts[1] or "", _DIGIT.sub("0", "".join(folders[:1])), str(len(folders)), parts[3] or ""


def _has_number(record: Node) -> bool:
    return _DIGIT.search(record.text) is not None
