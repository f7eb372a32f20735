"""The corrections that a user can make to a wrapper's fields. Each gives a new wrapper, or says why it can't."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scrapy_gi.errors import GIError
from scrapy_gi.fields import Field
from scrapy_gi.fields.field import FieldType
from scrapy_gi.wrapper.continuity import marked_as_edited, remember
from scrapy_gi.wrapper.items import PYTHON_TYPES, TRAILING_FIELDS
from scrapy_gi.wrapper.redaction import redacted
from scrapy_gi.wrapper.renaming import with_free_name, with_references
from scrapy_gi.wrapper.wrapper import Wrapper

_LONGEST_NAME = 80


def renamed(wrapper: Wrapper, group: Field | None, field: Field, name: str) -> Wrapper:
    """Giving a field the name that it has confirms that name."""
    name = name.strip()
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or redacted(name) != name:
        raise GIError(f"A name has 1 to {_LONGEST_NAME} printable characters.")
    named = replace(field, name=name, confidence=1.0, evidence=("you chose it",))
    fields = [named if each == field else each for each in _siblings(wrapper, group)]
    wrapper = _with_siblings(wrapper, group, with_references(fields, {field.name: name}))
    if group:
        return wrapper
    requested = tuple((name if each == field.name else each, type) for each, type in wrapper.requested)
    return marked_as_edited(replace(wrapper, requested=requested), "name", name)


def retyped(wrapper: Wrapper, group: Field | None, field: Field, type: FieldType) -> Wrapper:
    if type not in types_for(field):
        raise GIError(f"{field.name} can't be of the type {type}.")
    fields = [replace(field, type=type) if each == field else each for each in _siblings(wrapper, group)]
    return _with_siblings(wrapper, group, fields)


def types_for(field: Field) -> list[str]:
    if field.parts:
        return list(dict.fromkeys([field.type, "group", "list", "text"]))
    return [type for type in PYTHON_TYPES if type != "group"]


def without(wrapper: Wrapper, group: Field | None, field: Field) -> Wrapper:
    fields = [each for each in _siblings(wrapper, group) if each != field]
    if not fields:
        raise GIError(f"{field.name} is the last field" + (f" of {group.name}. Drop that instead." if group else "."))
    requested = tuple(pair for pair in wrapper.requested if group or pair[0] != field.name)
    return _with_siblings(replace(wrapper, requested=requested), group, fields)


def moved(wrapper: Wrapper, group: Field | None, field: Field, target: Field) -> Wrapper:
    """The field takes the target's place."""
    fields = list(_siblings(wrapper, group))
    if target not in fields:
        raise GIError("A part of a group can only move within that group.")
    place = fields.index(target)
    fields.remove(field)
    fields.insert(place, field)
    names = [each.name for each in fields]
    if early := next((each for n, each in enumerate(fields) if each.format.unlike in names[n:]), None):
        raise GIError(f"{early.name} is compared with {early.format.unlike}, so it has to come after that.")
    if group:
        return _with_siblings(wrapper, group, fields)
    requested = sorted(wrapper.requested, key=lambda pair: [*names, pair[0]].index(pair[0]))
    return marked_as_edited(replace(wrapper, fields=tuple(fields), requested=tuple(requested)), "place", field.name)


def with_field(wrapper: Wrapper, group: Field | None, field: Field) -> Wrapper:
    """The field comes last, with a number after its name if that is taken."""
    fields = _siblings(wrapper, group)
    field = with_free_name(field, fields)
    if wrapper.requested and not group:
        wrapper = replace(wrapper, requested=(*wrapper.requested, (field.name, None)))
    return _with_siblings(wrapper, group, [*fields, field])


def _siblings(wrapper: Wrapper, group: Field | None) -> tuple[Field, ...]:
    return group.parts if group else wrapper.fields


def _with_siblings(wrapper: Wrapper, group: Field | None, fields: Sequence[Field]) -> Wrapper:
    for key in _shared_keys(fields) - _shared_keys(_siblings(wrapper, group)):
        raise GIError(f"There is a column named {key} already.")
    if group:
        fields = [replace(each, parts=tuple(fields)) if each == group else each for each in wrapper.fields]
    return remember(replace(wrapper, fields=tuple(fields)))


def _shared_keys(fields: Sequence[Field]) -> set[str]:
    """Databases and spreadsheets don't tell `Price` from `price`. Amounts may share one currency."""
    keys = [key.lower() for field in fields for key in field.outputs if key != "currency" or key == field.name]
    keys += {"currency" for field in fields if field.type == "money" and field.currency_key == "currency"}
    return {key for key, count in Counter([*keys, *TRAILING_FIELDS]).items() if count > 1}
