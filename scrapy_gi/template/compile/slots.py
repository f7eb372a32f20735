"""The slots of a template: every place that may hold a value, with what the markup says about it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from scrapy_gi.documents.pictures import background
from scrapy_gi.documents.text import EMPHASIS, INLINE, runs
from scrapy_gi.documents.urls import ANYWHERE
from scrapy_gi.extraction import readers as reading
from scrapy_gi.extraction.plan import UNIT, Reader, Slot, Step
from scrapy_gi.limits import check_time
from scrapy_gi.template.compile.selectors import Place, elements, locate, shapes_of
from scrapy_gi.template.structure.alignment import shape
from scrapy_gi.template.structure.labels import has_switches, is_struck, is_switched, label_for, names_of
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.tree import TEXT, Node

_VALUE_ATTRIBUTES = frozenset(["alt", "aria-label", "content", "datetime", "title", "value"])
_LINK_ATTRIBUTES = ("data-href", "data-url", "data-link")
_LOCATION = re.compile(r"https?://|/")
_LONGEST_WHOLE = 20_000
_LONGEST_ATTRIBUTE = 300
_LIST_KINDS = {"text": "list", "link": "links", "image": "images"}


@dataclass
class Found:
    """A slot, the kind of value that it gives, and the evidence for naming it."""

    slot: Slot
    kind: str
    part: Part
    evidence: dict[str, Any] = field(default_factory=dict)
    parts: list[Found] = field(default_factory=list)
    is_whole: bool = False


def find_slots(template: Part, headers: list[Node]) -> list[Found]:
    """In the order of the page. `headers` are the header rows, if the records are rows of a table."""
    return _Finder(headers).below(template)


class _Finder:
    def __init__(self, headers: list[Node]) -> None:
        self.headers = headers
        self.ids = count()

    def below(self, root: Part) -> list[Found]:
        """The slots of a record, or of a list's members."""
        found = self._visit(root, root, {root: Place((), elements(root))})
        distinct: dict[Slot, Found] = {}
        ids = {each.slot.id: distinct.setdefault(replace(each.slot, id=0), each).slot.id for each in found}
        for each in distinct.values():
            for relation in ("link", "whole"):
                if relation in each.evidence:
                    each.evidence[relation] = ids[each.evidence[relation]]
        return list(distinct.values())

    def _place(self, part: Part, places: dict[Part, Place]) -> Place:
        if part not in places:
            assert part.parent is not None
            before = self._place(part.follows, places) if part.follows else None
            places[part] = locate(part, self._place(part.parent, places), before)
        return places[part]

    def _visit(self, part: Part, root: Part, places: dict[Part, Place]) -> list[Found]:
        def found(kind: str, reader: Reader, path: tuple[Step, ...] | None = None, **details: Any) -> Found:
            slot = Slot(next(self.ids), self._place(part, places).path if path is None else path, reader, **details)
            return Found(slot, kind, part, self._evidence(part, kind, slot))

        check_time()
        if part.is_skipped:
            return []
        if part is not root and part.owners is not None:
            return self._lists(part, self._place(part, places).path)
        if part.tag == TEXT:
            anchor, reader, details = _run_reader(part)
            return [found("text", reader, self._place(anchor, places).path, **details)]

        if part.tag == UNIT:
            return [each for child in part.children for each in self._visit(child, root, places)]
        own = [found(kind, reader, **details) for kind, reader, details in _markup_values(part)]
        inner = [each for child in part.children for each in self._visit(child, root, places)]
        if part.holds_text:
            inner = [found("text", "text")]
        elif part is not root and _is_one_text_in_several_forms(inner):
            inner = [found("text", "text"), *(each for each in inner if each.kind != "text")]
            if links := [each for each in inner if each.kind == "link"]:
                inner[0].evidence["link"] = links[0].slot.id
        elif (part is not root or part.owners is not None) and _reads_as_one(part, inner):
            whole = found("text", "text")
            whole.is_whole = True
            for each in inner:
                if each.kind in ("text", "list"):
                    each.evidence.setdefault("whole", whole.slot.id)
            inner.insert(0, whole)
        slots = inner[:1] + own + inner[1:] if part.holds_text else own + inner
        links = [each for each in slots if each.kind == "link"]
        if links and part.tag == "a":
            for each in slots:
                if each is not links[0]:
                    each.evidence.setdefault("link", links[0].slot.id)
        elif len(links) == 1 and inner and inner[0].is_whole:
            inner[0].evidence["link"] = links[0].slot.id
        return slots

    def _lists(self, part: Part, path: tuple[Step, ...]) -> list[Found]:
        members = [each for each in self.below(part) if each.kind in _LIST_KINDS]
        texts = [each for each in members if each.kind == "text" and not each.is_whole and _varies(each.part, part)]
        evidence = self._evidence(part, "list", None)
        pictures = [each for each in members if each.kind == "image"]
        # A gallery's first picture is the record's picture.
        found = [
            replace(each, slot=replace(each.slot, id=next(self.ids), path=path + each.slot.path), evidence=evidence)
            for each in pictures[:1]
        ]
        if len(texts) > 1 or (part.tag == UNIT and members):
            slot = Slot(next(self.ids), path, "group", parts=tuple(each.slot for each in members))
            return [*found, Found(slot, "group", part, evidence, members)]
        values = [each for each in members if each.kind == "link"][:1] + pictures[:1]
        if any(each.kind == "text" for each in members):
            only = texts[0] if texts and len(texts[0].part.nodes) == len(part.nodes) else None
            values.insert(0, only or Found(Slot(next(self.ids), (), "text"), "text", part))
        for each in values:
            slot = Slot(next(self.ids), path, "list", parts=(each.slot,))
            found.append(Found(slot, _LIST_KINDS[each.kind], part, {**self._evidence(each.part, "list", None)}))
        return found

    def _evidence(self, part: Part, kind: str, slot: Slot | None) -> dict[str, Any]:
        chain = []
        above: Part | None = part
        while above:
            chain += [above] * (above.tag != TEXT)
            above = above.parent
        props = (prop for each in chain[:3] if (prop := each.first.element.attr("itemprop")))
        return {
            "tags": tuple(each.tag for each in chain),
            "names": tuple(names_of(each) for each in chain),
            "attribute": slot.name if slot and kind in ("attribute", "data") else "",
            "itemprop": next(props, ""),
            "label": label_for(part, self.headers, near=kind in ("image", "link")) if kind != "data" else "",
            "struck": any(map(is_struck, chain)),
            "hidden": (all(node.hidden for node in part.nodes.values()) and not chain[-1].first.hidden)
            or (kind == "text" and is_switched(part)),
        }  # fmt: skip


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
    if len(texts) == 1 and texts[0].kind == "list" and texts[0].part.parent is part:
        paragraphs = Counter(map(shape, texts[0].part.nodes.values()))
        return texts[0].part.tag in ("p", "div") and 2 * paragraphs["prose"] >= paragraphs.total()
    valued = [child for child in part.children if any(node.size for node in child.nodes.values())]
    if (
        len(texts) < 2
        or len(valued) < 2
        or part.first.size > _LONGEST_WHOLE
        or any(each.kind == "group" for each in inner)
    ):
        return False
    if len(texts) <= 4 and all(node.size <= 5 for each in texts for node in each.part.nodes.values()):
        return True  # `£`, `12` and `99`, or a calendar leaf
    if any(child.tag == TEXT for child in valued) or part.tag in ("h1", "h2", "h3", "h4", "address"):
        return True
    return all(
        below.tag in INLINE or below.tag == TEXT for child in valued for below in child.walk() if below.first.size
    )


