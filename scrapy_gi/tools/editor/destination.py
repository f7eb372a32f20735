"""Where the edited wrapper comes from and is saved: a file, or a spider's place in the project's store."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from scrapy.spiderloader import get_spider_loader

from scrapy_gi.crawl.navigation.trail import Trail
from scrapy_gi.crawl.options import Options
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.page_template import Template
from scrapy_gi.crawl.stores import open_store
from scrapy_gi.crawl.stores.store import Store
from scrapy_gi.errors import GIError
from scrapy_gi.tools.cli.inputs import CommandInputs
from scrapy_gi.wrapper.continuity import carry_over
from scrapy_gi.wrapper.file_format import write_atomically
from scrapy_gi.wrapper.sites import site_of
from scrapy_gi.wrapper.wrapper import Wrapper

_DEFAULT_FILE = "wrapper.json"
_CHANGED = "Something else, such as a crawl, has changed the saved wrapper. Save again to replace it."


class FileDestination:
    def __init__(self, path: Path) -> None:
        self.path, self._expected = path, _bytes_of(path)

    def __str__(self) -> str:
        return str(self.path)

    def save(self, wrapper: Wrapper) -> None:
        expected, self._expected = self._expected, _bytes_of(self.path)
        if expected != self._expected:
            raise GIError(_CHANGED)
        write_atomically(self.path, wrapper.to_json())
        self._expected = _bytes_of(self.path)


@dataclass
class StoreDestination:
    store: Store
    spider: str
    site: str
    template: str
    revision: str | None = None

    def __str__(self) -> str:
        return f"{self.template} of the spider {self.spider} for {self.site}, in {self.store}"

    def save(self, wrapper: Wrapper) -> None:
        given = replace(wrapper, notes={**wrapper.notes, "revision": self.revision})
        saved = self.store.save(self.spider, self.site, self.template, given)
        self.template, self.revision = saved.notes["template_id"], saved.notes["revision"]
        if saved.productions is not wrapper.productions:  # The store has kept a newer wrapper, and given us that.
            raise GIError(_CHANGED)
        # A store that fails only logs it, since a crawl must go on.
        if _columns(wrapper) not in map(_columns, self.store.load(self.spider, self.site)):
            raise GIError(f"The wrapper can't be saved to {self.store}.")


Destination = FileDestination | StoreDestination


def open_wrapper(job: CommandInputs) -> tuple[Wrapper, Destination]:
    """The wrapper that was named, or else the one that a crawl would use for these pages, or else a new one."""
    arguments = job.arguments
    if name := arguments.output or job.wrapper_path:
        if arguments.spider:
            raise GIError("--spider edits a wrapper in the store, so it can't go with a wrapper file or -O")
        return job.saved or job.learn(), FileDestination(job.destination(str(name)))
    if places := _places(job):
        return _open_stored(job, places)
    if Path(_DEFAULT_FILE).exists():
        raise GIError(f"{_DEFAULT_FILE} exists. Name it among the sources to edit it, or name another file with -O")
    return job.learn(), FileDestination(Path(_DEFAULT_FILE))


def _open_stored(job: CommandInputs, places: list[StoreDestination]) -> tuple[Wrapper, Destination]:
    stored = [
        (wrapper, replace(place, template=wrapper.notes["template_id"], revision=wrapper.notes["revision"]))
        for place in places
        for wrapper in place.store.load(place.spider, place.site)
    ]
    page = Page(job.sample[0], "", Trail(job.sample[0].url))
    readers = [(wrapper, place) for wrapper, place in stored if _reads(Template(wrapper), page)]
    spiders = sorted({place.spider for _, place in readers} or {place.spider for place in places})
    if len(spiders) > 1:
        raise GIError(f"say whose wrapper to edit with --spider ({', '.join(spiders)}), or name a file with -O")
    if readers:
        wrapper, place = readers[0]
        return carry_over(wrapper, job.learn(), edits_only=True) if job.has_hints else wrapper, place
    wrapper, taken = job.learn(), {place.template for _, place in stored}
    names = (f"{'detail' if wrapper.kind == 'detail' else 'list'}-{number}" for number in count(1))
    return wrapper, replace(places[0], template=next(name for name in names if name not in taken))


def _places(job: CommandInputs) -> list[StoreDestination]:
    """Where each of the project's spiders keeps its wrappers for these pages, if their site is known."""
    loader, given, url = get_spider_loader(job.settings), job.arguments.spider, job.sample[0].url
    if given and loader.list() and given not in loader.list():
        raise GIError(f"the project has no spider named {given!r}")
    if not site_of(url):
        if given:
            raise GIError("--spider needs to know the pages' site. Give --base-url")
        return []
    places = []
    for name in [given] if given else loader.list():
        settings = job.settings.copy()
        if name in loader.list():
            loader.load(name).update_settings(settings)
        places.append(StoreDestination(open_store(settings), name, Options(settings).site_of(url), ""))
    return places


def _reads(template: Template, page: Page) -> bool:
    return not template.profile.is_retired and template.recognises(page, template.read(page))


def _columns(wrapper: Wrapper) -> list[object]:
    return [(each.name, each.type, each.slots, [part.name for part in each.parts]) for each in wrapper.fields]


def _bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None
