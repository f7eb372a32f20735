"""Reading a whole date, and the time beside it, out of text."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from scrapy_gi.fields.values.clock import BLANK, find_clock
from scrapy_gi.fields.values.date_words import DateWords, date_words
from scrapy_gi.fields.values.numbers import MAX_LENGTH, RANGE_MARK
from scrapy_gi.wordlists import longest_at_end, longest_at_start

#: Two-digit years below this are in the 2000s.
CENTURY_PIVOT = 50
#: What the Buddhist calendar of Thailand and Laos adds to a year.
BUDDHIST_YEARS = 543

MONTH = r"(?P<month>[^\W\d_](?:[^\s\d.,/-]{1,14}|[\u0e00-\u0e7f]?\.[\u0e00-\u0e7f]))\.?"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°|\.)?"
#: A year outside these centuries is of another calendar: 1403 in Iran, 2567 in Thailand.
_CENTURY = "(?:1[5-9]|2[0156])"
_YEAR = rf"(?P<year>{_CENTURY}\d\d)(?!\d)"
_ISO = re.compile(
    r"(?:1[5-9]\d|20[0-5])\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?", re.ASCII
)
#: How ASP.NET writes a time in JSON: milliseconds since 1970 in UTC, and perhaps the zone of the server.
_DOT_NET = re.compile(r"/Date\((-?[0-9]{1,13})(?:[-+][0-9]{4})?\)/")
_YEAR_FIRST = re.compile(
    rf"(?<!\d)(?<!\d[-/.]){_YEAR} ?(?:(?P<mark>[-/.])|[年년]) ?(?P<month>\d\d?) ?(?(mark)(?P=mark)|[月월]) ?"
    r"(?P<day>\d\d?)(?!\d) ?[日일号]?"
)
_NUMBERED_MONTH = re.compile(rf"(?<!\d){DAY} (?:tháng|thg) (?P<month>\d\d?),? (?:năm )?{_YEAR}")
NUMERIC = re.compile(rf"(?<![\d/.-])(\d\d?)\u200f?([-/.]) ?(\d\d?)\u200f?\2 ?({_CENTURY}\d\d|\d\d)(?![\d/]|[.-]\d)")
WITH_MONTH_NAME = (
    re.compile(rf"(?<![\d:]){DAY}[ /-]?(?:de |of |ב)?{MONTH}[ ,/-]*(?:del? |[พค]\.ศ\. ?)?{_YEAR}"),
    re.compile(rf"(?<!\w){MONTH},?[ -]?{DAY}(?:[ ,-]+|(?<=\.))(?P<clock>[\d:]{{8}} (?:[A-Z]{{3,4}} )?)?{_YEAR}"),
    re.compile(rf"(?<!\d){_YEAR}\.?[ -]{MONTH}[ -]{DAY}(?![\d:])"),
    re.compile(rf"(?<![\d:]){DAY}[ /-]{MONTH}[ /-]'?(?P<year>\d\d)(?![\d:.])"),
    re.compile(rf"(?<!\w){MONTH} {DAY},? ['’](?P<year>\d\d)(?!\d)"),
)
#: What stands before the last day of "12-15 March 2024".
_PERIOD_SO_FAR = re.compile(rf"(?<![\d:])\d\d?\.?(?: ?[^\W\d]+\.?)? ?(?:&|(?![aà] ){RANGE_MARK}) ?$")
_SHORT_DATE = r"(?:([^\W\d]{3,10})\.? )?(\d\d?)(?:st|nd|rd|th|\.)?(?: ([^\W\d]{3,10})\.?)?"
_SHORT_PERIOD = re.compile(rf"{_SHORT_DATE} ?[-–—] ?{_SHORT_DATE},? (\d{{4}})")
_UNTIL = re.compile(rf" ?{RANGE_MARK} ?")
_THREE_DIGITS = re.compile(r"\d\D*\d\D*\d")
_OTHER_DIGITS = re.compile(r"[^\D0-9]")

#: Reads the date from any text that differs from a known one only in its digits. Raises ValueError if it has none.
DateReader = Callable[[str], date]


class Dated(NamedTuple):
    value: date
    #: The text that is not part of the date.
    rest: str
    #: None if other digits might be read in another way.
    reader: DateReader | None = None
    #: The last day of a period.
    end: date | None = None


class _Day(NamedTuple):
    """Where a text has its year, month and day."""

    found: re.Match[str]
    #: The groups of `found` that hold them.
    groups: tuple[str | int, ...] = ("year", "month", "day")
    #: The month's number, if it is written as a name.
    month: int = 0
    #: False if the order was taken from the numbers of this one date.
    settled: bool = True


def read_date(text: str, order: str = "", languages: tuple[str, ...] = ()) -> Dated | None:
    """The first whole date in the text. `order` is that of dates such as 01/02/03; without it they must show theirs."""
    if len(text) > MAX_LENGTH or not _THREE_DIGITS.search(text):
        return None
    if _ISO.fullmatch(text):
        from_iso: DateReader = datetime.fromisoformat if len(text) > 10 else date.fromisoformat
        with suppress(ValueError):
            return Dated(from_iso(text), "", from_iso)
    if _DOT_NET.fullmatch(text):
        return Dated(_from_dot_net(text), "", _from_dot_net)
    text, known = plain_digits(text), date_words(languages)
    if period := _short_period(text, languages):
        return period
    if not (day := _find_day(text, order, known)) or not _stands_alone(day, known):
        return None
    found, read_day = day.found, _day_reader(day, known)
    rest = text[: found.start()] + BLANK * len(found[0]) + text[found.end() :]
    if found.groupdict().get("clock"):
        rest = rest[: found.start("clock")] + found["clock"] + rest[found.end("clock") :]
    until = _UNTIL.match(text, found.end())
    last = read_date(text[until.end() :], order, languages) if until else None
    clock = None if last else find_clock(rest, known)
    if clock:
        read_both = _with_clock(read_day, clock.read)
        with suppress(ValueError):
            return Dated(read_both(text), " ".join(clock.rest.split()), read_both if day.settled else None)
    with suppress(ValueError):
        value = read_day(text)
        end = last.value if last and not last.rest and last.value.toordinal() >= value.toordinal() else None
        return Dated(value, " ".join(rest.split()), read_day if day.settled and not (clock or until) else None, end)
    return None


def _short_period(text: str, languages: tuple[str, ...]) -> Dated | None:
    """A period that names its year once, and perhaps its month: "12-15 March 2024", "Feb 28 - Mar 3, 2024"."""
    if not (found := _SHORT_PERIOD.fullmatch(text)):
        return None
    opening, closing = found[1] or found[3], found[4] or found[6]
    start, end = f"{found[2]} {opening or closing} {found[7]}", f"{found[5]} {closing or opening} {found[7]}"
    first, last = read_date(start, "", languages), read_date(end, "", languages)
    return Dated(first.value, f"- {end}", None, last.value) if first and last and first.value < last.value else None


def _from_dot_net(text: str) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(_DOT_NET.sub(r"\1", text)))


def plain_digits(text: str) -> str:
    """The text with the digits of any script as ASCII ones, and plain spaces. Its length stays the same."""
    if text.isascii():
        return text
    text = text.replace("\u00a0", " ").replace("\u202f", " ")
    return _OTHER_DIGITS.sub(lambda digit: str(unicodedata.digit(digit[0])), text)


def _find_day(text: str, order: str, known: DateWords) -> _Day | None:
    if found := _YEAR_FIRST.search(text) or _NUMBERED_MONTH.search(text):
        return _Day(found)
    if found := NUMERIC.search(text):
        first, _, second, third = found.groups()
        settled = bool(order) and not (order == "ymd" and len(third) > 2)
        if not settled:
            order = "dmy" if int(first) > 12 or first == second else "mdy" if int(second) > 12 else ""
        groups = {"ymd": (1, 3, 4), "dmy": (4, 3, 1), "mdy": (4, 1, 3)}.get(order)
        return _Day(found, groups, 0, settled) if groups else None
    named = (found for pattern in WITH_MONTH_NAME for found in pattern.finditer(text))
    found = next((found for found in named if found["month"].lower() in known.months), None)
    return found and _Day(found, month=known.months[found["month"].lower()])


def _stands_alone(day: _Day, known: DateWords) -> bool:
    """Whether nothing around the date changes it: the start of a period, an era, or another calendar."""
    found, year = day.found, day.groups[0]
    before, after = found.string[: found.start()], found.string[found.end() :].lstrip()
    if _PERIOD_SO_FAR.search(before):
        return False
    if longest_at_start(after, known.earlier_era, 24) or longest_at_end(before.rstrip(), known.earlier_era, 24):
        return False
    # A short year may count from the start of a reign, as in R6.03.12, or be short for 2567.
    follows_a_name = found.start(year) == found.start() and before[-1:].isalpha()
    return len(found[year]) == 4 or not (known.other_calendar or follows_a_name)


def _day_reader(day: _Day, known: DateWords) -> DateReader:
    years, months, days = (slice(*day.found.span(group)) for group in day.groups)
    named, other_calendar = day.month, known.other_calendar

    def read(text: str) -> date:
        year = int(text[years])
        if year < 100:
            year = full_year(year)
        elif year > 2060 or year < 1500:
            year = _gregorian_year(year, other_calendar)
        return date(year, named or int(text[months]), int(text[days]))

    return read


def _with_clock(read_day: DateReader, read_clock: Callable[[str], time]) -> DateReader:
    return lambda text: datetime.combine(read_day(text), read_clock(text))


def _gregorian_year(year: int, other_calendar: bool) -> int:
    if other_calendar and 2500 <= year < 2700:
        return year - BUDDHIST_YEARS
    if other_calendar or not 1500 <= year < 2200:
        raise ValueError("the year is of another calendar")
    return year


def full_year(year: int) -> int:
    return year if year > 99 else year + (2000 if year < CENTURY_PIVOT else 1900)


def order_shown(texts: Iterable[str | None], others: Iterable[str]) -> str:
    """The order of dates such as 01/02/2003, if the same records also have them year first, as in a link."""
    votes: Counter[str] = Counter()
    for text, other in zip(texts, others, strict=False):
        if text and (found := NUMERIC.search(text)) and int(found[1]) != int(found[3]):
            year, first, second = full_year(int(found[4])), int(found[1]), int(found[3])
            for order, month, day in (("mdy", first, second), ("dmy", second, first)):
                votes[order] += bool(re.search(rf"{year}[-/]?0?{month}[-/]?0?{day}(?!\d)", other))
    return next((order for order, count in votes.items() if count == votes.total() > 0), "")
