"""The grammar lowered to what an extractor needs: where records start, and the way from a record to each value."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

#: The tag of the element that is put around a record which spans siblings.
UNIT = "gi-record"

Key = Literal["label", "unit", "caption", "icon"]
Reader = Literal[
    "text",  # the element's text
    "own",  # its runs of text, without its children's; if it has none, the text of the child `name`
    "run",  # one of those runs, by `index`; `constants` are their shapes, as in a step
    "labelled",  # the run that starts with the label `name`
    "after",  # the run that follows the element
    "link",
    "image",
    "background",
    "attribute",  # the attribute `name`
    "classes",  # the class names other than `constants`
    "data",  # the value at the dotted path `name` of a JSON-LD script
    "selector",  # the first value of the user's selector `name`
    "matches",  # all its values
    "rule",  # what the domain rule `name`, in JSON, finds in the text, outside the CSS `constants`
    "list",  # for each match of the last step, the one part's value
    "group",  # for each match of the last step, its parts' values
]


@dataclass(frozen=True)
class Step:
    """To the `index`th match of `css` below an element. `+` leads to the next element, and `..` to the parent."""

    css: str
    index: int = 0
    #: If the sample always had the same number of matches, the shapes of text that each of them had.
    shapes: tuple[str, ...] = ()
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


@dataclass(frozen=True)
class Unit:
    """How far a record reaches among the siblings of its anchor."""

    before: int  # siblings before the anchor, a text counting as one
    longest: int  # the most elements that the last record takes after its anchor
    members: str  # CSS for what those may be


@dataclass(frozen=True)
class Plan:
    anchor: str = ""  # CSS for each record, or for one element of each unit; "" in a wrapper that learned nothing
    unit: Unit | None = None
    slots: tuple[Slot, ...] = ()
    #: A match is a record if at least `needed` of the `core` slots have a value; adverts and notices don't.
    core: tuple[int, ...] = ()
    needed: int = 0
    #: Where the anchor names no container, the records' usual place. A page with nothing there has no records,
    #: though it may show suggestions that look the same.
    witness: str = ""
    #: Texts in the sample's records that no field takes, so that new ones can be noticed.
    boilerplate: tuple[str, ...] = ()
    #: A user's CSS or XPath. Anchors count only inside its matches or, with `scope_is_anchor`, if they are one.
    scope: str = ""
    scope_is_anchor: bool = False
