"""Item classes: `Record`, and one generated subclass of it for each schema."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import date, time
from decimal import Decimal
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import scrapy

Schema = tuple[tuple[str, str], ...]

#: Every record ends with these.
TRAILING_FIELDS = ("record_id", "page_url")

JSON_TYPES = frozenset([str, int, float, bool])
PYTHON_TYPES: dict[str, Any] = {
    "text": str,
    "url": str,
    "money": Decimal,
    "number": int | float,
    "date": date,
    "boolean": bool,
    "list": list[str],
    "group": list[dict[str, Any]],
}
_TYPE_NAMES: tuple[tuple[Any, str], ...] = (
    (str, "text"),
    (bool, "boolean"),
    (Decimal, "money"),
    (int | float, "number"),
    (date, "date"),
    (Mapping, "group"),
    (Collection, "list"),
)
# Not "list": Scrapy's CSV exporter stops joining a list once its field has a serializer.
_SERIALIZED_TYPES = frozenset({"money", "number", "date", "group"})


def type_name(annotation: Any) -> str | None:
    """The field type that a Python type or annotation stands for, if any."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return type_name(arguments[0])
    if origin in (Union, UnionType):
        names = {type_name(member) for member in arguments if member is not NoneType}
        return names.pop() if len(names) == 1 else None
    cls = origin or annotation
    if not isinstance(cls, type):
        return None
    return next((name for base, name in _TYPE_NAMES if issubclass(cls, base)), None)


def plain(value: Any) -> Any:
    """The value as JSON has it: money as a number and a date as an ISO string, at any depth."""
    if isinstance(value, Decimal):
        if not value.is_finite():
            return None
        return whole if (whole := int(value)) == value else float(value)
    if isinstance(value, (date, time)):
        return value.isoformat()
    if isinstance(value, (list, tuple)):
        return [part if type(part) in JSON_TYPES else plain(part) for part in value]
    if isinstance(value, dict):
        return {name: plain(part) for name, part in value.items()}
    return value


class _Fields(dict[str, scrapy.Field]):
    """A class's fields. itemadapter also asks the class about a field that only one record has."""

    def __missing__(self, name: str) -> scrapy.Field:
        return scrapy.Field()


class Record(scrapy.Item):
    """The base of every generated item class. Unlike other items, a record accepts new fields."""

    #: The fields that the user asked for, which have a column in a table even if they stay empty.
    _requested: tuple[str, ...] = ()

    def __init_subclass__(cls) -> None:
        cls.fields = _Fields(vars(cls).get("fields", ()))

    def __setitem__(self, name: str, value: Any) -> None:
        if name not in self.fields:
            self.__dict__["fields"] = _Fields({**self.fields, name: scrapy.Field()})
        self._values[name] = value

    def __getitem__(self, name: str) -> Any:
        # ImagesPipeline looks for a list under this name.
        if name == "image_urls" and name not in self._values and self._values.get("image"):
            return [self._values["image"]]
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __reduce__(self) -> tuple[Any, ...]:
        # A generated class can't be imported, so its schema travels in its place.
        return _blank, (vars(type(self)).get("_schema", type(self)),), None, None, iter(self._values.items())


Record.fields = _Fields()


def item_class(outputs: Mapping[str, str], requested: tuple[str, ...] = ()) -> type[Record]:
    """The class whose fields have these names and types, in this order."""
    return _generate(tuple(outputs.items()), requested)


@lru_cache(maxsize=1024)
def _generate(schema: Schema, requested: tuple[str, ...]) -> type[Record]:
    # The fields go into `fields` and not among the attributes, where one called "items" would hide a method.
    namespace = {
        "fields": {name: _declare(kind) for name, kind in schema},
        "_schema": schema,
        "_requested": requested,
        "__annotations__": {name: PYTHON_TYPES.get(kind, Any) for name, kind in schema},
        "__module__": __name__,
    }
    return type("Record", (Record,), namespace)


def record_of(cls: type[Record], values: dict[str, Any]) -> Record:
    """A record that owns these values. `Item.__init__` would check each key, which takes longer than extraction."""
    record = object.__new__(cls)
    record.__dict__["_values"] = values
    return record


def add_to_each(records: list[Record], values: dict[str, Any]) -> None:
    """Update each record with the values. Records that had the same fields share their extended ones."""
    before = after = None
    for record in records if values else ():
        if record.fields is before:
            record.__dict__["fields"] = after
            record._values.update(values)
        else:
            before = record.fields
            record.update(values)
            after = record.fields


def _declare(kind: str) -> scrapy.Field:
    return scrapy.Field(type=kind, serializer=plain) if kind in _SERIALIZED_TYPES else scrapy.Field(type=kind)


def _blank(origin: Schema | type[Record]) -> Record:
    return _generate(origin, ())() if isinstance(origin, tuple) else origin()
