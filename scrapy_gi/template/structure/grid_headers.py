"""The header row of a table that is built of other elements than <table>, as forums and many applications have."""

from collections.abc import Iterator
from itertools import islice

from scrapy_gi.template.tree import TEXT, Node

_LEAST_COLUMNS = 3
_LONGEST_HEADER = 40
#: How far above the first row the header's box may be.
_LEVELS = 5


def header_over(cell: Node, first_row: Node) -> str:
    """The text in the cell's column of the row that heads the records, or "" if none does."""
    cells = _cells(cell.parent or cell)
    if cell in cells and _LEAST_COLUMNS <= len(cells) == len(_cells(first_row)):
        for headers in map(_cells, _rows_before(first_row)):
            if len(headers) == len(cells) and _are_headers(headers, cells):
                return headers[cells.index(cell)].text
    return ""


def _cells(row: Node) -> list[Node]:
    return [child for child in row.children if child.tag != TEXT]


def _rows_before(row: Node) -> Iterator[Node]:
    """What stands just before the row, or before a box that the row opens, less the elements that only wrap it."""
    for node in islice((row, *row.ancestors()), _LEVELS):
        if node not in (siblings := node.parent.children if node.parent else []):
            return  # It is the page, or a record that was put together from several siblings.
        before = next((each for each in reversed(siblings[: siblings.index(node)]) if each.size), None)
        while before:
            yield before
            before = next((child for child in before.children if child.size == before.size), None)


def _are_headers(headers: list[Node], cells: list[Node]) -> bool:
    """Whether they are different words, each styled like its column. Tabs and buttons are styled like each other."""
    texts = [each.text for each in headers if each.size]
    if len(set(texts)) < max(len(texts), _LEAST_COLUMNS) or any(len(text) > _LONGEST_HEADER for text in texts):
        return False
    if any(map(str.isdigit, "".join(texts))):
        return False
    are_marked = all('[role="columnheader"]' in each.marks for each in headers)
    alike = sum(not set(header.marks).isdisjoint(cell.marks) for header, cell in zip(headers, cells, strict=True))
    return are_marked or 2 * alike > len(cells)
