"""The source of a spider that reads what a wrapper reads, with Scrapy alone."""

import keyword
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scrapy.http import TextResponse

from scrapy_gi.extraction.generate import extractor_source
from scrapy_gi.extraction.leftovers import TEXT_READERS
from scrapy_gi.extraction.plan import Places, Slot, Start
from scrapy_gi.extraction.stock import Stock
from scrapy_gi.fields import Field
from scrapy_gi.fields.values.formats import settled
from scrapy_gi.tools.export import building
from scrapy_gi.tools.export.next_link import next_link, stated_link
from scrapy_gi.tools.export.python_source import Code, call, laid_out, literal, module_source
from scrapy_gi.tools.export.stand_ins import stand_ins
from scrapy_gi.wrapper.wrapper import Wrapper

_ANNOTATIONS = {
    "money": "Decimal",
    "number": "float",
    "date": "date",
    "boolean": "bool",
    "list": "list[str]",
    "group": "list[dict[str, Any]]",
}
#: Names that the item class's own body needs.
_RESERVED = ("fields", "plain", "scrapy")


def spider_source(
    wrapper: Wrapper,
    responses: Sequence[TextResponse],
    name: str,
    start_urls: Sequence[str],
    *,
    turbohtml: bool = False,
) -> str:
    """With `turbohtml` the spider imports that parser. Otherwise it carries a slower one of its own."""
    class_name = "".join(word.title() for word in re.findall(r"[a-zA-Z][a-zA-Z0-9]*", name)) or "Site"
    item = f"{class_name}Item"
    spider = [
        f"class {class_name}Spider(scrapy.Spider):",
        f"    name = {literal(name)}",
        laid_out("start_urls = ", literal(list(start_urls)), 1),
        "",
        "    def parse(self, response):",
        "        for record, values in read_page(response).items():",
        f"            yield {item}({{key: values[key] for key in values if key in {item}.fields}})",
        *_paging_lines(wrapper, responses),
    ]
    readers = [_ReaderSource(wrapper, "page"), *([_ReaderSource(wrapper.cards, "cards")] if wrapper.cards else [])]
    return module_source(
        "\n\n\n".join([_item_class(wrapper, item), "\n".join(spider), *(each.selectors for each in readers)]),
        "\n\n".join(each.setup for each in reversed(readers)),
        "\n".join(each.generated for each in readers),
        stand_ins([each.wrapper for each in readers], responses),
        parser="" if turbohtml else building.__name__,
    )


class _ReaderSource:
    """The source of a wrapper's `PageReader`: the selectors that a user may edit, and the setup with all the rest."""

    def __init__(self, wrapper: Wrapper, name: str) -> None:
        self.wrapper, self._name = wrapper, name
        #: The names of the rows' statistics, which are too long to stand among the selectors.
        self._rows: dict[Places, Code] = {}
        plan, has_stock = wrapper.plan, Stock.of(wrapper.plan, wrapper.fields) is not None
        slots = {slot.id: slot for slot in plan.slots}
        by_name = {field.name: [slots[id] for id in field.slots] for field in wrapper.fields}
        # Other slots identify a record, tell it from an advert, or tell known text from a new state of stock.
        needed = {id for id, slot in slots.items() if has_stock and slot.reader in TEXT_READERS}
        needed |= slots.keys() & {*plan.evidence, wrapper.identity.slot}
        if others := sorted(needed.difference(*(field.slots for field in wrapper.fields))):
            by_name[""] = [slots[id] for id in others]
        everything = Field("", "text", tuple(slot.id for found in by_name.values() for slot in found))
        self.generated = extractor_source(plan, [everything], wrapper.identity)
        selectors = {key: list(map(self._with_named_rows, found)) for key, found in by_name.items()}
        lines = [
            f"def {name}_selectors():",
            '    """Where the records start, and the slots of each field: the steps to a value, and how it is read."""',
            laid_out("start = ", literal(Start(**plan.start_members())), 1),
            laid_out("slots = ", literal(selectors), 1),
            *([laid_out("data = ", literal(wrapper.data), 1)] if wrapper.data else []),
            f"    return start, slots{', data' * bool(wrapper.data)}",
        ]
        self.selectors = "\n".join(lines)
        reader = call(
            "PageReader",
            Code(f"*{name}_selectors()"),
            fields=[self._portable(settled(field)) for field in wrapper.fields],
            identity=wrapper.identity,
            cards=wrapper.cards and Code("read_cards"),
            evidence=plan.evidence,
            needed=plan.needed,
            boilerplate=has_stock and plan.boilerplate,
        )
        rows = [laid_out(f"{row} = ", literal(places), 0) for places, row in self._rows.items()]
        self.setup = "\n".join([*rows, laid_out(f"read_{name} = ", reader, 0)])

    def _with_named_rows(self, slot: Slot) -> Slot:
        def named(places: Places) -> Any:
            return places and self._rows.setdefault(places, Code(f"{self._name.upper()}_ROW_{len(self._rows) + 1}"))

        path = tuple(replace(step, places=named(step.places)) for step in slot.path)
        return replace(slot, path=path, places=named(slot.places), parts=tuple(map(self._with_named_rows, slot.parts)))

    def _portable(self, field: Field) -> Field:
        """The field without the reasons for its name. Only sales and stock are read with the help of samples."""
        samples = field.samples if field.type == "money" or Stock.of(self.wrapper.plan, [field]) else ()
        parts = tuple(Field(each.name, each.type, each.slots, each.format, parts=each.parts) for each in field.parts)
        return Field(field.name, field.type, field.slots, field.format, field.fill, samples, parts)


def _item_class(wrapper: Wrapper, name: str) -> str:
    lines, others = [f"class {name}(scrapy.Item):"], {}
    for key, declared in wrapper.item_class.fields.items():
        field = Code(f"scrapy.Field({'serializer=plain' * (declared['type'] in ('money', 'date', 'group'))})")
        if _is_attribute_name(key):
            lines.append(f"    {key}: {_ANNOTATIONS.get(declared['type'], 'str')} = {field}")
        else:
            others[key] = field
    return "\n".join([*lines, laid_out("fields = ", literal(others), 1)] if others else lines)


def _is_attribute_name(name: str) -> bool:
    is_identifier = name.isidentifier() and name == unicodedata.normalize("NFKC", name)
    return is_identifier and not keyword.iskeyword(name) and not name.startswith("_") and name not in _RESERVED


def _paging_lines(wrapper: Wrapper, responses: Sequence[TextResponse]) -> list[str]:
    expected = [wrapper.next_page(each) if wrapper.kind == "list" else None for each in responses]
    link = (stated_link if wrapper.data and not wrapper.data.embedded else next_link)(responses, expected)
    following = ["        if is_on_site(response, next_page):", "            yield response.follow(next_page)"]
    return [laid_out("next_page = ", link, 2), *following] if link else []
