"""One learning run: from held pages to a new template, a changed one, or the finding that they hold no records."""

from collections.abc import Sequence
from dataclasses import dataclass

from scrapy_gi.crawl.sampling import events, evidence, rivals
from scrapy_gi.crawl.sampling.comparison import Readings, is_paginated, kept_share, read_all
from scrapy_gi.crawl.sampling.drift import NO_RECORDS, Misfit
from scrapy_gi.crawl.sampling.events import Event, count_pages
from scrapy_gi.crawl.sampling.library import Library, Result
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.page_template import Template
from scrapy_gi.crawl.sampling.relearner import Relearner
from scrapy_gi.crawl.sampling.sample_profile import profiled
from scrapy_gi.crawl.sampling.signature import Signature, repeated_characters
from scrapy_gi.fields.meaning.vocabulary import is_doubtful
from scrapy_gi.wrapper.continuity import carry_over
from scrapy_gi.wrapper.shared_names import share_names
from scrapy_gi.wrapper.wrapper import Reading, Wrapper

#: The share of a template's fields that a new wrapper must have to be its redesign: under its address, and elsewhere.
_SHARED_AT_ITS_ADDRESS, _SHARED_ELSEWHERE = 0.5, 0.8
_OUTRANKED = Misfit("no records", "the pages have a stronger list than the one that it reads")


@dataclass
class Rejection:
    """Why a learning run took no records from its pages."""

    reason: str = ""
    #: The wrapper that was learned and not trusted, if there was one, and its support in this crawl.
    wrapper: Wrapper | None = None
    support: float = 0.0
    #: Whether the pages are empty results, whatever they show instead.
    has_no_results: bool = False


class Learner:
    def __init__(self, library: Library, *, strict: bool) -> None:
        self._library = library
        self._strict = strict
        self._relearner = Relearner(library, strict=strict)

    def learn(self, pages: list[Page], others: Sequence[Signature]) -> list[Result] | Rejection:
        """Learn from pages that are alike. `others` are the signatures of the site's other kinds of page."""
        owner = self._library.owner_of(pages[0])
        if owner and (results := self._relearner.improve(owner, pages)):
            return results
        wrapper = self._best_wrapper(pages)
        found = read_all(wrapper, pages)
        readings = found if owner else self._with_results(found)
        if not readings:
            return (
                self._relearner.keep(owner, pages) if owner else Rejection(wrapper.reason, has_no_results=bool(found))
            )
        if outranked := self._outranked(wrapper, readings):
            if self._strict:
                return self._relearner.fail(outranked[0], pages, _OUTRANKED)
            self._retire(outranked, pages)
            owner = self._library.owner_of(pages[0])
        earlier = self._earlier_design(wrapper, readings, owner)
        if owner and earlier is None:
            self._name_second_list(owner, readings)
            return self._relearner.keep(owner, pages)
        # A wrapper that follows another on the same pages needs no further evidence.
        is_successor = outranked or (earlier and (earlier is owner or earlier.has_address_of(pages)))
        if not is_successor and (rejection := self._rejection(wrapper, readings, others)):
            return rejection
        return self._relearner.add_design(earlier, wrapper, list(readings)) if earlier else self.adopt(readings)

    def _with_results(self, readings: Readings) -> Readings:
        """The readings, without those of empty pages whose records are only suggestions or a side list."""
        if is_paginated(readings):
            return readings
        templates = [each for each in self._library.templates if not _yields_to(each, readings)]
        return {page: each for page, each in readings.items() if not evidence.has_no_results(page, each, templates)}

    def _rejection(self, wrapper: Wrapper, readings: Readings, others: Sequence[Signature]) -> Rejection | None:
        is_hinted = self._library.options.is_pointed and not self._library.templates
        support = evidence.weigh(wrapper, readings, others, is_hinted=is_hinted)
        if support >= evidence.DOUBTFUL:
            return None
        return Rejection("what it repeats looks like menus, teasers or prose", wrapper, support)

    def adopt(self, readings: Readings) -> list[Result]:
        """Make a new template of the wrapper that gave these readings."""
        library, pages = self._library, list(readings)
        wrapper = readings[pages[0]].wrapper
        # A template at this address has been replaced if it has read nothing yet, or if its pages led to these.
        replaced = (
            each for each in library.templates if each.has_address_of(pages) and (not each.used or pages[0].trail.ids)
        )
        if self._strict and (template := next(replaced, None)):
            return self._relearner.fail(template, pages, NO_RECORDS)
        old = self._outdated_by(wrapper, pages)
        again = " again, as its settings have changed," if old and not old.profile.is_retired else ""
        named = carry_over(old.wrapper, wrapper, edits_only=True) if old else self._with_shared_names(wrapper)
        named = profiled(named, readings if named is wrapper else read_all(named, pages), library.new_profile())
        template = library.save(old.name, named) if old else library.add(named)
        message = f"learned {template.name}{again} from {count_pages(pages)}: {_describe(template.wrapper)}"
        library.tell(Event("learned", message, pages, wrapper=template.wrapper))
        return library.accept_all(template, pages)

    def _with_shared_names(self, wrapper: Wrapper) -> Wrapper:
        """One fact is one column across a site's detail templates. Names that the user asked for stay."""
        if wrapper.kind != "detail" or self._library.options.hints.keys() - {"kind", "strategy"}:
            return wrapper
        details = [each.wrapper for each in self._library.templates if each.wrapper.kind == "detail"]
        return share_names(list({each.name: each for other in details for each in other.fields}.values()), wrapper)

    def _best_wrapper(self, pages: list[Page]) -> Wrapper:
        """The pages' wrapper, with a second try if that is doubtful."""
        wrapper = self._library.induce(pages)
        if wrapper.support >= evidence.DOUBTFUL:
            return wrapper
        if len(pages) == 1:
            # A callback can't wait for a second page to show that this one is an item's, but a list may have said so.
            is_item = pages[0].is_awaited and wrapper.kind == "none" and self._is_linked_by_a_record(pages[0])
            return self._library.induce(pages, kind="detail") if is_item else wrapper
        # Empty pages in a sample can hide its list.
        fullest = self._library.induce([max(pages, key=lambda page: repeated_characters(page.signature))])
        return fullest if fullest.kind == "list" and fullest.support > 2 * wrapper.support else wrapper

    def _is_linked_by_a_record(self, page: Page) -> bool:
        readings = (template.read(each) for template in self._library.templates for each in template.exemplars)
        return any(record.get("url") in (page.url, page.trail.start) for each in readings for record in each.records)

    def _outranked(self, wrapper: Wrapper, readings: Readings) -> list[Template]:
        """The templates that have been reading the wrong list on pages like these."""
        if self._library.options.locates_records:
            return []
        page, reading = max(readings.items(), key=lambda pair: len(pair[1].records))
        others = self._library.readers_of_other_lists(page, reading)
        beaten = [template for template in others if _is_beaten(template, page, readings)]
        doubtful = (each for each in self._library.templates if _yields_to(each, readings))
        beaten += [each for each in doubtful if each.has_address_of([page]) and not each.read(page).records]
        return [each for each in beaten if not (each.profile.is_paginated or each.is_chosen_by_user)]

    def _retire(self, templates: list[Template], pages: list[Page]) -> None:
        for template in templates:
            self._library.retire(template)
            message = f"{template.name} is no longer used, as {pages[0].url} has a stronger list than the one it reads"
            self._library.tell(Event("retired", message, pages))

    def _earlier_design(self, wrapper: Wrapper, readings: Readings, owner: Template | None) -> Template | None:
        """The template of which these pages are a new design, judged by its address and its fields."""
        page, reading = next(iter(readings.items()))
        ranked = []
        for template in self._library.templates:
            has_address = template is owner or template.has_address_of(readings)
            if template.wrapper.kind == wrapper.kind and _may_succeed(template, page, reading, has_address=has_address):
                share = kept_share(template.wrapper, carry_over(template.wrapper, wrapper))
                if share >= (_SHARED_AT_ITS_ADDRESS if has_address else _SHARED_ELSEWHERE):
                    ranked.append(((has_address, template is owner, share), template))
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _name_second_list(self, owner: Template, readings: Readings) -> None:
        page, reading = next(iter(readings.items()))
        if reading.wrapper.kind == "list" and not rivals.are_one_list(owner.read(page), reading):
            sample = " ".join(reading.nodes[0].stripped_strings)
            self._library.tell(events.second_list(page, reading.wrapper.plan.anchor, sample))

    def _outdated_by(self, wrapper: Wrapper, pages: list[Page]) -> Template | None:
        """The outdated template whose name, and whose user's edits, the wrapper takes over."""
        for template in sorted(self._library.outdated, key=lambda each: not each.has_address_of(pages)):
            is_same_kind = template.wrapper.kind == wrapper.kind
            if is_same_kind or (template.has_address_of(pages) and not template.profile.is_retired):
                return template
        return None


