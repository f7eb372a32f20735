"""Which elements are records: promoted ones are, wherever they stand; adverts, placeholders and header rows aren't."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import islice
from statistics import median

from scrapy_gi.documents.grid import header_rows_of
from scrapy_gi.template.pooling import Pool
from scrapy_gi.template.tree import TEXT, Node, likeness, link_start, shared_marks, width

# A list's core is the features that most of its records have. An element needs these shares of it in order to:
_CORE_OF_A_RECORD = 0.4  # stay, if it is of the records' own kind;
_CORE_OF_AN_ANCHOR = 0.55  # start a record that spans siblings;
_CORE_OF_A_SIBLING = 0.75  # join, if it is a sibling of another kind;
_CORE_OF_A_STRANGER = 0.85  # join, if it stands in another container.
#: A core of so many features isn't matched by chance.
_DISTINCTIVE = 8
_LONGEST_BUTTON = 20
#: An element with less than this share of a record's usual weight may be a pager or a teaser.
_LIGHT = 0.55
_HIDING_CLASS = re.compile(r"\.(?:is-)?(?:hidden|hide|d-none)")
_DIGIT = re.compile(r"\d")


def core_features(records: list[Node]) -> int:
    """The features that most of these records have."""
    variants = Counter(record.features for record in records).most_common(40)
    needed = 0.7 * sum(count for _, count in variants)
    anywhere, everywhere = 0, -1
    for features, _ in variants:
        anywhere |= features
        everywhere &= features
    core, open_bits = everywhere, anywhere ^ everywhere
    while open_bits:
        bit = open_bits & -open_bits
        open_bits ^= bit
        if sum([count for features, count in variants if features & bit]) >= needed:
            core |= bit
    return core


def _share(node: Node, core: int) -> float:
    """The share of the core features that the node has."""
    return (node.features & core).bit_count() / core.bit_count() if core else 1.0


def real_records(records: list[Node]) -> list[Node]:
    """The elements, without placeholders, pagers and adverts, and without any frame around a promoted record."""
    if not records:
        return []
    # A container whose records are all hidden is a tab, but a hidden element among shown ones is a placeholder.
    shown = {record.parent for record in records if not _hides(record)}
    hidden = {record for record in records if _hides(record) and record.parent in shown}
    if len({record.text for record in hidden}) > max(2, len(hidden) / 2):
        hidden = set()  # Many different hidden ones are waiting for a "show more" button.
    unreal = hidden | _placeholders(records)
    outline = _usual_outline(records)
    records = [inner for record in records if record not in unreal for inner in _unwrapped(record, outline)]
    core = core_features(records) if records else 0
    odd = _stubs(records)
    return [record for record in records if _share(record, core) >= _CORE_OF_A_RECORD and record not in odd]


def _stubs(records: list[Node]) -> set[Node]:
    """The pagers and teasers among the records. They hold much less, and lead to another kind of page."""
    if len(records) < 4:
        return set()
    usual = median(record.weight for record in records)
    light = [record for record in records if record.weight < _LIGHT * usual and not _has_title(record)]
    shape = usual_link(records) if light else ""
    return {record for record in light if shape and shape not in _link_shapes(record)}


def _has_title(record: Node) -> bool:
    return any(node.tag == TEXT and width(node.text) > _LONGEST_BUTTON for node in record.walk())


def _link_shapes(record: Node) -> set[str]:
    return {link_start(node) for node in islice(record.walk(), 200) if node.tag == "a"}


def usual_link(records: list[Node]) -> str:
    """How the address starts that nearly every record links to, or ""."""
    sample = records[:: len(records) // 20 + 1]
    shapes = Counter(shape for record in sample for shape in sorted(_link_shapes(record)) if shape)
    return next((shape for shape, count in shapes.most_common(1) if count >= 0.75 * len(sample)), "")


def separate_lists(records: list[Node]) -> list[list[Node]]:
    """Divides a pool whose elements are alike only by chance, as a menu and a list of headlines are."""
    by_parent: dict[Node, list[Node]] = defaultdict(list)
    for record in records:
        by_parent[record.parent or record].append(record)
    if not 1 < len(by_parent) <= len(records) / 4 or core_features(records).bit_count() >= _DISTINCTIVE:
        return [records]
    lists: list[tuple[Node, str, float, list[Node]]] = []
    for parent, members in by_parent.items():
        link, weight = usual_link(members), median(record.weight for record in members)
        for other, other_link, other_weight, found in lists[:20]:
            is_same_size = _setting(parent) == _setting(other) or 0.66 < weight / other_weight < 1.5
            if len(members) < 3 or (is_same_size and link == other_link):
                found += members
                break
        else:
            lists.append((parent, link, weight, members))
    return [found for *_, found in lists]


def _hides(node: Node) -> bool:
    return node.hidden or any(map(_HIDING_CLASS.fullmatch, node.marks))


def _placeholders(records: list[Node]) -> set[Node]:
    """The elements that all have the same text, and a class that no other record has."""
    by_marks: dict[tuple[str, ...], list[Node]] = defaultdict(list)
    for record in records:
        by_marks[tuple(mark for mark in record.marks if mark[0] == ".")].append(record)
    copies = [group for group in by_marks.values() if len(group) > 2 and all(r.text == group[0].text for r in group)]
    if len(copies) == len(by_marks):
        return set()
    # An item that several of the sample's lists show has its id in a class too, but stands once on each page.
    shape = usual_link(records) if copies else ""
    copies = [g for g in copies if len({each.page for each in g}) < len(g) or shape not in _link_shapes(g[0]) - {""}]
    return {record for group in copies for record in group}


def look_alikes(records: list[Node], pools: list[Pool], *, are_anchors: bool = False) -> list[Node]:
    """The records that are styled or placed differently, and so fell into other pools."""
    core, outline = core_features(records), _usual_outline(records)
    tag, marks = records[0].tag, set(shared_marks(records))
    members, parents = set(records), {record.parent for record in records if record.parent}
    above = {ancestor for parent in parents for ancestor in (parent, *parent.ancestors())}
    settings = {_setting(parent) for parent in parents}
    heaviest = max(record.weight for record in records)

    def belongs(node: Node) -> bool:
        if node.parent is None or not 0 < node.weight <= 3 * heaviest or node in above:
            return False
        share = _share(node, core)
        if share < (_CORE_OF_AN_ANCHOR if node.tag == tag else _CORE_OF_A_RECORD) or _hides(node) > records[0].hidden:
            return False
        if node.parent in parents:
            return core.bit_count() >= 4 and (are_anchors or node.tag != tag or share >= _CORE_OF_A_SIBLING)
        # The elements just around and just inside a record have much the same features, but not its children.
        if share < _CORE_OF_A_STRANGER or likeness(node.features, core) < 0.7 or not _has_outline(node, outline):
            return False
        in_like_container = core.bit_count() >= 3 and _setting(node.parent) in settings and any(_setting(node.parent))
        is_distinctive = core.bit_count() >= _DISTINCTIVE and (not marks or not marks.isdisjoint(node.marks))
        return (in_like_container or is_distinctive) and members.isdisjoint(node.ancestors())

    found = []
    for pool in pools:
        is_comparable = pool.nodes[0].tag == tag or (
            pool.nodes[0].parent in parents and not marks.isdisjoint(pool.nodes[0].marks)
        )
        if is_comparable and (nodes := [n for n in pool.nodes if n not in members and belongs(n)]):
            headers = set(header_rows(nodes))
            found += [node for node in nodes if node not in headers]
            members.update(nodes)
    return found


def without_copies(records: list[Node]) -> list[Node]:
    """Leaves out a second copy of the list, made for another screen size. Equal records in one list both stay."""
    by_parent: dict[Node | None, list[Node]] = defaultdict(list)
    for record in records:
        by_parent[record.parent].append(record)
    if len(by_parent) == len({record.page for record in records}):
        return records
    seen: dict[tuple[Node, str], Hashable] = {}
    copies = set()
    for parent, members in by_parent.items():
        texts = {(record.page, record.text) for record in members}
        # Like containers are groups, such as days, and those may well list the same things.
        setting = parent and _setting(parent)
        if len(texts) > 2 and sum(seen.setdefault(text, setting) != setting for text in texts) > 0.8 * len(texts):
            copies.add(parent)
    return [record for record in records if record.parent not in copies]


def _usual_outline(records: list[Node]) -> set[Hashable]:
    """The children that most records have."""
    sample = records[:: len(records) // 40 + 1]
    counts = Counter(name for record in sample for name in {(c.tag, c.marks[:1]) for c in record.children if c.weight})
    return {name for name, count in counts.items() if count > 0.6 * len(sample)}


def _has_outline(node: Node, outline: set[Hashable]) -> bool:
    return not outline or any((child.tag, child.marks[:1]) in outline for child in node.children)


def _unwrapped(record: Node, outline: set[Hashable]) -> list[Node]:
    """The record itself or, if it is only a frame such as promoted records get, the records inside it."""
    level = [record]
    for _ in range(3):
        if found := [node for node in level if node.tag == record.tag and _has_outline(node, outline)]:
            return found if sum(node.weight for node in found) > 0.7 * record.weight else [record]
        level = [child for node in level for child in node.children]
    return [record]


def _setting(container: Node) -> tuple[tuple[str, ...], ...]:
    """The marks of a container and of the element around it."""
    return container.marks, container.parent.marks if container.parent else ()


def header_rows(rows: list[Node]) -> list[Node]:
    """The rows that are marked up as headers, and a first row that lacks the numbers or links of all the others."""
    if len(rows) < 3:
        return []
    if rows[0].tag != "tr":
        return rows[:1] if _heads_other_elements(rows[0], rows[1:20]) else []
    tables = filter(None, {row.element.closest("table") for row in rows[:20]})
    marked = {header for table in tables for header in header_rows_of(table)}
    firsts: dict[Node | None, Node] = {}
    telling = _usual_contents([row for row in rows if firsts.setdefault(row.parent, row) is not row][:20])
    for row in firsts.values():
        if all(cell.tag == "th" for cell in row.children) or (telling and telling.isdisjoint(_contents(row))):
            marked.add(row.element)
    return [row for row in rows if row.element in marked]


def _heads_other_elements(first: Node, rows: list[Node]) -> bool:
    """Whether the first row of a grid is its header: it has only words, and the rows numbers and links."""
    first, *rows = map(_cell_holder, (first, *rows))
    if not 2 < len(first.children) == len(rows[0].children) or _contents(first) or first.element.select_one("a, img"):
        return False
    return len({kind for _, kind in set.intersection(*map(_contents, rows))}) == 2


def _cell_holder(row: Node) -> Node:
    while len(row.children) == 1 and row.children[0].tag != TEXT:
        row = row.children[0]
    return row


def _usual_contents(rows: list[Node]) -> set[tuple[int, str]]:
    """The columns in which nearly every row has a number or, if there are none, a link."""
    counts = Counter(content for row in rows for content in _contents(row))
    usual = {content for content, count in counts.items() if count >= 0.9 * len(rows) and len(rows) > 1}
    return {content for content in usual if content[1] == "number"} or usual


def _contents(row: Node) -> set[tuple[int, str]]:
    cells = [cell for cell in row.children if cell.tag != TEXT][:50]
    numbers = {(index, "number") for index, cell in enumerate(cells) if _DIGIT.search(cell.text)}
    return numbers | {(index, "link") for index, cell in enumerate(cells) if cell.element.select_one("a[href]")}
