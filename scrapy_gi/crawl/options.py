"""The GI_ settings, checked. A bad one is refused before the crawl starts."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from fnmatch import translate
from pathlib import Path
from typing import Any

from itemadapter import ItemAdapter
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.field_request import FieldRequest
from scrapy_gi.wrapper.sites import site_of

#: Our folder in JOBDIR.
JOB_FOLDER = "gi"
DEFAULTS = {
    "GI_CHANGES": False,
    "GI_DETAILS_MAX_DAYS": 7,
    "GI_ENABLED": None,
    "GI_FAILED_PAGES": "gi-failed-pages",
    "GI_FOLLOW_DETAILS": False,
    "GI_FOLLOW_PAGINATION": None,
    "GI_MAX_FRUITLESS": 200,
    "GI_MAX_HELD_BYTES": 64_000_000,
    "GI_NAVIGATE": None,
    "GI_SAMPLE_PAGES": 5,
    "GI_STRICT": False,
}
SETTINGS = [*DEFAULTS, "GI_DATABASE", "GI_DATABASE_KEY", "GI_FIELDS", "GI_ITEM_CLASS", "GI_REQUIRED_FIELDS"]
SETTINGS += ["GI_RULES", "GI_SITES", "GI_STORE", "GI_STRATEGY", "GI_WATCH_FIELDS", "GI_WRAPPED_ITEM_PROCESSOR"]
#: The keys of a GI_SITES entry that are passed on to `induce`, and the others, with the types they take.
_HINTS: dict[str, tuple[type, ...]] = {
    "fields": (Mapping, list, tuple, str, type),
    "kind": (str,),
    "rules": (str, os.PathLike, list, tuple),
    "scope": (str,),
    "selectors": (Mapping,),
    "examples": (str, os.PathLike, list, tuple, Mapping),
    "strategy": (str,),
}
_KEYS = _HINTS | {
    "also": (str, list, tuple),
    "next_link": (str,),
    "page_size": (int,),
    "page_url": (str,),
    "required": (str, list, tuple),
}
_SCHEME = re.compile(r"^(https?://)?(www\.)?", re.IGNORECASE)


@dataclass(frozen=True)
class SiteOptions:
    hints: Mapping[str, Any] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    next_link: str | None = None
    page_url: str | None = None
    page_size: int = 0

    @property
    def locates_records(self) -> bool:
        """Whether the user has said where the records are."""
        return bool(self.hints.keys() & {"scope", "selectors", "examples"})

    @property
    def is_pointed(self) -> bool:
        """Whether the user has said that there are records, or where."""
        return self.hints.get("kind", "auto") != "auto" or bool(self.page_url) or self.locates_records

    def for_details(self) -> SiteOptions:
        """The options for pages that records link to. Hints about a list don't apply to them."""
        if self.hints.get("kind") == "detail":
            return self
        shared = {name: hint for name, hint in self.hints.items() if name in ("fields", "rules", "strategy")}
        return replace(self, hints={**shared, "kind": "detail"})

    def digest(self) -> str:
        """Changes when a hint does, or a file that one names; not when that file only moves."""
        return hashlib.sha256(ascii(_contents(dict(self.hints), files=False)).encode()).hexdigest()[:16]


def _contents(value: Any, *, files: bool) -> Any:
    if isinstance(value, Mapping):
        return sorted((str(k), _contents(v, files=k in ("rules", "examples"))) for k, v in value.items())
    if isinstance(value, (list, tuple)):
        return [_contents(part, files=files) for part in value]
    if files and isinstance(value, (str, os.PathLike)) and os.path.isfile(value):  # noqa: PTH113 (never raises)
        return Path(value).read_bytes().splitlines()
    return str(value)


