"""A page's pager: all that the page offers for getting to the next one, whether it is HTML or data."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from scrapy.http import TextResponse
from turbohtml import Document, Element
from w3lib.url import safe_url_string

from scrapy_gi.documents.data.paths import search
from scrapy_gi.documents.embedded import embedded_data
from scrapy_gi.documents.html import parse
from scrapy_gi.documents.responses import data_of, document_of
from scrapy_gi.documents.urls import Base
from scrapy_gi.wrapper.pagination.addresses import Address, followable
from scrapy_gi.wrapper.pagination.buttons import Button, loaded_page, pager_buttons
from scrapy_gi.wrapper.pagination.envelope import Envelope
from scrapy_gi.wrapper.pagination.forms import pager_form
from scrapy_gi.wrapper.pagination.guesses import guesses
from scrapy_gi.wrapper.pagination.link_texts import loads_more
from scrapy_gi.wrapper.pagination.links import Links
from scrapy_gi.wrapper.pagination.parameters import Parameters, Role
from scrapy_gi.wrapper.pagination.places import KnownPlaces
from scrapy_gi.wrapper.pagination.statements import Statements
from scrapy_gi.wrapper.pagination.surroundings import Surroundings
from scrapy_gi.wrapper.pagination.turns import LINK, LOADED, Claim, Keys, Turn

_LINK_HEADER = re.compile(r"""<([^>]*)>[^<]*?;\s*rel\s*=\s*(?:"[^"]*)?(?<![\w-])next(?![\w-])""", re.IGNORECASE)
#: Embedded data is decoded only if it has such a member. Patterns that begin with fixed text are far quicker.
_TOTALS = [re.compile(rf"""{name}\w{{0,12}}\\?['"]?: ?(\d{{1,9}})""") for name in ("otal", "nbHits", "numFound")]
_FLAG = re.compile(r"""has(?:Next|More|_)\w{0,5}\\?['"]?: ?(?:true|!0)""")
#: A page of this many records is probably cut from a longer list.
_PAGE_SIZES = frozenset({10, 12, 15, 20, 24, 25, 30, 36, 40, 48, 50, 60, 100, 200, 250, 500, 1000})


def next_page(response: TextResponse, document: Document | None = None, selector: str | None = None) -> str | None:
    """The next page's address, if the page states one on the same site and over http(s).

    `document` is the page, if it is already parsed. `selector` names the link, in place of the search for it.
    """
    turn = pager_of(response, lambda: document or document_of(response)).stated(selector)
    return turn.url if turn else None


def stops_short(response: TextResponse, records_so_far: int, document: Document | None = None) -> str | None:
    """Why a page with no next link seems not to be the last one, or None if it may well be."""
    pager = pager_of(response, lambda: document or document_of(response))
    return pager.claim(1, records_so_far, records_so_far).shortfall(records_so_far)


def pager_of(
    response: TextResponse,
    document: Callable[[], Document],
    way: Keys = LINK,
    known: KnownPlaces | None = None,
    records: Sequence[Element] = (),
) -> "Pager":
    """`document` gives the page's tree, if that is needed. `way` is that of the turn that led to the page.

    `known` has the places where the site's earlier pages had their pager, and gets this page's. `records` are the
    elements of the page's records, which need not be searched.
    """
    if (data := data_of(response)) is not None:
        return DataPager(response, way, data)
    return HtmlPager(response, way, Surroundings(document(), records), known or KnownPlaces())


class Pager(ABC):
    def __init__(self, response: TextResponse, way: Keys) -> None:
        self._response, self._way = response, way

    @abstractmethod
    def stated(self, selector: str | None = None) -> Turn | None:
        """The next page, if its address is given."""

    @abstractmethod
    def claim(self, number: int, on_page: int, so_far: int) -> Claim:
        """What the list's `number`th page says about its length. The counts of records include the page's own."""

    @abstractmethod
    def unstated(self, claim: Claim, on_page: int, so_far: int) -> list[Turn]:
        """The requests that may give the next page, the likeliest first."""

    @abstractmethod
    def may_go_on(self, number: int) -> bool:
        """Whether `unstated` might offer anything. This is asked before the page's records are known."""

    @cached_property
    def _request(self) -> Parameters:
        request = self._response.request
        if request is None:
            return Parameters(self._response.url, way=self._way)
        return Parameters(self._response.url, request.method, request.body, self._way)

    def _in_link_header(self) -> str | None:
        header = b",".join(self._response.headers.getlist("Link")).decode("latin-1")
        return self._first_followable(_LINK_HEADER.findall(header))

    def _first_followable(self, hrefs: list[str]) -> str | None:
        url = self._response.url
        return next(filter(None, (followable(href, Base(None, url), url) for href in hrefs)), None)


class DataPager(Pager):
    def __init__(self, response: TextResponse, way: Keys, data: Any) -> None:
        super().__init__(response, way)
        self._data = data
        self._envelopes: dict[int, Envelope] = {}

    def stated(self, selector: str | None = None) -> Turn | None:
        if selector:
            found = search(self._data, selector)
            url = self._first_followable([found] if isinstance(found, str) else [])
        else:
            url = self._in_link_header() or self._first_followable(self._envelope(0).next_urls())
        if url is None and not selector and (markup := self._markup()):
            return HtmlPager(self._response, self._way, Surroundings(parse(markup)), KnownPlaces()).stated()
        request = self._response.request
        if url and request and request.method == "POST" and urlsplit(url).path == urlsplit(request.url).path:
            # The search is in the body, and the link only says which page of it.
            return Turn(url, LINK, "POST", request.body) if self._request.may_be_repeated else None
        return Turn(url) if url else None

    def claim(self, number: int, on_page: int, so_far: int) -> Claim:
        return self._envelope(on_page).claim(number, on_page)

    def unstated(self, claim: Claim, on_page: int, so_far: int) -> list[Turn]:
        # On the first page, a total beside a cursor may count only that page.
        is_doubtful = claim.more or (so_far == on_page and self._envelope(on_page).next_values())
        if 0 < claim.total <= so_far and not is_doubtful:
            return []
        sizes = {size.number for size in self._request.with_role(Role.SIZE)}
        expects_more = on_page in sizes or claim.shortfall(so_far) is not None
        turns = guesses(self._request, self._envelope(on_page), on_page, expects_more=expects_more)
        if turns or self._request.method != "GET" or on_page not in _PAGE_SIZES:
            return turns
        return guesses(self._request, self._envelope(on_page), on_page, expects_more=True)[:2]

    def may_go_on(self, number: int) -> bool:
        return not self.claim(number, 0, 0).is_last

    def _markup(self) -> str:
        """The HTML that the data carries in place of records, which may have its own pager."""
        texts = (fact.value for fact in self._envelope(0).facts if isinstance(fact.value, str))
        return "" if self._envelope(0).rows else "".join(text for text in texts if text.lstrip().startswith("<"))

    def _envelope(self, on_page: int) -> Envelope:
        if on_page not in self._envelopes:
            headers = {
                name.decode("latin-1"): b",".join(self._response.headers.getlist(name)).decode("latin-1")
                for name in self._response.headers
            }
            self._envelopes[on_page] = Envelope(self._data, headers, on_page)
        return self._envelopes[on_page]


class HtmlPager(Pager):
    def __init__(self, response: TextResponse, way: Keys, around: Surroundings, known: KnownPlaces) -> None:
        super().__init__(response, way)
        self._around, self._document, self._known = around, around.document, known
        self._links = Links(response.url, around, known)

    def stated(self, selector: str | None = None) -> Turn | None:
        link = self._links.selected(selector) if selector else self._links.find()
        if url := link or (None if selector else self._in_link_header()):
            is_loaded = link and not selector and loads_more(self._known.label or "")
            return Turn(self._as_sent(url), LOADED if is_loaded else LINK)
        return None if selector else loaded_page(self._around, self._buttons, self._links.base, self._response.url)

    def claim(self, number: int, on_page: int, so_far: int) -> Claim:
        if position := self._position:
            return position
        # Where links have led this far, a "Next" that leads nowhere is how the site shows the end. Where guesses have,
        # the site may show the same button on every page.
        buttons = [] if self._is_guessed else self._buttons
        is_paged = self._way == LINK and bool(buttons) and Address(self._response.url).is_paged
        if button := next((button for button in buttons if not (is_paged and button.is_inert)), None):
            # Many sites leave it to a script to hide the button. A round number may count only the records shown.
            if on_page and so_far not in _PAGE_SIZES and self._statements.has_total(so_far):
                return Claim()
            return Claim(f"its pager ({button.label}) is a button that needs JavaScript or a form")
        # One record is a detail page, whose totals count its reviews or photos.
        return (so_far > 1 and (self._statements.total(so_far) or self._embedded_claim(number, on_page))) or Claim()

    def unstated(self, claim: Claim, on_page: int, so_far: int) -> list[Turn]:
        for button in self._buttons:
            if form := pager_form(button, self._response, self._links.base, says_more=self._position is not None):
                return [form]
        expects_more = claim.shortfall(so_far) is not None
        if expects_more or self._is_loaded_by_script:
            return guesses(self._request, Envelope(None, {}), on_page, expects_more=expects_more)
        return []

    def may_go_on(self, number: int) -> bool:
        return self._is_loaded_by_script or self.claim(number, 0, 2).shortfall(2) is not None

    @property
    def _is_loaded_by_script(self) -> bool:
        """Such a page is often a bare run of records, with no sign of whether more follow. So is a guessed one."""
        request = self._response.request
        return self._is_guessed or (request is not None and b"X-Requested-With" in request.headers)

    @property
    def _is_guessed(self) -> bool:
        return self._way[:1] in (LOADED, ("path",), ("query",), ("body",))

    @cached_property
    def _buttons(self) -> list[Button]:
        return pager_buttons(self._document)

    @cached_property
    def _statements(self) -> Statements:
        return Statements(self._around)

    @cached_property
    def _position(self) -> Claim | None:
        return self._statements.position(self._known)

    def _embedded_claim(self, number: int, on_page: int) -> Claim | None:
        """What the page's embedded data says, if it says it of a list or page of this very length."""
        texts = [script.text for script in self._document.select("script:not([src])")]
        state = " ".join(texts + [each.attr("data-page") or "" for each in self._document.select("div[data-page]")])
        has_total = any(int(total) > on_page for pattern in _TOTALS for total in pattern.findall(state))
        if not (has_total or _FLAG.search(state)):
            return None
        for data in embedded_data(self._document).values():
            envelope = Envelope(data, {}, on_page)
            if envelope.is_about(on_page) and ((claim := envelope.claim(number, on_page)).total or claim.more):
                return claim._replace(is_last=False)
        return None

    def _as_sent(self, url: str) -> str:
        """Browsers send a query in the page's own encoding."""
        if url.isascii() or self._response.encoding.startswith("utf"):
            return url
        try:
            return safe_url_string(url, self._response.encoding)
        except ValueError:
            return url
