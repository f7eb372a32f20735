"""The part of a page that is searched for its pager: all but the inside of its list."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from turbohtml import Document, Element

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
        holders = {holder for parent in parents for holder in (parent, *parent.ancestors)}

        def parts_of(holder: Document | Element) -> Iterator[Element]:
            for child in holder:
                if type(child) is Element and child not in skipped:
                    yield from parts_of(child) if child in holders else [child]

        return list(parts_of(self.document))

    def select(self, css: str) -> list[Element]:
        if not self._skipped:
            return self.document.select(css)  # Only the document has an index of its tags.
        return [each for part in self.parts for each in [part] * part.matches(css) + part.select(css)]
