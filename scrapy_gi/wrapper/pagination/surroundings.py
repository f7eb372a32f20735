"""The part of a page that is searched for its pager: all but the inside of its list."""

from collections.abc import Sequence
from functools import cached_property

from turbohtml import Document, Element, Node

#: Fewer records than this might be a page's sections, of which any can hold the pager.
_LEAST_RECORDS = 8


class Surroundings:
    """The first and the last record are searched too, since a missing end tag can put the pager inside one."""

    def __init__(self, document: Document, records: Sequence[Element] = ()) -> None:
        self.document = document
        self._skipped = records[1:-1] if len(records) >= _LEAST_RECORDS else ()

    @cached_property
    def parts(self) -> list[Element]:
        """The largest elements that hold none of the skipped records, in the order of the page."""
        skipped = set(self._skipped)
        parents = filter(None, {record.parent for record in skipped})
        holders = {self.document, *(holder for parent in parents for holder in (parent, *parent.ancestors))}
        parts, stack = [], list[Node]([self.document])
        while stack:
            if (node := stack.pop()) in holders:
                stack += reversed(node.children)
            elif type(node) is Element and node not in skipped:
                parts.append(node)
        return parts

    def select(self, css: str) -> list[Element]:
        if not self._skipped:
            return self.document.select(css)  # Only the document has an index of its tags.
        return [each for part in self.parts for each in [part] * part.matches(css) + part.select(css)]
