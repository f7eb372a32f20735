"""A record's `record_id`: the site's own id for it, else its URL without volatile parts, else a digest of what it is.

It must be the same on the next crawl, so it never rests on a price or a position, and must differ between records.
"""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from hashlib import blake2b
from typing import Any, Literal

from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Field
from scrapy_gi.fields.meaning.candidate import name_words
from scrapy_gi.fields.values.types import resembles_date
from scrapy_gi.wordlists import index, mentions, table, terms

#: How many records are looked at.
ROWS = 500
ID_NAMES = ("id", "sku", "reference", "isbn", "ean")

_ID = re.compile(r"[\w.:/-]{1,64}")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{8,}")
_NUMBER = re.compile(r"\d+")
_PATH_NOISE = re.compile(r";\w*(?:sess|sid)\w*=[^/?]*|/ref=[^/?]*", re.IGNORECASE)


@dataclass(frozen=True)
class Identity:
    #: What the record is known by: its id or URL in the slot, its page's URL, or, failing those, its `keys`.
    source: Literal["id", "url", "page", "values"] = "values"
    slot: int | None = None
    #: The fields that say what the record is, and that don't change while it is listed.
    keys: tuple[str, ...] = ()
    #: Query parameters that this site fills with the visit, the search or the position.
    volatile: tuple[str, ...] = ()
    #: URLs that several records share.
    shared: tuple[str, ...] = ()


def infer_identity(sample: Sample, fields: Sequence[Field]) -> Identity:
    columns = {column.slot: column for column in sample.columns}
    named = {field.name: columns[field.slots[0]] for field in fields if field.slots and field.slots[0] in columns}
    keys = _lasting_keys(fields, named)
    by_values = Identity("values", None, _telling_keys(fields, named, keys))
    pages = sample.page_urls[:ROWS]
    titles: list[Any] = list(map(str, named["title"].values[:ROWS])) if "title" in named else []
    if len(set(titles)) < 2:
        titles = list(range(len(pages)))
    link, detail = named.get("url"), sample.kind == "detail"
    urls: list[Any] = list(pages) if detail else link.values[:ROWS] if link else [None] * len(pages)
    urls = [url[0] if isinstance(url, list) else url for url in urls]
    labelled = {column.slot for name, column in named.items() if name in ID_NAMES}
    for column in sorted(sample.columns, key=lambda column: column.slot not in labelled):
        if _is_own_id(column, column.slot in labelled, titles, urls, detail):
            return Identity("id", column.slot, keys)
    if not any(urls):
        return by_values
    volatile = _volatile_parameters(urls, pages, titles)
    owners = defaultdict(set)
    for row, (url, title) in enumerate(zip(urls, titles, strict=True)):
        if url:
            facts = str([named[key].values[row] for key in keys if key != "description"])
            owners[lasting_url(url, frozenset(volatile))].add((title, facts))
    shared = tuple(url for url, found in owners.items() if len(found) > 1)
    if link is None or detail:
        return Identity("page", None, keys, volatile, shared)
    if len(shared) > max(1, len(owners) / 10):
        return by_values  # these links lead to something else: an author, or the show that has these dates
    return Identity("url", link.slot if link.kind == "link" else None, keys, volatile, shared)


def identifier(identity: Identity) -> Callable[[dict[str, Any], str | None], str]:
    """A function from an item's values, and the raw value of the identity's slot, to its record_id."""
    keys, volatile, shared = identity.keys, frozenset(identity.volatile), frozenset(identity.shared)
    redirects, missing = terms("redirects"), terms("no id")
    fallback = "page_url" if identity.source == "page" else "url"

    def by_values(item: dict[str, Any], raw: str | None = None) -> str:
        return _digest(item, keys)

    def by_id(item: dict[str, Any], raw: str | None) -> str:
        return raw if raw and raw.lower() not in missing else by_url(item, None)

    def by_url(item: dict[str, Any], raw: str | None) -> str:
        url = raw or item.get(fallback)
        if not isinstance(url, str):
            return by_values(item)
        path = url
        if "=" in url or "#" in url:
            url = lasting_url(url, volatile)
            path = url.partition("?")[0]
        if url in shared or path.rstrip("/").rpartition("/")[2].partition(".")[0] in redirects:
            return f"{url}#{by_values(item)}"
        return url

    return {"id": by_id, "url": by_url, "page": by_url, "values": by_values}[identity.source]


def tell_apart(items: Collection[dict[str, Any]], identity: Identity) -> None:
    """Adds a digest to the ids of a page's records that share a URL and yet differ, as no sample record did."""
    if identity.source != "url" or len({item["record_id"] for item in items}) == len(items):
        return
    digests = defaultdict(set)
    for item in items:
        digests[item["record_id"]].add(_digest(item, identity.keys))
    for item in items:
        if len(digests[item["record_id"]]) > 1:
            item["record_id"] += f"#{_digest(item, identity.keys)}"


def _digest(item: dict[str, Any], keys: Sequence[str]) -> str:
    found = [str(item[key]) if key in item else item.get(f"{key}_text", "") for key in keys]
    if not any(found):
        found = [str(value) for key, value in item.items() if key != "page_url" and not isinstance(value, Decimal)]
    return blake2b("\x1f".join(found).encode("utf-8", "replace"), digest_size=8).hexdigest()


