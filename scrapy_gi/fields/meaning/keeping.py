"""Which of the columns with no name from the vocabulary are kept."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scrapy_gi.fields.column import IN_A_TABLE, MAIN_TEXT
from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.meaning.features import is_for_machines
from scrapy_gi.fields.meaning.layout import Layout, leads_to_documents
from scrapy_gi.fields.meaning.lexicon import suggestions
from scrapy_gi.fields.meaning.names import is_body, label_name
from scrapy_gi.fields.meaning.redundancy import goes_with, has_same_numbers, is_made_of, is_redundant
from scrapy_gi.fields.meaning.vocabulary import FIRST, VOCABULARY
from scrapy_gi.wordlists import mentions

if TYPE_CHECKING:
    from scrapy_gi.fields.meaning.verdicts import Verdict

#: From this probability, the record's other fields may settle a column's meaning.
POSSIBLE = 0.25
#: A text that looks like a label may still vary on later pages. It is kept from this probability.
_NO_LABEL = 0.5
#: For each sort of column, the probability that it needs in a list and on a detail page. Losing data is worse than
#: keeping a column too many, so the plainest sorts need the least. A detail page shows much that is no data.
_LEAST_WANTED = {
    "labelled": (0.05, 0.15),
    "labelled, outside any table of facts": (0.05, 0.35),
    "outermost key": (0.06, 0.06),
    "shown": (0.12, 0.4),
    "rare": (0.15, 0.4),
    "fixed, or one of many in one record": (0.3, 0.5),
    "unseen": (0.4, 0.3),
    "link, picture or nested key": (0.45, 0.45),
}


def worth_keeping(verdicts: Sequence[Verdict], layout: Layout) -> list[Verdict]:
    """The columns that are likely enough to be wanted, less those that only repeat the others."""
    kept = {each for each in verdicts if each.name or each.wanted >= _least_wanted(each.candidate, layout)}
    # The likeliest column for a standard field stays, even if it isn't sure enough to take the name.
    for name in {*FIRST, "id"}.difference(each.name for each in verdicts):
        chances = {each: each.chances[name] for each in verdicts if each.chances.get(name, 0) >= POSSIBLE}
        kept.update(sorted(chances, key=chances.__getitem__)[-1:])
    # A line from which only some facts are kept stays too, or the rest of it would be lost.
    partly_kept = {each.candidate.line for each in kept} & {each.candidate.line for each in set(verdicts) - kept}
    left = [each for each in verdicts if each in kept or each.candidate in partly_kept]
    for each in sorted(left, key=lambda each: each.wanted):
        if _adds_nothing(each, [other for other in left if other is not each], layout):
            left.remove(each)
    return left


def _adds_nothing(verdict: Verdict, kept: list[Verdict], layout: Layout) -> bool:
    candidate, others = verdict.candidate, [each.candidate for each in kept]
    if verdict.name == "description":
        return is_made_of(candidate, (each for each in others if each.line is not candidate), few_left=True)
    # A line may hold further facts on later pages, so its parts don't make it redundant.
    if verdict.name or layout.facts[candidate]:
        return False
    is_label = verdict.wanted < _NO_LABEL and not candidate.is_labelled and goes_with(candidate, others)
    if is_label or candidate.values == layout.sample.page_urls or is_redundant(candidate, others):
        return True
    return layout.setting == "detail" and any(_is_said_again(candidate, each, layout) for each in kept)


def _is_said_again(candidate: Candidate, other: Verdict, layout: Layout) -> bool:
    """Whether the page has this fact twice under one name, as in "Serves 4" and a `recipeYield` of "4 people"."""
    if not has_same_numbers(candidate, other.candidate):
        return False
    is_its_meaning = any(other.name in suggestions(text) for text in candidate.own_words())
    return is_its_meaning or "" != label_name(candidate, layout)[0] == label_name(other.candidate, layout)[0]


def _least_wanted(candidate: Candidate, layout: Layout) -> float:
    if _is_plainly_data(candidate, layout):
        return 0
    return _LEAST_WANTED[_sort_of(candidate, layout)][layout.setting == "detail"]


def _is_outermost_key(candidate: Candidate) -> bool:
    """Whether it is a key of the record itself, which varies and is neither for machines nor a misleading name."""
    is_outermost = candidate.is_data and (len(candidate.column.names) == 1 or candidate.column.inherited)
    is_doubtful = candidate.constant or candidate.label in VOCABULARY or candidate.type == "url"
    return is_outermost and not (is_doubtful or is_for_machines(candidate))


def _sort_of(candidate: Candidate, layout: Layout) -> str:
    if _is_outermost_key(candidate):
        return "outermost key"
    if candidate.form in ("link", "links", "image", "images") or candidate.is_data:
        return "link, picture or nested key"
    is_labelled = candidate.is_labelled or bool(candidate.caption or candidate.unit)
    if layout.setting == "detail" and candidate.column.itemprop and not (candidate.unseen or candidate.constant):
        return "labelled"
    if is_labelled and candidate.kind != "class" and (layout.setting == "detail" or not candidate.constant):
        return "labelled" if IN_A_TABLE in candidate.column.signs else "labelled, outside any table of facts"
    if candidate.unseen:
        return "unseen"
    if candidate.constant or (len(candidate.rows) == 1 and layout.row_sets[candidate.rows] > 2):
        return "fixed, or one of many in one record"
    return "shown" if candidate.fill > 0.5 else "rare"


def _is_plainly_data(candidate: Candidate, layout: Layout) -> bool:
    """Whether the column is kept whatever the model says."""
    column = candidate.column
    if candidate.kind == "class":
        return candidate.type == "boolean"
    if layout.setting == "detail":
        is_stated = bool(column.itemprop) and not (candidate.unseen or candidate.line)
        return is_stated and (is_body(candidate) or MAIN_TEXT in column.signs)
    if candidate.constant:
        return len(layout.candidates) == 1
    if candidate.is_data:
        return candidate.form in ("money", "date") and _is_outermost_key(candidate)
    return _offers_more(candidate, layout) if candidate.form == "link" else _is_shown_data(candidate, layout)


def _offers_more(link: Candidate, layout: Layout) -> bool:
    text = layout.link_texts.get(link)
    return link.fill > 0.5 and bool(leads_to_documents(link) or (text and mentions(text.first[:60], "wanted links")))


def _is_shown_data(text: Candidate, layout: Layout) -> bool:
    """Whether it is a table's column, or most records show it and it is an amount, a date or most of the record."""
    if text.unseen or text.kind not in ("text", "list", "group"):
        return False
    is_table_column = bool(text.label) and "td" in text.column.tags[:3] and not text.whole
    return is_table_column or (text.fill > 0.5 and (text.form in ("money", "date", "group") or len(layout.shown) < 3))
