"""From the model's probabilities to decisions: which readings of the columns are kept, and under what names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scrapy_gi.fields.meaning import random_field
from scrapy_gi.fields.meaning.candidate import Candidate, wholes_of
from scrapy_gi.fields.meaning.features import is_for_machines
from scrapy_gi.fields.meaning.layout import Layout, leads_to_documents
from scrapy_gi.fields.meaning.names import is_body, label_name, neutral_name, unused
from scrapy_gi.fields.meaning.vocabulary import BROADER, FIRST, OTHER
from scrapy_gi.wordlists import mentions

#: A column takes a name from the vocabulary if that is this likely to be true of it.
SURE = 0.7
#: Less is enough for a standard field, or for a name that a label, key or class states.
LIKELY = 0.4
#: From this probability, the record's other fields may settle a column's meaning.
POSSIBLE = 0.25
_STATED = ("its label is", "its label ends in", "its key is", "its class is")
#: Any other column is kept if it is this likely to be wanted: under the page's label, or under another name.
WANTED_LABELLED, WANTED_NAMELESS = 0.25, 0.45
#: What is added to that probability for a column that plainly holds data.
LEEWAY = 0.25
#: On a detail page, a column needs this much relevance to the subject to get it.
RELEVANT = 0.8


@dataclass(eq=False)
class Verdict:
    candidate: Candidate
    observation: random_field.Observation
    scores: dict[str, float]
    #: The probability of each outcome. What is missing from 1 is that of junk or a copy.
    chances: dict[str, float]
    #: False if a whole, a part or a union has the same text and was preferred.
    is_preferred: bool = False
    #: Empty for a column that is left out.
    name: str = ""
    confidence: float = 0.0
    evidence: tuple[str, ...] = ()

    @property
    def wanted(self) -> float:
        return sum(self.chances.values())

    def take(self, meaning: str, confidence: float) -> None:
        self.name, self.confidence = meaning, confidence
        self.evidence = tuple(random_field.reasons(self.observation, meaning, random_field.fitted_weights()))


def judge(layout: Layout) -> list[Verdict]:
    """A verdict on each of the layout's candidates."""
    observations = random_field.observe(layout)
    scores = [random_field.scores_of(each, random_field.fitted_weights()) for each in observations]
    chances = random_field.probabilities(scores, [each.whole for each in observations])
    verdicts = list(map(Verdict, layout.candidates, observations, scores, chances))
    preferred = _preferred(verdicts)
    if len(preferred) < len(verdicts):
        # With one reading of each text left, its probabilities are no longer shared with the other readings.
        chances = random_field.probabilities([each.scores for each in preferred], [None] * len(preferred))
    for each, its_chances in zip(preferred, chances, strict=True):
        each.is_preferred, each.chances = True, its_chances
    _name_by_meaning(preferred)
    _name_by_page(preferred, layout)
    return verdicts


def _preferred(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Of candidates that read the same text, those that are likeliest to be wanted."""
    unions = [each for each in verdicts if each.candidate.members]

    def merit(verdict: Verdict) -> float:
        joined = (union.wanted for union in unions if verdict.candidate in union.candidate.members)
        return verdict.wanted * (1 - max(joined, default=0))

    read: set[Candidate] = set()
    split: set[Candidate] = set()
    chosen = set()
    for each in sorted(verdicts, key=merit, reverse=True):
        own = each.candidate.members or (each.candidate,)
        wholes = [whole for member in own for whole in wholes_of(member)]
        if read.isdisjoint((*own, *wholes)) and split.isdisjoint(own):
            read.update(own)
            split.update(wholes)
            chosen.add(each)
    return [each for each in verdicts if each in chosen]


def _name_by_meaning(verdicts: Sequence[Verdict]) -> None:
    offers = [(each, name, chance) for each in verdicts for name, chance in _sure_meanings(each)]
    taken = {OTHER}
    for each, name, chance in sorted(offers, key=lambda offer: -offer[0].chances[offer[1]]):
        if name not in taken and not each.name:
            each.take(name, chance)
            taken.add(name)
    # A record with no title has no subtitle, and one with no price no old price.
    for each in verdicts:
        first = {"subtitle": "title", "old_price": "price"}.get(each.name, OTHER)
        if first not in taken and each.chances.get(first, 0) >= POSSIBLE:
            each.take(first, each.chances[first] + each.confidence)


def _sure_meanings(verdict: Verdict) -> Iterator[tuple[str, float]]:
    """The names that the column may take, each with the probability that it is true."""
    for name, chance in verdict.chances.items():
        clues = verdict.observation.outcomes[name]
        chance += sum(verdict.chances.get(narrower, 0) for narrower in BROADER.get(name, ()))
        is_likely = name in FIRST or not clues.keys().isdisjoint(_STATED)
        # "In stock" is kept however dull it looks, since it may turn to "Out of stock" on any later page.
        is_stock = name == "availability" and "most values are usual ones, as" in clues and not verdict.candidate.unseen
        if is_stock or chance >= (LIKELY if is_likely else SURE):
            yield name, chance


def _name_by_page(verdicts: Sequence[Verdict], layout: Layout) -> None:
    taken = {each.name for each in verdicts}
    for each in verdicts:
        candidate = each.candidate
        if each.name or (wanted := each.wanted + _leeway(candidate, layout)) < WANTED_LABELLED:
            continue
        name, reason = label_name(candidate, layout)
        is_stated = reason.startswith(("its label", "its caption"))
        if wanted >= WANTED_NAMELESS or is_stated:
            each.name = unused(name or neutral_name(candidate, layout), taken)
            each.confidence = each.wanted if name else 0
            each.evidence = (reason or "nothing on the page tells what it is",)
            taken.add(each.name)


def _leeway(candidate: Candidate, layout: Layout) -> float:
    """Losing data is worse than keeping a column too many, so the plainest kinds of data need less evidence."""
    if candidate.kind == "class":
        return candidate.type == "boolean"
    if layout.setting == "detail":
        is_plain = candidate.fill > 0.5 and not (candidate.unseen or candidate.line)
        if is_plain and candidate.column.itemprop and is_body(candidate):
            return 1
        return LEEWAY * (is_plain and candidate.column.relevance >= RELEVANT and not candidate.constant)
    if candidate.constant:
        return LEEWAY * 2 * (len(layout.candidates) == 1)
    if candidate.is_data:
        is_outermost = len(candidate.column.names) == 1 or candidate.column.inherited
        return is_outermost and candidate.type != "url" and not is_for_machines(candidate)
    if candidate.form == "link":
        text = layout.link_texts.get(candidate)
        is_offered = leads_to_documents(candidate) or (text and mentions(text.first[:60], "wanted links"))
        return 2 * LEEWAY * bool(is_offered and candidate.fill > 0.5)
    return _leeway_for_text(candidate, layout) if candidate.kind in ("text", "list", "group") else 0


def _leeway_for_text(text: Candidate, layout: Layout) -> float:
    if text.unseen:
        return 0
    if text.label and "td" in text.column.tags[:3] and not text.whole:
        return 1  # a table's column
    if text.fill <= 0.5:
        return 0
    is_rich = text.form in ("money", "date") or text.unit or text.caption or len(layout.shown) < 3
    return 1 if text.form == "group" else LEEWAY * (1 + bool(is_rich))
