"""Choosing the record by where the examples are."""

from collections.abc import Sequence
from itertools import takewhile

from scrapy_gi.errors import HintError
from scrapy_gi.fields import Field, infer_fields
from scrapy_gi.template.records.candidates import candidates
from scrapy_gi.template.records.ranking import rank
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.wrapper.draft import Pages
from scrapy_gi.wrapper.hints.choice import Choice, ListChoice, PageChoice
from scrapy_gi.wrapper.hints.example_fields import Match, haystack, resemblance
from scrapy_gi.wrapper.hints.examples import Example, letters, listed
from scrapy_gi.wrapper.hints.field_selectors import elements_of

_CHOICES_DRAFTED = 5
_EXAMPLES_SOUGHT = 20
_LEVELS_SEARCHED = 4
#: A record that shows this share of the best resemblance may be the example's.
_NEARLY = 0.6


def best_match(
    examples: list[Example], choices: Sequence[Choice], strategy: str
) -> tuple[Choice, Match, tuple[Field, ...]]:
    """Of the choices, the first that has the most of the examples' values, with its inferred fields."""
    weights = [_resemblance(examples, choice.records) for choice in choices]
    likely = [choice for choice, weight in zip(choices, weights, strict=True) if weight >= _NEARLY * max(weights)]
    best: tuple[Choice, Match, tuple[Field, ...]] | None = None
    for choice in (each for at, each in enumerate(likely) if at < _CHOICES_DRAFTED or isinstance(each, PageChoice)):
        if draft := choice.draft(strategy):
            inferred = infer_fields(draft.sample)
            match = Match(examples, draft, inferred)
            if match.fields and (best is None or _merit(match, choice) > _merit(best[1], best[0])):
                best = choice, match, inferred
                if not match.unplaced and not match.missing and 2 * match.ready > len(match.fields):
                    break
    if best is None:
        raise HintError(f"No record on the sample pages matches {listed(examples)}.")
    return best


def _merit(match: Match, choice: Choice) -> tuple[bool, int, bool, int]:
    """The sort key of a match. Values that the template already reads count more than those that need a new slot."""
    is_list = isinstance(choice, ListChoice)
    return 2 * match.ready > len(match.names), -len(match.missing), is_list, len(match.fields) + match.ready // 2


def _resemblance(examples: list[Example], records: list[Node]) -> int:
    texts = [haystack([node.element for node in elements_of(record)]) for record in records]
    return sum(max(resemblance(example, text) for text in texts) for example in examples[:_EXAMPLES_SOUGHT])


def lists_around(examples: list[Example], pages: Pages, known: Sequence[Choice]) -> list[Choice]:
    """The lists that hold an example's most telling text and were too slight to be ranked."""
    text = _most_telling_text(examples, pages)
    covered = {node for choice in known if isinstance(choice, ListChoice) for node in choice.records}
    repeats = [node for node in (text.ancestors() if text else ()) if _has_like_sibling(node)][:_LEVELS_SEARCHED]
    found = []
    for node in takewhile(lambda node: node not in covered, repeats):
        assert node.parent is not None
        found += [each for each in candidates([node.parent]) if any(node in elements_of(r) for r in each.records)]
    return [ListChoice(candidate, pages, confined=True) for candidate in rank(found, 1)]


def _most_telling_text(examples: list[Example], pages: Pages) -> Node | None:
    values = [value for example in examples[:_EXAMPLES_SOUGHT] for value in example.values.values()]
    texts = [node for body in pages.bodies for node in body.walk() if node.tag == TEXT]
    weights = [max(value.weight_in(each) for value in values) for each in map(letters, (node.text for node in texts))]
    return texts[weights.index(max(weights))] if any(weights) else None


def _has_like_sibling(node: Node) -> bool:
    return node.parent is not None and sum(each.tag == node.tag for each in node.parent.children) > 1
