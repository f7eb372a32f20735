"""Each value once: a whole or its parts, one of several copies, and one field for a value that has two places."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from scrapy_gi.fields.candidate import HEADINGS, OWN, ROWS_COMPARED, Candidate, as_text

#: The share of their common records in which two columns must agree to be copies.
AGREEING = 0.9
#: Markup that stresses words in running text.
STRESS = frozenset({"b", "strong", "em", "i", "mark", "u", "sup", "sub", "wbr"})
QUANTITIES = ("money", "number", "date")

_NOT_WORDS = re.compile(r"[\W_]+")


def wholes_or_parts(everything: Sequence[Candidate], kept: Sequence[Candidate]) -> list[Candidate]:
    """Of each text that is also given in parts, the one or the others."""
    by_slot = {candidate.column.slot: candidate for candidate in everything}
    parts: dict[Candidate, list[Candidate]] = {}
    for candidate in kept:
        if (whole := by_slot.get(-1 if candidate.column.whole is None else candidate.column.whole)) is not None:
            parts.setdefault(whole, []).append(candidate)
    dropped: set[Candidate] = set()

    def drop_within(whole: Candidate, into: Candidate) -> None:
        for part in parts.get(whole, ()):
            dropped.add(part)
            if len(parts[whole]) == 1 or into.type in QUANTITIES:
                into.copies.append(part.column)
                into.label = into.label or part.label
            drop_within(part, into)

    for whole in sorted(parts, key=lambda whole: len(whole.column.tags)):
        if whole in dropped:
            continue
        if whole in kept and _is_one_value(whole, parts[whole]):
            drop_within(whole, whole)
        else:
            dropped.add(whole)
    for candidate in kept:
        if candidate.copies:
            vars(candidate).pop("hints", None)
    return [candidate for candidate in kept if candidate not in dropped]


def _is_one_value(whole: Candidate, parts: list[Candidate]) -> bool:
    varying = [part for part in parts if not part.constant]
    if any(part.column.struck for part in parts) and not all(part.column.struck for part in varying):
        return False
    if whole.type in QUANTITIES:
        exact = sum("value" in item and "value_text" not in item for item in whole.items)
        typed = [part for part in varying if part.type in QUANTITIES]
        if (len(typed) < 2 and len(varying) < 2) or 2 * exact >= sum(map(bool, whole.items)):
            return True
    if len(varying) < 2:
        return (
            not varying
            or varying[0].rows != whole.rows
            or (varying[0].type == "text" and len(parts) > 1 and not varying[0].label and _in_one_link(whole, parts))
        )
    if any(part.type in ("money", "date") or part.label for part in varying):
        return False
    if whole.hint("address", "location") >= OWN or whole.column.tags[:1] == ("address",):
        return True
    depth = len(whole.column.tags)
    marked = [part for part in parts if len(part.column.tags) > depth]
    if all(part.column.tags[0] in STRESS and part.fill < whole.fill for part in marked):
        return True
    return (_in_one_link(whole, parts) and all(part.type == "text" for part in varying)) or (
        whole.length > 150 and all(part.column.tags[0] in STRESS for part in marked)
    )


def _in_one_link(whole: Candidate, parts: list[Candidate]) -> bool:
    """Whether the parts make up a heading, or the text of one link."""
    tags = whole.column.tags
    return ("a" in tags[:-1][:2] or not HEADINGS.isdisjoint(tags[:2])) and len(
        {part.column.link for part in parts}
    ) == 1


def without_copies(candidates: Sequence[Candidate]) -> list[Candidate]:
    """One of each set of columns that hold the same values: the fullest visible one."""
    kept: list[Candidate] = []
    keys: dict[Candidate, list[Any]] = {}
    for candidate in sorted(candidates, key=_preference):
        keys[candidate] = _keys(candidate)
        for at, original in enumerate(kept):
            if _is_copy(candidate, original, keys[candidate], keys[original]):
                if (
                    candidate.type == "date" == original.type
                    and candidate.kind != "text"
                    and candidate.rows >= original.rows
                    and any("value_text" in item for item in original.items)
                ):
                    kept[at] = candidate.joined(original)
                elif not candidate.rows <= original.rows and (
                    candidate.kind == original.kind or candidate.type == original.type in QUANTITIES
                ):
                    kept[at] = original.joined(candidate)
                else:
                    original.copies += candidate.columns
                    original.label = original.label or candidate.label
                    vars(original).pop("hints", None)
                    break
                keys[kept[at]] = _keys(kept[at])
                break
        else:
            kept.append(candidate)
    return sorted(kept, key=lambda candidate: candidate.column.slot)


def _preference(candidate: Candidate) -> tuple[Any, ...]:
    column = candidate.column
    return (
        column.kind in ("attribute", "data", "class"),
        column.hidden,
        -len(candidate.rows),
        HEADINGS.isdisjoint(column.tags),
    )


def _keys(candidate: Candidate) -> list[Any]:
    """The first values, in the form in which they are compared."""
    if candidate.type in QUANTITIES:
        values = [item.get("value") or item.get("value_text", item.get("value")) for item in candidate.items]
        return [value.toordinal() + 0.25 if isinstance(value, date) else value for value in values]
    values = candidate.values[:ROWS_COMPARED]
    if candidate.type == "url":
        return [value and value.partition("#")[0] for value in values]
    return [
        value and (value if type(value) is str else as_text(value)).removeprefix(candidate.format.prefix).lower()
        for value in values
    ]


def _is_copy(copy: Candidate, original: Candidate, ours: list[Any], theirs: list[Any]) -> bool:
    if (copy.kind == "link") != (original.kind == "link") and "text" in (copy.kind, original.kind):
        return False
    if copy.kind == "class" or (copy.column.struck != original.column.struck):
        return False
    # Text for machines repeats what is shown with a few words more or less: "Photo of ...".
    loose = (
        (copy.kind in ("attribute", "data") or copy.column.hidden) and copy.type == "text" and original.type != "url"
    )
    both = misses = 0
    for row, (mine, other) in enumerate(zip(ours, theirs, strict=True)):
        if mine is None or other is None:
            continue
        both += 1
        if mine != other and not (loose and _overlap(mine, as_text(original.values[row]).lower(), original)):
            misses += 1
            if misses > 2 + both * (1 - AGREEING):
                return False
    exact = copy.kind == "text" and not copy.column.hidden
    if not both or misses > (0 if exact else both * (1 - AGREEING)) or 2 * both < sum(key is not None for key in ours):
        return False
    # Two counts can agree by chance, as can a flat's bedrooms and bathrooms.
    by_chance = copy.type in ("number", "boolean") and len(copy.distinct) < 4
    alike = (
        copy.caption == original.caption
        and copy.label == original.label
        and copy.column.names[:1] == original.column.names[:1]
    )
    if exact and copy.label and original.label and copy.label != original.label:
        return False
    return not by_chance or not exact or (alike and bool(copy.caption or copy.label))


def _overlap(copy: str, shown: str, original: Candidate) -> bool:
    if original.variety < 0.5 or original.length < 8:
        return copy == shown
    shown = shown.rstrip(".… ")
    return shown in copy or (copy in shown and len(copy) > 3)


def with_alternatives_joined(candidates: Sequence[Candidate]) -> list[Candidate]:
    """One field for columns that never meet in a record and are evidently the same thing."""
    kept: list[Candidate] = []
    for candidate in candidates:
        for at, other in enumerate(kept):
            if candidate.rows.isdisjoint(other.rows) and _are_alike(candidate, other):
                kept[at] = other.joined(candidate)
                break
        else:
            kept.append(candidate)
    return kept


def _are_alike(one: Candidate, other: Candidate) -> bool:
    if (one.kind, one.type, one.column.struck) != (other.kind, other.type, other.column.struck) or one.kind in (
        "group",
        "class",
    ):
        return False
    if one.label or other.label or one.caption or other.caption:
        return (one.label, one.caption) == (other.label, other.caption)
    ours, theirs = one.column, other.column
    if ours.attribute != theirs.attribute or one.format.units != other.format.units:
        return False
    return (
        bool(ours.names and ours.names[0])
        and (ours.tags[:1], ours.names[:1]) == (theirs.tags[:1], theirs.names[:1])
        and one.type != "number"
    )
