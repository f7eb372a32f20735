"""Parsing a page into the tree that a browser shows, within stated limits."""

import re
import threading

import turbohtml
from turbohtml import Document, Element, Text

from scrapy_gi.documents.masked_email import MASKED_LINK, unmasked
from scrapy_gi.documents.tables import select_each, square_tables
from scrapy_gi.errors import PageRefused
from scrapy_gi.limits import MAX_CHARACTERS, MAX_TAGS

_UNFINISHED_TAG = re.compile(r"(<[a-z]\w{0,9})(?=<a\s)", re.IGNORECASE)
#: A long page is given to the parser this many characters at a time.
_PIECE = 250_000


def parse(html: str) -> Document:
    """The page's tree, with its shadow trees in place and its tables squared."""
    check_size(html)
    document = _tree(html)
    if any("<" in element.tag for element in document.select("[href]:not(a, link, use)")):
        # A tag that lost its `>` swallows the link after it, and with it the rest of the record: <b<a href="...">.
        document = _tree(_UNFINISHED_TAG.sub(r"\1>", html))
    for element in reversed(select_each(document, ("ruby", "template[shadowrootmode]"))):
        _show_shadow_tree(element) if element.tag == "template" else _drop_pronunciation(element)
    _unmask_addresses(document)
    for tag in ("font", "b"):
        # The parser opens an unclosed one again in each later record, one level deeper each time.
        for inner in document.select(f"{tag} > {tag}"):
            if type(outer := inner.parent) is Element and outer.tag == tag and inner.attrs.copy() == outer.attrs.copy():
                inner.unwrap()
    square_tables(document)
    return document


def check_size(html: str) -> None:
    if len(html) > MAX_CHARACTERS:
        raise PageRefused(f"the page has {len(html):,} characters, and the limit is {MAX_CHARACTERS:,}")
    if len(html) > MAX_TAGS and (tags := html.count("<")) > MAX_TAGS:
        raise PageRefused(f"the page has {tags:,} tags, and the limit is {MAX_TAGS:,}")


def _drop_pronunciation(ruby: Element) -> None:
    for element in reversed(ruby.select("rt, rp, rtc, rb")):
        element.unwrap() if element.tag == "rb" else element.extract()
    ruby.unwrap()


def _unmask_addresses(document: Document) -> None:
    for link in document.select(f"a[href^='{MASKED_LINK}']"):
        link.attrs["href"] = f"mailto:{unmasked(link.attr('href'))}"
    for masked in select_each(document, ("a[data-cfemail]", "span[data-cfemail]")):
        masked.replace_with(Text(unmasked(masked.attr("data-cfemail"))))


def _tree(html: str) -> Document:
    """The parser blocks other threads. If there are any, it gets a long page in pieces, which is slower."""
    if len(html) <= 8 * _PIECE or threading.active_count() == 1 or "shadowrootmode" in html:
        return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)
    parser = turbohtml.IncrementalParser(positions=False)
    for start in range(0, len(html), _PIECE):
        parser.feed(html[start : start + _PIECE])
    return parser.close()


def _show_shadow_tree(template: Element) -> None:
    """Puts a declarative shadow tree in its host, and the host's own children into the slots that show them."""
    host = template.parent
    if not isinstance(host, Element):
        return
    slots: dict[str, Element] = {}
    for slot in template.select("slot"):
        slots.setdefault(slot.attr("name") or "", slot)
    assigned: dict[Element, list[turbohtml.Node]] = {}
    for child in host.children:
        name = (child.attr("slot") or "") if isinstance(child, Element) else ""
        if child is not template and name in slots:
            assigned.setdefault(slots[name], []).append(child)
    for slot, children in assigned.items():
        if any(isinstance(child, Element) or child.text.strip() for child in children):
            slot.clear()
            slot.extend(children)
    # Children that no slot takes stay, since a script may add their slot.
    template.replace_with(*(node for content in template.children for node in content.children))
    for slot in slots.values():
        slot.unwrap()
