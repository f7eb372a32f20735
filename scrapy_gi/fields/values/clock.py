"""Reading the time of day that stands beside a date."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import UTC, time, timedelta, timezone
from typing import NamedTuple

from scrapy_gi.fields.values.date_words import DateWords
from scrapy_gi.wordlists import longest_at_end, longest_at_start, phrase, terms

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
_FIRST_WORD = re.compile(r"[^\W\d][^\s\d.,:;|()]*\.?")
_LAST_WORD = re.compile(rf"{_FIRST_WORD.pattern}$")
_ZONE_NAME = re.compile(r"[A-Z]{1,4}[TZK]\.?")
_LONGEST_PERIOD = 24


class Clock(NamedTuple):
    #: Reads the time from any text that differs from this one only in its digits. Raises ValueError if it has none.
    read: Callable[[str], time]
    #: The text without the time.
    rest: str


def find_clock(text: str, known: DateWords) -> Clock | None:
    if not (found := _TIME.search(text)) or _HOURS.search(text):
        return None
    before, after = text[: found.start()].removesuffix("T"), text[found.end() :]
    if found["half"]:
        return Clock(_clock_reader(found, (0, 12) if found["half"] in "aA" else (12, 24), False), f"{before} {after}")
    following, is_unknown_after = _period_after(after, known)
    preceding, is_unknown_before = _period_before(before, known)
    name = following or preceding
    if following:
        after = after.replace(following, " ", 1)
    elif preceding:
        before = " ".join(before.rsplit(preceding, 1))
    # A word next to 8:10 that we don't know may say that it is in the evening.
    in_doubt = not name and (is_unknown_after or is_unknown_before)
    return Clock(_clock_reader(found, known.periods.get(name.lower()), in_doubt), f"{before} {after}")


def _period_after(text: str, known: DateWords) -> tuple[str, bool]:
    """The day period that follows a time, past words such as "Uhr", and whether an unknown word comes first."""
    while not (name := longest_at_start(text := text.lstrip(" "), known.periods, _LONGEST_PERIOD)):
        word = _FIRST_WORD.match(text)
        if not word or phrase(word[0]) not in known.familiar:
            return "", bool(word and _is_unknown(word[0]) and not _ZONE_NAME.fullmatch(word[0]))
        text = text[word.end() :]
    return name, False


def _period_before(text: str, known: DateWords) -> tuple[str, bool]:
    while not (name := longest_at_end(text := text.rstrip(" "), known.periods, _LONGEST_PERIOD)):
        word = _LAST_WORD.search(text)
        if not word or phrase(word[0]) not in known.familiar:
            return "", bool(word and _is_unknown(word[0]))
        text = text[: word.start()]
    return name, False


def _is_unknown(word: str) -> bool:
    return phrase(word) not in terms("lead-ins", "wordings")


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
