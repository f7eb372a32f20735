"""Telling data from the rest: labels, buttons, glyphs, icons and technical attributes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, takewhile

from scrapy_gi.fields.field import FieldType, Format
from scrapy_gi.fields.meaning.candidate import HEADINGS, OWN, READABLE, Candidate, name_words, suggestions
from scrapy_gi.fields.values.frames import currency_of, stems
from scrapy_gi.fields.values.numbers import DIGIT, read_amount
from scrapy_gi.wordlists import index, is_unspaced, mentions, phrase, table, terms, words

#: Names that an attribute for scripts has only by accident, or that record_id serves.
TECHNICAL = frozenset(
    {"id", "type", "size", "format", "source", "color", "rank", "url", "image", "tags", "time", "reference", "location"}
)
CONTROLS = frozenset({"button", "label", "legend", "option", "summary"})
#: A text that never changes and is longer than this is the site's small print.
LONGEST_CONSTANT = 40

_LABEL_COPIES = 20
_ALPHANUMERIC = re.compile(r"[^\W_]|[★☆⭐✓✔✗✘✅❌]")
_COUNTER = re.compile(r"1 ?(?:/|of|von|de|sur) ?\d*|\+ ?\d\d?(?: more)?")
_NUMBER = re.compile(r"\d+(?:[-_.]\d)?")


def without_junk(candidates: Sequence[Candidate], detail: bool) -> list[Candidate]:
    """The candidates that hold data."""
    _lend_currencies([candidate for candidate in candidates if candidate.kind == "text"])
    links: dict[int | None, Candidate] = {
        candidate.column.slot: candidate for candidate in candidates if candidate.kind == "link"
    }
    labels = _labels(candidates)
    switched = _switched(candidates) | _steps(candidates)
    kept = []
    for candidate in candidates:
        if candidate.kind == "class":
            kept += _from_classes(candidate)
        elif (
            candidate.kind == "text"
            and not candidate.unseen
            and phrase(candidate.first) in terms("availability", "values")
        ):
            kept.append(candidate)  # it may turn to "Out of stock" on any later page
        elif candidate.kind in ("link", "links"):
            kept += [candidate] * (not _is_junk_link(candidate))
        elif candidate.kind in ("image", "images"):
            kept += [candidate] * (not _is_icon(candidate))
        elif not _is_punctuation(candidate) or is_sign(candidate):
            if candidate in labels or candidate in switched or _is_counter(candidate):
                continue
            if candidate.kind in ("attribute", "data"):
                kept += [candidate] * (not _is_technical(candidate))
            elif not _is_boilerplate(candidate) and not _is_fixed(candidate, links.get(candidate.column.link), detail):
                kept.append(candidate)
    return kept


def _lend_currencies(texts: list[Candidate]) -> None:
    """A currency sign that has a column to itself belongs to the number beside it."""
    for at, sign in enumerate(texts):
        if len(sign.distinct) <= 6 and all(map(is_currency, sign.distinct)):
            beside = (*texts[at + 1 : at + 2], *texts[max(0, at - 1) : at])
            if amount := next((each for each in beside if each.rows <= sign.rows and each.first[0].isdigit()), None):
                currency = currency_of(sign.first, amount.site) if len(sign.distinct) == 1 else ""
                amount.site = replace(amount.site, currency=currency)
                amount.hints["money"] = 1


def _is_punctuation(candidate: Candidate) -> bool:
    """Whether the texts are glyphs. A dash may also stand for a missing value, but a bracket or a comma doesn't."""
    marks = [value for value in candidate.distinct[:20] if not _ALPHANUMERIC.search(value)]
    joints = sum(candidate.values.count(mark) for mark in marks if mark[0] in "[](),;|")
    return len(marks) == len(candidate.distinct[:20]) or joints > 0.5 * len(candidate.rows)


def is_sign(candidate: Candidate) -> bool:
    """Whether the texts are the currencies or the periods of amounts that stand in another column."""
    values = candidate.distinct
    if candidate.kind != "text" or len(values) > 6:
        return False
    if all(map(is_currency, values)):
        return len(values) > 1
    amounts = [read_amount(f"1 {value}", money=True) for value in values if len(value) < 20]
    units = [amount.frame.unit for amount in amounts if amount]
    return units == values and all(index("units").get(unit.lower(), "period") == "period" for unit in units)


def is_currency(value: str) -> bool:
    return value in index("currencies") or value in table("currencies")


def _labels(candidates: Sequence[Candidate]) -> set[Candidate]:
    """The texts that are labels of other columns. Where a supposed label is a value itself, the column loses it."""
    few = (each for each in candidates if each.kind == "text" and len(each.distinct) <= 3)
    texts: dict[str, list[Candidate]] = {}
    for each in few:
        for value in each.distinct:
            texts.setdefault(phrase(value), []).append(each)
    labels = set()
    for candidate in candidates:
        label = phrase(candidate.column.label)
        found = [each for each in texts.get(label, [])[:_LABEL_COPIES] if label and each is not candidate]
        fitting = [each for each in found if candidate.is_labelled or _can_label(each, candidate)]
        labels.update(fitting)
        if found and not fitting:
            candidate.label = ""
            vars(candidate).pop("hints", None)
    return labels


