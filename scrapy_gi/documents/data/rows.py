"""The records at a path, each as a dict, however the data lays them out."""

from typing import Any

from scrapy_gi.documents.data.paths import at, reached


def rows_of(data: Any, path: tuple[Any, ...], header: tuple[Any, ...] | None = None) -> list[Any]:
    """A record in a dict of records gets its key as `@key`, and one in a group gets the group as `@parent`.

    Records that are arrays get their keys from the names at `header`. An empty `header` says that the path leads to
    a dict of columns instead.
    """
    if header == ():
        table = at(data, *path)
        columns = {key: each for key, each in table.items() if type(each) is list} if type(table) is dict else {}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False)]
    found = reached(data, path)
    if header:
        names = at(data, *header)
        keys = [str(name) for name in names] if type(names) is list else []
        arrays = (row for row, _, _ in found if type(row) is list and row is not names)
        return [dict(zip(keys, row, strict=False)) for row in arrays]
    is_grouped = sum(step is ... or step is None for step in path) > 1
    if not is_grouped and None not in path:
        return [row for row, _, _ in found]
    return [
        {**row, "@key": key, "@parent": parent if is_grouped else None} if type(row) is dict else row
        for row, key, parent in {id(each[0]): each for each in found}.values()
    ]
