"""Which repeated nonterminal is the record: the one that carries the most varying information, in several slots."""

from collections import Counter
from math import log
from statistics import mean

from scrapy_gi.template.candidates import Candidate
from scrapy_gi.template.parts import Part, template_of
from scrapy_gi.template.search import Search
from scrapy_gi.template.tree import TEXT, Node

#: A candidate's score is the sum of these weights times its evidence.
WEIGHTS = {
    "information": 1.0,  # log of the varying text, links and pictures a page, in slots that most instances fill
    "slots": 0.8,  # log of the number of such slots: menus and filters have one or two
    "instances": 0.3,  # log of the instances a page: a page's few sections also look alike
    "regularity": 1.5,  # the share of the information that lies in those slots
    "same on every page": -2.0,  # the share of instances that another sample page has too
    "furniture": -1.5,  # the share inside <nav>, <header>, <footer> or <aside>
    "hidden": -1.5,  # the share that the markup hides
    "only links": -1.0,  # the share of instances that have no text outside one link, as in a menu
    "controls": -1.0,  # the share that hold a tick box and no link, as filters do
}
#: Below this score a repeat is part of the page's furniture, and the page holds no records.
LEAST_SCORE = 5.0

_INSTANCES_JUDGED = 24
_MOST_SLOTS = 8
_IN_REPEATS = 0.25  # what a value counts when it lies in a list within the instance
_FURNITURE = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], [role=complementary]"


def rank(candidates: list[Candidate], pages: int) -> list[Candidate]:
    for candidate in candidates:
        candidate.evidence = _evidence(candidate, pages)
        candidate.score = sum(WEIGHTS[name] * value for name, value in candidate.evidence.items())
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    for outer in list(ranked):
        inner = next((other for other in ranked if _is_made_of(outer, other)), None)
        if inner and ranked.index(inner) > ranked.index(outer):
            inner.score, outer.score = outer.score, inner.score
            ranked.sort(key=lambda candidate: -candidate.score)
    return ranked


def spread(records: list[Node], most: int) -> list[Node]:
    """At most so many records, evenly spaced."""
    return records if len(records) <= most else [records[index * len(records) // most] for index in range(most)]


def _evidence(candidate: Candidate, pages: int) -> dict[str, float]:
    records = spread(candidate.records, _INSTANCES_JUDGED)
    template = template_of(records, Search(None))
    slots = regular = total = 0.0
    outside_repeats = {part for part in template.walk(into_repeats=False) if part.owners is None}
    for part in template.walk():
        for values in _values(part):
            weight = sum(values.values())
            total += weight
            fill = len(part.nodes) / len(records)
            if part not in outside_repeats:
                regular += _IN_REPEATS * weight
            elif len(values) > 1:
                regular += weight * min(1.0, fill / 0.6)
                slots += min(1.0, fill / 0.6) * min(1.0, 4 * len(values) / len(part.nodes))
    count = len(candidate.records)
    elsewhere = _share_on_several_pages(candidate.records) if pages > 1 else 0.0
    return {
        "information": log(1 + regular * count / len(records) / pages),
        "slots": log(min(_MOST_SLOTS, max(slots, 0.5))),
        "instances": log(min(30, count / pages)),
        "regularity": regular / total if total else 0.0,
        "same on every page": elsewhere,
        "furniture": mean(_is_furniture(record) for record in records),
        "hidden": mean(record.hidden for record in records),
        "only links": mean(_is_one_link(record) for record in records),
        "controls": mean(_is_control(record) for record in records),
    }


def _values(part: Part) -> list[dict[str, float]]:
    """For each slot of the part, its distinct values and what they weigh."""
    nodes = part.nodes.values()
    slots = []
    if part.holds_text:
        slots.append({node.text: node.size**0.5 if node.size < 400 else 20 for node in nodes})
    if attribute := {"a": "href", "img": "src"}.get(part.tag):
        slots.append({node.element.attr("data-src") or node.element.attr(attribute) or "": 4.0 for node in nodes})
    return slots


def _share_on_several_pages(records: list[Node]) -> float:
    placed = {(record.text, list(record.ancestors())[-1]) for record in records[:1000]}
    pages_with = Counter(text for text, _ in placed)
    return sum(count for count in pages_with.values() if count > 1) / len(placed)


def _is_furniture(record: Node) -> bool:
    return record.parent is not None and record.parent.element.closest(_FURNITURE) is not None


def _is_one_link(record: Node) -> bool:
    texts = [node for node in record.walk() if node.tag == TEXT and node.size > 1]
    return len(texts) <= 1 and all(node.element.closest("a") for node in texts)


def _is_control(record: Node) -> bool:
    tags = {node.tag for node in record.walk()}
    return bool(tags & {"input", "select"}) and "a" not in tags


def _is_made_of(outer: Candidate, inner: Candidate) -> bool:
    """Whether `outer` is only a grid row or a group, which holds little but `inner`'s records."""
    if len(inner.records) < 1.5 * len(outer.records) or inner.evidence["slots"] < log(2.5):
        return False
    if inner.evidence["regularity"] < 0.6:
        return False
    around = {node for record in outer.records for node in (record.children if outer.cut else [record])}
    firsts = ((record, record.children[0] if inner.cut else record) for record in inner.records)
    held = sum(record.weight for record, first in firsts if first in around or not around.isdisjoint(first.ancestors()))
    return held >= 0.8 * outer.weight
