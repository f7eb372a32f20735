"""The template of a record: its instances, divided from the top down into parts that each fill one place."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from scrapy_gi.documents.data.source import DATA_LIST, DATA_MEMBER, DATA_RECORD
from scrapy_gi.documents.grid import is_under_header
from scrapy_gi.extraction.likelihood import Shapes
from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.limits import MAX_COLUMNS, check_time
from scrapy_gi.template.pooling import kinds
from scrapy_gi.template.structure.alignment import align
from scrapy_gi.template.structure.chips import badges, places_in, rows_of
from scrapy_gi.template.structure.free_text import is_free_text, join_free_text
from scrapy_gi.template.structure.keyed_facts import Keying, keyed_facts, labelled_texts, labelled_values
from scrapy_gi.template.structure.lists import differ_by_class, is_repeat, repeated_units, separators
from scrapy_gi.template.structure.productions import Terminal
from scrapy_gi.template.structure.running_text import is_one_text, join_running_text
from scrapy_gi.template.tree import TEXT, Node, joined

_DEEPEST = 60
_SAME_ELEMENT = Terminal()


@dataclass(eq=False, slots=True)
class Part:
    """A nonterminal, with its node in each instance that has one.

    The members of a repeated part are numbered anew, and are the instances of the parts below it.
    """

    nodes: dict[int, Node]
    parent: Part | None = None
    children: list[Part] = field(default_factory=list)
    #: For a repeated part, the instance that each member belongs to.
    owners: list[int] | None = None
    keying: Keying | None = None
    #: For a keyed part, all the siblings that it is told apart from.
    peers: list[Node] = field(default_factory=list)
    #: The sibling from which this part is reached: its label, or the part before it in a list's unit.
    follows: Part | None = None
    is_skipped: bool = False
    #: How a page shows that an element is this part. It is worked out only for parts that lead to a value.
    terminal: Terminal = _SAME_ELEMENT
    #: For a part in a row of like siblings, the shapes of its text.
    shapes: Shapes = ()

    @property
    def first(self) -> Node:
        return next(iter(self.nodes.values()))

    @property
    def tag(self) -> str:
        return self.first.tag

    @property
    def label(self) -> Part | None:
        return self.follows if self.follows and self.follows.keying else None

    @property
    def holds_text(self) -> bool:
        """Whether this is a leaf with text."""
        return not self.children and any(node.size for node in self.nodes.values())

    def walk(self) -> Iterator[Part]:
        stack = [self]
        while stack:
            yield (part := stack.pop())
            stack += part.children[::-1]


def template_of(records: list[Node], skip: Callable[[Part], bool] | None = None) -> Part:
    """The parts for which `skip` is true stay undivided, and give no slots."""
    root = Part(dict(enumerate(records)))
    pending = [(root, 0)]
    for part, depth in pending:
        check_time()
        if skip and part is not root and skip(part):
            part.is_skipped = True
        elif part.tag != TEXT and depth < _DEEPEST:
            part.children = _divide(part)
            pending.extend((child, depth + 1) for child in part.children)
    return root


def _divide(part: Part) -> list[Part]:
    nodes = part.nodes.values()
    if part.tag in (DATA_RECORD, DATA_LIST, DATA_MEMBER):
        return _data_members(part)
    if {child.tag for node in nodes for child in node.children} <= {TEXT} or (part.parent and is_free_text(nodes)):
        return []
    if part.parent is None and part.tag == "tr" and is_under_header(part.first.element):
        return _table_columns(part)
    is_unit = part.tag == UNIT and part.owners is not None
    if not is_unit and not _has_one_outline(part):
        return _Division(part).children()
    columns = zip(*(node.children[: MAX_COLUMNS + 1] for node in nodes), strict=True)
    children = [Part(dict(zip(part.nodes, column, strict=True)), part) for column in columns]
    for before, child in pairwise(children if is_unit else ()):
        child.follows = before
    return children


def _data_members(part: Part) -> list[Part]:
    """Data states its own structure: a list is a repeat, and each key of a record is an optional part."""
    members = [(owner, child) for owner, node in part.nodes.items() for child in node.children]
    if part.tag == DATA_LIST:
        return [Part({n: child for n, (_, child) in enumerate(members)}, part, owners=[owner for owner, _ in members])]
    by_key: dict[tuple[str, ...], dict[int, Node]] = {}
    for owner, child in members:
        by_key.setdefault(child.marks, {})[owner] = child
    return [Part(by_key[key], part) for key in sorted(by_key, key=lambda marks: (len(str(marks)), marks))]


def _table_columns(row: Part) -> list[Part]:
    """Under a header, a cell's position says what it is, whatever its classes and however short its row."""
    columns = zip_longest(*(node.children[: MAX_COLUMNS + 1] for node in row.nodes.values()))
    return [Part({n: cell for n, cell in zip(row.nodes, column, strict=True) if cell}, row) for column in columns]


def _has_one_outline(part: Part) -> bool:
    """Whether every instance has the same distinct children, so that they need no alignment. Most do."""
    outline = [(child.tag, child.marks) for child in part.first.children]
    return (
        len(set(outline)) == len(outline)
        and not any(child.tag == TEXT or child.ends_with_colon for child in part.first.children)
        and all([(child.tag, child.marks) for child in node.children] == outline for node in part.nodes.values())
    )


