"""Which learned field fills which field of a user's item class."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

#: The learned types that can fill a field of each declared type. Text, or no annotation, takes any.
_FILLED_BY = {
    "money": {"money", "number"},
    "number": {"money", "number"},
    "date": {"date"},
    "boolean": {"boolean"},
    "list": {"list", "group", "text", "url"},
    "group": {"group"},
}
#: A learned name that says no more than the type does.
_GENERIC_NAME = re.compile(r"(price|money|number|date|boolean|list|group|field)(_\d+)?")


def match_fields(wanted: Mapping[str, str | None], learned: Mapping[str, str]) -> dict[str, str]:
    """For each wanted name that can be filled, the learned name that fills it. Both are given with their types."""
    sources = {name: name for name in wanted if name in learned}
    for name in wanted:
        if name not in sources:
            alike = [own for own in learned if own not in sources.values() and _meaning(own) == _meaning(name)]
            # Text is a last resort for a typed field: `guide` may be able to convert it.
            alike = [own for own in alike if fits(wanted[name], learned[own])] or [
                own for own in alike if learned[own] == "text"
            ]
            if alike:
                sources[name] = alike[0]
    for kind in _FILLED_BY:
        unfilled = [name for name in wanted if wanted[name] == kind and name not in sources]
        unused = [own for own in learned if learned[own] == kind and own not in sources.values()]
        generic = [own for own in unused if _GENERIC_NAME.fullmatch(own)]
        # A name that qualifies the learned one (old_price, end_date) asks for some other value.
        if len(unfilled) == len(generic) == 1 and generic[0] not in _words(unfilled[0]):
            sources[unfilled[0]] = generic[0]
    return sources


def fits(wanted: str | None, learned: str) -> bool:
    return wanted not in _FILLED_BY or learned in _FILLED_BY[wanted]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).casefold())


def _meaning(name: str) -> str:
    from scrapy_gi.wordlists import index  # not at start-up, which loads this module

    fillers, synonyms = _vocabulary()
    words = _words(name)
    bare = " ".join([word for word in words if word not in fillers] or words)
    known = index("names").get(" ".join(words)) or index("names").get(bare, bare)
    return synonyms.get(known, known).replace("_", " ")


@cache
def _vocabulary() -> tuple[frozenset[str], dict[str, str]]:
    data = tomllib.loads(files(__package__).joinpath("item_class_names.toml").read_text("utf-8"))
    return frozenset(data["fillers"]), {word: name for name, words in data["synonyms"].items() for word in words}
