"""The source of a spider that reads what a wrapper reads, with Scrapy alone."""

import keyword
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from scrapy.http import TextResponse

from scrapy_gi.documents.responses import data_of
from scrapy_gi.fields import Field
from scrapy_gi.fields.values.converters import converter
from scrapy_gi.fields.values.formats import settled
from scrapy_gi.tools.export.data_reading import markup_in
from scrapy_gi.tools.export.data_translation import DataTranslation
from scrapy_gi.tools.export.paging import next_link
from scrapy_gi.tools.export.source import Code, call, laid_out, literal, module_source
from scrapy_gi.tools.export.translation import Translation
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


def spider_source(wrapper: Wrapper, responses: Sequence[TextResponse], name: str, start_urls: Sequence[str]) -> str:
    fields = [_portable(settled(field)) for field in wrapper.fields]
    fields = [field for field in fields if converter(field)]
    setup = laid_out("make_items = ", call("item_maker", fields, wrapper.identity), 0)
    class_name = "".join(word.title() for word in re.findall(r"[a-zA-Z][a-zA-Z0-9]*", name)) or "Site"
    spider = [
        f"class {class_name}Spider(scrapy.Spider):",
        f"    name = {literal(name)}",
        laid_out("start_urls = ", literal(list(start_urls)), 1),
        "",
        "    def parse(self, response):",
        *_parse_method(wrapper, responses, f"{class_name}Item"),
    ]
    docstring = "Written by `scrapy gi export`. Run it with `scrapy runspider FILE -O items.jsonl`."
    return module_source(docstring, _item_class(wrapper, f"{class_name}Item"), "\n".join(spider), setup, fields)


def _portable(field: Field) -> Field:
    """The field with only what its converter needs. The spider keeps each raw value under its field's name."""
    return Field(field.name, field.type, (field.name,), field.format, parts=tuple(map(_portable, field.parts)))  # type: ignore[arg-type]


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


def _parse_method(wrapper: Wrapper, responses: Sequence[TextResponse], item: str) -> list[str]:
    expected = [wrapper.next_page(each) if wrapper.kind == "list" else None for each in responses]
    if wrapper.data is None:
        link = next_link(responses, expected)
        lines = [laid_out("next_page = ", link, 2)] if link else []
        lines += _item_lines(wrapper, Translation(wrapper, responses), item)
    else:
        data = DataTranslation(wrapper.data, responses)
        lines = [laid_out("data = ", data.data, 2)]
        if wrapper.data.is_markup:
            pages = [markup_in(each, wrapper.data.rows(data_of(each))) for each in responses]
            lines.append(laid_out("response = ", call("markup_in", Code("response"), data.records), 2))
            lines += _item_lines(wrapper, Translation(replace(wrapper, data=None), pages), item)
        else:
            lines += _item_lines(wrapper, data, item)
        link = next_link(responses, expected) if wrapper.data.embedded else data.next_link(expected)
        lines += [laid_out("next_page = ", link, 2)] if link else []
    following = ["        if is_on_site(response, next_page):", "            yield response.follow(next_page)"]
    return lines + following * bool(link)


def _item_lines(wrapper: Wrapper, translation: Translation | DataTranslation, item: str) -> list[str]:
    plan, identity = wrapper.plan, wrapper.identity
    slots = {slot.id: slot for slot in plan.slots}
    codes: dict[int, Code] = {}

    def code(id: int, parts: Sequence[Field] = ()) -> Code:
        if id not in codes:
            codes[id] = translation.slot(slots[id], {part.name: part.slots for part in parts})
        return codes[id]

    def value(id: int) -> Code:
        field = next((field for field in wrapper.fields if field.slots == (id,)), None)
        return Code(f"found[{literal(field.name)}]") if field else code(id)

    found = {field.name: Code(" or ".join(code(id, field.parts) for id in field.slots)) for field in wrapper.fields}
    loop = [laid_out("found = ", literal(found), 3)]
    row = "found" if identity.slot is None else f'{{**found, "record_id": {value(identity.slot)}}}'
    if plan.evidence:
        loop.append("            # What has few of the usual values is an advert or a notice.")
        loop.append(laid_out("usual = ", literal([value(id) for id in plan.evidence]), 3))
        loop.append(laid_out("bits = ", literal(list(plan.evidence.values())), 3))
        loop.append(f"            if sum(each for each, value in zip(bits, usual) if value) < {plan.needed:g}:")
        loop.append("                continue")
    lines = ["        response = as_shown(response)"] * translation.is_rewritten
    lines.append(laid_out("records = ", translation.records, 2))
    lines += [laid_out(f"{name} = ", preparation, 2) for name, preparation in translation.preparations.items()]
    lines += ["        rows = []", "        for record in records:", *loop, f"            rows.append({row})"]
    lines += [
        "        for item in make_items(response, rows):",
        f"            yield {item}({{key: item[key] for key in item if key in {item}.fields}})",
    ]
    return lines
