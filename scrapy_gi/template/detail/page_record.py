"""The record of a detail page: a sequence of optional facts, each with a slot that finds it from the top."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from scrapy_gi.documents.text import EMPHASIS, INLINE, label_of
from scrapy_gi.extraction.plan import Slot, Start, Step
from scrapy_gi.template.compile.lowering import Template
from scrapy_gi.template.compile.selectors import stable_first, tag_of
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.detail.fact import Fact, innermost, sized
from scrapy_gi.template.detail.main_picture import source_of, with_chosen_pictures
from scrapy_gi.template.detail.placement import Placed, Placer
from scrapy_gi.template.detail.prose import prose_selectors
from scrapy_gi.template.detail.relevance import relevant, within_reach
from scrapy_gi.template.detail.scanning import facts_on
from scrapy_gi.template.detail.specifications import labelled_facts
from scrapy_gi.template.detail.statements import stated_slots
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.structure.labels import is_struck, names_of
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.tree import TEXT, Node, joined, shared_marks

_LEVELS_NAMED = 6
_LEAST_BODY = 150


def lower_pages(subjects: Sequence[Subject]) -> Template:
    facts = _facts(subjects)
    places = {fact: number / len(found) for found in facts for number, fact in enumerate(found)}
    relevance = relevant(Placer(subjects, facts).placed(), facts)
    placed = sorted(relevance, key=lambda each: fmean(map(places.__getitem__, each.facts.values())))
    page = Part({number: subject.body for number, subject in enumerate(subjects)})
    by_page = {subject.body.page: subject for subject in subjects}
    shown = {each: _found(each, page, by_page) for each in placed}
    _name_the_body(shown.values())
    page.children = [found.part for found in shown.values()]
    slots = [*shown.values(), *stated_slots(subjects, page, list(shown.values()))]
    # Fields are ordered by their slots' ids, which therefore follow the page. A list's member takes the odd id.
    for number, found in enumerate(slots):
        members = tuple(replace(member, id=2 * number + 1) for member in found.slot.parts)
        found.slot = replace(found.slot, id=2 * number, parts=members)
    ids = {fact: found.slot.id for each, found in shown.items() for fact in each.facts.values()}
    for each, found in shown.items():
        found.evidence["relevance"] = relevance[each]
        if each.first.whole in ids and all(fact.whole for fact in each.facts.values()):
            found.evidence["whole"] = ids[each.first.whole]
    return Template(page, Start("body"), slots)


def _facts(subjects: Sequence[Subject]) -> list[list[Fact]]:
    """The facts on each page."""
    labelled = labelled_facts(subjects)
    keys = Counter(key for found in labelled for key in {fact.key for fact in found})
    usual = {key for key, count in keys.items() if count > max(1, len(subjects) / 2)}
    facts = [facts_on(subject, found, usual) for subject, found in zip(subjects, labelled, strict=True)]
    pictures = Counter(
        source
        for subject, found in zip(subjects, facts, strict=True)
        for source in {subject.meta("og:image"), *(source_of(fact.node) for fact in found if fact.form == "image")}
    )
    shared = {source for source, count in pictures.items() if count > max(1, len(subjects) / 2)}
    return [
        within_reach(with_chosen_pictures(found, subject, shared))
        for subject, found in zip(subjects, facts, strict=True)
    ]


def _found(placed: Placed, page: Part, subjects: dict[Node, Subject]) -> Found:
    values = {number: fact.value for number, fact in placed.facts.items()}
    part = Part(
        {number: value[0] if len(value) == 1 else joined(TEXT, value) for number, value in values.items()}, page
    )
    slot = _slot(placed.step, list(placed.facts.values()), subjects)
    kind = placed.first.form if placed.first.form in ("image", "images", "link", "attribute") else "text"
    return Found(slot, "list" if kind == "text" and slot.reader == "list" else kind, part, _evidence(placed))


def _slot(step: Step, facts: list[Fact], subjects: dict[Node, Subject]) -> Slot:
    first, forms = facts[0], {fact.form for fact in facts}
    values = [node for fact in facts for node in fact.value]
    through = tuple(sorted({"a", "span", *EMPHASIS, *(node.tag for node in values if node.tag in (*INLINE, "dd"))}))
    if first.form in ("image", "link", "attribute"):
        return Slot(0, (step,), first.form, "href" if first.form == "link" else first.attribute)
    if first.form in ("list", "images"):
        return _list_slot((step,), values, is_direct=first.form == "list")
    if first.form == "last link":
        return Slot(0, (step, Step("a", first.index)), "text")
    if "prose" in forms:
        prose = [fact for fact in facts if fact.form == "prose"]
        return Slot(0, (step,), "prose", constants=prose_selectors(prose, subjects))
    if first.key and first.key[0] == "label" and (listed := _labelled_list(step, facts)):
        return listed
    if forms == {"next"} or ("next" in forms and any(node.tag not in (TEXT, *through) for node in values)):
        return Slot(0, (step, Step("+")), "text")
    if first.form in ("next", "after"):
        return Slot(0, (step,), "after", through=through)
    if first.form == "run":
        return Slot(0, (step,), "labelled", label_of(first.value[0].text), through=through)
    return Slot(0, (step,), "own" if "own" in forms else "text")


def _list_slot(path: tuple[Step, ...], members: list[Node], *, is_direct: bool) -> Slot:
    css = ":scope > " * is_direct + tag_of(members) + "".join(stable_first(shared_marks(members))[:1])
    return Slot(0, (*path, Step(css)), "list", parts=(Slot(0, (), "image" if members[0].tag == "img" else "text"),))


def _labelled_list(step: Step, facts: list[Fact]) -> Slot | None:
    """A slot for a labelled value that is nothing but several links or list items, on every page."""
    for tag in ("li", "a"):
        members = [
            [node for value in fact.value for node in value.walk() if node.tag == tag and node.size] for fact in facts
        ]
        if max(map(len, members)) < 2 or not all(map(_is_all_of, facts, members)):
            continue
        forms = {fact.form for fact in facts}
        if forms == {"next"} and all(fact.value[0].tag != tag for fact in facts):
            path: tuple[Step, ...] = (step, Step("+"))
        elif all(map(_fills_its_line, facts)):
            path = (step,) if forms == {"text"} else (step, Step(".."))
        else:
            continue
        return Slot(0, (*path, Step(tag)), "list", parts=(Slot(0, (), "text"),))
    return None


def _is_all_of(fact: Fact, members: list[Node]) -> bool:
    inside = {node for member in members for node in member.walk()}
    others = (node for value in fact.value for node in value.walk() if node.tag == TEXT and node not in inside)
    return bool(members) and all(not node.weight or node.hidden or node.ends_with_colon for node in others)


def _fills_its_line(fact: Fact) -> bool:
    if fact.form in ("text", "run"):
        return fact.form == "text"
    siblings = sized(fact.node.parent or fact.node)
    return all(node is fact.node or node in fact.value for node in siblings) and not fact.node.element.select_one("a")


def _evidence(placed: Placed) -> dict[str, Any]:
    facts, first = list(placed.facts.values()), placed.first
    levels = [Part(dict(enumerate(level))) for level in zip(*map(_outwards, facts), strict=False)]
    properties = (name for level in levels[:3] if (name := level.first.element.attr("itemprop")))
    is_shared = first.key or len({fact.label for fact in facts}) == 1
    return {
        "tags": tuple(level.tag for level in levels),
        "names": tuple(map(names_of, levels)),
        "attribute": first.attribute,
        "itemprop": first.role or next(properties, ""),
        "label": first.label if is_shared else "",
        "struck": any(map(is_struck, levels)),
    }


def _outwards(fact: Fact) -> Iterator[Node]:
    """The value's element, and some of those around it."""
    node = fact.value[0] if fact.form in ("next", "list", "images") else fact.node
    node = innermost(node) if fact.form in ("text", "next") else node
    for _, each in zip(range(_LEVELS_NAMED), (node, *node.ancestors()), strict=False):
        yield each


def _name_the_body(shown: Collection[Found]) -> None:
    """The longest text is the subject's description, unless microdata names another."""
    sizes = {
        n: sum(node.size for node in found.part.nodes.values()) for n, found in enumerate(shown) if found.kind == "text"
    }
    longest = max(sizes, key=sizes.__getitem__, default=None)
    if longest is not None and not any(found.evidence["itemprop"] == "description" for found in shown):
        body = list(shown)[longest]
        if body.slot.reader == "prose" or sizes[longest] >= _LEAST_BODY * len(body.part.nodes):
            body.evidence["itemprop"] = body.evidence["itemprop"] or "description"
