"""A plan's steps and readers for parsel's tree. An exported spider gets a copy of those that it calls."""

import json
import re
import zlib
from collections.abc import Callable, Container
from contextlib import suppress
from copy import deepcopy
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit

import regex
from parsel import Selector, SelectorList
from scrapy.http import TextResponse

from scrapy_gi.documents.grid import cell_annotations, displayed_cells, header_rows_of, placed_cells, squared_rows
from scrapy_gi.documents.masked_email import MASKED_LINK, unmasked
from scrapy_gi.documents.pictures import background_url, is_placeholder, largest_source
from scrapy_gi.documents.text import HIDING_STYLE, INLINE, UNSEEN, label_of, wording
from scrapy_gi.documents.urls import resolve

Nodes = SelectorList[Selector]


def text(nodes: Nodes) -> str:
    """What a reader sees in the first node, on one line."""
    return line(nodes[0].root.xpath("node()")) if nodes else ""


def prose(blocks: Nodes, skipped: Nodes) -> str:
    """A long text, without the skipped elements or a heading at its end."""
    nodes = [block.root for block in blocks]
    while nodes and nodes[-1].tag in ("h2", "h3", "h4", "h5", "h6"):
        nodes.pop()
    return line(nodes, {each.root for each in skipped})


def line(nodes: list[Any], skipped: Container[Any] = ()) -> str:
    joined, pending = "", nodes[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            joined += " " + node if node[:1].isdigit() and joined[-1:].isdigit() else node  # 26<sup>99</sup>
        elif node in skipped:
            joined += " "
        elif isinstance(node.tag, str) and node.tag not in UNSEEN and not is_echo(node):
            gap = [] if node.tag in INLINE else [" "]
            pending += gap + node.xpath("node()")[::-1] + gap
    return " ".join(joined.split())


def is_echo(node: Any) -> bool:
    """Whether it repeats the element before it, and one of the two is hidden."""
    before = node.getprevious()
    if before is None or (before.tail or "").strip() or not isinstance(before.tag, str):
        return False
    return is_hidden(before) != is_hidden(node) and before.xpath("string()") == node.xpath("string()")


def is_hidden(node: Any) -> bool:
    return bool(node.xpath("@hidden or @aria-hidden='true'") or HIDING_STYLE.search(node.get("style", "")))


def full_text(nodes: Nodes) -> str:
    """The text, completed from a title attribute if the page shortened it."""
    shown = text(nodes)
    titles = nodes[:1].xpath("descendant-or-self::*/@title") or nodes[:1].xpath("ancestor::*[@title][1]/@title")
    title, start = " ".join(titles.get("").split()), shown.rstrip(".… ")
    return title if shown.endswith(("...", "…")) and start and title.startswith(start) else shown


def lines(nodes: Nodes, through: tuple[str, ...] = (), axis: str = "child") -> list[str]:
    """The stretches of text between child elements, other than those in `through`."""
    stretches: list[list[Any]] = [[]]
    for node in nodes[0].root.xpath(f"{axis}::node()") if nodes else ():
        if isinstance(node, str) or (node.tag in through and not line([node]).endswith((":", "："))):
            stretches[-1].append(node)
        elif takes_place(node):
            stretches.append([])
    return [line(stretch) for stretch in stretches]


def takes_place(node: Any) -> bool:
    if isinstance(node, str):
        return bool(node.strip())
    return isinstance(node.tag, str) and node.tag not in ("script", "style", "template", "link")


def own_text(nodes: Nodes, through: tuple[str, ...] = (), part: slice = slice(None)) -> str:
    """The text outside child elements, or a part of its stretches."""
    return " ".join([each for each in lines(nodes, through) if each][part])


def text_after(nodes: Nodes, through: tuple[str, ...] = ()) -> str:
    return lines(nodes, through, "following-sibling")[0]


def text_labelled(nodes: Nodes, name: str, through: tuple[str, ...] = ()) -> str:
    """The stretch of text that starts with a label, as "Rooms: 3" does."""
    return next((each for each in lines(nodes, through) if label_of(each) == name), "")


def attribute(nodes: Nodes, name: str) -> str:
    return " ".join(nodes.attrib.get(name, "").split())


def classes(nodes: Nodes, *usual: str) -> str:
    return " ".join(name for name in nodes.attrib.get("class", "").split() if name not in usual)


def link(response: TextResponse, nodes: Nodes, name: str = "href") -> str:
    return absolute(response, nodes.attrib.get(name, ""))


def absolute(response: TextResponse, url: str | None) -> str:
    return resolve(response.urljoin(""), url or "") or ""


def is_on_site(response: TextResponse, url: str) -> bool:
    hosts = {(urlsplit(each).hostname or "").removeprefix("www.") for each in (url, response.url)}
    return len(hosts) == 1 and url.startswith(("http://", "https://"))


def picture(response: TextResponse, nodes: Nodes, *names: str) -> str:
    """The first of these attributes that isn't a stand-in for lazy loading, else the largest picture on offer."""
    for name in names:
        if (url := nodes.attrib.get(name, "")) and not is_placeholder(url):
            return absolute(response, url)
    srcset = nodes[:1].xpath("(. | ancestor::picture//source)/@*[contains(name(), 'srcset')]").get()
    return absolute(response, largest_source(srcset) or nodes.attrib.get("src"))


def background(response: TextResponse, nodes: Nodes) -> str:
    return absolute(response, background_url(nodes.attrib.get("style", "")))


def linked_data(nodes: Nodes, path: str) -> str:
    """A value of the fullest thing that JSON-LD in the node describes."""
    things: list[Any] = []
    for script in nodes[:1].css('script[type="application/ld+json"]::text').getall():
        with suppress(ValueError):
            things.append(json.loads(script, strict=False, parse_float=str, parse_int=str))
    for thing in things:
        members = thing.get("@graph") if isinstance(thing, dict) else thing
        things += members if isinstance(members, list) else []
    site = (None, "BreadcrumbList", "ImageObject", "ItemList", "Organization", "WebPage", "WebSite")
    value: Any = max(
        (each for each in things if isinstance(each, dict) and each.get("@type") not in site), key=len, default={}
    )
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
        value = value[0] if value and isinstance(value, list) else value
    return " ".join(value.split()) if isinstance(value, str) else ""


def selected(response: TextResponse, nodes: Nodes, are_links: bool = False) -> list[str]:
    """The texts, attributes or elements that a selector found, each as one text."""
    texts = (" ".join(node.get().split()) if isinstance(node.root, str) else line([node.root]) for node in nodes)
    return [value for found in texts if (value := absolute(response, found) if are_links else found)]


def first(values: list[str]) -> str:
    return values[0] if values else ""


def ruled(record: Selector | Nodes, kind: str, *contexts: tuple[str, int | None]) -> str:
    """A rule's value: the first match of a pattern, in all the record's texts or in the one with that number."""
    strings = record.xpath(".//text()[not(ancestor::script or ancestor::style or ancestor::noscript)]").getall()
    pieces = [" ".join(string.split()) for string in strings if string.strip()]
    for pattern, number in contexts:
        source = "\n".join(pieces[number - 1 : number] if number else pieces)
        if found := regex.search(pattern, source, regex.IGNORECASE | regex.MULTILINE, timeout=1):
            start, end = found.span("value" if found.groupdict().get("value") else 0)
            amounts = re.finditer(r"(?:([£$€¥₹])\s?)?(\d+(?:[.,]\d+|[ ']\d{3}\b)*)(?=\s?([£$€¥₹])|)", source)
            for around in amounts if kind in ("number", "money") else ():
                if around.start(2) < end and around.end(2) > start:  # the 120 of £120,000 stands for all of it
                    value = source[min(start, around.start(2)) : max(end, around.end(2))]
                    sign = around[1] or around[3] or ""
                    return f"{value} {sign}" if kind == "money" and sign not in value else value
            return "yes" if kind == "boolean" else " ".join(source[start:end].split())
    return "no" if kind == "boolean" and pieces else ""


def inside(nodes: Nodes, scopes: Nodes, directly: bool = False) -> Nodes:
    """The nodes that are one of the scopes or, unless `directly`, stand in one."""
    roots = {scope.root for scope in scopes}
    return Nodes(
        node for node in nodes if node.root in roots or not (directly or roots.isdisjoint(node.root.iterancestors()))
    )


def each(nodes: Nodes, read: Callable[[Nodes], Any]) -> list[Any]:
    return [value for node in nodes if (value := read(Nodes([node])))]


def next_element(nodes: Nodes) -> Nodes:
    return nodes[:1].xpath("following-sibling::*[not(self::script or self::style or self::template or self::link)][1]")


def having(nodes: Nodes, key: Callable[[Selector], str], *wanted: str) -> Nodes:
    """The node whose label, caption, unit or icon is the one wanted."""
    keys = [key(node) for node in nodes]
    return Nodes(nodes[keys.index(one)] for one in wanted if one in keys)


def lacking(nodes: Nodes, key: Callable[[Selector], str], *taken: str) -> Nodes:
    """The nodes that other fields haven't taken."""
    return Nodes(node for node in nodes if key(node) not in taken)


def label(node: Selector) -> str:
    return next(filter(None, (wording(re.split("[:：]", string)[0]) for string in node.root.xpath(".//text()"))), "")


def caption(node: Selector) -> str:
    return next(filter(None, map(wording, reversed(node.root.xpath(".//text()")))), "")


def unit(node: Selector) -> str:
    string = node.root.xpath("string()")
    return wording(re.split(r"\d+", string)[-1]) or wording(string)


def icon(node: Selector) -> str:
    """The attributes of the node's icon, or their checksum if they are long."""
    first = node.xpath("(.//svg | .//img | .//i | .//span[not(node())])[1]")
    marks = " ".join(first.xpath("descendant-or-self::*/@*").getall())
    return marks if len(marks) < 50 else f"{zlib.crc32(marks.encode()):08x}"


def headings(response: TextResponse, nodes: Nodes) -> dict[Any, Nodes]:
    """For each element of the page, the last of these nodes that comes before it."""
    titles = {node.root: Nodes([node]) for node in nodes}
    found, last = {}, Nodes()
    for element in response.selector.root.iter():
        found[element], last = last, titles.get(element, last)
    return found


def spans(anchors: Nodes, before: int, longest: int, tags: tuple[str, ...]) -> Nodes:
    """Puts an element around each record that spans siblings.

    A record starts `before` nodes ahead of its anchor. The last one takes at most `longest` more elements of `tags`.
    """
    marked, records = {anchor.root for anchor in anchors}, Nodes()
    for parent in dict.fromkeys(anchor.root.getparent() for anchor in anchors):
        nodes = parent.xpath("node()")
        placed = [index for index, node in enumerate(nodes) if takes_place(node)]
        ranks = [rank for rank, index in enumerate(placed) if nodes[index] in marked]
        starts = [placed[max(rank - before, last + 1)] for last, rank in zip([-1, *ranks], ranks, strict=False)]
        tail = [index for index in placed[ranks[-1] + 1 :] if not isinstance(nodes[index], str)]
        taken = list(takewhile(lambda tag: tag in tags, [nodes[index].tag for index in tail[:longest]]))
        ends = [*starts[1:], [*tail, len(nodes)][len(taken)]]
        for start, end in zip(starts, ends, strict=True):
            record = parent.makeelement("record")
            record.text = nodes[start] if isinstance(nodes[start], str) else ""
            elements = [node for node in nodes[start:end] if not isinstance(node, str)]
            elements[0].addprevious(record)
            record.extend(elements)
            if end < len(nodes) and isinstance(nodes[end], str):
                elements[-1].tail = None  # it starts the next record
            records.append(Selector(root=record, type="html"))
    return records


def as_shown(response: TextResponse) -> TextResponse:
    """The page with plain text in place of ruby and masked addresses, and the nth cell of a row in the nth column."""
    response = response.replace()
    root = response.selector.root
    get = type(root).get
    for link in root.xpath("//a[contains(@href, $start)]", start=MASKED_LINK):
        link.set("href", f"mailto:{unmasked(link.get('href'))}")
    for masked in root.xpath("//*[@data-cfemail]"):
        masked.text = unmasked(masked.get("data-cfemail"))
    for aside in root.xpath("//rt | //rp") + cell_annotations(root.xpath("//table[not(.//table)]"), get):
        aside.drop_tree()
    for holder in root.xpath("//template[@shadowrootmode] | //ruby | //rb | //*[@data-cfemail]"):
        holder.drop_tag()
    for table in root.xpath("//table"):
        header_rows = header_rows_of(table)
        header = list(placed_cells([row.xpath("td | th") for row in header_rows], get))
        for group in table.xpath("(. | tbody | tfoot)[tr/*[@rowspan or @colspan or @hidden or @style]]"):
            rows = [row for row in group.xpath("tr") if row not in header_rows]
            cells = displayed_cells([row.xpath("td | th") for row in rows], get)
            squared = squared_rows(cells, list(placed_cells(cells, get)), header[-1] if header else [])
            for row, needed in zip(rows, squared, strict=True):
                row[:] = [row.makeelement("td") if cell is None else deepcopy(cell) for cell in needed]
    return response
