"""Writing Python: literals, calls that fit a line, and the module around them."""

import ast
import dataclasses
import json
from collections.abc import Sequence
from typing import Any

from scrapy_gi.fields import field
from scrapy_gi.fields.field import Field
from scrapy_gi.tools.export import assembling, data_reading, selecting
from scrapy_gi.tools.export.stand_ins import WORD_LISTS, stand_ins, word_lists
from scrapy_gi.tools.export.standalone import Definition, copy_of
from scrapy_gi.wrapper import items

#: Where the names in generated code are looked up.
_MODULES = tuple(module.__name__ for module in (selecting, data_reading, assembling, field, items))
_WIDTH = 120

#: What generated expressions can call.
HELPERS: dict[str, Any] = vars(data_reading) | vars(selecting)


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
        members = ((each, getattr(value, each.name)) for each in dataclasses.fields(value))
        named = (f"{each.name}={literal(member)}" for each, member in members if member != each.default)
        return Code(f"{type(value).__name__}({', '.join(named)})")
    return Code("..." if value is ... else repr(value))


def call(function: str, *arguments: Any, **keywords: Any) -> Code:
    """Keywords with an empty value are left out."""
    named = (f"{name}={literal(value)}" for name, value in keywords.items() if value)
    return Code(f"{function}({', '.join([*map(literal, arguments), *named])})")


def laid_out(start: str, expression: str, indent: int, end: str = "") -> str:
    """The expression after `start`, with its outermost brackets opened up for as long as a line is too long."""
    margin = "    " * indent
    if len(line := f"{margin}{start}{expression}{end}") <= _WIDTH:
        return line
    node = ast.parse(expression, mode="eval").body

    def source(part: ast.expr) -> str:
        return ast.get_source_segment(expression, part) or ""

    if isinstance(node, ast.Call) and (node.args or node.keywords):
        opening, closing = f"{source(node.func)}(", ")"
        parts = [("", source(each)) for each in node.args] + [(f"{k.arg}=", source(k.value)) for k in node.keywords]
    elif isinstance(node, ast.Dict):
        opening, closing = "{", "}"
        parts = [(f"{source(key)}: ", source(value)) for key, value in zip(node.keys, node.values, strict=True) if key]
    elif isinstance(node, ast.List | ast.Tuple):
        opening, closing = ("[", "]") if isinstance(node, ast.List) else ("(", ")")
        parts = [("", source(each)) for each in node.elts]
    elif isinstance(node, ast.BoolOp):
        inner = [laid_out("or " * bool(n), source(each), indent + 1) for n, each in enumerate(node.values)]
        return "\n".join([f"{margin}{start}(", *inner, f"{margin}){end}"])
    elif isinstance(node, ast.IfExp):
        clauses = (("", node.body), ("if ", node.test), ("else ", node.orelse))
        inner = [laid_out(word, source(each), indent + 1) for word, each in clauses]
        return "\n".join([f"{margin}{start}(", *inner, f"{margin}){end}"])
    elif isinstance(node, ast.Lambda):
        return laid_out(f"{start}lambda {ast.unparse(node.args)}: ", source(node.body), indent, end)
    else:
        return line
    inner = [laid_out(name, value, indent + 1, ",") for name, value in parts]
    return "\n".join([margin + start + opening, *inner, margin + closing + end])


def module_source(docstring: str, item_class: str, spider_class: str, setup: str, fields: Sequence[Field]) -> str:
    """The two classes, then the helpers that they need, and last the `setup`, which may call those."""
    copy = copy_of(f"{item_class}\n{spider_class}\n{setup}", _MODULES, stand_ins(fields))
    definitions = copy.definitions
    if WORD_LISTS in definitions:
        definitions[WORD_LISTS] = word_lists(definitions.values())
    # The item class needs its serializer as soon as it is defined.
    serializer = definitions.pop(Definition(items.__name__, "plain"), "")
    parts = [
        f'"""{docstring}"""\n\nfrom __future__ import annotations\n\n{copy.imports}',
        serializer,
        item_class,
        spider_class,
        "# What follows is copied from scrapy-gi, apart from the fields' formats at the very end.",
        *dict.fromkeys(definitions.values()),
        setup,
    ]
    return "\n\n\n".join(filter(None, parts)) + "\n"
