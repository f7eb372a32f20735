"""Everything that one page shows about its subject, in the order of the page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator
from itertools import groupby, islice

from scrapy_gi.documents.text import EMPHASIS, KEYS
from scrapy_gi.limits import check_time
from scrapy_gi.template.detail.fact import Fact, icon_of, innermost, is_line, sized
from scrapy_gi.template.detail.prose import is_byline, prose_facts, title_in
from scrapy_gi.template.detail.siblings import sibling_facts
from scrapy_gi.template.detail.specifications import is_row_of_data
from scrapy_gi.template.detail.stated_facts import microdata_of
from scrapy_gi.template.records.asides import DOCUMENT_FILES, HEADINGS, is_price, is_trail, linked_size
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import TEXT, Node

_CONTROLS = frozenset(["button", "input", "label", "option"])
_APART = ("header", "footer", "address")
_LONGEST_LINE = 400
_LONGEST_HEADING = 50
#: A price may be split into so many fragments of at most this length: `£`, `12` and `.99`.
_MOST_FRAGMENTS, _LONGEST_FRAGMENT = 4, 4
_LEAST_ROWS = 3
_LONGEST_SECTION = 4000
_MOST_PARTS = 5
_LONGEST_PIECE = 100
_LONGEST_TRAIL = 8
_LONGEST_OFFER = 30
#: The exact form of "3 days ago", as a tooltip gives it.
_DAY_AND_TIME = re.compile(r".{0,20}\d{4}.{1,10}\d:\d\d.{0,15}")
_CONTACT = re.compile(r"tel:|mailto:[^?]*@")
_COORDINATES = ("data-lat", "data-latitude", "data-lng", "data-lon", "data-longitude")
_DIGIT = re.compile(r"\d")


def facts_on(subject: Subject, labelled: list[Fact], usual: Container[object]) -> list[Fact]:
    """`usual` has the keys of the labels that most pages use, which are the template's and not an author's."""
    rows = Counter(fact.table for fact in labelled if len(fact.text) <= _LONGEST_HEADING)
    firm = {f for f in labelled if f.key in usual or f.node.tag in ("dt", "th") or rows[f.table] >= _LEAST_ROWS}
    # An author may write lines like "Weight: 2 kg" too. They are facts, and also a part of the text.
    prose = prose_facts(subject, [fact.node for fact in firm if fact.key in usual or not (usual and _is_bare(fact))])
    written = {node for fact in prose for block in fact.value for node in block.walk()}
    labelled = [fact for fact in labelled if fact in firm or fact.node not in written]
    return [*_Scan(subject, [*labelled, *prose]).facts(subject.body), *_category(subject)]


def _is_bare(fact: Fact) -> bool:
    return fact.node.tag not in ("dt", "th", "td") and not (fact.node.marks or (fact.table and fact.table.marks[1:]))


def _category(subject: Subject) -> Iterator[Fact]:
    """The links of a breadcrumb trail say what the subject is filed under."""
    title = (subject.heading.text, subject.heading.first_text().text) if subject.heading else ()
    for aside in subject.asides:
        trail = next(filter(is_trail, islice(aside.walk(), 400)), None)
        links = [node for node in trail.walk() if node.tag == "a"] if trail else []
        named = (link for link in links if link.size and link.text not in title)
        above = [link for link in named if not subject.is_own_link(link.element.attr("href") or "")]
        if trail and above and above[-1] is not links[0] and len(above) <= _LONGEST_TRAIL:
            yield Fact("last link", trail, above[-1:], role="category", index=links.index(above[-1]) - len(links))
            return


class _Scan:
    """Walks the page from the top, and stops at each element that is one value."""

    def __init__(self, subject: Subject, known: list[Fact]) -> None:
        self._subject = subject
        #: The labelled facts and long texts, by the node at which the walk meets them.
        self._known: dict[Node, list[Fact]] = {}
        values = {node for fact in known if fact.key for node in fact.value}
        for fact in known:
            if fact.key or values.isdisjoint((fact.node, *fact.node.ancestors())):
                self._known.setdefault(fact.value[0] if fact.form in ("prose", "run") else fact.node, []).append(fact)
        self._taken = {node for fact in known for node in fact.value}
        self._taken.update(fact.node for fact in known if fact.key and fact.form != "run")
        # An element around one of those, or around the heading, is never one value.
        marked = [*self._known, *filter(None, [subject.heading])]
        self._around = {above for node in marked for above in node.ancestors()}
        #: The heading that the walk has just passed.
        self._section = ""

    def facts(self, node: Node) -> Iterator[Fact]:
        check_time()
        if node in self._subject.asides:
            return
        if _is_control(node) and node not in self._known:
            yield from self._offered(node)
            return
        for fact in self._known.get(node, ()):
            yield self._under_heading(fact) if fact.form == "prose" else fact
        if node is self._subject.heading:
            yield from self._heading(node)
        elif node in self._taken:
            yield from self._within_value(node)
        elif node.tag == TEXT:
            return
        elif node in self._around or (found := self._as_value(node)) is None:
            yield from _markup_values(node)
            yield from self._loose_text(node)
            for child in node.children:
                yield from self.facts(child)
        else:
            yield from found
            yield from (fact for inner in self._subject.walk(node) for fact in _markup_values(inner))
            yield from self._offered(innermost(node))

    def _offered(self, link: Node) -> Iterator[Fact]:
        """A link to another site whose few words say what is there: "Website", "Buy tickets"."""
        link = next((each for each in islice((link, *link.ancestors()), 3) if each.tag == "a"), link)
        address, host = link.element.attr("href") or "", self._subject.url.partition("//")[2].partition("/")[0]
        is_elsewhere = address.startswith("http") and host.removeprefix("www.") not in address
        if is_elsewhere and 0 < link.size <= _LONGEST_OFFER and not _is_document(link) and not _DIGIT.search(link.text):
            yield Fact("link", link, label=link.text, key=("label", KEYS["label"](link.element)))

    def _heading(self, node: Node) -> Iterator[Fact]:
        title, self._section = Fact("text", node, role="name"), ""
        yield title
        parts = sized(innermost(node))
        if len(parts) > 1:
            pieces = (inner for part in parts for inner in (sized(part) if len(part.texts()) > 1 else [part]))
            yield from (
                Fact("text", part, whole=title)
                for part in list(pieces)[:_MOST_PARTS]
                if part.tag not in (TEXT, *EMPHASIS) or part.marks
            )
            yield from _pieces(innermost(node), title)

    def _within_value(self, value: Node) -> Iterator[Fact]:
        """A long value may hold further facts, as an article's body holds its byline and its pictures."""
        stack = [value]
        while stack:
            node = stack.pop()
            if node is not value and (node in self._known or node.tag in _APART or is_byline(node)):
                yield from self.facts(node)
            elif node not in self._subject.asides:
                yield from _markup_values(node)
                if node is not value and _is_stated_text(node):
                    yield Fact("text", node)
                stack += reversed(node.children)

    def _loose_text(self, node: Node) -> Iterator[Fact]:
        """The text that stands between an element's blocks."""
        texts = [child for child in node.children if child.tag == TEXT and child.weight and child not in self._taken]
        if texts and node.parent and sum(child.size for child in texts) <= _LONGEST_SECTION:
            yield Fact("own", node, texts)

    def _as_value(self, node: Node) -> list[Fact] | None:
        """The facts of an element that needn't be divided further, or None."""
        children = [child for child in sized(node) if child not in self._subject.asides]
        if node.tag == "tr" and is_row_of_data(node):
            return []
        if node.hidden and not node.element.attr("itemprop"):
            return [Fact("text", inner) for inner in self._subject.walk(node) if _is_stated_text(inner)]
        if self._is_section(node):
            return [self._under_heading(Fact("prose", node))]
        if not children or _is_a_wrapper(node, children):
            return None
        if facts := sibling_facts(node, children):
            return [self._under_heading(facts[0]), *facts[1:]]
        if node.size <= _LONGEST_LINE and len(children) == len(sized(node)) and _reads_as_one(node):
            return self._line(node)
        return None

    def _is_section(self, node: Node) -> bool:
        """Whether a heading opens the element, and several like blocks of words follow it, as a recipe's steps do."""
        if node.size > _LONGEST_SECTION or not title_in(node) or 2 * linked_size(node) > node.size:
            return False
        blocks = sized(node)[1:]
        blocks = sized(innermost(blocks[0])) if len(blocks) == 1 and blocks[0].tag not in ("ul", "ol") else blocks
        return len(blocks) > 1 and len({(block.tag, block.marks[:1]) for block in blocks}) == 1

    def _line(self, node: Node) -> list[Fact]:
        """A line of text, and those of its parts that the markup sets apart."""
        line = Fact("text", node)
        if node.size <= _LONGEST_HEADING and node.element.closest(", ".join(HEADINGS)):
            self._section = "" if node.element.closest('a[href]:not([href^="#"])') else node.text
            return [line]
        self._section = ""
        parts = [innermost(child) for child in sized(node) if child.marks or child.tag in ("a", "time", "del", "s")]
        parts = [part for part in parts if part.weight and part.size > _LONGEST_FRAGMENT - 2]
        if len(parts) > _MOST_PARTS:
            return [line]
        return [line, *_pieces(node, line), *(Fact("text", part, whole=line) for part in parts)]

    def _under_heading(self, fact: Fact) -> Fact:
        """A list or a long text is labelled by the heading just above it."""
        title = title_in(fact.node) if fact.value == [fact.node] else None
        fact.label, self._section = title.text if title else fact.label or self._section, ""
        return fact


