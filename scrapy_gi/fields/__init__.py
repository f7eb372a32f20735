"""From slots and their sample values to named, typed fields."""

from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Field, Format

__all__ = ["Column", "Field", "Format", "Sample"]
