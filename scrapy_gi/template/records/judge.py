"""The one judge of some pages: do they show a list of records, one record each, or nothing?

A list and the pages' subject each get a sum of weighed evidence, and "nothing" gets 0. A softmax turns the three sums
into probabilities, which are called support. The weights were fitted to model-labelled pages by logistic regression.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Sequence
from itertools import combinations, islice
from math import exp, log, log1p
from statistics import fmean, median, median_low
from typing import Literal

from scrapy_gi.template.records.candidates import CandidateList
from scrapy_gi.template.records.leads import lead_items
from scrapy_gi.template.records.no_results import Notice, notice_before
from scrapy_gi.template.records.ranking import CARD_SLOTS, LEAST_SCORE, spread, with_index
from scrapy_gi.template.records.signs import amount, is_front_page, is_site_page, item_signs
from scrapy_gi.template.records.sole import sole_records
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.tree import TEXT, Node, likeness
from scrapy_gi.template.weighing import weighed

LIST_WEIGHTS = {
    "prior": -0.6,
    "rank": 1.0,  # the candidate's score among the page's repeats, less that of a modest list
    "own link": 0.6,  # each record leads to a page of its own
    "outweighs the subject": 2.1,  # its text against the page's other text, most of all that before it
    "fills the page": 1.5,  # its share of all the page's text, menus included
    "paged": 1.2,  # sites paginate what they list, though a poor repeat is rarely what the pager is for
    "other records on each page": 1.1,
    "far from the heading": -0.3,  # log of the text between the two
    "one of several sections": -0.4,  # log of the number of other headings between it and the page's own
    "same short length": -0.4,  # a strip has the same few places on every page
    "not on every page": -0.8,  # as when a product has no reviews yet
    "suggestions": -3.5,  # it is headed or named as related, popular or recently viewed items
    "responses": -0.6,  # or as reviews or comments, which have no further pages
    "boilerplate": -0.7,  # or as a menu, an advert or a dialog
    "hidden": -1.6,  # the markup hides it, as it does a dialog's help text
    "no results": -1.4,  # the page says so just before the list, though a style sheet may hide that
    "in place of results": -5.0,  # and goes on to offer the list
    "plain": -1.4,  # no links and no numbers: the sections of a text, or questions and answers
    "paragraphs": -2.3,  # the records are, or are cut from, running prose
    "linked words": -2.6,  # or are the links within a paragraph
    "labelled rows": -1.2,  # each is a label and a value: one item's specifications
    "different labels": -1.6,  # each opens with a label of its own, where cards all have the same
    "front page": -0.9,  # a home page shows a few of what is listed elsewhere
    "site page": -2.2,  # a login, contact, help or legal page
}
DETAIL_WEIGHTS = {
    "prior": -6.8,
    "stated item": 2.2,  # JSON-LD or microdata describes a product, job, recipe or the like under the page's heading
    "stated article": 1.7,
    "Open Graph item": 0.5,
    "heading": 2.1,
    "in an article": 1.8,  # the heading stands in an <article>
    "picture of the heading": 0.9,  # a picture's description repeats it
    "price": 1.8,  # one or a few, near the heading
    "buy button": 1.0,  # one or two, where a list has many
    "date": 1.6,  # near the heading
    "long text": 1.7,  # many paragraphs under a heading, and no list of cards before them
    "byline": 2.1,
    "price and button": 2.5,
    "labelled facts": 2.0,  # log of their number
    "prose": 0.7,  # log of the length of the page's paragraphs
    "slug": 3.0,  # the address has an id or several words
    "named in the address": 1.2,  # it ends in the heading's words, or in a number that is no page's
    "one template": 1.6,  # there are several pages, built alike, under different headings
    "own text on each": 1.1,  # log of the text on each of them that is no link and that the others lack
    "labelled facts on each": 0.6,  # log of their number, on several pages of one template
    "several templates": -2.0,
    "counts results": -1.7,  # the heading opens with a number, as "48 houses for sale" does
    "search": -2.2,  # the address has a query, a page number or a sort order
    "filters": -1.9,  # the page has many tick boxes
    "sort order": -1.9,  # or a menu to sort by, as even an empty category has
    "sole record": -4.3,  # much of the page is one card that leads elsewhere
    "no results": -3.0,
    "site page": -4.6,
    "front page": -3.0,
}

#: A repeat that the ranking scores below this isn't judged at all.
_LEAST_JUDGED = LEAST_SCORE - 1.5
#: A list that the ranking accepts is given unless its odds against "nothing" are below this. Losing records is worse
#: than giving them with little support.
_LEAST_ODDS = 0.1
#: For the same reason, a single page with a pager is a detail page only if that is this many times as likely as a list.
_SUBJECT_LEAD = 2.0
#: A separate list takes the place of the ranking's first if its evidence is greater by this much.
_OVERRULING = 2.0
_SOLE_RECORD_SUPPORT = 0.4
#: A box that holds this share of a repeat's text is the page's main column.
_MAIN_COLUMN = 0.7
#: The share of a page's text that makes an index its content.
_CONTENT = 0.3
#: Pages whose structures are this alike have one template.
_SAME_TEMPLATE = 0.5
_RECORDS_READ = 8
_STRIP_LENGTH = 10
_AFTER_THE_LIST = 0.1  # What follows a list is mostly there for search engines.
_PROSE = 100


class Judge:
    def __init__(self, subjects: Sequence[Subject], ranked: list[CandidateList], *, is_paged: bool) -> None:
        self._subjects = {subject.body: subject for subject in subjects}
        self.is_paged = is_paged
        pages_with = Counter(text for subject in subjects for text in {node.text for node in subject.texts})
        unique = (node for subject in subjects for node in subject.texts if pages_with[node.text] == 1)
        self._own = {node for node in unique if not node.element.closest("a, label, button")}
        self._places = {node: place for subject in subjects for place, node in enumerate(subject.body.walk())}
        self.subjects = list(subjects)
        self.ranked = ranked = with_index(ranked, self._is_the_content)
        self._sums: dict[CandidateList, float] = {}
        judged = (each for each in ranked if each.score >= _LEAST_JUDGED and not self._is_layout(each))
        self._lists = self._in_order(list(judged))
        if self._lists and not self._lists[0].cut and self._odds(self._lists[0]) >= 1:
            self._lists[0].leads = lead_items(self._lists[0].records)
        self._sole = sole_records(self.subjects)
        self._detail_odds = exp(weighed(self.detail_evidence(), DETAIL_WEIGHTS))

    @property
    def best_list(self) -> CandidateList | None:
        return self._lists[0] if self._lists else None

    def kind(self) -> Literal["list", "detail", "none"]:
        odds = self._odds(self._lists[0]) if self._lists else 0.0
        if self._detail_odds > max(1.0, odds * (_SUBJECT_LEAD if self.is_paged and len(self.subjects) == 1 else 1)):
            return "detail"
        if self.lists():
            return "list"
        # What differs between pages of one template is a record of some kind, however little it looks like one.
        return "detail" if self._share_a_template() else "none"

    def lists(self) -> list[CandidateList]:
        """The lists that may be the record, the likeliest first."""
        lists = [each for each in self._lists if self._odds(each) >= (_LEAST_ODDS if each.score >= LEAST_SCORE else 1)]
        if (
            self._sole
            and not (lists and self._odds(lists[0]) >= 1)
            and not notice_before(self._sole.records[0].element)
        ):
            return [self._sole, *lists]
        # The others are parts or wholes of the first, or lesser lists, and only stand in if it gives no fields.
        return lists if lists[:1] == self._lists[:1] else []

    def support(self, candidate: CandidateList | None) -> float:
        """The probability that this list, or with None the subject, is what the pages are there to show."""
        if candidate is None:
            return self._detail_odds / (1 + self._detail_odds + (self._odds(self._lists[0]) if self._lists else 0))
        if candidate is self._sole:
            return _SOLE_RECORD_SUPPORT
        return self._odds(candidate) / (1 + self._detail_odds + self._odds(candidate))

    def support_beside(self, candidate: CandidateList, chosen: CandidateList | None) -> float:
        """The support that another list would have if the chosen one weren't there. It is 0 if the two overlap."""
        if chosen is None:
            return self.support(candidate)
        if candidate.score < _LEAST_JUDGED or candidate.overlaps(chosen):
            return 0.0
        # The pages may be paginated for the chosen list's sake.
        evidence = self.list_evidence(candidate) | self._setting(candidate, chosen.nodes()) | {"paged": False}
        odds = exp(weighed(evidence, LIST_WEIGHTS))
        return odds / (1 + odds)

    def _is_the_content(self, candidate: CandidateList) -> bool:
        """Whether the list is a good part of what follows the pages' headings."""
        content = [node for subject in self.subjects for node in subject.texts[subject.start :]]
        inside = candidate.nodes()
        return amount([node for node in content if node in inside]) > _CONTENT * amount(content)

    def _is_layout(self, candidate: CandidateList) -> bool:
        """Whether the records are the pages' own boxes, of which the one with the heading holds nearly everything."""
        framed = [each for each in candidate.records if not self._subjects[each.page].frame.isdisjoint(each.children)]
        weight = sum(each.weight for each in framed)
        return len(framed) == len(self.subjects) and weight > _MAIN_COLUMN * candidate.weight

    def _in_order(self, lists: list[CandidateList]) -> list[CandidateList]:
        """The ranking's order, unless a list that doesn't overlap the first one has far better odds."""
        rivals = [each for each in lists[1:] if not each.overlaps(lists[0])]
        if rivals and self._odds(rivals[0]) > max(1.0, exp(_OVERRULING) * self._odds(lists[0])):
            return [*rivals, *(each for each in lists if each not in rivals)]
        return lists

    def _odds(self, candidate: CandidateList) -> float:
        if candidate not in self._sums:
            self._sums[candidate] = weighed(self.list_evidence(candidate), LIST_WEIGHTS)
        return exp(self._sums[candidate])

    def list_evidence(self, candidate: CandidateList) -> dict[str, float]:
        subjects, ranking, records = (
            self._subjects.values(),
            candidate.evidence,
            spread(candidate.records, _RECORDS_READ),
        )
        lengths = Counter(record.page for record in candidate.records).values()
        asides = [self._subjects[record.page].aside_around(_first_node(record)) for record in records]
        notice = min(notice_before(first.element) for first in self._starts(candidate).values())
        is_unlinked = ranking["own link"] < 0.5
        return self._setting(candidate) | {
            "rank": min(candidate.score, 13.0) - 9,
            "own link": ranking["own link"],
            "fills the page": ranking["fills the page"],
            "paged": self.is_paged * min(1.0, max(0.3, (candidate.score - LEAST_SCORE - 0.5) / 2)),
            "other records on each page": len(lengths) > 1 and ranking["same on every page"] < 0.5,
            "same short length": len(lengths) > 1 and min(lengths) == max(lengths) <= _STRIP_LENGTH,
            "not on every page": len(lengths) < len(subjects),
            "suggestions": asides.count("suggestions") / len(asides),
            "responses": asides.count("responses") / len(asides) * (not self.is_paged),
            "boilerplate": max(asides.count("boilerplate") / len(asides), ranking["boilerplate"]),
            "hidden": ranking["hidden"],
            "no results": notice >= Notice.PLAIN,
            "in place of results": notice == Notice.WITH_OFFER,
            "plain": is_unlinked and fmean(any(map(str.isdigit, record.text)) for record in records) < 0.7,
            "paragraphs": is_unlinked * fmean(map(_is_paragraph, records)),
            "linked words": fmean(map(_is_in_a_sentence, records)),
            "different labels": _have_different_labels(records),
            "labelled rows": (ranking["slots"] < log(CARD_SLOTS)) * fmean(map(_opens_with_label, records)),
            "front page": all(map(is_front_page, subjects)),
            "site page": fmean(map(is_site_page, subjects)),
        }

    def _setting(self, candidate: CandidateList, ignored: Container[Node] = ()) -> dict[str, float]:
        """How the list compares with the rest of its pages."""
        inside, starts = candidate.nodes(), self._starts(candidate)
        listed = amount([node for node in inside if node.tag == TEXT]) / len(self._subjects)
        rests, distances, sections = [], [], []
        for body, subject in self._subjects.items():
            start = self._places[starts[body]] if body in starts else len(self._places)
            texts = [node for node in subject.texts if node not in ignored]
            before = [node for node in texts if self._places[node] < start]
            after = [node for node in texts[len(before) :] if node in self._own and node not in inside]
            rests.append(amount([node for node in before if node in self._own]) + _AFTER_THE_LIST * amount(after))
            distances.append(sum(node.weight for node in before[subject.start :]))
            sections.append(len({node.element.closest("h2, h3, h4") for node in before[subject.start + 1 :]} - {None}))
        return {
            "one of several sections": log1p(median_low(sections)),
            "outweighs the subject": listed / (listed + median_low(rests) + 1),
            "far from the heading": log1p(median_low(distances) / 30),
        }

    def _starts(self, candidate: CandidateList) -> dict[Node, Node]:
        """The list's first node on each page that has it."""
        nodes = sorted(map(_first_node, candidate.records), key=self._places.__getitem__, reverse=True)
        return {node.page: node for node in nodes}

    def detail_evidence(self) -> dict[str, float]:
        # An item's page describes the item first and lists other things afterwards.
        is_linked = self._lists and _are_cards(self._lists[0])
        starts = self._starts(self._lists[0]) if is_linked else {}
        inside = self._lists[0].nodes() if is_linked else set()
        signs = []
        for body, subject in self._subjects.items():
            start = self._places[starts[body]] if body in starts else 0
            end = start if subject.heading and self._places[subject.heading] < start else len(self._places)
            texts = [node for node in subject.texts if self._places[node] < end and node not in inside]
            signs.append(item_signs(subject, texts, self._own))
        evidence = {name: fmean(each[name] for each in signs) for name in signs[0]}
        headings = {subject.heading and subject.heading.text for subject in self._subjects.values()}
        is_one_template = self._share_a_template()
        return evidence | {
            "one template": is_one_template and len(headings) > 1,
            "own text on each": is_one_template * evidence["own text on each"],
            "labelled facts on each": is_one_template * evidence["labelled facts"],
            "several templates": len(signs) > 1 and not is_one_template,
            "sole record": self._sole is not None,
        }

    def _share_a_template(self) -> bool:
        pairs = list(combinations(islice(self._subjects, 8), 2))
        return bool(pairs) and median(likeness(a.features, b.features) for a, b in pairs) >= _SAME_TEMPLATE


