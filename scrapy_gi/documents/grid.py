"""The HTML table model: which cell stands in each place of a table, and what in a cell is not its value.

These functions work on the elements of any parser that has XPath, so exported spiders carry a copy of them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from scrapy_gi.documents.text import HIDING_STYLE

_MAY_ANNOTATE = (
    ".//sup | .//a[starts-with(@href, '#')] | .//*[self::td or self::th]/span[@style or @hidden or @class][not(*)]"
)
_SQUARED_UNIT = re.compile(r"(?<![a-z])(?:[ck]?m|ft)$")
#: Reads an attribute of an element.
Getter = Callable[[Any, str], str | None]
#: A cell's first column, its width, and the cell.
Placed = tuple[int, int, Any]


def span(value: str | None) -> int:
    """The value of a `colspan` or `rowspan`. It may be 0, which for rows means all that remain."""
    found = re.match(r"\s*\+?([0-9]{1,9})", value) if value else None
    return min(int(found[1]), 65534) if found else 1


def is_undisplayed(element: Any, get: Getter) -> bool:
    return get(element, "hidden") is not None or bool(HIDING_STYLE.search(get(element, "style") or ""))


def placed_cells(rows: list[list[Any]], get: Getter) -> Iterator[list[Placed]]:
    """For each row of a row group, its own cells and those that reach down into it, from left to right."""
    reaching: list[tuple[Placed, int]] = []
    for number, cells in enumerate(rows):
        reaching = sorted((each for each in reaching if each[1] >= number), key=lambda each: each[0][0])
        above, row, column = [placed for placed, _ in reversed(reaching)], [], 0
        for cell in cells:
            while above and above[-1][0] <= column:
                row.append(above.pop())
                column = max(column, row[-1][0] + row[-1][1])
            row.append((column, min(span(get(cell, "colspan")) or 1, 1000), cell))
            column += row[-1][1]
            if (height := span(get(cell, "rowspan")) or len(rows)) > 1:
                reaching.append((row[-1], number + height - 1))
        yield row + above[::-1]


def displayed_cells(rows: list[list[Any]], get: Getter) -> list[list[Any]]:
    """The rows without their hidden cells, which take no place. A column that is hidden in every row stays."""
    hidden = [{index for index, cell in enumerate(cells) if is_undisplayed(cell, get)} for cells in rows]
    in_data_rows = [
        found for found, cells in zip(hidden, rows, strict=True) if len(cells) > 1 and cells[-1].tag == "td"
    ]
    if len(in_data_rows) < 3 or not any(hidden):
        return rows
    always = set.intersection(*in_data_rows)
    return [
        [cell for index, cell in enumerate(cells) if index in always or index not in found]
        for found, cells in zip(hidden, rows, strict=True)
    ]


def squared_rows(rows: list[list[Any]], grid: list[list[Placed]], header: list[Placed]) -> list[list[Any]]:
    """The cells that each row needs so that a value's position tells its column. None stands for an empty cell.

    A value that spans rows is repeated in each. A cell that spans columns is followed by an empty one for each
    further column, but only in a table of data: spans in a layout, or in a record of several rows, shift nothing.
    """
    lengths = {cell: cell.xpath("string-length(normalize-space())") for cells in rows for cell in cells}
    is_data = [sum(lengths[cell] > 0 for _, _, cell in row) > 1 for row in grid]
    starts = Counter(column for row, counts in zip(grid, is_data, strict=True) if counts for column, _, _ in row)
    columns = {column for column, count in starts.items() if count > 0.6 * sum(is_data)}
    columns.update(column for column, _, _ in header)

    def places(placed: Placed, own: set[Any], has_columns: bool) -> list[Any]:
        column, width, cell = placed
        is_value = cell in own or (0 < lengths[cell] <= 1000 and not cell.xpath(".//table"))
        first = [cell] if is_value else [None] * bool(header and has_columns)
        return first + [None] * has_columns * len(columns.intersection(range(column + 1, column + width)))

    squared = []
    for cells, row, has_columns in zip(rows, grid, is_data, strict=True):
        own = set(cells)
        squared.append(cells if stands_alone(own, row) else [c for each in row for c in places(each, own, has_columns)])
    return squared


def stands_alone(own: set[Any], row: list[Placed]) -> bool:
    """A row of one wide cell continues the record above it, or heads a group."""
    return len(own) <= 1 and all(width > 1 for _, width, cell in row if cell in own)


def header_rows_of(table: Any) -> list[Any]:
    """The rows of the table's <thead>, or else its first rows that hold only header cells."""
    rows: list[Any] = table.xpath("thead/tr")
    for row in () if rows else table.xpath("(tr | tbody/tr)[position() <= 6]"):
        if row.xpath("td[normalize-space()]") and (rows or row.xpath("count(*) > 1")):
            break
        if row.xpath("count(th) > 1 or (th and td)"):
            rows.append(row)
    return rows


def cell_annotations(tables: list[Any], get: Getter) -> list[Any]:
    """The sort keys and footnote marks that stand beside the values in the cells of a page's tables."""

    @cache
    def notes() -> set[str]:
        openers = tables[0].xpath("//sup[not(preceding-sibling::node()[normalize-space()])][string-length(..) > 12]")
        return {each.xpath("normalize-space()") for each in openers}

    def is_annotation(element: Any, mark: str) -> bool:
        if element.tag == "span":
            return bool(re.search("(?i)sort[-_]?(key|value)", get(element, "class") or "")) or is_undisplayed(
                element, get
            )
        if re.fullmatch(r"\[[^\]]{1,20}\]|[*†‡§¶]+", mark):
            return True
        if element.tag == "a" or element.xpath("a[contains(@href, '#')]"):
            return len(mark) <= 4 and bool(element.xpath("descendant-or-self::sup"))
        # A bare <sup> may be an exponent or cents. It is a footnote's mark if some note starts with it.
        return mark in notes() and not _SQUARED_UNIT.search(element.xpath("string(preceding-sibling::node()[1])"))

    marks = ((each, each.xpath("normalize-space()")) for table in tables for each in table.xpath(_MAY_ANNOTATE))
    return [
        element
        for element, mark in marks
        if 0 < len(mark) <= 60
        and is_annotation(element, mark)
        and element.xpath("normalize-space(ancestor::*[self::td or self::th][1])") != mark
    ]
