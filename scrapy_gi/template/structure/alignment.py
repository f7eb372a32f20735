"""A nonterminal's alternatives, aligned into one sequence with optional parts so that each field has one slot."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from itertools import combinations
from typing import NamedTuple

from scrapy_gi.documents.text import LONGEST_PHRASE, shape_of, wording
from scrapy_gi.template.structure.running_text import Strings
from scrapy_gi.template.tree import TEXT, Node, likeness, link_start, recurring_marks

# The evidence that two symbols fill the same slot. They can be aligned if its sum is above zero.
_SAME_MARKS = 2.5  # Classes say what an element is. This is multiplied by the share of marks in common.
_NO_MARKS = 0.6  # Neither has a class, which is usual on older pages.
_OTHER_MARKS = -1.2  # Their classes differ, as `price` and `old-price` do.
_SAME_CONTENT = 2.0  # This is multiplied by the likeness of their subtrees.
_SAME_SHAPE = 0.5  # Both are numbers, or both words, or both prose.
_SAME_WORDING = 1.0  # They have the same constant words or unit.
_BASE = -0.9
#: Tags that say by themselves what an element is.
TELLING_TAGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6", "time", "address", "cite", "del"])
_EXEMPLARS = 4
_MOST_ALTERNATIVES = 8
_MOST_COMPARISONS = 40_000


class _Symbol(NamedTuple):
    identity: int | None  # This is set if a label or a list has already settled which part it is.
    tag: str
    marks: frozenset[str]
    features: int
    shape: str
    wording: str


class _Column(NamedTuple):
    exemplars: list[_Symbol]
    cells: dict[int, Node]


def shape(node: Node) -> str:
    return "prose" if node.size > LONGEST_PHRASE else shape_of(node.text)


def align(strings: Strings, identities: Mapping[Node, int]) -> list[dict[int, Node]]:
    """The columns, in order. Each maps the instances that have it to their node.

    Each distinct string, the longest first, is aligned with the columns so far, as in progressive sequence alignment.
    """
    if _are_aligned(strings, identities):
        return [dict(zip(strings, column, strict=True)) for column in zip(*strings.values(), strict=True)]
    owners = _symbol_strings(strings, identities)
    alternatives = _alternatives(owners)
    in_rows = _marks_in_rows(owners)

    @cache
    def score(first: _Symbol, second: _Symbol) -> float:
        return -1.0 if _are_rivals(first, second, in_rows) else _score(first, second, alternatives)

    profile: list[_Column] = []
    for symbols in sorted(owners, key=lambda string: (-len(string), -len(owners[string]))):
        # Of two columns that fit equally well, the fuller one wins.
        scores = [
            [max(score(symbol, known) for known in each.exemplars) + len(each.cells) / (50 * len(strings))
             for each in profile]
            for symbol in symbols[: _MOST_COMPARISONS // (len(profile) + 1)]
        ]  # fmt: skip
        pairs = _best_pairs(scores)
        merged, taken = [], 0
        for index, symbol in enumerate(symbols):
            if index in pairs:
                merged += profile[taken : pairs[index] + 1]
                taken = pairs[index] + 1
            else:
                merged.append(_Column([], {}))
            exemplars, cells = merged[-1]
            if len(exemplars) < _EXEMPLARS and symbol not in exemplars:
                exemplars.append(symbol)
            cells.update((owner, strings[owner][index]) for owner in owners[symbols])
        profile = merged + profile[taken:]
    return _rejoined(profile)


def _are_aligned(strings: Strings, identities: Mapping[Node, int]) -> bool:
    """Whether position alone says what each node is. Classes that only change places, as `active` does, are states."""
    outlines = {tuple(identities.get(node) or (node.tag, node.marks) for node in string) for string in strings.values()}
    tags = {tuple(node.tag for node in string) for string in strings.values()}
    return len(outlines) == 1 or (len(tags) == 1 and not identities and len(set(map(frozenset, outlines))) == 1)


def _symbol_strings(strings: Strings, identities: Mapping[Node, int]) -> dict[tuple[_Symbol, ...], list[int]]:
    """Each distinct string of symbols, with the instances that have it."""
    nodes = [node for string in strings.values() for node in string]
    marks = recurring_marks(nodes)
    words = {node: _stem(node) for node in nodes}
    common = {word for word, count in Counter(words.values()).items() if count > max(1, len(strings) // 5)}
    owners: dict[tuple[_Symbol, ...], list[int]] = defaultdict(list)
    for owner, string in strings.items():
        symbols = (
            _Symbol(identities[n], "", frozenset(), 0, "", "")
            if n in identities
            else _Symbol(None, n.tag, marks[n.marks], n.features, shape(n), words[n] if words[n] in common else "")
            for n in string
        )
        owners[tuple(symbols)].append(owner)
    return owners


def _stem(node: Node) -> str:
    return (node.tag == "a" and link_start(node)) or (wording(node.text) if node.size <= LONGEST_PHRASE else "")


def _name(symbol: _Symbol) -> Hashable:
    return symbol.identity or (symbol.tag, symbol.marks)


def _alternatives(strings: Iterable[tuple[_Symbol, ...]]) -> set[frozenset[Hashable]]:
    """The paper's disjunction: pairs of symbols that stand between the same neighbours, and never in one string."""
    names = list(dict.fromkeys(tuple(map(_name, string)) for string in strings))
    contexts: dict[Hashable, dict[Hashable, None]] = defaultdict(dict)
    for string in names:
        for before, name, after in zip((None, *string), string, (*string[1:], None), strict=False):
            contexts[before, after][name] = None
    pairs = {
        frozenset(pair) for found in contexts.values() for pair in combinations(list(found)[:_MOST_ALTERNATIVES], 2)
    }
    return {pair for pair in pairs if not any(pair.issubset(string) for string in names)}


