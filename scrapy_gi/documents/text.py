"""An element's text as a reader sees it, on one line."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from turbohtml import Element, Node, Text

#: Elements whose content is not the page's text.
UNSEEN = frozenset("noscript script style template svg select textarea iframe object canvas audio video head".split())
#: Elements that stay within a line. Any other element separates the words around it.
INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp small span "
    "strike strong sub sup time tt u var wbr".split()
)
INVISIBLE = frozenset(["link", "script", "style", "template"])
LINKED_DATA = "application/ld+json"
EMPHASIS = frozenset(["b", "em", "i", "mark", "strong", "u", "wbr"])
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"(?:[^\w%€$£¥]|[\d_])+")
_NUMBER = re.compile(r"\d+")
LONGEST_PHRASE = 50
_ELLIPSES = ("...", "…")
_DIGITS = frozenset("0123456789")
_LABEL = re.compile(r"([^:：]{0,39}[^\d:：])[:：](?!//)")


def text(element: Element) -> str:
    """The text, completed from a `title` if the page has shortened it."""
    value = one_line(element.text if len(element) == 1 and type(element[0]) is Text else spaced(element.children))
    return _completed(value, element) if value and value[-1] in ".…" and value.endswith(_ELLIPSES) else value


def one_line(value: str) -> str:
    value = value.strip()
    return value if value.isprintable() and "  " not in value else " ".join(value.split())


def _completed(value: str, element: Element) -> str:
    titled = element if element.attr("title") else element.select_one("[title]") or element.closest("[title]")
    title = one_line((titled and titled.attr("title")) or "")
    return title if (start := value.rstrip(".… ")) and title.startswith(start) else value


def spaced(nodes: Iterable[Node], through: Collection[str] | None = None, gap: str | None = " ") -> str:
    """The text of some siblings, with its white space as it is.

    With `through`, only elements with those tags are read. Any other element, and any label, is replaced by `gap`, or
    ends the text if `gap` is None.
    """
    joined = last = ""
    for node in nodes:
        if type(node) is Text:
            piece = node.data
        elif type(node) is not Element:
            continue
        elif through is not None and ((tag := node.tag) not in through or node.text.rstrip().endswith((":", "："))):
            if tag in INVISIBLE and is_invisible(node):
                continue
            if gap is None:
                break
            joined += gap
            continue
        elif (tag := node.tag) in UNSEEN:
            continue
        else:
            # The parser nests at most 512 deep, so this recursion stays within Python's limit.
            piece = node.text if len(node) == 1 and type(node[0]) is Text else spaced(node.children)
            if piece and piece == last and _is_echo(node):
                continue
            last = piece
            if tag not in INLINE:
                piece = f" {piece} "
        # 26<sup>99</sup> is not 2699.
        joined += " " + piece if "0" <= piece < ":" and joined[-1:] in _DIGITS else piece
    return joined


def _is_echo(element: Element) -> bool:
    """Whether it repeats the element before it, one of the two being there for search engines or screen readers."""
    before = element.previous_sibling
    if type(before) is Text and before.data.isspace():
        before = before.previous_sibling
    return type(before) is Element and _is_hidden(before) != _is_hidden(element) and before.text == element.text


def _is_hidden(element: Element) -> bool:
    return bool(element.matches('[hidden], [aria-hidden="true"]') or HIDING_STYLE.search(element.attr("style") or ""))


def is_invisible(element: Element) -> bool:
    """Whether the element takes no place among its siblings."""
    tag = element.tag
    return tag in INVISIBLE and (tag != "script" or element.attr("type") != LINKED_DATA)


def runs(element: Element, through: Collection[str]) -> list[str]:
    """An element's own text, split at each child whose tag is not in `through`."""
    stretches = spaced(element.children, through, "\0").split("\0")  # The parser leaves no NUL in a text.
    return [one_line(run) for run in stretches if run and not run.isspace()]


@lru_cache(maxsize=4096)  # A list has the same labels and units in every record.
def wording(value: str) -> str:
    """What stays of a label or unit when numbers, punctuation and a plural s are taken away."""
    return (value if value.isalpha() else _NOT_LETTERS.sub("", value)).lower().removesuffix("s")


def shape_of(value: str) -> str:
    """The coarse kind of a text."""
    if len(value) > LONGEST_PHRASE:
        return "prose"
    if _NUMBER.search(value):
        return "number" if len(wording(value)) <= 4 else "mixed"
    return "words" if wording(value) else "sign" if value else "none"


def label_of(value: str) -> str:
    """The wording of `Rooms` in `Rooms: 3`, and "" for a text that has no label."""
    found = _LABEL.match(value)
    return wording(found[1]) if found else ""


def _label_key(element: Element) -> str:
    for string in element.stripped_strings:
        if key := _wording_of_label(string[:200].partition(":")[0]):
            return key
    return ""


def _wording_of_label(label: str) -> str:
    return wording(label.partition("：")[0])


def _numbered_key(element: Element) -> str:
    """A label with its digits, which tell ISBN-10 from ISBN-13."""
    return "".join(filter(str.isalnum, element.text[:200].partition(":")[0].partition("：")[0])).lower()


def _caption_key(element: Element) -> str:
    return next(filter(None, map(wording, reversed(list(element.stripped_strings)))), "")


def _unit_key(element: Element) -> str:
    """The words after the last number, so that `from 80 m²` is keyed as `80 m²` is."""
    value = element.text
    return _wording_of_label(_NUMBER.split(value)[-1][:200]) or wording(value)


def _icon_key(element: Element) -> str:
    icon = element.select_one("svg, img, i, span:empty")
    return "" if icon is None else f"{zlib.crc32(icon.html.encode(errors='replace')):08x}"


#: How a fact can say what it is, by a label, unit, caption or icon: `Rooms: 3`, `3 rooms`, `80 m² <i>plot</i>`.
KEYS: dict[str, Callable[[Element], str]] = {
    "label": _label_key,
    "numbered": _numbered_key,
    "unit": _unit_key,
    "caption": _caption_key,
    "icon": _icon_key,
}
