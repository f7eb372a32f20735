"""The signs that a page exists to show one item: a product, an article, a job or a person."""

import re
from math import log1p
from urllib.parse import unquote, urlsplit

from scrapy_gi.documents.grid import is_under_header
from scrapy_gi.template.records.asides import is_date, is_price
from scrapy_gi.template.records.no_results import notice_before
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import says
from scrapy_gi.template.tree import Node

#: A paragraph counts as one fact, so that a category's introduction doesn't outweigh its list.
_MOST_PER_TEXT = 8.0
_PROSE = 100
#: How many texts before and after the heading are near it.
_BEFORE, _AFTER = 5, 25
_LONG_TEXT, _SEVERAL = 1500, 4
_BYLINE = "[rel~=author], [itemprop=author], [class*=author i]:not(body), [class*=byline i]"
_SORT_MENU = "select:is([name*=sort i], [id*=sort i], [class*=sort i], [name*=orderby i])"
_RESPONSES = "[class*=review i], [id*=review i], [class*=comment i], [id*=comment i]"
_MOST_TEXTS = 300
_MANY_FILTERS = 8
_ARTICLE_TYPE = re.compile(r"Article|BlogPosting|Report")
_SITE_TYPE = re.compile(r"Page|List|Site|Blog$|Organization")
_PAGE_KINDS = ("", "website", "site", "article", "object", "blog", "product.group")
_TIMESTAMP = re.compile(r"20\d\d.*\d:\d\d")
_COUNT = re.compile(r"(?!(?:19|20)\d\d )\d[\d.,]* [^\W\d]{4}")
_LABELLED = re.compile(r"[^\d:：]{2,30}[:：]")
_LABELS = "dt, th:has(+ td), td:first-child:nth-last-child(2), .label"
#: A label in a row with a tick box, or before a box to fill in, is a filter's.
_IN_A_FORM = "label, tr:has(> td > input[type=checkbox])"
_BEFORE_AN_INPUT = ":has(+ * input:not([type=hidden]))"
_FRONT = re.compile(r"/?(?:[a-z]{2}(?:-[a-z]{2})?/?)?(?:(?:index|default|home)\.\w+)?", re.IGNORECASE)
_SLUG = re.compile(r"\d{3}|[^\W_][-_][^\W_]+[-_][^\W_]")
_WORDS = re.compile(r"[^\W_]+")
_ID = re.compile(r"(?:^|&)id=\d+(?:&|$)")
_SEARCH = re.compile(r"(?:^|&)(?:q|s|query|search\w*|keywords?|page|sort\w*|order\w*)=", re.IGNORECASE)


def item_signs(subject: Subject, texts: list[Node], own: set[Node]) -> dict[str, float]:
    """`texts` are those that may be about the item, and `own` those that no other sample page has."""
    start, heading = min(subject.start, len(texts)), subject.heading
    near, following = texts[max(0, start - _BEFORE) : start + _AFTER], texts[start : start + _MOST_TEXTS]
    unlinked = [node for node in texts if node in own]
    labels = {node.text.partition(":")[0] for node in following if _is_label(node)}
    address = urlsplit(subject.url)
    has_price = 0 < sum(map(is_price, near)) <= 6
    has_button = 0 < _buy_buttons(subject, following) <= 2
    prose = sum(node.size for node in unlinked if node.size > _PROSE)
    stated = _statements(subject)
    return stated | {
        "picture of the heading": _is_pictured(subject),
        "named in the address": _is_named_in(address.path, subject) or _ID.search(address.query) is not None,
        "heading": heading is not None,
        "in an article": bool(heading and heading.element.closest("article")),
        "price": has_price,
        "buy button": has_button,
        "date": 0 < sum(map(_is_publication_date, near[:15])) <= 3,
        "long text": bool(heading) and prose > _LONG_TEXT and sum(node.size > _PROSE for node in unlinked) > _SEVERAL,
        "byline": any(node.element.closest(_BYLINE) for node in near),
        "labelled facts": log1p(min(12, len(labels))),
        "prose": log1p(min(3000, prose) / 200),
        "own text on each": log1p(min(400, amount(unlinked)) / 15),
        "price and button": has_price and has_button,
        "slug": _SLUG.search(address.path) is not None,
        "counts results": bool(heading and _COUNT.match(heading.text)) and not stated["stated item"],
        "search": _SEARCH.search(address.query) is not None,
        "filters": len(subject.body.element.select("input[type=checkbox]")) >= _MANY_FILTERS,
        "sort order": any(not menu.closest(_RESPONSES) for menu in subject.body.element.select(_SORT_MENU)),
        "no results": bool(following and notice_before(following[: _BEFORE + 1][-1].element)),
        "site page": is_site_page(subject),
        "front page": is_front_page(subject),
    }


