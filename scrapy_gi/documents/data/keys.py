"""What a key says: its words, and the plain name of a value that lies under several keys."""

import re
from functools import lru_cache

from scrapy_gi.documents.data.paths import Path
from scrapy_gi.wordlists import terms

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_XML_PREFIX = re.compile(r"^[\w-]+:(?=\w)")


@lru_cache(maxsize=8192)
def key_words(key: str) -> str:
    """`priceInCents`, `price_in_cents` and `g:price-in-cents` all give `price in cents`."""
    return " ".join(_WORD_BREAK.sub(" ", _XML_PREFIX.sub("", key[:100])).lower().split())


def is_key(key: str, kind: str) -> bool:
    """Whether the whole key is one of that kind in keys.txt."""
    return key_words(key) in terms(kind, "keys")


def key_has(key: str, kind: str) -> bool:
    """Whether the key is of that kind, or one of its words is."""
    return is_key(key, kind) or not terms(kind, "keys").isdisjoint(key_words(key).split())


def keys_on(path: Path) -> list[str]:
    """The keys on a path. In a list of pairs, the pair's name counts as one."""
    return [step[1] if isinstance(step, tuple) else step for step in path if isinstance(step, str | tuple)]


def telling_keys(path: Path, envelope: Path = ()) -> list[str]:
    """The keys that say what a value is. `envelope` leads to an object that holds nearly all of the record."""
    inner = path[len(envelope) :] if path[: len(envelope)] == envelope else path
    *outer, last = [key for key in keys_on(inner) if key != "#text"] or ["value"]
    outer = [key for key in outer if not is_key(key, "envelopes")]
    return outer if outer and is_key(last, "values") else [*outer, last]


def plain_name(keys: list[str]) -> str:
    """The words of the last two keys, without repeats: `shop.shopUrl` gives `shop url`."""
    return " ".join(dict.fromkeys(word for key in keys[-2:] for word in key_words(key).split()))
