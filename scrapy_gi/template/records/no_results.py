"""Whether a page says that it has no results, just before a list that it shows in their place."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache, lru_cache
from itertools import islice

from turbohtml import Element, Text

from scrapy_gi.documents.text import HIDING_STYLE, UNSEEN
from scrapy_gi.wordlists import is_unspaced, mentions, table, terms

#: How far before the list a notice is looked for, in nodes and in characters.
_MOST_NODES = 150
_MOST_CHARACTERS = 400
#: An offer belongs to the notice if it comes within this many characters.
_OFFER_REACH = 200
#: The site's search box has a notice of its own, for when it has nothing to suggest.
_NOT_ABOUT_THE_PAGE = "nav, dialog, body > header, [role=banner], [role=search]"
_HIDDEN = "[hidden], [aria-hidden=true], .hidden, .hide, .d-none, .is-hidden, .invisible"


class Notice(IntEnum):
    """Many full pages carry a notice that their style sheet hides, so a notice alone proves little."""

    NONE = 0
    PLAIN = 1
    #: The notice goes on to introduce the list: "No results. You may like:".
    WITH_OFFER = 2


def notice_before(record: Element) -> Notice:
    """What the text before a list's first record says."""
    nodes = list(_texts_before(record))
    # This runs for every page of a crawl, so visibility is checked only once the words have been found.
    return _notice_in(_joined(nodes)) and _notice_in(_joined(filter(_is_shown, nodes)))


def notices_in(element: Element) -> Iterator[str]:
    """The short texts in the element that are notices."""
    texts = (node for node in element.descendants if type(node) is Text and len(node.data) < _MOST_CHARACTERS)
    return (words for node in texts if _denies_stock(words := _joined([node])) and _is_shown(node))


def _denies_stock(text: str) -> bool:
    """Whether the text is a usual notice, or one in the site's own words."""
    if _notice_in(text):
        return True
    languages = (key.removeprefix("none ") for key in table("no_results") if key.startswith("none "))
    return bool(_denials().search(text)) and any(
        mentions(text, f"none {each}", "no_results") and mentions(text, f"stock {each}", "no_results")
        for each in languages
    )


@cache
def _denials() -> re.Pattern[str]:
    denials = (word for key, listed in table("no_results").items() if key.startswith("none ") for word in listed)
    return re.compile(rf"\b(?:{'|'.join(denials)})\b", re.IGNORECASE)


def has_notice(element: Element) -> bool:
    return any(notices_in(element))


def _texts_before(record: Element) -> Iterator[Text]:
    """The nearest comes first."""
    room = _MOST_CHARACTERS
    for node in islice(record.preceding, _MOST_NODES):
        if type(node) is Text and (words := node.data.strip()) and getattr(node.parent, "tag", "") not in UNSEEN:
            room -= len(words)
            if room < 0:
                return
            yield node


def _joined(nodes: Iterable[Text]) -> str:
    return " ".join(" ".join(reversed([node.data for node in nodes])).split())


def _is_shown(node: Text) -> bool:
    above = [each for each in node.ancestors if type(each) is Element]
    is_styled_away = any(each.tag in UNSEEN or HIDING_STYLE.search(each.attr("style") or "") for each in above)
    return not is_styled_away and above[0].closest(f"{_HIDDEN}, {_NOT_ABOUT_THE_PAGE}") is None


@lru_cache(maxsize=256)
def _notice_in(text: str) -> Notice:
    text = text.lower().replace("’", "'")
    if not (found := _phrases("notice").search(text)):
        return Notice.NONE
    offer = _phrases("offer").search(text, found.end(), found.end() + _OFFER_REACH)
    return Notice.WITH_OFFER if offer else Notice.PLAIN


@cache
def _phrases(key: str) -> re.Pattern[str]:
    def pattern(phrase: str) -> str:
        # A phrase starts a word, so that "10 results" and "piano items" are no notices. The look back follows the
        # first character, as the search is only fast when each phrase begins with a plain one.
        starts_word = "" if is_unspaced(phrase) or phrase.startswith("n't") else r"(?<![\w,.-].)"
        return re.escape(phrase[0]) + starts_word + re.escape(phrase[1:])

    return re.compile("|".join(map(pattern, sorted(terms(key, "no_results")))))
