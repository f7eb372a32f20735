"""Reading the time of day that stands beside a date."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import UTC, time, timedelta, timezone
from typing import NamedTuple

from scrapy_gi.fields.values.date_words import DateWords
from scrapy_gi.wordlists import longest_at_end, longest_at_start, terms, words

#: Fills the place of a date that has been read, so that the time beside it keeps its position in the text.
BLANK = "\t"

#: In "7-9pm" and "11:30 - 1:00 pm", the half of the day is only written for the end.
_HOURS = re.compile(r"(?<![\d:])\d\d?(?:[:.]\d\d)? ?(?:[-–—]|to) ?\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b", re.IGNORECASE)
_TIME = re.compile(
    r"(?<![\d:.])(?P<hour>\d\d?)"
    r"(?:(?:[:：h]|[時时시点點] ?|\.(?=\d\d ?(?:[ap]\.?m|uhr)\b))(?P<minute>\d\d)[分분]?"
    r"(?::(?P<second>\d\d)(?:\.\d+)?)?|(?= ?[ap]\.?m\b))(?!\d)"
    r"(?: ?(?P<half>[ap])(?:\.? ?m\b\.?|(?<=\d[ap])\b))?(?: ?(?P<utc>Z|UTC|GMT)\b)?"
    r"(?:(?P<offset> ?(?:(?<=:\d\d:\d\d)|(?<=\.\d{3})|(?<= ))-\d\d(?=:?\d\d)| ?\+\d\d(?=:?\d\d)|(?<=[CT])[-+]\d\d?)"
    r"(?::?(?P<offset_minutes>\d\d))?(?!\d| ?[ap]m))?",
    re.IGNORECASE,
)
_WORD_BEFORE = re.compile(r"[^\W\d]+\.? ?$")
_WORD_AFTER = re.compile(r" ?[^\W\d]+")
_ZONE_NAME = re.compile(r" ?[A-Z]{1,4}[TZK]")


class Clock(NamedTuple):
    #: Reads the time from any text that differs from this one only in its digits. Raises ValueError if it has none.
    read: Callable[[str], time]
    #: The text without the time.
    rest: str


def find_clock(text: str, known: DateWords) -> Clock | None:
    if not (found := _TIME.search(text)) or _HOURS.search(text):
        return None
    before, after = text[: found.start()].removesuffix("T").rstrip(" "), text[found.end() :].lstrip(" ")
    period = None
    if found["half"]:
        period = (0, 12) if found["half"] in "aA" else (12, 24)
    elif name := longest_at_start(after, known.periods, 24):
        period, after = known.periods[name.lower()], after.removeprefix(name)
    elif (name := longest_at_end(before, known.periods, 24)) and name.lower() not in known.familiar:
        period, before = known.periods[name.lower()], before.removesuffix(name)
    in_doubt = period is None and _has_unknown_neighbour(before, after, known)
    return Clock(_clock_reader(found, period, in_doubt), f"{before} {after}")


def _has_unknown_neighbour(before: str, after: str, known: DateWords) -> bool:
    """A word next to 8:10 that we don't know may say that it is in the evening."""
    first, second = _WORD_BEFORE.search(before), _WORD_AFTER.match(after)
    neighbours = f"{first[0] if first else ''} {second[0] if second and not _ZONE_NAME.fullmatch(second[0]) else ''}"
    return not (known.familiar | terms("lead-ins", "wordings")).issuperset(words(neighbours))


def _clock_reader(found: re.Match[str], period: tuple[int, int] | None, in_doubt: bool) -> Callable[[str], time]:
    hours, minutes, seconds, offset, offset_minutes = (
        slice(*found.span(group)) for group in ("hour", "minute", "second", "offset", "offset_minutes")
    )
    utc = UTC if found["utc"] else None
    meant = [hour if period is None else _hour_in(period, hour) for hour in range(13)]

    def read(text: str) -> time:
        hour, zone = int(text[hours]), utc
        if hour <= 12:
            if in_doubt:
                raise ValueError("the half of the day is not known")
            hour = meant[hour]
        if shift := text[offset].lstrip():
            zone = timezone(timedelta(hours=int(shift), minutes=int(shift[0] + (text[offset_minutes] or "0"))))
        return time(hour, int(text[minutes] or 0), int(text[seconds] or 0), 0, zone)

    return read


def _hour_in(period: tuple[int, int], hour: int) -> int:
    """Of the two hours that a clock face shows alike, the one that is nearer to the middle of the period."""
    start, end = period
    middle = start + (end - start) % 24 / 2
    return min((hour % 12, hour % 12 + 12), key=lambda each: abs((each + 0.5 - middle + 12) % 24 - 12))
