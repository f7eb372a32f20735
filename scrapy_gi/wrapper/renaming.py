"""Changing fields' names so that no two clash, and so that what refers to a field follows it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from scrapy_gi.fields import Field, Identity


def with_free_name(field: Field, others: Iterable[Field]) -> Field:
    """The field, with a number after its name if one of its keys is taken. Only a currency may be shared."""
    # Databases and spreadsheets don't tell `Price` from `price`.
    taken = {key.lower() for other in others for key in other.outputs}
    options = (replace(field, name=f"{field.name}_{number}") if number > 1 else field for number in count(1))
    return next(
        each
        for each in options
        if taken.isdisjoint(key.lower() for key in each.outputs if key != "currency" or key == each.name)
    )


def with_references(fields: Sequence[Field], names: Mapping[str, str]) -> tuple[Field, ...]:
    """The fields, referring to each other by these new names. An old price refers to the price."""
    return tuple(
        replace(each, format=replace(each.format, unlike=names.get(each.format.unlike, each.format.unlike)))
        for each in fields
    )


def with_renamed_keys(identity: Identity, names: Mapping[str, str]) -> Identity:
    return replace(identity, keys=tuple(names.get(key, key) for key in identity.keys))
