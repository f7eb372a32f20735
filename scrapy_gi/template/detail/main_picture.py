"""Which of a page's pictures is its subject's, and which others make up its gallery."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import accumulate, takewhile
from math import log1p

from scrapy_gi.documents.pictures import image
from scrapy_gi.documents.urls import ANYWHERE
from scrapy_gi.template.detail.fact import Fact
from scrapy_gi.template.records.asides import leads_to_a_page
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import Node
from scrapy_gi.template.weighing import weighed
from scrapy_gi.wordlists import terms, words

#: The picture with the highest sum of these weights times its evidence is the subject's, if the sum is above 0.
WEIGHTS = {
    "prior": 2.6,
    "stated": 3.7,  # Open Graph, JSON-LD or microdata names this file, perhaps in another size
    "another is stated": -1.2,
    "captioned by the title": 1.6,
    "named": 1.7,  # it or an element around it is called a main picture, a gallery or a cover
    "large": 2.0,
    "small": -3.3,
    "thumbnail": -1.0,
    "photograph": 1.7,  # by the type of its file
    "drawing": -2.0,  # SVG and GIF files are mostly icons
    "filed as an icon": -2.0,
    "leads elsewhere": -2.4,
    "hidden": -1.7,
    "on other pages": -5.2,
    "on no other page": 1.3,  # one page alone can't show this
    "distance": -1.5,  # log of the number of facts between it and the heading
}
_LARGE, _SMALL = 150, 60
_LEAST_GALLERY = 2
_NAME_WORD = re.compile(r"[A-Za-z0-9]{3,}")
_SIZE_OR_TYPE = re.compile(r"\d{2,4}(?:x\d{2,4})?|jpe?g|png|webp|gif", re.IGNORECASE)


def source_of(node: Node) -> str:
    return image(node.element, ANYWHERE) or ""


def is_icon(address: str) -> bool:
    """Whether the picture's folders or name say that it is a part of the site's design, or someone's portrait."""
    return not terms("icon files", "boilerplate").isdisjoint(words(address.partition("?")[0].split("/", 3)[-1]))


def shared_pictures(subjects: Sequence[Subject], facts: Sequence[list[Fact]]) -> set[str]:
    """The pictures that most of several pages show, which are the site's own."""
    pages_with = Counter(
        source
        for subject, found in zip(subjects, facts, strict=True)
        for source in {subject.meta("og:image"), *(source_of(fact.node) for fact in found if fact.form == "image")}
    )
    return {source for source, count in pages_with.items() if count > max(1, len(subjects) / 2)}


def with_chosen_pictures(facts: list[Fact], subject: Subject, shared: Container[str]) -> list[Fact]:
    """The facts, with no other pictures than the main one, its gallery and a logo."""
    scores = _scores(facts, subject, shared)
    main = max((fact for fact in scores if scores[fact] > 0), key=scores.__getitem__, default=None)
    chosen = [fact for fact in facts if fact.form != "image" or fact is main]
    if main:
        main.role = "image"
        own = [fact.node for fact in scores if source_of(fact.node) not in shared]
        chosen[chosen.index(main) + 1 : 0] = _gallery(main.node, own)
    logos = (fact for fact in scores if fact is not main and _is_logo(fact.node) and source_of(fact.node) not in shared)
    # One page doesn't show whether a logo is the site's own.
    if shared and (logo := next(logos, None)):
        logo.role = "logo"
        chosen.append(logo)
    return chosen


def _is_logo(node: Node) -> bool:
    """Whether it is called the logo or the portrait of a seller, an employer or an author."""
    is_called = any(is_named(each, "logo marks") for each in (node, *list(node.ancestors())[:2]))
    return is_called or "logo" in (node.element.attr("alt") or "").lower() + source_of(node).lower()


