"""A page's long texts, such as an article's body or a product's description, each as one value.

What an author writes mostly has no classes, and the site's template puts an element with a class around it. So a text
is found by going up from each paragraph to that element.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from itertools import islice

from turbohtml import Element

from scrapy_gi.documents.text import INLINE
from scrapy_gi.template.compile.selectors import stable_first, tag_of
from scrapy_gi.template.detail.fact import Fact, innermost, is_line, sized, template_marks
from scrapy_gi.template.records.asides import HEADINGS, is_price, linked_size
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import TEXT, Node, width

_LEAST_PARAGRAPH = 80
_LEAST_SENTENCE = 20
_LEAST_ARTICLE = 200
_LONGEST_TITLE = 40
_LONGEST_BYLINE = 150
#: What an author writes between paragraphs.
_FLOW = ("p", "ul", "ol", "blockquote", "pre", *HEADINGS[1:])
#: What is never a part of the text that it stands in.
_FOREIGN = ("h1", "header", "footer", "aside", "nav", "form", "button", "figure", "address")
_CAPTION = '[class*="caption"]'
#: The share of an element's text that may be of another kind, around a bare block and around one with a class.
_MOST_FOREIGN, _MOST_FOREIGN_IF_CLASSED = 0.35, 0.15
_MOST_SELECTORS = 8
_SENTENCE_ENDS = tuple(".!?。！？")


def prose_facts(subject: Subject, labels: Sequence[Node]) -> list[Fact]:
    """`labels` are the elements of the template's labels. An author's text doesn't hold those, or the heading."""
    structure = {subject.body, *subject.frame}.union(*(node.ancestors() for node in labels))
    labelled = {*labels, *(node.parent for node in labels if node.parent and is_line(node.parent))}
    facts = _texts_around(_paragraphs(subject, labelled, structure), structure, subject)
    if whole := _whole_article(facts, structure, subject):
        facts = [fact for fact in facts if {fact.node, *fact.node.ancestors()}.isdisjoint(whole.value)] + [whole]
    inside = {node for fact in facts for block in fact.value for node in block.walk() if node is not block}
    return [fact for fact in facts if fact.value[0] not in inside]


def _texts_around(paragraphs: list[Node], structure: Container[Node], subject: Subject) -> list[Fact]:
    """Goes up from each paragraph while the text goes on. Siblings that are marked alike are pieces of one text."""
    pieces: dict[tuple[Node, object], dict[Node, None]] = defaultdict(dict)
    goes_on: dict[object, bool] = {}  # Like siblings get the same answer, which is worked out once.
    for block in paragraphs:
        while (parent := block.parent) and parent not in structure:
            if (kind := (parent, _marking(block))) not in goes_on:
                goes_on[kind] = _goes_on(block, parent, subject)
            if not goes_on[kind]:
                break
            block = parent
        is_apart = _is_classed(block) and not _is_lead(block)
        pieces[block.parent or block, is_apart and _marking(block)][block] = None
    return [_text_of(parent, list(blocks), subject) for (parent, _), blocks in pieces.items()]


def _whole_article(facts: list[Fact], structure: Container[Node], subject: Subject) -> Fact | None:
    """An article whose template styles its parts differently, as an opening and a "read more".

    An offer's texts are left apart, since its description may stand beside the terms of delivery.
    """
    sizes = {fact: len(fact.text) for fact in facts if not fact.node.element.closest(_CAPTION)}
    longest = max(sizes, key=sizes.__getitem__, default=None)
    if longest is None or sizes[longest] < _LEAST_ARTICLE or any(map(is_price, subject.texts[subject.start :][:40])):
        return None
    for node in islice(longest.node.ancestors(), 3):
        parts = [fact for fact in sizes if node in (fact.node, *fact.node.ancestors())]
        if node not in structure and len(parts) > 1 and is_named(node, "prose marks"):
            is_all = sum(map(sizes.__getitem__, parts)) > (1 - _MOST_FOREIGN_IF_CLASSED) * node.size
            return Fact("prose", node) if is_all else _sequels(longest.node, parts)
    return None


