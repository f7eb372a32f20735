"""The wrapper file: JSON with a format version. It holds no code, and is checked before any is generated from it."""

import dataclasses
import json
import os
import re
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from turbohtml import Element

from scrapy_gi.errors import WrapperFileError
from scrapy_gi.extraction.chunks import rule_of
from scrapy_gi.extraction.likelihood import are_valid
from scrapy_gi.extraction.plan import Places, Plan, Slot
from scrapy_gi.extraction.query import query
from scrapy_gi.fields import Field, Identity
from scrapy_gi.template.compile.planning import plan_of
from scrapy_gi.template.structure.notation import plain_grammar
from scrapy_gi.template.structure.productions import RecordGrammar
from scrapy_gi.wrapper.format_1 import migrated
from scrapy_gi.wrapper.redaction import redacted_data

FORMAT_VERSION = 2
# What deleting the last field by hand leaves. No JSON string has a line break in it.
_LAST_COMMA = re.compile(rb",(?=[ \t\r]*\n\s*[\]}])")
_MALFORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
#: The keys whose text says where to find values or how to build them. All other text has secrets taken out.
_INSTRUCTIONS = frozenset({"anchor", "css", "name", "path", "records", "scope", "template", "witness"})
_Data = TypeVar("_Data")


def encode(wrapper: Any) -> bytes:
    sections = {"format_version": FORMAT_VERSION, **redacted_data(_without_defaults(wrapper), _INSTRUCTIONS)}
    # People edit the fields, so those are laid out; the rest is one line a section.
    lines = (
        f"{json.dumps(name)}: {json.dumps(value, ensure_ascii=False, indent=2 if name == 'fields' else None)}"
        for name, value in sections.items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(errors="backslashreplace")


def _without_defaults(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        members = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
        return {field.name: _without_defaults(member) for field, member in members if member != field.default}
    return [_without_defaults(member) for member in value] if isinstance(value, tuple) else value


def decode(data: bytes, cls: type[_Data]) -> _Data:
    try:
        content = json.loads(_LAST_COMMA.sub(b"", data))
        version = content.get("format_version") if isinstance(content, dict) else None
        if type(version) is not int or version < 1:
            raise WrapperFileError("not a wrapper file: it has no format_version")
        if version > FORMAT_VERSION:
            raise WrapperFileError(
                f"written by a newer scrapy-gi (format {version}; this one reads up to {FORMAT_VERSION}), so upgrade"
            )
        return msgspec.convert(migrated(content) if version == 1 else content, cls)
    except (*_MALFORMED, msgspec.ValidationError) as error:
        raise WrapperFileError(f"not a valid wrapper file: {error}") from None


def check(grammar: RecordGrammar, fields: Sequence[Field], identity: Identity) -> None:
    """Refuses what an edit may have broken and the types alone don't show."""
    try:
        for production in grammar.record.walk():
            values = ((value.probability, value.shapes) for value in production.values)
            _check_probabilities(((production.probability, production.shapes), *values))
        plain_grammar(grammar)
        plan = plan_of(grammar)
        _check_selectors(plan)
    except _MALFORMED as error:
        raise WrapperFileError(f"not a valid wrapper file: {error}") from None
    names = Counter(["record_id", "page_url", *(field.name for field in fields)])
    if twice := [name for name, count in names.items() if count > 1]:
        raise WrapperFileError(f"two fields are named {twice[0]!r}")
    ids = {slot.id for slot in plan.slots}
    for field in fields:
        if not field.name or not field.slots or not ids.issuperset(field.slots):
            raise WrapperFileError(f"the field {field.name!r} needs a name, and slots that the grammar has")
    if identity.slot not in (None, *ids):
        raise WrapperFileError("the identity refers to a slot that the grammar doesn't have")


def _check_probabilities(places: Places) -> None:
    if not all(0 <= probability <= 1 and are_valid(shapes) for probability, shapes in places):
        raise ValueError("a probability or a value shape of the grammar is malformed")


def _check_selectors(plan: Plan) -> None:
    members = plan.unit.members if plan.unit else ""
    for css in filter(None, (plan.anchor, plan.witness, members, *_selectors(plan.slots))):
        Element("p").select(css)
    if plan.scope:
        query(plan.scope)
    for slot in plan.slots:
        if slot.reader in ("selector", "matches") and slot.name:
            query(slot.name)
        elif slot.reader == "rule":
            rule_of(slot.name)


def _selectors(slots: Sequence[Slot]) -> Iterator[str]:
    for slot in slots:
        is_nested = slot.reader in ("list", "group")
        has_members = bool(slot.path and slot.path[-1].css and slot.parts)
        is_incomplete = slot.reader == "prose" and len(slot.constants) != 2
        has_wrong_parts = (is_nested and not has_members) or (slot.reader == "list" and len(slot.parts) > 1)
        if slot.id < 0 or is_incomplete or has_wrong_parts:
            raise ValueError(f"slot {slot.id} is malformed")
        _check_probabilities(sum((step.places for step in slot.path), slot.places))
        moves = [step for step in slot.path[: len(slot.path) - is_nested] if step.css in ("+", "..") and not step.key]
        yield from (
            slot.heading,
            slot.name if slot.reader == "own" else "",
            *(slot.constants if slot.reader in ("rule", "prose") else ()),
            *(step.css or "?" for step in slot.path if step not in moves),
            *_selectors(slot.parts),
        )


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except WrapperFileError as error:
        raise WrapperFileError(f"{path}: {error}") from None


def write_atomically(path: Path, data: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
