"""The repeated nonterminals of some pages, each with its instances sorted from the things that merely sit among them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from scrapy_gi.template.pooling import Pool, pool_pages
from scrapy_gi.template.repeats import Cut, cuts
from scrapy_gi.template.tree import TEXT, Node, likeness, shared_marks

_MOST_CANDIDATES = 10
_LEAST_SHARE = 0.03  # of the richest candidate's weight
_DIGIT = re.compile(r"\d")


@dataclass(eq=False)
class Candidate:
    """A nonterminal that may be the record."""

    records: list[Node]
    pool: Pool
    cut: Cut | None = None
    #: The header rows that were taken out of the records.
    headers: list[Node] = field(default_factory=list)
    score: float = 0.0
    evidence: dict[str, float] = field(default_factory=dict)

    @property
    def weight(self) -> float:
        return sum(record.weight for record in self.records)


def candidates(bodies: list[Node], scopes: list[Node] | None = None) -> list[Candidate]:
    """The richest repeats, unranked. With `scopes`, only those at or below one of these nodes."""
    pools = pool_pages(bodies)
    found = []
    for pool in pools:
        records = [node for node in pool.nodes if node.weight]
        if pool.parent and len(records) > len({node.parent for node in records}):
            found.append(Candidate(records, pool))
        found += [Candidate(cut.units, cut.pool, cut) for cut in cuts(pool)]
    if scopes is not None:
        inside = {node for scope in scopes for node in scope.walk()}
        for candidate in found:
            anchors = candidate.cut.anchors if candidate.cut else candidate.records
            candidate.records = [r for r, anchor in zip(candidate.records, anchors, strict=True) if anchor in inside]
    promise = {candidate: _promise(candidate) for candidate in found if candidate.records}
    best = sorted(promise, key=lambda candidate: -promise[candidate])[:_MOST_CANDIDATES]
    best = [candidate for candidate in best if promise[candidate] >= _LEAST_SHARE * promise[best[0]]]
    for candidate in best:
        if not candidate.cut:
            _drop_headers(candidate)
            _sort_members(candidate, pools, inside if scopes is not None else None)
    return [candidate for candidate in best if candidate.records]


def _promise(candidate: Candidate) -> float:
    """A cheap guess at the rank: a few sections of a page, or a menu of single links, hold much and promise little."""
    count, weight = len(candidate.records), candidate.weight
    parents = len({record.parent for record in candidate.records})
    return weight * min(1.0, weight / count / 20) * min(1.0, count / parents / 4) ** 0.5


def core_features(records: list[Node]) -> int:
    """The features that most of these records have."""
    variants = Counter(record.features for record in records).most_common(60)
    total = sum(count for _, count in variants)
    everything = 0
    for features, _ in variants:
        everything |= features
    core = 0
    while everything:
        bit = everything & -everything
        everything ^= bit
        if sum(count for features, count in variants if features & bit) >= 0.7 * total:
            core |= bit
    return core


def _sort_members(candidate: Candidate, pools: list[Pool], inside: set[Node] | None) -> None:
    """Takes in the records that are styled or placed differently, and leaves out adverts and placeholders."""
    records = candidate.records
    if not records:
        return
    core = core_features(records)
    size = core.bit_count()

    def share(node: Node) -> float:
        return (node.features & core).bit_count() / size if size else 1.0

    shown = [record for record in records if not record.hidden]
    kept = [record for record in (shown if 2 * len(shown) > len(records) else records) if share(record) >= 0.5]
    if not kept:
        return
    members, parents = {*records, *candidate.headers}, {record.parent for record in records}
    tag, marks = kept[0].tag, set(shared_marks(kept))
    heaviest = max(record.weight for record in kept)
    texts = {record.text for record in kept} if len(kept) < 2000 else set()
    above = {ancestor for parent in parents if parent for ancestor in (parent, *parent.ancestors())}
    for pool in pools:
        if pool.nodes[0].tag != tag or pool is candidate.pool:
            continue
        for node in pool.nodes:
            if node.hidden or not 0 < node.weight <= 3 * heaviest or node in above or (inside and node not in inside):
                continue
            if node.parent in parents:
                belongs = share(node) >= 0.75 and size >= 4
            else:
                belongs = size >= 8 and share(node) >= 0.85 and likeness(node.features, core) >= 0.7
                belongs = belongs and (not marks or not marks.isdisjoint(node.marks)) and node.text not in texts
            if belongs and node not in members and members.isdisjoint(node.ancestors()):
                kept.append(node)
    candidate.records = kept


def _drop_headers(candidate: Candidate) -> None:
    """A table's first row is its header if it has no numbers or links where the other rows all do."""
    rows = candidate.records
    if rows[0].tag != "tr" or len(rows) < 3:
        return

    def traits(row: Node) -> set[tuple[int, str]]:
        cells = [cell for cell in row.children if cell.tag != TEXT]
        numbers = {(index, "number") for index, cell in enumerate(cells) if _DIGIT.search(cell.text)}
        return numbers | {(index, "link") for index, cell in enumerate(cells) if cell.element.select_one("a[href]")}

    firsts: dict[Node | None, Node] = {}
    others = [row for row in rows if firsts.setdefault(row.parent, row) is not row][:40]
    counts = Counter(trait for row in others for trait in traits(row))
    usual = {trait for trait, count in counts.items() if count >= 0.9 * len(others) and len(others) > 1}
    numbers = {trait for trait in usual if trait[1] == "number"}
    for row in firsts.values():
        all_headings = all(cell.tag == "th" for cell in row.children)
        if all_headings or ((numbers or usual) and (numbers or usual).isdisjoint(traits(row))):
            candidate.headers.append(row)
    headers = set(candidate.headers)
    candidate.records = [row for row in rows if row not in headers]
