"""From a sample's columns to its fields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from scrapy_gi.fields.candidate import Candidate, candidates_of
from scrapy_gi.fields.choice import wholes_or_parts, with_alternatives_joined, without_copies
from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Field, Format
from scrapy_gi.fields.junk import without_junk
from scrapy_gi.fields.locale import site_format
from scrapy_gi.fields.names import give_names
from scrapy_gi.fields.roles import with_roles

SAMPLES_KEPT = 5
FIRST = ("title", "url", "image", "price", "old_price", "date", "description")


def infer_fields(sample: Sample) -> tuple[Field, ...]:
    """The fields that a person would have chosen, named and typed, the useful ones first."""
    return _fields(sample.columns, sample, site_format(sample))


def _fields(columns: Sequence[Column], sample: Sample, site: Format) -> tuple[Field, ...]:
    everything = candidates_of(columns, site)
    chosen = wholes_or_parts(everything, without_junk(everything))
    chosen = with_roles(with_alternatives_joined(without_copies(chosen)), sample)
    members = Sample([], [], sample.language)
    parts = {group: _fields(group.column.parts, members, site) for group in chosen if group.kind == "group"}
    chosen = [candidate for candidate in chosen if parts.get(candidate, True)]
    give_names(chosen, sample)
    chosen.sort(key=_usefulness)
    currency = next((candidate.format.currency for candidate in chosen if candidate.type == "money"), "")
    return tuple(_field(candidate, parts.get(candidate, ()), currency) for candidate in chosen)


def _usefulness(candidate: Candidate) -> tuple[int, int]:
    if candidate.name in FIRST:
        return 0, FIRST.index(candidate.name)
    unseen = candidate.kind not in ("text", "list", "group") or candidate.column.hidden
    return 1 + 2 * unseen + candidate.constant + (candidate.fill < 0.1), candidate.column.slot


def _field(candidate: Candidate, parts: tuple[Field, ...], currency: str) -> Field:
    type, format = candidate.type, candidate.format
    if type == "money":
        # A price may turn out to be "per week" on any page.
        format = replace(format, units=format.units or candidate.name == "price")
        format = replace(format, own_currency=format.currency not in ("", currency) and bool(currency))
    if len(parts) == 1 and parts[0].type in ("text", "url"):
        type = "list"
    slots = tuple(column.slot for column in candidate.columns)
    return Field(
        candidate.name, type, slots, format, round(candidate.fill, 3), tuple(candidate.distinct[:SAMPLES_KEPT]), parts
    )
