"""How well something on a page fits a value of an example."""

import re
from typing import Any
from urllib.parse import unquote

from scrapy_gi.documents.urls import Base
from scrapy_gi.fields import read
from scrapy_gi.fields.meaning.candidate import as_text
from scrapy_gi.wrapper.hints.examples import Value, comparable, dates_in, numbers_in

#: The grades of a fit: the same value in another form, and the very same text.
SAME, VERBATIM = 1, 2

_ELLIPSES = ("...", "…")
_SHORTEST_CUT = 12
_LABEL = re.compile(r"[^\d:：]{1,40}[:：](?!//)")
_LONGEST_QUANTITY = 60


def fit(value: Value, raw: Any, base: Base, languages: tuple[str, ...] = ()) -> int:
    """VERBATIM, SAME or 0. `raw` is what a slot read: a text, or a list."""
    if not raw:
        return 0
    text = as_text(raw)
    key = comparable(text)
    if not isinstance(raw, str):
        if key != value.key or not (value.members or len(raw) > 1):
            return 0
        return SAME if not value.members and value.text == " ".join(map(as_text, raw)) else VERBATIM
    if key == value.key and key:
        return SAME if value.members else VERBATIM
    return SAME if _is_other_form(value, text, key, base, languages) else 0


def _is_other_form(value: Value, text: str, key: str, base: Base, languages: tuple[str, ...]) -> bool:
    if "://" in text[:8] and " " not in text[:30]:
        return _address(text) in (_address(value.text), _address(base.absolute(value.text) or ""))
    if isinstance(value.given, bool):
        return read("boolean", text) is value.given
    if _is_cut_short(text, key, value.key) or _is_cut_short(value.text, value.key, key):
        return True
    if (label := _LABEL.match(text)) and comparable(text[label.end() :]) == value.key:
        return True
    return len(text) <= _LONGEST_QUANTITY and _is_same_quantity(value, text, languages)


def _is_same_quantity(value: Value, text: str, languages: tuple[str, ...]) -> bool:
    if value.dates and not value.dates.isdisjoint(dates_in(text, languages)):
        return True
    return bool(value.numbers) and not value.numbers.isdisjoint(numbers_in(text)) and not dates_in(text, languages)


def _address(url: str) -> str:
    return unquote(url).rpartition("://")[2].removeprefix("www.").rstrip("/")


def _is_cut_short(text: str, key: str, whole: str) -> bool:
    return text.endswith(_ELLIPSES) and len(key) >= _SHORTEST_CUT and whole.startswith(key)
