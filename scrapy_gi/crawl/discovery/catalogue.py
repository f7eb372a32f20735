"""The items that a site has given, so that each comes out once and with the same columns as the others."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scrapy_gi.crawl.discovery.site_links import key_of
from scrapy_gi.crawl.discovery.url_patterns import path_parts
from scrapy_gi.crawl.ids.spilling_dict import SpillingDict
from scrapy_gi.documents.urls import resolve
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, item_class, record_of

if TYPE_CHECKING:
    from pathlib import Path

    from scrapy.crawler import Crawler

    from scrapy_gi.crawl.sampling.page import Page

#: An item is compared with this many earlier ones that have its title.
_MOST_NAMESAKES = 20


class Catalogue:
    """Items are known by their links. Records that have none, or share one, are left to their ids."""

    def __init__(self, crawler: Crawler, site: str, path: Path | None) -> None:
        self._site, self._seen = site, SpillingDict(path)
        self._columns: dict[str, str] = dict(self._seen.get("columns") or ())
        # The workers of scrapy-redis share a set of the requests that they have seen. Items go into it too.
        duplicates = getattr(getattr(crawler.engine._slot, "scheduler", None), "df", None)
        self._redis: Any = getattr(duplicates, "server", None)
        self._redis_key = getattr(duplicates, "key", "")

    def has(self, url: str) -> bool:
        key = f"item {self._site}{key_of(url)}"
        return bool(self._seen.get(key) or (self._redis and self._redis.sismember(self._redis_key, key)))

    def unseen_in_list(self, page: Page, records: list[Record]) -> list[Record]:
        uses, context = Counter(key_of(str(each.get("url", ""))) for each in records), _parts(page.url)
        unseen, known = [], {url for each in records if (url := each.get("url")) and self.has(url)}
        for record in records:
            url = record.get("url")
            if url and uses[key_of(url)] > 1:
                self._add(url)
                unseen.append(record)
            elif not url or (url not in known and self._add(url) and not self._is_alias(record, url, context)):
                unseen.append(record)
        self._seen.relieve()
        return unseen

    def is_unseen_page(self, page: Page, record: Record) -> bool:
        """Whether the item of this page is new. It is known afterwards."""
        url = address_of(page)
        is_new = all([self._add(each) for each in {key_of(each): each for each in (url, page.url)}.values()])  # noqa: C419
        self._seen.relieve()
        return is_new and not self._is_alias(record, url, set(), is_own_page=True)

    def _add(self, url: str) -> bool:
        key = f"item {self._site}{key_of(url)}"
        is_new = not self._seen.get(key) and (not self._redis or self._redis.sadd(self._redis_key, key))
        self._seen[key] = True
        return bool(is_new)

    def _is_alias(self, record: Record, url: str, context: set[str], *, is_own_page: bool = False) -> bool:
        """Whether a known item has this title, and a link that differs only by the way there, as through a category."""
        if "title" not in record:
            return False
        key, price = f"title {str(record['title']).casefold()}", str(record.get("price", ""))
        parts, earlier = _parts(url) - context or _parts(url), self._seen.get(key) or []
        for other_price, other_parts in earlier:
            is_nested = parts.issubset(other_parts) or parts.issuperset(other_parts)
            if is_nested and (is_own_page or price == other_price):
                return True
        self._seen[key] = [*earlier[-_MOST_NAMESAKES:], (price, sorted(parts))]
        return False

    def conformed(self, records: list[Record], added: dict[str, str], *, may_widen: bool) -> list[Record]:
        """The records in the site's one item class. Unless they `may_widen` it, they keep only its columns."""
        if not records:
            return records
        if may_widen or not self._columns:
            declared = {name: each["type"] for name, each in type(records[0]).fields.items()}
            columns = self._columns | declared | dict.fromkeys(added, "text") | self._columns
            self._columns = dict(sorted(columns.items(), key=lambda pair: pair[0] in TRAILING_FIELDS))
        cls = item_class(self._columns)
        rows = ({**added, **record._values} for record in records)
        return [record_of(cls, {name: row[name] for name in self._columns if name in row}) for row in rows]

    def close(self) -> None:
        self._seen["columns"] = list(self._columns.items())
        self._seen.close()


def address_of(page: Page) -> str:
    """The page's canonical URL, if it names one that can be this page. Some sites name their home page everywhere."""
    link = page.document.select_one("link[rel=canonical i][href]")
    url = link and resolve(page.url, link.attr("href") or "")
    return (
        url
        if url
        and urlsplit(url).netloc == urlsplit(page.url).netloc
        and path_parts(url)[-1:]
        and _names_the_same(url, page.url)
        else page.url
    )


def _names_the_same(canonical: str, url: str) -> bool:
    return path_parts(canonical)[-1] in path_parts(url)[-4:] and (
        "?" in canonical or not path_parts(canonical)[-1].isalpha()
    )


def _parts(url: str) -> set[str]:
    return {*path_parts(url), *urlsplit(url).query.split("&")} - {""}
