"""What a wrapper has learned, as lines of text."""

import shlex
from collections.abc import Sequence

from scrapy_gi.fields import Field
from scrapy_gi.tools.cli.terminal import many, table
from scrapy_gi.wrapper.wrapper import Wrapper

_SAMPLES = 3


def summary(wrapper: Wrapper) -> str:
    fields = many(len(wrapper.fields), "field")
    if wrapper.kind == "none":
        return f"No records: {wrapper.reason}."
    return f"One record a page, with {fields}." if wrapper.kind == "detail" else f"A list of records with {fields}."


def fields_and_parts(fields: Sequence[Field]) -> list[tuple[Field | None, Field]]:
    """Each field, and after a group each of its parts, with that group. The report refers to them by their place."""
    groups = ([(None, each), *((each, part) for part in each.parts if each.type == "group")] for each in fields)
    return [pair for group in groups for pair in group]


def label_of(group: Field | None, field: Field) -> str:
    return f"{group.name}.{field.name}" if group else field.name


def samples_of(field: Field) -> list[str]:
    return [each.removeprefix(field.format.prefix) for each in field.samples[:_SAMPLES]]


def field_table(wrapper: Wrapper) -> list[str]:
    fields = fields_and_parts(wrapper.fields)
    rows = [(label_of(group, f), f.type, f"{f.fill:.0%}", " | ".join(samples_of(f))) for group, f in fields]
    return table(["field", "type", "filled", "samples"], rows, right=["filled"]) if rows else []


def name_table(wrapper: Wrapper) -> list[str]:
    """Why each field has its name. A name that the user gave needs no reason."""
    reasoned = [(label_of(group, each), each) for group, each in fields_and_parts(wrapper.fields) if each.evidence]
    rows = [(name, f"{each.confidence:.0%}", "; ".join(each.evidence)) for name, each in reasoned]
    return ["", *table(["name", "confidence", "evidence"], rows, right=["confidence"])] if rows else []


def scope_option(scope: str) -> str:
    return f"--scope {shlex.quote(scope)}"


def everything(wrapper: Wrapper) -> list[str]:
    lines = [summary(wrapper)]
    if wrapper.data:
        lines.append(f"The records are {'in the HTML ' * wrapper.data.is_markup}at: {wrapper.data.records}")
    elif wrapper.kind == "list":
        lines.append(f"Each record {'starts at' if wrapper.plan.unit else 'is'}: {wrapper.plan.anchor}")
    if wrapper.fields:
        lines += ["", *field_table(wrapper), *name_table(wrapper)]
    if wrapper.grammar:
        lines += ["", f"Grammar (complexity {wrapper.grammar.complexity:,.1f} bits; e is the empty string)"]
        lines += [f"  {line}" for line in str(wrapper.grammar).split("\n")]
    return lines + other_lists(wrapper)


def other_lists(wrapper: Wrapper) -> list[str]:
    if not wrapper.alternatives:
        return ["", "No other list was considered."] if wrapper.kind == "list" else []
    lines = ["", 'Other lists considered. To choose one, learn again with its option, or as "scope" in GI_SITES.']
    for each in wrapper.alternatives:
        sample = " ".join(each.sample.split())
        lines += [f"  {many(each.records, 'record')}, such as “{sample}”", f"    {scope_option(each.scope)}"]
    return lines
