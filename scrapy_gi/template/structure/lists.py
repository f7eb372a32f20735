"""Lists inside a record: when like siblings are one repeated part, and not several columns."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.template.structure.alignment import shape
from scrapy_gi.template.structure.chips import are_exchangeable
from scrapy_gi.template.structure.icons import icon_name
from scrapy_gi.template.structure.running_text import Strings
from scrapy_gi.template.tree import TEXT, Node, joined, likeness, link_start, recurring_marks

_LIST_TAGS = frozenset(["a", "dd", "img", "li", "source", "tr"])
#: From this length, like siblings are a list whatever they hold.
_LONG_RUN = 6
_LARGE = 20  # nodes
_LONGEST_SEPARATOR = 5


def repeated_units(strings: Strings, siblings: list[list[Node]]) -> dict[Node, int]:
    """The members of a list that have no element of their own, such as `h5 div h5 div`, each with its instance."""
    kind = {node: number for number, nodes in enumerate(siblings) for node in nodes}
    symbols = {owner: [kind.get(node) for node in string] for owner, string in strings.items()}
    unit = _period(max(symbols.values(), key=len))
    if len(unit) < 2 or None in unit or len(set(unit)) < len(unit):
        return {}
    found: dict[Node, int] = {}
    for owner, string in symbols.items():
        if count := string.count(unit[0]):
            first = string.index(unit[0])
            end = first + count * len(unit)
            if string[first:end] != unit * count:
                return {}
            starts = range(first, end, len(unit))
            found |= {joined(UNIT, strings[owner][start : start + len(unit)]): owner for start in starts}
    # The same number of units in every instance are columns.
    varies = len(set(Counter(found.values()).values())) > 1
    return found if varies and all(sum(node.weight > 0 for node in each.children) > 1 for each in found) else {}


def _period(symbols: list[int | None]) -> list[int | None]:
    """From the first symbol that recurs up to its next occurrence."""
    counts = Counter(symbols)
    start = next((index for index, each in enumerate(symbols) if each is not None and counts[each] > 1), None)
    return [] if start is None else symbols[start : symbols.index(symbols[start], start + 1)]


def differ_by_class(members: list[Node], owners: dict[Node, int]) -> bool:
    """Whether no instance has two of these with the same classes."""
    recurring = recurring_marks(members)
    return len({(owners[node], recurring[node.marks]) for node in members}) == len(members)


def is_repeat(rows: list[list[Node]], strings: Strings, owners: dict[Node, int]) -> bool:
    """Whether like siblings are a list. `rows` has those of each instance."""
    members = [node for row in rows for node in row]
    lengths = Counter(map(len, rows))
    if members[0].tag in ("td", "th") or max(lengths) < 2:
        return False
    if lengths[1] > 0.85 * len(rows) and members[0].extent > _LARGE:
        return False  # This is the body of the record, which an odd instance has twice.
    if not _stand_together(rows, strings, owners):
        return False
    shapes = Counter(shape(node) for node in members if node.weight)
    is_uniform = max(shapes.values()) >= 0.75 * shapes.total()
    if max(lengths) >= _LONG_RUN and (is_uniform or len(lengths) > 2 or len(rows) == 1):
        return True
    if _is_steady(lengths):
        # Two of a kind in every record, such as the teams of a match, are told apart by their order.
        are_steps = members[0].tag == "li" and 2 * shapes["prose"] > shapes.total()
        return min(lengths) > 2 and is_uniform and (are_steps or are_exchangeable(rows))
    return _vary_as_a_list(members, lengths, shapes, is_uniform=is_uniform) or are_exchangeable(rows)


def _stand_together(rows: list[list[Node]], strings: Strings, owners: dict[Node, int]) -> bool:
    """Whether neighbours are built alike, with no more than a separator between them."""
    alike = [likeness(first.features, second.features) for row in rows for first, second in pairwise(row)]
    interrupted, icons = 0, set[str]()
    for row in rows:
        string, inside = strings[owners[row[0]]], set(row)
        between = string[string.index(row[0]) : string.index(row[-1])]
        interrupted += sum(node not in inside and not _is_separator(node) for node in between)
        icons.update(icon_name(node) for node in between if node not in inside and node.tag != TEXT and not node.size)
    if len(icons - {""}) > 1:
        return False  # Each icon says what the next value is.
    is_long = max(map(len, rows)) >= _LONG_RUN
    return interrupted <= 0.25 * len(alike) and fmean(alike) >= (0.65 if is_long else 0.8)


def _is_steady(lengths: Counter[int]) -> bool:
    """Whether nearly all instances have the same number."""
    return max(lengths.values()) > 0.9 * lengths.total() and max(lengths) - min(lengths) < 2


def _vary_as_a_list(members: list[Node], lengths: Counter[int], shapes: Counter[str], *, is_uniform: bool) -> bool:
    """Whether siblings whose number varies are a list. A few lines without classes are optional parts instead."""
    if members[0].tag == "a":
        return max(Counter(map(link_start, members)).values()) >= 0.75 * len(members)
    is_named = len({node.marks for node in members}) <= 3 and bool(members[0].marks)
    return members[0].tag in _LIST_TAGS or is_named or (is_uniform and (len(lengths) > 2 or "prose" in shapes))


def separators(members: list[Node], strings: Strings) -> Iterator[Node]:
    """The commas and line breaks between a list's members."""
    inside = set(members)
    for string in strings.values():
        places = [index for index, node in enumerate(string) if node in inside]
        for node in string[places[0] : places[-1]] if places else ():
            if node not in inside and _is_separator(node):
                yield node


def _is_separator(node: Node) -> bool:
    return not node.weight or (0 < node.size <= _LONGEST_SEPARATOR and not any(map(str.isdigit, node.text)))
