"""How well something on a page fits a value of an example."""

import re
from typing import Any
from urllib.parse import unquote

from scrapy_gi.documents.urls import Base
from scrapy_gi.fields import read
from scrapy_gi.fields.meaning.candidate import as_text
from scrapy_gi.wrapper.hints.examples import Value, comparable, dates_in, numbers_in

#: It is the value, in another form; it is the very same text.
SAME, VERBATIM = 1, 2

_ELLIPSES = ("...", "…")
_SHORTEST_STUMP = 12
_LABEL = re.compile(r"[^\d:：]{1,40}[:：](?!//)")
_LONGEST_QUANTITY = 60


def fit(value: Value, raw: Any, base: Base, months: tuple[str, ...] = ()) -> int:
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
    if "://" in text[:8] and " " not in text[:30]:
        return SAME if _address(text) in (_address(value.text), _address(base.absolute(value.text) or "")) else 0
    if isinstance(value.given, bool):
        return SAME if read("boolean", text) is value.given else 0
    if _is_stump(text, key, value.key) or _is_stump(value.text, value.key, key):
        return SAME
    if (label := _LABEL.match(text)) and comparable(text[label.end() :]) == value.key:
        return SAME
    if len(text) <= _LONGEST_QUANTITY:
        if value.dates and not value.dates.isdisjoint(dates_in(text, months)):
            return SAME
        if value.numbers and not value.numbers.isdisjoint(numbers_in(text)) and not dates_in(text, months):
            return SAME
    return 0


def _address(url: str) -> str:
    return unquote(url).rpartition("://")[2].removeprefix("www.").rstrip("/")


def _is_stump(text: str, key: str, whole: str) -> bool:
    return text.endswith(_ELLIPSES) and len(key) >= _SHORTEST_STUMP and whole.startswith(key)