def _are_cards(candidate: CandidateList) -> bool:
    """Whether the records lead to pages of their own, and show more of them than a name."""
    is_rich = candidate.evidence["own link"] >= 0.5 and candidate.evidence["slots"] > log(CARD_SLOTS)
    return is_rich and not _have_different_labels(spread(candidate.records, _RECORDS_READ))


def _first_node(record: Node) -> Node:
    """The record's node in the page's tree. For a record that spans siblings, that is the first of them."""
    return record.children[0] if record.children and record.children[0].parent is not record else record


def _is_paragraph(record: Node) -> bool:
    nodes = [record] if _first_node(record) is record else record.children
    return any(node.tag == "p" and node.size > _PROSE for node in nodes)


def _is_in_a_sentence(record: Node) -> bool:
    first = _first_node(record)
    around = first.parent.children if first.parent and first.parent.tag == "p" else []
    return sum(node.size for node in around if node.tag == TEXT) > _PROSE


def _have_different_labels(records: list[Node]) -> bool:
    firsts = (record.first_text() for record in records)
    labels = {first.text for first in firsts if first.ends_with_colon and not first.element.closest("a")}
    return 2 * sum(not any(map(str.isdigit, label)) for label in labels) > len(records)


def _opens_with_label(record: Node) -> bool:
    first = record.first_text()
    return first.ends_with_colon or first.element.closest("dt, th") is not None
