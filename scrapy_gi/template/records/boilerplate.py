"""Where on its page a list stands, and what that says about it."""

import re

from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.wordlists import terms

_LANDMARKS = (
    "nav, header, footer, aside, fieldset, [role=navigation], [role=banner], [role=contentinfo], [role=complementary]"
)
_WORD = re.compile(r"[A-Z]?[a-z]+")
_QUALIFIERS = frozenset(["has", "no", "with", "without"])


def is_in_boilerplate(record: Node) -> bool:
    return record.parent is not None and record.parent.element.closest(_LANDMARKS) is not None


def is_in_named_boilerplate(record: Node) -> bool:
    for above in (record, *record.ancestors()):
        for mark in above.marks:
            words = {word.lower() for word in _WORD.findall(mark)}
            if not words.isdisjoint(terms("marks", "boilerplate")) and words.isdisjoint(_QUALIFIERS):
                # What holds the page's heading is its frame, whatever it is called: `sidebar-left`.
                return above.tag not in ("body", "main") and above.element.select_one("h1, main") is None
    return False


def is_above_heading(record: Node) -> bool:
    """Whether the page's one <h1> comes only after this record."""
    headings = record.page.element.select("h1")
    if len(headings) != 1:
        return False
    around = {headings[0], *headings[0].ancestors}
    branch = next(child for child in record.children if child.tag != TEXT) if record.tag == UNIT else record
    while branch.parent and branch.parent.element not in around:
        branch = branch.parent
    return branch.element not in around and any(node in around for node in branch.element.next_siblings)
