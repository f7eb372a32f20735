"""What an exported spider has in place of library code that needs other packages, or that its wrapper never runs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from scrapy.http import TextResponse

from scrapy_gi import wordlists
from scrapy_gi.documents.sniffing import format_of
from scrapy_gi.extraction.sales import Sales
from scrapy_gi.extraction.stock import Stock
from scrapy_gi.extraction.unplaced import rows_of_fields
from scrapy_gi.fields.field import Field
from scrapy_gi.fields.values import cldr, converters
from scrapy_gi.fields.values.date_columns import date_languages
from scrapy_gi.fields.values.formats import settled
from scrapy_gi.tools.export.standalone import Definition
from scrapy_gi.wrapper.wrapper import Wrapper

#: Takes the place of the word lists while it is not yet known which of them the copied code names.
WORD_LISTS = Definition(wordlists.__name__, "table")

_UP_TO_COMMA = re.compile(r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^,'"])*,""")
WIDTH = 120
_RULE_OF = """@lru_cache
def rule_of(data):
    rule = json.loads(data)
    return Rule(**rule | {"contexts": tuple(Context(**each) for each in rule["contexts"])})"""
_TREE = """def _tree(html):
    return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)"""
_EXECUTE = """def _execute(source, names):
    namespace = globals() | names
    exec(compile(source, "<generated extractor>", "exec"), namespace)
    return namespace"""


def stand_ins(wrappers: Sequence[Wrapper], responses: Sequence[TextResponse]) -> dict[Definition, str]:
    """The first wrapper is the spider's. Any other reads the cards that are joined to its data."""
    sources = {
        "documents.html._tree": _TREE,
        "extraction.generate._execute": _EXECUTE,
        "extraction.chunks.rule_of": _RULE_OF,
        "fields.values.fillers.page_filler": "page_filler = converter",  # The spider's fields are settled.
    }
    for path, is_needed in _optional_parts(wrappers, responses).items():
        if not is_needed:
            name = path.rpartition(".")[2]
            body = f"def {name}(*arguments):\n    return ()"
            body = f"class {name}:\n    of = staticmethod(lambda plan, fields: None)" if name[0].isupper() else body
            sources[path] = f"# This site doesn't need it.\n{body}"
    found = {Definition(*f"scrapy_gi.{path}".rsplit(".", 1)): source for path, source in sources.items()}
    return found | _value_tables([settled(field) for wrapper in wrappers for field in wrapper.fields])


def _optional_parts(wrappers: Sequence[Wrapper], responses: Sequence[TextResponse]) -> dict[str, bool]:
    """Whether the wrappers need each of the larger parts of the library."""
    data, formats = wrappers[0].data, set(map(format_of, responses))
    has_stock = any(Stock.of(each.plan, each.fields) for each in wrappers)
    records = (node for each in wrappers for response in responses for node in each.read(response).nodes)
    return {
        "documents.tables.square_tables": any(node.closest("table") or node.select_one("table") for node in records),
        "documents.embedded.embedded_data": bool(data and data.embedded),
        "documents.responses.data_of": bool(data and not data.embedded),
        "documents.xml.decode_xml": "xml" in formats,
        "documents.data.source.DataSource": bool(data),
        "wrapper.data_pages.data_page": bool(data),
        "extraction.locating.units": any(each.plan.unit for each in wrappers),
        "extraction.query.query": any(each.plan.scope or "selected(" in each.source for each in wrappers),
        "extraction.sales.Sales": any(Sales.of(each.plan, each.fields) for each in wrappers),
        "extraction.stock.Stock": has_stock,
        "extraction.leftovers.Leftovers": has_stock,
        "extraction.unplaced.rows_of_fields": any(rows_of_fields(each.plan, each.fields) for each in wrappers),
    }


def _value_tables(fields: Sequence[Field]) -> dict[Definition, str]:
    """Only the converters that these fields need, and CLDR's tables for their locales and the commonest languages."""
    fields = list(_with_parts(fields))
    kinds = {field.type for field in fields} | {"part" for field in fields if field.format.piece is not None}
    needed = ", ".join(f'"{kind}": {each.__name__}' for kind, each in converters.CONVERTERS.items() if kind in kinds)
    locales = {(field.format.language, field.format.region) for field in fields}
    locales |= {(language, "") for language in ("", *wordlists.table("regions")["languages"])}
    conventions = {locale: cldr.conventions(*locale) for locale in sorted(locales)}
    languages = {"en", *(each for field in fields if field.type == "date" for each in date_languages(field.format))}
    wordings = {language: cldr.date_wording(language) for language in sorted(languages)}
    return {
        Definition(converters.__name__, "CONVERTERS"): f"CONVERTERS = {{{needed}}}",
        Definition(cldr.__name__, "conventions"): _lookup(
            "conventions(language, region)",
            conventions,
            '{0}.get((language, region)) or {0}.get((language, "")) or {0}["", ""]',
        ),
        Definition(cldr.__name__, "date_wording"): _lookup(
            "date_wording(language)", wordings, '{0}.get(language) or {0}["en"]'
        ),
        WORD_LISTS: "table = None",
    }


def word_lists(sources: Iterable[str]) -> str:
    """The definition of `table`, with the word lists that these sources name."""
    code = "\n".join(sources)
    names = sorted(path.stem for path in (Path(wordlists.__file__).parent / "data").glob("*.txt"))
    named = [name for name in names if f'"{name}")' in code]
    return _lookup("table(name)", {name: wordlists.table(name) for name in named}, "{0}[name]")


def _lookup(signature: str, data: dict[Any, Any], expression: str) -> str:
    """A constant with the data, and a function that evaluates an expression about it."""
    constant = signature.partition("(")[0].upper() + "_DATA"
    entries = "".join(wrapped(f"{key!r}: {value!r},", 1) + "\n" for key, value in data.items())
    return f"{constant} = {{\n{entries}}}\n\n\ndef {signature}:\n    return {expression.format(constant)}"


def wrapped(literal: str, indent: int) -> str:
    """The literal in indented lines, which are broken only after a comma outside a string."""
    lines = [""]
    for piece in _UP_TO_COMMA.findall(literal):
        if len(lines[-1]) + len(piece) + 4 * indent > WIDTH:
            lines.append("")
        lines[-1] += piece
    return "\n".join("    " * indent + line.strip() for line in lines)


def _with_parts(fields: Iterable[Field]) -> Iterator[Field]:
    for field in fields:
        yield field
        yield from _with_parts(field.parts)
