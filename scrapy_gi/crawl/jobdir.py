"""What we keep in JOBDIR: pages whose records aren't out yet, which the duplicate filter would never let be fetched."""

from __future__ import annotations

import logging
import pickle
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http import HtmlResponse
from scrapy.utils.request import request_from_dict

from scrapy_gi.crawl.navigation.follow_up import travelling_meta
from scrapy_gi.crawl.options import JOB_FOLDER
from scrapy_gi.crawl.sampling.page import Page, Trail
from scrapy_gi.wrapper.file_format import write_atomically

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

logger = logging.getLogger(__name__)


def _pickles(value: object) -> bool:
    try:
        pickle.dumps(value)
    except Exception:  # an object's own __reduce__ can raise anything
        return False
    return True


class Job:
    """Files are pickles, like Scrapy's own there. Without a JOBDIR, nothing is kept."""

    def __init__(self, jobdir: str | None) -> None:
        self._folder = Path(jobdir, JOB_FOLDER) if jobdir else None
        self._files: dict[Page, Path] = {}
        self._has_failed = False

    def keep(self, page: Page, onward: Request | None) -> None:
        """`onward` is the page's next-page request, which a kill would take with Scrapy's queue."""
        if self._folder and page not in self._files:
            response = page.response
            was_start = bool(response.request and response.request.dont_filter)
            data = response.url, response.body, response.encoding, was_start, page.site, tuple(page.trail)
            self._files[page] = self._folder / f"{time.time_ns()}-{id(page):x}.page"
            # A method can't be pickled, and a spider with callbacks steers its own crawl.
            plain = onward.to_dict() if onward and not (onward.callback or onward.errback) else None
            inherited = travelling_meta(response, response.url)  # its detail pages need the same proxy
            meta = {key: value for key, value in inherited.items() if _pickles(value)}
            self._write(self._files[page], (*data, page.fields, page.record, page.selector, plain, meta))

    def release(self, page: Page) -> None:
        if file := self._files.pop(page, None):
            try:
                file.unlink()
            except OSError as error:
                self._warn(error)

    def held_pages(self) -> Iterator[tuple[Page, Request | None]]:
        """Those that a killed crawl left behind, each with its next-page request."""
        for file in sorted(self._folder.glob("*.page")) if self._folder else ():
            if data := self._read(file):
                # The files of 0.1.0 have no meta.
                url, body, encoding, was_start, site, trail, fields, record, selector, onward, *meta = data
                request = Request(url, meta={**dict(*meta), "gi_fields": fields}, dont_filter=was_start)
                response = HtmlResponse(url, body=body, encoding=encoding, request=request)
                page = Page(response, site, Trail(*trail), fields, record, selector)
                self._files[page] = file
                yield page, request_from_dict(onward) if onward else None

    def save_starts(self, starts: Mapping[int, tuple[str, int]]) -> None:
        """Only on a clean close: a kill loses the feeds' last records too, and then they must come out again."""
        if self._folder:
            self._write(self._folder / "starts", dict(starts))

    def load_starts(self) -> dict[int, tuple[str, int]]:
        file = self._folder / "starts" if self._folder else None
        return (file and file.exists() and self._read(file)) or {}

    def _write(self, file: Path, data: object) -> None:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, pickle.dumps(data))
        except Exception as error:  # a full disk, or gi_fields that don't pickle
            self._warn(error)

    def _read(self, file: Path) -> Any:
        try:
            return pickle.loads(file.read_bytes())
        except Exception as error:  # a damaged pickle can raise anything
            logger.warning(f"{file} can't be read, and is left as it is: {error!r}")
            return None

    def _warn(self, error: Exception) -> None:
        if not self._has_failed:
            logger.warning(f"Held pages can't be kept in {self._folder}, so a kill would lose them: {error}")
        self._has_failed = True
