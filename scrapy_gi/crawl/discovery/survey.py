"""The survey: a few pages from each group of links, to find out what kinds of item a site has.

Its wrappers are rough, and many read menus or help pages, so they give no items and are never saved.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from scrapy_gi.crawl.discovery.findings import Finding, findings, is_no_item
from scrapy_gi.crawl.discovery.frontier import Frontier, LinkGroup, Target
from scrapy_gi.crawl.discovery.kinds import has_prices, is_list, links_of
from scrapy_gi.crawl.discovery.site_links import Stage
from scrapy_gi.crawl.discovery.url_patterns import UrlPatterns
from scrapy_gi.crawl.options import SiteOptions
from scrapy_gi.crawl.sampling.library import Library, Result
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.site import Site
from scrapy_gi.crawl.stores.store import Store

_PER_GROUP = 3
#: A menu's links lead to unlike pages, even if their URLs look alike, so more of those in the top folder are tried.
_PER_MENU = 10
#: The pages of the first round, of the second, and of each later one.
_ROUNDS = (30, 15, 10)
_LEAST_ROUNDS = 3


class Survey:
    def __init__(self, frontier: Frontier, options: SiteOptions) -> None:
        self._frontier = frontier
        hints = {name: hint for name, hint in options.hints.items() if name != "examples"}
        library = Library(Store(), "", "", replace(options, hints=hints), _PER_GROUP, lambda _: None)
        self._site = Site(library, strict=False)
        #: The size that each group had when it was sampled. One that grows may lead deeper, as sub-categories do.
        self._sampled: dict[LinkGroup, int] = {}
        self._sizes: dict[str, int] = {}
        self.results: list[Result] = []
        self.rounds = 0
        self._tried: set[str] = set()
        self._is_no_item = cache(is_no_item)

    def is_enough(self, found: list[Finding]) -> bool:
        """Whether the survey may end. Mere names and pictures may be departments, so it then takes more rounds."""
        has_items = any(each.is_worth_naming for each in found)
        is_open = not found or any(self._untried_cards(found))
        return not is_open and self.rounds >= (_LEAST_ROUNDS if has_items else 2 * _LEAST_ROUNDS)

    def has_found_lists(self, start: Page) -> bool:
        """Whether most of the pages that the start page has led to are lists of further links."""
        others = [each for each in self.results if each.page is not start]
        return 2 * sum(is_list(each) and bool(links_of(each)) for each in others) > len(others)

    def next_targets(self, most: int, found: list[Finding]) -> list[Target]:
        """The next round's links, from groups that are new or have grown, or from any if nothing is found."""
        groups = [each for each in self._frontier.groups.values() if each.waiting and each.stage < Stage.VIEWS]
        groups = [each for each in groups if not found or self._sampled.get(each) != each.size]
        cards = filter(self._frontier.claim, self._untried_cards(found))
        targets = [Target(url, "", 1, f"{Stage.CATEGORIES:d} ") for url in islice(cards, most)]
        self._tried.update(self._untried_cards(found))
        room = min(most, _ROUNDS[min(self.rounds, len(_ROUNDS) - 1)])
        for group in sorted(groups, key=lambda group: (group in self._sampled, -group.size)):
            if len(targets) >= room:
                break
            self._sampled[group] = group.size
            is_menu = not self.rounds and group.name.endswith(" /*")
            taken = self._frontier.take(group, min(most - len(targets), _PER_MENU if is_menu else _PER_GROUP))
            self._sizes |= {target.url: group.size for target in taken}
            for target in taken:
                if any(len(each.own_pages) >= _PER_GROUP and each.kind.has_address(target.url) for each in found):
                    self._frontier.put_back(target, Stage.ITEM_PAGES)  # Another such page would teach nothing.
                else:
                    targets.append(target)
        self.rounds += 1
        return targets

    def _untried_cards(self, found: list[Finding]) -> Iterator[str]:
        """On a site whose departments look like items, each list's first unknown card. Departments come first there."""
        departments = found[0].kind.departments if found else UrlPatterns()
        for result in filter(has_prices, self.results) if departments.patterns else ():
            url = next((each for each in links_of(result) if not departments.match(each)), "")
            if url and is_list(result) and url not in self._tried:
                yield url

    def study(self, pages: list[Page]) -> list[Finding]:
        """Learn from a round's pages, and return all that is known so far. This is slow, so call it in a thread."""
        self.results += filter(None, map(self._site.place, pages))
        self.results += self._site.learn(final=True)
        return findings(self.results, self._sizes, self._is_no_item)
