"""The kinds of item that a site has, such as its products and its blog's posts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from scrapy_gi.crawl.discovery.starts import BARE_FIELDS
from scrapy_gi.crawl.discovery.url_patterns import UrlPatterns, is_specific, tokens_of
from scrapy_gi.crawl.sampling.library import Result
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.signature import Signature, are_alike, decode, encode
from scrapy_gi.template.records.judge import Judge
from scrapy_gi.wrapper.draft import Pages
from scrapy_gi.wrapper.induce import judge_of
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record
from scrapy_gi.wrapper.sites import site_of

LINK_FIELDS = {"title", "url"}
#: The share of their fields that two lists of one kind have in common: if their links agree, and if those don't tell.
_MOST, _NEARLY_ALL = 0.5, 0.9
_RECORDS_COMPARED = 200


@dataclass(eq=False)
class ItemKind:
    """How to recognise the lists and pages of one kind of item. It refers to no wrapper, so it survives re-learning."""

    fields: set[str]
    is_priced: bool
    #: The patterns of its items' URLs, and those of the URLs that other lists link to.
    urls: UrlPatterns = field(default_factory=UrlPatterns)
    foreign: UrlPatterns = field(default_factory=UrlPatterns)
    #: The patterns of the departments that lists show on cards with a price, as if they were items.
    departments: UrlPatterns = field(default_factory=UrlPatterns)
    #: The structure of a few of its items' own pages.
    signatures: list[Signature] = field(default_factory=list)
    #: Whether its lists have URLs like its items', as `/shop/lamps` is like `/shop/red-lamp`.
    is_among_lists: bool = False

    def records_in(self, result: Result, is_known: Callable[[str], bool]) -> list[Record]:
        """Those of a list's records that are of this kind. `is_known` tells the URLs of its items."""
        result = without(self.departments, result)
        if not (result.records and self._owns(first_of(result), is_known)):
            return []
        # A list may also hold sub-categories, which have no price and other addresses, or be a log of recent activity
        # that leads to items and to other things. Of such a list, only the records with an item's address are kept.
        is_mixed = has_prices(result) or self._share_of_fields(names_in(result)) <= _MOST
        return [each for each in result.records if "price" in each or not self._is_foreign(each, result.page, is_mixed)]

    def _share_of_fields(self, names: set[str]) -> float:
        return len(names & self.fields) / len(names | self.fields)

    def _owns(self, result: Result, is_known: Callable[[str], bool]) -> bool:
        """Whether the list shows this kind of item, by its prices, else by its links, and else by its fields alone."""
        names, urls, is_priced = names_in(result), links_of(result), has_prices(result)
        shared = self._share_of_fields(names)
        if not (urls and self.urls.patterns):
            return shared > (_NEARLY_ALL if urls or self.urls.patterns else _MOST)
        fitting = [each for each in map(self.urls.match, urls) if each is not None]
        is_index = self._is_index(names)
        if is_priced and self.is_priced and (shared > _MOST or (fitting and not is_index)):
            return True
        if 3 * sum(map(is_known, urls)) > len(urls) or 2 * sum(map(is_specific, fitting)) > len(urls):
            return not is_index or (shared > _MOST and "image" in names)
        is_alike = is_priced == self.is_priced and (names <= BARE_FIELDS) == (self.fields <= BARE_FIELDS)
        return is_alike and shared > (_MOST if fitting else _NEARLY_ALL)

    def _is_index(self, names: set[str]) -> bool:
        """Whether a list with these fields only leads to the items, whose own pages will say more."""
        lacks_prices = self.is_priced and "price" not in names
        return lacks_prices or names <= LINK_FIELDS < self.fields or 3 * len(names) < len(self.fields)

    def _is_foreign(self, record: Record, page: Page, is_mixed: bool) -> bool:
        url = str(record.get("url", ""))
        if site_of(url) != site_of(page.url) or self.urls.match(url):
            return False
        tokens = tokens_of(url)
        is_near = any(len(each) == len(tokens) and each[:1] == tokens[:1] for each in self.urls.patterns)
        return self.foreign.match(url) is not None or (is_mixed and not is_near)

    def has_page(self, page: Page) -> bool:
        """Whether the page is built like those of its items."""
        is_near = self.has_address(page.url)
        return any(are_alike(page.signature, each, neighbours=is_near) for each in self.signatures)

    def is_subject(self, result: Result) -> bool:
        """Whether a detail page is about such an item. A help page may have its layout, but not its URL or price."""
        marks = self.fields & ({"price"} if self.is_priced else {"date"})
        if marks & names_in(result) or is_specific(self.urls.match(result.page.url) or ()):
            return True
        return not marks and self.urls.match(result.page.url) is not None

    def has_address(self, url: str) -> bool:
        """Whether the URL has a pattern that only its items are known to have."""
        return not self.is_among_lists and is_specific(self.urls.match(url) or ()) and not self.departments.match(url)

    def is_root(self, url: str) -> bool:
        """Whether the URL is the folder that holds all of its items, and so no category."""
        tokens = tokens_of(url)
        are_inside = (each[: len(tokens)] == tokens != each for each in self.urls.patterns)
        return "?" not in url and bool(self.urls.patterns) and all(are_inside)

    def to_data(self) -> list[Any]:
        patterns = (sorted(each.patterns) for each in (self.urls, self.foreign, self.departments))
        return [sorted(self.fields), self.is_priced, *patterns, list(map(encode, self.signatures)), self.is_among_lists]

    @classmethod
    def from_data(cls, data: list[Any]) -> ItemKind:
        names, is_priced, urls, foreign, departments, signatures, is_among_lists = data
        patterns = UrlPatterns(urls), UrlPatterns(foreign), UrlPatterns(departments)
        return cls(set(names), is_priced, *patterns, list(map(decode, signatures)), is_among_lists)


def judged(page: Page) -> Judge:
    """The judge's view of this page alone. This is slow, so call it in a thread."""
    with Pages.of([page.response]) as pages:
        return judge_of(pages)


def without(urls: UrlPatterns, result: Result) -> Result:
    """The result without the records that lead to such URLs."""
    if not urls.patterns:
        return result
    return replace(result, records=[each for each in result.records if not urls.match(str(each.get("url", "")))])


def first_of(result: Result) -> Result:
    """The result with only as many records as it takes to tell their kind."""
    return replace(result, records=result.records[:_RECORDS_COMPARED])


def is_list(result: Result) -> bool:
    return bool(result.records) and result.template is not None and result.template.wrapper.kind == "list"


def links_of(result: Result) -> list[str]:
    """The records' links, if most have one of their own."""
    urls = list(dict.fromkeys(str(each["url"]).partition("#")[0] for each in result.records if "url" in each))
    return urls if 2 * len(urls) > len(result.records) else []


def names_in(result: Result) -> set[str]:
    return {name for record in result.records for name in record._values} - {*TRAILING_FIELDS}


def has_prices(result: Result) -> bool:
    return any("price" in record for record in result.records)
