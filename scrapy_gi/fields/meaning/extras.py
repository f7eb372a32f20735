"""Once the roles are given: the further links, pictures, tooltips and lists that nobody would have asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from heapq import nsmallest

from scrapy_gi.fields.meaning.candidate import OWN, PARAGRAPH, READABLE, Candidate, as_text
from scrapy_gi.fields.meaning.context import Context
from scrapy_gi.fields.meaning.junk import is_action
from scrapy_gi.fields.meaning.names import OWN_WORDS, STATED, number_of
from scrapy_gi.wordlists import mentions, terms, words

ROWS_READ = 8
#: This many nameless columns that only one record has are something put into it, such as a survey.
INSERT = 4
#: A longer text that holds a date or a price says more than that.
LONGEST_VALUE = 32
DOCUMENTS = (".pdf", ".doc", ".docx", ".xls", ".xlsx", ".csv", ".zip", ".mp3", ".epub")


def without_extras(context: Context, everything: Sequence[Candidate]) -> list[Candidate]:
    wordings = {each.column.link: each for each in reversed(everything) if each.kind == "text" and each.constant}
    kept: list[Candidate] = []
    for candidate in context.candidates:
        if candidate.name:
            extra = False
        elif candidate.kind in ("link", "links"):
            wording = wordings.get(candidate.column.slot)
            candidate.label = wording.first if wording else candidate.label
            extra = _is_extra_link(candidate, context)
        elif candidate.kind in ("image", "images"):
            extra = _is_extra_picture(candidate, context, kept)
        elif candidate.kind == "class" and candidate.type != "boolean":
            extra = _has_rating(context, candidate)
        elif candidate.kind == "list":
            extra = _is_told_elsewhere(candidate, context)
        elif candidate.column.attribute in READABLE:
            extra = _is_tooltip(candidate, context)
        else:
            is_address = candidate.type == "url" or candidate.first.startswith("/")
            is_told = _is_in_description(candidate, context) or _is_first_of_several(candidate, context)
            extra = (candidate.unseen and is_address) or is_told
        if not extra:
            kept.append(candidate)
    return kept


def strays(context: Context, strengths: dict[Candidate, float]) -> set[Candidate]:
    """The texts that the page doesn't name and that repeat a field or are not about the record, with their links."""
    unstated = [each for each in context.candidates if strengths.get(each, STATED) < STATED]
    unstated = [each for each in unstated if each.type in ("text", "list")]
    lone = Counter(each.rows for each in unstated if len(each.rows) == 1 and each.fill < 0.1)
    # A record that lacks what the others have may hold just that in columns of its own.
    usual = [each for each in context.candidates if each.fill > 0.9]
    inserts = {rows for rows, count in lone.items() if count >= INSERT and all(rows <= each.rows for each in usual)}
    kept = dict.fromkeys(context.candidates)
    for each in reversed(unstated):
        nameless = strengths[each] <= OWN_WORDS
        # On a detail page, every difference is a column, down to its menus and notices.
        aside = context.sample.kind == "detail" and ((nameless and each.fill < 0.5) or number_of(each.name) > 2)
        if aside or each.rows in inserts or (nameless and _is_repeated(each, kept)):
            del kept[each]
    links = {link for link, text in context.texts.items() if link and link in strengths and text not in kept}
    return (set(unstated) - set(kept)) | {link for link in links if not link.first.lower().endswith(DOCUMENTS)}


def _is_repeated(text: Candidate, others: Collection[Candidate]) -> bool:
    """Whether another field says the same in each record, with a currency or a few words more."""
    if text.kind != "text" or text.type != "text" or text.length < 4:
        return False
    return any(
        other is not text
        and other.kind == "text"
        and text.rows <= other.rows
        and other.length < text.length + 4
        and all(text.values[row] in other.values[row] for row in text.rows)
        for other in others
    )


def _has_rating(context: Context, besides: Candidate) -> bool:
    return any(c.type == "number" and c.hint("rating") >= OWN for c in context.candidates if c is not besides)


