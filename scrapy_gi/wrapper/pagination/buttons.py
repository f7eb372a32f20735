"""Pager controls that are no links: "Load more" buttons, the marks of infinite scroll, and the buttons of forms."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Document, Element

from scrapy_gi.documents.urls import Base
from scrapy_gi.wrapper.pagination.addresses import Address, Move, followable
from scrapy_gi.wrapper.pagination.controls import Evidence, ends, evidence_of, follows_current, is_named_next, weigh
from scrapy_gi.wrapper.pagination.link_texts import (
    Says,
    label_of,
    labels_of,
    loads_more,
    may_turn_page,
    meaning,
    page_numbers,
)
from scrapy_gi.wrapper.pagination.parameters import Parameters, Role, role_of, whole_number
from scrapy_gi.wrapper.pagination.surroundings import Surroundings
from scrapy_gi.wrapper.pagination.turns import LOADED, Turn

# A selector for one tag is answered from an index, so each of these is far quicker than a list of them would be.
_SCRIPTED = (
    "button",
    "input:is([type=submit], [type=button], [type=image])",
    "a:is([href^=javascript i], [onclick], :not([href]), [href='#'], [href=''])",
    "div:is([onclick], [role=button], [class*=more i])",
    "span:is([onclick], [role=button])",
    "li[onclick]",
    "td[onclick]",
    "img[onclick]",
)
#: Elements that load the next page when they are scrolled into view.
_SENTINELS = (
    "[data-next], [data-next-url], [data-next-page], [data-next-page-url], [data-next-link], [data-load-more-url], "
    "[hx-trigger*=revealed], [hx-trigger*=intersect], turbo-frame[src]"
)
#: A button has no address to speak for it, so it needs less evidence than a link does.
_ENOUGH = 3.0
_URL = re.compile(r"(?:https?:/|\.{0,2})/\S*|[\w.-]*\?[^\s=]+=\S*")
_NOWHERE = re.compile(r"#?|javascript:\s*(?:void\s*\(?0\)?)?;?", re.IGNORECASE)
_GOES_TO = re.compile(r"""location(?:\.href)?\s*=\s*['"]([^'"]+)['"]\s*;?\s*$""")


class Button(NamedTuple):
    element: Element
    #: What it says, in words for a warning.
    label: str
    evidence: set[Evidence]

    @property
    def is_inert(self) -> bool:
        """Whether it is a link that leads nowhere and names no script."""
        link = self.element
        return link.tag == "a" and not link.attr("onclick") and bool(_NOWHERE.fullmatch(link.attr("href") or ""))


def pager_buttons(document: Document) -> list[Button]:
    """The controls that turn the page by a script or a form, the likeliest first."""
    buttons = []
    for element in _candidates(document):
        labels = labels_of(element)
        if not (_may_suffice(element, labels) or is_named_next(element)):
            continue
        evidence = evidence_of(element)
        if weigh(evidence) >= (0 if any(map(loads_more, labels)) else _ENOUGH):
            buttons.append(Button(element, repr(labels[0]) if labels else "an icon", evidence))
    return sorted(buttons, key=lambda button: -weigh(button.evidence))


def _candidates(document: Document) -> Iterator[Element]:
    """Of controls that look alike, as each record's own do, only the first and last can belong to a pager."""
    alike: defaultdict[tuple[str, str | None], list[Element]] = defaultdict(list)
    for selector in _SCRIPTED:
        for element in ends(document.select(selector), 150):
            if may_turn_page(text := label_of(element)):
                alike[text, element.attr("class")].append(element)
    for elements in alike.values():
        yield from ends(elements, 2)


def _may_suffice(element: Element, labels: list[str]) -> bool:
    """Whether the labels say anything for the control. Weighing its surroundings takes much longer than this."""
    telling = (Says.NEXT, Says.ONWARD, Says.ARROW, Says.DOUBLE_ARROW)
    if labels and page_numbers(labels[0]):
        return follows_current(element)
    return any(may_turn_page(label) and meaning(label) in telling for label in labels)


def loaded_page(surroundings: Surroundings, buttons: list[Button], base: Base, page_url: str) -> Turn | None:
    """The page that a button or infinite scroll would load, if the markup names its URL or its number."""
    for element in [button.element for button in buttons]:
        if turn := next(_named_by(element, base, page_url), None):
            return turn
    for element in ends(surroundings.select(_SENTINELS), 5):
        # Such attributes also load parts of one record, so the address has to be that of a further page.
        for turn in _named_by(element, base, page_url):
            there = Address(turn.url)
            if there.is_paged and Address(page_url).move_to(there) is Move.STEP:
                return turn
    return None


def _named_by(element: Element, base: Base, page_url: str) -> Iterator[Turn]:
    if element.matches("[hx-post], [data-method=post i]"):
        return
    values = {name: element.attr(name) or "" for name in element.attrs if name.startswith(("data-", "hx-get", "src"))}
    hrefs = [value for value in values.values() if _URL.fullmatch(value) and element.tag not in ("img", "input")]
    hrefs += _GOES_TO.findall(element.attr("onclick") or "")
    urls = [url for href in hrefs if (url := followable(href, base, page_url))]
    url = max(urls, key=lambda url: Address(url).is_paged, default=page_url)
    changed = None if urls and Address(url).is_paged else _with_stated_place(url, values, page_url)
    if (changed or url) != page_url and Address(page_url).move_to(Address(changed or url)) is not Move.BACK:
        yield Turn(changed or url, LOADED)


def _with_stated_place(url: str, attributes: dict[str, str], page_url: str) -> str | None:
    """The URL with the page number, offset or cursor that stands in an attribute of its own."""
    for attribute, value in attributes.items():
        name = attribute.removeprefix("data-").removeprefix("next-").removeprefix("current-").replace("-", "_")
        role, number = role_of(name), whole_number(value)
        if role is Role.PAGE and number is not None:
            # The attribute holds either this page's number or the next one's.
            current = next((each.number for each in Parameters(page_url).with_role(role) if each.number), 1)
            value = str(number + (number <= current and "next" not in attribute))
        elif not (role is Role.OFFSET and number) and not (role is Role.CURSOR and value and name != "next"):
            continue
        request = Parameters(url)
        keys = next((each.keys for each in request.with_role(role)), ("query", name))
        return request.changed({keys: value}).url
    return None
