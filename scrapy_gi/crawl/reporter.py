"""What a crawl tells its user: log lines, stats and signals, and the failures of strict mode."""

import asyncio
import logging
import re
from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import chain
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_gi.crawl import signals
from scrapy_gi.crawl.emit import is_closing
from scrapy_gi.crawl.options import Options
from scrapy_gi.crawl.sampling.diagnosis import BLOCKED, Diagnosis
from scrapy_gi.crawl.sampling.events import Event, Kind
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.stores.store import safe_name
from scrapy_gi.crawl.summary import MOST_NAMED, Tally, left_out_lines, name_of, summary_lines
from scrapy_gi.wrapper.items import Record

logger = logging.getLogger(__name__)

#: For each kind of event: its log level, its stat and its signal.
_EVENTS: dict[Kind, tuple[int, str, object | None]] = {
    "loaded": (logging.INFO, "sites/loaded", None),
    "broken": (logging.WARNING, "wrappers/broken", None),
    "learned": (logging.INFO, "wrappers/learned", signals.wrapper_learned),
    "retired": (logging.INFO, "wrappers/retired", None),
    "drift": (logging.WARNING, "drift", signals.drift_detected),
    "second layout": (logging.INFO, "drift", signals.drift_detected),
    "relearned": (logging.INFO, "wrappers/relearned", signals.wrapper_relearned),
    "empty": (logging.DEBUG, "templates/without_results", None),
    "second list": (logging.DEBUG, "", None),
    "other items": (logging.DEBUG, "navigation/other_kinds", None),
    "skipped": (logging.INFO, "templates/without_records", None),
    "unreadable": (logging.WARNING, "templates/unreadable", signals.drift_detected),
    "hint": (logging.WARNING, "hints_unused", None),
    "refused": (logging.WARNING, "pages/refused", None),
    "error": (logging.ERROR, "errors", None),
}
_ASIDES = ("empty", "second list", "skipped")
_REFUSALS = (401, 403, 429, 503)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Reporter:
    def __init__(self, crawler: Crawler, options: Options) -> None:
        self._crawler, self._options = crawler, options
        self._tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._events: deque[tuple[str, Event]] = deque()
        self._closing: asyncio.Future[None] | None = None

    def count(self, stat: str, amount: int = 1) -> None:
        assert self._crawler.stats is not None
        self._crawler.stats.inc_value(f"gi/{stat}", amount)

    def tell(self, event: Event, site: str = "") -> None:
        """Queue the event until the next `publish`. This is safe in any thread."""
        self._events.append((site or event.pages[0].site, event))

    def publish(self) -> None:
        while self._events:
            site, event = self._events.popleft()
            level, stat, signal = _EVENTS[event.kind]
            if event.kind in _ASIDES and event.pages[0].kind == "list" and not _is_obstacle(event):
                continue  # Navigation comes by many pages without items, and names the site's other kinds itself.
            if stat:
                self.count(stat)
            self._log(level, _about(site, event.message), event.error)
            if event.diagnosis and event.pages[0].record is None:
                tally = self._tallies[site]
                tally.explain(event.diagnosis, event.pages[0].response, keep=self._options.strict)
                tally.leave_out(event.diagnosis, event.pages[0].url, len(event.pages))
            if signal:
                urls = [page.url for page in event.pages]
                self._send(
                    signal, site, urls=urls, reason=event.message, wrapper=event.wrapper, previous=event.previous
                )
            if event.close_reason and self._options.strict:
                self._fail(event.close_reason, site, [page.response for page in event.pages])

    def expect(self, site: str) -> None:
        self._tallies.setdefault(site, Tally())

    def redirected(self, site: str, target: str) -> None:
        """A start URL that redirects to another site doesn't make its own site an empty one."""
        if self._tallies.get(site) == Tally():
            del self._tallies[site]
            self.expect(target)

    def count_page(self, page: Page) -> None:
        self._tallies[page.site].pages += 1
        self.count("pages/seen")

    def repeated(self, page: Page) -> None:
        self._tallies[page.site].repeats += 1
        self.count("pages/repeated")

    def unusable(self, site: str, response: Response, flaw: str) -> None:
        self.count("pages/unusable")
        if site in self._tallies:
            if response.status in _REFUSALS:
                diagnosis = Diagnosis(1, flaw, BLOCKED.advice)
            else:
                diagnosis = Diagnosis(5, flaw, "Check the address: only HTML, JSON and XML are read.")
            self._tallies[site].explain(diagnosis, response, keep=self._options.strict)

    def count_records(self, page: Page, records: list[Record]) -> list[Record]:
        """Count the records that may go out, and return them."""
        tally, required = self._tallies[page.site], self._options.of(page.site).required
        if lacking := [name for name in required if any(record.get(name) is None for record in records)]:
            self.count("pages/missing_required")
            if not tally.lacking.issuperset(lacking):
                tally.lacking.update(lacking)
                self._log(
                    logging.WARNING, _about(page.site, f"records on {page.url} lack the required {', '.join(lacking)}")
                )
            if self._options.strict:
                self._fail("gi_missing_field", page.site, [page.response])
                records = [record for record in records if all(record.get(name) is not None for name in required)]
        self.count_unchecked(page, records)
        return records

    def count_unchecked(self, page: Page, records: list[Record]) -> None:
        """Count records without looking for the required fields, which their detail pages may have."""
        tally = self._tallies[page.site]
        if records:
            tally.records += len(records)
            tally.fills.update(chain.from_iterable([record._values for record in records]))
            tally.empty_page = None
            self.count("records", len(records))

    def stopped_short(self, site: str, url: str, cause: str, advice: str) -> None:
        self.count("pagination/stopped_short")
        self._log(logging.WARNING, _about(site, f"the crawl may have stopped short at {url}: {cause}. {advice}"))
        self._send(signals.stopped_short, site, urls=[url], reason=cause)

    def fail_if_a_site_is_empty(self) -> bool:
        """In strict mode, end the crawl if a site has given nothing. Returns whether the crawl is being ended."""
        for site, tally in self._tallies.items() if self._options.strict and not self._closing else ():
            if tally.is_empty:
                self._fail("gi_no_records", site, [tally.empty_page] if tally.empty_page else [])
        return self._closing is not None

    def _fail(self, reason: str, site: str, responses: Iterable[Response]) -> None:
        assert self._crawler.spider is not None
        folder = self._options.failed_pages / safe_name(self._crawler.spider.name) / safe_name(site)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for response in responses:
                (folder / f"{safe_name(response.url.split('/', 3)[-1] or 'index')}.html").write_bytes(response.body)
            where = f"The failing pages are in {folder}."
        except OSError as error:
            where = f"The failing pages can't be saved: {error}"
        self._tallies[site].has_failed |= reason != "gi_no_records"
        self.count(f"strict/{reason}")
        self._log(logging.ERROR, _about(site, f"GI_STRICT ends the crawl with the reason {reason}. {where}"))
        if self._closing is None and not is_closing(self._crawler):
            self._closing = asyncio.ensure_future(self._crawler.engine.close_spider_async(reason=reason))

    def summarise(self, *, finished: bool) -> None:
        self.publish()
        # A crawl that was cut short may simply not have come to a site.
        tallies = {site: tally for site, tally in self._tallies.items() if finished or tally != Tally()}
        empty = [site for site, tally in tallies.items() if tally.is_empty and not tally.has_failed]
        self.count("sites", len(tallies))
        for number, site in enumerate(empty):
            self._report_empty(site, tallies[site], logging.WARNING if number < MOST_NAMED else logging.DEBUG)
        if len(empty) > MOST_NAMED:
            self._log(logging.WARNING, f"{len(empty) - MOST_NAMED} more sites gave no records. See the DEBUG log.")
        lines = [_CONTROLS.sub(" ", line) for line in summary_lines(tallies, self._options)]
        logger.info("\n".join(lines), extra={"spider": self._crawler.spider})
        for site, line in left_out_lines(tallies):
            self._log(logging.INFO, _about(site, line))

    def _report_empty(self, site: str, tally: Tally, level: int) -> None:
        cause = f"{tally.url}: {tally.diagnosis.cause}" if tally.url else tally.diagnosis.cause
        self.count("sites/empty")
        self._log(level, f"{name_of(site)} gave no records. Likely reason: {cause}. {tally.diagnosis.advice}")
        self._send(signals.site_empty, site, urls=[tally.url] if tally.url else [], reason=tally.diagnosis.cause)

    def _log(self, level: int, message: str, error: BaseException | None = None) -> None:
        logger.log(level, _CONTROLS.sub(" ", message), exc_info=error, extra={"spider": self._crawler.spider})

    def _send(self, signal: object, site: str, **arguments: Any) -> None:
        self._crawler.signals.send_catch_log(signal, spider=self._crawler.spider, site=site, **arguments)


def _is_obstacle(event: Event) -> bool:
    return event.diagnosis is not None and event.diagnosis.is_obstacle


def _about(site: str, message: str) -> str:
    return f"{site}: {message}" if name_of(site) == site else message
