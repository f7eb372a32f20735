"""A request's parameters, wherever they stand: in its path or query, a form or JSON body, or a GraphQL query.

These nest. A query may hold JSON, and JSON may hold a query. Each layer can be read as a dict and have one member
changed, and all else in the request stays as the user wrote it.
"""

import json
import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote, unquote_plus, urlsplit

from scrapy_gi.wrapper.pagination.turns import Keys, Turn

_DEEPEST = 8
_LONGEST_LIST = 5
_PAIRS = re.compile(r"[^\s=&{]+=[^\s&]*(?:&[^\s&]*)*")
_IN_PATH = re.compile(r"(?<![a-z])(page|offset)[/_=-]?(\d{1,9})(?![a-z\d])", re.IGNORECASE)
_GRAPHQL = re.compile(r"\s*(?:query\b[^{]*)?\{\s*\w")
_ARGUMENT = re.compile(r'(?<![\w$])(\w+)\s*:\s*("[^"\\]*"|\d{1,9}\b|null\b)')
_SIZE_ARGUMENT = re.compile(r"(?<![\w$])(?=(?:first|limit)\s*:)")
_VARIABLE = re.compile(r"\$(\w+)\s*:")
_PASSED_VARIABLE = re.compile(r"\b(after|cursor|first|limit|offset|page|skip)\s*:\s*\$(\w+)")
_MUTATION = re.compile(r"(?:^|\})\s*mutation\b", re.MULTILINE)


class Role(Enum):
    """What a parameter does, by the pattern of its name in lower case and without punctuation. The first fit counts."""

    CURSOR = re.compile(
        r"(?!.*(?:prev|before))(?:.*(?:cursor|continu|bookmark|pagina\w*(?:token|key)|(?:page|next|resumption)token).*"
        r"|(?:page|search|start|starting)?after(?:id)?|(?:since|max|last)id|next|marker|pageinfo)"
    )
    SIZE = re.compile(r".*(?:size|per_?page|proseite|limit|maxresults)|first|rows|top|take|count|num|length|pagelen")
    PAGE = re.compile(
        r"(?:current|cur|start|search|results?|list)?(?:page|paged|pagina|seite|strona|sayfa|sida|sivu|strana|oldal)"
        r"(?:number|num|nr|no|index|idx|current)?|p|pg|pn|pno|pgn|pnum|pagination(?:number|current)"
    )
    OFFSET = re.compile(r".*offset|skip(?:count)?|start(?:index|at|row|record|pos|position)?|from|begin|firstresult")
    OTHER = re.compile(r".*")


@lru_cache(maxsize=4096)
def role_of(name: str, parent: str = "") -> Role:
    """`parent` is the name of the object that holds the parameter: `number` in `page` is a page number."""
    last = re.split(r"[\[.$:]", name.rstrip("]"))[-1]
    for spelling in (name, last, parent + name):
        plain = re.sub(r"[\W_]+", "", spelling.lower())
        for role in Role:
            if role is not Role.OTHER and role.value.fullmatch(plain):
                return role
    return Role.OTHER


class Parameter(NamedTuple):
    keys: Keys
    value: Any
    role: Role

    @property
    def number(self) -> int | None:
        return whole_number(self.value)


def whole_number(value: object) -> int | None:
    text = str(value) if isinstance(value, (int, str)) else ""
    return int(text) if text.isdecimal() and len(text) < 10 else None


