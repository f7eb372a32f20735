"""Tables as grids: rows made to agree on their columns, and the header of each column."""

from copy import deepcopy

from turbohtml import Document, Element

from scrapy_gi.documents.grid import (
    Placed,
    cell_annotations,
    displayed_cells,
    header_rows_of,
    is_undisplayed,
    placed_cells,
    span,
    squared_rows,
)
from scrapy_gi.documents.text import one_line, text
from scrapy_gi.errors import PageRefused
from scrapy_gi.limits import MAX_SPANNED_CELLS

_HIDDEN = ":is([hidden], [style*=none i])"
_IRREGULAR = f":is([rowspan]:not([rowspan='1']), [colspan]:not([colspan='1'], :only-child, :empty), {_HIDDEN})"
_IRREGULAR_CELLS = (f"td{_IRREGULAR}", f"th{_IRREGULAR}")
_ANNOTATIONS = ("sup", "a[href^='#']:not([href='#'])", f":is(td, th) > span:is([class*=sort i], {_HIDDEN})")


def select_each(document: Document, selectors: tuple[str, ...]) -> list[Element]:
    """A selector that ends in one tag is answered from an index, while a list of them walks the whole tree."""
    return [element for selector in selectors for element in document.select(selector)]


def square_tables(document: Document) -> None:
    """Changes the tables so that the nth cell of each row holds the nth column's value, and nothing else."""
    if document.select_one("table") is None:
        return
    annotated = dict.fromkeys(each.closest("table") for each in select_each(document, _ANNOTATIONS))
    for annotation in cell_annotations(
        [each for each in annotated if each and not each.select_one("table")], Element.attr
    ):
        annotation.extract()
    irregular = select_each(document, _IRREGULAR_CELLS)
    for group in dict.fromkeys(cell.closest("tbody, thead, tfoot") for cell in irregular):
        if group is not None and group.tag != "thead" and (table := group.closest("table")):
            _square(group, table)


def _square(group: Element, table: Element) -> None:
    header_rows = header_rows_of(table)
    rows = [row for row in group.select(":scope > tr") if row not in header_rows]
    written = [cells_of(row) for row in rows]
    displayed = displayed_cells(written, Element.attr)
    header = _grid([cells_of(row) for row in header_rows])
    squared = squared_rows(displayed, _grid(displayed), header[-1] if header else [])
    _check_size(sum(map(len, squared)) - sum(map(len, displayed)))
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


def _grid(rows: list[list[Element]]) -> list[list[Placed]]:
    grid, spanned = [], 0
    for cells, row in zip(rows, placed_cells(rows, Element.attr), strict=True):
        grid.append(row)
        _check_size(spanned := spanned + len(row) - len(cells))
    return grid


def _check_size(spanned: int) -> None:
    if spanned > MAX_SPANNED_CELLS:
        raise PageRefused(f"a table's cells span over {MAX_SPANNED_CELLS:,} places")


def cells_of(row: Element) -> list[Element]:
    return [cell for cell in row if type(cell) is Element and cell.tag in ("td", "th")]


def is_under_header(row: Element) -> bool:
    """Whether the element is a row of a table that marks up a header for each of its columns."""
    table = row.closest("table") if row.tag == "tr" else None
    headers = header_rows_of(table) if table else []
    return bool(headers) and row not in headers and len(_grid(list(map(cells_of, headers)))[-1]) > 1


def column_header(cell: Element, header_rows: list[Element]) -> str:
    """The words of the header cells above this cell, from the top down, as in `Staff Nurses`."""
    row, table = cell.parent, cell.closest("table")
    if table is None or not isinstance(row, Element) or row in header_rows:
        return ""
    return " ".join(
        dict.fromkeys(filter(None, map(_wording, _named_headers(cell, table) or _above(cell, row, header_rows))))
    )


def _named_headers(cell: Element, table: Element) -> list[Element]:
    ids = (cell.attr("headers") or "").split()
    return (
        [each for each in table.select("th[id]") if each.attr("id") in ids and each.parent is not cell.parent]
        if ids
        else []
    )


def _above(cell: Element, row: Element, header_rows: list[Element]) -> list[Element]:
    cells, headers = cells_of(row), [cells_of(each) for each in header_rows]
    if not headers or len(cells) != len(headers[-1]):
        cells, *headers = (
            [each for each in found if not is_undisplayed(each, Element.attr)] for found in (cells, *headers)
        )
    if cell not in cells:
        return []
    column = sum(span(before.attr("colspan")) or 1 for before in cells[: cells.index(cell)])
    # A cell that has its row to itself is the table's title.
    placed = (each for found in _grid(headers) if len(found) > 1 for each in found)
    return [header for start, width, header in placed if start <= column < start + width]


def _wording(header: Element) -> str:
    titled = header if header.attr("title") else header.select_one("[title], [alt]")
    return text(header) or one_line((titled and (titled.attr("title") or titled.attr("alt"))) or "")
