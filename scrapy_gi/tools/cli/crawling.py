"""The commands' crawls. They run under the project's settings, less those that would store or share anything."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.settings import SETTINGS_PRIORITIES, Settings, default_settings
from scrapy.spidermiddlewares.httperror import HttpError

from scrapy_gi.crawl.addon import Addon
from scrapy_gi.crawl.discovery.starts import ROUTE
from scrapy_gi.crawl.navigation.fragments import framed
from scrapy_gi.crawl.navigation.paging import Paging
from scrapy_gi.crawl.navigation.trail import trail_of
from scrapy_gi.crawl.opt_in import cause_of, flaw_of
from scrapy_gi.crawl.options import Options
from scrapy_gi.crawl.reporter import Reporter
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.errors import GIError
from scrapy_gi.tools.cli.sources import SavedPage, Source
from scrapy_gi.tools.cli.terminal import Progress, many
from scrapy_gi.wrapper.items import Record

if TYPE_CHECKING:
    from twisted.python.failure import Failure

#: Meta keys, which next-page requests inherit: the number of a request's source, and that source if it is a file.
_ORIGIN, _SAVED = "gi_source", "gi_saved_page"
_NAMED = 3
_NO_SIDE_EFFECTS: dict[str, Any] = {
    **{name: getattr(default_settings, name) for name in ("DUPEFILTER_CLASS", "SCHEDULER", "TWISTED_REACTOR")},
    **dict.fromkeys(("GI_DATABASE", "GI_ITEM_CLASS", "JOBDIR")),
    **dict.fromkeys(("GI_STRICT", "REMOTE_CONTROL_ENABLED", "TELNETCONSOLE_ENABLED"), False),
    "FEEDS": {},
    "ITEM_PIPELINES": {},
    "SPIDER_MODULES": [],
}


@dataclass
class Outcome:
    records: list[Record] = field(default_factory=list)
    pages: list[HtmlResponse] = field(default_factory=list)
    #: The next page of each list that goes on past the limit.
    unvisited: list[str] = field(default_factory=list)
    #: What was asked for and couldn't be had.
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def extract(sources: Sequence[Source], settings: Settings, max_pages: int, outcome: Outcome) -> None:
    """Gathers the sources' records in page order, as the add-on extracts them."""
    with tempfile.TemporaryDirectory() as store:
        settings = _isolated(settings, GI_ENABLED=True, GI_STORE=store)
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 500)
        if all(isinstance(each, SavedPage) for each in sources):
            settings.set("GI_FOLLOW_PAGINATION", False, "cmdline")
        if max_pages == 1 or any(isinstance(each, SavedPage) for each in sources):
            settings.set("GI_NAVIGATE", False, "cmdline")
        places = _crawl(_Sources, sources, settings, max_pages, outcome)
    outcome.records.sort(key=lambda record: places.get(record["page_url"], (len(sources), 0)))
    fruitful = {places[url][0] for record in outcome.records if (url := record["page_url"]) in places}
    if idle := [str(sources[n]) for n in sorted({n for n, _ in places.values()} - fruitful) if fruitful]:
        others = f" and {len(idle) - _NAMED:,} more" * (len(idle) > _NAMED)
        outcome.warnings.append(f"no records, or none that are new, in {', '.join(idle[:_NAMED])}{others}")


def fetch(urls: Sequence[str], settings: Settings, max_pages: int, outcome: Outcome) -> None:
    """Gathers the URLs' pages, and those that follow them, in order."""
    places = _crawl(_Pages, urls, _isolated(settings, GI_ENABLED=False), max_pages, outcome)
    outcome.pages.sort(key=lambda page: places[page.url])


def _isolated(project: Settings, **own: Any) -> Settings:
    settings = project.copy()
    for name, value in (_NO_SIDE_EFFECTS | own).items():
        if settings.getpriority(name) != SETTINGS_PRIORITIES["cmdline"] or name in own:  # The user's -s wins.
            settings.pop(name, None)
            settings.set(name, value, "cmdline")
    settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", _Disk, 1)
    return settings


def _crawl(
    spider: type[_Sources], sources: Sequence[Source], settings: Settings, max_pages: int, outcome: Outcome
) -> dict[str, tuple[int, int]]:
    """Returns each page's place: the number of its source, and its number in that source's list."""
    process = AsyncCrawlerProcess(settings)
    if not settings.getbool("LOG_ENABLED"):
        logging.disable(logging.INFO)  # Otherwise a line would be made for every record.
        logging.root.addHandler(_Remarks(outcome))
    places: dict[str, tuple[int, int]] = {}
    task = process.crawl(spider, sources=sources, max_pages=max_pages, outcome=outcome, places=places)
    process.start()
    Progress.clear()
    if task.done() and not task.cancelled() and (error := task.exception()):
        raise error
    return places


