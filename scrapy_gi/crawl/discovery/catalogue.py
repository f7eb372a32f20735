"""The items that a site has given, so that each comes out once and with the same columns as the others."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from scrapy.crawler import Crawler

from scrapy_gi.crawl.discovery.site_links import in_batches, key_of
from scrapy_gi.crawl.discovery.url_patterns import path_parts, tokens_of
from scrapy_gi.crawl.ids.spilling_dict import SpillingDict
from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.crawl.options import JOB_FOLDER
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.stores.store import safe_name
from scrapy_gi.documents.urls import resolve
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, item_class, record_of
from scrapy_gi.wrapper.sites import site_of

#: An item is compared with this many earlier ones that have its title.
_MOST_NAMESAKES = 20
_MOST_ALIASES = 50_000
#: The first two in a URL end its host and its top folder, which a list may name among its items.
_FOLDER_END = re.compile(r"(?<![:/])/(?=.)")
_SHARED_SECONDS = 7 * 24 * 3600


class _Namesake(NamedTuple):
    """What tells an item from others with its title."""

    price: str
    #: Where its link has words, numbers and parameters.
    form: str
    #: The parts of its link, apart from those of its list's own address.
    parts: tuple[str, ...]
    record_id: str

    def is_alias_of(self, other: _Namesake) -> bool:
        """Two links lead to one item if one only adds to the other, as a category does, or is of another form."""
        ours, theirs = set(self.parts), set(other.parts)
        is_other_form = self.form != other.form and not all(map(str.isalpha, ours & theirs))
        return self.price in ("", other.price) and (ours <= theirs or theirs <= ours or is_other_form)


class Catalogue:
    """Recognises an item by its link. Records that have no link, or share one, are told apart later by their ids."""

    def __init__(self, crawler: Crawler, site: str) -> None:
        job = crawler.settings.get("JOBDIR")
        self._seen = SpillingDict(Path(job, JOB_FOLDER, f"items-{safe_name(site)}.sqlite") if job else None)
        self._columns: dict[str, str] = dict(self._seen.get("columns") or ())
        self._addresses: Recent[str, str] = Recent()
        #: For items' other links, their ids. The next crawl may come to such a link first, and must give the same id.
        self.aliases: Recent[str, str] = Recent(_MOST_ALIASES)
        # The workers of scrapy-redis share a set of the requests that they have seen. Items go into it too.
        duplicates = getattr(getattr(crawler.engine._slot, "scheduler", None), "df", None)
        self._redis: Any = getattr(duplicates, "server", None)
        self.is_shared = self._redis is not None
        self._redis_key = getattr(duplicates, "key", "")

    def share(self, name: str, note: bytes) -> None:
        """Leave a note for the crawl's other workers, whose stores may be their own."""
        if self._redis:
            self._redis.set(f"{self._redis_key}:{name}", note, ex=_SHARED_SECONDS)

    def shared(self, name: str) -> bytes | None:
        return self._redis.get(f"{self._redis_key}:{name}") if self._redis else None

    def has(self, url: str) -> bool:
        key = self._key(url)
        return bool(self._seen.get(key) or (self._redis and self._redis.sismember(self._redis_key, key)))

    def covers(self, url: str) -> bool:
        """Whether the URL is a known item's, or lies below one, as its reviews or its history do."""
        above = (url[: cut.start()] for cut in _FOLDER_END.finditer(url.partition("?")[0]))
        self._seen.relieve()  # Each look-up brings its entry back into memory.
        return self.has(url) or any(map(self.has, islice(above, 2, None)))

    async def unseen_in_list(self, page: Page, records: list[Record]) -> list[Record]:
        versions = {(each.get("url"), each.get("title"), each.get("date"), each.get("price")) for each in records}
        uses, context, unseen = Counter(url for url, *_ in versions), _parts(page.url), []
        async for batch in in_batches(records):
            for record in batch:
                url = record.get("url")
                is_new = not url or "#" in url or (self._add(url) and not self._is_alias(record, url, context))
                if is_new or uses[url] > 1:
                    unseen.append(record)
            self._seen.relieve()
        return unseen

    def unseen_in_page(self, page: Page, records: list[Record]) -> list[Record]:
        """The record of an item's own page, if the item is new."""
        url = self.address_of(page)
        is_new = not self.has(page.url) and self._add(url)
        self._add(page.url)
        self._seen.relieve()
        return [each for each in records if is_new and not self._is_alias(each, url, None)]

    def address_of(self, page: Page) -> str:
        """The page's canonical URL, unless that is a page above it. Some sites name their home page everywhere."""
        if page.url not in self._addresses:
            link = page.document.select_one("link[rel=canonical i][href]") if page.response.body else None
            url = (link and resolve(page.url, link.attr("href") or "")) or page.url
            theirs, ours = path_parts(url), path_parts(page.url)
            is_above = theirs == ours[: len(theirs)] and (theirs != ours or not _is_named(theirs)) and "?" not in url
            self._addresses[page.url] = page.url if is_above or site_of(url) != site_of(page.url) else url
        return self._addresses[page.url]

    def _key(self, url: str) -> str:
        return f"item {site_of(url)}{key_of(url)}"

    def _add(self, url: str) -> bool:
        key = self._key(url)
        is_new = not self._seen.get(key) and (not self._redis or self._redis.sadd(self._redis_key, key))
        self._seen[key] = True
        return bool(is_new)

    def _is_alias(self, record: Record, url: str, context: set[str] | None) -> bool:
        """Whether the item is known under another link. An own page has no `context`, and may show another price."""
        if "title" not in record:
            return False
        if record_id := self.aliases.get(key_of(url)):
            record["record_id"] = record_id
        key, parts = f"title {str(record['title']).casefold()}", _parts(url)
        price = "" if context is None else str(record.get("price"))
        form = "".join(token[0] if token == "0" or token[0] == "?" else "/" for token in tokens_of(url))
        ours = _Namesake(price, form, tuple(parts - (context or set()) or parts), record["record_id"])
        earlier = self._seen.get(key) or []
        if first := next((each for each in map(_Namesake._make, earlier) if ours.is_alias_of(each)), None):
            self.aliases[key_of(url)] = first.record_id
            return True
        self._seen[key] = [*earlier[-_MOST_NAMESAKES:], tuple(ours)]
        if not self._redis:
            return False
        # A set can only be asked for an exact match, so across workers the links must have the same slug and numbers.
        names = sorted(part for part in ours.parts if not part.isalpha()) or path_parts(url)[-1:]
        return not self._redis.sadd(self._redis_key, f"{key} {site_of(url)} {record.get('price')} {names}")

    def conformed(self, records: list[Record], added: dict[str, str], *, may_widen: bool = True) -> list[Record]:
        """The records in the site's one item class. Unless they `may_widen` it, they keep only its columns."""
        if not records:
            return records
        if may_widen or not self._columns:
            declared = {name: each["type"] for name, each in type(records[0]).fields.items()}
            new = {name: "url" if name == "url" else "text" for name in added}
            columns = self._columns | declared | new | self._columns
            self._columns = dict(sorted(columns.items(), key=lambda pair: pair[0] in TRAILING_FIELDS))
        cls = item_class(self._columns)
        rows = ({**added, **record._values} for record in records)
        return [record_of(cls, {name: row[name] for name in self._columns if name in row}) for row in rows]

    def close(self) -> None:
        self._seen["columns"] = list(self._columns.items())
        self._seen.close()


def _is_named(parts: list[str]) -> bool:
    """Whether a path can be an item's without its query. `/red-lamp` can, and `/product.php` can't."""
    return bool(parts) and not parts[-1].isalpha()


def _parts(url: str) -> set[str]:
    return {*path_parts(url), *urlsplit(url).query.split("&")} - {""}
