"""What the markup around a part says about its meaning: labels, headers, class names, strike-through."""

import re
from itertools import count

from turbohtml import Element

from scrapy_gi.documents.grid import cells_of, column_header, header_rows_of
from scrapy_gi.documents.text import wording
from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.template.structure.grid_headers import header_over
from scrapy_gi.template.structure.icons import icon_name
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.structure.running_text import is_label
from scrapy_gi.template.tree import TEXT, Node

_LONGEST_LABEL = 40
_NAMING_ATTRIBUTE = re.compile(r"class|id|data-(?:test|qa|cy|cmp|auto|label|th|name|role|element|component)[\w-]*")
_OPENING_LABEL = re.compile(r"[^\W\d][^:：]{0,39}(?:: |：)")
_WORD = re.compile(r"[^\W\d_]{4,}")
_TOOLTIPS = ("data-bs-title", "data-original-title", "data-tooltip", "data-tip")
_LABEL_ATTRIBUTES = ("data-label", "data-th", "data-title", "title", "aria-label", "alt", *_TOOLTIPS)
_INSTANCES_READ = 12
_MOST_SIBLINGS = 20


def _sample(part: Part) -> list[Node]:
    return [node for _, node in zip(range(_INSTANCES_READ), part.nodes.values(), strict=False)]


def names_of(part: Part) -> tuple[str, ...]:
    """The class names, id and test ids that the part's elements share."""
    first, *others = (node.element for node in _sample(part))
    names = []
    for source in filter(_NAMING_ATTRIBUTE.fullmatch, first.attrs):
        theirs = [value.split() for value in {element.attr(source) or "" for element in others}]
        names += [name for name in (first.attr(source) or "").split() if all(name in found for found in theirs)]
    return tuple(names)


def is_struck(part: Part) -> bool:
    """Whether the part is always struck through. If it only sometimes is, it holds the usual price."""
    return all(
        node.tag in ("del", "s", "strike") or "line-through" in (node.element.attr("style") or "")
        for node in part.nodes.values()
    )


def is_switched(part: Part) -> bool:
    """Whether the part is the same words in every instance, and a class that comes and goes shows or hides them."""
    if part.parent is None or len(part.nodes) < 4 or len({node.text for node in part.nodes.values()}) > 1:
        return False
    holder: Part | None = part.parent if part.tag == TEXT else part
    while holder and holder.parent and holder.first.size == part.first.size:
        markings = {frozenset((node.element.attr("class") or "").split()) for node in holder.nodes.values()}
        shown = {node.hidden for node in holder.nodes.values()}
        if len(shown) > 1 or (len(markings) == 2 and max(markings, key=len) > min(markings, key=len)):
            return True
        holder = holder.parent
    while holder and holder.parent:
        holder = holder.parent
    return holder is not None and bool(_switches(holder, part))


def _switches(record: Part, part: Part) -> set[str]:
    """The classes of some records that echo the part's constant text, as `is-sold` does `Sold out`."""
    markings = [set((node.element.attr("class") or "").split()) for node in record.nodes.values()]
    words = set(_WORD.findall(part.first.text[:_LONGEST_LABEL].lower()))
    optional = set.union(*markings) - set.intersection(*markings)
    return {name for name in optional if not words.isdisjoint(_WORD.findall(name.lower()))}


def has_switches(record: Part) -> bool:
    """Whether a class of the record shows or hides a text in it."""
    texts = (part for part in record.walk() if part.holds_text and len(part.nodes) == len(record.nodes))
    return any(is_switched(part) and _switches(record, part) for part in texts)


def label_for(part: Part, headers: list[Node], *, near: bool) -> str:
    """The nearest label that is this part's alone. `near` takes only those that are written as labels."""
    above = part
    for level in count():
        if label := _own_label(above, headers):
            return label
        if (parent := above.parent) is None:
            break
        takes_any_words = not near and level <= 2
        if takes_any_words and (caption := _caption_in_a_row(above, parent)):
            return caption
        previous = _words_before(above, parent)
        if previous and (is_label(previous.first) or previous.tag in ("dt", "th")):
            return _constant(previous)
        siblings = [child for child in parent.children[:_MOST_SIBLINGS] if child is not above]
        if worded := [child for child in siblings if _says_something(child)]:
            return _caption(above, worded, previous if level == 0 else None) if takes_any_words else ""
        if takes_any_words and (icon := _icon_among(siblings)):
            return icon
        above = parent
    return ""


def _caption_in_a_row(value: Part, parent: Part) -> str:
    """Several values may stand side by side, each after its icon, or each before its icon or its word."""
    if not 2 < len(parent.children) <= _MOST_SIBLINGS or not value.first.size:
        return ""
    icons = {child: _icon_label(child) for child in parent.children if not (child.first.size or _is_control(child))}
    row = [child for child in parent.children if icons.get(child) or _says_something(child)]
    if value not in row:
        return ""
    at = row.index(value)
    if len(row) > 3 and len(row) % 2 == 0:
        captions = [icons.get(each) or ("" if _is_control(each) else _constant(each)) for each in row]
        if all(captions[1::2]) and not any(captions[::2]):
            return "" if at % 2 else captions[at + 1]
    return icons.get(row[at - 1], "") if at and sum(map(bool, icons.values())) > 1 else ""