def _pieces(node: Node, whole: Fact) -> list[Fact]:
    """The short lines that line breaks divide an element into, or else the words before a remark in an element."""
    stretches = groupby(node.children, lambda child: child.tag == TEXT or child.tag in EMPHASIS)
    runs = [run for is_text, nodes in stretches if is_text and (run := [child for child in nodes if child.size])]
    if len(runs) > _MOST_PARTS or not runs or runs[0] == sized(node):
        return []
    if not any(child.tag == "br" for child in node.children):
        runs = runs if len(runs) == 1 and runs[0][0] is sized(node)[0] else []
    pieces = [Fact("piece", node, run, index=index, whole=whole) for index, run in enumerate(runs)]
    return pieces if all(len(piece.text) <= _LONGEST_PIECE for piece in pieces) else []


def _is_a_wrapper(node: Node, children: list[Node]) -> bool:
    """A list of one member may be longer on other pages, unless it shows the price of the chosen variant."""
    if node.tag not in ("ul", "ol"):
        return len(children) == 1 and children[0].tag != TEXT
    shown = [child for child in children if not child.hidden]
    return len(shown) == 1 and is_price(shown[0].first_text())


def _is_control(node: Node) -> bool:
    is_button = node.tag == "a" and ('[role="button"]' in node.marks or is_named(node, "control marks"))
    return node.tag in _CONTROLS or (is_button and not _is_document(node))


