"""The columns that are worth scoring. Marks, labels and attributes for scripts are many, and plainly hold no data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scrapy_gi.fields.field import FieldType, Format
from scrapy_gi.fields.meaning.candidate import READABLE, Candidate, as_text
from scrapy_gi.fields.meaning.lexicon import name_words, readings, suggestions, value_meanings
from scrapy_gi.fields.values.frames import currency_of
from scrapy_gi.fields.values.numbers import DIGIT, read_amount
from scrapy_gi.wordlists import index, mentions, phrase, table, terms

_ALPHANUMERIC = re.compile(r"[^\W_]|[★☆⭐✓✔✗✘✅❌]")
_ADDRESS = re.compile(r"http|ftp|file:|tel:|mailto:[^?]*@")
_COUNTER = re.compile(r"\+ ?\d\d?(?: \w+)?|1 ?/ ?\d+|1, 2, 3\b[\d, ]*")
#: The most wordings that a control has.
_MOST_STATES = 4
_IN_BRACKETS = re.compile(r"[(\[（](?:in )?([^()\[\]]{1,4})[)\]）]")
_NUMBER = re.compile(r"\d+(?:[-_.]\d)?")


def sifted(candidates: Sequence[Candidate], detail: bool) -> Iterator[Candidate]:
    _lend_currencies([each for each in candidates if each.kind == "text"])
    labels = {phrase(each.label) for each in candidates if each.is_labelled}
    # Every card may hold all the variants of a badge, for a style sheet to show the right one.
    variants = Counter(map(_varied_class, candidates))
    for each in (each for each in candidates if not _varied_class(each) or variants[_varied_class(each)] == 1):
        if each.kind == "class":
            yield from _from_classes(each)
        elif each.kind in ("link", "links"):
            is_fixed = len(each.distinct) == 1 and len(each.rows) > (1 if detail else 2)
            if not is_fixed and any(map(_ADDRESS.match, each.some)):
                yield each
        elif not (_is_mark(each) or _is_control(each) or _is_technical(each) or _is_fixed(each, labels, detail)):
            yield each


def _varied_class(candidate: Candidate) -> str:
    """For a text that every record has, "badge" if its class is such as "badge--new"."""
    is_fixed = candidate.constant and candidate.fill == 1 and not candidate.is_labelled
    names = (name for names in candidate.column.names[:1] for name in names if is_fixed and "--" in name)
    return next((name.partition("--")[0] for name in names if "badge" in readings(name.partition("--")[0])), "")


def _is_mark(candidate: Candidate) -> bool:
    """Whether the texts are glyphs, a scale to vote on, a gallery's "1 / 12" or a shortened list's "+3"."""
    if candidate.is_labelled or not all(map(_COUNTER.fullmatch, candidate.some)):
        return not any(map(_ALPHANUMERIC.search, candidate.distinct[:40])) and not sign_name(candidate)
    return True


def _is_control(candidate: Candidate) -> bool:
    """Whether the texts are the same few words that ask the reader to act, or that name a fact without giving it."""
    texts = candidate.distinct
    if len(texts) > _MOST_STATES or len(texts) == len(candidate.rows) or candidate.length > 35 or candidate.is_labelled:
        return False
    is_name = candidate.constant and phrase(texts[0]) in index("names") and phrase(texts[0]) not in terms("stand-alone")
    # A button's words change with the record's state: "Apply", "Applied".
    is_button = not {"a", "button"}.isdisjoint(candidate.column.tags[:2])
    actions = Counter(mentions(as_text(candidate.values[row]), "actions") for row in candidate.first_rows)
    is_action = actions[True] > actions[False] if is_button else len(texts) <= 2 and not actions[False]
    # "Free delivery" is the name of a fact and a value of it too. As a value, it is not in every record.
    if any(any(value_meanings(text).values()) for text in texts) and (is_action or candidate.fill < 1):
        return False
    is_help = "a" in candidate.column.tags[:2] and candidate.constant and texts[0].endswith(("?", "？"))
    return (is_name or is_action or is_help) and not DIGIT.search(texts[0]) and not candidate.column.itemprop


def _is_technical(candidate: Candidate) -> bool:
    """Whether no reader sees it, and it is a path or an attribute whose name has no meaning."""
    column = candidate.column
    if column.kind == "data":
        return candidate.first.startswith("/")
    if column.kind != "attribute" or column.attribute in ("datetime", "content") or column.itemprop:
        return False
    return candidate.constant or not (column.attribute in READABLE or any(map(readings, candidate.program_names())))


def _is_fixed(candidate: Candidate, labels: set[str], detail: bool) -> bool:
    """Whether it is a label, or on a detail page a part of the template that nothing gives a meaning."""
    first = candidate.first
    if len(candidate.distinct) > 1 or (candidate.is_labelled and not first.endswith((":", "："))):
        return False
    if first.endswith((":", "：")) or phrase(first) in labels - {""} or is_currency(first):
        return True
    if any(name.startswith("material-") for names in candidate.column.names[:1] for name in names):
        return True  # a font draws these words as icons
    if not candidate.constant or candidate.kind == "data":
        return False
    if not candidate.column.itemprop and (candidate.unseen or "button" in candidate.column.tags[:2]):
        return True
    return detail and not (any(map(suggestions, candidate.own_words())) or value_meanings(first[:40]))


def _lend_currencies(texts: list[Candidate]) -> None:
    """A currency sign that has a column to itself belongs to the number beside it. One in a header, as in
    "Price (€)", belongs to the numbers under it."""
    for at, sign in enumerate(texts):
        if (stated := _currency_in(sign.column.label)) and sign.type in ("number", "money"):
            sign.site, sign.type = replace(sign.site, currency=currency_of(stated, sign.site)), "money"
        elif len(sign.distinct) <= 6 and all(map(is_currency, sign.distinct)):
            beside = (*texts[at + 1 : at + 2], *texts[max(0, at - 1) : at])
            if amount := next((each for each in beside if each.rows <= sign.rows and each.first[0].isdigit()), None):
                currency = currency_of(sign.first, amount.site) if len(sign.distinct) == 1 else ""
                amount.site = replace(amount.site, currency=currency)
                if amount.type == "number":
                    amount.type = "money"


def _currency_in(header: str) -> str:
    """The currency in a header's brackets. A letter or a unit, as in "Height (Ft)", is more likely a measure."""
    inside = found[1] if (found := _IN_BRACKETS.search(header)) else ""
    is_measure = inside.lower() in index("units") or (len(inside) == 1 and inside.isalpha())
    return inside if is_currency(inside) and not is_measure else ""


