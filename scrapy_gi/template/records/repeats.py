"""Tandem repeats of a unit of several siblings: `dt dd`, three table rows, `b br text hr`."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import log

from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.grammar import sample_cost
from scrapy_gi.template.pooling import Pool
from scrapy_gi.template.records.membership import look_alikes
from scrapy_gi.template.tree import TEXT, Node, joined, likeness

_LONGEST_UNIT = 80
_ANCHORS_TRIED = 8
_CUTS_KEPT = 2
_USUAL = 0.7  # the share of units that must agree on a companion


@dataclass
class Cut:
    """A container's children, cut into units at one kind of child: the anchor."""

    pool: Pool  # of the anchors
    anchors: list[Node]
    units: list[Node]
    before: int
    #: Only some anchors have a companion, which is a note on them.
    is_sparse: bool


def cuts(container: Pool) -> list[Cut]:
    """The cheapest ways to read the container as `T -> T T | unit`."""
    by_count: dict[int, Pool] = {}
    for pool in sorted(container.children, key=lambda pool: not any(node.weight for node in pool.nodes)):
        parents = {node.parent for node in pool.nodes}
        if len(pool.nodes) < len(parents) + 2:
            continue
        # A rule also stands before and after other things, so it only serves where no content does.
        is_needed = not any(-1 <= len(pool.nodes) - count <= 3 * len(parents) for count in by_count)
        if pool.nodes[0].weight or (pool.nodes[0].tag == "hr" and is_needed):
            by_count.setdefault(len(pool.nodes), pool)  # kinds that are equally frequent cut the same units
    if not by_count:
        return []
    symbol: dict[Node, Hashable] = {node: n for n, pool in enumerate(container.children) for node in pool.nodes}
    # A bare link takes the same place in its unit whatever it holds: words, a picture, or nothing.
    symbol |= {node: "a" for node in symbol if node.tag == "a" and not node.marks}
    costed = []
    for count in sorted(by_count, reverse=True)[:_ANCHORS_TRIED]:
        # A record that lacks a part may have fallen into a small kind of its own.
        rare = [pool for pool in container.children if 4 * len(pool.nodes) <= count]
        variants = look_alikes(by_count[count].nodes, rare, are_anchors=True) if rare else []
        if cut := _cut_at(by_count[count], variants, symbol):
            sample = Counter(tuple(_squeezed(unit.children, symbol)) for unit in cut.units[:200])
            # Short units are cheap one by one, but more of them are needed.
            costed.append((sample_cost(sample) + 2 * count, cut))
    return [cut for _, cut in sorted(costed, key=lambda pair: pair[0])[:_CUTS_KEPT]]


def _squeezed(nodes: list[Node], symbol: dict[Node, Hashable]) -> Iterator[Hashable]:
    last = None
    for node in nodes:
        if (current := symbol.get(node, TEXT)) != last:
            yield (last := current)


def _cut_at(pool: Pool, variants: list[Node], symbol: dict[Node, Hashable]) -> Cut | None:
    anchors = {*pool.nodes, *variants}
    rows = []
    for parent in dict.fromkeys(node.parent for node in pool.nodes):
        assert parent is not None
        rows.append((parent.children, [index for index, node in enumerate(parent.children) if node in anchors]))
    gaps = [string[start + 1 : end] for string, places in rows for start, end in pairwise(places)]
    is_sparse = sum(any(node.weight for node in gap) for gap in gaps) < 0.5 * len(gaps)
    if is_sparse and not _are_notes(gaps, rows, symbol):
        return None
    string, places = max(rows, key=lambda row: len(row[1]))
    before = _lead(string[: places[0]], gaps, string[places[-1] + 1 :], symbol) if pool.nodes[0].weight else 0
    inner = [gap[: len(gap) - before] for gap in gaps]
    members = {symbol.get(node, TEXT) for gap in inner for node in gap}
    longest = max(sum(node.tag != TEXT for node in gap) for gap in inner)
    if longest > _LONGEST_UNIT:
        return None
    units, found = [], []
    for string, places in rows:
        starts = [max(place - before, previous + 1) for previous, place in pairwise([-1, *places])]
        end, room = places[-1] + 1, longest
        while end < len(string) and (string[end].tag == TEXT or (room and symbol[string[end]] in members)):
            room -= string[end].tag != TEXT
            end += 1
        for place, (start, stop) in zip(places, pairwise([*starts, end]), strict=True):
            unit = joined(UNIT, string[start:stop])
            if unit.weight:
                units.append(unit)
                found.append(string[place])
    return Cut(pool, found, units, before, is_sparse) if len(units) > 1 else None


def _are_notes(gaps: list[list[Node]], rows: list[tuple[list[Node], list[int]]], symbol: dict[Node, Hashable]) -> bool:
    """Whether the few companions are notes on the row above: unlike adverts and headings, which are also rare."""
    notes = [node for gap in gaps for node in gap if node.weight]
    if len(notes) < 2 or any(node.tag not in ("dd", "tr") or _may_be_an_advert(node) for node in notes):
        return False
    above_the_first = {symbol.get(node) for string, places in rows for node in string[: places[0]]}
    return len({node.text for node in notes}) == len(notes) and above_the_first.isdisjoint(map(symbol.get, notes))


def _may_be_an_advert(row: Node) -> bool:
    return row.element.select_one("img") is not None or row.first_text().element.closest("a") is not None


def _lead(head: list[Node], gaps: list[list[Node]], tail: list[Node], symbol: dict[Node, Hashable]) -> int:
    """How many siblings before an anchor are its own: those that the first anchor has too, and the last one lacks."""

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
    # Both ends fit. The one that is more like the other units' is the record's, and the other is a pager or a title.
    others = [gap[-lead] for gap in gaps[:30] if len(gap) >= lead]
    last = next((node for node in reversed(tail[:reach]) if symbol.get(node, TEXT) == start), None)

    def oddness(node: Node) -> float:
        return min(
            abs(log((1 + node.size) / (1 + other.size))) + 2 - 2 * likeness(node.features, other.features)
            for other in others
        )

    return lead if last is None or oddness(head[-lead]) + 0.2 < oddness(last) else 0
