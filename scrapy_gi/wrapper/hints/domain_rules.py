"""Domain rules (Hong & Clark, 4.2 and 4.3): they say which nonterminal is the record, and add fields to it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scrapy_gi.extraction.chunks import slot_of
from scrapy_gi.fields import Field
from scrapy_gi.fields.meaning.vocabulary import FIRST
from scrapy_gi.fields.rules import Chunk, Rule, record_score, ruled_field
from scrapy_gi.template.compile.anchors import anchor_css
from scrapy_gi.template.pooling import kinds
from scrapy_gi.template.records.candidates import CandidateList
from scrapy_gi.template.records.ranking import LEAST_SCORE, spread
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.wrapper.draft import Draft
from scrapy_gi.wrapper.hints.added_slots import add_column, values_in_sample
from scrapy_gi.wrapper.hints.choice import Choice, PageChoice

_RECORDS_JUDGED = 12
_MOST_LEFT_OUT = 12
#: Candidates that match about as many rules are left to the ranking.
_TIE = 0.5
#: A pack's rules are broad, so they must match this many more, and twice as many, to overturn the ranking.
_PACK_LEAD = 2.0


def by_rules(rules: Sequence[Rule], ranked: list[CandidateList], lists: list[CandidateList]) -> list[CandidateList]:
    """The `lists`, after the candidate that matches the most rules without duplicate matches if there is one."""
    own = [rule for rule in rules if not rule.bundled]
    scores = _scores(own, ranked)
    if (most := max(scores.values(), default=0.0)) > _TIE:
        best = next(candidate for candidate in ranked if scores[candidate] >= most - _TIE)
        # One rule may also match a menu's entries, which the ranking knows better.
        if best.score >= LEAST_SCORE or (most > min(len(own), 2) - _TIE and not best.evidence["columns"]):
            return [best, *(candidate for candidate in lists if candidate is not best)]
    if len(lists) > 1 and len(own) < len(rules):
        scores = _scores(rules, lists)
        least = max(2 * scores[lists[0]], scores[lists[0]] + _PACK_LEAD)
        return sorted(lists, key=lambda candidate: scores[candidate] < least)
    return lists


def _scores(rules: Sequence[Rule], candidates: list[CandidateList]) -> dict[CandidateList, float]:
    if not rules:
        return {}
    return {each: record_score(rules, [*map(_chunk, spread(each.records, _RECORDS_JUDGED))]) for each in candidates}


def _chunk(record: Node) -> Chunk:
    nodes = list(record.walk())
    links = (link for node in nodes if node.tag == "a" and (link := node.element.attr("href")))
    return Chunk((node.text for node in nodes if node.tag == TEXT), links)


def with_ruled(
    rules: Sequence[Rule], draft: Draft, inferred: Sequence[Field], choice: Choice
) -> tuple[list[Field], list[Field]]:
    """The ruled fields, and the inferred ones that they neither override nor repeat."""
    if not rules:
        return [], list(inferred)
    named = {field.name.lower(): field for field in inferred}
    skipped = _left_out(choice) if isinstance(choice, PageChoice) else ()
    standard = [values_in_sample(field, draft) for field in inferred if field.name in FIRST]
    ruled = []
    for rule in rules:
        column = add_column(draft, replace(slot_of(rule), constants=skipped), "text")
        field = ruled_field(rule, column.slot, column.values, draft.sample)
        rival = named.get(rule.name.lower())
        if field and rival and rule.bundled and _is_no_better(field, rival, draft):
            field = rival
        elif field and rule.bundled and _repeats(values_in_sample(field, draft), standard):
            field = None  # A broad rule, such as one for salaries, has only found the price again.
        ruled += [field] if field else []
    return ruled, _not_overridden(inferred, ruled, rules, draft)


def _not_overridden(inferred: Sequence[Field], ruled: list[Field], rules: Sequence[Rule], draft: Draft) -> list[Field]:
    """A field that only a pack overrides stays under another name, since nobody said that it isn't wanted."""
    names = {field.name.lower() for field in ruled} & {rule.name.lower() for rule in rules if not rule.bundled}
    given = [values_in_sample(field, draft) for field in ruled]
    return [
        field
        for field in inferred
        if field.name.lower() not in names and (field.name in FIRST or values_in_sample(field, draft) not in given)
    ]


def _left_out(page: PageChoice) -> tuple[str, ...]:
    """CSS for the menus and the strips of other items, whose words a rule must not take for the page's own."""
    unwanted = {node.element for part in page.left_out for node in part.walk()}
    documents = page.pages.documents
    selectors = dict.fromkeys(anchor_css(nodes, documents) for nodes in kinds(page.left_out)[:_MOST_LEFT_OUT])
    found = {css: [each for document in documents for each in document.select(css)] for css in selectors}
    return tuple(css for css in selectors if all(each in unwanted or not each.text.strip() for each in found[css]))


def _repeats(values: list[Any], columns: list[list[Any]]) -> bool:
    rows = [row for row, value in enumerate(values) if value is not None]
    return any(sum(values[row] == other[row] for row in rows) >= 0.8 * len(rows) for other in columns if other)


def _is_no_better(ruled: Field, inferred: Field, draft: Draft) -> bool:
    """A pack knows nothing of the site. Where the markup gave the field a place of its own, that place is surer."""
    theirs, ours = (sum(value is not None for value in values_in_sample(field, draft)) for field in (inferred, ruled))
    is_typed = inferred.type == ruled.type or (inferred.type, ruled.type) == ("money", "number")
    return is_typed and theirs >= 0.8 * ours
