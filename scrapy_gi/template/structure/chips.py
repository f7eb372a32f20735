"""Short look-alike siblings, such as tags and facts. Their texts show whether they are a list or several fields."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from scrapy_gi.documents.text import KEYS, LONGEST_PHRASE, wording
from scrapy_gi.extraction.likelihood import fit_shapes
from scrapy_gi.extraction.sibling_rows import Row
from scrapy_gi.template.tree import TEXT, Node, width

_FEWEST_ROWS = 3
_MOST_PLACES = 12
_FEWEST_BADGES = 3
_LONGEST_UNIT = 12


def rows_of(members: Iterable[Node], owners: Mapping[Node, int]) -> list[list[Node]]:
    """The members of each instance that has any."""
    rows: dict[int, list[Node]] = defaultdict(list)
    for node in members:
        rows[owners[node]].append(node)
    return list(rows.values())


def are_exchangeable(rows: list[list[Node]]) -> bool:
    """Whether the same words stand now in one place and now in another, so that a place has no meaning."""
    places: dict[tuple[str, int], list[int]] = defaultdict(list)
    for row in rows:
        for place, node in enumerate(row if len(row) > 1 else ()):
            # A few letters beside a number are a unit, which two different facts may share.
            if _is_word(node) or (node.size <= LONGEST_PHRASE and width(wording(node.text)) > _LONGEST_UNIT):
                places[wording(node.text), len(row)].append(place)
    recurring = [found for found in places.values() if len(found) > 1]
    return sum(len(set(found)) > 1 for found in recurring) >= max(2, 0.3 * len(recurring))


def badges(owners: Mapping[Node, int]) -> list[list[Node]]:
    """Siblings that share their first class, and whose further classes only colour them or repeat their words."""
    families: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for node in owners:
        if node.marks:
            families[node.tag, node.marks[0]].append(node)
    return [nodes for nodes in families.values() if len(nodes) >= 2 * _FEWEST_BADGES and _are_badges(nodes, owners)]


def _are_badges(nodes: list[Node], owners: Mapping[Node, int]) -> bool:
    markings = {node.marks for node in nodes}
    if len(markings) < _FEWEST_BADGES or len(set(map(len, rows_of(nodes, owners)))) < 2:
        return False
    if not all(map(_is_word, nodes)) or any(node.element.closest("a, button") is node.element for node in nodes):
        return False
    pairs = {(node.marks, node.text) for node in nodes}
    return len(pairs) == len(markings) or len(pairs) >= 1.5 * len({text for _, text in pairs})


def _is_word(node: Node) -> bool:
    return 0 < node.size <= LONGEST_PHRASE and not any(map(str.isdigit, node.text))


def places_in(rows: list[list[Node]]) -> list[list[Node]]:
    """The members of each place, if the rows are one sequence of facts with some left out: `2019`, `Diesel`, `Manual`.

    The fullest rows show the places, and the others are parsed by those places' shapes.
    """
    lengths = Counter(map(len, rows))
    longest, members = max(lengths), sum(map(len, rows))
    if len(lengths) < 2 or longest > _MOST_PLACES or lengths[longest] < max(_FEWEST_ROWS, len(rows) / 8):
        return []
    if not all(_is_fact(node) for row in rows for node in row):
        return []
    places = [list(column) for column in zip(*(row for row in rows if len(row) == longest), strict=True)]
    if not _have_own_values(places):
        return []
    _extend(places, [row for row in rows if len(row) < longest], members / len(rows) / longest)
    return places if sum(map(len, places)) >= 0.97 * members and not _clashes(places) else []


def _extend(places: list[list[Node]], rows: list[list[Node]], probability: float) -> None:
    """Adds each member of the rows to the place that its shapes settle, if they do."""
    parse = Row(tuple((probability, fit_shapes(node.element for node in place)) for place in places))
    for row in rows:
        nodes = {node.element: node for node in row}
        for place, element in zip(places, parse(list(nodes)), strict=True):
            place += [nodes[element]] if element else []


def _is_fact(node: Node) -> bool:
    return 0 < node.size <= LONGEST_PHRASE and all(inner.tag != "a" for inner in node.walk() if inner.tag != TEXT)


def _have_own_values(places: list[list[Node]]) -> bool:
    """Whether most places have a unit or a few recurring texts of their own, and at least two places vary."""
    recurring = sum(len({wording(node.text) for node in place}) <= 0.7 * len(place) for place in places)
    varying = sum(len({node.text for node in place}) > 1 for place in places)
    # Members that all end in the same unit, as `Hardback £12` and `Paperback £8` do, are of one kind.
    endings = {KEYS["caption"](node.element) for place in places for node in place}
    return 2 * recurring >= len(places) and varying > 1 and len(endings) > 1 and not _clashes(places)


def _clashes(places: list[list[Node]]) -> bool:
    words = [text for place in places for text in {node.text for node in place if _is_word(node)}]
    return len(set(words)) < len(words)
