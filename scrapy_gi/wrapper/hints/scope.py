"""A scope: the user's selector for the records, or for what holds them."""

from collections import Counter
from math import log

from turbohtml import Element

from scrapy_gi.errors import HintError
from scrapy_gi.extraction.query import query
from scrapy_gi.template.compile.lowering import anchor_of, anchors_of
from scrapy_gi.template.pooling import Pool
from scrapy_gi.template.records.candidates import CandidateList, candidates
from scrapy_gi.template.records.membership import header_rows
from scrapy_gi.template.records.ranking import LEAST_SCORE, rank
from scrapy_gi.template.records.sole import CONTAINER_TAGS, MEMBER_TAGS, sole_record
from scrapy_gi.template.records.subject import subjects_of
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.wrapper.draft import Pages
from scrapy_gi.wrapper.hints.choice import Choice, ListChoice, PageChoice
from scrapy_gi.wrapper.hints.field_selectors import checked_selector

#: The share of the matches' content that a list must make up for them to be its containers: one a page, or several.
_SHARE_OF_ONE, _SHARE_OF_SEVERAL = 0.4, 0.75


def checked_scope(scope: str | None) -> str:
    if scope is None:
        return ""
    scope = checked_selector(scope, "The scope")
    if query(scope).attribute or scope.endswith(("::text", "/text()")):
        raise HintError(f"The scope {scope!r} must select elements, not their text or attributes.")
    return scope


def scoped_choices(scope: str, pages: Pages, ranked: list[CandidateList], kind: str) -> list[Choice]:
    """What the scope may mean, the likeliest first. Empty if it matches nothing that has content."""
    elements = {element for document in pages.documents for element in query(scope).elements(document)}
    if kind != "detail" and (offered := _offered_as(scope, elements, ranked, pages)):
        return [ListChoice(offered, pages, confined=True)]
    matched = [node for body in pages.bodies for node in body.walk() if node.tag != TEXT and node.element in elements]
    matches = _without_nested([node for node in matched if node.weight])
    if not matches:
        return []
    if kind == "detail":
        urls = {body: response.url for body, response in zip(pages.bodies, pages.responses, strict=True)}
        return [PageChoice(subjects_of(matches, [urls[node.page] for node in matches]), pages, scope)]
    is_alone = max(Counter(node.page for node in matches).values()) == 1
    lists = _as_containers(scope, matches, pages)
    holding = [each for each in lists if _fills(each.candidate, matches, is_alone)]
    return [*holding, *_as_records(scope, matches, pages, ranked, is_alone), *(e for e in lists if e not in holding)]


def _offered_as(scope: str, elements: set[Element], ranked: list[CandidateList], pages: Pages) -> CandidateList | None:
    """The list for which a wrapper's alternatives give this very scope."""
    starting_there = (each for each in ranked if anchors_of(each)[0].element in elements)
    return next((each for each in starting_there if anchor_of(each, pages.documents) == scope), None)


def _as_containers(scope: str, matches: list[Node], pages: Pages) -> list[ListChoice]:
    """The lists inside the matches."""
    own = set(matches)
    inner = [candidate for candidate in candidates(pages.bodies, matches) if own.isdisjoint(anchors_of(candidate))]
    return [ListChoice(candidate, pages, True, scope, matches) for candidate in rank(inner, len(pages.bodies))]


def _as_records(
    scope: str, matches: list[Node], pages: Pages, ranked: list[CandidateList], is_alone: bool
) -> list[ListChoice]:
    """The choices in which each match is one record, or holds just one."""
    own = set(matches)
    records = [sole_record(node) for node in matches] if is_alone else matches
    if records != matches and own.isdisjoint(records):
        return [ListChoice(_candidate_of(records), pages, True, scope, matches)]
    # A match may be one row of a record that goes on in its siblings.
    spanning = [each for each in ranked if each.cut and _has_one_each(each, own)]
    choices = [ListChoice(each, pages, True, scope if own.issuperset(anchors_of(each)) else "") for each in spanning]
    return [*choices, ListChoice(_candidate_of(matches), pages, True, scope)]


def _without_nested(nodes: list[Node]) -> list[Node]:
    everything = set(nodes)
    return [node for node in nodes if everything.isdisjoint(node.ancestors())]


def _has_one_each(spanning: CandidateList, matches: set[Node]) -> bool:
    counts = [sum(child in matches for child in record.children) for record in spanning.records]
    return counts.count(1) >= 0.9 * max(len(counts), len(matches))


def _candidate_of(records: list[Node]) -> CandidateList:
    headers = header_rows(records)
    return CandidateList([node for node in records if node not in headers] or records, Pool(records), headers=headers)


def _fills(inner: CandidateList, matches: list[Node], is_alone: bool) -> bool:
    """Whether the list is what the matches are there to hold, as opposed to a record's cells, lines or tags."""
    share = inner.weight / sum(node.weight for node in matches)
    if inner.evidence["columns"] or (inner.records[0].tag in ("td", "th") and inner.evidence["slots"] < log(1.5)):
        return False
    if matches[0].tag in CONTAINER_TAGS and share >= _SHARE_OF_ONE:
        return True
    if not is_alone:
        return share >= _SHARE_OF_SEVERAL and inner.evidence["slots"] > log(1.5) and inner.evidence["regularity"] > 0.6
    are_members = inner.records[0].tag in MEMBER_TAGS or len(inner.records) >= 4 * len(matches)
    is_list = are_members or inner.evidence["slots"] > log(1.5)
    return inner.score >= LEAST_SCORE or (is_list and share >= _SHARE_OF_ONE)
