"""The signs that a page no longer fits the wrapper that read it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations
from typing import TYPE_CHECKING, Literal

from scrapy_gi.documents.text import wording
from scrapy_gi.extraction.likelihood import Likelihood

if TYPE_CHECKING:
    from scrapy_gi.fields import Field
    from scrapy_gi.wrapper.items import Record
    from scrapy_gi.wrapper.wrapper import Reading

#: Fewer records than this can all say "POA", or all have short titles, by chance.
_ENOUGH_RECORDS = 4
_RECORDS_COMPARED = 8
#: Values whose mean surprise is above so many bits are not like those of the grammar's slot.
_SURPRISING = 3.5

_likelihood = lru_cache(maxsize=1024)(Likelihood)


@dataclass(frozen=True)
class Misfit:
    kind: Literal["no records", "missing", "moved", "new text"]
    reason: str
    fields: tuple[str, ...] = ()


NO_RECORDS = Misfit("no records", "its records are no longer found")


def missing(fields: Sequence[Field], records: Sequence[Record]) -> Misfit | None:
    """Fields that every sampled record had, and most of these lack."""
    names = []
    for field in fields:
        if field.fill >= 1 and field.name not in records[0]:
            lacking = [record for record in records if field.name not in record]
            blank = sum(f"{field.name}_text" not in record for record in lacking)
            # Some prices are "POA". When nearly none converts, the column holds something else.
            unconverted = len(lacking) >= max(_ENOUGH_RECORDS, 0.9 * len(records))
            if unconverted or 2 * blank > len(records):
                names.append(field.name)
    return Misfit("missing", f"{', '.join(names)} went empty", tuple(names)) if names else None


def as_read(fields: Sequence[Field], sample: Sequence[Sequence[Record]]) -> tuple[Field, ...]:
    """The fields, with the true fill of any that a sampled page lacks, so that a later crawl doesn't report it as gone.

    A field's fill counts raw texts, of which some don't convert and some only repeat another field.
    """
    lacking = {name for records in sample if (misfit := missing(fields, records)) for name in misfit.fields}
    records = [record for page in sample for record in page]
    return tuple(
        replace(field, fill=min(0.999, round(sum(field.name in each for each in records) / len(records), 3)))
        if field.name in lacking
        else field
        for field in fields
    )


def header_of(reading: Reading) -> str:
    """The words above the columns, if the records are a table's rows."""
    first = reading.nodes[0]
    table = first.closest("table") if first.tag == "tr" else None
    row = table.select_one("tr") if table else None
    return wording(row.text)[:200] if row and row.select_one("td") is None else ""


def swapped(reading: Reading) -> Misfit | None:
    """Two text fields whose values are unlikely in their own slots, where one's are likely in the other's slot."""
    if len(reading.records) < _ENOUGH_RECORDS:
        return None
    odd = []
    for field in reading.wrapper.fields:
        if field.type == "text" and (shapes := reading.wrapper.plan.shapes.get(field.slots[0])):
            likelihood, values = _likelihood(shapes), _texts(field, reading.records[:_RECORDS_COMPARED])
            # This runs for every page, so most fields are passed on their first value.
            if (
                values
                and likelihood.surprise(values[:1]) > _SURPRISING / 2
                and likelihood.surprise(values) > _SURPRISING
            ):
                odd.append((field, likelihood, values))
    for (one, _, values), (other, likelihood, _) in permutations(odd, 2):
        if (
            one.slots != other.slots
            and len(values) >= _ENOUGH_RECORDS
            and likelihood.surprise(values) < _SURPRISING / 2
        ):
            return Misfit("moved", f"{one.name} and {other.name} seem to have changed places")
    return None


def _texts(field: Field, records: Sequence[Record]) -> list[str]:
    """The field's values, with the label that its slot's texts have."""
    name, format = field.name, field.format
    return [f"{format.prefix}{record[name]}{format.suffix}" for record in records if name in record]


def new_text(reading: Reading, least_share: float) -> Misfit | None:
    """Text that no field takes, in more than `least_share` of the records."""
    found = [texts for texts in reading.unmatched() if texts] if least_share < 1 else []
    if len(found) <= least_share * len(reading.records):
        return None
    return Misfit("new text", f"its records have text that no field takes, such as {found[0][0][:40]!r}")
