"""One site's templates: routing a page to one of them, and keeping them in step with the store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from turbohtml import Element

from scrapy_gi.crawl.navigation.duplicates import Recent
from scrapy_gi.crawl.options import SiteOptions
from scrapy_gi.crawl.sampling import events, evidence, rivals
from scrapy_gi.crawl.sampling.comparison import read_all
from scrapy_gi.crawl.sampling.page import Page, learn_from
from scrapy_gi.crawl.sampling.page_template import Template
from scrapy_gi.crawl.sampling.sample_profile import SampleProfile
from scrapy_gi.crawl.stores.store import Store
from scrapy_gi.errors import HintError
from scrapy_gi.wrapper.continuity import CHOSEN_SCOPE
from scrapy_gi.wrapper.items import Record
from scrapy_gi.wrapper.wrapper import Reading, Wrapper


class Overtaken(Exception):
    """Another worker saved its wrapper first. That one is now in the library, and may read our pages too."""


@dataclass(frozen=True)
class Result:
    """What became of a page. Each page gets exactly one."""

    page: Page
    records: list[Record]
    #: The template that read the records. Its wrapper's `kind` says whether the page is a list or a detail page.
    template: Template | None = None
    #: Whether the page was refused, or raised an error.
    failed: bool = False
    #: Each record's element.
    nodes: Sequence[Element] = ()


class Library:
    def __init__(
        self,
        store: Store,
        spider: str,
        site: str,
        options: SiteOptions,
        sample_pages: int,
        tell: Callable[[events.Event], None],
    ) -> None:
        self.options, self.sample_pages, self.tell = options, sample_pages, tell
        self._settings_digest = options.digest()
        #: The templates that read pages. The one last used comes first.
        self.templates: list[Template] = []
        #: Those that are retired, or were learned under other hints. New wrappers take their names.
        self.outdated: list[Template] = []
        #: The unsaved templates of odd pages, by URL. A form's answers all have one URL and so never fill a sample, and
        #: each of them would otherwise need a learning run.
        self.temporary: Recent[str, Template] = Recent(10)
        #: All of them by name, with those that can't be run.
        self._named: dict[str, Template] = {}
        self._taken: set[str] = set()
        self._store, self._spider, self._site = store, spider, site

    def refresh(self) -> bool:
        """Take in what earlier crawls and other workers have saved. Returns whether there was anything."""
        has_changed = False
        for wrapper in self._store.load(self._spider, self._site):
            known = self._named.get(wrapper.notes["template_id"])
            if known is None or known.wrapper.notes.get("revision") != wrapper.notes["revision"]:
                has_changed = True
                template = self._file(wrapper)
                try:
                    template.compile()
                except Exception as error:
                    self._unfile(template)
                    message = f"the saved {template.name} can't be run, and is left as it is: {error!r}"
                    self.tell(events.Event("broken", message))
        return has_changed

    def induce(self, pages: Sequence[Page], **defaults: Any) -> Wrapper:
        """A wrapper for these pages, under the site's hints."""
        if pages[0].kind != "auto":
            defaults["kind"] = pages[0].kind
        hints = {**defaults, **self.options.hints}
        for template in self.templates:
            if (scope := template.wrapper.notes.get(CHOSEN_SCOPE)) and template.read(pages[0]).records:
                hints.setdefault("scope", scope)
        try:
            return learn_from(pages, hints)
        except HintError as error:
            if hints.pop("examples", None) is None:
                raise
            # Examples go out of date, and stand on one page only. Once a wrapper has their names, those carry over.
            wrapper = learn_from(pages, hints)
            if not self.templates and wrapper.kind != "none":
                self.tell(events.Event("hint", f"learning without the examples: {error}", pages))
            return wrapper

    def new_profile(self) -> SampleProfile:
        return SampleProfile(self._settings_digest)

    def add(self, wrapper: Wrapper) -> Template:
        # Workers that learn the same template choose the same name, so that the store lets only one of them win.
        names = (f"{wrapper.kind}-{number}" for number in count(1))
        return self.save(next(name for name in names if name not in self._named and name not in self._taken), wrapper)

    def save(self, name: str, wrapper: Wrapper) -> Template:
        saved = self._store.save(self._spider, self._site, name, wrapper)
        template = self._file(saved)
        self._taken.add(name)  # The store chooses another name if this one holds a file that can't be read.
        if saved.fields != wrapper.fields or template.profile != SampleProfile.of(wrapper):
            raise Overtaken
        return template

    def retire(self, template: Template) -> None:
        self.save(template.name, replace(template.profile, is_retired=True).noted_in(template.wrapper))

    def _file(self, wrapper: Wrapper) -> Template:
        if template := self._named.get(wrapper.notes["template_id"]):
            self._unfile(template)
            template.use(wrapper)
        else:
            template = self._named[wrapper.notes["template_id"]] = Template(wrapper)
        is_current = template.profile.settings in ("", self._settings_digest) and not template.profile.is_retired
        (self.templates if is_current else self.outdated).insert(0, template)
        return template

    def _unfile(self, template: Template) -> None:
        for templates in (self.templates, self.outdated):
            if template in templates:
                templates.remove(template)

    def route(self, page: Page, *, quickly: bool = False) -> Result | None:
        """The page's records, if it is a template's and fits. `quickly` tries only the routes that are known."""
        for template in filter(None, [*self.templates, self.temporary.get(page.url)]):
            if quickly and page.section not in template.sections:
                continue
            reading = template.read(page)
            if not (template.has_route(page, reading) if quickly else template.recognises(page, reading)):
                continue
            if evidence.says_no_results(page, reading):
                self.tell(events.no_results([page]))
                return Result(page, [])
            if not template.misfit(reading) and not self.is_contested(page, template, reading):
                if not quickly:
                    template.add_route(page, reading)
                return self.accept(page, template, reading)
        return None

    def owner_of(self, page: Page) -> Template | None:
        """The template that the page belongs to, whether or not it fits."""
        return next((each for each in self.templates if each.recognises(page, each.read(page))), None)

    def is_contested(self, page: Page, template: Template, reading: Reading) -> bool:
        """Whether the page may teach a better wrapper: it has far more records than the sample, or another list."""
        if self.options.locates_records:
            return False
        is_detail = template.wrapper.kind == "detail"
        records = len({each.url for each in (page, *template.exemplars)}) if is_detail else len(reading.records)
        if template.is_outgrown_by(records) or (template.needs_more_pages and not template.used):
            return True
        # Reviews and related items come and go on detail pages, and are no reason to doubt a good wrapper.
        if template.profile.is_paginated or (is_detail and not template.is_provisional):
            return False
        size = rivals.size_beside(page, reading, is_provisional=template.is_provisional)
        if size in template.uncontested:
            return False
        others = self.readers_of_other_lists(page, reading)
        if template.has_rival(page, reading) or not all(other.is_chosen_by_user for other in others):
            return True
        template.uncontested.add(size)
        return False

    def readers_of_other_lists(self, page: Page, reading: Reading) -> list[Template]:
        """The templates that take the page for their own, but find other records on it than these."""
        return [
            template
            for template in self.templates
            if template.wrapper is not reading.wrapper and page.section in template.sections
            if template.recognises(page, theirs := template.read(page)) and not rivals.are_one_list(theirs, reading)
        ]

    def accept_all(self, template: Template, pages: list[Page]) -> list[Result]:
        """The results of those pages on which the template finds records, whether or not they fit it."""
        readings = read_all(template.wrapper, pages).items()
        return [
            self.accept(page, template, each) for page, each in readings if not evidence.says_no_results(page, each)
        ]

    def accept(self, page: Page, template: Template, reading: Reading) -> Result:
        template.pages_read += 1
        template.last_read = max(template.last_read, page.serial)
        if template in self.templates[1:]:
            self.templates.remove(template)
            self.templates.insert(0, template)
        has_room = len(template.exemplars) < self.sample_pages and template in self.templates
        if has_room and page not in template.exemplars:
            template.exemplars.append(page)
        if template.pages_read <= self.sample_pages and template.support and not self.options.locates_records:
            for other in rivals.second_lists(page, template.wrapper):
                self.tell(events.second_list(page, other.scope, other.sample))
        return Result(page, reading.records, template, nodes=reading.nodes)
