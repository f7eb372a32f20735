"""Dates that depend on when the page was read: "3 days ago", "yesterday 14:30", "29 Aug"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from scrapy_gi.fields.values.clock import BLANK, find_clock
from scrapy_gi.fields.values.date_words import TOKEN, DateWords, date_words
from scrapy_gi.fields.values.dates import DAY, MONTH, plain_digits
from scrapy_gi.fields.values.numbers import DIGIT
from scrapy_gi.wordlists import mentions, phrase, terms, words

#: A longer text is a sentence that only mentions a day.
LONGEST_RELATIVE = 48
#: The most tokens in one of CLDR's phrases, and the most unknown words that may stand beside one.
_LONGEST_PHRASE, _MOST_OTHER_WORDS = 9, 3
_SECONDS_A_DAY = 86400

_WITHOUT_YEAR = (
    re.compile(rf"(?<![\d:.]){DAY} ?(?:de |of )?{MONTH}"),
    re.compile(rf"(?<!\w){MONTH} {DAY}(?![\d:])"),
    re.compile(r"(?<![\d年년])(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号]"),
    re.compile(r"(?<![\d:.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?! ?\d{4}|\d)"),
)
_MONTH_FIRST = re.compile(r"^(?P<month>[01]\d)-(?P<day>[0-3]\d)(?![\d-])")


class Relative(NamedTuple):
    """Either a distance from the page's time, or a month and a day."""

    seconds: int = 0
    month: int = 0
    day: int = 0
    weekday: int | None = None
    clock: time | None = None
    #: The words that are no part of the date: "posted".
    beside: str = ""

    def resolve(self, now: datetime, direction: int = 0) -> date | None:
        """The date. Without a year it is the nearest one before `now` (-1), after it (1), or on either side (0)."""
        day = self._in_nearest_year(now.date(), direction) if self.month else (now + timedelta(0, self.seconds)).date()
        return datetime.combine(day, self.clock) if day and self.clock is not None else day

    def _in_nearest_year(self, today: date, direction: int) -> date | None:
        days = []
        for year in range(today.year - 1, today.year + 2):
            with suppress(ValueError):
                days.append(date(year, self.month, self.day))
        if self.weekday is not None:
            days = [day for day in days if day.weekday() == self.weekday]
        else:  # A day's margin allows for the site's time zone.
            days = [day for day in days if (day - today).days * direction >= -1]
        return min(days, key=lambda day: _distance(day, today), default=None)


@lru_cache(maxsize=4096)
def read_relative(text: str, languages: tuple[str, ...] = (), order: str = "") -> Relative | None:
    """None unless every number in the text is accounted for: "30+ days ago" and "1 day 3 hours ago" are not read."""
    if len(text) > LONGEST_RELATIVE:
        return None
    text, known, clock = plain_digits(text), date_words(languages), None
    if not (found := _distance_in(text, known) or _day_without_year(text, known, order)):
        return None
    relative, start, end = found
    rest = text[:start] + BLANK + text[end:]
    if found_clock := find_clock(rest, known):
        with suppress(ValueError):
            clock = found_clock.read(rest)
        rest = found_clock.rest
    others = [word for word in words(rest) if word not in known.familiar]
    if DIGIT.search(rest) or len(others) > _MOST_OTHER_WORDS:
        return None
    return relative._replace(clock=None if relative.seconds % _SECONDS_A_DAY else clock, beside=" ".join(others))


def is_relative(text: str, languages: tuple[str, ...] = ()) -> bool:
    """Whether the text tells a date by its distance from now, so that it will be worded otherwise tomorrow."""
    if len(text) > LONGEST_RELATIVE:
        return False
    found = read_relative(text, languages)
    return not found.month if found else mentions(text, "relative", "wordings")


def _distance_in(text: str, known: DateWords) -> tuple[Relative, int, int] | None:
    """The longest of the known phrases in the text, with its start and end."""
    matches = list(TOKEN.finditer(text))
    tokens = [match[0].lower() for match in matches]
    if known.cues.isdisjoint(tokens):
        return None
    counts = [int(token) if token.isdecimal() else int(token in terms("one", "wordings")) or None for token in tokens]
    for length in range(min(len(tokens), _LONGEST_PHRASE), 0, -1):
        for start in range(len(tokens) - length + 1):
            end = start + length
            # The count is the last of the candidates, since the "a" of "il y a un jour" is none.
            at = max((at for at in range(start, end) if counts[at] is not None), default=None)
            seconds = known.relative.get("".join(tokens[start:end]))
            if seconds is None and at is not None and (count := counts[at] or 0) < 1000:
                each = known.relative.get("".join([*tokens[start:at], "#", *tokens[at + 1 : end]]))
                seconds = None if each is None else each * count
            if seconds is not None:
                return Relative(seconds), matches[start].start(), matches[end - 1].end()
    return None


def _day_without_year(text: str, known: DateWords, order: str) -> tuple[Relative, int, int] | None:
    for pattern in (*_WITHOUT_YEAR, _MONTH_FIRST) if order == "ymd" else _WITHOUT_YEAR:
        for found in pattern.finditer(text):
            month = int(found["month"]) if found["month"].isdecimal() else known.months.get(found["month"].lower(), 0)
            with suppress(ValueError):
                day = date(2000, month, int(found["day"]))  # 2000 has a 29 February.
                weekday = known.weekdays.get(phrase(text[: found.start()]))
                return Relative(0, day.month, day.day, weekday), *found.span()
    return None


def direction_of(dates: Sequence[Relative], now: datetime) -> int:
    """Whether a page's dates without a year are all past (-1), all to come (1), or on either side of now (0).

    A list starts or ends near now, and its neighbours are near each other, so the choice with the least gaps wins.
    """

    def cost(direction: int) -> int:
        days = [day for each in dates if (day := each._replace(clock=None).resolve(now, direction))]
        gaps = sum(abs((second - first).days) for first, second in pairwise(days))
        return gaps + min((_distance(day, now.date()) for day in days), default=0)

    return min((0, -1, 1), key=cost) if any(each.month for each in dates) else 0


def _distance(day: date, today: date) -> int:
    """Pages look back more often than ahead, so a day to come counts double."""
    days = (day - today).days
    return 2 * days if days > 0 else -days
