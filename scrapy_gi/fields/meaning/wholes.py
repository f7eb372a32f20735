"""A text that is also given in parts: is it one value, or several facts on one line?"""

from __future__ import annotations

from collections.abc import Sequence

from scrapy_gi.fields.meaning.candidate import HEADINGS, OWN, PARAGRAPH, Candidate
from scrapy_gi.fields.values.frames import says_only, stems
from scrapy_gi.fields.values.numbers import read_amount
from scrapy_gi.fields.values.types import PLACES, is_displayed_url, resembles_date
from scrapy_gi.wordlists import phrase, terms, words

#: Markup that stresses words in running text.
STRESS = frozenset({"b", "strong", "em", "i", "mark", "u", "sup", "sub", "wbr"})
QUANTITIES = ("money", "number", "date")


def wholes_or_parts(everything: Sequence[Candidate], kept: Sequence[Candidate]) -> list[Candidate]:
    by_slot: dict[int | None, Candidate] = {candidate.column.slot: candidate for candidate in everything}
    all_parts: dict[Candidate, list[Candidate]] = {}
    for candidate in everything:
        if whole := by_slot.get(candidate.column.whole):
            all_parts.setdefault(whole, []).append(candidate)
    chosen = set(kept)

    def drop_parts(whole: Candidate, into: Candidate) -> None:
        parts = all_parts.get(whole, [])
        for part in parts:
            # A date or a price in running text is still worth having.
            if into.type != "text" or part.type not in ("date", "money") or part.constant or part in all_parts:
                if part in chosen and (into.type in QUANTITIES or len(parts) == 1):
                    into.absorb(part)
                chosen.discard(part)
                drop_parts(part, into)

    for whole in sorted(all_parts, key=lambda whole: len(whole.column.tags)):
        parts = [part for part in all_parts[whole] if part in chosen]
        if whole in chosen and parts and _is_one_value(whole, parts, all_parts[whole]):
            drop_parts(whole, whole)
        elif whole in chosen and (parts or _hardly_varies(whole)):
            chosen.remove(whole)
            chosen -= _remnants(whole, parts)
        elif whole.constant and whole not in kept:
            chosen -= {part for part in parts if _is_bare(part, whole) or whole.length > 40}
    return [candidate for candidate in kept if candidate in chosen]


def _hardly_varies(whole: Candidate) -> bool:
    return whole.constant or (whole.type == "text" and len(whole.distinct) <= 3 and whole.variety < 0.5)


def _is_one_value(whole: Candidate, parts: list[Candidate], with_junk: list[Candidate]) -> bool:
    varying = [part for part in parts if not part.constant] or parts
    if any(part.column.struck for part in parts) and not all(part.column.struck for part in varying):
        return False
    if not whole.column.hidden and whole.type == "text" and any(part.column.hidden for part in with_junk):
        return False
    if any(part.kind == "list" and part.type == "list" for part in parts):
        return False
    if whole.type in QUANTITIES:
        return _is_one_quantity(whole, parts)
    if all(map(resembles_date, whole.distinct[:5])) and all(part.length < 10 for part in parts) and whole.length < 13:
        return not any(resembles_date(part.first) for part in parts)  # a calendar leaf: a day, and a month below it
    marked = [part for part in with_junk if not _is_bare(part, whole)]
    links = {part.column.link for part in parts}
    if marked and all(_is_stress(part, whole) for part in marked) and not any(map(_has_label, parts)):
        return True
    ragged = sum(_is_bare(part, whole) and len(part.rows) < 0.8 * len(whole.rows) for part in parts)
    prose = whole.length > PARAGRAPH and not any(map(_has_label, parts))
    if ragged >= (3 if not prose else 2 if marked else 1):
        return True  # text that breaks in a different place each time
    if is_displayed_url(whole.distinct) and " - " not in whole.first:
        return True
    if len(varying) == 1 and len(parts) == 1:
        return varying[0].rows != whole.rows and not varying[0].label
    if any(part.type in ("money", "date") or _has_label(part) for part in varying):
        return False
    named = [part.own_names for part in parts]
    if whole.hint("address", "location") >= OWN or whole.column.tags[0] == "address":
        return (
            len(links) == 1
            and all(map(PLACES.issuperset, named))
            and all(not part.first.startswith("+") for part in with_junk)
        )
    if whole.hint("description") == 1 and whole.length > 80:
        return not any(named[at] - {"description"} for at, part in enumerate(parts) if not _is_bare(part, whole))
    if "a" in whole.column.tags[:-1][:2] or not HEADINGS.isdisjoint(whole.column.tags[:2]):
        # The words of one link or heading, unless they are marked as different things.
        own = [names for names, part in zip(named, parts, strict=True) if not _is_bare(part, whole)]
        return (
            len(links) == 1
            and all(part.type == "text" for part in varying)
            and not any(own)
            and bool(marked)
            and _is_spaced(whole, parts)
        )
    return False


