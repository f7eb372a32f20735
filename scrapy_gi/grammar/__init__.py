"""Stochastic context-free grammars over any symbols, and their inference from a sample."""

from scrapy_gi.grammar.inference import InferredGrammar, SearchStep, infer_grammar, sample_cost
from scrapy_gi.grammar.language import draw, probability
from scrapy_gi.grammar.model import Derivation, Grammar, Nonterminal
from scrapy_gi.grammar.strategies import STRATEGIES

__all__ = [
    "STRATEGIES",
    "Derivation",
    "Grammar",
    "InferredGrammar",
    "Nonterminal",
    "SearchStep",
    "draw",
    "infer_grammar",
    "probability",
    "sample_cost",
]
