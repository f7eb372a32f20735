"""Reading a reduced price, whether or not the sample showed one.

A sale brings markup that the grammar may never have seen, and the price's slot then holds the old price, both prices
or nothing. So a record that shows more than one amount is searched for an old price beside a lower one.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from turbohtml import Element, Text

from scrapy_gi.documents.text import wording
from scrapy_gi.extraction.generate import Locator, slot_locator
from scrapy_gi.extraction.plan import Plan
from scrapy_gi.extraction.shown_amounts import SYMBOL, ShownAmount, amount_pattern, amounts_in, labels_a_sale, sale_mark
from scrapy_gi.fields import Field
from scrapy_gi.fields.field import Filler
from scrapy_gi.fields.values.fillers import page_filler
from scrapy_gi.fields.values.page_context import PageContext
from scrapy_gi.wordlists import index

_TOKEN = re.compile(rf"{SYMBOL}|[^\W\d]+")
#: In a large record, such as a whole page, amounts count only within this many characters of the price.
_REACH = 600
_LONGEST_GAP = 12
_USUAL = 0.25
_NO_WORDS = re.compile(r"[\d\s.,]+")
_STRUCK = "del, s, strike, [style*=line-through], [class*=old], [class*=was], [class*=line-through]"


class _Price(NamedTuple):
    value: Decimal
    shown: ShownAmount


class Sales:
    """Corrects the price field of items, and gives them their old price."""

    def __init__(self, plan: Plan, price: Field, fields: Sequence[Field]) -> None:
        self._plan, self._price = plan, price
        self.old_key = old_key = _old_key(price, fields)
        self._is_old_money = all(field.type == "money" for field in fields if old_key in field.outputs)
        # A field that only a few records have may itself be a sale price that got no name.
        usual = {field.name for field in fields if field.type == "money" and field.fill >= _USUAL}
        self._other_keys = usual - {price.name, old_key}
        self._keys = [key for key in price.outputs if key != "currency"]
        self._text_key = f"{price.name}_text"
        self._sign = _sign_of(price.samples)
        self._pattern = amount_pattern(self._sign)
        self._usual_words = wording(" ".join(price.samples))
        self._filler = page_filler(price)

    @classmethod
    def of(cls, plan: Plan, fields: Sequence[Field]) -> "Sales | None":
        """For the field named price or, as fields can be renamed, else for the first money field."""
        money = [field for field in fields if field.type == "money" and not field.parts and field.format.piece is None]
        current = [field for field in money if not field.format.unlike and not field.name.startswith("old_")]
        price = min(current, key=lambda field: field.name != "price", default=None)
        return cls(plan, price, fields) if price else None

    def correct(self, items: Mapping[Element, dict[str, Any]], context: PageContext) -> list[Element]:
        """Returns the records whose items it has changed."""
        suspects = [record for record, item in items.items() if self._is_suspect(record, item)]
        if not suspects:
            return []
        changed = []
        for record, *elements in zip(suspects, *(locate(suspects) for locate in self._locators), strict=True):
            holders = [element for element in elements if type(element) is Element]
            scope = _scope(record, holders, is_read=self._read(items[record]) is not None)
            shown = list(amounts_in(scope, self._pattern, needs_sign=bool(self._sign)))
            if shown and self._filler:
                fill = self._filler(context, [each.text for each in shown])
                if prices := self._reduction(items[record], shown, fill, is_split=_is_split(holders, shown)):
                    self._set(items[record], prices, fill)
                    changed.append(record)
        return changed

    @cached_property
    def _locators(self) -> list[Locator]:
        return [slot_locator(self._plan, slot) for slot in self._plan.slots if slot.id in self._price.slots]

    def _read(self, item: dict[str, Any]) -> Decimal | None:
        """The price that the slot gave, unless its text has a further number that isn't the end of a range."""
        written = item.get(self._text_key)
        is_plain = not written or f"{self._price.name}_max" in item or len(self._pattern.findall(written)) < 2
        return item.get(self._price.name) if is_plain else None

    def _is_suspect(self, record: Element, item: dict[str, Any]) -> bool:
        """Whether the record may show a sale that hasn't been read. This runs for every record, so it is kept cheap."""
        sign, price = self._sign, self._read(item)
        if price is not None and isinstance(old := item.get(self.old_key), Decimal) and price < old:
            return False
        if not sign:
            return any(sale_mark(each, record) for each in record.select(_STRUCK))
        *before_signs, _ = record.text.split(sign)
        if len(before_signs) < 2:
            return price is None and bool(before_signs)
        # A price with several slots may have read only the first of two amounts that stand side by side.
        may_be_split = len(self._price.slots) > 1 and any(map(_NO_WORDS.fullmatch, before_signs[1:]))
        return price is None or may_be_split or any(map(labels_a_sale, before_signs)) or _has_marks(record, sign)

    def _reduction(
        self, item: dict[str, Any], shown: list[ShownAmount], fill: Filler, *, is_split: bool
    ) -> list[_Price]:
        """The new price and then the old one, as far as the record shows them."""
        read = self._read(item)
        prices = [_Price(value, each) for each in shown if (value := self._value(each, fill))]
        # An amount that another field holds is something else, unless the price that was read is plainly not the price.
        is_stale = is_split or any(each.value == read and each.shown.role == "old" for each in prices)
        taken = set() if is_stale else {item.get(key) for key in self._other_keys} - {read}
        prices = [each for each in prices if each.shown.role == "old" or each.value not in taken]
        if self._price.name not in item and [each.shown.role for each in prices] == ["new"]:
            return prices
        pairs = [pair for pair in pairwise(prices) if read in (None, pair[0].value, pair[1].value)]
        scores = {pair: _evidence(pair[0], pair[1], read) + is_split for pair in pairs}
        best = max(scores, key=scores.__getitem__, default=None)
        return sorted(best) if best and scores[best] > 0 else []

    def _set(self, item: dict[str, Any], prices: list[_Price], fill: Filler) -> None:
        new, *old = prices
        if new.value != self._read(item):
            for key in self._keys:
                if not key.endswith("_unit"):
                    item.pop(key, None)
            # The words beside the amount may be its unit, as in "£900/month".
            fill(whole := f"{new.shown.text} {new.shown.label}".strip(), scratch := dict[str, Any]())
            is_exact = scratch.get(self._price.name) == new.value and self._text_key not in scratch
            fill(whole if is_exact else new.shown.text, item)
        if old and self._is_old_money:
            item[self.old_key] = old[0].value
        for key in ("record_id", "page_url"):  # These stay the last keys.
            item[key] = item.pop(key)

    def _value(self, shown: ShownAmount, fill: Filler) -> Decimal | None:
        """None for an amount whose class or label says that it is no price of the item."""
        is_marked = shown.role and not shown.label.startswith("/")  # A rate, such as "/kg", is another amount.
        if shown.role == "other" or not (is_marked or wording(shown.label) in self._usual_words):
            return None
        fill(shown.text, scratch := dict[str, Any]())
        value = scratch.get(self._price.name)
        return value if isinstance(value, Decimal) and value > 0 else None