def _is_extra_link(link: Candidate, context: Context) -> bool:
    """A further link is kept if it leads to a document, to a contact, or to what a field's text names."""
    some = link.distinct[:ROWS_READ]
    if any(url.partition("?")[0].lower().endswith(DOCUMENTS) for url in some) or (
        not context.holder("url") and context.sample.kind == "list"
    ):
        return False
    if link.kind == "links":
        return True
    text = context.texts.get(link)
    if link.first.startswith(("mailto:", "tel:")):
        return text is not None and ("@" in text.first or sum(map(str.isdigit, text.first)) > 5)
    url = context.holder("url")
    if (
        url
        and (rows := nsmallest(ROWS_READ, link.rows & url.rows))
        and all(_is_view_of(link.values[row], url.values[row]) for row in rows)
    ):
        return True
    if all(not terms("action links").isdisjoint(words(url.split("/", 3)[-1])) for url in some):
        return True
    if text is not None:
        is_value = text.type not in ("text", "url", "number") and text.length <= LONGEST_VALUE
        return is_value or text.fill < 0.1 or text.first == link.first
    if mentions(link.label, "wanted links"):
        return False
    return is_action(link.label) or link.fill < 0.3 or (context.sample.kind == "detail" and not link.label)


def _is_view_of(link: str, url: str) -> bool:
    """Whether the link only opens a part of the record's own page: /7/reviews, /7?tab=map, ?id=7&tab=map."""
    (our_path, _, our_query), (path, _, query) = link.partition("#")[0].partition("?"), url.partition("?")
    if our_path == path:
        return not query or our_query.partition("&")[0] == query.partition("&")[0]
    return our_path.startswith(path.rstrip("/") + "/")


def _is_extra_picture(picture: Candidate, context: Context, kept: list[Candidate]) -> bool:
    """Beside the record's picture, one gallery and one other picture, such as a logo, are enough."""
    if picture.kind == "images":
        single = all(len(set(urls)) == 1 for urls in picture.values if urls) and context.holder("image")
        return bool(single) or any(other.kind == "images" for other in kept)
    if picture.hint("byline") >= OWN:
        return False
    main = context.holder("image")
    rows = nsmallest(ROWS_READ, picture.rows & main.rows) if main else []
    if main and any(_folder(picture.values[row]) == _folder(main.values[row]) for row in rows):
        return True
    return picture.fill < 0.1 or any(other.kind == "image" and not other.name for other in kept)


def _folder(url: str) -> list[str]:
    return url.split("/")[2:4]


def _is_told_elsewhere(listed: Candidate, context: Context) -> bool:
    """Whether nearly all the items of a list are fields of their own."""
    if listed.type != "list":
        return False
    items = [(row, item) for row in nsmallest(ROWS_READ, listed.rows) for item in listed.values[row] if len(item) > 1]
    return sum(item in context.texts_in(row) for row, item in items) >= 0.9 * len(items)


def _is_in_description(text: Candidate, context: Context) -> bool:
    description = context.holder("description")
    if description is None or text.kind != "text" or text.length < PARAGRAPH or not text.rows <= description.rows:
        return False
    return all(text.values[row] in as_text(description.values[row]) for row in nsmallest(ROWS_READ, text.rows))


def _is_first_of_several(text: Candidate, context: Context) -> bool:
    """Whether it is only the first of the values under its label, which another field has all of."""
    if text.kind != "text" or text.type != "text" or text.line or not text.label:
        return False
    return any(
        other.label == text.label
        and text.rows <= other.rows
        and any(as_text(other.values[row]) != text.values[row] for row in text.rows)
        and all(as_text(other.values[row]).startswith(text.values[row]) for row in text.rows)
        for other in context.candidates
        if other.kind in ("text", "list")
    )


def _is_tooltip(candidate: Candidate, context: Context) -> bool:
    """Whether an `alt` or a `title` only describes its picture or link, or explains a text."""
    if candidate.type == "text" and candidate.hint("rating") >= OWN:
        return candidate.length > 50 or _has_rating(context, candidate)
    if candidate.type != "text":
        return candidate.length > 50
    if candidate.column.tags[0] == "img":
        tells = candidate.hint("byline") >= OWN or (candidate.variety < 0.3 and not candidate.hint("image"))
        return not tells or "logo" in words(candidate.first)
    shown = context.texts.get(context.link_of(candidate))
    return (
        candidate.length > 40
        or candidate.fill < 0.3
        or (candidate.column.tags[0] == "a" and (shown is None or bool(shown.name)))
    )
