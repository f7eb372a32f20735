"""What a JSON or XML response says around its records: the next page's URL or cursor, and the list's length."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from scrapy_gi.wrapper.pagination.link_texts import WORDS
from scrapy_gi.wrapper.pagination.parameters import Role, role_of, whole_number
from scrapy_gi.wrapper.pagination.turns import Claim, Keys

_DEEPEST = 8
#: An object with more members than this is a table of its own, such as translations, and says nothing about paging.
_MOST_MEMBERS = 100
_MOST_FACTS = 500
_NAME_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")
_URL = re.compile(r"(?:https?:)?//[\w-]+[.:/]|[^\s?]*\?[^=]+=|\.{0,2}/[\w.-]+/[\w./%,-]*$")
_CONTENT_RANGE = re.compile(r"\d+-\d+/(\d+)$")
_NOTHING = (None, "", 0, "0", -1, "-1")
#: Names that say only what kind of value they hold, so that their object's name says the rest: `next: {href: ...}`.
_BARE_NAMES = frozenset({"href", "url", "uri", "link", "value", "text"})


class StatedValue(NamedTuple):
    """A value outside the records."""

    name: str
    #: The words of its name, and of its object's name where that belongs to it.
    words: frozenset[str]
    value: Any

    def __str__(self) -> str:
        return f"{self.name}: {str(self.value).lower() if isinstance(self.value, bool) else self.value}"

    @property
    def is_onward(self) -> bool:
        """Whether its name says "next", and not of an episode or a day."""
        others = self.words - {"record"}
        return not others.isdisjoint(WORDS["next"]) and others.isdisjoint(WORDS["other"] | WORDS["not paging"])

    @property
    def is_url(self) -> bool:
        return isinstance(self.value, str) and _URL.match(self.value) is not None


@lru_cache(maxsize=4096)
def words_of(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _NAME_WORD.findall(name))


class Envelope:
    def __init__(self, data: Any, headers: Mapping[str, str], on_page: int = 0) -> None:
        """`on_page` is the number of records, if it is known. It helps to tell their list from others."""
        keys, self.rows = max(_lists(data, (), set()), key=lambda found: _rank(found[1], on_page), default=((), []))
        self._list_words = frozenset().union(*(words_of(str(key)) for key in keys))
        #: Those nearest to the records come first.
        self.facts = [*_facts_around(data, keys), *_header_facts(headers)]

    def is_about(self, on_page: int) -> bool:
        """Whether the data has a list of this length, or says that a page has it. 0 stands for any length."""
        sizes = (fact.value for fact in self.facts if role_of(fact.name) is Role.SIZE and fact.name != "count")
        return on_page in (0, len(self.rows)) or on_page in map(whole_number, sizes)

    def next_urls(self) -> list[str]:
        """The URLs that are called "next", or "more" as in "load more"."""
        urls = [fact for fact in self.facts if fact.is_url]
        more = [fact for fact in urls if fact.words - _BARE_NAMES - WORDS["results"] == {"load", "more"}]
        return [fact.value for fact in urls if fact.is_onward] + [fact.value for fact in more]

    def next_values(self) -> list[StatedValue]:
        """The cursors, page numbers and offsets that are given for the next page. Those called "next" come first."""
        given = [fact for fact in self.facts if _is_next_value(fact) and fact.value not in _NOTHING and not fact.is_url]
        return sorted(given, key=lambda fact: not fact.is_onward)

    def echoed(self, role: Role) -> StatedValue | None:
        """The page's own number or offset, as the response gives it."""
        numbers = (fact for fact in self.facts if whole_number(fact.value) is not None and not fact.is_onward)
        return next((fact for fact in numbers if role_of(fact.name) is role), None)

    def claim(self, number: int, on_page: int) -> Claim:
        """`number` counts the list's pages so far, with this one."""
        total = self._total(on_page)
        stated = Claim(total=int(total.value), quote=str(total)) if total else Claim()
        for fact in self.facts:
            if (has_more := _says_more(fact)) is not None:
                return stated._replace(more=f"it says “{fact}”" if has_more else "", is_last=not has_more)
        if pages := next((fact for fact in self.facts if _counts_pages(fact) and whole_number(fact.value)), None):
            is_last = self._is_last_of(pages, number)
            has_more = number < int(pages.value) and not (total or is_last)
            return stated._replace(more=f"it says “{pages}”, at page {number}" if has_more else "", is_last=is_last)
        onward = [fact for fact in self.facts if fact.is_onward and not isinstance(fact.value, bool)]
        if given := next((fact for fact in onward if fact.value not in _NOTHING), None):
            return stated._replace(more="" if total or not given.is_url else f"its “{given.name}” can't be followed")
        return stated._replace(is_last=bool(onward))

    def _is_last_of(self, pages: StatedValue, number: int) -> bool:
        if pages.words.isdisjoint({"last", "max"}):
            return number >= int(pages.value)
        # The last page's number may count from 0, so only the response's own number can be compared with it.
        return (own := self.echoed(Role.PAGE)) is not None and int(own.value) >= int(pages.value)

    def _total(self, on_page: int) -> StatedValue | None:
        plain = WORDS["results"] | WORDS["counted"] | WORDS["total"] | self._list_words
        totals = [
            fact
            for fact in self.facts
            if fact.words <= plain and not fact.words.isdisjoint(WORDS["total"]) and whole_number(fact.value)
            if fact.words & {"total", "found", "nb"} or int(fact.value) != on_page  # A "count" may be this page's.
        ]
        # Where there are two, the one that heeds the search's filters is meant.
        return max(totals, key=lambda fact: ("filtered" in fact.words, "total" in fact.words), default=None)


