"""What becomes of a page that navigation has led to: is it a list of the site's items, an item's page, or neither?"""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from scrapy.http import HtmlResponse

from scrapy_gi.crawl.discovery.frontier import Target
from scrapy_gi.crawl.discovery.kinds import ItemKind, first_of, is_list, judged, links_of
from scrapy_gi.crawl.discovery.site_links import Stage, in_batches, stage_of
from scrapy_gi.crawl.discovery.starts import ROUTE
from scrapy_gi.crawl.sampling.evidence import says_no_results
from scrapy_gi.crawl.sampling.library import Result
from scrapy_gi.crawl.sampling.page import Page, off_the_loop_if_large
from scrapy_gi.documents.text import one_line, text

if TYPE_CHECKING:
    from scrapy_gi.crawl.discovery.walk import SiteWalk
    from scrapy_gi.wrapper.items import Record

_COUNT = re.compile(r"\s*[(\[]\d+[)\]]$")
_PAGE_NUMBER = re.compile(r"/page/\d+/?$")
_TITLE_BREAK = re.compile(r"\s[-–—|·]\s")


class Route(NamedTuple):
    """How navigation came to a page. It travels in the request's meta as a plain tuple, on to the list's next pages."""

    start: str
    language: str
    is_section: bool
    group: str = ""
    #: The link's text. Once the list's first page has been seen, it is the name of the category.
    label: str = ""

    @property
    def stage(self) -> int:
        return int(self.group[:1] or Stage.OTHER_LISTS)


def route_of(page: Page) -> Route:
    return Route(*page.response.meta[ROUTE])


async def admit(walk: SiteWalk, kind: ItemKind, page: Page) -> bool:
    """Note the page's links, and say whether its records are to be read now."""
    route, catalogue = route_of(page), walk.catalogue
    if not isinstance(page.response, HtmlResponse):
        return page.trail.is_guess or page.trail.number > 1  # A list may load its later pages as data.
    if page.trail.number == 1 and not await off_the_loop_if_large(page, walk.bounds.holds):
        return False
    if walk.has_own_rules and page.url != route.start:
        return await _admit_requested(walk, kind, page)
    await walk.note_links(page, route.group)
    page.kind = "list"
    if page.trail.number > 1:
        return True
    if page.url == route.start:
        # Beside other lists, a home page only has teasers, and its arrows turn a carousel.
        page.is_dead_end = walk.progress.items > 0 and not page.next_link
        return True
    if catalogue.has(page.url) or await _is_item_page(kind, page):
        page.kind = "detail"
        if catalogue.has(page.url) or catalogue.has(catalogue.address_of(page)):
            walk.credit(page, route, new=0, is_list=False)
            return False
    # An item takes its category from the first list that shows it, so some pages have to wait.
    stage = Stage.ITEM_PAGES if page.kind == "detail" else Stage.OTHER_LISTS if kind.is_root(page.url) else 0
    if route.stage < stage:
        walk.credit(page, route, new=0, is_list=False)
        walk.keep(page, Target(page.url, "", page.response.meta.get("depth", 0), route.group), stage)
        return False
    is_category = not stage and route.stage != Stage.VIEWS and stage_of(page.url) == Stage.CATEGORIES
    page.response.meta[ROUTE] = tuple(route._replace(label=_category(page, route.label) if is_category else ""))
    return True


async def _admit_requested(walk: SiteWalk, kind: ItemKind, page: Page) -> bool:
    """A page that the spider's own rules requested is never put aside, since a list's record may be waiting for it."""
    route, address = route_of(page), _PAGE_NUMBER.sub("", page.url.partition("?")[0])
    page.kind = "detail" if walk.catalogue.has(page.url) or await _is_item_page(kind, page) else "list"
    is_category = not kind.is_root(address) and stage_of(address) == Stage.CATEGORIES
    label = _category(page, route.label if route.stage == Stage.CATEGORIES else "") if is_category else ""
    page.response.meta[ROUTE] = tuple(route._replace(label=label))
    return walk.bounds.allows(page.url)


async def _is_item_page(kind: ItemKind, page: Page) -> bool:
    """Whether it is built like a known item's page. If only its address is like an item's, the judge decides."""
    if await off_the_loop_if_large(page, kind.has_page):
        return True
    return kind.has_address(page.url) and await asyncio.to_thread(lambda: judged(page).kind()) == "detail"


async def sift(walk: SiteWalk, kind: ItemKind, result: Result) -> Result:
    """The result with only the records of the site's main kind."""
    page = result.page
    if page.kind == "detail":
        records = result.records if kind.is_subject(result) else []
    else:
        result = await off_the_loop_if_large(page, lambda _: _by_the_main_template(walk, result))
        # The catalogue can only be asked on the event loop.
        known = set(filter(walk.catalogue.has, links_of(first_of(result))))
        sifted = await off_the_loop_if_large(page, lambda _: kind.records_in(result, known.__contains__))
        records = sifted if is_list(result) else []
        if records and result.template:
            walk.template = max(walk.template or result.template, result.template, key=lambda each: each.pages_read)
    if not records:
        page.is_dead_end = bool(result.records) or page.trail.number == 1
        walk.credit(page, route_of(page), new=0, is_list=False)
    return replace(result, records=records)


def _by_the_main_template(walk: SiteWalk, result: Result) -> Result:
    """The page as the site's main list template reads it, unless its own result is of the same list and better.

    On its own, a category of one or two items may be rejected, or get a wrapper with other column names.
    """
    template, page = walk.template, result.page
    if template is None or template is result.template or result.failed:
        return result
    reading = template.read(page)
    ours = Result(page, reading.records, template)
    if not reading.records or says_no_results(page, reading):
        return result
    links, others = set(links_of(ours)), set(links_of(result))
    is_same_list = bool(result.records) and others >= links
    return result if is_same_list and (others > links or template.misfit(reading)) else ours


async def unseen_in_list(walk: SiteWalk, page: Page, records: list[Record]) -> list[Record]:
    """The records of items that have not come out before, in the site's one item class."""
    route, records = route_of(page), await walk.catalogue.unseen_in_list(page, records)
    walk.credit(page, route, new=len(records), is_list=True)
    page.is_dead_end |= not records and route.stage == Stage.VIEWS
    added = {"category": route.label} if route.label else {}
    return [each async for batch in in_batches(records) for each in walk.catalogue.conformed(batch, added)]


def unseen_in_page(walk: SiteWalk, page: Page, records: list[Record], *, keeps_details: bool) -> list[Record]:
    """The same for an item's own page. Unless the crawl `keeps_details`, its record gets only the lists' columns."""
    catalogue = walk.catalogue
    records = catalogue.unseen_in_page(page, records)
    walk.credit(page, route_of(page), new=len(records), is_list=False)
    return catalogue.conformed(records, {"url": catalogue.address_of(page)}, may_widen=keeps_details)


def _category(page: Page, link_text: str) -> str:
    """The category's name: the link's text if the heading, title or URL confirms it, and else the heading or title."""
    headings = [each for each in page.document.select("h1") if not each.select_one("a") and not each.closest("a")]
    title = page.document.select_one("title")
    names = [text(each) for each in headings[:1] if len(headings) == 1]
    names += _TITLE_BREAK.split(one_line(title.text))[:1] if title else []
    label, *names = (_COUNT.sub("", one_line(each)) for each in (link_text, *names))
    is_confirmed = label and any(label.casefold() in each.casefold() for each in (*names, page.url.replace("-", " ")))
    return label if is_confirmed else next(filter(None, names), label)
