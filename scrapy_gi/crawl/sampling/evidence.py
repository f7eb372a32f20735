"""Whether what the inducer found is the site's records, or a home page's teasers or a help page's text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import mean
from typing import TYPE_CHECKING

from scrapy_gi.crawl.sampling.signature import Signature, repeated_share

if TYPE_CHECKING:
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.wrapper import Reading, Wrapper

ENOUGH = 2
WEIGHTS = {
    "asked": 10,  # the user's settings point at these records, and nothing else on the site has answered to them
    "paged": 5,  # sites paginate what they list
    "several lists": 2,  # the same list, with other records, on more than one page
    "long list": 2,  # teasers and "meet the team" stop short of ten
    "fills the page": 2,  # the page exists for the list: it has little other text of its own
    "rich details": 2,  # several pages with typed or many values; help pages have a heading and prose
    "plain": -3,  # no link, no typed value and few fields: the sections of a text, questions and answers
    "front page": -3,  # a home page shows a few of what is listed elsewhere
    "frame": -20,  # the site's other pages have the very same text: a menu or a footer
}
_TYPED = ("money", "number", "date")


def weigh(wrapper: Wrapper, readings: Mapping[Page, Reading], others: Sequence[Signature], *, asked: bool) -> int:
    """The weight of the evidence. `others` are the signatures of the site's other kinds of page."""
    pages = list(readings)
    signs = {
        "asked": asked,
        "paged": any(page.next_link for page in pages),
        "front page": all(page.is_front for page in pages),
    }
    types = {field.type for field in wrapper.fields}
    if wrapper.kind == "list":
        counts = [len(reading.records) for reading in readings.values()]
        share = mean(repeated_share(page.signature, others, count) for page, count in zip(pages, counts, strict=True))
        signs |= {
            "several lists": len({each.records[0].get("record_id") for each in readings.values()}) > 1,
            "long list": max(counts) >= 10,
            "fills the page": share >= 0.75,
            "plain": len(wrapper.fields) <= 3 and types.isdisjoint(_TYPED) and "url" not in wrapper.item_class.fields,
            "frame": share == 0,
        }
    else:
        is_rich = len(wrapper.fields) > 4 or not types.isdisjoint(_TYPED)
        signs["rich details"] = is_rich and len(pages) > 1
    return sum(WEIGHTS[sign] for sign, present in signs.items() if present)


def is_conceivable(weight: int) -> bool:
    """Whether they may pass for records on a site that has nothing better."""
    return weight >= WEIGHTS["front page"] + WEIGHTS["plain"]
