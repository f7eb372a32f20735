"""The kinds of item that a site has, such as its products and its blog's posts, and which is the main one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from scrapy_gi.crawl.discovery.site_links import key_of
from scrapy_gi.crawl.discovery.starts import BARE_FIELDS
from scrapy_gi.crawl.discovery.url_patterns import UrlPatterns, is_specific, tokens_of, written
from scrapy_gi.crawl.sampling.evidence import SURE
from scrapy_gi.crawl.sampling.library import Result
from scrapy_gi.crawl.sampling.signature import Signature, are_alike, decode, encode
from scrapy_gi.documents.urls import resolve
from scrapy_gi.wrapper.hints.examples import letters, load_examples
from scrapy_gi.wrapper.items import TRAILING_FIELDS
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy_gi.crawl.options import SiteOptions
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.items import Record

#: A kind's claim to be the main one is the number of its items, times the weight of each sign that it has.
_WEIGHTS = {
    "priced": 8.0,  # A site that sells something is there for that.
    "paged": 3.0,  # It has more items than the survey saw.
    "on the start page": 2.0,  # A site puts its main items in its window.
    "bare": 0.6,  # Names and pictures alone may be a gallery, or a list of lists.
    "links only": 0.2,  # Without even pictures, they are usually a menu.
    "unlinked": 0.3,  # Rows with no page of their own are often a table within some other item.
    "unlisted": 0.3,  # No list shows them, so their number is only that of the links which look like theirs.
}
_LINK_FIELDS = {"title", "url"}
_MOST_SIGNATURES = 4
_LEAST_ITEMS = 3
_TELLING_EXAMPLE = 8


@dataclass(eq=False)
class ItemKind:
    """What tells a kind's lists and pages from others. It names no wrapper, so it outlasts re-learning."""

    fields: set[str]
    is_priced: bool
    #: The patterns of its items' URLs, and those of the URLs that other lists link to.
    urls: UrlPatterns = field(default_factory=UrlPatterns)
    foreign: UrlPatterns = field(default_factory=UrlPatterns)
    #: The structure of a few of its items' own pages.
    signatures: list[Signature] = field(default_factory=list)
    #: Whether its lists have URLs like its items', as `/shop/lamps` is like `/shop/red-lamp`.
    is_among_lists: bool = False

    def records_in(self, result: Result, is_known: Callable[[str], bool]) -> list[Record]:
        """Those of a list's records that are of this kind. `is_known` tells the URLs of its items."""
        names, urls = _names(result), links_of(result)
        shared = len(names & self.fields) / len(names | self.fields)
        if not (urls and self.urls.patterns):
            return result.records if shared > 0.7 else []
        patterns = [self.urls.match(url) for url in urls]
        fitting = [each for each in patterns if each is not None]
        is_priced = _is_priced(result)
        # A mere index only leads to the items, whose own pages will say more.
        is_index = (self.is_priced and not is_priced) or names <= _LINK_FIELDS < self.fields
        is_index |= 3 * len(names) < len(self.fields)
        if is_priced and self.is_priced and (shared > 0.5 or (fitting and not is_index)):
            is_ours = True
        elif 3 * sum(map(is_known, urls)) > len(urls) or 2 * sum(map(is_specific, fitting)) > len(urls):
            is_ours = not is_index or (shared > 0.5 and "image" in names)
        else:
            is_alike = is_priced == self.is_priced and (names <= BARE_FIELDS) == (self.fields <= BARE_FIELDS)
            is_ours = is_alike and shared > (0.5 if fitting else 0.9)
        if not is_ours:
            return []
        # One list may mix its items with sub-categories, which have no price and other addresses.
        return [
            each for each in result.records if "price" in each or not self._is_foreign(each, result.page, is_priced)
        ]

    def _is_foreign(self, record: Record, page: Page, among_priced: bool) -> bool:
        url = str(record.get("url", ""))
        if site_of(url) != site_of(page.url) or self.urls.match(url):
            return False
        tokens = tokens_of(url)
        is_near = any(len(each) == len(tokens) and each[:1] == tokens[:1] for each in self.urls.patterns)
        return self.foreign.match(url) is not None or (among_priced and not is_near)

    def has_page(self, page: Page) -> bool:
        """Whether the page is built like those of its items."""
        is_near = self.has_address(page.url)
        return any(are_alike(page.signature, each, neighbours=is_near) for each in self.signatures)

    def has_address(self, url: str) -> bool:
        """Whether the URL has a pattern that only its items are known to have."""
        return not self.is_among_lists and is_specific(self.urls.match(url) or ())

    def is_root(self, url: str) -> bool:
        """Whether the URL is the folder that holds all of its items, and so no category."""
        tokens = tokens_of(url)
        return bool(self.urls.patterns) and all(each[: len(tokens)] == tokens != each for each in self.urls.patterns)

    def to_data(self) -> list[Any]:
        patterns = sorted(self.urls.patterns), sorted(self.foreign.patterns)
        return [sorted(self.fields), self.is_priced, *patterns, list(map(encode, self.signatures)), self.is_among_lists]

    @classmethod
    def from_data(cls, data: list[Any]) -> ItemKind:
        names, is_priced, urls, foreign, signatures, is_among_lists = data
        return cls(
            set(names),
            is_priced,
            UrlPatterns(urls),
            UrlPatterns(foreign),
            list(map(decode, signatures)),
            is_among_lists,
        )


