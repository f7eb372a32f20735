"""A text that is also given in parts. Where it is plainly one value or plainly several, the other reading goes."""

from __future__ import annotations

from collections.abc import Sequence

from scrapy_gi.fields.meaning.candidate import QUANTITIES, Candidate, parts_by_whole, wholes_of
from scrapy_gi.fields.meaning.lexicon import suggestions
from scrapy_gi.fields.values.types import PLACES, is_displayed_url
from scrapy_gi.wordlists import mentions, phrase, terms, words

#: Markup that stresses words in running text.
_STRESS = frozenset({"b", "strong", "em", "i", "mark", "u", "sup", "sub", "wbr"})


def without_misreadings(kept: Sequence[Candidate], everything: Sequence[Candidate]) -> list[Candidate]:
    parts, usable = parts_by_whole(everything), set(kept)
    wholes = {whole: _is_one_value(whole, parts[whole], usable) for whole in kept if whole in parts}
    left = []
    for each in kept:
        if single := next((whole for whole in reversed(wholes_of(each)) if wholes.get(whole)), None):
            single.copies += each.columns * (single.type != "text")
            single.label = single.label or each.label * each.is_labelled
        elif wholes.get(each) is not False:
            left.append(each)
    return left


def _is_one_value(whole: Candidate, parts: list[Candidate], kept: set[Candidate]) -> bool | None:
    """None where the model has to decide."""
    values = [part for part in parts if part in kept]
    if len({part.column.struck for part in values if not part.constant}) > 1:
        return False
    varying = [part.rows for part in values if not part.constant]
    if varying == [whole.rows] and any(_is_control(part) for part in parts):
        return False
    if not values or any(part.form == "list" for part in parts):
        return None
    if whole.type in QUANTITIES:
        return _is_one_quantity(whole, values)
    return _is_one_text(whole, parts) or None


def _is_one_text(whole: Candidate, parts: list[Candidate]) -> bool:
    """Whether it is a web address, running text with stressed words, or a postal address."""
    if is_displayed_url(whole.some) and " - " not in whole.first:
        return True
    if any(part.is_labelled or part.column.hidden or part.column.link != whole.column.link for part in parts):
        return False
    marked = [part for part in parts if not is_bare(part, whole)]
    if marked and all(_is_stress(part, whole) for part in marked):
        return True
    said = [{name for text in each.own_words() for name in suggestions(text)} for each in (whole, *marked)]
    is_address = whole.column.tags[0] == "address" or "address" in said[0]
    return is_address and all(map(PLACES.issuperset, said)) and whole.length < 80


def _is_one_quantity(whole: Candidate, parts: list[Candidate]) -> bool | None:
    """Whether the parts are a number's digits, currency, unit and caption, or a date's day and time."""
    same = [part for part in parts if (part.type, part.unit) == (whole.type, whole.unit)]
    own_words = {*whole.caption.split(), *terms("qualifiers"), *terms("date words")} if whole.type != "date" else ()
    facts = [
        part
        for part in parts
        if part.form == "text"
        and not (part.constant and part.rows == whole.rows)
        and not any(phrase(value) in own_words or set(words(value)) <= set(own_words) for value in part.some)
    ]
    if same and (len(same) > 1 or facts) and sum(len(part.rows) for part in same) >= len(whole.rows):
        return False if facts or not same[0].rows.isdisjoint(same[1].rows) else None
    return 2 * sum("value_text" in item for item in whole.items.values()) < len(whole.items) or None


def _is_control(part: Candidate) -> bool:
    return part.constant and part.column.tags[:1] in (("a",), ("button",)) and mentions(part.first, "actions")


def _is_stress(part: Candidate, whole: Candidate) -> bool:
    """Whether the part is stressed words that come and go, or the words that were searched for."""
    is_repeated = len({value.lower() for value in part.distinct}) <= 2 < len(part.rows)
    if part.column.tags[0] in _STRESS:
        return part.form not in QUANTITIES and (part.rows != whole.rows or is_repeated)
    # Any element may highlight a search term, which then stands now here and now there in the text.
    return is_repeated and len({str(whole.values[row]).find(part.values[row]) for row in part.first_rows}) > 2


def is_bare(part: Candidate, whole: Candidate) -> bool:
    """Whether the part is text of the whole's own element."""
    return len(part.column.tags) == len(whole.column.tags)
