"""The slots of a template: every place that may hold a value, with what the markup says about it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from scrapy_gi.documents.text import INLINE
from scrapy_gi.extraction.plan import UNIT, Slot, Step
from scrapy_gi.limits import check_time
from scrapy_gi.template.compile.markup_values import markup_values
from scrapy_gi.template.compile.terminals import Location, locate
from scrapy_gi.template.compile.text_runs import run_reader
from scrapy_gi.template.structure.free_text import has_blocks
from scrapy_gi.template.structure.labels import is_struck, is_switched, label_for, names_of
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.structure.productions import Terminal
from scrapy_gi.template.tree import TEXT, Node

_TEXT = Slot(0, (), "text")
_LONGEST_WHOLE = 20_000
#: Texts that are this few and this short are pieces of one value, such as `£`, `12` and `99`.
_MOST_FRAGMENTS, _LONGEST_FRAGMENT = 4, 5
_LIST_KINDS = {"text": "list", "link": "links", "image": "images"}


@dataclass
class Found:
    """A slot, the kind of value that it gives, and the evidence for naming it.

    The slot is read from its part's element, unless it has a path of its own.
    """

    slot: Slot
    kind: str
    part: Part
    evidence: dict[str, Any] = field(default_factory=dict)
    #: What a list or a group takes from each of its members.
    members: list[Found] = field(default_factory=list)
    is_whole: bool = False


def find_slots(template: Part, headers: list[Node]) -> list[Found]:
    """In the order of the page. `headers` are the header rows, if the records are rows of a table."""
    return _Finder(template, headers, count()).slots()


class _Finder:
    """Finds the slots of a record, or of a list's members, and gives the parts on the way their terminals."""

    def __init__(self, root: Part, headers: list[Node], ids: count[int]) -> None:
        self._root = root
        self._headers = headers
        self._ids = ids
        self._locations = {root: Location.of(root)}

    def slots(self) -> list[Found]:
        """Of two slots that read the same thing in the same way, only the first."""
        distinct: dict[object, Found] = {}
        ids = {}
        for each in self._visit(self._root):
            way = (self._path(each), replace(each.slot, id=0), tuple(member.slot.id for member in each.members))
            ids[each.slot.id] = distinct.setdefault(way, each).slot.id
        for each in distinct.values():
            for relation in each.evidence.keys() & {"link", "whole"}:
                each.evidence[relation] = ids[each.evidence[relation]]
        return list(distinct.values())

    def _path(self, found: Found) -> tuple[Step, ...]:
        return found.slot.path or self._location(found.part).position.path

    def _location(self, part: Part) -> Location:
        if part not in self._locations:
            assert part.parent is not None
            before = self._location(part.follows) if part.follows else None
            self._locations[part] = locate(part, self._location(part.parent), before)
        return self._locations[part]

    def _found(self, kind: str, slot: Slot, part: Part) -> Found:
        return Found(replace(slot, id=next(self._ids)), kind, part, self._evidence(part, kind, slot.name))

    def _visit(self, part: Part) -> list[Found]:
        check_time()
        if part.is_skipped:
            return []
        if part is not self._root and part.owners is not None:
            return self._lists(part)
        if part.tag == TEXT:
            return [self._run(part)]
        if part.tag == UNIT:
            return [each for child in part.children for each in self._visit(child)]
        own = [self._found(kind, slot, part) for kind, slot in markup_values(part)]
        inner = self._content(part)
        slots = inner + own if part.holds_text else own + inner
        _note_link(part, slots, inner)
        return slots

    def _content(self, part: Part) -> list[Found]:
        """The slots inside an element, after the one for its whole text if that may be one value."""
        if part.holds_text:
            return [self._found("text", _TEXT, part)]
        inner = [each for child in part.children for each in self._visit(child)]
        if part is not self._root and _is_one_text_in_several_forms(inner):
            inner = [self._found("text", _TEXT, part), *(each for each in inner if each.kind != "text")]
            if links := [each for each in inner if each.kind == "link"]:
                inner[0].evidence["link"] = links[0].slot.id
        elif (part is not self._root or part.owners is not None) and _reads_as_one(part, inner):
            whole = replace(self._found("text", _TEXT, part), is_whole=True)
            for each in inner:
                if each.kind in ("text", "list"):
                    each.evidence.setdefault("whole", whole.slot.id)
            inner.insert(0, whole)
        return inner

    def _run(self, part: Part) -> Found:
        assert part.parent is not None
        slot, follows, row = run_reader(part)
        part.terminal = Terminal(row=row, follows=part.parent.children.index(follows) if follows else None)
        self._locations[part] = self._location(follows or part.parent)
        return self._found("text", slot, part)

    def _lists(self, part: Part) -> list[Found]:
        """A group if the members have several values each, and otherwise a list for each kind of value."""
        finder = _Finder(part, self._headers, self._ids)
        members = [each for each in finder.slots() if each.kind in _LIST_KINDS]
        texts = [each for each in members if each.kind == "text" and not each.is_whole and _varies(each.part, part)]
        evidence = self._evidence(part, "list")
        found = []
        if picture := _first("image", members):  # A gallery's first picture is the record's picture.
            path = self._location(part).position.path + finder._path(picture)
            found.append(replace(picture, slot=replace(picture.slot, id=next(self._ids), path=path), evidence=evidence))
        if len(texts) > 1 or (part.tag == UNIT and members):
            return [*found, Found(Slot(next(self._ids), (), "group"), "group", part, evidence, members)]
        text = None
        if texts and len(texts[0].part.nodes) == len(part.nodes):
            text = texts[0]
        elif _first("text", members):
            text = Found(replace(_TEXT, id=next(self._ids)), "text", part)
        for each in filter(None, (text, _first("link", members), picture)):
            slot = Slot(next(self._ids), (), "list")
            found.append(Found(slot, _LIST_KINDS[each.kind], part, self._evidence(each.part, "list"), [each]))
        return found

    def _evidence(self, part: Part, kind: str, attribute: str = "") -> dict[str, Any]:
        chain = []
        above: Part | None = part
        while above:
            chain += [above] * (above.tag != TEXT)
            above = above.parent
        props = (prop for each in chain[:3] if (prop := each.first.element.attr("itemprop")))
        is_hidden = all(node.hidden for node in part.nodes.values()) and not chain[-1].first.hidden
        return {
            "tags": tuple(each.tag for each in chain),
            "names": tuple(names_of(each) for each in chain),
            "attribute": attribute if kind in ("attribute", "data") else "",
            "itemprop": next(props, ""),
            "label": label_for(part, self._headers, near=kind in ("image", "link")) if kind != "data" else "",
            "struck": any(map(is_struck, chain)),
            "hidden": is_hidden or (kind == "text" and is_switched(part)),
        }


