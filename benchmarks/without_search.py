"""`induce` with the grammar search switched off, so that each grammar only lists its sample.

Give it to a scorer in place of the package: `--module benchmarks.without_search`.
"""

from scrapy_gi import induce
from scrapy_gi.grammar import STRATEGIES

__all__ = ["induce"]

STRATEGIES["hill-climbing"] = lambda grammar, random: iter(())
