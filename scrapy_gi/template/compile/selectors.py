"""The plainest CSS that finds a part's nodes in the sample, and nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from turbohtml import Element
from turbohtml.query import escape_identifier

from scrapy_gi.documents.text import shape_of, text
from scrapy_gi.extraction.plan import UNIT, Step
from scrapy_gi.extraction.readers import keyed
from scrapy_gi.limits import check_time
from scrapy_gi.template.records.membership import usual_link
from scrapy_gi.template.structure.alignment import TELLING_TAGS, link_shape
from scrapy_gi.template.structure.keys import Keying
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.tree import TEXT, Node, shared_marks

#: Tags of which a page may add one anywhere, as a badge.
_GENERIC_TAGS = frozenset(["div", "p", "span"])
#: What a selector may ask of an element: its own markup, its neighbours' too, or also its position.
Conditions = Literal["own", "neighbours", "any"]
_MARKS_TRIED = 6
_REFINEMENTS = 3
#: A record that a selector misses is lost, while a false match must still pass for a record.
_LOST_RECORD = 5


@dataclass
class Place:
    """Where a part is: some steps from the record to `origins`, and then the matches of `css`."""

    steps: tuple[Step, ...]
    origins: dict[int, Element]
    css: str = ""
    #: Instances in which `css` finds the same thing in another place.
    elsewhere: set[int] = field(default_factory=set)

    @property
    def path(self) -> tuple[Step, ...]:
        return (*self.steps, Step(self.css)) if self.css else self.steps


def elements(part: Part) -> dict[int, Element]:
    return {owner: node.element for owner, node in part.nodes.items()}


def locate(part: Part, parent: Place, before: Place | None) -> Place:
    """`before` is the place of the part that this one follows."""
    if before:
        return Place((*before.path, Step("+")), elements(part))
    if part.tag == UNIT:  # a list's unit is found by its first element
        return _search([node.children[0] for node in part.nodes.values()], parent, None)
    if part.parent and part.parent.tag == UNIT and part.parent.owners:
        return parent
    if keying := part.keying:
        css = _loosest(part, keying, parent) or _search(part.peers, parent, None).css
        step = Step(css, key=keying.key, keys=keying.keys, other=keying.other)
        return Place((*parent.steps, step), elements(part))
    return _search(list(part.nodes.values()), parent, part if part.owners is None else None)


def _loosest(part: Part, keying: Keying, parent: Place) -> str | None:
    """A label finds its value without the way to it, and so wherever a page puts it."""
    if keying.other or keying.key != "label":
        return None
    tag, wanted = tag_of(part.peers), elements(part)
    marked = [tag + mark for mark in stable_first(shared_marks(part.peers))[:1]]
    for css in marked or [tag] * (tag not in _GENERIC_TAGS):
        found = {owner: keyed(origin.select(css), keying.key) for owner, origin in parent.origins.items()}
        if all(next(filter(None, map(facts.get, keying.keys)), None) is wanted.get(n) for n, facts in found.items()):
            return css
    return None


def _search(nodes: list[Node], parent: Place, single: Part | None) -> Place:
    wanted = {node.element for node in nodes}
    origins = {owner: origin for owner, origin in parent.origins.items() if owner not in parent.elsewhere}

    def matches(css: str) -> set[Element]:
        return {element for origin in origins.values() for element in origin.select(css)}

    def place(css: str, elsewhere: Iterable[int] = ()) -> Place:
        return Place(parent.steps, parent.origins, css, parent.elsewhere.union(elsewhere))

    tag = tag_of(nodes)
    marks = stable_first(shared_marks(nodes))[:_MARKS_TRIED]
    named = [tag + mark for mark in marks]
    for css in named + [tag] * (tag in TELLING_TAGS):
        found = matches(css)
        if found == wanted:
            return place(css)
        if single and (twins := _twins(single, css, origins, found - wanted)):
            return place(css, twins)

    bare = ":not([class])" if tag in _GENERIC_TAGS and all(n.element.attr("class") is None for n in nodes) else ""
    steps = named or [tag + bare]
    above = parent.css or ":scope"
    # A descendant survives a new wrapper element; a child is surer where the element says nothing of itself.
    joints = (" ", " > ") if marks or tag not in _GENERIC_TAGS else (" > ",)
    for css in (above + joint + step for joint in joints for step in steps):
        if matches(css) == wanted:
            return place(css)

    step = min([*steps, tag + "".join(marks) + bare], key=lambda step: len(matches(f"{above} > {step}")))
    is_leaf = not any(child.tag != TEXT for node in nodes for child in node.children) and tag not in ("td", "th")
    index = _index(single, f"{above} > {step}", origins) if single else None
    # Counting only its like, a leaf keeps its number when a badge comes in before it.
    if index is None or not is_leaf:
        css, errors = refine(f"{above} > ", step, nodes, matches)
        if index is None or not errors:
            return place(css)
    assert single is not None
    rows = [[text(match) for match in origin.select(f"{above} > {step}")] for origin in origins.values()]
    return Place((*parent.steps, Step(f"{above} > {step}", index, shapes_of(rows))), elements(single))


def shapes_of(rows: list[list[str]]) -> tuple[str, ...]:
    """If the rows are all of one length, the shapes of text that each place has."""
    rows = [row for row in rows if row]
    if len({len(row) for row in rows}) != 1 or len(rows) < 3:
        return ()
    return tuple(" ".join(sorted(set(map(shape_of, column)))) for column in zip(*rows, strict=True))


def _twins(part: Part, css: str, origins: dict[int, Element], extra: set[Element]) -> list[int]:
    """The instances that lack the part and have its double elsewhere, if these are all the `extra` matches."""
    names = {node.element.attr("class") for node in part.nodes.values()}
    if any(element.attr("class") not in names for element in extra):
        return []
    twins = [owner for owner, origin in origins.items() if owner not in part.nodes and origin.select_one(css)]
    return twins if len(twins) == len(extra) else []


def _index(part: Part, css: str, origins: dict[int, Element]) -> int | None:
    """The number, from the start or from the end, that the part has among the matches in every instance."""
    found = {owner: origin.select(css) for owner, origin in origins.items()}
    owner, node = next(iter(part.nodes.items()))
    if node.element not in found.get(owner, ()):
        return None
    position = found[owner].index(node.element)
    wanted = elements(part)
    for index in (position, position - len(found[owner])):
        if all((row[index] if -len(row) <= index < len(row) else None) is wanted.get(n) for n, row in found.items()):
            return index
    return None


def refine(
    context: str,
    step: str,
    nodes: list[Node],
    matches: Callable[[str], set[Element]],
    *,
    conditions: Conditions = "any",
) -> tuple[str, int]:
    """Adds conditions to the step until it matches only the nodes. Returns the CSS and its remaining errors."""
    wanted = {node.element for node in nodes}

    def errors(step: str) -> int:
        check_time()
        found = matches(context + step)
        return len(found - wanted) + len(wanted - found) * (1 if conditions == "any" else _LOST_RECORD)

    least = errors(step)
    for _ in range(_REFINEMENTS):
        if not least:
            break
        best = step
        for option in _refinements(step, nodes, matches(context + step) - wanted, conditions):
            if (count := errors(option)) < least:
                best, least = option, count
                if not least:
                    break
        if best == step:
            break
        step = best
    return context + step, least


def _refinements(step: str, nodes: list[Node], wrong: set[Element], conditions: Conditions) -> Iterator[str]:
    """Narrower steps, the most dependable first."""
    positions = [step + position for position in _positions(nodes[:20])] if conditions == "any" else []
    if nodes[0].tag in ("td", "th"):
        yield from positions
    mine = {mark for marks in {node.marks for node in nodes} for mark in marks}
    theirs = Counter(
        "." + escape_identifier(name)
        for element in wrong
        for name in (element.attr("class") or "").split()
        if name.isprintable()
    )
    foreign = sorted((mark for mark in theirs if mark not in mine), key=lambda mark: (-theirs[mark], mark))
    yield from (f"{step}:not({mark})" for mark in foreign[:3])
    yield from (step + mark for mark in stable_first(shared_marks(nodes))[:_MARKS_TRIED] if mark not in step)
    starts = {link_shape(node) for node in nodes}
    if len(starts) == 1 and (start := starts.pop()):
        yield f'{step}[href*="{start}"]'
    yield from (f"{step}:has({css})" for css in _usual_descendants(nodes[:30])[:8])
    if link := usual_link(nodes):
        yield f'{step}:has(a[href*="{link}"])'
    yield from positions
    if conditions != "own":
        yield from (f"{css} + {step}" for css in _neighbours(nodes, -1) if " + " not in step)
        yield from (f"{step}:has(+ {css})" for css in _neighbours(nodes, 1))
    yield f"{step}:not(:first-child)"
    own = Counter(node.marks[0] for node in nodes if node.marks)
    if 1 < len(own) <= 4:
        yield f"{step}:is({', '.join(own)})"
    tags = sorted({child.tag for element in wrong for child in element if type(child) is Element})
    yield from (f"{step}:not(:has(> {escape_identifier(tag)}))" for tag in tags[:4])
    if conditions == "any":
        yield f"{step}:not(:last-child)"


def _positions(nodes: list[Node]) -> list[str]:
    first: Counter[int] = Counter()
    last: Counter[int] = Counter()
    for node in nodes:
        like = [other for other in (node.parent.children if node.parent else [node]) if other.tag == node.tag]
        first[like.index(node) + 1] += 1
        last[len(like) - like.index(node)] += 1
    return [f":nth-of-type({first.most_common(1)[0][0]})", f":nth-last-of-type({last.most_common(1)[0][0]})"]


def _neighbours(nodes: list[Node], side: int) -> list[str]:
    found: Counter[str] = Counter()
    for node in nodes[:20]:
        row = [other for other in (node.parent.children if node.parent else [node]) if other.tag != TEXT]
        index = row.index(node) + side
        if 0 <= index < len(row):
            tag = escape_identifier(row[index].tag)
            found.update([tag, *(tag + mark for mark in row[index].marks[:2])])
    return [css for css, _ in found.most_common(3)]


def _usual_descendants(nodes: list[Node]) -> list[str]:
    counts: Counter[str] = Counter()
    for node in nodes:
        names: dict[str, None] = {}
        # What holds a value is surer to be there than a decoration is.
        for inner in sorted(islice(node.walk(), 40), key=lambda inner: not inner.weight):
            if inner is not node and inner.tag != TEXT:
                tag = escape_identifier(inner.tag)
                names[tag + "".join(inner.marks[:1])] = names[tag] = None
                if inner.parent is node:
                    names[f"> {tag}"] = None
        counts.update(names.keys())
    return [css for css, count in counts.most_common() if count >= 0.8 * len(nodes)]


def tag_of(nodes: list[Node]) -> str:
    tags = [escape_identifier(tag) for tag in dict.fromkeys(node.tag for node in nodes)]
    return tags[0] if len(tags) == 1 else f":is({', '.join(tags)})"


def stable_first(marks: list[str]) -> list[str]:
    """Marks with numbers in them are often one page's or one build's, and a `title` is content."""
    return sorted(marks, key=lambda mark: (mark.startswith(("[title", "[aria-")), any(map(str.isdigit, mark))))