def _sequels(longest: Node, parts: list[Fact]) -> Fact | None:
    """The longest text with its siblings that are called text too, and that have no titles of their own."""
    blocks = [part.node for part in parts if part.value == [part.node] and part.node.parent is longest.parent]
    blocks = [each for each in blocks if is_named(each, "prose marks") and not title_in(each)]
    return Fact("prose", longest.parent, blocks) if longest.parent and longest in blocks and len(blocks) > 1 else None


def _paragraphs(subject: Subject, labelled: Container[Node], structure: Container[Node]) -> list[Node]:
    found, stack = [], [subject.body]
    while stack:
        node = stack.pop()
        if node in subject.asides or node in labelled or node is subject.heading or 2 * node.size < _LEAST_PARAGRAPH:
            continue
        if node not in subject.frame and _is_paragraph(node):
            found.append(node)
        elif node not in structure and _is_written(node):
            found += sized(node)
        else:
            stack += [child for child in reversed(node.children) if child.tag not in (TEXT, "a", "figure", "button")]
    return found


def _is_paragraph(node: Node) -> bool:
    if node.tag in HEADINGS or not any(
        child.tag == TEXT and width(child.text) > _LEAST_SENTENCE for child in node.children
    ):
        return False
    words = (child for child in node.children if child.tag == TEXT or (child.tag in INLINE and is_line(child)))
    return sum(width(child.text) for child in words if child.tag != "a") >= _LEAST_PARAGRAPH


def _is_written(node: Node) -> bool:
    """Whether it holds only an author's lines and lists, which may all be short."""
    blocks = sized(node)
    if len(blocks) < 2 or any(block.tag not in _FLOW for block in blocks) or all(block.tag != "p" for block in blocks):
        return False
    are_sentences = is_named(node, "prose marks") or all(block.text.endswith(_SENTENCE_ENDS) for block in blocks)
    if width(node.text) < _LEAST_PARAGRAPH * (1 if are_sentences else 2):
        return False
    return 2 * linked_size(node) < node.size and not any(map(_is_classed, islice(node.walk(), 1, 200)))


def is_byline(node: Node) -> bool:
    """Whether the template put an author, a date or a credit into a text, outside its sentences."""
    if node.tag == TEXT or not 0 < node.size <= _LONGEST_BYLINE or not is_named(node, "byline marks"):
        return False
    beside = node.parent.children if node.parent and node.tag in INLINE else ()
    return all(each.tag != TEXT or each.size <= _LEAST_SENTENCE for each in beside)


def _is_lead(block: Node) -> bool:
    """Whether it is a paragraph with a style of its own, and plain ones go on from it."""
    following = (node for node in block.element.next_siblings if type(node) is Element)
    return block.tag == "p" and [node.matches("p:not([class])") for node in islice(following, 2)] == [True, True]


def _goes_on(block: Node, parent: Node, subject: Subject) -> bool:
    """Whether the text in this block goes on in the rest of its parent."""
    siblings = [child for child in sized(parent) if child is not block and child not in subject.asides]
    if not siblings:
        return not is_named(block, "prose marks")
    foreign = sum(child.size for child in siblings if child.tag not in _FOREIGN and not _is_flow(child, block))
    if not _is_classed(block):
        return foreign <= _MOST_FOREIGN * parent.size
    pieces = (child for child in siblings if _marking(child) == _marking(block) or child.tag == "p")
    return any(child.size > _LONGEST_TITLE for child in pieces) and foreign <= _MOST_FOREIGN_IF_CLASSED * parent.size


def _is_flow(node: Node, paragraph: Node) -> bool:
    """Whether the node may have been written by the paragraph's author."""
    if node.tag == TEXT or node.tag in _FLOW:
        return True
    is_links = node.size >= _LEAST_PARAGRAPH and 2 * linked_size(node) >= node.size
    return not is_links and (not _is_classed(node) or _marking(node) == _marking(paragraph))


def _is_classed(node: Node) -> bool:
    return any(mark.startswith((".", "#", "[itemprop", "[data-")) for mark in template_marks(node))


