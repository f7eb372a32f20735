"""A response, with what the crawl has found out about it."""

import asyncio
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse
from turbohtml import Document

from scrapy_gi.crawl.navigation.trail import Trail
from scrapy_gi.crawl.sampling.signature import Signature, signature_of
from scrapy_gi.documents.responses import document_of
from scrapy_gi.documents.sniffing import format_of
from scrapy_gi.wrapper.items import Record
from scrapy_gi.wrapper.pagination import next_page
from scrapy_gi.wrapper.redaction import redacted
from scrapy_gi.wrapper.wrapper import Wrapper

#: A page up to this many bytes is read in some tens of milliseconds at most, and a thread would add a quarter.
_LARGE = 2_000_000
_Outcome = TypeVar("_Outcome")
_DIGITS = re.compile(r"\d+")
_HOME = re.compile(r"(/[a-z]{2}([-_][a-z]{2})?)?(/(index|home|default)(\.\w+)?)?/?", re.IGNORECASE)


@dataclass(eq=False)
class Page:
    response: HtmlResponse
    site: str
    trail: Trail
    #: Values to copy onto each record.
    fields: dict[str, Any] = field(default_factory=dict)
    #: The list record whose detail page this is.
    record: Record | None = None
    #: The user's selector for the next-page link.
    selector: str | None = None
    #: Whether next-page links are being followed, and none is left.
    is_last: bool = False
    #: Whether it was guessed, and has turned out to be no page of the list.
    is_past_end: bool = False
    #: Whether the spider follows next-page links itself, if at all.
    is_left_to_spider: bool = False
    #: Whether a callback waits for its records, so that it can't be held.
    is_awaited: bool = False
    #: "list" or "detail", if navigation has found out which it can be.
    kind: str = "auto"
    #: Whether navigation has no use for the list's next pages.
    is_dead_end: bool = False
    #: The hints and the wrapper of the last learning run that had only this page.
    learned_alone: tuple[dict[str, Any], Wrapper] | None = None
    #: Grows with the order of arrival.
    serial: int = field(default_factory=count(1).__next__)

    @property
    def url(self) -> str:
        return self.response.url

    @cached_property
    def document(self) -> Document:
        return document_of(self.response)

    @cached_property
    def signature(self) -> Signature:
        return signature_of(self.document)

    @cached_property
    def next_link(self) -> str | None:
        return next_page(self.response, self.document, self.selector)

    @cached_property
    def address(self) -> str:
        """The path where its list starts, without numbers. That stays the same when the page is redesigned."""
        path = _DIGITS.sub("0", urlsplit(redacted(self.trail.start)).path).strip("/")
        # The data that a page's "Load more" fetches is another template of its list, and no redesign of the page.
        return f"loaded/{path}" if self.trail.frame and format_of(self.response) != "html" else path

    @cached_property
    def section(self) -> str:
        return _section_of(self.address)

    def is_neighbour(self, addresses: Iterable[str]) -> bool:
        """Whether it shares a folder with one of these addresses. The top folder holds all kinds of page, so there only
        the same address counts.
        """
        if "/" not in self.address:
            return self.address in addresses
        return self.section in map(_section_of, addresses)

    @property
    def is_home(self) -> bool:
        """Whether it is a site's home page, and not the first of several pages."""
        return is_home_address(self.url) and not self.next_link

    @property
    def is_requested_list(self) -> bool:
        """Whether the page was fetched for a list: it is a start URL other than a home page, or a next page."""
        request = self.response.request
        return self.trail.number > 1 or bool(request and request.meta.get("is_start_request") and not self.is_home)

    @property
    def size(self) -> int:
        """About how many bytes it takes to hold."""
        return len(self.response.body) + 200 * len(vars(self).get("signature", ())) + 2000

    def shed(self) -> None:
        """Free the tree and the decoded text. Scrapy slows down while its own response is alive, so a copy is kept."""
        self.response = self.response.replace()
        self.free_tree()

    def free_tree(self) -> None:
        """The next page is parsed sooner into memory that has just been in use."""
        vars(self).pop("document", None)


# Python 3.11 has one lock for all pages, on which the event loop would wait while a thread parses a large one.
for _property in (Page.document, Page.signature, Page.next_link):
    vars(_property)["lock"] = nullcontext()


async def off_the_loop_if_large(page: Page, work: Callable[[Page], _Outcome]) -> _Outcome:
    return work(page) if len(page.response.body) < _LARGE else await asyncio.to_thread(work, page)


def learn_from(pages: Sequence[Page], hints: dict[str, Any]) -> Wrapper:
    """The pages' wrapper. A page that scouting has learned from often stays its site's whole sample."""
    from scrapy_gi.wrapper.induce import induce  # A crawl with saved wrappers never needs it.

    if len(pages) > 1:
        return induce([page.response for page in pages], **hints)
    page = pages[0]
    if page.learned_alone is None or page.learned_alone[0] != hints:
        page.learned_alone = dict(hints), induce([page.response], **hints)
    return page.learned_alone[1]


def is_home_address(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and _HOME.fullmatch(parts.path) is not None


def _section_of(address: str) -> str:
    """The pattern of an address, which `flats/leeds` and `flats/york` share."""
    *folders, name = address.split("/")
    return "/".join([*folders[:1], *"*" * len(folders[1:]), "0" if "0" in name else name and "*"])
