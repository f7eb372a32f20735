"""The CSV exporter, which writes learned records as one table however their fields vary."""

import logging
import re
import shutil
import tempfile
from collections.abc import Mapping
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from typing import Any, Self, cast

from itemadapter import ItemAdapter, is_item
from scrapy import exporters
from scrapy.crawler import Crawler

from scrapy_gi.crawl.feeds.csv_table import CsvLayout, CsvTable, local_path
from scrapy_gi.crawl.feeds.exporters import RecordExporter, has_parts, to_json
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, plain

logger = logging.getLogger(__name__)

# Spreadsheets skip leading white space, and East Asian versions accept the full-width signs.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


class CsvExporter(RecordExporter, exporters.CsvItemExporter):
    """One table for the whole crawl, with a column for every field that any record fills."""

    def __init__(self, file: BytesIO, *, escape_formulas: bool = True, mixed: bool = False, **kwargs: Any) -> None:
        self._feed = file
        self._path = local_path(file)
        self._earlier_bytes = self._path.stat().st_size if self._path else 0
        self._spool: tempfile.TemporaryDirectory[str] | None = None
        self._table: CsvTable | None = None
        self._headers: dict[tuple[str, ...], dict[str, str] | None] = {}
        self._escape_formulas = escape_formulas
        self._lists_as_json = "join_multivalued" not in kwargs
        self._fixed = bool(kwargs.get("fields_to_export"))
        # Where other items may come first, their header must not leave before the records' columns are known.
        self._held = self._start_spool().open("wb") if mixed and not (self._path or self._fixed) else None
        super().__init__(file=cast("BytesIO", self._held or file), **kwargs)
        self._errors = kwargs.get("errors") or "backslashreplace"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        return super().from_crawler(crawler, *args, mixed=crawler.settings.getbool("GI_ENABLED"), **kwargs)

    def export_item(self, item: Any) -> None:
        is_record = self._is_record(item)
        if is_record and self._table is None and (not self._fixed or self._earlier_bytes):
            self._table = self._start_table()
        if self._table is not None:
            self._add(self._table, item, is_record)
        elif is_record:
            self._write_fixed(item)
        else:
            super().export_item(item)

    def finish_exporting(self) -> None:
        if self._table is not None:
            self._table.close()
        super().finish_exporting()
        if self._held:
            self._held.close()
        if self._spool and self._path:
            with self._spool, self._path.open("rb") as spooled:
                shutil.copyfileobj(spooled, self._feed)

    def _start_spool(self) -> Path:
        self._spool = tempfile.TemporaryDirectory(prefix="feed-")
        self._path = Path(self._spool.name, "feed.csv")
        self._path.touch()
        return self._path

    def _start_table(self) -> CsvTable:
        others_came_first = not self._headers_not_written
        if others_came_first and self._path is None:
            logger.warning(
                "This CSV feed's header has gone out without the learned records' columns, so they will follow as a "
                "second table. For one table, write to a local file or set GI_ENABLED = True."
            )
        if not self._fixed:
            self.fields_to_export = None  # Scrapy took them from the first item
        self.stream.flush()
        layout = CsvLayout(self.encoding or "utf-8", self._errors, self.include_headers_line, self._kwargs)
        start = self._earlier_bytes if others_came_first else 0
        table = CsvTable(self._path or self._start_spool(), layout, start, () if self._fixed else TRAILING_FIELDS)
        table.declare(self._chosen_headers(), keep_empty=True)
        return table

    def _chosen_headers(self) -> list[str]:
        chosen = self.fields_to_export or ()
        return list(chosen.values() if isinstance(chosen, Mapping) else chosen)

    def _add(self, table: CsvTable, item: Any, is_record: bool) -> None:
        cells = self._cells(item) if is_record else self._other_cells(item)
        if not self._fixed:
            names = tuple(item.fields if isinstance(item, Record) else ItemAdapter(item).field_names())
            if names not in self._headers:
                headers = {name: self._cell(str(name)) for name in names}
                table.declare(headers.values())
                table.declare(map(self._cell, getattr(item, "_requested", ())), keep_empty=True)
                self._headers[names] = None if tuple(headers.values()) == names else headers
            if escaped := self._headers[names]:
                cells = {escaped[name]: cell for name, cell in cells.items()}
        table.add(cells)

    def _write_fixed(self, record: Any) -> None:
        if self._headers_not_written:
            self._headers_not_written = False
            self._write_headers_and_set_fields_to_export(record)
        cells = self._cells(record)
        errors = self.stream.errors
        self.stream.reconfigure(errors=self._errors)
        self.csv_writer.writerow([cells.get(name, "") for name in self._chosen_headers()])
        self.stream.reconfigure(errors=errors)

    def _other_cells(self, item: Any) -> dict[str, Any]:
        """Another item's cells, as Scrapy spells them."""
        adapter, chosen = ItemAdapter(item), self.fields_to_export
        headers = chosen if isinstance(chosen, Mapping) else {name: name for name in chosen or adapter}
        names = [name for name in headers if name in adapter]
        row = self._build_row(self.serialize_field(adapter.get_field_meta(name), name, adapter[name]) for name in names)
        return {headers[name]: cell for name, cell in zip(names, row, strict=True)}

    def _cells(self, record: Any) -> dict[str, Any]:
        """The record's filled cells. Zero and False fill one."""
        # Most values are texts that start with a letter or digit, and those need no closer look.
        return {
            name: value if type(value) is str and value[0].isalnum() else self._cell(value)
            for name, value in self._values(record).items()
            if value or isinstance(value, (int, float, Decimal))
        }

    def _cell(self, value: Any) -> Any:
        if isinstance(value, str):
            return f"'{value}" if self._escape_formulas and _FORMULA.match(value) else value
        if not has_parts(value):
            return plain(value)
        if self._lists_as_json or is_item(value) or not all(isinstance(part, str) for part in value):
            return to_json(value)
        return self._cell(self._join_multivalued.join(value))
