"""An exported spider's HTML parser. A plan's selectors are for a browser's tree, and lxml builds another one.

It follows the tree construction of the HTML Standard, with the insertion mode read off the open elements.
"""

import re
from collections.abc import Collection
from html import unescape
from html.entities import html5
from types import SimpleNamespace
from typing import Any

from scrapy_gi.tools.export.nodes import VOID_TAGS, Document, Element, Text, TreeNode, XPath

__all__ = ["Node", "XPath", "turbohtml"]

_HTML_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*+)))?+""", re.ASCII)
_HTML_TOKEN = re.compile(
    rf"<(?P<slash>/?)(?P<tag>[a-zA-Z][^\s/>]*+)(?P<attributes>(?:[\s/]*+{_HTML_ATTRIBUTE.pattern})*+)(?P<end>[\s/]*)>?"
    r"|(?P<comment><!--(?:-?>|.*?(?:--!?>|\Z))|<[!?/][^>]*>?)|.[^<]*",
    re.ASCII | re.DOTALL,
)
_REFERENCE = re.compile(r"&(#\w+;?|[a-zA-Z0-9]+[;=]?)")
_RAW_TEXT = frozenset("script style title textarea xmp iframe noembed noframes".split())
_IN_HEAD = frozenset("base link meta noframes noscript script style template title".split())
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_FORMATTING = frozenset("a b big code em font i nobr s small strike strong tt u".split())
_BLOCKS = _HEADINGS.union(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form "
    "header hgroup hr li listing main menu nav ol p pre search section summary table ul xmp".split()
)
_ROW_GROUPS = ("tbody", "thead", "tfoot")
#: What each part of a table can stand in, besides the table. The first is implied where the page has none.
_HOLDERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("td", "th"), ("tr", *_ROW_GROUPS)),
    **dict.fromkeys((*_ROW_GROUPS, "caption", "colgroup"), ()),
    "tr": _ROW_GROUPS,
    "col": ("colgroup",),
}
#: Formatting does not carry into or out of these, and no end tag inside one closes an element outside.
_MARKERS = frozenset("applet caption marquee object td template th".split())
_SCOPE = _MARKERS | {"html", "table", "select"}
_SPECIAL = _BLOCKS.union(_SCOPE, _HOLDERS, ["body", "button", "foreignobject", "head", "noscript"])
#: The elements at which the search for an open <p> or <li> stops, and that for the item which a new item closes.
_BUTTON_SCOPE, _LIST_SCOPE = _SCOPE | {"button"}, _SCOPE | {"ul", "ol"}
_AROUND_ITEMS = _SPECIAL - {"address", "div", "p"}
_DEEPEST = 512


class _TreeBuilder:
    def __init__(self, is_quirky: bool) -> None:
        self.root, self._body, self._is_quirky = Element("html"), Element("body"), is_quirky
        self.root.extend([Element("head"), self._body])
        self._open: list[Element] = [self.root, self.root[0]]
        #: The formatting elements that are to be opened again if a block closes them, and None for each marker.
        self._active: list[Any] = []
        self._form: Element | None = None

    def start(self, tag: str, attrs: dict[str, str], is_closed: bool) -> bool:
        """Returns whether the tag is one of HTML, and not of SVG or MathML."""
        if foreign := self._nearest(("svg", "math"), _SPECIAL):
            if tag == "a" or not (tag in _BLOCKS or tag in _FORMATTING or tag in ("span", "img", "br")):
                self.insert(Element(tag, attrs), opens=not is_closed)
                return False
            self._close(foreign)
        if tag not in _IN_HEAD and tag not in ("html", "head"):
            self._leave_head()
        if tag in ("html", "body"):
            element = self.root if tag == "html" else self._body
            element.attrs |= {name: value for name, value in attrs.items() if name not in element.attrs}
        elif tag in _HOLDERS:
            self._start_table_part(tag, attrs)
        elif tag != "head" and not (tag == "form" and self._form):
            self._start_content(Element(tag, attrs), opens=not (is_closed and tag in ("svg", "math")))
        return True

    def end(self, tag: str) -> None:
        if tag in _HOLDERS or tag in ("table", "template"):
            self._close(self._nearest([tag], () if tag == "template" else ("table", "template")))
        elif tag == "form":
            form, self._form = self._form, None
            if form and self._nearest([tag], _SCOPE) is form:
                while self._open[-1].tag in ("p", "li", "dd", "dt", "option"):
                    self._open.pop()
                self._open.remove(form)
        elif tag == "br":
            self.start(tag, {}, is_closed=True)
        elif tag == "p" and not self._nearest(["p"], _BUTTON_SCOPE):
            self.insert(Element(tag))
        elif tag in _FORMATTING and self._formatting(tag):
            self._adopt(tag)
        elif tag not in ("html", "head", "body"):
            limits = _LIST_SCOPE if tag == "li" else _SCOPE if tag in _SPECIAL else _SPECIAL
            self._close(self._nearest(_HEADINGS if tag in _HEADINGS else [tag], limits))

    def text(self, data: str) -> None:
        is_blank, tag = not data.strip(" \t\n\f"), self._open[-1].tag
        is_kept = tag in _RAW_TEXT or (is_blank and self._is_between_cells())
        if not is_kept:
            if not is_blank:
                self._leave_head()
            self._reopen()
        self.insert(Text(data), in_place=is_kept)

    def _leave_head(self) -> None:
        if self._open[1] is not self._body and not self._nearest(["template"], ()):
            self._open[1:] = [self._body]

    def _start_table_part(self, tag: str, attrs: dict[str, str]) -> None:
        if holder := self._nearest((*_HOLDERS[tag], "table", "template"), ()):
            while self._open[-1] is not holder:
                self._close(self._open[-1])
            if (holder.tag == "table" and _HOLDERS[tag]) or (holder.tag in _ROW_GROUPS and tag != "tr"):
                self._start_table_part(_HOLDERS[tag][0], {})
            self.insert(Element(tag, attrs), opens=True, in_place=True)

    def _start_content(self, element: Element, opens: bool) -> None:
        tag = element.tag
        if tag == "form":
            self._form = element
            if self._nearest(["table"], _MARKERS):
                self.insert(element, in_place=True)
                return
        self._close_implied(tag)
        if tag == "noscript" or not (tag in _BLOCKS or tag in _RAW_TEXT or tag in _IN_HEAD):
            self._reopen()
        is_hidden_input = tag == "input" and element.attrs.get("type", "").lower() == "hidden"
        self.insert(element, opens, in_place=is_hidden_input or tag in ("script", "style", "template"))
        if tag == "template":
            self.insert(Element("template-content"), opens=True)
        elif tag in _FORMATTING:
            alike = [each for each in self._since_marker() if (each.tag, each.attrs) == (tag, element.attrs)]
            self._active = [each for each in self._active if each not in alike[:-2]] + [element]

    def _close_implied(self, tag: str) -> None:
        """Closes what can't hold an element with this tag."""
        if tag in ("li", "dd", "dt"):
            self._close(self._nearest(["li"] if tag == "li" else ("dd", "dt"), _AROUND_ITEMS))
        elif tag in ("table", "button", "option", "select"):
            self._close(self._nearest([tag], _MARKERS if tag == "table" else _SCOPE))
        elif tag in ("a", "nobr") and (earlier := self._formatting(tag)):
            self._adopt(tag)
            self._open, self._active = (
                [each for each in row if each is not earlier] for row in (self._open, self._active)
            )
        if tag in _BLOCKS and not (tag == "table" and self._is_quirky):
            self._close(self._nearest(["p"], _BUTTON_SCOPE))
        if tag in _HEADINGS and self._open[-1].tag in _HEADINGS:
            self._open.pop()

    def _adopt(self, tag: str) -> None:
        """The adoption agency algorithm, which ends a formatting element that blocks overlap: <b>1<p>2</b>3</p>."""
        for _ in range(8):
            if (element := self._formatting(tag)) is None:
                return
            inside = self._open[self._open.index(element) + 1 :] if element in self._open else []
            if any(each.tag in _SCOPE for each in inside):
                return
            if (block := next((each for each in inside if each.tag in _SPECIAL), None)) is None:
                self._close(element if element in self._open else None)
                self._active.remove(element)
                return
            between, below = inside[: inside.index(block)], inside[inside.index(block) + 1 :]
            del self._open[self._open.index(element) :]
            self._active = [each for each in self._active if each not in between[:-3]]
            for each in filter(self._active.__contains__, between):
                self._open_again(each)
            self.insert(block.extract(), opens=True)
            copy = self._active[self._active.index(element)] = Element(tag, dict(element.attrs))
            copy.extend(block.children)
            block.append(copy)
            self._open += [copy, *below]

    def _since_marker(self) -> list[Element]:
        return self._active[len(self._active) - [*self._active[::-1], None].index(None) :]

    def _formatting(self, tag: str) -> Element | None:
        return next((each for each in reversed(self._since_marker()) if each.tag == tag), None)

    def _reopen(self) -> None:
        if self._active and self._active[-1] and self._active[-1] not in self._open:
            for element in [each for each in self._since_marker() if each not in self._open]:
                self._open_again(element)

    def _open_again(self, element: Element) -> None:
        copy = self._active[self._active.index(element)] = Element(element.tag, dict(element.attrs))
        self.insert(copy, opens=True)

    def _nearest(self, tags: Collection[str], limits: Collection[str]) -> Element | None:
        """The innermost open element with one of the tags, unless one with a limit's tag is open inside it."""
        for element in reversed(self._open):
            if element.tag in tags or element.tag in limits:
                return element if element.tag in tags else None
        return None

    def _close(self, element: Element | None) -> None:
        while element is not None and element in self._open:
            if self._open.pop().tag in _MARKERS:
                del self._active[-1 - len(self._since_marker()) :]

    def _is_between_cells(self) -> bool:
        return self._open[-1].tag in ("table", "tr", "colgroup", *_ROW_GROUPS)

    def insert(self, node: Any, opens: bool = False, in_place: bool = False) -> None:
        """What stands between a table's cells goes before the table, unless it is to stay `in_place`."""
        parent = self._open[-1]
        table = None if in_place or not self._is_between_cells() else self._nearest(["table"], ["template"])
        before = table.previous_sibling if table else parent.children[-1] if parent.children else None
        if type(node) is Text and type(before) is Text:
            before.data += node.data
        elif table:
            table.replace_with(node, table)
        else:
            parent.append(node)
        if opens and node.tag not in VOID_TAGS and (len(self._open) < _DEEPEST or node.tag in _RAW_TEXT):
            self._open.append(node)
            self._active += [None] * (node.tag in _MARKERS)


