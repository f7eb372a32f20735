"""The tables that the page offers: one with a row for each record, and one for each kind of sub-record."""

import json
from collections import Counter
from hashlib import blake2b
from typing import Any

from scrapy_gi.tools.explorer.columns import as_list, describe
from scrapy_gi.tools.explorer.sources import MAX_RECORDS


def views_of(records: list[dict[str, Any]], types: dict[str, str]) -> list[dict[str, Any]]:
    # JavaScript can't read NaN, and would round a long integer such as an id.
    records = json.loads(
        json.dumps(records), parse_constant=lambda _: None, parse_int=lambda text: text if len(text) > 15 else int(text)
    )
    views = [_view("records", records, types)]
    groups = Counter(name for record in records for name, value in record.items() if _sub_records(value))
    spare_rows = MAX_RECORDS - len(records)
    for group, _ in groups.most_common():
        spare_rows -= sum(len(_sub_records(record.get(group))) or 1 for record in records)
        if spare_rows >= 0:
            views.append(_view(group, _joined(records, group), types))
    return views


def _sub_records(value: Any) -> list[dict[str, Any]]:
    return [part for part in as_list(value) or () if isinstance(part, dict)]


def _joined(records: list[dict[str, Any]], group: str) -> list[dict[str, Any]]:
    """A row for each sub-record, with its record's values. A name that both use gets the group's name in front."""
    taken = {name for record in records for name in record}
    return [
        {name: value for name, value in record.items() if name != group}
        | {f"{group}_{name}" if name in taken else name: value for name, value in part.items()}
        for record in records
        for part in _sub_records(record.get(group)) or [{}]
    ]


def _view(name: str, records: list[dict[str, Any]], types: dict[str, str]) -> dict[str, Any]:
    """The records go into the page whole, for downloads, so a column leaves out values that are the same as theirs."""
    view = describe(records, types)
    for column in view["columns"]:
        if column["values"] == [record.get(column["name"]) for record in records]:
            del column["values"]
    return view | {"name": name, "records": records, "keys": _keys(records)}


def _keys(records: list[dict[str, Any]]) -> list[str]:
    """Short names for the rows, by which an address finds its starred records in a later crawl's page too."""
    seen: Counter[str] = Counter()
    keys = []
    for record in records:
        identity = ascii(record.get("record_id") or record.get("url") or record)
        seen[identity] += 1
        keys.append(blake2b(f"{identity}{seen[identity]}".encode(), digest_size=6).hexdigest())
    return keys
