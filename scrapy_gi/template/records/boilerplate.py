"""Where on its page a list stands, and what that says about it."""

from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import TEXT, Node

_LANDMARKS = (
    "nav, header, footer, aside, fieldset, [role=navigation], [role=banner], [role=contentinfo], [role=complementary]"
)


def is_in_boilerplate(record: Node) -> bool:
    return record.parent is not None and record.parent.element.closest(_LANDMARKS) is not None


def is_in_named_boilerplate(record: Node) -> bool:
    named = next((above for above in (record, *record.ancestors()) if is_named(above, "marks")), None)
    # An element that holds the page's heading is the page's frame, even if it is called `sidebar-left`.
    return named is not None and named.tag not in ("body", "main") and named.element.select_one("h1, main") is None


def is_above_heading(record: Node) -> bool:
    """Whether the page's one <h1> comes only after this record."""
    *_, document = record.page.element, *record.page.element.ancestors
    headings = document.select("h1")  # Only the document has an index of its tags.
    if len(headings) != 1:
        return False
    around = {headings[0], *headings[0].ancestors}
    branch = next(child for child in record.children if child.tag != TEXT) if record.tag == UNIT else record
    while branch.parent and branch.parent.element not in around:
        branch = branch.parent
    return branch.element not in around and any(node in around for node in branch.element.next_siblings)
