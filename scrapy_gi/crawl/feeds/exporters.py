"""Feed exporters that take care of learned records, and leave every other item to Scrapy's."""

import codecs
import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import lru_cache
from io import BytesIO
from typing import Any, Self, cast
from xml.parsers import expat
from xml.sax.saxutils import escape

import msgspec
from itemadapter import ItemAdapter, is_item
from scrapy import exporters
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.python import is_listlike
from scrapy.utils.serialize import ScrapyJSONEncoder

from scrapy_gi.crawl.feeds.csv_table import local_path
from scrapy_gi.crawl.feeds.item_class import record_test
from scrapy_gi.wrapper.items import JSON_TYPES, Record, plain

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TAIL_BYTES = 65536


def install(settings: BaseSettings) -> None:
    """Use these exporters for the formats that the project has left to Scrapy."""
    ours = {"csv": "csv_exporter.CsvExporter", "json": "exporters.JsonExporter", "xml": "exporters.XmlExporter"}
    for name, path in (ours | dict.fromkeys(("jsonlines", "jsonl", "jl"), "exporters.JsonLinesExporter")).items():
        if name not in settings["FEED_EXPORTERS"]:
            settings["FEED_EXPORTERS"].set(name, f"{__package__}.{path}", "addon")


class RecordEncoder(ScrapyJSONEncoder):
    def default(self, o: Any) -> Any:
        return super().default(o) if (value := plain(o)) is o else value


_encode = RecordEncoder(ensure_ascii=False).encode


def to_json(value: Any) -> str:
    """A value's text for one cell. Something that a pipeline added may have no JSON form, and mustn't cost the row."""
    try:
        return _encode(value)
    except (TypeError, ValueError):
        return str(value)


class RecordExporter(exporters.BaseItemExporter):
    _is_record = staticmethod(record_test(None))

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        exporter = cls(*args, **kwargs)
        exporter._is_record = record_test(crawler)
        return exporter

    def _values(self, item: Any) -> dict[str, Any]:
        """What the feed takes from a record, by output name and in order. It may be the record's own dict."""
        declared: Iterable[str]
        cls: type = type(item)
        if cls.__module__ == Record.__module__:
            declared, values = item.fields, cast("dict[str, Any]", item._values)
            if self.fields_to_export is None and not self.export_empty_fields and _in_order(cls, *values):
                return values
        else:
            adapter = ItemAdapter(item)
            declared = adapter.field_names()
            values = {name: adapter.get_field_meta(name).get("serializer", _same)(adapter[name]) for name in adapter}
        chosen = declared if self.fields_to_export is None else self.fields_to_export
        if self.fields_to_export and isinstance(chosen, Mapping):
            return {new: values.get(name) for name, new in chosen.items() if name in values or self.export_empty_fields}
        if self.export_empty_fields:
            return {name: values.get(name) for name in chosen}
        return {name: values[name] for name in chosen if name in values}


@lru_cache(maxsize=1024)
def _in_order(cls: type[Record], *names: str) -> bool:
    """Whether the names of the class's own fields come first, and in its order."""
    own = tuple(filter(set(names).__contains__, cls.fields))
    return names[: len(own)] == own


def _same(value: Any) -> Any:
    return value


def has_parts(value: Any) -> bool:
    return not isinstance(value, (str, int, float, Decimal, date)) and (is_listlike(value) or is_item(value))


def _reopen(file: BytesIO, closing: bytes) -> bool:
    """Cut the closing mark off an earlier feed of records, so that appending to it gives one valid document."""
    path = local_path(file)
    if path is None:
        return False
    with path.open("rb") as earlier:
        start = earlier.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        tail = earlier.read().rstrip()
    if not (tail.endswith(closing) and b"page_url" in tail):
        return False
    file.truncate(start + len(tail.removesuffix(closing).rstrip()))
    return True


class _JsonRecords(RecordExporter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        codec = codecs.lookup(self.encoding or "ascii").name
        # A byte order mark, set for the CSV's sake, would come before every record.
        self._codec = codec.removesuffix("-sig")
        options: dict[str, Any] = self._kwargs | ({} if codec.startswith("utf") else {"ensure_ascii": True})
        self._to_text = RecordEncoder(**{"check_circular": False, **options}).encode
        # msgspec is faster than json, but writes only UTF-8 and has none of its options.
        self._is_plain = self._codec == "utf-8" and not any(options.values())

    def _encode(self, record: Any, end: str = "") -> bytes:
        values = self._values(record)
        if self._is_plain:
            try:
                others = {name: plain(value) for name, value in values.items() if type(value) not in JSON_TYPES}
                return msgspec.json.format(msgspec.json.encode(values | others), indent=0) + end.encode()
            except (TypeError, UnicodeError):
                pass  # A pipeline added an object of its own, or a text has a lone surrogate.
        # Python's escape for a lone surrogate is JSON's too.
        return (self._to_text(values) + end).encode(self._codec, "backslashreplace")


class JsonLinesExporter(_JsonRecords, exporters.JsonLinesItemExporter):
    def export_item(self, item: Any) -> None:
        if self._is_record(item):
            self.file.write(self._encode(item, "\n"))
        else:
            super().export_item(item)


class JsonExporter(_JsonRecords, exporters.JsonItemExporter):
    def start_exporting(self) -> None:
        if _reopen(self.file, b"]"):
            self.first_item = False
        else:
            super().start_exporting()

    def export_item(self, item: Any) -> None:
        if self._is_record(item):
            data = self._encode(item)
            self._add_comma_after_first()
            self.file.write(data)
        else:
            super().export_item(item)


class XmlExporter(RecordExporter, exporters.XmlItemExporter):
    def __init__(self, file: BytesIO, **kwargs: Any) -> None:
        super().__init__(file=file, **kwargs)
        self._file = file

    def start_exporting(self) -> None:
        if not _reopen(self._file, f"</{self.root_element}>".encode()):
            super().start_exporting()

    def export_item(self, item: Any) -> None:
        if self._is_record(item):
            end = "\n" if self.indent == 0 else ""
            # This is the generator's one method that writes text as it is given.
            self.xg.ignorableWhitespace(self._element(self.item_element, self._values(item), 1) + end)
        else:
            super().export_item(item)

    def _element(self, key: Any, value: Any, depth: int) -> str:
        name = _xml_name(key, self.encoding or "utf-8")
        margin, end = (" " * self.indent * depth, "\n") if self.indent else ("", "")
        if has_parts(value):
            parts = ItemAdapter(value).items() if is_item(value) else (("value", part) for part in value)
            inner = (self._element(label, part, depth + 1) for label, part in parts if part is not None)
            content = f"{end}{''.join(inner)}{margin}"
        else:
            text = value if isinstance(value, str) else str(plain(value))
            content = escape(_NOT_XML.sub("\ufffd", text))
        return f"{margin}<{name}>{content}</{name}>{end}"


@lru_cache(maxsize=4096)
def _xml_name(key: Any, encoding: str) -> str:
    """The name, with each character that XML forbids in one, or that the encoding lacks, spelled `_xHHHH_`."""

    def is_allowed(char: str) -> bool:
        return _is_xml_name(f"_{char}_") and char.encode(encoding, "ignore").decode(encoding) == char

    name = "".join(char if is_allowed(char) else f"_x{ord(char):04X}_" for char in str(key))
    return name if _is_xml_name(name) else f"_{name}"


def _is_xml_name(name: str) -> bool:
    try:
        expat.ParserCreate(namespace_separator=" ").Parse(f"<{name}/>".encode(errors="replace"), True)
    except expat.ExpatError:
        return False
    return True
