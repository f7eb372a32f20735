"""Working out a next page's URL without the page's help: by the user's template, or by counting on past a failure."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urljoin

from w3lib.url import add_or_replace_parameters

from scrapy_gi.crawl.navigation.trail import BEYOND_GAP, TEMPLATE
from scrapy_gi.wrapper.pagination.parameters import Parameters, Role
from scrapy_gi.wrapper.pagination.turns import Turn

if TYPE_CHECKING:
    from scrapy import Request

    from scrapy_gi.crawl.navigation.trail import Trail

_PLACEHOLDER = re.compile(r"\{(page|offset)\}")
_NUMBER = re.compile(r"(?<!\d)(\d{1,7})(?!\d)")


def from_template(template: str, trail: Trail, page_size: int) -> Turn:
    before, unit, _ = _PLACEHOLDER.split(template)
    first, step = (1, 1) if unit == "page" else (0, page_size)
    # A start URL may itself be page 3, or page 0.
    name = re.search(r"[\w\[\]]*\W*$", before)
    stated = name and re.search(rf"(?<!\w){re.escape(name[0])}(\d{{1,9}})(?!\w)", trail.start)
    filled = _PLACEHOLDER.sub(str((int(stated[1]) if stated else first) + step * trail.number), template)
    if filled.startswith("?"):
        return Turn(
            add_or_replace_parameters(trail.start, dict(parse_qsl(filled[1:], keep_blank_values=True))), TEMPLATE
        )
    return Turn(urljoin(trail.start, filled), TEMPLATE)


def beyond(failed: Request, trail: Trail) -> Turn | None:
    """The page after one that failed, by the step that led to it. A cursor can't be counted on."""
    before, now = _NUMBER.split(trail.previous_url), _NUMBER.split(failed.url)
    changed = [place for place, (old, new) in enumerate(zip(before, now, strict=False)) if old != new]
    request = Parameters(failed.url, failed.method, failed.body)
    if request.with_role(Role.CURSOR) or trail.number == 1:
        return None
    for each in request.with_role(Role.PAGE):
        if each.number is not None:
            return request.changed({each.keys: each.number + 1})._replace(way=BEYOND_GAP)
    is_one_number = len(before) == len(now) and len(changed) == 1 and changed[0] % 2
    if is_one_number and int(now[changed[0]]) > int(before[changed[0]]):
        now[changed[0]] = str(2 * int(now[changed[0]]) - int(before[changed[0]]))
        return Turn("".join(now), BEYOND_GAP, failed.method, failed.body)
    for each in request.with_role(Role.OFFSET):
        if each.number and not Parameters(trail.start).is_past_start:
            step = each.number // (trail.number - 1)
            return request.changed({each.keys: each.number + step})._replace(way=BEYOND_GAP)
    return None
