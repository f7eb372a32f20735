"""Writing Python: literals, calls that fit a line, and the helper functions that some code needs."""

import ast
import inspect
import json
import re
import sys
import textwrap
from collections.abc import Iterable
from functools import cache
from types import ModuleType
from typing import Any

from scrapy_gi.tools.export import converting, selecting

_MODULES = (selecting, converting)
_WIDTH = 120

#: What generated expressions can call.
HELPERS: dict[str, Any] = {name: value for module in _MODULES for name, value in vars(module).items()}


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
    elif isinstance(node, ast.List):
        opening, closing, parts = "[", "]", [("", source(each)) for each in node.elts]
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


def module_source(docstring: str, item_class: str, spider_class: str) -> str:
    """The two classes, with the imports and helpers that they need. The spider comes as early as it can."""
    imports, definitions = _library()
    first, needed = _needed(item_class), _needed(f"{item_class}\n{spider_class}")
    chosen = {name: source for name, source in definitions.items() if name in needed}
    constants = "\n".join(source for source in chosen.values() if not source.startswith("def "))
    functions = {name: source for name, source in chosen.items() if source.startswith("def ")}
    lines = _import_lines({name: module for name, module in imports.items() if name in needed})
    parts = [
        f'"""{docstring}"""\n\nfrom __future__ import annotations\n\n{lines}',
        *(source for name, source in functions.items() if name in first),
        item_class,
        spider_class,
        constants,
        *(source for name, source in functions.items() if name not in first),
    ]
    return "\n\n\n".join(filter(None, parts)) + "\n"


def _needed(code: str) -> set[str]:
    """The names that the code reads, directly or through a helper."""
    _, definitions = _library()
    pending = list(needed := _names(ast.parse(code)))
    for name in pending:
        if name in definitions:
            pending += (new := _names(ast.parse(definitions[name])) - needed)
            needed |= new
    return needed


def _names(tree: ast.Module) -> set[str]:
    """The global names that the code reads."""
    found: set[str] = set()
    for statement in tree.body:
        nodes = list(ast.walk(statement))
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        if isinstance(statement, ast.FunctionDef):
            local |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        found |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)} - local
    return found


@cache
def _library() -> tuple[dict[str, str], dict[str, str]]:
    """The module that each imported name is from ("" for a module itself), and the source of each definition.

    What the helpers import from this package is copied too, so that an exported spider needs only Scrapy.
    """
    imports = {"scrapy": ""}
    definitions: dict[str, str] = {}
    pending: list[tuple[ModuleType, str | None]] = [(module, None) for module in _MODULES]
    for module, wanted in pending:
        source = inspect.getsource(module)
        lines = source.splitlines()
        nodes = {name: node for node in ast.parse(source).body for name in _bound_names(node)}
        for name in nodes if wanted is None else [wanted]:
            node = nodes[name]
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("scrapy_gi"):
                pending.append((sys.modules[node.module or ""], name))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                imports[name] = getattr(node, "module", "")
            elif name not in definitions:
                value = vars(module)[name]
                written = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                definitions[name] = _constant(name, value) if isinstance(value, re.Pattern | frozenset) else written
                used = _names(ast.parse(definitions[name])) & nodes.keys()
                pending += [(module, each) for each in sorted(used) if wanted]
    return imports, definitions


def _bound_names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [each.name for each in node.names]
    if isinstance(node, ast.FunctionDef):
        return [node.name]
    return [ast.unparse(node.targets[0])] if isinstance(node, ast.Assign) else []


def _constant(name: str, value: re.Pattern[str] | Iterable[str]) -> str:
    """The definition of a pattern or a set of words."""
    if isinstance(value, re.Pattern):
        return f"{name} = re.compile({value.pattern!r}, {re.RegexFlag(value.flags & ~re.UNICODE)!r})".replace(
            ", re.NOFLAG)", ")"
        )
    rows = textwrap.wrap(" ".join(sorted(value)), _WIDTH - 20, drop_whitespace=False)
    if len(rows) == 1:
        return f"{name} = set({literal(rows[0])}.split())"
    return f"{name} = set(\n    " + "\n    ".join(map(literal, rows)) + ".split()\n)"


def _import_lines(imports: dict[str, str]) -> str:
    blocks = []
    for is_standard in (True, False):
        names = {
            name: module
            for name, module in sorted(imports.items())
            if ((module or name).partition(".")[0] in sys.stdlib_module_names) == is_standard
        }
        lines = [f"import {name}" for name in names if not names[name]]
        lines += [
            f"from {module} import {', '.join(name for name in names if names[name] == module)}"
            for module in sorted(set(names.values()) - {""})
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(filter(None, blocks))