class _Division:
    """Divides a part into its children. Labelled facts and lists are recognised first, and then all are aligned."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.strings = join_free_text(join_running_text({n: list(node.children) for n, node in part.nodes.items()}))
        self.owners = {node: owner for owner, string in self.strings.items() for node in string}
        self.settled: dict[Node, Part] = {}
        #: The nodes that another one stands for in its string, as a list's first member does for the rest.
        self.absorbed: set[Node] = set()
        self._keyed: dict[Hashable, Part] = {}

    def children(self) -> list[Part]:
        for node, keying in labelled_texts(self.strings).items():
            self._settle(node, (TEXT, keying), Part({}, self.part, keying=keying))
        if not self.settled and is_one_text(self.strings):
            return []
        like = kinds(node for node in self.owners if node.tag != TEXT)
        siblings = [kind for kind in like if len(kind) > len({self.owners[node] for node in kind})]
        self._settle_labels(siblings)
        if not self.settled:
            self._settle_units(siblings)
        for family in badges({node: owner for node, owner in self.owners.items() if self._is_open(node)}):
            self._settle_list(family, [self.owners[node] for node in family], family)
        for kind in siblings:
            members = list(filter(self._is_open, kind))
            if any(node.weight for node in members) and not differ_by_class(members, self.owners):
                self._settle_siblings(members)
        return self._aligned()

    def _is_open(self, node: Node) -> bool:
        return node not in self.settled and node not in self.absorbed

    def _aligned(self) -> list[Part]:
        numbers = {part: number for number, part in enumerate(dict.fromkeys(self.settled.values()), 1)}
        strings = {
            n: [node for node in row if node not in self.absorbed][: MAX_COLUMNS + 1] for n, row in self.strings.items()
        }
        children: dict[Part, None] = {}
        for column in align(strings, {node: numbers[part] for node, part in self.settled.items()}):
            child = self.settled.get(next(iter(column.values()))) or Part({}, self.part)
            if child.owners is None:
                child.nodes = dict(sorted((column | child.nodes).items()))
            children[child] = None
        return list(children)[: MAX_COLUMNS + 1]

    def _settle_units(self, siblings: list[list[Node]]) -> None:
        if units := repeated_units(self.strings, siblings):
            self.absorbed.update(node for unit in units for node in unit.children[1:])
            self._settle_list(list(units), list(units.values()), [unit.children[0] for unit in units])

    def _settle(self, node: Node, key: Hashable, new: Part) -> Part:
        self.settled[node] = self._keyed.setdefault(key, new)
        return self.settled[node]

    def _settle_labels(self, siblings: list[list[Node]]) -> None:
        labelled = labelled_values(self.strings, siblings)
        runs = {keying for keying, value in labelled.values() if len(value) > 1 or (value and value[0].tag == TEXT)}
        peers = {tag: [node for node in labelled if node.tag == tag] for tag in {node.tag for node in labelled}}
        for node, (keying, value) in labelled.items():
            label = self._settle(node, ("label", keying), Part({}, self.part, keying=keying, peers=peers[node.tag]))
            if not value:
                continue
            first = value[0]
            if keying in runs:
                self.absorbed.update(value)
                first, string = joined(TEXT, value), self.strings[self.owners[node]]
                string.insert(string.index(node) + 1, first)
            self._settle(first, ("value", keying), Part({}, self.part, follows=label))

    def _settle_siblings(self, members: list[Node]) -> None:
        """Like siblings are facts with keys, facts in a fixed order, a list, or facts with keys beside a list."""
        facts, rows = keyed_facts(members, self.owners), rows_of(members, self.owners)
        unkeyed = [node for node in members if node.weight and node not in facts]
        keys = tuple(dict.fromkeys(key for keying in facts.values() for key in keying.keys))
        others = Keying(next(iter(facts.values())).key, keys, other=True) if facts else None
        if others and len(unkeyed) == len({self.owners[node] for node in unkeyed}):
            facts |= dict.fromkeys(unkeyed, others)
        elif places := places_in(rows):
            for number, place in enumerate(places):
                for node in place:
                    self._settle(node, (members[0], number), Part({}, self.part))
            return
        elif is_repeat(rows, self.strings, self.owners):
            rest = [node for node in members if node not in facts]
            repeat = self._settle_list(rest, [self.owners[node] for node in rest], rest)
            repeat.keying, repeat.peers = others, members
            self.absorbed.update(separators(members, self.strings))
        for node, keying in facts.items():
            self._settle(node, (members[0], keying), Part({}, self.part, keying=keying, peers=members))

    def _settle_list(self, members: list[Node], owners: list[int], placed: list[Node]) -> Part:
        """In each instance, the first of the `placed` nodes stands for the list."""
        repeat = Part(dict(enumerate(members)), self.part, owners=owners)
        firsts = {self.owners[node]: node for node in reversed(placed)}
        self.settled.update(dict.fromkeys(firsts.values(), repeat))
        self.absorbed.update(node for node in placed if node not in self.settled)
        return repeat
