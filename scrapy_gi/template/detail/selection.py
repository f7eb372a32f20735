"""Which of the values found on some pages are facts about their subjects, and what their places say of them.

Only what is plainly something else is left out here. The model that names fields weighs the signs of the rest.
"""

from collections import Counter
from collections.abc import Sequence

from scrapy_gi.template.detail.fact import TEXTS, Fact
from scrapy_gi.template.detail.main_text import main_text
from scrapy_gi.template.detail.placement import Placed
from scrapy_gi.template.detail.side_boxes import is_in_side_column
from scrapy_gi.template.detail.stated_facts import microdata_of
from scrapy_gi.template.detail.vicinity import BESIDE, FAR, NEAR, Vicinity
from scrapy_gi.template.records.asides import is_like_page, is_price
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import Node, width
from scrapy_gi.wordlists import mentions

_SHORT, _LEAST_ARTICLE = 60, 1200
_HIDDEN_BY_CLASS = ".hidden, .hide, .d-none"


class Selection:
    def __init__(self, subjects: Sequence[Subject], facts: Sequence[list[Fact]], placed: list[Placed]) -> None:
        placed = _with_one_reading_of_each_list(placed, len(subjects))
        self._pages = len(subjects)
        self._around = Vicinity(subjects, facts, placed)
        self._pages_with = Counter(text for subject in subjects for text in {node.text for node in subject.texts})
        self._labelled = [_values(each) for each in placed if each.first.key]
        self.body = main_text(placed, self._around)
        self._title = next((each for each in placed if each.first.role == "name"), None)
        texts = self.body.facts if self.body else {}
        self._boxes = {_box(subject, texts.get(page)) for page, subject in enumerate(subjects)}
        self.kept = [each for each in placed if each.first.role or each is self.body or not self._is_no_fact(each)]

    def signs(self, placed: Placed) -> tuple[str, ...]:
        """Plain statements about the fact's place, for the model that names fields."""
        first, around = placed.first, self._around
        signs = {
            "it is the page's main text": placed is self.body,
            "it is a further long text": first.form == "prose" and placed is not self.body,
            "it is a sentence under the title": placed is not self.body and self._is_standfirst(placed),
            "it is found by its label": first.key is not None,
            "it has an icon for a label": bool(first.icon),
            "it is found by its position": placed.is_by_position,
            "it is one of several like elements": not first.key and first.is_one_of_many,
            "it is in a table of facts": around.is_in_table(placed),
            "it is outside the subject's box": not self._is_in_box(placed),
            "it is within another value": any(around.holders_of(placed)),
            "it is a part of the title": first.whole is not None and first.whole.role == "name",
            "it ends a breadcrumb trail": first.form == "last link",
            "its trail has one level": first.form == "last link" and _is_second_link(first),
            "it is all links": first.is_linked,
            "it leads to a page like this one": first.is_linked and self._leads_to_its_like(placed),
            "it is in a side column": is_in_side_column(first),
            "it is in a form": first.node.element.closest("form:not(:has(h1))") is not None,
            "its element is hidden": first.node.hidden or first.node.element.closest(_HIDDEN_BY_CLASS) is not None,
            **{f"facts from the title over {step}": around.distance(placed) > step for step in (BESIDE, NEAR, FAR)},
        }
        return (*(sign for sign, holds in signs.items() if holds), *self._place_of(placed))

    def _place_of(self, placed: Placed) -> list[str]:
        """Where it stands. Beside an article, little but its byline is about it, so that is told apart."""
        after_title, after_text = (self._around.facts_after(placed, each) for each in (self._title, self.body))
        if not after_title or not after_text:
            return []
        if after_title < 0:
            place = "just before the title" if after_title > -BESIDE else "before the title"
        elif after_text < 0:
            place = "between the title and the text"
        else:
            place = "just after the text" if after_text <= BESIDE else "after the text"
        is_article = self.body is not None and len(self.body.first.text) > _LEAST_ARTICLE
        return [f"it is {place}", *[f"it is {place} of an article", "the page has an article"] * is_article]

    def _leads_to_its_like(self, placed: Placed) -> bool:
        page, fact = next(iter(placed.facts.items()))
        link = fact.value[-1].first_text().element.closest("a[href]")
        return link is not None and is_like_page(link.attr("href") or "", self._around.subjects[page].url)

    def _is_standfirst(self, placed: Placed) -> bool:
        is_sentence = not placed.first.label and placed.first.form in TEXTS and width(placed.first.text) > _SHORT
        return is_sentence and self._around.distance(placed) == 1

    def _is_no_fact(self, placed: Placed) -> bool:
        if microdata_of(placed.first.value[0]) or placed.first.form == "images":
            return placed in self._around.constant and len(placed.first.text) > _SHORT
        reasons = (self._is_template, self._is_section_title, self._is_in_a_text, self._is_an_entry, self._is_stray)
        return _is_signpost(placed.first) or any(reason(placed) for reason in reasons)

    def _is_template(self, placed: Placed) -> bool:
        """Whether all pages say the same. A few pages may also happen to share a brand or a stock status."""
        first, is_in_box = placed.first, self._is_in_box(placed)
        if placed not in self._around.constant:
            shared = sum(self._pages_with[member.text] == self._pages > 1 for member in first.value)
            return first.form == "list" and shared > 0.75 * len(first.value) and first.is_linked and not is_in_box
        is_menu = first.form == "link" or (first.is_linked and len(first.value[0].texts()) > 2)
        if is_menu or len(first.text) > _SHORT or first.value[0].element.closest('a[href*="#"]'):
            return True
        if first.key:
            return not (is_in_box or self._around.is_in_table(placed))
        is_fact = any(is_named(node, "fact marks") for node in (first.node, *list(first.node.ancestors())[:2]))
        is_fact = is_fact or mentions(first.text, "availability", "values")
        return not (self._around.distance(placed) <= BESIDE or (is_fact and is_in_box))

    def _is_section_title(self, placed: Placed) -> bool:
        first = placed.first
        if first.key or first.form in ("list", "prose", "link", "attribute"):
            return False
        if any(fact.value[-1].ends_with_colon for fact in placed.facts.values()):
            return True
        if first.is_linked or not first.node.first_text().element.closest("h2, h3, h4, h5, h6, th, caption"):
            return False
        recurs = any(self._pages_with[fact.text] > 1 for fact in placed.facts.values())
        is_away = self._around.distance(placed) > BESIDE
        return placed in self._around.constant or (is_away and (recurs or len(placed.facts) == 1))

    def _is_in_a_text(self, placed: Placed) -> bool:
        """Whether it lies in a text that other pages have too, so that only this page's author set it apart."""
        is_row = placed.first.node.tag in ("th", "dt", "td") and self._around.is_in_table(placed)
        is_alone = len(placed.facts) == 1 and not placed.first.whole and not is_row
        return is_alone and any(len(holder.facts) > 1 for holder in self._around.holders_of(placed))

    def _is_an_entry(self, placed: Placed) -> bool:
        """Whether only its position tells it from like entries, away from the title or with a labelled copy."""
        is_away = placed.first.is_one_of_many and self._around.distance(placed) > NEAR
        return placed.is_by_position and (is_away or _values(placed) in self._labelled)

    def _is_stray(self, placed: Placed) -> bool:
        """Whether one page alone has it, and neither its place nor its markup ties it to the subject."""
        first, distance, is_in_box = placed.first, self._around.distance(placed), self._is_in_box(placed)
        if len(placed.facts) > 1 or first.table in self._around.tables:
            return False
        is_tied = distance <= NEAR or is_named(first.node, "fact marks") or is_price(first.node)
        is_menu = first.is_linked and not is_in_box
        if self._pages == 1:
            return not (is_tied or (first.label and not is_menu) or (is_in_box and distance <= FAR))
        if first.key:
            return first.form == "link" or is_menu
        return not first.whole and (placed.is_by_position or not (is_tied or first.label))

    def _is_in_box(self, placed: Placed) -> bool:
        node = placed.first.node
        return self._around.distance(placed) <= BESIDE or not self._boxes.isdisjoint((node, *node.ancestors()))