def _run_reader(part: Part) -> tuple[Part, Reader, dict[str, Any]]:
    """Of the ways to read a run of text among elements, the one that gets most of the sample right."""
    parent = part.parent
    assert parent is not None
    texts = [part] if part.label else [child for child in parent.children if child.tag == TEXT and not child.label]
    joined = {inner.tag for each in texts for n in each.nodes.values() for inner in n.children if inner.tag != TEXT}
    structure = {child.tag for child in parent.children}
    through = tuple(sorted(joined | (EMPHASIS - structure)))
    if part.label:
        return part.label, "after", {"through": through}
    if part.keying:
        return parent, "labelled", {"through": through, "name": part.keying.keys[0]}
    truth = {
        owner: "".join(part.nodes[owner].text.split()) if owner in part.nodes else ""
        for owner in list(parent.nodes)[:60]
    }
    # A tag may be running text in one place and structure in another.
    choices = dict.fromkeys([through, tuple(tag for tag in through if tag not in structure)])
    options = [option for tags in choices for option in _run_readers(part, parent, tags, list(truth), len(texts) == 1)]
    _, anchor, reader, details = min(
        options, key=lambda option: sum("".join(option[0].get(n, "").split()) != text for n, text in truth.items())
    )
    return anchor, reader, details


def _run_readers(
    part: Part, parent: Part, through: tuple[str, ...], owners: list[int], is_alone: bool
) -> Iterator[tuple[dict[int, str], Part, Reader, dict[str, Any]]]:
    """Each way with the values that it gives, the most dependable first."""
    rows = {owner: runs(parent.nodes[owner].element, through) for owner in owners}
    if is_alone:
        has_bare_span = any(n.tag == "span" and not n.marks for node in parent.nodes.values() for n in node.children)
        details = {"through": through, "name": "" if has_bare_span else ":scope > span:not([class])"}
        yield {owner: " ".join(found) for owner, found in rows.items()}, parent, "own", details
    shapes = shapes_of(list(rows.values()))
    for number in range(len(shapes)):
        values = {owner: found[number] for owner, found in rows.items() if found}
        yield values, parent, "run", {"through": through, "index": number, "constants": shapes}
    index = parent.children.index(part)
    for before in parent.children[max(0, index - 3) : index][::-1]:
        if before.tag != TEXT and before.owners is None:
            values = {n: reading.after(before.nodes[n].element, through) for n in owners if n in before.nodes}
            yield values, before, "after", {"through": through}
    longest = min(12, max(map(len, rows.values())))
    for number in (*range(longest + 1), *range(-1, -longest - 1, -1)):
        values = {owner: found[number] for owner, found in rows.items() if -len(found) <= number < len(found)}
        yield values, parent, "run", {"through": through, "index": number}


