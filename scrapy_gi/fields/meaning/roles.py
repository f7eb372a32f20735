"""Which columns are the record's title, url, image, price, date and description."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from heapq import nsmallest
from statistics import fmean

from scrapy_gi.fields.meaning.candidate import HEADINGS, OWN, Candidate, name_words, suggestions
from scrapy_gi.fields.meaning.context import Context
from scrapy_gi.fields.values.formats import settle
from scrapy_gi.fields.values.types import is_displayed_url, resembles_date
from scrapy_gi.wordlists import index, is_unspaced, table, words

#: In "author name" and "company title", it is not the record that is named.
NAMES_OF_OTHERS = frozenset({"author", "user", "seller", "agent", "company", "brand", "category", "subtitle"})

_PER_IN_LABEL = re.compile(r"(?:/|\b(?:per|pro|par|por|au|za|за) ) ?(?:[mм][²2]|qm|sq|kg|кг|кв)", re.IGNORECASE)
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif)(?:\?|$)", re.IGNORECASE)


Feature = tuple[float, Callable[[Candidate, Context], float]]


def _heading(candidate: Candidate) -> float:
    levels = [
        int(tag[1]) for column in (*candidate.columns, *candidate.copies) for tag in column.tags[:4] if tag in HEADINGS
    ]
    return 1.1 - 0.1 * min(levels) if levels else 0


def _own_link(candidate: Candidate, context: Context) -> float:
    link = context.link_of(candidate)
    if link is None:
        return 0
    tags = candidate.column.tags
    return link.variety * (candidate.shares[tags.index("a")] if "a" in tags[: len(candidate.shares)] else 1) ** 0.5


def _is_code(text: str) -> bool:
    worded = is_unspaced(text) or any(len(word) > 2 and not word.isupper() for word in re.findall(r"[^\W\d]+", text))
    return len(text) < 25 and not worded and any(map(str.isdigit, text))


def _is_on_title(link: Candidate, context: Context) -> bool:
    title = context.holder("title")
    return title is not None and any(column.link in link.slots for column in (*title.columns, *title.copies))


def _follows_title(candidate: Candidate, context: Context) -> bool:
    return "subtitle" in candidate.own_names and any(
        other.own_names == {"title"} and other.rows >= candidate.rows and _heading(other)
        for other in context.candidates
    )


def _is_labelled(candidate: Candidate) -> bool:
    """Whether it has a label of its own. In a table, every column has one."""
    return bool((candidate.label and "td" not in candidate.column.tags[:4]) or words(candidate.format.prefix))


def _is_sentence(candidate: Candidate) -> bool:
    texts = [text[:200].split() for text in candidate.distinct[:4]]
    return 2 * sum(len(text) > 3 and 2 * sum(map(str.islower, text)) >= len(text) for text in texts) >= len(texts)


def _leads_to_others(link: Candidate, context: Context) -> bool:
    paths = (url.split("/", 3)[-1].rstrip("/").rpartition("/")[0] for url in link.distinct[:3])
    return (
        not _is_on_title(link, context)
        and all(not NAMES_OF_OTHERS.isdisjoint(suggestions(path[:60])) for path in paths)
        and link.variety < 0.9
    )


def _spelled_in_link(candidate: Candidate, context: Context) -> float:
    link = context.link_of(candidate) or next(iter(context.links.values()), None)
    rows = nsmallest(3, candidate.rows & link.rows) if link else []
    found = [(words(candidate.values[row][:80]), link.values[row].lower()) for row in rows if link]
    return sum(sum(word in url for word in text) / len(text) for text, url in found if len(text) > 1) / 3


def _names_the_page(candidate: Candidate, context: Context) -> float:
    if not context.heads:
        return 0
    titles = [f"{page.get('title', '')} {page.get('og:title', '')}".lower() for page in context.heads]
    pairs = zip(candidate.values, titles, strict=False)
    return sum(
        1 if title.startswith(value.lower()) else 0.6 * (value.lower() in title) for value, title in pairs if value
    ) / len(titles)


def _is_shared_text(candidate: Candidate, context: Context) -> bool:
    pairs = zip((page.get("og:description", "")[:40] for page in context.heads), candidate.values, strict=False)
    return not candidate.unseen and any(start and text and start in text[:200] for start, text in pairs)


def _is_shared_picture(candidate: Candidate, context: Context) -> float:
    files = [page.get("og:image", "").rpartition("/")[2] for page in context.heads]
    return any(file and value and file in value for file, value in zip(files, candidate.values, strict=False))


def _named_otherwise(candidate: Candidate, role: str) -> float:
    others = [s for name, s in candidate.hints.items() if name in table("names") and name not in (role, "url", "image")]
    return max(0.0, max(others, default=0) - candidate.hint(role) / 2)


def _says(candidate: Candidate, cue: str) -> float:
    """How strongly the markup, or the words in the values, give the cue."""
    return max(candidate.hint(cue), cue in suggestions(candidate.caption))


def _compared(candidate: Candidate, other: Candidate | None, most: float = 10) -> float:
    """The share of their common records in which this amount is above the other one, by less than this factor."""
    pairs = [
        (item.get("value"), other.items.get(row, {}).get("value")) for row, item in candidate.items.items() if other
    ]
    ratios = [float(ours) / float(theirs) for ours, theirs in pairs if ours and theirs]
    return sum(1 < ratio < most for ratio in ratios) / len(ratios) if ratios else 0


def _is_minor(candidate: Candidate, context: Context) -> bool:
    return context.largest_amount > 4 * candidate.median


def _per_measure(candidate: Candidate) -> bool:
    if _PER_IN_LABEL.search(candidate.label):
        return True
    return index("units").get(candidate.unit.lstrip("/ ").lower(), "period") not in ("period", "duration")


def _tells_date(candidate: Candidate) -> bool:
    if candidate.type != "text" or candidate.length > 40:
        return candidate.type == "date"
    some = candidate.distinct[:5]
    marked = candidate.hint("date") == 1 and any(map(str.isdigit, "".join(some)))
    return marked or 2 * sum(map(resembles_date, some)) > len(some)


def _is_amount(candidate: Candidate) -> bool:
    """Whether it is money, or a bare number that may be: an old price often lacks its currency."""
    bare = candidate.type == "number" and not (candidate.caption or candidate.unit or candidate.label)
    return candidate.type == "money" or (bare and not candidate.own_names - {"discount", "old_price"})


def _is_picture(candidate: Candidate) -> bool:
    if candidate.kind == "link":
        return all(map(_PICTURE_FILE.search, candidate.distinct[:5]))
    return candidate.kind == "image" or (candidate.type == "url" and candidate.hint("image") >= OWN)


def _is_text(candidate: Candidate) -> bool:
    return candidate.type == "text" and candidate.kind != "class"


#: For each role, in the order in which they are given: who may have it, the score needed, and the weighted evidence.
#: The first feature of each is the fill.
ROLES: dict[str, tuple[Callable[[Candidate], bool], float, list[Feature]]] = {
    "title": (
        lambda c: _is_text(c) and not _tells_date(c),
        5.0,
        [
            (5.0, lambda c, _: c.fill),  # every record has one
            (3.0, lambda c, _: c.variety),  # and its own
            (3.0, lambda c, _: _heading(c)),  # headings are for titles
            (2.0, _own_link),  # it is what one clicks
            (2.0, lambda c, _: c.hint("title") * (not c.own_names & NAMES_OF_OTHERS)),  # the markup says so
            (1.0, _spelled_in_link),  # addresses are made from titles
            (1.0, lambda c, _: any(copy.attribute in ("alt", "title") for copy in c.copies)),  # so are tooltips
            (5.0, _names_the_page),  # a detail page is called after its record
            (1.0, lambda c, context: context.earliness[c]),  # it comes first
            (1.5, lambda c, _: min(c.length, 25) / 25),  # it is a few words
            (-3.0, lambda c, _: fmean(map(_is_code, c.distinct[:6]))),  # and no code
            (-3.0, lambda c, _: min(1, max(0, c.length - 110) / 100)),  # and no paragraph
            (-1.5, lambda c, _: _named_otherwise(c, "title")),  # the markup says it is something else
            (-4.0, _follows_title),  # it is the second half of a heading
            (-2.0, lambda c, _: c.unseen),  # readers see it
            (-4.0, lambda c, _: is_displayed_url(c.distinct)),  # search results show their address too
            (-3.0, lambda c, _: c.column.inherited),  # a heading above several records is not theirs
            (-2.0, lambda c, _: _is_labelled(c) and not c.hint("title")),  # it needs no label
        ],
    ),
    "url": (
        lambda c: c.kind == "link" or (c.type == "url" and c.hint("url") > 0 and not c.hint("image")),
        2.0,
        [
            (4.0, lambda c, _: c.fill),  # every record has one
            (3.0, lambda c, _: c.variety),  # and its own
            (3.0, _is_on_title),  # the title leads there
            (0.5, lambda c, _: min(2, len(c.copies))),  # and so do the picture and the button
            (1.0, lambda c, context: context.earliness[c]),  # it comes first
            (-1.0, lambda c, _: c.hint("byline")),  # a link to an author or a category
            (-6.0, _leads_to_others),  # /author/ann, which several records share
            (-8.0, lambda c, _: c.first.startswith(("mailto:", "tel:"))),  # a mailbox or a phone number
            (-12.0, lambda _, context: context.sample.kind == "detail"),  # a detail page's address is page_url
        ],
    ),
    "image": (
        _is_picture,
        1.0,
        [
            (2.0, lambda c, _: c.fill),  # most records have one
            (3.0, lambda c, _: c.variety),  # and their own
            (1.5, lambda c, context: context.earliness[c]),  # it comes first
            (1.0, lambda c, context: context.link_of(c) is context.holder("url")),  # it leads to the record
            (1.0, lambda c, _: c.hint("image")),  # the markup says so
            (3.0, _is_shared_picture),  # the page offers it for sharing
            (-2.0, lambda c, _: c.hint("byline")),  # a logo or an avatar
            (-2.5, lambda c, _: c.kind != "image" or c.unseen),  # readers see it
        ],
    ),
    "price": (
        lambda c: c.type == "money" and c.hint("salary") < OWN and "salary" not in suggestions(c.caption),
        0.0,
        [
            (3.0, lambda c, _: c.fill),  # most records have one
            (1.0, lambda c, _: c.hint("price")),  # the markup says so
            (1.0, lambda c, _: _says(c, "current")),  # "now", "sale"
            (1.0, lambda c, context: context.earliness[c]),  # it comes before fees and instalments
            (-5.0, lambda c, _: c.column.struck),  # it is not struck through
            (-2.5, lambda c, _: _says(c, "former")),  # "was", "RRP"
            (-2.5, lambda c, _: _says(c, "extra")),  # shipping, a deposit, a saving
            (-2.0, lambda c, _: _per_measure(c)),  # a price per square metre or kilogram
            (-1.5, _is_minor),  # a far larger amount stands beside it
            (-1.0, lambda c, _: c.constant),  # prices differ
            (-1.5, lambda c, _: c.unseen),  # readers see it
        ],
    ),
    "old_price": (
        _is_amount,
        2.0,
        [
            (-0.7, lambda c, _: c.fill),  # only some records are reduced
            (3.5, lambda c, _: c.column.struck),  # it is struck through
            (2.0, lambda c, _: _says(c, "former")),  # "was", "RRP"
            (2.0, lambda c, context: _compared(c, context.holder("price"))),  # it is above the price
            (0.5, lambda c, context: len(c.distinct) > 4 and _compared(c, context.holder("price"), 2) > 0.9),  # closely
            (-1.2, lambda c, context: c.type != "money" and len(c.distinct) <= 4),  # as a few numbers are by chance
            (0.6, lambda c, _: not (c.label or c.caption)),  # and not called anything else
            (-2.0, lambda c, _: _says(c, "extra") * (not c.hint("discount"))),  # another kind of amount
            (-2.0, lambda c, context: c.unit != getattr(context.holder("price"), "unit", c.unit)),  # or another unit
        ],
    ),
    "date": (
        _tells_date,
        0.5,
        [
            (3.0, lambda c, _: c.fill),  # most records have one
            (1.5, lambda c, _: c.type == "date"),  # it can be typed
            (1.0, lambda c, _: c.hint("date")),  # the markup says so
            (0.5, lambda c, context: context.earliness[c]),  # it comes first
            (-1.0, lambda c, _: _says(c, "later")),  # the date of an update or an end
            (-1.0, lambda c, _: c.unseen and len(c.columns) == 1),  # readers see it
        ],
    ),
    "description": (
        lambda c: _is_text(c) and not (c.constant and c.hint("description") < 1),
        3.2,
        [
            (1.0, lambda c, _: c.fill),  # most records have one
            (4.0, lambda c, _: min(c.length, 120) / 120),  # it is long
            (1.0, lambda c, _: min(c.length, 600) / 600),  # the longer the likelier
            (1.0, lambda c, _: c.variety),  # each record has its own
            (2.5, lambda c, _: c.hint("description")),  # the markup says so
            (2.0, lambda c, _: "description" in suggestions(c.label or c.caption)),  # all the more if readers are told
            (2.0, _is_shared_text),  # the page offers it for sharing
            (-3.0, lambda c, context: context.sample.kind == "detail" and c.hint("reviews", "comments")),  # a reader's
            (0.4, lambda c, _: c.column.tags[:1] == ("p",)),  # it is a paragraph
            (0.8, lambda c, _: _is_sentence(c)),  # it is worded as a sentence
            (0.5, lambda c, _: c.hint("prose")),  # or it calls it a text
            (-2.0, lambda c, _: _named_otherwise(c, "description")),  # the markup says it is something else
            (-2.0, lambda c, _: _is_labelled(c) and not c.hint("description")),  # so does a label
            (-2.0, lambda c, _: c.kind == "attribute"),  # readers see it
            (-4.0, lambda c, _: is_displayed_url(c.distinct)),  # long, but no prose
            (-10.0, lambda c, _: sum(map(str.isdigit, c.first[:200])) / len(c.first[:200])),  # nor is a line of figures
        ],
    ),
}
#: How far a column's score may be below the holder's, fill aside, for it to serve the records that the holder lacks.
STAND_IN_MARGIN = 2.5


def give_roles(context: Context) -> None:
    """Names the best column for each role, joined with those that play the role in the other records."""
    _expect_price(context)
    for role, (eligible, needed, features) in ROLES.items():
        if context.holder(role):
            continue
        scores = {
            candidate: sum(weight * feature(candidate, context) for weight, feature in features)
            for candidate in context.candidates
            if not candidate.name and eligible(candidate)
        }
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        if not ranked or scores[ranked[0]] < needed:
            continue
        best = holder = ranked[0]
        if role == "title" and _has_its_own_name(best, context):
            continue
        joined = [best]
        for other in ranked[1:]:
            gap = scores[best] - scores[other] - features[0][0] * (best.fill - other.fill)
            if gap <= STAND_IN_MARGIN and holder.rows.isdisjoint(other.rows) and _read_alike(best, other):
                holder = holder.joined(other)
                joined.append(other)
        if role == "old_price" and holder.type != "money":
            holder = holder.typed("money", settle("money", holder.distinct, holder.site))
        if role == "old_price" and _equals_price(holder, context):
            holder.format = replace(holder.format, unlike="price")
        holder.name = role
        context.replace(joined, holder)
        if role == "price":
            _prefer_sale_price(holder, context)


def _expect_price(context: Context) -> None:
    """A column that is marked as the price is money, even if the sample had only "POA" or "Sold" in it."""
    if all(each.type != "money" for each in context.candidates):
        for each in context.candidates:
            marks = (each.label, each.column.itemprop, *(each.column.names[0] if each.column.names else ()))
            named = any(index("names").get("".join(name_words(mark)[-1:])) == "price" for mark in marks)
            if named and each.kind == "text" == each.type and each.length < 40 and any(map(str.isalpha, each.first)):
                context.replace([each], each.typed("money", settle("money", each.distinct, each.site)))
                return


def _has_its_own_name(text: Candidate, context: Context) -> bool:
    """Whether the likeliest title is a plain cell that is called something else: a table's "Country"."""
    named = text.is_labelled or text.own_names - {"description", "subtitle"}
    return bool(named) and not (
        text.hint("title") or _heading(text) or context.link_of(text) or _names_the_page(text, context)
    )


def _equals_price(old: Candidate, context: Context) -> bool:
    """Whether the template fills in the former price even without a reduction."""
    price = context.holder("price")
    rows = old.items.keys() & price.items.keys() if price and old.format.type == "money" and not old.line else ()
    return any(price and old.items[row].get("value", 0) == price.items[row].get("value") for row in rows)


def _read_alike(one: Candidate, other: Candidate) -> bool:
    """Whether one conversion serves both."""
    return one.type == other.type and one.format.type == other.format.type and not (one.line or other.line)


def _prefer_sale_price(regular: Candidate, context: Context) -> None:
    """Where a reduction is added beside the regular price, that is the price and the regular one the old price."""
    for sale in context.candidates:
        marked = sale.type == "money" and not sale.name and _says(sale, "current") >= OWN and not _says(sale, "extra")
        if (
            marked
            and sale.rows < regular.rows
            and sale.unit == regular.unit
            and _compared(regular, sale) == 1
            and _read_alike(sale, regular)
        ):
            price = sale.joined(regular)
            price.name, regular.name = "price", "old_price"
            regular.format = replace(regular.format, unlike="price")
            context.replace([sale], price)
            return