def _is_one_quantity(whole: Candidate, parts: list[Candidate]) -> bool:
    """Whether the parts are a number's digits, currency, unit and caption, or a date's day and time."""
    if whole.type == "date":
        others = [
            part
            for part in parts
            if part.type == "text" and not part.constant and not any(map(str.isdigit, part.first))
        ]
        return sum(part.type == "date" for part in parts) < 2 and (
            not others or all(part.type != "date" for part in parts)
        )
    money = whole.type == "money"
    amounts = [read_amount(value, money=money) for value in whole.distinct[:12]]
    plain = [
        a and not a.frame.crowded and not a.frame.aside and says_only(a.frame, whole.format.caption) for a in amounts
    ]
    typed = [part for part in parts if part.type in QUANTITIES]
    if not typed or all(plain):
        wording = set(stems([*whole.format.caption.split(), *whole.format.words])) - set(
            stems(list(terms("qualifiers")))
        )
        # Words that only some of the numbers have are a fact of their own.
        return not typed or not any(
            part.type == "text"
            and len(part.rows) < 0.95 * len(typed[0].rows)
            and not wording.isdisjoint(stems(words(part.first)))
            for part in parts
        )
    # The parts are better, unless the number's own part lacks its unit or currency, or many of the records.
    alone = [p for p in typed if (p.type, p.unit) == (whole.type, whole.unit) and len(p.rows) > 0.7 * len(whole.rows)]
    read = sum("value" in item for item in whole.items.values()) > 0.7 * len(whole.items)
    return not alone and read and 2 * sum(bool(a and not a.frame.crowded) for a in amounts) > len(amounts)


def _is_bare(part: Candidate, whole: Candidate) -> bool:
    """Whether the part is text of the whole's own element."""
    return len(part.column.tags) == len(whole.column.tags)


def _is_stress(part: Candidate, whole: Candidate) -> bool:
    """Whether the part is stressed words that come and go, or the words that were searched for."""
    if part.column.tags[0] not in STRESS or part.type in QUANTITIES or part.column.link != whole.column.link:
        return False
    repeated = len({value.lower() for value in part.distinct}) <= 2 and len(part.rows) > 2
    return (part.rows != whole.rows or repeated) and not part.first.endswith((":", "："))


def _has_label(part: Candidate) -> bool:
    return part.label.endswith((":", "："))


def _is_spaced(whole: Candidate, parts: list[Candidate]) -> bool:
    """Whether the parts run on as words do, and don't each start a line."""
    return any(_is_bare(part, whole) for part in parts) or len({part.column.names[0] for part in parts}) == 1


def _is_caption(part: Candidate, whole: Candidate) -> bool:
    return part.rows == whole.rows and not part.constant and set(map(phrase, part.distinct)) == {whole.format.caption}


def _remnants(whole: Candidate, parts: list[Candidate]) -> set[Candidate]:
    """The text between a list's items, a number's caption, footnote marks, and parts that only repeat the whole."""
    listed = any(part.type == "list" for part in parts)
    return {
        part
        for part in parts
        if (listed and _is_bare(part, whole) and (part.fill < whole.fill / 2 or part.values == whole.values))
        or (whole.type in QUANTITIES and part.type == "text" and _is_caption(part, whole))
        or (part.column.tags[0] == "sup" and part.length < 3)
        or (
            len(parts) > 1
            and part.values == whole.values
            and any(not other.constant and other.fill > whole.fill / 2 for other in parts if other is not part)
        )
    }
