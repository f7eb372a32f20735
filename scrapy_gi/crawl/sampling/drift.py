"""The signs that a page no longer fits the wrapper that read it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import dist, log
from typing import TYPE_CHECKING, Literal

from scrapy_gi.documents.text import wording

if TYPE_CHECKING:
    from scrapy_gi.fields import Field
    from scrapy_gi.wrapper.items import Record
    from scrapy_gi.wrapper.wrapper import Reading

#: Fewer records than this can all say "POA", or all have short titles, by chance.
_ENOUGH_RECORDS = 4
#: How far a column's looks may stray from its samples' before it is suspected of holding another's values.
_STRANGE = 0.4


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
    """The fields, with the true fill of any that a sampled page's own records lack, so that no later crawl misses it.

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


def swapped(fields: Sequence[Field], records: Sequence[Record]) -> Misfit | None:
    """Two text fields whose values each look like the other's samples. Markup without classes can't show that."""
    if len(records) < _ENOUGH_RECORDS:
        return None
    strange = []
    for field in fields:
        if field.type == "text" and field.samples:
            values = [value for record in records[:8] if isinstance(value := record.get(field.name), str)]
            if values and dist(then := _looks(field.samples), now := _looks(values)) > _STRANGE:
                strange.append((field.name, then, now))
    for (one, one_then, one_now), (other, other_then, other_now) in combinations(strange, 2):
        crossed = dist(one_then, other_now) + dist(other_then, one_now)
        if 3 * crossed < dist(one_then, one_now) + dist(other_then, other_now):
            return Misfit("moved", f"{one} and {other} seem to have changed places")
    return None


def _looks(values: Sequence[str]) -> tuple[float, float]:
    """The length of a column's values in characters and in words, on a scale where twice as long is 0.7."""
    joined = " ".join([value[:200] for value in values])
    return log(1 + len(joined) / len(values)), log((1 + joined.count(" ")) / len(values))


def new_text(reading: Reading, least_share: float) -> Misfit | None:
    """Text that no field takes, in more than `least_share` of the records."""
    found = [texts for texts in reading.unmatched() if texts] if least_share < 1 else []
    if len(found) <= least_share * len(reading.records):
        return None
    return Misfit("new text", f"its records have text that no field takes, such as {found[0][0][:40]!r}")