def is_currency(value: str) -> bool:
    return value in index("currencies") or value in table("currencies")


def sign_name(candidate: Candidate) -> str:
    """The key for texts that are the currencies or the periods of prices in another column, or else ""."""
    values = candidate.distinct
    if candidate.kind != "text" or len(values) > 6 or candidate.length > 20:
        return ""
    if all(map(is_currency, values)):
        return "currency" if len(values) > 1 else ""
    units = [amount.frame.unit for value in values if (amount := read_amount(f"1 {value}", money=True))]
    are_periods = units == values and all(index("units").get(unit.lower(), "period") == "period" for unit in units)
    return "price_unit" if are_periods else ""


def _from_classes(candidate: Candidate) -> list[Candidate]:
    """Classes are data when they give a rating, or a state such as "sold"."""
    if all(value.lower() in terms("numerals") for value in candidate.distinct):
        rating = candidate.typed("number", Format("number"))
    elif all(len(_NUMBER.findall(value)) == 1 for value in candidate.distinct) and any(
        "rating" in suggestions(text) for text in (candidate.first, *candidate.own_words())
    ):
        rating = candidate.typed(*_stars(candidate.distinct))
    else:
        return _flags(candidate)
    rating.label = "rating" if rating.type == "number" else "rating code"
    return [rating]


def _stars(classes: list[str]) -> tuple[FieldType, Format]:
    """In "stars-4" the number is the rating. In "stars-45" there is no telling, so the code stays text."""
    ahead = {_NUMBER.split(value)[0] for value in classes}
    prefix = ahead.pop() if len(ahead) == 1 else ""
    if prefix and {value.removeprefix(prefix) for value in classes} <= {str(number) for number in range(11)}:
        return "number", Format("number", prefix=prefix)
    return "text", Format("text", prefix=prefix)


def _flags(candidate: Candidate) -> list[Candidate]:
    flags = []
    present = [value.split() for value in candidate.distinct[:50]]
    for name in dict.fromkeys(name for names in present for name in names):
        said = name_words(re.split("--|__", name)[-1])
        state = [word for word in said if word == "new" or word not in terms("layout")]
        state = state[1:] if state[:1] in (["is"], ["status"]) else state
        is_tick = "".join(said[-1:]) in terms("ticks", "icons") and {"no", "not"}.isdisjoint(said)
        if is_tick and candidate.is_labelled:
            flags.append(candidate.typed("boolean", Format("boolean", caption=name)))
        elif "".join(state) in terms("states") and (candidate.fill < 1 or not all(name in names for names in present)):
            flags.append(candidate.typed("boolean", Format("boolean", caption=name)))
            flags[-1].label = " ".join(["is", *state])
    return flags
