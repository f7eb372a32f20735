"""The likely reason why a page has no records, and what to try."""

import re
from dataclasses import dataclass
from functools import cache

from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.documents.text import text
from scrapy_gi.template.records.no_results import has_notice
from scrapy_gi.wordlists import table

#: A page with more text than this has content of its own, whatever else it asks for.
_LITTLE_TEXT = 1500
_HARDLY_ANY_TEXT = 300
_CHALLENGES = "[class*=captcha i], [id*=captcha i], [src*=captcha i], form[id*=challenge i]"
_EMPTY_MOUNTS = ":is(#root, #app, #__next, #__nuxt, app-root, [ng-view], [data-reactroot]):empty"
_SCRIPTS = "script:not([type*='ld+json' i])"


@dataclass(frozen=True)
class Diagnosis:
    #: When a site gives nothing, its diagnosis with the lowest rank is the one reported.
    rank: int
    cause: str
    advice: str
    #: Whether something stands between the crawl and the records.
    is_obstacle: bool = True
    #: The summary has one line for each topic. Without a topic, it has one for each cause.
    topic: str = ""


BLOCKED = Diagnosis(
    0,
    "it looks like a block page or a CAPTCHA",
    "Check that the site allows crawling, slow down (DOWNLOAD_DELAY, AUTOTHROTTLE_ENABLED) and set a USER_AGENT.",
)
SCRIPTED = Diagnosis(
    1,
    "it looks like a page built by JavaScript",
    "Render it (scrapy-playwright does), or request the data that its scripts load.",
)
LOGIN = Diagnosis(2, "it looks like a login page", "Log in first, with a FormRequest or a session's cookies.")
NO_RESULTS = Diagnosis(
    3,
    "it has no results, and shows only suggestions or a side list",
    "If that list is what you want, give the site a scope (GI_SITES, or --scope).",
    is_obstacle=False,
)
EMPTY = Diagnosis(3, "it says that it has no results", "Start from a search or category that has some.", False)


def diagnose(page: Page, reason: str) -> Diagnosis:
    """`reason` is what the learning run gave as its reason."""
    document = page.document
    body, title = document.select_one("body"), document.select_one("title")
    words = text(body) if body else ""
    is_short = len(words) < _LITTLE_TEXT
    name = title.text if title else ""
    if is_short and (document.select_one(_CHALLENGES) or _phrases("blocked").search(f"{name} {words}")):
        return BLOCKED
    # Menus can make a login page long, but then its address or title says what it is.
    if (is_short or _phrases("login").search(f"{page.url} {name}")) and document.select_one("input[type=password i]"):
        return LOGIN
    if scripts := document.select(_SCRIPTS):
        asks = is_short and "javascript" in words.lower()
        carries_data = sum(len(script.text) for script in scripts) > 20 * len(words)
        is_shell = len(words) < _HARDLY_ANY_TEXT and document.select_one("h1, h2") is None
        if asks or is_shell or (is_short and carries_data) or document.select_one(_EMPTY_MOUNTS):
            return SCRIPTED
    if body and has_notice(body):
        return EMPTY
    return Diagnosis(
        3,
        reason.rstrip("."),
        "Start from a page of results, or give the site a scope, examples or kind (GI_SITES, or --scope, --examples).",
        is_obstacle=False,
    )


@cache
def _phrases(key: str) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, table("refusals")[key])), re.IGNORECASE)
