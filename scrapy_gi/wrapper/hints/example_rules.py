"""Rules formulated from an example whose value is only a part of a text: the 3 of "3 bedroom flat for sale"."""

import re
from collections.abc import Iterator

from scrapy_gi.fields.rules import Context, Rule
from scrapy_gi.fields.values.numbers import DIGITS
from scrapy_gi.wrapper.hints.examples import Value, numbers_in

_NUMBER = r"{\d+(?:[.,]\d+)*}"
#: The word or sign on each side of a value. Digits vary between records, and so are no context.
_BEFORE = re.compile(r"(?:[^\W\d]{1,20}[^\w\s]?|[^\w\s]) ?$")
_AFTER = re.compile(r" ?(?:[^\W\d]{1,20}|[^\w\s])")
_LONGEST_TEXT = 2000


def rules_for(value: Value, text: str) -> Iterator[Rule]:
    """Rules that may find the value in this text, and its like in other records."""
    text = text[:_LONGEST_TEXT]
    for found in DIGITS.finditer(text) if value.numbers else ():
        if not value.numbers.isdisjoint(numbers_in(found[0])):
            before, after = _BEFORE.search(text, 0, found.start()), _AFTER.match(text, found.end())
            if after:
                yield _rule(_NUMBER + _literal(after[0].removesuffix("s")))
            if before:
                yield _rule(_literal(before[0]) + _NUMBER)
    if isinstance(value.given, str) and (part := re.search(rf"(?i)(?<!\w){re.escape(value.text)}(?!\w)", text)):
        before, after = _BEFORE.search(text, 0, part.start()), _AFTER.match(text, part.end())
        if (before or after) and (before or not part.start()) and (after or part.end() == len(text)):
            left, right = _literal(_sign(before[0])) if before else "^", _literal(after[0]) if after else "$"
            if not after:
                yield _rule(f"^.*{left}{{.+}}$")  # after the last such sign
            yield _rule(f"{left}{{.+?}}{right}")


def _sign(context: str) -> str:
    """The word before a comma is the end of another value, but the word before a colon is a label."""
    return context if context.rstrip()[-1] in ":：" else re.sub(r"^\w+(?=[^\w\s])", "", context)


def _literal(context: str) -> str:
    return " ".join(map(re.escape, context.split(" ")))


def _rule(pattern: str) -> Rule:
    return Rule("value", "text", (Context(pattern),))
