"""What a page is about: its heading, and the content that belongs with it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from urllib.parse import urljoin

from turbohtml import Element

from scrapy_gi.extraction.stated_values import linked_data
from scrapy_gi.template.records.asides import Aside, asides_of, leads_to_a_page
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.template.weighing import weighed

#: An element is the subject's heading by the highest sum of these weights times its evidence.
WEIGHTS = {
    "rank": 2.0,  # 1 for <h1>, and less for each level below
    "stated": 3.0,  # how much it repeats of a title that the page states, or that a list gave it
    "named": 0.7,  # microdata or a class calls it a title
    "same on every page": -4.0,  # then it is the site's name or a section's
    "leads elsewhere": -2.5,  # a logo leads to the home page, and a teaser to its own
    "in boilerplate": -2.5,  # a breadcrumb trail ends in the title too
    "hidden": -1.5,
}
#: The key in a request's meta for the title of the record that the page is fetched for.
LISTED_TITLE = "gi_listed_title"
_LEAST_SCORE = 1.0
_RANKS = {"h1": 1.0, "h2": 0.5, "h3": 0.25}
_LONGEST_TITLE = 300
_MOST_CANDIDATES = 60


@dataclass(eq=False)
class Subject:
    body: Node
    url: str
    #: The title of the list's record that led to the page, if one did.
    listed_title: str = ""
    heading: Node | None = None

    @cached_property
    def root(self) -> Element:
        return self.body.element.closest("html") or self.body.element

    @cached_property
    def stated(self) -> dict[str, str]:
        """What JSON-LD says of the subject, by dotted path."""
        return linked_data(self.root)

    @property
    def stated_name(self) -> str:
        return next(filter(None, map(self.stated.get, ("headline", "name", "title"))), "")

    @cached_property
    def summary(self) -> str:
        """The description that the page gives to search engines."""
        return self.stated.get("description") or self.meta("og:description") or self.meta("description")

    @cached_property
    def frame(self) -> set[Node]:
        """The heading and the elements around it."""
        return {self.heading, *self.heading.ancestors()} if self.heading else set()

    @cached_property
    def asides(self) -> dict[Node, Aside]:
        return asides_of(self.body, self.frame, self.url)

    @cached_property
    def texts(self) -> list[Node]:
        """The visible texts outside the asides, in the order of the page."""
        return [node for node in self.walk() if node.tag == TEXT and node.weight and not node.hidden]

    @cached_property
    def start(self) -> int:
        """Where the heading stands among the texts."""
        first = self.heading.first_text() if self.heading else None
        return self.texts.index(first) if first in self.texts else 0

    def aside_around(self, node: Node) -> Aside | None:
        return next(filter(None, map(self.asides.get, (node, *node.ancestors()))), None)

    def walk(self, top: Node | None = None) -> Iterator[Node]:
        """The nodes outside the asides."""
        stack, asides = [top or self.body], self.asides
        while stack:
            if (node := stack.pop()) not in asides:
                yield node
                stack += node.children[::-1]

    def meta(self, name: str) -> str:
        """The content of the meta tag with this name or Open Graph property."""
        return self._meta_tags.get(name, "")

    @cached_property
    def _meta_tags(self) -> dict[str, str]:
        tags = [tag.attr for tag in reversed(self.root.select("meta[content]"))]
        return {name: of("content") or "" for of in tags for name in (of("property") or "", (of("name") or "").lower())}

    def is_own_link(self, href: str) -> bool:
        try:
            return urljoin(self.url, href).partition("#")[0].rstrip("/") == self.url.partition("#")[0].rstrip("/")
        except ValueError:
            return False


def subjects_of(bodies: Sequence[Node], urls: Sequence[str], listed_titles: Sequence[str] = ()) -> list[Subject]:
    """The subject of each sample page. Pages of one template get their headings from the same place."""
    subjects = [Subject(*each) for each in zip(bodies, urls, listed_titles or repeat(""), strict=False)]
    found = [_possible_headings(subject) for subject in subjects]
    pages_with = Counter(text for nodes in found for text in {node.text for node in nodes})
    is_varied = len({subject.url for subject in subjects}) > 1
    scores: dict[Node, float] = {}
    by_place: dict[tuple[str, ...], dict[Node, float]] = defaultdict(dict)
    for subject, nodes in zip(subjects, found, strict=True):
        for node, stated in nodes.items():
            evidence = _evidence(node, subject) | {"stated": stated}
            evidence["same on every page"] = is_varied and pages_with[node.text] == len(subjects)
            scores[node] = weighed(evidence, WEIGHTS)
            best = by_place[_place(node)]
            best[node.page] = max(scores[node], best.get(node.page, 0.0))
    for subject, nodes in zip(subjects, found, strict=True):
        likely = (node for node in nodes if scores[node] >= _LEAST_SCORE)
        subject.heading = max(likely, key=lambda n: scores[n] + sum(by_place[_place(n)].values()), default=None)
    return subjects


def _place(node: Node) -> tuple[str, ...]:
    return node.tag, *node.marks[:1]


def _possible_headings(subject: Subject) -> dict[Node, float]:
    """Each with how much of a stated title it repeats."""
    tag = subject.root.select_one("title")
    stated = [
        tag.text if tag else "",
        subject.meta("og:title"),
        subject.listed_title.rstrip(".… "),
        *map(subject.stated.get, ("name", "headline", "title")),
    ]
    titles = [" ".join(title[:_LONGEST_TITLE].lower().split()) for title in stated if title]
    everything = "\n".join(titles)
    found: dict[Node, float] = {}
    stack = [subject.body]
    while stack and len(found) < _MOST_CANDIDATES:
        node = stack.pop()
        if node.tag in _RANKS and 0 < node.size <= _LONGEST_TITLE:
            found[node] = _share_of(node.text, titles)
        elif node.tag != TEXT:
            stack += [child for child in reversed(node.children) if child.size]
        elif node.size > 2 and node.text.lower() in everything:
            share = _share_of(node.text, titles)
            if share > 0.5 and node.parent and node.parent is not subject.body:
                found[node.parent] = share
    return found


def _share_of(text: str, titles: list[str]) -> float:
    """A title often adds the site's name, so a text that makes up half of it counts in full."""
    words = text.lower().split()
    shares = [0.0]
    for title in titles:
        shared = sum(len(word) + 1 for word in words if word in title)
        opens = title.startswith(words[0]) if words else False
        shares.append(min(1.0, shared / (len(text) + 1)) ** 2 * min(1.0, 0.3 * opens + 2 * shared / (len(title) + 1)))
    return max(shares)


def _evidence(node: Node, subject: Subject) -> dict[str, float]:
    link = node.first_text().element.closest("a[href]")
    href = (link and link.attr("href")) or ""
    near = (node, *list(node.ancestors())[:4])
    return {
        "rank": _RANKS.get(node.tag, 0.0),
        "named": any(word in mark.lower() for mark in node.marks for word in ("title", "name", "headline")),
        "leads elsewhere": leads_to_a_page(href) and not subject.is_own_link(href) and _covers(link, node),
        "in boilerplate": bool(node.element.closest("nav, footer, aside, button, dialog"))
        or (node.tag != "h1" and any(is_named(each, "marks") for each in near)),
        "hidden": node.hidden,
    }


def _covers(link: Element | None, node: Node) -> bool:
    return link is not None and 2 * len(link.text.strip()) > node.size
