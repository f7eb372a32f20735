"""The repeated nonterminals of some pages: the candidates for the record."""

from __future__ import annotations

from dataclasses import dataclass, field

from scrapy_gi.template.pooling import Pool, pool_pages
from scrapy_gi.template.records.boilerplate import is_in_boilerplate, is_in_named_boilerplate
from scrapy_gi.template.records.membership import header_rows, look_alikes, real_records, separate_lists, without_copies
from scrapy_gi.template.records.repeats import Cut, cuts
from scrapy_gi.template.tree import Node

_MOST_CANDIDATES = 9
_BOILERPLATE_SHARE = 0.25
_LEAST_SHARE = 0.02  # of the best candidate's promise


@dataclass(eq=False)
class Candidate:
    records: list[Node]
    pool: Pool
    #: For records that span siblings, how they were cut.
    cut: Cut | None = None
    #: The header rows that stand among the records.
    headers: list[Node] = field(default_factory=list)
    #: The lead items above the records. Only the likeliest candidate has them.
    leads: list[Node] = field(default_factory=list)
    score: float = 0.0
    evidence: dict[str, float] = field(default_factory=dict)

    @property
    def weight(self) -> float:
        return sum(record.weight for record in self.records)

    def nodes(self) -> set[Node]:
        """The records and everything in them."""
        return {node for record in (*self.records, *self.leads) for node in record.walk()}

    def overlaps(self, other: Candidate) -> bool:
        return not self.nodes().isdisjoint(node for record in other.records for node in record.walk())


def candidates(bodies: list[Node], scopes: list[Node] | None = None) -> list[Candidate]:
    """The most promising repeats, unranked. With `scopes`, only those at or below one of these nodes."""
    pools = pool_pages(bodies)
    found = []
    for pool in pools:
        records = [node for node in pool.nodes if node.weight]
        if pool.context and len(records) > len({node.parent for node in records}):
            found += [Candidate(members, pool) for members in separate_lists(records)]
        found += [Candidate(cut.units, cut.pool, cut) for cut in cuts(pool)]
    inside = None if scopes is None else {node for scope in scopes for node in scope.walk()}
    if inside is not None:
        for candidate in found:
            anchors = candidate.cut.anchors if candidate.cut else candidate.records
            candidate.records = [r for r, anchor in zip(candidate.records, anchors, strict=True) if anchor in inside]
    promise = {candidate: _promise(candidate) for candidate in found if candidate.records}
    least = _LEAST_SHARE * max(promise.values(), default=0)
    promise = {candidate: value for candidate, value in promise.items() if value >= least}
    # Menus come in dozens, and must not crowd out a short list.
    for candidate in sorted(promise, key=lambda candidate: -promise[candidate])[: 10 * _MOST_CANDIDATES]:
        if is_in_boilerplate(candidate.records[0]) or is_in_named_boilerplate(candidate.records[0]):
            promise[candidate] *= _BOILERPLATE_SHARE
    best: list[Candidate] = []
    for candidate in sorted(promise, key=lambda candidate: -promise[candidate]):
        if len(best) == _MOST_CANDIDATES:
            break
        if any(candidate.records[0] in other.records for other in best):
            continue  # taken in by a richer one
        candidate.headers = header_rows(candidate.records)
        headers = set(candidate.headers)
        candidate.records = real_records([record for record in candidate.records if record not in headers])
        if candidate.records and not candidate.cut:
            others = look_alikes(candidate.records, [pool for pool in pools if pool is not candidate.pool])
            candidate.records += [node for node in others if inside is None or node in inside]
            candidate.records = without_copies(candidate.records)
        if candidate.records:
            best.append(candidate)
    return best


def _promise(candidate: Candidate) -> float:
    """A cheap guess at the rank: a page's few sections, or a menu of single links, hold much and promise little."""
    count = len(candidate.records)
    each = candidate.weight / count
    parents = len({record.parent for record in candidate.records})
    return min(count, 5 * count**0.5) * min(each, 150) * min(1.0, each / 30) * min(1.0, count / parents / 4)
