"""Learning from data: a response in JSON or XML, or what a page embeds for its scripts.

A page's data is used only if it has records that the markup lacks. The markup's cards are then joined to them.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import exp
from typing import Any

from scrapy.http import HtmlResponse, TextResponse
from turbohtml import Document

from scrapy_gi.documents.data.amounts import with_scales
from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.data.flattening import columns_of
from scrapy_gi.documents.data.keys import key_has, keys_on
from scrapy_gi.documents.data.paths import is_jmespath, path_of, search, written
from scrapy_gi.documents.data.slugs import built_url
from scrapy_gi.documents.data.source import DataColumn, DataSource, values_of
from scrapy_gi.documents.embedded import embedded_data
from scrapy_gi.documents.responses import data_of
from scrapy_gi.documents.text import text
from scrapy_gi.documents.urls import Base
from scrapy_gi.documents.xml import XML_ELEMENT
from scrapy_gi.errors import HintError
from scrapy_gi.extraction.query import as_xpath
from scrapy_gi.fields.identity.lasting_urls import lasting_url
from scrapy_gi.template.records.data_lists import DataList, data_lists, leaves, markup_path, subject_of
from scrapy_gi.wrapper.cards import Cards
from scrapy_gi.wrapper.continuity import remember
from scrapy_gi.wrapper.data_choice import DataChoice
from scrapy_gi.wrapper.draft import Pages
from scrapy_gi.wrapper.hints import Hints
from scrapy_gi.wrapper.hints.added_slots import joined
from scrapy_gi.wrapper.hints.by_example import best_match
from scrapy_gi.wrapper.hints.requested import drafts_by_request
from scrapy_gi.wrapper.wrapper import Alternative, Wrapper

logger = logging.getLogger(__name__)

#: The scores at which a list is as likely as not to be the records. A page embeds much that it never shows.
_EVEN_IN_A_RESPONSE, _EVEN_IN_A_PAGE = 4.5, 9.5
_MOST_LISTS = 5
_MOST_RECORDS = 1000  # of one response

Learner = Callable[[Pages], Wrapper]


@dataclass
class _Sample:
    responses: list[TextResponse]
    #: For embedded data, each response's page.
    originals: list[Document | None]
    roots: list[Any]

    def support(self, found: DataList) -> float:
        even = _EVEN_IN_A_PAGE if self.originals[0] else _EVEN_IN_A_RESPONSE
        return round(1 / (1 + exp(even - found.score)), 3)


def learned(pages: Pages, kind: str, strategy: str, hints: Hints, from_markup: Learner) -> Wrapper:
    """The wrapper for the pages' data if their records are there, and else the one that `from_markup` learns."""
    roots = [data_of(response) for response in pages.responses]
    if 2 * sum(root is not None for root in roots) > len(roots):
        sample = _Sample(pages.responses, [None] * len(roots), roots)
        return _from_response(sample, kind, strategy, hints, from_markup)
    try:
        markup, failure = from_markup(pages), None
    except HintError as error:  # the examples may be only in the data
        markup, failure = Wrapper(), error
    wrapper = _from_page(pages, markup, strategy, hints) if kind != "detail" else None
    if failure and not wrapper:
        raise failure
    return wrapper or markup


def _from_response(sample: _Sample, kind: str, strategy: str, hints: Hints, from_markup: Learner) -> Wrapper:
    if (path := markup_path(sample.roots)) is not None and not (hints.scope and _scoped(sample, hints.scope)):
        source = DataSource(written(path), is_markup=True)
        bodies = [source.markup(source.rows(root)) for root in sample.roots]
        fragments: list[TextResponse] = [
            HtmlResponse(each.url, body=body.encode(errors="replace"), encoding="utf-8")
            for each, body in zip(sample.responses, bodies, strict=True)
        ]
        with Pages.of(fragments) as pages:
            if (markup := from_markup(pages)).kind == "list":
                return replace(markup, data=source)
    if hints.scope:
        wrapper = _from_lists(sample, _scoped(sample, hints.scope), strategy, hints, is_detail=kind == "detail")
        return wrapper or Wrapper(support=0.0, reason=f"the scope {hints.scope!r} matches no records in the data")
    ranked = data_lists(sample.roots)
    lists = [each for each in ranked if sample.support(each) >= 0.5 or hints.examples] if kind != "detail" else []
    subject = subject_of(sample.roots) if kind != "list" else None
    if subject and (not lists or _is_part_of(lists[0], subject)):
        found = _from_lists(sample, [subject], strategy, hints, is_detail=True)
    else:
        found = _from_lists(sample, lists, strategy, hints)
    nothing = Wrapper(support=0.0, reason="the data has no list of records")
    return _with_alternatives(found or nothing, sample, ranked)


