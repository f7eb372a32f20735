"""Ways through the space of grammars. Each yields its steps until it has no more, or no work left to spend."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import exp
from random import Random

from scrapy_gi.grammar import moves
from scrapy_gi.grammar.hypothesis import Hypothesis
from scrapy_gi.grammar.moves import Moves
from scrapy_gi.grammar.transformations import without_idle_rules

Kind = Callable[[Hypothesis], Moves]
#: The name of a transformation, and the grammar that it gave.
Steps = Iterator[tuple[str, Hypothesis]]

#: The kinds of move, in the order in which hill climbing tries them.
KINDS: tuple[Kind, ...] = (
    moves.lists,  # A substitution made before this would run from the middle of one item into the next.
    moves.alignments,  # A substitution made before this would join an optional part to its neighbours.
    moves.reuses,  # A recursion explains long, rare strings, which would otherwise pass for noise.
    moves.recursions,
    moves.truncations,  # Noise must go before any rule is made to suit it.
    moves.substitutions,
    moves.disjunctions,  # These lower the cost at once but hide what the alternatives share, so they come late.
    moves.expansions,
)
#: A move must save this many bits. Equation 3 gives away fractions of one for cutting a string anywhere.
LEAST_GAIN = 1.0

#: Annealing's temperatures, as shares of the cost, and how many random moves it tries on the way down.
HOTTEST, COLDEST = 0.2, 0.01
TRIALS = 60


def hill_climbing(grammar: Hypothesis, random: Random) -> Steps:
    """Take the best improving move of the first kind that has one."""
    while not grammar.problem.exhausted:
        for kind in KINDS:
            if (best := moves.cheapest(kind(grammar), grammar, grammar.cost - LEAST_GAIN)) is not None:
                grammar = best.apply(grammar)
                yield best.name, grammar
                break
        else:
            return


def annealing(grammar: Hypothesis, random: Random) -> Steps:
    """Simulated annealing over local optima: change one step of the path at random, and climb on from there.

    The new path is kept if it ends lower, or by chance if it ends a little higher. The best one met is the result.
    """
    best = path = [("", grammar), *hill_climbing(grammar, random)]
    for trial in range(TRIALS):
        if grammar.problem.exhausted:
            break
        head = path[: random.randint(1, len(path))]
        offers = [found for kind in KINDS if kind is not moves.truncations and (found := list(kind(head[-1][1])))]
        if not offers:
            continue
        move = random.choice(random.choice(offers))
        turned = move.apply(head[-1][1])
        other = [*head, (move.name, turned), *hill_climbing(turned, random)]
        now, then = _energy(path[-1][1]), _energy(other[-1][1])
        temperature = now * HOTTEST * (COLDEST / HOTTEST) ** (trial / TRIALS)
        if then <= now or random.random() < exp((now - then) / temperature):
            path = other
        if then < _energy(best[-1][1]) - LEAST_GAIN:
            best = other
    yield from best[1:]


def _energy(grammar: Hypothesis) -> float:
    """The cost, with each truncated string charged for, so that no path wins by calling more of the sample noise."""
    return without_idle_rules(grammar).cost + grammar.truncated * LEAST_GAIN


def relative_frequency(grammar: Hypothesis, random: Random) -> Steps:
    """Name the most frequent repeated substring, join alternatives that share a context, and go on while any repeats.

    This follows the paper on relative probability: frequency chooses and cost has no say. A tie goes to the longer
    substring, and the items of a list count as one substring.
    """
    while not grammar.problem.exhausted and (move := moves.most_frequent(grammar)):
        grammar = move.apply(grammar)
        yield move.name, grammar


STRATEGIES: dict[str, Callable[[Hypothesis, Random], Steps]] = {
    "hill-climbing": hill_climbing,
    "annealing": annealing,
    "relative-frequency": relative_frequency,
}
