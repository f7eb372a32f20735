"""Which facts on different pages are the same one, and the selector that finds it on all of them.

The two questions answer each other. A fact suggests some selectors, and the one that finds a like fact on most pages,
and never anything in an aside, says which facts belong together.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice

from turbohtml import Element

from scrapy_gi.extraction.plan import Step
from scrapy_gi.extraction.readers import keyed
from scrapy_gi.limits import check_time
from scrapy_gi.template.compile.selectors import stable_first, tag_of
from scrapy_gi.template.detail.fact import TEXTS, Fact, sized, template_marks
from scrapy_gi.template.records.asides import is_price
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.tree import TEXT, Node

_MARKS_TRIED = 3
_DEEPEST_PATH = 7
_GENERIC_TAGS = ("div", "span", "p", "a", "li", "td")
_SAME_PART = 0.8
_STRUCK = 'del, s, strike, .line-through, [style*="line-through"]'


@dataclass(eq=False)
class Placed:
    """One fact as each page shows it, by the page's number, and the step from the top of a page to its element."""

    step: Step
    facts: dict[int, Fact]

    @property
    def first(self) -> Fact:
        return next(iter(self.facts.values()))

    @property
    def is_by_position(self) -> bool:
        return ":nth-" in self.step.css and not self.step.key


