"""Each value once: one of several copies, and one field for a value that has two places."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any

from scrapy_gi.fields.meaning.candidate import HEADINGS, QUANTITIES, READABLE, Candidate, as_text, wholes_of
from scrapy_gi.fields.values.types import resembles_date
from scrapy_gi.wordlists import index

#: The share of their common records in which a value for machines must agree with a shown one to be its copy.
AGREEING = 0.8
#: How many of a column's records are tried to find the columns that it may be a copy of.
ROWS_PROBED = 4
#: The most columns that one is compared with, for each way of finding them. This keeps very wide records quick.
MOST_SUSPECTS = 40
#: How many columns of a type are tried as the start of a union, and how many partners are tried for each.
MOST_UNIONS = 3


def without_copies(candidates: Sequence[Candidate]) -> list[Candidate]:
    """One of each set of columns that hold the same values: the fullest visible one."""
    kept: list[Candidate] = []
    keys: list[dict[int, Any]] = []
    shown: list[int] = []
    holders: dict[tuple[int, Any], list[int]] = {}
    for candidate in sorted(_without_members(_with_exact_dates(candidates)), key=_preference):
        ours = _keys(candidate)
        suspects = {at for entry in list(ours.items())[:ROWS_PROBED] for at in holders.get(entry, [])[:MOST_SUSPECTS]}
        if _is_loose(candidate):
            suspects.update(shown[:MOST_SUSPECTS])
        for at in sorted(suspects):
            if _is_copy(candidate, kept[at], ours, keys[at]):
                if not candidate.rows <= kept[at].rows and _can_stand_in(candidate, kept[at]):
                    kept[at] = kept[at].joined(candidate)
                elif candidate.column.attribute in READABLE or not ours.items().isdisjoint(keys[at].items()):
                    kept[at].absorb(candidate)
                break
        else:
            for entry in ours.items():
                holders.setdefault(entry, []).append(len(kept))
            if candidate.type == "text" and candidate.length > 8:
                shown.append(len(kept))
            kept.append(candidate)
            keys.append(ours)
    return sorted(kept, key=lambda candidate: candidate.column.slot)


def _without_members(candidates: list[Candidate]) -> list[Candidate]:
    """A link of a list of links, such as a post's first category, would pass for the whole list."""
    lists = [each for each in candidates if each.kind == "list" and each.column.tags[:1] == ("a",)][:MOST_UNIONS]

    def is_member(link: Candidate, whole: Candidate) -> bool:
        is_within = link.kind == "text" and link.column.tags == whole.column.tags and link.rows <= whole.rows
        return is_within and all(link.values[row] in whole.values[row] for row in link.first_rows)

    return [each for each in candidates if not any(is_member(each, whole) for whole in lists)]


def _with_exact_dates(candidates: Sequence[Candidate]) -> list[Candidate]:
    """An element's `datetime` or `title` is the exact form of the date that it shows as "2 days ago"."""
    elements: dict[object, list[Candidate]] = {}
    for candidate in candidates:
        if candidate.kind in ("text", "attribute"):
            elements.setdefault((candidate.column.tags, candidate.column.names), []).append(candidate)
    result = dict.fromkeys(candidates)
    for alike in elements.values():
        for exact in sorted((c for c in alike if c.kind == "attribute" and c.type == "date"), key=_preference):
            near = [c for c in alike if c in result and abs(c.column.slot - exact.column.slot) <= 4 and c is not exact]
            same = [other for other in near if _tells_a_time(other) and _is_of_element(other, exact, alike)]
            if exact in result and same:
                merged = exact
                for other in same:
                    if other.kind == "text":
                        merged = merged.joined(other)
                    del result[other]
                del result[exact]
                result[merged] = None
    return list(result)


def _is_of_element(other: Candidate, exact: Candidate, alike: list[Candidate]) -> bool:
    """A start and an end may stand in like elements. A value belongs to the nearest one's attribute."""
    rivals = (each for each in alike if each.column.attribute == exact.column.attribute)
    return min(rivals, key=lambda each: abs(each.column.slot - other.column.slot)) is exact


