"""The decoded data of some sample responses: its lists, and the columns of each."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import exp
from typing import Any, Literal

from scrapy.http import TextResponse
from turbohtml import Document

from scrapy_gi.documents.data.amounts import with_amounts
from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.data.flattening import columns_of
from scrapy_gi.documents.data.keys import keys_on
from scrapy_gi.documents.data.paths import is_jmespath, path_of, search, written
from scrapy_gi.documents.data.slugs import built_url
from scrapy_gi.documents.data.source import DataColumn, DataSource
from scrapy_gi.documents.text import text
from scrapy_gi.documents.urls import Base
from scrapy_gi.documents.xml import XML_ELEMENT
from scrapy_gi.extraction.query import as_xpath
from scrapy_gi.fields.identity.lasting_urls import lasting_url
from scrapy_gi.template.records.data_lists import data_lists
from scrapy_gi.template.records.data_pools import DataList, leaves
from scrapy_gi.wrapper.cards import Cards
from scrapy_gi.wrapper.data_choice import DataChoice
from scrapy_gi.wrapper.wrapper import Alternative, Wrapper

#: The scores at which a list is as likely as not to be the records. A page embeds much that it never shows.
_EVEN_IN_A_RESPONSE, _EVEN_IN_A_PAGE = 4.5, 9.5
_MOST_ALTERNATIVES = 4
_MOST_RECORDS = 1000  # of one response


@dataclass
class DataSample:
    responses: list[TextResponse]
    roots: list[Any]
    #: The pages, if the data is embedded in them.
    documents: list[Document]

    @cached_property
    def ranked(self) -> list[DataList]:
        return data_lists(self.roots)

    def support(self, found: DataList) -> float:
        even = _EVEN_IN_A_PAGE if self.documents else _EVEN_IN_A_RESPONSE
        return round(1 / (1 + exp(even - found.score)), 3)

    def scoped(self, scope: str) -> list[DataList]:
        """The list that the scope selects or holds, or else the one object that it selects."""
        expression = _in_its_language(scope, self.roots, relative=False)
        path = path_of(expression)
        if path is not None:
            within = [each for each in self.ranked if each.path[: len(path)] == path]
            own = [each for each in within if not keys_on(each.path[len(path) :])]
            if found := own or [each for each in within if each.score > _EVEN_IN_A_PAGE]:
                return found[:1]
            expression = written(path if path[-1:] == (...,) else (*path, ...))
        pages = [DataSource(expression).rows(root) for root in self.roots]
        return [DataList(path or (), None, pages, expression=expression)] if any(pages) else []

    def choice(self, found: DataList, selectors: Mapping[str, str], cards: Cards | None) -> DataChoice:
        pages = [page[:_MOST_RECORDS] for page in found.pages]
        rows = [row for page in pages for row in page]
        shown = " ".join(text(body)[:100_000] for each in self.documents if (body := each.select_one("body")))
        columns = with_amounts(columns_of(rows), rows, shown)
        built = (self._built_url(columns, rows, "link"), self._built_url(columns, rows, "image"))
        name = found.path[0] if found.path and isinstance(found.path[0], str) else "*"
        header = "" if found.header is None else written(found.header)
        source = DataSource(found.source, name if self.documents else "", header, (*filter(None, built), *columns))
        if cards:
            source, pages = cards.joined(source, pages)
        selectors = {name: _in_its_language(each, rows, relative=True) for name, each in selectors.items()}
        return DataChoice.of(source, pages, self.responses, self.documents, selectors)

    def alternatives(self, wrapper: Wrapper) -> tuple[Alternative, ...]:
        """The other lists. The surer the wrapper is, the less support is left for them."""
        chosen = (path_of(wrapper.data.records) if wrapper.data else None) or (None,)
        others = []
        for each in self.ranked:
            if each.path[: len(chosen)] != chosen and not each.evidence["part of a member"]:
                shown = " ".join(map(text_of, list(leaves(each.rows[0]).values())[:8]))[:80]
                support = round(self.support(each) * (1 - wrapper.support / 2) ** 2, 3)
                others.append(Alternative(each.source, len(each.rows), round(each.score, 1), shown, support))
        return tuple(others[:_MOST_ALTERNATIVES])

    def _built_url(
        self, columns: list[DataColumn], rows: list[Any], kind: Literal["link", "image"]
    ) -> DataColumn | None:
        """A URL for records that state none of those that their page shows, if it shows some with their slug or id."""
        stated = [each for each in columns if each.kind == kind]
        if not self.documents or (stated and kind == "image"):
            return None
        tag, attribute = ("a", "href") if kind == "link" else ("img", "src")
        base = Base(self.documents[0], self.responses[0].url)
        shown = (base.absolute(each.attr(attribute)) for page in self.documents for each in page.select(tag))
        urls = [lasting_url(url) for url in shown if url]
        known = {base.absolute(url) for column in stated for url in column.texts(rows)}
        return built_url(columns, rows, urls, kind) if len(known.intersection(urls)) < 2 else None


def _in_its_language(selector: str, values: list[Any], *, relative: bool) -> str:
    """JMESPath if that finds something. For XML it may be XPath or CSS instead, as in parsel."""
    is_xml = any(type(value) is dict and XML_ELEMENT in value for value in values[:5])
    if not is_xml or (is_jmespath(selector) and any(search(value, selector) for value in values[:20])):
        return selector
    return f"xpath:{as_xpath(selector, relative=relative)}"
