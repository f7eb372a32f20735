"""Which of a record's values stay as they are while it is listed, and which don't."""

from __future__ import annotations

import re
from functools import lru_cache

from scrapy_gi.fields.field import Field
from scrapy_gi.fields.values.date_columns import date_languages
from scrapy_gi.fields.values.relative import is_relative
from scrapy_gi.wordlists import terms

_WORD_AFTER_NUMBER = re.compile(r"\d[kKmM+]? (\w+)")


@lru_cache(maxsize=4096)
def has_moving_name(name: str) -> bool:
    """Whether the name is that of a count or a position, such as `views` or `sales_rank`."""
    return not terms("moving", "ids").isdisjoint(name.lower().split("_"))


def is_state(name: str) -> bool:
    """Whether the name is that of a state, such as `availability`."""
    return name.rstrip("_0123456789") in terms("states", "ids")


def is_age(field: Field) -> bool:
    """Whether the field has dates such as "3 days ago". A title such as "Yesterday" is none."""
    if field.name == "title" or field.type not in ("date", "text"):
        return False
    languages = date_languages(field.format) if field.type == "date" else ()
    return any(is_relative(text, languages) for text in field.samples)


def _holds_a_count(field: Field) -> bool:
    """Whether the field's own words say that it has a count in it, as in "1.2k views" or "4.5 of 5, 80 votes"."""
    if field.type == "number":
        return has_moving_name(field.format.caption.replace(" ", "_"))
    counts = [any(map(has_moving_name, _WORD_AFTER_NUMBER.findall(text))) for text in field.samples]
    return field.type == "text" and field.name != "title" and sum(counts) > len(counts) / 2


def moves_by_itself(field: Field, positions: tuple[int, ...]) -> bool:
    """Whether the field is a position, a count or an age."""
    is_position = any(slot in positions for slot in field.slots)
    return is_position or has_moving_name(field.name) or _holds_a_count(field) or is_age(field)


def lasts(field: Field, positions: tuple[int, ...]) -> bool:
    """Whether the field says what the record is, as opposed to its price, its state or where it stands."""
    is_changing = is_state(field.name) or moves_by_itself(field, positions)
    return field.type in ("text", "list", "number", "date") and not is_changing
