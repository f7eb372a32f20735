"""From the raw values that an exported spider selects to its items. The spider gets a copy of this."""

from collections.abc import Callable, Sequence
from typing import Any

from scrapy.http import TextResponse

from scrapy_gi.fields.field import Field
from scrapy_gi.fields.identity.record_id import Identity, identifier, tell_apart
from scrapy_gi.fields.values.converters import converter, filled
from scrapy_gi.fields.values.page_context import PageContext

Row = dict[str, Any]


def item_maker(fields: Sequence[Field], identity: Identity) -> Callable[[TextResponse, list[Row]], list[Row]]:
    """A function from a page's rows of raw values to its items. A key that is not among the fields stays as it is."""
    converters = {field.name: converter(field) for field in fields}
    identify = identifier(identity)

    def make_items(response: TextResponse, rows: list[Row]) -> list[Row]:
        stated = "string(/html/@lang | /html/@*[name()='xml:lang'])"
        language = response.xpath(stated).get("") if response.selector.type == "html" else ""
        context = PageContext.of(response, language)
        fillers = []
        for name in dict.fromkeys(name for row in rows for name in row if name != "record_id"):
            for_page = converters.get(name)
            fillers.append((name, (name,), for_page and for_page(context, [row.get(name) for row in rows])))
        items = []
        for row in rows:
            if item := filled(fillers, row):
                item |= {"record_id": None, "page_url": response.url}
                items.append(item | {"record_id": identify(item, row.get("record_id"))})
        tell_apart(items, identity)
        return items

    return make_items
