"""Normalised data, in which an object is stored once and referred to by its id: Apollo's cache, and JSON:API.

A reference is replaced by the object itself and not by a copy. So nothing can expand, but the result may have cycles.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any


def containers_in(value: Any) -> Iterator[Any]:
    """Each dict and list at or below the value, once, in the order in which they are written."""
    seen, pending = set(), [value]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            yield value
            pending += reversed(value.values() if isinstance(value, dict) else value)


def members_of(container: Any) -> Iterable[tuple[Any, Any]]:
    return container.items() if isinstance(container, dict) else enumerate(container)


def linked(value: Any, source: str) -> Any:
    """The value with its JSON strings decoded and its references resolved. `source` is the value's own text."""
    value = with_strings_decoded(value)
    if isinstance(value, dict) and isinstance(value.get("included"), list):
        link_included(value)
    if "ROOT_QUERY" in source:
        for cache in [each for each in containers_in(value) if isinstance(each, dict) and "ROOT_QUERY" in each]:
            link_apollo_cache(cache)
    return value


def link_included(document: dict[str, Any]) -> None:
    """Puts JSON:API's included resources in the relationships that name them."""

    def identity(resource: Any) -> tuple[Any, Any] | None:
        is_named = isinstance(resource, dict) and all(
            isinstance(resource.get(key), str | int) for key in ("type", "id")
        )
        return (resource["type"], str(resource["id"])) if is_named else None

    included = {key: resource for resource in document["included"] if (key := identity(resource))}
    for container in list(containers_in(document)):
        if isinstance(container, dict) and (target := container.get("data")) and container is not document:
            found = [
                included.get(identity(each) or (0, 0), each)
                for each in (target if isinstance(target, list) else [target])
            ]
            container["data"] = found if isinstance(target, list) else found[0]


def link_apollo_cache(cache: dict[str, Any]) -> None:
    """Leaves the cache with its root query, and a list of the objects of each type."""
    for container in list(containers_in(cache)):
        for key, member in list(members_of(container)):
            if isinstance(member, dict) and container is not cache:
                target = member.get("id") if member.get("type") == "id" else member.get("__ref")
                if isinstance(target, str):
                    container[key] = cache.get(target)
            # A field's name ends with its arguments, such as the page number, which differ from page to page.
            if isinstance(key, str) and container is not cache and (name := re.split(r"[(:]", key)[0]) not in container:
                container[name] = container.pop(key)
    objects = {key: cache.pop(key) for key in list(cache) if key != "ROOT_QUERY"}
    for key, value in objects.items():
        if not key.startswith(("$", "ROOT_QUERY")):
            cache.setdefault(key.partition(":")[0], []).append(value)


def with_strings_decoded(value: Any, depth: int = 3) -> Any:
    """Some frameworks send their JSON as a string inside an envelope of JSON."""
    if isinstance(value, dict) and depth and len(value) <= 20:
        for key, member in value.items():
            value[key] = with_strings_decoded(member, depth - 1)
    elif isinstance(value, str) and value.startswith(('{"', "[{", "[[")):
        with suppress(ValueError):
            return json.loads(value, strict=False)
    return value
