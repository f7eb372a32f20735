"""The quality curve of a template: the cost of its grammar after each nonterminal was divided into aligned parts."""

from collections import Counter
from itertools import islice

from scrapy_gi.grammar import sample_cost
from scrapy_gi.template.structure.notation import String, tagged
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.tree import Node

_INSTANCES_COSTED = 20
_MOST_CHILDREN = 200
_MOST_TOKENS = 2000


def curve_of(template: Part) -> list[tuple[str, float]]:
    """Starts from the grammar that only lists the records' token strings, and follows `template_of` step by step."""
    tokens: dict[Node, String] = {}

    def strings(part: Part) -> Counter[String]:
        nodes = list(islice(part.nodes.values(), _INSTANCES_COSTED))
        for node in (inner for top in nodes if top not in tokens for inner in reversed(list(top.walk()))):
            content = tuple(token for child in node.children[:_MOST_CHILDREN] for token in tokens[child])
            tokens[node] = tagged(node.tag, content)[:_MOST_TOKENS]
        return Counter(map(tokens.__getitem__, nodes))

    cost = sample_cost(strings(template))
    curve = [("initial", round(cost, 2))]
    pending = [template]
    for part in pending:
        # Where the instances are all alike, there is nothing to align.
        if part.children and len(listed := strings(part)) > 1:
            pending += part.children
            cost += _rule_cost(part) + sum(sample_cost(strings(child)) for child in part.children) - sample_cost(listed)
            curve.append(("alignment", round(cost, 2)))
    return curve


def _rule_cost(part: Part) -> float:
    """The cost of the sequence of the part's children, and of the rules that make some optional or repeated."""
    cost = sample_cost([tuple(range(len(part.children)))])
    for child in part.children:
        counts = Counter(child.owners or child.nodes.keys())
        lengths = Counter((0,) * min(2, counts[owner]) for owner in islice(part.nodes, _INSTANCES_COSTED))
        cost += sample_cost(lengths) if len(lengths) > 1 else 0
    return cost
