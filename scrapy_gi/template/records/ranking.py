"""Which repeated nonterminal is the record: the one that carries the most varying information, in several slots."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import islice, pairwise
from math import log, sqrt
from statistics import fmean

from scrapy_gi.documents.grid import is_under_header
from scrapy_gi.template.records.boilerplate import is_above_heading, is_in_boilerplate, is_in_named_boilerplate
from scrapy_gi.template.records.candidates import CandidateList
from scrapy_gi.template.structure.parts import Part, template_of
from scrapy_gi.template.tree import TEXT, URL_WEIGHT, Node, information, likeness, width
from scrapy_gi.template.weighing import weighed

#: A candidate's score is the sum of these weights times its evidence.
WEIGHTS = {
    "information": 1.0,  # log of the varying text, links and pictures a page, in slots that most instances fill
    "slots": 0.8,  # log of the number of such slots: menus and filters have one or two
    "instances": 0.3,  # log of the instances a page: a page's few sections also look alike
    "few cards": 1.3,  # what two or three linked cards lose by their number: a search may well have so few results
    "regularity": 1.5,  # the share of an instance's information that lies in those slots
    "fills the page": 1.5,  # its share of the page's text, where it has several slots: a short list may be all there is
    "own link": 0.8,  # records lead somewhere, each to its own page; paragraphs and questions don't
    "own picture": 0.3,  # so do their pictures differ, where a menu repeats its icons
    "column headers": 3.3,  # a table that names its columns holds data, unless it is a small part of the page
    "spans siblings": -0.3,  # any row of things can be cut into units, so a cut has to gain something
    "same on every page": -2.0,  # the share of instances that another sample page has too
    "boilerplate": -2.3,  # the share inside <nav>, <header>, <footer> or <aside>
    "named as boilerplate": -2.3,  # the share inside an element that is called a menu, sidebar, carousel...
    "above the heading": -0.8,  # the share that comes before the page's <h1>
    "terse": -2.0,  # how far the text falls short of a few words, as in a row of icons and counters
    "hidden": -1.0,  # the share that the markup hides
    "menu": -4.5,  # how nearly all the text is links of a word or two
    "bare links": -2.0,  # instances are a link and no more, and shorter than a headline
    "controls": -2.0,  # the share that hold tick boxes, as filters do
    "columns": -2.0,  # 1 if the instances differ by their position in each parent, as a row's cells do
}
#: Below this score, a repeat is rarely a list of records.
LEAST_SCORE = 7.1
#: A record with more slots than this shows more of its item than a linked name.
CARD_SLOTS = 2.6

#: A candidate is scored by at most so many of its instances, with about so many nodes in all.
_INSTANCES_JUDGED, _NODES_JUDGED = 16, 800
#: Instances beyond this many on a page count less and less, since a menu may have a thousand.
_PAGEFUL = 25
#: A shorter list of cards is scored as if it had this many.
_FEW = 4
#: One instance's information and slots count up to these limits, since an essay is no better a record than a summary.
_MOST_INFORMATION, _MOST_SLOTS = 90, 10
#: A value in a list within the instance counts for this share of its information.
_IN_REPEATS = 0.2
#: A slot counts in full if this share of the instances fill it.
_FULL = 0.8
#: The lengths of a few words, of a menu's longest entry, and of a headline.
_TERSE, _LONGEST_MENU_ENTRY, _HEADLINE = 16, 36, 55
#: Entries that each have a picture of their own are this much less like a menu.
_PICTURED = 0.6
#: A candidate that is nested with the best one may replace it if its score is at most this much lower.
_WITHIN_REACH = 2.0
#: An index has at least so many links on a page.
_LEAST_INDEX = 5
#: A list inside each record has at most so many members on average, if those could be records themselves.
_LONGEST_SUBLIST = 5
_LINKED_HEADING = ":is(h1, h2, h3, h4, h5, td) a, a :is(h2, h3, h4, h5)"
_COUNT = re.compile(r"[(\[（]\s*\d[\d,. ]*[)\]）]")
_MENU_ENTRY = re.compile(r"\d?\D+\d?\D*(?:\(?\d[\d,.]*\)?)?")


def rank(candidates: list[CandidateList], pages: int) -> list[CandidateList]:
    for candidate in candidates:
        candidate.evidence = _evidence(candidate, pages)
    # Beside a longer list of cards, two or three may well be the page's side boxes.
    has_longer = any(each.evidence["few cards"] == 0 and _is_list_of_cards(each) for each in candidates)
    for candidate in candidates:
        candidate.evidence["few cards"] *= 0.5 if has_longer else 1
        candidate.score = weighed(candidate.evidence, WEIGHTS)
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    # Candidates that cover the same content get similar scores, so the way they nest decides between them.
    passed = set()
    while ranked and (better := next((c for c in ranked[1:] if c not in passed and _supersedes(c, ranked[0])), None)):
        passed.add(ranked[0])
        better.score = ranked[0].score
        ranked.remove(better)
        ranked.insert(0, better)
    return ranked


def with_index(ranked: list[CandidateList], is_the_content: Callable[[CandidateList], bool]) -> list[CandidateList]:
    """The same ranking, unless the pages have no good list but an index: their content is links from A to Z.

    A wiki's category looks just like a menu, so it is scored again without the signs of one.
    """
    if ranked and ranked[0].score >= LEAST_SCORE:
        return ranked
    for candidate in ranked:
        evidence = candidate.evidence
        is_plain = evidence["bare links"] and evidence["own link"] > 0.9 and evidence["instances"] >= log(_LEAST_INDEX)
        is_aside = evidence["boilerplate"] or evidence["named as boilerplate"]
        if is_plain and not is_aside and _is_alphabetical(candidate.records) and is_the_content(candidate):
            evidence.update(dict.fromkeys(("menu", "bare links", "terse"), 0.0))
            candidate.score = weighed(evidence, WEIGHTS)
            return sorted(ranked, key=lambda each: -each.score)
    return ranked


def _is_alphabetical(records: list[Node]) -> bool:
    """Whether nearly all are in order by their first words or, as people are, by their last."""
    names = [record.text.casefold().split() for record in records[:100]]
    return any(fmean(one[::step] < other[::step] for one, other in pairwise(names)) >= 0.85 for step in (1, -1))


def _is_list_of_cards(candidate: CandidateList) -> bool:
    evidence = candidate.evidence
    is_good = weighed(evidence, WEIGHTS) > LEAST_SCORE
    return is_good and evidence["slots"] > log(CARD_SLOTS) and evidence["own link"] > 0.6


def spread(records: list[Node], most: int) -> list[Node]:
    """At most so many records, from all over the list. Steps of the golden ratio never follow a pattern of rows."""
    if len(records) <= most:
        return records
    return [records[index] for index in sorted({int(n * 0.6180339887 % 1 * len(records)) for n in range(most)})]


def _evidence(candidate: CandidateList, pages: int) -> dict[str, float]:
    extent = fmean(record.extent for record in candidate.records)
    records = spread(candidate.records, max(4, min(_INSTANCES_JUDGED, int(_NODES_JUDGED / extent))))
    template = template_of(records, skip=lambda part: part.owners is not None)
    slots = regular = total = nested = 0.0
    variety: dict[str, float] = {}
    for part in template.walk():
        part.parent = None  # Without this cycle, the template is freed at once and not by the garbage collector.
        if part.owners is not None:
            nested += sum({node.text: node.weight for node in part.nodes.values()}.values())
            continue
        for kind, values in _values(part).items():
            weight = sum(values.values())
            total += weight
            fill = min(1.0, len(part.nodes) / len(records) / _FULL)
            if len(values) > 1:
                regular += weight * fill
                slots += fill**2 * min(1.0, 4 * len(values) / len(part.nodes))
                variety[kind] = max(variety.get(kind, 0.0), len(values) / len(records))
    count = len(candidate.records) / pages
    length = fmean(width(record.text[:100]) for record in records)
    has_headers = is_under_header(records[-1].element)
    own_pages = {record.page for record in candidate.records}
    share_of_page = candidate.weight / sum(page.weight for page in own_pages)
    is_card = slots > CARD_SLOTS and variety.get("href", 0.0) > 0.6 and len(candidate.records) > len(own_pages)
    return {
        "information": log(
            1
            + min(count, sqrt(count * _PAGEFUL))
            * min(_MOST_INFORMATION, (regular + _IN_REPEATS * nested) / len(records))
        ),
        "slots": log(min(_MOST_SLOTS, max(slots, 0.5))),
        "instances": log(min(_PAGEFUL, count)),
        "few cards": is_card * max(0.0, log(_FEW * len(own_pages) / len(candidate.records))),
        "regularity": regular / (total + _IN_REPEATS * nested) if total else 0.0,
        "fills the page": share_of_page * (slots > 1.5),
        "column headers": has_headers * min(1.0, 4 * share_of_page),
        "own link": variety.get("href", 0.0),
        "own picture": variety.get("src", 0.0),
        "spans siblings": candidate.cut is not None,
        "same on every page": _share_on_several_pages(candidate.records) if pages > 1 else 0.0,
        "boilerplate": fmean(map(is_in_boilerplate, records[::3])),
        "named as boilerplate": fmean(map(is_in_named_boilerplate, records[::3])),
        "above the heading": fmean(map(is_above_heading, records[::3])),
        "terse": 0.0 if has_headers else max(0.0, 1 - length / _TERSE),
        "bare links": min(1.0, max(0.0, 2 - 2 * length / _HEADLINE)) if slots <= 2 and "href" in variety else 0.0,
        "hidden": fmean(record.hidden for record in records),
        "menu": _menu_likeness(records, variety.get("src", 0.0)),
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


def _menu_likeness(records: list[Node], pictured: float) -> float:
    """From 0 to 1, by the share of the texts that are menu entries. `pictured` is the share with their own picture."""
    texts = [node for record in records for node in _without_tags(record)]
    if not texts:
        return 1.0
    share = fmean(map(_as_menu_entry, texts))
    is_caption = len(texts) <= 2 * len(records)
    return min(1.0, max(0.0, (share - 0.55) / 0.35)) * (1 - _PICTURED * pictured * is_caption)


def _without_tags(record: Node) -> list[Node]:
    """The record's texts, without its tags if it has a linked heading and a value. Those would make it seem a menu."""
    texts = [node for node in islice(record.walk(), 150) if _is_worded(node)]
    if len(texts) > 2 and texts[0].element.closest(_LINKED_HEADING):
        values = [node for node in texts if not node.element.closest("a")]
        if any(node.size > _HEADLINE or any(map(str.isdigit, node.text)) for node in values):
            return [texts[0], *values]
    return texts


