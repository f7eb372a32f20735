"""A field: the slots that feed one key of an item, and how their text becomes a typed value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

#: Sets a field's keys in an item, given the raw value of its slot.
Filler = Callable[[Any, dict[str, Any]], None]
FieldType = Literal["text", "url", "money", "number", "date", "boolean", "list", "group"]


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
    #: What parts a list's items, or several facts, within one text.
    separator: str = ""
    #: Of several facts, the field takes the one with this unit or word in it, or else the one in this place.
    piece: str | int | None = None
    #: The key whose value this field is not to repeat: without a reduction, a regular price is no old price.
    unlike: str = ""
    #: The decimal separator, for numbers such as 1.250 that don't show it themselves.
    decimal: str = "."
    #: The words that stand beside the values and say what they are: "rooms". For a flag, the class that sets it.
    caption: str = ""
    #: Other words that the samples showed beside their numbers.
    words: tuple[str, ...] = ()
    #: Whether the field has a NAME_unit.
    units: bool = False
    #: Whether the amounts stand in brackets. Among others that don't, one in brackets may be negative.
    bracketed: bool = False
    #: The currency of amounts that name none, or only a symbol that several currencies share.
    currency: str = ""
    #: Whether the currency goes into NAME_currency, because it differs from that of the record's price.
    own_currency: bool = False
    #: "dmy", "mdy" or "ymd", for dates such as 01/02/03 that don't show it themselves.
    order: str = ""
    #: For each month, its names in the column's language, parted by "|". English is always known.
    months: tuple[str, ...] = ()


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
        if self.type in ("money", "number", "date") or (self.type == "boolean" and not self.format.caption):
            outputs[f"{self.name}_text"] = "text"
        return outputs
