"""Where a site's pages have had their pager. Later pages are looked at there first, and searched only if that fails."""

import re
from dataclasses import dataclass

from turbohtml import Element

from scrapy_gi.wrapper.pagination.controls import Evidence

_PLAIN_NAME = re.compile(r"[a-zA-Z][a-zA-Z_-]*")


@dataclass
class KnownPlaces:
    #: CSS for the last next-page link that was found, its text (None for a page number), and what spoke for it.
    link: str = ""
    label: str | None = None
    evidence: frozenset[Evidence] = frozenset()
    #: CSS for the last element that said "Page 2 of 9" or "21-40 of 345".
    position: str = ""


def selector_of(element: Element) -> str:
    """CSS for the element and others like it: its parent's and its own tag and first class."""

    def step(each: Element) -> str:
        names = filter(_PLAIN_NAME.fullmatch, [each.tag, *(each.attr("class") or "").split()[:1]])
        return ".".join(names) if _PLAIN_NAME.fullmatch(each.tag) else "*"

    return " > ".join(step(each) for each in (element.parent, element) if isinstance(each, Element))
