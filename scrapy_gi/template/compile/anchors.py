"""The CSS that finds the records on a page, and the heading above each group of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from turbohtml import Document, Element

from scrapy_gi.template.compile.selectors import refine, stable_first, tag_of
from scrapy_gi.template.tree import TEXT, Node, shared_marks

_CONTEXTS_TRIED = 12
_MOST_PLACES = 6
_LONGEST_HEADING = 100


def anchor_css(nodes: list[Node], documents: list[Document], *, exact: bool = False) -> str:
    """CSS for the nodes. Unless it must be `exact`, it may also match elements without text, which give no record."""
    by_path: dict[tuple[str, ...], list[Node]] = defaultdict(list)
    paths: dict[Node | None, tuple[str, ...]] = {}
    for node in nodes:
        if node.parent not in paths:
            paths[node.parent] = tuple(above.tag for above in node.ancestors())
        by_path[paths[node.parent]].append(node)
    wanted = {node.element for node in nodes}
    selectors: list[str] = []
    covered: set[Element] = set()
    for group in sorted(by_path.values(), key=lambda group: -len(group))[:_MOST_PLACES]:
        if not covered.issuperset(node.element for node in group):
            selectors.append(_css_for(group, wanted, documents, exact))
            covered.update(element for document in documents for element in document.select(selectors[-1]))
    return ", ".join(selectors)


def widened(nodes: list[Node], documents: list[Document]) -> str | None:
    """The anchor without its container, if the records' own class finds nothing else on these pages."""
    tag, wanted = tag_of(nodes), {node.element for node in nodes}

    def matches(css: str) -> set[Element]:
        found = {element for document in documents for element in document.select(css)}
        # A record whose end tag is missing holds the ones after it, and is no false match.
        return {e for e in found if e in wanted or (e.text.strip() and e.select_one(css) is None)}

    steps = [tag + mark + _cells(nodes) for mark in stable_first(shared_marks(nodes))[:3]]
    if exact := next((step for step in steps if matches(step) == wanted), None):
        return exact
    # Conditions may tell the records from their header, but another list under the same class needs the container.
    parents = {node.element.parent for node in nodes}
    for step in steps[:1]:
        if all(element.parent in parents for element in matches(step)):
            css, errors = refine("", step, nodes, matches, conditions="own")
            return None if errors else css
    return None


def _cells(nodes: list[Node]) -> str:
    """The condition that a row has several cells, if these rows do. A row of one is a notice or a pager."""
    return ":has(> :nth-child(2))" if all(node.tag == "tr" and len(node.children) > 1 for node in nodes) else ""


def _css_for(nodes: list[Node], allowed: set[Element], documents: list[Document], exact: bool) -> str:
    wanted = {node.element for node in nodes}

    def matches(css: str) -> set[Element]:
        found = {element for document in documents for element in document.select(css)}
        strays = found - allowed
        return (found & wanted) | (strays if exact else {element for element in strays if element.text.strip()})

    tag = tag_of(nodes)
    steps = [tag + mark + _cells(nodes) for mark in ("", *stable_first(shared_marks(nodes))[:4])]
    options = [(context, step) for context in _contexts(nodes) for step in steps]
    errors = {}
    for context, step in options:
        errors[context, step] = len(matches(context + step) ^ wanted)
        if not errors[context, step]:
            return context + step
    context, step = min(options, key=lambda option: errors[option])
    css, remaining = refine(context, step, nodes, matches, conditions="neighbours" if exact else "own")
    if remaining and (narrower := _narrowed_container(nodes, documents)):
        other, fewer = refine(narrower, step, nodes, matches, conditions="neighbours" if exact else "own")
        if fewer < remaining:
            return other
    return css


def _levels(nodes: list[Node]) -> Iterator[list[Node]]:
    """The nodes' parents, then theirs, up to the body."""
    level = nodes
    while level := list(dict.fromkeys(node.parent for node in level if node.parent)):
        yield level


def _contexts(nodes: list[Node]) -> list[str]:
    """Ways down to the nodes from a marked ancestor, the nearest first."""
    contexts, below = [], ""
    for level in _levels(nodes):
        tag = tag_of(level)
        if tag == "body":
            contexts.append(f"body > {below}")
        else:
            marks = stable_first(shared_marks(level))[:3]
            contexts += [f"{tag}{mark} > {below}" for mark in marks]
            tag += "".join(marks[:1])
        below = f"{tag} > {below}"
        if len(contexts) >= _CONTEXTS_TRIED or len(below) > 1000:
            break
    return contexts or [below]


def _narrowed_container(nodes: list[Node], documents: list[Document]) -> str | None:
    """The whole way from the body, each step narrowed where it also leads to other lists."""
    levels = list(_levels(nodes))[-2::-1]
    if len(levels) > 30:
        return None
    context = "body > "
    for level in levels:
        above = {node.parent.element for node in level if node.parent}

        def matches(css: str, above: set[Element] = above, level: list[Node] = level) -> set[Element]:
            mine = {node.element for node in level}
            found = (element for document in documents for element in document.select(css))
            return {e for e in found if e in mine or (e.parent in above and e.find(nodes[0].tag) is not None)}

        context = refine(context, tag_of(level), level, matches)[0] + " > "
    return context


def group_headings(records: list[Node], *, most: float) -> list[Node]:
    """The short texts that stand above groups of records, such as a day above its events."""
    level = records
    for _ in range(4):
        found: dict[tuple[str, tuple[str, ...]], list[Node]] = defaultdict(list)
        inside = set(level)
        parents = list(dict.fromkeys(node.parent for node in level if node.parent))
        for parent in parents:
            waiting: dict[tuple[str, tuple[str, ...]], Node] = {}
            for child in parent.children:
                if child in inside:
                    for kind, heading in waiting.items():
                        found[kind].append(heading)
                    waiting = {}
                elif _may_be_heading(child):
                    waiting[child.tag, child.marks[:1]] = child
        for headings in found.values():
            if len(headings) <= most and _head_groups(headings, records):
                return headings
        level = parents
    return []


def _may_be_heading(node: Node) -> bool:
    if node.tag == TEXT or node.hidden or not 0 < node.size <= _LONGEST_HEADING:
        return False
    return sum(inner.tag == TEXT for inner in node.walk()) <= 3 and not node.element.select_one("input, button, select")


def _head_groups(headings: list[Node], records: list[Node]) -> bool:
    """Whether one page has several different headings, of which the first stands above its first record."""
    body, count = Counter(heading.page for heading in headings).most_common(1)[0]
    mine = [heading for heading in headings if heading.page is body]
    if count < 2 or len({heading.text for heading in mine}) < max(2, 0.8 * count):
        return False
    starts = set(records)
    return next(node for node in body.walk() if node in starts or node is mine[0]) is mine[0]