def _can_label(text: Candidate, value: Candidate) -> bool:
    """A label stands wherever its value does, stays the same, and has no name of its own such as "city"."""
    if (
        len(text.rows & value.rows) < 0.95 * len(value.rows)
        or len({tuple(stems(words(each))) for each in text.distinct}) > 1
    ):
        return False
    return text.hint("label") == 1 or not text.own_names - value.own_names - {"title"}


def _switched(candidates: Sequence[Candidate]) -> set[Candidate]:
    """Badges that every card holds, side by side, for a style sheet to show the right one."""
    alike: dict[str, list[Candidate]] = {}
    for each in candidates:
        if each.kind == "text" and each.constant and each.fill > 0.9 and each.column.names:
            for mark in each.column.names[0]:
                if not {"badge", "status", "tags"}.isdisjoint(suggestions(mark)):
                    alike.setdefault(mark.partition("--")[0], []).append(each)
    groups = (set(badges) for badges in alike.values())
    return {each for badges in groups if len(badges) > 1 and any(map(_is_variant, badges)) for each in badges}


def _steps(candidates: Sequence[Candidate]) -> set[Candidate]:
    """Texts that count 1, 2, 3 in every record: a slider's buttons, or a scale to vote on."""
    fixed = [each for each in candidates if each.kind == "text" and len(each.distinct) == 1 and not each.is_labelled]
    steps: set[Candidate] = set()
    for start in (at for at, each in enumerate(fixed) if each.first == "1"):
        run = list(takewhile(lambda step: step[1].first == str(step[0]), enumerate(fixed[start:], 1)))
        steps.update(each for _, each in run if len(run) > 2)
    return steps


def _is_variant(badge: Candidate) -> bool:
    return badge.column.hidden or any("--" in mark for mark in badge.column.names[0])


def _is_counter(candidate: Candidate) -> bool:
    """Whether the texts belong to a gallery ("1 / 12") or count what a shortened list leaves out ("+3")."""
    if candidate.is_labelled or candidate.hint("rating", "floor"):
        return False
    if candidate.hint("gallery") >= OWN and candidate.type == "list" and DIGIT.search(candidate.first):
        return True
    return all(map(_COUNTER.fullmatch, candidate.distinct))


def _is_boilerplate(candidate: Candidate) -> bool:
    """Whether the texts are labels or the words of buttons."""
    distinct = candidate.distinct
    if any(name.startswith(("material-icons", "material-symbols")) for name in chain(*candidate.column.names[:1])):
        return True  # a font draws these words as icons
    if candidate.kind == "group" or (candidate.is_labelled and not candidate.first.endswith((":", "："))):
        return False
    if len(distinct) > 3 or (len(distinct) > 1 and candidate.variety > 0.5):
        return candidate.kind == "list" and 2 * sum(map(is_action, candidate.raw)) > len(candidate.raw) > 1
    pressed = "button" in candidate.column.tags[:2] or any("btn" in names for names in candidate.column.names[:2])
    if candidate.kind == "text" and pressed and not DIGIT.search(candidate.first):
        return True
    actions = [value for value in distinct if is_action(value)]
    return (
        (all(map(_is_label, distinct)) and not is_sign(candidate))
        or len(actions) == len(distinct)
        or 2 * sum(map(candidate.values.count, actions)) > len(candidate.rows) * 1.5
    )


def _is_label(value: str) -> bool:
    if value.endswith((":", "：")) or is_currency(value) or value.lower() in index("units"):
        return True
    wording = phrase(value)
    named = wording in index("names") and wording not in terms("stand-alone")
    return not DIGIT.search(value) and (named or wording in terms("lead-ins"))


def is_action(text: str) -> bool:
    return len(text) < 60 and mentions(text, "actions") and not DIGIT.search(text)


