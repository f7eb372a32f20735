"""Widening a rule's match to the whole amount.

`£{[0-9]+}` matches only the 120 of £120,000, but the paper's table of results has 120,000.
"""

from __future__ import annotations

import re

from scrapy_gi.fields.values.numbers import DIGITS, read_amount

#: How far a number may reach beyond the match.
REACH = 40

_WORDS_BEFORE = re.compile(r"[^\d\n]{0,8}\n?\Z")
_WORDS_AFTER = re.compile(r"\n?[^\d\n]{0,16}")
_WORD = re.compile(r" ?[^\W\d]+")


def whole_amount(text: str, start: int, end: int, money: bool) -> str:
    """The match, widened to all its digits, its magnitude and, for money, the currency beside it."""
    offset = max(0, start - REACH)
    window = text[offset : end + REACH].replace("’", "'")
    start, end = start - offset, end - offset
    numbers = [found for found in DIGITS.finditer(window) if found.start() < end and found.end() > start]
    if not numbers:
        return window[start:end]
    start, end = min(start, numbers[0].start()), max(end, numbers[-1].end())
    value = window[start:end]
    before, after = _WORDS_BEFORE.search(window, 0, start), _WORDS_AFTER.match(window, end)
    around = read_amount(" ".join(f"{before and before[0]}{value}{after and after[0]}".split()), money=money)
    alone = read_amount(value, money=money)
    if not around or not alone:
        return value
    if abs(around.frame.factor) > abs(alone.frame.factor) and (magnitude := _WORD.match(window, end)):
        # Away from its currency, the m of £1.2m would be metres.
        value += "M" if magnitude[0].strip() == "m" else magnitude[0]
    return f"{value} {around.frame.currency}" if money and not alone.frame.currency else value