class Parameters:
    def __init__(self, url: str, method: str = "GET", body: bytes = b"", way: Keys = ()) -> None:
        """`way` is the place of the parameter that has turned this list's pages so far."""
        self._url, self.method, self.way = urlsplit(url), method, way
        self._parts = {"path": self._url.path, "query": self._url.query, "body": body.decode(errors="surrogateescape")}
        leaves = [each for name, text in self._parts.items() if text for each in _leaves_of_part(name, text)]
        # A GraphQL variable may have any name. The argument that it is passed to says what it does.
        queries = " ".join(each.value for each in leaves if each.keys[-1] == "query" and isinstance(each.value, str))
        passed = {variable: role_of(argument) for argument, variable in _PASSED_VARIABLE.findall(queries)}
        #: Every value that holds no others.
        self.all = [
            each._replace(role=passed.get(each.keys[-1], each.role)) if each.keys[-2:-1] == ("variables",) else each
            for each in leaves
        ]

    def with_role(self, role: Role) -> list[Parameter]:
        return [each for each in self.all if each.role is role]

    @property
    def may_be_repeated(self) -> bool:
        """Whether the request only asks for something, as far as can be told."""
        texts = (each.value for each in self.all if each.keys[-1] == "query" and isinstance(each.value, str))
        return self.method in ("GET", "POST") and not any(map(_MUTATION.search, texts))

    @property
    def is_past_start(self) -> bool:
        """Whether the request asks for a later page than the first."""
        numbers = (each.number or 0 for each in self.all if each.role in (Role.PAGE, Role.OFFSET))
        return any(number > 1 for number in numbers) or any(each.value for each in self.with_role(Role.CURSOR))

    def records_before(self, page_size: int) -> int:
        """About how many records come before the page that the request asks for."""
        offsets = [each.number for each in self.with_role(Role.OFFSET) if each.number]
        pages = [(each.number - 1) * page_size for each in self.with_role(Role.PAGE) if each.number]
        return max([0, *offsets, *pages])

    def unpaged_path(self) -> str:
        """The host and the path, without a page number."""
        return self._url.netloc + _IN_PATH.sub("", self._url.path).rstrip("/")

    def is_repeated_by(self, turn: Turn) -> bool:
        return Parameters(turn.url, turn.method, turn.body).all == self.all

    def place_for(self, name: str) -> Keys | None:
        """Where a parameter that the request lacks would stand: beside the page's size, or else among the others."""
        if sizes := self.with_role(Role.SIZE):
            size = sizes[0].keys
            # A family of parameters keeps its spelling: `page[limit]` goes with `page[offset]`, `$top` with `$skip`.
            start, end = re.sub(r"[a-zA-Z][\w-]*(?=\]?$)", "\0", str(size[-1])).partition("\0")[::2]
            if name == "page" and (start.startswith("page") or size[-2] == "page"):
                name = "number"
            return (*size[:-1], name if start and name.startswith(start) else f"{start}{name}{end}")
        if self.method == "GET" or not self._parts["body"]:
            return ("query", name)
        members = _members(("body",), self._parts["body"])
        if members is None or 0 in members:
            return None
        has_variables = _members(("body", "variables"), members.get("variables")) is not None
        return ("body", "variables", name) if has_variables else ("body", name)

    def changed(self, values: dict[Keys, Any]) -> Turn:
        """The same request with these values. The first one names the turn's way."""
        parts = dict(self._parts)
        for (part, *keys), value in values.items():
            parts[str(part)] = _changed((part,), parts[str(part)], tuple(keys), value)
        url = self._url._replace(path=parts["path"], query=parts["query"], fragment="").geturl()
        return Turn(url, next(iter(values)), self.method, parts["body"].encode(errors="surrogateescape"))


@lru_cache(maxsize=8)  # Several steps of paging ask about each page's request.
def _leaves_of_part(name: str, text: str) -> tuple[Parameter, ...]:
    return tuple(_leaves((name,), text))


def _leaves(keys: Keys, value: Any) -> Iterator[Parameter]:
    members = _members(keys, value) if len(keys) < _DEEPEST else None
    if members is None or _layer(keys, value) in ("graphql", "path"):
        parent = str(keys[-2]) if len(keys) > 2 else ""
        yield Parameter(keys, value, role_of(str(keys[-1]), parent) if len(keys) > 1 else Role.OTHER)
    for name, member in (members or {}).items():
        yield from _leaves((*keys, name), member)


