"""Making each record's id, in the way that was learned for its template."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from hashlib import blake2b
from typing import Any, Literal

from scrapy_gi.fields.identity.lasting_urls import is_redirect, lasting_url
from scrapy_gi.wordlists import terms

#: What stands before the number of a record that has the same id and keys as an earlier one.
ALIKE = "#alike-"
_ADDITIONS = re.compile(rf"(.*?)(#[\da-f]{{16}})?({ALIKE}\d+)?", re.DOTALL)


@dataclass(frozen=True)
class Identity:
    #: What the record is known by: its id or URL in the slot, its page's URL, or, failing those, its `keys`.
    source: Literal["id", "url", "page", "values"] = "values"
    slot: int | None = None
    #: The fields that say what the record is, and that don't change while it is listed.
    keys: tuple[str, ...] = ()
    #: Query parameters that this site fills with the visit, the search or the position.
    volatile: tuple[str, ...] = ()
    #: Digests of the URLs that several records share. Older files have the URLs themselves.
    shared: tuple[str, ...] = ()
    #: Query parameters that have the name of a tracking parameter, but hold the record's id on this site.
    needed: tuple[str, ...] = ()
    #: The slots that count the records, and those that hold the heading above them.
    positions: tuple[int, ...] = ()
    headings: tuple[int, ...] = ()

    def is_shared(self, url: str) -> bool:
        """Whether the lasting URL is known not to belong to one record alone."""
        return is_redirect(url) or (bool(self.shared) and (url in self.shared or digest(url) in self.shared))


def identifier(identity: Identity) -> Callable[[dict[str, Any], str | None], str]:
    """A function from an item's values, and the raw value of the identity's slot, to its record_id."""
    volatile, needed, placeholders = frozenset(identity.volatile), frozenset(identity.needed), terms("no id", "ids")
    url_key = "page_url" if identity.source == "page" else "url"

    def by_values(item: dict[str, Any], raw: str | None = None) -> str:
        return digest_of_keys(item, identity.keys)

    def by_id(item: dict[str, Any], raw: str | None) -> str:
        return raw if raw and raw.lower() not in placeholders else by_url(item, None)

    def by_url(item: dict[str, Any], raw: str | None) -> str:
        url = raw or item.get(url_key)
        if not isinstance(url, str):
            return by_values(item)
        url = lasting_url(url, volatile, needed)
        return f"{url}#{by_values(item)}" if identity.is_shared(url) else url

    return {"id": by_id, "url": by_url, "page": by_url, "values": by_values}[identity.source]


def tell_apart(items: Collection[dict[str, Any]], identity: Identity) -> None:
    """Extend the ids that different records of one page share. A record that the page shows twice keeps one id."""
    if len({item["record_id"] for item in items}) == len(items):
        return
    sharers = defaultdict(list)
    for item in items:
        sharers[item["record_id"]].append(item)
    for record_id, group in sharers.items():
        digests = [digest_of_keys(item, identity.keys) for item in group] if len(group) > 1 else []
        keys_differ = len(set(digests)) > 1
        variants: dict[str, dict[object, int]] = defaultdict(dict)
        for place, (item, keys) in enumerate(zip(group, digests, strict=False)):
            # Rows that have no id or link of their own all count, even equal ones.
            variant = place if record_id == keys else tuple(v for v in item.values() if isinstance(v, Decimal))
            number = variants[keys].setdefault(variant, len(variants[keys]) + 1)
            item["record_id"] += (f"#{keys}" if keys_differ else "") + (f"{ALIKE}{number}" if number > 1 else "")


def own_id(record_id: str, identity: Identity) -> str:
    """The id that a record would have if it were alone on its page: the reverse of `tell_apart`."""
    if "#" not in record_id or not (parts := _ADDITIONS.fullmatch(record_id)):
        return record_id
    return parts[1] + parts[2] if parts[2] and identity.is_shared(parts[1]) else parts[1]


def digest_of_keys(item: Mapping[str, Any], keys: Sequence[str]) -> str:
    found = [str(item[key]) if key in item else item.get(f"{key}_text", "") for key in keys]
    if not any(found):
        # The id counts as None whether or not it has been set, so that the digest is the same before and after.
        others = {**item, "record_id": None}.items()
        found = [str(value) for key, value in others if key != "page_url" and not isinstance(value, Decimal)]
    return digest("\x1f".join(found))


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "replace"), digest_size=8).hexdigest()
