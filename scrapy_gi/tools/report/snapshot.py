"""A copy of a page that can only be looked at. It is written anew from the tree, from lists of what is harmless."""

import re
from collections.abc import Collection, Iterator
from html import escape
from itertools import chain
from urllib.parse import quote

from turbohtml import Document, Element, Node, Text

from scrapy_gi.documents.data.source import DATA_LIST, DATA_MEMBER, DATA_RECORD
from scrapy_gi.documents.text import INLINE, UNSEEN
from scrapy_gi.extraction.plan import UNIT

_BLOCKS = (
    "address article aside blockquote body br button caption center col colgroup dd details div dl dt fieldset "
    "figcaption figure footer h1 h2 h3 h4 h5 h6 header hr img legend li main nav ol p pre section summary table "
    "tbody td tfoot th thead tr ul"
)
_LOOKS = "align bgcolor border cellpadding cellspacing color colspan dir face height hidden size valign width"
_KEPT_TAGS = INLINE.union(_BLOCKS.split(), [DATA_RECORD, DATA_LIST, DATA_MEMBER])
_DROPPED_TAGS = UNSEEN | {"base", "embed", "input", "link", "meta", "noembed", "noframes", "source", "title", "track"}
_VOID_TAGS = ("br", "col", "hr", "img", "wbr")
_KEPT_ATTRIBUTES = {"class", "id", "lang", "open", "style", "title", *_LOOKS.split()}
_TABLE_PARTS = ("table", "tbody", "tfoot", "thead", "tr")
_PICTURE = "data:image/svg+xml," + quote(
    '<svg xmlns="http://www.w3.org/2000/svg" width="96" height="64" viewBox="0 0 96 64">'
    '<path d="M0 0h96v64H0z" fill="#e4e9ef"/><path d="M30 44l12-16 9 11 5-6 10 11z" fill="#b6c1cd"/>'
    '<circle cx="60" cy="24" r="4" fill="#b6c1cd"/></svg>'
)
_ESCAPED_LETTER = re.compile(r"\\(?:0{0,4}([2-7][0-9a-f])\s?|([g-z]))", re.IGNORECASE)
_LOADS = re.compile(r"""url\(\s*(?:"[^"]*"|'[^']*'|[^)]*)\s*\)?|@import[^;]*;?|image-set|\bsrc\(""", re.IGNORECASE)


class Snapshot:
    """Each element and text in the copy has a number, by which the report marks it and the editor is told of clicks."""

    def __init__(self, document: Document, omitted: Collection[Node]) -> None:
        self.numbers: dict[Node, int] = {}
        styles = document.select("style:not([media=print])")
        sheets = "".join(f"<style>{inert_css(style.text)}</style>" for style in styles)
        body = document.select_one("body")
        content = "".join(self._written(body, omitted)) if body else ""
        self.html = f"<!DOCTYPE html><html><head>{sheets}</head>{content}</html>"

    def numbers_of(self, node: Node) -> list[int]:
        """What stands for the node in the copy: itself, a record's table rows, or else the element around it."""
        if _is_unit_in_table(node):
            return [self.numbers[child] for child in node if child in self.numbers]
        return next(([self.numbers[each]] for each in chain([node], node.ancestors) if each in self.numbers), [])

    def _written(self, root: Element, omitted: Collection[Node]) -> Iterator[str]:
        pending: list[Node | str] = [root]
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                yield node
            elif type(node) is Text:
                is_bare = node.data.isspace() or (node.previous_sibling is None and node.next_sibling is None)
                yield escape(node.data) if is_bare else f"<gi-text{self._number(node)}>{escape(node.data)}</gi-text>"
            elif type(node) is Element and node.tag not in _DROPPED_TAGS and node not in omitted:
                if not _is_unit_in_table(node):  # A parser would move that element out of the table.
                    tag = node.tag if node.tag in _KEPT_TAGS else "div" if node.tag in (UNIT, "form") else "gi-other"
                    yield f"<{tag}{_attributes(node)}{self._number(node)}>"
                    pending += [] if tag in _VOID_TAGS else [f"</{tag}>"]
                    if tag == "a" and node.closest(DATA_RECORD):  # A link in data has no text but its address.
                        yield escape(node.attr("href") or "")
                pending += reversed(list(node))

    def _number(self, node: Node) -> str:
        return f' data-gi="{self.numbers.setdefault(node, len(self.numbers))}"'


def inert_css(css: str) -> str:
    """The style without what it would fetch. The report's Content-Security-Policy would refuse that too."""

    def letter(found: re.Match[str]) -> str:
        character = found[2] or chr(int(found[1], 16))
        return character if character.isalpha() else found[0]

    bare = _LOADS.sub(lambda found: " " if found[0][0] == "@" else " none ", _ESCAPED_LETTER.sub(letter, css))
    return bare.replace("<!--", " ").replace("<", "\\3c ")


def _is_unit_in_table(node: Node) -> bool:
    return type(node) is Element and node.tag == UNIT and getattr(node.parent, "tag", "") in _TABLE_PARTS


def _attributes(element: Element) -> str:
    kept = {name: element.attr(name) or "" for name in element.attrs if name in _KEPT_ATTRIBUTES}
    if "style" in kept:
        kept["style"] = inert_css(kept["style"])
    if element.tag == "img":
        kept["src"] = _PICTURE
    elif element.tag == "a" and (element.attr("href") or "#")[0] != "#":
        kept["data-gi-link"] = ""
    return "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
