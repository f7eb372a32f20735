"""A page as the learner sees it: elements and texts, each with a summary of what it holds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from math import sqrt
from sys import intern

from turbohtml import Document, Element, Text
from turbohtml.query import escape_identifier

from scrapy_gi.documents.text import EMPHASIS, HIDING_STYLE, INVISIBLE, UNSEEN, is_invisible, spaced, text
from scrapy_gi.wordlists import index

TEXT = "#text"

#: Attributes that say what an element is, as classes do. Older pages use the first five in place of classes.
_NAMING_ATTRIBUTES = frozenset(["color", "size", "face", "align", "colspan", "itemprop", "itemtype", "role"])
_NAMING_DATA = re.compile(r"data-(?!.*(?:title|name$|url|src|href|price|date))[a-z-]+")
_WORD = re.compile(r"[A-Za-z][A-Za-z_ -]{2,48}")
_PLAIN_VALUE = re.compile(r"[\w #+:/.,-]{1,60}")
_SERIAL = re.compile(r"\d{3}|\d[A-Za-z]+\d")
_LINK_START = re.compile(r"(?:[a-z]+://[^/]*)?(/?[A-Za-z_.-]+[/?])?(?:([a-z]+)/)?")
_FEATURE_BITS = 8192
#: A link or a picture tells as much as a few words do.
URL_WEIGHT = 4.0
_NO_CHILDREN: list[Node] = []  # shared by all texts, to save memory


class Node:
    """An element or a run of text.

    `marks` are its classes and other naming attributes, as CSS. `features` has one bit for each mark and each
    parent-child pair of tags in its subtree, so that two subtrees are compared in one step.
    """

    __slots__ = ("_first", "_preorder", "_text", "children", "element", "ends_with_colon", "extent", "features",
                 "hidden", "marks", "page", "parent", "size", "tag", "weight")  # fmt: skip

    def __init__(self, tag: str, element: Element, parent: Node | None, value: str | None = None) -> None:
        self.tag = tag
        self.element = element  # for a text, the element around it
        self.parent = parent
        self.page: Node = parent.page if parent else self
        self.children: list[Node] = [] if value is None else _NO_CHILDREN
        self.marks: tuple[str, ...] = ()
        self.features = 0
        self.extent = 1  # nodes in the subtree
        self.ends_with_colon = value[-1] in ":：" if value else False
        self.hidden: bool = parent.hidden if parent else False
        self.size = len(value) if value else 0  # characters of text
        self.weight = information(value) if value else 0.0
        self._text = value
        #: The nodes below this one are a stretch of that list, which starts at `_first`.
        self._preorder, self._first = _NO_CHILDREN, 0

    @property
    def text(self) -> str:
        if self._text is None:
            only = self.children[0] if len(self.children) == 1 else None
            self._text = "" if not self.size else only.text if only and only.tag == TEXT else text(self.element)
        return self._text

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def walk(self) -> Iterator[Node]:
        """The node and all below it, in the order of the page."""
        return chain((self,), self._preorder[self._first : self._first + self.extent - 1])

    def texts(self, most: int | None = None) -> list[Node]:
        """The texts below that say something, among the first so many nodes."""
        return [node for node in islice(self.walk(), most) if node.tag == TEXT and node.weight]

    def first_text(self) -> Node:
        for child in self.children:
            if child.size:
                return child.first_text()
        return self


def information(value: str) -> float:
    """What a text is worth. It grows slowly with length, so that five short facts outweigh a paragraph."""
    return sqrt(min(width(value), 400)) if len(value) > 4 or any(map(str.isalnum, value)) else 0.0


def width(value: str) -> int:
    """The length of a text, in which a Chinese character counts as two letters."""
    return len(value) if value.isascii() else (len(value) + len(value.encode(errors="replace"))) // 2


def joined(tag: str, nodes: Sequence[Node], value: str | None = None) -> Node:
    """Several siblings as one node."""
    first = nodes[0]
    node = Node(tag, first.element, first.parent, value or " ".join(part.text for part in nodes if part.size))
    node.children = list(nodes)
    node._preorder = list(chain.from_iterable(map(Node.walk, nodes)))
    node.hidden = all(part.hidden for part in nodes)
    node.weight = 0.0
    for part in nodes:
        node.weight += part.weight
        node.extent += part.extent
        node.features |= part.features
    return node


def likeness(first: int, second: int) -> float:
    """The cosine of two feature sets."""
    if first == second:
        return 1.0
    shared = (first & second).bit_count()
    return shared / sqrt(first.bit_count() * second.bit_count()) if shared else 0.0


def link_start(link: Node) -> str:
    """The start of a link's path, which tells a link to a user from a link to an item."""
    found = _LINK_START.match(link.element.attr("href") or "")
    # Under /blog/, the next folder may tell an author from a category.
    return (found[1] or "") + (found[2] if found[2] in index("names") else "") if found else ""


def shared_marks(nodes: Sequence[Node]) -> list[str]:
    """The marks that all these nodes have, in the first one's order."""
    markings = {node.marks for node in nodes}
    return [mark for mark in nodes[0].marks if all(mark in marks for marks in markings)]


def _counted_marks(nodes: Iterable[Node]) -> tuple[Counter[tuple[str, ...]], Counter[str]]:
    """How many of the nodes have each marking, and how many have each single mark."""
    markings = Counter([node.marks for node in nodes])
    return markings, Counter(chain.from_iterable(markings.elements()))


def recurring_marks(nodes: Iterable[Node]) -> dict[tuple[str, ...], frozenset[str]]:
    """For each marking among these nodes, the marks that are more than one element's id or state."""
    markings, counts = _counted_marks(nodes)
    few = markings.total() < 4
    return {marks: frozenset(m for m in marks if counts[m] > 1 or (few and m[0] == ".")) for marks in markings}


