"""The repeated nonterminals of some pages: the candidates for the record."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from scrapy_gi.template.pooling import Pool, pool_pages
from scrapy_gi.template.records.boilerplate import is_in_boilerplate, is_in_named_boilerplate
from scrapy_gi.template.records.membership import header_rows, look_alikes, real_records, separate_lists, without_copies
from scrapy_gi.template.records.repeats import Cut, cuts
from scrapy_gi.template.tree import Node, likeness

#: How many candidates are ranked, and how many short ones besides.
_PLACES, _SHORT_PLACES = 8, 2
_LONGEST_SHORT_LIST = 5
#: A candidate in a menu or a footer keeps this share of its promise.
_BOILERPLATE_SHARE = 0.25
#: A candidate needs this share of the best one's promise.
_LEAST_SHARE = 0.02
#: A card weighs at least as much as a linked name, and gains nothing by weighing more than a few values.
_LEAST_CARD, _FULL_CARD = 8, 40


@dataclass(eq=False)
class CandidateList:
    records: list[Node]
    pool: Pool
    #: For records that span siblings, how they were cut.
    cut: Cut | None = None
    #: The header rows that stand among the records.
    headers: list[Node] = field(default_factory=list)
    #: The lead items above the records. Only the likeliest candidate has them.
    leads: list[Node] = field(default_factory=list)
    #: The CSS that finds the records, after the documents or elements for which it was worked out.
    anchor: tuple[Sequence[object], str] = ((), "")
    score: float = 0.0
    evidence: dict[str, float] = field(default_factory=dict)

    @property
    def weight(self) -> float:
        return sum(record.weight for record in self.records)

    def nodes(self) -> set[Node]:
        """The records and everything in them."""
        return {node for record in (*self.records, *self.leads) for node in record.walk()}

    def overlaps(self, other: CandidateList) -> bool:
        return not self.nodes().isdisjoint(node for record in other.records for node in record.walk())


def candidates(bodies: list[Node], scopes: list[Node] | None = None) -> list[CandidateList]:
    """The most promising repeats, unranked. With `scopes`, only those at or below one of these nodes."""
    pools = pool_pages(bodies)
    inside = None if scopes is None else {node for scope in scopes for node in scope.walk()}
    found = [each for pool in pools for each in _repeats_in(pool, inside) if each.records]
    short = [each for each in found if len(each.records) <= _LONGEST_SHORT_LIST * len(bodies)]
    best: list[CandidateList] = []
    # Menus and filters promise more than a search with three results does, so short lists have places of their own.
    for queue, places in ((_by_promise(found, _promise), _PLACES), (_by_promise(short, _as_cards), _SHORT_PLACES)):
        end = len(best) + places
        for candidate in queue:
            # A better candidate may already have taken these records in as look-alikes.
            if (
                len(best) < end
                and candidate.records
                and not any(candidate.records[0] in other.records for other in best)
            ):
                _settle_members(candidate, pools, inside)
                best += [candidate] if candidate.records else []
    return best


def _repeats_in(pool: Pool, inside: set[Node] | None) -> Iterator[CandidateList]:
    """The pool's own elements if they repeat, and each way to cut their children into records."""
    records = [node for node in pool.nodes if node.weight]
    if pool.context and len(records) > len({node.parent for node in records}):
        for members in separate_lists(records):
            yield CandidateList([node for node in members if inside is None or node in inside], pool)
    for cut in cuts(pool):
        units = [
            unit for unit, anchor in zip(cut.units, cut.anchors, strict=True) if inside is None or anchor in inside
        ]
        yield CandidateList(units, cut.pool, cut)


def _by_promise(found: list[CandidateList], guess: Callable[[CandidateList], float]) -> list[CandidateList]:
    """The candidates that are worth ranking, which is slow, with the most promising first."""
    promise = {candidate: guess(candidate) for candidate in found}
    least = _LEAST_SHARE * max(promise.values(), default=0)
    found = sorted((each for each in found if promise[each] > least), key=lambda each: -promise[each])
    # A page may have dozens of menus, which must not crowd out a short list.
    for candidate in found[: 10 * _PLACES]:
        if is_in_boilerplate(candidate.records[0]) or is_in_named_boilerplate(candidate.records[0]):
            promise[candidate] *= _BOILERPLATE_SHARE
    return sorted(found, key=lambda each: -promise[each])


def _promise(candidate: CandidateList) -> float:
    """A cheap guess at the rank. It is low for a page's few large sections, and for a long menu of single links."""
    count = len(candidate.records)
    each = candidate.weight / count
    parents = len({record.parent for record in candidate.records})
    return min(count, 5 * count**0.5) * min(each, 150) * min(1.0, each / 30) * min(1.0, count / parents / 4)


def _as_cards(candidate: CandidateList) -> float:
    """A guess that ignores the list's length. Cards are built alike, and have both a link and text outside links."""
    *_, other, last = candidate.records[0], *candidate.records
    if last.weight < _LEAST_CARD or last.hidden:
        return 0.0
    is_linked = {node.element.closest("a[href]") is not None for node in last.texts(100)}
    alike = likeness(other.features, last.features) * min(other.weight / last.weight, last.weight / other.weight)
    return min(last.weight, _FULL_CARD) * alike * (1 if len(is_linked) == 2 else 0.5 if last.tag == "a" else 0.2)


def _settle_members(candidate: CandidateList, pools: list[Pool], inside: set[Node] | None) -> None:
    """Takes out the header rows, adverts and copies, and takes in the records that are styled differently."""
    candidate.headers = header_rows(candidate.records)
    headers = set(candidate.headers)
    candidate.records = real_records([record for record in candidate.records if record not in headers])
    if candidate.records and not candidate.cut:
        others = look_alikes(candidate.records, [pool for pool in pools if pool is not candidate.pool])
        candidate.records = without_copies(candidate.records + [n for n in others if inside is None or n in inside])
