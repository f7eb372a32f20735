"""What a user says about a site: which fields they want, where the records are, known records, domain rules."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from scrapy_gi.errors import HintError
from scrapy_gi.fields import Field
from scrapy_gi.fields.rules import Rule, RuleError, for_site, load_rules
from scrapy_gi.fields.rules.syntax import Source
from scrapy_gi.template.records.candidates import CandidateList
from scrapy_gi.wrapper.draft import Draft
from scrapy_gi.wrapper.field_request import FieldRequest, Fields, unfilled
from scrapy_gi.wrapper.hints.added_slots import joined, wrapper_of
from scrapy_gi.wrapper.hints.choice import Choice
from scrapy_gi.wrapper.hints.domain_rules import by_rules, with_ruled
from scrapy_gi.wrapper.hints.example_fields import Match
from scrapy_gi.wrapper.hints.examples import Example, Examples, listed, load_examples
from scrapy_gi.wrapper.hints.field_selectors import (
    checked_selectors,
    copies_of,
    matches_nothing,
    selected_fields,
    selectors_matched,
)
from scrapy_gi.wrapper.hints.requested import with_requested
from scrapy_gi.wrapper.hints.scope import checked_scope
from scrapy_gi.wrapper.sites import site_of
from scrapy_gi.wrapper.wrapper import Wrapper

__all__ = ["Examples", "Hints", "Rules"]

logger = logging.getLogger(__name__)

Rules = Source | Iterable[Source]


@dataclass(frozen=True)
class Hints:
    rules: tuple[Rule, ...]
    scope: str
    selectors: Mapping[str, str]
    examples: list[Example]
    fields: FieldRequest

    @classmethod
    def of(
        cls,
        url: str,
        rules: Rules | None,
        scope: str | None,
        selectors: Mapping[str, str] | None,
        examples: Examples | None,
        fields: Fields | None,
    ) -> Hints:
        """The hints for the site at `url`. Raises HintError for one that no page could satisfy."""
        try:
            loaded = for_site(load_rules(rules), site_of(url)) if rules else ()
        except RuleError as error:
            raise BadRule(str(error)) from None
        except TypeError:
            raise HintError(f"The rules must be a file's path or a pack's name, not {rules!r}.") from None
        request = FieldRequest.of(fields)
        return cls(loaded, checked_scope(scope), checked_selectors(selectors), load_examples(examples), request)

    def preferred(self, ranked: list[CandidateList], lists: list[CandidateList]) -> list[CandidateList]:
        """The `lists` that the ranking accepts, with what the selectors or the rules point at put first."""
        lists = by_rules(self.rules, ranked, lists)
        if not self.selectors or not ranked:
            return lists
        matched = {candidate: selectors_matched(self.selectors, candidate.records) for candidate in ranked}
        best = max([*lists, *ranked], key=lambda candidate: matched[candidate])
        is_sure = best in lists or matched[best] == len(self.selectors)
        return [best, *(candidate for candidate in lists if candidate is not best)] if is_sure else lists

    def wrapper(self, choice: Choice, draft: Draft, inferred: Sequence[Field], match: Match | None = None) -> Wrapper:
        """The wrapper whose first fields are the hinted ones. A selector overrides a rule, and a rule an example."""
        selected = list(selected_fields(self.selectors, draft))
        names = {name.lower() for name in self.selectors}
        exemplified = match.fields if match else []
        shown = {field.name.lower() for field in exemplified}
        rules = [r for r in self.rules if r.name.lower() not in (names | shown if r.bundled else names)]
        others = [field for field in inferred if field.name.lower() not in names]
        copies = copies_of(selected, others, draft)
        others = [field for field in others if field.name not in copies]
        ruled, others = with_ruled(rules, draft, others, choice)
        names.update(field.name.lower() for field in ruled)
        hinted = [*ruled, *selected, *(field for field in exemplified if field.name.lower() not in names)]
        fields = joined(hinted, others)
        if self.fields.columns:
            fields = with_requested(self.fields, fields)
        lacking = unfilled(self.fields.columns, {field.name for field in fields}) if self.fields.warns else ""
        for message in filter(None, [*self._unmet(selected, match), lacking]):
            logger.warning("%s: %s", draft.sample.page_urls[0], message)
        return replace(wrapper_of(draft, fields, inferred, copies), requested=self.fields.columns)

    def _unmet(self, selected: list[Field], match: Match | None) -> list[str]:
        messages = [
            f"for the field {field.name!r}, the selector {selector!r} {matches_nothing(selector)}"
            for field, selector in zip(selected, self.selectors.values(), strict=True)
            if not field.fill
        ]
        if match and match.missing:
            messages.append(f"no record on the sample pages matches {listed(match.missing)}")
        for name, example in match.unplaced if match else ():
            value = example.values[name].text[:60]
            messages.append(f"the field {name!r} is left out: the record of {example.name} doesn't show {value!r}")
        advice = "stays text, as its day and month can't be told apart: use YYYY-MM-DD"
        return messages + [f"the field {name!r} {advice}" for name in (match.undated if match else ())]


class BadRule(HintError, RuleError):
    """A rule file can't be used. It can be caught as a HintError or as a RuleError."""