def _tells_a_time(candidate: Candidate) -> bool:
    """The "ago" of "2 days ago" may stand outside the element."""
    is_span = candidate.type == "number" and index("units").get(candidate.unit.lower()) == "duration"
    return candidate.type == "date" or is_span or resembles_date(candidate.first) or candidate.column.tags[0] == "time"


def _preference(candidate: Candidate) -> tuple[Any, ...]:
    column = candidate.column
    unseen = candidate.unseen and len(candidate.columns) == 1
    return unseen, -len(candidate.rows), column.attribute == "title", HEADINGS.isdisjoint(column.tags), column.slot


def _keys(candidate: Candidate) -> dict[int, Any]:
    """The first records' values, in the form in which they are compared."""
    if candidate.type in QUANTITIES:
        values = {row: item.get("value", item.get("value_text")) for row, item in candidate.items.items()}
        return {row: (value.toordinal(),) if isinstance(value, date) else value for row, value in values.items()}
    if candidate.kind == "link":
        return {row: candidate.values[row].partition("#")[0] for row in candidate.first_rows}
    prefix = candidate.format.prefix
    return {row: as_text(candidate.values[row]).removeprefix(prefix).lower() for row in candidate.first_rows}


def _is_loose(candidate: Candidate) -> bool:
    """Text for machines repeats what is shown with a few words more or less: "Photo of ..."."""
    return candidate.unseen and candidate.type == "text" and candidate.kind != "class"


def _is_copy(copy: Candidate, original: Candidate, ours: dict[int, Any], theirs: dict[int, Any]) -> bool:
    if _are_of_other_kinds(copy, original):
        return False
    if original in wholes_of(copy) or copy in wholes_of(original):
        return copy.values == original.values
    common = [row for row in ours if row in theirs]
    if not common or 2 * len(copy.rows & original.rows) < len(copy.rows):
        return False
    loose, misses = _is_loose(copy) and original.type == "text", 0
    for row in common:
        if ours[row] != theirs[row] and not (loose and _overlap(ours[row], theirs[row])):
            misses += 1
            if not copy.unseen or misses > len(common) * (1 - AGREEING):
                return False
    return copy.unseen or not _agree_by_chance(copy, original)


def _are_of_other_kinds(copy: Candidate, original: Candidate) -> bool:
    if copy.kind == "class" or copy.column.struck != original.column.struck:
        return True
    if copy.column.attribute == "datetime" == original.column.attribute and copy.first != original.first:
        return True  # They may be two times of one day.
    if copy.kind == "data" and 2 * len(copy.rows) < len(original.rows):
        return True  # The shown column may hold other things in the records that state nothing.
    if copy.type == "number" and copy.unit and original.caption and not original.unit:
        return True  # One measures, and the other counts something.
    return {copy.kind, original.kind} in ({"link", "text"}, {"link", "image"})


def _agree_by_chance(copy: Candidate, original: Candidate) -> bool:
    """Whether two shown columns that agree in the records compared are different facts all the same."""
    later = (copy.rows & original.rows).difference(copy.first_rows) if copy.type == "text" == original.type else ()
    if any(copy.values[row].lower()[-8:] != original.values[row].lower()[-8:] for row in later):
        return True
    if copy.label and original.label and copy.label != original.label:
        are_times = any(_are_other_times(copy.items[row], original.items.get(row, {})) for row in copy.items)
        if are_times or len(copy.distinct) < (6 if copy.length < 8 else 2):
            return True
    return copy.type in ("number", "boolean") and _are_other_numbers(copy, original)


def _are_other_numbers(copy: Candidate, original: Candidate) -> bool:
    """A few small numbers may well agree by chance, and different captions tell of different things."""
    digits = sum(len(f"{number:g}") for number in set(copy.numbers.values()))
    if len(copy.distinct) < 4 and digits < 3 * max(2, len(copy.distinct)):
        is_described = bool(copy.caption or copy.label or copy.unit)
        return not is_described or (copy.caption, copy.unit) != (original.caption, original.unit)
    return copy.type == "number" and bool(copy.caption and original.caption) and copy.caption != original.caption


