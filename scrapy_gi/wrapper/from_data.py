"""Learning from data: a response in JSON or XML, or what a page embeds for its scripts.

A page's data is used only if it has records that the markup lacks. The markup's cards are then joined to them.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse, TextResponse

from scrapy_gi.documents.data.paths import written
from scrapy_gi.documents.data.source import DataSource
from scrapy_gi.documents.embedded import embedded_data
from scrapy_gi.documents.responses import data_of
from scrapy_gi.errors import HintError
from scrapy_gi.fields import Field
from scrapy_gi.template.records.data_pools import DataList, markup_path
from scrapy_gi.template.records.data_subject import is_part_of, subject_of
from scrapy_gi.wrapper.cards import Cards
from scrapy_gi.wrapper.continuity import remember
from scrapy_gi.wrapper.data_choice import DataChoice
from scrapy_gi.wrapper.data_sample import DataSample
from scrapy_gi.wrapper.draft import Draft, Pages
from scrapy_gi.wrapper.hints import Hints
from scrapy_gi.wrapper.hints.added_slots import joined
from scrapy_gi.wrapper.hints.by_example import best_match
from scrapy_gi.wrapper.hints.requested import drafts_by_request
from scrapy_gi.wrapper.wrapper import Wrapper

logger = logging.getLogger(__name__)

#: How many lists are drafted when examples or requested fields can choose among them.
_MOST_CHOICES = 8


def learned(pages: Pages, kind: str, strategy: str, hints: Hints, from_markup: Callable[[Pages], Wrapper]) -> Wrapper:
    """The wrapper for the pages' data if their records are there, and else the one that `from_markup` learns."""
    roots = [data_of(response) for response in pages.responses]
    if 2 * sum(root is not None for root in roots) > len(roots):
        learner = _DataLearner(DataSample(pages.responses, roots, []), kind, strategy, hints)
        return learner.from_html_values(from_markup) or learner.from_response()
    try:
        markup, failure = from_markup(pages), None
    except HintError as error:  # The examples may be only in the data.
        markup, failure = Wrapper(), error
    cards = Cards(markup, pages)
    if not _is_settled(cards, kind, hints) and (hints.scope or cards.may_be_incomplete()):
        sample = DataSample(pages.responses, [embedded_data(each) for each in pages.documents], pages.documents)
        if wrapper := _DataLearner(sample, kind, strategy, hints).from_page(cards):
            return wrapper
    if failure:
        raise failure
    return markup


def _is_settled(cards: Cards, kind: str, hints: Hints) -> bool:
    """Whether the markup has what the user pointed at."""
    markup = cards.wrapper
    if markup.kind != "none" and (hints.scope or hints.examples):
        return True
    is_selected = any(field.fill for field in markup.fields if field.name in hints.selectors)
    return is_selected or (kind == "detail" and not cards.is_shell)


@dataclass
class _DataLearner:
    sample: DataSample
    kind: str
    strategy: str
    hints: Hints

    def from_html_values(self, from_markup: Callable[[Pages], Wrapper]) -> Wrapper | None:
        """The wrapper for a list in the HTML that makes up most of the data, if there is such a list."""
        path = markup_path(self.sample.roots)
        if path is None or (self.hints.scope and self.sample.scoped(self.hints.scope)):
            return None
        source = DataSource(written(path), is_markup=True)
        fragments: list[TextResponse] = [
            HtmlResponse(each.url, body=source.markup(source.rows(root)).encode(errors="replace"), encoding="utf-8")
            for each, root in zip(self.sample.responses, self.sample.roots, strict=True)
        ]
        with Pages.of(fragments) as pages:
            markup = from_markup(pages)
        return replace(markup, data=source) if markup.kind == "list" else None

    def from_response(self) -> Wrapper:
        sample, scope = self.sample, self.hints.scope
        if scope:
            return self._scoped() or Wrapper(support=0.0, reason=f"the scope {scope!r} matches no records in the data")
        lists = [each for each in sample.ranked if sample.support(each) >= 0.5 or self.hints.examples]
        subject = subject_of(sample.roots) if self.kind != "list" else None
        wrapper = self._from_either(subject, lists) or Wrapper(support=0.0, reason="the data has no list of records")
        return replace(wrapper, alternatives=sample.alternatives(wrapper))

    def from_page(self, cards: Cards) -> Wrapper | None:
        sample, subject = self.sample, None
        if self.hints.scope:
            return self._scoped()
        if self.hints.examples:
            return self._from_lists(sample.ranked, "list")
        if self.kind != "list" and cards.is_shell:
            titles = (each.text for each in sample.documents[0].select("title, h1"))
            subject = subject_of(sample.roots, " ".join([urlsplit(sample.responses[0].url).path, *titles]))
        best = cards.better_list(sample.ranked, sample.support)
        wrapper = self._from_either(subject, [best] if best else [], cards)
        return wrapper and replace(wrapper, alternatives=sample.alternatives(wrapper))

    def _scoped(self) -> Wrapper | None:
        return self._from_lists(self.sample.scoped(self.hints.scope), "detail" if self.kind == "detail" else "list")

    def _from_either(
        self, subject: DataList | None, lists: list[DataList], cards: Cards | None = None
    ) -> Wrapper | None:
        lists = lists if self.kind != "detail" else []
        if subject and (not lists or is_part_of(lists[0], subject)):
            return self._from_lists([subject], "detail")
        return self._from_lists(lists, "list", cards)

    def _from_lists(
        self, lists: list[DataList], kind: Literal["list", "detail"], cards: Cards | None = None
    ) -> Wrapper | None:
        """The wrapper for the first of the lists, or for the one that fits the examples or the requested fields."""
        hints = self.hints
        lists = lists[: _MOST_CHOICES if hints.examples or hints.fields.columns else 1]
        found = {replace(self.sample.choice(each, hints.selectors, cards), kind=kind): each for each in lists}
        choices = [each for each in found if each.records]
        if hints.examples and choices:
            choice, match, inferred = best_match(hints.examples, choices, self.strategy)
            drafts = iter([(choice, match.draft, inferred)])
        else:
            match, drafts = None, drafts_by_request(hints.fields, choices, self.strategy)
        for choice, draft, inferred in drafts:
            assert isinstance(choice, DataChoice)
            if fields := self._with_selected(choice, draft, inferred):
                wrapper = choice.with_source(replace(hints, selectors={}).wrapper(choice, draft, fields, match))
                is_given = hints.scope or hints.examples or kind == "detail"
                support = 1.0 if is_given else self.sample.support(found[choice])
                joined_cards = cards.wrapper if cards and choice.source.join else None
                return remember(replace(wrapper, support=support, cards=joined_cards))
        return None

    def _with_selected(self, choice: DataChoice, draft: Draft, inferred: tuple[Field, ...]) -> list[Field]:
        selectors, selected = self.hints.selectors, choice.selected_fields(draft)
        for name in selectors.keys() - {field.name for field in selected}:
            url = self.sample.responses[0].url
            logger.warning("%s: for the field %r, the selector %r matches nothing", url, name, selectors[name])
        return joined(selected, [field for field in inferred if field.name not in selectors])