def _is_part_of(found: DataList, subject: DataList) -> bool:
    """Whether a list is one of a thing's details, such as its reviews, and not a collection's content."""
    keys = keys_on(found.path)
    is_inside = found.path[: len(subject.path)] == subject.path
    is_content = bool(keys) and key_has(keys[-1], "results")
    has_price = any(key_has(str(key), "money") for path in leaves(subject.rows[0]) for key in path[:1])
    return found.evidence["named as boilerplate"] > 0 or (
        is_inside and not is_content and (has_price or found.score < 10)
    )


def _from_page(pages: Pages, markup: Wrapper, strategy: str, hints: Hints) -> Wrapper | None:
    hinted = [field for field in markup.fields if field.name in hints.selectors]
    if (markup.kind != "none" and (hints.scope or hints.examples)) or any(field.fill for field in hinted):
        return None
    cards = Cards(markup, pages)
    if not hints.scope and not cards.may_be_incomplete():
        return None
    sample = _Sample(pages.responses, list(pages.documents), [embedded_data(each) for each in pages.documents])
    if hints.scope:
        return _from_lists(sample, _scoped(sample, hints.scope), strategy, hints)
    ranked = data_lists(sample.roots)
    if hints.examples:
        return _from_lists(sample, ranked, strategy, hints)
    best = cards.better_list(ranked[:_MOST_LISTS], sample.support)
    wrapper = _from_lists(sample, [best], strategy, hints, cards=cards) if best else None
    return wrapper and _with_alternatives(wrapper, sample, ranked)


def _scoped(sample: _Sample, scope: str) -> list[DataList]:
    """The list that the scope selects, or the one that it holds."""
    expression = _in_its_language(scope, sample.roots, relative=False)
    path = path_of(expression)
    pages = [DataSource(expression).rows(root) for root in sample.roots]
    if path is not None:
        within = [each for each in data_lists(sample.roots) if each.path[: len(path)] == path]
        own = [each for each in within if all(step is ... or step is None for step in each.path[len(path) :])]
        is_container = all(len(page) <= 1 and type(page and page[0]) is not list for page in pages)
        if found := own[:1] or (within[:1] if is_container and within and within[0].score > _EVEN_IN_A_PAGE else []):
            return found
        if is_container is False or any(page and type(page[0]) is list for page in pages):
            expression = written((*path, ...)) if path[-1:] != (...,) else expression
            pages = [DataSource(expression).rows(root) for root in sample.roots]
    return [DataList(path or (), None, pages, expression=expression)] if any(pages) else []


def _in_its_language(selector: str, values: list[Any], *, relative: bool) -> str:
    """JMESPath if that finds something. For XML it may be XPath or CSS instead, as in parsel."""
    is_xml = any(type(value) is dict and XML_ELEMENT in value for value in values[:5])
    if not is_xml or (is_jmespath(selector) and any(search(value, selector) for value in values[:20])):
        return selector
    return f"xpath:{as_xpath(selector, relative=relative)}"