def _are_other_times(*items: dict[str, Any]) -> bool:
    """Whether they are two times, as an event's start and end are, though of one day."""
    ours, theirs = (item.get("value") for item in items)
    return isinstance(ours, datetime) and isinstance(theirs, datetime) and ours.timetz() != theirs.timetz()


def _overlap(copy: str, shown: str) -> bool:
    shown = shown.rstrip(".… ")
    return min(len(copy), len(shown)) > 3 and (shown in copy or copy.rstrip(".… ") in shown)


def _can_stand_in(copy: Candidate, original: Candidate) -> bool:
    if copy.type != original.type or copy.format.type != original.format.type or copy.kind == "group":
        return False
    # Where a price is shown in another place, it may be a reduced one that the microdata doesn't have.
    return copy.kind == original.kind or copy.type in ("number", "date")


def with_alternatives_joined(candidates: Sequence[Candidate]) -> list[Candidate]:
    """One field for columns that never meet in a record and are evidently the same thing."""
    kept: list[Candidate] = []
    places: dict[object, list[int]] = {}
    for candidate in candidates:
        alike = places.setdefault(_likeness(candidate) if candidate.fill < 1 else candidate, [])
        at = next((at for at in alike if candidate.rows.isdisjoint(kept[at].rows)), None)
        if at is None:
            alike.append(len(kept))
            kept.append(candidate)
        else:
            kept[at] = kept[at].joined(candidate)
    return kept


def _likeness(candidate: Candidate) -> object:
    """What two columns must share to be one field: a label, a caption, or the first class of their elements."""
    column = candidate.column
    if column.kind in ("group", "class") or candidate.format.type != candidate.type:
        return candidate
    form = (column.kind, candidate.type, column.struck, column.attribute, candidate.unit)
    if candidate.label or candidate.caption:
        return (*form, candidate.label, candidate.caption)
    marks = column.names[0][:1] if column.names else ()
    return (*form, marks[0].partition("--")[0]) if marks and candidate.type != "number" else candidate


def unions(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Columns that may be one value in several places, as a price is in a sale and otherwise. The model decides."""
    partial: dict[object, list[Candidate]] = {}
    for each in sorted(candidates, key=lambda each: -len(each.rows)):
        is_plain = each.format.type == each.type and not (each.line or each.unseen or each.column.struck)
        is_text = each.type == "text" and len(each.values) > 5 and not each.constant
        if each.fill < 1 and is_plain and (is_text or each.form in ("money", "number", "date", "link", "image")):
            partial.setdefault((each.kind, each.type, each.unit), []).append(each)
    for alike in partial.values():
        for at, first in enumerate(alike[:MOST_UNIONS]):
            yield from _unions_with(first, [other for other in alike[at + 1 :] if _may_join(first, other)])


def _unions_with(first: Candidate, others: list[Candidate]) -> Iterator[Candidate]:
    others.sort(key=lambda other: (other.column.tags != first.column.tags, -len(other.rows)))
    for second in others[:MOST_UNIONS]:
        union, members = first, [first]
        for other in dict.fromkeys((second, *others)):
            if union.rows.isdisjoint(other.rows):
                union, members = union.joined(other), [*members, other]
        union.members = tuple(members)
        if union.fill > 0.9 or first.type == "money" or first.column.tags == second.column.tags:
            yield union


def _may_join(one: Candidate, other: Candidate) -> bool:
    named_apart = one.is_labelled and other.is_labelled and one.label != other.label
    if named_apart or not one.rows.isdisjoint(other.rows) or (one.type == "number" and one.caption != other.caption):
        return False
    if one.type != "text":
        return True
    is_alike = one.fill > 0.3 and (one.column.tags[:1] == other.column.tags[:1] or one.length > 25)
    return is_alike and 0.4 < one.length / other.length < 2.5 and one.form == other.form and not other.constant