@dataclass(eq=False)
class Finding:
    """A kind, with the surveyed pages that show it."""

    kind: ItemKind
    lists: list[Result] = field(default_factory=list)
    own_pages: list[Result] = field(default_factory=list)
    items: set[str] = field(default_factory=set)
    #: For a kind that no list shows, how many links look like those to its pages.
    links: int = 0

    def add_list(self, result: Result, records: list[Record]) -> None:
        self.lists.append(result)
        self.items.update(key_of(each["url"]) if "url" in each else each["record_id"] for each in records)
        self.kind.urls.learn(
            [each["url"] for each in records if "url" in each and ("price" in each or not self.kind.is_priced)]
        )

    def add_page(self, result: Result) -> None:
        self.own_pages.append(result)
        if len(self.kind.signatures) < _MOST_SIGNATURES:
            self.kind.signatures.append(result.page.signature)

    def has(self, url: str) -> bool:
        return key_of(url) in self.items

    @property
    def size(self) -> int:
        return len(self.items) or self.links

    @property
    def is_worth_naming(self) -> bool:
        """Help pages, menus and tables make kinds too. Articles, events and goods have dates or prices, or a list."""
        is_typed = not self.kind.fields.isdisjoint(("date", "price"))
        is_listed = self.lists and not self.kind.fields <= BARE_FIELDS
        return self.size >= _LEAST_ITEMS and bool(self.kind.urls.patterns and (is_typed or is_listed))

    def reads(self, page: Page) -> bool:
        """Whether one of its lists' templates finds items of its kind on the page."""
        results = (
            Result(page, each.read(page).records, each) for each in {each.template for each in self.lists} if each
        )
        return any(each.records and self.kind.records_in(each, self.has) for each in results)

    @property
    def first_url(self) -> str:
        return max(self.lists or self.own_pages, key=lambda each: len(each.records)).page.url

    def __str__(self) -> str:
        patterns = sorted(map(written, self.kind.urls.patterns), key=len)[:2]
        return ", ".join(sorted(self.kind.fields)[:8]) + f" at {' and '.join(patterns)}" * bool(patterns)

    def claim(self, start: Page, options: SiteOptions) -> tuple[bool, float, float]:
        """The examples count first, then the share of the requested fields that it has, and then its signs."""
        results = self.lists + self.own_pages
        examples = load_examples(options.hints.get("examples"))
        text = letters(" ".join(str(each._values) for result in results for each in result.records)) if examples else ""
        has_example = any(v.weight_in(text) >= _TELLING_EXAMPLE for each in examples for v in each.values.values())
        request = options.hints.get("fields")
        wanted = {name for name, _ in request.columns} if request else {n for each in examples for n in each.values}
        found = wanted & set().union(*map(_names, results)) if self.size >= _LEAST_ITEMS else set()
        signs = {
            "priced": self.kind.is_priced,
            "paged": any(each.page.next_link for each in self.lists),
            "on the start page": any(map(self.has, _hrefs(start))),
            "bare": self.kind.fields <= BARE_FIELDS,
            "links only": self.kind.fields <= _LINK_FIELDS,
            "unlinked": not self.kind.urls.patterns,
            "unlisted": not self.lists,
        }
        score = self.size * max(each.template.wrapper.support for each in results if each.template)
        for sign, is_present in signs.items():
            score *= _WEIGHTS[sign] if is_present else 1
        return has_example, len(found), score


