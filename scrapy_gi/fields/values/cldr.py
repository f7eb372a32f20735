"""What CLDR says about a locale, as plain tables. An exported spider carries the tables in place of this module."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from scrapy_gi.wordlists import terms, words

if TYPE_CHECKING:
    from babel import Locale

#: The length of each unit of a relative date. A month and a year are averages, as vague as the phrases are.
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2629800, "year": 31557600}
_PATTERN_FIELDS = re.compile(r"'([^']*)'|[a-zA-Z]+|\{\d\}")


@lru_cache(maxsize=256)
def conventions(language: str, region: str) -> dict[str, Any]:
    """How numbers and dates are written in a language and a country. Either may be "" or unknown."""
    from babel.core import get_global

    likely = get_global("likely_subtags")
    national = _locale(likely.get(f"und_{region}", "en") if region else "en", region)
    own = _locale(language, region) if language else national
    # A language stands for a country only if it has a single home.
    full_tag = likely.get(language) or likely.get(language.partition("_")[0], "")
    home = "" if language in terms("worldwide", "regions") else full_tag.rpartition("_")[2]
    # English pages abroad keep their decimal point, but order their dates as the country does.
    ordering = national if own.language == "en" and own.territory != region else own
    return {
        "language": str(own),
        "decimal": "." if own.language == "en" else _decimal(own),
        "national decimal": _decimal(national) if region else "",
        "orders": _orders(ordering) if region or own.language != "en" else ("", ""),
        "currencies": [code for country in (region, home) for code in _currencies(country)],
        "magnitudes": dict(_magnitudes(own)) if own.language != "en" else {},
        "zones": list(get_global("territory_zones").get(region or home, ())),
    }


@lru_cache(maxsize=256)
def date_wording(language: str) -> dict[str, Any]:
    """The words of a language's dates, in lower case."""
    locale = _locale(language, "")
    forms = [(context, width) for context in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    months = {name: number for context, width in forms for number, name in locale.months[context][width].items()}
    days = {name: number for context, width in forms for number, name in locale.days[context][width].items()}
    patterns = [*locale.date_formats.values(), *locale.time_formats.values(), *locale.datetime_formats.values()]
    literals = " ".join(_PATTERN_FIELDS.sub(r" \1 ", str(pattern)) for pattern in patterns)
    return {
        "months": {name.lower().rstrip("."): number for name, number in months.items()},
        "weekdays": {name.lower().rstrip("."): number for name, number in days.items()},
        "literals": sorted(set(words(literals))),
        "periods": dict(_day_periods(locale)),
        "earlier era": sorted({locale.eras[width][0].lower() for width in ("wide", "abbreviated")}),
        "relative": dict(_relative_phrases(locale)),
    }


def _locale(language: str, region: str) -> Locale:
    """The closest locale that CLDR has."""
    from babel import Locale, UnknownLocaleError

    for tag in (f"{language}_{region}" if region else language, language):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(tag)
    return Locale("en")


def _decimal(locale: Locale) -> str:
    return "," if locale.number_symbols["latn"]["decimal"] == "," else "."


def _orders(locale: Locale) -> tuple[str, str]:
    """The order of 01/02/03, and that of 01/02/2003 or "" if the locale has none."""
    short, long = (
        "".join(dict.fromkeys(re.findall("[dmy]", re.sub("'[^']*'", "", str(locale.date_formats[width])).lower())))
        for width in ("short", "long")
    )
    if short in ("dmy", "mdy"):
        return short, short
    return "ymd", "dmy" if long == "dmy" else ""


def _currencies(country: str) -> Iterator[str]:
    from babel.core import get_global

    return (code for code, _, end, tender in get_global("territory_currencies").get(country, ()) if tender and not end)


def _magnitudes(locale: Locale) -> Iterator[tuple[str, int]]:
    """Words such as "Mio.", with their powers of ten."""
    for width in ("short", "long"):
        for patterns in locale.compact_decimal_formats.get(width, {}).values():
            for size, pattern in patterns.items():
                if (word := pattern.suffix[0].replace("'", "").strip()) and not pattern.prefix[0] and len(size) < 14:
                    yield word, len(size) - pattern.pattern.partition(";")[0].count("0")


def _day_periods(locale: Locale) -> Iterator[tuple[str, tuple[int, int]]]:
    """Words such as "pm" and "nachts", with the hours at which they begin and end."""
    hours = {
        period: (rule.get("from", rule.get("at", 0)) // 3600, rule.get("before", rule.get("at", 0)) // 3600)
        for period, (rule, *_) in locale.day_period_rules.get(None, {}).items()
    }
    # Where one word has two meanings, the half of the day comes last and wins.
    for period, span in (hours | {"am": (0, 12), "pm": (12, 24)}).items():
        for context in locale.day_periods.values():
            for names in context.values():
                name = " ".join(names.get(period, "").lower().split())
                if len(name) > 1 or not name.isascii():
                    yield from ((each, span) for each in (name, name.rstrip(".")))


def _relative_phrases(locale: Locale) -> Iterator[tuple[str, int]]:
    """Phrases such as "# days ago" and "tomorrow", with the seconds that they add for each # or in all."""
    fields = locale._data["date_fields"]  # Babel formats with these, but has no accessor for them.
    for days, phrase in fields["day"].get("relative", {}).items():
        yield phrase.lower(), int(days) * _SECONDS["day"]
    for unit, seconds in _SECONDS.items():
        for width in ("", "-short", "-narrow"):
            for tense, sign in (("past", -1), ("future", 1)):
                for pattern in fields.get(unit + width, {}).get(tense, {}).values():
                    before, count, after = pattern.lower().partition("{0}")
                    if count and not before.endswith(("-", "−", "+")):
                        yield f"{before}#{after}", sign * seconds
                        if len(after.split()) > 1:  # "för 3 dagar sedan" is often written without its first word
                            yield f"#{after}", sign * seconds
