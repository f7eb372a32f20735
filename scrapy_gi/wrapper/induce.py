"""Learning a wrapper from sample pages, with no labels."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from scrapy.http import TextResponse

from scrapy_gi.fields import infer_fields
from scrapy_gi.template.candidates import Candidate, candidates
from scrapy_gi.template.lowering import anchor_of, lower
from scrapy_gi.template.ranking import LEAST_SCORE, rank
from scrapy_gi.wrapper.draft import Draft, Pages
from scrapy_gi.wrapper.wrapper import Alternative, Wrapper

_ALTERNATIVES = 4


def induce(
    responses: Iterable[TextResponse],
    *,
    kind: Literal["auto", "list", "detail"] = "auto",
    strategy: str = "hill-climbing",
) -> Wrapper:
    """Learns the template of these pages. If they hold no records, the wrapper is empty and its `reason` says why."""
    pages = Pages.of(responses)
    ranked = rank(candidates(pages.bodies), len(pages.bodies))
    for candidate in ranked:
        if candidate.score < LEAST_SCORE:
            break
        if template := lower(candidate, pages.documents, strategy):
            draft = Draft.of(template, pages, "list")
            if draft.records and (fields := infer_fields(draft.sample)):
                return replace(draft.wrapper(fields), alternatives=_alternatives(ranked, candidate, pages))
    return Wrapper(reason="the pages have no repeated records", alternatives=_alternatives(ranked, None, pages))


def _alternatives(ranked: list[Candidate], chosen: Candidate | None, pages: Pages) -> tuple[Alternative, ...]:
    others = [candidate for candidate in ranked if candidate is not chosen][:_ALTERNATIVES]
    return tuple(
        Alternative(
            anchor_of(each, pages.documents), len(each.records), round(each.score, 1), each.records[0].text[:80]
        )
        for each in others
    )
