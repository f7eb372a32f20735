"""The boxes of news, adverts and baskets beside a subject. They vary between pages, so would pass for its facts."""

from collections.abc import Iterator
from itertools import takewhile

from scrapy_gi.template.detail.fact import Fact, sized
from scrapy_gi.template.records.asides import HEADINGS, leads_to_a_page
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import is_named, says
from scrapy_gi.template.tree import Node

_TITLE_TAGS = (*HEADINGS, "b", "strong")
_LONGEST_TITLE = 30
_LARGEST_BOX = 1500


def side_boxes(subject: Subject) -> Iterator[Node]:
    """Each title that announces such a box, and its siblings up to the next title, if those link to other pages."""
    for title in subject.walk():
        is_title = title.tag in _TITLE_TAGS and 0 < title.size <= _LONGEST_TITLE and title not in subject.frame
        if is_title and says(title.text, "side boxes") and not title.element.closest("a"):
            while title.parent and title.parent not in subject.frame and len(sized(title.parent)) == 1:
                title = title.parent
            if (box := _box(title, subject)) and sum(node.size for node in box) <= _LARGEST_BOX:
                yield from (title, *box)


def is_in_side_column(fact: Fact) -> bool:
    """Whether its markup puts it beside the content or under it. A shop's price may be there all the same."""
    around = takewhile(lambda node: 2 * node.size < node.page.size, (fact.node, *fact.node.ancestors()))
    return any(node.tag in ("aside", "footer") or is_named(node, "side marks") for node in around)


def _box(title: Node, subject: Subject) -> list[Node]:
    following = title.parent.children[title.parent.children.index(title) + 1 :] if title.parent else []
    box = list(takewhile(lambda node: node.tag != title.tag and node not in subject.frame, following))
    links = (inner.element.attr("href") or "" for node in box[:4] for inner in node.walk() if inner.tag == "a")
    # An author's "Read more:" stands before one link, and the article goes on after it.
    return box if any(map(leads_to_a_page, links)) and sum(node.tag == "p" for node in box) < 2 else []