def _markup_values(part: Part) -> list[tuple[str, Reader, dict[str, Any]]]:
    """The values in an element's attributes."""
    nodes = list(part.nodes.values())[:60]
    if part.tag == "script":
        paths = dict.fromkeys(path for node in nodes for path in reading.linked_data(node.element))
        return [("data", "data", {"name": path}) for path in list(paths)[:60] if "@" not in path]
    seen: dict[str, list[str]] = {}
    for node in nodes:
        for name in node.element.attrs:
            seen.setdefault(name, []).append(node.element.attr(name) or "")
    values: list[tuple[str, Reader, dict[str, Any]]] = []
    for name in ("href", *_LINK_ATTRIBUTES):
        if name in seen and (name == "href" or _LOCATION.match(seen[name][0])):
            values.append(("link", "link", {"name": name}))
            break
    if any(node.tag == "img" for node in nodes):
        values.append(("image", "image", {}))
    elif any(background(node.element, ANYWHERE) for node in nodes[:5] if node.element.attrs):
        values.append(("image", "background", {}))
    for name, found in list(seen.items())[:40]:
        is_data = name.startswith("data-") or (name == "id" and part.parent is None)
        varies = len(set(found)) > 1
        if (name in _VALUE_ATTRIBUTES and (varies or name in ("content", "datetime"))) or (is_data and varies):
            is_plain = all(len(value) <= _LONGEST_ATTRIBUTE and not value.startswith(("{", "[")) for value in found)
            if is_plain and not (is_data and _LOCATION.match(found[0])):
                values.append(("attribute", "attribute", {"name": name}))
    markings = [value.split() for value in dict.fromkeys(seen.get("class", ()))]
    is_icon = not any(node.size for node in nodes) and part.tag != "img"
    if 1 < len(markings) <= 12 and (is_icon or (part.parent is None and has_switches(part))):
        constants = tuple(name for name in markings[0] if all(name in marks for marks in markings))
        values.append(("class", "classes", {"constants": constants}))
    return values
