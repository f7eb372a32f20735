"""Which columns are the record's title, url, image, price, date and description."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from scrapy_gi.fields.candidate import HEADINGS, OWN, Candidate
from scrapy_gi.fields.column import Sample
from scrapy_gi.fields.formats import resembles_date
from scrapy_gi.fields.vocabulary import index, table, terms, words

_DISPLAYED_URL = re.compile(r"(?:https?://)?[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[/:]\S*| ?[›>].*| - .*)?")


@dataclass
class Context:
    """The other columns of the record, against which one is judged."""

    candidates: list[Candidate]
    sample: Sample

    def holder(self, role: str) -> Candidate | None:
        return next((candidate for candidate in self.candidates if candidate.name == role), None)

    @cached_property
    def links(self) -> dict[int | None, Candidate]:
        found = (c for c in self.candidates if c.kind == "link")
        return {column.slot: link for link in found for column in (*link.columns, *link.copies)}

    def link_of(self, candidate: Candidate | None) -> Candidate | None:
        columns = (*candidate.columns, *candidate.copies) if candidate else ()
        return next((self.links[column.link] for column in columns if column.link in self.links), None)

    def earliness(self, candidate: Candidate) -> float:
        """1 for the first column of its kind and type, falling off for later ones."""
        alike = [
            c
            for c in self.candidates
            if (c.kind, c.type) == (candidate.kind, candidate.type) and c.fill > 0.5 and not c.constant
        ]
        return 1 / (1 + sum(other.column.slot < candidate.column.slot for other in alike))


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


def _spelled_in_link(candidate: Candidate, context: Context) -> float:
    link = context.link_of(candidate) or next(iter(context.links.values()), None)
    rows = sorted(candidate.rows & link.rows)[:5] if link else []
    found = [(words(candidate.values[row]), link.values[row].lower()) for row in rows if link]
    return sum(sum(word in url for word in text) / len(text) for text, url in found if len(text) > 1) / 5


def _names_the_page(candidate: Candidate, context: Context) -> float:
    if context.sample.kind != "detail":
        return 0
    pages = [context.sample.metadata.get(url, {}) for url in context.sample.page_urls[:5]]
    titles = [f"{page.get('title', '')} {page.get('og:title', '')}".lower() for page in pages]
    pairs = zip(candidate.values, titles, strict=False)
    return sum(
        1 if title.startswith(value.lower()) else 0.6 * (value.lower() in title) for value, title in pairs if value
    ) / len(titles)


def _is_shared_picture(candidate: Candidate, context: Context) -> float:
    pages = [context.sample.metadata.get(url, {}) for url in context.sample.page_urls[:5]]
    files = [page.get("og:image", "").rpartition("/")[2] for page in pages]
    return any(file and value and file in value for file, value in zip(files, candidate.values, strict=False))


def _named_otherwise(candidate: Candidate, role: str) -> float:
    others = [s for name, s in candidate.hints.items() if name in table("names") and name not in (role, "url", "image")]
    return max(0.0, max(others, default=0) - candidate.hint(role) / 2)


def _is_displayed_url(candidate: Candidate) -> bool:
    return all(map(_DISPLAYED_URL.fullmatch, candidate.distinct[:3]))


def _says(candidate: Candidate, cue: str) -> float:
    """How strongly the markup, or the words in the values, give the cue."""
    return max(candidate.hint(cue), not terms(cue, "cues").isdisjoint(words(candidate.caption)))


def _compared(candidate: Candidate, other: Candidate | None) -> float:
    """The share of their common records in which this amount is above the other one."""
    pairs = zip(candidate.items, other.items, strict=True) if other else ()
    ratios = [ours["value"] / theirs["value"] for ours, theirs in pairs if ours.get("value") and theirs.get("value")]
    return sum(1 < ratio < 10 for ratio in ratios) / len(ratios) if ratios else 0


def _size(candidate: Candidate) -> float:
    return float(median([item.get("value", 0) for item in candidate.items if item] or [0]))


def _is_minor(candidate: Candidate, context: Context) -> bool:
    return any(
        other.type == "money" and other.fill > 0.5 and _size(other) > 4 * _size(candidate)
        for other in context.candidates
    )


def _per_measure(candidate: Candidate) -> bool:
    units = [item["value_unit"].lstrip("/ ").lower() for item in candidate.items[:20] if "value_unit" in item]
    return bool(units) and all(index("units").get(unit, "period") not in ("period", "duration") for unit in units)


def _tells_date(candidate: Candidate) -> bool:
    some = candidate.distinct[:8]
    return candidate.type == "date" or (
        candidate.type == "text" and candidate.length < 40 and 2 * sum(map(resembles_date, some)) > len(some)
    )


def _is_text(candidate: Candidate) -> bool:
    return candidate.type == "text" and candidate.kind != "class"


#: For each role, in the order in which they are given: who may have it, the score needed, and the weighted evidence.
ROLES: dict[str, tuple[Callable[[Candidate], bool], float, list[Feature]]] = {
    "title": (
        lambda c: _is_text(c) and not _tells_date(c),
        3.0,
        [
            (3.0, lambda c, _: c.fill),  # every record has one
            (3.0, lambda c, _: c.variety),  # and its own
            (2.5, lambda c, _: _heading(c)),  # headings are for titles
            (2.0, _own_link),  # it is what one clicks
            (2.0, lambda c, _: c.hint("title")),  # the markup says so
            (1.0, _spelled_in_link),  # addresses are made from titles
            (1.0, lambda c, _: any(copy.attribute in ("alt", "title") for copy in c.copies)),  # so are tooltips
            (4.0, _names_the_page),  # a detail page is called after its record
            (1.0, lambda c, context: context.earliness(c)),  # it comes first
            (1.5, lambda c, _: min(c.length, 25) / 25),  # it is longer than a code
            (-2.0, lambda c, _: min(1, max(0, c.length - 110) / 100)),  # and shorter than a paragraph
            (-1.5, lambda c, _: _named_otherwise(c, "title")),  # the markup says it is something else
            (-2.0, lambda c, _: c.kind != "text" or c.column.hidden),  # readers see it
            (-4.0, lambda c, _: _is_displayed_url(c)),  # search results show their address too
            (-3.0, lambda c, _: c.column.inherited),  # a heading above several records is not theirs
            (-2.0, lambda c, _: bool(c.label or c.format.prefix[1:]) and not c.hint("title")),  # it needs no label
        ],
    ),
    "url": (
        lambda c: c.kind == "link" or (c.type == "url" and c.hint("url") > 0),
        2.0,
        [
            (3.0, lambda c, _: c.fill),  # every record has one
            (3.0, lambda c, _: c.variety),  # and its own
            (3.0, lambda c, context: context.link_of(context.holder("title")) is c),  # the title leads there
            (0.5, lambda c, _: min(2, len(c.copies))),  # and so do the picture and the button
            (1.0, lambda c, context: context.earliness(c)),  # it comes first
            (-1.0, lambda c, _: c.hint("byline")),  # a link to an author or a category
            (-6.0, lambda c, _: not c.distinct[0].startswith("http")),  # a mailbox or a phone number
            (-9.0, lambda c, context: context.sample.kind == "detail" and c.values != context.sample.page_urls),
        ],
    ),
    "image": (
        lambda c: c.kind == "image" or (c.type == "url" and c.kind != "link" and c.hint("image") >= OWN),
        1.0,
        [
            (2.0, lambda c, _: c.fill),  # most records have one
            (3.0, lambda c, _: c.variety),  # and their own
            (1.5, lambda c, context: context.earliness(c)),  # it comes first
            (1.0, lambda c, context: context.link_of(c) is context.holder("url")),  # it leads to the record
            (3.0, _is_shared_picture),  # the page offers it for sharing
            (-2.0, lambda c, _: c.hint("byline")),  # a logo or an avatar
            (-1.0, lambda c, _: c.kind != "image"),  # readers see it
        ],
    ),
    "price": (
        lambda c: c.type == "money" and c.hint("salary") < OWN,
        0.0,
        [
            (3.0, lambda c, _: c.fill),  # most records have one
            (1.0, lambda c, _: c.hint("price")),  # the markup says so
            (1.0, lambda c, _: _says(c, "current")),  # "now", "sale"
            (1.0, lambda c, context: context.earliness(c)),  # it comes before fees and instalments
            (-5.0, lambda c, _: c.column.struck),  # it is not struck through
            (-2.5, lambda c, _: _says(c, "former")),  # "was", "RRP"
            (-2.5, lambda c, _: _says(c, "extra")),  # shipping, a deposit, a saving
            (-2.0, lambda c, _: _per_measure(c)),  # a price per square metre or kilogram
            (-1.5, _is_minor),  # a far larger amount stands beside it
            (-1.0, lambda c, _: c.constant),  # prices differ
            (-1.5, lambda c, _: c.kind != "text" or c.column.hidden),  # readers see it
        ],
    ),
    "old_price": (
        lambda c: c.type == "money",
        2.0,
        [
            (3.0, lambda c, _: c.column.struck),  # it is struck through
            (2.0, lambda c, _: _says(c, "former")),  # "was", "RRP"
            (1.5, lambda c, context: _compared(c, context.holder("price"))),  # it is above the price
            (0.6, lambda c, _: c.fill < 0.9 and not (c.label or c.caption)),  # only some records are reduced
            (-2.0, lambda c, _: max(_says(c, "extra"), c.format.units)),  # another kind of amount
        ],
    ),
    "date": (
        _tells_date,
        0.5,
        [
            (3.0, lambda c, _: c.fill),  # most records have one
            (1.5, lambda c, _: c.type == "date"),  # it can be typed
            (1.0, lambda c, _: c.hint("date")),  # the markup says so
            (0.5, lambda c, context: context.earliness(c)),  # it comes first
            (-1.0, lambda c, _: _says(c, "later")),  # the date of an update or an end
        ],
    ),
    "description": (
        lambda c: _is_text(c) and not c.constant,
        3.2,
        [
            (4.0, lambda c, _: min(c.length, 120) / 120),  # it is long
            (1.0, lambda c, _: min(c.length, 600) / 600),  # the longer the likelier
            (1.0, lambda c, _: c.fill),  # most records have one
            (1.0, lambda c, _: c.variety),  # and their own
            (2.5, lambda c, _: c.hint("description")),  # the markup says so
            (0.5, lambda c, _: c.hint("prose")),  # or calls it a text
            (-2.0, lambda c, _: _named_otherwise(c, "description")),  # the markup says it is something else
            (-2.0, lambda c, _: bool(c.label or c.format.prefix[1:]) and not c.hint("description")),  # so does a label
            (-2.0, lambda c, _: c.kind == "attribute"),  # readers see it
            (-4.0, lambda c, _: _is_displayed_url(c)),  # long, but no prose
        ],
    ),
}
#: How far a column's score may be below the holder's, fill aside, for it to serve the records that the holder lacks.
STAND_IN_MARGIN = 2.0


def with_roles(candidates: Sequence[Candidate], sample: Sample) -> list[Candidate]:
    """Name the best column for each role, joined with those that play the role in the other records."""
    context = Context(list(candidates), sample)
    for role, (eligible, needed, features) in ROLES.items():
        scores = {
            candidate: sum(weight * feature(candidate, context) for weight, feature in features)
            for candidate in context.candidates
            if not candidate.name and eligible(candidate)
        }
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        if not ranked or scores[ranked[0]] < needed:
            continue
        best = holder = ranked[0]
        for other in ranked[1:]:
            gap = scores[best] - scores[other] - features[0][0] * (best.fill - other.fill)
            if gap <= STAND_IN_MARGIN and holder.rows.isdisjoint(other.rows) and other.type == best.type:
                holder = holder.joined(other)
                context.candidates.remove(other)
        context.candidates[context.candidates.index(best)] = holder
        holder.name = role
        vars(context).pop("links", None)
    return context.candidates
