"""Which of the values found on some pages are facts about their subjects, and what their places say of them.

Only what is plainly something else is left out here. The model that names fields weighs the signs of the rest.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import exp, log, log1p
from statistics import fmean

from scrapy_gi.template.detail.fact import Fact
from scrapy_gi.template.detail.placement import Placed
from scrapy_gi.template.detail.stated_facts import microdata_of
from scrapy_gi.template.records.asides import linked_size
from scrapy_gi.template.records.signs import is_price
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import Node, width
from scrapy_gi.template.weighing import weighed
from scrapy_gi.wordlists import index, mentions, phrase, words

#: Of the long texts, the one with the highest sum of these weights times its evidence is the description or body.
BODY_WEIGHTS = {
    "length": 1.0,  # This is its logarithm.
    "share of pages": 3.0,  # So is this.
    "stated": 1.5,  # The description that the page gives to search engines is taken from it.
    "called so": 1.0,  # Microdata or its heading calls it the description.
    "named": 0.4,  # Its class calls it content.
    "other label": -1.0,  # It is under a heading such as "Delivery" or "About the author".
    "distance": -0.7,  # This is the logarithm of the number of facts between it and the title.
}
_LEAST_BODY = 100
#: No more facts of a page are placed than this, which bounds the time that learning takes.
_MOST_LABELLED, _MOST_UNLABELLED = 200, 90
#: A fact before the title counts as this many times as far from it.
_BEFORE_THE_TITLE = 3
#: How many facts from the title are beside it, near it and far from it.
_BESIDE, _NEAR, _FAR = 4, 15, 40
_SHORT = 60
_NAME = re.compile(r"[^\W\d]{4}")


def within_reach(facts: list[Fact]) -> list[Fact]:
    """One page's facts, less those that are too far from its title to be kept."""
    nearest = sorted(facts, key=_distances(facts).__getitem__)
    telling = [fact for fact in nearest if fact.form in ("prose", "images") or fact.node.element.attr("itemprop")]
    kept = {fact for fact in facts if fact.role}.union(
        telling[:_MOST_UNLABELLED],
        [fact for fact in nearest if fact.key][:_MOST_LABELLED],
        [fact for fact in nearest if not fact.key][:_MOST_UNLABELLED],
    )
    return [fact for fact in facts if fact in kept]


def _distances(facts: list[Fact]) -> dict[Fact, int]:
    title = next((number for number, fact in enumerate(facts) if fact.role == "name"), 0)
    return {fact: max(number - title, _BEFORE_THE_TITLE * (title - number)) for number, fact in enumerate(facts)}


