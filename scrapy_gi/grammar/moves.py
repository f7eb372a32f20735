"""Where each transformation could apply. Only the most promising places are offered, since each is then costed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from heapq import nlargest
from itertools import combinations, islice, pairwise
from math import inf

from scrapy_gi.grammar.hypothesis import EDGE, START, Hypothesis, Uses
from scrapy_gi.grammar.substrings import Spans, brackets, gaps, items, nests, repeats, shared_ends, usual
from scrapy_gi.grammar.transformations import (
    Disjunction,
    Expansion,
    LocalDisjunction,
    Substitution,
    Substitutions,
    Transformation,
    Truncation,
)

Moves = Iterator[Transformation]

#: How many candidates of a kind are costed in one step, and how many are looked at to find them.
BREADTH = 6
SHORTLIST = 48
#: How many of a rule's alternatives, the most used, are compared in pairs.
COMPARED = 8
#: The work of finding one kind's candidates, in passes over the grammar.
SCANS = 3
#: How many reuses in a row may be judged together.
LOOKAHEAD = 4
#: The share of the sample that truncation may remove in all, as a multiple of the noise threshold.
TOTAL_NOISE = 5


def cheapest(moves: Moves, grammar: Hypothesis, below: float = inf) -> Transformation | None:
    best = None
    grammar.problem.work += grammar.size * SCANS
    for move in moves:
        if grammar.problem.exhausted:
            break
        if (cost := move.cost_after(grammar)) < below:
            best, below = move, cost
    return best


def lists(grammar: Hypothesis) -> Iterator[Substitution]:
    """Disjunctions of items that follow each other, which give `T -> T T | item | ...`."""
    offers = []
    for first, last in brackets(grammar.text)[:SHORTLIST]:
        grammar.problem.work += grammar.size
        found = items(grammar.text, first, last)
        owners = (grammar.owners[item] for item in found if item in grammar.owners)
        target = next(owners, grammar.fresh)
        if found and target != START and nests(grammar.text, first, last):
            offers.append((sum(map(len, found)), Disjunction(target, (*dict.fromkeys(found), target * 2))))
    return (move for _, move in nlargest(BREADTH, offers, key=lambda offer: offer[0]))


def alignments(grammar: Hypothesis) -> Moves:
    """Disjunctions of whatever a rule's alternatives have between the same two symbols."""
    for head, rule in grammar.rules.items():
        if len(rule) > 1 + (head * 2 in rule):
            for spans in islice(gaps({body: uses for body, uses in rule.items() if body != head * 2}), BREADTH):
                yield from _local_disjunction(grammar, head, spans)


def _local_disjunction(grammar: Hypothesis, head: str, spans: Spans) -> Moves:
    # `()` and `(S)` are a recursion and its base, which say more than `(T)` and `T -> e | S` would.
    if any(body[start:end].strip(head) for body, (start, end) in spans.items()):
        yield LocalDisjunction(grammar.fresh, head, spans)


def reuses(grammar: Hypothesis) -> Moves:
    """Substitutions of a nonterminal for one of its basic alternatives, or for all those of one length.

    An alternative is basic unless it is rare or holds a commoner one: `ab` is, and `aabb` isn't.
    """
    offers = []
    for head, rule in grammar.rules.items():
        grammar.problem.work += grammar.size
        rare = _rare(rule, grammar.problem.noise)
        common = nlargest(SHORTLIST, [body for body in rule if body and body not in rare], key=rule.__getitem__)
        groups: dict[int, list[str]] = {}
        for rank, body in enumerate(common):
            if grammar.text.count(body) > 1 and not any(part in body for part in common[:rank]):
                groups.setdefault(len(body), []).append(body)
                offers.append(Substitution(head, (body,)))
        offers += [Substitution(head, tuple(parts)) for parts in groups.values() if len(parts) > 1]
    return iter(nlargest(2 * BREADTH, offers, key=lambda move: sum(map(grammar.text.count, move.parts))))


