"""The template of a record: its instances, divided from the top down into parts that each fill one place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from scrapy_gi.template.alignment import align, link_shape, shape
from scrapy_gi.template.keys import Keying, keyed_facts, labelled_texts, labelled_values
from scrapy_gi.template.pooling import kinds
from scrapy_gi.template.running_text import Strings, join_running_text
from scrapy_gi.template.search import Search
from scrapy_gi.template.text import INLINE
from scrapy_gi.template.tree import TEXT, Node, joined, likeness, recurring_marks

_DEEPEST = 60
_LIST_TAGS = frozenset(["a", "dd", "img", "li", "source", "tr"])
#: From this length, like siblings are a list whatever they hold.
_LONG_RUN = 6
_LONGEST_SEPARATOR = 5
_FREE_TEXT_SIZE = 120
_PROSE_BLOCKS = frozenset(["blockquote", "br", "div", "h2", "h3", "h4", "h5", "hr", "li", "ol", "p", "ul"])
_PROSE_TAGS = _PROSE_BLOCKS | INLINE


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

    def walk(self) -> Iterator[Part]:
        stack = [self]
        while stack:
            yield (part := stack.pop())
            stack += part.children[::-1]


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
    if part.parent and _is_free_text(part):
        return []
    outline = [(child.tag, child.marks) for child in part.first.children]
    if len(set(outline)) == len(outline) and not any(c.tag == TEXT or c.ends_with_colon for c in part.first.children):
        # Most elements have the same few, distinct children in every instance, and leave nothing to search for.
        if all([(child.tag, child.marks) for child in node.children] == outline for node in part.nodes.values()):
            columns = zip(*(node.children for node in part.nodes.values()), strict=True)
            return [Part(dict(zip(part.nodes, column, strict=True)), part) for column in columns]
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
        if not any(node.weight for node in members) or _differ_by_class(members, owners):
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


def _differ_by_class(members: list[Node], owners: dict[Node, int]) -> bool:
    """Whether no instance has two of these with the same classes."""
    recurring = recurring_marks(members)
    return len({(owners[node], recurring[node.marks]) for node in members}) == len(members)


def _identities(settled: dict[Node, Part]) -> dict[Node, Hashable]:
    numbers = {part: number for number, part in enumerate(dict.fromkeys(settled.values()), 1)}
    return {node: numbers[part] for node, part in settled.items()}


def _is_free_text(part: Part) -> bool:
    """Whether the instances are long texts that their authors formatted, each in their own way."""
    nodes = [node for node in part.nodes.values() if node.size]
    if sum(node.size for node in nodes) < _FREE_TEXT_SIZE * len(nodes) or len(nodes) < 2:
        return False
    if sum(any(mark[0] == "." for mark in child.marks) for node in nodes for child in node.children) >= len(nodes):
        return False
    below = [inner for node in nodes[:20] for child in node.children for inner in child.walk() if inner.tag != TEXT]
    marked = sum(any(mark[0] == "." for mark in node.marks) or node.tag not in _PROSE_TAGS for node in below)
    if marked > 0.15 * len(below) or not any(node.tag in ("p", "br", "li") for node in below):
        return False
    blocks = Counter(tuple(child.tag for child in node.children if child.tag in _PROSE_BLOCKS) for node in nodes)
    texts = [inner.size for node in nodes[:20] for inner in node.walk() if inner.tag == TEXT]
    is_prose = sum(size for size in texts if size > 60) > 0.5 * sum(texts)
    opens_with_link = sum(node.first_text().element.closest("a") is not None for node in nodes) > 0.5 * len(nodes)
    return is_prose and not opens_with_link and blocks.most_common(1)[0][1] < 0.7 * len(nodes)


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
    alike = []
    for owner in counts:
        places = [index for index, node in enumerate(strings[owner]) if node in inside]
        alike += [likeness(strings[owner][a].features, strings[owner][b].features) for a, b in pairwise(places)]
        between = strings[owner][places[0] : places[-1]]
        interrupted += sum(node not in inside and not _is_separator(node) for node in between)
    if interrupted > 0.25 * len(alike) or fmean(alike) < (0.65 if longest >= _LONG_RUN else 0.8):
        return False
    shapes = Counter(shape(node) for node in members if node.weight)
    uniform = shapes.most_common(1)[0][1] >= 0.75 * shapes.total()
    if longest >= _LONG_RUN and (uniform or len(lengths) > 2 or len(counts) == 1):
        return True
    if len(lengths) == 1 or lengths.most_common(1)[0][1] > 0.9 * len(counts) and longest - min(lengths) < 2:
        return False
    if tag == "a":
        return Counter(map(link_shape, members)).most_common(1)[0][1] >= 0.75 * len(members)
    is_named = len({node.marks for node in members}) <= 3 and bool(members[0].marks)
    # Bare lines that come and go are optional parts, unless they are paragraphs or their number varies freely.
    return tag in _LIST_TAGS or is_named or (uniform and (len(lengths) > 2 or "prose" in shapes))