class Placer:
    def __init__(self, subjects: Sequence[Subject], facts: Sequence[list[Fact]]) -> None:
        self._subjects = subjects
        self._facts = facts
        self._nodes = {node.element: node for s in subjects for node in s.body.walk() if node.tag != TEXT}
        self._free: dict[tuple[Element, str], Fact] = {}
        for fact in (fact for found in facts for fact in found if not _is_keyed(fact)):
            for node in _wrappers(fact):
                self._free.setdefault((node.element, _family(fact)), fact)
        self._taken: set[Fact] = set()
        self._other_items = {node for each in subjects for node, kind in each.asides.items() if kind != "boilerplate"}
        self._strays: dict[str, dict[Node, list[Node]]] = {}
        self._first_matches: dict[str, list[Element | None]] = {}
        self._keyed_matches: dict[tuple[str, str], list[dict[str, Element]]] = {}

    def placed(self) -> list[Placed]:
        by_key: dict[object, dict[int, Fact]] = defaultdict(dict)
        found: list[Placed | None] = []
        for page, facts in enumerate(self._facts):
            for fact in facts:
                check_time()
                if _is_keyed(fact):
                    by_key[fact.key, fact.node.tag, fact.form == "text"].setdefault(page, fact)
                elif fact not in self._taken:
                    found.append(self._by_selector(fact, page))
        placed = list(map(self._guarded, filter(None, [*found, *map(self._by_key, by_key.values())])))
        return [each for each in placed if not each.first.role] + self._one_for_each_role(placed)

    def stretches(self, body: Placed) -> tuple[str, set[Fact]]:
        """For a text that pictures or adverts have cut up, the selector that finds all its stretches and no more."""
        page, first = next(iter(body.facts.items()))
        is_open = first.form == "prose" and first.node.marks and not any(f.label for f in body.facts.values())
        for css in _by_marks(first.node, self._subjects[page]) if is_open else ():
            matches = (element for subject in self._subjects for element in subject.body.element.select(css))
            found = [self._free.get((element, "text")) for element in matches]
            facts = [fact for fact in found if fact and fact.value == [fact.node] and not fact.role]
            if len(facts) == len(found) and set(facts) > set(body.facts.values()):
                return css, set(facts).difference(body.facts.values())
        return "", set()

    def _guarded(self, placed: Placed) -> Placed:
        """If the selector also matches in other items' cards, it would read one on a page that lacks the fact."""
        css, guards = placed.step.css, dict[str, None]()
        if css not in self._strays:
            matches = (self._nodes.get(each) for subject in self._subjects for each in subject.body.element.select(css))
            self._strays[css] = dict(filter(None, map(self._way_from_aside, filter(None, matches))))
        for way in self._strays[css].values():
            options = (f":not({step} *)" for node in way for step in _steps(node)[:1])
            safe = (each for each in options if all(fact.node.element.matches(each) for fact in placed.facts.values()))
            guards[next(safe, "")] = None
        return Placed(replace(placed.step, css=css + "".join(list(guards)[:_MARKS_TRIED])), placed.facts)

    def _way_from_aside(self, node: Node) -> tuple[Node, list[Node]] | None:
        """The aside of other items that the node is in, and the elements that lead down from there."""
        way = list(node.ancestors())[::-1]
        return next(((above, way[at:]) for at, above in enumerate(way) if above in self._other_items), None)

    def _one_for_each_role(self, placed: list[Placed]) -> list[Placed]:
        """A page has one title and one picture. Where templates put them in different places, either place will do."""
        chosen: dict[str, Placed] = {}
        for each in sorted((each for each in placed if each.first.role), key=lambda each: -len(each.facts)):
            best = chosen.setdefault(each.first.role, each)
            if best is not each:
                either = f"{best.step.css}, {each.step.css}"
                facts = best.facts | each.facts
                if all(self._subjects[n].body.element.select_one(either) is facts[n].node.element for n in facts):
                    chosen[each.first.role] = Placed(Step(either), facts)
        return list(chosen.values())

    def _by_selector(self, fact: Fact, page: int) -> Placed | None:
        best: Placed | None = None
        for css in self._selectors(fact, page):
            facts = self._found_by(css, fact)
            if facts.get(page) is fact and (best is None or len(facts) > len(best.facts)):
                best = Placed(Step(css), facts)
                if len(facts) == len(self._subjects):
                    break
        self._taken.update(best.facts.values() if best else ())
        return best

    def _found_by(self, css: str, like: Fact) -> dict[int, Fact]:
        """The like fact that the selector finds on each page, or none at all if it strays on one of them."""
        if css not in self._first_matches:
            self._first_matches[css] = [subject.body.element.select_one(css) for subject in self._subjects]
        facts = {}
        for page, element in enumerate(self._first_matches[css]):
            node = self._nodes.get(element) if element else None
            fact = self._free.get((node.element, _family(like))) if node else None
            is_free = fact is not None and fact not in self._taken and fact.role == like.role
            if fact and is_free and (like.role or _are_alike(fact, like) or self._is_unique(css)):
                facts[page] = fact
            elif (fact and not like.role) or self._is_aside(element, page):
                return {}
        return facts

    def _is_unique(self, css: str) -> bool:
        return all(len(subject.body.element.select(css)) < 2 for subject in self._subjects)

    def _selectors(self, fact: Fact, page: int) -> Iterator[str]:
        # When a sale starts or ends, the amount in the usual place is the other one.
        guard = f":is({_STRUCK}, :is({_STRUCK}) *)"
        if fact.node.element.closest(_STRUCK) is None:
            guard = f":not({guard})" if fact.form in ("text", "piece") and is_price(fact.node) else ""
        nodes = _wrappers(fact)
        for node in nodes:
            yield from (css + guard for css in _by_marks(node, self._subjects[page]))
        yield from (css + guard for css in _by_path(nodes[-1], self._subjects[page].heading))

    def _by_key(self, facts: dict[int, Fact]) -> Placed | None:
        """The selector under which the label comes first on most pages, and is never found in an aside."""
        page, first = next(iter(facts.items()))
        assert first.key is not None
        kind, key = first.key
        tag = tag_of([first.node])
        plain = (*_by_marks(first.node, self._subjects[page]), tag, f"{tag}:not(:has({tag}))")
        best = None
        for css in chain(plain, _by_path(first.node)):
            if (css, kind) not in self._keyed_matches:
                self._keyed_matches[css, kind] = [keyed(s.body.element.select(css), kind) for s in self._subjects]
            found = dict(enumerate(matches.get(key) for matches in self._keyed_matches[css, kind]))
            right = {number: fact for number, fact in facts.items() if found[number] is fact.node.element}
            strays = (
                found[n] is not None and (n in facts or self._is_aside(found[n], n)) for n in found if n not in right
            )
            if len(right) > (len(best.facts) if best else 0) and not any(strays):
                best = Placed(Step(css, key=kind, keys=(key,)), right)
                if len(right) == len(facts):
                    break
        return best

    def _is_aside(self, element: Element | None, page: int) -> bool:
        node = self._nodes.get(element) if element else None
        return node is not None and node.weight > 0 and self._subjects[page].aside_around(node) is not None


def _are_alike(fact: Fact, other: Fact) -> bool:
    """Whether they stand in the same part of their pages. A class that is used all over a page doesn't show that."""
    ours, theirs = fact.outer_marks, other.outer_marks
    return len(ours & theirs) >= _SAME_PART * min(len(ours), len(theirs))


def _is_keyed(fact: Fact) -> bool:
    return fact.key is not None and fact.form != "run"