def lasting_url(url: str, volatile: frozenset[str] = frozenset()) -> str:
    """The URL without its session, tracking and position parts."""
    url, _, fragment = url.partition("#")
    path, _, query = url.partition("?")
    if "=" in path:
        path = _PATH_NOISE.sub("", path)
    if query:
        kept = [
            pair
            for pair in query.split("&")
            if (key := pair.partition("=")[0]) not in volatile and not _is_tracking(key)
        ]
        if kept:
            path = f"{path}?{'&'.join(sorted(kept))}"
    # A fragment can be all that tells records apart: #/flat/12, #item-12.
    return (
        f"{path}#{fragment}"
        if fragment and "=" not in fragment and (fragment[0] in "/!" or _NUMBER.search(fragment))
        else path
    )


@lru_cache(maxsize=1024)
def _is_tracking(key: str) -> bool:
    key, listed = key.lower(), terms("volatile")
    return key in listed or key.startswith(tuple(word[:-1] for word in listed if word.endswith("*")))


def _lasts(field: Field, columns: dict[str, Column]) -> bool:
    """Whether the field is no price, state, age or position."""
    if field.name not in columns or field.name.rstrip("_0123456789") in terms("changing"):
        return False
    if field.type == "number":
        return not _is_position(columns[field.name].values[:ROWS])
    # A title such as "Yesterday" is no age.
    is_age = field.name != "title" and any(
        resembles_date(text) and mentions(text, "relative") for text in field.samples
    )
    return field.type == "date" or (field.type in ("text", "list") and not is_age)


def _telling_keys(fields: Sequence[Field], columns: dict[str, Column], keys: tuple[str, ...]) -> tuple[str, ...]:
    """Where values alone tell records apart, all count but numbers that may grow, such as "12 views"."""
    return tuple(
        field.name
        for field in fields
        if _lasts(field, columns) and field.name != "image_urls"
        if field.name in keys or not field.format.caption or field.type != "number" or field.name in table("names")
    )


def _lasting_keys(fields: Sequence[Field], columns: dict[str, Column]) -> tuple[str, ...]:
    """The title, and the lasting fields that nearly every record has."""
    usual = (field for field in fields if field.fill >= 0.9 or field.name == "title")
    lasting = [field for field in usual if field.type != "list" and _lasts(field, columns)]
    # A number without a unit may be a count that grows, so it is used only if the rest won't do.
    sure = [field for field in lasting if field.type != "number" or field.format.units]
    rows = list(zip(*(map(str, columns[field.name].values[:ROWS]) for field in sure), strict=True))
    return tuple(field.name for field in (sure if rows and len(set(rows)) == len(rows) else lasting))


def _is_position(values: Sequence[Any]) -> bool:
    """Whether the values count the records: most are one more than the one before."""
    numbers = [int(found[-1][:18]) for value in values if isinstance(value, str) and (found := _NUMBER.findall(value))]
    steps = [after - before for before, after in itertools.pairwise(numbers)]
    return bool(steps) and steps.count(1) > 0.7 * len(steps)


def _is_own_id(column: Column, labelled: bool, titles: list[Any], urls: list[Any], detail: bool) -> bool:
    if column.inherited or not (labelled or column.kind in ("attribute", "data")):
        return False
    said = name_words(column.itemprop or column.attribute)
    if not labelled and not (said and (index("names").get(said[-1]) in ID_NAMES or said[-1] in terms("id words"))):
        return False
    values = column.values[:ROWS]
    if not all(isinstance(value, str) and _ID.fullmatch(value) for value in values):
        return False
    # An id may come again on another page, but only for the same record.
    if len(set(zip(values, titles, strict=True))) > len(set(values)) or len(set(values)) < 0.8 * len(values):
        return False
    if labelled:
        return True
    if not terms("passing ids").isdisjoint(said) or any(_is_tracking(word) for word in said):
        return False
    paths = [url and url.partition("?")[0] for url in urls]
    if len(set(zip(values, paths, strict=True))) > len(set(values)):
        return False
    cores = [max(_NUMBER.findall(value) or [value], key=len) for value in values]
    linked = [(core, url, path) for core, url, path in zip(cores, urls, paths, strict=True) if url]
    if sum(
        core in lasting_url(url) if len(core) > 3 else core in _NUMBER.findall(path.split("/", 3)[-1])
        for core, url, path in linked
    ) > 0.7 * len(values):
        return True
    if len(values) < 2 or (detail and column.kind == "attribute" and not column.itemprop):
        return False  # it may be the id of anything on the page
    # An element's `id` may be made up for each rendering.
    return column.attribute != "id" and not (_is_position(values) and cores[0] in ("0", "1"))


def _volatile_parameters(urls: list[Any], pages: list[str], titles: list[Any]) -> tuple[str, ...]:
    """The parameters that hold a position, a page's number or a visit's token, and that no record needs."""
    found: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for url, page in zip(urls, pages, strict=True):
        for pair in (url or "").partition("#")[0].partition("?")[2].split("&"):
            key, _, value = pair.partition("=")
            if key and not _is_tracking(key):
                found[key].append((page, value))

    def confused(dropped: Iterable[str]) -> int:
        """How many records would share their URL with another."""
        volatile = frozenset(dropped)
        records = {(lasting_url(url, volatile), title) for url, title in zip(urls, titles, strict=True) if url}
        return len(records) - len({url for url, _ in records})

    volatile: list[str] = []
    before = confused(()) if found else 0
    path_tells = bool(found) and confused(found) == before
    for key, pairs in found.items():
        values = [value for _, value in pairs]
        per_page = len(set(pairs)) == len({page for page, _ in pairs}) < len(pairs)
        token = all(map(_TOKEN.fullmatch, values))
        # Where the id is in the query too, a fixed word beside it may be part of it: shop=north&item=7.
        passing = per_page and (path_tells or token or len(set(values)) > 1)
        suspect = passing or (token and path_tells) or _is_position(values)
        if suspect and (path_tells or confused([*volatile, key]) == before):
            volatile.append(key)
    return tuple(volatile)
