"""Pages of one record each. The record is the page, and its slots are what differs between pages."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, islice, pairwise
from math import log
from statistics import fmean

from turbohtml import Element

from scrapy_gi.documents.pictures import image
from scrapy_gi.documents.urls import ANYWHERE
from scrapy_gi.extraction.plan import UNIT, Slot, Start, Step
from scrapy_gi.extraction.readers import linked_data
from scrapy_gi.template.compile.lowering import Template, next_id
from scrapy_gi.template.compile.slots import Found, find_slots
from scrapy_gi.template.pooling import pool_pages
from scrapy_gi.template.records.candidates import Candidate
from scrapy_gi.template.structure.facts import labelled_facts
from scrapy_gi.template.structure.parts import Part, template_of
from scrapy_gi.template.structure.running_text import is_label
from scrapy_gi.template.tree import TEXT, Node, likeness

#: A page's subject comes first. Beyond so many parts, only labelled facts are read.
_PARTS_READ = 1000
_BOILERPLATE = "nav, footer, [role=navigation], [role=contentinfo], [role=dialog]"
_URL_WORD = re.compile(r"[A-Za-z0-9]{4,}")


def lower_pages(bodies: list[Node], ranked: list[Candidate]) -> Template:
    """Changes the trees, from which it takes the boilerplate and the strips of other items."""
    left_out = {node for each in filter(_are_reviews, ranked) for r in each.records for node in (r, *r.children)}
    left_out.update(node for pool in pool_pages(bodies) if _is_strip(pool.nodes) for node in pool.nodes)
    for body in bodies:
        boilerplate = set(body.element.select(_BOILERPLATE))
        for node in body.walk():
            kept = [child for child in node.children if child not in left_out and child.element not in boilerplate]
            if len(kept) < len(node.children):
                node.children = kept
                node.is_partial = True
    parts = template_of(bodies, skip=_is_site_wide if len(bodies) > 1 else None)
    for part in list(parts.walk())[_PARTS_READ:]:
        part.is_skipped = True
    slots = _with_facts([found for found in find_slots(parts, []) if not _holds_a_strip(found)], bodies)
    slots += _stated_slots(parts, slots)
    return Template(parts, Start("body"), slots)


def _has_subject(records: list[Node]) -> bool:
    """Whether these hold the page's heading or its labelled facts."""
    has_heading = any(record.element.select_one("h1") for record in records[:20] if record.tag != UNIT)
    opening = (record.first_text() for record in records[:20])
    return has_heading or any(is_label(node) or node.element.tag in ("dt", "th") for node in opening)


def _is_strip(nodes: list[Node]) -> bool:
    """Like siblings that each lead to another page, and show more of it than a name."""
    if len(nodes) < 2.5 * len({node.parent for node in nodes}) or nodes[0].tag in ("p", "td"):
        return False
    cards = set()
    for node in nodes[:20]:
        below = list(islice(node.walk(), 200))
        link = next((inner for inner in below if inner.tag == "a" and inner.weight), None)
        texts = [inner for inner in below if inner.tag == TEXT and inner.weight]
        opens_with_link = bool(texts and texts[0].element.closest("a"))
        is_illustrated = any(inner.tag == "img" for inner in below)
        if link and texts and (is_illustrated or (opens_with_link and len(texts) > 1 and node.tag != "a")):
            cards.add((node.page, link.element.attr("href")))
    alike = fmean(likeness(a.features, b.features) for a, b in pairwise(nodes[:20]))
    return len(cards) >= 0.8 * len(nodes[:20]) and alike >= 0.8 and not _has_subject(nodes)


def _are_reviews(candidate: Candidate) -> bool:
    """A list whose members have as many slots as a record does."""
    evidence = candidate.evidence
    is_rich = evidence["slots"] > log(3.5) and evidence["regularity"] > 0.6 and evidence["instances"] > log(2.5)
    return is_rich and not evidence["columns"] and not _has_subject(candidate.records)


