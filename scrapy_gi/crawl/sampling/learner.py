"""One learning run: from held pages to a new template, a changed one, or the finding that they hold no records."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from scrapy_gi.crawl.sampling import evidence
from scrapy_gi.crawl.sampling.comparison import (
    Readings,
    changes,
    covers,
    filled,
    is_better,
    kept_share,
    read_all,
    sizes,
)
from scrapy_gi.crawl.sampling.drift import NO_RECORDS, Misfit
from scrapy_gi.crawl.sampling.events import Event
from scrapy_gi.crawl.sampling.library import Library, Result
from scrapy_gi.crawl.sampling.template import Profile, Template, profiled
from scrapy_gi.errors import HintError
from scrapy_gi.wrapper.continuity import carry_over

if TYPE_CHECKING:
    from scrapy_gi.crawl.options import SiteOptions
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.crawl.sampling.signature import Signature
    from scrapy_gi.wrapper.wrapper import Wrapper

#: The share of a template's fields that a new wrapper must have to be its redesign: under its address, and elsewhere.
_KIN_AT_HOME, _KIN_ELSEWHERE = 0.5, 0.8
_MOST_EXEMPLARS = 10
_FEWER_RECORDS = Misfit("no records", "some of its records are no longer found")


@dataclass
class Verdict:
    """The results of the pages that gave records. If none did, why not, and how near they came."""

    results: list[Result] = field(default_factory=list)
    reason: str = ""
    weight: int | None = None


@dataclass
class Learner:
    library: Library
    options: SiteOptions
    strict: bool
    tell: Callable[[Event], None]

    def study(self, pages: list[Page], others: Sequence[Signature], *, alone: bool) -> Verdict:
        """Learn from pages that are alike. With `alone`, the site has nothing else that could be its records."""
        owner = next((t for t in self.library.templates if t.recognises(pages[0], t.read(pages[0]))), None)
        misfit = owner.misfit(owner.read(pages[0])) if owner else None
        if owner and misfit and misfit.kind == "new text" and (verdict := self._extend(owner, pages, misfit)):
            return verdict
        wrapper = self._induce(pages)
        readings = read_all(wrapper, pages)
        kin = self._kin_of(wrapper, pages, owner) if readings else None
        if owner and kin is None:
            return self._keep(owner, pages, misfit)
        if not readings:
            return Verdict(reason=wrapper.reason or "no records were found")
        if kin is None or not (kin is owner or _is_at_home(kin, pages)):
            asked = self.options.is_pointed and not self.library.templates
            weight = evidence.weigh(wrapper, readings, others, asked=asked)
            if weight < evidence.ENOUGH and not (alone and evidence.is_conceivable(weight)):
                return Verdict(
                    reason="it has no repeated records, other than what looks like menus, teasers or prose",
                    weight=weight,
                )
        if kin:
            return self._relearn(kin, wrapper, pages)
        # Other records have taken a template's place: it has found none of its own, or its pages led here.
        ousted = (t for t in self.library.templates if _is_at_home(t, pages) and (not t.used or pages[0].trail.ids))
        if self.strict and (template := next(ousted, None)):
            return self._fail(template, pages, NO_RECORDS)
        return self._found(wrapper, readings)

    def _induce(self, pages: Sequence[Page]) -> Wrapper:
        from scrapy_gi.wrapper.induce import induce

        responses, hints = [page.response for page in pages], dict(self.options.hints)
        try:
            return induce(responses, **hints)
        except HintError as error:
            if hints.pop("examples", None) is None:
                raise
            # Examples go out of date, and stand on one page only. Once a wrapper has their names, those carry over.
            wrapper = induce(responses, **hints)
            if not self.library.templates and wrapper.kind != "none":
                self.tell(Event("hint", f"learning without the examples: {error}", pages))
            return wrapper

    def _kin_of(self, wrapper: Wrapper, pages: list[Page], owner: Template | None) -> Template | None:
        """The template of which these pages are a new design, judged by its address and its fields."""
        ranked = []
        for template in self.library.templates:
            at_home = template is owner or _is_at_home(template, pages)
            # A template that is in use under another address is another template, unless it reads these pages too.
            possible = at_home or not template.used or template.misfit(template.read(pages[0])) is None
            if possible and template.wrapper.kind == wrapper.kind:
                share = kept_share(template.wrapper, carry_over(template.wrapper, wrapper))
                if share >= (_KIN_AT_HOME if at_home else _KIN_ELSEWHERE):
                    ranked.append(((at_home, template is owner, share), template))
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _found(self, wrapper: Wrapper, readings: Readings) -> Verdict:
        pages = list(readings)
        outdated = sorted(self.library.outdated, key=lambda each: not _is_at_home(each, pages))
        old = next((each for each in outdated if _is_at_home(each, pages) or each.wrapper.kind == wrapper.kind), None)
        if old:
            wrapper = carry_over(old.wrapper, wrapper, edits_only=True)
            template = self.library.save(old.name, self._profiled(wrapper, readings))
        else:
            template = self.library.add(self._profiled(wrapper, readings))
        again = " again, as its settings have changed," if old else ""
        message = f"learned {template.name}{again} from {_count(pages)}: {describe(template.wrapper)}"
        self.tell(Event("learned", message, pages, wrapper=template.wrapper))
        return self._accept(template, pages)

    def _extend(self, owner: Template, pages: list[Page], misfit: Misfit) -> Verdict | None:
        """Learn from the old pages and the new together. None if one wrapper can't read both."""
        previous, both = owner.wrapper, [*pages, *owner.exemplars]
        wrapper = self._induce(both) if len(both) > 1 else None
        if wrapper is None or wrapper.kind != previous.kind:
            return None
        wrapper = carry_over(previous, wrapper)
        old, new = read_all(previous, both), read_all(wrapper, both)
        if sizes(new) != sizes(old):
            return None
        if covers(old, new):
            return self._keep(owner, pages, misfit)
        if self.strict:
            return self._fail(owner, pages, misfit)
        if kept_share(previous, wrapper) == 1 and covers(new, old):
            template = self.library.save(owner.name, profiled(wrapper, new, owner.profile))
            owner.alarms += 0.5
        elif filled(new, pages) > filled(old, pages):
            template = self.library.add(self._profiled(wrapper, new))
            template.alarms = owner.alarms = owner.alarms + 1
        else:
            return None
        # The pages with the new field must be among those that the next learning run learns from.
        template.exemplars = [pages[0], *owner.exemplars][: max(_MOST_EXEMPLARS, len(owner.exemplars))]
        return self._relearned(template, previous, pages, misfit)

    def _relearn(self, kin: Template, wrapper: Wrapper, pages: list[Page]) -> Verdict:
        """Add the new design beside the old, which may come back at any page."""
        wrapper = carry_over(kin.wrapper, wrapper)
        old, new = read_all(kin.wrapper, pages), read_all(wrapper, pages)
        misfit = next(filter(None, (kin.misfit(kin.read(page)) for page in new)), None)
        if misfit is None and sum(sizes(new).values()) > sum(sizes(old).values()):
            misfit = _FEWER_RECORDS
        if misfit is None or not is_better(new, old, misfit):
            return self._keep(kin, pages, misfit)
        if self.strict:
            return self._fail(kin, pages, misfit)
        # One odd page gets its records out, but leaves no wrapper behind.
        if len(new) == 1 and kin.used:
            template = Template(replace(wrapper, notes={}))
        else:
            template = self.library.add(self._profiled(wrapper, new))
        if misfit.kind == "new text":
            template.alarms = kin.alarms = kin.alarms + 1
        else:
            self._tell_drift(kin, pages, misfit)
        return self._relearned(template, kin.wrapper, pages, misfit)

    def _relearned(self, template: Template, previous: Wrapper, pages: list[Page], misfit: Misfit) -> Verdict:
        why = f", as {misfit.reason}" if misfit.kind == "new text" else ""
        message = f"learned {template.name} from {_count(pages)}{why}: {changes(previous, template.wrapper)}"
        self.tell(Event("relearned", message, pages, wrapper=template.wrapper, previous=previous))
        return self._accept(template, pages)

    def _keep(self, template: Template, pages: list[Page], misfit: Misfit | None) -> Verdict:
        """Learning does no better than the wrapper there is, so teach that not to balk at such pages."""
        readings = read_all(template.wrapper, pages)
        fields = template.wrapper.fields
        is_missing = misfit and misfit.kind == "missing" and not _is_optional(template, pages, readings, misfit.fields)
        gone = misfit if is_missing else None
        if gone and self.strict:
            return self._fail(template, pages, gone)
        if misfit:
            fields = tuple(replace(each, fill=0.5) if each.name in misfit.fields else each for each in fields)
        if len(readings) > 1 and not self.strict:
            profile = template.profile.including(readings)
            if (profile, fields) != (template.profile, template.wrapper.fields):
                self.library.save(template.name, profile.noted_in(replace(template.wrapper, fields=fields)))
        if gone:
            self._tell_drift(template, pages, gone)
        if misfit and misfit.kind == "new text":
            template.alarms += 1
        return self._accept(template, pages)

    def _fail(self, template: Template, pages: list[Page], misfit: Misfit) -> Verdict:
        """What strict mode does in place of learning again. Pages that only have more to them still fit."""
        if misfit.kind == "new text":
            self._tell_drift(template, pages, misfit)
            return self._keep(template, pages, misfit)
        self._tell_drift(template, pages, misfit, "gi_missing_field" if misfit.kind == "missing" else "gi_drift")
        return Verdict([Result(page, []) for page in pages])

    def _tell_drift(self, template: Template, pages: list[Page], misfit: Misfit, close_reason: str = "") -> None:
        message = f"{template.name} doesn't fit {_count(pages)} ({pages[0].url}): {misfit.reason}"
        self.tell(Event("drift", message, pages, wrapper=template.wrapper, close_reason=close_reason))

    def _profiled(self, wrapper: Wrapper, readings: Readings) -> Wrapper:
        return profiled(wrapper, readings, Profile(self.library.settings_digest))

    def _accept(self, template: Template, pages: list[Page]) -> Verdict:
        readings = read_all(template.wrapper, pages)
        results = [self.library.accept(page, template, reading) for page, reading in readings.items()]
        return Verdict(results, reason="no records were found")


def _is_at_home(template: Template, pages: Sequence[Page]) -> bool:
    return any(page.address in template.profile.addresses for page in pages)


def _is_optional(template: Template, pages: Sequence[Page], readings: Readings, names: Sequence[str]) -> bool:
    """A detail sample is a handful of records, so a field that these pages lack and others have was never certain."""
    comes_and_goes = template.last_read > pages[0].serial or (template.used and len(pages) == 1)
    some_have_it = {name for each in readings.values() for record in each.records for name in record}.issuperset(names)
    return template.wrapper.kind == "detail" and (comes_and_goes or some_have_it)


def _count(pages: Sequence[Page]) -> str:
    return "1 page" if len(pages) == 1 else f"{len(pages)} pages"


def describe(wrapper: Wrapper) -> str:
    return ", ".join(each.name if each.type == "text" else f"{each.name} ({each.type})" for each in wrapper.fields)