def parse_html(html: str, **options: Any) -> Document:
    html = html.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    is_standard = re.search(r"(?i)<!doctype html(\s*>|[^>]*(xhtml|4\.01?//|4\.01 [^>]*http))", html[:2000])
    builder, position = _TreeBuilder(is_quirky=not is_standard), 0
    while token := _HTML_TOKEN.match(html, position):
        position, tag = token.end(), (token["tag"] or "").lower()
        if not tag:
            builder.insert(TreeNode(), in_place=True) if token["comment"] else builder.text(unescape(token[0]))
        elif token["slash"]:
            builder.end(tag)
        elif builder.start(tag, _attributes_in(token["attributes"]), token["end"].endswith("/")) and tag in _RAW_TEXT:
            closing = re.compile(rf"</{tag}[\s/>]|\Z", re.IGNORECASE).search(html, position)
            raw = html[position : closing and closing.start()]
            if raw:
                builder.text(unescape(raw) if tag in ("title", "textarea") else raw)
            position += len(raw)
    return Document(builder.root)


def _attributes_in(written: str) -> dict[str, str]:
    def character(found: re.Match[str]) -> str:  # In an address, `&copy=1` is a parameter.
        return unescape(found[0]) if found[0][1] == "#" or found[0][1:] in html5 else found[0]

    attrs: dict[str, str] = {}
    for name, *forms in _HTML_ATTRIBUTE.findall(written):
        value = "".join(forms)
        attrs.setdefault(name.lower(), _REFERENCE.sub(character, value) if "&" in value else value)
    return attrs


#: The copied code knows these by turbohtml's names.
Node = TreeNode
turbohtml = SimpleNamespace(parse=parse_html)