def _words_before(part: Part, parent: Part) -> Part | None:
    """The sibling just before the part, if it is a few words that never change."""
    index = parent.children.index(part)
    before = [child for child in parent.children[max(0, index - 4) : index] if _says_something(child)]
    return before[-1] if before and _constant(before[-1]) and not _is_empty_fact(before[-1], part) else None


def _caption(value: Part, worded: list[Part], previous: Part | None) -> str:
    """The label of a value that has no marked one: its only sibling with words, or a word before it, such as `by`."""
    is_alone = len(worded) == 1 and _constant(worded[0]) and not _is_control(worded[0])
    label = worded[0] if is_alone else previous if previous and previous.tag == TEXT else None
    # Words that most of the values lack are a badge, such as "Solved" before a title.
    return _constant(label) if label and 2 * len(label.nodes) > len(set(value.owners or value.nodes)) else ""


def _icon_among(siblings: list[Part]) -> str:
    return next(filter(None, (_icon_label(child) for child in siblings if not _is_control(child))), "")


def _is_empty_fact(label: Part, following: Part) -> bool:
    """Whether the label's value is missing, since the sibling after it has a label of its own."""
    is_alike = (label.tag, label.first.marks) == (following.tag, following.first.marks)
    if not is_alike or label.tag == TEXT or not (own := _OPENING_LABEL.match(following.first.text)):
        return False
    return len(following.nodes) > 1 and all(node.text.startswith(own[0]) for node in _sample(following))


def _says_something(part: Part) -> bool:
    return part.first.size > 4 or any(map(str.isalnum, part.first.text))


def _is_control(part: Part) -> bool:
    return any(node.tag in ("a", "button", "input") for node in part.first.walk())


def _constant(part: Part) -> str:
    """The part's text, if that is a few words which never change."""
    nodes = _sample(part)
    value = nodes[0].text if nodes[0].size <= _LONGEST_LABEL else ""
    if not wording(value) or any(map(str.isdigit, value)):
        return ""
    if part.keying and part.label is None and is_label(nodes[0]):
        return value
    same = all(wording(node.text) == wording(value) for node in nodes)
    return value if same and (len(nodes) > 1 or is_label(nodes[0]) or part.tag in ("dt", "th")) else ""


def _own_label(part: Part, headers: list[Node]) -> str:
    if part.label:
        return part.label.first.text
    if part.tag == TEXT:
        return ""
    row = part.parent
    is_cell = (
        part.tag in ("td", "th") and row and (row.parent is None or (row.parent.tag == UNIT and len(row.children) > 1))
    )
    if is_cell and (header := _column_header(part.first.element, headers)):
        return header
    if row and not is_cell and _is_whole_record(row) and (header := header_over(part.first, row.first)):
        return f"{header}:"  # As in a table, it is a label beyond doubt.
    return _attribute_label(part) if part.parent and part.tag not in ("a", "img") else ""


def _is_whole_record(part: Part) -> bool:
    return part.parent is None or (part.parent.first.size == part.first.size and _is_whole_record(part.parent))


def _attribute_label(part: Part) -> str:
    nodes = _sample(part)
    for name in _LABEL_ATTRIBUTES:
        value = _around_value(nodes[0], name)
        is_words = 0 < len(value) <= _LONGEST_LABEL and wording(value) and len(nodes) > 1
        if is_words and all(_around_value(node, name).removesuffix("s") == value.removesuffix("s") for node in nodes):
            return value
    return ""


def _around_value(node: Node, attribute: str) -> str:
    """The attribute's words, less the bare number that the element shows: `bedrooms` of "3 bedrooms"."""
    value = (node.element.attr(attribute) or "").strip()
    is_number = value and node.size < _LONGEST_LABEL and node.text[:1].isdigit() and not wording(node.text)
    return value.replace(node.text, "", 1).strip() if is_number else value


def _icon_label(icon: Part) -> str:
    for part in icon.walk():
        if label := _attribute_label(part):
            return label
        titles = {title.text for node in _sample(part) if (title := node.element.select_one("svg title"))}
        if len(titles) == 1 and part.tag == "svg":
            return " ".join(titles.pop().split())[:_LONGEST_LABEL]
    return next(filter(None, (_icon_name(part) for part in icon.walk())), "")


def _icon_name(icon: Part) -> str:
    names = {icon_name(node) for node in _sample(icon)} if icon.tag != TEXT else set()
    return names.pop() if len(names) == 1 else ""


def _column_header(cell: Element, headers: list[Node]) -> str:
    """`headers` are the rows that were found to head the records, although their markup may not say so."""
    table, row = cell.closest("table"), cell.parent
    if table is None or not isinstance(row, Element):
        return ""
    found = [header.element for header in headers if header.element.closest("table") is table]
    rows = header_rows_of(table)
    rows = found[:1] if found and found[0].select_one("th") is None else rows or found[:1]
    if isinstance(row.parent, Element) and row.parent.tag == UNIT:
        # A record of several rows has a header row for each, which has as many cells.
        rows = [header for header in rows if len(cells_of(header)) == len(cells_of(row))][-1:]
    return column_header(cell, rows)[: 2 * _LONGEST_LABEL]
