"""How a page was reached from the start of its list."""

from __future__ import annotations

from hashlib import blake2b
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from scrapy_gi.wrapper.pagination.parameters import Parameters, Role
from scrapy_gi.wrapper.pagination.turns import FORM, LINK, Keys

if TYPE_CHECKING:
    from scrapy import Request

_META_KEY = "gi_trail"
#: The `way` of a page whose URL came from the user's template, and of one that was tried because another had failed.
TEMPLATE: Keys = ("template",)
BEYOND_GAP: Keys = ("beyond gap",)
#: How servers answer a request for a page past the end.
_PAST_THE_END = (400, 404, 410, 416, 422)


class Trail(NamedTuple):
    """It travels in a request's meta as a plain tuple, so it holds across workers and restarts. New fields go last."""

    start: str
    number: int = 1
    #: Digests of the last page of records on the way: of all that tells its records apart, and of their ids alone.
    values: int = 0
    ids: int = 0
    #: How many pages in a row have shown no new record.
    fruitless: int = 0
    #: The same for all pages of one list or search, even if the spider requests them itself.
    list_id: int = 0
    #: The earlier pages whose records could be counted, and the sum of those. A page that is held has no count yet.
    counted: int = 0
    records: int = 0
    #: The largest total that a page has stated, with its words.
    total: tuple[int, str] = (0, "")
    previous_url: str = ""
    way: Keys = LINK
    #: While a guess is on trial, the turns to try if it fails. It is None for any other page.
    untried: tuple[tuple[Any, ...], ...] | None = None
    #: The previous page's sign that it was not the last.
    doubt: str = ""
    #: The start tags around the first page's records, if a script would load further records into them.
    frame: str = ""

    @property
    def is_guess(self) -> bool:
        """Whether the page may not exist, since nothing linked to it."""
        return self.way not in (LINK, FORM)

    @property
    def is_mere_guess(self) -> bool:
        """Whether nothing at all has said that the page exists."""
        return self.untried is not None and not (self.doubt or self.total[0])

    def invents(self, way: Keys) -> bool:
        """Whether the way is by a query parameter that the user's own request didn't have."""
        return way[:1] == ("query",) and f"{way[1]}=" not in unquote(self.start)

    def is_wrong_guess(self, status: int) -> bool:
        """Whether an answer with this status and no page shows only that the page doesn't exist. 0 is no answer."""
        is_invented = self.way == BEYOND_GAP or (self.untried is not None and self.invents(self.way))
        return is_invented or (self.is_guess and (status in _PAST_THE_END or 200 <= status < 300))

    def so_far(self, on_page: int, usual: int) -> int:
        """The list's records up to and with this page's. Pages without a count are taken to have the usual number."""
        usual = usual or self.records // max(1, self.counted)
        return self.records + (self.number - 1 - self.counted) * usual + on_page

    def with_list_id(self, request: Request) -> Trail:
        """A list is known by its first request without the paging values, and by its `gi_fields`."""
        if self.list_id:
            return self
        asked = Parameters(self.start, request.method, request.body)
        search = sorted(repr(each[:2]) for each in asked.all if each.role is Role.OTHER and each.keys[0] != "path")
        return self._replace(list_id=digest(f"{asked.unpaged_path()} {search} {request.meta.get('gi_fields') or ''}"))

    def attach_to(self, request: Request) -> Request:
        request.meta[_META_KEY] = (request.url, *self)
        return request


def trail_of(request: Request) -> Trail:
    """A trail that a callback has copied into a request for another page doesn't count."""
    asked = request.meta.get("redirect_urls", [request.url])[0]
    url, *fields = request.meta.get(_META_KEY, [None])
    return (Trail(*fields) if url in (asked, request.url) else Trail(asked)).with_list_id(request)


def digest(text: str) -> int:
    """Unlike `hash`, it is the same in every process."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)