def _marks_in_rows(strings: Iterable[tuple[_Symbol, ...]]) -> set[str]:
    """The marks that several siblings have at once."""
    counts = (Counter(mark for symbol in string for mark in symbol.marks) for string in strings)
    return {mark for each in counts for mark, count in each.items() if count > 1}


def _are_rivals(first: _Symbol, second: _Symbol, in_rows: set[str]) -> bool:
    """Whether they share only the class of a row, and each has its own too, as `fact--area` and `fact--year` do."""
    shared = first.marks & second.marks
    return bool(shared) and shared <= in_rows and shared < first.marks and shared < second.marks


def _score(first: _Symbol, second: _Symbol, alternatives: set[frozenset[Hashable]]) -> float:
    if first.identity or second.identity:
        return 5.0 if first.identity == second.identity else -1.0
    are_alternatives = frozenset((_name(first), _name(second))) in alternatives
    is_one_thing = first.marks & second.marks and (are_alternatives or first.marks == second.marks)
    if first.tag != second.tag and not is_one_thing:
        return -1.0
    if shared := first.marks & second.marks:
        total = _SAME_MARKS * len(shared) / len(first.marks | second.marks)
    elif first.marks or second.marks:
        total = 0.0 if first.tag in TELLING_TAGS or are_alternatives else _OTHER_MARKS
    else:
        total = _NO_MARKS
    total += _SAME_CONTENT * (1.0 if first.tag == TEXT else likeness(first.features, second.features))
    total += _SAME_SHAPE * (first.shape == second.shape)
    total += _SAME_WORDING * (first.wording == second.wording != "")
    return total + _BASE


def _best_pairs(scores: list[list[float]]) -> dict[int, int]:
    """The pairing of rows with columns that keeps their order and scores most. Ties go to the left."""
    width = len(scores[0]) if scores else 0
    best = [[0.0] * (width + 1) for _ in range(len(scores) + 1)]
    for row in reversed(range(len(scores))):
        here, below = best[row], best[row + 1]
        for column in reversed(range(width)):
            here[column] = max(below[column], here[column + 1], scores[row][column] + below[column + 1])
    pairs, row, column = {}, 0, 0
    while row < len(scores) and column < width:
        if scores[row][column] > 0 and best[row][column] == scores[row][column] + best[row + 1][column + 1]:
            pairs[row] = column
            row, column = row + 1, column + 1
        elif best[row][column] == best[row][column + 1]:
            column += 1
        else:
            row += 1
    return pairs


def _rejoined(profile: list[_Column]) -> list[dict[int, Node]]:
    """A part that some instances have in another order is still one part."""
    columns: list[dict[int, Node]] = []
    named: dict[Hashable, dict[int, Node]] = {}
    for exemplars, cells in profile:
        symbol = exemplars[0]
        name = symbol.identity or (symbol.marks and (symbol.tag, symbol.marks))
        if name in named and named[name].keys().isdisjoint(cells):
            named[name].update(cells)
        else:
            columns.append(cells)
            if name:
                named[name] = cells
    return columns
