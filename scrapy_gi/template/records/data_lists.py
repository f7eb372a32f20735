"""The lists in decoded data, ranked. Data states its repeats, so they need only be pooled by path and weighed."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from math import log, sqrt
from typing import Any

from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.data.keys import is_key, key_has, key_words, keys_on, telling_keys
from scrapy_gi.documents.data.paths import Path, reached, written
from scrapy_gi.documents.data.rows import rows_of
from scrapy_gi.documents.references import members_of
from scrapy_gi.documents.xml import XML_ELEMENT
from scrapy_gi.limits import MAX_DATA_DEPTH, check_time
from scrapy_gi.template.tree import URL_WEIGHT, information
from scrapy_gi.wordlists import index

#: A list's score is the sum of these weights times its evidence.
WEIGHTS = {
    "information": 1.0,  # log of the varying words, links and numbers a response, under keys that most members have
    "columns": 0.8,  # log of the number of such keys: facets and menus have two or three
    "regularity": 2.0,  # the share of members that have most of those keys
    "standard fields": 0.5,  # how many of a title, a link, a picture, a price and a date it has
    "named as results": 0.7,  # its key is `results`, `hits`, `items`...
    "in the page's own data": 0.5,  # a key on the way to it is `pageProps`, `loaderData`...
    "named as boilerplate": -3.0,  # a key on the way to it is `facets`, `menu`, `related`...
    "inside a record": -3.0,  # how much the outer list's members are records themselves, and not mere groups
    "same in every response": -2.0,  # the share of members that another response has too
    "lists around it": -0.2,  # the main list is seldom deep inside others
    "part of a member": -0.1,  # the members' own keys may hold more, such as an id
}
_MOST_LISTS = 60
_MEMBERS_JUDGED = 16
_MOST_LEAVES = 150
_PAGEFUL = 25
_DEEPEST_SUBJECT = 5
_LEAST_SUBJECT_VALUES = 4
_STANDARD = frozenset(["title", "url", "image", "price", "date"])
#: A key that holds an id, a hash, a URL or arguments, and so differs from one response to the next.
_VARIABLE_KEY = re.compile(r"\d{3}|^\d+$|[/?({]|\d[a-z]+\d|[:_-]\d+$", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d]\S* |[^\x00-\x7f]|^[A-Z][a-z]+$")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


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


def data_lists(roots: list[Any]) -> list[DataList]:
    """The lists in the data of some responses, the likeliest records first."""
    pools = dict(_pools(roots))
    sizes = {path: sum(map(len, members)) for path, members in pools.items() if ... in path or None in path}
    found = []
    for path in sorted(sizes, key=lambda path: -sizes[path])[:_MOST_LISTS]:
        check_time()
        arrays = [member for member in pools[path] if type(member) is list]
        if 2 * len(arrays) <= len(pools[path]):
            found.append(_list_at(path, None, roots, dict))
        elif path[-1] is ... and _are_rows(arrays):
            header = _header(arrays, path, pools)
            found.append(_list_at(path, header, roots, dict if header else list))
    found += [_list_at(path, (), roots, dict) for path in pools if path not in sizes and _is_columnar(pools[path][0])]
    found = [each for each in found if any(each.pages)]
    by_path = {each.path: each for each in found}
    for each in sorted(found, key=lambda each: len(each.path)):
        each.evidence = _evidence(each, by_path)
        each.score = sum(WEIGHTS[name] * each.evidence[name] for name in WEIGHTS)
    return sorted(found, key=lambda each: -each.score)


def subject_of(roots: list[Any]) -> DataList | None:
    """The one thing that each response describes, if there is one: the outermost object with a title and more."""
    if any(type(root) is dict and not root.keys().isdisjoint(("rss", "feed", "rdf:RDF")) for root in roots):
        return None  # a feed with no entries describes only itself
    best, most = None, _LEAST_SUBJECT_VALUES - 1
    for path, pool in _pools(roots):
        if len(path) > _DEEPEST_SUBJECT or (best and len(path) > len(best.path)):
            break
        if ... in path or None in path or type(pool[0]) is not dict or any(key_has(key, "boilerplate") for key in path):
            continue
        own = {key: value for key, value in leaves(pool[0]).items() if len(telling_keys(key)) == 1 and len(key) < 3}
        meanings = {name for key, value in own.items() for name in _meanings(key, value)}
        is_thing = "price" in meanings or any(key_words(str(key[-1])).endswith(("id", "sku", "slug")) for key in own)
        if "title" in meanings and (is_thing or len(pool) > 1) and len(own) > most:
            best, most = _list_at(path, None, roots, dict), len(own)
    return best


def markup_path(roots: list[Any]) -> Path | None:
    """The path to HTML that makes up most of the data, as in the answer to a "load more" button."""
    sizes: Counter[Path] = Counter()
    total = values = 0
    for path, pool in _pools(roots):
        for container in pool:
            for key, member in members_of(container):
                values += 1
                if type(member) is str and XML_ELEMENT not in pool[0]:
                    total += len(member)
                    if member.lstrip()[:1] == "<" and "</" in member:
                        sizes[(*path, key if type(key) is str else ...)] += len(member) + 20
    if not sizes:
        return None
    ((path, size),) = sizes.most_common(1)
    # In a list of records, HTML beside other values is a description.
    members = sum(len(reached(root, path)) for root in roots)
    return path if size > 0.5 * total and (members <= len(roots) or values <= 5 * members) else None


def _list_at(path: Path, header: Path | None, roots: list[Any], kind: type) -> DataList:
    return DataList(path, header, [[row for row in rows_of(root, path, header) if type(row) is kind] for root in roots])


def _pools(roots: list[Any]) -> Iterator[tuple[Path, list[Any]]]:
    """The dicts and lists at each path. References lead to a container by many paths, of which a few are followed."""
    pending: deque[tuple[Path, list[Any]]] = deque([((), roots)])
    visits: Counter[int] = Counter()
    while pending:
        check_time()
        path, values = pending.popleft()
        containers: dict[int, Any] = {id(each): each for each in values if isinstance(each, dict | list) and each}
        if not (pool := [each for number, each in containers.items() if visits[number] < 3]):
            continue
        visits.update(containers.keys())
        yield path, pool
        inner: dict[Any, list[Any]] = defaultdict(list)
        # In XML, a list of one member looks like the member.
        is_entry = XML_ELEMENT in pool[0] and len(path) > 1 and is_key(str(path[-1]), "entries")
        has_lists = (is_entry or any(type(each) is list for each in pool)) and path[-1:] != (...,)
        for container in pool if len(path) < MAX_DATA_DEPTH else ():
            if type(container) is list or has_lists:
                inner[...] += container if type(container) is list else [container]
            else:
                is_map = _is_keyed_by_name(container)
                for key, member in container.items():
                    if isinstance(member, dict | list):
                        inner[None if is_map or (path and _is_variable(key)) or key.isdigit() else key].append(member)
        pending += [((*path, step), members) for step, members in inner.items()]


def _is_variable(key: str) -> bool:
    return bool(_VARIABLE_KEY.search(key)) and key != "i18n"


def _is_keyed_by_name(container: dict[str, Any]) -> bool:
    """Whether the values are all built alike, so that the keys are names or ids and no part of the template."""
    members = list(islice(container.values(), 30))
    if len(members) < 3 or not all(type(member) is dict and len(member) > 1 for member in members):
        return False
    counts = Counter(key for member in members for key in member)
    shared = sum(count for count in counts.values() if count >= 0.8 * len(members))
    return shared >= 0.7 * counts.total() and (len(members) > 4 or all(map(_is_variable, container)))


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
        if ... not in other and None not in other and type(names := pool[0]) is list and len(names) == width:
            if are_names(names):
                return other
            for key in ("name", "title", "label", "id", "key", "field", "fieldName", "text"):
                if are_names([name.get(key) if type(name) is dict else None for name in names]):
                    return (*other, ..., key)
    has_numbers = any(re.match(r"-?\d", text_of(cell)) for row in arrays[1:5] for cell in row)
    is_first = path.count(...) == 1 and None not in path and has_numbers and are_names(arrays[0])
    return (*path[:-1], 0) if is_first else None


def _is_columnar(container: Any) -> bool:
    columns = [each for each in container.values() if type(each) is list] if type(container) is dict else []
    is_even = len({len(column) for column in columns}) == 1 and len(columns[0]) > 2
    is_flat = is_even and not any(isinstance(column[0], dict | list) for column in columns)
    return is_flat and len(columns) >= max(2, 0.8 * len(container))


def leaves(row: Any) -> dict[Path, Any]:
    """A member's own values. Those in a list within it are left out, unless the list has only one."""
    found: dict[Path, Any] = {}
    pending: list[tuple[Path, Any]] = [((), row)]
    for path, value in islice(pending, 2 * _MOST_LEAVES):
        if type(value) is dict:
            members = islice(value.items(), _MOST_LEAVES if len(path) < 6 else 0)
            pending += [((*path, key), member) for key, member in members if key != "@parent"]
        elif type(value) is list:
            is_single = len(value) == 1 or not path or is_key(str(path[-1]), "envelopes")
            taken = value[: 1 if path else _MOST_LEAVES] if is_single and len(path) < 6 else []
            pending += [((*path, number), member) for number, member in enumerate(taken)]
        elif isinstance(value, str | int | float) and value != "":
            found[path] = value[:400] if isinstance(value, str) else value
    return found


