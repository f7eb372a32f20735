"""The commands' crawls. They run under the project's settings, less those that would store or share anything."""

from __future__ import annotations

import logging
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.settings import SETTINGS_PRIORITIES, Settings, default_settings
from scrapy.spidermiddlewares.httperror import HttpError

from scrapy_gi.crawl.addon import Addon
from scrapy_gi.crawl.opt_in import flaw_of
from scrapy_gi.errors import GIError
from scrapy_gi.tools.sources import SavedPage, Source
from scrapy_gi.tools.terminal import Progress, many, note
from scrapy_gi.wrapper.items import Record
from scrapy_gi.wrapper.pagination import next_page

if TYPE_CHECKING:
    from twisted.python.failure import Failure

#: Keys of a request's meta, which next-page requests inherit: the number of its source, and that source if it is a file.
_ORIGIN, _SAVED = "gi_source", "gi_saved_page"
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
    #: Whether every page that was asked for has been read.
    is_whole: bool = True
    #: Whether a list goes on past the limit.
    was_limited: bool = False

    def fail(self, message: str) -> None:
        self.is_whole = False
        note(f"warning: {message}")


def harvest(sources: Sequence[Source], settings: Settings, max_pages: int) -> Outcome:
    """The sources' records in page order, as the add-on extracts them."""
    outcome, found = Outcome(), []

    def keep(item: Record, response: Response) -> None:
        found.append((response.url, item))

    with tempfile.TemporaryDirectory() as store:
        settings = _isolated(settings, GI_ENABLED=True, GI_STORE=store)
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 500)
        if all(isinstance(each, SavedPage) for each in sources):
            settings.set("GI_FOLLOW_PAGINATION", False, "cmdline")
        places = _crawl(_Sources, sources, settings, max_pages, outcome, keep)
    outcome.records = [record for _, record in sorted(found, key=lambda pair: places.get(pair[0], (len(sources), 0)))]
    return outcome


def fetch(urls: Sequence[str], settings: Settings, max_pages: int) -> Outcome:
    """The URLs' pages, and those that follow them, in order."""
    outcome = Outcome()
    places = _crawl(_Pages, urls, _isolated(settings, GI_ENABLED=False), max_pages, outcome)
    outcome.pages.sort(key=lambda page: places[page.url])
    return outcome


def _isolated(project: Settings, **own: Any) -> Settings:
    settings = project.copy()
    for name, value in (_NO_SIDE_EFFECTS | own).items():
        if settings.getpriority(name) != SETTINGS_PRIORITIES["cmdline"] or name in own:  # what -s asks for stands
            settings.pop(name, None)
            settings.set(name, value, "cmdline")
    settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", _Disk, 1)
    return settings


def _crawl(
    spider: type[_Sources],
    sources: Sequence[Source],
    settings: Settings,
    max_pages: int,
    outcome: Outcome,
    keep: Callable[[Record, Response], None] | None = None,
) -> dict[str, tuple[int, int]]:
    """Returns each page's place: the number of its source, and its number in that source's list."""
    places: dict[str, tuple[int, int]] = {}
    counts: Counter[str] = Counter()
    progress = Progress()
    process = AsyncCrawlerProcess(settings)
    if not settings.getbool("LOG_ENABLED"):
        logging.getLogger("scrapy").setLevel(logging.WARNING)
        logging.root.addHandler(_Remarks(logging.WARNING))
    crawler = process.create_crawler(spider)

    def limit(request: Request) -> None:
        if request.meta.get("depth", 0) >= max_pages:
            outcome.was_limited |= _SAVED not in request.meta
            raise IgnoreRequest

    def receive(response: Response, request: Request) -> None:
        if _ORIGIN in request.meta:
            places.setdefault(response.url, (request.meta[_ORIGIN], request.meta.get("depth", 0)))
            progress.show(f"{many(len(places), 'page')} read" + f", {many(counts['records'], 'record')}" * bool(keep))

    def count() -> None:
        counts["records"] += 1

    def close(reason: str) -> None:
        if reason != "finished":
            outcome.fail(f"the crawl ended early ({reason})")

    handlers = [
        (limit, signals.request_scheduled),
        (receive, signals.response_received),
        (close, signals.spider_closed),
    ]
    for handler, signal in [*handlers, (count, signals.item_scraped), (keep, signals.item_scraped)]:
        if handler:
            crawler.signals.connect(handler, signal)
    task = process.crawl(crawler, sources=sources, outcome=outcome)
    process.start()
    Progress.clear()
    if task.done() and not task.cancelled() and (error := task.exception()):
        raise error
    return places


class _Sources(Spider):
    """It has no callback, so the add-on extracts its pages and follows their lists."""

    name = "gi"
    sources: Sequence[Source]
    outcome: Outcome

    async def start(self) -> AsyncIterator[Request]:
        for number, source in enumerate(self.sources):
            url, meta = (source, {}) if isinstance(source, str) else (source.url, _Disk.meta(source))
            yield Request(url, errback=self.failed, meta={_ORIGIN: number, **meta}, dont_filter=bool(meta))

    def failed(self, failure: Failure) -> None:
        request, error = cast("Any", failure).request, failure.value
        is_next_page = request.meta.get("depth", 0) > 0
        if isinstance(error, HttpError):
            # A list that has no page after this one has ended, if that page's address was only a guess.
            if not (
                is_next_page and error.response.status in (404, 410) and "page_url" in str(self.settings["GI_SITES"])
            ):
                self.outcome.fail(f"{request.url}: {flaw_of(error.response)}")
        elif isinstance(error, GIError):
            self.outcome.fail(str(error))
        elif not isinstance(error, IgnoreRequest) or str(error):
            self.outcome.fail(f"{request.url}: {error or type(error).__name__}")


class _Pages(_Sources):
    def parse(self, response: Response, **_: Any) -> Iterator[Request]:
        if flaw := flaw_of(response):
            self.outcome.fail(f"{response.url}: {flaw}")
            return
        page = cast("HtmlResponse", response.replace(request=None))
        self.outcome.pages.append(page)
        if url := next_page(page):
            yield Request(url, errback=self.failed, meta={_ORIGIN: response.meta[_ORIGIN]})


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

    def emit(self, record: logging.LogRecord) -> None:
        is_ours = record.name.startswith("scrapy_gi")
        error = record.exc_info[1] if record.exc_info else None
        is_told = record.name.endswith((".retry", ".robotstxt")) or (isinstance(error, GIError) and not is_ours)
        if is_ours or (record.levelno >= logging.ERROR and not is_told):
            note(f"warning: {record.getMessage()}" + (f": {error!r}" if error and not is_ours else ""))
