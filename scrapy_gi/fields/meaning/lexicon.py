"""Looking up the words of labels, keys, classes and values in the word lists."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

from scrapy_gi.fields.meaning.vocabulary import OTHER, VOCABULARY
from scrapy_gi.wordlists import UNSPACED, is_unspaced, phrase, table, terms, words

#: The fewest letters in a part of a compound, such as "jobtitle" or "Gesamtmiete".
_LEAST_PART = 4
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_IGNORED = re.compile(f"[²\u00ad\u200b]|(?<=[{UNSPACED}]) +(?=[\u3400-\u9fff])")
_BETWEEN_NAMES = re.compile(r"[,;/()|·•>，、（）]| [-–] ")
_HASH = re.compile(r"__(?=[\w-]{5}$)(?=.*[A-Z\d])[\w-]+$")
_HASHED = re.compile(
    r"[A-Za-z]\d+[A-Za-z]|[A-Z]{2}[a-z]|[a-z][A-Z]{2}|^[a-z][A-Z]|^[a-z]{3}[A-Z][a-z]{2}$|^[A-Za-z]{5,7}(?<=[A-Z].)$"
)


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a class name, an attribute's name or a label."""
    name = unicodedata.normalize("NFKC", _IGNORED.sub("", name)).replace("#", " number ")
    return tuple(words(_CAMEL.sub(" ", _HASH.sub("", name))))


@lru_cache(maxsize=4096)
def telling_words(name: str) -> tuple[str, ...]:
    """The words of a class name that say something of the value. A name that a build tool made up has none."""
    if _HASHED.search(name.partition("__")[0]):
        return ()
    return tuple(dict.fromkeys(word for word in name_words(name) if len(word) > 2 and word not in terms("layout")))


@lru_cache(maxsize=4096)
def is_utility(name: str) -> bool:
    """Whether a class only styles its element."""
    first, dash, rest = name.partition("-")
    if rest in ("date", "price", "author", "location", "address"):
        return False
    return ":" in name or "[" in name or (bool(dash) and first in terms("utilities"))


@lru_cache(maxsize=4096)
def readings(text: str) -> dict[str, str]:
    """The meanings that a label, key or class points to, each with how: "is", "ends in", "has" or "hints at"."""
    found, names, cues = name_words(text), _meanings("names", "other_names"), _meanings("cues")
    if exact := names.get(" ".join(found)):
        return dict.fromkeys(cues.get(" ".join(found), ()), "hints at") | dict.fromkeys(exact, "is")
    telling = [word for word in found if word not in terms("layout") or word in ("image", "img")]
    held = [term for term in _terms_in(found) if term in telling or term not in found]
    parts = [part for word in telling if word not in names for part in _ends(word)]
    result = {meaning: "hints at" for term in (*found, *held, *parts) for meaning in cues.get(term, ())}
    result |= {meaning: "hints at" for part in parts for meaning in names.get(part, ())}
    result |= {meaning: "has" for term in held for meaning in names.get(term, ())}
    ending = _ending(found, telling[-1] if telling else "")
    # "Compare at price" names an old price, and no longer a price.
    result |= {meaning: "hints at" for word in ending.split() for meaning in names.get(word, ())}
    return result | dict.fromkeys(names.get(ending, ()), "ends in")


def _ending(found: tuple[str, ...], last: str) -> str:
    """The longest name that the words end in. `last` is the last of them that is not about layout."""
    tails = [last[-size:] for size in (4, 3, 2) if is_unspaced(last)]
    endings = (" ".join(found[-3:]), " ".join(found[-2:]), last, *tails)
    return next((each for each in endings if each in _meanings("names", "other_names")), "")


def suggestions(text: str) -> list[str]:
    """The meanings that a label, key or class has the name of."""
    return [meaning for meaning, how in readings(text).items() if how != "hints at" and meaning != OTHER]


@lru_cache(maxsize=4096)
def value_meanings(value: str) -> dict[str, bool]:
    """The meanings whose usual words are in a value, each with whether they are all of it."""
    found, listed = tuple(words(value)), _meanings("values")
    held = {meaning: False for term in _terms_in(found) for meaning in listed.get(term, ())}
    if any(word.endswith(_street_endings()) for word in found):
        held["address"] = False
    if len(found) < 10 and not value.islower():
        held |= _proper_names(value, found)
    return held | dict.fromkeys(listed.get(" ".join(found), ()), True)


def _proper_names(value: str, found: tuple[str, ...]) -> dict[str, bool]:
    """Many names of towns and people are also common words, so they count only where a name would stand."""
    parts = {phrase(part) for part in _BETWEEN_NAMES.split(value)} - {""}
    kinds = [kind for kind in ("city", "country", "language") if not terms(kind, "gazetteer").isdisjoint(parts)]
    held = dict.fromkeys(kinds, len(parts) == 1)
    first = next((word for word in found if word not in terms("lead-ins") and word not in terms("honorifics")), "")
    if not held and first in terms("given name", "gazetteer"):
        held["author"] = all(len(part.split()) in (2, 3) for part in parts)
    return held


def _terms_in(found: tuple[str, ...]) -> list[str]:
    """The words, the pairs of words, and in scripts without spaces the short runs of characters."""
    runs = [word[:24] for word in found if is_unspaced(word)]
    within = [run[at : at + size] for run in runs for size in (1, 2, 3, 4) for at in range(len(run) - size + 1)]
    return [*found, *map(" ".join, pairwise(found)), *within]


def _ends(word: str) -> list[str]:
    """The starts and the ends of a long word, which may be words themselves."""
    return [end for size in range(_LEAST_PART, min(len(word) - 2, 12)) for end in (word[:size], word[-size:])]


@cache
def _street_endings() -> tuple[str, ...]:
    return table("words")["street endings"]


@cache
def _meanings(*lists: str) -> dict[str, list[str]]:
    meanings: dict[str, list[str]] = {}
    for meaning, listed in (entry for name in lists for entry in table(name).items()):
        for term in listed:
            meanings.setdefault(term, []).append(meaning if meaning in VOCABULARY else OTHER)
    return meanings
