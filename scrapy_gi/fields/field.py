"""A field: the slots that feed one key of an item, and how their text becomes a typed value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

#: Sets a field's keys in an item, given the raw value of its slot.
Filler = Callable[[Any, dict[str, Any]], None]
FieldType = Literal["text", "url", "money", "number", "date", "boolean", "list", "group"]


@dataclass(frozen=True)
class LinePart:
    """One place in a line of facts."""

    #: What the facts in this place have in common, such as "chapters:" or "# size". It is "" for free text.
    symbol: str = ""
    #: Texts that the sample had only in this place. They show which place is empty when a line is short.
    values: tuple[str, ...] = ()
    #: Whether free text in this place may look like a labelled fact or a count: "Star Trek: Voyager", "Area 51".
    mixed: bool = False
    #: Whether the sample showed that this free text can be left out.
    optional: bool = False


@dataclass(frozen=True)
class Line:
    """The parts of a text such as "Rated: K - English - Chapters: 1" in their order, and the marks between them."""

    separators: tuple[str, ...]
    parts: tuple[LinePart, ...]


@dataclass(frozen=True)
class Format:
    """How a column writes its values. It is settled once, from all of them."""

    #: The type it was settled for. A field of another type settles a new format from its samples.
    type: str = ""
    #: The page's language and the site's country, as far as they are known: "de", "CH".
    language: str = ""
    region: str = ""
    #: A label before or after each value, which is left out.
    prefix: str = ""
    suffix: str = ""
    #: What separates a list's items within one text.
    separator: str = ""
    #: Whether the slot gives a list, although the field is not one. Its items are then joined by `separator`.
    joined: bool = False
    #: The grammar of a line of facts, of which the field takes one part.
    line: Line | None = None
    #: The index of that part, or of the item that the field takes from a list. Older wrappers have no `line`, and
    #: take the fact between two `separator`s that has this index, or this word in it.
    piece: str | int | None = None
    #: The key whose value this field is not to repeat: without a reduction, a regular price or a 0 is no old price.
    unlike: str = ""
    #: The decimal separator, for numbers such as 1.250 that don't show it themselves. With "", both marks group.
    decimal: str = "."
    #: Whether the sample's prices had two decimals at most, so that 1.250 on a later page is in doubt.
    cents: bool = False
    #: Whether a program wrote the numbers, as in JSON, so that no locale applies to them.
    machine: bool = False
    #: The words that stand beside the values and say what they are: "rooms". For a flag, the class that sets it.
    caption: str = ""
    #: Other words that the samples showed beside their numbers.
    words: tuple[str, ...] = ()
    #: Whether the field has a NAME_unit.
    units: bool = False
    #: Whether the field has a NAME_max, for the upper end of a range.
    ranges: bool = False
    #: Whether the amounts stand in brackets. Among others that don't, one in brackets may be negative.
    bracketed: bool = False
    #: The currency of amounts that name none, or only a symbol that several currencies share.
    currency: str = ""
    #: Whether that currency is from the pages' structured data, so that each page is asked for its own.
    stated_currency: bool = False
    #: Whether the currency goes into NAME_currency, because it differs from that of the record's price.
    own_currency: bool = False
    #: "dmy", "mdy" or "ymd", for dates such as 01/02/03 on a page that doesn't show their order.
    order: str = ""
    #: Whether that order is only the usual one of the locale, because no date in the sample showed it.
    order_assumed: bool = False
    #: The languages of the dates' words, besides English and the page's own.
    languages: tuple[str, ...] = ()
    #: Older wrappers have the names of each month in place of `languages`, joined by "|".
    months: tuple[str, ...] = ()
    #: Whether the sample had dates that depend on when the page was read: "3 days ago", "29 Aug".
    relative: bool = False


@dataclass(frozen=True)
class Field:
    name: str
    type: FieldType
    #: The first of these slots that has a value is used.
    slots: tuple[int, ...]
    format: Format = Format()
    #: The share of the sample records that have a value.
    fill: float = 1.0
    #: A few values, as the page has them.
    samples: tuple[str, ...] = ()
    #: The fields of a group's sub-records. A list with one part takes that part from each sub-record.
    parts: tuple[Field, ...] = ()
    #: The probability that the name is true of the values. A name that the user gave has 1.
    confidence: float = 1.0
    #: Short reasons for the name, the strongest first.
    evidence: tuple[str, ...] = ()
    #: The likeliest meanings in the vocabulary, with their probabilities, whatever name the field got.
    meanings: tuple[tuple[str, float], ...] = ()
    #: What the page calls the value: its header, label, key, itemprop or class words, the most telling first.
    labels: tuple[str, ...] = ()

    @property
    def currency_key(self) -> str:
        return f"{self.name}_currency" if self.format.own_currency else "currency"

    @property
    def outputs(self) -> dict[str, str]:
        """The item keys that the field may set, with their types."""
        outputs: dict[str, str] = {self.name: self.type}
        if self.type == "money":
            outputs[self.currency_key] = "text"
        if self.type in ("money", "number") and (self.format.units or self.format.type != self.type):
            outputs[f"{self.name}_unit"] = "text"
        if self.type in ("money", "number", "date") and self.format.ranges:
            outputs[f"{self.name}_max"] = self.type
        if self.type in ("money", "number", "date") or (self.type == "boolean" and not self.format.caption):
            outputs[f"{self.name}_text"] = "text"
        return outputs
