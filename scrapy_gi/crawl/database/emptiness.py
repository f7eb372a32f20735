"""Telling a list that has become empty from one that the crawl was kept from reading."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from scrapy_gi.crawl.sampling.diagnosis import diagnose
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.documents.responses import data_of
from scrapy_gi.errors import PageRefused
from scrapy_gi.template.records.no_results import notices_in
from scrapy_gi.wordlists import mentions, terms

#: A list of records stands no deeper than this in an API's answer.
_DEEPEST = 5


def signs_of_emptiness(page: Page) -> set[str]:
    """A page's texts that say that there are no results, or the paths of the empty lists in its data.

    Full pages have such signs too, for an empty basket or in a notice that a style sheet hides.
    """
    try:
        if (data := data_of(page.response)) is not None:
            return {path for path, value in _leaves(data) if value == []}
        return {notice for body in page.document.select("body") for notice in notices_in(body)}
    except PageRefused:
        return set()


def is_troubled(page: Page) -> bool:
    """Whether a page without records may be a block, an error, or some other page than the one that was asked for."""
    if urlsplit(page.url).path.rstrip("/") != urlsplit(page.trail.start).path.rstrip("/") or page.next_link:
        return True
    if (data := data_of(page.response)) is not None:
        return any(_reports_failure(path, value) for path, value in _leaves(data))
    headings = (each.text for each in page.document.select("title, h1, [role=alert]"))
    return diagnose(page, "").is_obstacle or _tells_of_trouble(" ".join([*headings, *signs_of_emptiness(page)]))


def _reports_failure(path: str, value: Any) -> bool:
    """Whether a value is one such as `"error": "timeout"` or `"success": false`."""
    if value is False:
        return mentions(path, "succeeded", "refusals")
    return bool(value) and value != "0" and _tells_of_trouble(f"{path} {value}")


def _tells_of_trouble(text: str) -> bool:
    return mentions(text, "failed", "refusals") or any(each in text.lower() for each in terms("blocked", "refusals"))


def _leaves(value: Any, path: str = "", depth: int = _DEEPEST) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and depth:
        for name, member in value.items():
            yield from _leaves(member, f"{path}/{name}", depth - 1)
    else:
        yield path, value
