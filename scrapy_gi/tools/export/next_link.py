"""An expression for the next page's URL, chosen so that it finds on each sample page what `next_page` finds."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import Any

from parsel import Selector
from scrapy.http import TextResponse
from w3lib.url import canonicalize_url

from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.data.paths import Path
from scrapy_gi.documents.references import members_of
from scrapy_gi.documents.responses import data_of
from scrapy_gi.tools.export.python_source import Code, call
from scrapy_gi.tools.export.reading import absolute

_NAME = re.compile(r"[a-zA-Z][a-zA-Z_-]*")
_QUOTABLE = re.compile(r"""[^"\\\d\x00-\x1f]{1,40}""")
_VALUES_SEARCHED = 5000


def next_link(responses: Sequence[TextResponse], expected: Sequence[str | None]) -> Code | None:
    """The expression for the next page's URL, or None if no selector finds one."""
    options: dict[Code, int] = {}
    for response, url in zip(responses, expected, strict=True):
        for node in response.css("a[href], link[href], area[href]") if url else ():
            if is_same_page(absolute(response, node.attrib["href"]), url):
                for rank, selection in _selections(node):
                    options.setdefault(
                        call("absolute", Code("response"), Code(f'{selection}.attrib.get("href")')), rank
                    )

    def errors(option: Code) -> int:
        found = (eval(option, {"absolute": absolute, "response": response}) for response in responses)
        return sum(not is_same_page(one, other) for one, other in zip(found, expected, strict=True))

    best = min(options, key=lambda option: (errors(option), options[option]), default=None)
    return best if best and errors(best) < sum(map(bool, expected)) else None


def stated_link(responses: Sequence[TextResponse], expected: Sequence[str | None]) -> Code | None:
    """The expression for the address at which JSON or XML states its next page."""
    paths: Counter[Path] = Counter()
    for response, url in zip(responses, expected, strict=True):
        values = _values_in(data_of(response)) if url else ()
        paths.update(path for path, text in values if is_same_page(absolute(response, text), url))
    stated = (call("at", Code("data_of(response)"), *path) for path, _ in paths.most_common(1))
    return next((call("absolute", Code("response"), each) for each in stated), None)


def is_same_page(one: str | None, other: str | None) -> bool:
    return bool(one) == bool(other) and (not one or canonicalize_url(one) == canonicalize_url(other or ""))


def _selections(node: Selector) -> Iterator[tuple[int, Code]]:
    """Selectors for the link, each with a rank: the lower, the likelier to hold on every page."""
    tag, words = node.root.tag, node.xpath("normalize-space()").get("")
    is_number = words.strip("[]() ").isdigit()
    if "next" in node.attrib.get("rel", "").split():
        yield 0, call("response.css", f'{tag}[rel~="next"]')
    for name in ("aria-label", "title"):
        if _QUOTABLE.fullmatch(value := node.attrib.get(name, "")):
            yield 1, call("response.css", f'{tag}[{name}="{value}"]')
    if _QUOTABLE.fullmatch(words):
        yield 2, call("response.xpath", f'//{tag}[normalize-space()="{words}"]')
    elif (start := _QUOTABLE.match(words)) and len(start[0]) > 2:  # Next 25
        yield 3, call("response.xpath", f'//{tag}[starts-with(normalize-space(), "{start[0]}")]')
    if is_number:  # The next page's number follows the current one, which is no link.
        before = "preceding-sibling::*[1][not(descendant-or-self::a/@href)]"
        yield 6, call("response.xpath", f"//*[number() = number({before}) + 1]/descendant-or-self::a")
    for name in ("alt", "src", "class"):
        if _QUOTABLE.fullmatch(value := node.xpath(f"*/@{name}").get("")):
            yield 3, call("response.xpath", f'//{tag}[*/@{name}="{value}"]')
    for holder, below in ((node, ""), (node.xpath("..")[0], f" > {tag}")):
        # All the page numbers have the same classes, so the next one is found after the current page's.
        for mark in () if is_number else _marks(holder):
            yield 1 if "next" in mark.lower() else 4, call("response.css", mark + below)
        for current in holder.xpath("preceding-sibling::*[1]") if is_number else ():
            for above in holder.xpath("ancestor::*[@class or @id][1]"):
                for context in _marks(above):
                    for mark in (*_marks(current), *_NAME.findall(current.root.tag)[:1]):
                        yield 5, call("response.css", f"{context} {mark} + *{below or ':link'}")


def _values_in(data: Any) -> Iterator[tuple[Path, str]]:
    pending: deque[tuple[Path, Any]] = deque([((), data)])
    for _ in range(_VALUES_SEARCHED):
        path, value = pending.popleft() if pending else ((), None)
        if isinstance(value, dict) or (isinstance(value, list) and len(value) <= 6):
            pending += [((*path, _step(key, member)), member) for key, member in members_of(value)]
        elif text := text_of(value):
            yield path, text


def _step(key: Any, member: Any) -> Any:
    """A feed's links are told apart by their relation, since their number varies."""
    return ("@rel", member["@rel"]) if isinstance(key, int) and isinstance(member, dict) and "@rel" in member else key


def _marks(node: Selector) -> list[str]:
    ids = [f"#{name}" for name in node.attrib.get("id", "").split() if _NAME.fullmatch(name)]
    return ids + [f".{name}" for name in node.attrib.get("class", "").split() if _NAME.fullmatch(name)]