def _is_fixed(candidate: Candidate, link: Candidate | None, detail: bool) -> bool:
    """Whether a text that never changes is part of the template, and not a value such as the city or "In stock"."""
    column = candidate.column
    if len(candidate.distinct) > 1:
        return False
    if column.hidden or not CONTROLS.isdisjoint(column.tags[:2]) or candidate.hint("hidden") >= OWN:
        return True
    if candidate.first.endswith(("?", "？")) and "a" in column.tags[:2] and candidate.fill < 1:
        return True  # a link to a help page
    if not candidate.constant or column.itemprop:
        return False
    if candidate.is_labelled:
        return detail and candidate.length > LONGEST_CONSTANT
    named = any(strength >= OWN and name in table("names") for name, strength in candidate.hints.items())
    if detail:
        return not named or candidate.length > LONGEST_CONSTANT or not HEADINGS.isdisjoint(column.tags[:2])
    if (
        "a" in column.tags[:-1][:2]
        and candidate.shares[column.tags.index("a")] == 1
        and not (link and link.variety <= 0.5)
    ):
        return not candidate.own_names - {
            "url",
            "type",
        }  # the same words for a different link each time, or for a script
    if candidate.type == "list" and not words(candidate.first):
        return True  # a scale to vote on
    proper_name = (
        candidate.length < 2 * LONGEST_CONSTANT
        and not any(word.islower() and len(word) > 3 for word in candidate.first.split())
        and not is_unspaced(candidate.first)
    )
    return candidate.length > LONGEST_CONSTANT and not (
        proper_name or candidate.hint("title", "description", "address", "location")
    )


def _is_junk_link(candidate: Candidate) -> bool:
    some = candidate.distinct[:5]
    if not any(
        url.startswith(("http", "ftp", "file:", "tel:")) or (url.startswith("mailto:") and "@" in url.partition("?")[0])
        for url in some
    ):
        return True
    return candidate.constant and len(candidate.rows) > 2


def _is_icon(candidate: Candidate) -> bool:
    if candidate.variety > 0.5 and len(candidate.rows) > 2:
        return False
    if candidate.constant and len(candidate.rows) > 2:
        return not candidate.hint("image") or _is_drawn(candidate)
    return _is_drawn(candidate)


def _is_drawn(candidate: Candidate) -> bool:
    marks = [word for names in candidate.column.names[:1] for name in names for word in name_words(name)]
    return all(
        url.partition("?")[0].endswith((".svg", ".gif")) or not terms("icons").isdisjoint([*marks, *name_words(url)])
        for url in candidate.distinct[:5]
    )


def _is_technical(candidate: Candidate) -> bool:
    column = candidate.column
    if column.kind == "data" or (column.itemprop and column.attribute not in READABLE):
        key = column.attribute.rpartition(".")[2] if column.kind == "data" else column.itemprop
        if key.startswith("@") or not terms("for machines").isdisjoint(name_words(key)):
            return True
        if not terms("other things").isdisjoint(column.attribute.split(".")[:-1]) and key not in ("url", "contentUrl"):
            return True
        return column.kind == "attribute" and column.attribute not in ("content", "datetime", "value")
    if column.attribute in READABLE:
        some = candidate.distinct[:6]
        return (candidate.constant and candidate.type == "text") or 2 * sum(map(is_action, some)) >= len(some)
    if column.attribute in ("datetime", "content"):
        return False
    if not column.attribute.startswith("data-") or candidate.constant or candidate.first[0] in "{[<":
        return True
    said = name_words(column.attribute)
    named = index("names").get(" ".join(said[-2:])) or index("names").get(said[-1])
    return (
        named is None
        or named in TECHNICAL
        or (named == "title" and len(said) > 2)
        or not terms("for machines").isdisjoint(said)
    )


def _from_classes(candidate: Candidate) -> list[Candidate]:
    """Classes are data when they give a rating, or a state such as "sold"."""
    if all(value.lower() in terms("numerals") for value in candidate.distinct):
        rating = candidate.typed("number", Format("number"))
    elif all(len(_NUMBER.findall(value)) == 1 for value in candidate.distinct) and (
        candidate.hint("rating") == 1 or all("rating" in suggestions(value) for value in candidate.distinct)
    ):
        rating = candidate.typed(*_stars(candidate.distinct))
    else:
        return _flags(candidate)
    rating.label = "rating" if rating.type == "number" else "rating code"
    return [rating] if candidate.fill > 0.3 else []


def _stars(classes: list[str]) -> tuple[FieldType, Format]:
    """In "stars-4" the number is the rating. In "stars-45" there is no telling, so the code stays text."""
    ahead = {_NUMBER.split(value)[0] for value in classes}
    if len(ahead) == 1 and all(
        value.removeprefix(min(ahead)) in ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10"] for value in classes
    ):
        return "number", Format("number", prefix=ahead.pop())
    return "text", Format("text", prefix=ahead.pop() if len(ahead) == 1 else "")


def _flags(candidate: Candidate) -> list[Candidate]:
    flags = []
    present = [value.split() for value in candidate.distinct[:50]]
    for name in dict.fromkeys(name for names in present for name in names):
        state = [
            word for word in name_words(re.split("--|__", name)[-1]) if word == "new" or word not in terms("layout")
        ]
        state = state[1:] if state[:1] in (["is"], ["status"]) else state
        if "".join(state) in terms("states") and (candidate.fill < 1 or not all(name in names for names in present)):
            flags.append(candidate.typed("boolean", Format("boolean", caption=name)))
            flags[-1].label = " ".join(state)
    return flags