def _has_marks(record: Element, sign: str) -> bool:
    """Whether the markup of the record's amounts sets one of them apart as an old, a new or a regular price."""
    signed = [node for node in record.descendants if type(node) is Text and sign in node.data]
    texts = {node.data.strip() for node in signed}
    if len(signed) > 1 and len(texts) == 1 and texts != {sign}:
        return False  # These are copies of one amount.
    marks = [sale_mark(node.parent, record) for node in signed]
    return "old" in marks or 1 in (marks.count("new"), marks.count("regular"))


def _evidence(first: _Price, second: _Price, read: Decimal | None) -> int:
    """How surely two neighbours are a new and an old price: 0 if nothing says so, and less if something denies it."""
    new, old = sorted((first, second))
    if new.value == old.value or new.shown.role == "old" or old.shown.role == "new":
        return -1
    if old.shown.role == "old":
        return 2 + (new.shown.role == "new") + (new.value == read)
    is_near = second.shown.gap in second.shown.label or len(second.shown.gap) <= _LONGEST_GAP
    return int(is_near and (new.shown.role == "new" or (old.shown.role, new.shown.role) == ("regular", "")))


def _is_split(holders: list[Element], shown: list[ShownAmount]) -> bool:
    """Whether the price's own element now holds just two amounts, with not even the dash of a range between them."""
    pairs = {"".join((first.text + second.text).split()) for first, second in pairwise(shown)}
    return any("".join(holder.text.split()) in pairs and holder.select_one("*") for holder in holders)


def _old_key(price: Field, fields: Sequence[Field]) -> str:
    """The name of the field that holds the old price, or the key that it gets if the sample had none."""
    known = (field.name for field in fields if field.format.unlike == price.name or field.name == "old_price")
    return next(known, f"old_{price.name}")


def _sign_of(samples: Sequence[str]) -> str:
    """How the samples write their currency, or "" if they don't."""
    tokens = Counter(token for sample in samples for token in _TOKEN.findall(sample))
    currencies = index("currencies")
    return next((token for token, _ in tokens.most_common() if token in currencies or token.lower() in currencies), "")


def _scope(record: Element, holders: list[Element], *, is_read: bool) -> Element:
    """The record or, if it is large, its part around the price. An unread price is looked for around the heading."""
    if len(record.text) <= _REACH:
        return record
    shown = (each for each in holders if each.tag not in ("meta", "script") and record in each.ancestors)
    heading = record.select_one("h1")
    scope = (next(shown, heading) if is_read else heading or next(shown, None)) or record
    while (
        scope is not record and type(parent := scope.parent) is Element and len(" ".join(parent.text.split())) <= _REACH
    ):
        scope = parent
    return scope
