"""The signs that a page no longer fits the wrapper that read it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import log2
from typing import Literal

from scrapy_gi.documents.text import wording
from scrapy_gi.fields import Field
from scrapy_gi.wrapper.items import Record
from scrapy_gi.wrapper.wrapper import Reading

#: Fewer records than this can all have short titles by chance.
_ENOUGH_RECORDS = 4
_RECORDS_COMPARED = 8
#: Values whose mean surprise is above so many bits are not like those of the grammar's slot.
_SURPRISING = 3.5

#: A sample can't show that a value is always or never there, so no probability is taken to be nearer to 0 or 1.
_NEVER = 0.01
#: The share of a field's texts that are sure to convert. Some prices are "POA".
_CONVERTING = 0.7
#: The share of unchanged pages that wholly lack a field, if every sampled record had it and if most did.
_PAGES_WITHOUT_USUAL, _PAGES_WITHOUT_OPTIONAL = 0.003, 0.03
#: The bits of evidence at which a field counts as gone, and at which it is worth a learning run to look for it.
_GONE, _UNUSUAL = 5.5, 4.0


@dataclass(frozen=True)
class Misfit:
    #: An "unusual" page has new text or lacks an optional field. It is learned from, but is no failure.
    kind: Literal["no records", "missing", "moved", "unusual"]
    reason: str
    fields: tuple[str, ...] = ()


NO_RECORDS = Misfit("no records", "its records are no longer found")


def _absence_bits(probability: float, lacking: int, records: int) -> float:
    """By how many bits a page is likelier if a field is gone than if each record has it with this probability."""
    chance = min(max(probability, _NEVER), 1 - _NEVER)
    return lacking * log2((1 - _NEVER) / (1 - chance)) + (records - lacking) * log2(_NEVER / chance)


def _emptiness(field: Field, records: Sequence[Record]) -> float:
    """The bits of evidence that the field is gone from this page, or that its slot now holds something else."""
    # A page's records are not independent: whole pages lack a field now and then, and this caps the evidence.
    whole_pages = _PAGES_WITHOUT_USUAL if field.fill >= 1 else max(_PAGES_WITHOUT_OPTIONAL, (1 - field.fill) / 4)
    if -log2(whole_pages) <= _UNUSUAL:
        return 0.0
    name, text_key = field.name, f"{field.name}_text"
    lacking = [record._values for record in records if name not in record._values]
    blank = sum([text_key not in values for values in lacking])
    bits = max(
        _absence_bits(field.fill, blank, len(records)),
        _absence_bits(field.fill * _CONVERTING, len(lacking), len(records)),
    )
    return -log2(whole_pages + 2 ** -max(bits, 0))


def missing(fields: Iterable[Field], records: Sequence[Record]) -> Misfit | None:
    """The fields that these records lack far more often than the grammar expects."""
    # This runs for every page, so most fields are passed on the first record.
    evidence = {field.name: _emptiness(field, records) for field in fields if field.name not in records[0]._values}
    if gone := tuple(name for name, bits in evidence.items() if bits > _GONE):
        return Misfit("missing", f"{', '.join(gone)} went empty", gone)
    if rare := tuple(name for name, bits in evidence.items() if bits > _UNUSUAL):
        return Misfit("unusual", f"its records lack {', '.join(rare)}, which most of the sample had", rare)
    return None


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
    odd, records = [], reading.records[:_RECORDS_COMPARED]
    for field, likelihood in reading.wrapper.text_likelihoods:
        # This runs for every page, so most fields are passed on their first value.
        first = next(_texts(field, records), None)
        if first is not None and likelihood.surprise([first]) > _SURPRISING / 2:
            values = list(_texts(field, records))
            if likelihood.surprise(values) > _SURPRISING:
                odd.append((field, likelihood, values))
    for (one, _, values), (other, likelihood, _) in permutations(odd, 2):
        is_comparable = one.slots != other.slots and len(values) >= _ENOUGH_RECORDS
        if is_comparable and likelihood.surprise(values) < _SURPRISING / 2:
            return Misfit("moved", f"{one.name} and {other.name} seem to have changed places")
    return None


def _texts(field: Field, records: Sequence[Record]) -> Iterator[str]:
    """The field's values, with the label that its slot's texts have."""
    name, format = field.name, field.format
    return (f"{format.prefix}{record[name]}{format.suffix}" for record in records if name in record)


def new_text(reading: Reading, least_share: float) -> Misfit | None:
    """Text that no field takes, in more than `least_share` of the records."""
    found = [texts for texts in reading.unmatched() if texts] if least_share < 1 else []
    if len(found) <= least_share * len(reading.records):
        return None
    return Misfit("unusual", f"its records have text that no field takes, such as {found[0][0][:40]!r}")
