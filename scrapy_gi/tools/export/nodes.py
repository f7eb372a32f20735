"""The part of turbohtml's tree that extraction uses, in plain Python. An exported spider carries it in its place."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from html import escape
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from scrapy_gi.tools.export.css import css_test

VOID_TAGS = frozenset("area base br col embed frame hr img input link meta param source track wbr".split())
_SVG_NAMES = {name.lower(): name for name in ("viewBox", "preserveAspectRatio", "clipPath", "linearGradient")}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class TreeNode:
    """What all nodes can do. A plain one stands for a comment."""

    tag = ""
    parent: Any = None
    children: list[Any] = []
    _last_position = 0
    _twin: Any = None

    def __bool__(self) -> bool:
        """An element without children is true too, although its length is 0."""
        return True

    def __len__(self) -> int:
        return len(self.children)

    def __getitem__(self, index: int) -> Any:
        return self.children[index]

    def __deepcopy__(self, memo: Any) -> TreeNode:
        node: Any = self
        copy = (
            Element(node.tag, dict(node.attrs)) if node.tag else Text(node.data) if type(node) is Text else TreeNode()
        )
        for child in self.children:
            copy.append(child.__deepcopy__(memo))
        return copy

    @property
    def ancestors(self) -> Iterator[Any]:
        node = self
        while (node := node.parent) is not None:
            yield node

    @cached_property
    def descendants(self) -> list[Any]:
        found, pending = [], self.children[::-1]
        while pending:
            found.append(node := pending.pop())
            if node.children:
                pending += node.children[::-1]
        return found

    @cached_property
    def _by_tag(self) -> dict[str, list[Any]]:
        found = defaultdict(list)
        for node in self.descendants:
            found[node.tag].append(node)
        return found

    @property
    def position(self) -> int:
        """The node's index among its parent's children. It is searched for only after it has changed."""
        if self.parent.children[self._last_position : self._last_position + 1] != [self]:
            self._last_position = self.parent.children.index(self)
        return self._last_position

    def _siblings(self, step: int) -> Iterator[Any]:
        if self.parent is not None:
            siblings = self.parent.children
            yield from map(siblings.__getitem__, range(self.position + step, len(siblings) if step > 0 else -1, step))

    next_siblings = property(lambda self: self._siblings(1))
    previous_siblings = property(lambda self: self._siblings(-1))
    next_sibling = property(lambda self: next(self.next_siblings, None))
    previous_sibling = property(lambda self: next(self.previous_siblings, None))

    @property
    def text(self) -> str:
        return "".join([node.data for node in self.descendants or [self] if type(node) is Text])

    @property
    def stripped_strings(self) -> Iterator[str]:
        return filter(None, (node.data.strip() for node in self.descendants if type(node) is Text))

    def iter_elements(self, tags: str | Collection[str] = (), include_self: bool = False) -> list[Any]:
        tags = (tags,) if isinstance(tags, str) else tags
        nodes = [self] * include_self + self.descendants
        return [node for node in nodes if node.tag and (not tags or node.tag in tags)]

    def _matching(self, css: str) -> Iterator[Any]:
        tag, test = css_test(css)
        return (node for node in (self._by_tag[tag] if tag else self.descendants) if node.tag and test(node, self))

    def select(self, css: str) -> list[Any]:
        return list(self._matching(css))

    def select_one(self, css: str) -> Any:
        return next(self._matching(css), None)

    def matches(self, css: str) -> bool:
        return bool(self.tag and css_test(css)[1](self, self))

    def closest(self, css: str) -> Any:
        return next((node for node in (self, *self.ancestors) if node.matches(css)), None)

    def append(self, node: TreeNode) -> None:
        """Adds a node that is in no tree yet."""
        node.parent, node._last_position = self, len(self.children)
        self.children.append(node)

    def extend(self, nodes: Iterable[TreeNode]) -> None:
        self._splice(len(self), len(self), [node.extract() for node in list(nodes)])

    def clear(self) -> None:
        self._splice(0, len(self), [])

    def extract(self) -> TreeNode:
        self.replace_with()
        return self

    def unwrap(self) -> None:
        self.replace_with(*self.children)

    def replace_with(self, *nodes: TreeNode) -> None:
        if self.parent is not None:
            self.parent._splice(self.position, self.position + 1, nodes)

    def wrap_siblings(self, wrapper: TreeNode, until: TreeNode) -> TreeNode:
        wrapper._splice(0, 0, self.parent._splice(self.position, until.position + 1, [wrapper]))
        return wrapper

    def _splice(self, start: int, end: int, nodes: Collection[TreeNode]) -> list[TreeNode]:
        """Puts the nodes in the place of some children, and returns those."""
        removed, self.children[start:end] = self.children[start:end], nodes
        for node in removed:
            node.parent = None
        for position, node in enumerate(nodes, start):
            node.parent, node._last_position = self, position
        for node in (self, *self.ancestors):
            for cached in ("descendants", "_by_tag", "_twin"):
                vars(node).pop(cached, None)
        return removed


class Text(TreeNode):
    def __init__(self, data: str) -> None:
        self.data = data


class Document(TreeNode):
    def __init__(self, root: Element) -> None:
        self.root, self.children = root, []
        self.append(root)


class Element(TreeNode):
    def __init__(self, tag: str, attrs: dict[str, str] | None = None) -> None:
        self.tag, self.attrs, self.children = tag, attrs or {}, []

    def attr(self, name: str) -> str | None:
        return self.attrs.get(name.lower())

    @property
    def html(self) -> str:
        """The markup as a browser writes it, by which icons are told apart."""
        tag = _SVG_NAMES.get(self.tag, self.tag)
        values = {name: escape(value, False).replace('"', "&quot;") for name, value in self.attrs.items()}
        attributes = "".join(f' {_SVG_NAMES.get(name, name)}="{value}"' for name, value in values.items())
        content = "".join(child.html if child.tag else escape(child.text, False) for child in self.children)
        return f"<{tag}{attributes}>{content}{f'</{tag}>' * (tag not in VOID_TAGS)}".replace("\xa0", "&nbsp;")


class _Twin(etree.ElementBase):  # type: ignore[misc]
    """An element's copy in lxml, on which XPath runs. It is made when first needed, and again after a change."""

    parent = property(etree.ElementBase.getparent)

    @classmethod
    def of(cls, element: Any) -> Any:
        if element._twin is None:
            twin = element._twin = cls()
            twin.node, last = element, None
            with suppress(ValueError):  # XML allows fewer names than HTML does.
                twin.tag = element.tag
            for name, value in element.attrs.items():
                with suppress(ValueError):
                    twin.set(name, value)
            for child in element.children:
                if child.tag:
                    twin.append(last := cls.of(child))
                    last.tail = None
                elif last is None:
                    twin.text = (twin.text or "") + _NOT_IN_XML.sub(" ", child.text)
                else:
                    last.tail = (last.tail or "") + _NOT_IN_XML.sub(" ", child.text)
        return element._twin


class XPath:
    def __init__(self, expression: str, **options: Any) -> None:
        self._expression = expression

    def __call__(self, node: Any) -> Any:
        elements = [node.root] if type(node) is Document else [node, *(each for each in node.ancestors if each.tag)]
        _Twin.of(elements[-1])
        try:
            found = elements[0]._twin.xpath(self._expression, namespaces={"re": "http://exslt.org/regular-expressions"})
        except etree.XPathError as error:
            raise ValueError(f"an exported spider can't run the XPath {self._expression!r}: {error}") from None
        return [getattr(each, "node", each) for each in found] if isinstance(found, list) else found
