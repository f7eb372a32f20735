"""A template: a wrapper, and the tests of whether a page is one of its own."""

from collections.abc import Iterable
from functools import cached_property

from scrapy.http import HtmlResponse

from scrapy_gi.crawl.sampling import drift, rivals
from scrapy_gi.crawl.sampling.comparison import Readings, is_teaser
from scrapy_gi.crawl.sampling.evidence import SURE
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.sample_profile import MOST_ROUTES, SampleProfile, route_of, source_key
from scrapy_gi.crawl.sampling.signature import Signature, are_alike, decode, longest, repeated
from scrapy_gi.fields import Field
from scrapy_gi.wrapper.continuity import is_edited
from scrapy_gi.wrapper.wrapper import Reading, Wrapper

#: Each learning run over unmatched text raises the share of a page's records that must have such text to start the
#: next one. After this many runs the text is taken for noise. One run is forgiven each time the pages read double.
_PATIENCE = 4
_FIRST_DOUBLING = 32
#: A sample with fewer records than this says little about which fields there are and what they mean.
_FEW_RECORDS, _FEW_DETAILS = 5, 3
#: In a sample with fewer than this, a few sponsored rows can outnumber the results.
_SMALL_SAMPLE = 10


class Template:
    def __init__(self, wrapper: Wrapper) -> None:
        #: Pages that it read in this crawl, to learn from again if a field is added.
        self.exemplars: list[Page] = []
        #: The serial number of the newest page that it has read.
        self.last_read = 0
        self.pages_read = 0
        #: How many learning runs its unusual pages have caused.
        self.alarms = 0.0
        #: The sizes of the pages on which no rival to its records was found. See `rivals.size_beside`.
        self.uncontested: set[int] = set()
        #: The characters of the largest new list that has lost to its records in this crawl.
        self._strongest_loser = 0
        self.use(wrapper)

    def use(self, wrapper: Wrapper) -> None:
        """Make this the template's wrapper, in place of any earlier revision."""
        self.wrapper = wrapper
        try:
            self.profile = SampleProfile.of(wrapper)
            self.signature, self.side_lists = decode(self.profile.signature), decode(self.profile.side_lists)
        except ValueError:  # Without its profile a wrapper still works, though routing is slower.
            self.profile, self.signature, self.side_lists = SampleProfile(), {}, {}
        self.side_lists = self.side_lists if self.profile.anchor else self._likely_side_lists() | self.side_lists
        self.sample_records = self.profile.records or self.profile.records_per_page
        is_close = any(each.support >= SURE for each in wrapper.alternatives)
        #: Whether its list only just won on a single page, which can't show that a list is the same on every page.
        self.needs_more_pages = is_close and self.profile.records == self.profile.records_per_page > 0
        self._routes = set(self.profile.routes)
        self.sections = {route.rpartition(" ")[0] for route in self._routes}
        vars(self).pop("is_chosen_by_user", None)

    def _likely_side_lists(self) -> Signature:
        """For a profile that doesn't name them: the places that don't repeat as often as the records do."""
        records = self.profile.records_per_page or 1
        return {place: mark for place, mark in repeated(self.signature).items() if mark.times % records}

    @property
    def name(self) -> str:
        return str(self.wrapper.notes.get("template_id", "a temporary wrapper"))

    @property
    def used(self) -> bool:
        return self.last_read > 0

    @property
    def support(self) -> float:
        """The wrapper's support, or 0 if it was saved before support was measured."""
        return self.wrapper.support if self.profile.anchor else 0.0

    @property
    def places(self) -> set[int]:
        """Where its records have stood, as `place_of` gives it."""
        return {int(route.rpartition(" ")[2], 16) for route in self._routes}

    def is_outgrown_by(self, records: int) -> bool:
        """Whether its sample was so poor that this many records would teach a better wrapper."""
        if self.wrapper.kind == "detail":
            is_outgrown = self.sample_records < min(records, _FEW_DETAILS)
        else:
            is_small = self.sample_records < _SMALL_SAMPLE
            is_outgrown = (self.is_poor or is_small) and records > (2 if self.is_poor else 3) * self.sample_records
        return is_outgrown and not self.is_chosen_by_user

    @property
    def is_poor(self) -> bool:
        """Whether its sample had hardly any records, or left doubt about them."""
        return self.sample_records < _FEW_RECORDS or self.wrapper.support < SURE

    @property
    def is_provisional(self) -> bool:
        return self.support < SURE or self.sample_records == 1

    def has_rival(self, page: Page, reading: Reading) -> bool:
        """Whether the page has a list that the sample lacked. After each list that loses, the next must be larger."""
        characters = self._new_characters(rivals.lists_beside(page, reading)) if self.signature else 0
        least = rivals.least_rival(reading, is_provisional=self.is_provisional)
        return characters >= max(least, 2 * self._strongest_loser)

    def _new_characters(self, lists: Signature) -> int:
        return rivals.new_characters(lists, self.signature | self.side_lists)

    def note_no_better(self, readings: Readings) -> None:
        """Note that these pages taught no better wrapper, so that others like them are not held."""
        beside = [rivals.lists_beside(page, reading) for page, reading in readings.items()]
        self._strongest_loser = max([self._strongest_loser, *map(self._new_characters, beside)])
        self.side_lists = longest([self.side_lists, *beside])
        self.needs_more_pages = False
        self.sample_records = max(self.sample_records, sum(len(reading.records) for reading in readings.values()))

    @cached_property
    def is_chosen_by_user(self) -> bool:
        """Whether the user put the wrapper into the store, or has edited it."""
        is_moved = self.profile.anchor not in ("", self.wrapper.plan.anchor) or bool(self.wrapper.plan.scope)
        return not self.profile.settings or is_moved or is_edited(self.wrapper)

    def read(self, page: Page) -> Reading:
        return self.wrapper.read(page.response, page.document)

    def compile(self) -> None:
        """Generate the extractor now, so that no page waits for that or is lost to an error in it."""
        self.wrapper.read(HtmlResponse("http://localhost/", body=b"<p>"))

    def has_address_of(self, pages: Iterable[Page]) -> bool:
        return any(page.address in self.profile.addresses for page in pages)

    def has_route(self, page: Page, reading: Reading) -> bool:
        """Whether it has found records in this place before, in this section of the site. This is the cheap test."""
        return bool(reading.records) and route_of(page, reading) in self._routes and not self._is_teaser(page, reading)

    def add_route(self, page: Page, reading: Reading) -> None:
        if len(self._routes) < 2 * MOST_ROUTES:
            self._routes.add(route_of(page, reading))
            self.sections.add(page.section)

    def recognises(self, page: Page, reading: Reading) -> bool:
        """Whether the page is one of this template's, even if it no longer quite fits."""
        if not reading.records or self._is_teaser(page, reading):
            return False
        # A detail wrapper finds a heading on any page, so its routes say too little.
        if self.has_route(page, reading) if self.wrapper.kind == "list" else self.has_address_of([page]):
            return True
        if not self.signature:
            return drift.missing(self.wrapper.fields, reading.records) is None
        return are_alike(page.signature, self.signature, neighbours=page.is_neighbour(self.profile.addresses))

    def _is_teaser(self, page: Page, reading: Reading) -> bool:
        return is_teaser(page, len(reading.records), self.profile.records_per_page) and not self.has_address_of([page])

    def misfit(self, reading: Reading) -> drift.Misfit | None:
        """The first sign that the page doesn't fit the wrapper, if there is one."""
        if not reading.records:
            return drift.NO_RECORDS
        if any(self.profile.headers) and drift.header_of(reading) not in self.profile.headers:
            return drift.Misfit("moved", "its table's header has changed")
        swap = drift.swapped(reading)
        if swap and swap.reason not in self.profile.false_swaps:
            return swap
        alarms = max(0, self.alarms - (self.pages_read // _FIRST_DOUBLING).bit_length())
        return drift.missing(self._expected_fields(), reading.records) or drift.new_text(reading, alarms / _PATIENCE)

    def _expected_fields(self) -> list[Field]:
        """An optional field gets one learning run in a crawl. If that doesn't find it, the pages simply lack it."""
        optional = self.profile.optional
        fields = (each for each in self.wrapper.fields if each.fill >= 1 or not self.alarms)
        return [each for each in fields if not optional or source_key(each) not in optional]
