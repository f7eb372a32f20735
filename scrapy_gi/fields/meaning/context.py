"""The columns of a record together, for the decisions that weigh one against the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scrapy_gi.fields.column import Sample
from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.values.locale import leaves


@dataclass
class Context:
    candidates: list[Candidate]
    sample: Sample
    _rows: dict[int, set[str]] = field(default_factory=dict)

    def holder(self, role: str) -> Candidate | None:
        return next((candidate for candidate in self.candidates if candidate.name == role), None)

    @cached_property
    def links(self) -> dict[int | None, Candidate]:
        found = (c for c in self.candidates if c.kind == "link")
        return {column.slot: link for link in found for column in (*link.columns, *link.copies)}

    def link_of(self, candidate: Candidate | None) -> Candidate | None:
        columns = (*candidate.columns, *candidate.copies) if candidate else ()
        return next((self.links[column.link] for column in columns if column.link in self.links), None)

    @cached_property
    def texts(self) -> dict[Candidate | None, Candidate]:
        """For each link, the first field whose text it is on."""
        pairs = ((self.link_of(each), each) for each in reversed(self.candidates) if each.kind == "text")
        return {link: text for link, text in pairs if link}

    @cached_property
    def earliness(self) -> dict[Candidate, float]:
        """1 for the first column of its kind and type, falling off for later ones."""
        before: Counter[tuple[str, str]] = Counter()
        earliness = {}
        for each in self.candidates:
            earliness[each] = 1 / (1 + before[each.kind, each.type])
            before[each.kind, each.type] += each.fill > 0.5 and not each.constant
        return earliness

    @cached_property
    def described(self) -> dict[str, tuple[str, ...]]:
        """Each value in the pages' JSON-LD, with the keys that lead to it."""
        found = ((str(value), path) for path, value in leaves(self.sample.linked_data))
        return {value: path for value, path in found if not path[-1].startswith("@") and len(value) > 2}

    @cached_property
    def largest_amount(self) -> float:
        return max((each.median for each in self.candidates if each.type == "money" and each.fill > 0.5), default=0)

    @cached_property
    def pieces(self) -> Counter[Candidate | None]:
        """How many facts were taken from each line."""
        return Counter(each.line for each in self.candidates)

    @cached_property
    def heads(self) -> list[dict[str, str]]:
        """The <title> and og: properties of the first records' pages, if each record has a page to itself."""
        urls = self.sample.page_urls[:5] if self.sample.kind == "detail" else []
        return [self.sample.metadata.get(url, {}) for url in urls]

    def texts_in(self, row: int) -> set[str]:
        if row not in self._rows:
            self._rows[row] = {each.values[row] for each in self.candidates if each.kind == "text"}
        return self._rows[row]

    def replace(self, old: Sequence[Candidate], new: Candidate) -> None:
        self.earliness[new] = self.earliness[old[0]]
        self.candidates = [new if each is old[0] else each for each in self.candidates if each not in old[1:]]
        for outdated in ("links", "texts"):
            vars(self).pop(outdated, None)
