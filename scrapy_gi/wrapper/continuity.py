"""Keeping a template's names, types and the user's edits when it is learned again.

A wrapper's notes record every field that it has had. Comparing them with its present fields shows what the user has
renamed, retyped or dropped. Comparing them with a new wrapper's fields shows which of those are the same fields.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import msgspec

from scrapy_gi.fields import Field, Identity
from scrapy_gi.fields.meaning.likeness import successors
from scrapy_gi.fields.meaning.matching import converted_share
from scrapy_gi.wrapper.grafting import with_field_of
from scrapy_gi.wrapper.renaming import with_free_name, with_references, with_renamed_keys

if TYPE_CHECKING:
    from scrapy_gi.wrapper.wrapper import Wrapper

#: The note that holds the scope of a list which the user chose in place of the learned one.
CHOSEN_SCOPE = "chosen_scope"
_NOTE = "learned"
_EDITABLE = ("name", "type", "format", "parts")
#: How many fields that are no longer on the pages are remembered, in case they return.
_MOST_ABSENT = 50


@dataclass(frozen=True)
class _Memory:
    learned: Field  # This is the field as the inducer gave it.
    kept: Field  # This is the field with the user's edits.
    state: Literal["present", "absent"] = "present"
    dropped: bool = False
    #: Which of its attributes the user has set. "slots" says that they added it, and "place" that they moved it.
    edits: tuple[str, ...] = ()


def remember(wrapper: Wrapper) -> Wrapper:
    """The wrapper with an up-to-date note of its fields, against which later edits show."""
    recalled = _recall(wrapper)
    memories = _with_edits(recalled, wrapper.fields)
    names = {was.kept.name: now.kept.name for was in recalled for now in memories if was.learned is now.learned}
    return _noted(replace(wrapper, identity=with_renamed_keys(wrapper.identity, names)), memories)


def is_edited(wrapper: Wrapper) -> bool:
    """Whether the user has renamed, retyped or dropped one of its fields."""
    return any(memory.edits or memory.dropped for memory in _with_edits(_recall(wrapper), wrapper.fields))


def marked_as_edited(wrapper: Wrapper, edit: Literal["name", "slots", "place"], name: str) -> Wrapper:
    """Notes a choice that the field itself doesn't show: that the user confirmed its name, added it or moved it."""
    memories = _with_edits(_recall(wrapper), wrapper.fields)
    place = [field.name for field in wrapper.fields].index(name)
    memories[place] = replace(memories[place], edits=tuple(dict.fromkeys([*memories[place].edits, edit])))
    return _noted(wrapper, memories)


def dropped_fields(wrapper: Wrapper) -> list[tuple[Field | None, Field]]:
    """The fields that the user has dropped and can have back, and likewise the parts, each with its group."""
    ids = {each.id for slot in wrapper.plan.slots for each in (slot, *slot.parts)}
    dropped: list[tuple[Field | None, Field]] = []
    for memory in _with_edits(_recall(wrapper), wrapper.fields):
        if memory.state == "present" and memory.dropped:
            dropped.append((None, replace(memory.kept, samples=memory.learned.samples)))
        elif memory.state == "present":
            dropped += [(memory.kept, part.kept) for part in _memories_of_parts(memory) if part.dropped]
    return [(group, field) for group, field in dropped if ids.issuperset(field.slots)]


def carry_over(old: Wrapper, new: Wrapper, *, edits_only: bool = False) -> Wrapper:
    """`new` under the names, types and user edits of `old`. Fields that only `new` has come last.

    With `edits_only`, whatever the user didn't change is as `new` has it.
    """
    old = remember(old)
    recalled = _recall(old)
    for memory in recalled:
        # The inducer doesn't offer what the user added, and some other new field must not be taken for it.
        if "slots" in memory.edits and memory.state == "present":
            new = with_field_of(old, memory.learned, new)
    memories = (_edits_on if edits_only else _succeed)(recalled, new.fields)
    names = {memory.learned.name: memory.kept.name for memory in memories if memory.state == "present"}
    fields = with_references(_exported(memories), names)
    identity = _same_ids(old, with_renamed_keys(new.identity, names), fields)
    return _noted(replace(new, fields=fields, identity=identity, notes={**old.notes, **new.notes}), memories)


def _same_ids(old: Wrapper, identity: Identity, fields: Sequence[Field]) -> Identity:
    """The old way of making `record_id` wherever the new pages allow it, or a database would double its records."""
    was, slots = old.identity, {field.name: field.slots[0] for field in fields}
    source = next((field.name for field in old.fields if was.slot in field.slots), None)
    if was.keys and slots.keys() >= set(was.keys):
        identity = replace(identity, keys=was.keys)
    if source in slots:
        identity = replace(identity, source=was.source, slot=slots[source])
    elif old.fields and was.slot is None and identity.keys == was.keys:
        identity = replace(identity, source=was.source, slot=None)
    return replace(
        identity,
        volatile=tuple(dict.fromkeys(was.volatile + identity.volatile)),
        needed=was.needed or identity.needed,
        shared=tuple(dict.fromkeys(was.shared + identity.shared)),
    )


