"""What a page's text says about the length of its list: "Page 2 of 9", "21-40 of 345" or "345 results"."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from turbohtml import Document, Element

from scrapy_gi.documents.text import text
from scrapy_gi.wrapper.pagination.link_texts import WORDS
from scrapy_gi.wrapper.pagination.turns import Claim

_NOT_A_STATEMENT = "a, button, option, label, select, script, style, template, noscript, footer, aside, title"
_BLOCKS = frozenset(["div", "p", "table", "ul", "select", "button"])
#: Totals are often rounded, and count promoted records that are shown twice or not at all.
_SLACK = 1.05
_LONGEST_STATEMENT = 160
_MOST_MARKUP = 16
_MOST_MATCHES = 12


def _any_of(name: str) -> str:
    return "|".join(map(re.escape, sorted(WORDS[name], key=lambda word: (-len(word), word))))


_COUNT = r"(?<![\d.,])(\d{1,3}(?:[., ’']\d{3}){1,2}|\d{1,9})(?!\d)"
_OF = rf"(?: ?(?:{_any_of('of')})){{1,2}} ?"
_PAGE_OF = rf"\b(?:{_any_of('page')}):? ?{_COUNT}{_OF}{_COUNT}"
_RANGE_OF = rf"\d ?(?:[-–—]|to|bis|à|a) ?{_COUNT}(?: (?:{_any_of('results')}))?{_OF}{_COUNT}"
_TOTAL = rf"{_COUNT}\+? ?(?:{_any_of('results')})(?![a-zа-я])(?! ?(?:per|pro|par|por|/|на))"
#: Every statement has a number with one of these words after it. Finding those is far quicker than the patterns are.
_CUE = rf"\d(?![\d.,])\+?\s*+(?:(?:{_any_of('of')})\s*[\dao]|({_any_of('results')}))"
_compiled = cache(re.compile)


class Statements:
    """The page's text is searched as a whole. Only a match is then traced to its element, to see if it counts."""

    def __init__(self, document: Document) -> None:
        self._document = document
        words = document.to_text().lower()
        cues = list(islice(_compiled(_CUE).finditer(words), 500))
        passages = [" ".join(words[max(0, cue.start() - 24) : cue.end() + 24].split()) for cue in cues]
        self._passages = "\n".join(dict.fromkeys(passages))

    def position(self) -> Claim | None:
        """What the page says about its own place in the list."""
        for pattern in (_PAGE_OF, _RANGE_OF):
            if match := next(self._stated(pattern, 0), None):
                is_last = _count(match[1]) >= _count(match[2])
                return Claim("" if is_last else f"it says “{match[0]}”", is_last=is_last)
        return None

    def total(self, records_so_far: int) -> Claim | None:
        """The stated number of records, if it is clearly more than have been found."""
        match = next(self._stated(_TOTAL, records_so_far * _SLACK), None)
        return Claim(total=int(_count(match[1]) / _SLACK), quote=match[0]) if match else None

    def _stated(self, pattern: str, least: float) -> Iterator[re.Match[str]]:
        """The pattern's matches in short passages of their own, if the first match of all has a total above `least`."""
        totals = dict.fromkeys(match[match.lastindex or 0] for match in _compiled(pattern).finditer(self._passages))
        if any(_count(total) > least for total in totals):
            for total in islice(totals, _MOST_MATCHES):
                matches = map(_compiled(pattern).search, self._passages_with(total))
                if match := next(filter(None, matches), None):
                    if _count(match[match.lastindex or 0]) > least:
                        yield match
                    return

    def _passages_with(self, number: str) -> Iterator[str]:
        digits = max(re.findall(r"\d+", number), key=len)
        holders: Any = self._document.xpath(f"//text()[contains(., '{digits}')]/..")
        for holder in holders:
            if isinstance(holder, Element) and not holder.closest(_NOT_A_STATEMENT):
                for element in (holder, *islice(holder.ancestors, 3)):
                    inside = [part.tag for part in islice(element.iter_elements(), _MOST_MARKUP)]
                    if (
                        len(inside) == _MOST_MARKUP
                        or not _BLOCKS.isdisjoint(inside)
                        or not isinstance(element, Element)
                    ):
                        break
                    if len(passage := text(element)) <= _LONGEST_STATEMENT:
                        yield passage.lower()


def _count(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))
