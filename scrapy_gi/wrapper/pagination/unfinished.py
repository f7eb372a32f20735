"""Signs that a page with no next link is not the end of its list."""

import re
from collections.abc import Iterator
from itertools import islice

from scrapy.http import TextResponse
from turbohtml import Document

from scrapy_gi.documents.html import parse
from scrapy_gi.documents.text import text
from scrapy_gi.wrapper.pagination.addresses import Address
from scrapy_gi.wrapper.pagination.controls import ends, evidence_of, weigh
from scrapy_gi.wrapper.pagination.labels import WORDS, labels_of, loads_more, may_turn_page

_SCRIPTED = "button, input[type=submit], input[type=button], input[type=image], a[href^=javascript i], [onclick]"
_INERT = "a:not([href]), a[href='#'], a[href=''], [role=button]:not([href])"
_NOT_A_STATEMENT = "a, button, option, label, select, script, style, template, noscript, footer, aside, title"
# A button has no address to speak for it, so it needs less than a link does.
_ENOUGH_FOR_A_BUTTON = 3.0
# Totals are often rounded, and count promoted records that are shown twice or not at all.
_SLACK = 1.05
_LONGEST_STATEMENT = 160
_MOST_MARKUP = 16
_BLOCKS = frozenset(["div", "p", "table", "ul", "select", "button"])


def _any_of(name: str) -> str:
    return "|".join(map(re.escape, sorted(WORDS[name], key=lambda word: (-len(word), word))))


_COUNT = r"(?<![\d.,])(\d{1,3}(?:[., ’']\d{3}){1,2}|\d{1,9})(?!\d)"
_OF = rf"(?: ?(?:{_any_of('of')})){{1,2}} ?"
# These are compiled on first use: only the last page of a list needs them.
_PAGE_OF = rf"\b(?:{_any_of('page')}):? {_COUNT}{_OF}{_COUNT}"
_RANGE_OF = rf"\d ?(?:[-–—]|to|bis|à|a) ?{_COUNT}(?: (?:{_any_of('results')}))?{_OF}{_COUNT}"
_TOTAL = rf"{_COUNT}\+? ?(?:{_any_of('results')})(?![a-zа-я])(?! ?(?:per|pro|par|por|/|на))"


def stops_short(response: TextResponse, records_so_far: int, document: Document | None = None) -> str | None:
    """Why a page with no next link seems not to be the last one, or None if it may well be."""
    if document is None:
        document = parse(response.text)
    statements = list(_statements(document))
    for pattern in (_PAGE_OF, _RANGE_OF):
        if match := _first(pattern, statements):
            return f"it says “{match[0]}”" if _count(match[1]) < _count(match[2]) else None
    if label := _scripted_pager(response, document):
        return f"its pager ({label}) is a button that needs JavaScript or a form"
    # One record is a detail page, whose totals count its reviews or photos.
    if records_so_far > 1 and (match := _first(_TOTAL, statements)) and _count(match[1]) > records_so_far * _SLACK:
        return f"it says “{match[0]}” and only {records_so_far} were found"
    return None


def _scripted_pager(response: TextResponse, document: Document) -> str | None:
    # Where links led this far, a "Next" that leads nowhere is how the site shows the end.
    selector = _SCRIPTED if Address(response.url).is_paged else f"{_SCRIPTED}, {_INERT}"
    for control in ends(document.select(selector), 300):
        labels = labels_of(control)
        if labels and not any(map(may_turn_page, labels)):
            continue
        if weigh(evidence_of(control)) >= (0 if any(map(loads_more, labels)) else _ENOUGH_FOR_A_BUTTON):
            return repr(labels[0]) if labels else "an icon"
    return None


def _statements(document: Document) -> Iterator[str]:
    """The page's short passages that hold a number, each with the markup around its numbers taken out."""
    for element in ends(document.select("h1, h2, h3, h4, p, div, span, td, li, center, font, caption"), 5000):
        inside = [part.tag for part in islice(element.iter_elements(), _MOST_MARKUP)]
        passage = text(element) if len(inside) < _MOST_MARKUP and _BLOCKS.isdisjoint(inside) else ""
        if len(passage) <= _LONGEST_STATEMENT and re.search(r"\d", passage) and not element.closest(_NOT_A_STATEMENT):
            yield passage.lower()


def _first(pattern: str, statements: list[str]) -> re.Match[str] | None:
    return next(filter(None, map(re.compile(pattern).search, statements)), None)


def _count(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))