class Selection:
    def __init__(self, subjects: Sequence[Subject], facts: Sequence[list[Fact]], placed: list[Placed]) -> None:
        self._subjects = subjects
        self._distances = {fact: distance for found in facts for fact, distance in _distances(found).items()}
        self._pages_with = Counter(text for subject in subjects for text in {node.text for node in subject.texts})
        beside = ([fact.text for fact in found if self._distances[fact] <= _BESIDE] for found in facts)
        self._names = [sorted(filter(_NAME.search, texts), key=len, reverse=True) for texts in beside]
        self._constant = set(filter(self._is_constant, placed))
        varying = [each for each in placed if len(each.facts) > 1 and each not in self._constant]
        #: The elements that hold labelled facts which differ between pages.
        self._tables = {fact.table for each in varying for fact in each.facts.values() if fact.key}
        self._rows = Counter(fact.table for found in facts for fact in found if fact.key)
        texts = (each for each in placed if each.first.form in ("text", "own", "prose", "next", "after"))
        self._holders = {node: each for each in texts for fact in each.facts.values() for node in fact.value}
        #: The description, or an article's body.
        self.body = max(filter(self._may_be_body, placed), key=self._merit_as_body, default=None)
        self._boxes = self._boxes_around(self.body)
        self.kept = [each for each in placed if each.first.role or each is self.body or not self._is_no_fact(each)]

    def signs(self, placed: Placed) -> tuple[str, ...]:
        """Plain statements about the fact's place, for the model that names fields."""
        first = placed.first
        signs = {
            "it is the page's main text": placed is self.body,
            "it is a further long text": first.form == "prose" and placed is not self.body,
            "it is found by its label": first.key is not None,
            "it is found by its position": placed.is_by_position,
            "it is one of several like elements": not first.key and first.is_one_of_many,
            "it is in a table of facts": self._is_in_table(placed),
            "it is outside the subject's box": not self._is_in_box(placed),
            "it is within another value": any(self._holders_of(placed)),
            "it is a part of the title": first.whole is not None and first.whole.role == "name",
            "it ends a breadcrumb trail": first.form == "last link",
            "it is all links": _is_links(first),
            **{f"facts from the title over {step}": self._distance(placed) > step for step in (_BESIDE, _NEAR, _FAR)},
        }
        return tuple(sign for sign, holds in signs.items() if holds)

    def relevance(self, placed: Placed) -> float:
        """A rough probability that the fact is wanted."""
        if placed.first.role or placed is self.body:
            return 1.0
        log_odds = 2.8 + 2 * bool(placed.first.key) - log1p(self._distance(placed)) - 1.8 * placed.is_by_position
        log_odds -= 2.6 * (1 - len(placed.facts) / len(self._subjects)) + 1.5 * (placed in self._constant)
        return round(1 / (1 + exp(-log_odds)), 2)

    def _is_no_fact(self, placed: Placed) -> bool:
        if microdata_of(placed.first.value[0]) or placed.first.form == "images":
            return False
        reasons = (
            self._is_template,
            self._is_section_title,
            self._is_piece_of_another,
            self._is_member,
            self._is_stray,
        )
        return _is_signpost(placed.first) or any(reason(placed) for reason in reasons)

    def _is_template(self, placed: Placed) -> bool:
        """Whether all pages say the same. A few pages may also happen to share a brand or a stock status."""
        first = placed.first
        if placed not in self._constant:
            return (
                first.form == "list"
                and self._is_mostly_shared(first)
                and not self._is_in_box(placed)
                and _is_links(first)
            )
        if first.form == "link" or len(first.text) > _SHORT or first.value[0].element.closest('a[href*="#"]'):
            return True
        if first.key:
            return not (self._is_in_table(placed) or self._is_in_box(placed))
        is_fact = any(is_named(node, "fact marks") for node in (first.node, *list(first.node.ancestors())[:2]))
        is_fact = is_fact or mentions(first.text, "availability", "values")
        return not (self._distance(placed) <= _BESIDE or (is_fact and self._is_in_box(placed)))

    def _is_section_title(self, placed: Placed) -> bool:
        first = placed.first
        if first.key or first.form in ("list", "prose", "link", "attribute"):
            return False
        if any(fact.value[-1].ends_with_colon for fact in placed.facts.values()):
            return True
        if not first.node.first_text().element.closest("h2, h3, h4, h5, h6, th, caption") or _is_links(first):
            return False
        recurs = any(self._pages_with[fact.text] > 1 for fact in placed.facts.values())
        return (recurs or len(placed.facts) == 1) and self._distance(placed) > _BESIDE

    def _is_piece_of_another(self, placed: Placed) -> bool:
        """Whether it lies in a text that more pages have, so that only this page's author set it apart."""
        is_row = placed.first.node.tag in ("th", "dt", "td") and self._is_in_table(placed)
        is_commoner = (len(holder.facts) > len(placed.facts) for holder in self._holders_of(placed))
        return not placed.first.whole and not is_row and len(placed.facts) == 1 and any(is_commoner)

    def _is_member(self, placed: Placed) -> bool:
        """Whether it is just the second or third of some like entries, far from the title."""
        return placed.is_by_position and placed.first.is_one_of_many and self._distance(placed) > _NEAR

    def _is_stray(self, placed: Placed) -> bool:
        """Whether one page alone has it, and neither its place nor its markup ties it to the subject."""
        first = placed.first
        if len(placed.facts) > 1 or first.table in self._tables:
            return False
        is_named_fact = is_named(first.node, "fact marks") or is_price(first.node)
        is_near, is_in_box = self._distance(placed) <= _NEAR, self._is_in_box(placed)
        if len(self._subjects) == 1:
            is_labelled = bool(first.label) and (is_in_box or not _is_links(first))
            return not (is_near or is_named_fact or is_labelled or (is_in_box and self._distance(placed) <= _FAR))
        if first.key:
            return first.form == "link" or (_is_links(first) and not is_in_box)
        return not first.whole and (placed.is_by_position or not (is_named_fact or is_near or first.label))

    def _is_constant(self, placed: Placed) -> bool:
        """Whether the pages have the same words here, apart from a name beside the title, as in "About ACME"."""
        texts = {fact.text for fact in placed.facts.values()}
        if len(texts) > 1 and not placed.first.role and not placed.first.key:
            texts = {_without(self._names[page], fact.text) for page, fact in placed.facts.items()}
        return len(placed.facts) > 1 and len(texts) == 1

    def _is_mostly_shared(self, fact: Fact) -> bool:
        shared = sum(self._pages_with[member.text] == len(self._subjects) > 1 for member in fact.value)
        return shared > 0.75 * len(fact.value)

    def _distance(self, placed: Placed) -> int:
        return min(map(self._distances.__getitem__, placed.facts.values()))

    def _is_in_table(self, placed: Placed) -> bool:
        first = placed.first
        is_long = self._rows[first.table] > 2 and placed not in self._constant
        return first.key is not None and (first.table in self._tables or is_long)

    def _holders_of(self, placed: Placed) -> Iterator[Placed]:
        holders = map(self._holders.get, placed.first.node.ancestors())
        return (each for each in holders if each and each is not placed and not each.first.role)

    def _boxes_around(self, body: Placed | None) -> set[Node]:
        """On each page, the smallest element that holds both the title and the main text."""
        boxes = set()
        for page, subject in enumerate(self._subjects):
            fact = body.facts.get(page) if body else None
            around = (fact.node, *fact.node.ancestors()) if fact else ()
            boxes.add(next((node for node in around if node in subject.frame), subject.body))
        return boxes

    def _is_in_box(self, placed: Placed) -> bool:
        first = placed.first.node
        return self._distance(placed) <= _BESIDE or not self._boxes.isdisjoint((first, *first.ancestors()))

    def _may_be_body(self, placed: Placed) -> bool:
        first = placed.first
        is_text = first.form in ("text", "own", "prose", "next", "after") and not first.role and not _is_links(first)
        is_long = max(width(fact.text) for fact in placed.facts.values()) >= _LEAST_BODY
        return is_text and is_long and placed not in self._constant

    def _merit_as_body(self, placed: Placed) -> float:
        first = placed.first
        is_called = index("names").get(phrase(first.label)) == "description"
        is_stated = (_opens(self._subjects[page].summary, fact.text) for page, fact in placed.facts.items())
        evidence = {
            "length": log(fmean(width(fact.text) for fact in placed.facts.values())),
            "share of pages": log(len(placed.facts) / len(self._subjects)),
            "stated": fmean(is_stated),
            "called so": is_called or microdata_of(first.node) == "description",
            "named": is_named(first.node, "prose marks"),
            "other label": bool(first.label) and not is_called,
            "distance": log1p(self._distance(placed)),
        }
        return weighed(evidence, BODY_WEIGHTS)


def _is_signpost(fact: Fact) -> bool:
    """Whether it only leads to another part of the page, as tabs do. "12 reviews" also tells something."""
    links = (node.first_text().element.closest('a[href^="#"]:not([href="#"])') for node in fact.value)
    return not fact.key and fact.form in ("text", "list") and all(links) and not any(map(str.isdigit, fact.text))


def _without(names: list[str], text: str) -> str:
    """The text less the first of the names that is in it. A text that is only a name stays."""
    return next((text.replace(name, "") for name in names if name in text and len(text) > len(name) + 3), text)


def _is_links(fact: Fact) -> bool:
    is_in_link = fact.value[0].element.closest("a[href]") is not None
    return is_in_link or sum(map(linked_size, fact.value)) > 0.8 * sum(node.size for node in fact.value)


def _opens(summary: str, text: str) -> bool:
    """Whether a run of the summary's words is at the start of the text. A summary often opens with the title."""
    said, opening = words(summary[:300]), phrase(text[:400])
    return any(" ".join(said[at : at + 6]) in opening for at in range(0, len(said) - 5, 3))
