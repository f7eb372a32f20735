"""Compiling the record's grammar to a plan. Nothing else goes in: no page, and no sample."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import log2

from scrapy_gi.extraction.plan import Places, Plan, Slot, Step
from scrapy_gi.template.structure.productions import Production, RecordGrammar, SlotValue, Terminal

#: Membership is judged by the few most varied of the values that most records have, which keeps it cheap.
_MOST_WITNESSES = 6
_USUAL = 0.7
#: A later record may be sparser than the sample's: it has each value with this share of the grammar's probability.
_KEPT = 2 / 3
#: The probability that an advert or a notice happens to fill a slot.
_STRAY = 0.05
#: By how many bits a match must be likelier as a record than as something else.
_MARGIN = 1.0


@dataclass(frozen=True)
class Position:
    """Where an element is: some steps from the record, and then the first match of `css`."""

    steps: tuple[Step, ...] = ()
    css: str = ""

    @property
    def path(self) -> tuple[Step, ...]:
        return (*self.steps, Step(self.css)) if self.css else self.steps

    def selector(self, terminal: Terminal) -> str:
        return (self.css or ":scope") + terminal.joint + terminal.css if terminal.joint else terminal.css

    def advance(self, terminal: Terminal, places: Places = ()) -> Position:
        """The position of an element that this terminal finds from here."""
        css = self.selector(terminal)
        if not css:
            return self
        if terminal.follows is not None:
            return Position((*self.path, Step(css)))
        if terminal.key or terminal.index is not None:
            step = Step(css, terminal.index or 0, places, terminal.key, terminal.keys, terminal.other)
            return Position((*self.steps, step))
        return Position(() if terminal.is_unique else self.steps, css)


def plan_of(grammar: RecordGrammar) -> Plan:
    values = values_of(grammar.record)
    evidence, needed = _membership(values)
    return Plan(
        **grammar.start_members(),
        slots=tuple(value.slot for value in values),
        evidence=evidence,
        needed=needed,
        shapes={value.slot.id: value.shapes for value in values if value.shapes},
        boilerplate=grammar.boilerplate,
    )


def values_of(record: Production) -> list[SlotValue]:
    """The values of a record or of a list's member, with their whole paths and their probabilities in it."""
    own = [value for value in record.values if not value.members]
    return sorted([*own, *_values_below(record, Position(), 1.0)], key=lambda value: value.slot.id)


def _values_below(parent: Production, position: Position, probability: float) -> Iterator[SlotValue]:
    for child in parent.children:
        here, chance = _position(child, parent, position), probability * child.probability
        if child.repeat:
            members = {value.slot.id: value.slot for value in values_of(child)}
            for value in (value for value in child.values if value.members):
                slot = replace(value.slot, path=here.path, parts=tuple(members[id] for id in value.members))
                yield replace(value, slot=slot, probability=chance * value.probability)
        else:
            for value in child.values:
                yield replace(
                    value, slot=_placed(value.slot, child, parent, here), probability=chance * value.probability
                )
            yield from _values_below(child, here, chance)


def _position(child: Production, parent: Production, position: Position) -> Position:
    if child.terminal.follows is not None:
        position = _position(parent.children[child.terminal.follows], parent, position)
    return position.advance(child.terminal, _places(child, parent))


def _places(child: Production, parent: Production) -> Places:
    return tuple((parent.children[number].probability, parent.children[number].shapes) for number in child.terminal.row)


def _placed(slot: Slot, production: Production, parent: Production, position: Position) -> Slot:
    places = _places(production, parent) if slot.reader == "run" else ()
    return replace(slot, path=position.path, places=places)


def _membership(values: list[SlotValue]) -> tuple[dict[int, float], float]:
    """The log-likelihood ratio of a record to anything else, as the bits that each value adds and the bits needed."""
    usual = [value for value in values if value.variety and value.probability >= _USUAL]
    usual.sort(key=lambda value: -value.probability * (2 + value.variety))
    evidence, needed = {}, _MARGIN
    for value in usual[:_MOST_WITNESSES]:
        present = log2(_KEPT * value.probability / _STRAY)
        absent = log2((1 - _KEPT * value.probability) / (1 - _STRAY))
        evidence[value.slot.id] = round(present - absent, 2)
        needed -= absent
    return dict(sorted(evidence.items())), round(needed, 2) if evidence else 0.0
