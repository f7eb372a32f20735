"""Which repeated nonterminal is the record: the one that carries the most varying information, in several slots."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from math import log, sqrt
from statistics import fmean

from scrapy_gi.template.candidates import Candidate
from scrapy_gi.template.parts import Part, template_of
from scrapy_gi.template.search import Search
from scrapy_gi.template.tree import TEXT, URL_WEIGHT, Node, information, likeness, width

#: A candidate's score is the sum of these weights times its evidence.
WEIGHTS = {
    "information": 1.0,  # log of the varying text, links and pictures a page, in slots that most instances fill
    "slots": 0.8,  # log of the number of such slots: menus and filters have one or two
    "instances": 0.3,  # log of the instances a page: a page's few sections also look alike
    "regularity": 1.5,  # the share of an instance's information that lies in those slots
    "own link": 0.5,  # records lead somewhere, each to its own page; paragraphs and questions don't
    "same on every page": -2.0,  # the share of instances that another sample page has too
    "furniture": -1.5,  # the share inside <nav>, <header>, <footer> or <aside>
    "hidden": -1.0,  # the share that the markup hides
    "menu": -3.5,  # how nearly all the text is links of a word or two
    "controls": -1.0,  # the share that hold a tick box and no link, as filters do
    "columns": -2.0,  # 1 if the instances differ by their position in each parent, as a row's cells do
}
#: Below this score a repeat is part of the page's furniture, and the page holds no records.
LEAST_SCORE = 6.3

_INSTANCES_JUDGED = 16
_MOST_SLOTS = 8
_PAGEFUL = 25  # more instances than this count less and less: a menu may have a thousand
_MOST_INFORMATION = 80  # of one instance: an essay is no better a record than a summary
_IN_REPEATS = 0.2  # what a value counts when it lies in a list within the instance
_FULL = 0.8  # a slot that this share of the instances fill counts whole
_FURNITURE = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], [role=complementary]"
_LONGEST_MENU_ENTRY = 36
_MENU_ENTRY = re.compile(r"\d?\D+\d?\D*(?:\(?\d[\d,.]*\)?)?")


def rank(candidates: list[Candidate], pages: int) -> list[Candidate]:
    for candidate in candidates:
        candidate.evidence = _evidence(candidate, pages)
        candidate.score = sum(WEIGHTS[name] * value for name, value in candidate.evidence.items())
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    for index, outer in enumerate(ranked):
        if inner := next((other for other in ranked[index + 1 :] if _is_made_of(outer, other)), None):
            outer.score = min(outer.score, inner.score) - 0.01
        elif whole := next((other for other in ranked[index + 1 :] if _completes(other, outer)), None):
            outer.score = whole.score - 0.01
    return sorted(ranked, key=lambda candidate: -candidate.score)


def spread(records: list[Node], most: int) -> list[Node]:
    """At most so many records, from all over the list. The golden ratio keeps in step with no pattern of rows."""
    if len(records) <= most:
        return records
    return [records[index] for index in sorted({int(n * 0.6180339887 % 1 * len(records)) for n in range(most)})]


def _evidence(candidate: Candidate, pages: int) -> dict[str, float]:
    records = spread(candidate.records, _INSTANCES_JUDGED)
    template = template_of(records, Search(None))
    slots = regular = total = nested = own_link = 0.0
    outside_repeats = {part for part in template.walk(into_repeats=False) if part.owners is None}
    for part in template.walk():
        for kind, values in _values(part).items():
            weight = sum(values.values())
            if part not in outside_repeats:
                nested += weight
                continue
            total += weight
            fill = min(1.0, len(part.nodes) / len(records) / _FULL)
            if len(values) > 1:
                regular += weight * fill
                slots += fill**2 * min(1.0, 4 * len(values) / len(part.nodes))
                if kind == "href":
                    own_link = max(own_link, len(values) / len(records))
    count = len(candidate.records) / pages
    return {
        "information": log(
            1
            + min(count, sqrt(count * _PAGEFUL))
            * min(_MOST_INFORMATION, (regular + _IN_REPEATS * nested) / len(records))
        ),
        "slots": log(min(_MOST_SLOTS, max(slots, 0.5))),
        "instances": log(min(_PAGEFUL, count)),
        "regularity": regular / (total + _IN_REPEATS * nested) if total else 0.0,
        "own link": own_link,
        "same on every page": _share_on_several_pages(candidate.records) if pages > 1 else 0.0,
        "furniture": fmean(map(_is_furniture, records)),
        "hidden": fmean(record.hidden for record in records),
        "menu": _menu_likeness(records),
        "controls": fmean(map(_is_control, records)),
        "columns": _are_columns(candidate.records),
    }


def _values(part: Part) -> dict[str, dict[str, float]]:
    """For each slot of the part, its distinct values and what they weigh."""
    nodes = part.nodes.values()
    slots = {}
    if part.holds_text:
        slots["text"] = {node.text: information(node.text) for node in nodes}
    if name := {"a": "href", "img": "src"}.get(part.tag):
        slots[name] = {node.element.attr("data-src") or node.element.attr(name) or "": URL_WEIGHT for node in nodes}
    return slots


def _share_on_several_pages(records: list[Node]) -> float:
    placed = {(record.text, record.page) for record in records[:300]}
    pages_with = Counter(text for text, _ in placed)
    return sum(count for count in pages_with.values() if count > 1) / len(placed)


def _is_furniture(record: Node) -> bool:
    return record.parent is not None and record.parent.element.closest(_FURNITURE) is not None


def _menu_likeness(records: list[Node]) -> float:
    texts = [node for record in records for node in record.walk() if node.tag == TEXT and node.size > 1]
    entries = 0
    for node in texts:
        link = next((above for above in node.ancestors() if above.tag == "a" or above.size > node.size + 8), None)
        if link and link.tag == "a" and link.size <= node.size + 8:
            entries += width(node.text) <= _LONGEST_MENU_ENTRY and bool(_MENU_ENTRY.fullmatch(node.text))
    return max(0.0, (entries / len(texts) - 0.6) / 0.4) if texts else 1.0


def _is_control(record: Node) -> bool:
    tags = {node.tag for node in record.walk()}
    return bool(tags & {"input", "select"}) and "a" not in tags


def _are_columns(records: list[Node]) -> bool:
    rows: dict[Node | None, list[Node]] = defaultdict(list)
    for record in records[:300]:
        rows[record.parent].append(record)
    width, count = Counter(map(len, rows.values())).most_common(1)[0]
    if count < max(3, 0.7 * len(rows)) or width < 2:
        return False
    full = [row for row in rows.values() if len(row) == width]
    across = fmean(likeness(a.features, b.features) for row in full for a, b in pairwise(row))
    down = fmean(likeness(a.features, b.features) for column in zip(*full, strict=True) for a, b in pairwise(column))
    return down > across + 0.1


def _completes(unit: Candidate, single: Candidate) -> bool:
    """Whether `unit` is `single`'s records, each with the siblings that go with it."""
    is_same_list = unit.cut is not None and single.cut is None and unit.pool is single.pool
    adds = unit.evidence["information"] > single.evidence["information"] and len(unit.records) >= len(single.records)
    return is_same_list and adds and unit.score > single.score - 1


def _is_made_of(outer: Candidate, inner: Candidate) -> bool:
    """Whether `outer` is only a grid row or a group, which holds little but `inner`'s records."""
    evidence = inner.evidence
    is_rich = evidence["slots"] > log(2.5) and evidence["regularity"] > 0.6 and not evidence["columns"]
    if not is_rich or len(inner.records) < 1.5 * len(outer.records) or inner.score < outer.score - 2:
        return False
    around = {node for record in outer.records for node in (record.children if outer.cut else [record])}
    firsts = ((record, record.children[0] if inner.cut else record) for record in inner.records)
    held = sum(record.weight for record, first in firsts if first in around or not around.isdisjoint(first.ancestors()))
    return held >= 0.8 * outer.weight
