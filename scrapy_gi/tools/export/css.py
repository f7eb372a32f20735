"""CSS selectors for an exported spider's tree. Plans use forms of `:is`, `:not` and `:has` that parsel lacks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from scrapy_gi.documents.pictures import unescaped

#: Whether an element matches, given the element that `:scope` stands for.
Test = Callable[[Any, Any], Any]

_IDENTIFIER = r"(?:[\w-]|[^\x00-\x7f]|\\[0-9a-fA-F]{1,6}\s?|\\.)+"
_SELECTOR_TOKEN = re.compile(
    rf"""\[\s*(?P<name>{_IDENTIFIER})\s*(?:(?P<operator>[~|^$*]?=)\s*"""
    rf"""(?P<value>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|{_IDENTIFIER})\s*(?P<flag>[is]?)\s*)?\]"""
    rf"|:(?P<nth>nth-[a-z-]+)\((?P<count>[^()]*)\)|:(?:is|where|not|has)\(\s*|[.#:]?{_IDENTIFIER}|\s*[>+~,]\s*|\s*\)|\s+|.",
    re.DOTALL,
)
_OPERATORS: dict[str | None, Callable[[str, str], bool]] = {
    None: lambda value, wanted: True,
    "=": str.__eq__,
    "~=": lambda value, wanted: wanted in value.split(),
    "|=": lambda value, wanted: f"{value}-".startswith(f"{wanted}-"),
    "^=": str.startswith,
    "$=": str.endswith,
    "*=": str.__contains__,
}
#: For each combinator, the nodes that the selector on its left may match.
_COMBINATORS: dict[str, Callable[[Any], Any]] = {
    "": lambda node: node.ancestors,
    ">": lambda node: [node.parent],
    "+": lambda node: [next((each for each in node.previous_siblings if each.tag), None)],
    "~": lambda node: node.previous_siblings,
}
#: HTML compares the values of these attributes without regard to case.
_CASELESS = frozenset("align valign bgcolor color face dir lang method rel scope target type".split())


@lru_cache(maxsize=1024)
def css_test(css: str) -> tuple[str, Test]:
    """The tag that all matches have, or "", and the selector's test. Raises ValueError for unknown CSS."""
    tags, test = _selector_list(_SELECTOR_TOKEN.finditer(css.strip()))
    return tags[0] if len(set(tags)) == 1 else "", test


def _selector_list(tokens: Iterator[re.Match[str]], is_relative: bool = False) -> tuple[list[str], Test]:
    """Reads up to the closing bracket. Relative selectors, which `:has` takes, start at the scope."""
    branches: list[tuple[str, Test]] = []
    tests: list[Test] = []
    tag = ""
    for token in tokens:
        if (sign := token[0].strip()) == ")":
            break
        if is_relative and not tests:
            tests = [_is_scope] if sign in _COMBINATORS else [_joined_by("", _is_scope)]
        if sign == ",":
            branches.append((tag, _all_of(tests)))
            tag, tests = "", []
        elif sign in _COMBINATORS:
            tag, tests = "", [_joined_by(sign, _all_of(tests))]
        elif sign != "*":
            tag = _plain_css(token[0]).lower() if re.fullmatch(_IDENTIFIER, token[0]) else tag
            tests.insert(0, _simple_test(token, tokens))  # The costly test of a combinator stays last.
    branches.append((tag, _all_of(tests)))
    options = [test for _, test in branches]
    either = options[0] if len(options) == 1 else lambda node, scope: any(test(node, scope) for test in options)
    return [tag for tag, _ in branches], either


def _simple_test(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> Test:
    written = token[0]
    if token["name"]:
        value = token["value"] or ""
        return _attribute_test(
            token["name"], token["operator"], re.sub(r"^['\"]|.$(?<=['\"])", "", value), token["flag"]
        )
    if written[0] in ".#":
        return _attribute_test(*(("class", "~=") if written[0] == "." else ("id", "=")), written[1:], "")
    if token["nth"] or re.fullmatch(":(first|last|only)-(child|of-type)", written):
        return _position_test(token["nth"] or written, token["count"] or "1")
    if written.startswith(":has("):
        inner = _selector_list(tokens, is_relative=True)[1]
        return lambda node, scope: any(each.tag and inner(each, node) for each in _reach_of_has(node, token))
    if written.startswith((":is(", ":where(", ":not(")):
        inner = _selector_list(tokens)[1]
        return (lambda node, scope: not inner(node, scope)) if written.startswith(":not") else inner
    if written == ":scope":
        return _is_scope
    if written == ":empty":
        return lambda node, scope: not any(child.tag or child.text.strip(" \t\n\f") for child in node.children)
    if not re.fullmatch(_IDENTIFIER, written):
        raise ValueError(f"an exported spider can't read {written!r} in the selector {token.string!r}")
    tag = _plain_css(written).lower()
    return lambda node, scope: node.tag == tag


def _reach_of_has(node: Any, token: re.Match[str]) -> Iterator[Any]:
    yield from node.descendants
    rest = token.string[token.end() - 1 :]
    for sibling in node.next_siblings if re.search(r"[(,\s][+~]", rest) else ():
        yield from (sibling, *sibling.descendants)
        if sibling.tag and "~" not in rest and rest.count("+") == 1:
            break


def _attribute_test(name: str, operator: str | None, wanted: str, flag: str) -> Test:
    name, wanted, compare = _plain_css(name).lower(), _plain_css(wanted), _OPERATORS[operator]
    if flag == "i" or name in _CASELESS:
        return lambda node, scope: name in node.attrs and compare(node.attrs[name].lower(), wanted.lower())
    return lambda node, scope: name in node.attrs and compare(node.attrs[name], wanted)


def _position_test(name: str, count: str) -> Test:
    """The test of `:nth-child(2n+1)`, `:last-of-type` and their like."""
    step, n, start = {"odd": "2n+1", "even": "2n"}.get(count, count).replace(" ", "").rpartition("n")
    period, first = int(step + "1" * (step in "+-")) if n else 0, int(start or 0)
    sides = ["next"] if "last" in name else ["previous", "next"] if "only" in name else ["previous"]

    def test(node: Any, scope: Any) -> bool:
        position = 1
        for sibling in (each for side in sides for each in getattr(node, f"{side}_siblings")):
            position += sibling.tag == node.tag if name.endswith("type") else sibling.tag != ""
            if period <= 0 and position > first:
                return False
        return position == first or bool(
            period and (position - first) % period == 0 and (position - first) * period > 0
        )

    return test


def _joined_by(combinator: str, left: Test) -> Test:
    related = _COMBINATORS[combinator]
    return lambda node, scope: any(each is not None and each.tag and left(each, scope) for each in related(node))


def _all_of(tests: list[Test]) -> Test:
    if len(tests) < 2:
        return tests[0] if tests else lambda node, scope: True
    first, rest = tests[0], _all_of(tests[1:])
    return lambda node, scope: first(node, scope) and rest(node, scope)


def _is_scope(node: Any, scope: Any) -> bool:
    return node is getattr(scope, "root", scope)


def _plain_css(written: str) -> str:
    return re.sub(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", unescaped, written)
