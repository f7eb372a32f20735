"""Telling data from the rest: labels, buttons, glyphs, icons and technical attributes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from scrapy_gi.fields.candidate import OWN, Candidate, name_words, suggestions
from scrapy_gi.fields.field import Format
from scrapy_gi.fields.locale import currency_of
from scrapy_gi.fields.vocabulary import index, mentions, phrase, table, terms, words

#: Attributes that are written for readers.
READABLE = frozenset({"title", "alt", "aria-label", "datetime", "content"})
#: Names that an attribute for scripts has only by accident, or that record_id serves.
TECHNICAL = frozenset(
    {
        "id",
        "type",
        "size",
        "format",
        "source",
        "color",
        "rank",
        "url",
        "image",
        "tags",
        "time",
        "reference",
        "location",
        "title",
    }
)

_ALPHANUMERIC = re.compile(r"[^\W_]|[★⭐✓✔✗✘]")


def without_junk(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates that hold data. A label or currency sign among the others goes to the value beside it."""
    by_slot = {candidate.column.slot: candidate for candidate in candidates}
    labels = {phrase(candidate.label) for candidate in candidates if candidate.label}
    texts = [candidate for candidate in candidates if candidate.kind == "text"]
    for sign, *beside in zip(texts, [*texts[1:], None], [None, *texts], strict=False):
        if sign and len(sign.distinct) == 1 and _is_currency(sign.distinct[0]):
            amount = next((c for c in beside if c and c.rows == sign.rows and c.distinct[0][0].isdigit()), None)
            if amount:
                amount.site = replace(amount.site, currency=currency_of(sign.distinct[0], amount.site))
                amount.hints["money"] = 1
    kept = []
    for candidate in candidates:
        if candidate.kind == "class":
            kept += _from_classes(candidate)
        elif not _is_junk(
            candidate, by_slot.get(-1 if candidate.column.link is None else candidate.column.link), labels
        ):
            kept.append(candidate)
    return kept


def _is_junk(candidate: Candidate, link: Candidate | None, labels: set[str]) -> bool:
    if candidate.kind in ("link", "links"):
        return _is_junk_link(candidate)
    if candidate.kind in ("image", "images"):
        return _is_icon(candidate)
    if not any(map(_ALPHANUMERIC.search, candidate.distinct)):
        return True
    if candidate.kind == "attribute":
        return _is_technical(candidate)
    if candidate.kind == "data":
        return (
            candidate.column.attribute.rpartition(".")[2].startswith("@")
            or "currency" in candidate.column.attribute.lower()
        )
    if len(candidate.distinct) > 3 or candidate.kind == "group":
        return False
    if candidate.variety > 0.5 and len(candidate.distinct) > 1:
        return False
    pressed = "button" in candidate.column.tags[:3] or (link is not None and link.variety > 0.5 and candidate.constant)
    if all(_is_label(value, labels) or _is_action(value) for value in candidate.distinct):
        return True
    return len(candidate.distinct) == 1 and (
        candidate.column.hidden or ("button" in candidate.column.tags[:3]) or (pressed and _stands_alone(candidate))
    )


def _stands_alone(candidate: Candidate) -> bool:
    """Whether the text is all that its link shows, and not one of the things on a linked card."""
    tags = candidate.column.tags
    return (
        "a" in tags[:2]
        and tags.index("a") < len(tags) - 1
        and candidate.shares[tags.index("a")] == 1
        and candidate.fill > 0.9
    )


def _is_currency(value: str) -> bool:
    return value in index("currencies") or value in table("currencies")


def _is_label(value: str, labels: set[str]) -> bool:
    if value.endswith((":", "：")) or _is_currency(value) or value.lower() in index("units"):
        return True
    wording = phrase(value)
    if any(map(str.isdigit, value)):
        return False
    return wording in labels or (wording in index("names") and wording != "in stock") or wording in terms("lead-ins")


def _is_action(value: str) -> bool:
    return len(value) < 50 and mentions(value, "actions") and not any(map(str.isdigit, value))


def _is_junk_link(candidate: Candidate) -> bool:
    some = candidate.distinct[:5]
    if not any(value.startswith(("http", "ftp", "mailto:", "tel:")) for value in some):
        return True
    if candidate.constant and len(candidate.rows) > 2:
        return True
    return all(not terms("action links").isdisjoint(words(_path_and_keys(value))) for value in some) and len(some) > 1


def _path_and_keys(url: str) -> str:
    return url.split("/", 3)[-1]


def _is_icon(candidate: Candidate) -> bool:
    if candidate.variety > 0.5 and len(candidate.rows) > 2:
        return False
    marks = [*(word for name in candidate.column.names[:1] for part in name for word in name_words(part))]
    drawn = all(
        value.partition("?")[0].endswith((".svg", ".gif")) or not terms("icons").isdisjoint([*marks, *words(value)])
        for value in candidate.distinct[:5]
    )
    return drawn or (candidate.constant and len(candidate.rows) > 2)


def _is_technical(candidate: Candidate) -> bool:
    column = candidate.column
    if column.itemprop:
        return "currency" in column.itemprop.lower() or column.itemprop == "position"
    if column.attribute in READABLE:
        if column.attribute in ("datetime", "content") or candidate.type in ("number", "money", "date"):
            return candidate.constant and candidate.type == "text"
        return candidate.constant or 2 * sum(map(_is_action, candidate.distinct[:6])) >= len(candidate.distinct[:6])
    if not column.attribute.startswith("data-") or candidate.constant or candidate.distinct[0][0] in "{[<":
        return True
    last = name_words(column.attribute)[-1]
    named = index("names").get(last) or index("names").get(" ".join(name_words(column.attribute)[-2:]))
    return named is None or named in TECHNICAL


def _from_classes(candidate: Candidate) -> list[Candidate]:
    """Classes are data when they give a rating or a state such as "sold"."""
    if all(value.lower() in terms("numerals") for value in candidate.distinct):
        candidate.type = "number"
        candidate.format = Format("number")
        candidate.hints["rating"] = 1
        return [candidate]
    rated = candidate.hint("rating") >= OWN or all("rating" in suggestions(value) for value in candidate.distinct)
    if rated and all(len(re.findall(r"\d+(?:[-_.]\d)?", value)) == 1 for value in candidate.distinct):
        candidate.hints["rating"] = 1
        return [candidate]
    flags = []
    for name in dict.fromkeys(name for value in candidate.distinct[:50] for name in value.split()):
        found = name_words(name)
        state = next((found[-n:] for n in (3, 2, 1) if "".join(found[-n:]) in terms("states")), None)
        if state and not all(name in (value or "").split() for value in candidate.values):
            flag = replace(candidate, label=" ".join(state), copies=[])
            flag.type, flag.format = "boolean", Format("boolean", caption=name)
            flags.append(flag)
    return flags
