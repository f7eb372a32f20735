"""What a page's text says about the length of its list: "Page 2 of 9", "21-40 of 345" or "345 results"."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain, islice, takewhile
from typing import Any

from turbohtml import Element

from scrapy_gi.documents.text import one_line, text
from scrapy_gi.wrapper.pagination.link_texts import WORDS
from scrapy_gi.wrapper.pagination.places import KnownPlaces, selector_of
from scrapy_gi.wrapper.pagination.surroundings import Surroundings
from scrapy_gi.wrapper.pagination.turns import Claim

_NOT_A_STATEMENT = "a, button, option, label, select, script, style, template, noscript, footer, aside, title"
_BLOCKS = frozenset(["div", "p", "table", "ul", "select", "button"])
#: Totals are often rounded, and count promoted records that are shown twice or not at all.
_SLACK = 1.05
_LONGEST_STATEMENT = 160
_MOST_MARKUP = 16
_MOST_MATCHES = 12
_MOST_CUES = 500


def _any_of(name: str) -> str:
    return "|".join(map(re.escape, sorted(WORDS[name], key=lambda word: (-len(word), word))))


_COUNT = r"(?<![\d.,])(\d{1,3}(?:[., ’']\d{3}){1,2}|\d{1,9})(?!\d)"
_OF = rf"(?: ?(?:{_any_of('of')})){{1,2}} ?"
_PAGE_OF = rf"\b(?:{_any_of('page')}):? ?{_COUNT}{_OF}{_COUNT}"
_RANGE_OF = rf"\d ?(?:[-–—]|to|bis|à|a) ?{_COUNT}(?: (?:{_any_of('results')}))?{_OF}{_COUNT}"
_TOTAL = rf"{_COUNT}\+? ?(?:{_any_of('results')})(?![a-zа-я])(?! ?(?:per|pro|par|por|/|на))"
#: Every statement has a number with one of these words after it. Finding those is far quicker than the patterns are,
#: above all with the digits listed and with a look at the word's first letter.
_DIGIT = "[0-9٠-٩۰-۹०-९০-৯๐-๙０-９]"
_INITIALS = re.escape("".join({word[0] for word in WORDS["of"] | WORDS["results"]}))
_CUE = rf"{_DIGIT}(?![\d.,])\+?\s*+(?=[{_INITIALS}])(?:(?:{_any_of('of')})\s*[\dao]|{_any_of('results')})"
_compiled = cache(re.compile)


class Statements:
    """The page's text is searched as a whole. Only a match is then traced to its element, to see if it counts."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings

    def position(self, known: KnownPlaces) -> Claim | None:
        """What the page says about its own place in the list."""
        places = self._surroundings.document.select(known.position)[:_MOST_MATCHES] if known.position else []
        usual = (_first(pattern, [each for each in places if _may_state(each)]) for pattern in (_PAGE_OF, _RANGE_OF))
        searched = (self._search(pattern, 0) for pattern in (_PAGE_OF, _RANGE_OF))
        if not (found := next(filter(None, chain(usual, searched)), None)):
            return None
        match, known.position = found[0], selector_of(found[1])
        is_last = _count(match[1]) >= _count(match[2])
        return Claim("" if is_last else f"it says “{match[0]}”", is_last=is_last)

    def total(self, records_so_far: int) -> Claim | None:
        """The stated number of records, if it is clearly more than have been found."""
        found = self._search(_TOTAL, records_so_far * _SLACK)
        return Claim(total=int(_count(found[0][1]) / _SLACK), quote=found[0][0]) if found else None

    def has_total(self, records: int) -> bool:
        """Whether the page states that its list has just so many records."""
        found = self._search(_TOTAL, records - 1)
        return found is not None and _count(found[0][1]) == records

    @cached_property
    def _texts(self) -> dict[Element, str]:
        return {part: part.to_text() for part in self._surroundings.parts if not part.matches(_NOT_A_STATEMENT)}

    @cached_property
    def _passages(self) -> str:
        """The text around each number that may belong to a statement."""
        words = "\n".join(self._texts.values()).lower()
        cues = islice(_compiled(_CUE).finditer(words), _MOST_CUES)
        return "\n".join(dict.fromkeys(one_line(words[max(0, cue.start() - 24) : cue.end() + 24]) for cue in cues))

    def _search(self, pattern: str, least: float) -> tuple[re.Match[str], Element] | None:
        """The page's first statement of this pattern, if its total is above `least`."""
        totals = dict.fromkeys(map(_total_in, _compiled(pattern).finditer(self._passages)))
        if not any(_count(total) > least for total in totals):
            return None
        statements = (_first(pattern, self._elements_with(total)) for total in islice(totals, _MOST_MATCHES))
        found = next(filter(None, statements), None)
        return found if found and _count(_total_in(found[0])) > least else None

    def _elements_with(self, number: str) -> Iterator[Element]:
        digits = max(re.findall(r"\d+", number), key=len)
        parts = (part for part, words in self._texts.items() if digits in words)
        holders: Any = (part.xpath(".//text()[contains(., $digits)]/..", digits=digits) for part in parts)
        for holder in chain.from_iterable(holders):
            around = (each for each in (holder, *islice(holder.ancestors, 3)) if isinstance(each, Element))
            yield from takewhile(_may_state, around)


def _may_state(element: Element) -> bool:
    """Whether the element is a line of text, and no part of a control or an aside."""
    if element.closest(_NOT_A_STATEMENT):
        return False
    inside = [part.tag for part in islice(element.iter_elements(), _MOST_MARKUP)]
    return len(inside) < _MOST_MARKUP and _BLOCKS.isdisjoint(inside)


def _first(pattern: str, elements: Iterable[Element]) -> tuple[re.Match[str], Element] | None:
    for element in elements:
        if len(passage := text(element)) <= _LONGEST_STATEMENT and (
            match := _compiled(pattern).search(passage.lower())
        ):
            return match, element
    return None


def _total_in(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def _count(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))
