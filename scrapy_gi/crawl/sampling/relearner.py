"""What a learning run does for pages of a known template: add fields to it, add a new design, or keep it as it is."""

from collections.abc import Sequence
from dataclasses import replace

from scrapy_gi.crawl.sampling import rivals
from scrapy_gi.crawl.sampling.comparison import (
    Readings,
    changes,
    covers,
    distinct,
    filled,
    is_better,
    kept_share,
    read_all,
    sizes,
)
from scrapy_gi.crawl.sampling.drift import Misfit
from scrapy_gi.crawl.sampling.events import Event, count_pages
from scrapy_gi.crawl.sampling.library import Library, Result
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.page_template import Template
from scrapy_gi.crawl.sampling.sample_profile import profiled
from scrapy_gi.wrapper.continuity import carry_over
from scrapy_gi.wrapper.wrapper import Wrapper

_MOST_EXEMPLARS = 10
_FEWER_RECORDS = Misfit("no records", "some of its records are no longer found")


class Relearner:
    def __init__(self, library: Library, *, strict: bool) -> None:
        self._library, self._strict = library, strict

    def improve(self, template: Template, pages: list[Page]) -> list[Result] | None:
        """Learn from these pages and the template's earlier ones together. Returns None if that doesn't help."""
        sample = distinct([*pages, *template.exemplars])
        return self._replace_outgrown(template, pages, sample) or self._add_fields(template, pages, sample)

    def _add_fields(self, template: Template, pages: list[Page], sample: list[Page]) -> list[Result] | None:
        """If the pages only have text that no field takes, add fields for it."""
        previous = template.wrapper
        reading = template.read(pages[0])
        misfit = template.misfit(reading)
        if not misfit or misfit.kind != "unusual" or misfit.fields or len(sample) == 1:
            return None
        wrapper = None if self._library.is_contested(pages[0], template, reading) else self._library.induce(sample)
        if not wrapper or wrapper.kind != previous.kind:
            return None
        wrapper = carry_over(previous, wrapper)
        old, new = read_all(previous, sample), read_all(wrapper, sample)
        if sizes(new) != sizes(old):
            return None
        if covers(old, new):
            return self.keep(template, pages)
        if self._strict:
            return self.fail(template, pages, misfit)
        if kept_share(previous, wrapper) == 1 and covers(new, old):
            extended = self._library.save(template.name, profiled(wrapper, new, template.profile))
            template.alarms += 0.5
        elif filled(new, pages) > filled(old, pages):
            extended = self._library.add(profiled(wrapper, new, self._library.new_profile()))
            extended.alarms = template.alarms = template.alarms + 1
        else:
            return None
        # The next learning run must see a page with the new field, or it would lose that field again.
        extended.exemplars = [pages[0], *template.exemplars][: max(_MOST_EXEMPLARS, len(template.exemplars))]
        return self._relearned(extended, previous, pages, misfit.reason)

    def _replace_outgrown(self, template: Template, pages: list[Page], sample: list[Page]) -> list[Result] | None:
        """If the pages are a much better sample than the template had, learn it afresh from them."""
        previous, old = template.wrapper, read_all(template.wrapper, sample)
        if not template.is_outgrown_by(sum(sizes(old).values())) or self._library.options.locates_records:
            return None
        wrapper = None if self._strict else self._library.induce(sample)
        new = read_all(wrapper, sample) if wrapper else {}
        first = next(iter(old), pages[0])
        if not wrapper or new.keys() != old.keys() or not rivals.are_one_list(old[first], new[first]):
            template.sample_records = sum(sizes(old).values())
            return None
        # Names that were guessed from so little are only kept if this crawl has already given items under them.
        wrapper = carry_over(previous, wrapper, edits_only=template.is_poor and not template.used)
        self._library.save(template.name, profiled(wrapper, read_all(wrapper, sample), self._library.new_profile()))
        return self._relearned(template, previous, pages, "its sample was too small")

    def add_design(self, earlier: Template, wrapper: Wrapper, pages: list[Page]) -> list[Result]:
        """Save the wrapper under the earlier design's field names. That design stays, as it may return on any page."""
        wrapper = carry_over(earlier.wrapper, wrapper)
        old, new = read_all(earlier.wrapper, pages), read_all(wrapper, pages)
        misfit = next(filter(None, (earlier.misfit(earlier.read(page)) for page in new)), None)
        if misfit is None and sum(sizes(new).values()) > sum(sizes(old).values()):
            misfit = _FEWER_RECORDS
        if misfit is None or not is_better(new, old, misfit):
            return self.keep(earlier, pages, misfit)
        if self._strict:
            return self.fail(earlier, pages, misfit)
        # One odd page gets its records out, but leaves no wrapper in the store.
        if len(new) == 1 and earlier.used:
            template = self._library.temporary[pages[0].url] = Template(replace(wrapper, notes={}))
        else:
            template = self._library.add(profiled(wrapper, new, self._library.new_profile()))
        if misfit.kind == "unusual":
            template.alarms = earlier.alarms = earlier.alarms + 1
        elif earlier.used and misfit.kind != "moved" and kept_share(earlier.wrapper, wrapper) == 1:
            # Nothing is lost, as the earlier design still fits other pages and the new one has all its fields.
            message = f"{pages[0].url} shows the records of {earlier.name} in another layout"
            self._library.tell(Event("second layout", message, pages, wrapper=earlier.wrapper))
        else:
            self._tell_drift(earlier, pages, misfit)
        return self._relearned(template, earlier.wrapper, pages, misfit.reason if misfit.kind == "unusual" else "")

    def keep(self, template: Template, pages: list[Page], misfit: Misfit | None = None) -> list[Result]:
        """Learning gave no better wrapper, so keep the current one and stop holding pages like these."""
        misfit = misfit or template.misfit(template.read(pages[0]))
        readings = read_all(template.wrapper, pages)
        if misfit and misfit.kind == "missing" and not _is_optional(template, pages, readings, misfit.fields):
            if self._strict:
                return self.fail(template, pages, misfit)
            if not _simply_lack(template, readings, misfit.fields):
                self._tell_drift(template, pages, misfit)
        if misfit and misfit.kind == "unusual":
            template.alarms += 1
        template.note_no_better(readings)
        # One page is too little to change what is saved.
        if len(readings) > 1 and not self._strict:
            self._widen(template, readings)
        return self._library.accept_all(template, pages)

    def _widen(self, template: Template, readings: Readings) -> None:
        """Save that these pages are the template's too, and that the fields they lack are optional."""
        wrapper, profile = template.wrapper, template.profile.including(readings)
        if template.is_chosen_by_user:  # A stronger list that it leaves out must be noticed and named on every crawl.
            profile = replace(profile, side_lists=template.profile.side_lists)
        if profile != template.profile:
            self._library.save(template.name, profile.noted_in(wrapper))

    def fail(self, template: Template, pages: list[Page], misfit: Misfit) -> list[Result]:
        """What strict mode does in place of learning again. Pages that are only unusual still give their records."""
        if misfit.kind == "unusual":
            self._tell_drift(template, pages, misfit)
            return self.keep(template, pages, misfit)
        self._tell_drift(template, pages, misfit, "gi_missing_field" if misfit.kind == "missing" else "gi_drift")
        return [Result(page, []) for page in pages]

    def _relearned(self, template: Template, previous: Wrapper, pages: list[Page], reason: str) -> list[Result]:
        why = reason and f", as {reason}"
        message = f"learned {template.name} from {count_pages(pages)}{why}: {changes(previous, template.wrapper)}"
        self._library.tell(Event("relearned", message, pages, wrapper=template.wrapper, previous=previous))
        return self._library.accept_all(template, pages)

    def _tell_drift(self, template: Template, pages: list[Page], misfit: Misfit, close_reason: str = "") -> None:
        message = f"{template.name} doesn't fit {count_pages(pages)} ({pages[0].url}): {misfit.reason}"
        self._library.tell(Event("drift", message, pages, wrapper=template.wrapper, close_reason=close_reason))


def _is_optional(template: Template, pages: Sequence[Page], readings: Readings, names: Sequence[str]) -> bool:
    """Whether other detail pages have the fields that these lack. A sample of a few records can't show what is rare."""
    comes_and_goes = template.last_read > pages[0].serial or (template.used and len(pages) == 1)
    some_have_it = {name for each in readings.values() for record in each.records for name in record}.issuperset(names)
    return template.wrapper.kind == "detail" and (comes_and_goes or some_have_it)


def _simply_lack(template: Template, readings: Readings, names: Sequence[str]) -> bool:
    """Whether the pages show nothing in place of fields that this crawl has found elsewhere, as old posts may."""
    lacking = [each for each in template.wrapper.fields if each.name in names]
    # A site that stops showing these has more likely ended the session than left them out.
    is_vital = any(each.name in ("title", "url") or each.type == "money" for each in lacking)
    has_other_text = any(any(reading.unmatched()) for reading in readings.values())
    return template.used and not (is_vital or has_other_text)
