"""The HTML table model: which cell stands in each place of a table, and which headers stand above it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from scrapy_gi.documents.text import HIDING_STYLE, one_line, text
from scrapy_gi.errors import PageRefused
from scrapy_gi.limits import MAX_SPANNED_CELLS

_MOST_HEADER_ROWS = 6


class PlacedCell(NamedTuple):
    column: int
    width: int
    cell: Element


def span(value: str | None) -> int:
    """The value of a `colspan` or `rowspan`. It may be 0, which for rows means all that remain."""
    found = re.match(r"\s*\+?([0-9]{1,9})", value) if value else None
    return min(int(found[1]), 65534) if found else 1


def is_undisplayed(element: Element) -> bool:
    return "hidden" in element.attrs or bool(HIDING_STYLE.search(element.attr("style") or ""))


def cells_of(row: Element) -> list[Element]:
    return [cell for cell in row if type(cell) is Element and cell.tag in ("td", "th")]


def grid_of(rows: list[list[Element]]) -> list[list[PlacedCell]]:
    """For each row of a row group, its own cells and those that reach down into it, from left to right."""
    grid, spanned = [], 0
    #: Each cell that spans rows, with the number of the last row that it reaches.
    reaching: list[tuple[PlacedCell, int]] = []
    for number, cells in enumerate(rows):
        reaching = sorted((each for each in reaching if each[1] >= number), key=lambda each: each[0].column)
        check_spanned(spanned := spanned + len(reaching))
        above, row, column = [placed for placed, _ in reversed(reaching)], [], 0
        for cell in cells:
            while above and above[-1].column <= column:
                row.append(above.pop())
                column = max(column, row[-1].column + row[-1].width)
            row.append(PlacedCell(column, min(span(cell.attr("colspan")) or 1, 1000), cell))
            column += row[-1].width
            if (height := span(cell.attr("rowspan")) or len(rows)) > 1:
                reaching.append((row[-1], number + height - 1))
        grid.append(row + above[::-1])
    return grid


def check_spanned(places: int) -> None:
    if places > MAX_SPANNED_CELLS:
        raise PageRefused(f"a table's cells span over {MAX_SPANNED_CELLS:,} places")


def header_rows_of(table: Element) -> list[Element]:
    """The rows of the table's <thead>, or else its first rows that hold only header cells."""
    groups = [child for child in table if type(child) is Element]
    if rows := [row for group in groups if group.tag == "thead" for row in _rows_in(group)]:
        return rows
    for row in islice((row for group in groups if group.tag == "tbody" for row in _rows_in(group)), _MOST_HEADER_ROWS):
        cells = cells_of(row)
        if any(cell.tag == "td" and cell.text.strip() for cell in cells) and (rows or len(cells) > 1):
            break
        if len(cells) > 1 and any(cell.tag == "th" for cell in cells):
            rows.append(row)
    return rows


def _rows_in(group: Element) -> Iterator[Element]:
    return (row for row in group if type(row) is Element and row.tag == "tr")


def is_under_header(row: Element) -> bool:
    """Whether the element is a row of a table that marks up a header for each of its columns."""
    table = row.closest("table") if row.tag == "tr" else None
    headers = header_rows_of(table) if table else []
    return bool(headers) and row not in headers and len(grid_of(list(map(cells_of, headers)))[-1]) > 1


def column_header(cell: Element, header_rows: list[Element]) -> str:
    """The words of the header cells above this cell, from the top down, as in `Staff Nurses`."""
    row, table = cell.parent, cell.closest("table")
    if table is None or not isinstance(row, Element) or row in header_rows:
        return ""
    ids = (cell.attr("headers") or "").split()
    headers = table.select("th[id]") if ids else []
    named = [each for each in headers if each.attr("id") in ids and each.parent is not row]
    return " ".join(dict.fromkeys(filter(None, map(_wording, named or _above(cell, row, header_rows)))))


def _above(cell: Element, row: Element, header_rows: list[Element]) -> list[Element]:
    cells, headers = cells_of(row), [cells_of(each) for each in header_rows]
    if not headers or len(cells) != len(headers[-1]):
        cells, *headers = ([each for each in found if not is_undisplayed(each)] for found in (cells, *headers))
    if cell not in cells:
        return []
    column = sum(span(before.attr("colspan")) or 1 for before in cells[: cells.index(cell)])
    # A cell that has its row to itself is the table's title.
    placed = (each for found in grid_of(headers) if len(found) > 1 for each in found)
    return [header for start, width, header in placed if start <= column < start + width]


def _wording(header: Element) -> str:
    titled = header if header.attr("title") else header.select_one("[title], [alt]")
    return text(header) or one_line((titled and (titled.attr("title") or titled.attr("alt"))) or "")
