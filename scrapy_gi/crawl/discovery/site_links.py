"""A page's links that may be followed, and how soon each is worth following."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from enum import IntEnum
from typing import NamedTuple, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from babel import localedata
from protego import Protego
from scrapy.linkextractors import IGNORED_EXTENSIONS
from turbohtml import Element
from w3lib.url import safe_url_string

from scrapy_gi.crawl.discovery.url_patterns import is_parameter_of, path_parts
from scrapy_gi.crawl.sampling.page import Page, off_the_loop_if_large
from scrapy_gi.crawl.sampling.signature import place_of
from scrapy_gi.documents.urls import Base
from scrapy_gi.fields.identity.lasting_urls import is_redirect
from scrapy_gi.wordlists import mentions, phrase, terms
from scrapy_gi.wrapper.sites import site_of
from scrapy_gi.wrapper.wrapper import language_of

_FILES = frozenset([*IGNORED_EXTENSIONS, "atom", "csv", "gz", "json", "txt", "xml"])
_FEEDS = frozenset(["feed", "rss", "atom"])
_LANGUAGE = re.compile(r"([a-z]{2})(?:[-_][a-z]{2,4})?")
_LANGUAGE_PARAMETERS = ("lang", "language", "locale", "hl")
_CALENDAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[-/]\d\d?){0,2}/?$")
_SEPARATORS = re.compile(r"[-_]+")
_MENUS = "header, nav, footer, [role=navigation], [role=banner], [role=contentinfo]"
#: So many links take some tens of milliseconds, after which the event loop gets a turn.
BATCH = 500
_MOST_PARTS = 12
_LONGEST_LABEL = 60
_Thing = TypeVar("_Thing")


class Stage(IntEnum):
    """The order in which links are followed. An item takes its category from the first list that shows it."""

    CATEGORIES = 0
    OTHER_LISTS = 1  # All items in one list, tags, authors and brands.
    VIEWS = 2  # Sort orders, filters, numbered pages and calendars.
    ITEM_PAGES = 3  # Pages that look like an item's, though no list has shown them.
    LISTED_PAGES = 4  # The pages of known items, for their links to others.


class Link(NamedTuple):
    url: str
    #: Where on its page it stands. See `place_of`.
    place: int = 0
    text: str = ""
    stage: int = Stage.CATEGORIES


async def in_batches(things: list[_Thing]) -> AsyncIterator[list[_Thing]]:
    """The event loop gets a turn between two batches."""
    for at in range(0, len(things), BATCH):
        if at:
            await asyncio.sleep(0)
        yield things[at : at + BATCH]


def key_of(url: str) -> str:
    """What all the spellings of one page's address share."""
    parts = urlsplit(url)
    path = re.sub(r"(?:/(?:index|default)\.\w{3,4}|/)?(?:;\w+=[^/]*)?$", "", unquote(parts.path), count=1)
    if not parts.query:
        return path
    pairs = sorted(
        pair for pair in parse_qsl(parts.query, keep_blank_values=True) if not is_parameter_of(pair[0], "visits")
    )
    return f"{path}?{'&'.join(map('='.join, pairs))}".rstrip("?")


def stage_of(url: str, text: str = "") -> Stage:
    parts, query = path_parts(url), parse_qsl(urlsplit(url).query)
    is_paged = "page" in parts[-2:-1] or any(
        value.isdecimal() and is_parameter_of(name, "pages") for name, value in query
    )
    is_numbered = text.isdecimal() or is_paged or _CALENDAR.search("/".join(parts))
    if is_numbered or any(is_parameter_of(name, "views") or _CALENDAR.match(value) for name, value in query):
        return Stage.VIEWS
    names = [phrase(part) for part in parts]
    is_everything = not query and (not names or names[-1] in terms("everything", "navigation"))
    if is_everything or not terms("cross sections", "navigation").isdisjoint([*names, *(name for name, _ in query)]):
        return Stage.OTHER_LISTS
    return Stage.CATEGORIES


def is_action(url: str, text: str = "") -> bool:
    """Whether requesting the URL might do something, such as fill a cart or log out."""
    query = [(phrase(name), phrase(value)) for name, value in parse_qsl(urlsplit(url).query, keep_blank_values=True)]
    parts, parameters = [_SEPARATORS.sub(" ", part).strip() for part in path_parts(url)], [name for name, _ in query]
    routes = [word for name, value in query if name in terms("routes", "navigation") for word in value.split()]
    # A long slug or text is an item's title, in which any words may stand.
    brief = (each for each in (*parts, *parameters, phrase(text)) if each.count(" ") < 4)
    return (
        not terms("actions", "navigation").isdisjoint(parts + parameters + routes)
        or not terms("final actions", "navigation").isdisjoint(parts[-1:] + parameters)
        or any(name in terms("commands", "navigation") and not _only_shows(value) for name, value in query)
        or any(mentions(each, "action phrases", "navigation") for each in brief)
    )


