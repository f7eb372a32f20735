"""One command's inputs: its pages, its hints, and its wrapper, whether saved or learned."""

import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from scrapy.http import HtmlResponse
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from scrapy_gi.crawl.options import DEFAULTS, Options
from scrapy_gi.documents.responses import document_of
from scrapy_gi.documents.text import text
from scrapy_gi.errors import GIError
from scrapy_gi.tools.cli import crawling
from scrapy_gi.tools.cli.command import SAMPLE_PAGES
from scrapy_gi.tools.cli.output import cell
from scrapy_gi.tools.cli.sources import SavedPage, sources_of
from scrapy_gi.tools.cli.terminal import Progress, many
from scrapy_gi.wrapper.continuity import CHOSEN_SCOPE
from scrapy_gi.wrapper.field_request import unfilled
from scrapy_gi.wrapper.wrapper import Alternative, Wrapper

_HINTS = ("fields", "kind", "scope", "selectors", "examples", "rules", "strategy")
_LONGEST_SAMPLE = 80


class NoRecords(GIError):
    """The input was fine, but there is nothing in it."""


class CommandInputs:
    def __init__(self, arguments: Namespace, settings: Settings, outcome: crawling.Outcome) -> None:
        self.arguments, self.outcome = arguments, outcome
        named = list(filter(_names_a_wrapper, arguments.sources))
        wrappers = [*named, *filter(None, [arguments.wrapper])]
        if len(wrappers) > 1:
            raise GIError(f"{wrappers[0]} and {wrappers[1]} are both wrappers. Give one")
        self.wrapper_path = Path(wrappers[0]).expanduser() if wrappers else None
        self.saved = Wrapper.load(self.wrapper_path) if self.wrapper_path else None
        pages = [each for each in arguments.sources if each not in named]
        self.sources = sources_of(pages, arguments.base_url, arguments.encoding)
        if not self.sources and arguments.command != "show":
            raise GIError("name the pages too: a URL, a file or a folder")
        hints = {name: hint for name in _HINTS if (hint := getattr(arguments, name, None))}
        if "selectors" in hints:
            hints["selectors"] = dict(hints["selectors"])
        if hints and self.saved and arguments.command != "learn":
            raise GIError("hints steer learning, so they can't go with a saved wrapper")
        self.settings, self.has_hints = _with_hints(settings, hints), bool(hints)
        if hints:
            from scrapy_gi.wrapper.induce import induce

            induce([], **hints)  # This refuses a bad hint before any page is fetched.

    def pages(self) -> Iterator[HtmlResponse]:
        """URLs are fetched at once, and files read when they are needed. One that fails is reported and left out."""
        urls, progress = [each for each in self.sources if isinstance(each, str)], Progress()
        if urls:
            crawling.fetch(urls, self.settings, self.arguments.max_pages, self.outcome)
            yield from self.outcome.pages
        for number, page in enumerate(each for each in self.sources if isinstance(each, SavedPage)):
            progress.show(f"{many(number, 'page')} read")
            try:
                yield page.response()
            except GIError as error:
                self.outcome.failures.append(str(error))
        Progress.clear()

    @cached_property
    def sample(self) -> list[HtmlResponse]:
        """The first pages, each once."""
        distinct = (next(same) for _, same in groupby(self.pages(), lambda page: page.body))
        pages = list(islice(filter(self._is_within_limits, distinct), self.arguments.max_pages))
        if not pages:
            raise NoRecords("no page could be read")
        return pages

    def learn(self) -> Wrapper:
        """Learning again keeps to the list that was chosen in the editor."""
        chosen = self.saved and self.saved.notes.get(CHOSEN_SCOPE)
        scope = (chosen or self.arguments.command == "edit") and (self.arguments.scope or chosen)
        wrapper = _noting(scope, self._induce(scope=scope)) if scope else self._induce()
        if lacking := unfilled(wrapper.requested, {field.name for field in wrapper.fields}):
            self.outcome.warnings.append(lacking)
        return wrapper

    def learn_list(self, scope: str) -> Wrapper:
        """Examples and selectors belong to the list that they were given for."""
        return _noting(scope, self._induce(scope=scope, kind="auto", examples=None, selectors=None))

    def with_tried_lists(self, wrapper: Wrapper) -> Wrapper:
        """The wrapper with its other lists as their scopes really give them. Learning only estimates that."""
        tried: dict[tuple[str, ...], Alternative] = {}
        own = self.texts_of(wrapper)
        for each in wrapper.alternatives:
            with suppress(GIError):
                if (texts := self.texts_of(self.learn_list(each.scope))) and texts != own:
                    tried.setdefault(texts, replace(each, records=len(texts), sample=texts[0][:_LONGEST_SAMPLE]))
        return replace(wrapper, alternatives=tuple(tried.values()))

    def texts_of(self, wrapper: Wrapper) -> tuple[str, ...]:
        """Each record's text, or its values if it shows none."""
        readings = map(wrapper.read, self.sample)
        pairs = (pair for reading in readings for pair in zip(reading.nodes, reading.records, strict=True))
        return tuple(text(node) or cell(dict(record)) for node, record in pairs)

    def _induce(self, **hints: Any) -> Wrapper:
        from scrapy_gi.wrapper.induce import induce

        options = Options(self.settings)
        return induce(self.sample, **{**options.of(options.site_of(self.sample[0].url)).hints, **hints})

    def as_command(self, name: str) -> str:
        """The command line that gives another command the same pages, hints and wrapper."""
        given = vars(self.arguments)
        words = ["scrapy", "gi", name, *given["sources"]]
        for option in ("wrapper", "base_url", "encoding", *_HINTS):
            if option != "selectors" and given[option]:
                words += [f"--{option.replace('_', '-')}", given[option]]
        words += [word for pair in given["selectors"] or () for word in ("--selector", "=".join(pair))]
        words += ["--max-pages", str(given["max_pages"])] * (given["max_pages"] != SAMPLE_PAGES)
        return shlex.join(words)

    def _is_within_limits(self, page: HtmlResponse) -> bool:
        try:
            document_of(page)
        except GIError as error:
            self.outcome.failures.append(str(error))
            return False
        return True

    def destination(self, name: str) -> Path:
        """Where to write, checked before the work starts."""
        path = Path(name).expanduser()
        inputs = [each.path for each in self.sources if isinstance(each, SavedPage)]
        if self.arguments.command not in ("learn", "edit"):
            inputs += map(Path, filter(None, [self.wrapper_path]))
        inputs += map(Path, filter(None, [getattr(self.arguments, hint, None) for hint in ("examples", "rules")]))
        if path.is_dir():
            raise GIError(f"{path} is a folder. Name a file to write")
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise GIError(f"{path} is one of the inputs, and would be overwritten. Name another output")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _noting(scope: str, wrapper: Wrapper) -> Wrapper:
    return replace(wrapper, notes={**wrapper.notes, CHOSEN_SCOPE: scope})


def _names_a_wrapper(source: str) -> bool:
    """A .json file may also be a saved API response. One that is missing is reported as a missing wrapper."""
    if not source.lower().endswith(".json") or "://" in source:
        return False
    path = Path(source).expanduser()
    # Without its zero bytes, UTF-16 has the same ASCII words.
    return not path.is_file() or b'"format_version"' in path.read_bytes().replace(b"\0", b"")


def _with_hints(project: Settings, hints: dict[str, Any]) -> Settings:
    """The settings with the command line's hints, which hold for every site, and with no log unless it asks for one."""
    settings = project.copy()
    settings.setdict(DEFAULTS, "default")
    settings.set("GI_ITEM_CLASS", None, "cmdline")
    Options(settings)  # This refuses bad settings.
    if hints:
        sites = {"*": {}, **settings.getdict("GI_SITES")}
        settings.set("GI_SITES", {site: {**entry, **hints} for site, entry in sites.items()}, "cmdline")
    if settings.getpriority("LOG_ENABLED") != SETTINGS_PRIORITIES["cmdline"]:
        settings.set("LOG_ENABLED", False, "cmdline")
        settings.set("LOG_FILE", None, "cmdline")
    return settings
