"""From the aligned parts of the sample's records to their grammar, whose probabilities are relative frequencies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.template.structure.notation import String, tagged
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.structure.productions import Production, SlotValue
from scrapy_gi.template.tree import TEXT, Node

_ELIDED = "..."
_HOLE = "\0"


def production_of(
    part: Part, values: Mapping[Part, list[SlotValue]], runs: int, probability: float = 1.0, *, is_joined: bool = False
) -> Production:
    """`runs` is the number of lists that the part's instances form, and 0 if it isn't repeated."""
    instances = len(part.nodes)
    children = []
    last: set[int] = set()
    for child in part.children:
        present = set(child.owners or child.nodes)
        share, lists = len(present) / instances, len(present) if child.owners else 0
        children.append(production_of(child, values, lists, share, is_joined=present == last and share < 1))
        last = present
    if part.holds_text and part.tag != TEXT:
        share = sum(node.size > 0 for node in part.nodes.values()) / instances
        children.append(Production(((TEXT, 1.0),), probability=_rounded(share)))
    # A list of n members uses `T -> T T` n - 1 times, and the other alternative n times.
    joins = max(1, instances - runs) if runs else 0
    tags = Counter(node.tag for node in part.nodes.values())
    return Production(
        tuple((tag, _rounded(count / instances)) for tag, count in tags.items()),
        part.terminal,
        _rounded(probability),
        is_joined,
        _rounded(joins / (joins + instances)),
        part.shapes,
        tuple(values.get(part, ())),
        tuple(children),
        tuple((order, _rounded(count / instances)) for order, count in Counter(_other_orders(part)).items()),
    )


def _rounded(probability: float) -> float:
    """Short enough for a file, but never 0 or 1 by rounding alone."""
    return probability if probability in (0, 1) else min(max(round(probability, 4), 0.0001), 0.9999)


def _other_orders(part: Part) -> Iterable[tuple[int, ...]]:
    """The numbers of the children of each instance that has them in another order than the aligned one."""
    if len(part.children) < 2:
        return
    numbers: dict[int, dict[Node, int]] = defaultdict(dict)
    for number, child in enumerate(part.children):
        for owner, node in zip(child.owners or child.nodes, child.nodes.values(), strict=True):
            # Siblings that were joined into one text or unit stand where the first of them does.
            while node.children and node.tag in (TEXT, UNIT):
                node = node.children[0]
            numbers[owner][node] = number
    for owner, found in numbers.items():
        row = [found[node] for node in part.nodes[owner].children if node in found]
        if row != sorted(row):
            yield tuple(number for index, number in enumerate(row) if not index or row[index - 1] != number)


def page_around(record: Node) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The tokens on the way from the top of the page to the record, and those after it."""
    page: String = (_HOLE,)
    inner = record
    for above in record.ancestors():
        if len(page) > 1:
            index = above.children.index(inner)
            page = (_ELIDED,) * (index > 0) + page + (_ELIDED,) * (index < len(above.children) - 1)
        page, inner = tagged(above.tag, page), above
    tokens = tuple(map(str, tagged("html", (*tagged("head", (_ELIDED,)), *page))))
    return tokens[: tokens.index(_HOLE)], tokens[tokens.index(_HOLE) + 1 :]
