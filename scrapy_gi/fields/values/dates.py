"""Reading a date, and the time beside it, out of text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from scrapy_gi.fields.field import Format
from scrapy_gi.fields.values.locale import month_names, usual_order
from scrapy_gi.wordlists import table

MAX_LENGTH = 120
ENGLISH = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
#: Two-digit years below this are in the 2000s.
CENTURY_PIVOT = 50

_MONTH = r"(?P<month>[^\W\d_][^\s\d.,/-]{1,14})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°|\.)?"
#: A year outside these centuries is of another calendar: 1403 in Iran, 2567 in Thailand.
_CENTURY = "(?:1[5-9]|2[01])"
_YEAR = rf"(?P<year>{_CENTURY}\d\d)(?!\d)"
_YEAR_FIRST = re.compile(
    rf"(?<!\d)(?<!\d[-/.]){_YEAR} ?(?:(?P<mark>[-/.])|[年년]) ?(?P<month>\d\d?) ?(?(mark)(?P=mark)|[月월]) ?"
    r"(?P<day>\d\d?)(?!\d) ?[日일号]?"
)
_NUMBERED_MONTH = re.compile(rf"(?<!\d){_DAY} (?:tháng|thg) (?P<month>\d\d?),? (?:năm )?{_YEAR}")
_THREE_DIGITS = re.compile(r"\d\D*\d\D*\d")
_ISO = re.compile(_CENTURY + r"\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?", re.ASCII)
NUMERIC = re.compile(rf"(?<![\d/.-])(\d\d?)\u200f?([-/.]) ?(\d\d?)\u200f?\2 ?({_CENTURY}\d\d|\d\d)(?![\d/]|[.-]\d)")
_WITH_NAMES = (
    re.compile(rf"(?<![\d:]){_DAY}[ /-]?(?:de |of |ב)?{_MONTH}[ ,/-]*(?:del? )?{_YEAR}(?: ?(?:года|року|г|р|r)\b\.?)?"),
    re.compile(rf"(?<!\w){_MONTH}[ -]?{_DAY}(?:[ ,-]+|(?<=\.))(?P<clock>[\d:]{{8}} (?:[A-Z]{{3,4}} )?)?{_YEAR}"),
    re.compile(rf"(?<!\d){_YEAR}\.?[ -]{_MONTH}[ -]{_DAY}(?![\d:])"),
    re.compile(rf"(?<![\d:]){_DAY}[ /-]{_MONTH}[ /-]'?(?P<year>\d\d)(?![\d:.])"),
    re.compile(rf"(?<!\w){_MONTH} {_DAY},? ['’](?P<year>\d\d)(?!\d)"),
)
#: What stands before the last day of "12-15 March 2024".
_PERIOD_SO_FAR = re.compile(r"(?<![\d:])\d\d?\.?(?: ?[^\W\d]+\.?)? ?(?:[-–—&]|to|bis|au|al|tot|till|t/m|and|und|et) ?$")
#: In "7-9pm" and "11:30 - 1:00 pm", the half of the day is only written for the end.
_HOURS = re.compile(r"(?<![\d:])\d\d?(?:[:.]\d\d)? ?(?:[-–—]|to) ?\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b", re.IGNORECASE)
_TIME = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)(?:(?:[:h]|[時时시] ?)(?P<minute>\d\d)[分분]?(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?)?(?: ?(?P<utc>Z|UTC|GMT)\b)?"
    r"(?:(?P<offset>(?:(?<=:\d\d:\d\d)|(?<=\.\d{3})|(?<=[CT ]))[-+]\d\d|\+\d\d):?(?P<offset_minutes>\d\d)(?! ?[ap]m))?",
    re.IGNORECASE,
)


class Dated(NamedTuple):
    value: date
    #: The text that is not part of the date.
    rest: str
    #: A short way to read the texts that differ from this one only in their digits, if there is one.
    reader: Callable[[str], date] | None = None


def read_date(text: str, order: str = "", months: tuple[str, ...] = ()) -> Dated | None:
    """The first whole date in the text. `order` is that of dates such as 01/02/03; without it they must show theirs."""
    if len(text) > MAX_LENGTH or not _THREE_DIGITS.search(text):
        return None
    if _ISO.fullmatch(text):
        from_iso: Callable[[str], date] = datetime.fromisoformat if len(text) > 10 else date.fromisoformat
        with suppress(ValueError):
            return Dated(from_iso(text), "", from_iso)
    groups: tuple[str | int, ...] = ("year", "month", "day")
    named, settled = 0, True
    found = _YEAR_FIRST.search(text) or _NUMBERED_MONTH.search(text)
    if not found and (found := NUMERIC.search(text)):
        first, _, second, third = found.groups()
        if not order or (order == "ymd" and len(third) > 2):
            order, settled = "dmy" if int(first) > 12 or first == second else "mdy" if int(second) > 12 else "", False
        if not order:
            return None
        groups = {"ymd": (1, 3, 4), "dmy": (4, 3, 1), "mdy": (4, 1, 3)}[order]
    elif not found:
        numbers = month_numbers(months)
        candidates = (found for pattern in _WITH_NAMES for found in pattern.finditer(text))
        if not (found := next((found for found in candidates if found["month"].lower() in numbers), None)):
            return None
        named = numbers[found["month"].lower()]
    if _PERIOD_SO_FAR.search(text, 0, found.start()):
        return None
    year, month, day = (slice(*found.span(group)) for group in groups)
    to_year = int if len(text[year]) == 4 else full_year

    def read_day(text: str) -> date:
        return date(to_year(text[year]), named or int(text[month]), int(text[day]))

    # The date is blanked out, so that the time keeps its place.
    rest = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    if found.groupdict().get("clock"):
        rest = rest[: found.start("clock")] + found["clock"] + rest[found.end("clock") :]
    readers: list[tuple[Callable[[str], date], str]] = [(read_day, rest)]
    if (clock := _TIME.search(rest)) and not _HOURS.search(rest):
        without_time = f"{rest[: clock.start()].removesuffix('T')} {rest[clock.end() :]}"
        readers.insert(0, (_time_reader(read_day, clock), without_time))
    for reader, left in readers:
        with suppress(ValueError):
            return Dated(reader(text), " ".join(left.split()), reader if settled and reader is readers[0][0] else None)
    return None


def full_year(written: str) -> int:
    year = int(written)
    return year if year > 99 else year + (2000 if year < CENTURY_PIVOT else 1900)


def _time_reader(read_day: Callable[[str], date], clock: re.Match[str]) -> Callable[[str], datetime]:
    hours, minutes, seconds, offset, offset_minutes = (
        slice(*clock.span(group)) for group in ("hour", "minute", "second", "offset", "offset_minutes")
    )
    half = (clock["half"] or "").lower() or "p" * any(word in clock.string for word in table("words")["afternoon"])
    utc = UTC if clock["utc"] else None

    def read(text: str) -> datetime:
        day, hour, zone = read_day(text), int(text[hours]), utc
        if half and hour <= 12:
            hour = hour % 12 + 12 * (half == "p")
        if shift := text[offset]:
            zone = timezone(timedelta(hours=int(shift), minutes=int(shift[0] + text[offset_minutes])))
        return datetime(day.year, day.month, day.day, hour, int(text[minutes] or 0), int(text[seconds] or 0), 0, zone)

    return read


@lru_cache(maxsize=64)
def month_numbers(months: tuple[str, ...]) -> dict[str, int]:
    """Each month's names, and those of their beginnings that fit no other month."""
    numbers: dict[str, int] = {}
    for language in (ENGLISH, months):
        named = {name: number for number, names in enumerate(language, 1) for name in names.split("|")}
        beginnings = {(name[:length], number) for name, number in named.items() for length in (3, 4)}
        shared = Counter(beginning for beginning, _ in beginnings)
        numbers = {beginning: number for beginning, number in beginnings if shared[beginning] == 1} | numbers | named
    return numbers


