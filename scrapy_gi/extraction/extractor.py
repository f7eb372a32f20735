"""Reading a page's records. Wrappers and exported spiders both do that through this class."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from turbohtml import Document, Element

from scrapy_gi.documents.urls import Base
from scrapy_gi.extraction.generate import compile_extractor, extractor_source
from scrapy_gi.extraction.leftovers import Leftovers
from scrapy_gi.extraction.locating import find_records
from scrapy_gi.extraction.plan import Plan
from scrapy_gi.extraction.sales import Sales
from scrapy_gi.extraction.stock import Stock
from scrapy_gi.extraction.unplaced import rows_of_fields
from scrapy_gi.fields import Field, Identity, tell_apart
from scrapy_gi.fields.values.page_context import PageContext

#: Each record's element, with its values.
Items = dict[Element, dict[str, Any]]


class Extractor:
    """The generated code, and after it the readers for what the sample never showed."""

    def __init__(self, plan: Plan, fields: Sequence[Field], identity: Identity) -> None:
        self._plan, self._fields, self._identity = plan, fields, identity
        self.sales, self._stock = Sales.of(plan, fields), Stock.of(plan, fields)
        self.rows = rows_of_fields(plan, fields)

    @cached_property
    def source(self) -> str:
        return extractor_source(self._plan, self._fields, self._identity)

    @cached_property
    def leftovers(self) -> Leftovers:
        return Leftovers(self._plan, self._fields)

    @cached_property
    def _extract(self) -> Callable[[list[Element], Base, PageContext], Items]:
        return compile_extractor(self.source, self._fields, self._identity)

    def read(self, document: Document, base: Base, context: PageContext) -> tuple[Items, list[Element]]:
        """The items, and the records in which a sale or a state of stock explains some new markup."""
        items = self._extract(find_records(document, self._plan), base, context)
        corrected = self.sales.correct(items, context) if self.sales else []
        if self._stock:
            corrected += self._stock.correct(items, lambda records, values: self.leftovers.find(records, values, base))
        for row in self.rows:
            row.keep_unplaced(items)
        tell_apart(items.values(), self._identity)
        return items, corrected
