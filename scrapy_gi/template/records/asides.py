"""The parts of a page that are not about its subject: boilerplate, other items, and readers' responses."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise, takewhile
from statistics import fmean
from typing import Literal

from scrapy_gi.documents.urls import resolve
from scrapy_gi.template.records.wording import is_named, says
from scrapy_gi.template.tree import TEXT, Node, likeness

Aside = Literal["boilerplate", "suggestions", "responses", "cards"]

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BOILERPLATE_TAGS = frozenset(["nav", "dialog", "select", "textarea", "fieldset"])
_BOILERPLATE_ROLES = frozenset(
    f'[role="{role}"]' for role in ("navigation", "banner", "contentinfo", "dialog", "search", "menu", "tablist")
)
_LONGEST_HEADING = 60
#: A block named for reviews that has less text than this is the subject's own rating.
_LONGEST_SUMMARY = 150
_LARGEST_CARD = 250  # in nodes
_CARDS_READ = 8
_LONGEST_TEASER = 300
_ARROWS = ">»›→"
_DIGITS = re.compile(r"\d+")
_LEAST_COMMENT = 30
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LONGEST_STRIP = 2000
#: The least share of the text that is in links.
_LINKS_IN_A_MENU, _LINKS_IN_A_STRIP = 0.65, 0.3
DOCUMENT_FILES = (".pdf", ".doc", ".docx", ".xls", ".xlsx", ".csv", ".zip", ".epub")
_FILES = (".jpg", ".jpeg", ".png", ".webp", ".gif", *DOCUMENT_FILES)


def asides_of(body: Node, frame: set[Node], url: str) -> dict[Node, Aside]:
    """The outermost nodes of each such part. Nothing in the `frame` around the subject's heading is one."""
    found: dict[Node, Aside] = {}
    pending, shape = [body], frame and _address_shape(url)
    for parent in pending:
        children = [child for child in parent.children if child.weight]
        if len(children) > 1:
            found.update((card, "cards") for card in _cards(children) if card not in frame)
            found.update(_sections(children, frame))
        for child in children:
            if child.tag == TEXT or child in found:
                continue
            if child not in frame and (aside := _by_markup(child) or _by_opening(child)):
                found[child] = aside
            elif shape and child not in frame and child.size < parent.size and _is_teaser(child, url):
                found[child] = "cards"
            else:
                pending.append(child)
    return found


def _is_teaser(node: Node, url: str) -> bool:
    """Whether it opens with the title or the offer of another page like this one."""
    first = node.first_text().element if node.size <= _LONGEST_TEASER else None
    if first is None or (link := first.closest("a[href]")) is None:
        return False
    # A section about the subject may be headed by such a link too, but it has labels.
    if not is_like_page(link.attr("href") or "", url) or any(text.ends_with_colon for text in node.texts(100)):
        return False
    return bool(first.closest("h2, h3, h4, h5") or any(map(is_price, node.texts(20))))


def is_like_page(href: str, url: str) -> bool:
    """Whether the link leads to another page whose address is built like this one's."""
    address, shape = (resolve(url, href) or url).partition("#")[0], _address_shape(url)
    # Unless a script takes it, a query only chooses a variant of the same item.
    is_own = address.partition("?")[0] == url.partition("?")[0] if shape and shape[1] else address == url
    return shape is not None and not is_own and _address_shape(address) == shape


def _address_shape(url: str) -> tuple[str, int] | None:
    """What the addresses of like pages share: a script that takes a query, or else their first folder and depth."""
    path, has_query, _ = _DIGITS.sub("0", url.partition("#")[0]).partition("?")
    steps = path.rstrip("/").split("/")[2:]
    if has_query and len(steps) > 1 and "." in steps[-1]:
        return path, 0
    return ("/".join(steps[:2]), len(steps)) if len(steps) > 2 else None  # Pages in the root may be of any kind.