def settle_order(text: str, format: Format) -> str:
    """The order of a column's dates, given as one text: what their numbers show, else what is usual there."""
    found = set(NUMERIC.findall(text))
    if not found:
        return ""
    usual = format.order or usual_order(format)
    short_years = all(len(third) == 2 for *_, third in found)
    if short_years and (usual == "ymd" or any(int(first) > 31 for first, *_ in found)):
        return "ymd"
    day_first = any(12 < int(first) <= 31 and int(second) <= 12 for first, _, second, _ in found)
    month_first = any(12 < int(second) <= 31 and int(first) <= 12 for first, _, second, _ in found)
    if day_first or month_first:
        return "" if day_first and month_first else "dmy" if day_first else "mdy"
    if all(mark == "." for _, mark, _, _ in found) and usual != "mdy":
        return "dmy"
    return "" if usual == "ymd" else usual


def order_shown(texts: Iterable[str | None], others: Iterable[str]) -> str:
    """The order of dates such as 01/02/2003, if the same records also have them year first, as in a link."""
    votes: Counter[str] = Counter()
    for text, other in zip(texts, others, strict=False):
        if text and (found := NUMERIC.search(text)) and int(found[1]) != int(found[3]):
            year, first, second = full_year(found[4]), int(found[1]), int(found[3])
            for order, month, day in (("mdy", first, second), ("dmy", second, first)):
                votes[order] += bool(re.search(rf"{year}[-/]?0?{month}[-/]?0?{day}(?!\d)", other))
    return next((order for order, count in votes.items() if count == votes.total() > 0), "")


def _month_word(text: str) -> str:
    found = next(filter(None, (pattern.search(text[:MAX_LENGTH]) for pattern in _WITH_NAMES[:3])), None)
    return found["month"].lower() if found and "1800" < found["year"] < "2100" and int(found["day"]) <= 31 else ""


def settle_months(values: Iterable[str], format: Format) -> tuple[str, ...]:
    """The month names of the language that reads most of the values. Empty if English will do."""
    found = [_month_word(value) for value in values]
    names = set(found) - {""}
    english = names <= month_numbers(()).keys()
    if 3 * sum(map(bool, found)) < len(found) or not names or (english and format.language == "en"):
        return ()
    best: tuple[str, ...] = ()
    for language in filter(None, (format.language, *(() if english else table("regions")["languages"]))):
        months = month_names(language)
        if names <= month_numbers(months).keys():
            return months
        best = max(best, months, key=lambda months: len(names & month_numbers(months).keys()))
    return best
