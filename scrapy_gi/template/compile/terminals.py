"""Learning a part's terminal: the plainest test that finds its nodes in the sample, and nothing else.

A class is preferred to a path, and a path to a place in a row, so that a new badge or wrapper element moves nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from turbohtml import Element

from scrapy_gi.documents.text import LONGEST_PHRASE
from scrapy_gi.extraction.likelihood import fit_shapes
from scrapy_gi.extraction.plan import UNIT, Places
from scrapy_gi.extraction.readers import keyed, nth
from scrapy_gi.extraction.sibling_rows import Row
from scrapy_gi.template.compile.planning import Position
from scrapy_gi.template.compile.selectors import MARKS_TRIED, refine, stable_first, tag_of
from scrapy_gi.template.structure.alignment import TELLING_TAGS
from scrapy_gi.template.structure.keyed_facts import Keying
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.structure.productions import Terminal
from scrapy_gi.template.tree import TEXT, Node, shared_marks

#: Tags of which a page may add one anywhere, as a badge.
_GENERIC_TAGS = frozenset(["div", "p", "span"])
#: A selector that goes by position takes the neighbour when an element is missing.
_POSITIONAL = re.compile(r":nth-|:not\(:(?:first|last)-child|\+ ")
_CELLS = ("td", "th")
_LONGEST_ROW = 30
_FEWEST_INSTANCES = 3
_INSTANCES_FITTED = 40


@dataclass(frozen=True)
class Location:
    """A part's position, with the elements of the sample that the position's steps lead to."""

    position: Position
    origins: dict[int, Element]
    #: Instances in which the position's CSS finds the same thing in another place.
    elsewhere: frozenset[int] = frozenset()
    #: The records, if the steps only count siblings. A class that is unique in a record is then the better terminal.
    records: dict[int, Element] | None = None
    #: What each CSS has matched below the origins. Siblings try much the same selectors.
    matches: dict[str, set[Element]] = field(default_factory=dict)

    @classmethod
    def of(cls, root: Part) -> Location:
        return cls(Position(), _elements(root))


def locate(part: Part, parent: Location, before: Location | None) -> Location:
    """Sets the part's terminal. `before` is the location of the part that this one follows."""
    assert part.parent is not None
    search = _Search(parent)
    if part.follows:
        part.terminal = Terminal("+", follows=part.parent.children.index(part.follows))
    elif part.tag == UNIT:  # A list's unit is found by its first element.
        part.terminal = search.terminal([node.children[0] for node in part.nodes.values()], None)
    elif part.parent.tag == UNIT and part.parent.owners:
        return parent
    elif not part.keying and parent.records and (named := _named_in(parent.records, part)):
        part.terminal = named
        return Location(Position(css=named.css), parent.records)
    elif keying := part.keying:
        among = search.by_label(part, keying) or search.terminal(part.peers, None)
        part.terminal = replace(among, key=keying.key, keys=keying.keys, other=keying.other)
    else:
        part.terminal = search.terminal(list(part.nodes.values()), part if part.owners is None else None)
    row = [part.parent.children[number] for number in part.terminal.row]
    position = (before or parent).position.advance(part.terminal, places_of(row))
    if position.css:
        return Location(position, parent.origins, parent.elsewhere | search.elsewhere, parent.records)
    records = parent.records if parent.position.steps else parent.origins
    return Location(position, _elements(part), records=records if part.terminal.index is not None else None)


def _named_in(records: dict[int, Element], part: Part) -> Terminal | None:
    nodes = list(part.nodes.values())
    wanted = {node.element for node in nodes}
    for css in (tag_of(nodes) + mark for mark in stable_first(shared_marks(nodes))[:MARKS_TRIED]):
        if {element for record in records.values() for element in record.select(css)} == wanted:
            return Terminal(css, is_unique=True)
    return None


def can_be_row(parts: Sequence[Part]) -> bool:
    """Whether the sample shows enough of these siblings to tell them apart by their shapes."""
    parent = parts[0].parent
    is_plain = all(part.owners is None for part in parts)
    return is_plain and 1 < len(parts) <= _LONGEST_ROW and parent is not None and len(parent.nodes) >= _FEWEST_INSTANCES


def places_of(row: Sequence[Part]) -> Places:
    for part in row:
        nodes = islice(part.nodes.values(), _INSTANCES_FITTED)
        part.shapes = part.shapes or fit_shapes(node.text if node.tag == TEXT else node.element for node in nodes)
    return tuple((len(part.nodes) / len(part.parent.nodes), part.shapes) for part in row if part.parent)


def _elements(part: Part) -> dict[int, Element]:
    return {owner: node.element for owner, node in part.nodes.items()}


def _in_row(part: Part, step: str, rows: dict[int, list[Element]]) -> Iterator[tuple[Terminal, int]]:
    """The part as a place among the matches of `step`, with its errors on the sample."""
    assert part.parent is not None
    matched = {element for row in rows.values() for element in row}
    row = [each for each in part.parent.children if each.tag != TEXT and each.first.element in matched]
    if part.tag in _CELLS or part not in row or not can_be_row(row):
        return
    parse, place = Row(places_of(row)), row.index(part)
    errors = len(({parse(found)[place] for found in rows.values()} - {None}) ^ set(_elements(part).values()))
    # A doubtful place is left empty. That loses little of a short fact, but a block would lose all that is in it.
    if not errors or all(node.size <= LONGEST_PHRASE for each in row for node in each.nodes.values()):
        yield Terminal(step, " > ", place, tuple(map(part.parent.children.index, row))), errors


