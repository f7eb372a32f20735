"""The slot that reads a fact in all the forms that the sample pages gave it."""

from collections.abc import Mapping
from dataclasses import replace

from scrapy_gi.documents.text import EMPHASIS, INLINE, label_of
from scrapy_gi.extraction.plan import Slot, Step
from scrapy_gi.template.compile.selectors import stable_first, tag_of
from scrapy_gi.template.detail.fact import Fact, sized
from scrapy_gi.template.detail.prose import prose_selectors
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.tree import TEXT, Node, shared_marks

_LONGEST_LINE = 120
_LEAST_PROSE = 300
_MOST_HIDDEN = 4
_HIDDEN = '[hidden], [style*="display:none"], [style*="display: none"]'


def slot_for(step: Step, facts: list[Fact], subjects: Mapping[Node, Subject]) -> Slot:
    """The slot has no id yet. `step` leads to the facts' elements."""
    first = facts[0]
    if first.form in ("image", "link", "attribute"):
        return Slot(0, (step,), first.form, "href" if first.form == "link" else first.attribute)
    if first.form in ("list", "images"):
        members = [node for fact in facts for node in fact.value]
        css = tag_of(members) + "".join(stable_first(shared_marks(members))[:1])
        path = (step, Step(f":scope > {css}" if first.form == "list" else css))
        return Slot(0, path, "list", parts=(Slot(0, (), "text" if first.form == "list" else "image"),))
    if first.form == "last link":
        return Slot(0, (step, Step("a", first.index)), "text")
    if first.form == "piece":
        return Slot(0, (step,), "run", index=first.index, through=tuple(sorted(EMPHASIS)))
    if prose := [fact for fact in facts if fact.form == "prose"]:
        return Slot(0, (step,), "prose", constants=prose_selectors(prose, subjects))
    slot = (_labelled_list(step, facts) if step.key == "label" else None) or _text_slot(step, facts)
    if slot.reader == "text" and any(map(_has_hidden_words, facts)):
        return replace(slot, reader="prose", constants=("", _HIDDEN))
    return slot


def _has_hidden_words(fact: Fact) -> bool:
    """A short value may hide a sort key or a translation. What a long one hides is its rest, behind "Read more"."""
    texts = [text for node in fact.value for text in node.texts()]
    shown = [text.size for text in texts if not text.hidden]
    return 0 < sum(shown) <= _LONGEST_LINE and 0 < len(texts) - len(shown) <= _MOST_HIDDEN


def joining_slot(prose: Slot, css: str) -> Slot:
    """The slot that reads every match of the selector, as one text."""
    return replace(prose, path=(Step(".."), Step(f"body:has({css})")), constants=(css, prose.constants[1]))


def _text_slot(step: Step, facts: list[Fact]) -> Slot:
    forms = {fact.form for fact in facts}
    tags = {node.tag for fact in facts for node in fact.value} - {TEXT}
    through = tuple(sorted({"a", "span", *EMPHASIS, *(tags & {*INLINE, "dd", "li"})}))
    if forms == {"next"} or ("next" in forms and not tags.issubset(through)):
        return Slot(0, (step, Step("+")), "text")
    if forms == {"under"}:
        return Slot(0, (step, Step("cell-below")), "text")
    if forms == {"below"}:
        return Slot(0, (step, Step("+")), "after", through=through)
    if forms & {"next", "after", "below"}:
        return Slot(0, (step,), "after", through=through)
    if "run" in forms:
        return Slot(0, (step,), "labelled", label_of(facts[0].value[0].text), through=through)
    if "own" in forms:
        # In a long text, links and emphasis are parts of sentences. Beside a few words, they are other values.
        is_long = any(len(fact.text) > _LEAST_PROSE for fact in facts)
        return Slot(0, (step,), "own", through=("a", *sorted(EMPHASIS)) if is_long else ())
    return Slot(0, (step,), "text")


def _labelled_list(step: Step, facts: list[Fact]) -> Slot | None:
    """A slot for a labelled value that is nothing but several links or list items, on every page.

    Where commas part them, the value is read as one text, which also keeps a later member that is no link.
    """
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
    return bool(members) and all(node.hidden or node.ends_with_colon for node in others)


def _fills_its_line(fact: Fact) -> bool:
    if fact.form in ("text", "run", "below", "under"):
        return fact.form == "text"
    siblings = sized(fact.node.parent or fact.node)
    return all(node is fact.node or node in fact.value for node in siblings) and not fact.node.element.select_one("a")


def opening_slot(step: Step, facts: list[Fact]) -> Slot | None:
    """A slot for the element that opens a labelled value, if other words follow it: `<a>Ann Lee</a> Follow`."""
    first = facts[0]
    openings = [opening for fact in facts if fact.form not in ("below", "under") and (opening := _opening(fact))]
    if step.key != "label" or len(openings) < len(facts) or len({node.tag for node in openings}) > 1:
        return None
    css = tag_of(openings) + "".join(stable_first(shared_marks(openings))[:1])
    path = {"text": (Step(css),), "next": (Step("+"), Step(css))}.get(first.form, (Step("+"),))
    return Slot(0, (step, *path), "text")


def _opening(fact: Fact) -> Node | None:
    texts = [text for node in fact.value for text in node.texts() if not text.ends_with_colon]
    if len(texts) < 2 or len(fact.text) > _LONGEST_LINE or texts[0].parent is None:
        return None
    opening = texts[0].parent
    is_inside = opening is not fact.node and opening is not fact.node.parent and [opening] != fact.value
    has_remark = fact.text.partition(opening.text)[2].lstrip().startswith(("(", "（"))
    is_one_of_several = not has_remark and texts[1].parent is not opening and _is_like(texts[1].parent, opening)
    is_set_apart = opening.tag == "a" or bool(opening.marks)
    return opening if is_inside and is_set_apart and not is_one_of_several else None


def _is_like(node: Node | None, other: Node) -> bool:
    return node is not None and (node.tag, node.marks) == (other.tag, other.marks)