def _yields_to(template: Template, readings: Readings) -> bool:
    """Whether the template is doubtful, and the readings are of a likely list or of several likely detail pages."""
    likely = [each.wrapper.kind for each in readings.values() if each.wrapper.support >= evidence.DOUBTFUL]
    return 0 < template.support < evidence.DOUBTFUL and ("list" in likely or len(likely) > 1)


def _is_beaten(template: Template, page: Page, readings: Readings) -> bool:
    """Whether the template loses to a wrapper that was learned from its pages and reads other records there."""
    wrapper, theirs = readings[page].wrapper, template.read(page)
    if template.wrapper.kind != wrapper.kind:
        return template.support < wrapper.support or (
            template.sample_records == 1 and wrapper.support >= evidence.DOUBTFUL
        )
    # Two lists of like strength must not take turns from day to day, so one page counts only if it shows a new list.
    is_news = len(readings) > 1 or not evidence.is_side_list(page, readings[page], template)
    return is_news and not _has_few_results(template, theirs, readings[page])


def _has_few_results(template: Template, theirs: Reading, ours: Reading) -> bool:
    """Whether the template's list has only shrunk on this page, beside which any strip of suggestions looks strong."""
    has_shrunk = 2 * len(theirs.records) < template.profile.records_per_page
    return has_shrunk and ours.wrapper.support < template.wrapper.support


def _may_succeed(template: Template, page: Page, reading: Reading, *, has_address: bool) -> bool:
    """Whether the reading can be of the template's own records, in a new design."""
    theirs = template.read(page)
    if theirs.records and reading.wrapper.kind == "list" and evidence.is_side_list(page, reading, template):
        return False
    if template.misfit(theirs):
        # A template that is in use under another address is another template.
        return has_address or not template.used
    is_short = len(reading.records) < template.profile.records_per_page
    return rivals.are_one_list(theirs, reading) and not (is_short and _has_few_results(template, theirs, reading))


def _describe(wrapper: Wrapper) -> str:
    fields = [each for each in wrapper.fields if each.name in wrapper.item_class.fields]
    listed = ", ".join(each.name if each.type == "text" else f"{each.name} ({each.type})" for each in fields)
    doubts = ", ".join(f"{each.name} ({each.confidence:.0%})" for each in fields if is_doubtful(each))
    return f"{listed}. Check these doubtful names with scrapy gi show: {doubts}" if doubts else listed
