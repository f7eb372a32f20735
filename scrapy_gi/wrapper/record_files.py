"""Reading records from CSV, JSON and JSON Lines files, as exporters write them and as spreadsheets save them."""

import csv
import io
import json
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from scrapy_gi.errors import GIError

_DELIMITERS = ",;\t|"
_LINES_SAMPLED = 50
_SPACE = re.compile(r"\s*")
_FENCE = re.compile(r"\A\s*```\w*$|^```\s*\Z", re.MULTILINE)
_ESCAPED_FORMULA = re.compile(r"^'(?=\s*[=+\-@])")


def read_records(path: Path) -> list[dict[str, Any]]:
    """The file's records. A CSV file's values are text, and its empty cells are left out. Raises GIError."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise GIError(f"{path} can't be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise GIError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from None
    text = _FENCE.sub("", text)
    start = text.lstrip()[:1]
    if start == "<":
        raise GIError(f"{path} holds XML or HTML. Give a CSV, JSON or JSON Lines file.")
    is_json = start in ("[", "{") or path.suffix.lower() in (".json", ".jsonl", ".jl", ".ndjson")
    return _json_records(text, path) if is_json else _csv_records(text, path)


def _json_records(text: str, path: Path) -> list[dict[str, Any]]:
    """Any run of objects and arrays of objects, which covers JSON Lines and a JSON feed that was appended to."""
    records: list[dict[str, Any]] = []
    decoder, position = json.JSONDecoder(), 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise GIError(f"{path} is not valid JSON: {error}") from None
        batch = value if isinstance(value, list) else [value]
        if not all(isinstance(record, dict) for record in batch):
            line = text.count("\n", 0, position) + 1
            raise GIError(f"{path}, line {line}: a record must be a JSON object of field names and values.")
        records += batch
    return records


def _csv_records(text: str, path: Path) -> list[dict[str, Any]]:
    text = re.sub(r"\Asep=.\n", "\n", text)
    # Long descriptions exceed the reader's own limit, which is shared by the whole process and so is only raised.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    layouts = {delimiter: _layout(text, delimiter) for delimiter in _DELIMITERS}
    delimiter = max(layouts, key=lambda delimiter: layouts[delimiter])
    fullest = max((sum(map(bool, row)) for row in _first_rows(text, delimiter)), default=0)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = ([_ESCAPED_FORMULA.sub("", cell).strip() for cell in row] for row in reader)
    # Titles, notes and group headings above the table fill few cells.
    header = next((row for row in rows if sum(map(bool, row)) > fullest / 2), [])
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise GIError(f"{path}, line {reader.line_num}: there are two columns called {twice[0]!r}.")
    records = []
    for row in rows:
        if any(row[len(header) :]):
            raise GIError(f"{path}, line {reader.line_num}: the row has more cells than the header's {len(header)}.")
        if any(row) and row != header:
            cells = enumerate(zip(header, row, strict=False), 1)
            records.append({name or f"column_{number}": cell for number, (name, cell) in cells if cell})
    return records


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), _LINES_SAMPLED))


def _layout(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first lines this delimiter cuts into one and the same number of cells, and that number."""
    widths = Counter(len(row) for row in _first_rows(text, delimiter) if len(row) > 1)
    return max(((lines, width) for width, lines in widths.items()), default=(0, 1))
