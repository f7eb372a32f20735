"""Scrapy without selectors: learn a site's grammar from its first pages and extract typed items."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scrapy_gi.crawl.addon import Addon
    from scrapy_gi.crawl.callback import extract
    from scrapy_gi.grammar import infer_grammar
    from scrapy_gi.wrapper.induce import induce
    from scrapy_gi.wrapper.items import Record
    from scrapy_gi.wrapper.wrapper import Wrapper

__all__ = ["Addon", "Record", "Wrapper", "extract", "induce", "infer_grammar"]

# Every `scrapy` command imports this package, so each name loads its module when first used.
_MODULES = {
    "Addon": "crawl.addon",
    "Record": "wrapper.items",
    "Wrapper": "wrapper.wrapper",
    "extract": "crawl.callback",
    "induce": "wrapper.induce",
    "infer_grammar": "grammar",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