def _by_number(part: Part, step: str, rows: dict[int, list[Element]]) -> Iterator[tuple[Terminal, int]]:
    """The part by its number among the matches of `step`, from the start or from the end, if that is always right."""
    wanted = _elements(part)
    owner, element = next(iter(wanted.items()))
    if element in rows.get(owner, ()):
        for index in (rows[owner].index(element), rows[owner].index(element) - len(rows[owner])):
            if all(nth(row, index) is wanted.get(number) for number, row in rows.items()):
                yield Terminal(step, " > ", index), 0


class _Search:
    """Looks for a terminal below one location."""

    def __init__(self, parent: Location) -> None:
        self._position = parent.position
        self._all_origins = parent.origins
        self._origins = {owner: origin for owner, origin in parent.origins.items() if owner not in parent.elsewhere}
        self._twin_origins = [parent.origins[owner] for owner in parent.elsewhere]
        self.elsewhere: frozenset[int] = frozenset()
        self._found = parent.matches

    def by_label(self, part: Part, keying: Keying) -> Terminal | None:
        """A terminal with no path, if the label alone finds the value. It then works wherever a page puts it."""
        if keying.other or keying.key != "label":
            return None
        tag, wanted = tag_of(part.peers), _elements(part)
        marks = stable_first(shared_marks(part.peers))
        if not marks and tag in _GENERIC_TAGS:
            return None
        css = tag + "".join(marks[:1])
        for owner, origin in self._all_origins.items():
            facts = keyed(origin.select(css), keying.key)
            if next(filter(None, map(facts.get, keying.keys)), None) is not wanted.get(owner):
                return None
        return Terminal(css)

    def terminal(self, nodes: list[Node], single: Part | None) -> Terminal:
        """`single` is the nodes' part, if an instance has at most one of them."""
        wanted, tag = {node.element for node in nodes}, tag_of(nodes)
        marks = stable_first(shared_marks(nodes))[:MARKS_TRIED]
        named = [tag + mark for mark in marks]
        for css in named + [tag] * (tag in TELLING_TAGS):
            if self._strays_elsewhere(css, nodes):
                continue
            found = self._matches(css)
            if found == wanted or (single and self._note_twins(single, css, found - wanted)):
                return Terminal(css)

        is_bare = tag in _GENERIC_TAGS and all(node.element.attr("class") is None for node in nodes)
        bare = ":not([class])" * is_bare
        steps = named or [tag + bare]
        # A descendant survives a new wrapper element. A child is surer where the element says nothing of itself.
        descendants = [Terminal(step, " ") for step in steps] if marks or tag not in _GENERIC_TAGS else []
        for terminal in descendants + [Terminal(step, " > ") for step in steps]:
            if self._matches(self._position.selector(terminal)) == wanted:
                return terminal
        narrowest = min([*steps, tag + "".join(marks) + bare], key=lambda step: len(self._matches(self._child(step))))
        return self._among_its_like(narrowest, nodes, single)

    def _among_its_like(self, step: str, nodes: list[Node], single: Part | None) -> Terminal:
        """Tells the nodes from the siblings that `step` matches too."""
        is_leaf = nodes[0].tag not in _CELLS and all(child.tag == TEXT for node in nodes for child in node.children)
        rows = {owner: origin.select(self._child(step)) for owner, origin in self._origins.items()} if single else {}
        options = [*_in_row(single, step, rows), *_by_number(single, step, rows)] if single else []
        counted, mistakes = min(options, key=lambda option: option[1], default=(None, 0))
        # Only similar siblings are counted, so a new badge before a leaf doesn't change its number.
        if counted and is_leaf and not mistakes:
            return counted
        css, errors = refine(self._child(""), step, nodes, self._matches)
        refined = Terminal(css.removeprefix(self._child("")), " > ")
        is_safer = counted and counted.row and _POSITIONAL.search(refined.css)
        return counted if counted and (mistakes < errors or (mistakes == errors and is_safer)) else refined

    def _note_twins(self, part: Part, css: str, extra: set[Element]) -> bool:
        """Whether the `extra` matches are this same part, in instances that have it in another place."""
        names = {node.element.attr("class") for node in part.nodes.values()}
        if not extra or any(element.attr("class") not in names for element in extra):
            return False
        twins = [owner for owner, origin in self._origins.items() if owner not in part.nodes and origin.select_one(css)]
        if len(twins) == len(extra):
            self.elsewhere = frozenset(twins)
        return len(twins) == len(extra)

    def _strays_elsewhere(self, css: str, nodes: list[Node]) -> bool:
        """Whether the CSS finds something unlike the nodes in the instances that have their parent in another place."""
        found = {element.attr("class") for origin in self._twin_origins for element in origin.select(css)}
        return bool(found and found - {node.element.attr("class") for node in nodes})

    def _child(self, step: str) -> str:
        return self._position.selector(Terminal(step, " > "))

    def _matches(self, css: str) -> set[Element]:
        if css not in self._found:
            self._found[css] = {element for origin in self._origins.values() for element in origin.select(css)}
        return self._found[css]
