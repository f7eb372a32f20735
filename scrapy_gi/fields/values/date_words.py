"""The words that a column's dates may have in them, in its languages and in English."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from scrapy_gi.fields.values.cldr import date_wording
from scrapy_gi.wordlists import UNSPACED, table, terms, words

#: A number, a word, a character of a script without spaces, or a mark that may change a count.
TOKEN = re.compile(rf"\d+(?:[.,]\d+)?|[{UNSPACED}]|[^\s\d{UNSPACED}.,:;'’()|·•/–—+#-]+|[+#]")


class DateWords(NamedTuple):
    months: dict[str, int]
    weekdays: dict[str, int]
    #: Words that add nothing to a date: weekdays, "at", "Uhr".
    familiar: frozenset[str]
    #: Words such as "pm", with the hours at which they begin and end.
    periods: dict[str, tuple[int, int]]
    #: Words such as "BC".
    earlier_era: frozenset[str]
    #: Phrases without their spaces, such as "#daysago", with the seconds that they add.
    relative: dict[str, int]
    #: The first and last tokens of those phrases. A text that has none of them is not searched.
    cues: frozenset[str]
    #: Whether years may be those of another calendar.
    other_calendar: bool


@lru_cache(maxsize=64)
def date_words(languages: tuple[str, ...] = ()) -> DateWords:
    """Where two languages use one word differently, the first wins. English comes last."""
    wordings = [date_wording(language) for language in dict.fromkeys((*languages, "en"))][::-1]
    months: dict[str, int] = {}
    for wording in wordings:
        months = _beginnings(wording["months"]) | months | wording["months"]
    weekdays, periods, relative = (
        {name: meaning for wording in wordings for name, meaning in wording[key].items()}
        for key in ("weekdays", "periods", "relative")
    )
    relative |= {each: -int(key) for key, listed in table("wordings").items() if key.isdigit() for each in listed}
    halves = {word: span for key, span in (("am", (0, 12)), ("pm", (12, 24))) for word in terms(key, "wordings")}
    phrases = {tuple(TOKEN.findall(phrase)): seconds for phrase, seconds in relative.items()}
    literals = [word for wording in wordings for word in wording["literals"]]
    return DateWords(
        months,
        weekdays,
        frozenset([*words(" ".join(weekdays)), *literals, *terms("date words", "wordings")]),
        halves | periods,
        frozenset(name for wording in wordings for name in wording["earlier era"]),
        {"".join(tokens): seconds for tokens, seconds in phrases.items()},
        frozenset(token for tokens in phrases for token in (*tokens[-1:], "".join(tokens), *tokens[:1])) - {"#"},
        any(language.partition("_")[0] in terms("other calendar", "regions") for language in languages),
    )


def _beginnings(months: dict[str, int]) -> dict[str, int]:
    """The first three or four letters of each month's name, where they fit no other month."""
    beginnings = {(name[:length], number) for name, number in months.items() for length in (3, 4)}
    shared = Counter(beginning for beginning, _ in beginnings)
    return {beginning: number for beginning, number in beginnings if shared[beginning] == 1}
