"""Pages of one record each. The record is the page, and its slots are what differs between pages."""

from collections import Counter
from itertools import combinations
from math import log
from statistics import median

from turbohtml import Element

from scrapy_gi.template.candidates import Candidate
from scrapy_gi.template.lowering import Template, next_id
from scrapy_gi.template.parts import Part, template_of
from scrapy_gi.template.plan import Plan, Slot, Step
from scrapy_gi.template.reading import linked_data
from scrapy_gi.template.search import Search
from scrapy_gi.template.slots import Found, find_slots
from scrapy_gi.template.tree import TEXT, Node, likeness

#: A list is a strip beside the page's own subject if this share of what varies lies outside it.
_SUBJECT_SHARE = 0.3
#: No strip of related items scores this much.
_SURELY_A_LIST = 11.0
#: A paragraph counts as one fact, so that a category's introduction doesn't make it a detail page.
_MOST_PER_TEXT = 8.0
_SAME_TEMPLATE = 0.6
_FURNITURE = "nav, footer, [role=navigation], [role=contentinfo], [role=dialog]"
_METADATA = {"og:title": "attribute", "og:description": "attribute", "og:image": "image"}


def share_a_template(bodies: list[Node]) -> bool:
    pairs = list(combinations(bodies[:8], 2))
    return bool(pairs) and median(likeness(a.features, b.features) for a, b in pairs) >= _SAME_TEMPLATE


def is_side_list(candidate: Candidate, bodies: list[Node]) -> bool:
    """Whether the pages are about something other than this list, as a product's page is with its related items."""
    if candidate.score >= _SURELY_A_LIST:
        return False
    pages_with = Counter(text for body in bodies for text in {n.text for n in body.walk() if n.tag == TEXT})
    inside = {node for record in candidate.records for node in record.walk()}
    listed = subject = 0.0
    for body in bodies:
        emphasis = 1.0
        for node in body.walk():
            if node in inside:
                emphasis = 0.5  # the subject comes first; what follows a list is often small print
                listed += min(node.weight, _MOST_PER_TEXT) if node.tag == TEXT and pages_with[node.text] == 1 else 0
            elif node.tag == TEXT and pages_with[node.text] == 1 and not node.hidden and not node.element.closest("a"):
                subject += emphasis * min(node.weight, _MOST_PER_TEXT)
    return subject > _SUBJECT_SHARE * (subject + listed) and subject > 3 * _MOST_PER_TEXT * len(bodies)


def lower_pages(bodies: list[Node], ranked: list[Candidate], strategy: str) -> Template:
    """Changes the trees, from which it takes the furniture and the strips of other items."""
    left_out = {node for strip in filter(_is_strip, ranked) for r in strip.records for node in (r, *r.children)}
    for body in bodies:
        furniture = set(body.element.select(_FURNITURE))
        for node in body.walk():
            kept = [child for child in node.children if child not in left_out and child.element not in furniture]
            if len(kept) < len(node.children):
                node.children = kept
                node.is_partial = True
    parts = template_of(bodies, Search(strategy), skip=_is_site_wide if len(bodies) > 1 else None)
    slots = [found for found in find_slots(parts, []) if not _holds_a_strip(found)]
    slots += _stated_slots(parts, next_id(slots))
    return Template(parts, Plan("body", None, tuple(found.slot for found in slots)), slots)


def _is_strip(candidate: Candidate) -> bool:
    """A list of other things: each with a link of its own, or with as many slots as a review has."""
    evidence = candidate.evidence
    is_rich = evidence["slots"] > log(1.5 if evidence["own link"] > 0.7 else 3.5) and evidence["regularity"] > 0.6
    holds_facts = any(record.children and record.children[0].text.endswith((":", "：")) for record in candidate.records)
    tags = {node.tag for record in candidate.records[:5] for node in record.walk()}
    is_plain = "img" not in tags and evidence["slots"] < log(3.5)
    return is_rich and not is_plain and not holds_facts and "h1" not in tags and not evidence["columns"]


def _is_site_wide(part: Part) -> bool:
    """The same on every page. A labelled fact isn't, though it may be equal on these few."""
    nodes = list(part.nodes.values())
    if part.owners is not None or len(nodes) < 2 or any(node.size != nodes[0].size for node in nodes):
        return False
    above: Part | None = part
    for _ in range(3):
        if above and (above.keying or above.label or above.first.element.attr("itemprop")):
            return False
        above = above and above.parent
    pictures = {tuple(image.attr("src") for image in node.element.iter_elements("img", True)) for node in nodes}
    return len({node.text for node in nodes}) == 1 and len(pictures) == 1


def _holds_a_strip(found: Found) -> bool:
    return found.kind == "text" and any(n.is_partial for node in found.part.nodes.values() for n in node.walk())


def _stated_slots(page: Part, first_id: int) -> list[Found]:
    """What the page says of itself to search engines: Open Graph properties and JSON-LD."""
    roots = [root for body in page.nodes.values() if isinstance(root := body.element.parent, Element)]
    slots: list[Found] = []
    for name, kind in _METADATA.items():
        path = (Step(".."), Step(f'meta[property="{name}"]'))
        slot = Slot(first_id + len(slots), path, "link" if kind == "image" else "attribute", "content")
        slots.append(Found(slot, kind, page, {"tags": ("meta",), "attribute": "content", "itemprop": name[3:]}))
    names = dict.fromkeys(name for root in roots for name in linked_data(root) if "@" not in name)
    for name in list(names)[:40]:
        slot = Slot(first_id + len(slots), (Step(".."),), "data", name)
        slots.append(Found(slot, "data", page, {"tags": ("script",), "attribute": name}))
    return slots
