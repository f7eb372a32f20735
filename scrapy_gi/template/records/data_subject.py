"""The one thing that some data describes, as a detail page does."""

from __future__ import annotations

from typing import Any

from scrapy_gi.documents.data.keys import key_has, key_words, keys_on, telling_keys
from scrapy_gi.documents.data.paths import Path, branches
from scrapy_gi.documents.sniffing import FEED_TAGS
from scrapy_gi.template.records.data_lists import meanings_of
from scrapy_gi.template.records.data_pools import DataList, leaves, pools_of

_DEEPEST = 9
_LEAST_VALUES = 4
#: A list inside a thing is one of its details, unless it has this score or this many members.
_SCORE_OF_CONTENT, _LONG = 9.5, 10


def subject_of(roots: list[Any], page_name: str | None = None) -> DataList | None:
    """The outermost object that has a title and more, if each response has one.

    A page embeds many such objects. Its `page_name`, which is its URL and its title, must mention the subject.
    """
    if any(type(root) is dict and not root.keys().isdisjoint(FEED_TAGS) for root in roots):
        return None  # a feed with no entries describes only itself
    things = {}
    for path, pool in pools_of(roots).items():
        if len(pool) <= len(roots) and _may_lead_to_it(path, page_name) and type(pool[0]) is dict:
            own = {key: value for key, value in leaves(pool[0]).items() if len(key) < 3 and len(telling_keys(key)) == 1}
            if len(own) >= _LEAST_VALUES and _is_a_thing(own, page_name, is_compared=len(pool) > 1):
                things[path] = (0 if page_name else -len(path), len(own))
    return DataList.at(max(things, key=things.__getitem__), roots) if things else None


def _may_lead_to_it(path: Path, page_name: str | None) -> bool:
    is_boilerplate = any(key_has(key, "boilerplate") for key in keys_on(path))
    return len(path) <= _DEEPEST and not is_boilerplate and (page_name is not None or not branches(path))


def _is_a_thing(values: dict[Path, Any], page_name: str | None, *, is_compared: bool) -> bool:
    meanings = {key: meanings_of(key, value) for key, value in values.items()}
    titles = [str(values[key]) for key in values if "title" in meanings[key]]
    ids = [str(value) for key, value in values.items() if key_words(str(key[-1])).endswith(("id", "sku", "slug"))]
    is_priced = any("price" in found for found in meanings.values())
    if page_name is None:
        return bool(titles) and (is_priced or bool(ids) or is_compared)
    is_named = any(len(name) > 3 and name.casefold() in page_name.casefold() for name in titles + ids)
    return bool(titles) and is_named and (is_priced or (bool(ids) and len(values) >= 2 * _LEAST_VALUES))


def is_part_of(found: DataList, subject: DataList) -> bool:
    """Whether a list is one of a thing's details, such as its reviews, and not a collection's content."""
    keys = keys_on(found.path)
    is_inside = found.path[: len(subject.path)] == subject.path
    is_content = bool(keys) and key_has(keys[-1], "results")
    is_priced = any(key_has(key, "prices") and not key_has(key, "bounds") for key in subject.rows[0])
    if found.evidence["named as boilerplate"] or (is_priced and not (is_inside and is_content)):
        return True
    return is_inside and not is_content and found.score < _SCORE_OF_CONTENT and max(map(len, found.pages)) < _LONG
