"""Changing a page's tables so that the nth cell of each row holds the nth column's value, and nothing else."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache
from itertools import compress

from turbohtml import Document, Element

from scrapy_gi.documents.grid import PlacedCell, cells_of, check_spanned, grid_of, header_rows_of, is_undisplayed
from scrapy_gi.documents.text import one_line

_HIDDEN = ":is([hidden], [style*=none i])"
_IRREGULAR = f":is([rowspan]:not([rowspan='1']), [colspan]:not([colspan='1'], :only-child, :empty), {_HIDDEN})"
_IRREGULAR_CELLS = (f"td{_IRREGULAR}", f"th{_IRREGULAR}")
#: What may be a footnote's mark or a sort key.
_ANNOTATIONS = ("sup", "a[href^='#']:not([href='#'])", f":is(td, th) > span:is([class*=sort i], {_HIDDEN})")
_SORT_KEY = re.compile("sort[-_]?(?:key|value)", re.IGNORECASE)
_FOOTNOTE_MARK = re.compile(r"\[[^\]]{1,20}\]|[*†‡§¶]+")
_SQUARED_UNIT = re.compile(r"(?<![a-z])(?:[ck]?m|ft)$")


def select_each(document: Document, selectors: tuple[str, ...]) -> list[Element]:
    """A selector that ends in one tag is answered from an index, while a list of them walks the whole tree."""
    return [element for selector in selectors for element in document.select(selector)]


def square_tables(document: Document) -> None:
    if document.select_one("table") is None:
        return
    notes = cache(lambda: _note_marks(document))
    is_innermost = cache(lambda table: table is not None and table.select_one("table") is None)
    marks = (each for each in select_each(document, _ANNOTATIONS) if is_innermost(each.closest("table")))
    for annotation in [each for each in marks if _is_annotation(each, notes) and not _fills_its_cell(each)]:
        annotation.extract()
    irregular = select_each(document, _IRREGULAR_CELLS)
    for group in dict.fromkeys(cell.closest("tbody, thead, tfoot") for cell in irregular):
        if group is not None and group.tag != "thead" and (table := group.closest("table")):
            _square(group, table)


def _is_annotation(element: Element, notes: Callable[[], set[str]]) -> bool:
    """Whether the element is a sort key or a footnote's mark."""
    if not 0 < len(mark := one_line(element.text)) <= 60:
        return False
    if element.tag == "span":
        is_key = _SORT_KEY.search(element.attr("class") or "") or is_undisplayed(element)
        return bool(is_key) and element.select_one("*") is None
    if _FOOTNOTE_MARK.fullmatch(mark):
        return True
    if element.tag == "a" or element.select_one(":scope > a[href*='#']"):
        return len(mark) <= 4 and (element.tag == "sup" or element.select_one("sup") is not None)
    # A bare <sup> may be an exponent or cents. It is a footnote's mark if some note starts with it.
    before = element.previous_sibling
    return mark in notes() and not (before and _SQUARED_UNIT.search(before.text))


def _fills_its_cell(element: Element) -> bool:
    cell = element.closest("td, th")
    return cell is not None and one_line(cell.text) == one_line(element.text)


def _note_marks(document: Document) -> set[str]:
    """The superscripts with which the page's notes open."""
    openers = (each for each in document.select("sup") if not any(node.text.strip() for node in each.previous_siblings))
    return {one_line(each.text) for each in openers if each.parent and len(each.parent.text) > 12}


def _square(group: Element, table: Element) -> None:
    header_rows = header_rows_of(table)
    rows = [row for row in group.select(":scope > tr") if row not in header_rows]
    written = [cells_of(row) for row in rows]
    displayed = _displayed_cells(written)
    header = grid_of([cells_of(row) for row in header_rows])
    squared = _squared_rows(displayed, header[-1] if header else [])
    check_spanned(sum(map(len, squared)) - sum(map(len, displayed)))
    for row, before, after in zip(rows, written, squared, strict=True):
        if before != after:
            own = set(before)
            cells = [Element("td") if cell is None else cell if cell in own else deepcopy(cell) for cell in after]
            for cell, source, following in zip(cells, after, [*after[1:], row], strict=True):
                if source is not None and following is None:
                    cell.attrs.pop("colspan", None)
            row.clear()
            row.extend(cells)
    if written != squared:
        for cell in (cell for row in rows for cell in row.select(":scope > [rowspan]") if cell.text.strip()):
            del cell.attrs["rowspan"]


def _displayed_cells(rows: list[list[Element]]) -> list[list[Element]]:
    """The rows without their hidden cells, which take no place. A column that is hidden in every row stays."""
    hidden = [{index for index, cell in enumerate(cells) if is_undisplayed(cell)} for cells in rows]
    in_data = [found for found, cells in zip(hidden, rows, strict=True) if len(cells) > 1 and cells[-1].tag == "td"]
    if len(in_data) < 3 or not any(hidden):
        return rows
    always = set.intersection(*in_data)
    return [
        [cell for index, cell in enumerate(cells) if index in always or index not in found]
        for found, cells in zip(hidden, rows, strict=True)
    ]


def _squared_rows(rows: list[list[Element]], header: list[PlacedCell]) -> list[Sequence[Element | None]]:
    """The cells that each row needs so that a value's position tells its column. None stands for an empty cell.

    A value that spans rows is repeated in each. A cell that spans columns is followed by an empty one for each
    further column, but only in a table of data: spans in a layout, or in a record of several rows, shift nothing.
    """
    grid = grid_of(rows)
    is_data = [sum([any(map(str.strip, placed.cell.stripped_strings)) for placed in row]) > 1 for row in grid]
    starts = Counter(placed.column for row in compress(grid, is_data) for placed in row)
    columns = {column for column, count in starts.items() if count > 0.6 * sum(is_data)}
    columns.update(placed.column for placed in header)

    def places(placed: PlacedCell, own: set[Element], has_columns: bool) -> list[Element | None]:
        column, width, cell = placed
        is_value = cell in own or (not cell.select_one("table") and 0 < len(one_line(cell.text)) <= 1000)
        first: list[Element | None] = [cell] if is_value else [None] * bool(header and has_columns)
        return first + [None] * has_columns * len(columns.intersection(range(column + 1, column + width)))

    squared: list[Sequence[Element | None]] = []
    for cells, row, has_columns in zip(rows, grid, is_data, strict=True):
        own = set(cells)
        # A row of one wide cell continues the record above it, or heads a group.
        stands_alone = len(own) <= 1 and all(placed.width > 1 for placed in row if placed.cell in own)
        squared.append(cells if stands_alone else [cell for each in row for cell in places(each, own, has_columns)])
    return squared
