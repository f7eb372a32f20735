"""Single fields, given as parsel-style selectors relative to the record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scrapy_gi.errors import HintError
from scrapy_gi.extraction.plan import UNIT, Slot, Step
from scrapy_gi.extraction.query import query
from scrapy_gi.fields import Field
from scrapy_gi.fields.column import ColumnKind
from scrapy_gi.fields.meaning.vocabulary import FIRST
from scrapy_gi.template.records.ranking import spread
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.wrapper.draft import Draft
from scrapy_gi.wrapper.hints.added_slots import add_column, field_of, raw_values, read_column, values_in_sample
from scrapy_gi.wrapper.items import TRAILING_FIELDS

_SKIPS_TBODY = re.compile(r"table(?:\[.*?\]|[^\s/>\[])*\s*[/>]\s*tr\b")
_RECORDS_TRIED = 12
#: A field is a list if this share of the records that have it have several values.
_SEVERAL = 0.3


def checked_selector(selector: object, what: str) -> str:
    if not isinstance(selector, str):
        raise HintError(f"{what} must be a selector in CSS, XPath or JMESPath, not {selector!r}.")
    try:
        query(selector)
    except ValueError as error:
        raise HintError(f"{what} {selector!r} is not valid CSS, XPath or JMESPath: {error}") from None
    return selector.strip()


def checked_selectors(selectors: Mapping[str, str] | None) -> dict[str, str]:
    if not isinstance(selectors, Mapping | None):
        raise HintError(f"The selectors must be a dict such as {{'price': '.price::text'}}, not {selectors!r}.")
    checked = {}
    for name, selector in (selectors or {}).items():
        if not isinstance(name, str) or not name.strip() or name in TRAILING_FIELDS:
            raise HintError(f"{name!r} can't be the name of a field.")
        checked[name] = checked_selector(selector, f"For the field {name!r}, the selector")
    return checked


def matches_nothing(selector: str) -> str:
    advice = " (as in a browser, a table's rows are inside a tbody)" if _SKIPS_TBODY.search(selector) else ""
    return f"matches nothing that has content{advice}"


def selectors_matched(selectors: Mapping[str, str], records: Sequence[Node]) -> int:
    """How many of the selectors find something in these records."""
    parts = (node for record in spread(list(records), _RECORDS_TRIED) for node in elements_of(record))
    elements = [node.element for node in parts]
    return sum(any(map(query(selector).values, elements)) for selector in selectors.values())


def elements_of(record: Node) -> list[Node]:
    return [child for child in record.children if child.tag != TEXT] if record.tag == UNIT else [record]


def selected_fields(selectors: Mapping[str, str], draft: Draft) -> Iterator[Field]:
    # A detail page's selectors start above its <body>, so that they can reach its <head>.
    is_page = draft.sample.kind == "detail" and not draft.plan.scope
    for name, selector in selectors.items():
        slot = Slot(0, (Step(".."),) if is_page else (), "matches", selector)
        found = [values for values in read_column(draft, slot, "list").values if values]
        kinds: tuple[ColumnKind, ColumnKind] = ("text", "list")
        if query(selector).attribute and found and all("://" in values[0][:8] for values in found):
            kinds = ("link", "links")
        is_list = _is_list(name, found)
        column = add_column(draft, slot if is_list else replace(slot, reader="selector"), kinds[is_list])
        yield field_of(name, column, draft)


def copies_of(selected: Sequence[Field], inferred: Sequence[Field], draft: Draft) -> dict[str, str]:
    """For each inferred field that only repeats a selected one, that one's name. A crawl needs `url`, so it stays."""

    def contents(field: Field) -> list[list[Any]]:
        found = [values_in_sample(field, draft), *([raw_values(field, draft)] if field.format.piece is None else [])]
        # One small number, such as a stock of 5 and a rating of 5, may agree by chance.
        return [values for values in found if len("".join({str(each) for each in values if each})) > 2]

    own = [(field.name, values) for field in selected for values in contents(field)]
    others = ((field.name, contents(field)) for field in inferred if own and field.name != "url")
    return {other: name for other, theirs in others for name, values in own if values in theirs}


def _is_list(name: str, found: list[list[str]]) -> bool:
    counts = [len(set(values)) for values in found]
    are_several = sum(count > 1 for count in counts) > _SEVERAL * len(counts)
    return are_several and name not in FIRST and (len(set(counts)) > 1 or name.endswith("s"))
