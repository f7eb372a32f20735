"""The records at a path, each as a dict, however the data lays them out."""

from typing import Any

from scrapy_gi.documents.data.paths import at, branches, reached


def rows_of(data: Any, path: tuple[Any, ...], header: tuple[Any, ...] | None = None) -> list[Any]:
    """A record in a dict of records gets its key as `@key`, and one in a group gets the group as `@parent`.

    Records that are arrays get their keys from the names at `header`. An empty `header` says that the path leads to
    a dict of columns instead.
    """
    if header == ():
        return transposed(at(data, *path))
    found = reached(data, path)
    if header:
        return named([row for row, _, _ in found], at(data, *header))
    is_grouped = branches(path) > 1
    if not is_grouped and None not in path:
        return [row for row, _, _ in found]
    return [
        {**row, "@key": key, "@parent": parent if is_grouped else None} if type(row) is dict else row
        for row, key, parent in {id(each[0]): each for each in found}.values()
    ]


def transposed(table: Any) -> list[dict[str, Any]]:
    columns = {key: each for key, each in table.items() if type(each) is list} if type(table) is dict else {}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False)]


def named(rows: list[Any], names: Any) -> list[dict[str, Any]]:
    keys = [str(name) for name in names] if type(names) is list else []
    return [dict(zip(keys, row, strict=False)) for row in rows if type(row) is list and row is not names]