def _as_menu_entry(node: Node) -> float:
    """1 for a link of up to three words, 0.7 for a slightly longer one, and 0 for any other text."""
    link = next((above for above in node.ancestors() if above.tag == "a" or above.size > node.size + 8), None)
    is_link = link and link.tag == "a" and link.size <= node.size + 8
    if not is_link or width(node.text) > _LONGEST_MENU_ENTRY or not _MENU_ENTRY.fullmatch(node.text):
        return 0.0
    return 1.0 if node.text.count(" ") < 3 else 0.7


def _is_worded(node: Node) -> bool:
    return node.tag == TEXT and node.weight > 0 and not _COUNT.fullmatch(node.text)


def _is_control(record: Node) -> bool:
    """One tick box beside a link selects a record. Several, or one with no link, are a filter."""
    below = list(islice(record.walk(), 150))
    boxes = sum(node.tag == "input" and node.element.attr("type") in ("checkbox", "radio") for node in below)
    is_form = record.extent < 30 and any(node.tag in ("input", "select") for node in below)
    return (boxes > 1 and 15 * boxes > len(below)) or (is_form and all(node.tag != "a" for node in below))


def _are_columns(records: list[Node]) -> bool:
    """Whether each is more like those in the same position under other parents than like its own siblings."""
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


