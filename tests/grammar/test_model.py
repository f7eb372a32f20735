import json

import pytest

from scrapy_gi.grammar import Derivation, Grammar, Nonterminal

S, T = Nonterminal("S"), Nonterminal("T")


def test_complexity_is_the_papers():
    grammar = Grammar({S: {("(", ")"): 0.5, (S, S): 0.25, ("(", S, ")"): 0.25}}, S)
    assert round(grammar.complexity, 2) == 20.51


def test_long_symbols_are_spaced_and_the_start_comes_first():
    grammar = Grammar({T: {(): 0.25, ("img", "br"): 0.75}, S: {("tr", T): 1.0}}, S)
    assert str(grammar) == "S -> tr T\nT -> e | img br  [0.25, 0.75]"


def test_control_characters_are_printed_escaped():
    assert str(Grammar({S: {("\x1b[2J", "\n"): 1.0}}, S)) == r"S -> '\x1b[2J' '\n'"


def test_plain_data_tells_a_terminal_from_a_nonterminal_of_the_same_name():
    grammar = Grammar({S: {("S", S): 0.5, (): 0.25, (T,): 0.25}}, S)
    assert Grammar.from_data(json.loads(json.dumps(grammar.to_data()))) == grammar


@pytest.mark.parametrize(
    "data",
    [
        {},
        {"start": "S", "rules": []},
        {"start": "S", "rules": {}},
        {"start": "S", "rules": {"S": [[["a"], 0]]}},
        {"start": "S", "rules": {"S": [[["a"], "1"]]}},
        {"start": "S", "rules": {"S": [[[[]], 1]]}},
        {"start": "S", "rules": {"S": [[[{}], 1]]}},
    ],
)
def test_corrupt_data_is_refused(data):
    with pytest.raises(ValueError, match="not a grammar"):
        Grammar.from_data(data)


def test_spans_of_a_derivation():
    tree = Derivation(S, ("a", Derivation(T, ()), Derivation(T, ("b", "c"))))
    assert [(node.symbol, start, end) for node, start, end in tree.spans()] == [(T, 1, 1), (T, 1, 3), (S, 0, 3)]
    assert tree.string == ("a", "b", "c")
    assert tree.alternative == ("a", T, T)
