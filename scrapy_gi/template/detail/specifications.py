"""The facts that a page labels: the rows of a specification table, a definition list, or lines like `Weight: 2 kg`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, takewhile

from scrapy_gi.documents.text import INLINE, KEYS, label_of
from scrapy_gi.limits import check_time
from scrapy_gi.template.detail.fact import Fact, innermost, is_line, sized
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import is_named, says
from scrapy_gi.template.structure.running_text import is_label
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.wordlists import index, phrase

_LONGEST_LABEL = 45
_MOST_LABEL_WORDS = 4
_LONGEST_LINE = 400
_LEAST_ROWS = 3
_MOST_PAIRS = 4
_MOST_VALUE_NODES = 80
_MOST_FACTS = 400
_HEADINGS = "h2, h3, h4, h5, h6"

#: The texts that may be labels though nothing marks them so, each with whether every one of several pages has it.
Recurring = Mapping[str, bool]


def labelled_facts(subjects: Sequence[Subject]) -> list[list[Fact]]:
    """The labelled facts on each page."""
    texts = (
        {node.text for node in subject.walk() if node.tag == TEXT and node.size <= _LONGEST_LABEL}
        for subject in subjects
    )
    pages_with = Counter(chain.from_iterable(texts))
    if len(subjects) == 1:
        # One page doesn't show what recurs, so any words without a number may be a label.
        recurring = {text: False for text in pages_with if not any(map(str.isdigit, text))}
    else:
        recurring = {text: count == len(subjects) for text, count in pages_with.items() if count > 1}
    facts = [_on_page(subject, recurring) for subject in subjects]
    _tell_apart_by_number(facts)
    return facts


def _tell_apart_by_number(facts: list[list[Fact]]) -> None:
    """A label is known by its words alone, unless a page has two that differ in a number, as ISBN-10 and ISBN-13 do."""
    numbered = {fact: KEYS["numbered"](fact.node.element) for found in facts for fact in found if fact.form != "run"}
    pairs = set()
    for found in facts:
        variants = Counter(key for key, _ in {(fact.key, numbered[fact]) for fact in found if fact in numbered})
        pairs |= {key for key, count in variants.items() if count == 2}  # More are the steps or entries of a list.
    for fact, key in numbered.items():
        if fact.key in pairs:
            fact.key = "numbered", key


def _on_page(subject: Subject, recurring: Recurring) -> list[Fact]:
    facts: list[Fact] = []
    for parent in subject.walk():
        if parent.size and parent.tag != TEXT and parent is not subject.heading and len(facts) < _MOST_FACTS:
            check_time()
            children = [c for c in parent.children if (c.size or c.tag == "br") and c not in subject.asides]
            ways = _by_header(parent), _by_element(parent, children, recurring), _by_text(parent, children)
            found = islice(chain(*ways), _MOST_FACTS)
            facts += [fact for fact in found if fact.key and fact.key[1] and subject.frame.isdisjoint(fact.value)]
    return _without_overlaps(facts)


def _without_overlaps(facts: list[Fact]) -> list[Fact]:
    """Where one fact's value holds another, the outer label is a section's title or the inner one a part of a value."""
    by_node = {fact.node: fact for fact in facts}
    dropped: set[Fact] = set()
    for outer in (fact for fact in facts if fact.form == "next"):
        inner = [by_node[node] for node in outer.value[0].walk() if node in by_node]
        if len(inner) == 1 and outer.node.tag in ("dt", "th", "td"):
            dropped.update(fact for fact in inner if fact.node.tag not in ("dt", "th"))
        elif len(inner) > 1 or (inner and outer.value[0].size <= _LONGEST_LINE and _gives_way(outer, inner[0])):
            dropped.add(outer)
    return [fact for fact in facts if fact not in dropped]


def _gives_way(outer: Fact, inner: Fact) -> bool:
    """Whether the outer label is only a title, or has no value before the inner one."""
    return not is_label(outer.node) or outer.value[0].first_text() is inner.node.first_text()


def _by_element(parent: Node, children: list[Node], recurring: Recurring) -> Iterator[Fact]:
    """The labels that have an element to themselves."""
    if parent.tag == "tr" and _is_row_of_pairs(parent, recurring):
        for name, value in zip(parent.children[::2], parent.children[1::2], strict=True):
            yield from _before([value] if value.size else [], name, is_marked=True)
        return
    if parent.tag == "tr" and (is_row_of_data(parent) or any(map(_by_header, islice(parent.ancestors(), 2)))):
        return
    for at, child in enumerate(children[:-1]):
        if child.tag == TEXT or not 0 < child.size <= _LONGEST_LABEL or children[at + 1].tag == "th":
            continue
        if children[at + 1].tag == "br":
            yield from _over_a_line(children[max(0, at - 1) : at + _MOST_VALUE_NODES], child, recurring)
            continue
        is_marked = is_label(child) or child.tag in ("dt", "th") or children[at + 1].text.startswith((":", "："))
        is_row = at == 0 and _is_row_of_facts(parent, recurring)
        if is_marked or is_row or _heads_a_line(children[at : at + 3], recurring):
            yield from _before(_value(children[at + 1 : at + _MOST_VALUE_NODES]), child, is_marked=is_marked)


def _heads_a_line(siblings: list[Node], recurring: Recurring) -> bool:
    """Whether a small heading that all pages have is followed by one short line, and then by a like heading."""
    heading, value, *following = siblings
    is_alone = all(each.tag == heading.tag for each in following)
    is_short = value.tag in ("p", "div", "span") and value.size <= 2 * _LONGEST_LABEL and is_line(value)
    return heading.tag in ("h3", "h4", "h5", "h6") and bool(recurring.get(heading.text)) and is_alone and is_short


def _before(value: list[Node], label: Node, *, is_marked: bool) -> Iterator[Fact]:
    """A heading over several blocks is the title of a section, and a label before a button belongs to its form."""
    if not value or says(value[0].first_text().text[:30], "buy"):
        return
    if is_marked or not label.first_text().element.closest(_HEADINGS) or _is_one_value(value):
        is_one_element = len(value) == 1 and value[0].tag != TEXT and value[0] is _next_element(label)
        key = KEYS["label"](label.element)
        yield Fact("next" if is_one_element else "after", label, value, label.text, ("label", key))


def _over_a_line(siblings: list[Node], label: Node, recurring: Recurring) -> Iterator[Fact]:
    """A label in bold that has a line to itself, and its value in the next."""
    at = siblings.index(label)
    is_alone = not at or _breaks_line(siblings[0])
    value = list(takewhile(lambda node: not _breaks_line(node), siblings[at + 2 :]))
    is_bold = innermost(label).tag in ("b", "strong") and not label.first_text().element.closest("a")
    is_known = is_label(label) or (is_bold and recurring.get(label.text))
    if is_alone and is_known and value and not (is_label(value[0]) or label_of(value[0].text)):
        yield Fact("below", label, value, label.text, ("label", KEYS["label"](label.element)))


def _by_text(parent: Node, children: list[Node]) -> Iterator[Fact]:
    """The lines that open with a label and a colon."""
    if parent.tag in ("a", "h1", "h2", "h3", "button"):
        return
    lines = [list(line) for is_break, line in groupby(children, _breaks_line) if not is_break]
    for line in lines:
        first = line[0]
        label = first.text.replace("：", ":").partition(":")[0]
        if first.tag != TEXT or not label_of(first.text) or len(label.split()) > _MOST_LABEL_WORDS or label[0] == "(":
            continue
        if sum(node.size for node in line) <= _LONGEST_LINE and (len(line) > 1 or not first.ends_with_colon):
            is_alone = len(line) == len(children)
            yield Fact("text" if is_alone else "run", parent, line, label, ("label", label_of(first.text)))


def _is_one_value(nodes: list[Node]) -> bool:
    inner = map(innermost, nodes)
    return all(is_line(node) or (node.tag in ("ul", "ol") and all(map(is_line, sized(node)))) for node in inner)


def _breaks_line(node: Node) -> bool:
    return node.tag != TEXT and node.tag not in INLINE


def _next_element(node: Node) -> Node | None:
    siblings = node.parent.children if node.parent else [node]
    return next((each for each in siblings[siblings.index(node) + 1 :] if each.tag != TEXT), None)


def _value(following: list[Node]) -> list[Node]:
    """The rest of the label's line, or else the block or the definitions that follow it."""
    if following[0].tag == "dd":
        return list(takewhile(lambda node: node.tag == "dd", following))
    if following[0].tag == "li":
        links = list(takewhile(lambda node: node.tag == "li" and node.first_text().element.closest("a"), following))
        if len(links) > 1:
            return links
    value: list[Node] = []
    for node in following:
        if (node.tag != TEXT and is_label(node)) or (_breaks_line(node) and any(each.weight for each in value)):
            break
        if _breaks_line(node):
            return [node] if node.weight else []
        value.append(node)
    return value if any(node.weight for node in value) else []


