"""What follows from a record's price for the columns around it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.meaning.keeping import POSSIBLE
from scrapy_gi.fields.meaning.lexicon import name_words, suggestions
from scrapy_gi.fields.meaning.sieve import sign_name
from scrapy_gi.fields.meaning.verdicts import SURE, Verdict
from scrapy_gi.fields.meaning.vocabulary import VOCABULARY
from scrapy_gi.wordlists import mentions

_UPPER_ENDS = {"min": "max", "minimum": "maximum", "from": "to", "low": "high"}


def settle_prices(verdicts: Sequence[Verdict]) -> None:
    amounts = [each for each in verdicts if each.is_preferred and POSSIBLE <= each.chances.get("price", 0) < SURE]
    others = {each.name for each in verdicts if each not in amounts}
    if len(amounts) == 2 and others.isdisjoint(("price", "old_price")):
        _settle_doubt(*amounts)
        _settle_doubt(*reversed(amounts))
    named = {each.name: each for each in verdicts}
    if not (price := named.get("price")):
        return
    free = [each for each in verdicts if each.is_preferred and each.name not in VOCABULARY]
    if old := named.get("old_price"):
        _fall_back(*_in_order(price, old))
    elif sale := next((each for each in free if _is_sale_price(each.candidate, price.candidate)), None):
        sale.name, price.name = "price", "old_price"
        sale.confidence, sale.evidence = price.confidence, ("it is marked as the price to pay, and is lower",)
        _fall_back(sale, price)
    # A currency or a period that has an element to itself takes the key that it would have had.
    own = {"": True, "currency": bool(price.candidate.format.currency), "price_unit": bool(price.candidate.unit)}
    for each in free:
        is_beside = abs(each.candidate.column.slot - price.candidate.column.slot) <= 2
        if is_beside and not own[key := sign_name(each.candidate)]:
            each.name, each.confidence, each.evidence = key, price.confidence, ("it stands beside the price",)
            own[key] = True


def settle_ranges(verdicts: Sequence[Verdict]) -> None:
    """Of two amounts such as `salary_min` and `salary_max`, the lower has the meaning's name."""
    keyed = {
        name_words(each.candidate.label): each for each in verdicts if each.candidate.numbers and each.is_preferred
    }
    for key, low in keyed.items():
        high = keyed.get(tuple(_UPPER_ENDS.get(word, word) for word in key), low)
        ends = sorted((low, high), key=lambda end: (end.name not in suggestions(end.candidate.label), -end.confidence))
        named = next((end for end in ends if end.name in VOCABULARY), None)
        if named and high is not low and f"{(name := named.name)}_max" not in (each.name for each in verdicts):
            low.confidence = high.confidence = named.confidence
            low.evidence, high.evidence = named.evidence, (f"it is the upper end of {name}",)
            low.name, high.name = name, f"{name}_max"
            for end in (low, high):
                end.candidate = end.candidate.typed(named.candidate.type)
                end.candidate.format = replace(end.candidate.format, ranges=False)


def _settle_doubt(low: Verdict, high: Verdict) -> None:
    """Where the model wavers between two amounts and the higher may be an old price, the lower is the one to pay."""
    ratios = low.candidate.ratios_to(high.candidate)
    if high.chances.get("old_price", 0) >= POSSIBLE and min(ratios, default=1) < 1 and max(ratios) <= 1:
        low.take("price", low.chances["price"])
        high.take("old_price", high.chances["old_price"])


def _in_order(price: Verdict, old: Verdict) -> tuple[Verdict, Verdict]:
    """Swaps the two if the price is above the old one, as when a label such as "RRP" stands between them."""
    ratios = price.candidate.ratios_to(old.candidate)
    is_dearer = len(ratios) > 2 and 1 <= min(ratios) < max(ratios) < 2
    if not is_dearer or old.candidate.column.struck or not _read_alike(price.candidate, old.candidate):
        return price, old
    old.name, old.evidence = "price", ("it is the lower of two prices",)
    price.name, price.evidence = "old_price", ("it is the higher of two prices",)
    return old, price


def _is_sale_price(sale: Candidate, regular: Candidate) -> bool:
    """Whether a reduction is added beside the regular price in some records."""
    said = (" ".join(name_words(text)) for text in (*sale.own_words(), sale.caption))
    ratios = sale.ratios_to(regular)
    is_lower = 0.3 < min(ratios, default=0) < 1 and max(ratios) <= 1
    is_marked = any(mentions(text, "reduced") for text in said)
    return _read_alike(sale, regular) and sale.rows <= regular.rows and is_lower and is_marked


def _fall_back(price: Verdict, old: Verdict) -> None:
    """Without a reduction, the regular amount is the price and no old price."""
    now, before = price.candidate, old.candidate
    if not _read_alike(now, before):
        return
    if now.rows < before.rows and not before.column.struck:
        price.candidate = now = now.joined(before)
    if any(amount in (now.numbers.get(row), 0) for row, amount in before.numbers.items()):
        before.format = replace(before.format, unlike="price")


def _read_alike(one: Candidate, other: Candidate) -> bool:
    return one.format.type == other.format.type == "money" and one.unit == other.unit and not (one.line or other.line)
