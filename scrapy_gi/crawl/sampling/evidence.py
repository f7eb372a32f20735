"""What a crawl knows about a newly learned wrapper that its pages alone can't show."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from turbohtml import Element

from scrapy_gi.crawl.sampling.rivals import is_embedded, lists_beside, new_characters, script_characters
from scrapy_gi.crawl.sampling.signature import Signature, place_of, repeated, repeated_share
from scrapy_gi.template.records.no_results import Notice, notice_before

if TYPE_CHECKING:
    from scrapy_gi.crawl.sampling.comparison import Readings
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.crawl.sampling.page_template import Template
    from scrapy_gi.wrapper.wrapper import Reading, Wrapper

#: A wrapper with less support than SURE is provisional. With less than DOUBTFUL, it more likely reads a side list.
SURE, DOUBTFUL = 0.9, 0.5
#: What each sign adds to a wrapper's support. Its records are left out if the sum is doubtful.
_WEIGHTS = {
    "hinted": 5.0,  # The user's hints point at these records, and nothing else on the site has answered to them.
    "asked for": 0.45,  # The spider starts on the list, a next-page link led to it, or a callback asks for its records.
    "odd page": -0.6,  # A single page has little but a heading and a text, as an error page does.
    "home page": -0.4,  # A home page shows a few of what the site's other pages list.
    "boilerplate": -3.0,  # The site's other kinds of page have the very same text, as with a menu or a footer.
}
#: The most text that the records' container has when it is empty but for a notice.
_LONGEST_NOTICE = 200
_PROSE = 100
_NEAR_THE_HEADING = 20


def weigh(wrapper: Wrapper, readings: Readings, others: Sequence[Signature], *, is_hinted: bool) -> float:
    """The wrapper's support in this crawl. `others` are the signatures of the site's other kinds of page."""
    is_list = wrapper.kind == "list"
    own_shares = (repeated_share(page.signature, others, len(each.records)) for page, each in readings.items())
    types = {field.type for field in wrapper.fields}
    is_bare = len(wrapper.fields) <= 4 and types.isdisjoint(("money", "number", "date"))
    # The sections of a text repeat too, but they are not what a list is fetched for.
    is_prose = is_bare and "url" not in types and any(len(text) > _PROSE for f in wrapper.fields for text in f.samples)
    signs = {
        "hinted": is_hinted,
        "asked for": any(page.is_awaited or (is_list and not is_prose and page.is_requested_list) for page in readings),
        "odd page": not is_list and is_bare and len(readings) == 1,
        "home page": all(page.is_home for page in readings),
        "boilerplate": is_list and not wrapper.data and not any(own_shares),
    }
    return wrapper.support + sum(_WEIGHTS[sign] for sign, is_present in signs.items() if is_present)


def says_no_results(page: Page, reading: Reading) -> bool:
    """Whether the page itself says that it has no results and that these records are suggestions."""
    return notice_before(reading.nodes[0]) == Notice.WITH_OFFER and not page.next_link


def has_no_results(page: Page, reading: Reading, templates: Sequence[Template]) -> bool:
    """Whether a new wrapper's records only stand in for the results that the page lacks. It takes two signs."""
    signs = (_has_notice(reading) and not page.next_link) + (reading.wrapper.support < DOUBTFUL)
    absent = (each for each in templates if each.wrapper.kind == "list" and not each.read(page).records)
    return (
        signs == 2
        or says_no_results(page, reading)
        or any(signs + _signs_of_emptiness(page, reading, template) >= 2 for template in absent)
    )


def _has_notice(reading: Reading) -> bool:
    """A list's notice stands before it. A detail wrapper's record is the page, whose notice follows the heading."""
    if reading.wrapper.kind == "list":
        return notice_before(reading.nodes[0]) > Notice.NONE
    heading = reading.document.select_one("h1") or reading.document.select_one("h2")
    following = (node for node in heading.following if type(node) is Element) if heading else ()
    return any(map(notice_before, islice(following, _NEAR_THE_HEADING)))


def _signs_of_emptiness(page: Page, reading: Reading, template: Template) -> int:
    """How many signs say that the page is the template's own without its records, and not a redesign."""
    is_weaker = len(reading.records) < template.profile.records_per_page or reading.wrapper.support < template.support
    return (
        template.has_address_of([page])
        + is_side_list(page, reading, template)
        # A page that is built from embedded data has an empty container too.
        + (is_weaker and not is_embedded(reading) and _has_empty_container(page, template))
    )


def is_side_list(page: Page, reading: Reading, template: Template) -> bool:
    """Whether the records are a list that the template's sample had beside its own."""
    if reading.wrapper.data:
        # The sample's scripts were large enough to hold this data, and its markup was preferred all the same.
        needed = max(script_characters(page) / 2, sum(len(node.text) for node in reading.nodes) / 2)
        return is_embedded(reading) and not template.wrapper.data and template.profile.scripts >= needed
    beside = lists_beside(page, reading)
    own = {place: mark for place, mark in repeated(page.signature).items() if beside.get(place) != mark}
    return 2 * new_characters(own, template.side_lists) < sum(mark.characters for mark in own.values())


def _has_empty_container(page: Page, template: Template) -> bool:
    """Whether the element that holds the template's records is on the page, with next to nothing in it."""
    places = template.places
    small = (each for each in page.document.select("body :not(a, span, li, option, svg *)") if len(each) <= 5)
    return any(len(each.text.strip()) <= _LONGEST_NOTICE and place_of(each) in places for each in small)