def _scores(facts: list[Fact], subject: Subject, shared: Container[str]) -> dict[Fact, float]:
    # Pictures side by side are equally far from the title, so that the first of a gallery is chosen.
    places = dict(zip(facts, accumulate(int(fact.form != "image") for fact in facts), strict=True))
    title = next((places[fact] for fact in facts if fact.role == "name"), 0)
    stated = [subject.meta("og:image"), *map(subject.stated.get, ("image", "image.url"))]
    names = [_name_words(url) for url in stated if url and url not in shared]
    scores = {}
    for fact in facts:
        if fact.form == "image" and (source := source_of(fact.node)):
            is_stated = any(_is_same_file(_name_words(source), name) for name in names)
            evidence = _evidence(fact.node, source, subject) | {
                "stated": is_stated or fact.node.element.attr("itemprop") == "image",
                "another is stated": bool(names) and not is_stated,
                "on other pages": source in shared,
                "on no other page": bool(shared) and source not in shared,
                "distance": log1p(abs(places[fact] - title)),
            }
            scores[fact] = weighed(evidence, WEIGHTS)
    return scores


def _evidence(node: Node, source: str, subject: Subject) -> dict[str, float]:
    attribute = node.element.attr
    sides = [int(side) for side in map(attribute, ("width", "height")) if side and side.isdecimal() and len(side) < 6]
    link = node.element.closest("a[href]")
    href = (link and link.attr("href")) or ""
    near = (node, *list(node.ancestors())[:4])
    title = subject.heading.text[:20].lower() if subject.heading else None
    file = source.partition("?")[0].lower()
    return {
        "filed as an icon": is_icon(source),
        "photograph": file.endswith((".jpg", ".jpeg", ".webp", ".avif")),
        "captioned by the title": bool(title and title in (attribute("alt") or "").lower()),
        "named": any(is_named(each, "picture marks") for each in near),
        "large": bool(sides) and min(sides) >= _LARGE,
        "small": (bool(sides) and max(sides) < _SMALL) or any(is_named(each, "icon marks") for each in near[:3]),
        "thumbnail": any(is_named(each, "thumbnail marks") for each in near),
        "drawing": file.endswith((".svg", ".gif")),
        "leads elsewhere": leads_to_a_page(href) and not subject.is_own_link(href),
        "hidden": node.hidden,
    }


def _name_words(url: str) -> set[str]:
    """The words of a picture's file name and its folder, less those that give its size or its type."""
    words = _NAME_WORD.findall(" ".join(url.partition("?")[0].split("/")[3:][-2:]))
    return {word for word in words if not _SIZE_OR_TYPE.fullmatch(word)}


def _is_same_file(first: set[str], second: set[str]) -> bool:
    return bool(first and second) and len(first & second) >= 0.7 * min(len(first), len(second))


def _is_in_a_strip(picture: Node) -> bool:
    """Whether it is in a box of thumbnails that has no text, and leads to no other page."""
    link = picture.element.closest("a[href]")
    boxes = takewhile(lambda box: not box.size, picture.ancestors())
    is_named_so = any(is_named(box, "thumbnail marks") for box in boxes)
    return is_named_so and not (link and leads_to_a_page(link.attr("href") or ""))


def _gallery(main: Node, pictures: list[Node]) -> list[Fact]:
    """The like pictures in the smallest box around the main one that holds several. Where it has text, only
    thumbnails count."""
    for box in list(main.ancestors())[:6]:
        if box.size > 100:
            pictures = list(filter(_is_in_a_strip, pictures))
        groups: dict[tuple[object, ...], list[Node]] = {}
        for node in pictures:
            if box in node.ancestors() and node.parent:
                groups.setdefault((node.marks[:1], node.parent.tag, len(list(node.ancestors()))), []).append(node)
        members = max(groups.values(), key=len, default=[])
        if len(set(map(source_of, members))) >= _LEAST_GALLERY:
            around = next(above for above in members[0].ancestors() if above in members[-1].ancestors())
            return [Fact("images", around, members)]
    return []
