"""The filler for dates, and what a column of them shows together: their order and their language."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property, lru_cache, partial
from typing import Any

from scrapy_gi.fields.field import Field, Filler, Format
from scrapy_gi.fields.values.cldr import conventions
from scrapy_gi.fields.values.date_words import date_words
from scrapy_gi.fields.values.dates import NUMERIC, WITH_MONTH_NAME, Dated, DateReader, plain_digits, read_date
from scrapy_gi.fields.values.numbers import DIGIT, MAX_LENGTH, NINES, SHAPES_KEPT
from scrapy_gi.fields.values.page_context import PageContext, PageFiller
from scrapy_gi.fields.values.relative import LONGEST_RELATIVE, direction_of, read_relative
from scrapy_gi.wordlists import mentions, table, words

#: Seconds or milliseconds since 1970, for the years 1995 to 2039.
EPOCH = re.compile(r"(?:[89]|1[0-9]|2[01])[0-9]{8}(?:[0-9]{3}|\.[0-9]+)?")

#: For each order, what a date in another one has in it. Each starts with a mark, which is quick to search for.
_CONTRARY_ORDER = {
    "dmy": re.compile(r"[-/.] ?(?:1[3-9]|[23]\d)[-/.] ?\d\d"),
    "mdy": re.compile(r"[-/.](?:(?<=1[3-9][-/.])|(?<=[23]\d[-/.])) ?\d\d?[-/.] ?\d\d"),
    "ymd": re.compile(r"[-/.] ?\d\d?[-/.] ?\d{4}"),
}


def date_filler(field: Field) -> PageFiller:
    """Each page gets the filler for its own language, order of day and month, and time."""
    learned = field.format

    @lru_cache(maxsize=64)
    def variant(locale: tuple[str, str]) -> tuple[Callable[..., None], tuple[str, ...]]:
        is_home = locale == (learned.language, learned.region)
        languages = date_languages(learned) if is_home else (*own_languages(*locale), *learned.languages)
        return _layout_filler(field, languages), languages

    def for_page(context: PageContext, values: list[Any]) -> Filler:
        fill, languages = variant(context.locale(learned))
        return partial(fill, _PageDates(values, context, learned, languages))

    return for_page


@dataclass
class _PageDates:
    """What a field's values on one page show together. Most pages are never asked."""

    values: list[Any]
    context: PageContext
    format: Format
    languages: tuple[str, ...]

    @cached_property
    def order(self) -> str:
        """The order that the page's dates show, or else the sample's, or else the one of the page's locale."""
        learned, locale, text = self.format, self.context.locale(self.format), "\n".join(filter(None, self.values))
        home, order = (learned.language, learned.region), learned.order
        # A site whose sample went against its own locale has one order everywhere.
        if order and locale != home and conventions(*home)["orders"][0] in (order, ""):
            order = ""
        is_in_doubt = order == "mdy" and learned.order_assumed and bool(text)
        if order in _CONTRARY_ORDER and not is_in_doubt and not _CONTRARY_ORDER[order].search(text):
            return order
        return settle_order(text, Format(language=locale[0], region=locale[1]))

    @cached_property
    def relative(self) -> dict[str, date | None]:
        """The date of each value that is relative or has no year. It is empty if the page's time is not known."""
        if not (now := self.context.local_time(self.format)):
            return {}
        order = conventions(*self.context.locale(self.format))["orders"][0]
        found = {text: each for text in self.values if text and (each := read_relative(text, self.languages, order))}
        direction = direction_of(list(found.values()), now)
        return {text: each.resolve(now, direction) for text, each in found.items()}


def _layout_filler(field: Field, languages: tuple[str, ...]) -> Callable[..., None]:
    """Values that differ only in their digits are laid out alike, so each layout is found once."""
    name, text_key, max_key = field.name, f"{field.name}_text", f"{field.name}_max"
    #: By shape, or by shape and order for dates such as 01/02/03.
    known: dict[bytes | tuple[bytes, str], tuple[DateReader, bool]] = {}

    def fill(page: _PageDates, raw: str, item: dict[str, Any]) -> None:
        key = raw.encode("utf-8", "replace").translate(NINES)
        if layout := known.get(key) or known.get((key, page.order)):
            try:
                item[name] = layout[0](raw)
            except ValueError:
                pass  # The full reading decides what is left of 31 February, or of 25:00.
            else:
                if not layout[1]:
                    item[text_key] = raw
                return
        is_epoch = EPOCH.fullmatch(raw)
        dated = Dated(_from_epoch(raw), "", _from_epoch) if is_epoch else read_date(raw, page.order, languages)
        if not dated:
            if day := page.relative.get(raw):
                item[name] = day
            item[text_key] = raw
            return
        others = set(words(dated.rest)).difference(field.format.caption.split())
        exact = (not others or others <= date_words(languages).familiar) and not DIGIT.search(dated.rest)
        item[name] = dated.value
        if dated.end and field.format.ranges:
            item[max_key] = dated.end
        if dated.reader and len(known) < SHAPES_KEPT:
            known[(key, page.order) if NUMERIC.search(plain_digits(raw)) else key] = dated.reader, exact
        if not exact:
            item[text_key] = raw

    return fill


