"""What a template's sample was like. It is saved in the wrapper's notes, and later pages are compared with it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import median_low

import msgspec

from scrapy_gi.crawl.sampling import drift
from scrapy_gi.crawl.sampling.comparison import Readings, is_paginated
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.rivals import lists_beside, script_characters
from scrapy_gi.crawl.sampling.signature import decode, encode, longest, merged, place_of
from scrapy_gi.fields import Field
from scrapy_gi.wrapper.wrapper import Reading, Wrapper

_NOTE = "template"
MOST_ROUTES = 200


@dataclass(frozen=True)
class SampleProfile:
    #: The digest of the hints that the wrapper was learned under. It is empty if no crawl made the wrapper.
    settings: str = ""
    addresses: tuple[str, ...] = ()
    #: The sections of the site, each with the place in its pages where the records stood.
    routes: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    records_per_page: int = 0
    #: How many records the whole sample had.
    records: int = 0
    signature: str = ""
    #: The swaps that the sample itself seemed to show, and which therefore say nothing about a later page.
    false_swaps: tuple[str, ...] = ()
    #: The fields that whole pages of the template are known to lack, each as `source_key` gives it.
    optional: tuple[str, ...] = ()
    #: The signature of the repeated text outside the records: the lists that the records were preferred to.
    side_lists: str = ""
    #: The most characters that a page had in its scripts, where a copy of its list may be embedded.
    scripts: int = 0
    #: The selector that was learned for the records, which shows whether the user has changed it since.
    anchor: str = ""
    #: Whether next-page links led to further records, which proves that the wrapper reads the pages' own list.
    is_paginated: bool = False
    #: Whether a stronger list was found on the wrapper's pages. A retired wrapper reads nothing.
    is_retired: bool = False

    @classmethod
    def of(cls, wrapper: Wrapper) -> SampleProfile:
        """Raises ValueError if the note is damaged."""
        return msgspec.convert(wrapper.notes.get(_NOTE, {}), cls)

    def noted_in(self, wrapper: Wrapper) -> Wrapper:
        return replace(wrapper, notes={**wrapper.notes, _NOTE: msgspec.to_builtins(self)})

    def including(self, readings: Readings) -> SampleProfile:
        """The profile, extended to these pages."""
        side_lists = [decode(self.side_lists), *(lists_beside(page, each) for page, each in readings.items())]
        return replace(
            self,
            addresses=_union(self.addresses, (page.address for page in readings)),
            routes=_union(self.routes, (route_of(page, reading) for page, reading in readings.items())),
            headers=_union(self.headers, map(drift.header_of, readings.values())),
            optional=tuple(sorted({*self.optional, *(key for each in readings.values() for key in _lacking(each))})),
            records_per_page=self.records_per_page or median_low(len(each.records) for each in readings.values()),
            records=max(self.records, sum(len(reading.records) for reading in readings.values())),
            signature=self.signature or encode(merged([page.signature for page in readings])),
            side_lists=encode(longest(side_lists)),
            scripts=max(self.scripts, *map(script_characters, readings)),
            is_paginated=self.is_paginated or is_paginated(readings),
        )


def profiled(wrapper: Wrapper, readings: Readings, profile: SampleProfile) -> Wrapper:
    """A newly learned wrapper, with the profile of its sample."""
    swaps = {swap.reason for reading in readings.values() if (swap := drift.swapped(reading))}
    profile = replace(profile, false_swaps=tuple(sorted(swaps)), optional=(), anchor=wrapper.plan.anchor)
    return profile.including(readings).noted_in(wrapper)


def source_key(field: Field) -> str:
    """What the field reads. Unlike its name, this stays when the user edits the wrapper."""
    return f"{field.slots[0]} {field.format.piece}"


def _lacking(reading: Reading) -> list[str]:
    return [source_key(field) for field in reading.wrapper.fields if drift.missing([field], reading.records)]


def route_of(page: Page, reading: Reading) -> str:
    return f"{page.section} {place_of(reading.nodes[0].parent):x}"


def _union(known: tuple[str, ...], found: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*known, *found]))[-MOST_ROUTES:]
