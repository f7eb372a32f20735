"""Learning how to read a run of text that has no element of its own."""

from collections.abc import Iterator
from typing import NamedTuple

from turbohtml.query import escape_identifier

from scrapy_gi.documents.text import EMPHASIS, runs
from scrapy_gi.extraction.plan import Slot
from scrapy_gi.extraction.readers import after, nth
from scrapy_gi.extraction.sibling_rows import Row
from scrapy_gi.template.compile.selectors import stable_first, tag_of
from scrapy_gi.template.compile.terminals import can_be_row, places_of
from scrapy_gi.template.structure.free_text import BLOCKS, has_blocks
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.tree import TEXT, shared_marks

_INSTANCES_TRIED = 60
_MOST_RUNS = 12
_SIBLINGS_TRIED = 3


class RunReader(NamedTuple):
    #: The slot has no id yet.
    slot: Slot
    #: The sibling after which the run stands, or None if it is found among its parent's runs.
    follows: Part | None = None
    #: The numbers of the siblings with which it is parsed as a row.
    row: tuple[int, ...] = ()


def run_reader(part: Part) -> RunReader:
    """Of the ways to read the run, the first that gets most of the sample right."""
    parent = part.parent
    assert parent is not None
    if has_blocks(part.first) and not part.label:
        return RunReader(Slot(0, (), "prose", constants=(_blocks(part, parent), "script")))
    texts = [part] if part.label else list(filter(_is_bare_run, parent.children))
    structure = {child.tag for child in parent.children}
    through = tuple(sorted(_tags_within(texts) | (EMPHASIS - structure)))
    if part.label:
        return RunReader(Slot(0, (), "after", through=through), part.label)
    if part.keying:
        return RunReader(Slot(0, (), "labelled", part.keying.keys[0], through=through))
    owners = list(parent.nodes)[:_INSTANCES_TRIED]
    truth = ["".join(part.nodes[owner].text.split()) if owner in part.nodes else "" for owner in owners]
    options = []
    # A tag may be running text in one place and structure in another.
    for tags in dict.fromkeys([through, tuple(tag for tag in through if tag not in structure)]):
        for reader, values in _readers(part, parent, tags, owners, is_alone=len(texts) == 1):
            errors = sum("".join((value or "").split()) != text for value, text in zip(values, truth, strict=True))
            if not errors:
                return reader
            options.append((errors, reader))
    return min(options, key=lambda option: option[0])[1]


def _blocks(text: Part, parent: Part) -> str:
    """CSS for a free text's blocks: the children that may be any, less the kinds that are other parts."""
    blocks = [block for node in text.nodes.values() for block in node.children]
    tags = BLOCKS | {block.tag for block in blocks}
    others = []
    for sibling in (child for child in parent.children if child.tag in tags):
        nodes = list(sibling.nodes.values())
        css = tag_of(nodes) + ("".join(stable_first(shared_marks(nodes))[:1]) or ":not([class])")
        # A title may have the tag of the text's own headings.
        others.append(css + ":first-of-type" * any(block.element.matches(css) for block in blocks))
    listed = ", ".join(map(escape_identifier, sorted(tags)))
    return f":scope > :is({listed})" + "".join(f":not({css})" for css in dict.fromkeys(others))


def _is_bare_run(part: Part) -> bool:
    return part.tag == TEXT and not part.label and not has_blocks(part.first)


def _tags_within(texts: list[Part]) -> set[str]:
    return {inner.tag for part in texts for node in part.nodes.values() for inner in node.children} - {TEXT}


def _readers(
    part: Part, parent: Part, through: tuple[str, ...], owners: list[int], *, is_alone: bool
) -> Iterator[tuple[RunReader, list[str | None]]]:
    """Each way to read the run, with the values that it gives on the sample. The most dependable comes first."""
    rows = [runs(parent.nodes[owner].element, through) for owner in owners]
    if is_alone:
        has_bare_span = any(n.tag == "span" and not n.marks for node in parent.nodes.values() for n in node.children)
        wrapper = "" if has_bare_span else ":scope > span:not([class])"
        yield RunReader(Slot(0, (), "own", wrapper, through=through)), [" ".join(row) for row in rows]
    following = _readers_after(part, parent, through, owners)
    in_row = _reader_in_row(part, parent, through, rows)
    # Where runs come and go, an element before the run says more than its shapes do, unless it is only a line break.
    is_steady = len({len(row) for row in rows if row}) == 1
    has_lines = any(child.tag == "br" for child in parent.children)
    for readers in (in_row, following) if is_steady or has_lines else (following, in_row):
        yield from readers
    longest = min(_MOST_RUNS, max(map(len, rows)))
    for index in (*range(longest + 1), *range(-1, -longest - 1, -1)):
        yield RunReader(Slot(0, (), "run", index=index, through=through)), [nth(row, index) for row in rows]


def _reader_in_row(
    part: Part, parent: Part, through: tuple[str, ...], rows: list[list[str]]
) -> Iterator[tuple[RunReader, list[str | None]]]:
    row = [child for child in parent.children if child.tag == TEXT]
    if can_be_row(row):
        parse, place = Row(places_of(row)), row.index(part)
        slot = Slot(0, (), "run", index=place, through=through)
        yield RunReader(slot, row=tuple(map(parent.children.index, row))), [parse(each)[place] for each in rows]


def _readers_after(
    part: Part, parent: Part, through: tuple[str, ...], owners: list[int]
) -> Iterator[tuple[RunReader, list[str | None]]]:
    index = parent.children.index(part)
    for before in parent.children[max(0, index - _SIBLINGS_TRIED) : index][::-1]:
        if before.tag != TEXT and before.owners is None:
            values = [after(before.nodes[n].element, through) if n in before.nodes else None for n in owners]
            yield RunReader(Slot(0, (), "after", through=through), before), values
