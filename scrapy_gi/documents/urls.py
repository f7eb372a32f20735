"""Making a page's URLs absolute."""

import re
from urllib.parse import urljoin, urlsplit

from turbohtml import Document, parse

_WAY_UP = re.compile(r"^((?:\.\.?/)*)")


class Base:
    """What a page's URLs are relative to. Spares the common forms a `urljoin`, which costs more than a whole record."""

    def __init__(self, document: Document, url: str) -> None:
        base = document.select_one("base[href]")
        self.url = url
        if base is not None:
            self.url = self._join(base.attr("href") or "") or url
        scheme, host, path, _, _ = urlsplit(self.url)
        self._scheme = f"{scheme}:"
        self._origin = f"{scheme}://{host}"
        #: The page's own folder, and where `./`, `../` and their like lead.
        self._folders = {"": self._origin + (path[: path.rfind("/") + 1] or "/")}

    def absolute(self, url: str | None) -> str | None:
        if not url:
            return None
        if url[-1] not in "?#; \t\r\n" and "[" not in url and "\n" not in url and "\t" not in url:
            if (first := url[0]) == "h" and url.startswith(("https://", "http://")):
                return url
            way, rest = _WAY_UP.split(url, 1)[1:] if first == "." else ("", url)
            if "/." not in rest:
                if first == "/":
                    return (self._scheme if url[1:2] == "/" else self._origin) + url
                if rest[:1].isalnum() and ":" not in rest and "//" not in rest:
                    return (self._folders.get(way) or self._folders.setdefault(way, urljoin(self.url, way))) + rest
        return self._join(url)

    def _join(self, url: str) -> str | None:
        url = url.strip()
        if url in ("", "#") or url[:11].lower().startswith(("javascript:", "data:", "vbscript:", "about:")):
            return None
        try:
            return urljoin(self.url, url)
        except ValueError:
            return None


#: For asking whether an element has a URL at all.
ANYWHERE = Base(parse(""), "http://localhost/")
