"""Values that a page shows in many pieces, and states as a whole: a recipe's ingredients and its steps.

The pieces are grouped differently on each page. So the statement is read, and no piece is a fact of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from scrapy_gi.documents.text import text
from scrapy_gi.extraction.plan import Slot, Step
from scrapy_gi.extraction.stated_values import AS_LIST
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.detail.fact import Fact
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.wordlists import table, terms, words

IN_PIECES = ("shown as a list", "shown as steps")
#: A text is made of pieces if this share of its words is theirs. It may also have their headings and units.
_MOST_WORDS = 0.8
#: A text with fewer words than this may be in the steps by chance, as "10 minutes" is.
_LEAST_OF_A_STEP = 5


@dataclass
class StatedList:
    #: The schema.org property.
    name: str
    slot: Slot
    is_list: bool
    #: Its whole text on each page.
    texts: list[str]

    def found(self, page: Part) -> Found:
        kind = "list" if self.is_list else "data" if self.slot.reader == "data" else "text"
        return Found(self.slot, kind, page, {"itemprop": self.name, "signs": ("it is stated as a whole",)})

    def has_piece(self, fact: Fact, page: int) -> bool:
        if fact.role or fact.form in ("image", "images", "link", "attribute"):
            return False
        own = words(f"{fact.label if fact.key else ''} {fact.text}")
        is_sentence = fact.text.endswith(".") and fact.text in self.texts[page]
        is_telling = len(own) >= (1 if self.is_list else _LEAST_OF_A_STEP)
        return is_sentence or (is_telling and sum(word in self._words[page] for word in own) >= _MOST_WORDS * len(own))

    @cached_property
    def _words(self) -> list[set[str]]:
        return [set(words(each)) for each in self.texts]


def stated_lists(subjects: Sequence[Subject]) -> Iterator[StatedList]:
    """Those that every sample page states."""
    for key in IN_PIECES:
        options = (each for name in table("statements")[key] for each in _statements(name, subjects))
        if found := next((each for each in options if all(each.texts)), None):
            yield found


def _statements(name: str, subjects: Sequence[Subject]) -> Iterator[StatedList]:
    """The property in JSON-LD, and in microdata."""
    is_list, texts = name in terms("shown as a list", "statements"), [each.stated.get(name, "") for each in subjects]
    has_members = is_list and all(name + AS_LIST in each.stated for each in subjects)
    yield StatedList(name, Slot(0, (Step(".."),), "data", name + AS_LIST * has_members), has_members, texts)
    # The outermost elements with the property, since a template may put it on a list and on its members too.
    css = f'[itemprop~="{name}"]:not([itemprop~="{name}"] *)'
    members = [each.body.element.select(css) for each in subjects]
    texts = [" ".join(map(text, found)) for found in members]
    if not is_list:
        slot = Slot(0, (Step(".."), Step(f"body:has({css})")), "prose", constants=(css, "h1"))
        yield StatedList(name, slot, False, texts)
    elif all(len(found) > 1 for found in members):
        yield StatedList(name, Slot(0, (Step(css),), "list", parts=(Slot(0, (), "text"),)), True, texts)
