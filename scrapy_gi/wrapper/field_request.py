"""The columns that a user asks for: `fields`, GI_FIELDS or an item class. A crawl reads this at start-up."""

from __future__ import annotations

import json
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

from itemadapter import ItemAdapter

from scrapy_gi.errors import HintError
from scrapy_gi.wrapper.items import PYTHON_TYPES, TRAILING_FIELDS, Record, item_class, type_name

#: Each name with its type, or None for whatever type the values have.
Requested = tuple[tuple[str, str | None], ...]

#: The endings of the keys that accompany a field.
COMPANIONS = ("_unit", "_text", "_max", "_currency", "_url")
MOST_FIELDS = 500


@dataclass(frozen=True)
class FieldRequest:
    columns: Requested = ()
    #: A class turns dates into text by itself, as ISO strings.
    is_class: bool = False
    #: A crawl knows only later what is missing, as a detail page may still supply it.
    warns: bool = True

    @classmethod
    def of(cls, given: Fields | None, *, warns: bool = True) -> FieldRequest:
        """Raises HintError if the request is malformed."""
        if given is None or isinstance(given, FieldRequest):
            return given or cls()
        if isinstance(given, type) and ItemAdapter.is_item_class(given):
            return cls(tuple((name, type_name(hint)) for name, hint in annotations_of(given).items()), True, warns)
        if isinstance(given, str):
            return cls.of(_parsed(given), warns=warns)
        if isinstance(given, type) or not isinstance(given, Iterable):
            raise HintError(f"The fields must be names, a dict of names and types, or an item class, not {given!r}.")
        pairs = given.items() if isinstance(given, Mapping) else map(_name_and_type, given)
        columns = tuple(dict(_checked(name, type) for name, type in pairs).items())
        if len(columns) > MOST_FIELDS:
            raise HintError(f"There are {len(columns):,} fields, and the limit is {MOST_FIELDS}.")
        return cls(columns, warns=warns)

    @property
    def types(self) -> dict[str, str | None]:
        """The names that need a field of their own, with their types."""
        names = {name for name, _ in self.columns}
        return {name: type for name, type in self.columns if not is_companion(name, names)}


Fields = FieldRequest | Mapping[str, Any] | Iterable[str] | str | type


def is_companion(name: str, names: Iterable[str]) -> bool:
    """Whether the key is set along with other fields, and is no field itself."""
    stems = [name.removesuffix(ending) for ending in COMPANIONS if name.endswith(ending) and ending != "_url"]
    return name in ("currency", *TRAILING_FIELDS) or any(stem in names for stem in stems)


def unfilled(requested: Requested, filled: Container[str]) -> str:
    """A sentence that names the requested fields which aren't among the filled ones, if there are any."""
    names = [name for name in FieldRequest(requested).types if name not in filled]
    return f"these fields stay empty, as nothing on the pages fits them: {', '.join(names)}" if names else ""


def requested_class(requested: Requested, learned: Mapping[str, str]) -> type[Record]:
    """The class with each requested name, and with its companions among the learned keys."""
    outputs: dict[str, str] = {}
    for name, type in requested:
        outputs[name] = learned.get(name) or type or "text"
        keys = [name + ending for ending in COMPANIONS]
        if outputs[name] == "money" and name in learned and f"{name}_currency" not in learned:
            keys.insert(0, "currency")
        outputs |= {key: learned[key] for key in keys if key in learned}
    return item_class(outputs | {"record_id": "text", "page_url": "url"}, tuple(name for name, _ in requested))


def annotations_of(cls: type) -> dict[str, Any]:
    """Each of an item class's fields, with its annotation or None."""
    try:
        hints = get_type_hints(cls)
    except NameError as error:
        raise HintError(f"The item class {cls.__name__} has an annotation that can't be resolved: {error}") from error
    return {name: hints.get(name) for name in ItemAdapter.get_field_names_from_class(cls) or ()}


def _parsed(text: str) -> Any:
    """A command line gives `title,price:money`, or JSON."""
    if not text.lstrip().startswith(("{", "[")):
        return [part for part in text.split(",") if part.strip()]
    try:
        return json.loads(text)
    except ValueError as error:
        raise HintError(f"The fields {text!r} are not valid JSON: {error}") from None


def _name_and_type(entry: Any) -> tuple[Any, Any]:
    name, _, type = entry.partition(":") if isinstance(entry, str) else (entry, "", "")
    return name, type


def _checked(name: Any, type: Any) -> tuple[str, str | None]:
    if not isinstance(name, str) or not name.strip():
        raise HintError(f"{name!r} can't be the name of a field.")
    known = type.strip().lower() if isinstance(type, str) else type_name(type)
    if type and known not in PYTHON_TYPES:
        raise HintError(f"The field {name!r} has the unknown type {type!r}. The types are {', '.join(PYTHON_TYPES)}.")
    return name.strip(), known or None
