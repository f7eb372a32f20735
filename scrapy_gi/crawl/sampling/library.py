"""One site's templates: routing a page to one of them, and keeping them in step with the store."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from scrapy_gi.crawl.sampling.events import Event
from scrapy_gi.crawl.sampling.template import Template

if TYPE_CHECKING:
    from collections.abc import Callable

    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.crawl.stores.store import Store
    from scrapy_gi.wrapper.items import Record
    from scrapy_gi.wrapper.wrapper import Reading, Wrapper


class Overtaken(Exception):
    """Another worker saved its wrapper first. That one is now in the library, and may do for our pages too."""


@dataclass(frozen=True)
class Result:
    """What became of a page. Each page gets exactly one."""

    page: Page
    records: list[Record]
    template: Template | None = None
    #: Whether it was refused, or raised an error.
    failed: bool = False


class Library:
    def __init__(self, store: Store, spider: str, site: str, settings_digest: str, most_exemplars: int) -> None:
        self.settings_digest = settings_digest
        #: The last used comes first.
        self.templates: list[Template] = []
        #: Those learned under other settings. They read nothing, and are replaced.
        self.outdated: list[Template] = []
        self._broken: list[Template] = []
        self._store, self._spider, self._site = store, spider, site
        self._most_exemplars = most_exemplars
        self._taken: set[str] = set()

    def refresh(self, tell: Callable[[Event], None]) -> None:
        """Take in what earlier crawls and other workers have saved."""
        for wrapper in self._store.load(self._spider, self._site):
            known = self._named(wrapper.notes["template_id"])
            if known is None or known.wrapper.notes.get("revision") != wrapper.notes["revision"]:
                template = self._shelve(wrapper)
                try:
                    template.try_out()
                except Exception as error:
                    self._shelf_of(template).remove(template)
                    self._broken.append(template)
                    tell(Event("broken", f"the saved {template.name} can't be run, and is left as it is: {error!r}"))

    def add(self, wrapper: Wrapper) -> Template:
        # Workers that learn the same template choose the same name, so that the store lets only one of them win.
        name = next(name for number in count(1) if (name := f"{wrapper.kind}-{number}") not in self._taken)
        self._taken.add(name)
        return self.save(name, wrapper)

    def save(self, name: str, wrapper: Wrapper) -> Template:
        saved = self._store.save(self._spider, self._site, name, wrapper)
        template = self._shelve(saved)
        if saved.fields != wrapper.fields or template.profile != Template(wrapper).profile:
            raise Overtaken
        return template

    def _named(self, name: str) -> Template | None:
        return next((each for each in self.templates + self.outdated + self._broken if each.name == name), None)

    def _shelf_of(self, template: Template) -> list[Template]:
        return next(shelf for shelf in (self.templates, self.outdated, self._broken) if template in shelf)

    def _shelve(self, wrapper: Wrapper) -> Template:
        if template := self._named(wrapper.notes["template_id"]):
            self._shelf_of(template).remove(template)
            template.wear(wrapper)
        else:
            template = Template(wrapper)
        self._taken.add(template.name)
        is_current = template.profile.settings in ("", self.settings_digest)
        (self.templates if is_current else self.outdated).insert(0, template)
        return template

    def route_quickly(self, page: Page) -> Result | None:
        """The page's records, if they stand where a template has met its own before, and fit."""
        for template in self.templates:
            if page.section in template.sections:
                reading = template.read(page)
                if template.has_route(page, reading) and template.misfit(reading) is None:
                    return self.accept(page, template, reading)
        return None

    def route(self, page: Page) -> Result | None:
        """The page's records, if its structure is a template's, and they fit."""
        for template in self.templates:
            reading = template.read(page)
            if template.recognises(page, reading) and template.misfit(reading) is None:
                template.add_route(page, reading)
                return self.accept(page, template, reading)
        return None

    def accept(self, page: Page, template: Template, reading: Reading) -> Result:
        template.pages_read += 1
        template.last_read = max(template.last_read, page.serial)
        if template in self.templates[1:]:
            self.templates.remove(template)
            self.templates.insert(0, template)
        if len(template.exemplars) < self._most_exemplars:
            template.exemplars.append(page)
        return Result(page, reading.records, template)
