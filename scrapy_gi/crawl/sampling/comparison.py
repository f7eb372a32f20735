"""Choosing the pages of a sample, and comparing what an old wrapper and a new one read on them."""

from collections.abc import Mapping, Sequence
from typing import Any

from scrapy_gi.crawl.sampling.drift import Misfit
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.signature import are_twins
from scrapy_gi.wrapper.wrapper import Reading, Wrapper

Readings = dict[Page, Reading]
#: A home page with fewer records than this share of a list page's only advertises the list.
_TEASER_SHARE = 0.75


def is_repeat(page: Page, earlier: Page) -> bool:
    if page.url == earlier.url or page.response.body == earlier.response.body:
        return True
    return page.trail.number > 1 and are_twins(page.signature, earlier.signature)


def distinct(pages: list[Page]) -> list[Page]:
    """The pages without repeats, which would make the records look like boilerplate."""
    kept: list[Page] = []
    for page in pages:
        if not any(is_repeat(page, earlier) for earlier in kept):
            kept.append(page)
    return kept


def is_teaser(page: Page, records: int, records_per_page: int) -> bool:
    return records < _TEASER_SHARE * records_per_page and page.is_home


def is_paginated(readings: Readings) -> bool:
    """Whether a next-page link led from one of these lists to another, with other records."""
    first_ids = {reading.records[0].get("record_id") for reading in readings.values() if reading.wrapper.kind == "list"}
    return len(first_ids) > 1 and any(page.trail.number > 1 for page in readings) and any(p.next_link for p in readings)


def read_all(wrapper: Wrapper, pages: Sequence[Page]) -> Readings:
    """The readings of those pages that have records, other than a home page's teasers."""
    readings = {page: wrapper.read(page.response, page.document) for page in pages}
    most = max(len(reading.records) for reading in readings.values())
    return {
        page: each for page, each in readings.items() if each.records and not is_teaser(page, len(each.records), most)
    }


def sizes(readings: Readings) -> dict[Page, int]:
    return {page: len(reading.records) for page, reading in readings.items()}


def filled(readings: Readings, pages: Sequence[Page]) -> int:
    """How many values were found on these pages."""
    return sum(len(record) for page in pages if page in readings for record in readings[page].records)


def covers(one: Readings, other: Readings, *, exactly: bool = False) -> bool:
    """Whether `one` has all the records and fields that `other` has; with `exactly`, all its values too."""

    def has_all(record: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
        return all(name in record and (not exactly or record[name] == value) for name, value in values.items())

    return all(
        page in one
        and len(one[page].records) == len(reading.records)
        and all(map(has_all, one[page].records, reading.records))
        for page, reading in other.items()
    )


def is_better(new: Readings, old: Readings, misfit: Misfit) -> bool:
    """Whether the new wrapper mends what was wrong. If not, the old one is better, as it has seen more pages."""
    if covers(old, new, exactly=misfit.kind == "moved"):
        return False
    if misfit.kind in ("no records", "moved") or sizes(new) != sizes(old):
        return True
    records = [record for reading in new.values() for record in reading.records]
    if any(name in record for name in misfit.fields for record in records):
        return True
    has_new_text = any(texts for reading in old.values() for texts in reading.unmatched())
    return has_new_text and filled(new, list(new)) >= filled(old, list(new))


def kept_share(old: Wrapper, new: Wrapper) -> float:
    """How much of what the old wrapper extracted the new one has a field for."""
    names = {each.name for each in new.fields}
    total = sum(each.fill for each in old.fields)
    return sum(each.fill for each in old.fields if each.name in names) / total if total else 0.0


def changes(old: Wrapper, new: Wrapper) -> str:
    before, after = ([each.name for each in wrapper.fields] for wrapper in (old, new))
    names_by_fate = {
        "added": [name for name in after if name not in before],
        "gone": [n for n in before if n not in after],
    }
    return (
        "; ".join(f"{what}: {', '.join(names)}" for what, names in names_by_fate.items() if names) or "the same fields"
    )
