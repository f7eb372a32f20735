"""Which of the facts found on some pages are worth a column."""

from collections.abc import Collection, Sequence
from math import exp, log1p

from scrapy_gi.template.detail.fact import Fact
from scrapy_gi.template.detail.placement import Placed
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import Node
from scrapy_gi.template.weighing import weighed
from scrapy_gi.wordlists import mentions

#: These weights times the evidence give the log-odds that a person wants a fact. They were fitted to model-labelled
#: pages by logistic regression.
WEIGHTS = {
    "prior": 2.6,
    "labelled": 2.0,
    "long label": -0.9,  # It is more likely a sentence that ends in a colon.
    "stray label": -1.5,  # Only one page has it, and not in a table of other facts.
    "microdata": 0.8,
    "named": 0.6,  # Its class calls it a price, a date, an author or the like.
    "number": 0.8,
    "stock status": 3.0,  # It is worth a column even while everything is in stock.
    "link": -0.5,
    "list": -1.0,
    "heading": -1.3,  # It is a section's title.
    "constant": -2.5,
    "constant and long": -1.4,  # It is a notice, or the terms of sale.
    "constant among varying facts": 1.6,  # It stands in a table whose other rows differ between pages.
    "rare": -2.6,  # This is the share of the pages that lack it.
    "found by position": -1.8,  # Nothing says what it is, and it may move.
    "distance": -1.0,  # This is the log of the number of facts between it and the title.
}
#: A fact that is less likely than this to be wanted gets no slot.
_LEAST_RELEVANCE = 0.08
#: A fact before the title counts as this many times as far from it.
_BEFORE_THE_TITLE = 3
_LONG = 60
#: No more facts of a page are placed than this, which bounds the time that learning takes.
_MOST_LABELLED, _MOST_UNLABELLED = 200, 90


def within_reach(facts: list[Fact]) -> list[Fact]:
    """One page's facts, less those that are too far from its title to be kept."""
    nearest = sorted(facts, key=_distances(facts).__getitem__)
    telling = [fact for fact in nearest if fact.role or fact.form in ("prose", "images") or _has_microdata(fact)]
    kept = {fact for fact in facts if fact.role}.union(
        telling[:_MOST_UNLABELLED],
        [fact for fact in nearest if fact.key][:_MOST_LABELLED],
        [fact for fact in nearest if not fact.key][:_MOST_UNLABELLED],
    )
    return [fact for fact in facts if fact in kept]


def relevant(placed: list[Placed], facts: Sequence[list[Fact]]) -> dict[Placed, float]:
    """The facts that may be wanted, each with the probability that it is."""
    distances = {fact: distance for found in facts for fact, distance in _distances(found).items()}
    differing = (each for each in placed if each.first.key and len(each.facts) > 1 and not _is_constant(each))
    tables = {fact.table for each in differing for fact in each.facts.values()}
    kept = {}
    for each in placed:
        evidence = _by_value(each) | _by_place(each, len(facts), distances, tables)
        odds = exp(weighed(evidence, WEIGHTS))
        relevance = 1.0 if each.first.role else odds / (1 + odds)
        if relevance >= _LEAST_RELEVANCE:
            kept[each] = round(relevance, 2)
    return kept


def _by_value(placed: Placed) -> dict[str, float]:
    first, text, is_constant = placed.first, placed.first.text, _is_constant(placed)
    is_bare = not first.key and len(text) < _LONG
    return {
        "labelled": bool(first.key or first.label)
        and len({fact.label for fact in placed.facts.values()}) <= 1 + bool(first.key),
        "long label": bool(first.key) and first.label.count(" ") > 2,
        "microdata": _has_microdata(first),
        "named": any(is_named(node, "fact marks") for node in (first.node, *list(first.node.ancestors())[:2])),
        "number": is_bare and any(map(str.isdigit, text)),
        "stock status": is_bare and is_constant and mentions(text, "availability", "values"),
        "link": not first.key and first.form == "text" and first.node.first_text().element.closest("a") is not None,
        "list": first.form == "list",
        "constant": is_constant,
        "constant and long": is_constant and len(text) > _LONG,
    }


def _by_place(
    placed: Placed, pages: int, distances: dict[Fact, int], tables: Collection[Node | None]
) -> dict[str, float]:
    """`tables` hold labelled facts that differ between the pages."""
    first, is_constant = placed.first, _is_constant(placed)
    is_in_table = bool(first.key) and first.form != "run" and first.table in tables
    is_heading = not first.key and first.node.element.closest("h2, h3, h4, h5, h6") is not None
    return {
        "stray label": bool(first.key) and len(placed.facts) == 1 < pages and not is_in_table,
        "constant among varying facts": is_constant and is_in_table,
        "heading": is_heading and (is_constant or len(placed.facts) == 1),
        "rare": 1 - len(placed.facts) / pages,
        "found by position": ":nth-" in placed.step.css and not first.key,
        "distance": log1p(min(map(distances.__getitem__, placed.facts.values()))),
    }


def _distances(facts: list[Fact]) -> dict[Fact, int]:
    title = next((number for number, fact in enumerate(facts) if fact.role == "name"), 0)
    return {fact: max(number - title, _BEFORE_THE_TITLE * (title - number)) for number, fact in enumerate(facts)}


def _is_constant(placed: Placed) -> bool:
    return len(placed.facts) > 1 and len({fact.text for fact in placed.facts.values()}) == 1


def _has_microdata(fact: Fact) -> bool:
    return fact.node.element.attr("itemprop") is not None