def _values(placed: Placed) -> dict[int, str]:
    return {page: fact.text for page, fact in placed.facts.items()}


def _box(subject: Subject, text: Fact | None) -> Node:
    """The smallest element that holds both the title and the main text."""
    around = (text.node, *text.node.ancestors()) if text else ()
    return next((node for node in around if node in subject.frame), subject.body)


def _is_second_link(fact: Fact) -> bool:
    return len(fact.node.element.select("a")) + fact.index < 2


def _is_signpost(fact: Fact) -> bool:
    """Whether it only leads to another part of the page, as tabs do. "12 reviews" also tells something."""
    links = (node.first_text().element.closest('a[href^="#"]:not([href="#"])') for node in fact.value)
    return not fact.key and fact.form in ("text", "list") and all(links) and not any(map(str.isdigit, fact.text))


def _with_one_reading_of_each_list(placed: list[Placed], pages: int) -> list[Placed]:
    """Members with units or icons replace their list if all pages have one of those. Other members stay beside it if
    it is always as long."""
    parts = [each for each in placed if each.first.whole and each.first.whole.form == "list"]
    usual = (each for each in parts if each.first.key and len(each.facts) == pages)
    split = {fact.whole for each in usual for fact in each.facts.values()}
    even = {each.first for each in placed if each.first.form == "list" and _is_even(each)}
    dropped = {each for each in parts if each.first.whole not in (split if each.first.key else even)}
    return [each for each in placed if each not in dropped and split.isdisjoint(each.facts.values())]


def _is_even(placed: Placed) -> bool:
    return len(placed.facts) > 1 and len({len(fact.value) for fact in placed.facts.values()}) == 1
