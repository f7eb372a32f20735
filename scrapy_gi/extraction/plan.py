"""What an extractor needs of the record's grammar: where records start, and the way from a record to each value."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, Literal

from scrapy_gi.extraction.likelihood import Shapes

#: The tag of the element that is put around a record which spans siblings.
UNIT = "gi-record"

#: A row of siblings that no class tells apart: the probability and the value shapes of each place in it.
Places = tuple[tuple[float, Shapes], ...]
Key = Literal["label", "numbered", "unit", "caption", "icon"]
Reader = Literal[
    "text",  # the element's text
    "own",  # its runs of text, without its children's; if it has none, the text of the child `name`
    "prose",  # the text of the first of the CSS `constants`, or else its own, without the matches of the second
    "run",  # one of those runs, by `index`, among the `places` if there are any
    "labelled",  # the run that starts with the label `name`
    "after",  # the run that follows the element
    "link",
    "click",  # the address that its `onclick` goes to
    "image",
    "background",
    "attribute",  # the attribute `name`
    "classes",  # the class names other than `constants`
    "data",  # the value at the dotted path `name` of a JSON-LD script
    "state",  # the same, of the object in the page's scripts that has the element's text
    "selector",  # the first value of the user's selector `name`
    "matches",  # all its values
    "rule",  # what the domain rule `name`, in JSON, finds in the text, outside the CSS `constants`
    "list",  # for each match of the last step, the one part's value
    "group",  # for each match of the last step, its parts' values
]


@dataclass(frozen=True)
class Step:
    """To the `index`th match of `css` below an element.

    `+` leads to the next element, `..` to the parent, and `cell-below` from a table's header to its value.
    """

    css: str
    index: int = 0
    #: If there are any, the matches are parsed as a row, and `index` is the number of a place.
    places: Places = ()
    #: Where siblings are told apart by their wording: how it is read, and which wordings are meant.
    key: Key | None = None
    keys: tuple[str, ...] = ()
    #: Take the match that has none of those wordings.
    other: bool = False


@dataclass(frozen=True)
class Slot:
    id: int
    path: tuple[Step, ...]
    reader: Reader
    name: str = ""
    index: int = 0
    #: The tags that a run of text goes on through.
    through: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    parts: tuple[Slot, ...] = ()
    #: The path starts at the last element before the record that matches this, instead of at the record.
    heading: str = ""
    places: Places = ()


@dataclass(frozen=True)
class Unit:
    """How far a record reaches among the siblings of its anchor."""

    before: int  # siblings before the anchor, a text counting as one
    longest: int  # the most elements that the last record takes after its anchor
    members: str  # CSS for what those may be


@dataclass(frozen=True)
class Start:
    """Where a page's records start."""

    anchor: str = ""  # CSS for each record, or for one element of each unit; "" in a wrapper that learned nothing
    unit: Unit | None = None
    _: KW_ONLY
    #: Where the anchor names no container, the records' usual place. A page with nothing there has no records,
    #: though it may show suggestions that look the same.
    witness: str = ""
    #: A user's CSS or XPath. Anchors count only inside its matches or, with `scope_is_anchor`, if they are one.
    scope: str = ""
    scope_is_anchor: bool = False

    def start_members(self) -> dict[str, Any]:
        return {member.name: getattr(self, member.name) for member in fields(Start)}


@dataclass(frozen=True)
class Plan(Start):
    slots: tuple[Slot, ...] = ()
    #: The bits of evidence that a value in each of some slots gives for a record, against an advert or a notice.
    evidence: dict[int, float] = field(default_factory=dict)
    #: The bits that a match of the anchor needs to be a record.
    needed: float = 0.0
    #: The value shapes of the slots that hold text.
    shapes: dict[int, Shapes] = field(default_factory=dict)
    #: Texts in the sample's records that no slot takes, so that new ones can be noticed.
    boilerplate: tuple[str, ...] = ()

    def is_record(self, filled: Container[int]) -> bool:
        """Whether a match of the anchor is a record, given the slots that it fills."""
        return sum(bits for id, bits in self.evidence.items() if id in filled) >= self.needed
