"""Reading a page that is being held, to find out how its list goes on.

Guessing a next page takes the number of this page's records, and confirming the guess takes their ids. A held page has
no wrapper yet, and its sample can't fill until the next pages come. So a rough wrapper is learned from the one page.
It gives no items and is never saved.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from scrapy_gi.crawl.navigation.duplicates import Contents, Recent, contents_of
from scrapy_gi.crawl.sampling.page import Page, learn_from
from scrapy_gi.errors import GIError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from turbohtml import Element

    from scrapy_gi.crawl.options import Options
    from scrapy_gi.wrapper.items import Record
    from scrapy_gi.wrapper.wrapper import Reading, Wrapper


@dataclass
class Glance:
    """A page's records, and the wrapper that found them."""

    records: list[Record]
    wrapper: Wrapper | None = None
    #: How many records the site's pages of this kind usually have.
    usual: int = 0
    nodes: Sequence[Element] = ()
    #: Whether the crawl has not seen some of the records before, and whether their list has shown them all before.
    has_news: bool = False
    is_repeat: bool = False

    def __post_init__(self) -> None:
        #: Taken at once, because the crawl goes on to change the records' ids and add fields to them.
        self.contents = contents_of(self.records, self.wrapper) if self.wrapper else Contents([], 0, 0)

    @property
    def is_list(self) -> bool:
        return bool(self.records) and self.wrapper is not None and self.wrapper.kind == "list"


class Scout:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._wrappers: Recent[str | int, Wrapper] = Recent(400)
        #: The sites on which learning from one page has found nothing.
        self.fruitless: Recent[str, None] = Recent(400)

    def remember(self, page: Page, wrapper: Wrapper) -> None:
        """The wrapper has read a page of this list and site, so it is tried before any is learned."""
        self._wrappers[page.site] = self._wrappers[page.trail.list_id] = wrapper

    def glance(self, page: Page, *, may_learn: bool) -> Glance:
        """This may be slow, so call it in a thread."""
        reading = self._read(page, may_learn=may_learn)
        return Glance(reading.records, reading.wrapper, len(reading.records), reading.nodes) if reading else Glance([])

    def _read(self, page: Page, *, may_learn: bool) -> Reading | None:
        known = self._wrappers.get(page.trail.list_id) or self._wrappers.get(page.site)
        try:
            if known and ((reading := known.read(page.response, page.document)).records or not may_learn):
                return reading
            hints = {name: hint for name, hint in self._options.of(page.site).hints.items() if name != "examples"}
            reading = learn_from([page], hints).read(page.response, page.document)
        except GIError:  # Sampling meets the same error, and reports it.
            return None
        if reading.records:
            self.remember(page, reading.wrapper)
        else:
            self.fruitless[page.site] = None
        return reading
