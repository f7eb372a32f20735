"""What the learning side has to tell. The crawl turns each event into a log line, a stat and a signal."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from scrapy_gi.crawl.sampling.diagnosis import Diagnosis
from scrapy_gi.errors import PageRefused

if TYPE_CHECKING:
    from collections.abc import Sequence

    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.wrapper import Wrapper

Kind = Literal["loaded", "broken", "learned", "drift", "relearned", "skipped", "unreadable", "hint", "refused", "error"]


@dataclass(frozen=True)
class Event:
    kind: Kind
    message: str
    pages: Sequence[Page] = ()
    diagnosis: Diagnosis | None = None
    wrapper: Wrapper | None = None
    previous: Wrapper | None = None
    error: BaseException | None = None
    #: Why strict mode ends the crawl over it, if it does.
    close_reason: str = ""


def failure(page: Page, error: Exception) -> Event:
    if isinstance(error, PageRefused):
        cause = str(error).removeprefix(f"{page.url}: ")
        why = Diagnosis(4, f"it was refused: {cause}", "Ask the site for smaller pages.")
        return Event("refused", f"refused {page.url}: {cause}", [page], why)
    why = Diagnosis(4, f"reading it raised {error!r}", "See the error above.")
    return Event("error", f"error on {page.url}: {error!r}", [page], why, error=error)
