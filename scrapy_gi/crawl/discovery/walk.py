"""One site's navigation: the survey, and then rounds of requests for the links that are still worth following."""

from __future__ import annotations

import asyncio
import logging
import pickle
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse

from scrapy_gi.crawl.discovery.arrivals import Route
from scrapy_gi.crawl.discovery.catalogue import Catalogue
from scrapy_gi.crawl.discovery.fetching import Fetcher, is_passing_failure
from scrapy_gi.crawl.discovery.findings import Finding
from scrapy_gi.crawl.discovery.frontier import Frontier, Target
from scrapy_gi.crawl.discovery.kinds import ItemKind
from scrapy_gi.crawl.discovery.route_note import RouteNote
from scrapy_gi.crawl.discovery.site_links import Bounds, Link, Stage, key_of
from scrapy_gi.crawl.discovery.survey import Survey
from scrapy_gi.crawl.emit import is_closing
from scrapy_gi.crawl.navigation.trail import Trail
from scrapy_gi.crawl.options import JOB_FOLDER, Options
from scrapy_gi.crawl.sampling.page import Page, off_the_loop_if_large
from scrapy_gi.crawl.sampling.page_template import Template
from scrapy_gi.crawl.stores.store import Store, safe_name
from scrapy_gi.errors import GIError

logger = logging.getLogger(__name__)

_MOST_KNOWN_LINKS = 20_000
_MOST_STORED_LISTS = 2000


@dataclass
class WalkProgress:
    """What a job has to remember of a site, beside its links and items."""

    kind: ItemKind | None = None
    has_read_sitemaps: bool = False
    items: int = 0
    #: For each stage, the requests since the last new item.
    fruitless: dict[int, int] = field(default_factory=dict)
    #: The lists that have given new items, by URL.
    lists: dict[str, Link] = field(default_factory=dict)
    #: What an earlier crawl has stored.
    earlier: RouteNote | None = None