def _marking(node: Node) -> tuple[str, ...]:
    """What the pieces of one text share. Tabs are built alike, but each holds a text of its own."""
    return node.tag, *node.marks[: None if title_in(node) and is_named(node, "tab marks") else 1]


def _text_of(parent: Node, blocks: list[Node], subject: Subject) -> Fact:
    """Where the parent holds other things too, its text is these blocks and what an author wrote around them."""
    siblings = [node for node in sized(parent) if node not in subject.asides]
    written = {node for node in siblings if node.tag in _FLOW and not _is_classed(node)}
    if len(blocks) == 1 and (blocks[0] not in written or len(siblings) == 1):
        return Fact("prose", blocks[0])
    first, last = siblings.index(blocks[0]), siblings.index(blocks[-1])
    value = list(filter(written.union(blocks).__contains__, siblings[first : last + 1]))
    return Fact("prose", parent, value + [node for node in siblings[last + 1 :] if node in written and node.tag == "p"])


def prose_selectors(facts: Sequence[Fact], subjects: Mapping[Node, Subject]) -> tuple[str, str]:
    """CSS for the blocks that make up the text, or "" if the element is all text, and CSS for what to leave out."""
    pieces = [block for fact in facts if fact.value != [fact.node] for block in fact.value]
    kept = [_step(block) if _is_classed(block) else f"{tag_of([block])}:not([class])" for block in pieces]
    if pieces:
        # The heading that labels the text is no part of it.
        flow = [tag for tag in _FLOW if tag not in HEADINGS or not all(fact.label for fact in facts)]
        kept = [
            f":is({', '.join(flow)}):not([class])",
            "p ~ :is(h2, h3, h4)",  # A template may give an author's subheadings a class.
            *(step for step in kept if step.partition(":")[0] not in _FLOW),
        ]
    skipped = [*_title_steps(facts, subjects), *_FOREIGN[1:], _CAPTION, *_aside_steps(facts, subjects)]
    if all(fact.label and fact.value == [fact.node] and title_in(fact.node) for fact in facts):
        skipped += dict.fromkeys(map(_way_to_title, facts))
    return ", ".join(f":scope > {step}" for step in list(dict.fromkeys(kept))[:_MOST_SELECTORS]), ", ".join(skipped)


def _way_to_title(text: Fact) -> str:
    title = innermost(text.node).children[0]
    depth = list(title.ancestors()).index(text.node)
    return f":scope{' > *' * depth} > {title.tag}:first-child"


def _title_steps(facts: Sequence[Fact], subjects: Mapping[Node, Subject]) -> list[str]:
    """CSS for the page's heading, if the text's element holds it and anything sets it apart."""
    headings = (subjects[fact.node.page].heading for fact in facts if fact.node in subjects[fact.node.page].frame)
    marked = (each for each in headings if each and (each.tag == "h1" or each.marks))
    return list(dict.fromkeys("h1" if each.tag == "h1" else _step(each) for each in marked))


def _aside_steps(facts: Sequence[Fact], subjects: Mapping[Node, Subject]) -> list[str]:
    """An author's own list or section may look like an aside, but it has no class."""
    nodes = [node for fact in facts for block in fact.value for node in block.walk() if node is not fact.node]
    asides = (node for node in nodes if node in subjects[node.page].asides and node.size and _is_classed(node))
    counts = Counter(_step(node) for node in asides if node.tag not in (*_FOREIGN, *HEADINGS, "p"))
    counts.update(_step(node) for node in nodes if is_byline(node))
    return [step for step, _ in counts.most_common(_MOST_SELECTORS)]


def title_in(block: Node) -> Node | None:
    """The short heading that opens a block, such as "Description"."""
    block = innermost(block)
    first = block.children[0] if len(sized(block)) > 1 else None
    return first if first and first.tag in HEADINGS and 0 < first.size <= _LONGEST_TITLE else None


def _step(node: Node) -> str:
    return tag_of([node]) + "".join(stable_first(list(node.marks))[:1])
