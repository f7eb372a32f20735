"""Writing Python: literals, calls that fit a line, and the module around them."""

import ast
import dataclasses
import json
import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from scrapy_gi.documents.data import source as data_source
from scrapy_gi.extraction import generate, plan, readers, stated_values
from scrapy_gi.fields import field
from scrapy_gi.fields.rules import rule
from scrapy_gi.tools.export import reading
from scrapy_gi.tools.export.stand_ins import WIDTH, WORD_LISTS, word_lists, wrapped
from scrapy_gi.tools.export.standalone import Definition, copy_of
from scrapy_gi.wrapper import items

#: Where the names in generated code are looked up.
_MODULES = tuple(
    module.__name__ for module in (reading, readers, stated_values, generate, plan, data_source, field, rule, items)
)
_BANNER = "# {0}\n# {{}}\n# {0}".format("=" * (WIDTH - 2))
_DOCSTRING = "Written by `scrapy gi export`. Run it with `scrapy runspider FILE -O items.jsonl`."


class Code(str):
    """Source that `literal` passes as it is. Text from a page is never made one."""


def literal(value: Any) -> Code:
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        is_simple = value.isprintable() and '"' not in value
        return Code(json.dumps(value, ensure_ascii=False) if is_simple else repr(value))
    if isinstance(value, dict):
        return Code("{" + ", ".join(f"{literal(key)}: {literal(part)}" for key, part in value.items()) + "}")
    if isinstance(value, tuple):
        return Code(f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})")
    if isinstance(value, list):
        return Code(f"[{', '.join(map(literal, value))}]")
    if dataclasses.is_dataclass(value):
        # A member that every instance has, or that comes first, needs no name.
        written = []
        for number, each in enumerate(dataclasses.fields(value)):
            if (member := getattr(value, each.name)) != each.default:
                is_named = number and each.default is not dataclasses.MISSING
                written.append(f"{each.name}=" * bool(is_named) + literal(member))
        return Code(f"{type(value).__name__}({', '.join(written)})")
    return Code("..." if value is ... else repr(value))


def call(function: str, *arguments: Any, **keywords: Any) -> Code:
    """Keywords with an empty value are left out."""
    named = (f"{name}={literal(value)}" for name, value in keywords.items() if value)
    return Code(f"{function}({', '.join([*map(literal, arguments), *named])})")


def laid_out(start: str, expression: str, indent: int, end: str = "") -> str:
    """The expression after `start`, with its outermost brackets opened up for as long as a line is too long."""
    margin = "    " * indent
    if len(line := f"{margin}{start}{expression}{end}") <= WIDTH:
        return line
    node = ast.parse(expression, mode="eval").body

    def source(part: ast.expr) -> str:
        return expression.encode()[part.col_offset : part.end_col_offset].decode()

    if isinstance(node, ast.Call) and (node.args or node.keywords):
        opening, closing = f"{source(node.func)}(", ")"
        parts = [("", source(each)) for each in node.args] + [(f"{k.arg}=", source(k.value)) for k in node.keywords]
    elif isinstance(node, ast.Dict):
        opening, closing = "{", "}"
        parts = [(f"{source(key)}: ", source(value)) for key, value in zip(node.keys, node.values, strict=True) if key]
    elif isinstance(node, ast.List | ast.Tuple):
        opening, closing = ("[", "]") if isinstance(node, ast.List) else ("(", ")")
        parts = [("", source(each)) for each in node.elts]
    else:
        return line
    inner = [laid_out(name, value, indent + 1, ",") for name, value in parts]
    if all(isinstance(each, ast.Constant) for each in ast.walk(node) if not isinstance(each, ast.Tuple | ast.Load)):
        inner = [wrapped(" ".join(f"{value}," for _, value in parts), indent + 1)]
    return "\n".join([margin + start + opening, *inner, margin + closing + end])


def module_source(own: str, setup: str, generated: str, stand_ins: Mapping[Definition, str], parser: str) -> str:
    """The user's own code, then the library code that it needs, and last the `setup`, which may call that.

    `generated` is the code that the spider will compile from its selectors. What that calls is copied too.
    """
    copy = copy_of(f"{own}\n{setup}\n{generated}", _MODULES, stand_ins, parser)
    definitions = copy.definitions
    if WORD_LISTS in definitions:
        definitions[WORD_LISTS] = word_lists(definitions.values())
    parts = [
        f'"""{_DOCSTRING}"""\n\nfrom __future__ import annotations\n\n{copy.imports}',
        # The item class needs its serializer as soon as it is defined.
        definitions.pop(Definition(items.__name__, "plain"), ""),
        own,
        _BANNER.format("Library code, copied from scrapy-gi as far as this spider needs it."),
        _spaced(dict.fromkeys(definitions.values())),
        _BANNER.format("What was learned about this site's values."),
        setup,
    ]
    return "\n\n\n".join(filter(None, parts)) + "\n"


def _spaced(definitions: Iterable[str]) -> str:
    """Functions and classes stand apart, and constants together."""
    groups = groupby(definitions, lambda source: bool(re.search("^(def|class) ", source, re.MULTILINE)))
    return "\n\n\n".join(("\n\n\n" if is_block else "\n").join(group) for is_block, group in groups)
