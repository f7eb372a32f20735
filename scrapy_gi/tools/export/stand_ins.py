"""The plain tables that take the place of the word lists and of CLDR in an exported spider."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from scrapy_gi import wordlists
from scrapy_gi.fields.field import Field
from scrapy_gi.fields.values import cldr, converters
from scrapy_gi.fields.values.date_columns import date_languages
from scrapy_gi.tools.export.standalone import Definition

#: Takes the place of the word lists while it is not yet known which of them the copied code names.
WORD_LISTS = Definition(wordlists.__name__, "table")

_UP_TO_COMMA = re.compile(r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^,'"])*,""")
_WIDTH = 116


def stand_ins(fields: Sequence[Field]) -> dict[Definition, str]:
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
    entries = "".join(_wrapped(f"{key!r}: {value!r},") for key, value in data.items())
    return f"{constant} = {{\n{entries}}}\n\n\ndef {signature}:\n    return {expression.format(constant)}"


def _wrapped(literal: str) -> str:
    """The literal in indented lines, which are broken only after a comma outside a string."""
    lines = [""]
    for piece in _UP_TO_COMMA.findall(literal):
        if len(lines[-1]) + len(piece) > _WIDTH:
            lines.append("")
        lines[-1] += piece
    return "".join(f"    {line.strip()}\n" for line in lines)


def _with_parts(fields: Iterable[Field]) -> Iterator[Field]:
    for field in fields:
        yield field
        yield from _with_parts(field.parts)
