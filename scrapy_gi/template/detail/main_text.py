"""Which of a page's long texts is its subject's description, or an article's body."""

from math import log, log1p
from statistics import fmean

from scrapy_gi.template.detail.fact import TEXTS, Fact, innermost, is_line
from scrapy_gi.template.detail.placement import Placed
from scrapy_gi.template.detail.side_boxes import is_in_side_column
from scrapy_gi.template.detail.stated_facts import microdata_of
from scrapy_gi.template.detail.vicinity import Vicinity
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import width
from scrapy_gi.template.weighing import weighed
from scrapy_gi.wordlists import index, phrase, words

#: The text with the highest sum of these weights times its evidence is the main one.
WEIGHTS = {
    "length": 1.0,  # This is its logarithm.
    "share of pages": 3.0,  # So is this.
    "stated": 1.5,  # The description that the page gives to search engines is taken from it.
    "called so": 1.0,  # Microdata or its heading calls it the description.
    "named": 1.0,  # Its class calls it content.
    "title words": 1.0,  # This is the share of the title's words that it has. A notice about cookies has none.
    "one paragraph": -1.0,  # A standfirst is short and near the title, and is often called the description.
    "other label": -1.0,  # It is under a heading such as "Delivery" or "About the author".
    "small print": -1.5,  # It is a footnote or a disclaimer.
    "in a side column": -2.0,
    "distance": -0.7,  # This is the logarithm of the number of facts between it and the title.
}
_LEAST_LENGTH, _LEAST_BODY = 100, 1000
_SMALL_PRINT = 'small, font[size="1"], font[size="-2"], [class*="disclaimer" i], [class*="legal" i]:not(body, html)'


def main_text(placed: list[Placed], around: Vicinity) -> Placed | None:
    texts = (each for each in placed if _is_long_text(each) and each not in around.constant)
    return max(texts, key=lambda each: weighed(_evidence(each, around), WEIGHTS), default=None)


def _is_long_text(placed: Placed) -> bool:
    is_text = placed.first.form in TEXTS and not placed.first.role and not placed.first.is_linked
    return is_text and max(width(fact.text) for fact in placed.facts.values()) >= _LEAST_LENGTH


def _evidence(placed: Placed, around: Vicinity) -> dict[str, float]:
    first = placed.first
    is_called = index("names").get(phrase(first.label)) == "description"
    return {
        "length": log(fmean(width(fact.text) + 1 for fact in placed.facts.values())),
        "share of pages": log(_pages_with(placed, around) / len(around.subjects)),
        "stated": fmean(_opens(around.subjects[page].summary, fact.text) for page, fact in placed.facts.items()),
        "called so": is_called or microdata_of(first.node) == "description",
        "named": is_named(first.node, "prose marks"),
        "other label": bool(first.label) and not is_called,
        "small print": first.text.startswith("*") or bool(first.value[0].first_text().element.closest(_SMALL_PRINT)),
        "one paragraph": all(map(_is_one_paragraph, placed.facts.values())),
        "title words": _title_words(placed, around),
        "in a side column": is_in_side_column(first),
        "distance": log1p(around.distance(placed)),
    }


def _pages_with(placed: Placed, around: Vicinity) -> int:
    """On some pages the text may have been taken as a part of a larger one, where its selector still finds it."""
    others = (each for page, each in enumerate(around.subjects) if page not in placed.facts and not placed.step.key)
    found = (each.body.element.select_one(placed.step.css) for each in others)
    return len(placed.facts) + sum(element is not None and len(element.text) > _LEAST_BODY for element in found)


def _is_one_paragraph(fact: Fact) -> bool:
    return len(fact.value) == 1 and is_line(innermost(fact.value[0]))


def _title_words(placed: Placed, around: Vicinity) -> float:
    page, fact = next(iter(placed.facts.items()))
    heading = around.subjects[page].heading
    own = {word for word in words(heading.text) if len(word) > 3} if heading else set()
    return len(own.intersection(words(fact.text))) / len(own) if own else 0


def _opens(summary: str, text: str) -> bool:
    """Whether a run of the summary's words is at the start of the text. A summary often opens with the title."""
    said, opening = words(summary[:300]), phrase(text[:400])
    return any(" ".join(said[at : at + 6]) in opening for at in range(0, len(said) - 5, 3))
