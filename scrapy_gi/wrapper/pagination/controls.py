"""The evidence that a link or button turns the page, and its weights."""

import re
from collections.abc import Iterable
from itertools import islice

from turbohtml import Element, Text

from scrapy_gi.wrapper.pagination.addresses import Move
from scrapy_gi.wrapper.pagination.link_texts import WORDS, Says, labels_of, meaning, page_numbers

Evidence = Says | Move | str

# No one sign is enough, since each also occurs outside pagers: it takes a strong one and some support.
ENOUGH = 4.0
SURE = 6.0  # for a link within the same list: no other need be weighed
WEIGHTS: dict[Evidence, float] = {
    "rel": 3,  # rel=next is made for this, but blogs also chain their articles with it
    Says.NEXT: 3,  # nearly sure, but a brand or a wizard's step may be called "Next"
    Says.ARROW: 2,  # carousels and breadcrumbs use arrows too
    Says.DOUBLE_ARROW: 1.5,  # as often the last page as the next
    Says.ONWARD: 1.5,  # "More" also ends teasers and menus
    Says.SOMETHING: -1.5,  # a title: the next article's, most likely
    Says.ELSEWHERE: -9,  # it says that it leads back, to the end, or to something that is no page
    Says.NOTHING: 0,  # an icon
    "named": 2,  # its class, id or picture is called "next"
    "number": 1,  # one of a run of page numbers
    "successor": 2.25,  # the number right after the current page's; it wins a tie with a "Next" that skips ten
    "confirmed": 2,  # leads where that number does
    "pager": 1,  # stands among page numbers, or in an element named as a pager
    "closes list": 2.5,  # a bare "More" that is the last link of the page's main list
    "same list": 1,  # the address keeps this page's path
    "paged": 1,  # the address has a page number, an offset or a cursor
    Move.STEP: 1,  # and that moves on by one
    Move.GROWS: 1,  # or some other number in it does
    Move.STAYS: -1.5,  # a filter or a sort order, unless `p=1` is no page number at all
    Move.JUMP: -2,  # the last page, or ten pages on
    Move.BACK: -9,  # a pager that wraps round on its last page
    Move.ASIDE: -3,  # a calendar or a filter
    Move.UNKNOWN: 0,
    "other list": -9,  # it leads to the start of another list, such as a forum's next topic
    "common": -1.5,  # many links bear this label, so each record has one
    "widget": -3,  # inside a carousel, gallery or calendar
    "disabled": -9,  # the last page's dead button
}


def _classed(*parts: str) -> str:
    return ", ".join(f"[class*={part} i]" for part in parts)


_PAGER = _classed("pagin", "pager", "paging", "pagenav", "page-n", "pages") + ", [id*=pagin i], [aria-label*=pagin i]"
_WIDGET = _classed("carousel", "slide", "swiper", "slick", "owl-", "gallery", "lightbox", "calendar", "datepicker")
_WIDGET += ", [aria-roledescription=carousel], [data-slide], [data-bs-slide], dialog, [role=dialog]"
_DISABLED = (
    "[disabled], [aria-disabled=true], [hidden], .disabled, .inactive, [class$=disabled i], [class*='disabled ']"
)
_CURRENT = _classed("current", "active", "selected") + ", [aria-current=page], [aria-current=true], b, strong, .on"
_NEXT_NAME = re.compile(r"(?<![a-z])next|next(?![a-z])|Next")
_BACK_NAME = re.compile(r"prev|last", re.IGNORECASE)


def weigh(evidence: Iterable[Evidence]) -> float:
    return sum(map(WEIGHTS.__getitem__, evidence))


def ends(elements: list[Element], count: int) -> list[Element]:
    """The first and last elements. Pagers stand at the ends of a list, and those between belong to its records."""
    return elements[:count] + elements[count:][-count:]