def _exported(memories: list[_Memory]) -> tuple[Field, ...]:
    return tuple(memory.kept for memory in memories if memory.state == "present" and not memory.dropped)


def _noted(wrapper: Wrapper, memories: list[_Memory]) -> Wrapper:
    # As strings, so that someone who edits the file finds each field in one place.
    brief = (replace(memory, kept=replace(memory.kept, samples=())) for memory in memories)
    return replace(wrapper, notes={**wrapper.notes, _NOTE: [msgspec.json.encode(each).decode() for each in brief]})


def _recall(wrapper: Wrapper) -> list[_Memory]:
    try:
        return [msgspec.json.decode(text, type=_Memory) for text in wrapper.notes.get(_NOTE, ())]
    except (TypeError, ValueError, msgspec.MsgspecError):
        return []  # The note was damaged in editing. The fields themselves still carry over.


def _with_edits(memories: list[_Memory], fields: Sequence[Field]) -> list[_Memory]:
    """The memories brought up to date with the fields as they now stand, and in their order."""
    unclaimed = [memory for memory in memories if memory.state == "present"]
    current: dict[int, _Memory] = {}
    # Several fields may share a slot, so the untouched ones claim their memories first.
    for same in (("slots", "name"), ("slots", "format"), ("slots",)):
        for place, field in enumerate(fields):
            found = (m for m in unclaimed if all(getattr(m.kept, key) == getattr(field, key) for key in same))
            if place not in current and (memory := next(found, None)):
                unclaimed.remove(memory)
                changed = (key for key in _EDITABLE if getattr(field, key) != getattr(memory.kept, key))
                current[place] = _Memory(memory.learned, field, edits=tuple(dict.fromkeys([*memory.edits, *changed])))
    edited = [current.get(place, _Memory(field, field)) for place, field in enumerate(fields)]
    edited += [replace(memory, dropped=True) for memory in unclaimed]
    names = {field.name for field in fields}
    return edited + [m for m in memories if m.state == "absent" and (m.dropped or m.kept.name not in names)]


def _succeed(memories: list[_Memory], fields: Sequence[Field]) -> list[_Memory]:
    pairs = _pairs(memories, fields)
    result = [
        _continued(memory, fields[pairs[i]]) if i in pairs else replace(memory, state="absent")
        for i, memory in enumerate(memories)
    ]
    forgotten = [memory for memory in result if memory.state == "absent" and not memory.dropped][_MOST_ABSENT:]
    return _joined([memory for memory in result if memory not in forgotten], fields, pairs.values())


def _edits_on(memories: list[_Memory], fields: Sequence[Field]) -> list[_Memory]:
    pairs = _pairs(memories, fields)
    edited = {j: memories[i] for i, j in pairs.items() if memories[i].edits or memories[i].dropped}
    result = []
    for j, memory in edited.items():
        learned = {key: getattr(fields[j], key) for key in _EDITABLE if key not in memory.edits}
        result.append(_continued(replace(memory, kept=replace(memory.kept, **learned)), fields[j]))
    is_arranged = any("place" in memory.edits for memory in memories)
    places = {j: i for i, j in pairs.items()} if is_arranged else {}
    order = [fields[j] for j in sorted(range(len(fields)), key=lambda j: places.get(j, len(memories)))]
    return sorted(_joined(result, fields, edited), key=lambda memory: order.index(memory.learned))


def _joined(memories: list[_Memory], fields: Sequence[Field], paired: Collection[int]) -> list[_Memory]:
    """The memories, and one more for each field that isn't paired with any."""
    result = list(memories)
    for number, field in enumerate(fields):
        if number not in paired:
            # A name that once meant something else is never given to a new field.
            result.append(_Memory(field, with_free_name(field, (each.kept for each in result if not each.dropped))))
    return result


def _pairs(memories: list[_Memory], fields: Sequence[Field]) -> dict[int, int]:
    return successors([memory.learned for memory in memories], fields)


def _continued(memory: _Memory, field: Field) -> _Memory:
    """The memory, with `field` as the successor of the one it recalls."""
    old = memory.kept
    kept = replace(field, name=old.name, type=old.type)
    if "name" in memory.edits:
        kept = replace(kept, confidence=1.0, evidence=("you chose it",))
    if old.type in ("money", "number", "date") and old.format.type == old.type:
        # Earlier pages may have settled what these leave open, such as the order of day and month.
        choices = [kept, replace(kept, format=old.format)]
        kept = max(
            reversed(choices) if "format" in memory.edits or field.type != old.type else choices, key=converted_share
        )
        kept = replace(kept, format=replace(kept.format, own_currency=old.format.own_currency))
    if old.type == field.type == "group":
        kept = replace(kept, parts=_exported(_succeed(_memories_of_parts(memory), field.parts)))
    return replace(memory, learned=field, kept=kept, state="present")


def _memories_of_parts(memory: _Memory) -> list[_Memory]:
    return _with_edits([_Memory(part, part) for part in memory.learned.parts], memory.kept.parts)
