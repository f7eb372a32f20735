"""Which of a record's values stay as they are while it is listed, and which don't."""

from __future__ import annotations

from functools import lru_cache

from scrapy_gi.fields.field import Field
from scrapy_gi.fields.values.types import resembles_date
from scrapy_gi.wordlists import mentions, terms


def is_age(text: str) -> bool:
    """Whether the text is a date that depends on when it is read, such as "3 days ago"."""
    return resembles_date(text) and mentions(text, "relative")


@lru_cache(maxsize=4096)
def has_moving_name(name: str) -> bool:
    """Whether the name is that of a count or a position, such as `views` or `sales_rank`."""
    return not terms("moving", "ids").isdisjoint(name.lower().split("_"))


def moves_by_itself(field: Field, positions: tuple[int, ...]) -> bool:
    """Whether the field is a position, a count or an age."""
    is_count = field.type == "number" and has_moving_name(field.format.caption.replace(" ", "_"))
    if is_count or has_moving_name(field.name) or any(slot in positions for slot in field.slots):
        return True
    # A title such as "Yesterday" is no age.
    return field.name != "title" and any(map(is_age, field.samples))


def lasts(field: Field, positions: tuple[int, ...]) -> bool:
    """Whether the field says what the record is, as opposed to its price, its state or where it stands."""
    is_state = field.name.rstrip("_0123456789") in terms("states", "ids")
    return field.type in ("text", "list", "number", "date") and not is_state and not moves_by_itself(field, positions)