def _with_facts(slots: list[Found], bodies: list[Node]) -> list[Found]:
    """Finds a labelled value by its label where the template has it by its place, and adds those that it missed."""

    def texts(found: Found) -> tuple[tuple[int, str], ...]:
        return tuple((page, "".join(node.text.split())) for page, node in found.part.nodes.items())

    def start(found: Found) -> Element:
        return found.part.first.element

    known = {(texts(found), start(found)): found for found in slots if found.kind == "text"}
    below = {texts: found for (texts, _), found in known.items()}
    for number, fact in enumerate(labelled_facts(bodies), next_id(slots)):
        same = known.get((texts(fact), start(fact))) or below.get(texts(fact))
        if same and start(fact) in (start(same), *start(same).ancestors):
            same.slot = replace(fact.slot, id=same.slot.id)
            same.evidence["label"] = fact.evidence["label"]
        else:
            slots.append(replace(fact, slot=replace(fact.slot, id=number)))
    # Fields are ordered by their slots' ids, which therefore follow the page.
    places = {
        element: index / len(elements)
        for elements in (list(body.element.iter_elements(include_self=True)) for body in bodies)
        for index, element in enumerate(elements)
    }
    slots.sort(key=lambda found: places.get(start(found), 1.0))
    ids = {found.slot.id: number for number, found in enumerate(slots, next_id(slots))}
    for found in slots:
        found.slot = replace(found.slot, id=ids[found.slot.id])
        related = {name: ids.get(found.evidence[name]) for name in ("link", "whole") if name in found.evidence}
        found.evidence = found.evidence | related
    return slots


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


def _stated_slots(page: Part, shown: list[Found]) -> list[Found]:
    """What the page says of itself to search engines, in Open Graph properties and JSON-LD."""
    roots = [root for body in page.nodes.values() if isinstance(root := body.element.parent, Element)]
    ids = count(next_id(shown))
    slots = []
    for name in ("title", "description", "image"):
        css = f'meta[property="og:{name}"]'
        stated = [meta.attr("content") if (meta := root.select_one(css)) else None for root in roots]
        if name != "image" and _is_same_everywhere(stated):
            continue
        if name == "image" and (picture := _same_picture(stated, shown)):
            picture.evidence["itemprop"] = name
        elif name != "title" or not any("h1" in found.evidence["tags"] for found in shown):
            slot = Slot(next(ids), (Step(".."), Step(css)), "link" if name == "image" else "attribute", "content")
            evidence = {"tags": ("meta",), "attribute": "content", "itemprop": name}
            slots.append(Found(slot, "image" if name == "image" else "attribute", page, evidence))
    things = list(map(linked_data, roots))
    paths = {} if _is_same_everywhere(things) else dict.fromkeys(p for thing in things for p in thing if "@" not in p)
    for path in list(paths)[:40]:
        slot = Slot(next(ids), (Step(".."),), "data", path)
        slots.append(Found(slot, "data", page, {"tags": ("script",), "attribute": path}))
    return slots


def _is_same_everywhere(statements: Sequence[object]) -> bool:
    """If so, they are about the site."""
    return len(statements) > 1 and statements.count(statements[0]) == len(statements)


def _same_picture(stated: list[str | None], shown: list[Found]) -> Found | None:
    """The first picture on the pages that is the stated one, perhaps in another size."""

    def name(url: str | None) -> set[str]:
        return set(_URL_WORD.findall(url or ""))

    common = set.intersection(*map(name, stated)) if len(stated) > 1 else set()
    for found in (found for found in shown if found.slot.reader == "image" and found.part.parent):
        sources = {page: image(node.element, ANYWHERE) for page, node in found.part.nodes.items() if page < len(stated)}
        if sources and all((name(stated[page]) - common) & name(url) for page, url in sources.items()):
            return found
    return None
