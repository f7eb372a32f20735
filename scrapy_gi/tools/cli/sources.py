"""What the command line names: URLs, saved pages and folders of them."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urldefrag, urljoin

from scrapy.http import HtmlResponse
from w3lib.encoding import resolve_encoding
from w3lib.url import safe_url_string

from scrapy_gi.errors import GIError, PageRefused
from scrapy_gi.limits import MAX_CHARACTERS
from scrapy_gi.wrapper.sites import site_of

_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
#: A folder's data files count only if it has no pages, since a saved site has a manifest and a sitemap.
_DATA_SUFFIXES = (".json", ".jsonl", ".xml", ".rss", ".atom")
_MOST_BYTES = 4 * MAX_CHARACTERS
_SCHEME = re.compile(r"([a-z][a-z\d+.-]+)://", re.IGNORECASE)
_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?(/|$)")


@dataclass(frozen=True)
class SavedPage:
    path: Path
    url: str
    encoding: str | None

    def __str__(self) -> str:
        return str(self.path)

    def response(self) -> HtmlResponse:
        try:
            if (size := self.path.stat().st_size) > _MOST_BYTES:
                raise PageRefused(f"{self.path} has {size:,} bytes, and the limit is {_MOST_BYTES:,}")
            return HtmlResponse(self.url, body=self.path.read_bytes(), encoding=self.encoding)
        except OSError as error:
            raise GIError(f"{self.path} can't be read: {error.strerror}") from None


Source = str | SavedPage


def sources_of(arguments: Sequence[str], base_url: str | None, encoding: str | None) -> list[Source]:
    if encoding and not resolve_encoding(encoding):
        raise GIError(f"--encoding {encoding} is not a known encoding")
    base_url = base_url and _web_address(base_url, "--base-url ")
    found: dict[str | Path, Path] = {}  # each with its path below the folder that was named
    for argument in arguments:
        path = Path(argument).expanduser()
        if _SCHEME.match(argument.strip()):
            found[_web_address(argument)] = Path()
        elif path.is_dir():
            pages = sorted(list(_pages_in(path, _SUFFIXES)) or _pages_in(path, _DATA_SUFFIXES), key=_naturally)
            if not pages:
                raise GIError(f"{argument} holds no {', '.join(_SUFFIXES + _DATA_SUFFIXES)} file")
            found |= {page: page.relative_to(path) for page in pages}
        elif path.exists():
            found.setdefault(path, Path(path.name))
        else:
            is_host = _HOST.match(argument) and not argument.endswith(_SUFFIXES + _DATA_SUFFIXES)
            advice = f". For a URL, write https://{argument}" if is_host else ""
            raise GIError(f"{argument}: no such file or folder{advice}")
    is_alone = sum(isinstance(each, Path) for each in found) == 1
    return [
        each if isinstance(each, str) else SavedPage(each, _url_of(each, below, base_url, is_alone), encoding)
        for each, below in found.items()
    ]


def _web_address(text: str, option: str = "") -> str:
    try:
        if text.strip().lower().startswith(("http://", "https://")) and site_of(text.strip()):
            return safe_url_string(text.strip())
    except ValueError:
        pass
    raise GIError(f"{option}{text} is not an http:// or https:// URL")


def _url_of(path: Path, below: Path, base_url: str | None, is_alone: bool) -> str:
    """Pages that share a base URL are told apart by a fragment, which has no effect on their links."""
    if not base_url:
        return path.absolute().as_uri()
    if len(below.parts) > 1 and base_url.endswith("/"):  # a mirror of the site's folders
        return urljoin(base_url, quote(os.fsencode(below.as_posix())))
    return base_url if is_alone else f"{urldefrag(base_url).url}#/{quote(os.fsencode('/'.join(path.parts[-2:])))}"


def _pages_in(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        # A browser saves a page's frames and adverts in NAME_files. Hidden files are editors' and archivers'.
        pages = [name for name in names if name.lower().endswith(suffixes) and not name.startswith(".")]
        companions = {f"{Path(name).stem}_files" for name in pages}
        folders[:] = [name for name in folders if not name.startswith(".") and name not in companions]
        yield from (Path(parent, name) for name in pages)


def _naturally(path: Path) -> list[str]:
    """page2 before page10."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in path.parts]
