"""Reading the wrapper files of format 1, which held a plan in place of the grammar that it is compiled from."""

from typing import Any

import msgspec

from scrapy_gi.extraction.likelihood import fit_shapes


def migrated(content: dict[str, Any]) -> dict[str, Any]:
    """The file's content in format 2. Each slot becomes a value of the record, and keeps its own path."""
    plan = msgspec.convert(content.get("plan", {}), dict[str, Any])
    samples = {
        field["slots"][0]: field.get("samples", ())
        for field in content.get("fields", ())
        if field["type"] == "text" and field["slots"]
    }
    values = [
        {
            "slot": _slot(slot),
            # The core slots were those by which a match was judged to be a record.
            "variety": float(slot["id"] in plan.get("core", ())),
            # Each sample stands for many values, and a trait that is seen only once would be left out.
            "shapes": [pair for pair in fit_shapes(2 * list(samples.get(slot["id"], ()))) if _is_coarse(pair[0])],
        }
        for slot in plan.get("slots", ())
    ]
    grammar = {**plan, "record": {"values": values}, "listed_rules": content.get("productions", {})}
    return {**content, "productions": grammar}


def _is_coarse(trait: str) -> bool:
    """A few samples show a column's shape and length, but not its words."""
    return trait.startswith(("shape ", "length "))


def _slot(slot: dict[str, Any]) -> dict[str, Any]:
    slot = {
        **slot,
        "path": [_with_places(step, "shapes") for step in slot["path"]],
        "parts": list(map(_slot, slot.get("parts", ()))),
    }
    return _with_places(slot, "constants") if slot["reader"] == "run" else slot


def _with_places(way: dict[str, Any], member: str) -> dict[str, Any]:
    """Format 1 listed the names of the shapes that each place in a row had, as in "number words"."""
    row = [names.split() for names in way.get(member, ())]
    if not row:
        return way
    places = [(1.0, [(f"shape {name}", 1 / len(names)) for name in names]) for names in row]
    return {**way, member: (), "places": places, "index": way.get("index", 0) % len(row)}
