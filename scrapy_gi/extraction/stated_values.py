"""What a page tells programs about its subject: in JSON-LD, or in the state that it embeds for its own scripts."""

import json
import re
from contextlib import suppress
from html import unescape
from itertools import islice
from typing import Any

from turbohtml import Element

from scrapy_gi.documents.embedded import decode_embedded
from scrapy_gi.documents.text import LINKED_DATA, one_line, text

#: These describe the site, or the page as a document.
_SITE_TYPE = re.compile(r"None|BreadcrumbList|ImageObject|ItemList|Question|SiteNavigationElement|\w*Page|WebSite")
_TAG = re.compile(r"</?[a-z][^<>]*>")
#: A list of texts has one path for them joined, and one with this ending for the list itself.
AS_LIST = "[]"
_MOST_VALUES = 400
_MOST_CONTAINERS = 50_000


def linked_data(element: Element) -> dict[str, Any]:
    """The values of the thing that the element's JSON-LD is about: the fullest one that bears the page's title."""
    things: list[Any] = []
    for script in element.iter_elements("script", include_self=True):
        if script.attr("type") == LINKED_DATA:
            with suppress(ValueError, RecursionError):
                things.append(json.loads(script.text, strict=False, parse_float=str, parse_int=str))
    for thing in things:
        members = thing.get("@graph") or [thing.get("mainEntity")] if isinstance(thing, dict) else thing
        things += members if isinstance(members, list) else []
    things = [thing for thing in things if isinstance(thing, dict)]
    titles = [one_line(each.text).lower() for each in element.select("title, h1")] if len(things) > 1 else []

    def merit(thing: dict[str, Any]) -> tuple[bool, bool, int]:
        name = unescape(str(thing.get("headline") or thing.get("title") or thing.get("name"))).lower()
        is_titled = any(title.startswith(name[:40]) for title in titles)
        return is_titled, not str(thing.get("@type")).endswith("Organization"), len(thing)

    described = (each for each in things if not _SITE_TYPE.fullmatch(str(each.get("@type"))))
    subject: dict[str, Any] = max(described, key=merit, default={})
    by_id = {str(each["@id"]): each for each in things if "@id" in each and each is not subject}
    return _by_path(subject, by_id) if any(merit(subject)[:2]) else {}


def embedded_state(heading: Element) -> dict[str, Any]:
    """The values of the fullest object in the page's scripts that has this heading's text."""
    title = text(heading)
    # Decoding is slow, so it is spent on the scripts that have the title's longest word. No encoding escapes that.
    word = max(re.findall(r"[A-Za-z0-9]+", title), key=len, default="")
    scripts = [
        (each.attr("id") or "", each.attr("type") or "", each.text)
        for each in (heading.closest("html") or heading).select("script")
        if each.attr("type") != LINKED_DATA and (word in each.text or "__next_f" in each.text[:60])
    ]
    containers: list[Any] = [decode_embedded(scripts)]
    seen, subject = set[int](), dict[str, Any]()
    for container in islice(containers, _MOST_CONTAINERS):
        members = container.values() if type(container) is dict else container
        if type(container) is dict and len(container) > len(subject) and title in members:
            subject = container
        inner = {id(each): each for each in members if isinstance(each, dict | list) and id(each) not in seen}
        seen.update(inner)
        containers += inner.values()
    return _by_path(subject, {})


def _by_path(thing: dict[str, Any], by_id: dict[str, Any]) -> dict[str, Any]:
    """A thing's texts by their dotted paths. `by_id` has the things that it may refer to."""
    pending: list[tuple[str, Any]] = list(thing.items())
    values: dict[str, Any] = {}
    for path, value in islice(pending, _MOST_VALUES):
        if isinstance(value, dict):
            pending += [(f"{path}.{key}", member) for key, member in _resolved(value, by_id).items()]
        elif isinstance(value, list) and (texts := _texts(value)):
            values[path + AS_LIST] = texts
            values[path] = (" " if all(each[-1] in ".!。" or len(each) > 60 for each in texts) else ", ").join(texts)
        elif isinstance(value, list) and value:
            pending += _members(path, [_resolved(each, by_id) if isinstance(each, dict) else each for each in value])
        elif isinstance(value, str | int | float):
            values[path] = _plain(str(value))
    return values


def _resolved(thing: dict[str, Any], by_id: dict[str, Any]) -> dict[str, Any]:
    return {**by_id.get(str(thing.get("@id")), {}), **thing}


def _plain(value: str) -> str:
    plain = value if value.startswith("http") else _TAG.sub(" ", unescape(value))
    return one_line(plain.encode(errors="replace").decode())


def _texts(members: list[Any]) -> list[str]:
    """The members, if they are words or the steps of a how-to, which may be in sections."""
    texts: list[str] = []
    pending = members[::-1]
    while pending:
        member = pending.pop()
        if isinstance(member, dict) and str(member.get("@type")).startswith("HowTo"):
            member = member.get("itemListElement") or member.get("text") or member.get("name") or ""
            pending += member[::-1] if isinstance(member, list) else [member]
        elif isinstance(member, str) and not member.startswith(("http", "/")):
            texts.append(_plain(member))
        else:
            return []
    return list(filter(None, texts))


def _members(path: str, members: list[Any]) -> list[tuple[str, Any]]:
    """Named values get a path each, people's names are joined, and other lists give their first."""
    if not all(isinstance(each, dict) and "name" in each for each in members):
        return [(path, members[0])]
    if all("value" in each for each in members):
        return [(f"{path}.{str(each['name']).replace('.', '')}", each["value"]) for each in members]
    are_people = all(each.get("@type") == "Person" for each in members)
    return [(path, members[0] | {"name": [each["name"] for each in members]} if are_people else members[0])]
