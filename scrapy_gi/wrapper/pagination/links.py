"""Finding the link to a list's next page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Document, Element

from scrapy_gi.errors import HintError
from scrapy_gi.extraction.query import query
from scrapy_gi.wrapper.pagination.addresses import Address, Move, are_alike, followable
from scrapy_gi.wrapper.pagination.controls import (
    ENOUGH,
    SURE,
    Evidence,
    ends,
    evidence_of,
    number_after,
    number_before,
    weigh,
)
from scrapy_gi.wrapper.pagination.labels import labels_of, may_turn_page, page_numbers

_NAMED = "[class*=next i], [id*=next i], [data-testid*=next i], [src*=next i]"
_MARKED = ("link[rel~=next i][href]", "a:is([rel~=next i], [class*=next i], [id*=next i], [data-testid*=next i])[href]")
_PLAIN_CLASS = re.compile(r"[a-zA-Z][a-zA-Z_-]*")


class Place(NamedTuple):
    """Where a site's next-page link stood, and how strong its evidence was."""

    selector: str
    #: Its text, or None if that is a page number.
    label: str | None
    weight: float


class Links:
    def __init__(self, url: str, document: Document) -> None:
        self.url = url
        self.document = document
        base = document.select_one("base[href]")
        self.base = (base and base.attr("href")) or ""
        self.by_label: defaultdict[str, list[Element]] = defaultdict(list)
        #: Where the link that was found stands.
        self.place: Place | None = None

    def selected(self, selector: str) -> str | None:
        try:
            wanted = query(selector)
        except ValueError as error:
            raise HintError(f"The next-page selector {selector!r} is not valid: {error}") from None
        if wanted.attribute and self.document.root:
            hrefs = wanted.values(self.document.root)
        else:
            # The selector may name the link, an icon in it, or the item around it.
            links = (hit.closest("[href]") or hit.select_one("[href]") for hit in wanted.elements(self.document))
            hrefs = [link.attr("href") or "" for link in links if link]
        return next(filter(None, (followable(href, self.base, self.url) for href in hrefs)), None)

    def at(self, place: Place) -> str | None:
        """The link that stands where an earlier page's did, if its evidence is as strong. This spares the search."""
        links = self.document.select(place.selector)
        if place.label is not None:
            links = [link for link in links if link.text.strip() == place.label]
        for _, url, evidence in self._weighable(links if len(links) <= 30 else []):
            if weigh(evidence) >= place.weight and "same list" in evidence and evidence & {Move.STEP, "successor"}:
                self.place = place
                return url
        return None

    def best(self) -> str | None:
        links: list[tuple[Element, str, set[Evidence]]] = []
        for candidates in self._candidates():
            for link, url, evidence in self._weighable(candidates):
                if weigh(evidence) >= SURE and evidence >= {"same list", Move.STEP} and "number" not in evidence:
                    self.place = _place_of(link, evidence)
                    return url
                links.append((link, url, evidence))
        successors = {url for _, url, evidence in links if "successor" in evidence}
        ranks = {}
        for link, url, evidence in reversed(links):
            confirmed: set[Evidence] = {"confirmed"} if url in successors and "number" not in evidence else set()
            if (weight := weigh(evidence | confirmed)) >= ENOUGH:
                # A side list's pager may be better marked than the main list's, but it leads to another path.
                ranks["same list" in evidence, weight] = link, url, evidence
        if not ranks:
            return None
        link, url, evidence = ranks[max(ranks)]
        if evidence.isdisjoint({Move.STEP, "successor"}) and self._is_past_last_number(url):
            return None
        self.place = _place_of(link, evidence) if weigh(evidence) >= ENOUGH else None
        return url

    def _is_past_last_number(self, url: str) -> bool:
        """Whether a run of page numbers ends at this page, and the address is unlike those that the numbers have."""
        numbered = {numbers[1]: links[-1] for label, links in self.by_label.items() if (numbers := page_numbers(label))}
        if not numbered or number_after(numbered[last := max(numbered)]) != last + 1:
            return False
        pages = [
            page for link in numbered.values() if (page := followable(link.attr("href") or "", self.base, self.url))
        ]
        return bool(pages) and not are_alike(url, [*pages, self.url])

    def _candidates(self) -> Iterator[list[Element]]:
        """The links worth weighing, likeliest and cheapest first: marked ones, words and arrows, icons, numbers."""
        yield [link for selector in _MARKED for link in self.document.select(selector)]
        by_label = self.by_label
        for link in self.document.select("a[href]"):
            by_label[link.text.strip()].append(link)
        icons = by_label.pop("", [])
        labels = [label for label in by_label if may_turn_page(label)]
        numbers = {label: None for label in labels if page_numbers(label)}
        yield [link for label in labels if label not in numbers for link in ends(by_label[label], 3)]
        yield [link for link in icons if _is_pager_icon(link)]
        yield [link for label in numbers for link in ends(by_label[label], 3)]

    def _weighable(self, links: list[Element]) -> Iterator[tuple[Element, str, set[Evidence]]]:
        for link in ends(links, 100):
            label = link.text.strip()
            numbers = page_numbers(label)
            if numbers and not ((before := number_before(link)) and numbers[0] == before[0] + 1):
                continue
            if url := followable(link.attr("href") or "", self.base, self.url):
                here, there = Address(self.url), Address(url)
                evidence = evidence_of(link)
                move = here.move_to(there)
                if numbers and there.is_paged and not here.is_paged:
                    # Sites count from 0 or from 1, so from a first page only the label tells a step.
                    move = Move.STEP if numbers[0] == 2 else Move.UNKNOWN
                signs = {
                    "same list": here.is_same_list(there),
                    "paged": there.is_paged,
                    "other list": here.is_left_for(there),
                    "common": len(self.by_label.get(label, ())) > 6,
                }
                yield link, url, evidence | {move} | {sign for sign, present in signs.items() if present}


def _place_of(link: Element, evidence: set[Evidence]) -> Place:
    def step(element: Element) -> str:
        names = filter(_PLAIN_CLASS.fullmatch, [element.tag, *(element.attr("class") or "").split()[:1]])
        return ".".join(names) if _PLAIN_CLASS.fullmatch(element.tag) else "*"

    steps = [step(element) for element in (link.parent, link) if isinstance(element, Element)]
    selector = " > ".join(steps) + ("[rel~=next i][href]" if "rel" in evidence else "[href]")
    return Place(selector, None if "number" in evidence else link.text.strip(), weigh(evidence))


def _is_pager_icon(link: Element) -> bool:
    labels = labels_of(link)
    if labels:
        return any(map(may_turn_page, labels))
    holder = link.parent
    named = link.select_one(_NAMED) or (isinstance(holder, Element) and holder.matches(_NAMED))
    return bool(named or number_before(link))