def findings(results: Sequence[Result], group_sizes: Mapping[str, int]) -> list[Finding]:
    """Sort a survey's pages by kind of item. `group_sizes` tells for each page's URL how many links were like it."""
    lists = {key_of(each.page.url): each for each in results if is_list(each)}
    surveyed = {key_of(each.page.url) for each in results}
    hubs = [each for each in lists.values() if _leads_to_lists(each, lists, surveyed)]
    found: list[Finding] = []
    for result in sorted(lists.values(), key=lambda each: (-_is_priced(each), -len(each.records) * len(_names(each)))):
        if result not in hubs:
            owners = ((each, each.kind.records_in(result, each.has)) for each in found)
            finding, records = next((pair for pair in owners if pair[1]), (None, result.records))
            if finding is None:
                found.append(finding := Finding(ItemKind(_names(result), _is_priced(result))))
            finding.add_list(result, records)
    for result in sorted(results, key=lambda each: not any(finding.has(each.page.url) for finding in found)):
        _file_own_page(result, found, group_sizes)
    for finding in found:
        # An item's page may pass for a list, by its related items.
        pages = [
            each.page for each in finding.lists if not (finding.has(each.page.url) or finding.kind.has_page(each.page))
        ]
        finding.kind.is_among_lists = any(finding.kind.has_address(page.url) for page in pages)
        others = [each.kind.urls for each in found if each is not finding] + [_patterns_of(each) for each in hubs]
        finding.kind.foreign = UrlPatterns(each for urls in others for each in urls.patterns if is_specific(each))
    return [each for each in found if each.lists or len(each.own_pages) > 1]


def _file_own_page(result: Result, found: list[Finding], group_sizes: Mapping[str, int]) -> None:
    page, is_detail = result.page, bool(result.records) and not is_list(result)
    owner = next((each for each in found if each.has(page.url)), None)
    if owner and (is_detail or "price" in owner.kind.fields or not result.records):
        owner.add_page(result)
    elif is_detail and not owner:
        owner = next((each for each in found if each.kind.has_page(page)), None)
        is_surely_for_sale = _is_priced(result) and result.template and result.template.wrapper.support >= SURE
        if not owner and is_surely_for_sale and (owner := next((each for each in found if each.kind.is_priced), None)):
            owner.add_page(result)
        if owner is None:
            found.append(owner := Finding(ItemKind(_names(result), _is_priced(result))))
        if not owner.lists:
            owner.add_page(result)
            owner.kind.urls.learn([page.url])
            owner.links = max(owner.links, group_sizes.get(page.url, 1))


def _leads_to_lists(result: Result, lists: Mapping[str, Result], surveyed: set[str]) -> bool:
    """Whether the records are categories: most of their surveyed pages list other things, with links of their own."""
    keys, patterns = surveyed.intersection(map(key_of, links_of(result))), _patterns_of(result)
    targets = [lists[key] for key in keys if key in lists and links_of(lists[key])]
    others = [each for each in targets if _is_priced(each) or patterns.match(links_of(each)[0]) is None]
    return not _is_priced(result) and 2 * len(others) > len(keys)


def is_list(result: Result) -> bool:
    return bool(result.records) and result.template is not None and result.template.wrapper.kind == "list"


def links_of(result: Result) -> list[str]:
    """The records' links, if most have one of their own."""
    urls = list(dict.fromkeys(str(each["url"]).partition("#")[0] for each in result.records if "url" in each))
    return urls if 2 * len(urls) > len(result.records) else []


def _patterns_of(result: Result) -> UrlPatterns:
    return UrlPatterns(UrlPatterns().learn(links_of(result)).values())


def _names(result: Result) -> set[str]:
    return {name for record in result.records for name in record._values} - {*TRAILING_FIELDS}


def _is_priced(result: Result) -> bool:
    return any("price" in record for record in result.records)


def _hrefs(page: Page) -> list[str]:
    return list(filter(None, (resolve(page.url, each.attr("href") or "") for each in page.document.select("a[href]"))))
