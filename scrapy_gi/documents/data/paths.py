"""Ways into decoded data. They are written as JMESPath, and the plain ones are followed without its interpreter."""

import json
import re
from functools import lru_cache
from typing import Any

import jmespath  # type: ignore[import-untyped]
from parsel import Selector

from scrapy_gi.documents.xml import XML_ELEMENT, xml_value

#: A key, an index, `...` for each member of a list, None for each value of a dict, or the (key, value) of one member.
Path = tuple[Any, ...]

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_STEP = re.compile(
    rf"\.?(?P<key>[A-Za-z_]\w*|{_QUOTED})|\[(?P<index>\d+)\]|(?P<each>\[\*?\])|\.?(?P<values>\*)"
    rf"|\[\?(?P<where>\w+|{_QUOTED})=='(?P<equals>[^'\\]*)'\] \| \[0\]",
    re.ASCII,
)


def at(value: Any, *path: Any) -> Any:
    """The value at the end of the path, or a list of them if the path branches.

    XML can't tell one child from a list of one, so either is accepted where the other is expected.
    """
    for number, step in enumerate(path):
        if step is ... or step is None:
            return [found for found, _, _ in reached(value, path[number:])]
        if type(step) is str:
            value = value[0] if type(value) is list and value else value
            value = value.get(step) if type(value) is dict else value if step == "#text" else None
        else:
            members = value if type(value) is list else [value]
            if type(step) is int:
                value = members[step] if step < len(members) else None
            else:
                value = next((each for each in members if type(each) is dict and each.get(step[0]) == step[1]), None)
        if value is None:
            break
    return value


def branches(path: Path) -> int:
    """How many of the path's steps lead to each member of a container."""
    return path.count(...) + path.count(None)


def reached(data: Any, path: Path) -> list[tuple[Any, Any, Any]]:
    """Each value that a path reaches, with the last key that `*` passed and the last dict that held a list."""
    found: list[tuple[Any, Any, Any]] = [(data, None, None)]
    for step in path:
        if step is ... or step is None:
            # References can lead to one list by many ways. Taking it once keeps the result no larger than the data.
            found = list({id(each[0]): each for each in found}.values())
        if step is ...:
            found = [
                (each, key, up) for value, key, up in found for each in (value if type(value) is list else [value])
            ]
        elif step is None:
            found = [(each, key, up) for value, _, up in found if type(value) is dict for key, each in value.items()]
        else:
            inner = ((at(value, step), key, value, up) for value, key, up in found)
            found = [
                (each, key, value if type(each) is list else up) for each, key, value, up in inner if each is not None
            ]
    return found


def written(path: Path) -> str:
    """The path in JMESPath."""

    def name(key: str) -> str:
        return key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else json.dumps(key)

    expression = ""
    for step in path:
        if isinstance(step, tuple):
            expression += f"[?{name(step[0])}=='{step[1]}'] | [0]"
        elif step is ... or isinstance(step, int):
            expression += "[]" if step is ... else f"[{step}]"
        else:
            expression += "." * bool(expression) + ("*" if step is None else name(step))
    return expression or "@"


@lru_cache(maxsize=4096)
def path_of(expression: str) -> Path | None:
    """The steps of a plain JMESPath expression, or None if it needs the interpreter."""

    def key(name: str) -> str:
        return str(json.loads(name)) if name[0] == '"' else name

    steps: list[Any] = []
    position = int(expression == "@")
    while position < len(expression):
        if (found := _STEP.match(expression, position)) is None:
            return None
        position = found.end()
        if found["where"]:
            steps.append((key(found["where"]), found["equals"]))
        elif found["key"] or found["index"]:
            steps.append(key(found["key"]) if found["key"] else int(found["index"]))
        else:
            steps.append(... if found["each"] else None)
    return tuple(steps)


def is_jmespath(expression: str) -> bool:
    try:
        jmespath.compile(expression)
    except (ValueError, RecursionError):
        return False
    return True


def search(value: Any, expression: str) -> Any:
    """What a user's JMESPath, or XPath for XML, finds in a value. A value of the wrong type gives nothing."""
    if not expression.startswith("xpath:"):
        try:
            return jmespath.search(expression, value)
        except (ValueError, TypeError, RecursionError):
            return None
    element = value.get(XML_ELEMENT) if isinstance(value, dict) else None
    if element is None:
        return None
    xpath = expression.removeprefix("xpath:")
    namespaces = {prefix: name for prefix, name in element.nsmap.items() if prefix}
    if None in element.nsmap:  # XPath can't name the default namespace, so it is taken off as parsel's users do
        for each in element.iter(f"{{{element.nsmap[None]}}}*"):
            each.tag = each.tag.rpartition("}")[2]
    try:
        found = [each.root for each in Selector(root=element, type="xml").xpath(xpath, namespaces)]
    except ValueError:
        return None
    return [each if isinstance(each, str | float | bool) else xml_value(each) for each in found]
