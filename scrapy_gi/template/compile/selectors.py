"""Conditions that narrow a CSS selector until it finds some nodes of the sample, and nothing else."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Literal

from turbohtml import Element
from turbohtml.query import escape_identifier

from scrapy_gi.limits import check_time
from scrapy_gi.template.records.membership import usual_link
from scrapy_gi.template.tree import TEXT, Node, link_start, shared_marks

#: What a selector may ask of an element: its own markup, its neighbours' too, or also its position.
Conditions = Literal["own", "neighbours", "any"]
MARKS_TRIED = 6
_REFINEMENTS = 3
#: A missed record counts as this many false matches, because the test of membership can still reject those.
_LOST_RECORD = 5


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
    yield from (step + condition for condition in _own_conditions(step, nodes, wrong))
    yield from positions
    if conditions != "own":
        yield from (f"{css} + {step}" for css in _neighbours(nodes, -1) if " + " not in step)
        yield from (f"{step}:has(+ {css})" for css in _neighbours(nodes, 1))
    yield f"{step}:not(:first-child)"
    yield from (step + condition for condition in _weak_conditions(nodes, wrong))
    if conditions == "any":
        yield f"{step}:not(:last-child)"


def _own_conditions(step: str, nodes: list[Node], wrong: set[Element]) -> Iterator[str]:
    """What the nodes have in or on them that the wrong matches may lack, and the reverse."""
    mine = {mark for marks in {node.marks for node in nodes} for mark in marks}
    names = (name for element in wrong for name in (element.attr("class") or "").split() if name.isprintable())
    theirs = Counter("." + escape_identifier(name) for name in names)
    foreign = sorted(theirs.keys() - mine, key=lambda mark: (-theirs[mark], mark))
    yield from (f":not({mark})" for mark in foreign[:3])
    yield from (mark for mark in stable_first(shared_marks(nodes))[:MARKS_TRIED] if mark not in step)
    starts = set(map(link_start, nodes))
    if len(starts) == 1 and (start := starts.pop()):
        yield f'[href*="{start}"]'
    yield from (f":has({css})" for css in _usual_descendants(nodes[:30])[:8])
    if link := usual_link(nodes):
        yield f':has(a[href*="{link}"])'


def _weak_conditions(nodes: list[Node], wrong: set[Element]) -> Iterator[str]:
    """These fit the sample, but a later record may well break them."""
    own = Counter(node.marks[0] for node in nodes if node.marks)
    if 1 < len(own) <= 4:
        yield f":is({', '.join(own)})"
    tags = sorted({child.tag for element in wrong for child in element if type(child) is Element})
    yield from (f":not(:has(> {escape_identifier(tag)}))" for tag in tags[:4])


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
    """Sorts last the marks that may change: those with numbers, and those that hold content, as a `title` does."""
    return sorted(marks, key=lambda mark: (mark.startswith(("[title", "[aria-")), any(map(str.isdigit, mark))))
