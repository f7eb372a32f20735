"""A record's candidates together: every way of reading its columns, and how they stand to each other."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Format
from scrapy_gi.fields.meaning.candidate import HEADINGS, Candidate, candidates_of, parts_by_whole, wholes_of
from scrapy_gi.fields.meaning.copies import unions, with_alternatives_joined, without_copies
from scrapy_gi.fields.meaning.lexicon import name_words, suggestions, telling_words
from scrapy_gi.fields.meaning.nesting import without_misreadings
from scrapy_gi.fields.meaning.sieve import sifted
from scrapy_gi.fields.values.locale import leaves
from scrapy_gi.fields.values.pieces import first_link, pieces_of
from scrapy_gi.wordlists import mentions, phrase, table, terms, words

_DOCUMENT = re.compile(r"\.(pdf|docx?|xlsx?|csv|zip|mp3|epub)$|/(pdf)/", re.IGNORECASE)
_OUTERMOST_TYPES = (("", "@type"), ("@graph", "@type"))


class Layout:
    def __init__(self, columns: Sequence[Column], sample: Sample, site: Format) -> None:
        self.sample = sample
        self.setting = "data" if columns and columns[0].tags[:1] == ("data",) else sample.kind
        #: One candidate for each column, before any is left out.
        self.columns = candidates_of(columns, site, sample.kind == "detail")
        plain = without_misreadings(list(sifted(self.columns, sample.kind == "detail")), self.columns)
        plain = with_alternatives_joined(without_copies(plain))
        self.by_slot: dict[int | None, Candidate] = {slot: each for each in plain for slot in each.slots}
        self._relink(plain)
        self.parts = parts_by_whole(plain)
        self.candidates = _with_facts(plain, sample.strategy)
        #: How many facts were taken from each line.
        self.facts = Counter(each.line for each in self.candidates)
        self.shown = [each for each in self.candidates if self._is_shown(each)]
        self.candidates += _first_links(plain)
        self.unions = list(unions(plain))
        self.candidates += self.unions

        self.amounts = [each for each in self.shown if each.type == "money" and each.numbers][:8]
        self.pictures = [each for each in plain if each.form in ("image", "images")][:12]
        self.forms = Counter(each.form for each in self.candidates)
        self.row_sets = Counter(each.rows for each in self.shown)
        self.labels = {phrase(column.label) for column in columns} - {""}
        self.longest = max((each.length for each in self.shown if each.fill > 0.3), default=0)
        #: The <title> and og: properties of the first records' pages, if each record has a page to itself.
        self.heads = [sample.metadata.get(url, {}) for url in sample.page_urls[:5] if sample.kind == "detail"]

    @property
    def _page_url(self) -> str:
        return self.sample.page_urls[0] if self.sample.page_urls else ""

    def _is_shown(self, candidate: Candidate) -> bool:
        """Whether it is a visible text that is not made of other candidates."""
        is_text = candidate.kind in ("text", "list") and not candidate.unseen
        return is_text and candidate not in self.parts and not self.facts[candidate]

    def _relink(self, candidates: list[Candidate]) -> None:
        """Points each part to the nearest of its wholes that is left, which may have been merged with a copy."""
        above = {each: [self.by_slot.get(whole.column.slot) for whole in wholes_of(each)] for each in candidates}
        for each in candidates:
            each.whole = None
        for each, wholes in above.items():
            each.whole = next((whole for whole in wholes if whole and each not in (whole, *wholes_of(whole))), None)

    def link_of(self, candidate: Candidate) -> Candidate | None:
        """The link that a text or picture is in."""
        links = (self.by_slot.get(column.link) for column in (*candidate.columns, *candidate.copies))
        return next((link for link in links if link and link is not candidate), None)

    def address_words(self, link: Candidate) -> list[str]:
        """The words that the addresses of a link or picture have in common, other than the site's own name."""
        shared = set.intersection(*(set(words(url[:100])) for url in link.some[:3]))
        return sorted(shared.difference(words("/".join(self._page_url.split("/")[:3]))))

    @cached_property
    def link_texts(self) -> dict[Candidate | None, Candidate]:
        """For each link, the most varied text that is on it."""
        texts = [each for each in self.columns if each.kind == "text"]
        texts.sort(key=lambda each: len(each.distinct) * min(each.length, 20))
        return {self.by_slot.get(each.column.link): each for each in texts if each.column.link in self.by_slot}

    @cached_property
    def main_link(self) -> Candidate | None:
        """The link that most records have their own of, and have most often."""

        def merit(link: Candidate) -> float:
            text = self.link_texts.get(link)
            wording = min(text.length, 40) * text.variety / 80 if text else 0
            return len(link.distinct) * (1 + wording + 0.1 * min(3, len(link.copies)) - 0.6 * is_action_link(link))

        links = (each for each in self.candidates if each.form == "link" and not each.members)
        return max(links, key=merit, default=None)

    @cached_property
    def lead(self) -> Candidate | None:
        """The text that looks most like a heading. Other columns are placed by it."""

        def prominence(text: Candidate) -> float:
            level = min((int(tag[1]) for tag in text.column.tags[:4] if tag in HEADINGS), default=9)
            is_linked = self.main_link is not None and self.link_of(text) is self.main_link
            return text.fill * text.variety * (1 + is_linked + (9 - level) / 4) * min(text.length, 12)

        texts = (each for each in self.candidates if each.type == "text" == each.kind and words(each.first))
        return max((each for each in texts if not (each.unseen or each.line)), key=prominence, default=None)

    @cached_property
    def start(self) -> Candidate | None:
        """In JSON, the start of a period whose end is there too. It is the record's date, whatever key says `date`."""
        outermost = (each for each in self.candidates if each.is_data and len(each.column.names) == 1)
        dates = {each.label: each for each in outermost if each.form == "date" and each.fill > 0.9}
        starts = (label for label in dates if "start" in label and label.replace("start", "end") in dates)
        return dates.get(min((label for label in starts if "date" in suggestions(label)), key=len, default=""))

    @cached_property
    def order(self) -> dict[Candidate, int]:
        """For each candidate, how many well-filled ones of its form come before it."""
        before: Counter[str] = Counter()
        order: dict[Candidate, int] = {}
        for each in self.candidates:
            order[each] = order[each.members[0]] if each.members else before[each.form]
            is_minor = each.constant or each.unseen or each.line or each in self.parts
            before[each.form] += each.fill > 0.5 and not is_minor
        return order

    @cached_property
    def bylines(self) -> dict[Candidate, int]:
        """The short texts around the heading, such as a firm and a town: 0 before it, and 1, 2 or 3 after it."""
        start = self.lead.column.slot if self.lead else 0
        texts = (each for each in self.shown if each.form == "text" and each.length < 50 and each.fill > 0.5)
        turns, turn = {}, 0
        for each in (each for each in texts if not (each.constant or each.line or each is self.lead)):
            turn += each.column.slot > start
            turns[each] = min(turn, 3)
        return turns

    @cached_property
    def trades(self) -> list[str]:
        """The kinds of record that the page's title, its addresses and the records' classes speak of."""
        url = self._page_url
        link = self.main_link.first.split("/", 3)[-1] if self.main_link and self.setting != "detail" else ""
        classes = {name for each in self.columns[:40] for names in each.column.names[-2:] for name in names[:4]}
        own = (word for name in classes for word in name_words(name) if word not in terms("any card"))
        head = self.sample.metadata.get(url, {})
        types = (str(value) for path, value in leaves(self.sample.linked_data) if path in _OUTERMOST_TYPES)
        stated = (word for name in {head.get("og:type", ""), *types} for word in name_words(name) if self.heads)
        text = " ".join([unquote(url), unquote(link), head.get("title", ""), *own, *sorted(stated)])
        return [trade for trade in table("trades") if mentions(text, trade, "trades")]

    def is_site_name(self, candidate: Candidate) -> bool:
        """Whether its first value is the site's own name, as the site states it or as its host has it."""
        host = self._page_url.split("/")[2] if "//" in self._page_url else ""
        stated = self.sample.metadata.get(self._page_url, {}).get("og:site_name", "")
        names = {"".join(words(name)) for name in (stated, host.removeprefix("www."), *host.split(".")[:-1])}
        own = "".join(words(candidate.first[:60].removeprefix(candidate.format.prefix)))
        return len(own) > 2 and not names.isdisjoint((own, own.removeprefix("the")))

    @cached_property
    def class_words(self) -> Counter[str]:
        """How many of the visible texts have each word in their own classes."""
        classes = (names for each in self.shown for names in each.column.names[:1])
        return Counter(word for names in classes for word in {word for name in names for word in telling_words(name)})

    def ratios(self, candidate: Candidate) -> Iterator[tuple[Candidate, list[float]]]:
        """The other amounts that a price or a bare number stands beside, each with its ratios to them."""
        is_amount = candidate.type == "money" or not (candidate.caption or candidate.unit or candidate.label)
        for other in self.amounts if is_amount and candidate.numbers else ():
            ratios = candidate.ratios_to(other)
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


def _first_links(candidates: list[Candidate]) -> list[Candidate]:
    """A record that has only a list of links may have its own as the first."""
    has_link = any(each.kind == "link" for each in candidates)
    return [] if has_link else [first_link(each) for each in candidates if each.kind == "links"][:1]


def _signature(candidate: Candidate) -> object:
    return candidate.rows, tuple(map(str, candidate.numbers.values() or candidate.some))


def leads_to_documents(link: Candidate) -> str:
    """The type of the files that the link leads to, or ""."""
    found = (_DOCUMENT.search(url.partition("?")[0]) for url in link.some)
    return next(((match[1] or match[2]).lower() for match in found if match), "")


def leads_elsewhere(link: Candidate) -> bool:
    return len({url.split("/")[2] for url in link.some if "//" in url}) > 1


def is_action_link(link: Candidate) -> bool:
    """Whether the link does something, such as adding to a basket, rather than showing something."""
    return all(not terms("action links").isdisjoint(words(url.split("/", 3)[-1])) for url in link.some[:2])


def is_for_an_action(link: Candidate) -> bool:
    """Whether both the link's key and its address say that it does something, such as reporting the record."""
    return all(not terms("action links").isdisjoint(words(text)) for text in (link.label, link.first))
