"""From the model's probabilities to decisions: which readings of the columns are kept, and under what names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scrapy_gi.fields.column import MAIN_TEXT, STATED_WHOLE
from scrapy_gi.fields.meaning import weights
from scrapy_gi.fields.meaning.candidate import QUANTITIES, Candidate, wholes_of
from scrapy_gi.fields.meaning.clues import NAMING
from scrapy_gi.fields.meaning.keeping import POSSIBLE, worth_keeping
from scrapy_gi.fields.meaning.layout import Layout
from scrapy_gi.fields.meaning.lexicon import suggestions
from scrapy_gi.fields.meaning.names import is_body, label_name, neutral_name, unused
from scrapy_gi.fields.meaning.observation import Observation, observe
from scrapy_gi.fields.meaning.random_field import probabilities
from scrapy_gi.fields.meaning.vocabulary import FIRST, OTHER

#: A column takes a name from the vocabulary if that is this likely to be true of it.
SURE = 0.65
#: Less is enough for a name that a label, caption, key or class states, and still less for a standard field.
STATED, STANDARD = 0.6, 0.45
#: A label is a true name already, so it takes more to replace it.
OVERRULING = 0.85
#: The share of its probability of being wanted that a column needs for the very name that the page gives it.
CALLED_SO = 0.5
#: People mostly ask for what a site has, which makes a meaning likelier by these log odds.
ASKED = 2.0
#: A meaning that a record has only beside another, with the probability from which it is taken for that other.
_FIRST_OF = {
    **dict.fromkeys(("subtitle", "description", "category"), ("title", POSSIBLE)),
    "old_price": ("price", POSSIBLE),
    "updated": ("date", 0.02),
}
_STATING = {f"{source} {how}" for source in NAMING for how in ("is", "ends in")}


@dataclass(eq=False)
class Verdict:
    candidate: Candidate
    observation: Observation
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
        self.evidence = tuple(weights.fitted().reasons(self.observation, meaning))


def judge(layout: Layout, asked: Sequence[str] = ()) -> list[Verdict]:
    """A verdict on each of the layout's candidates. `asked` are the meanings that the user asks for."""
    observations = observe(layout, asked)
    scores = list(map(weights.fitted().scores, observations))
    for own in scores:
        own.update({name: own[name] + ASKED for name in asked if name in own})
    chances = probabilities(scores, [each.whole for each in observations])
    verdicts = list(map(Verdict, layout.candidates, observations, scores, chances))
    preferred = _preferred(verdicts)
    if len(preferred) < len(verdicts):
        # With one reading of each text left, its probabilities are no longer shared with the other readings.
        chances = probabilities([each.scores for each in preferred], [None] * len(preferred))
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
    for each, name, chance in sorted(offers, key=_precedence, reverse=True):
        if name not in taken and not each.name:
            each.take(name, chance)
            taken.add(name)
    # A record's only "Topic" or "Summary" is its title, its only price is no old one, and its only date is its date.
    for each in verdicts:
        first, least = _FIRST_OF.get(each.name, (OTHER, 1))
        if first not in taken and each.chances.get(first, 0) >= least:
            each.take(first, min(1.0, each.chances[first] + each.confidence))
            taken.add(first)


def _precedence(offer: tuple[Verdict, str, float]) -> float:
    """Of two true names, the one that the page itself uses is the better."""
    verdict, name, chance = offer
    if STATED_WHOLE in verdict.candidate.column.signs:
        return 2 + chance
    if name == "description" and MAIN_TEXT in verdict.candidate.column.signs:
        return 0.5 + chance  # A standfirst is a description too, but the main text is the one that is meant.
    return chance + 0.2 if "it has the very name" in verdict.observation.outcomes[name] else verdict.chances[name]


def _sure_meanings(verdict: Verdict) -> Iterator[tuple[str, float]]:
    """The names that the column may take, each with the probability that it is true."""
    for name, own in verdict.chances.items():
        is_given = _is_given(verdict, name)
        if is_given or own > POSSIBLE / 2:
            chance = weights.fitted().truth(name, verdict.chances)
            if is_given or chance >= _needed(verdict, name):
                yield name, chance


def _is_given(verdict: Verdict, name: str) -> bool:
    """Whether the column may take the name however unlikely the model finds it."""
    candidate = verdict.candidate
    if STATED_WHOLE in candidate.column.signs:
        return name in suggestions(candidate.column.itemprop)
    if name == "description":
        return MAIN_TEXT in candidate.column.signs and (is_body(candidate) or verdict.chances[name] > POSSIBLE / 2)
    if candidate.form == "contact" and len(candidate.distinct) > 1:
        return name == ("phone" if candidate.first.startswith("tel:") else "email")
    # "In stock" and "POA" are kept however dull they look, since they may change on any later page.
    is_usual = "most values are usual ones, as" in verdict.observation.outcomes[name]
    return name in ("availability", "price") and is_usual and not candidate.unseen


def _needed(verdict: Verdict, name: str) -> float:
    """How likely a name must be for the column to take it."""
    clues = verdict.observation.outcomes[name]
    # "State" names a region, but may well be a status.
    is_ambiguous = any("its label hints at" in each for each in verdict.observation.outcomes.values())
    is_very_name = "it has the very name" in clues
    is_its_class = is_very_name and ("its class is" in clues or "its class ends in" in clues)
    if is_its_class or ("its label is" in clues and (is_very_name or not is_ambiguous)):
        # Such a column is kept in any case, so only its other meanings count against the page's word.
        return max(POSSIBLE, CALLED_SO * verdict.wanted)
    if "its caption is" in clues or "its property is" in clues:
        return max(STANDARD - 0.1, STATED * verdict.wanted)
    if not _STATING.isdisjoint(clues):
        return STANDARD if name in FIRST else STATED
    if verdict.candidate.is_labelled and name not in FIRST:
        return OVERRULING
    return STANDARD if name in (*FIRST, "salary") else SURE


def _name_by_page(verdicts: Sequence[Verdict], layout: Layout) -> None:
    kept = worth_keeping(verdicts, layout)
    for each in set(verdicts).difference(kept):
        each.name = ""
    taken, candidates = {each.name for each in kept}, {each.candidate for each in kept}
    for each in (each for each in kept if not each.name):
        name, reason = label_name(each.candidate, layout)
        # A line that is kept has its facts already, so a text with no name adds nothing.
        if name or each.candidate.type in QUANTITIES or each.candidate.line not in candidates:
            each.name = unused(name or neutral_name(each.candidate, each.chances, layout), taken)
            each.confidence = each.wanted if name else 0
            each.evidence = (reason or "nothing on the page tells what it is",)
            taken.add(each.name)