def _from_lists(
    sample: _Sample,
    lists: list[DataList],
    strategy: str,
    hints: Hints,
    *,
    is_detail: bool = False,
    cards: Cards | None = None,
) -> Wrapper | None:
    """The wrapper for the first of the lists, or for the one that fits the examples or the requested fields."""
    lists = lists[: 2 * _MOST_LISTS if hints.examples else _MOST_LISTS if hints.fields.columns else 1]
    choices = [_choice(sample, each, hints, cards) for each in lists]
    if not (choices := [each for each in choices if each.records]):
        return None
    for each in choices:
        each.kind = "detail" if is_detail else "list"
    if hints.examples:
        choice, match, inferred = best_match(hints.examples, choices, strategy)
        drafts: Iterator[Any] = iter([(choice, match.draft, inferred)])
    else:
        match, drafts = None, drafts_by_request(hints.fields, choices, strategy)
    for choice, draft, inferred in drafts:
        assert isinstance(choice, DataChoice)
        selected = choice.selected_fields(draft)
        for name in hints.selectors.keys() - {field.name for field in selected}:
            logger.warning(
                "%s: for the field %r, the selector %r matches nothing",
                sample.responses[0].url,
                name,
                hints.selectors[name],
            )
        if fields := joined(selected, [field for field in inferred if field.name not in hints.selectors]):
            wrapper = choice.with_source(replace(hints, selectors={}).wrapper(choice, draft, fields, match))
            found = next(each for each in lists if each.source == choice.source.records)
            support = 1.0 if hints.scope or hints.examples or is_detail else sample.support(found)
            return remember(
                replace(wrapper, support=support, cards=cards.wrapper if cards and choice.source.join else None)
            )
    return None


def _choice(sample: _Sample, found: DataList, hints: Hints, cards: Cards | None) -> DataChoice:
    pages = [page[:_MOST_RECORDS] for page in found.pages]
    rows = [row for page in pages for row in page]
    originals = [each for each in sample.originals if each]
    shown = " ".join(text(body)[:100_000] for each in originals if (body := each.select_one("body")))
    columns = with_scales(columns_of(rows), rows, shown)
    columns = [*_built_urls(columns, rows, sample), *columns]
    header = "" if found.header is None else written(found.header)
    name = next(iter(keys_on(found.path)), "*") if originals else ""
    source = DataSource(found.source, name, header, tuple(columns))
    if cards:
        source, pages = cards.joined(source, pages)
    selectors = {name: _in_its_language(each, rows, relative=True) for name, each in hints.selectors.items()}
    return DataChoice.of(source, pages, sample.responses, sample.originals, selectors)


def _built_urls(columns: list[DataColumn], rows: list[Any], sample: _Sample) -> list[DataColumn]:
    """A link and a picture for records that state none, if their page shows some that hold their slug or id."""
    pages = [
        (each, Base(each, response.url))
        for each, response in zip(sample.originals, sample.responses, strict=True)
        if each
    ]
    built = []
    for kind, css, attribute in (("link", "a[href]", "href"), ("image", "img[src]", "src")) if pages else ():
        urls = [
            lasting_url(url)
            for page, base in pages
            for each in page.select(css)
            if (url := base.absolute(each.attr(attribute)))
        ]
        stated = [each.path for each in columns if each.kind == kind]
        known = {pages[0][1].absolute(text_of(value)) for path in stated for value in values_of(rows, path)}
        if len(known.intersection(urls)) < 2 and not (stated and kind == "image"):
            built.append(built_url(columns, rows, urls, "link" if kind == "link" else "image"))
    return [each for each in built if each]


def _with_alternatives(wrapper: Wrapper, sample: _Sample, ranked: list[DataList]) -> Wrapper:
    chosen = (path_of(wrapper.data.records) if wrapper.data else None) or (None,)
    alternatives: list[Alternative] = []
    for each in ranked:
        if each.path[: len(chosen)] != chosen and not each.evidence["part of a member"]:
            shown = " ".join(map(text_of, list(leaves(each.rows[0]).values())[:8]))[:80]
            support = round(sample.support(each) * (1 - wrapper.support / 2) ** 2, 3)
            alternatives.append(Alternative(each.source, len(each.rows), round(each.score, 1), shown, support))
    return replace(wrapper, alternatives=tuple(alternatives[: _MOST_LISTS - 1]))
