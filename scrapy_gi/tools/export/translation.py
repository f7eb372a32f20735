"""A plan's selectors, in parsel. Its tree and its CSS differ from the browser's, so the sample picks each spelling."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, chain, islice, product
from math import inf
from typing import Any

from cssselect import SelectorError
from parsel import Selector
from scrapy.http import TextResponse
from turbohtml.convert import css_to_xpath

from scrapy_gi.documents.pictures import background, image
from scrapy_gi.documents.responses import document_of
from scrapy_gi.documents.tables import REWRITTEN
from scrapy_gi.documents.text import KEYS, text
from scrapy_gi.extraction.chunks import rule_of
from scrapy_gi.extraction.generate import slot_reader
from scrapy_gi.extraction.locating import find_records
from scrapy_gi.extraction.plan import Slot, Step
from scrapy_gi.fields.rules.patterns import compile_pattern
from scrapy_gi.tools.export import selecting
from scrapy_gi.tools.export.source import HELPERS, Code, call, literal
from scrapy_gi.wrapper.wrapper import Wrapper

_RECORDS_TRIED = 300
_SPELLINGS_TRIED = 60
#: A compound selector with the combinator before it. Brackets nest at most three deep in a plan's.
_QUOTED = r'\\.\s?|"(?:\\.|[^"\\])*"'
_COMPOUND = re.compile(
    rf"\s*([>+,]?)\s*((?:{_QUOTED}|\[(?:{_QUOTED}|[^\]])*\]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|[^\s>+,])+)"
)


class Translation:
    """Python expressions for a wrapper's records and slots, in terms of `response` and `record`."""

    def __init__(self, wrapper: Wrapper, responses: Sequence[TextResponse]) -> None:
        self._plan = plan = wrapper.plan
        self._responses = responses
        self._readings = [wrapper.read(response) for response in responses]
        #: Whether the pages need the changes that `as_shown` makes.
        self.is_rewritten = any(reading.document.select_one(f"[{REWRITTEN}]") for reading in self._readings)
        self._gists = [[_gist(node.text) for node in find_records(document_of(each), plan)] for each in responses]
        self.records = self._witnessed(_best(self._selections(), self._record_errors))
        #: The lines that come before the loop over the records.
        self.preparations: dict[str, Code] = {}
        #: For each page: the names that an expression may use, and the records that both trees have.
        self._pages: list[tuple[dict[str, Any], list[Selector]]] = []
        #: The wrapper's raw values in those records, by slot.
        self._expected: dict[int, list[Any]] = {slot.id: [] for slot in plan.slots}
        self._pair_records()

    def slot(self, slot: Slot, names: dict[str, tuple[int, ...]]) -> Code:
        """`names` says which parts make each key of a group's members."""
        start = "record"
        if slot.heading:
            start = f"above_{len(self.preparations) + 1}"
            self._prepare(start, slot.heading)
            start += "[record.root]"
        expected = self._expected[slot.id]
        if slot.reader == "group":
            expected = [[_named(member, names) for member in members or ()] for members in expected]

        def errors(expression: Code) -> Iterator[int]:
            functions = (eval(f"lambda record: {expression}", space) for space, _ in self._pages)
            found = (read(each) for read, (_, records) in zip(functions, self._pages, strict=True) for each in records)
            return (_filled(one) != _filled(other) for one, other in zip(found, expected, strict=True))

        return _best(self._expressions(slot, start, names), errors)

    def _page(self, response: TextResponse) -> dict[str, Any]:
        response = selecting.as_shown(response) if self.is_rewritten else response.replace()  # helpers change the tree
        return {**HELPERS, "response": response}

    def _selections(self) -> Iterator[Code]:
        plan, unit = self._plan, self._plan.unit
        scopes = list(islice(_user_spellings(plan.scope), 4)) if plan.scope else [""]
        for spelling, scope in product(_spellings(plan.anchor), scopes):
            anchors = Code(f"response{spelling}")
            if scope:
                anchors = call("inside", anchors, Code(f"response{scope}"), directly=plan.scope_is_anchor)
            if unit:
                reach = Code(f"before={unit.before:d}, longest={unit.longest:d}")
                anchors = call("spans", anchors, reach, tags=tuple(re.findall(r"[^\s,]+", unit.members)))
            yield anchors

    def _witnessed(self, records: Code) -> Code:
        """Without their usual container, things that look like records are only suggestions."""
        expected = [reading.nodes != [] for reading in self._readings]
        for spelling in _spellings(self._plan.witness) if self._plan.witness else ():
            if [bool(eval(f"response{spelling}", self._page(each))) for each in self._responses] == expected:
                return Code(f"{records} if response{spelling} else []")
        return records

    def _record_errors(self, expression: Code) -> Iterator[int]:
        for response, expected in zip(self._responses, self._gists, strict=True):
            mine = Counter(_gist(each.root.xpath("string()")) for each in eval(expression, self._page(response)))
            theirs = Counter(expected)
            yield sum(count for gist, count in ((mine - theirs) + (theirs - mine)).items() if gist)

    def _pair_records(self) -> None:
        read = slot_reader(self._plan, self._plan.slots)
        for response, reading in zip(self._responses, self._readings, strict=True):
            space = self._page(response)
            records = eval(self.records, space)
            mine = [_gist(record.root.xpath("string()")) for record in records]
            theirs = [_gist(node.text) for node in reading.nodes]
            if mine == theirs or len(mine) == len(theirs) == 1:
                pairs = [(index, index) for index in range(len(mine))]
            else:
                blocks = SequenceMatcher(None, mine, theirs).get_matching_blocks()
                pairs = [(a + offset, b + offset) for a, b, size in blocks for offset in range(size)]
            pairs = pairs[:: 1 + len(pairs) * len(self._responses) // _RECORDS_TRIED]
            self._pages.append((space, [records[index] for index, _ in pairs]))
            for slot, column in read(reading.nodes, reading.base).items():
                self._expected[slot] += [column[index] for _, index in pairs]

    def _prepare(self, name: str, css: str) -> None:
        expected = [text(node) for reading in self._readings for node in reading.document.select(css)]

        def errors(nodes: Code) -> Iterator[int]:
            found = (node for space, _ in self._pages for node in eval(nodes, space))
            yield [selecting.line([node.root]) for node in found] != expected

        nodes = _best((Code(f"response{spelling}") for spelling in _spellings(css)), errors)
        self.preparations[name] = call("headings", Code("response"), nodes)
        for space, _ in self._pages:
            space[name] = eval(self.preparations[name], space)

    def _expressions(self, slot: Slot, start: str, names: dict[str, tuple[int, ...]]) -> Iterator[Code]:
        """The ways to read the slot, the plainest first."""
        if slot.reader in ("list", "group"):
            options = [list(islice(self._expressions(part, "member", {}), 8)) for part in slot.parts]
            for path, turn in product(self._paths(slot.path, start), range(max(map(len, options)))):
                parts = {part.id: found[turn % len(found)] for part, found in zip(slot.parts, options, strict=True)}
                keys = {name: Code(" or ".join(parts[id] for id in ids)) for name, ids in names.items()}
                member = literal(keys) if slot.reader == "group" else next(iter(parts.values()))
                yield call("each", path, Code("text" if member == "text(member)" else f"lambda member: {member}"))
        elif slot.reader == "rule":
            rule = rule_of(slot.name)
            contexts = [(compile_pattern(each.pattern or ".+").pattern, each.piece) for each in rule.contexts]
            for nodes in self._paths(slot.path, start) if slot.path else [Code(start)]:
                yield call("ruled", Code(f"{nodes}[:1]") if slot.path else nodes, rule.type, *contexts)
        elif slot.reader in ("selector", "matches"):
            nodes = next(self._paths(slot.path, start)) if slot.path else Code(start)
            for spelling, are_links in product(islice(_user_spellings(slot.name), 8), (False, True)):
                values = call("selected", Code("response"), Code(nodes + spelling), are_links=are_links)
                yield call("first", values) if slot.reader == "selector" else values
                yield call('" ".join', values)
        else:
            lazy = self._lazy_sources(slot) if slot.reader in ("image", "background") else []
            for path in self._paths(slot.path, start):
                yield from _readers(slot, path, lazy)

    def _lazy_sources(self, slot: Slot) -> list[str]:
        """The attributes other than `src` from which the wrapper took the sample's pictures."""
        names: dict[str, None] = {}
        for reading in self._readings:
            for record in reading.nodes[:_RECORDS_TRIED]:
                for element in record.select("img" if slot.reader == "image" else "*") or [record]:
                    url = (image if slot.reader == "image" else background)(element, reading.base)
                    if url and reading.base.absolute(element.attr("src")) != url:
                        found = (name for name in element.attrs if reading.base.absolute(element.attr(name)) == url)
                        names |= dict.fromkeys(islice(found, 1))
        return list(names)

    def _paths(self, steps: Sequence[Step], start: str) -> Iterator[Code]:
        if not steps:
            yield Code("Nodes([record])" if start == "record" else start)
            return
        options = [[""] if step.css in ("+", "..") else list(_spellings(step.css)) for step in steps]
        # Those that depart least from the plan come first.
        choices = sorted(islice(product(*(range(len(each)) for each in options)), 5000), key=sum)
        for choice in choices:
            nodes, is_single = Code(start), True
            for step, spellings, index in zip(steps, options, choice, strict=True):
                nodes = self._step(step, Code(nodes if is_single else f"{nodes}[:1]"), spellings[index])
                is_single = bool(step.index) or step.css in ("+", "..")
            yield nodes

    def _step(self, step: Step, nodes: Code, spelling: str) -> Code:
        if step.css == "+":
            return call("next_element", Code("Nodes([record])") if nodes == "record" else nodes)
        found = Code(nodes + (spelling or '.xpath("..")'))
        if step.key:
            keys = self._icons(step) if step.key == "icon" else step.keys
            return call("lacking" if step.other else "having", found, Code(step.key), *keys)
        return Code(f"{found}[{_slice(step.index)}]") if step.index else found

    def _icons(self, step: Step) -> list[str]:
        """The plan knows an icon by its markup as the browser writes it, which parsel can't give."""
        found: dict[str, str] = {}
        for record in (record for reading in self._readings for record in reading.nodes[:_RECORDS_TRIED]):
            for fact in record.select("*"):
                if (key := KEYS["icon"](fact)) in step.keys and key not in found:
                    found[key] = selecting.icon(Selector(text=fact.inner_html))
        return [found.get(key, key) for key in step.keys]


def _readers(slot: Slot, nodes: Code, lazy: list[str]) -> list[Code]:
    response, through = Code("response"), slot.through
    if slot.reader == "prose":
        paths = (css and call(".xpath", css_to_xpath(css, prefix="descendant-or-self::")) for css in slot.constants)
        kept, skipped = (Code(f"{nodes}{'[:1]' * (nodes != 'record')}{path}") for path in paths)
        return [call("prose", kept, skipped)]
    background = call("background", response, nodes)
    own = call("own_text", nodes, through=through)
    # A child that is no part of the template can only have been put around the text.
    child = next(_spellings(slot.name), "") if slot.reader == "own" and slot.name else ""
    wrapped = child and call("text", Code(f"{nodes}{'[:1]' * (nodes != 'record')}{child}"))
    part = Code(f"slice({slot.index:d}, {slot.index + 1 or None})")
    return {
        "text": [call("text", nodes), call("full_text", nodes)],
        "own": [Code(f"{own} or {wrapped}") if wrapped else own],
        "run": [call("own_text", nodes, through=through, part=part)],
        "labelled": [call("text_labelled", nodes, slot.name, through=through)],
        "after": [call("text_after", nodes, through=through)],
        "link": [call("link", response, nodes, *[slot.name] * (slot.name != "href"))],
        "image": [call("link", response, nodes, "src"), call("picture", response, nodes, *lazy, "src")],
        "background": [background, Code(" or ".join([*(call("link", response, nodes, n) for n in lazy), background]))],
        "attribute": [call("attribute", nodes, slot.name)],
        "classes": [call("classes", nodes, *slot.constants)],
        "data": [call("linked_data", nodes, slot.name)],
    }[slot.reader]


def _slice(index: int) -> str:
    return f"{index:d}:{index + 1 or ''}"


def _named(member: dict[int, Any], names: dict[str, tuple[int, ...]]) -> dict[str, Any]:
    return {name: next(filter(None, map(member.get, ids)), None) for name, ids in names.items()}


def _filled(value: Any) -> Any:
    if isinstance(value, list):
        return [filled for member in value if (filled := _filled(member))] or None
    if isinstance(value, dict):
        return {name: _filled(part) for name, part in value.items() if part}
    return value or None


def _gist(value: str) -> str:
    """Enough of a record's text to know it in either tree."""
    return "".join(value.split(maxsplit=30))[:30]


def _best(options: Iterable[Code], errors: Callable[[Code], Iterator[int]]) -> Code:
    """The first option without errors, else the one with fewest."""
    best, least = Code(), inf
    for option in islice(options, _SPELLINGS_TRIED):
        count = 0
        for count in accumulate(errors(option)):
            if count >= least:
                break
        if count < least:
            best, least = option, count
        if not least:
            break
    return best


def _user_spellings(selector: str) -> Iterator[str]:
    """A user's CSS or XPath addresses the browser's tree too, and a field's `//a` means the record's."""
    for variant in dict.fromkeys([selector, re.sub(r"\btbody\s*[>/]?", "", selector)]):
        for method, written in (("css", variant), ("xpath", re.sub(r"^(\(*)//", r"\1.//", variant))):
            if _is_valid(method, written):
                yield call(f".{method}", written)
    yield from _spellings(selector)


def _spellings(css: str) -> Iterator[str]:
    """Calls of `.css` and `.xpath` that may find in parsel's tree what the selector finds in the browser's."""
    seen = set()
    for variant in _variants(css):
        for method, query in (("css", variant), ("css", f":scope {variant}"), ("xpath", _xpath(variant))):
            if query and query not in seen and _is_valid(method, query):
                seen.add(query)
                yield call(f".{method}", query)


def _variants(css: str) -> Iterator[str]:
    """The selector, and then without what browsers add or move: a tbody, or any one element on the way."""
    yield css
    branches: list[list[tuple[str, str]]] = [[]]
    for joint, compound in _COMPOUND.findall(css):
        if joint == ",":
            branches.append([])
        branches[-1].append((joint.strip(","), compound))

    def written(branch: Iterable[tuple[str, str]]) -> str:
        return " ".join(filter(None, chain.from_iterable(branch))).lstrip(">+ ")

    branches = [[step for step in branch[:-1] if step[1] != "tbody"] + branch[-1:] for branch in branches]
    yield ", ".join(map(written, branches))
    yield ", ".join([css, *map(written, branches)])
    yield ", ".join(written((joint.strip(">"), compound) for joint, compound in branch) for branch in branches)
    for skipped in range(1, max(map(len, branches))):
        yield ", ".join(written(branch[min(skipped, len(branch) - 1) :]) for branch in branches)
    yield ", ".join(written(branch[:-1] or branch) for branch in branches)
    for gap in range(1, max(map(len, branches)) - 1):
        yield ", ".join(written(branch[:gap] + branch[min(gap + 1, len(branch) - 1) :]) for branch in branches)


def _xpath(css: str) -> str:
    try:
        return css_to_xpath(css, prefix="descendant::")
    except (ValueError, SyntaxError, RuntimeError):
        return ""


def _is_valid(method: str, query: str) -> bool:
    try:
        getattr(Selector(text="<p>"), method)(query)
    except (SelectorError, ValueError):
        return False
    return True