def _supersedes(other: CandidateList, best: CandidateList) -> bool:
    """Whether `other` has the same content as `best`, and divides it into records in a better way."""
    if other.score < best.score - _WITHIN_REACH:
        return False
    if other.pool is best.pool:
        # These are the same records, and one candidate adds the siblings that go with each.
        gain = other.evidence["information"] - best.evidence["information"]
        adds = other.cut is not None and (gain > 0.2 or other.cut.is_sparse)
        return adds and not best.cut and len(other.records) >= len(best.records)
    return _is_made_of(best, other) or (_is_list_within(best, other) and not _is_made_of(other, best))


def _holders(inner: CandidateList, outer: CandidateList) -> dict[Node, Node]:
    """For those of `inner`'s records that lie in one of `outer`'s, that one."""
    around = {node: record for record in outer.records for node in (record.children if outer.cut else [record])}
    holders = {}
    for record in inner.records:
        first = record.children[0] if inner.cut else record
        if holder := next((around[node] for node in (first, *first.ancestors()) if node in around), None):
            holders[record] = holder
    return holders


def _is_rich(candidate: CandidateList, slots: float, regularity: float) -> bool:
    evidence = candidate.evidence
    return evidence["slots"] > log(slots) and evidence["regularity"] > regularity and not evidence["columns"]


def _is_made_of(outer: CandidateList, inner: CandidateList) -> bool:
    """Whether `outer` is only a grid row or a group, which holds little but `inner`'s records."""
    is_recut = outer.cut and inner.pool.context is outer.pool.context
    if is_recut and inner.evidence["own link"] < outer.evidence["own link"] - 0.2:
        return False
    if len(inner.records) < 1.3 * len(outer.records) or not _is_rich(inner, 2.5, 0.6):
        return False
    return sum(record.weight for record in _holders(inner, outer)) >= 0.8 * outer.weight


def _is_list_within(inner: CandidateList, outer: CandidateList) -> bool:
    """Whether `inner` is a list that most of `outer`'s records have, as a building has its flats."""
    are_records = outer.evidence["instances"] >= log(3) and _is_rich(outer, 2.5, 0.35)
    if not are_records or inner.pool.context is outer.pool.context:
        return False
    if max(outer.evidence["own link"], outer.evidence["own picture"]) < 0.5:
        return False  # The outer ones are only groups under headings.
    holders = _holders(inner, outer)
    if _is_rich(inner, 2.5, 0.6) and len(holders) > _LONGEST_SUBLIST * len(set(holders.values())):
        return False  # The outer ones are sections, each with a linked title.
    return len(holders) >= 0.8 * len(inner.records) and len(set(holders.values())) >= 0.6 * len(outer.records)
