"""Giving one fact one name across a site's templates."""

from collections.abc import Sequence
from dataclasses import replace

from scrapy_gi.fields import Field
from scrapy_gi.fields.meaning.likeness import successors
from scrapy_gi.fields.meaning.matching import name_fit
from scrapy_gi.wrapper.continuity import remember
from scrapy_gi.wrapper.renaming import with_references, with_renamed_keys
from scrapy_gi.wrapper.wrapper import Wrapper

_SAME_MEANING = 0.5
#: Shorter values, such as "Yes" and "12", are shared by chance.
_LEAST_TELLING_VALUE = 4


def share_names(known: Sequence[Field], wrapper: Wrapper) -> Wrapper:
    """A newly learned wrapper, with the names that the site's other templates have for the same facts."""
    ours, theirs = {name for field in wrapper.fields for name in field.outputs}, {field.name for field in known}
    pairs = [(known[old], wrapper.fields[new]) for old, new in successors(known, wrapper.fields).items()]
    names = {
        new.name: old.name
        for old, new in pairs
        if old.name not in ours and new.name not in theirs and _is_same(old, new)
    }
    if not names:
        return wrapper
    fields = with_references([replace(each, name=names.get(each.name, each.name)) for each in wrapper.fields], names)
    identity = with_renamed_keys(wrapper.identity, names)
    # The notes start afresh, or the new names would count as the user's edits.
    return remember(replace(wrapper, fields=fields, identity=identity, notes={}))


def _is_same(old: Field, new: Field) -> bool:
    """Two templates may well have different facts, so it isn't enough that their values look alike."""
    if old.type != new.type:
        return False
    shared = set(old.samples) & set(new.samples) if old.type == "text" else ()
    is_named_alike = max(name_fit(old.name, new), name_fit(new.name, old)) >= _SAME_MEANING
    return is_named_alike or any(len(value) >= _LEAST_TELLING_VALUE for value in shared)
