"""Labelled facts anywhere on a detail page. Their labels find them, however the layout around them varies."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from scrapy_gi.documents.text import INLINE, KEYS, label_of, wording
from scrapy_gi.extraction.plan import Slot, Step
from scrapy_gi.extraction.readers import keyed
from scrapy_gi.limits import check_time
from scrapy_gi.template.compile.selectors import stable_first, tag_of
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.structure.labels import names_of
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.structure.running_text import is_label
from scrapy_gi.template.tree import TEXT, Node, joined, shared_marks

_LONGEST_LABEL = 40
_LONGEST_LINE = 200
_LEAST_ROWS = 3


class _Fact(NamedTuple):
    label: str
    holder: Node  # the element whose text opens with the label
    value: list[Node]  # its siblings, or itself


def labelled_facts(bodies: list[Node]) -> list[Found]:
    """Their slots have no ids yet."""
    pages_with = Counter(text for body in bodies for text in {n.text for n in body.walk() if n.tag == TEXT})
    # One page doesn't show what is constant, so there any words without a number may be a name.
    recurring = {
        text for text, n in pages_with.items() if n > 1 or (len(bodies) == 1 and not any(map(str.isdigit, text)))
    }
    by_key: dict[tuple[str, str], dict[int, _Fact]] = defaultdict(dict)
    for page, body in enumerate(bodies):
        for fact in _facts(body, recurring):
            by_key[KEYS["label"](fact.holder.element), fact.holder.tag].setdefault(page, fact)
    lookups: dict[str, list[dict[str, object]]] = {}
    found = []
    for (key, _), facts in list(by_key.items())[:300]:
        holders = [fact.holder for fact in facts.values()]
        tag = tag_of(holders)
        for css in (tag, *(tag + mark for mark in stable_first(shared_marks(holders))[:2])):
            if css not in lookups:
                lookups[css] = [dict(keyed(body.element.select(css), "label")) for body in bodies]
            if all(lookups[css][page].get(key) is fact.holder.element for page, fact in facts.items()):
                found.append(_found(Step(css, key="label", keys=(key,)), facts))
                break
    return found


def _found(step: Step, facts: dict[int, _Fact]) -> Found:
    first = next(iter(facts.values()))
    values = [node for fact in facts.values() for node in fact.value]
    if first.value == [first.holder]:
        slot = Slot(0, (step,), "text")
    elif len(values) == len(facts) and all(node.tag != TEXT and node.tag not in INLINE for node in values):
        slot = Slot(0, (step, Step("+")), "text")
    else:
        slot = Slot(0, (step,), "after", through=tuple(sorted({"a", "span", *(n.tag for n in values)} - {TEXT})))
    part = Part({page: joined(TEXT, fact.value) for page, fact in facts.items()})
    evidence = {"label": first.label, "tags": (part.first.element.tag,), "names": (names_of(part),)}
    return Found(slot, "text", part, evidence)


def _facts(body: Node, recurring: set[str]) -> Iterator[_Fact]:
    for parent in body.walk():
        children = [child for child in parent.children if child.size or child.tag == "br"]
        if not children:
            continue
        check_time()
        first = children[0]
        is_line = parent.size <= _LONGEST_LINE and sum(node.text.count(":") for node in children) == 1
        if first.tag == TEXT and first.text not in recurring and label_of(first.text) and is_line:
            if len(first.text.partition(":")[0].split()) <= 3 and parent.tag not in ("a", "h1", "h2", "h3", "h4"):
                yield _Fact(first.text.partition(":")[0], parent, [parent])
        elif first.tag == TEXT and is_label(first) and is_line and len(children) > 1:
            yield _Fact(first.text, parent, [parent])
        for index, child in enumerate(children[:-1]):
            if child.tag == TEXT or not 0 < child.size <= _LONGEST_LABEL or not wording(child.text):
                continue
            after = children[index + 1]
            is_marked = is_label(child) or child.tag in ("dt", "th") or after.text.startswith((":", "："))
            is_name = is_marked or (child.text in recurring and index == 0 and _is_row_of_facts(parent, recurring))
            if is_name and after.tag != "th" and (value := _value(children[index + 1 : index + 60])):
                yield _Fact(child.text, child, value)


def _value(following: list[Node]) -> list[Node]:
    """Up to the end of the line, or the one block that follows."""
    if following[0].tag == "br":
        return []
    value: list[Node] = []
    for node in following:
        is_block = node.tag != TEXT and node.tag not in INLINE
        if (node.tag != TEXT and is_label(node)) or (is_block and value):
            break
        value.append(node)
        if is_block:
            break
    return value


def _is_row_of_facts(row: Node, recurring: set[str]) -> bool:
    """Whether this and its like siblings are each a constant name and then a value."""

    def is_pair(node: Node) -> bool:
        cells = [child for child in node.children if child.size]
        is_named = len(cells) == 2 and cells[0].tag not in (TEXT, "a") and cells[0].text in recurring
        return node.tag == row.tag and is_named and not cells[0].element.closest("a")

    rows = [node for node in row.parent.children[:200] if node.size] if row.parent and is_pair(row) else []
    pairs = [node for node in rows if is_pair(node)]
    varies = any(node.children[-1].text not in recurring for node in pairs)
    return len(pairs) >= max(_LEAST_ROWS, len(rows) / 2) and varies
