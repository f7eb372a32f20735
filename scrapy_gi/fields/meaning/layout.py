"""A record's candidates together: every way of reading its columns, and how they stand to each other."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Format
from scrapy_gi.fields.meaning.candidate import HEADINGS, Candidate, as_text, candidates_of, wholes_of
from scrapy_gi.fields.meaning.copies import unions, with_alternatives_joined, without_copies
from scrapy_gi.fields.meaning.lexicon import telling_words
from scrapy_gi.fields.meaning.nesting import without_misreadings
from scrapy_gi.fields.meaning.sieve import sifted
from scrapy_gi.fields.values.locale import leaves
from scrapy_gi.fields.values.pieces import first_link, pieces_of
from scrapy_gi.wordlists import terms, words

_DOCUMENT = re.compile(r"\.(pdf|docx?|xlsx?|csv|zip|mp3|epub)$|/(pdf)/", re.IGNORECASE)


class Layout:
    def __init__(self, columns: Sequence[Column], sample: Sample, site: Format) -> None:
        self.sample = sample
        self.setting = "data" if columns and columns[0].tags[:1] == ("data",) else sample.kind
        self._rows: dict[int, list[tuple[Candidate, str]]] = {}
        #: One candidate for each column, before any is left out.
        self.columns = candidates_of(columns, site, sample.kind == "detail")
        plain = without_misreadings(list(sifted(self.columns, sample.kind == "detail")), self.columns)
        plain = with_alternatives_joined(without_copies(plain))
        self.by_slot: dict[int | None, Candidate] = {slot: each for each in plain for slot in each.slots}
        self._relink(plain)
        self.candidates = _with_facts(plain, sample.strategy)
        if not any(each.kind == "link" for each in plain):
            self.candidates += [first_link(each) for each in plain if each.kind == "links"][:1]
        self.unions = list(unions(plain))
        self.candidates += self.unions

    def _relink(self, candidates: list[Candidate]) -> None:
        """Points each part to the nearest of its wholes that is left, which may have been merged with a copy."""
        above = {each: [self.by_slot.get(whole.column.slot) for whole in wholes_of(each)] for each in candidates}
        for each in candidates:
            each.whole = None
        for each, wholes in above.items():
            each.whole = next((whole for whole in wholes if whole and each not in (whole, *wholes_of(whole))), None)

    @cached_property
    def parts(self) -> dict[Candidate | None, list[Candidate]]:
        parts: dict[Candidate | None, list[Candidate]] = {}
        for each in self.candidates:
            if not each.members and not each.line:
                parts.setdefault(each.whole, []).append(each)
        return parts

    @cached_property
    def facts(self) -> Counter[Candidate | None]:
        """How many facts were taken from each line."""
        return Counter(each.line for each in self.candidates)

    def link_of(self, candidate: Candidate) -> Candidate | None:
        """The link that a text or picture is in."""
        links = (self.by_slot.get(column.link) for column in (*candidate.columns, *candidate.copies))
        return next((link for link in links if link and link is not candidate), None)

    @cached_property
    def link_texts(self) -> dict[Candidate | None, Candidate]:
        """For each link, the most varied text that is on it."""
        texts = sorted(
            (each for each in self.columns if each.kind == "text"),
            key=lambda each: len(each.distinct) * min(each.length, 20),
        )
        return {self.by_slot.get(each.column.link): each for each in texts if each.column.link in self.by_slot}

    @cached_property
    def main_link(self) -> Candidate | None:
        """The link that most records have their own of, and have most often."""

        def merit(link: Candidate) -> float:
            text = self.link_texts.get(link)
            wording = min(text.length, 40) * text.variety / 80 if text else 0
            return len(link.distinct) * (1 + wording + 0.1 * min(3, len(link.copies)) - 0.6 * is_action_link(link))

        return max(
            (each for each in self.candidates if each.form == "link" and not each.members), key=merit, default=None
        )

    @cached_property
    def lead(self) -> Candidate | None:
        """The text that looks most like a heading. Other columns are placed by it."""

        def prominence(text: Candidate) -> float:
            level = min((int(tag[1]) for tag in text.column.tags[:4] if tag in HEADINGS), default=9)
            is_linked = self.main_link is not None and self.link_of(text) is self.main_link
            return text.fill * text.variety * (1 + is_linked + (9 - level) / 4) * min(text.length, 12)

        texts = (
            each for each in self.candidates if each.type == "text" == each.kind and not (each.unseen or each.line)
        )
        return max(texts, key=prominence, default=None)

    @cached_property
    def order(self) -> dict[Candidate, int]:
        """For each candidate, how many well-filled ones of its form come before it."""
        before: Counter[str] = Counter()
        order: dict[Candidate, int] = {}
        for each in self.candidates:
            order[each] = order[each.members[0]] if each.members else before[each.form]
            before[each.form] += each.fill > 0.5 and not (
                each.constant or each.unseen or each in self.parts or bool(each.line)
            )
        return order

    @cached_property
    def shown(self) -> list[Candidate]:
        """The visible texts that are not made of other candidates."""
        texts = (each for each in self.candidates if each.kind in ("text", "list") and not each.unseen)
        return [each for each in texts if each not in self.parts and not each.members and not self.facts[each]]

    def texts_with(self, row: int, text: str) -> list[Candidate]:
        """The visible columns that hold the text in this record."""
        if row not in self._rows:
            self._rows[row] = [(each, as_text(each.values[row])) for each in self.shown if each.values[row]]
        return [each for each, value in self._rows[row] if text in value]

    @cached_property
    def class_words(self) -> Counter[str]:
        """How many of the visible texts have each word in their own classes."""
        own = (
            {word for name in each.column.names[0] for word in telling_words(name)}
            for each in self.shown
            if each.column.names
        )
        return Counter(word for found in own for word in found)

    @cached_property
    def amounts(self) -> list[Candidate]:
        """The first few columns of money."""
        return [each for each in self.shown if each.type == "money" and each.numbers][:8]

    def ratios(self, candidate: Candidate) -> Iterator[tuple[Candidate, list[float]]]:
        """The other amounts that a price or a bare number stands beside, each with its ratios to them."""
        is_amount = candidate.type == "money" or not (candidate.caption or candidate.unit or candidate.label)
        for other in self.amounts if is_amount and candidate.numbers else ():
            ratios = [ours / theirs for row, ours in candidate.numbers.items() if (theirs := other.numbers.get(row))]
            if ratios and other not in (candidate, *candidate.members) and other.unit == candidate.unit:
                yield other, ratios

    @cached_property
    def described(self) -> dict[str, str]:
        """Each value in the pages' JSON-LD, with its key."""
        found = ((str(value), path) for path, value in leaves(self.sample.linked_data) if path[-1][:1] != "@")
        return {
            value: path[0] if path[-1] in ("name", "value") and path[0] not in ("", "item", "@graph") else path[-1]
            for value, path in found
            if len(value) > 2
        }

    @cached_property
    def heads(self) -> list[dict[str, str]]:
        """The <title> and og: properties of the first records' pages, if each record has a page to itself."""
        urls = self.sample.page_urls[:5] if self.sample.kind == "detail" else []
        return [self.sample.metadata.get(url, {}) for url in urls]


