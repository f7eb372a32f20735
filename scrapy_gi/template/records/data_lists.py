"""Which list in some data holds the records: the one with the most varying information, as in a page."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import dropwhile
from math import log, sqrt
from typing import Any

from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.data.keys import is_key, key_has, key_words, keys_on
from scrapy_gi.documents.data.paths import Path, branches
from scrapy_gi.template.records.data_pools import DataList, leaves, lists_in, pools_of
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
    "beside no results": -3.0,  # it is slight or boilerplate, and an empty list says that there are no records
    "inside a record": -3.0,  # how much the outer list's members are records themselves, and not mere groups
    "refers to a list": -2.0,  # its members have no words of their own, only the ids of a neighbouring list's things
    "same in every response": -2.0,  # the share of members that another response has too
    "lists around it": -0.2,  # the main list is seldom deep inside others
    "part of a member": -0.1,  # the members' own keys may hold more, such as an id
}
_MEMBERS_JUDGED = 16
_PAGEFUL = 25
_WORDS = re.compile(r"[^\W\d]\S* |[^\x00-\x7f]|^[A-Z][a-z]+$")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def data_lists(roots: list[Any]) -> list[DataList]:
    """The lists in the data of some responses, the likeliest records first."""
    pools = pools_of(roots)
    outer = (pool[0] for path, pool in pools.items() if len(path) < 4 and not branches(path) and type(pool[0]) is dict)
    empty = {key for each in outer for key, member in each.items() if member == [] and not key_has(key, "boilerplate")}
    judged: dict[Path, DataList] = {}
    for each in sorted(lists_in(pools, roots), key=lambda each: len(each.path)):
        each.evidence = _of_members(each)
        each.evidence |= _of_place(each, judged, empty)
        judged[each.path] = each
    for each in judged.values():
        each.evidence["refers to a list"] = any(_refers_to(each, other) for other in judged.values())
        each.score = sum(WEIGHTS[name] * each.evidence[name] for name in WEIGHTS)
    return sorted(judged.values(), key=lambda each: -each.score)


def _of_members(found: DataList) -> dict[str, float]:
    rows = found.rows
    judged = [leaves(row) for row in rows[:: max(1, len(rows) // _MEMBERS_JUDGED)][: 2 * _MEMBERS_JUDGED]]
    columns: dict[Path, list[Any]] = defaultdict(list)
    for path, value in (each for values in judged for each in values.items()):
        columns[path].append(value)
    usual = {path: values for path, values in columns.items() if 2 * len(values) >= len(judged)}
    # Columns that repeat each other count once.
    varying = {frozenset(values): path for path, values in usual.items() if len(set(values)) > 1 or len(judged) == 1}
    worth = sum(_worth(value) for values in varying for value in values) / len(judged)
    width = sum(min(1.0, 2 * len(values) / len(judged)) for values in varying)
    count = len(rows) / len(found.pages)
    standard = {name for path in varying.values() for name in meanings_of(path, usual[path][0])}
    return {
        "information": log(1 + min(count, sqrt(count * _PAGEFUL), 3 * _PAGEFUL) * min(worth, 120)),
        "columns": log(min(12, max(width, 0.5))),
        "regularity": sum(2 * len(usual.keys() & values.keys()) > len(usual) for values in judged) / len(judged),
        "standard fields": len(standard),
        "has words": "title" in standard
        or any(len(str(value)) > 80 and " " in str(value) for values in varying for value in values),
        "same in every response": _share_repeated(found.pages),
        "width": width,
    }


def _of_place(found: DataList, others: dict[Path, DataList], empty: set[str]) -> dict[str, float]:
    """`empty` has the keys of the lists that have no members."""
    path, count = found.path, len(found.rows)
    keys = keys_on(path)
    list_keys = keys_on(tuple(dropwhile(lambda step: isinstance(step, str), path[::-1]))[::-1] or path)
    is_boilerplate = any(key_has(key, "boilerplate") for key in keys)
    is_slight = found.evidence["width"] < 4
    outer = [others[path[:end]] for end in range(len(path)) if path[:end] in others]
    return {
        "named as results": not list_keys or key_has(list_keys[-1], "results"),
        "in the page's own data": any(is_key(key, "page data") for key in keys),
        "named as boilerplate": is_boilerplate,
        "beside no results": any(is_boilerplate or (is_slight and is_key(key, "results")) for key in empty),
        "inside a record": max((_as_a_record(each, count) for each in outer if len(each.rows) != count), default=0.0),
        "lists around it": branches(path[:-1]),
        "part of a member": bool(path) and isinstance(path[-1], str),
    }


def _worth(value: Any) -> float:
    """What a value tells a reader. Hashes, flags and codes tell little."""
    if type(value) is not str:
        return 0.3 if type(value) is bool else 1.5
    if value.startswith(("http", "/")):
        return URL_WEIGHT
    return information(value) if _WORDS.search(value) and value[0] not in "{[" else 3.0 if _DATE.match(value) else 1.5


def meanings_of(path: Path, value: Any) -> set[str]:
    """The standard fields that a value may be, by its keys and its looks."""
    words = " ".join(map(key_words, keys_on(path)[-2:])).split()
    meanings = {index("names").get(word, "") for word in words}
    if type(value) is str and value.startswith(("http", "/")):
        return {"image" if "image" in meanings else "url"}
    if not any(map(str.isalpha, str(value))):
        meanings.discard("title")  # a number under a key such as `roomName` is a code
    return {"date"} if type(value) is str and _DATE.match(value) else meanings & {"title", "price", "date"}


def _refers_to(found: DataList, other: DataList) -> bool:
    if found.evidence["has words"] or not other.evidence["has words"] or found.path[:-2] != other.path[:-2]:
        return False
    ids = {text_of(row.get("id")) for row in other.rows if type(row) is dict} - {""}
    keys = Counter(key for row in found.rows[:4] for key, value in leaves(row).items() if text_of(value) in ids)
    return any(count > 2 and key_words(str(key[-1])).endswith(" id") for key, count in keys.items())


def _as_a_record(outer: DataList, members: int) -> float:
    """From 0 to 1, how far the outer list's members are records. A few sections with only a title each are not."""
    evidence, count = outer.evidence, len(outer.rows)
    if evidence["regularity"] < 0.8:
        return 0.0  # a mixed list, whose members of one kind are the records
    richness = min(1.0, max(0.0, (evidence["width"] - 2) / 4)) * min(1.0, (1 + evidence["standard fields"]) / 3)
    return richness * min(1.0, (count / len(outer.pages) - 1) / 4) * min(1.0, 15 * count / members)


def _share_repeated(pages: list[list[Any]]) -> float:
    texts = [{str(list(leaves(row).values())[:20]) for row in page[:8]} for page in pages]
    counts = Counter(text for page in texts for text in page)
    return sum(count for count in counts.values() if count > 1) / counts.total()