def trees(documents: Sequence[Document]) -> list[Node]:
    """The body of each page of one sample."""
    builder = _Builder()
    pages = [builder.elements_of(document) for document in documents]
    bits = _Bits()
    markings, uses = _counted_marks(chain.from_iterable(pages))
    # A mark that is used only once, as `post-1234` is, says nothing about which elements are alike.
    marked = {
        marks: sum({bits[mark] for mark in marks if uses[mark] > (len(pages) if mark[0] == "#" else 1)})
        for marks in markings
    }
    for nodes in pages:
        for node in reversed(nodes):
            features = marked[node.marks]
            words = _words_in_prose(node) if len(node.children) > 1 else ()
            for child in node.children:
                node.extent += child.extent
                if child.size:
                    node.size += child.size
                    node.ends_with_colon = child.ends_with_colon
                node.weight += child.weight
                if child not in words:
                    features |= child.features | bits[node.tag, child.tag]
            node.features = features
        _put_in_preorder(nodes)
    return [nodes[0] for nodes in pages]


def _put_in_preorder(elements: list[Node]) -> None:
    """Lists all that is below the first element in the order of the page. Each element comes before its children."""
    preorder = elements[:1] * (elements[0].extent - 1)
    for element in elements:
        element._preorder, at = preorder, element._first
        for child in element.children:
            preorder[at], child._first = child, at + 1
            at += child.extent


class _Bits(dict[object, int]):
    """Gives each new feature the next bit."""

    def __missing__(self, feature: object) -> int:
        return self.setdefault(feature, 1 << len(self) % _FEATURE_BITS)


def dismantle(bodies: list[Node]) -> None:
    """Frees the trees a node at a time. The garbage collector would free their cycles in one long pause."""
    for body in bodies:
        del body.page
        body.children = _NO_CHILDREN
        nodes = body._preorder
        while nodes:
            nodes.pop().children = _NO_CHILDREN


def _words_in_prose(node: Node) -> Collection[Node]:
    """The highlighted words and links in a running text. They give no features, since other texts lack them."""
    own = sum([child.size for child in node.children if child.tag == TEXT])
    if not own:
        return ()
    words = (child for child in node.children if child.extent == 2 and child.size)
    return {child for child in words if child.tag in EMPHASIS or (child.tag == "a" and own > 60 + 2 * child.size)}


class _Builder:
    """Makes the nodes of a sample. Its pages repeat their attributes, so each is worked out once."""

    def __init__(self) -> None:
        self._classes = cache(_class_marks)
        self._mark = cache(_attribute_mark)
        self._may_name = cache(_may_name)

    def elements_of(self, document: Document) -> list[Node]:
        """The page's elements, each before its children."""
        body = Node("body", document.select_one("body") or Element("body"), None)
        self._describe(body)
        body.hidden = False  # A hidden <body> is one that a script shows.
        nodes = [body]
        for node in nodes:  # The list grows as it is read, since recursion would overflow on deep pages.
            element, add = node.element, node.children.append
            if node.tag in UNSEEN:
                # A lazily loaded picture often has its real address in here.
                children: Iterable[object] = element.select(":scope > img") if node.tag == "noscript" else ()
            else:
                children = element
            texts: list[Text] = []
            for child in children:
                if type(child) is Text:
                    texts.append(child)
                elif type(child) is Element and not ((tag := intern(child.tag)) in INVISIBLE and is_invisible(child)):
                    if texts:
                        _add_text(node, texts)
                    add(inner := Node(tag, child, node))
                    nodes.append(inner)
                    self._describe(inner)
            if texts:
                _add_text(node, texts)
        return nodes

    def _describe(self, node: Node) -> None:
        element, tag = node.element, node.tag
        others: tuple[str, ...] = ()
        for name in element.attrs:
            if name == "class":
                node.marks = self._classes(element.attr(name))
            elif name == "href":
                node.weight = URL_WEIGHT
            elif name == "hidden" or (name == "style" and HIDING_STYLE.search(element.attr(name) or "")):
                node.hidden = True
            elif self._may_name(name, tag) and (mark := self._mark(name, element.attr(name) or "")):
                others += (mark,)
        if tag == "img":
            node.weight = URL_WEIGHT
        if others:
            node.marks += others


def _add_text(parent: Node, texts: list[Text]) -> None:
    """Makes one child of some texts that follow each other, and empties their list."""
    data = spaced(texts) if len(texts) > 1 else texts[0].data
    if data and not data.isspace():
        parent.children.append(Node(TEXT, parent.element, parent, " ".join(data.split())))
    texts.clear()


def _class_marks(value: str | None) -> tuple[str, ...]:
    names = filter(_is_name, dict.fromkeys((value or "").split()[:40]))
    return tuple("." + escape_identifier(name) for name in names)


def _is_name(name: str) -> bool:
    return 0 < len(name) <= 100 and name.isprintable()


def _may_name(attribute: str, tag: str) -> bool:
    if attribute in ("title", "aria-label"):
        return tag not in ("a", "img")
    return attribute == "id" or attribute in _NAMING_ATTRIBUTES or bool(_NAMING_DATA.fullmatch(attribute))


def _attribute_mark(name: str, value: str) -> str | None:
    if name == "id":
        is_lasting = len(value) <= 60 and _is_name(value) and not _SERIAL.search(value)
        return "#" + escape_identifier(value) if is_lasting else None
    return f'[{name}="{value}"]' if (_PLAIN_VALUE if name in _NAMING_ATTRIBUTES else _WORD).fullmatch(value) else None
