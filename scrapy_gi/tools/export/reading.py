"""What an exported spider calls to read a page and follow a link. The spider carries a copy of this."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from scrapy.http import TextResponse
from turbohtml import Element

from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.data.paths import at
from scrapy_gi.documents.data.source import DataSource
from scrapy_gi.documents.html import parse
from scrapy_gi.documents.responses import data_of
from scrapy_gi.documents.urls import Base, resolve
from scrapy_gi.extraction.extractor import Extractor
from scrapy_gi.extraction.plan import Plan, Slot, Start
from scrapy_gi.fields import Field, Identity
from scrapy_gi.fields.values.page_context import PageContext
from scrapy_gi.wrapper.data_pages import data_page
from scrapy_gi.wrapper.wrapper import language_of

__all__ = ["PageReader", "absolute", "at", "data_of", "is_on_site"]


class PageReader:
    """Gives a page's records: each one's element, and its values."""

    def __init__(
        self,
        start: Start,
        selectors: Mapping[str, Sequence[Slot]],
        data: DataSource | None = None,
        *,
        fields: Sequence[Field],
        identity: Identity,
        cards: "PageReader | None" = None,
        **learned: Any,
    ) -> None:
        slots = {slot.id: slot for found in selectors.values() for slot in found}
        plan = Plan(**start.start_members(), slots=tuple(slots.values()), **learned)
        # A name that a user adds to the selectors is a text field. The slots under "" feed no field.
        named = {name: Field(name, "text", ()) for name in selectors} | {field.name: field for field in fields}
        ids = {name: tuple(slot.id for slot in found) for name, found in selectors.items() if name}
        fields = [replace(named[name], slots=ids[name]) for name in ids]
        self._data, self._cards, self._extractor = data, cards, Extractor(plan, fields, identity)

    def __call__(self, response: TextResponse) -> dict[Element, dict[str, Any]]:
        if self._data:
            cards = list(self._cards(response).values()) if self._cards else []
            document = data_page(self._data, response, parse(response.text) if self._data.embedded else None, cards)
        else:
            document = parse(response.text)
        base, context = Base(document, response.url), PageContext.of(response, language_of(document))
        return self._extractor.read(document, base, context)[0]


def absolute(response: TextResponse, url: Any) -> str:
    """The address that a link, or a value in data, leads to. It is "" if there is none."""
    return resolve(response.urljoin(""), text_of(url[0] if isinstance(url, list) and url else url)) or ""


def is_on_site(response: TextResponse, url: str) -> bool:
    hosts = {(urlsplit(each).hostname or "").removeprefix("www.") for each in (url, response.url)}
    return len(hosts) == 1 and url.startswith(("http://", "https://"))