def _is_row_of_facts(row: Node, recurring: Recurring) -> bool:
    """Whether this is a name and then a value, as its class, the other pages or its like siblings show."""
    if not _is_pair(row):
        return False
    name, value = sized(row)
    if not name.first_text().element.closest("a, button"):
        varies = recurring.get(name.text) and value.text not in recurring and value.size <= _LONGEST_LABEL
        if varies or (name.text in recurring and is_named(name, "label marks")):
            return True
    elif row.tag != "tr":
        return False
    while row.parent and len(sized(row.parent)) == 1:
        row = row.parent
    rows = [node for node in row.parent.children[:40] if node.size and node.tag == row.tag] if row.parent else []
    # The row's own name needn't recur, since one page may be alone in having this fact.
    known = sum(_is_pair(pair) and sized(pair)[0].text in recurring for pair in map(innermost, rows))
    return known >= max(_LEAST_ROWS, len(rows) / 2)


def _is_row_of_pairs(row: Node, recurring: Recurring) -> bool:
    """Whether names and values take turns in a table's row, with nothing to mark the names."""
    names, values = row.children[::2], row.children[1::2]
    if not 1 < len(names) == len(values) <= _MOST_PAIRS or not is_row_of_data(row):
        return False
    are_names = all(recurring.get(each.text) or phrase(each.text) in index("names") for each in names)
    return are_names and not all(recurring.get(each.text) for each in values) and not row.element.select_one("a")


def _is_pair(node: Node) -> bool:
    cells = sized(node)
    if len(cells) != 2 or cells[0].tag in (TEXT, "a", "button") or cells[0].size > _LONGEST_LABEL:
        return False
    return any(map(str.isalpha, cells[0].text)) and not node.element.closest("a, button")


def is_row_of_data(row: Node) -> bool:
    """Whether a table's row has several values and no labels of its own between them, as statistics have."""
    cells = sized(row)
    return len(cells) > 3 and not any(cell.tag == "th" or is_label(cell) for cell in cells[1:])


def _by_header(table: Node) -> list[Fact]:
    """The cells of a table that has a row of headers and one row of values."""
    rows = [node for node in table.walk() if node.tag == "tr"] if table.tag == "table" and table.extent < 100 else []
    if len(rows) != 2 or len(rows[0].children) != len(rows[1].children):
        return []
    pairs = list(zip(rows[0].children, rows[1].children, strict=True))
    if not all(header.tag == "th" and cell.tag == "td" for header, cell in pairs):
        return []
    keyed = ((header, cell, KEYS["label"](header.element)) for header, cell in pairs if cell.size)
    return [Fact("under", header, [cell], header.text, ("label", key)) for header, cell, key in keyed]
