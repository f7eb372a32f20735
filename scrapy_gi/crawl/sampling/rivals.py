"""Noticing another list beside a template's records.

A sample may have been an empty search, whose best list was a strip of suggestions. So a later page that shows a list
which the sample lacked is learned from again, and the stronger list wins.
"""

from collections import Counter
from collections.abc import Sequence
from typing import cast

from turbohtml import Document, Element, Node, XPath

from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.signature import Signature, repeated, signature_of
from scrapy_gi.wrapper.wrapper import Alternative, Reading, Wrapper

#: A new list is worth a learning run if it has this many characters. Against a wrapper that is not provisional, it
#: also needs this share of the records' own text, so that a few more filters or page numbers don't count.
_LEAST_CHARACTERS = 30
_LEAST_SHARE = 0.25
#: Such a list has at least this many elements, so smaller changes in a page's size are ignored.
_LEAST_ELEMENTS = 16
#: A second list is named in the summary if it has this support, and this many records.
_WORTH_NAMING = 0.5
_LEAST_RECORDS = 3
#: The share of its records that a list must have in common with another to be the same list.
_SAME_LIST = 0.8
_COUNT_ELEMENTS = XPath("count(descendant::*)")


def lists_beside(page: Page, reading: Reading) -> Signature:
    """The page's repeated text outside its records."""
    if not _is_list_in_markup(reading):
        return repeated(page.signature)
    return repeated(signature_of(reading.document, without=set(reading.nodes)))


def is_embedded(reading: Reading) -> bool:
    return bool(reading.wrapper.data and reading.wrapper.data.embedded)


def _is_list_in_markup(reading: Reading) -> bool:
    """If the records are embedded data, or the page as a whole, then all its lists stand beside them."""
    return reading.wrapper.kind == "list" and not is_embedded(reading)


def script_characters(page: Page) -> int:
    return sum(len(script.text) for script in page.document.select("script"))


def size_beside(page: Page, reading: Reading, *, is_provisional: bool) -> int:
    """A number that changes when a list is added beside the records, and costs a fiftieth of a signature."""
    document, nodes = (reading.document, reading.nodes) if _is_list_in_markup(reading) else (page.document, [])
    elements = _elements(document) - sum(map(_elements, nodes)) - len(nodes)
    return elements if is_provisional else elements - elements % _LEAST_ELEMENTS


def _elements(node: Document | Element) -> int:
    return int(cast("float", _COUNT_ELEMENTS(node)))


def new_characters(lists: Signature, known: Signature) -> int:
    """How much of the lists' text stands in places that are not known, or that now repeat over twice as often."""
    return sum(
        mark.characters for place, mark in lists.items() if place not in known or mark.times > 2 * known[place].times
    )


def least_rival(reading: Reading, *, is_provisional: bool) -> float:
    """How many characters a new list needs to be worth a learning run."""
    if is_provisional or is_embedded(reading):
        return _LEAST_CHARACTERS
    own = sum(len(text) for node in reading.nodes for text in node.stripped_strings)
    return max(_LEAST_CHARACTERS, _LEAST_SHARE * own)


def are_one_list(one: Reading, other: Reading) -> bool:
    """Whether most of `one`'s records are records of `other` too, one for one.

    Records are compared by their texts, as two wrappers may start them at different elements. Embedded data
    may have more records than the page shows, so it is never the same list as one that is found in the markup later.
    """
    if one.wrapper.kind != other.wrapper.kind or (is_embedded(one) and not is_embedded(other)):
        return False
    ours, theirs = _record_by_text(one.nodes), _record_by_text(other.nodes)
    shared = ours.keys() & theirs.keys()
    fewer, more = sorted(len({records[text] for text in shared}) for records in (ours, theirs))
    return not ours or (fewer >= _SAME_LIST * len(set(ours.values())) and more <= 1.5 * fewer)


def _record_by_text(nodes: Sequence[Element]) -> dict[str, int]:
    """For each text that only one of the records has, that record's position."""
    texts = [set(node.stripped_strings) for node in nodes]
    counts = Counter(text for each in texts for text in each)
    return {text: position for position, each in enumerate(texts) for text in each if counts[text] == 1}


def second_lists(page: Page, wrapper: Wrapper) -> list[Alternative]:
    """The wrapper's alternatives that are substantial lists on this page. Of nested ones, only the first counts."""
    if wrapper.data:  # Its alternatives are paths into the data, which the page's tree doesn't show.
        return [
            each for each in wrapper.alternatives if each.support >= _WORTH_NAMING and each.records >= _LEAST_RECORDS
        ]
    found = []
    taken: set[Node] = set()
    for alternative in wrapper.alternatives if wrapper.kind == "list" else ():
        nodes = page.document.select(alternative.scope) if alternative.support >= _WORTH_NAMING else []
        if len(nodes) >= _LEAST_RECORDS and taken.isdisjoint(inside := {nodes[0], *nodes[0].descendants}):
            found.append(alternative)
            taken |= inside
    return found