def _is_stated_text(node: Node) -> bool:
    """Whether microdata names the element's text."""
    is_text = node.tag != TEXT and 0 < node.size <= _LONGEST_PIECE and not node.element.attr("content")
    return is_text and bool(node.element.attr("itemprop") and microdata_of(node))


def _is_document(node: Node) -> bool:
    return node.tag == "a" and (node.element.attr("href") or "").partition("?")[0].lower().endswith(DOCUMENT_FILES)


def _reads_as_one(node: Node) -> bool:
    """Whether the element is running text, or a price in fragments, and not several values side by side."""
    children = sized(node)
    if any(child.tag == TEXT and child.weight for child in children):
        return is_line(node) and not node.element.select_one("del, s, strike")
    if len({icon_of(child) for child in children} - {""}) > 1:
        return False
    texts = [inner for inner in node.walk() if inner.tag == TEXT]
    fragments = sum(inner.size <= _LONGEST_FRAGMENT for inner in texts)
    is_signed = any(not inner.weight for inner in texts) and fragments >= len(texts) - 1
    return len(texts) <= _MOST_FRAGMENTS and (fragments == len(texts) or is_signed) and bool(_DIGIT.search(node.text))


def _markup_values(node: Node) -> Iterator[Fact]:
    """The values in an element's attributes."""
    if node.tag == TEXT:
        return
    attribute = node.element.attr
    if node.tag == "img":
        yield Fact("image", node)
    elif _is_document(node):
        yield Fact("link", node, label=node.text[:_LONGEST_HEADING])
    elif _CONTACT.match(attribute("href") or ""):
        yield Fact("link", node)
    elif coordinates := list(filter(attribute, _COORDINATES)):
        yield from (Fact("attribute", node, attribute=name) for name in coordinates)
    elif attribute("itemprop") and attribute("content"):
        if microdata_of(node) not in ("", "image"):
            yield Fact("attribute", node, attribute="content")
    elif attribute("datetime"):
        yield Fact("attribute", node, attribute="datetime")
    elif node.size < _LONGEST_HEADING and (tooltip := _tooltip(node)):
        yield Fact("attribute", node, attribute=tooltip)


def _tooltip(node: Node) -> str:
    """The attribute that gives an exact time, or the number that a picture such as a row of stars stands for."""
    attribute = node.element.attr
    name = next((name for name in ("title", "aria-label") if _DIGIT.search(attribute(name) or "")), "")
    is_time = name and _DAY_AND_TIME.fullmatch(attribute(name) or "")
    return name if is_time or node.tag == "abbr" or not (node.size or node.tag == "a") else ""
