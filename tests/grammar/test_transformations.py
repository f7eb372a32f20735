from math import log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_gi.grammar import STRATEGIES, infer_grammar, moves, probability
from scrapy_gi.grammar.inference import _decode, _encode
from scrapy_gi.grammar.strategies import KINDS

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
pieces = st.lists(st.sampled_from(["a", "b", "c", "ab", "(a)", "(bc)"]), max_size=6).map("".join)
samples = st.dictionaries(pieces, st.integers(1, 100), min_size=1, max_size=6)


def check(grammar, sample):
    """It derives each string by its own rules, its probabilities sum to 1, and its cost is as defined."""
    assert all(sum(rule.values()) == pytest.approx(1) for rule in grammar.rules.values())
    bits = 0
    for string, tree in grammar.derivations.items():
        assert (tree.symbol, "".join(tree.string)) == (grammar.start, string)
        bits -= sample[string] * sum(log2(grammar.rules[node.symbol][node.alternative]) for node, *_ in tree.spans())
    assert grammar.cost == pytest.approx(grammar.complexity + 2 * bits / sum(sample.values()))


@quick
@given(samples, st.randoms(use_true_random=True))
def test_every_transformation_but_truncation_still_derives_the_sample(sample, random):
    problem, codes, strings = _encode(sample)
    problem.budget = 10**9
    state = problem.initial()
    for _ in range(8):
        offered = [move for kind in KINDS if kind is not moves.truncations for move in kind(state)]
        if not offered:
            break
        move = random.choice(offered)
        predicted, state = move.cost_after(state), move.apply(state)
        assert state.cost == pytest.approx(predicted)
        check(_decode(state, codes, strings, []), sample)


@pytest.mark.parametrize("strategy", STRATEGIES)
@settings(quick, max_examples=25)
@given(samples)
def test_a_parser_agrees_that_the_result_derives_the_sample(strategy, sample):
    grammar = infer_grammar(sample, strategy=strategy, noise=0)
    check(grammar, sample)
    assert all(0 < probability(grammar, string) <= 1 + 1e-9 for string in sample)


def test_expansion_undoes_a_disjunction():
    problem, codes, strings = _encode({"axb": 3, "ayb": 1})
    joined = next(moves.alignments(problem.initial())).apply(problem.initial())
    assert str(_decode(joined, codes, strings, [])) == "S -> aTb\nT -> x | y  [0.75, 0.25]"
    expanded = next(moves.expansions(joined)).apply(joined)
    assert str(_decode(expanded, codes, strings, [])) == "S -> axb | ayb  [0.75, 0.25]"
