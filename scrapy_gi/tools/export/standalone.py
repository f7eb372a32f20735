"""Copying the parts of this package that an exported spider calls, so that it needs only Scrapy."""

import ast
import inspect
import re
import symtable
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

_PACKAGE = "scrapy_gi"


class Definition(NamedTuple):
    module: str
    name: str


class _Module(NamedTuple):
    #: The source of each function, class and constant, in the module's order.
    sources: dict[str, str]
    #: For each imported name, the module that it is from, or "" if it is a module itself.
    imports: dict[str, str]


class Copy(NamedTuple):
    #: The import statements, and the definitions in an order in which they can run.
    imports: str
    definitions: dict[Definition, str]


def copy_of(code: str, modules: Sequence[str], stand_ins: Mapping[Definition, str], parser: str) -> Copy:
    """All that the code uses of these modules, directly or not.

    A stand-in replaces the source of a definition. The `parser` module, if one is named, replaces turbohtml.
    """
    imports = {"scrapy": ""}
    sources: dict[Definition, str] = {}
    #: For each module, what the names in its copied definitions refer to.
    references: dict[str, dict[str, Definition]] = {}

    def follow(module: str, name: str) -> Definition | None:
        own = _module(module)
        if parser and name in own.imports and (own.imports[name] or name) == "turbohtml":
            return follow(parser, name)
        if name in own.imports and own.imports[name].startswith(_PACKAGE):
            return follow(own.imports[name], name)
        if name in own.imports:
            imports[name] = own.imports[name]
        if name not in own.sources:
            return None
        if (definition := Definition(module, name)) not in sources:
            sources[definition] = stand_ins.get(definition, own.sources[name])
            for used in (name, *_global_names(sources[definition])):
                # A stand-in may use what its module doesn't import.
                homes = (module, *modules) if definition in stand_ins else (module,)
                if target := next(filter(None, (follow(home, used) for home in homes)), None):
                    references.setdefault(module, {})[used] = target
        return definition

    names = {}
    for name in _global_names(code):
        if target := next(filter(None, (follow(module, name) for module in modules)), None):
            names[target] = name
    # Two modules may have a name in common. The later one gets the module's name as a suffix.
    for definition in sorted(sources.keys() - names.keys()):
        is_taken = definition.name in imports or definition.name in names.values()
        names[definition] = definition.name + f"_{definition.module.rpartition('.')[2]}" * is_taken
    order = (Definition(module, name) for module in _in_import_order(references) for name in _module(module).sources)
    copied = {each: _renamed(sources[each], references[each.module], names) for each in order if each in sources}
    return Copy(_import_lines(imports), copied)


def _renamed(source: str, references: dict[str, Definition], names: dict[Definition, str]) -> str:
    for name, definition in references.items():
        if names[definition] != name:
            source = re.sub(rf"(?<![\w.\"']){name}\b", names[definition], source)
    return source


def _in_import_order(references: dict[str, dict[str, Definition]]) -> Iterable[str]:
    """Each module after those that it refers to. Annotations may lead in a circle, but they are never evaluated."""
    order: list[str] = []
    seen = set()

    def visit(module: str) -> None:
        if module not in seen:
            seen.add(module)
            for other in sorted({target.module for target in references[module].values()} - {module}):
                visit(other)
            order.append(module)

    for module in references:
        visit(module)
    return order


@cache
def _module(name: str) -> _Module:
    source = inspect.getsource(import_module(name))
    lines = source.splitlines()
    sources: dict[str, str] = {}
    imports: dict[str, str] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports |= {each.name: getattr(node, "module", "") for each in node.names}
        for defined in _defined_names(node):
            start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
            while lines[start - 1].startswith("#"):
                start -= 1
            sources[defined] = "\n".join(lines[start : node.end_lineno])
    return _Module(sources, imports)


def _defined_names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)]


@cache
def _global_names(code: str) -> list[str]:
    def names(scope: symtable.SymbolTable) -> Iterator[str]:
        yield from (each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced())
        for child in scope.get_children():
            yield from names(child)

    return list(dict.fromkeys(names(symtable.symtable(code, "<copied>", "exec"))))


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
