"""Finding the link to a list's next page."""

from collections import defaultdict
from collections.abc import Iterator

from scrapy.http import TextResponse
from turbohtml import Document, Element
from w3lib.url import safe_url_string

from scrapy_gi.documents.html import parse
from scrapy_gi.errors import HintError
from scrapy_gi.extraction.query import query
from scrapy_gi.wrapper.pagination.addresses import Address, Move, followable
from scrapy_gi.wrapper.pagination.controls import ENOUGH, SURE, Evidence, ends, evidence_of, number_before, weigh
from scrapy_gi.wrapper.pagination.labels import labels_of, may_turn_page, page_numbers

_NAMED = "[class*=next i], [id*=next i], [data-testid*=next i], [src*=next i]"
_MARKED = f"link[href][rel~=next i], a[href]:is([rel~=next i], {_NAMED})"


def next_page(response: TextResponse, document: Document | None = None, selector: str | None = None) -> str | None:
    """The address of the next page, on the same site and over http(s), or None.

    `document` is the page, if it is already parsed. `selector`, in CSS or XPath, names the link instead of the search.
    """
    if document is None:
        document = parse(response.text)
    page = _Page(response.url, document)
    url = page.selected(selector) if selector else page.best_link()
    if url is None or url.isascii() or response.encoding.startswith("utf"):
        return url
    try:
        return safe_url_string(url, response.encoding)  # browsers send a query in the page's own encoding
    except ValueError:
        return url


class _Page:
    def __init__(self, url: str, document: Document) -> None:
        self.url = url
        self.document = document
        base = document.select_one("base[href]")
        self.base = (base and base.attr("href")) or ""
        self.by_label: defaultdict[str, list[Element]] = defaultdict(list)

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

    def best_link(self) -> str | None:
        links: list[tuple[str, set[Evidence]]] = []
        for candidates in self._candidates():
            for url, evidence in self._weighable(candidates):
                if weigh(evidence) >= SURE and "same list" in evidence and "number" not in evidence:
                    return url
                links.append((url, evidence))
        successors = {url for url, evidence in links if "successor" in evidence}
        for url, evidence in links:
            if url in successors and "number" not in evidence:
                evidence.add("confirmed")
        # A side list's pager may be better marked than the main list's, but it leads to another path.
        ranks = {("same list" in evidence, weigh(evidence)): url for url, evidence in reversed(links)}
        enough = [rank for rank in ranks if rank[1] >= ENOUGH]
        return ranks[max(enough)] if enough else None

    def _candidates(self) -> Iterator[list[Element]]:
        """The links worth weighing, likeliest and cheapest first: marked ones, words and arrows, icons, numbers."""
        yield self.document.select(_MARKED)
        by_label = self.by_label
        for link in self.document.select("a[href]"):
            by_label[link.text.strip()].append(link)
        icons = by_label.pop("", [])
        labels = [label for label in by_label if may_turn_page(label)]
        numbers = {label: None for label in labels if page_numbers(label)}
        yield [link for label in labels if label not in numbers for link in ends(by_label[label], 3)]
        yield [link for link in icons if _is_pager_icon(link)]
        yield [link for label in numbers for link in ends(by_label[label], 3)]

    def _weighable(self, links: list[Element]) -> Iterator[tuple[str, set[Evidence]]]:
        here = Address(self.url)
        for link in ends(links, 100):
            label = link.text.strip()
            numbers = page_numbers(label)
            if numbers and not ((before := number_before(link)) and numbers[0] == before[0] + 1):
                continue
            if url := followable(link.attr("href") or "", self.base, self.url):
                there = Address(url)
                evidence = evidence_of(link)
                move = here.move_to(there)
                if numbers and there.is_paged and not here.is_paged:
                    # Sites count from 0 or from 1, so from a first page only the label tells a step.
                    move = Move.STEP if numbers[0] == 2 else Move.UNKNOWN
                signs = {
                    "same list": here.is_same_list(there),
                    "paged": there.is_paged,
                    "common": len(self.by_label.get(label, ())) > 6,
                }
                yield url, evidence | {move} | {sign for sign, present in signs.items() if present}


def _is_pager_icon(link: Element) -> bool:
    labels = labels_of(link)
    if labels:
        return any(map(may_turn_page, labels))
    holder = link.parent
    named = link.select_one(_NAMED) or (isinstance(holder, Element) and holder.matches(_NAMED))
    return bool(named or number_before(link))
