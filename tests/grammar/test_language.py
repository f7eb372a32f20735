from collections import Counter
from itertools import product
from random import Random

import pytest

from scrapy_gi.grammar import Grammar, Nonterminal, draw, infer_grammar, probability
from tests.grammar.samples import LISTINGS, PARENTHESES, listing_page

S, T = Nonterminal("S"), Nonterminal("T")
BALANCED = Grammar({S: {("(", ")"): 0.5, (S, S): 0.25, ("(", S, ")"): 0.25}}, S)
CYCLIC = Grammar({S: {(T, S, T): 0.2, (T,): 0.5, ("a",): 0.3}, T: {(): 0.6, ("b",): 0.3, (S,): 0.1}}, S)


@pytest.mark.parametrize(
    ("string", "expected"),
    [("()", 0.5), ("(())", 0.125), ("()()", 0.0625), ("()()()", 2 * 0.25**2 * 0.5**3), (")(", 0), ("", 0), ("x", 0)],
)
def test_probability_sums_over_derivations(string, expected):
    assert probability(BALANCED, string) == pytest.approx(expected)


def test_probability_through_cycles_of_empty_and_unit_rules():
    assert probability(Grammar({S: {(T,): 0.5, ("a",): 0.5}, T: {(S,): 1.0}}, S), "a") == pytest.approx(1)
    # x = 0.25 x² + 0.5
    assert probability(Grammar({S: {(S, S): 0.25, (): 0.5, ("a",): 0.25}}, S), "") == pytest.approx(2 - 2**0.5)


@pytest.mark.parametrize(("grammar", "alphabet"), [(BALANCED, "()"), (CYCLIC, "ab")])
def test_strings_are_drawn_with_their_probability(grammar, alphabet):
    random = Random(0)
    drawn = Counter(draw(grammar, random).string for _ in range(5000))
    for length in range(5):
        for string in product(alphabet, repeat=length):
            assert drawn[string] / 5000 == pytest.approx(probability(grammar, string), abs=0.015)


def test_a_learned_grammar_gives_unseen_strings_a_probability():
    assert probability(infer_grammar(PARENTHESES), "((())())()") > 0
    pages = infer_grammar(LISTINGS)
    assert probability(pages, listing_page(*[0, 1] * 10)) > 0
    assert probability(pages, listing_page()) == 0


def test_an_endless_derivation_is_refused():
    with pytest.raises(ValueError, match="has not ended"):
        draw(Grammar({S: {(S, S): 1.0}}, S), Random(0))
