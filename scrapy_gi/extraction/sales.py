"""Reading a reduced price, whether or not the sample showed one.

A sale brings markup that the grammar may never have seen, and the price's slot then holds the old price, both prices
or nothing. So a record that shows more than one amount is searched for an old price beside a lower one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from turbohtml import Element

from scrapy_gi.documents.text import wording
from scrapy_gi.extraction.amounts import SYMBOL, ShownAmount, amount_pattern, amounts_in
from scrapy_gi.extraction.generate import Locator, slot_locator
from scrapy_gi.extraction.plan import Plan
from scrapy_gi.fields import Field
from scrapy_gi.fields.field import Filler
from scrapy_gi.fields.values.fillers import page_filler
from scrapy_gi.fields.values.page_context import PageContext
from scrapy_gi.wordlists import index

_TOKEN = re.compile(rf"{SYMBOL}|[^\W\d]+")
#: In a large record, such as a whole page, amounts count only within this many characters of the price.
_REACH = 600


class _Price(NamedTuple):
    value: Decimal
    shown: ShownAmount


class Sales:
    """Corrects the price field of items, and gives them their old price."""

    def __init__(self, plan: Plan, price: Field, fields: Sequence[Field]) -> None:
        self._plan, self._price = plan, price
        self.old_key = old_key = _old_key(price, fields)
        self._is_old_money = all(field.type == "money" for field in fields if old_key in field.outputs)
        self._other_keys = [f.name for f in fields if f.type == "money" and f.name not in (price.name, old_key)]
        self._keys = [key for key in price.outputs if key != "currency"]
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

    def correct(self, items: Mapping[Element, dict[str, Any]], context: PageContext) -> None:
        name, sign = self._price.name, self._sign
        suspects = [
            record
            for record, item in items.items()
            if (name not in item or not sign or record.text.count(sign) != 1 or record.select_one("del, s, strike"))
            and not self._is_settled(item)
        ]
        for record, element in zip(suspects, self._locator(suspects) if suspects else (), strict=True):
            shown = list(amounts_in(_scope(record, element), self._pattern, needs_sign=bool(sign)))
            if len(shown) > 1 and self._filler:
                self._correct(items[record], shown, self._filler(context, [each.text for each in shown]))

    @cached_property
    def _locator(self) -> Locator:
        return slot_locator(self._plan, next(slot for slot in self._plan.slots if slot.id == self._price.slots[0]))

    def _is_settled(self, item: dict[str, Any]) -> bool:
        """Whether the grammar knows this kind of sale, and has read both prices."""
        price, old = item.get(self._price.name), item.get(self.old_key)
        return isinstance(price, Decimal) and isinstance(old, Decimal) and price < old

    def _correct(self, item: dict[str, Any], shown: list[ShownAmount], fill: Filler) -> None:
        name = self._price.name
        read = None if f"{name}_text" in item else item.get(name)
        prices = list(self._prices(shown, fill, {item.get(key) for key in self._other_keys} - {read}))
        pairs = [sorted(pair, key=lambda each: each.value) for pair in pairwise(prices)]
        scored = [
            (self._evidence(new, old, read, len(prices)), new, old) for new, old in pairs if new.value < old.value
        ]
        score, new, old = max(scored, key=lambda each: each[0], default=(0, None, None))
        if not (score and new and old):
            return
        if new.value != read:
            for key in self._keys:
                if not key.endswith("_unit"):
                    item.pop(key, None)
            fill(new.shown.text, item)
        if self._is_old_money:
            item[self.old_key] = old.value
        for key in ("record_id", "page_url"):  # These stay the last keys.
            item[key] = item.pop(key)

    def _prices(self, shown: list[ShownAmount], fill: Filler, taken: set[Any]) -> Iterator[_Price]:
        """The amounts that may be a price of the item. Those that other fields hold are known to be something else."""
        for each in shown:
            fill(each.text, scratch := dict[str, Any]())
            value = scratch.get(self._price.name)
            is_foreign = value in taken or (not each.role and wording(each.label) not in self._usual_words)
            is_price = each.role in ("old", "new") or not (is_foreign or each.role == "other")
            if is_price and isinstance(value, Decimal) and value > 0:
                yield _Price(value, each)

    def _evidence(self, new: _Price, old: _Price, read: Decimal | None, count: int) -> int:
        """How surely two neighbours are the new and the old price, or 0. `read` is what the price's slot gave."""
        roles = old.shown.role, new.shown.role
        if read not in (None, old.value, new.value) or new.shown.role == "old" or roles == ("new", "new"):
            return 0
        if roles[0] == "old":
            return 3 + (roles[1] == "new") + (new.value == read)
        if roles[1] == "new":
            return 2
        # Where classes say nothing, two bare amounts side by side in the price's place are a sale. A range has a dash.
        return int(read is None and count == 2 and not (old.shown.gap and new.shown.gap))


def _old_key(price: Field, fields: Sequence[Field]) -> str:
    """The name of the field that holds the old price, or the key that it gets if the sample had none."""
    known = (field.name for field in fields if field.format.unlike == price.name or field.name == "old_price")
    return next(known, f"old_{price.name}")


def _sign_of(samples: Sequence[str]) -> str:
    """How the samples write their currency, or "" if they don't."""
    tokens = Counter(token for sample in samples for token in _TOKEN.findall(sample))
    currencies = index("currencies")
    return next((token for token, _ in tokens.most_common() if token in currencies or token.lower() in currencies), "")


def _scope(record: Element, price: object) -> Element:
    """The record or, if it is large, its part around the price. Without a visible price, that is around its heading."""
    if len(record.text) <= _REACH:
        return record
    is_shown = type(price) is Element and record in price.ancestors and price.tag not in ("meta", "script")
    scope = price if is_shown else record.select_one("h1") or record
    assert type(scope) is Element
    while (
        scope is not record and type(parent := scope.parent) is Element and len(" ".join(parent.text.split())) <= _REACH
    ):
        scope = parent
    return scope
