"""Running an exported spider on pages, to see where it disagrees with its wrapper."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from scrapy import Request, Spider
from scrapy.http import TextResponse

from scrapy_gi.tools.export.next_link import is_same_page
from scrapy_gi.wrapper.items import plain
from scrapy_gi.wrapper.pagination import stops_short
from scrapy_gi.wrapper.wrapper import Wrapper


def run_spider(source: str, responses: Sequence[TextResponse]) -> list[list[Any]]:
    """What the spider's callback yields for each page."""
    module = sys.modules["exported_spider"] = ModuleType("exported_spider")  # Dataclasses look their module up.
    try:
        exec(compile(source, "<exported spider>", "exec"), vars(module))
    finally:
        del sys.modules[module.__name__]
    spider = next(each for each in vars(module).values() if isinstance(each, type) and issubclass(each, Spider))()
    return [list(spider.parse(response.replace())) for response in responses]


def record_differences(wrapper: Wrapper, responses: Sequence[TextResponse], outputs: list[list[Any]]) -> Iterator[str]:
    """A line for each page with another number of records, and for each field with other values."""
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for response, output in zip(responses, outputs, strict=True):
        expected, found = wrapper.extract(response), [each for each in output if not isinstance(each, Request)]
        if len(found) != len(expected):
            yield f"{response.url}: the spider finds {len(found)} records, and the wrapper {len(expected)}"
            continue
        for number, (mine, theirs) in enumerate(zip(map(dict, found), map(dict, expected), strict=True), 1):
            for name in theirs | mine if mine != theirs else ():
                one, other = (plain(each.get(name)) for each in (mine, theirs))
                if one != other:
                    counts[name] += 1
                    place = f"record {number} of {response.url}"
                    examples.setdefault(name, f"{place} has {one!r:.80} for the wrapper's {other!r:.80}")
    for name, count in counts.items():
        yield f"{name} differs in {count} of the records: {examples[name]}"


def paging_differences(wrapper: Wrapper, responses: Sequence[TextResponse], outputs: list[list[Any]]) -> Iterator[str]:
    for response, output in zip(responses, outputs, strict=True):
        found = next((each.url for each in output if isinstance(each, Request)), None)
        expected = wrapper.next_page(response) if wrapper.kind == "list" else None
        if not is_same_page(found, expected):
            yield f"{response.url}: the spider goes on to {found or 'no page'}, and the wrapper to {expected or 'none'}"
        is_first_and_unlinked = wrapper.data and not expected and len(output) > 1 and response is responses[0]
        if is_first_and_unlinked and (reason := stops_short(response, len(output))):
            yield f"{response.url}: the spider follows only a stated address and stops here, although {reason}"
