"""The HTML table model: which cell stands in each place of a table, and what in a cell is not its value.

These functions work on the elements of any parser that has XPath, so exported spiders carry a copy of them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from scrapy_gi.documents.text import HIDING_STYLE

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
    squared = []
    for cells, row, has_columns in zip(rows, grid, is_data, strict=True):
        own: set[Any] = set(cells)
        needed: list[Any] = []
        # A row of one wide cell continues the record above it, or heads a group.
        stands_alone = not cells or (len(cells) == 1 and any(width > 1 for _, width, cell in row if cell in own))
        for column, width, cell in () if stands_alone else row:
            if cell in own or (0 < lengths[cell] <= 1000 and not cell.xpath(".//table")):
                needed.append(cell)
            elif header and has_columns:
                needed.append(None)
            if has_columns and width > 1:
                needed += [None] * len(columns.intersection(range(column + 1, column + width)))
        squared.append(cells if stands_alone else needed)
    return squared


def header_rows_of(table: Any) -> list[Any]:
    """The rows of the table's <thead>, or else its first rows that hold only header cells."""
    rows: list[Any] = table.xpath("thead/tr")
    for row in () if rows else table.xpath("(tr | tbody/tr)[position() <= 6]"):
        if row.xpath("td[normalize-space()]") and (rows or row.xpath("count(*) > 1")):
            break
        if row.xpath("count(th) > 1 or (th and td)"):
            rows.append(row)
    return rows


def cell_annotations(table: Any, get: Getter) -> list[Any]:
    """The sort keys and footnote marks that stand beside the values in a table's cells."""
    found, notes = [], None
    for element in table.xpath(
        ".//sup | .//a[starts-with(@href, '#')] | .//*[self::td or self::th]/span[@style or @hidden or @class][not(*)]"
    ):
        mark = element.xpath("normalize-space()")
        if not 0 < len(mark) <= 60:
            continue
        if element.tag == "span":
            is_key = re.search(r"(?i)sort[-_]?(key|value)", get(element, "class") or "")
            is_annotation = bool(is_key) or is_undisplayed(element, get)
        elif re.fullmatch(r"\[[^\]]{1,20}\]|[*†‡§¶]+", mark):
            is_annotation = True
        elif element.tag == "a" or element.xpath("a[contains(@href, '#')]"):
            is_annotation = len(mark) <= 4 and bool(element.xpath("descendant-or-self::sup"))
        else:
            # A bare <sup> may be an exponent or cents. It is a footnote's mark if some note starts with it.
            if notes is None:
                openers = table.xpath("//sup[not(preceding-sibling::node()[normalize-space()])]")
                notes = {each.xpath("normalize-space()") for each in openers if each.xpath("string-length(..) > 12")}
            is_annotation = mark in notes and not re.search(r"\b[ck]?m$|\bft$", _text_before(element))
        if is_annotation and element.xpath("normalize-space(ancestor::*[self::td or self::th][1])") != mark:
            found.append(element)
    return found


def _text_before(element: Any) -> str:
    return str(element.xpath("normalize-space(preceding-sibling::node()[1])"))
