"""The lists in decoded data. Data states its repeats, so its containers need only be pooled by their paths."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from scrapy_gi.documents.data.cells import members_in, text_of
from scrapy_gi.documents.data.keys import is_key
from scrapy_gi.documents.data.paths import Path, branches, written
from scrapy_gi.documents.data.rows import rows_of
from scrapy_gi.documents.references import members_of
from scrapy_gi.documents.xml import XML_ELEMENT
from scrapy_gi.limits import MAX_DATA_DEPTH, check_time

_MOST_LISTS = 60
_MOST_LEAVES = 150
#: References lead to a container by many paths, of which this many are followed.
_MOST_VISITS = 3
#: A key that holds an id, a hash, a URL or arguments, and so differs from one response to the next.
_VARIABLE_KEY = re.compile(r"\d{3}|^\d+$|[/?({]|\d[a-z]+\d|[:_-]\d+$", re.IGNORECASE)

#: The dicts and lists that are not empty, by their paths.
Pools = dict[Path, list[Any]]


@dataclass(eq=False)
class DataList:
    path: Path
    #: For members that are arrays, the path to their names. It is empty for a dict of columns.
    header: Path | None
    #: The members in each response.
    pages: list[list[Any]]
    score: float = 0.0
    evidence: dict[str, float] = field(default_factory=dict)
    #: A user's scope, if it is more than a path.
    expression: str = ""

    @property
    def source(self) -> str:
        return self.expression or written(self.path)

    @property
    def rows(self) -> list[Any]:
        return [row for page in self.pages for row in page]

    @classmethod
    def at(cls, path: Path, roots: list[Any], header: Path | None = None, members: type = dict) -> DataList:
        return cls(
            path, header, [[row for row in rows_of(root, path, header) if type(row) is members] for root in roots]
        )


def pools_of(roots: list[Any]) -> Pools:
    """Outer paths come first."""
    pools: Pools = {}
    pending: deque[tuple[Path, list[Any]]] = deque([((), roots)])
    visits: Counter[int] = Counter()
    while pending:
        check_time()
        path, values = pending.popleft()
        containers = {id(each): each for each in values if isinstance(each, dict | list) and each}
        if pool := [each for number, each in containers.items() if visits[number] < _MOST_VISITS]:
            visits.update(containers.keys())
            pools[path] = pool
            if len(path) < MAX_DATA_DEPTH:
                pending += [((*path, step), members) for step, members in _members_by_step(path, pool).items()]
    return pools


def _members_by_step(path: Path, pool: list[Any]) -> dict[Any, list[Any]]:
    # In XML, a list of one member looks like the member.
    is_entry = len(path) > 1 and is_key(str(path[-1]), "entries") and XML_ELEMENT in pool[0]
    are_lists = (is_entry or any(type(each) is list for each in pool)) and path[-1:] != (...,)
    members: dict[Any, list[Any]] = defaultdict(list)
    for container in pool:
        if type(container) is list or are_lists:
            members[...] += members_in(container)
            continue
        is_map = _is_keyed_by_name(container)
        for key, member in container.items():
            if isinstance(member, dict | list):
                members[None if is_map or _VARIABLE_KEY.search(key) else key].append(member)
    return members


def lists_in(pools: Pools, roots: list[Any]) -> list[DataList]:
    """The largest lists whose members are dicts, rows, or places in a dict of columns."""
    sizes = {path: sum(map(len, members)) for path, members in pools.items() if branches(path)}
    found = [DataList.at(path, roots, ()) for path in pools if path not in sizes and _is_columnar(pools[path][0])]
    for path in sorted(sizes, key=lambda path: -sizes[path])[:_MOST_LISTS]:
        check_time()
        arrays = [member for member in pools[path] if type(member) is list]
        if 2 * len(arrays) <= len(pools[path]):
            found.append(DataList.at(path, roots))
        elif path[-1] is ... and _are_rows(arrays):
            header = _header(arrays, path, pools)
            found.append(DataList.at(path, roots, header, dict if header else list))
    return [each for each in found if any(each.pages)]


def markup_path(roots: list[Any]) -> Path | None:
    """The path to HTML that makes up most of the data, as in the answer to a "load more" button."""
    texts: dict[Path, list[str]] = defaultdict(list)
    for path, pool in pools_of(roots).items():
        for key, member in (each for container in pool for each in members_of(container)):
            if type(member) is str:
                texts[(*path, key if type(key) is str else ...)].append(member)
    sizes = {path: sum(map(len, found)) for path, found in texts.items()}
    path = max(sizes, key=sizes.__getitem__, default=())
    if 2 * sizes.get(path, 0) <= sum(sizes.values()) or not texts[path][0].lstrip().startswith("<"):
        return None
    # In a list, HTML beside other words is a record's description, and HTML in rows is a table's cells.
    member = path[: max((end for end in range(len(path) + 1) if branches(path[end - 1 : end])), default=0)]
    has_words = any(
        " " in found[0] for other, found in texts.items() if other != path and other[: len(member)] == member
    )
    return None if branches(path) > 1 or (member and has_words) else path


def _is_keyed_by_name(container: dict[str, Any]) -> bool:
    """Whether the values are all built alike, so that the keys are names or ids and no part of the template."""
    members = [
        each[0] if type(each) is list and each else each for each in islice(container.values(), 30) if each != []
    ]
    if len(members) < 3 or not all(type(member) is dict and len(member) > 1 for member in members):
        return False
    counts = Counter(key for member in members for key in member)
    shared = sum(count for count in counts.values() if count >= 0.8 * len(members))
    return shared >= 0.7 * counts.total() and (len(members) > 4 or all(map(_VARIABLE_KEY.search, container)))


def _are_rows(arrays: list[list[Any]]) -> bool:
    scalars = sum(not isinstance(cell, dict | list) for cell in arrays[-1])
    return len({len(row) for row in arrays}) <= 1 + len(arrays) // 3 and scalars > max(1, len(arrays[-1]) / 2)


def _header(arrays: list[list[Any]], path: Path, pools: dict[Path, list[Any]]) -> Path | None:
    """A list of as many distinct names as a row has places: elsewhere in the data, or as the first row."""

    def are_names(names: list[Any]) -> bool:
        is_text = all(type(name) is str and 0 < len(name) < 80 and not name[0].isdigit() for name in names)
        return is_text and len(set(names)) >= 0.9 * len(names)

    width = max(map(len, arrays))
    for other, pool in pools.items():
        if not branches(other) and type(names := pool[0]) is list and len(names) == width:
            if are_names(names):
                return other
            for key in ("name", "title", "label", "id", "key", "field", "fieldName", "text"):
                if are_names([name.get(key) if type(name) is dict else None for name in names]):
                    return (*other, ..., key)
    has_numbers = any(re.match(r"-?\d", text_of(cell)) for row in arrays[1:5] for cell in row)
    is_first = branches(path) == 1 and has_numbers and are_names(arrays[0])
    return (*path[:-1], 0) if is_first else None


def _is_columnar(container: Any) -> bool:
    columns = [each for each in container.values() if type(each) is list] if type(container) is dict else []
    is_even = len({len(column) for column in columns}) == 1 and len(columns[0]) > 2
    is_flat = is_even and not any(isinstance(column[0], dict | list) for column in columns)
    return is_flat and len(columns) >= max(2, 0.8 * len(container))


def leaves(row: Any) -> dict[Path, Any]:
    """A member's own values."""
    found: dict[Path, Any] = {}
    pending: list[tuple[Path, Any]] = [((), row)]
    for path, value in islice(pending, 2 * _MOST_LEAVES):
        if isinstance(value, dict | list):
            own = islice(_own_members(path, value), _MOST_LEAVES if len(path) < 6 else 0)
            pending += [((*path, key), member) for key, member in own if key != "@parent"]
        elif isinstance(value, str | int | float) and value != "":
            found[path] = value[:400] if isinstance(value, str) else value
    return found


def _own_members(path: Path, container: Any) -> Iterable[tuple[Any, Any]]:
    """A list within a record is a list of other things, unless it has one member or holds names and values."""
    if type(container) is dict or not path:
        return members_of(container)
    if all(type(each) is dict and len(each) == 2 and "value" in each for each in container[:20]):
        return [(text_of(each[key]), each["value"]) for each in container[:20] for key in each if key != "value"]
    return enumerate(container[:1] if len(container) == 1 or is_key(str(path[-1]), "envelopes") else [])
