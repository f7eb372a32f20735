"""The amounts of money that an element shows, each with what its markup and its label say about it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from turbohtml import Element, Text

from scrapy_gi.documents.text import HIDING_STYLE, UNSEEN, one_line, text
from scrapy_gi.wordlists import mentions

Role = Literal["old", "regular", "new", "other", ""]

SYMBOL = "[$¢-¥฿\u20a0-\u20cf円元￡￥]"
_NUMBER = r"\d+(?:[.,'\s]\d{3}(?!\d))*(?:[.,]\d+|[.,:]-)?"
#: An element that holds one amount and nothing else, perhaps with its sign and its cents in elements of their own.
_ONLY_AN_AMOUNT = re.compile(rf"[^\d\s]{{0,3}}\s?{_NUMBER}(?:[^\w]{{0,3}}\d\d)?\s?[^\d\s%]{{0,3}}")
_DIGIT = re.compile(r"\d")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ROLES: tuple[Role, ...] = ("other", "old", "new", "regular")
_LONGEST_LABEL = 40


class ShownAmount(NamedTuple):
    text: str
    role: Role
    #: The words beside it that belong to no other amount.
    label: str
    #: The text between the amount before and this one.
    gap: str


def amount_pattern(sign: str) -> re.Pattern[str]:
    """Finds a number. Its group 1 is set if it has this currency sign or any symbol."""
    signs = f"(?:{re.escape(sign)}|[A-Z]{{0,2}}{SYMBOL})" if sign else f"[A-Z]{{0,2}}{SYMBOL}"
    return re.compile(rf"({signs}\s?{_NUMBER}|{_NUMBER}\s?{signs})|{_NUMBER}(?![\d.,]*\s?%)")


def amounts_in(scope: Element, pattern: re.Pattern[str], *, needs_sign: bool) -> Iterator[ShownAmount]:
    """In the order of the page. With `needs_sign`, a bare number counts only if it is marked as an old or new price."""
    gap, done = "", None
    for node in scope.descendants:
        if type(node) is not Text or type(holder := node.parent) is not Element or node.data.isspace():
            continue
        if done is not None and (holder is done or done in holder.ancestors):
            continue
        if not _DIGIT.search(node.data):
            gap += node.data
            continue
        if (role := _marked_role(holder, scope)) is None:
            continue
        if done := _amount_element(holder, scope):
            found = [(text(done), _label_around(done, scope), gap.removesuffix(done.text.partition(node.data)[0]))]
        else:
            found = _pieces(node, pattern, gap)
        for amount, label, between in found:
            own = _role_in(label) if role in ("", "regular", "new") and _role_in(label) else role
            if own in ("old", "new") or not needs_sign or any(match[1] for match in pattern.finditer(amount)):
                yield ShownAmount(amount, own, label, between.strip())
        gap = ""


def _amount_element(holder: Element, scope: Element) -> Element | None:
    """The largest element around a number that holds nothing but its amount."""
    found = None
    element: object = holder
    while type(element) is Element and element is not scope and _ONLY_AN_AMOUNT.fullmatch(one_line(element.text)):
        # `<del>20</del> 15` is two amounts, although it reads like 20 and 15 cents.
        if any(_own_role(inner) == "old" and inner.text != element.text for inner in element.select("*")):
            break
        found, element = element, element.parent
    return found


def _label_around(amount: Element, scope: Element) -> str:
    parent = amount.parent
    if type(parent) is Element and parent is not scope:
        rest = one_line(parent.text.replace(amount.text, " "))
        if len(rest) <= _LONGEST_LABEL and not _DIGIT.search(rest):
            return rest
    before = amount.previous_sibling
    return one_line(before.data) if type(before) is Text and not _DIGIT.search(before.data) else ""


def _pieces(node: Text, pattern: re.Pattern[str], gap: str) -> list[tuple[str, str, str]]:
    """The amounts within one text, as in "Was £20 Now £15", each with its label and the gap before it."""
    after = node.next_sibling
    cents = f" {after.text}" if type(after) is Element and after.tag == "sup" and after.text.isdigit() else ""
    data, found, start = node.data, [], 0
    matches = list(pattern.finditer(data))
    for match in matches:
        before, rest = data[start : match.start()], data[match.end() :] if match is matches[-1] else ""
        amount = match[0] + cents * (match.end() == len(data))
        found.append((one_line(amount), one_line(f"{before} {rest}"), gap + before))
        gap, start = "", match.end()
    return found


def _marked_role(element: Element, scope: Element) -> Role | None:
    """What the nearest marked element around a number says of it, or None if the number isn't shown."""
    role: Role = ""
    for each in (element, *element.ancestors):
        if each is scope or type(each) is not Element:
            break
        if each.tag in UNSEEN or "hidden" in each.attrs or HIDING_STYLE.search(each.attr("style") or ""):
            return None
        own = _own_role(each)
        if own == "other" and len(re.findall(_NUMBER, each.text)) == 1:
            return own
        # Whatever its own classes say, all that stands in a struck element is struck.
        role = "old" if _is_struck(each) else role or ("" if own == "other" else own)
    return role


def _is_struck(element: Element) -> bool:
    return element.tag in ("del", "s", "strike") or "line-through" in (element.attr("style") or "")


def _own_role(element: Element) -> Role:
    if _is_struck(element):
        return "old"
    names = " ".join(filter(None, map(element.attr, ("class", "id", "data-testid", "data-price-type"))))
    return "new" if element.tag == "ins" else _role_in(_CAMEL_CASE.sub(" ", names))


@lru_cache(maxsize=1024)
def _role_in(words: str) -> Role:
    return next((role for role in _ROLES if mentions(words, role, "sales")), "")
