"""Records, into a file, a pipe or a table on the screen."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from scrapy_gi.crawl.feeds import exporters
from scrapy_gi.crawl.feeds.csv_exporter import CsvExporter
from scrapy_gi.errors import GIError
from scrapy_gi.tools.cli import terminal
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, plain

_EXPORTERS: dict[str, Any] = {
    ".csv": CsvExporter,
    ".json": exporters.JsonExporter,
    ".jsonl": exporters.JsonLinesExporter,
    ".jl": exporters.JsonLinesExporter,
    ".xml": exporters.XmlExporter,
}
#: The room that a column of text needs on the screen to be worth showing.
_USEFUL_WIDTH = 22


def feed_names(arguments: Namespace) -> list[str]:
    """The files that -O and -o name, checked before the work starts."""
    if arguments.output and arguments.append:
        raise GIError("give -O to replace a file or -o to add to one, not both")
    names = list(dict.fromkeys(arguments.output or arguments.append))
    for name in names:
        if Path(name).suffix.lower() not in _EXPORTERS:
            raise GIError(f"{name}: the name must end in one of {', '.join(_EXPORTERS)}")
    return names


def deliver(
    records: Callable[[], Iterable[Record]],
    paths: Sequence[Path],
    arguments: Namespace,
    noun: str = "record",
    as_table: Callable[[Sequence[Record]], None] | None = None,
) -> None:
    """Write the records to each of the files, or to standard output if there is none."""
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        count = write_feed(records(), path, append=bool(arguments.append))
        terminal.note(f"Wrote {terminal.many(count, noun)} to {path}")
    if not paths and (arguments.table or sys.stdout.isatty()):
        if rows := list(records()):
            (as_table or print_table)(rows)
        terminal.note(terminal.many(len(rows), noun))
    elif not paths:
        print_lines(records())


def write_feed(records: Iterable[Record], path: Path, *, append: bool) -> int:
    """Returns how many records were written."""
    suffix, count = path.suffix.lower(), 0
    with path.open("ab" if append else "wb") as file:
        # Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
        exporter = _EXPORTERS[suffix](file, encoding="utf-8-sig" if suffix == ".csv" else "utf-8", indent=0)
        exporter.start_exporting()
        for record in records:
            exporter.export_item(record)
            count += 1
        exporter.finish_exporting()
    return count


def print_lines(records: Iterable[Record]) -> None:
    """JSON Lines, in UTF-8. A pipe may end at a terminal, so what JSON lets through of control codes is escaped too."""
    for record in records:
        line = exporters.to_json({name: record[name] for name in record.fields if name in record})
        sys.stdout.buffer.write(terminal.CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line).encode() + b"\n")


def columns_of(records: Sequence[Record]) -> list[str]:
    """The keys that some record fills, other than those that say where it is from."""
    declared = dict.fromkeys(name for fields in {id(r.fields): r.fields for r in records}.values() for name in fields)
    return [name for name in declared if name not in TRAILING_FIELDS and any(name in record for record in records)]


def cell(value: Any) -> str:
    if isinstance(value, list):
        return ("; " if value and isinstance(value[0], dict) else ", ").join(map(cell, value))
    if isinstance(value, dict):
        return " ".join(map(cell, value.values()))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(plain(value) if hasattr(value, "isoformat") else value)


def print_table(records: Sequence[Record]) -> None:
    """As many columns as can be read on the screen. Links, which only help when they are whole, are the first to go."""
    types = {name: meta.get("type") for record in records for name, meta in record.fields.items()}
    names = columns_of(records)
    cells = {name: [cell(record.get(name)) if name in record else "" for record in records] for name in names}
    chosen: set[str] = set()
    room = terminal.screen_width() + 2
    for name in sorted(names, key=lambda name: types[name] == "url" or name.endswith("_text")):
        needed = 2 + min(_USEFUL_WIDTH, max(map(terminal.width, [name, *cells[name][:1000]])))
        if needed <= room or not chosen:
            chosen.add(name)
            room -= needed
    shown = [name for name in names if name in chosen]
    numeric = [name for name in shown if types[name] in ("money", "number")]
    terminal.say(*terminal.table(shown, list(zip(*(cells[name] for name in shown), strict=True)), numeric))
    if hidden := [name for name in names if name not in chosen]:
        terminal.note(f"Not shown: {', '.join(hidden)}. -O FILE.csv writes every field.")