def _worth(value: Any) -> float:
    """What a value tells a reader. Hashes, flags and codes tell little."""
    if type(value) is not str:
        return 0.3 if type(value) is bool else 1.5
    if value.startswith(("http", "/")):
        return URL_WEIGHT
    return information(value) if _WORDS.search(value) and value[0] not in "{[" else 3.0 if _DATE.match(value) else 1.5


def _meanings(path: Path, value: Any) -> set[str]:
    words = " ".join(map(key_words, keys_on(path)[-2:])).split()
    meanings = {index("names").get(word, "") for word in words}
    if type(value) is str and value.startswith(("http", "/")):
        return {"image" if "image" in meanings else "url"}
    return {"date"} if type(value) is str and _DATE.match(value) else meanings & {"title", "price", "date"}


def _evidence(found: DataList, by_path: dict[Path, DataList]) -> dict[str, float]:
    rows = found.rows
    judged = [leaves(row) for row in rows[:: max(1, len(rows) // _MEMBERS_JUDGED)][: 2 * _MEMBERS_JUDGED]]
    columns: dict[Path, list[Any]] = defaultdict(list)
    for values in judged:
        for path, value in values.items():
            columns[path].append(value)
    usual = {path: values for path, values in columns.items() if 2 * len(values) >= len(judged)}
    # Columns that repeat each other count once.
    varying = {frozenset(values): path for path, values in usual.items() if len(set(values)) > 1 or len(judged) == 1}
    each = sum(_worth(value) for values in varying for value in values) / len(judged)
    width = sum(min(1.0, 2 * len(values) / len(judged)) for values in varying)
    standard = {name for path in varying.values() for name in _meanings(path, usual[path][0])}
    count = len(rows) / len(found.pages)
    keys = keys_on(found.path)
    outer = [by_path[found.path[:end]] for end in range(len(found.path)) if found.path[:end] in by_path]
    outer = [each for each in outer if each.evidence and len(each.rows) != len(rows)]
    return {
        "information": log(1 + min(count, sqrt(count * _PAGEFUL), 3 * _PAGEFUL) * min(each, 120)),
        "columns": log(min(12, max(width, 0.5))),
        "regularity": sum(2 * len(usual.keys() & values.keys()) > len(usual) for values in judged) / len(judged),
        "standard fields": len(standard),
        "named as results": not keys or key_has(keys[-1], "results"),
        "in the page's own data": any(is_key(key, "page data") for key in keys),
        "named as boilerplate": any(key_has(key, "boilerplate") for key in keys),
        "inside a record": max((_as_a_record(each, len(rows)) for each in outer), default=0.0),
        "same in every response": _share_repeated(found.pages),
        "lists around it": sum(step is ... or step is None for step in found.path[:-1]),
        "part of a member": isinstance(found.path[-1:] and found.path[-1], str),
        "width": width,
    }


def _as_a_record(outer: DataList, members: int) -> float:
    """A few sections with a title each are groups. Many things with a link, a price and more of their own are not."""
    evidence, count = outer.evidence, len(outer.rows)
    if outer.path[-1] is not ... and outer.path[-1] is not None and evidence["regularity"] < 0.5:
        return 0.0
    richness = min(1.0, max(0.0, (evidence["width"] - 2) / 4)) * min(1.0, (1 + evidence["standard fields"]) / 3)
    return richness * min(1.0, (count / len(outer.pages) - 1) / 4) * min(1.0, 15 * count / members)


def _share_repeated(pages: list[list[Any]]) -> float:
    texts = [{str(list(leaves(row).values())[:20]) for row in page[:8]} for page in pages]
    counts = Counter(text for page in texts for text in page)
    return sum(count for count in counts.values() if count > 1) / counts.total()
