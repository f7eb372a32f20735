"""Sorting a survey's pages by their kind of item, and weighing which kind is the site's main one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from scrapy_gi.crawl.discovery.kinds import (
    LINK_FIELDS,
    ItemKind,
    first_of,
    has_prices,
    is_list,
    judged,
    links_of,
    names_in,
    without,
)
from scrapy_gi.crawl.discovery.site_links import key_of
from scrapy_gi.crawl.discovery.starts import BARE_FIELDS
from scrapy_gi.crawl.discovery.url_patterns import UrlPatterns, is_specific, patterns_of, tokens_of, written
from scrapy_gi.crawl.options import SiteOptions
from scrapy_gi.crawl.sampling.evidence import SURE
from scrapy_gi.crawl.sampling.library import Result
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.documents.urls import resolve
from scrapy_gi.wrapper.hints.examples import letters, load_examples
from scrapy_gi.wrapper.items import Record

#: A kind's score is the number of its items, times the weight of each sign that it has.
_WEIGHTS = {
    "priced": 8.0,  # Goods are what a site that has any is about.
    "paged": 3.0,  # It has more items than the survey saw.
    "on the start page": 2.0,  # A home page shows some of the main items.
    "bare": 0.6,  # Names and pictures alone may be a gallery, or a list of lists.
    "links only": 0.2,  # Without even pictures, they are usually a menu.
    "unlinked": 0.3,  # Rows with no page of their own are often a table within some other item.
    "unlisted": 0.3,  # No list shows them, so their number is only that of the links which look like theirs.
}
_MOST_SIGNATURES = 4
_LEAST_ITEMS = 3
_TELLING_EXAMPLE = 8
_HARDLY_A_SUBJECT = 0.1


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

    def set_apart(self, others: list[UrlPatterns]) -> None:
        """Note which URLs are not its items': those of `others`, and its own lists' if they look like its items'."""
        kind, pages = self.kind, [each.page for each in self.lists]
        kind.foreign = UrlPatterns(each for urls in others for each in urls.patterns if is_specific(each))
        kind.is_among_lists = any(kind.has_address(p.url) and not (self.has(p.url) or kind.has_page(p)) for p in pages)

    def has(self, url: str) -> bool:
        return key_of(url) in self.items

    @property
    def size(self) -> int:
        return len(self.items) or self.links

    @property
    def is_worth_naming(self) -> bool:
        """Whether to tell the user of it. Help pages and menus form kinds too, without dates, prices or rich lists."""
        is_typed = not self.kind.fields.isdisjoint(("date", "price"))
        is_listed = self.lists and not self.kind.fields <= BARE_FIELDS
        return self.size >= _LEAST_ITEMS and bool(self.kind.urls.patterns and (is_typed or is_listed))

    def reads(self, page: Page) -> bool:
        """Whether one of its lists' templates finds items of its kind on the page."""
        templates = {each.template for each in self.lists if each.template}
        results = (Result(page, each.read(page).records, each) for each in templates)
        return any(each.records and self.kind.records_in(each, self.has) for each in results)

    @property
    def first_url(self) -> str:
        return max(self.lists or self.own_pages, key=lambda each: len(each.records)).page.url

    def __str__(self) -> str:
        patterns = sorted(map(written, self.kind.urls.patterns), key=len)[:2]
        return ", ".join(sorted(self.kind.fields)[:8]) + f" at {' and '.join(patterns)}" * bool(patterns)

    def precedence(self, start: Page, options: SiteOptions) -> tuple[bool, float, float]:
        """A sort key: whether it shows an example, how many of the requested fields it has, and its score."""
        results = self.lists + self.own_pages
        examples = load_examples(options.hints.get("examples"))
        text = letters(" ".join(str(each._values) for result in results for each in result.records)) if examples else ""
        has_example = any(v.weight_in(text) >= _TELLING_EXAMPLE for each in examples for v in each.values.values())
        request = options.hints.get("fields")
        wanted = {name for name, _ in request.columns} if request else {n for each in examples for n in each.values}
        found = wanted & set().union(*map(names_in, results)) if self.size >= _LEAST_ITEMS else set()
        is_the_start_list = any(each.page is start for each in self.lists)
        signs = {
            "priced": self.kind.is_priced,
            "paged": any(each.page.next_link for each in self.lists),
            "on the start page": is_the_start_list or any(map(self.has, _hrefs(start))),
            "bare": self.kind.fields <= BARE_FIELDS,
            "links only": self.kind.fields <= LINK_FIELDS,
            "unlinked": not (self.kind.urls.patterns or is_the_start_list),
            "unlisted": not self.lists,
        }
        score = self.size * max(each.template.wrapper.support for each in results if each.template)
        for sign, is_present in signs.items():
            score *= _WEIGHTS[sign] if is_present else 1
        return has_example, len(found), score