class Options:
    def __init__(self, settings: BaseSettings) -> None:
        self.enabled = switch(settings, "GI_ENABLED")
        self.follow_pagination = switch(settings, "GI_FOLLOW_PAGINATION")
        self.follow_details = bool(switch(settings, "GI_FOLLOW_DETAILS"))
        self.navigate = switch(settings, "GI_NAVIGATE")
        self.max_fruitless = _positive(settings, "GI_MAX_FRUITLESS")
        self.strict = bool(switch(settings, "GI_STRICT"))
        self.sample_pages = _positive(settings, "GI_SAMPLE_PAGES")
        self.max_held_bytes = _positive(settings, "GI_MAX_HELD_BYTES")
        self.failed_pages = Path(settings["GI_FAILED_PAGES"]).expanduser()
        hints = {"rules": settings.get("GI_RULES"), "strategy": settings.get("GI_STRATEGY")}
        hints["fields"] = _request("GI_FIELDS", settings.get("GI_FIELDS") or item_class_of(settings))
        self.default = SiteOptions(
            {name: hint for name, hint in hints.items() if hint}, _names(settings.get("GI_REQUIRED_FIELDS"))
        )
        self.sites: dict[str, SiteOptions] = {}
        patterns: dict[str, str] = {}
        for key, entry in _entries(settings):
            name = _pattern(key)
            self.sites[name] = self._site(f"GI_SITES[{key!r}]", entry)
            patterns |= dict.fromkeys([name, *map(_pattern, _names(entry.get("also")))], name)
        self._hosts = {pattern: name for pattern, name in patterns.items() if not re.search(r"[*/:]", pattern)}
        others = sorted(patterns.keys() - self._hosts.keys(), key=lambda each: ("/" not in each, -len(each), each))
        self._patterns = [(_compile(pattern), "/" in pattern, patterns[pattern]) for pattern in others]

    def site_of(self, url: str) -> str:
        """The name of the URL's site: the most specific key of GI_SITES that covers it, or else its host."""
        host = site_of(url)
        for pattern, has_path, name in self._patterns:
            if (has_path or host not in self._hosts) and pattern.match(_SCHEME.sub("", url)):
                return name
        return self._hosts.get(host, host)

    def of(self, site: str) -> SiteOptions:
        return self.sites.get(site, self.default)

    def _site(self, where: str, entry: Mapping[str, Any]) -> SiteOptions:
        entry = {key: value for key, value in entry.items() if value is not None}
        for key, value in entry.items():
            if key not in _KEYS:
                raise GIError(f"{where} has an unknown key {key!r}. {suggest(key, _KEYS) or _known(_KEYS)}")
            if not isinstance(value, _KEYS[key]):
                raise GIError(f"{where}[{key!r}] must be of type {_KEYS[key][0].__name__}, not {value!r}.")
        if entry.get("kind", "auto") not in ("auto", "list", "detail"):
            raise GIError(f"{where}['kind'] must be 'auto', 'list' or 'detail', not {entry['kind']!r}.")
        page_url, page_size = entry.get("page_url"), entry.get("page_size", 0)
        if page_url is not None and len(re.findall(r"\{(?:page|offset)\}", page_url)) != 1:
            raise GIError(f"{where}['page_url'] must hold one {{page}} or {{offset}}, as in '?page={{page}}'.")
        if page_url and "{offset}" in page_url and page_size < 1:
            raise GIError(f"{where}['page_url'] has an {{offset}}, so it needs 'page_size': the records on a page.")
        if page_url and "next_link" in entry:
            raise GIError(f"{where} has both 'page_url' and 'next_link'. Keep one.")
        hints = {**self.default.hints, **{key: value for key, value in entry.items() if key in _HINTS}}
        if request := _request(f"{where}['fields']", entry.get("fields")):
            hints["fields"] = request
        required = _names(entry["required"]) if "required" in entry else self.default.required
        return SiteOptions(hints, required, entry.get("next_link"), page_url, page_size)


def switch(settings: BaseSettings, name: str) -> bool | None:
    """A setting that is on, off or left to us."""
    try:
        return None if settings.get(name) is None else settings.getbool(name)
    except (TypeError, ValueError):
        raise GIError(f"{name} must be True or False, not {settings[name]!r}.") from None


def item_class_of(settings: BaseSettings) -> type | None:
    path = settings.get("GI_ITEM_CLASS")
    if not path:
        return None
    try:
        cls = load_object(path)
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise GIError(f"GI_ITEM_CLASS {path!r} can't be imported: {error}") from error
    if not (isinstance(cls, type) and ItemAdapter.is_item_class(cls)):
        raise GIError(f"GI_ITEM_CLASS {path!r} is not a scrapy.Item, dataclass, attrs or pydantic class, or dict.")
    return cls


def _request(where: str, fields: Any) -> FieldRequest | None:
    try:
        request = FieldRequest.of(fields, warns=False)
    except GIError as error:
        raise GIError(f"{where}: {error}") from None
    return request if request.columns else None


def _positive(settings: BaseSettings, name: str) -> int:
    if not str(settings[name]).isdecimal() or int(settings[name]) < 1:
        raise GIError(f"{name} must be a whole number, 1 or more, not {settings[name]!r}.")
    return int(settings[name])


def _names(value: str | Iterable[str] | None) -> tuple[str, ...]:
    parts = value.split(",") if isinstance(value, str) else value or ()
    return tuple(name for part in parts if (name := str(part).strip()))


def _entries(settings: BaseSettings) -> Iterator[tuple[str, Mapping[str, Any]]]:
    example = "as in {'example.com': {'scope': '#results'}}"
    try:
        entries = settings.getdict("GI_SITES")
    except (TypeError, ValueError) as error:
        raise GIError(f"GI_SITES must be a dict, or one in JSON, {example}: {error}") from None
    for key, entry in entries.items():
        if not isinstance(key, str) or not isinstance(entry, Mapping):
            raise GIError(f"GI_SITES must map hosts or URL patterns to dicts, {example}, but has {key!r}: {entry!r}.")
        yield key, entry


def _pattern(key: str) -> str:
    host, slash, path = _SCHEME.sub("", key.strip()).partition("/")
    if not re.fullmatch(r"[\w.*:\[\]-]+", host):
        raise GIError(f"GI_SITES: {key!r} is not a host or a URL pattern, such as 'example.com/flats/*'.")
    host = ".".join(label if label.isascii() else label.encode("idna").decode() for label in host.lower().split("."))
    return host + slash + path if path else host


def _compile(pattern: str) -> re.Pattern[str]:
    """A pattern's `*` is any text. Its path is a prefix, its port optional, and `*.` covers the bare domain too."""
    host, _, path = pattern.partition("/")
    domain = re.escape(host.removeprefix("*.")).replace(r"\*", "[^/]*")
    subdomains = r"([^/]*\.)?" if host.startswith("*.") else ""
    rest = translate(re.sub(r"[?\[]", r"[\g<0>]", path) + "*")
    return re.compile(rf"(?i:{subdomains}{domain})(:\d+)?(/|(?=\?)|$){rest}")


def suggest(word: str, known: Iterable[str]) -> str:
    return "".join(f"Did you mean {match}?" for match in get_close_matches(str(word), list(known), 1))


def _known(keys: Iterable[str]) -> str:
    return f"The keys are {', '.join(sorted(keys))}."