def _by_markup(node: Node) -> Aside | None:
    if node.tag in _BOILERPLATE_TAGS or not _BOILERPLATE_ROLES.isdisjoint(node.marks):
        return "boilerplate"
    if node.tag in ("header", "footer"):
        # An article's own header and footer hold its author and its date.
        return None if node.element.closest("article, main") else "boilerplate"
    if is_trail(node):
        return "boilerplate"
    if not node.marks:
        return None
    if is_named(node, "aside marks") and 2 * node.size < node.page.size:
        return "boilerplate"
    if is_named(node, "menu marks") and linked_size(node) >= _LINKS_IN_A_MENU * node.size:
        return "boilerplate"
    if is_named(node, "suggestion marks") and _offers_other_pages(node):
        return "suggestions"
    return "responses" if is_named(node, "response marks") and _holds_responses(node) else None


def is_trail(node: Node) -> bool:
    """Whether it is a breadcrumb trail, by its name or by the arrows between its links."""
    if node.size > _LONGEST_TEASER or len(node.children) < 3:
        return is_named(node, "trail marks") and 2 * node.size < node.page.size
    steps = node.children[node.children[0].ends_with_colon :][:3]  # It may open with "You are here:".
    tags = ["arrow" if child.tag == TEXT and child.text[0] in _ARROWS else child.tag for child in steps]
    return tags == ["a", "arrow", "a"] or is_named(node, "trail marks")


def _holds_responses(node: Node) -> bool:
    """Whether it has words and a date, or several entries. The subject's own rating and blurb go by that name too."""
    texts = node.texts(_LARGEST_CARD)
    worded = Counter(
        (text.parent.tag, text.parent.marks) for text in texts if text.parent and text.size > _LEAST_COMMENT
    )
    return node.size > _LONGEST_SUMMARY and (any(map(is_date, texts)) or max(worded.values(), default=0) > 2)


def _offers_other_pages(node: Node) -> bool:
    """A long text with a few links in it doesn't, whatever it is called."""
    links = [node.element] if node.tag == "a" else node.element.select("a[href]")
    is_text = node.size > _LONGEST_STRIP and linked_size(node) < _LINKS_IN_A_STRIP * node.size
    return not is_text and any(leads_to_a_page(link.attr("href") or "") for link in links)


def linked_size(node: Node) -> int:
    """How much of the node's text is in links and buttons."""
    stack, size = [node], 0
    while stack:
        if (inner := stack.pop()).tag in ("a", "button"):
            size += inner.size
        else:
            stack += inner.children
    return size


def _by_opening(node: Node) -> Aside | None:
    """A box whose title is no heading element is known by its first words."""
    if node.size <= _LONGEST_HEADING or len(node.children) < 2:
        return None
    first = next(child for child in node.children if child.size)
    is_title = first.tag != TEXT and first.size <= _LONGEST_HEADING and first.extent < 6
    is_title = is_title and first.tag not in HEADINGS and not first.first_text().element.closest("a, li, button")
    is_announced = is_title and says(first.text, "suggestions") and not first.ends_with_colon
    # A price box may open with the badge "Bestseller", but it has buttons in place of links to other pages.
    is_box = is_announced and (_offers_other_pages(node) or node.size - linked_size(node) > _LONGEST_SUMMARY)
    return "suggestions" if is_box else None


def _sections(children: list[Node], frame: set[Node]) -> Iterator[tuple[Node, Aside]]:
    """Each heading that announces an aside, with its siblings up to the next heading of its rank."""
    for at, child in enumerate(children):
        heading = _opening_heading(child) if child not in frame and child.size <= 2 * _LONGEST_HEADING else None
        if heading and (aside := announced_by(heading)):
            is_open = child.size < heading.size + _LEAST_COMMENT  # Otherwise the child holds the whole section.
            rest = takewhile(partial(_is_under, heading.tag, frame), children[at + 1 :] if is_open else ())
            section = [child, *rest]
            # One text under "Review" is the publisher's. A reader's has a name or a date too.
            if aside != "responses" or sum(len(node.texts(50)) for node in section) != 2:
                yield from ((node, aside) for node in section)


