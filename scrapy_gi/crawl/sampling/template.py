"""A template: a wrapper, and what tells its pages from the site's others."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import median_low

import msgspec
from scrapy.http import HtmlResponse

from scrapy_gi.crawl.sampling import drift
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.signature import Signature, are_alike, decode, encode, merged, place_of
from scrapy_gi.wrapper.wrapper import Reading, Wrapper

_NOTE = "template"
_MOST_ROUTES = 200
#: Each learning run over unmatched text raises the share of a page's records that must have such text for the next one,
#: until after this many it is taken for noise. Patience grows back, by one with each doubling of the pages read.
_PATIENCE = 4
_FIRST_DOUBLING = 32
#: A home page with fewer cards than this share of a list page's only advertises the list.
_TEASER_SHARE = 0.75


@dataclass(frozen=True)
class Profile:
    """What the sampled pages were like. It is saved in the wrapper's notes."""

    #: The digest of the settings it was learned under; empty for a wrapper that no crawl made.
    settings: str = ""
    addresses: tuple[str, ...] = ()
    routes: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    records_per_page: int = 0
    signature: str = ""
    #: The swaps that the sample itself seemed to show, and which therefore say nothing about a later page.
    false_swaps: tuple[str, ...] = ()

    def including(self, readings: Mapping[Page, Reading]) -> Profile:
        """The profile, now of these pages too."""

        def union(known: tuple[str, ...], found: list[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys([*known, *found]))[-_MOST_ROUTES:]

        return replace(
            self,
            addresses=union(self.addresses, [page.address for page in readings]),
            routes=union(self.routes, [_route(page, reading) for page, reading in readings.items()]),
            headers=union(self.headers, [drift.header_of(reading) for reading in readings.values()]),
            records_per_page=self.records_per_page or median_low(len(each.records) for each in readings.values()),
            signature=self.signature or encode(merged([page.signature for page in readings])),
        )

    def noted_in(self, wrapper: Wrapper) -> Wrapper:
        return replace(wrapper, notes={**wrapper.notes, _NOTE: msgspec.to_builtins(self)})


def profiled(wrapper: Wrapper, readings: Mapping[Page, Reading], profile: Profile) -> Wrapper:
    """The wrapper with what later pages are compared to: its sample's profile, and the fields that it always had."""
    fields = drift.as_read(wrapper.fields, [reading.records for reading in readings.values()])
    swaps = {swap.reason for reading in readings.values() if (swap := drift.swapped(fields, reading.records))}
    profile = replace(profile, false_swaps=tuple(sorted(swaps)))
    return profile.including(readings).noted_in(replace(wrapper, fields=fields))


def _route(page: Page, reading: Reading) -> str:
    return f"{page.section} {place_of(reading.nodes[0]):x}"


def is_teaser(page: Page, records: int, records_per_page: int) -> bool:
    return page.is_front and records < _TEASER_SHARE * records_per_page


class Template:
    def __init__(self, wrapper: Wrapper) -> None:
        #: Pages that it read in this crawl, to learn from again if a field is added.
        self.exemplars: list[Page] = []
        #: The serial number of the newest page that it has read.
        self.last_read = 0
        self.pages_read = 0
        self.alarms = 0.0
        self.wear(wrapper)

    def wear(self, wrapper: Wrapper) -> None:
        """Go on with this wrapper."""
        self.wrapper = wrapper
        self.profile = Profile()
        self.signature: Signature = {}
        with suppress(ValueError):  # a damaged note only costs the short cuts
            self.profile = msgspec.convert(wrapper.notes.get(_NOTE, {}), Profile)
            self.signature = decode(self.profile.signature)
        self._routes = set(self.profile.routes)
        self.sections = {route.rpartition(" ")[0] for route in self._routes}

    @property
    def name(self) -> str:
        return str(self.wrapper.notes.get("template_id", "a passing wrapper"))

    @property
    def used(self) -> bool:
        return self.last_read > 0

    def read(self, page: Page) -> Reading:
        return self.wrapper.read(page.response, page.document)

    def try_out(self) -> None:
        """Generate the extractor now, where it keeps no page waiting and can cost none its records."""
        self.wrapper.read(HtmlResponse("http://localhost/", body=b"<p>"))

    def has_route(self, page: Page, reading: Reading) -> bool:
        """Whether records were found in this place before, under such an address. This is the cheap test."""
        return bool(reading.records) and _route(page, reading) in self._routes and not self._teases(page, reading)

    def add_route(self, page: Page, reading: Reading) -> None:
        if len(self._routes) < 2 * _MOST_ROUTES:
            self._routes.add(_route(page, reading))
            self.sections.add(page.section)

    def recognises(self, page: Page, reading: Reading) -> bool:
        """Whether the page is one of this template's, even if it no longer quite fits."""
        if not reading.records or self._teases(page, reading):
            return False
        # A detail wrapper finds a heading on any page, so there a route says too little.
        is_list = self.wrapper.kind == "list"
        known = self.has_route(page, reading) if is_list else page.address in self.profile.addresses
        if not self.signature:
            return known or drift.missing(self.wrapper.fields, reading.records) is None
        return known or are_alike(page.signature, self.signature, neighbours=page.is_neighbour(self.profile.addresses))

    def _teases(self, page: Page, reading: Reading) -> bool:
        few = is_teaser(page, len(reading.records), self.profile.records_per_page)
        return few and page.address not in self.profile.addresses

    def misfit(self, reading: Reading) -> drift.Misfit | None:
        if not reading.records:
            return drift.NO_RECORDS
        if any(self.profile.headers) and drift.header_of(reading) not in self.profile.headers:
            return drift.Misfit("moved", "its table's header has changed")
        swap = drift.swapped(self.wrapper.fields, reading.records)
        if swap and swap.reason not in self.profile.false_swaps:
            return swap
        return drift.missing(self.wrapper.fields, reading.records) or drift.new_text(
            reading, max(0, self.alarms - (self.pages_read // _FIRST_DOUBLING).bit_length()) / _PATIENCE
        )
