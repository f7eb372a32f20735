"""A data wrapper's records, slots and next page, as Python expressions on the decoded data."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import Any

from scrapy.http import TextResponse

from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.data.paths import Path, path_of
from scrapy_gi.documents.data.source import DataColumn, DataSource
from scrapy_gi.documents.formats import format_of
from scrapy_gi.documents.references import members_of
from scrapy_gi.documents.responses import data_of
from scrapy_gi.extraction.plan import Slot
from scrapy_gi.tools.export.paging import is_same_page
from scrapy_gi.tools.export.selecting import absolute
from scrapy_gi.tools.export.source import Code, call, literal

_VALUES_SEARCHED = 5000


class DataTranslation:
    """The expressions are in terms of `response`, `data` and `record`."""

    def __init__(self, source: DataSource, responses: Sequence[TextResponse]) -> None:
        self._columns = {f"k{each.number}": each for column in source.columns for each in (column, *column.parts)}
        self._responses = responses
        if source.embedded:
            self.data = call("embedded_in", Code("response"), source.embedded.strip("*"))
        else:
            self.data = call("decode_xml" if format_of(responses[0]) == "xml" else "decode_json", Code("response.text"))
        if (path := path_of(source.records)) is None:
            self.records = call("members_in", _value("data", source.records))
        else:
            self.records = call("rows_of", Code("data"), path, *[path_of(source.header)] * bool(source.header))
        self.preparations: dict[str, Code] = {}
        self.is_rewritten = False

    def slot(self, slot: Slot, names: dict[str, tuple[int, ...]]) -> Code:
        """`names` says which parts make each key of a group's members. A slot of a rule gives nothing."""
        if (column := self._column_of(slot)) is None:
            return literal("")
        if column.kind != "list":
            return _text(column, "record")
        members = call("members_in", _value("record", column.path))
        parts = {part.id: _text(self._column_of(part, -1) or column.parts[0], "member") for part in slot.parts}
        if slot.reader == "group":
            keys = {name: Code(" or ".join(parts[id] for id in ids)) for name, ids in names.items()}
            return Code(f"[{literal(keys)} for member in {members}]")
        value = next(iter(parts.values()), _text(column.parts[0], "member"))
        values = f"[each for member in {members} if (each := {value})]"
        return Code(values) if slot.reader == "list" else call("first", Code(values))

    def _column_of(self, slot: Slot, which: int = 0) -> DataColumn | None:
        words = " ".join(step.css for step in slot.path).replace(".", " ").split()
        named = [self._columns[word] for word in words if word in self._columns]
        owners = [each for each in self._columns.values() if named and named[0] in each.parts]
        return (owners[0] if owners and not which else named[which]) if named else None

    def next_link(self, expected: Sequence[str | None]) -> Code | None:
        """The expression for the address at which the data states its next page."""
        paths: Counter[Path] = Counter()
        for response, url in zip(self._responses, expected, strict=True):
            values = _values_in(data_of(response)) if url else ()
            paths.update(path for path, text in values if is_same_page(absolute(response, text), url))
        stated = (call("word", call("at", Code("data"), *path)) for path, _ in paths.most_common(1))
        return next((call("absolute", Code("response"), each) for each in stated), None)


def _values_in(data: Any) -> Iterator[tuple[Path, str]]:
    pending: deque[tuple[Path, Any]] = deque([((), data)])
    for _ in range(_VALUES_SEARCHED):
        path, value = pending.popleft() if pending else ((), None)
        if isinstance(value, dict) or (isinstance(value, list) and len(value) <= 6):
            pending += [((*path, _step(key, member)), member) for key, member in members_of(value)]
        elif text := text_of(value):
            yield path, text


def _step(key: Any, member: Any) -> Any:
    """A feed's links are told apart by their relation, since their number varies."""
    return ("@rel", member["@rel"]) if isinstance(key, int) and isinstance(member, dict) and "@rel" in member else key


def _value(start: str, expression: str) -> Code:
    path = path_of(expression)
    return call("search", Code(start), expression) if path is None else call("at", Code(start), *path)


def _text(column: DataColumn, start: str) -> Code:
    value = _value(start, column.path)
    if column.template:
        value = call("filled_in", column.template, [value, *(_value(start, path) for path in column.more_paths)])
    elif column.scale:
        scale = _value(start, column.scale) if isinstance(column.scale, str) else column.scale
        value = call("in_whole_units", value, scale, is_divisor=column.has_divisor)
    elif column.kind in ("link", "image"):
        value = call("address", value, column.kind)
    else:
        value = call("joined_runs" if column.kind == "runs" else "word", value)
    if column.currency:
        return call("with_currency", value, _value(start, column.currency))
    return call("absolute", Code("response"), value) if column.kind in ("link", "image") else value