def evidence_of(control: Element) -> set[Evidence]:
    """All that a control and its surroundings show, its address aside."""
    labels = labels_of(control)
    around = [control, *(e for e in islice(control.ancestors, 4) if isinstance(e, Element) and e.tag != "body")]
    numbers = page_numbers(labels[0]) if labels else None
    before = number_before(control)
    in_run = bool(numbers and before and numbers[0] == before[0] + 1)
    signs = {
        "rel": "next" in (control.attr("rel") or "").lower().split(),
        "named": is_named_next(control),
        "number": in_run,
        "successor": in_run and before is not None and _is_current(before[1], control),
        "pager": (before is not None and not in_run) or any(each.matches(_PAGER) for each in around),
        "closes list": len(labels) == 1 and labels[0].lower() in WORDS["onward"] and _closes_list(around),
        "widget": any(each.matches(_WIDGET) for each in around),
        "disabled": any(each.matches(_DISABLED) for each in around[:2]),
    }
    return {sign for sign, present in signs.items() if present} | {Says.NOTHING if numbers else _says(labels)}


def number_before(control: Element) -> tuple[int, Text] | None:
    """The page number that stands just before a control, if any, with its text node."""
    texts = 0
    for node in islice(control.preceding, 30):
        if type(node) is Text and (label := node.data.strip()):
            if numbers := page_numbers(label):
                return numbers[1], node
            if len(label) > 12 or (texts := texts + 1) == 6:
                break
    return None


def follows_current(link: Element) -> bool:
    """Whether the page number just before a link is marked as this page's."""
    return (before := number_before(link)) is not None and _is_current(before[1], link)


def number_after(control: Element) -> int | None:
    """The page number that stands just after a control, if any."""
    texts = (node.data.strip() for node in islice(control.following, 12) if isinstance(node, Text))
    return next((numbers[0] for numbers in map(page_numbers, texts) if numbers), None)


def _is_current(number: Text, control: Element) -> bool:
    """Whether a page number is no link, or is marked in a way that the control after it is not."""
    assert isinstance(number.parent, Element)
    link = number.parent.closest("a[href], button")
    if link is None or (link.attr("href") in ("", "#") and control.attr("href") not in ("", "#")):
        return True
    return _is_marked(link) and not _is_marked(control)


def _is_marked(control: Element) -> bool:
    around = (each for each in (control, control.parent) if isinstance(each, Element))
    return any(each.matches(_CURRENT) for each in around) or control.select_one(_CURRENT) is not None


def _closes_list(around: list[Element]) -> bool:
    control, *holders = around
    for holder in holders:
        if len(links := holder.select("a[href]")) > 1:
            is_last_row = len(holder.select(":scope > *")) >= 10 and links[-1] == control
            return is_last_row and 2 * len(links) > len([*holder.ancestors][-1].select("a[href]"))
    return False


def _says(labels: list[str]) -> Says:
    """The most telling of a control's labels: `»` with the title "Last page" leads to the end."""
    meanings = {meaning(label) for label in labels}
    order = (Says.ELSEWHERE, Says.NEXT, Says.ONWARD, Says.ARROW, Says.DOUBLE_ARROW, Says.SOMETHING)
    return next((says for says in order if says in meanings), Says.NOTHING)


def is_named_next(control: Element) -> bool:
    holder = control.parent if isinstance(control.parent, Element) else None
    names_around = holder and f"{holder.attr('class')} {holder.attr('id')} {holder.attr('data-testid')}"
    if "next" not in f"{control.html} {names_around}".lower():  # Few controls get past this quick test.
        return False
    elements = [control, *islice(control.iter_elements(), 3)]
    if holder and len(holder.find_all(["a", "button"], limit=2)) == 1:
        elements.append(holder)
    names = (
        name for e in elements for key in ("class", "id", "data-testid", "src") for name in (e.attr(key) or "").split()
    )
    return any(_NEXT_NAME.search(name) and not _BACK_NAME.search(name) for name in names)
