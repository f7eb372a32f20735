"""Where a wrapper's records are in some data, and the element tree in which each key is an element.

The tree has only the columns that the wrapper reads, so a wide record costs no more than a narrow one.
"""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import Any, Literal

from scrapy_gi.documents.data.cells import (
    address_of,
    filled_in,
    in_whole_units,
    members_in,
    page_of,
    text_of,
    with_currency,
)
from scrapy_gi.documents.data.paths import at, path_of, search
from scrapy_gi.documents.data.rows import rows_of
from scrapy_gi.errors import PageRefused
from scrapy_gi.limits import MAX_CHARACTERS, MAX_TAGS

#: The tags of a record, of a list in a record, and of that list's members.
DATA_RECORD, DATA_LIST, DATA_MEMBER = "gi-data", "gi-list", "gi-member"


@dataclass(frozen=True)
class DataColumn:
    #: JMESPath, from the record.
    path: str
    #: `runs` is a text that comes as a list of pieces. A `list` has the `parts` of each of its members.
    kind: Literal["text", "number", "link", "image", "runs", "list"] = "text"
    #: Its elements have the class `k` and this number.
    number: int = 0
    parts: tuple[DataColumn, ...] = ()
    #: For an amount in cents, its decimal places, or the path to a key that states them, a currency or a divisor.
    scale: int | str = 0
    #: For an amount, the path to its currency's code.
    currency: str = ""
    #: For a URL that is built from a slug or an id: the text around the values of `path` and of `more_paths`.
    template: tuple[str, ...] = ()
    more_paths: tuple[str, ...] = ()
    #: Where a record that only the page's markup shows has this value.
    fallback: str = ""

    @property
    def has_divisor(self) -> bool:
        return str(self.scale).lower().endswith("divisor")

    def texts(self, rows: list[Any]) -> list[str]:
        return _Writer().texts(rows, self)


@dataclass(frozen=True)
class DataSource:
    #: JMESPath to the records.
    records: str
    #: In a page, the name of the embedded data that `records` starts with, or `*` for any.
    embedded: str = ""
    #: For records that are arrays, JMESPath to the names of their places.
    header: str = ""
    columns: tuple[DataColumn, ...] = ()
    #: The keys that had values in the sample's records. The value of any other is text that no field takes.
    known: tuple[str, ...] = ()
    #: Whether `records` leads to pieces of HTML, which are read as a page is.
    is_markup: bool = False
    #: The field of the markup's cards and the path in a record by which the two are joined.
    join: tuple[str, str] | None = None

    def rows(self, data: Any) -> list[Any]:
        path = path_of(self.records)
        header = path_of(self.header) if self.header else None
        return rows_of(data, path, header) if path is not None else rows_of(search(data, self.records), (...,), None)

    def markup(self, rows: list[Any]) -> str:
        if self.is_markup:
            return page_of(rows)
        writer, known = _Writer(), frozenset(self.known)
        records = []
        for row, cells in zip(rows, writer.cells(rows, self.columns), strict=True):
            if known and type(row) is dict and not known.issuperset(row):
                cells += writer.unknown([value for key, value in row.items() if key not in known and value])
            records.append(f"<{DATA_RECORD}>{cells}</{DATA_RECORD}>")
        return "".join(records)


def values_of(rows: list[Any], expression: str) -> list[Any]:
    """The value that the expression has in each row."""
    path = path_of(expression)
    if path is None:
        return [search(row, expression) for row in rows]
    if len(path) == 1 and type(key := path[0]) is str:
        return [row.get(key) if type(row) is dict else at(row, key) for row in rows]
    return [at(row, *path) for row in rows]


class _Writer:
    """Writes a column at a time. It counts what it writes, since references can repeat a value without end."""

    def __init__(self) -> None:
        self._characters = self._values = 0

    def cells(self, rows: list[Any], columns: tuple[DataColumn, ...]) -> list[str]:
        self._count([], len(rows) * len(columns))
        return list(map("".join, zip(*(self._column(rows, each) for each in columns), strict=True))) or [""] * len(rows)

    def unknown(self, values: list[Any]) -> str:
        self._count(values)
        return "".join(f"<p>{escape(text_of(value))}</p>" for value in values)

    def _column(self, rows: list[Any], column: DataColumn) -> list[str]:
        name = f"k{column.number:d}"
        if column.kind == "list":
            lists = (self.cells(members_in(value), column.parts) for value in values_of(rows, column.path))
            members = ("".join(f"<{DATA_MEMBER}>{each}</{DATA_MEMBER}>" for each in found if each) for found in lists)
            return [each and f"<{DATA_LIST} class={name}>{each}</{DATA_LIST}>" for each in members]
        texts = self.texts(rows, column)
        if column.currency:
            texts = list(map(with_currency, texts, values_of(rows, column.currency)))
        if column.fallback:
            others = values_of(rows, column.fallback)
            texts = [text or text_of(other) for text, other in zip(texts, others, strict=True)]
        if column.kind == "link":
            return [text and f'<a class={name} href="{escape(text)}"></a>' for text in texts]
        if column.kind == "image":
            return [text and f'<img class={name} src="{escape(text)}">' for text in texts]
        return [text and f"<div class={name}>{text.replace('&', '&amp;').replace('<', '&lt;')}</div>" for text in texts]

    def texts(self, rows: list[Any], column: DataColumn) -> list[str]:
        values = values_of(rows, column.path)
        if column.kind == "runs":
            return ["".join(map(text_of, self._count(members_in(value)))) for value in values]
        values = self._count([value[0] if type(value) is list and value else value for value in values])
        if column.template:
            others = (self._count(values_of(rows, path)) for path in column.more_paths)
            return [filled_in(column.template, list(found)) for found in zip(values, *others, strict=True)]
        if column.scale:
            scales = values_of(rows, column.scale) if isinstance(column.scale, str) else [column.scale] * len(rows)
            return [
                in_whole_units(value, scale, column.has_divisor) for value, scale in zip(values, scales, strict=True)
            ]
        if column.kind in ("link", "image"):
            return [address_of(value, column.kind) for value in values]
        return list(map(text_of, values))

    def _count(self, values: list[Any], cells: int = 0) -> list[Any]:
        self._values += cells
        self._characters += sum([len(value) for value in values if type(value) is str])
        if self._characters > MAX_CHARACTERS or self._values > 5 * MAX_TAGS:
            raise PageRefused(f"its records expand to over {MAX_CHARACTERS:,} characters or {5 * MAX_TAGS:,} values")
        return values