def _is_under(rank: str, frame: set[Node], node: Node) -> bool:
    """Whether the node goes on with the section of a heading of this rank, and opens no other."""
    headings = [_opening_heading(node), *(_opening_heading(child) for child in node.children if child.tag == rank)]
    return node not in frame and not any(heading and heading.tag <= rank for heading in headings)


def _opening_heading(node: Node) -> Node | None:
    """A heading that is a link is the title of an item, and one of several links is a row of tabs."""
    for _ in range(4):
        if node.tag in HEADINGS:
            is_link = node.first_text().element.closest('a[href]:not([href^="#"])')
            return None if is_link or len(node.element.select("a[href]")) > 2 else node
        node = next((child for child in node.children if child.size), node)
    return None


def announced_by(heading: Node) -> Aside | None:
    if heading.size > _LONGEST_HEADING:
        return None
    if says(heading.text, "suggestions"):
        return "suggestions"
    return "responses" if says(heading.text, "responses") and not says(heading.text, "editorial") else None


def _cards(children: list[Node]) -> Iterator[Node]:
    """Like siblings that are each a record of their own: they show another page, or are dated entries."""
    by_tag: dict[str, list[Node]] = defaultdict(list)
    for child in children:
        if child.size and 2 < child.extent <= _LARGEST_CARD and child.tag not in ("p", "span"):
            by_tag[child.tag].append(child)
    for group in by_tag.values():
        read = group[:_CARDS_READ]
        if len(read) < 2 or fmean(likeness(a.features, b.features) for a, b in pairwise(read)) < 0.75:
            continue
        targets = {_card_link(node, needs_picture=len(read) == 2) for node in read} - {""}
        if len(targets) >= max(2, 0.75 * len(read)) or (len(read) > 2 and all(map(_is_entry, read))):
            yield from [] if _is_fact_sheet(group[0]) else group


def _is_fact_sheet(node: Node) -> bool:
    """Whether it has several labelled facts, and no link before them that would be another item's title."""
    before = takewhile(lambda inner: not (inner.tag == TEXT and inner.ends_with_colon), islice(node.walk(), 100))
    return sum(text.ends_with_colon for text in node.texts(100)) > 1 and all(inner.tag != "a" for inner in before)


def _is_entry(node: Node) -> bool:
    """Whether it has a date, a name or a title, and some words, as a review or a comment does."""
    texts = node.texts(100)
    return len(texts) > 2 and any(map(is_date, texts)) and any(text.size > _LEAST_COMMENT for text in texts)


def is_date(text: Node) -> bool:
    return text.size <= _LONGEST_HEADING and bool(_YEAR.search(text.text) or text.element.closest("time"))


def is_price(node: Node) -> bool:
    if node.size > 30:
        return False
    has_symbol = any(unicodedata.category(character) == "Sc" for character in node.text)
    return has_symbol or bool(_DIGITS.search(node.text) and node.element.closest("[class*=price i], [itemprop=price]"))


def _card_link(node: Node, *, needs_picture: bool) -> str:
    """Where the node leads if it is a card, and otherwise ""."""
    first = node.first_text()
    if first.ends_with_colon or first.element.closest("dt, th"):
        return ""  # It is a labelled fact.
    below = list(islice(node.walk(), 100))
    links = (inner.element.attr("href") or "" for inner in below if inner.tag == "a")
    link = next(filter(leads_to_a_page, links), "")
    if any(inner.tag == "img" for inner in below):
        return link
    texts = node.texts(100)
    has_linked_title = first.element.closest("a") or any(
        text.element.closest(":is(h2, h3, h4, h5) a, a :is(h2, h3, h4, h5)") for text in texts[:4]
    )
    return link if has_linked_title and len(texts) > 1 and (not needs_picture or any(map(is_price, texts))) else ""


def leads_to_a_page(href: str) -> bool:
    is_file = href.partition("?")[0].lower().endswith(_FILES)
    return bool(href) and not is_file and not href.startswith(("#", "javascript:", "mailto:", "tel:"))
