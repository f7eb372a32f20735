"""What a value's meaning depends on besides its own text: the locale, currency and time of its page."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from scrapy_gi.fields.field import Filler, Format
from scrapy_gi.fields.values.cldr import conventions
from scrapy_gi.wordlists import terms

_LANGUAGE_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_](?:[a-z]{3}[-_])?([a-z]{4}))?(?:[-_]([a-z]{2}))?(?![a-z,])")
_HOST = re.compile(r"[^/]*//(?:[^/?#]*@)?([^/?#:]*)")
#: The end of `"priceCurrency": "EUR"` in JSON-LD, and of its forms in microdata and Open Graph.
_STATED_CURRENCY = re.compile(
    rb"""urrency(?:(?<=priceCurrency)|(?<=price:currency))["']\s*(?::|content=)\s*["']([A-Z]{3})["']"""
)


@dataclass
class PageContext:
    #: The language tag that the page states, such as "de-CH", or "".
    language: str = ""
    url: str = ""
    #: The response's Date header, and the time of download for a response that has none.
    date_header: bytes | None = None
    downloaded: datetime | None = None
    body: bytes = b""

    def __post_init__(self) -> None:
        self._locale = locale_of(self.language, host_of(self.url))

    @classmethod
    def of(cls, response: Any, language: str) -> PageContext:
        """The context of a Scrapy response whose document states this language."""
        header = response.headers.get(b"Date")
        # Only Scrapy's downloader sets the latency, so a page that was read from a file has no time.
        downloaded = not header and response.request is not None and "download_latency" in response.meta
        language = language or (response.headers.get(b"Content-Language") or b"").decode("latin-1")
        return cls(language, response.url, header, datetime.now(UTC) if downloaded else None, response.body)

    def locale(self, format: Format) -> tuple[str, str]:
        """The page's language and country. A page that states no language is taken to be like the sample."""
        return self._locale if self._locale[0] else (format.language, format.region)

    @cached_property
    def currency(self) -> str:
        """The currency of the page's structured data, if that names only one."""
        codes = set(_STATED_CURRENCY.findall(self.body))
        return codes.pop().decode() if len(codes) == 1 else ""

    @cached_property
    def time(self) -> datetime | None:
        """When the page was served, if that is known."""
        with suppress(ValueError, OverflowError):
            served = parsedate_to_datetime((self.date_header or b"").decode("latin-1"))
            if 1990 < served.year < 2200:
                return served.replace(tzinfo=served.tzinfo or UTC)
        return self.downloaded

    def local_time(self, format: Format) -> datetime | None:
        """That time by the clocks of the site's country."""
        return self.time and self.time.astimezone(_zone(*self.locale(format)))


#: Gives a field's filler for one page. The field's raw values on that page are evidence of how they are written.
PageFiller = Callable[[PageContext, list[Any]], Filler]


def host_of(url: str) -> str:
    return found[1].lower() if (found := _HOST.match(url)) else ""


@lru_cache(maxsize=1024)
def locale_of(tag: str, host: str) -> tuple[str, str]:
    """The language, with its script if it is stated, and the country of a page. Either may be ""."""
    found = _LANGUAGE_TAG.match(tag.lower())
    language, script, region = found.groups("") if found else ("", "", "")
    # Templates say en-US or es-ES wherever they are used, so the domain counts for more than such a tag.
    is_default = region in ("", "us", "gb", "br", language)
    country = (is_default and _country_of(host)) or region.upper()
    return f"{language}_{script.title()}" if script else language, country


def _country_of(host: str) -> str:
    *_, second, last = ["", *host.split(".")]
    if last in terms("vanity", "regions") and second != "com":
        return ""
    for country in ("GB", "US"):
        if last in terms(country, "regions"):
            return country
    return last.upper() if len(last) == 2 and last.isalpha() else ""


@lru_cache(maxsize=256)
def _zone(language: str, region: str) -> Any:
    """The middle one of the country's time zones, or UTC."""
    zones = []
    for name in conventions(language, region)["zones"]:
        with suppress(KeyError):  # This system's time zone data may lack it.
            zones.append(ZoneInfo(name))
    zones.sort(key=lambda zone: datetime(2020, 1, 1, tzinfo=zone))
    return zones[len(zones) // 2] if zones else UTC
