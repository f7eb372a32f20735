"""Learning a wrapper from sample pages, with no labels."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import exp
from typing import Literal

from scrapy.http import TextResponse

from scrapy_gi.grammar import STRATEGIES
from scrapy_gi.limits import learning_from
from scrapy_gi.template.compile.lowering import anchor_of, anchors_of
from scrapy_gi.template.records.candidates import Candidate, candidates
from scrapy_gi.template.records.detail import is_side_list, share_a_template
from scrapy_gi.template.records.ranking import LEAST_SCORE, rank
from scrapy_gi.wrapper.continuity import remember
from scrapy_gi.wrapper.draft import Pages
from scrapy_gi.wrapper.field_request import Fields
from scrapy_gi.wrapper.hints import Examples, Hints, Rules
from scrapy_gi.wrapper.hints.by_example import best_match, lists_around
from scrapy_gi.wrapper.hints.choice import Choice, ListChoice, PageChoice
from scrapy_gi.wrapper.hints.requested import drafts_by_request
from scrapy_gi.wrapper.hints.scope import scoped_choices
from scrapy_gi.wrapper.hints.selectors import matches_nothing
from scrapy_gi.wrapper.pagination import next_page
from scrapy_gi.wrapper.wrapper import Alternative, Wrapper

_ALTERNATIVES = 4
#: Fewer differences than this are an echo of the search words, and no record.
_LEAST_DETAIL_FIELDS = 3


def induce(
    responses: Iterable[TextResponse],
    *,
    kind: Literal["auto", "list", "detail"] = "auto",
    strategy: str = "hill-climbing",
    rules: Rules | None = None,
    scope: str | None = None,
    selectors: Mapping[str, str] | None = None,
    examples: Examples | None = None,
    fields: Fields | None = None,
) -> Wrapper:
    """Learns the template of these pages. If they hold no records, the wrapper is empty and its `reason` says why.

    `rules` is a rule file or a pack's name. `scope` is CSS or XPath for the records or their container, and `selectors`
    gives single fields. `examples` are known records, as dicts or a CSV or JSON file. `fields` are the only
    columns to give: names, a dict of names and types, or an item class.
    Raises HintError for a hint that is malformed, even with no pages, and if the pages show none of the examples.
    """
    if kind not in ("auto", "list", "detail"):
        raise ValueError(f"kind must be 'auto', 'list' or 'detail', not {kind!r}")
    if strategy not in STRATEGIES:
        raise ValueError(f"strategy must be one of {', '.join(STRATEGIES)}, not {strategy!r}")
    responses = list(responses)
    hints = Hints.of(responses[0].url if responses else "", rules, scope, selectors, examples, fields)
    if not responses:
        return Wrapper(support=0.0, reason="there were no pages to learn from")
    largest = max(responses, key=lambda response: len(response.text))
    with Pages.of(responses) as pages, learning_from(largest.url, sum(len(response.text) for response in responses)):
        return _learned(pages, kind, strategy, hints)


def _learned(pages: Pages, kind: str, strategy: str, hints: Hints) -> Wrapper:
    ranked = rank(candidates(pages.bodies), len(pages.bodies))
    choices = scoped_choices(hints.scope, pages, ranked, kind) if hints.scope else _choices(pages, ranked, kind, hints)

    if hints.examples and (choices or not hints.scope):
        if not hints.scope:
            choices += _other_choices(pages, ranked, kind, choices, hints)
        choice, match, inferred = best_match(hints.examples, choices, strategy)
        return _finished(hints.wrapper(choice, match.draft, inferred, match), choice, ranked, pages)
    for choice, draft, inferred in drafts_by_request(hints.fields, choices, strategy):
        is_guess = isinstance(choice, PageChoice) and kind == "auto" and not hints.selectors
        if not is_guess or len(inferred) >= _LEAST_DETAIL_FIELDS:
            wrapper = hints.wrapper(choice, draft, inferred)
            if any(field.fill for field in wrapper.fields) or inferred:
                return _finished(wrapper, choice, ranked, pages)
    return Wrapper(support=0.0, reason=_reason(choices, hints), alternatives=_alternatives(ranked, None, pages))


def _choices(pages: Pages, ranked: list[Candidate], kind: str, hints: Hints) -> list[Choice]:
    """What may be the record, the likeliest first."""
    lists = hints.preferred(ranked, [candidate for candidate in ranked if candidate.score >= LEAST_SCORE])
    if kind == "detail" or (kind == "auto" and _are_detail_pages(pages, lists)):
        return [PageChoice(pages.bodies, pages, ranked)]
    return [ListChoice(candidate, pages) for candidate in lists]


def _other_choices(pages: Pages, ranked: list[Candidate], kind: str, known: list[Choice], hints: Hints) -> list[Choice]:
    """What would not be taken for the record unless an example were in it."""
    others: list[Choice] = []
    if kind != "detail":
        taken = [choice.candidate for choice in known if isinstance(choice, ListChoice)]
        others += [ListChoice(candidate, pages, confined=True) for candidate in ranked if candidate not in taken]
        others += lists_around(hints.examples, pages, [*known, *others])
    if kind == "auto" and not any(isinstance(choice, PageChoice) for choice in known):
        others.append(PageChoice(pages.bodies, pages, ranked))
    return others


def _are_detail_pages(pages: Pages, lists: list[Candidate]) -> bool:
    if not share_a_template(pages.bodies):
        return False
    if not lists:
        return True
    is_paged = any(map(next_page, pages.responses, pages.documents))
    return is_side_list(lists[0], pages.bodies, is_paged=is_paged)


def _reason(choices: list[Choice], hints: Hints) -> str:
    if hints.scope:
        return f"the scope {hints.scope!r} " + ("holds no records" if choices else matches_nothing(hints.scope))
    if any(isinstance(choice, PageChoice) for choice in choices):
        return "the pages have no repeated records, and too little differs between them"
    return "the pages have no repeated records"


def _finished(wrapper: Wrapper, choice: Choice, ranked: list[Candidate], pages: Pages) -> Wrapper:
    chosen = choice.candidate if isinstance(choice, ListChoice) else None
    support = _support(chosen) if isinstance(choice, ListChoice) and chosen and not choice.confined else 1.0
    return remember(replace(wrapper, support=support, alternatives=_alternatives(ranked, chosen, pages)))


def _support(candidate: Candidate) -> float:
    return round(1 / (1 + exp(LEAST_SCORE + 1.5 - candidate.score)), 3)


def _alternatives(ranked: list[Candidate], chosen: Candidate | None, pages: Pages) -> tuple[Alternative, ...]:
    by_scope: dict[str, Candidate] = {}
    for candidate in ranked[: _ALTERNATIVES + 1]:
        # Of two candidates that start at the same elements, their scope chooses the better one.
        by_scope.setdefault(anchor_of(candidate, pages.documents), candidate)
    return tuple(
        Alternative(scope, len(each.records), round(each.score, 1), each.records[0].text[:80], _support(each))
        for scope, each in by_scope.items()
        if each is not chosen and anchors_of(each)[0].element.matches(scope)
    )[:_ALTERNATIVES]