def findings(
    results: Sequence[Result], group_sizes: Mapping[str, int], is_no_item: Callable[[Page], bool]
) -> list[Finding]:
    """The kinds of item on these pages. `group_sizes` tells for each page's URL how many links were like it."""
    departments = _departments(results, is_no_item)
    results = [without(departments, each) if is_list(each) else each for each in results]
    lists = {key_of(each.page.url): each for each in results if is_list(each)}
    surveyed = {key_of(each.page.url) for each in results}
    hubs = [each for each in lists.values() if _leads_to_lists(each, lists, surveyed)]
    found = _kinds_of([each for each in lists.values() if each not in hubs])
    # The pages that lists link to come first, as they show what an item's page looks like.
    for result in sorted(results, key=lambda each: not any(finding.has(each.page.url) for finding in found)):
        _file_own_page(result, found, group_sizes.get(result.page.url, 1))
    for finding in found:
        finding.kind.departments = departments
        finding.set_apart([each.kind.urls for each in found if each is not finding] + list(map(_patterns_of, hubs)))
    return [each for each in found if each.lists or len(each.own_pages) > 1]


def is_no_item(page: Page) -> bool:
    """Whether the page is only a list. A product's page with related items may look like one, but has a subject."""
    judge = judged(page)
    return judge.kind() == "list" and judge.support(None) < _HARDLY_A_SUBJECT


def _departments(results: Sequence[Result], is_no_item: Callable[[Page], bool]) -> UrlPatterns:
    """The URL patterns of departments: cards with a price that lead to another list of such cards."""
    priced = [each for each in results if is_list(each) and has_prices(each)]
    cards = {key_of(url): url for each in priced for url in links_of(each)}
    seen = cards.keys() & {key_of(each.page.url) for each in results}
    found = {key for each in priced if (key := key_of(each.page.url)) in cards and is_no_item(each.page)}
    urls, items = [cards[key] for key in found], [cards[key] for key in seen - found or cards.keys() - found]
    # Where departments' and items' URLs are alike, each department's own path is its pattern.
    patterns = {*patterns_of(urls), *map(tokens_of, urls)}
    return UrlPatterns(
        each for each in patterns if is_specific(each) and not any(map(UrlPatterns([each]).match, items))
    )


def _kinds_of(lists: list[Result]) -> list[Finding]:
    """The richest list founds a kind, and each later one joins a kind or founds another."""
    found: list[Finding] = []
    for result in sorted(lists, key=lambda each: (-has_prices(each), -len(each.records) * len(names_in(each)))):
        owners = ((each, each.kind.records_in(result, each.has)) for each in found)
        finding, records = next((pair for pair in owners if pair[1]), (None, result.records))
        if finding is None:
            found.append(finding := Finding(ItemKind(names_in(result), has_prices(result))))
        finding.add_list(result, records)
    return found


def _file_own_page(result: Result, found: list[Finding], links: int) -> None:
    page = result.page
    if owner := next((each for each in found if each.has(page.url)), None):
        # A product's page may pass for a list, by its related items. An unpriced record's may really be one.
        if owner.kind.is_priced or not is_list(result):
            owner.add_page(result)
    elif result.records and not is_list(result):
        owner = next((each for each in found if each.kind.has_page(page)), None)
        if not (owner and owner.lists):
            _file_unlisted(result, owner, found, links)


def _file_unlisted(result: Result, owner: Finding | None, found: list[Finding], links: int) -> None:
    """File a detail page that no list shows. One that surely has a price joins the priced kind, whatever its layout."""
    if has_prices(result) and result.template and result.template.wrapper.support >= SURE:
        owner = owner or next((each for each in found if each.kind.is_priced), None)
    if owner is None:
        found.append(owner := Finding(ItemKind(names_in(result), has_prices(result))))
    owner.add_page(result)
    if not owner.lists:
        owner.kind.urls.learn([result.page.url])
        owner.links = max(owner.links, links)


def _leads_to_lists(result: Result, lists: Mapping[str, Result], surveyed: set[str]) -> bool:
    """Whether the records are categories: most of their surveyed pages list other things, with links of their own."""
    keys, patterns = surveyed.intersection(map(key_of, links_of(result))), _patterns_of(result)
    targets = [lists[key] for key in keys if key in lists and links_of(lists[key])]
    others = [each for each in targets if has_prices(each) or patterns.match(links_of(each)[0]) is None]
    return not has_prices(result) and 2 * len(others) > len(keys)


def _patterns_of(result: Result) -> UrlPatterns:
    return UrlPatterns(patterns_of(links_of(first_of(result))))


def _hrefs(page: Page) -> list[str]:
    return list(filter(None, (resolve(page.url, each.attr("href") or "") for each in page.document.select("a[href]"))))
