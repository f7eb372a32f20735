"""A page's long texts, such as an article's body or a product's description, each as one value."""

from collections import Counter
from collections.abc import Collection, Sequence

from scrapy_gi.documents.text import INLINE
from scrapy_gi.template.compile.selectors import stable_first, tag_of
from scrapy_gi.template.detail.fact import Fact, is_line, sized
from scrapy_gi.template.records.asides import HEADINGS, linked_size
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import TEXT, Node, width

_LEAST_PARAGRAPH = 80
#: What an author writes between paragraphs.
_FLOW = frozenset(["p", "ul", "ol", "blockquote", "pre", *HEADINGS[1:]])
#: What is never a part of the text that it stands in.
_FOREIGN = ("h1", "header", "footer", "aside", "nav", "form", "button", "figure", "address")
_MOST_SKIPPED = 8
_LONGEST_TITLE = 40


def prose_facts(subject: Subject, labelled: Collection[Node]) -> list[Fact]:
    """`labelled` are the elements that hold labels, which a page's template has and an author's text doesn't."""
    frame = {subject.heading, *subject.heading.ancestors()} if subject.heading else {subject.body}
    structure = frame | {above for node in labelled for above in node.ancestors()}
    blocks: dict[Node, list[Node]] = {}
    for paragraph in _paragraphs(
        subject, frame, {*labelled, *(node.parent for node in labelled if node.parent and is_line(node.parent))}
    ):
        block = _block_around(paragraph, structure, subject)
        blocks.setdefault(block.parent or block, []).append(block)
    facts = []
    for parent, found in blocks.items():
        distinct = list(dict.fromkeys(found))
        # Blocks that are marked alike are the pieces of one text.
        for alike in _by_marking(distinct).values():
            facts.append(
                Fact("prose", parent, _with_flow(alike, subject)) if len(alike) > 1 else Fact("prose", alike[0])
            )
    inside = {node for fact in facts for block in fact.value for node in block.walk() if node is not block}
    return [fact for fact in facts if fact.value[0] not in inside]


def _paragraphs(subject: Subject, frame: Collection[Node | None], facts: Collection[Node]) -> list[Node]:
    found, stack = [], [subject.body]
    while stack:
        node = stack.pop()
        if node in subject.asides or node in facts or node is subject.heading or 2 * node.size < _LEAST_PARAGRAPH:
            continue
        own = sum(width(c.text) for c in node.children if c.tag == TEXT or (c.tag in INLINE - {"a"} and is_line(c)))
        has_words = any(child.tag == TEXT and child.size > 20 for child in node.children)
        if own >= _LEAST_PARAGRAPH and has_words and node not in frame and node.tag not in ("a", *HEADINGS):
            found.append(node)
        else:
            stack += [child for child in reversed(node.children) if child.tag not in (TEXT, "a", "figure", "button")]
    return found


def _block_around(node: Node, structure: Collection[Node | None], subject: Subject) -> Node:
    """The element that the site's template puts around an author's text.

    What authors write mostly has no classes, so it is the first element with a class that holds little but the text.
    """
    while (parent := node.parent) and parent not in structure:
        siblings = [child for child in sized(parent) if child is not node and child not in subject.asides]
        foreign = sum(child.size for child in siblings if not _is_flow(child, node) and child.tag not in _FOREIGN)
        if _is_classed(node) and node.tag not in _FLOW:
            is_piece = any(_marking(child) == _marking(node) or child.tag == "p" for child in siblings)
            if siblings and (not is_piece or foreign > 0.15 * parent.size):
                break
        elif foreign > 0.35 * parent.size or (
            node.tag in _FLOW and _is_classed(node) and not _has_like(node, siblings)
        ):
            break
        if not siblings and _is_classed(node) and is_named(node, "prose marks"):
            break
        node = parent
    return node


def _has_like(node: Node, siblings: list[Node]) -> bool:
    return not siblings or any(child.tag == node.tag and child.size > _LONGEST_TITLE for child in siblings)


def _is_classed(node: Node) -> bool:
    return any(mark.startswith((".", "#", "[itemprop", "[data-")) for mark in node.marks)


def _marking(node: Node) -> tuple[str, ...]:
    return node.tag, *node.marks[:1]


def _by_marking(nodes: list[Node]) -> dict[tuple[str, ...], list[Node]]:
    groups: dict[tuple[str, ...], list[Node]] = {}
    for node in nodes:
        groups.setdefault(_marking(node) if _is_classed(node) else (), []).append(node)
    return groups


def _is_flow(node: Node, paragraph: Node) -> bool:
    """Whether the node may have been written by the paragraph's author."""
    is_text = node.tag == TEXT or node.tag in _FLOW or not _is_classed(node) or _marking(node) == _marking(paragraph)
    return is_text and (node.size < _LEAST_PARAGRAPH or 2 * linked_size(node) < node.size or node.tag in _FLOW)


def _with_flow(blocks: list[Node], subject: Subject) -> list[Node]:
    """The blocks, with the headings and lists between them."""
    siblings = sized(blocks[0].parent or blocks[0])
    between = siblings[siblings.index(blocks[0]) : siblings.index(blocks[-1]) + 1]
    return [n for n in between if n in blocks or (n.tag in _FLOW and n not in subject.asides)]


def prose_selectors(facts: Sequence[Fact], subjects: dict[Node, Subject]) -> tuple[str, str]:
    """CSS for the blocks that make up the text, or "" if the element is all text, and CSS for what to leave out."""
    blocks = [block for fact in facts for block in fact.value]
    kept = ""
    if any(fact.value != [fact.node] for fact in facts):
        pieces = (block for fact in facts if fact.value != [fact.node] for block in fact.value)
        steps = dict.fromkeys(
            _step(block) if _is_classed(block) else f"{tag_of([block])}:not([class])" for block in pieces
        )
        flow = f":is({', '.join(sorted(_FLOW))}):not([class])"
        kept = f":scope > :is({', '.join([flow, *list(steps)[:_MOST_SKIPPED]])})"
    asides = (node for block in blocks for node in _asides_in(block, subjects[block.page]))
    skipped = [step for step, _ in Counter(map(_step, filter(_is_classed, asides))).most_common(_MOST_SKIPPED)]
    if all(fact.label and fact.value == [fact.node] and title_in(fact.node) for fact in facts):
        skipped.append(f":scope > {facts[0].node.children[0].tag}:first-child")
    return kept, ", ".join([*_FOREIGN, *skipped])


def title_in(block: Node) -> Node | None:
    """The short heading that opens a block, such as "Description"."""
    first = block.children[0] if len(sized(block)) > 1 else None
    return first if first and first.tag in HEADINGS and 0 < first.size <= _LONGEST_TITLE else None


def _asides_in(block: Node, subject: Subject) -> list[Node]:
    """An author's own list or section may look like an aside, but it has no class."""
    return [node for node in block.walk() if node in subject.asides and node.size and node.tag not in _FLOW]


def _step(node: Node) -> str:
    return tag_of([node]) + "".join(stable_first(list(node.marks))[:1])
