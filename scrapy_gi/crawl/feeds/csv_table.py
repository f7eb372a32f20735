"""A CSV file whose columns aren't known until its last row."""

import codecs
import csv
import io
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

_LONGEST_CELL = 2**31 - 1


def local_path(file: IO[bytes]) -> Path | None:
    """Where a feed's file can be read back and rewritten. None for pipes, uploads and compressed feeds."""
    if isinstance(file, io.BufferedWriter) and isinstance(file.name, str) and Path(file.name).is_file():
        return Path(file.name)
    return None


@dataclass(frozen=True)
class CsvLayout:
    encoding: str = "utf-8"
    errors: str = "backslashreplace"
    header: bool = True
    #: Keyword arguments of `csv.writer`.
    dialect: Mapping[str, Any] = field(default_factory=dict)


class CsvTable:
    """Rows go to disk as they come. A new column is added on the right, and a later rewrite moves it to its place.

    If the file already has a table from `start` on, that table is continued and its columns keep their places.
    The columns named in `last` come after all others.
    """

    def __init__(self, path: Path, layout: CsvLayout, start: int = 0, last: Sequence[str] = ()) -> None:
        self._path, self._layout, self._start, self._last = path, layout, start, last
        self._encoding = layout.encoding
        self._header = layout.header
        #: Where each column is in the rows on disk, and where each declared name belongs in the end.
        self._places: dict[str, int] = {}
        self._order: dict[str, int] = {}
        self._rows = self._rows_at_rewrite = 0
        self._header_on_disk: list[str] | None = None
        self._adopt()
        self._inherited = len(self._places)
        self._rewrite()

    def declare(self, names: Iterable[str], keep_empty: bool = False) -> None:
        """Set the order of new names. Unless `keep_empty` is set, a name gets a column only when a row fills it."""
        for name in names:
            self._order.setdefault(name, len(self._order))
            # Without a header, a column's place is all that names it.
            if keep_empty or not self._header:
                self._places.setdefault(name, len(self._places))

    def add(self, cells: Mapping[str, Any]) -> None:
        """Write a row, given its filled cells by declared name."""
        if not cells.keys() <= self._places.keys():
            self.declare(cells, keep_empty=True)
        # Waiting until the rows have doubled keeps all the rewriting linear in their number.
        if self._is_header_behind() and self._rows >= 2 * self._rows_at_rewrite:
            self._file.close()
            self._rewrite()
        self._writer.writerow(map(cells.get, self._places))
        self._rows += 1

    def close(self) -> None:
        self._file.close()
        if self._is_header_behind():
            self._rewrite()
            self._file.close()

    def _is_header_behind(self) -> bool:
        return len(self._header_on_disk or ()) < len(self._places)

    def _adopt(self) -> None:
        """Take over the encoding and the columns of a table that is already in the file."""
        with self._path.open("rb") as file:
            file.seek(self._start)
            if file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
                self._encoding = "utf-8-sig"
        with self._read() as rows:
            first = next(rows, None)
            if first is None:
                return
            # Leaving the header out is how Scrapy's users append to a file that has one.
            self._header = self._header or "page_url" in first
            if self._header:
                self._header_on_disk = first
                # A killed crawl can leave rows that are wider than the header.
                for place in range(max(len(first), max(map(len, rows), default=0))):
                    named = place < len(first) and first[place] not in self._places
                    self._places[first[place] if named else f"column_{place + 1}"] = place

    @contextmanager
    def _read(self) -> Iterator[Iterator[list[str]]]:
        dialect = dict(self._layout.dialect)
        if dialect.get("quoting") == csv.QUOTE_NONNUMERIC:
            del dialect["quoting"]  # This quoting would read 7 as 7.0.
        limit = csv.field_size_limit(_LONGEST_CELL)
        try:
            with self._path.open("rb") as file:
                file.seek(self._start)
                with io.TextIOWrapper(file, self._encoding, "surrogateescape", newline="") as text:
                    yield filter(None, csv.reader(text, **dialect))
        finally:
            csv.field_size_limit(limit)

    def _rewrite(self) -> None:
        names = list(self._places)
        if self._header:
            added = names[self._inherited :]
            names[self._inherited :] = sorted(added, key=lambda name: (name in self._last, self._order[name]))
        places = [self._places[name] for name in names]
        # Scrapy holds the file open, so it can't be replaced. Until it is whole again, a full copy stands beside it.
        copy = self._path.with_name(f"{self._path.name}.{secrets.token_hex(4)}.tmp")
        with copy.open("x", encoding=self._encoding, errors="surrogateescape", newline="") as text:
            writer = csv.writer(text, **self._layout.dialect)
            if self._header and names:
                writer.writerow(names)
            with self._read() as rows:
                if self._header and self._header_on_disk:
                    next(rows)
                if self._header:
                    padding = [""] * len(self._places)
                    rows = (list(map((row + padding).__getitem__, places)) for row in rows)
                writer.writerows(rows)
        with copy.open("rb") as source, self._path.open("r+b") as target:
            target.seek(self._start)
            shutil.copyfileobj(source, target)
            target.truncate()
        copy.unlink()
        self._header_on_disk, self._rows_at_rewrite = names, self._rows
        self._places = {name: place for place, name in enumerate(names)}
        self._file = self._path.open("a", encoding=self._encoding, errors=self._layout.errors, newline="")
        self._writer = csv.writer(self._file, **self._layout.dialect)
