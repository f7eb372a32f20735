"""What `Wrapper.read` does with a page, for an exported spider, which carries a copy of this."""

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
from scrapy_gi.extraction.generate import compile_extractor, extractor_source
from scrapy_gi.extraction.leftovers import Leftovers
from scrapy_gi.extraction.locating import find_records
from scrapy_gi.extraction.plan import Plan, Slot, Start
from scrapy_gi.extraction.sales import Sales
from scrapy_gi.extraction.stock import Stock
from scrapy_gi.extraction.unplaced import rows_of_fields
from scrapy_gi.fields import Field, Identity, tell_apart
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
        self._plan = plan = Plan(**start.start_members(), slots=tuple(slots.values()), **learned)
        # A name that a user adds to the selectors is a text field. The slots under "" feed no field.
        named = {name: Field(name, "text", ()) for name in selectors} | {field.name: field for field in fields}
        ids = {name: tuple(slot.id for slot in found) for name, found in selectors.items() if name}
        fields = [replace(named[name], slots=ids[name]) for name in ids]
        self._data, self._cards, self._identity = data, cards, identity
        self._extract = compile_extractor(extractor_source(plan, fields, identity), fields, identity)
        self._sales, self._stock = Sales.of(plan, fields), Stock.of(plan, fields)
        self._leftovers = self._stock and Leftovers(plan)
        self._rows = rows_of_fields(plan, fields)

    def __call__(self, response: TextResponse) -> dict[Element, dict[str, Any]]:
        if self._data:
            cards = list(self._cards(response).values()) if self._cards else []
            document = data_page(self._data, response, parse(response.text) if self._data.embedded else None, cards)
        else:
            document = parse(response.text)
        base, context = Base(document, response.url), PageContext.of(response, language_of(document))
        items = self._extract(find_records(document, self._plan), base, context)
        if self._sales:
            self._sales.correct(items, context)
        if self._stock and (leftovers := self._leftovers):
            self._stock.correct(items, lambda records, values: leftovers.find(records, values, base))
        for row in self._rows:
            row.keep_unplaced(items)
        tell_apart(items.values(), self._identity)
        return items


def absolute(response: TextResponse, url: Any) -> str:
    """The address that a link, or a value in data, leads to. It is "" if there is none."""
    return resolve(response.urljoin(""), text_of(url[0] if isinstance(url, list) and url else url)) or ""


def is_on_site(response: TextResponse, url: str) -> bool:
    hosts = {(urlsplit(each).hostname or "").removeprefix("www.") for each in (url, response.url)}
    return len(hosts) == 1 and url.startswith(("http://", "https://"))
