"""Whether pages still fit a wrapper, by the signs that a crawl goes by."""

from collections import Counter
from collections.abc import Sequence

from scrapy.http import HtmlResponse

from scrapy_gi.crawl.navigation.trail import Trail
from scrapy_gi.crawl.sampling import sample_profile
from scrapy_gi.crawl.sampling.drift import Misfit
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.page_template import Template
from scrapy_gi.wrapper.sites import site_of
from scrapy_gi.wrapper.wrapper import Wrapper

#: An optional field counts as gone when no record has it, though the sample promises at least this many.
_SURELY_EXPECTED = 12


def profiled(wrapper: Wrapper, responses: Sequence[HtmlResponse]) -> Wrapper:
    """The wrapper with what a crawl notes of its sample, such as a table's header."""
    readings = {Page(each, site_of(each.url), Trail(each.url)): wrapper.read(each) for each in responses}
    return sample_profile.profiled(
        wrapper, {page: each for page, each in readings.items() if each.records}, sample_profile.SampleProfile()
    )


class Fit:
    def __init__(self, wrapper: Wrapper) -> None:
        self._template = Template(wrapper)
        self._filled: Counter[str] = Counter()
        self._records = 0

    def of_page(self, response: HtmlResponse) -> tuple[int, Misfit | None]:
        """The number of records, and what is wrong."""
        reading = self._template.wrapper.read(response)
        self._records += len(reading.records)
        self._filled.update(name for record in reading.records for name in record)
        return len(reading.records), self._template.misfit(reading)

    def vanished(self) -> list[str]:
        """The optional fields that none of the pages so far has had. One page can't show that."""
        return [
            field.name
            for field in self._template.wrapper.fields
            if 0.5 <= field.fill < 1 and field.fill * self._records >= _SURELY_EXPECTED
            if not self._filled[field.name] and not self._filled[f"{field.name}_text"]
        ]
