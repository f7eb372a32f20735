"""Learning a wrapper from sample pages, with no labels."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from scrapy.http import TextResponse

from scrapy_gi.fields import infer_fields
from scrapy_gi.grammar import STRATEGIES
from scrapy_gi.template.candidates import Candidate, candidates
from scrapy_gi.template.detail import is_side_list, lower_pages, share_a_template
from scrapy_gi.template.lowering import anchor_of, lower
from scrapy_gi.template.ranking import LEAST_SCORE, rank
from scrapy_gi.wrapper.continuity import remember
from scrapy_gi.wrapper.draft import Draft, Pages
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
) -> Wrapper:
    """Learns the template of these pages. If they hold no records, the wrapper is empty and its `reason` says why."""
    if kind not in ("auto", "list", "detail"):
        raise ValueError(f"kind must be 'auto', 'list' or 'detail', not {kind!r}")
    if strategy not in STRATEGIES:
        raise ValueError(f"strategy must be one of {', '.join(STRATEGIES)}, not {strategy!r}")
    pages = Pages.of(responses)
    if not pages.bodies:
        return Wrapper(reason="there were no pages to learn from")
    ranked = rank(candidates(pages.bodies), len(pages.bodies))
    lists = [candidate for candidate in ranked if candidate.score >= LEAST_SCORE]

    if kind == "detail" or (kind == "auto" and _are_detail_pages(pages, lists)):
        draft = Draft.of(lower_pages(pages.bodies, ranked, strategy), pages, "detail")
        fields = infer_fields(draft.sample)
        if len(fields) >= (1 if kind == "detail" else _LEAST_DETAIL_FIELDS):
            return remember(draft.wrapper(fields))
        return Wrapper(reason="the pages have no repeated records, and too little differs between them")
    for candidate in lists:
        if template := lower(candidate, pages.documents, strategy):
            draft = Draft.of(template, pages, "list")
            if draft.records and (fields := infer_fields(draft.sample)):
                return remember(replace(draft.wrapper(fields), alternatives=_alternatives(ranked, candidate, pages)))
    return Wrapper(reason="the pages have no repeated records", alternatives=_alternatives(ranked, None, pages))


def _are_detail_pages(pages: Pages, lists: list[Candidate]) -> bool:
    if not share_a_template(pages.bodies):
        return False
    if not lists:
        return True
    is_paged = any(map(next_page, pages.responses, pages.documents))
    return not is_paged and is_side_list(lists[0], pages.bodies)


def _alternatives(ranked: list[Candidate], chosen: Candidate | None, pages: Pages) -> tuple[Alternative, ...]:
    others = [candidate for candidate in ranked if candidate is not chosen][:_ALTERNATIVES]
    return tuple(
        Alternative(
            anchor_of(each, pages.documents), len(each.records), round(each.score, 1), each.records[0].text[:80]
        )
        for each in others
    )
