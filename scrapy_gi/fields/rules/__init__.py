"""Domain rules (Hong & Clark, 4.2 and 4.3): patterns that find a named, typed field in a record's text."""

from scrapy_gi.fields.rules.applying import Chunk, record_score, ruled_field, values_of
from scrapy_gi.fields.rules.rule import Context, Rule, for_site
from scrapy_gi.fields.rules.syntax import RuleError, load_rules, pack_names, parse_rules

__all__ = [
    "Chunk",
    "Context",
    "Rule",
    "RuleError",
    "for_site",
    "load_rules",
    "pack_names",
    "parse_rules",
    "record_score",
    "ruled_field",
    "values_of",
]
