"""Text that its authors formatted, such as a post's body. It is one value, whatever its markup."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from scrapy_gi.documents.text import INLINE
from scrapy_gi.template.structure.running_text import NodeKind, Strings, kind_of
from scrapy_gi.template.tree import TEXT, Node, joined

#: Authors use these blocks, and templates seldom do. The other `BLOCKS` are used by both.
_QUOTING = frozenset(["blockquote", "figure", "pre"])
_HEADINGS = frozenset(["h2", "h3", "h4", "h5", "h6"])
BLOCKS = _QUOTING | _HEADINGS | {"br", "dl", "hr", "ol", "p", "table", "ul"}
_PLAIN_TAGS = frozenset(["blockquote", "br", "div", "h2", "h3", "h4", "h5", "hr", "li", "ol", "p", "ul"])
_TEXT_HOLDERS = ("p", "div", "li", "td", "dd", "span", "font")
_SENTENCE_ENDS = tuple(".!?…。！？")
_LONG_LINE = 60
_LEAST_SIZE = 120
_INSTANCES_READ = 20
#: A template gives most instances one outline. Authors give fewer than this share the same.
_TEMPLATE_SHARE = 0.7


def join_free_text(strings: Strings) -> Strings:
    """The same strings, with paragraphs and the blocks among them as one text, if they are free text."""
    sizes: Counter[NodeKind] = Counter()
    for node in (node for string in strings.values() for node in string if node.tag == "p"):
        sizes[kind_of(node)] += node.size
    if not sizes:
        return strings
    paragraph = max(sizes, key=sizes.__getitem__)
    runs = _runs(strings, _authored_kinds(strings, paragraph))
    paragraphs = [[node for node in run if kind_of(node) == paragraph] for run in runs.values()]
    is_together = sum(node.size for each in paragraphs for node in each) >= 0.9 * sizes[paragraph]
    if not (is_together and _are_sentences(paragraphs) and _is_written(list(runs.values()))):
        return strings
    return {owner: _with_joined(string, runs[owner]) if owner in runs else string for owner, string in strings.items()}


def has_blocks(text: Node) -> bool:
    """Whether a text was joined from blocks, and not from running text."""
    return any(child.tag != TEXT and child.tag not in INLINE for child in text.children)


def _authored_kinds(strings: Strings, paragraph: NodeKind) -> set[NodeKind]:
    """The kinds of block that belong to the text. One that each instance has exactly once is the template's."""
    authored, once = set[NodeKind](), Counter[NodeKind]()
    for string in strings.values():
        kinds = list(map(kind_of, string))
        places = [index for index, kind in enumerate(kinds) if kind == paragraph]
        authored.update(kinds[places[0] : places[-1]] if places else ())
        authored.update((tag, marks) for tag, marks in kinds if tag in _QUOTING or (tag in BLOCKS and not marks))
        once.update(kind for kind, count in Counter(kinds).items() if count == 1)
    fixed = {kind for kind, count in once.items() if count >= 0.9 * len(strings)}
    return {kind for kind in authored - fixed if kind[0] != TEXT} | {paragraph}


def _runs(strings: Strings, authored: set[NodeKind]) -> dict[int, list[Node]]:
    """Each instance's longest run of authored blocks. A heading with which nearly all of them open is the title."""
    runs = {owner: run for owner, string in strings.items() if (run := _longest_run(string, authored))}
    has_titles = sum(run[0].tag in _HEADINGS for run in runs.values()) > 0.9 * len(runs)
    return {owner: run[1:] for owner, run in runs.items() if run[1:]} if has_titles else runs


def _longest_run(string: list[Node], authored: set[NodeKind]) -> list[Node]:
    runs = [
        list(nodes) for is_authored, nodes in groupby(string, lambda node: kind_of(node) in authored) if is_authored
    ]
    return max((run for run in runs if any(node.size for node in run)), key=_size, default=[])


def _size(nodes: Iterable[Node]) -> int:
    return sum(node.size for node in nodes)


def _are_sentences(paragraphs: list[list[Node]]) -> bool:
    """Whether the paragraphs are mostly sentences. Short lines that most records have are fields instead."""
    lines = [[_is_sentence(node) for node in each if node.size] for each in paragraphs]
    with_a_line = sum(not all(each) for each in lines)
    return sum(map(sum, lines)) > 0.6 * sum(map(len, lines)) and with_a_line < _TEMPLATE_SHARE * len(lines)


def _is_sentence(node: Node) -> bool:
    return node.size > _LONG_LINE or node.text.endswith(_SENTENCE_ENDS)


def _is_written(runs: list[list[Node]]) -> bool:
    """Whether an author wrote the blocks: their tags vary between records, or they are always several paragraphs."""
    outlines = Counter(tuple(node.tag for node in run) for run in runs)
    (usual, count), *others = outlines.most_common()
    return (len(others) > 1 and count < _TEMPLATE_SHARE * len(runs)) or (len(usual) > 2 and set(usual) == {"p"})


def _with_joined(string: list[Node], run: list[Node]) -> list[Node]:
    start = string.index(run[0])
    return [*string[:start], joined(TEXT, run), *string[start + len(run) :]]


def is_free_text(instances: Iterable[Node]) -> bool:
    """Whether whole elements are long texts in plain markup, such as broken lines, each with its own outline."""
    nodes = [node for node in instances if node.size]
    if len(nodes) < 2 or _size(nodes) < _LEAST_SIZE * len(nodes) or not _has_plain_markup(nodes):
        return False
    outlines = Counter(tuple(child.tag for child in node.children if child.tag in _PLAIN_TAGS) for node in nodes)
    headed = sum(node.first_text().element.tag not in _TEXT_HOLDERS for node in nodes)
    is_irregular = len(outlines) > 2 and max(headed - 1, *outlines.values()) < _TEMPLATE_SHARE * len(nodes)
    return is_irregular and _is_mostly_prose(nodes[:_INSTANCES_READ])


def _has_plain_markup(nodes: list[Node]) -> bool:
    if sum(_has_class(child) for node in nodes for child in node.children) >= len(nodes):
        return False
    below = [inner for node in nodes[:_INSTANCES_READ] for inner in node.walk() if inner is not node]
    elements = [node for node in below if node.tag != TEXT]
    marked = sum(_has_class(node) or not (node.tag in _PLAIN_TAGS or node.tag in INLINE) for node in elements)
    return marked <= 0.15 * len(elements) and any(node.tag in ("p", "br", "li") for node in elements)


def _has_class(node: Node) -> bool:
    return any(mark[0] == "." for mark in node.marks)


def _is_mostly_prose(nodes: list[Node]) -> bool:
    sizes = [inner.size for node in nodes for inner in node.walk() if inner.tag == TEXT]
    return 2 * sum(size for size in sizes if size > _LONG_LINE) > sum(sizes)