def _from_epoch(text: str) -> datetime:
    if not EPOCH.fullmatch(text):
        raise ValueError("the number is too far from our time")
    return datetime.fromtimestamp(float(text) / (1000 if len(text) > 11 and "." not in text else 1), UTC)


def date_languages(format: Format) -> tuple[str, ...]:
    """The languages, besides English, in which the sample's dates are read."""
    return (*format.languages, *own_languages(format.language, format.region))


def own_languages(language: str, region: str) -> tuple[str, ...]:
    """The page's language, or the country's if it states none. English is always known, and so left out."""
    own: str = conventions(language, region)["language"]
    return () if own.partition("_")[0] == "en" else (own,)


def settle_order(text: str, format: Format) -> str:
    """The order of some dates, given as one text: what their numbers show, or else what is usual in the locale."""
    found = set(NUMERIC.findall(plain_digits(text)))
    short_years = all(len(third) == 2 for *_, third in found)
    usual: str = conventions(format.language, format.region)["orders"][0 if short_years else 1] if found else ""
    if usual == "ymd":  # 24/03/12 would pass for the 24th.
        return usual
    if shown := orders_shown(found):
        return shown[0] if len(shown) == 1 else ""
    if usual != "mdy":
        return "dmy" if found and all(mark == "." for _, mark, _, _ in found) else usual
    # Templates say en-US anywhere. Where only the first number changes, it is as likely to be the day.
    same_month = len({(second, third) for _, _, second, third in found}) == 1 < len(found)
    return "" if same_month and format.language in ("", "en") else usual


def orders_shown(found: Iterable[tuple[str, str, str, str]]) -> list[str]:
    """The orders that some of these matches of NUMERIC prove. More than one means that the dates are mixed."""
    numbers = [(int(first), int(second), len(third)) for first, _, second, third in found]
    if any(first > 31 for first, _, _ in numbers) and all(length == 2 for _, _, length in numbers):
        return ["ymd"]
    day_first = any(12 < first <= 31 and second <= 12 for first, second, _ in numbers)
    month_first = any(12 < second <= 31 and first <= 12 for first, second, _ in numbers)
    return ["dmy"] * day_first + ["mdy"] * month_first


def settle_languages(values: Sequence[str], format: Format) -> tuple[str, ...]:
    """The language that reads the most of these dates. It is empty if English and the page's own language will do."""
    names = list(filter(None, map(_month_word, values)))
    ages = list(filter(_is_age, values))
    if 3 * (len(names) + len(ages)) < len(values):
        return ()

    def unread(languages: tuple[str, ...]) -> int:
        months = date_words(languages).months
        # Some ages, such as "30+ days ago", are not read in any language.
        reads_ages = any(read_relative(value, languages) for value in ages)
        return sum(name not in months for name in names) + (0 if reads_ages else len(ages))

    best = own = own_languages(format.language, format.region)
    others = (own_languages("", format.region), *((each,) for each in table("regions")["languages"]))
    for languages in filter(None, others):
        if 10 * unread(best) <= len(values):  # A misspelt month is no reason to load every language.
            break
        best = min(best, languages, key=unread)
    return () if best == own else best


def _is_age(text: str) -> bool:
    """Whether the text is "3 days ago" in some language, and no sentence that has one of its words."""
    return len(text) <= LONGEST_RELATIVE and text.count(" ") < 6 and mentions(text, "relative", "wordings")


def _month_word(text: str) -> str:
    text = plain_digits(text[:MAX_LENGTH])
    found = next(filter(None, (pattern.search(text) for pattern in WITH_MONTH_NAME[:3])), None)
    return found["month"].lower() if found and "1800" < found["year"] < "2100" and int(found["day"]) <= 31 else ""