class SiteWalk:
    def __init__(
        self, crawler: Crawler, options: Options, store: Store, first: Page, bounds: Bounds, catalogue: Catalogue
    ) -> None:
        assert crawler.spider is not None
        self._crawler, self._options, self._store, self._spider = crawler, options, store, crawler.spider.name
        self.site, self.bounds, self.catalogue = first.site, bounds, catalogue
        name, job = safe_name(f"{self.site}{key_of(bounds.start)}"), crawler.settings.get("JOBDIR")
        self._note_name, self._settings = f"routes-{name}", options.of(self.site).digest()
        self.frontier = Frontier(Path(job, JOB_FOLDER, f"links-{name}.sqlite") if job else None)
        self.fetcher = Fetcher(crawler, first.response, bounds)
        self.progress: WalkProgress = self.frontier.notes or WalkProgress()
        #: The template that has read most of the lists.
        self.template: Template | None = None
        #: Whether this worker has the start page, and whether there is nothing left to request.
        self.is_leader = self.is_over = False
        #: Whether the spider's own rules choose the requests. Then only the survey makes any.
        self.has_own_rules = False
        #: What an interrupted survey has found is a guess, and is not kept for another run.
        self._is_cut_short = False
        self._known: set[str] = set()
        #: The survey's links that brought no answer. They get a second try in their stage.
        self._failed: list[Target] = []

    async def open(self) -> None:
        await self.fetcher.read_robots()
        if self.progress.kind:
            return
        saved = await asyncio.to_thread(self._store.load_note, self._spider, self._note_name)
        if note := RouteNote.from_json(saved or self.catalogue.shared(self._note_name), self._settings):
            self.progress.kind, self.progress.earlier = note.kind, note
            self.catalogue.aliases.update(note.aliases)
            self.frontier.add((link for link in note.lists if self.bounds.allows(link.url)), 1, "")

    async def note_links(self, page: Page, group: str) -> None:
        if len(self._known) > _MOST_KNOWN_LINKS:
            self._known.clear()
        depth = page.response.meta.get("depth", 0) + 1
        if not 0 < self._crawler.settings.getint("DEPTH_LIMIT") < depth:
            async for links in self.bounds.links(page, self._known):
                self.frontier.add(links, depth, group)

    def keep(self, page: Page, target: Target, stage: int) -> None:
        """Put a page aside until its stage has come."""
        response = page.response
        kept = pickle.dumps((response.url, response.body, response.encoding))
        self.frontier.put_back(target._replace(page=kept), stage)

    async def survey(self, start: Page) -> list[Finding]:
        """Find the site's main kind of item, and return its others. The pages of the main one are kept for later."""
        targets: dict[Page, Target] = {}
        found = await self._sample(start, targets)
        self._is_cut_short = is_closing(self._crawler)
        for target in self._failed:
            self.frontier.put_back(target, target.stage)
        found = [each for each in found if each.lists or not self.bounds.is_section]
        if not found:
            return []
        precedence = partial(Finding.precedence, start=start, options=self._options.of(self.site))
        await asyncio.to_thread(found.sort, key=precedence, reverse=True)
        main, *others = found
        self.progress.kind = main.kind
        logger.info(f"{self.site}: after a survey of {len(targets)} pages, the items are those with {main}")
        for page, target in () if self.has_own_rules else targets.items():
            if main.has(page.url) or await off_the_loop_if_large(page, main.kind.has_page):
                self.keep(page, target, Stage.ITEM_PAGES)
            elif await off_the_loop_if_large(page, main.reads):
                self.keep(page, target, target.stage)
            else:
                self.frontier.credit(target.group, new=False, is_list=False)
        return [each for each in others if each.is_worth_naming]

    async def _sample(self, start: Page, targets: dict[Page, Target]) -> list[Finding]:
        """Run the survey's rounds. The pages that they fetch are added to `targets`."""
        survey, pages, left = Survey(self.frontier, self._options.of(self.site)), [start], self._options.max_fruitless
        found: list[Finding] = []
        while left > 0 and not (survey.is_enough(found) or (survey.rounds and is_closing(self._crawler))):
            await self.frontier.sort()
            batch = survey.next_targets(left, found)
            left -= len(batch)
            visits = zip(await asyncio.gather(*map(self._visit, batch)), batch, strict=True)
            arrived = {page: target for page, target in visits if page}
            targets |= arrived
            if pages := [*pages, *arrived]:
                found, pages = await asyncio.to_thread(survey.study, pages), []
            if self.bounds.entries and survey.rounds == 1 and not survey.has_found_lists(start):
                return []  # Its links lead to items, so the start page is itself the list that was asked for.
            # A site whose links show no items may still have a sitemap.
            has_more = not found and (survey.rounds > 1 or not batch) and await self._read_sitemaps()
            if not (batch or has_more):
                break
        self.progress.fruitless[Stage.CATEGORIES] = 0 if found else self._options.max_fruitless - left
        return found

    async def _visit(self, target: Target) -> Page | None:
        response = await self.fetcher.download(self.fetcher.request(target.url, target.depth))
        if response is None or is_passing_failure(response.status):
            self._failed.append(target)
        if not isinstance(response, HtmlResponse) or response.status != 200:
            return None
        page = Page(response.replace(), self.site, Trail(target.url))
        try:
            is_repeat = key_of(page.url) != key_of(target.url) and not self.frontier.claim(page.url)
            if is_repeat or not await off_the_loop_if_large(page, self.bounds.holds):
                return None
            await self.note_links(page, target.group)
        except GIError as error:
            logger.warning(f"{self.site}: refused {error}")
            return None
        return page

    async def next_targets(self) -> list[Target]:
        """The links of the earliest stage that has any worth following."""
        for stage in Stage if self.progress.kind and not self.has_own_rules else ():
            if stage == Stage.ITEM_PAGES and await self._read_sitemaps():
                return await self.next_targets()
            if stage == Stage.LISTED_PAGES and self._options.follow_details:
                break  # Those pages have been fetched for their records.
            await self.frontier.sort()
            if targets := await self._targets_of(stage):
                return targets
        self.is_over = not is_closing(self._crawler)
        return self.frontier.take_fetched()

    async def _targets_of(self, stage: int) -> list[Target]:
        targets = self.frontier.take_fetched(stage)
        spent = self.progress.fruitless.get(stage, 0)
        groups = [each for each in self.frontier.groups.values() if each.stage == stage]
        unproductive = set(self.progress.earlier.unproductive if self.progress.earlier else ())
        for group in sorted(groups, key=lambda each: (-each.fruitful, -each.size)):
            room = 0 if group.name in unproductive else min(group.room, self._options.max_fruitless - spent)
            while room > 0 and (taken := self.frontier.take(group, room)):
                due = list(self._due(taken, stage))
                targets += due
                room, spent = room - len(due), spent + len(due)
                await asyncio.sleep(0)  # A sitemap may have a million links to known items.
        self.progress.fruitless[stage] = spent
        return targets

    def _due(self, targets: list[Target], stage: int) -> Iterator[Target]:
        """The links to request now. Those to items' own pages wait, since one list gives many items for one request."""
        kind, listed = self.progress.kind, {target for target in targets if self.catalogue.covers(target.url)}
        for target in targets:
            if stage < Stage.LISTED_PAGES and target in listed:
                self.frontier.put_back(target, Stage.LISTED_PAGES)
            elif stage < Stage.ITEM_PAGES and (
                2 * len(listed) > len(targets) or (kind and kind.has_address(target.url))
            ):
                self.frontier.put_back(target, Stage.ITEM_PAGES)
            else:
                yield target

    async def _read_sitemaps(self) -> bool:
        """Add the sitemaps' links once, and say whether this call did. A crawl of one section ignores sitemaps."""
        if self.progress.has_read_sitemaps or self.bounds.is_section:
            return False
        self.progress.has_read_sitemaps = True
        async for links in self.fetcher.sitemap_links():
            self.frontier.add(links, 1, "")
        return True

    def credit(self, page: Page, route: Route, *, new: int, is_list: bool) -> None:
        """Note how many new items a page gave. A list's later pages never count against its group of links."""
        progress = self.progress
        if new or page.trail.number == 1:
            self.frontier.credit(route.group, new=bool(new), is_list=is_list)
        if new:
            progress.items += new
            progress.fruitless.clear()
            if is_list and len(progress.lists) < _MOST_STORED_LISTS:
                url = page.trail.start
                progress.lists[url] = Link(url, text=route.label, stage=min(route.stage, Stage.OTHER_LISTS))

    async def save(self) -> None:
        """Store what the next crawl needs. One that found no items leaves nothing, so the site is surveyed afresh."""
        progress, data = self.progress, b""
        if self._is_cut_short or not self.is_leader:
            return
        if progress.kind and (progress.items or not self.is_over):
            note = replace(progress.earlier or RouteNote(progress.kind), aliases=self.catalogue.aliases)
            if self.is_over:
                note.lists = list(progress.lists.values())
            # A crawl that went straight to the lists has not seen what the groups of links lead to.
            if self.is_over and not note.explored:
                note.unproductive, note.explored = self.frontier.unproductive(), time.time()
            data = note.to_json(self._settings)
        self.catalogue.share(self._note_name, data)
        await asyncio.to_thread(self._store.save_note, self._spider, self._note_name, data)

    async def close(self) -> None:
        await self.save()
        self.frontier.close(None if self._is_cut_short else self.progress)
