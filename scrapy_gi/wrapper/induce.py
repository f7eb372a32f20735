"""Learning a wrapper from sample pages, with no labels."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Literal

from scrapy.http import TextResponse
from turbohtml import Document

from scrapy_gi.grammar import STRATEGIES
from scrapy_gi.limits import learning_from
from scrapy_gi.template.compile.lowering import anchor_of, anchors_of
from scrapy_gi.template.records.asides import leads_to_a_page
from scrapy_gi.template.records.candidates import CandidateList, candidates
from scrapy_gi.template.records.judge import Judge
from scrapy_gi.template.records.ranking import LEAST_SCORE, rank
from scrapy_gi.template.records.subject import LISTED_TITLE, subjects_of
from scrapy_gi.wrapper.continuity import remember
from scrapy_gi.wrapper.draft import Pages
from scrapy_gi.wrapper.field_request import Fields
from scrapy_gi.wrapper.from_data import learned
from scrapy_gi.wrapper.hints import Examples, Hints, Rules
from scrapy_gi.wrapper.hints.by_example import best_match, lists_around
from scrapy_gi.wrapper.hints.choice import Choice, ListChoice, PageChoice
from scrapy_gi.wrapper.hints.field_selectors import matches_nothing
from scrapy_gi.wrapper.hints.requested import drafts_by_request
from scrapy_gi.wrapper.hints.scope import scoped_choices
from scrapy_gi.wrapper.pagination import next_page
from scrapy_gi.wrapper.pagination.controls import evidence_of, number_after
from scrapy_gi.wrapper.wrapper import Alternative, Wrapper

_ALTERNATIVES = 4
#: Fewer fields than this are an echo of the search words and no record, unless the judge is sure of the page.
_LEAST_DETAIL_FIELDS = 3
_SURE = 0.8
_LINKS_TRIED = 5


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
        return learned(pages, kind, strategy, hints, lambda markup: _from_markup(markup, kind, strategy, hints))


def judge_of(pages: Pages) -> Judge:
    """The judge of whether these pages show a list, one record each, or nothing."""
    titles = [each.request.meta.get(LISTED_TITLE, "") if each.request else "" for each in pages.responses]
    subjects = subjects_of(pages.bodies, [response.url for response in pages.responses], titles)
    is_paged = any(map(next_page, pages.responses, pages.documents)) or any(map(_is_a_later_page, pages.documents))
    return Judge(subjects, rank(candidates(pages.bodies), len(pages.bodies)), is_paged=is_paged)


def _is_a_later_page(document: Document) -> bool:
    """Whether a pager leads back to page 1. The last page of a list may have few records, and has no next link."""
    firsts = (
        link for link in document.select("a[href]") if link.text == "1" and leads_to_a_page(link.attr("href") or "")
    )
    return any(number_after(link) and "widget" not in evidence_of(link) for link in islice(firsts, _LINKS_TRIED))


def _from_markup(pages: Pages, kind: str, strategy: str, hints: Hints) -> Wrapper:
    judge = judge_of(pages)
    if hints.scope:
        choices = scoped_choices(hints.scope, pages, judge.ranked, kind)
    else:
        choices = _choices(pages, judge, kind, hints)

    if hints.examples and (choices or not hints.scope):
        if not hints.scope:
            choices += _other_choices(pages, judge, kind, choices, hints)
        choice, match, inferred = best_match(hints.examples, choices, strategy)
        return _finished(hints.wrapper(choice, match.draft, inferred, match), choice, judge, is_given=True)
    for choice, draft, inferred in drafts_by_request(hints.fields, choices, strategy):
        is_page = isinstance(choice, PageChoice)
        is_given = bool(hints.scope) or (is_page and (kind == "detail" or bool(hints.selectors)))
        if is_given or not is_page or len(inferred) >= _LEAST_DETAIL_FIELDS or judge.support(None) > _SURE:
            wrapper = hints.wrapper(choice, draft, inferred)
            if any(field.fill for field in wrapper.fields) or inferred:
                return _finished(wrapper, choice, judge, is_given=is_given)
    return Wrapper(support=0.0, reason=_reason(choices, hints), alternatives=_alternatives(judge, None, pages))


def _choices(pages: Pages, judge: Judge, kind: str, hints: Hints) -> list[Choice]:
    """What may be the record, the likeliest first."""
    if kind == "detail" or (kind == "auto" and judge.kind() == "detail"):
        return [PageChoice(judge.subjects, pages)]
    lists = judge.lists()
    if kind == "list" and not lists:
        lists = [candidate for candidate in judge.ranked if candidate.score >= LEAST_SCORE]
    return [ListChoice(candidate, pages) for candidate in hints.preferred(judge.ranked, lists)]


def _other_choices(pages: Pages, judge: Judge, kind: str, known: list[Choice], hints: Hints) -> list[Choice]:
    """What would not be taken for the record unless an example were in it."""
    others: list[Choice] = []
    if kind != "detail":
        taken = [choice.candidate for choice in known if isinstance(choice, ListChoice)]
        others += [ListChoice(candidate, pages, confined=True) for candidate in judge.ranked if candidate not in taken]
        others += lists_around(hints.examples, pages, [*known, *others])
    if kind == "auto" and not any(isinstance(choice, PageChoice) for choice in known):
        others.append(PageChoice(judge.subjects, pages))
    return others


def _reason(choices: list[Choice], hints: Hints) -> str:
    if hints.scope:
        return f"the scope {hints.scope!r} " + ("holds no records" if choices else matches_nothing(hints.scope))
    if any(isinstance(choice, PageChoice) for choice in choices):
        return "the pages have no repeated records, and too little differs between them"
    return "the pages have no repeated records"


def _finished(wrapper: Wrapper, choice: Choice, judge: Judge, *, is_given: bool) -> Wrapper:
    """`is_given` says that the user pointed at these records, which leaves no doubt about them."""
    chosen = choice.candidate if isinstance(choice, ListChoice) else None
    support = 1.0 if is_given else round(judge.support(chosen), 3)
    return remember(replace(wrapper, support=support, alternatives=_alternatives(judge, chosen, choice.pages)))


def _alternatives(judge: Judge, chosen: CandidateList | None, pages: Pages) -> tuple[Alternative, ...]:
    by_scope: dict[str, CandidateList] = {}
    for candidate in judge.ranked[: _ALTERNATIVES + 1]:
        # Of two candidates that start at the same elements, their scope chooses the better one.
        by_scope.setdefault(anchor_of(candidate, pages.documents), candidate)
    alternatives = []
    for scope, each in by_scope.items():
        if each is not chosen and anchors_of(each)[0].element.matches(scope):
            score, support = round(each.score, 1), round(judge.support_beside(each, chosen), 3)
            alternatives.append(Alternative(scope, len(each.records), score, each.records[0].text[:80], support))
    return tuple(alternatives[:_ALTERNATIVES])
