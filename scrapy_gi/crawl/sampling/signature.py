"""A page's structure in brief, and whether two pages come from one template.

A site's pages share their menus, so shared structure proves little, and their text is compared too. The same text in
the same place is the site's boilerplate. Different text in the same place is a sign of one template, and a place that
only one of the pages has counts against that. A place is a hash of the tags and classes above a text.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text

from scrapy_gi.documents.text import UNSEEN

#: Two pages are alike if each has at least this share of its own text in places that the other has too.
_ALIKE = 0.6
#: Under like addresses, one of the two may have a large block more: reviews, a cookie notice, an introduction.
_ALIKE_NEIGHBOURS = 0.15
#: Classes count only near the text. Further up they tend to name the page: `category-shoes`.
_CLASSED_LEVELS = 3
_VARIES = 0
_DIGITS = re.compile(r"\d+")


class Mark(NamedTuple):
    """The text that a page has in one place."""

    digest: int
    times: int
    characters: int


Signature = dict[int, Mark]
#: A hash of the tags down to an element, and the nearest classes.
_Path = tuple[int, tuple[str, ...]]


def signature_of(document: Document, without: Container[Element] = ()) -> Signature:
    texts: dict[_Path, list[str]] = defaultdict(list)
    # A page's elements have few distinct paths, so each step from one to the next is worked out once.
    steps: dict[tuple[_Path, str, str | None], _Path] = {}
    stack: list[tuple[Element | Document, _Path]] = [(document, (0, ()))]
    while stack:
        parent, path = stack.pop()
        for node in parent:
            if type(node) is Text:
                if words := node.data.strip():
                    texts[path].append(words)
            elif type(node) is Element and (tag := node.tag) not in UNSEEN and node not in without:
                if (below := steps.get(step := (path, tag, node.attr("class")))) is None:
                    below = steps[step] = _hash(tag, path[0]), (*path[1][1 - _CLASSED_LEVELS :], _class_of(node))
                if tag == "img":
                    texts[below].append((node.attr("src") or "")[-16:])
                else:
                    stack.append((node, below))
    return {
        _hash(" ".join(classes), tags): Mark(_hash("\n".join(found)), len(found), sum(map(len, found)))
        for (tags, classes), found in texts.items()
    }


def place_of(container: Node | None) -> int:
    """Where in its page a list stands. A detail page's related items may be cards too, but they stand elsewhere."""
    path = [] if container is None else [container, *container.ancestors]
    ancestors = [each for each in path if type(each) is Element]
    return _hash(" ".join([*(each.tag for each in ancestors), *map(_class_of, ancestors[:2])]))


def _class_of(element: Element) -> str:
    """The first class, which usually says what an element is. Later ones tend to give its state or its looks."""
    classes = element.attr("class")
    if not classes or element.tag in ("html", "body"):
        return ""
    return _DIGITS.sub("", classes.lstrip().partition(" ")[0])


def _hash(text: str, seed: int = 0) -> int:
    return zlib.crc32(text.encode(errors="replace"), seed)


def _differences(page: Signature, other: Signature) -> Iterator[tuple[Mark, bool]]:
    """The page's text that the other page lacks, and for each whether the other has its place."""
    for place, mark in page.items():
        if place not in other or other[place].digest != mark.digest:
            yield mark, place in other


def _shared_share(page: Signature, other: Signature) -> float:
    # The square root keeps one long paragraph from outweighing a page's many short values.
    weights = [(sqrt(mark.characters), shared) for mark, shared in _differences(page, other)]
    total = sum(weight for weight, _ in weights)
    return sum(weight for weight, shared in weights if shared) / total if total else 1.0


def are_alike(one: Signature, other: Signature, *, neighbours: bool = False) -> bool:
    """`neighbours` says that their addresses are alike too."""
    less, more = sorted([_shared_share(one, other), _shared_share(other, one)])
    return more >= _ALIKE and less >= (_ALIKE_NEIGHBOURS if neighbours else _ALIKE)


def are_twins(one: Signature, other: Signature) -> bool:
    """Whether two pages differ by no more than a heading and a pager's numbers."""
    marks = [mark for mark, _ in _differences(one, other)]
    return len(marks) <= 4 and all(mark.characters <= 4 * mark.times + 30 * (mark.times == 1) for mark in marks)


def merged(signatures: Sequence[Signature]) -> Signature:
    """What a template's pages have in common: the places that half of them have, and the text that all do."""
    marks: dict[int, list[Mark]] = {}
    for signature in signatures:
        for place, mark in signature.items():
            marks.setdefault(place, []).append(mark)
    return {
        place: found[0] if len({mark.digest for mark in found}) == 1 else found[0]._replace(digest=_VARIES)
        for place, found in marks.items()
        if 2 * len(found) >= len(signatures)
    }


def longest(signatures: Iterable[Signature]) -> Signature:
    """All the places of these signatures, each with the most times that one of them has it."""
    marks = sorted((mark.times, place) for signature in signatures for place, mark in signature.items())
    return {place: Mark(_VARIES, times, 0) for times, place in marks}


def repeated(signature: Signature) -> Signature:
    return {place: mark for place, mark in signature.items() if mark.times > 1}


def repeated_characters(signature: Signature) -> int:
    return sum(mark.characters for mark in repeated(signature).values())


def repeated_share(page: Signature, others: Iterable[Signature], records: int) -> float:
    """How much of the page's own text, which `others` don't have, stands in places that recur with its records."""
    boilerplate = {(place, mark.digest) for other in others for place, mark in other.items()}
    own = [mark for place, mark in page.items() if (place, mark.digest) not in boilerplate]
    total = sum(mark.characters for mark in own)
    return sum(mark.characters for mark in own if 2 * mark.times > records) / total if total else 0.0


def encode(signature: Signature) -> str:
    """The signature as one line of text, so that it takes little room in a wrapper's file."""
    return " ".join(f"{number:x}" for place, mark in signature.items() for number in (place, *mark))


def decode(text: str) -> Signature:
    numbers = [int(word, 16) for word in text.split()]
    return {numbers[at]: Mark(*numbers[at + 1 : at + 4]) for at in range(0, len(numbers) - 3, 4)}
