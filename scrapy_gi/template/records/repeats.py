"""Tandem repeats of a unit of several siblings: `dt dd`, three table rows, `b br text hr`."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import log

from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.grammar import sample_cost
from scrapy_gi.template.pooling import Pool
from scrapy_gi.template.records.membership import look_alikes
from scrapy_gi.template.tree import TEXT, Node, joined, likeness

_LONGEST_UNIT = 80
_ANCHORS_TRIED = 8
_CUTS_KEPT = 2
#: The share of the units that must agree on what stands before their anchor.
_USUAL = 0.7

#: The kind of each child, as a symbol of the grammar.
Symbols = dict[Node, Hashable]
#: A container's children, and the positions of the anchors among them.
Row = tuple[list[Node], list[int]]


@dataclass
class Cut:
    """A container's children, cut into units at one kind of child: the anchor."""

    #: The pool of the anchors.
    pool: Pool
    anchors: list[Node]
    units: list[Node]
    #: How many siblings before an anchor belong to its unit.
    before: int
    #: Whether only some anchors are followed by a sibling, which is a note on them.
    is_sparse: bool


def cuts(container: Pool) -> list[Cut]:
    """The cheapest ways to read the container as `T -> T T | unit`."""
    anchors = _possible_anchors(container)
    if not anchors:
        return []
    symbol: Symbols = {node: n for n, pool in enumerate(container.children) for node in pool.nodes}
    # A link without classes takes the same place in its unit whether it holds words, a picture or nothing.
    symbol |= {node: "a" for node in symbol if node.tag == "a" and not node.marks}
    costed = []
    for pool in anchors[:_ANCHORS_TRIED]:
        # An anchor that lacks one of its parts may have been put in a small pool of its own.
        rare = [other for other in container.children if 4 * len(other.nodes) <= len(pool.nodes)]
        variants = look_alikes(pool.nodes, rare, are_anchors=True) if rare else []
        if cut := _cut_at(pool, variants, symbol):
            sample = Counter(tuple(_squeezed(unit.children, symbol)) for unit in cut.units[:200])
            # Short units are cheap one by one, but more of them are needed.
            costed.append((sample_cost(sample) + 2 * len(pool.nodes), cut))
    return [cut for _, cut in sorted(costed, key=lambda pair: pair[0])[:_CUTS_KEPT]]


def _possible_anchors(container: Pool) -> list[Pool]:
    """The kinds of child that repeat, the most frequent first. Equally frequent kinds would cut the same units."""
    by_count: dict[int, Pool] = {}
    for pool in sorted(container.children, key=lambda pool: not any(node.weight for node in pool.nodes)):
        parents = len({node.parent for node in pool.nodes})
        if len(pool.nodes) < parents + 2:
            continue
        # An <hr> also stands between other things, so it is an anchor only if no content repeats as often.
        is_needed = not any(-1 <= len(pool.nodes) - count <= 3 * parents for count in by_count)
        if pool.nodes[0].weight or (pool.nodes[0].tag == "hr" and is_needed):
            by_count.setdefault(len(pool.nodes), pool)
    return [by_count[count] for count in sorted(by_count, reverse=True)]


def _squeezed(nodes: list[Node], symbol: Symbols) -> Iterator[Hashable]:
    """The nodes' symbols, with each run of equal ones as one."""
    return (each for each, _ in groupby(symbol.get(node, TEXT) for node in nodes))


def _cut_at(pool: Pool, variants: list[Node], symbol: Symbols) -> Cut | None:
    anchors = {*pool.nodes, *variants}
    strings = (parent.children for parent in dict.fromkeys(node.parent for node in pool.nodes) if parent)
    rows = [(string, [index for index, node in enumerate(string) if node in anchors]) for string in strings]
    gaps = [string[start + 1 : end] for string, places in rows for start, end in pairwise(places)]
    is_sparse = sum(any(node.weight for node in gap) for gap in gaps) < 0.5 * len(gaps)
    if is_sparse and not _are_notes(gaps, rows, symbol):
        return None
    string, places = max(rows, key=lambda row: len(row[1]))
    before = _own_siblings(string[: places[0]], gaps, string[places[-1] + 1 :], symbol) if pool.nodes[0].weight else 0
    units = _units(rows, [gap[: len(gap) - before] for gap in gaps], before, symbol)
    return Cut(pool, list(units), list(units.values()), before, is_sparse) if len(units) > 1 else None


def _units(rows: list[Row], tails: list[list[Node]], before: int, symbol: Symbols) -> dict[Node, Node]:
    """Each anchor's unit. `tails` are what follows the anchors, and show how far the last unit of a row may reach."""
    members = {symbol.get(node, TEXT) for tail in tails for node in tail}
    longest = max(sum(node.tag != TEXT for node in tail) for tail in tails)
    units = {}
    for string, places in rows if longest <= _LONGEST_UNIT else ():
        starts = [max(place - before, previous + 1) for previous, place in pairwise([-1, *places])]
        end, room = places[-1] + 1, longest
        while end < len(string) and (string[end].tag == TEXT or (room and symbol[string[end]] in members)):
            room -= string[end].tag != TEXT
            end += 1
        for place, (start, stop) in zip(places, pairwise([*starts, end]), strict=True):
            if (unit := joined(UNIT, string[start:stop])).weight:
                units[string[place]] = unit
    return units


def _are_notes(gaps: list[list[Node]], rows: list[Row], symbol: Symbols) -> bool:
    """Whether the few rows between the anchors are notes on the row above, and not adverts or headings."""
    notes = [node for gap in gaps for node in gap if node.weight]
    if len(notes) < 2 or any(node.tag not in ("dd", "tr") or _may_be_an_advert(node) for node in notes):
        return False
    above_the_first = {symbol.get(node) for string, places in rows for node in string[: places[0]]}
    return len({node.text for node in notes}) == len(notes) and above_the_first.isdisjoint(map(symbol.get, notes))


def _may_be_an_advert(row: Node) -> bool:
    return row.element.select_one("img") is not None or row.first_text().element.closest("a") is not None


def _own_siblings(head: list[Node], gaps: list[list[Node]], tail: list[Node], symbol: Symbols) -> int:
    """How many siblings before an anchor are its own. They precede the first anchor, and don't follow the last."""

    def symbols(nodes: list[Node]) -> list[Hashable]:
        return [symbol.get(node, TEXT) for node in nodes]

    lead = 0
    for length in range(1, min(len(head), 8) + 1):
        ending = symbols(head[-length:])
        if sum(symbols(gap[-length:]) == ending for gap in gaps) < _USUAL * len(gaps):
            break
        if head[-length].weight:
            lead = length
    if not lead:
        return 0
    start = symbol.get(head[-lead], TEXT)
    usual = Counter(symbols(gap).count(start) for gap in gaps).most_common(1)[0][0]
    reach = max(map(len, gaps))
    if symbols(tail[:reach]).count(start) < usual:
        return lead
    # Such a sibling stands at both ends. The one more like the others is a record's, and the other a pager or a title.
    others = [gap[-lead] for gap in gaps[:30] if len(gap) >= lead]
    last = next((node for node in reversed(tail[:reach]) if symbol.get(node, TEXT) == start), None)

    def oddness(node: Node) -> float:
        return min(
            abs(log((1 + node.size) / (1 + other.size))) + 2 - 2 * likeness(node.features, other.features)
            for other in others
        )

    return lead if last is None or oddness(head[-lead]) + 0.2 < oddness(last) else 0
