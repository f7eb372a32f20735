"""Keeping pages in JOBDIR until their records are out. Scrapy would not fetch them a second time."""

import logging
import pickle
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.http import HtmlResponse
from scrapy.utils.request import request_from_dict

from scrapy_gi.crawl.navigation.follow_up import travelling_meta
from scrapy_gi.crawl.navigation.trail import Trail
from scrapy_gi.crawl.options import JOB_FOLDER
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.wrapper.file_format import write_atomically
from scrapy_gi.wrapper.items import Record

logger = logging.getLogger(__name__)

#: The response's headers that bear on reading the page, or on the requests that follow from it.
_KEPT_HEADERS = (b"Content-Type", b"Link", b"Referrer-Policy")


class _PageFile(NamedTuple):
    """What a file holds, as a plain tuple. New fields go last and have defaults, so that older files still open."""

    url: str
    body: bytes
    encoding: str
    was_start: bool
    site: str
    trail: tuple[Any, ...]
    fields: dict[str, Any]
    record: Record | None
    selector: str | None
    onward: dict[str, Any] | None
    meta: dict[str, Any] | None = None
    headers: dict[bytes, list[bytes]] | None = None
    waiting: list[Record] | None = None


class KeptPage(NamedTuple):
    page: Page
    #: Its next-page request, which a kill would have taken with Scrapy's queue.
    onward: Request | None
    #: If the page has been read, those of its records that still need their own page.
    waiting: list[Record] | None


def _page_file(page: Page) -> _PageFile:
    response = page.response
    was_start = bool(response.request and response.request.dont_filter)
    return _PageFile(
        *(response.url, response.body, response.encoding, was_start, page.site, tuple(page.trail)),
        *(page.fields, page.record, page.selector),
        onward=None,
        meta=_plain(travelling_meta(response, response.url)),  # Its detail pages need the same proxy.
        headers={name: values for name in _KEPT_HEADERS if (values := response.headers.getlist(name))},
    )


def _plain(meta: dict[str, Any]) -> dict[str, Any]:
    """The part of the meta that can be pickled."""
    kept = {}
    for key, value in meta.items():
        with suppress(Exception):  # An object's own __reduce__ can raise anything.
            pickle.dumps(value)
            kept[key] = value
    return kept


class Job:
    """Files are pickles, like Scrapy's own there. Without a JOBDIR, nothing is kept."""

    def __init__(self, jobdir: str | None) -> None:
        self._folder = Path(jobdir, JOB_FOLDER) if jobdir else None
        self._files: dict[Page, Path] = {}
        self._has_failed = False
        self.records_waiting = 0

    def keep(self, page: Page, onward: Request | None) -> None:
        """Keep a page until it is released. `onward` is its next-page request."""
        if self._folder and page not in self._files:
            # A method can't be pickled, and a spider with callbacks steers its own crawl.
            is_plain = onward is not None and not (onward.callback or onward.errback)
            request = onward.to_dict() if onward and is_plain else None
            if file := self._write(
                _page_file(page)._replace(onward=request and {**request, "meta": _plain(request["meta"])})
            ):
                self._files[page] = file

    def keep_for(self, stand_in: Page, page: Page) -> None:
        """Keep a page until its stand-in is released, so that its body need not stay in memory."""
        self.keep(page, None)
        if file := self._files.pop(page, None):
            self._files[stand_in] = file

    def keep_waiting(self, page: Page, records: list[Record]) -> bool:
        """Keep a list page's records for the next run, which will fetch their own pages. False if that fails."""
        is_kept = self._write(_page_file(page)._replace(body=b"", waiting=records)) is not None
        self.records_waiting += len(records) * is_kept
        return is_kept

    def release(self, page: Page) -> None:
        if file := self._files.pop(page, None):
            try:
                file.unlink()
            except OSError as error:
                self._warn(error)

    def kept_pages(self) -> list[KeptPage]:
        """The pages that earlier runs have left. Each stays on disk until it is released."""
        kept = list(self._read())
        places = {(page.trail.list_id, page.trail.number) for page, _, _ in kept}
        # A next page that was kept too needs no request.
        return [
            KeptPage(page, None if (page.trail.list_id, page.trail.number + 1) in places else onward, waiting)
            for page, onward, waiting in kept
        ]

    def _read(self) -> Iterator[KeptPage]:
        for file in sorted(self._folder.glob("*.page")) if self._folder else ():
            try:
                entry = _PageFile(*pickle.loads(file.read_bytes()))
            except Exception as error:  # A damaged pickle can raise anything.
                logger.warning(f"{file} can't be read, and is left as it is: {error!r}")
                continue
            meta = {**(entry.meta or {}), "gi_fields": entry.fields}
            request = Request(entry.url, meta=meta, dont_filter=entry.was_start)
            response = HtmlResponse(
                entry.url, body=entry.body, encoding=entry.encoding, headers=entry.headers, request=request
            )
            trail = Trail(*entry.trail).with_list_id(request)
            page = Page(response, entry.site, trail, entry.fields, entry.record, entry.selector)
            self._files[page] = file
            yield KeptPage(page, request_from_dict(entry.onward) if entry.onward else None, entry.waiting)

    def _write(self, entry: _PageFile) -> Path | None:
        if self._folder is None:
            return None
        file = self._folder / f"{time.time_ns()}-{id(entry):x}.page"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            write_atomically(file, pickle.dumps(tuple(entry)))
        except Exception as error:  # The disk may be full, or gi_fields may not pickle.
            self._warn(error)
            return None
        return file

    def _warn(self, error: Exception) -> None:
        if not self._has_failed:
            logger.warning(f"Held pages can't be kept in {self._folder}, so a kill would lose them: {error}")
        self._has_failed = True
