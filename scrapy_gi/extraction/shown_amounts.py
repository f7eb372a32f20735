"""The amounts of money that an element shows, each with what its markup and its label say about it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple, cast

from turbohtml import Element, Text

from scrapy_gi.documents.text import HIDING_STYLE, UNSEEN, one_line, text, wording
from scrapy_gi.wordlists import mentions, terms

Role = Literal["old", "regular", "new", "other", ""]

SYMBOL = "[$¢-¥฿\u20a0-\u20cf円元￡￥]"
_NUMBER = r"\d+(?:[.,'\s]\d{3}(?!\d))*(?:[.,]\d+|[.,:]-)?"
#: An element that holds one amount and nothing else, perhaps with its sign and its cents in elements of their own.
_ONLY_AN_AMOUNT = re.compile(rf"[^\d\s]{{0,3}}\s?{_NUMBER}(?:[^\w]{{0,3}}\d\d)?\s?[^\d\s%]{{0,3}}")
_NUMBERS = re.compile(rf"{_NUMBER}(?:\W{{0,3}}\d\d(?![\d.,]))?")
_DIGIT = re.compile(r"\d")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ROLES: tuple[Role, ...] = ("other", "old", "new", "regular")
_LONGEST_LABEL = 40
_LABEL_WORDS = 4
_MARKED_LEVELS = 4


class ShownAmount(NamedTuple):
    text: str
    role: Role
    #: The words beside it that belong to no other amount.
    label: str
    #: The text between the amount before and this one.
    gap: str


class _Marking(NamedTuple):
    """What an element and those around it say of an amount inside."""

    is_shown: bool = True
    role: Role = ""
    is_struck: bool = False


def amount_pattern(sign: str) -> re.Pattern[str]:
    """Finds a number. Its group 1 is set if it has this currency sign or any symbol."""
    signs = f"(?:{re.escape(sign)}|[A-Z]{{0,2}}{SYMBOL})" if sign else f"[A-Z]{{0,2}}{SYMBOL}"
    return re.compile(rf"({signs}\s?{_NUMBER}|{_NUMBER}\s?{signs})|{_NUMBER}(?![\d.,]*\s?%)")


def sale_mark(element: object, scope: Element) -> Role:
    """The kind of price that the element, or one close around it, is marked as. This is the quick test."""
    for _ in range(_MARKED_LEVELS):
        if type(element) is not Element or element is scope:
            break
        if (role := _own_role(element)) and role != "other":
            return role
        element = element.parent
    return ""


def labels_a_sale(before_sign: str) -> bool:
    """Whether the text before a currency sign ends with a word such as "was" or "now", and perhaps the number."""
    return before_sign[-_LONGEST_LABEL:].rstrip("0123456789.,: \t\n\xa0").lower().endswith(_sale_words())


@cache
def _sale_words() -> tuple[str, ...]:
    return (*terms("old", "sales"), *terms("regular", "sales"), *terms("new", "sales"))


def amounts_in(scope: Element, pattern: re.Pattern[str], *, needs_sign: bool) -> Iterator[ShownAmount]:
    """In the order of the page. A number without a currency sign counts only if it has an element to itself."""
    gap, done = "", None
    markings = {scope: _Marking()}
    for node in scope.descendants:
        if type(node) is not Text or type(holder := node.parent) is not Element:
            continue
        if done and done in _below(scope, holder):
            continue
        if not _DIGIT.search(node.data):
            gap += node.data
        elif (marking := _marking_of(holder, markings)).is_shown:
            done, role = _amount_element(holder, scope), marking.role
            if done is None:
                yield from _amounts_in_text(node, pattern, role, gap, needs_sign=needs_sign)
            elif role == "old" or not needs_sign or _has_sign(done.text, pattern):
                before = gap.removesuffix(done.text.partition(node.data)[0])
                yield _shown(text(done), role, _label_around(done, scope), before)
            gap = ""


def _marking_of(element: Element, known: dict[Element, _Marking]) -> _Marking:
    """`known` has the scope's marking. Amounts share their ancestors, so those are added to it."""
    if element not in known:
        is_shown, role, is_struck = _marking_of(cast("Element", element.parent), known)
        if element.tag in UNSEEN or "hidden" in element.attrs or HIDING_STYLE.search(element.attr("style") or ""):
            is_shown = False
        elif is_shown and role != "other" and (own := _own_role(element)):
            is_struck = is_struck or _is_struck(element)
            # An element that holds other amounts too speaks of none, unless it is struck out.
            own = own if len(_NUMBERS.findall(element.text)) == 1 else ""
            role = "old" if is_struck and own != "other" else own or role
        known[element] = _Marking(is_shown, role, is_struck)
    return known[element]


def _amount_element(holder: Element, scope: Element) -> Element | None:
    """The largest element around a number that holds nothing but its amount."""
    found = None
    for element in _below(scope, holder):
        if not _ONLY_AN_AMOUNT.fullmatch(one_line(element.text)):
            break
        # `<del>20</del> 15` is two amounts, although it reads like 20 and 15 cents.
        if any(inner.text != element.text and _own_role(inner) == "old" for inner in element.iter_elements()):
            break
        found = element
    return found


def _label_around(amount: Element, scope: Element) -> str:
    parent = amount.parent
    if type(parent) is Element and parent is not scope:
        rest = one_line(parent.text.replace(amount.text, " "))
        if len(rest) <= _LONGEST_LABEL and not _DIGIT.search(rest):
            return rest
    before = amount.previous_sibling
    return one_line(before.data) if type(before) is Text and not _DIGIT.search(before.data) else ""


def _amounts_in_text(
    node: Text, pattern: re.Pattern[str], role: Role, gap: str, *, needs_sign: bool
) -> Iterator[ShownAmount]:
    """The amounts within one text, as in "Was £20 Now £15"."""
    after = node.next_sibling
    cents = f" {after.text}" if type(after) is Element and after.tag == "sup" and after.text.isdigit() else ""
    data, start = node.data, 0
    matches = [match for match in pattern.finditer(data) if match[1] or not (needs_sign or wording(data))]
    for match in matches:
        before, rest = data[start : match.start()], data[match.end() :] if match is matches[-1] else ""
        yield _shown(one_line(match[0] + cents * (match.end() == len(data))), role, f"{before} {rest}", gap + before)
        gap, start = "", match.end()


def _has_sign(amount: str, pattern: re.Pattern[str]) -> bool:
    return any(match[1] for match in pattern.finditer(one_line(amount)))


def _shown(amount: str, marked: Role, label: str, gap: str) -> ShownAmount:
    """A short label says more than a class does, unless that strikes the amount out."""
    labelled = _role_in(label) if len(label.split()) <= _LABEL_WORDS and marked not in ("old", "other") else ""
    return ShownAmount(amount, labelled or marked, one_line(label), one_line(gap))


def _below(scope: Element, element: Element) -> Iterator[Element]:
    """The element and its ancestors, up to the scope."""
    each: object = element
    while type(each) is Element and each is not scope:
        yield each
        each = each.parent


def _is_struck(element: Element) -> bool:
    return element.tag in ("del", "s", "strike") or "line-through" in (element.attr("style") or "")


def _own_role(element: Element) -> Role:
    if _is_struck(element):
        return "old"
    names = element.attr("class") or element.attr("id") or element.attr("data-testid")
    return "new" if element.tag == "ins" else _role_in(names) if names else ""


@lru_cache(maxsize=4096)
def _role_in(words: str) -> Role:
    return next((role for role in _ROLES if mentions(_CAMEL_CASE.sub(" ", words), role, "sales")), "")
