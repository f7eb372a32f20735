"""The record's template as a stochastic grammar. A wrapper saves it as plain data, and compiles its plan from it.

Each element of the template is a nonterminal, whose production is the element's tags around its children. A child may
be optional or repeated. Its terminal says how it is recognised in a page, and its values what is read from it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal

from scrapy_gi.extraction.likelihood import Shapes
from scrapy_gi.extraction.plan import Key, Slot, Start


@dataclass(frozen=True)
class Terminal:
    """What an element must look like to be a nonterminal's. With no members set, it is the parent's own element."""

    css: str = ""
    #: The CSS combinator between the parent and `css`. With none, `css` is looked for below the nearest ancestor
    #: that has an index or a key, or else in the whole record.
    joint: Literal["", " ", " > "] = ""
    #: Which of several matches it is.
    index: int | None = None
    #: The numbers of the siblings that `css` matches too. They are parsed as a row, in which this has the `index`.
    row: tuple[int, ...] = ()
    #: The number of the sibling from which it is reached. The `css` is then "+" for the next element, or empty.
    follows: int | None = None
    #: The wording that tells it from its siblings, as in a `Step`.
    key: Key | None = None
    keys: tuple[str, ...] = ()
    other: bool = False
    #: `css` is looked for in the whole record, whatever the ancestors are.
    is_unique: bool = False


@dataclass(frozen=True)
class SlotValue:
    """Something that is read from a nonterminal's element, or from the record if the slot has a path of its own."""

    slot: Slot
    #: That there is a value, given that there is the element.
    probability: float = 1.0
    #: The share of the values that are distinct. It is 0 for a value that doesn't count towards being a record.
    variety: float = 0.0
    shapes: Shapes = ()
    #: For a list, the ids of the values that it takes from each member.
    members: tuple[int, ...] = ()


@dataclass(frozen=True)
class Production:
    #: The element's alternative tags, with their probabilities.
    tags: tuple[tuple[str, float], ...] = ()
    terminal: Terminal = Terminal()
    #: That it is there, given that its parent is: `U -> e | ...`.
    probability: float = 1.0
    #: It comes and goes with the sibling before it, as in `U -> e | img br`.
    is_joined: bool = False
    #: For a repeated element, the probability of `T T` in `T -> T T | ...`.
    repeat: float = 0.0
    #: For an element in a row, the shapes of its text.
    shapes: Shapes = ()
    values: tuple[SlotValue, ...] = ()
    children: tuple[Production, ...] = ()
    #: Alternatives in which the children, given by their numbers, stand in another order.
    orders: tuple[tuple[tuple[int, ...], float], ...] = ()

    def walk(self) -> Iterator[Production]:
        stack = [self]
        while stack:
            yield (production := stack.pop())
            stack += production.children[::-1]

    def with_values(self, change: Callable[[SlotValue], SlotValue | None]) -> Production:
        """The same productions, with each value changed or, for None, left out."""
        values = tuple(filter(None, map(change, self.values)))
        return replace(self, values=values, children=tuple(child.with_values(change) for child in self.children))


@dataclass(frozen=True)
class RecordGrammar(Start):
    record: Production = Production()
    #: The tokens of a page before and after its records, with "..." for what is passed over.
    around: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    #: Texts in the sample's records that no value takes.
    boilerplate: tuple[str, ...] = ()
    #: The rules that a file of format 1 listed beside its plan. They are only shown.
    listed_rules: dict[str, Any] = field(default_factory=dict)

    def with_slot(self, slot: Slot) -> tuple[RecordGrammar, Slot]:
        """The grammar with one more value of the record, and that value's slot with the new ids that it was given."""
        slots = (value.slot for production in self.record.walk() for value in production.values)
        ids = count(1 + max((each.id for outer in slots for each in (outer, *outer.parts)), default=0))
        slot = replace(slot, id=next(ids), parts=tuple(replace(part, id=next(ids)) for part in slot.parts))
        return replace(self, record=replace(self.record, values=(*self.record.values, SlotValue(slot)))), slot