def _only_shows(command: str) -> bool:
    return not terms("showing", "navigation").isdisjoint(command.split())


class Bounds:
    """How far a crawl may go from its start page: the same site and language, and what robots.txt allows."""

    def __init__(self, start: str, language: str, *, is_section: bool) -> None:
        self.start, self.language = start, language
        #: From a start page below the home page, the site's menus would lead out of the section that was asked for.
        self.is_section = is_section
        #: If the start page is a list of links, those are the only ones that are followed from it.
        self.entries: frozenset[str] = frozenset()
        self.robots, self.agent = Protego.parse(""), "*"
        self._origin, self._edition = _origin(start), _edition(start)

    def allows(self, url: str, text: str = "") -> bool:
        if not url.startswith(("http://", "https://")) or _origin(url) != self._origin:
            return False
        parts, edition = path_parts(url), _edition(url)
        if len(parts) > _MOST_PARTS or (parts and (parts[-1].rpartition(".")[2] in _FILES - {parts[-1]})):
            return False
        if edition and edition != self._edition and (self._edition or edition[:2] != self.language):
            return False
        is_useless = ("?" in url and is_redirect(url)) or not _FEEDS.isdisjoint(parts[-2:])
        return not (is_useless or is_action(url, text)) and self.is_permitted(url)

    def may_lead_to(self, url: str) -> bool:
        """Whether a redirect may. It need not lead to a page, as it may be a sitemap's."""
        return (
            url.startswith("http") and site_of(url) == self._origin[0] and not is_action(url) and self.is_permitted(url)
        )

    def is_permitted(self, url: str) -> bool:
        return bool(self.robots.can_fetch(url, self.agent))

    def holds(self, page: Page) -> bool:
        """Whether the page that a link has led to is still within them."""
        language = language_of(page.document)[:2].lower()
        # Many sites state a wrong language on some pages, so it only counts where they have editions.
        is_other = language and self.language not in ("", language) and not _edition(page.url)
        is_translated = is_other and (self._edition or page.document.select_one("[hreflang]"))
        return _origin(page.url) == self._origin and not is_translated

    async def links(self, page: Page, known: set[str]) -> AsyncIterator[Iterator[Link]]:
        """The page's links, in batches. Those in `known` are passed over, and the others are added to it."""
        await off_the_loop_if_large(page, lambda _: page.next_link)  # This parses the page, and the page keeps both.
        base = Base(page.document, page.url)
        async for anchors in in_batches(page.document.select("a[href], area[href]")):
            yield self._links(page, base, anchors, known)

    def _links(self, page: Page, base: Base, anchors: list[Element], known: set[str]) -> Iterator[Link]:
        entries = self.entries if page.url == self.start else ()
        for anchor in anchors:
            url = (base.absolute(anchor.attr("href")) or "").partition("#")[0]
            if not url or url in known or (url not in entries if entries else self.is_section and _is_in_menu(anchor)):
                continue
            known.add(url)
            text = " ".join(anchor.text.split())
            try:
                if self._is_plain(anchor) and self.allows(url, text):
                    label = text if len(text) <= _LONGEST_LABEL else ""
                    stage = Stage.VIEWS if url == page.next_link else stage_of(url, text)
                    yield Link(safe_url_string(url, page.response.encoding), place_of(anchor), label, stage)
            except ValueError:  # It is no valid URL.
                continue

    def _is_plain(self, anchor: Element) -> bool:
        """Whether the markup has nothing against the link: no other language, and no script that posts it."""
        language = (anchor.attr("hreflang") or "")[:2].lower()
        is_command = any(anchor.attr(name) is not None for name in ("data-method", "data-confirm", "data-post"))
        return not is_command and (not (language and self.language) or language == self.language)


def language_to_keep(start: Page) -> str:
    """The language of the edition that the start page is in, or that most of its links lead to."""
    stated, base = language_of(start.document)[:2].lower(), Base(start.document, start.url)
    urls = (base.absolute(each.attr("href")) or "" for each in start.document.select("a[href]")[:BATCH])
    editions = Counter(_edition(url)[:2] for url in urls if site_of(url) == site_of(start.url))
    likeliest = max(editions, key=lambda each: (editions[each], each == stated), default="")
    return _edition(start.url)[:2] or likeliest or stated


def _is_in_menu(anchor: Element) -> bool:
    menu = anchor.closest(_MENUS)
    return menu is not None and menu.closest("main, article") is None


def _origin(url: str) -> tuple[str, int | None]:
    try:
        return site_of(url), urlsplit(url).port
    except ValueError:
        return "", None


def _edition(url: str) -> str:
    """The language that the address names, if any."""
    values = (value.lower() for name, value in parse_qsl(urlsplit(url).query) if name in _LANGUAGE_PARAMETERS)
    found = filter(None, map(_LANGUAGE.fullmatch, [*path_parts(url)[:1], *values]))
    return next((each[0] for each in found if localedata.exists(each[1])), "")
