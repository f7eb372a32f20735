"""Guessing the request for the next page: the user's own request, with another page number, offset or cursor.

A guess costs one request, and counts only if that brings new records. So several are offered, the likeliest first.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl

from scrapy_gi.wrapper.pagination.envelope import Envelope, StatedValue
from scrapy_gi.wrapper.pagination.parameters import Parameters, Role, role_of, whole_number
from scrapy_gi.wrapper.pagination.turns import Turn

#: The places of the parameters to set, with their values. A parameter that has no place in the request is under None.
Change = dict[Any, Any]

_MOST_GUESSES = 6
#: These names are as often those of a filter, such as a year or a price.
_DOUBTFUL_OFFSETS = ("from", "start", "begin")
#: What the offset is usually called, where the page's size has this name.
_OFFSET_FOR = {"top": "skip", "take": "skip", "rows": "start", "length": "start", "num": "start"}
_NEXT_PREFIX = re.compile(r"^(?:next|end)[_-]?(.)", re.IGNORECASE)


def guesses(request: Parameters, envelope: Envelope, on_page: int, *, expects_more: bool) -> list[Turn]:
    """With `expects_more`, parameters are tried that neither the request nor the response names."""
    if not request.may_be_repeated:
        return []
    step = _step(request, envelope, on_page)
    changes = [*_stated(request, envelope), *_counted_on(request, step), *_after_last_row(request, envelope)]
    changes += _echoed(request, envelope, step)
    if expects_more and not request.with_role(Role.PAGE):
        changes += _usual(request, envelope, step)
    placed = ({keys: value for keys, value in change.items() if keys} for change in changes)
    turns = dict.fromkeys(request.changed(change) for change in placed if change)
    return [turn for turn in turns if not request.is_repeated_by(turn)][:_MOST_GUESSES]


def _step(request: Parameters, envelope: Envelope, on_page: int) -> int:
    """How far an offset moves on. A server may give fewer rows than were asked for, so they are counted."""
    rows = len(envelope.rows) if on_page < len(envelope.rows) <= 1.25 * on_page else on_page
    return min([rows, *(size.number for size in request.with_role(Role.SIZE) if size.number)])


def _stated(request: Parameters, envelope: Envelope) -> Iterator[Change]:
    """The response gives the next value, and the parameter that takes it has to be found."""
    for url in envelope.next_urls()[:1]:  # It can't be followed, as when a proxy hides the API's host.
        pairs = parse_qsl(url.partition("?")[2])
        yield {("query", name): value for name, value in pairs if role_of(name) not in (Role.OTHER, Role.SIZE)}
    values = envelope.next_values()
    if len(together := [fact for fact in values if fact.name.endswith("continue")]) > 1:
        yield {request.place_for(fact.name): fact.value for fact in together}
    for fact in values[:2]:
        roles, names = _uses_of(fact)
        own = [each for each in request.all if each.role in roles or each.keys[-1] == names[0]]
        # Of two parameters that could take it, the one with the same name is likelier.
        yield from ({each.keys: fact.value} for each in sorted(own, key=lambda each: each.keys[-1] != names[0]))
        yield from ({request.place_for(name): fact.value} for name in names)


def _uses_of(fact: StatedValue) -> tuple[list[Role], list[str]]:
    """The roles of the parameters that might take a stated value, and their likely names."""
    name = _NEXT_PREFIX.sub(lambda found: found[1].lower(), fact.name)
    is_number, role = whole_number(fact.value) is not None, role_of(name)
    if is_number and role in (Role.PAGE, Role.OFFSET):
        return [role], [name, role.name.lower()]
    if is_number and name == "next":
        return [Role.CURSOR, Role.PAGE, Role.OFFSET], ["page", "offset", "cursor", "after", "next", "_next"]
    names = ["after", name] if "end" in fact.words else [name, fact.name]
    return [Role.CURSOR], [*names, "cursor", "after", "page_token", "start_cursor", f"_{name}"]


def _counted_on(request: Parameters, step: int) -> Iterator[Change]:
    """The request has a page number or an offset."""
    for each in request.all:
        if each.number is None and each.value not in (None, ""):
            continue
        if each.role is Role.PAGE:
            yield from ({each.keys: number} for number in ([1, 2] if each.number is None else [each.number + 1]))
        elif each.role is Role.OFFSET:
            offset = each.number or 0
            if each.keys[-1] not in _DOUBTFUL_OFFSETS or offset % step < 2 or each.keys == request.way:
                yield {each.keys: offset + step}


def _after_last_row(request: Parameters, envelope: Envelope) -> Iterator[Change]:
    """The request has a cursor, and the last record has its value."""
    for each in request.with_role(Role.CURSOR):
        name = str(each.keys[-1]).lower()
        takes_id = name.endswith("id") or "starting" in name or each.keys == request.way
        for key in ("cursor", "sort" if "search" in name else "id" if takes_id else "cursor"):
            if (value := _of_last_row(envelope, key)) is not None:
                yield {each.keys: value}


def _of_last_row(envelope: Envelope, key: str) -> Any:
    return envelope.rows[-1].get(key) if envelope.rows and isinstance(envelope.rows[-1], dict) else None


def _echoed(request: Parameters, envelope: Envelope, step: int) -> Iterator[Change]:
    """The response says which page it is, though the request didn't."""
    if (page := envelope.echoed(Role.PAGE)) and not request.with_role(Role.PAGE):
        for name in ("page", page.name, page.name.lower()):
            yield {request.place_for(name): int(page.value) + 1}
    if (offset := envelope.echoed(Role.OFFSET)) and not request.with_role(Role.OFFSET) and int(offset.value) < 2:
        yield {request.place_for(offset.name): int(offset.value) + step}


def _usual(request: Parameters, envelope: Envelope, step: int) -> Iterator[Change]:
    """Page 1 is tried before page 2, because a site that counts from 0 would otherwise lose a page unnoticed."""
    pages = [("page", 1), ("page", 2)]
    offsets = [("offset", step), ("skip", step), ("start", step)]
    last_id = _of_last_row(envelope, "id")
    keysets = [] if last_id is None else [("starting_after", last_id)]
    sizes = [str(each.keys[-1]).lower().strip("$_") for each in request.with_role(Role.SIZE)]
    offsets.sort(key=lambda offset: not any(_OFFSET_FOR.get(size) == offset[0] for size in sizes))
    has_limit = any("page" not in size for size in sizes)
    taken = {each.keys for each in request.all}
    for name, value in [*offsets[:2], *pages, *keysets, offsets[2]] if has_limit else [*pages, *offsets, *keysets]:
        if (keys := request.place_for(name)) not in taken:
            yield {keys: value}
