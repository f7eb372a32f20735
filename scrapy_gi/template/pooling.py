"""Disjunction over whole elements: those that stand in the same context and look alike become one nonterminal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from scrapy_gi.limits import check_time
from scrapy_gi.template.tree import TEXT, Node, likeness, link_start, recurring_marks, shared_marks

#: How alike two siblings' contents must be to make them one kind, if their marks are alike and if they aren't.
_ALIKE_WITH_MARKS = 0.4
_ALIKE_WITHOUT = 0.66
_LEAST_CHAIN = 5
_EXEMPLARS = 5
_KINDS_COMPARED = 40


@dataclass(eq=False)
class Pool:
    """The elements of one nonterminal, from all sample pages."""

    nodes: list[Node]
    #: The elements of the nonterminal above.
    context: list[Node] | None = None
    children: list[Pool] = field(default_factory=list)


def pool_pages(bodies: list[Node]) -> list[Pool]:
    """Every nonterminal of the sample, each before those below it."""
    pools = [Pool(bodies)]
    for pool in pools:
        check_time()
        children = [child for node in pool.nodes for child in node.children if child.tag != TEXT]
        pool.children = [Pool(nodes, pool.nodes) for kind in kinds(children) for nodes in _by_turn(kind)]
        pools.extend(child for child in pool.children if any(node.children for node in child.nodes))
    return pools


def _by_turn(rows: list[Node]) -> list[list[Node]]:
    """Splits like rows that take turns, as the two or three rows of each record do, into one kind for each turn."""
    if len(rows) < 6 or rows[0].tag not in ("tr", "p", "div", "li") or len({row.features for row in rows[:6]}) == 1:
        return [rows]
    by_parent: dict[Node | None, list[Node]] = defaultdict(list)
    for row in rows:
        by_parent[row.parent].append(row)
    for period in (2, 3):
        if any(len(run) % period or len(run) < 3 * period for run in by_parent.values()):
            continue
        turns = [[row for run in by_parent.values() for row in run[turn::period]] for turn in range(period)]
        for trait in (_cell_count, _first_link):
            first, second, *_ = seen = [{trait(row) for row in turn[:50]} for turn in turns]
            if first != second and all(len(values) == 1 for values in seen):
                return [_without_stripes(turn) for turn in turns]
    return [rows]


def _without_stripes(rows: list[Node]) -> list[Node]:
    """Takes off the classes that only some rows of one turn have, such as `odd` and `even`, as they name no part."""
    shared = tuple(shared_marks(rows))
    for row in rows:
        row.marks = shared
    return rows


def _cell_count(row: Node) -> object:
    return len(row.children) if row.tag == "tr" else 0


def _first_link(row: Node) -> object:
    """How the row's first link starts. That tells an item's row from the row that links to its author."""
    return next((link_start(node) for node in row.walk() if node.tag == "a" and node.weight), None)


def kinds(nodes: Iterable[Node]) -> list[list[Node]]:
    """Siblings and cousins sorted into kinds, each in the order given."""
    by_tag: dict[str, list[Node]] = defaultdict(list)
    for node in nodes:
        by_tag[node.tag].append(node)
    return [kind for group in by_tag.values() for kind in _split(group)]


def _split(nodes: list[Node]) -> list[list[Node]]:
    """Clusters elements of one tag. Each variant, the most frequent first, joins the kind that it is most like."""
    counts: dict[tuple[tuple[str, ...], int], int] = defaultdict(int)
    for node in nodes:
        counts[node.marks, node.features] += 1
    if len(counts) == 1:
        return [nodes]
    recurring = recurring_marks(nodes)
    exemplars: list[list[tuple[frozenset[str], int]]] = []
    kind_of = {}
    for variant in sorted(counts, key=lambda variant: -counts[variant]):
        marks, features = recurring[variant[0]], variant[1]
        best, margin = len(exemplars), 0.0
        for number, kind in enumerate(exemplars[: _KINDS_COMPARED if len(exemplars) < 10 * _KINDS_COMPARED else 2]):
            for other_marks, other_features in kind:
                marked_alike = marks and other_marks and 2 * len(marks & other_marks) >= len(marks | other_marks)
                excess = likeness(features, other_features) - (_ALIKE_WITH_MARKS if marked_alike else _ALIKE_WITHOUT)
                if excess > margin:
                    best, margin = number, excess
        if best == len(exemplars):
            exemplars.append([])
        if len(exemplars[best]) < _EXEMPLARS:
            exemplars[best].append((marks, features))
        kind_of[variant] = best
    result: dict[int, list[Node]] = defaultdict(list)
    for node in nodes:
        result[kind_of[node.marks, node.features]].append(node)
    return _joined_across_pages(result.values(), recurring)


def _joined_across_pages(
    found: Iterable[list[Node]], marks: Mapping[tuple[str, ...], frozenset[str]]
) -> list[list[Node]]:
    """Joins the kinds that have the same marks and one element a page, however much their content differs."""
    places: dict[frozenset[str], list[Node]] = {}
    joined = []
    for kind in found:
        other = places.setdefault(marks[kind[0].marks], kind)
        pages = {node.page for node in kind}
        if other is not kind and len(pages) == len(kind) and pages.isdisjoint(node.page for node in other):
            other += kind
        else:
            joined.append(kind)
    return joined


def unclosed_records(body: Node) -> list[Node]:
    """The first chain of records that lack their end tags, so that each one holds the next."""

    def following(node: Node) -> Node | None:
        outline = [(child.tag, child.marks) for child in node.children]
        if node.marks and (node.tag, node.marks) in outline[1:]:
            inner = node.children[outline.index((node.tag, node.marks), 1)]
            return inner if [(child.tag, child.marks) for child in inner.children[:1]] == outline[:1] else None
        return None

    for node in (node for node in body.walk() if len(node.children) > 1 and node.extent > 3 * _LEAST_CHAIN):
        chain = [node]
        while inner := following(chain[-1]):
            chain.append(inner)
        if len(chain) >= _LEAST_CHAIN:
            return chain
    return []
