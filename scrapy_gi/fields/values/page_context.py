"""What a value's meaning depends on besides its own text: the language, address and time of its page."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any


@dataclass
class PageContext:
    #: The language tag that the page states, such as "de-CH", or "".
    language: str = ""
    url: str = ""
    #: The response's Date header, and the time of download for a response that has none.
    date_header: bytes | None = None
    downloaded: datetime | None = None

    @classmethod
    def of(cls, response: Any, language: str) -> PageContext:
        """The context of a Scrapy response whose document states this language."""
        header = response.headers.get(b"Date")
        # Only Scrapy's downloader sets the latency, so a page that was read from a file has no time.
        downloaded = not header and response.request is not None and "download_latency" in response.meta
        language = language or (response.headers.get(b"Content-Language") or b"").decode("latin-1")
        return cls(language, response.url, header, datetime.now(UTC) if downloaded else None)

    @cached_property
    def time(self) -> datetime | None:
        """When the page was served, if that is known."""
        try:
            served = parsedate_to_datetime((self.date_header or b"").decode("latin-1"))
        except (ValueError, OverflowError):
            return self.downloaded
        return served if served.tzinfo else served.replace(tzinfo=UTC)
