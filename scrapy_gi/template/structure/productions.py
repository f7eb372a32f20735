"""A template written as the paper writes its grammars, and the cost of each step that led to it."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import count, groupby

from scrapy_gi.extraction.plan import UNIT
from scrapy_gi.grammar import Grammar, Nonterminal, sample_cost
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.tree import TEXT, Node

String = tuple[Hashable, ...]
Rules = dict[Nonterminal, dict[String, float]]

START = Nonterminal("S")
_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
_ELIDED = "..."
_INSTANCES_COSTED = 20


def grammar_of(template: Part, pages: int) -> Grammar:
    """`S` is the way to the records, with `...` for the rest of the page; `T` is the record."""
    rules: Rules = {START: {}}
    names = _names()
    if template.tag == "body":
        page = _string(template, rules, names)
    else:
        page = (_repeat(template, pages, rules, names),)
        inner = template.first
        for above in inner.ancestors():
            if len(page) > 1:
                index = above.children.index(inner)
                page = (_ELIDED,) * (index > 0) + page + (_ELIDED,) * (index < len(above.children) - 1)
            page, inner = _tagged(above.tag, page), above
    rules[START] = {_tagged("html", (*_tagged("head", (_ELIDED,)), *page)): 1.0}
    return Grammar(rules, START)


def _names() -> Iterator[Nonterminal]:
    for number in count():
        yield from (Nonterminal(f"{letter}{number or ''}") for letter in "TUVWXYZ")


def _tagged(tag: str, inner: String) -> String:
    if tag == TEXT:
        return ("text",)
    if tag == UNIT:
        return inner
    return (tag,) if tag in _VOID else (tag, *inner, f"/{tag}")


def _repeat(part: Part, runs: int, rules: Rules, names: Iterator[Nonterminal]) -> Nonterminal:
    """`T -> T T | unit`. A run of n units uses the first alternative n - 1 times and the second n times."""
    name, units = next(names), len(part.nodes)
    rules[name] = {}
    joins = max(1, units - runs)
    rules[name] = {(name, name): joins / (joins + units), _string(part, rules, names): units / (joins + units)}
    return name


def _string(part: Part, rules: Rules, names: Iterator[Nonterminal]) -> String:
    inner: list[Hashable] = ["text"] * part.holds_text
    for present, group in groupby(part.children, key=lambda child: frozenset(child.owners or child.nodes)):
        share = len(present) / len(part.nodes)
        name = next(names) if share < 1 else None
        if name:
            rules[name] = {}
        string: String = ()
        for child in group:
            string += (_repeat(child, len(present), rules, names),) if child.owners else _string(child, rules, names)
        if name:
            rules[name] = {(): 1 - share, string: share}
        inner += [name] if name else string
    return _tagged(part.tag, tuple(inner))


def curve_of(template: Part) -> list[tuple[str, float]]:
    """The search's cost after each step, from the records' flat token strings to the aligned template."""
    flat: dict[Node, String] = {}

    def tokens(node: Node) -> String:
        if node not in flat:
            for inner in reversed(list(node.walk())):
                flat[inner] = _tagged(inner.tag, tuple(t for child in inner.children[:200] for t in flat[child]))[:2000]
        return flat[node]

    def sample(part: Part) -> list[Node]:
        return [node for _, node in zip(range(_INSTANCES_COSTED), part.nodes.values(), strict=False)]

    def flat_cost(part: Part) -> float:
        return sample_cost(Counter(map(tokens, sample(part))))

    cost = flat_cost(template)
    curve = [("initial", cost)]
    pending = [template]
    for part in pending:
        # A part whose instances are all alike is as simple as it gets.
        if not part.children or len(set(map(tokens, sample(part)))) == 1:
            continue
        pending += part.children
        owners = list(part.nodes)[:_INSTANCES_COSTED]
        counts = [Counter(child.owners or child.nodes.keys()) for child in part.children]
        strings = Counter(
            tuple(number for number, found in enumerate(counts) for _ in range(found[owner])) for owner in owners
        )
        cost += sum(map(flat_cost, part.children)) - flat_cost(part)
        pooled = cost + sample_cost(strings)
        curve.append(("disjunction", pooled))
        curve += [(transformation, pooled + change) for transformation, change in part.steps]
        cost += sample_cost([tuple(range(len(counts)))])
        for found in counts:
            lengths = Counter((0,) * min(2, found[owner]) for owner in owners)
            cost += sample_cost(lengths) if len(lengths) > 1 else 0
        curve.append(("alignment", cost))
    return [(transformation, round(cost, 2)) for transformation, cost in curve]