def amount(texts: list[Node]) -> float:
    return sum(min(node.weight, _MOST_PER_TEXT) for node in texts)


def _statements(subject: Subject) -> dict[str, float]:
    """What the page tells search engines that it is."""
    kind = _stated_type(subject)
    is_article = _ARTICLE_TYPE.search(kind) is not None
    return {
        "stated item": bool(kind) and not is_article,
        "stated article": is_article or bool(subject.meta("article:published_time")),
        "Open Graph item": subject.meta("og:type").lower() not in _PAGE_KINDS,
    }


def _stated_type(subject: Subject) -> str:
    """The type of the thing that JSON-LD or microdata describes, if that thing bears the page's heading."""
    if subject.heading is None:
        return ""
    title, name = subject.heading.text.lower(), subject.stated_name.lower()
    scope = subject.heading.element.closest("[itemtype]")
    kind = subject.stated.get("@type") if name and (title[:20] in name or name[:20] in title) else None
    kind = kind or (scope and scope.attr("itemtype")) or ""
    return "" if _SITE_TYPE.search(kind) else kind


def _buy_buttons(subject: Subject, texts: list[Node]) -> int:
    inputs = [each.attr("value") or "" for each in subject.root.select("input[type=submit]")[:_MOST_TEXTS]]
    # The bare word counts only on a form's button, as menus have it too.
    bare = sum(value.lower() == "buy" for value in inputs)
    return bare + sum(says(text, "buy") for text in (*inputs, *(node.text for node in texts if node.size < 30)))


def _is_pictured(subject: Subject) -> bool:
    title = subject.heading.text.lower() if subject.heading else ""
    described = ((each.attr("alt") or "").lower() for each in subject.root.select("img[alt]")[:_MOST_TEXTS])
    pairs = (sorted((title, alt), key=len) for alt in described)
    return any(shorter in longer and len(shorter) > 0.6 * len(longer) for shorter, longer in pairs)


def _is_named_in(path: str, subject: Subject) -> bool:
    *_, folder, name = "", *unquote(path).lower().rstrip("/").split("/")
    words = _WORDS.findall(subject.heading.text.lower()) if subject.heading else []
    if name.isdecimal():
        return folder.isalpha() and folder not in ("page", "p")
    return len(words) > 1 and _WORDS.findall(name)[: len(words)] == words


def _is_label(node: Node) -> bool:
    label = node.element.closest(_LABELS) if node.size < 80 else None
    if label and label.tag == "td" and (row := label.closest("tr")) and is_under_header(row):
        return False  # Under column headers, a row of two cells is a record.
    is_marked = label or (node.size < 80 and _LABELLED.match(node.text))
    return bool(is_marked) and not (node.element.closest(_IN_A_FORM) or node.element.matches(_BEFORE_AN_INPUT))


def _is_publication_date(node: Node) -> bool:
    # "2 years ago" has the day in its tooltip.
    is_stated = is_date(node) or (node.size < 30 and _TIMESTAMP.search(node.element.attr("title") or "") is not None)
    return is_stated and "©" not in node.text and not node.element.closest("h1, h2")


def is_front_page(subject: Subject) -> bool:
    address = urlsplit(subject.url)
    return not address.query and _FRONT.fullmatch(address.path) is not None


def is_site_page(subject: Subject) -> bool:
    """Whether its address or its heading is that of a login, contact, help or legal page."""
    names = [re.sub(r"[-_.]", " ", part) for part in unquote(urlsplit(subject.url).path).split("/")]
    names.append(subject.heading.text if subject.heading else "")
    return any(len(name.split()) <= 4 and says(name, "site pages") for name in names)
