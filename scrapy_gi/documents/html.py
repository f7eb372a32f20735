"""Parsing a page into the browser's tree, within stated limits."""

import re
import threading
from copy import deepcopy

import turbohtml
from turbohtml import Document, Element

from scrapy_gi.errors import PageRefused
from scrapy_gi.limits import MAX_CHARACTERS, MAX_SPANNED_CELLS, MAX_TAGS

_UNFINISHED_TAG = re.compile(r"(<[a-z]\w{0,9})(?=<a\s)", re.IGNORECASE)
_PIECE = 250_000  # characters
_LARGEST_SPANNING_VALUE = 2000  # characters of HTML; a larger cell is a column of the layout


def parse(html: str) -> Document:
    """The page's tree, in which a cell that spans rows stands in each of them."""
    if len(html) > MAX_CHARACTERS:
        raise PageRefused(f"the page has {len(html):,} characters, and the limit is {MAX_CHARACTERS:,}")
    if len(html) > MAX_TAGS and (tags := html.count("<")) > MAX_TAGS:
        raise PageRefused(f"the page has {tags:,} tags, and the limit is {MAX_TAGS:,}")
    document = _tree(html)
    if any("<" in element.tag for element in document.select("[href]:not(a, link, use)")):
        # A tag that lost its `>` swallows the link after it, and with it the rest of the record: <b<a href="...">.
        document = _tree(_UNFINISHED_TAG.sub(r"\1>", html))
    for tag in ("font", "b"):  # an unclosed one is opened again in each later record, one level deeper each time
        for inner in document.select(f"{tag} > {tag}"):
            if type(outer := inner.parent) is Element and outer.tag == tag and inner.attrs.copy() == outer.attrs.copy():
                inner.unwrap()
    spanning = document.select("td[rowspan]") + document.select("th[rowspan]")
    rows = [cell.parent for cell in spanning if span(cell, "rowspan") > 1 and _is_value(cell)]
    for section in dict.fromkeys([row.parent for row in rows if row]):
        if isinstance(section, Element) and section.tag != "thead":
            _copy_spanning_cells(section)
    return document


def _tree(html: str) -> Document:
    """No other thread runs while the parser does. If there are any, it gets a long page in pieces, which is slower."""
    if len(html) <= 8 * _PIECE or threading.active_count() == 1:
        return turbohtml.parse(html, positions=False)
    parser = turbohtml.IncrementalParser(positions=False)
    for start in range(0, len(html), _PIECE):
        parser.feed(html[start : start + _PIECE])
    return parser.close()


def span(cell: Element, attribute: str) -> int:
    value = (cell.attr(attribute) or "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 5 else 1


def cells_of(row: Element) -> list[Element]:
    return [cell for cell in row if type(cell) is Element and cell.tag in ("td", "th")]


def _is_value(cell: Element) -> bool:
    return cell.select_one("table") is None and bool(cell.text.strip()) and len(cell.html) <= _LARGEST_SPANNING_VALUE


def _copy_spanning_cells(section: Element) -> None:
    pending: dict[int, tuple[Element, int]] = {}  # column -> the cell above, and the last row that it reaches
    values: set[Element] = set()
    copied = 0
    for number, row in enumerate(section.select(":scope > tr")):
        cells = cells_of(row)
        above = sorted((column, cell) for column, (cell, last) in pending.items() if last >= number)
        pending = {column: pending[column] for column, _ in above}
        # A row of one wide cell continues the record above it, and is no record itself.
        continues = len(cells) == 1 and span(cells[0], "colspan") > 1
        column, copied = 0, copied + len(above)
        for cell in (*cells, None):
            while above and (cell is None or above[0][0] <= column):
                _, source = above.pop(0)
                column += span(source, "colspan")
                if cells and not continues and source in values:
                    copy = deepcopy(source)
                    row.append(copy) if cell is None else cell.insert_before(copy)
            if cell is not None:
                if (height := span(cell, "rowspan")) > 1:
                    pending[column] = (cell, number + height - 1)
                    if _is_value(cell):
                        values.add(cell)
                column += span(cell, "colspan")
        if copied > MAX_SPANNED_CELLS:
            raise PageRefused(f"a table's cells span over {MAX_SPANNED_CELLS:,} places")