def _family(fact: Fact) -> str:
    """Facts of one family can be read in one way."""
    detail = {"run": fact.label, "piece": str(fact.index)}.get(fact.form, fact.attribute)
    is_struck = fact.node.element.closest(_STRUCK) is not None
    return ("text" if fact.form in TEXTS else fact.form) + detail + " struck" * is_struck


def _wrappers(fact: Fact) -> list[Node]:
    """The fact's element and those around it that have no other text, the outermost first."""
    nodes = [fact.node]
    if fact.form == "text" or (fact.form == "prose" and fact.value == nodes):
        while (parent := nodes[0].parent) and parent.parent and len(sized(parent)) == 1 and len(nodes) < 4:
            nodes.insert(0, parent)
    # An element that names itself is surer than the grid cell around it.
    return sorted(nodes, key=lambda node: (node is not fact.node or not node.marks, -nodes.index(node)))


def _steps(node: Node) -> list[str]:
    """The element's tag with each of its marks, and with all its classes."""
    return _steps_of(tag_of([node]), template_marks(node))


@lru_cache(maxsize=1024)
def _steps_of(tag: str, all_marks: tuple[str, ...]) -> list[str]:
    marks = [mark for mark in stable_first(list(all_marks)) if not mark.startswith(("[title", "[aria-"))]
    marks.sort(key=lambda mark: not mark.startswith("[itemprop"))
    steps = [tag + mark for mark in marks[:_MARKS_TRIED]]
    return [*steps, tag + "".join(marks[:8])] if len(marks) > 1 else steps


def _by_marks(node: Node, subject: Subject) -> list[str]:
    """The element's own marks, best within its part of the page, so that a like element elsewhere is never read."""
    if not node.marks and node.tag in _GENERIC_TAGS:
        return []
    steps = _steps(node) or [tag_of([node])]
    if node is subject.heading and node.tag == "h1":
        return list(dict.fromkeys([*steps, "h1"]))
    closest, *others = _contexts(node, subject) or [""]
    return [*(closest + step for step in steps), *steps, *(context + step for context in others for step in steps[:2])]


def _contexts(node: Node, subject: Subject) -> list[str]:
    """Ways to the part of the page that an element is in, starting with the way from the box around the heading."""
    above = [each for each in node.ancestors() if each.parent]
    branch = [each for each in above if each not in subject.frame and _steps(each)]
    box = next((step for each in above if each in subject.frame for step in _box_steps(each, subject)), "")
    if not branch:
        steps = _box_steps(above[0], subject) if above and above[0] in subject.frame else []
        return [*(f"{step} > " for step in steps), *[f"{box} "] * bool(box)]
    inner = (f"{step} " for each in dict.fromkeys([branch[-1], *branch[:2]]) for step in _steps(each)[:2])
    return [f"{box} {_steps(branch[-1])[0]} ".lstrip(), *inner]


def _box_steps(box: Node, subject: Subject) -> list[str]:
    """An element around the heading is known by its marks, by its tag, or by the heading itself."""
    if steps := _steps(box)[:2] or [box.tag] * (box.tag in ("main", "article")):
        return steps
    heading = subject.heading
    return [f"{tag_of([box])}:has(> h1)"] if heading and heading.parent is box and heading.tag == "h1" else []


def _by_path(node: Node, heading: Node | None = None) -> Iterator[str]:
    """Ways down from each marked element above, by tags and marks and then by positions."""
    plain = counted = ""
    paths = []
    for each in islice((node, *node.ancestors()), _DEEPEST_PATH * 3):
        if each.parent is None:
            paths.append(f":scope{counted}")
            break
        steps = _steps(each)
        if plain and len(paths) < _DEEPEST_PATH:
            for step in steps[:2]:
                yield step + plain
                paths.append(step + counted)
        siblings = [child for child in each.parent.children if child.tag != TEXT]
        index = siblings.index(each)
        own = steps[0] if steps else tag_of([each])
        if index and siblings[index - 1] is heading:
            yield f"{(_steps(heading) or [heading.tag])[0]} + {own}{plain}"
        if index and (before := _steps(siblings[index - 1])) and not steps:
            paths.append(f"{before[0]} + {own}{counted}")
        like = [child for child in siblings if child.tag == each.tag]
        plain = f" > {own}{plain}"
        counted = f" > {own}{f':nth-of-type({like.index(each) + 1})' * (len(like) > 1)}{counted}"
    yield from paths