def _lists(value: Any, keys: Keys, seen: set[int]) -> Iterator[tuple[Keys, list[Any]]]:
    """The lists that may hold the records. Data whose references have been resolved may have cycles."""
    seen.add(id(value))
    if isinstance(value, list):
        if not (keys and str(keys[-1]).endswith(("link", "links"))):
            yield keys, value
        members: Any = enumerate(value) if len(value) == 1 else ()  # This may be a batch of one answer.
    elif isinstance(value, dict):
        members = value.items()
        if len(value) > 2 and all(isinstance(row, dict) and any(map(str.isdigit, str(key))) for key, row in members):
            yield keys, list(value.values())  # Records are keyed by their ids.
            return
    else:
        return
    for key, member in members if len(keys) < _DEEPEST else ():
        if isinstance(member, (dict, list)) and id(member) not in seen:
            yield from _lists(member, (*keys, key), seen)


def _rank(rows: list[Any], on_page: int) -> tuple[bool, bool, int]:
    """The records' list is the one of the right length, or else the one with most in it."""
    is_table = bool(rows) and isinstance(rows[0], (dict, list))
    size = len(rows) * _size(rows[0], 2) if is_table else 0
    return is_table and len(rows) == on_page, is_table and len(rows) > 1, size


def _size(value: Any, depth: int) -> int:
    """About how many characters the value's first levels take."""
    if isinstance(value, (dict, list)) and depth:
        members = value.values() if isinstance(value, dict) else value
        return sum(10 + _size(member, depth - 1) for member in islice(members, 30))
    return min(len(value), 100) if isinstance(value, str) else 0


def _facts_around(data: Any, keys: Keys) -> list[StatedValue]:
    """The facts in the objects that hold a list, from the nearest outwards."""
    holders = [data]
    for key in keys[:-1]:
        holders.append(holders[-1][key])
    facts: list[StatedValue] = []
    for holder, key in zip(reversed(holders), reversed(keys or ("",)), strict=True):
        if isinstance(holder, dict):
            others = {name: value for name, value in holder.items() if name != key}
            facts += islice(_facts(others, "", 0), _MOST_FACTS)
    return facts


def _facts(members: dict[Any, Any], holder: str, depth: int) -> Iterator[StatedValue]:
    """The object's own values, and then those of the objects in it, unless they belong to another list."""
    if len(members) > _MOST_MEMBERS:
        return
    if relation := members.get("rel") or members.get("@rel") or members.get("relation"):
        holder = str(relation)
    above = words_of(holder)
    inner: list[tuple[str, Any]] = []
    for name, value in members.items():
        words = words_of(name := str(name))
        if isinstance(value, dict) and (not _holds_list(value) or not words.isdisjoint(WORDS["about paging"])):
            inner.append((name, value))
        elif isinstance(value, list) and words & WORDS["about paging"]:
            inner += [(name, link) for link in value[:20] if isinstance(link, dict)]
        elif not isinstance(value, (dict, list)) and words.isdisjoint({"rel", "relation", "type", "title", "method"}):
            is_part = words <= _BARE_NAMES or "next" in above
            yield StatedValue(holder if words <= _BARE_NAMES else name, words | above if is_part else words, value)
    for name, value in inner if depth < 3 else ():
        yield from _facts(value, name, depth + 1)


def _holds_list(members: dict[Any, Any]) -> bool:
    return any(isinstance(value, list) and (not value or isinstance(value[0], dict)) for value in members.values())


def _header_facts(headers: Mapping[str, str]) -> Iterator[StatedValue]:
    for name, value in headers.items():
        if name.lower() == "content-range" and not value.startswith("bytes") and (end := _CONTENT_RANGE.search(value)):
            yield StatedValue("total", words_of("total"), end[1])
        elif not (words := words_of(name)).isdisjoint({"total", "next", "page", "cursor", "continuation"}):
            yield StatedValue(re.sub(r"(?i)^x-", "", name).lower().replace("-", "_"), words, value)


def _is_next_value(fact: StatedValue) -> bool:
    if type(fact.value) not in (str, int) or not fact.words.isdisjoint(WORDS["not paging"] | {"has", "start"}):
        return False
    is_opaque_offset = fact.name == "offset" and whole_number(fact.value) is None
    return fact.is_onward or is_opaque_offset or role_of(fact.name) is Role.CURSOR


def _says_more(fact: StatedValue) -> bool | None:
    """Whether a flag says that more pages follow. None if the fact is no such flag."""
    value = {"true": True, "false": False}.get(fact.value, fact.value) if isinstance(fact.value, str) else fact.value
    words = fact.words - WORDS["results"] - {"is", "has", "page", "pages", "available", "exists", "data", "x"}
    if isinstance(value, bool) and words in ({"more"}, {"next"}, {"last"}):
        return value != (words == {"last"})
    return None


def _counts_pages(fact: StatedValue) -> bool:
    words = fact.words - {"x", "wp", "of", "pagination"}
    counting = words - {"page", "pages"}
    if "pages" in words:
        return counting <= WORDS["total"] | {"max"}
    return "page" in words and counting in ({"count"}, {"total"}, {"last"}, {"max"}, {"total", "count"})