def _with_facts(candidates: list[Candidate], strategy: str) -> list[Candidate]:
    """The candidates, each followed by the facts in its text that no other candidate has already."""
    known = {_signature(each) for each in candidates}
    parts = Counter(each.whole for each in candidates if not each.constant)
    facts: dict[Candidate, list[Candidate]] = {each: [] for each in candidates}
    for line in sorted(candidates, key=lambda each: -len(wholes_of(each))):
        # Markup that parts a text is a better guide than its punctuation.
        for fact in pieces_of(line, strategy) if parts[line] < 2 else ():
            if (signature := _signature(fact)) not in known:
                known.add(signature)
                fact.whole = line.whole
                facts[line].append(fact)
    return [each for line in candidates for each in (line, *facts[line])]


def _signature(candidate: Candidate) -> object:
    return candidate.rows, tuple(map(str, candidate.numbers.values() or candidate.some))


def leads_to_documents(link: Candidate) -> str:
    """The type of the files that the link leads to, or ""."""
    found = (_DOCUMENT.search(url.partition("?")[0]) for url in link.some)
    return next(((match[1] or match[2]).lower() for match in found if match), "")


def is_action_link(link: Candidate) -> bool:
    """Whether the link does something, such as adding to a basket, rather than showing something."""
    return all(not terms("action links").isdisjoint(words(url.split("/", 3)[-1])) for url in link.some[:2])
