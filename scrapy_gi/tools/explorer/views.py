"""The tables that the page offers: one with a row for each record, and one for each kind of sub-record."""

import json
from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from scrapy_gi.crawl.database.stored_values import CHANGE_TYPE
from scrapy_gi.tools.explorer.loading import MAX_RECORDS
from scrapy_gi.tools.explorer.page_data import as_list, describe
from scrapy_gi.wrapper.sites import site_of


def views_of(records: list[dict[str, Any]], types: dict[str, str]) -> list[dict[str, Any]]:
    # JavaScript can't read NaN, and would round a long integer such as an id.
    records = json.loads(
        json.dumps(records, default=str),
        parse_constant=lambda _: None,
        parse_int=lambda text: text if len(text) > 15 else int(text),
    )
    types = types | {CHANGE_TYPE: "category"}
    views = [_view("records", records, types) | {"keys": _keys(map(_identity, records))}]
    groups = Counter(name for record in records for name, value in record.items() if _sub_records(value))
    spare_rows = MAX_RECORDS - len(records)
    for group, _ in groups.most_common():
        spare_rows -= sum(len(_sub_records(record.get(group))) or 1 for record in records)
        if spare_rows >= 0:
            pairs = [(record, part) for record in records for part in _sub_records(record.get(group)) or [{}]]
            keys = _keys(_identity(record) + _identity(part) for record, part in pairs)
            views.append(_view(group, _joined(pairs, group), types) | {"keys": keys})
    return views


def _sub_records(value: Any) -> list[dict[str, Any]]:
    return [part for part in as_list(value) or () if isinstance(part, dict)]


def _joined(pairs: list[tuple[dict[str, Any], dict[str, Any]]], group: str) -> list[dict[str, Any]]:
    """A row for each sub-record: its record's first value, its own values, and then the record's others.

    A name that both use gets the group's name in front.
    """
    taken, rows = {name for record, _ in pairs for name in record}, []
    for record, part in pairs:
        outer = [(name, value) for name, value in record.items() if name != group]
        inner = [(f"{group}_{name}" if name in taken else name, value) for name, value in part.items()]
        rows.append(dict(outer[:1] + inner + outer[1:]))
    return rows


def _view(name: str, records: list[dict[str, Any]], types: dict[str, str]) -> dict[str, Any]:
    """The records go into the page whole, for downloads, so a column leaves out values that are the same as theirs."""
    view = describe(records, types)
    for column in view["columns"]:
        if column["values"] == [record.get(column["name"]) for record in records]:
            del column["values"]
    return view | {"name": name, "records": records}


def _identity(record: dict[str, Any]) -> str:
    return ascii((site_of(str(record.get("page_url"))), record.get("record_id") or record.get("url") or record))


def _keys(identities: Iterable[str]) -> list[str]:
    """Short names for the rows, by which an address finds its starred records in a later crawl's page too."""
    seen: Counter[str] = Counter()
    keys = []
    for identity in identities:
        seen[identity] += 1
        keys.append(blake2b(f"{identity}{seen[identity]}".encode(), digest_size=6).hexdigest())
    return keys
