import os
import subprocess
import sys

import pytest

from scrapy_gi.grammar import STRATEGIES, Nonterminal, infer_grammar, sample_cost
from tests.grammar.samples import DAVV, LISTINGS, NOKIA, PARENTHESES, PHONE, tokens

NOISY = {"a" * n + "b" * n: 2 ** (7 - n) for n in range(1, 7)} | {"axbb": 1}


def test_parentheses_take_the_papers_path():
    grammar = infer_grammar(PARENTHESES)
    assert str(grammar) == "S -> () | SS | (S)  [0.5, 0.25, 0.25]"
    assert [round(step.complexity, 2) for step in grammar.curve] == [99.68, 88.09, 42.19, 20.51]
    assert [step.transformation for step in grammar.curve] == ["initial", *["substitution"] * 3]
    assert grammar.curve[0].cost == sample_cost(PARENTHESES)
    assert grammar.curve[-1].cost == grammar.cost


@pytest.mark.parametrize("strategy", ["hill-climbing", "annealing"])
def test_listing_pages_give_grammar_13(strategy):
    assert [line.split("  ")[0] for line in str(infer_grammar(LISTINGS, strategy=strategy)).splitlines()] == [
        "S -> html head title text /title /head body h1 text /h1 table T /table p address text /address /body /html",
        "T -> T T | tr td U b text /b br text br text /td /tr",
        "U -> e | img br",
    ]


def test_relative_frequency_on_the_davv_page():
    assert str(infer_grammar([DAVV], strategy="relative-frequency")).splitlines() == [
        "S -> html body h1 text /h1 T /body /html",
        "T -> T T | p U text /p  [0.4, 0.6]",
        "U -> e | img  [0.6667, 0.3333]",
    ]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_nokia_listing_has_four_phones(strategy):
    tree = infer_grammar([NOKIA], strategy=strategy).derivations[NOKIA]
    assert len([node for node, start, end in tree.spans() if NOKIA[start:end] == tokens(PHONE)]) == 4


def test_independent_optional_parts_get_a_rule_each():
    grammar = infer_grammar([f"<{one}{other}>" for one in ("", "abc") for other in ("", "xyz")])
    assert sorted(sorted(map("".join, rule)) for head, rule in grammar.rules.items() if head != grammar.start) == [
        ["", "abc"],
        ["", "xyz"],
    ]


def test_noise_is_truncated_and_rare_strings_that_fit_are_not():
    grammar = infer_grammar(NOISY)
    assert [string for string, tree in grammar.derivations.items() if tree is None] == ["axbb"]
    assert set(grammar.rules[grammar.start]) == {("a", "b"), ("a", grammar.start, "b")}


@pytest.mark.parametrize("options", [{"keep": {"x"}}, {"noise": 0}])
def test_truncation_can_be_forbidden(options):
    assert infer_grammar(NOISY, **options).derivations["axbb"].string == tuple("axbb")


def test_equally_rare_strings_are_not_noise():
    assert None not in infer_grammar([(number,) for number in range(200)]).derivations.values()


def test_annealing_leaves_a_local_optimum_and_repeats_with_its_seed():
    annealed = infer_grammar([NOKIA], strategy="annealing", seed=1)
    assert annealed.cost < infer_grammar([NOKIA]).cost
    assert annealed == infer_grammar([NOKIA], strategy="annealing", seed=1)


def test_any_hashable_is_a_symbol_and_names_never_clash():
    taken = Nonterminal("S")
    grammar = infer_grammar([(taken, 1, None), (taken, 1, ("x",), None), ()])
    assert taken not in grammar.rules
    assert all(tree.string == string for string, tree in grammar.derivations.items())


def test_steps_bound_the_search():
    assert round(infer_grammar(PARENTHESES, steps=1).complexity, 2) == 88.09
    assert round(infer_grammar(PARENTHESES, steps=0).complexity, 2) == 99.68


def test_deep_derivations_need_no_recursion():
    deep = "a" * 2000 + "b" * 2000
    assert "".join(infer_grammar({"ab": 5000, "aabb": 2500, deep: 1}, noise=0).derivations[deep].string) == deep


def test_the_hash_seed_changes_nothing():
    code = (
        "from scrapy_gi.grammar import *; from tests.grammar.samples import *\n"
        "for name in STRATEGIES: print(infer_grammar([*LISTINGS, DAVV, NOKIA], strategy=name, steps=20).curve)"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("sample", "options", "message"),
    [
        ([], {}, "empty"),
        ({"a": 0}, {}, "frequency of 'a'"),
        ({"a": float("nan")}, {}, "frequency of 'a'"),
        ("abc", {}, "not one string"),
        (["a"], {"strategy": "best"}, "choose from hill-climbing, annealing, relative-frequency"),
        (["a"], {"noise": 0.5}, "noise"),
    ],
)
def test_bad_input_names_its_cause(sample, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        infer_grammar(sample, **options)
