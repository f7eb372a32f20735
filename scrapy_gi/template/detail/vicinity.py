"""Where each fact stands: how far from the title, in what table, and within which other value."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from scrapy_gi.template.detail.fact import TEXTS, Fact
from scrapy_gi.template.detail.placement import Placed
from scrapy_gi.template.records.subject import Subject

#: So many facts from the title are beside it, near it and far from it.
BESIDE, NEAR, FAR = 4, 15, 40
#: A fact before the title counts as this many times as far from it.
_BEFORE_THE_TITLE = 3
#: No more facts of a page are placed than this, which bounds the time that learning takes.
_MOST_LABELLED, _MOST_UNLABELLED = 200, 90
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


class Vicinity:
    def __init__(self, subjects: Sequence[Subject], facts: Sequence[list[Fact]], placed: list[Placed]) -> None:
        self.subjects = subjects
        self._distances = {fact: distance for found in facts for fact, distance in _distances(found).items()}
        self._places = {fact: place for found in facts for place, fact in enumerate(found)}
        self._names = list(map(self._names_among, facts))
        self.constant = set(filter(self._is_constant, placed))
        varying = [each for each in placed if each.first.key and len(each.facts) > 1 and each not in self.constant]
        #: The elements that hold labelled facts which differ between pages.
        self.tables = {fact.table for each in varying for fact in each.facts.values()}
        self._rows = Counter(fact.table for found in facts for fact in found if fact.key)
        texts = (each for each in placed if each.first.form in TEXTS and not each.first.role)
        self._holders = {node: each for each in texts for fact in each.facts.values() for node in fact.value}

    def distance(self, placed: Placed) -> int:
        return min(map(self._distances.__getitem__, placed.facts.values()))

    def facts_after(self, placed: Placed, other: Placed | None) -> int | None:
        """How many facts after the other it comes, on the first page that has both. It is negative if it is before."""
        pairs = ((fact, other.facts[page]) for page, fact in placed.facts.items() if other and page in other.facts)
        return next((self._places[fact] - self._places[theirs] for fact, theirs in pairs), None)

    def is_in_table(self, placed: Placed) -> bool:
        table = placed.first.table
        is_long = self._rows[table] > 2 and placed not in self.constant
        return placed.first.key is not None and (table in self.tables or is_long)

    def holders_of(self, placed: Placed) -> Iterator[Placed]:
        """The texts that the fact lies in."""
        return (each for each in map(self._holders.get, placed.first.node.ancestors()) if each and each is not placed)

    def _names_among(self, facts: list[Fact]) -> list[str]:
        """The title and the words beside it, the longest first."""
        beside = (fact.text for fact in facts if self._distances[fact] <= BESIDE)
        return sorted(filter(_NAME.search, beside), key=len, reverse=True)

    def _is_constant(self, placed: Placed) -> bool:
        """Whether the pages have the same words here, apart from one of their names, as in "About ACME"."""
        texts = {fact.text for fact in placed.facts.values()}
        if len(texts) > 1 and not placed.first.role and not placed.first.key:
            texts = {_without(self._names[page], fact.text) for page, fact in placed.facts.items()}
        return len(placed.facts) > 1 and len(texts) == 1


def _without(names: list[str], text: str) -> str:
    """The text less the first of the names that is in it. A text that is only a name stays."""
    return next((text.replace(name, "") for name in names if name in text and len(text) > len(name) + 3), text)
