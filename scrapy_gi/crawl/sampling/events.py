"""What sampling has to report. The crawl turns each event into a log line, a stat and a signal."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from scrapy_gi.crawl.sampling.diagnosis import NO_RESULTS, Diagnosis
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.errors import PageRefused
from scrapy_gi.wrapper.wrapper import Wrapper

Kind = Literal[
    "loaded",
    "broken",
    "learned",
    "retired",
    "drift",
    "second layout",
    "relearned",
    "empty",
    "second list",
    "other items",
    "skipped",
    "unreadable",
    "hint",
    "refused",
    "error",
]


@dataclass(frozen=True)
class Event:
    kind: Kind
    message: str
    pages: Sequence[Page] = ()
    #: Why the pages, or a list on them, were left out. The closing summary names it.
    diagnosis: Diagnosis | None = None
    wrapper: Wrapper | None = None
    previous: Wrapper | None = None
    error: BaseException | None = None
    #: The reason with which strict mode ends the crawl, if it does.
    close_reason: str = ""


def failure(page: Page, error: Exception) -> Event:
    if isinstance(error, PageRefused):
        cause = str(error).removeprefix(f"{page.url}: ")
        why = Diagnosis(4, f"it was refused: {cause}", "Ask the site for smaller pages.")
        return Event("refused", f"refused {page.url}: {cause}", [page], why)
    why = Diagnosis(4, f"reading it raised {error!r}", "See the error above.")
    return Event("error", f"error on {page.url}: {error!r}", [page], why, error=error)


def no_results(pages: Sequence[Page]) -> Event:
    return Event("empty", f"no records on {pages[0].url}: {NO_RESULTS.cause}", pages, NO_RESULTS)


def second_list(page: Page, scope: str, sample: str) -> Event:
    why = Diagnosis(
        8, f"it has another list, which starts with {sample[:40]!r}", how_to_get(page.site, scope), topic=scope
    )
    return Event("second list", f"left out on {page.url}: {why.cause}", [page], why)


def how_to_get(site: str, scope: str) -> str:
    return f"To get that list, crawl with GI_SITES = {json.dumps({site: {'scope': scope}}, ensure_ascii=False)}."


def pattern_for(page: Page) -> str:
    """A key of GI_SITES that covers this page and leaves the site's other pages as they are."""
    parts = urlsplit(page.url)
    return page.site if "/" in page.site else f"{parts.hostname}{parts.path}".rstrip("/")


def count_pages(pages: Sequence[Page]) -> str:
    return "1 page" if len(pages) == 1 else f"{len(pages)} pages"
