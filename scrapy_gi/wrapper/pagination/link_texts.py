"""What a link or button says."""

import re
from enum import Enum, auto
from functools import lru_cache

from turbohtml import Element

from scrapy_gi.wordlists import table

WORDS = {name: frozenset(listed) for name, listed in table("pagers").items()}
_PAGER_WORDS = WORDS["next"] | WORDS["onward"] | WORDS["page"] | {"right"}
_HARMLESS = _PAGER_WORDS | WORDS["results"] | WORDS["load"] | WORDS["filler"]

_LONGEST_LABEL = 48
#: A control's text is cut off here, white space included, since a whole card may be one link.
LONGEST_TEXT = 300
# All but digits, punctuation, symbols and icon fonts: `\w` would cut Indic and Thai words at their vowel signs.
_WORD = re.compile(r"[^\0-@\[-`{-¿˂˃\u2000-\u303f\ue000-\uff20]+")
_NUMBERS = re.compile(r"[^\w<>«»]*(?:([^\W\d]+)\W*)?(\d{1,7})(?:\s*[-–]\s*(\d{1,7}))?\s*(\w+)?[^\w<>«»]*")


class Says(Enum):
    NEXT = auto()  # "Next", "Next 20 results"
    ONWARD = auto()  # "More", "Older posts", "Next" with a word we don't know
    ARROW = auto()
    DOUBLE_ARROW = auto()
    ELSEWHERE = auto()  # "Previous", "Last", "Next month"
    SOMETHING = auto()  # any other words
    NOTHING = auto()


def _words_of(label: str) -> list[str]:
    return _WORD.findall(label.lower())


@lru_cache(maxsize=8192)  # A site's menus repeat on every page.
def may_turn_page(label: str) -> bool:
    """A quick first test, run on every link: whether the label has no words, or one that pagers use."""
    if len(label) > _LONGEST_LABEL and len(" ".join(label.split())) > _LONGEST_LABEL:
        return False
    words = _words_of(label)
    return not words or not _PAGER_WORDS.isdisjoint(words)


@lru_cache(maxsize=4096)
def meaning(label: str) -> Says:
    words = set(_words_of(label))
    if words & WORDS["other"] or words & WORDS["backward"]:
        return Says.ELSEWHERE
    if words & WORDS["next"]:
        return Says.NEXT if words <= _HARMLESS else Says.ONWARD
    if "right" in words and words <= _HARMLESS:  # This is an icon's name, such as chevron_right.
        return Says.ARROW
    if words:
        return Says.ONWARD if words & WORDS["onward"] and len(words - _HARMLESS) <= 2 else Says.SOMETHING
    if not WORDS["back_arrows"].isdisjoint(label):
        return Says.ELSEWHERE
    steps = sum((sign in WORDS["arrows"]) + 2 * (sign in WORDS["double_arrows"]) for sign in label)
    return (Says.NOTHING, Says.ARROW, Says.DOUBLE_ARROW)[min(steps, 2)]


def loads_more(label: str) -> bool:
    """Whether it says "Load more" or "Show more results", and not "Show more filters"."""
    words = set(_words_of(label))
    return words <= _HARMLESS and bool(words & WORDS["onward"]) and bool(words & (WORDS["load"] | WORDS["results"]))


@lru_cache(maxsize=4096)
def page_numbers(label: str) -> tuple[int, int] | None:
    """The first and last number that a label such as `3`, `[3]`, `Page 3` or `21-30` stands for."""
    match = _NUMBERS.fullmatch(label) if len(label) <= _LONGEST_LABEL else None
    if not match or any(word and word.lower() not in WORDS["page"] for word in match.group(1, 4)):
        return None
    return int(match[2]), int(match[3] or match[2])


def label_of(control: Element) -> str:
    """The first of its labels that is cheap to get. Most controls are ruled out by this alone."""
    return control.text.strip()[:LONGEST_TEXT] or control.attr("aria-label") or ""


def labels_of(control: Element) -> list[str]:
    """Its text, and what it offers to those who can't see it."""
    picture = control.select_one("[alt], [aria-label], [title]")
    labels = [control.text, control.attr("value") if control.tag == "input" else None]
    for element in (control, picture) if picture else (control,):
        labels += element.attr("aria-label"), element.attr("title"), element.attr("alt")
    return [" ".join(label.split())[: 2 * _LONGEST_LABEL] for label in labels if label and not label.isspace()]