def recursions(grammar: Hypothesis) -> Moves:
    """Reuses in a row. `S` for `ab` in `aabb | aaabbb` only pays after `S` for `aSb` has merged the two."""
    moves: list[Transformation] = []
    while len(moves) < LOOKAHEAD and (move := cheapest(reuses(grammar), grammar)):
        moves.append(move)
        grammar = move.apply(grammar)
        if len(moves) > 1:
            yield Substitutions(tuple(moves))


def substitutions(grammar: Hypothesis) -> Moves:
    """Substitutions for a repeated substring: of the nonterminal that has it as an alternative, or of a new one."""
    counts = repeats(grammar.text)
    for part in nlargest(BREADTH, counts, key=lambda part: (counts[part] - 1) * (len(part) - 1)):
        yield Substitution(grammar.owners.get(part, grammar.fresh), (part,))


def disjunctions(grammar: Hypothesis) -> Moves:
    """Disjunctions of what two alternatives of a rule differ by, and of a symbol and a run of it."""
    support: Counter[tuple[str, ...]] = Counter()
    for head, rule in grammar.rules.items():
        for pair in combinations(nlargest(COMPARED, rule, key=rule.__getitem__), 2):
            before, after = shared_ends(pair)
            short, long = sorted((body[before : len(body) - after] for body in pair), key=lambda p: (len(p), p))
            if before + after:
                left, right = (EDGE + pair[0])[before], (pair[0] + EDGE)[len(pair[0]) - after]
                support[head, left, short, long, right] += before + after
    for (head, left, short, long, right), _ in support.most_common(BREADTH):
        spans = {}
        for body in grammar.rules[head]:
            for part in (short, long):
                if (found := (EDGE + body + EDGE).find(left + part + right)) >= 0:
                    spans[body] = (found, found + len(part))
        yield from _local_disjunction(grammar, head, spans)
        if short:
            yield Disjunction(grammar.fresh, (long, short))
        for target, part in ((short, long), (long, short)):
            if part and target in grammar.rules:
                yield Disjunction(target, (part, *filter(None, grammar.rules[target])))
    runs = Counter(symbol for symbol, following in pairwise(grammar.text) if symbol == following != EDGE)
    for symbol, _ in runs.most_common(BREADTH):
        if symbol in grammar.rules:
            yield Disjunction(symbol, (symbol * 2,))
        else:
            yield Disjunction(grammar.fresh, (symbol, grammar.fresh * 2))


def expansions(grammar: Hypothesis) -> Moves:
    return (Expansion(head) for head in grammar.rules if head != START)


def truncations(grammar: Hypothesis) -> Moves:
    """A rule's rare alternatives, once they are few: a long tail of them is structure that is yet to be found."""
    problem = grammar.problem
    allowance = TOTAL_NOISE * problem.noise - (1 - sum(grammar.whole.values()))
    for head, rule in grammar.rules.items():
        rare = _rare(rule, problem.noise)
        if rare and sum(rare.values()) <= allowance:
            kept = {node.body for node in grammar.kept_nodes() if node.head == head}
            if noise := frozenset(rare).difference(kept):
                yield Truncation(head, noise)


def _rare(rule: Uses, noise: float) -> Uses:
    common = usual(rule)
    return {body: uses for body, uses in rule.items() if uses < noise and body not in common}


def most_frequent(grammar: Hypothesis) -> Transformation | None:
    """The relative-frequency method's move: join alternatives that share a context, or name what repeats most."""
    if (disjunction := next(alignments(grammar), None)) is not None:
        return disjunction
    grammar.problem.work += grammar.size * SCANS * 3
    # A run of one nonterminal is a list, and isn't cut into pairs.
    counts = repeats(grammar.text)
    parts = [part for part in counts if part[0] not in grammar.rules or part.strip(part[0])]
    parts = nlargest(SHORTLIST, parts, key=lambda part: (counts[part], len(part)))
    offers = [*lists(grammar)]
    offers += [Substitution(grammar.owners.get(part, grammar.fresh), (part,)) for part in parts]

    def frequency(move: Substitution) -> tuple[int, int]:
        return sum(map(grammar.text.count, move.parts)), sum(map(len, move.parts))

    return max((move for move in offers if frequency(move)[0] > 1), key=frequency, default=None)
