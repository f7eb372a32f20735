"""Making a page's URLs absolute, as the WHATWG URL Standard does. Characters are left as written, not escaped."""

import re

from turbohtml import Document

_WAY_UP = re.compile(r"^((?:\.\.?/)*)")
_URL_PARTS = re.compile(r"(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?([^?#]*)(\?[^#]*)?(#.*)?", re.DOTALL)


def resolve(base: str, url: str) -> str | None:
    """The address that `url` names on a page at `base`, or None if it leads to no resource."""
    url = re.sub(r"[\t\r\n]", "", url).strip().strip("".join(map(chr, range(33))))
    scheme, path, query, fragment = url_parts(url)
    if url in ("", "#") or scheme in ("javascript", "data", "vbscript", "about"):
        return None
    if scheme not in ("", "http", "https"):
        return url
    base_scheme, base_path, base_query, _ = url_parts(base)
    path = path.replace("\\", "/")
    if path.startswith("//") or scheme not in ("", base_scheme):
        host, slash, path = path.lstrip("/").partition("/")
        path = slash + path
        if not re.fullmatch(r"(?:[^/]*@)?(?:\[[\da-fA-F:.]+\]|[^\s\[\]<>^|:@]+)(?::\d*)?", host):
            return None
    else:
        host, slash, folder = base_path.removeprefix("//").partition("/")
        if not path:
            path, query = slash + folder, query or base_query
        elif path[0] != "/":
            path = f"/{folder[: folder.rfind('/') + 1]}{path}"
    query, fragment = (part if len(part) > 1 else "" for part in (query, fragment))
    return f"{scheme or base_scheme}://{host}{without_dot_segments(path)}{query}{fragment}"


def url_parts(url: str) -> tuple[str, str, str, str]:
    """The scheme, all between it and the query, the query, and the fragment."""
    scheme, path, query, fragment = _URL_PARTS.match(url).groups("")  # type: ignore[union-attr]
    return scheme.lower(), path, query, fragment


def without_dot_segments(path: str) -> str:
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/".join(["", *kept, *[""] * (dots in (".", ".."))])


class Base:
    """What a page's URLs are relative to. The common forms skip `resolve`, which costs more than a whole record."""

    def __init__(self, document: Document | None, url: str) -> None:
        base = document and document.select_one("base[href]:not(template *)")
        stated = base and resolve(url, base.attr("href") or "")
        self.url = stated if stated and stated.startswith("http") else url
        scheme, path, _, _ = url_parts(self.url)
        self._scheme = f"{scheme}:"
        self._origin = f"{scheme}://{path.removeprefix('//').partition('/')[0]}"
        #: The page's own folder, and where `./`, `../` and their like lead.
        self._folders: dict[str, str] = {}

    def absolute(self, url: str | None) -> str | None:
        if not url:
            return None
        if url[-1] not in "?# " and url.isprintable() and "[" not in url and "\\" not in url:
            first = url[0]
            way, rest = _WAY_UP.split(url, 1)[1:] if first == "." else ("", url)
            if "/." not in rest and ("%" not in rest or "%2e" not in rest.lower()):
                if first == "h" and url.startswith(("https://", "http://")):
                    return url
                if first == "/" and url[1:3] != "//":
                    return (self._scheme if url[1:2] == "/" else self._origin) + url
                if rest[:1].isalnum() and ":" not in rest:
                    return (self._folders.get(way) or self._folder(way)) + rest
        return resolve(self.url, url)

    def _folder(self, way: str) -> str:
        return self._folders.setdefault(way, resolve(self.url, way or "./") or "")


#: For asking whether an element has a URL at all.
ANYWHERE = Base(None, "http://localhost/")
