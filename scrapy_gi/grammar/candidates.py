"""Where each transformation could apply. Only the most promising places are offered, since each is then costed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import combinations
from os.path import commonprefix

from scrapy_gi.grammar.hypothesis import EDGE, NONE, START, Hypothesis
from scrapy_gi.grammar.transformations import Disjunction, Expansion, Substitution, Truncation

#: How many candidates of a kind are costed in one step.
BREADTH = 8
#: How many of a rule's alternatives, the most used, are compared in pairs.
COMPARED = 16
#: How often a repeat is lengthened at the price of losing occurrences; a run of n symbols would allow n times.
REFINEMENTS = 24
#: The share of the sample that truncation may remove in all, as a multiple of the noise threshold.
TOTAL_NOISE = 5


def repeats(bodies: Iterable[str]) -> dict[str, int]:
    """The substrings that repeat and can't grow on either side without losing an occurrence, with their counts."""
    text = EDGE + EDGE.join(bodies) + EDGE
    found = {}
    stack = [(list(range(1, len(text))), 0, 0)]
    while stack:
        places, length, depth = stack.pop()
        groups: dict[str, list[int]] = {}
        for place in places:
            groups.setdefault(text[place + length], []).append(place)
        if len(groups) == 1 and EDGE not in groups:
            stack.append((places, length + 1, depth))
            continue
        if length > 1:
            part = text[places[0] : places[0] + length]
            if (count := text.count(part)) > 1:
                found[part] = count
        for symbol, group in groups.items():
            if symbol != EDGE and len(group) > 1 and depth < REFINEMENTS:
                before = {text[place - 1] for place in group}
                if len(before) > 1 or EDGE in before:
                    stack.append((group, length + 1, depth + 1))
    return found


def substitutions(grammar: Hypothesis) -> Iterator[Substitution]:
    """Name a repeated substring, by the nonterminal that has it as an alternative if there is one."""
    text = EDGE.join(grammar.bodies())
    owners = {body: head for head, rule in grammar.rules.items() for body in rule if body}
    reused = {
        body: count for body in nlargest(8 * BREADTH, owners, key=lambda b: -len(b)) if (count := text.count(body)) > 1
    }
    for part in nlargest(BREADTH, reused, key=lambda part: reused[part] * len(part)):
        yield Substitution(owners[part], (part,))
    new = {part: count for part, count in repeats(grammar.bodies()).items() if part not in owners}
    for part in nlargest(BREADTH, new, key=lambda part: (new[part] - 1) * (len(part) - 1)):
        yield Substitution(grammar.fresh, (part,))


def disjunctions(grammar: Hypothesis) -> Iterator[Disjunction]:
    """Join what two alternatives of a rule differ by."""
    support: dict[Disjunction, int] = {}
    for head, rule in grammar.rules.items():
        for one, other in combinations(nlargest(COMPARED, rule, key=rule.__getitem__), 2):
            before = len(commonprefix([one, other]))
            after = len(commonprefix([one[before:][::-1], other[before:][::-1]]))
            if before + after:
                short, long = sorted(
                    (body[before : len(body) - after] for body in (one, other)), key=lambda p: (len(p), p)
                )
                left, right = (EDGE + one)[before], (one + EDGE)[len(one) - after]
                move = Disjunction(grammar.fresh, (long, short), left, right)
                # `()` and `(S)` are a recursion and its base, which say more than `(Y)` would.
                if long != head:
                    support[move] = support.get(move, 0) + before + after
    yield from nlargest(BREADTH, support, key=support.__getitem__)
    text = EDGE.join(grammar.bodies())
    for symbol in dict.fromkeys(text):
        if symbol != EDGE and symbol * 2 in text:
            if symbol in grammar.rules:
                yield Disjunction(symbol, (symbol * 2,))
            else:
                yield Disjunction(grammar.fresh, (symbol, grammar.fresh * 2))


def expansions(grammar: Hypothesis) -> Iterator[Expansion]:
    return (Expansion(head) for head in grammar.rules if head != START)


def truncations(grammar: Hypothesis) -> Iterator[Truncation]:
    """Alternatives below the noise threshold, unless they are as common as the rest or hold a kept terminal."""
    problem = grammar.problem
    allowance = TOTAL_NOISE * problem.noise - (1 - sum(grammar.whole.values()))
    for head, rule in grammar.rules.items():
        commonest = max(rule.values())
        for body, uses in rule.items():
            if uses < min(problem.noise, allowance, TOTAL_NOISE * problem.noise * commonest):
                move = Truncation(head, body)
                roots = zip(problem.strings, move.apply(grammar).roots, strict=True)
                if not any(symbol in problem.keep for string, root in roots if root == NONE for symbol in string):
                    yield move