def _layer(keys: Keys, value: Any) -> str | None:
    """How the value holds others, if it does. A cursor is opaque, whatever it looks like."""
    if keys in (("path",), ("query",)):
        return "path" if keys[0] == "path" else "pairs"
    if len(keys) > 1 and role_of(str(keys[-1])) is Role.CURSOR:
        return None
    if isinstance(value, dict) or (isinstance(value, list) and len(value) <= _LONGEST_LIST):
        return "data"
    if not isinstance(value, str):
        return None
    if _GRAPHQL.match(value):
        return "graphql"
    if value.lstrip().startswith(("{", "[")):
        return "json"
    return "pairs" if (len(keys) == 1 or keys[-1] == "params") and _PAIRS.fullmatch(value) else None


def _members(keys: Keys, value: Any) -> dict[Any, Any] | None:
    match _layer(keys, value):
        case "data" if isinstance(value, list):
            return dict(enumerate(value))
        case "data":
            return _with_declared_variables(value)
        case "json":
            try:
                return _members(keys, json.loads(value))
            except (ValueError, RecursionError):
                return None
        case "pairs":
            pairs = (pair.partition("=") for pair in value.split("&") if pair)
            return _with_declared_variables({unquote_plus(name): unquote_plus(text) for name, _, text in pairs})
        case "graphql":
            return {
                name: text.strip('"') if text[0] == '"' else whole_number(text)
                for name, text in _ARGUMENT.findall(value)
            }
        case "path":
            return dict(_IN_PATH.findall(value))
    return None


def _with_declared_variables(members: dict[str, Any]) -> dict[str, Any]:
    """A GraphQL query may declare a variable, such as its cursor, that the first request leaves out."""
    query, variables = members.get("query"), members.get("variables") or {}
    if not (isinstance(query, str) and _GRAPHQL.match(query) and (declared := _VARIABLE.findall(query))):
        return members
    return {**members, "variables": dict.fromkeys(declared) | (_members(("variables",), variables) or {})}


def _changed(keys: Keys, value: Any, rest: Keys, new: Any) -> Any:
    """The value at `keys`, with `new` at the further keys `rest`."""
    if not rest:
        return str(new) if isinstance(value, str) and isinstance(new, int) else new
    name, layer = rest[0], _layer(keys, value)
    if layer == "json" and _members(keys, value) is not None:
        return json.dumps(_changed(keys, json.loads(value), rest, new), separators=(",", ":"))
    if layer == "path":
        return _IN_PATH.sub(lambda found: found[0].replace(found[2], str(new)) if found[1] == name else found[0], value)
    if layer == "graphql":
        return _with_argument(value, str(name), new)
    if layer == "pairs":
        return _with_pair(keys, value, rest, new)
    members = dict(enumerate(value)) if isinstance(value, list) else dict(value) if isinstance(value, dict) else {}
    members[name] = _changed((*keys, name), members.get(name), rest[1:], new)
    return list(members.values()) if isinstance(value, list) else members


def _with_pair(keys: Keys, text: str, rest: Keys, new: Any) -> str:
    pairs, name = [pair for pair in text.split("&") if pair], str(rest[0])
    place = next((n for n, pair in enumerate(pairs) if unquote_plus(pair.partition("=")[0]) == name), len(pairs))
    spelling, _, old = pairs[place].partition("=") if place < len(pairs) else (quote(name, safe="$"), "", "")
    member = _changed((*keys, name), unquote_plus(old) or None, rest[1:], new)
    written = member if isinstance(member, str) else json.dumps(member, separators=(",", ":"))
    return "&".join([*pairs[:place], f"{spelling}={quote(written, safe='', errors='replace')}", *pairs[place + 1 :]])


def _with_argument(query: str, name: str, new: Any) -> str:
    argument = f"{name}: {json.dumps(new)}"
    if found := next((found for found in _ARGUMENT.finditer(query) if found[1] == name), None):
        return query[: found.start()] + argument + query[found.end() :]
    return _SIZE_ARGUMENT.sub(lambda _: f"{argument}, ", query, count=1)
