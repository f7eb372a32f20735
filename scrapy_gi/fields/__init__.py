"""From slots and their sample values to named, typed fields."""

from collections.abc import Sequence

from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Field, Format
from scrapy_gi.fields.identity import Identity, identifier, infer_identity, tell_apart
from scrapy_gi.fields.meaning.infer import infer_fields
from scrapy_gi.fields.meaning.names import safe_name
from scrapy_gi.fields.values import formats
from scrapy_gi.fields.values.fillers import filler, read
from scrapy_gi.fields.values.locale import site_format

__all__ = [
    "Column",
    "Field",
    "Format",
    "Identity",
    "Sample",
    "filler",
    "identifier",
    "infer_fields",
    "infer_identity",
    "read",
    "safe_name",
    "settle",
    "tell_apart",
]


def settle(type: str, values: Sequence[str | None], sample: Sample) -> Format:
    """The format in which a column of this type, on the sample's site, writes these values."""
    return formats.settle(type, list(dict.fromkeys(filter(None, values))), site_format(sample))
