"""The template of a record: its instances, divided from the top down into parts that each fill one place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field

from scrapy_gi.template.alignment import align, shape
from scrapy_gi.template.keys import Keying, keyed_facts, labelled_texts, labelled_values
from scrapy_gi.template.pooling import kinds
from scrapy_gi.template.running_text import Strings, join_running_text
from scrapy_gi.template.search import Search
from scrapy_gi.template.tree import TEXT, Node, joined

_DEEPEST = 60
_LIST_TAGS = frozenset(["a", "dd", "img", "li", "source", "tr"])
#: From this length, like siblings are a list whatever they hold.
_LONG_RUN = 6
_LONGEST_SEPARATOR = 5


@dataclass(eq=False)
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
    #: The label that this is the value of.
    label: Part | None = None
    is_skipped: bool = False
    #: What the search did to this part's child strings.
    steps: list[tuple[str, float]] = field(default_factory=list)

    @property
    def first(self) -> Node:
        return next(iter(self.nodes.values()))

    @property
    def tag(self) -> str:
        return self.first.tag

    @property
    def holds_text(self) -> bool:
        """Whether this is a leaf with text."""
        return not self.children and any(node.size for node in self.nodes.values())

    def walk(self, *, into_repeats: bool = True) -> Iterator[Part]:
        yield self
        for child in self.children:
            if into_repeats or child.owners is None:
                yield from child.walk(into_repeats=into_repeats)
            else:
                yield child


def template_of(records: list[Node], search: Search, skip: Callable[[Part], bool] | None = None) -> Part:
    """The parts for which `skip` is true stay undivided, and give no slots."""
    root = Part(dict(enumerate(records)))
    pending = [(root, 0)]
    for part, depth in pending:
        if skip and part is not root and skip(part):
            part.is_skipped = True
        elif part.tag != TEXT and depth < _DEEPEST:
            part.children = _divide(part, search)
            part.steps = search.take_steps()
            pending.extend((child, depth + 1) for child in part.children)
    return root


def _divide(part: Part, search: Search) -> list[Part]:
    if all(child.tag == TEXT for node in part.nodes.values() for child in node.children):
        return []
    strings = join_running_text({owner: node.children for owner, node in part.nodes.items()})
    settled: dict[Node, Part] = {}  # the nodes whose part is known before alignment
    dropped: set[Node] = set()

    def settle(key: Hashable, node: Node, **details: object) -> Part:
        if key not in known:
            known[key] = Part({}, part, **details)  # type: ignore[arg-type]
        settled[node] = known[key]
        return known[key]

    known: dict[Hashable, Part] = {}
    owners = {node: owner for owner, string in strings.items() for node in string}
    for node, keying in labelled_texts(strings).items():
        settle((TEXT, keying), node, keying=keying)
    if not settled and _is_one_text(strings):
        return []
    siblings = [
        kind for kind in kinds(n for n in owners if n.tag != TEXT) if len(kind) > len({owners[n] for n in kind})
    ]

    labelled = labelled_values(strings, siblings)
    several = {keying for keying, value in labelled.values() if len(value) > 1 or (value and value[0].tag == TEXT)}
    labels = list(labelled)
    for node, (keying, value) in labelled.items():
        label = settle(("label", keying), node, keying=keying, peers=[n for n in labels if n.tag == node.tag])
        if value and keying in several:
            dropped.update(value)
            string = strings[owners[node]] = list(strings[owners[node]])
            value = [joined(TEXT, value)]
            string.insert(string.index(node) + 1, value[0])
        if value:
            settle(("value", keying), value[0], label=label)

    lists = []
    for number, kind in enumerate(siblings):
        members = [node for node in kind if node not in settled and node not in dropped]
        if not any(node.weight for node in members):
            continue
        facts = keyed_facts(members, owners)
        for node, keying in facts.items():
            settle((number, keying), node, keying=keying, peers=members)
        rest = [node for node in members if node not in facts and node.weight]
        if facts and len(rest) == len({owners[node] for node in rest}):
            keys = tuple(dict.fromkeys(key for keying in facts.values() for key in keying.keys))
            keying = Keying(next(iter(facts.values())).key, keys, other=True)
            for node in rest:
                settle((number, keying), node, keying=keying, peers=members)
        elif facts or _is_repeat(members, strings, owners):
            repeat = Part(dict(enumerate(members)), part, owners=[owners[node] for node in members])
            if facts and not _is_repeat(members, strings, owners):
                continue
            lists.append(repeat)
            firsts: dict[int, Node] = {}
            for node in members:
                if node not in facts and firsts.setdefault(owners[node], node) is not node:
                    dropped.add(node)
            settled.update(dict.fromkeys(firsts.values(), repeat))
            dropped.update(_separators(members, strings))

    strings = {owner: [node for node in string if node not in dropped] for owner, string in strings.items()}
    children = []
    for column in align(strings, _identities(settled), search):
        child = settled.get(next(iter(column.values()))) or Part({}, part)
        if child.owners is None:
            child.nodes = dict(sorted((column | child.nodes).items()))
        if child not in children:
            children.append(child)
    return children


def _identities(settled: dict[Node, Part]) -> dict[Node, Hashable]:
    numbers = {part: number for number, part in enumerate(dict.fromkeys(settled.values()), 1)}
    return {node: numbers[part] for node, part in settled.items()}


def _is_one_text(strings: Strings) -> bool:
    """Running text, perhaps broken into any number of lines or paragraphs."""
    nodes = [node for string in strings.values() for node in string]
    if any(node.tag not in (TEXT, "br") for node in nodes):
        return False
    lines = Counter(sum(node.tag == TEXT for node in string) for string in strings.values() if string)
    return max(lines) <= 1 or (len(lines) > 3 and lines.most_common(1)[0][1] < 0.6 * lines.total())


def _separators(members: list[Node], strings: Strings) -> Iterator[Node]:
    """The commas and line breaks between a list's members."""
    inside = set(members)
    for string in strings.values():
        places = [index for index, node in enumerate(string) if node in inside]
        for node in string[places[0] : places[-1]] if places else ():
            if node not in inside and _is_separator(node):
                yield node


def _is_separator(node: Node) -> bool:
    return not node.weight or (0 < node.size <= _LONGEST_SEPARATOR and not any(map(str.isdigit, node.text)))


def _is_repeat(members: list[Node], strings: Strings, owners: dict[Node, int]) -> bool:
    """Whether like siblings are a list. A short run of constant length is columns, and so is one of mixed content."""
    counts = Counter(owners[node] for node in members)
    lengths = Counter(counts.values())
    longest, tag = max(lengths), members[0].tag
    if tag in ("td", "th") or longest < 2:
        return False
    inside = set(members)
    interrupted = 0
    for owner in counts:
        places = [index for index, node in enumerate(strings[owner]) if node in inside]
        between = strings[owner][places[0] : places[-1]]
        interrupted += sum(node not in inside and not _is_separator(node) for node in between)
    if interrupted > 0.25 * (len(members) - len(counts)):
        return False
    shapes = Counter(shape(node) for node in members if node.weight)
    uniform = shapes.most_common(1)[0][1] >= 0.75 * shapes.total()
    if longest >= _LONG_RUN and (uniform or len(lengths) > 2 or len(counts) == 1):
        return True
    if len(lengths) == 1 or lengths.most_common(1)[0][1] > 0.9 * len(counts) and longest - min(lengths) < 2:
        return False
    return tag in _LIST_TAGS or (len({node.marks for node in members}) <= 3 and bool(members[0].marks)) or uniform