class _Sources(Spider):
    """It has no callback, so the add-on extracts its pages and follows their lists."""

    name = "gi"
    sources: Sequence[Source]
    max_pages: int
    outcome: Outcome
    places: dict[str, tuple[int, int]]

    async def start(self) -> AsyncIterator[Request]:
        self._progress, self._options = Progress(), Options(self.settings)
        self.crawler.signals.connect(self._limit, signals.request_scheduled)
        self.crawler.signals.connect(self._receive, signals.response_received)
        self.crawler.signals.connect(self._keep, signals.item_scraped)
        for number, source in enumerate(self.sources):
            url, meta = (source, {}) if isinstance(source, str) else (source.url, _Disk.meta(source))
            yield Request(url, errback=self.failed, meta={_ORIGIN: number, **meta}, dont_filter=True)

    def _limit(self, request: Request) -> None:
        trail = trail_of(request)
        if trail.number > (1 if _SAVED in request.meta else self.max_pages):
            if _SAVED not in request.meta and not trail.is_mere_guess:
                self.outcome.unvisited.append(request.url)
            raise IgnoreRequest

    def _receive(self, response: Response, request: Request) -> None:
        if _ORIGIN in request.meta and not flaw_of(response):
            # A whole site's records stay in the order in which they came.
            number = 1 if ROUTE in request.meta else trail_of(request).number
            self.places.setdefault(response.url, (request.meta[_ORIGIN], number))
            records = f", {many(len(self.outcome.records), 'record')}" * bool(self.outcome.records)
            self._progress.show(f"{many(len(self.places), 'page')} read{records}")

    def _keep(self, item: Record) -> None:
        self.outcome.records.append(item)

    def failed(self, failure: Failure) -> Request | None:
        request, error = cast("Any", failure).request, cast("BaseException", failure.value)
        if isinstance(error, HttpError):
            if not trail_of(request).is_wrong_guess(error.response.status):
                self.outcome.failures.append(f"{request.url}: {flaw_of(error.response)}")
        elif isinstance(error, GIError):
            self.outcome.failures.append(str(error))
        elif not isinstance(error, IgnoreRequest) or str(error):
            self.outcome.failures.append(f"{request.url}: {cause_of(error)}")
        return None

    def closed(self, reason: str) -> None:
        if reason != "finished":
            self.outcome.failures.append(f"the crawl ended early ({reason})")


class _Pages(_Sources):
    """It keeps the pages themselves, and goes from one to the next as the add-on would."""

    @cached_property
    def _paging(self) -> Paging:
        return Paging(self._options, Reporter(self.crawler, self._options))

    async def parse(self, response: Response, **_: Any) -> Request | None:
        assert response.request is not None
        if flaw := flaw_of(response):
            if trail_of(response.request).is_wrong_guess(response.status):
                return self._paging.missed(response.request, flaw, response.status)
            self.outcome.failures.append(f"{response.url}: {flaw}")
            return None
        site = self._options.site_of(response.url)
        trail, selector = trail_of(response.request), self._options.of(site).next_link
        page = Page(framed(cast("HtmlResponse", response), trail.frame), site, trail, selector=selector)
        is_repeat = any(page.response.body == each.body for each in self.outcome.pages)
        try:
            request = await self._paging.next_request(page, None, is_barren=is_repeat)
        except GIError as error:
            self.outcome.failures.append(str(error))
            return None
        if not (is_repeat or page.is_past_end):
            self.outcome.pages.append(page.response.replace(request=None))
        return request

    def failed(self, failure: Failure) -> Request | None:
        super().failed(failure)
        request, error = cast("Any", failure).request, cast("BaseException", failure.value)
        if isinstance(error, HttpError) and trail_of(request).is_wrong_guess(error.response.status):
            return self._paging.missed(request, "", error.response.status)
        return None


class _Disk:
    """A downloader middleware that answers from a saved page, and keeps that page's links from being fetched."""

    @staticmethod
    def meta(page: SavedPage) -> dict[str, Any]:
        return {_SAVED: page, "dont_redirect": True, "dont_cache": True}

    def process_request(self, request: Request) -> Response | None:
        page: SavedPage | None = request.meta.get(_SAVED)
        if page and request.url != Request(page.url).url:
            raise IgnoreRequest
        return page.response() if page else None


class _Remarks(logging.Handler):
    """Of a crawl's log, the add-on's warnings and anyone's errors, each as one line."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(logging.WARNING)
        self._outcome = outcome

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        message = record.getMessage()
        if record.name.startswith("scrapy_gi"):
            is_lost = record.levelno >= logging.ERROR
            (self._outcome.failures if is_lost else self._outcome.warnings).append(message)
        elif record.levelno >= logging.ERROR and not record.name.endswith((".retry", ".robotstxt")):
            self._outcome.failures.append(f"{message}: {error!r}" if error else message)
