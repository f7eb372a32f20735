"""Which of a record's values stay as they are while it is listed, and which don't."""

from __future__ import annotations

import re
from functools import lru_cache

from scrapy_gi.fields.field import Field
from scrapy_gi.fields.values.date_columns import date_languages
from scrapy_gi.fields.values.relative import is_relative
from scrapy_gi.wordlists import terms

_COUNT_OF = re.compile(r"(?:.*[ _.-])?([a-z]+?)s?[ _-]?count", re.IGNORECASE)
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


def _is_count(field: Field) -> bool:
    """Whether the field's name, label or own words say that it is a count or a rank: `viewCount`, "1.2k views"."""
    if field.type == "number":
        counted = (f"{found[1]}s" for label in field.labels[:1] if (found := _COUNT_OF.fullmatch(label)))
        return any(map(has_moving_name, (field.name, field.format.caption.replace(" ", "_"), *counted)))
    if field.type != "text" or field.name == "title":
        return False
    # A column of words may be called "position" or "comments" too.
    is_named = has_moving_name(field.name)
    counts = [
        (is_named and text.lstrip("#")[:1].isdigit()) or any(map(has_moving_name, _WORD_AFTER_NUMBER.findall(text)))
        for text in field.samples
    ]
    return sum(counts) > len(counts) / 2


def moves_by_itself(field: Field, positions: tuple[int, ...]) -> bool:
    """Whether the field is a position, a count or an age."""
    return any(slot in positions for slot in field.slots) or _is_count(field) or is_age(field)


def lasts(field: Field, positions: tuple[int, ...]) -> bool:
    """Whether the field says what the record is, as opposed to its price, its state or where it stands."""
    is_changing = is_state(field.name) or moves_by_itself(field, positions)
    return field.type in ("text", "list", "number", "date") and not is_changing
