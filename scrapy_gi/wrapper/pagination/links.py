"""Finding the link to a list's next page."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from turbohtml import Element

from scrapy_gi.documents.urls import Base
from scrapy_gi.errors import HintError
from scrapy_gi.extraction.query import query
from scrapy_gi.wrapper.pagination.addresses import Address, Move, are_alike, followable
from scrapy_gi.wrapper.pagination.controls import (
    ENOUGH,
    SURE,
    WEIGHTS,
    Evidence,
    ends,
    evidence_of,
    follows_current,
    is_named_next,
    number_after,
    number_before,
    weigh,
)
from scrapy_gi.wrapper.pagination.link_texts import LONGEST_TEXT, labels_of, may_turn_page, page_numbers
from scrapy_gi.wrapper.pagination.places import KnownPlaces, selector_of
from scrapy_gi.wrapper.pagination.surroundings import Surroundings

_MARKED = ("link[rel~=next i][href]", "a:is([rel~=next i], [class*=next i], [id*=next i], [data-testid*=next i])[href]")
#: A label that more links than this have belongs to each record, and not to a pager.
_COMMON = 6
#: Of many like links, only so many of the first and of the last are weighed.
_AT_EACH_END = 100
_ESSENTIAL: set[Evidence] = {"same list", Move.STEP}
_MOST_FOR_AN_ADDRESS = weigh({"same list", "paged", Move.STEP})


class _Link(NamedTuple):
    element: Element
    url: str
    evidence: set[Evidence]


class Links:
    def __init__(self, url: str, surroundings: Surroundings, known: KnownPlaces) -> None:
        self.url = url
        self.document = surroundings.document
        self.base = Base(self.document, url)
        self.by_label: defaultdict[str, list[Element]] = defaultdict(list)
        self._surroundings, self._known = surroundings, known

    @cached_property
    def _address(self) -> Address:
        return Address(self.url)

    @cached_property
    def _label_counts(self) -> Counter[str]:
        return Counter([link.text.strip() for link in self.document.select("a[href]")])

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

    def find(self) -> str | None:
        return self._at_known_place() or self._search()

    def _at_known_place(self) -> str | None:
        """The link that stands where an earlier page's did, if as much speaks for it."""
        known = self._known
        links = self.document.select(known.link) if known.link else []
        if known.label is None:
            links = [link for link in ends(links, 15) if page_numbers(link.text.strip()) and follows_current(link)]
        else:
            links = [link for link in links if link.text.strip() == known.label]
        for _, url, evidence in self._weighable(links if len(links) <= _COMMON else []):
            if weigh(evidence) >= weigh(known.evidence) and evidence >= known.evidence & _ESSENTIAL:
                return url
        return None

    def _search(self) -> str | None:
        links: list[_Link] = []
        for candidates in self._candidates():
            for link in self._weighable(candidates):
                if weigh(link.evidence) >= SURE and link.evidence >= _ESSENTIAL and "number" not in link.evidence:
                    self._remember(link)
                    return link.url
                links.append(link)
        successors = {link.url: link for link in links if "successor" in link.evidence}
        ranks = {}
        for link in reversed(links):
            is_confirmed = link.url in successors and "number" not in link.evidence
            if (weight := weigh(link.evidence) + is_confirmed * WEIGHTS["confirmed"]) >= ENOUGH:
                # A side list's pager may be better marked than the main list's, but it leads to another path.
                ranks["same list" in link.evidence, weight] = link
        if not ranks:
            return None
        link = ranks[max(ranks)]
        if link.evidence.isdisjoint({Move.STEP, "successor"}) and self._is_past_last_number(link.url):
            return None
        self._remember(link if weigh(link.evidence) >= ENOUGH else successors[link.url])
        return link.url

    def _remember(self, link: _Link) -> None:
        known, (element, _, evidence) = self._known, link
        known.link = selector_of(element) + ("[rel~=next i][href]" if "rel" in evidence else "[href]")
        known.label, known.evidence = None if "number" in evidence else element.text.strip(), frozenset(evidence)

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
        links = self._surroundings.select("a[href]")
        texts, by_label = [link.text.strip()[:LONGEST_TEXT] for link in links], self.by_label
        for link, label in compress(zip(links, texts, strict=True), map(may_turn_page, texts)):
            by_label[label].append(link)
        icons = by_label.pop("", [])
        labels = list(by_label)
        numbers = {label: None for label in labels if page_numbers(label)}
        yield [link for label in labels if label not in numbers for link in ends(by_label[label], 3)]
        yield [link for link in ends(icons, _AT_EACH_END) if _is_pager_icon(link)]
        numbered = [link for label in numbers for link in ends(by_label[label], 3)]
        # A pager may list hundreds of pages, and then the current one can be anywhere among them.
        yield (len(numbered) > _AT_EACH_END and list(filter(follows_current, numbered))) or numbered

    def _weighable(self, links: list[Element]) -> Iterator[_Link]:
        for link in ends(links, _AT_EACH_END):
            label = link.text.strip()
            numbers = page_numbers(label)
            if numbers and not ((before := number_before(link)) and numbers[0] == before[0] + 1):
                continue
            if not (url := followable(link.attr("href") or "", self.base, self.url)):
                continue
            of_address = self._evidence_of_address(Address(url), numbers) if numbers else set()
            # Any page number has a pager around it, so something more has to say that it is the next one.
            if numbers and of_address.isdisjoint({Move.STEP, Move.GROWS}) and not follows_current(link):
                continue
            evidence = evidence_of(link)
            if _may_be_enough(evidence) and label in self.by_label and self._label_counts[label] > _COMMON:
                evidence.add("common")
            if _may_be_enough(evidence):
                yield _Link(link, url, evidence | (of_address or self._evidence_of_address(Address(url), None)))

    def _evidence_of_address(self, there: Address, numbers: tuple[int, int] | None) -> set[Evidence]:
        here = self._address
        move = here.move_to(there)
        if numbers and there.is_paged and not here.is_paged:
            # Sites count from 0 or from 1, so from a first page only the label tells a step.
            move = Move.STEP if numbers[0] == 2 else Move.UNKNOWN
        signs = {"same list": here.is_same_list(there), "paged": there.is_paged, "other list": here.is_left_for(there)}
        return {move, *(sign for sign, present in signs.items() if present)}


def _may_be_enough(evidence: set[Evidence]) -> bool:
    """Whether the best of addresses would make the link count."""
    return weigh(evidence) + _MOST_FOR_AN_ADDRESS >= ENOUGH or "successor" in evidence


def _is_pager_icon(link: Element) -> bool:
    if labels := labels_of(link):
        return any(map(may_turn_page, labels))
    return is_named_next(link) or number_before(link) is not None
