"""The benchmark's measure, and a small run of it."""

from statistics import mean

from benchmarks.grammars import SOURCES, constituents, rebuild
from scrapy_gi.grammar import Derivation, Nonterminal

S, T = Nonterminal("S"), Nonterminal("T")


def test_a_run_is_one_constituent_however_it_is_bracketed():
    item = Derivation(T, ("a", "b"))
    pair = Derivation(T, (item, item))
    for run in (pair, item), (item, pair):
        assert constituents(Derivation(S, ("x", Derivation(T, run)))) == {(1, 3), (3, 5), (5, 7), (1, 7)}


def test_known_grammars_are_rebuilt():
    assert mean(rebuild(name, noisy, "hill-climbing", 0)[2] for name in SOURCES for noisy in (False, True)) >= 90
