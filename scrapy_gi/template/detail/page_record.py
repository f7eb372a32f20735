"""The record of a detail page: a sequence of optional facts, each with a slot that finds it from the top."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import Any

from scrapy_gi.extraction.plan import Slot, Start, Step
from scrapy_gi.template.compile.lowering import RecordTemplate
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.detail.fact import Fact, innermost
from scrapy_gi.template.detail.fact_slots import joining_slot, opening_slot, slot_for
from scrapy_gi.template.detail.main_picture import shared_pictures, with_chosen_pictures
from scrapy_gi.template.detail.placement import Placed, Placer
from scrapy_gi.template.detail.scanning import facts_on
from scrapy_gi.template.detail.selection import Selection
from scrapy_gi.template.detail.side_boxes import side_boxes
from scrapy_gi.template.detail.specifications import labelled_facts
from scrapy_gi.template.detail.stated_facts import microdata_of, stated_slots
from scrapy_gi.template.detail.stated_lists import StatedList, stated_lists
from scrapy_gi.template.detail.vicinity import within_reach
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.structure.labels import is_struck, names_of
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.tree import TEXT, Node, joined

_LEVELS_NAMED = 6
_FOR_SCREEN_READERS = ".sr-only, .screen-reader-text, .visually-hidden"


def lower_pages(subjects: Sequence[Subject]) -> RecordTemplate:
    page = Part({number: subject.body for number, subject in enumerate(subjects)})
    for subject in subjects:
        subject.asides.update(dict.fromkeys(list(side_boxes(subject)), "suggestions"))
    lists = list(stated_lists(subjects))
    shown = _shown(subjects, page, lists)
    page.children = [found.part for found in shown.values()]
    slots: list[Found] = []
    relations = []
    for each, found in shown.items():
        opening, link = _opening_of(each, found), _link_of(each, found, subjects)
        slots += filter(None, (found, opening, link))
        relations += [(opening, "whole", found), (found, "link", link), (found, "whole", _whole_of(each, shown))]
    stated = list(stated_slots(subjects, page, list(shown.values())))
    slots += [*(each.found(page) for each in lists), *(found for found, _ in stated)]
    # Fields are ordered by their slots' ids, which therefore follow the page. A list's member takes the odd id.
    for number, found in enumerate(slots):
        members = tuple(replace(member, id=2 * number + 1) for member in found.slot.parts)
        found.slot = replace(found.slot, id=2 * number, parts=members)
    for one, relation, other in relations:
        if one and other:
            one.evidence[relation] = other.slot.id
    return RecordTemplate(page, Start("body"), slots, {spare.slot.id: twin.slot.id for spare, twin in stated if twin})


def _shown(subjects: Sequence[Subject], page: Part, lists: list[StatedList]) -> dict[Placed, Found]:
    """The facts that the pages show, in their order, each with its slot."""
    facts = [
        [fact for fact in found if not any(each.has_piece(fact, number) for each in lists)]
        for number, found in enumerate(_facts(subjects))
    ]
    places = {fact: number / len(found) for found in facts for number, fact in enumerate(found)}
    placer = Placer(subjects, facts)
    selection = Selection(subjects, facts, placer.placed())
    body, by_page = selection.body, {subject.body.page: subject for subject in subjects}
    css, sequels = placer.stretches(body) if body else ("", set())
    kept = (each for each in selection.kept if sequels.isdisjoint(each.facts.values()))
    shown = {}
    for each in sorted(kept, key=lambda each: fmean(map(places.__getitem__, each.facts.values()))):
        found = shown[each] = _found(each, page, by_page)
        found.evidence |= {"itemprop": _property_of(each, body), "signs": selection.signs(each)}
    if body and css:
        shown[body].slot = joining_slot(shown[body].slot, css)
    return shown


def _facts(subjects: Sequence[Subject]) -> list[list[Fact]]:
    """The facts on each page."""
    labelled = labelled_facts(subjects)
    keys = Counter(key for found in labelled for key in {fact.key for fact in found})
    usual = {key for key, count in keys.items() if count > max(1, len(subjects) / 2)}
    facts = [facts_on(subject, found, usual) for subject, found in zip(subjects, labelled, strict=True)]
    shared = shared_pictures(subjects, facts)
    return [
        within_reach(with_chosen_pictures(found, subject, shared))
        for subject, found in zip(subjects, facts, strict=True)
    ]


def _found(placed: Placed, page: Part, subjects: dict[Node, Subject]) -> Found:
    values = {number: fact.value for number, fact in placed.facts.items()}
    part = Part(
        {number: value[0] if len(value) == 1 else joined(TEXT, value) for number, value in values.items()}, page
    )
    slot = slot_for(placed.step, list(placed.facts.values()), subjects)
    kind = placed.first.form if placed.first.form in ("image", "images", "link", "attribute") else "text"
    return Found(slot, "list" if kind == "text" and slot.reader == "list" else kind, part, _evidence(placed))


def _opening_of(placed: Placed, whole: Found) -> Found | None:
    slot = opening_slot(placed.step, list(placed.facts.values())) if whole.kind == "text" else None
    return Found(slot, "text", whole.part, dict(whole.evidence)) if slot else None


def _whole_of(placed: Placed, shown: dict[Placed, Found]) -> Found | None:
    """The line that this value is a part of on every page."""
    if not all(fact.whole for fact in placed.facts.values()):
        return None
    return next((found for each, found in shown.items() if placed.first.whole in each.facts.values()), None)


def _link_of(placed: Placed, text: Found, subjects: Sequence[Subject]) -> Found | None:
    """Where a value leads, if it is a link. The address often says what the value is, as /author/ does."""
    page, fact = next(iter(placed.facts.items()))
    link = innermost(fact.value[0]).element.closest("a[href]")
    if text.slot.reader != "text" or fact.role or fact.form == "last link" or link is None:
        return None
    found = fact.value[0].element if placed.step.key else subjects[page].body.element.select_one(placed.step.css)
    path = text.slot.path if found is link else (*text.slot.path, Step("a[href]"))
    return Found(Slot(0, path, "link", "href"), "link", text.part, text.evidence | {"itemprop": ""})


def _evidence(placed: Placed) -> dict[str, Any]:
    facts, first = list(placed.facts.values()), placed.first
    levels = [Part(dict(enumerate(level))) for level in zip(*map(_outwards, facts), strict=False)]
    labels = [fact.label or fact.icon for fact in facts]
    return {
        "tags": tuple(level.tag for level in levels),
        "names": tuple(map(names_of, levels)),
        "attribute": first.attribute,
        "label": labels[0] if first.key or len(set(labels)) == 1 else "",
        "hidden": first.node.element.matches(_FOR_SCREEN_READERS),
        "struck": any(map(is_struck, levels)),
    }


def _outwards(fact: Fact) -> Iterator[Node]:
    """The value's element, and some of those around it."""
    node = fact.value[0] if fact.form in ("next", "under", "list", "images") else fact.node
    node = innermost(node) if fact.form in ("text", "next", "under") else node
    return islice((node, *node.ancestors()), _LEVELS_NAMED)


def _property_of(placed: Placed, body: Placed | None) -> str:
    """What the value is known to be, mostly as a schema.org property. Only one is the name, and one the description."""
    first = placed.first
    if placed is body or first.role:
        return first.role or "description"
    name = microdata_of(first.node if first.form in ("prose", "own", "piece", "list") else innermost(first.value[0]))
    return {"description": "summary", "name": ""}.get(name, name)