def _first(kind: str, slots: list[Found]) -> Found | None:
    return next((each for each in slots if each.kind == kind), None)


def _note_link(part: Part, slots: list[Found], inner: list[Found]) -> None:
    """Tells the values inside a link, and a whole text around a single link, which link is theirs."""
    links = [each for each in slots if each.kind == "link"]
    if links and part.tag == "a":
        for each in slots:
            if each is not links[0]:
                each.evidence.setdefault("link", links[0].slot.id)
    elif len(links) == 1 and inner and inner[0].is_whole:
        inner[0].evidence["link"] = links[0].slot.id


def _varies(part: Part, members: Part) -> bool:
    values = {node.text for node in part.nodes.values() if any(map(str.isalnum, node.text))}
    return len(values) > 1 and len(part.nodes) >= 0.5 * len(members.nodes)


def _is_one_text_in_several_forms(inner: list[Found]) -> bool:
    """Whether no instance has two of these texts, as when a name is sometimes a link."""
    parts = [each.part for each in inner if each.kind == "text" and not each.is_whole]
    if len(parts) < 2 or any(each.kind in ("list", "group") or each.part.keying for each in inner):
        return False
    owners = [owner for part in parts for owner, node in part.nodes.items() if node.size]
    return len(owners) == len(set(owners)) and sum(bool(part.first.marks) for part in parts) < 2


def _reads_as_one(part: Part, inner: list[Found]) -> bool:
    """Whether the texts below this part may be pieces of one value."""
    texts = [each for each in inner if each.kind in ("text", "list") and not each.is_whole]
    valued = [child for child in part.children if any(node.size for node in child.nodes.values())]
    if len(texts) < 2 or len(valued) < 2 or part.first.size > _LONGEST_WHOLE or _first("group", inner):
        return False
    return _are_fragments(texts) or part.tag in ("h1", "h2", "h3", "h4", "address") or _are_one_line(valued)


def _are_fragments(texts: list[Found]) -> bool:
    sizes = (node.size for each in texts for node in each.part.nodes.values())
    return len(texts) <= _MOST_FRAGMENTS and max(sizes) <= _LONGEST_FRAGMENT


def _are_one_line(siblings: list[Part]) -> bool:
    below = (part for sibling in siblings for part in sibling.walk() if part.first.size)
    if texts := [sibling.first for sibling in siblings if sibling.tag == TEXT]:
        return not any(map(has_blocks, texts))
    return all(part.tag in INLINE or part.tag == TEXT for part in below)
