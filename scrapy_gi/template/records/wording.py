"""What a page's headings and class names say about its parts, by the word lists in data/boilerplate.txt."""

import re
from functools import cache, lru_cache

from scrapy_gi.template.tree import Node
from scrapy_gi.wordlists import is_unspaced, terms

_WORD = re.compile(r"[A-Z]?[a-z]+")
#: `has-sidebar`, `add-to-basket` and `tag-popular` describe an element that is something else.
_QUALIFIERS = frozenset(["has", "no", "with", "without", "open", "closed", "enabled", "add", "category", "tag", "tags"])


def says(text: str, key: str) -> bool:
    """Whether the text has one of the key's phrases."""
    return _phrases(key).search(text.lower()) is not None


def is_named(node: Node, key: str) -> bool:
    """Whether a class, the id, another mark or a custom tag of the element has one of the key's words."""
    names = (node.tag, *node.marks) if "-" in node.tag else node.marks
    return bool(names) and not terms(key, "boilerplate").isdisjoint(_words_in(names))


@lru_cache(maxsize=4096)
def _words_in(marks: tuple[str, ...]) -> frozenset[str]:
    names = ({word.lower() for word in _WORD.findall(mark)} for mark in marks)
    return frozenset(word for words in names if words.isdisjoint(_QUALIFIERS) for word in words)


@cache
def _phrases(key: str) -> re.Pattern[str]:
    listed = sorted(terms(key, "boilerplate"))
    spaced = (re.escape(each).replace(r"\*", r"\w*") for each in listed if not is_unspaced(each))
    return re.compile("|".join([rf"\b(?:{'|'.join(spaced)})\b", *filter(is_unspaced, listed)]))
