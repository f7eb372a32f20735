"""One value that a page shows about its subject."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal

from scrapy_gi.documents.text import INLINE
from scrapy_gi.extraction.plan import Key
from scrapy_gi.template.records.asides import HEADINGS, linked_size
from scrapy_gi.template.structure.icons import icon_name
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.wordlists import words

_SERIAL = re.compile(r"\d\d")
#: How a fact's value is read from its element.
Form = Literal[
    "text",
    "own",  # the element's text without its children's
    "piece",  # one of the stretches of its own text, which line breaks and other elements divide
    "prose",  # a long text, less what interrupts it
    "list",  # the texts of its members
    "last link",  # the text of one of its links, counted from the end
    "image",
    "images",
    "link",
    "attribute",
    "next",  # the element is a label, and the next element is the value
    "after",  # the element is a label, and the rest of its line is the value
    "below",  # the element is a label, and the line below it is the value
    "under",  # the element is a table's header, and the cell under it is the value
    "run",  # one of the element's lines opens with the label
]
#: The forms whose value is one text.
TEXTS = ("text", "own", "prose", "next", "after", "below", "under")


@dataclass(eq=False)
class Fact:
    form: Form
    #: The element that a selector has to find.
    node: Node
    #: The nodes that hold the value, or a list's members.
    value: list[Node] = field(default_factory=list)
    label: str = ""
    #: The wording that tells the element from its like, and how that wording is read.
    key: tuple[Key, str] | None = None
    attribute: str = ""
    index: int = 0
    #: What the value is known to be, as a schema.org property.
    role: str = ""
    #: The fact whose text includes this one's.
    whole: Fact | None = None

    def __post_init__(self) -> None:
        self.value = self.value or [self.node]

    @property
    def text(self) -> str:
        if self.form not in ("image", "images", "link", "attribute"):
            return " ".join(node.text for node in self.value)
        names = (self.attribute,) if self.attribute else ("href", "data-src", "src")
        return next(filter(None, map(self.value[0].element.attr, names)), "")

    @cached_property
    def is_linked(self) -> bool:
        is_in_link = self.value[0].element.closest("a[href]") is not None
        return is_in_link or sum(map(linked_size, self.value)) > 0.8 * sum(node.size for node in self.value)

    @cached_property
    def icon(self) -> str:
        """The name of the icon that stands in place of a label."""
        return icon_of(self.node) if self.form == "text" and not (self.role or self.label) else ""

    @cached_property
    def outer_marks(self) -> set[str]:
        """The first marks of the elements around it. Those with digits are often one page's own."""
        marks = (node.marks[0] for node in self.node.ancestors() if node.marks and node.parent)
        return {mark for mark in marks if not _SERIAL.search(mark)}

    @property
    def is_one_of_many(self) -> bool:
        """Whether it is in one of several siblings that are built alike."""
        for node in islice((self.node, *self.node.ancestors()), 4):
            siblings = node.parent.children[:20] if node.parent else ()
            if sum(each.size > 0 and (each.tag, each.features) == (node.tag, node.features) for each in siblings) > 2:
                return True
        return False

    @cached_property
    def table(self) -> Node | None:
        """The element that holds a labelled fact and its like."""
        row = self.node if self.form in ("text", "run") else self.node.parent
        if row is None or self.form == "run" or len(row.children) > len(self.value) + 4:
            return row
        while row.parent and len(sized(row.parent)) == 1:
            row = row.parent
        return row.parent


def icon_of(node: Node) -> str:
    """The name of the icon that opens the element, or that stands just before it or before its wrapper."""
    for each in islice((node, *node.ancestors()), 2):
        siblings = each.parent.children if each.parent and each.size == node.size else []
        before = siblings[: siblings.index(each)][-1:] if each in siblings else []
        icons = (icon for icon in (*each.children[:1], *before) if icon.tag != TEXT and not icon.size and siblings)
        if name := next(filter(None, map(icon_name, icons)), ""):
            return name
    return ""


def template_marks(node: Node) -> tuple[str, ...]:
    """Its marks, less an id that was made of its words, as Markdown gives each heading."""
    ids = [mark for mark in node.marks if mark[0] == "#" and node.tag in HEADINGS]
    is_slug = ids and words(ids[0])[:2] == words(node.text)[:2]
    return tuple(mark for mark in node.marks if mark not in ids) if is_slug else node.marks


def sized(node: Node) -> list[Node]:
    """The children that have text."""
    return [child for child in node.children if child.size]


def innermost(node: Node) -> Node:
    """The deepest element that has all of this one's text."""
    while len(inner := sized(node)) == 1 and inner[0].tag != TEXT:
        node = inner[0]
    return node


def is_line(node: Node) -> bool:
    """Whether no block inside the element breaks its text."""
    return all(child.tag == TEXT or (child.tag in INLINE and is_line(child)) for child in node.children if child.size)
