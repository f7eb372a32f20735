"""A page's markup beside its embedded data: which of them has the records, and how the two are joined."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from scrapy_gi.documents.data.flattening import columns_of
from scrapy_gi.documents.data.keys import key_has, key_words, keys_on
from scrapy_gi.documents.data.paths import Path, path_of, written
from scrapy_gi.documents.data.source import DataColumn, DataSource, values_of
from scrapy_gi.documents.embedded import embedded_texts
from scrapy_gi.documents.urls import Base
from scrapy_gi.fields import Field
from scrapy_gi.fields.meaning.lexicon import suggestions
from scrapy_gi.template.records.data_pools import DataList, leaves
from scrapy_gi.wrapper.data_pages import CARD, comparable, with_cards
from scrapy_gi.wrapper.draft import Pages
from scrapy_gi.wrapper.pagination import next_page
from scrapy_gi.wrapper.wrapper import Wrapper

#: A list in the markup with this much support is read, unless the data has more of the same records.
_SURE = 0.9
_CERTAIN = 0.995
#: Data often has an advert or two beside the cards, so it must have this many times their number.
_MORE = 1.2
#: Cards with no more fields than this are teasers, to which the data may add even if no record is missing.
_BARE = 5
#: A shell may have a notice or a summary of this length.
_LONGEST_NOTICE = 250
_LISTS_COMPARED = 5
_CARDS_COMPARED = 30


class Cards:
    """The records that a wrapper for the markup finds on the sample pages."""

    def __init__(self, wrapper: Wrapper, pages: Pages) -> None:
        self.wrapper = wrapper
        self._pages = pages
        self._base = Base(pages.documents[0], pages.responses[0].url)

    @cached_property
    def _records(self) -> list[list[Any]]:
        pages = zip(self._pages.responses, self._pages.documents, strict=True)
        return [self.wrapper.read(*page).records if self.wrapper.kind == "list" else [] for page in pages]

    @property
    def is_shell(self) -> bool:
        """Whether the markup has yet to be filled by scripts, and gives no more than a title, a link and a picture."""
        has_text = any(len(text) > _LONGEST_NOTICE for field in self.wrapper.fields for text in field.samples)
        return self.wrapper.kind != "list" and len(self.wrapper.fields) <= 3 and not has_text

    def may_be_incomplete(self) -> bool:
        """Whether the data is worth decoding. If the markup has a sure list, the data must mention its cards."""
        if self.wrapper.kind == "detail" and self.wrapper.support > _CERTAIN and not self.is_shell:
            return False
        source = "\n".join(embedded_texts(self._pages.documents[0]))
        has_objects = "{" in source or "%7B" in source or "x7B" in source
        if self.wrapper.kind != "list" or self.wrapper.support < _SURE or not has_objects:
            return has_objects
        sought = [_telling_words(field) for field in self.wrapper.fields if field.name in ("title", "url")]
        return not any(sought) or any(2 * sum(word in source for word in words) >= len(words) > 0 for words in sought)

    def better_list(self, lists: list[DataList], support: Callable[[DataList], float]) -> DataList | None:
        """The list in the data that should be read in place of the markup, if any."""
        is_sure = self.wrapper.kind == "list" and self.wrapper.support >= _SURE
        holders = [each for each in lists[:_LISTS_COMPARED] if support(each) >= 0.5 and self._share_in(each) >= 0.5]
        if holders and (holders[0] is lists[0] or is_sure):
            # A list of all the site's objects holds the cards too, so take the shortest good list that has them.
            same = min((each for each in holders if each.score > holders[0].score - 1), key=lambda each: len(each.rows))
            has_more = len(same.rows) > _MORE * sum(map(len, self._records))
            return same if (has_more or self._says_more(same)) and not self._spans_pages(same) else None
        if is_sure or not lists:
            return None
        # One or two objects are as likely to be adverts or settings, so they need more support.
        least = 0.5 if len(lists[0].rows) > 2 * len(self._records) else 0.8
        return lists[0] if support(lists[0]) > max(least, self.wrapper.support) else None

    def _says_more(self, found: DataList) -> bool:
        """Whether the cards are bare, and the list has values that they don't show. Ids and links don't count."""
        if len(self.wrapper.fields) > _BARE:
            return False
        shown = " ".join(str(value) for page in self._records for card in page for value in card.values()).casefold()
        unshown: dict[Path, set[str]] = defaultdict(set)
        rows = found.rows[:_CARDS_COMPARED]
        for path, value in (each for row in rows for each in leaves(row).items()):
            is_text = type(value) is str and "/" not in value[:8] and not key_words(str(path[-1])).endswith("id")
            if is_text and comparable(value, self._base) not in shown:
                unshown[path].add(value)
        return any(2 * len(values) > len(rows) for values in unshown.values())

    def _spans_pages(self, found: DataList) -> bool:
        """Whether the list sums up all of a pager's pages, as a map's pins do. The cards then come page by page."""
        are_pins = "geometry" in found.rows[0] or any(key_has(key, "maps") for key in keys_on(found.path))
        is_repeated = found.evidence["same in every response"] > 0.9
        return are_pins or (is_repeated and any(map(next_page, self._pages.responses, self._pages.documents)))

    def _share_in(self, found: DataList) -> float:
        """The share of the cards whose title, link, or id in the link, one of the list's members has."""
        cards = [card for page in self._records for card in page[:_CARDS_COMPARED]]
        values = {comparable(value, self._base) for row in found.rows[:500] for value in leaves(row).values()} - {""}
        shared = 0
        for card in cards:
            url, title = (comparable(card.get(name), self._base) for name in ("url", "title"))
            shared += not values.isdisjoint(
                [url, title, *re.findall(r"[^/]{4,}(?=/?$)", url), *re.findall(r"\d{4,}", url)]
            )
        return shared / max(1, len(cards))

    def joined(self, source: DataSource, pages: list[list[Any]]) -> tuple[DataSource, list[list[Any]]]:
        """The source and its records with the cards joined to them, if the two show the same things."""
        columns = [each for each in source.columns if each.kind in ("text", "link", "number") and not each.template]
        options = [replace(source, join=(name, each.path)) for name in ("url", "title") for each in columns]
        source, matched = max(
            ((each, self._matched(each, pages[0])) for each in options), key=lambda pair: pair[1], default=(source, 0)
        )
        if 2 * matched < len(self._records[0]) or not matched:
            return replace(source, join=None), pages
        pages = [with_cards(source, rows, cards, self._base) for rows, cards in zip(pages, self._records, strict=True)]
        both = [row for page in pages for row in page if type(row) is dict and CARD in row and len(row) > 1]
        needless = self._needless(columns, are_few=2 * len(both) < sum(map(len, pages)))
        return replace(source, columns=self._merged(source.columns, both, needless)), pages

    def _merged(self, columns: tuple[DataColumn, ...], both: list[Any], needless: set[str]) -> tuple[DataColumn, ...]:
        """A card's field stands in for the keys that agree with it, or else becomes a column."""
        merged = list(columns)
        for column in columns_of([{CARD: row[CARD]} for row in both]):
            twins = [number for number, each in enumerate(merged) if self._agree(each, column, both)]
            for number in twins:
                merged[number] = replace(merged[number], fallback=column.path)
            merged += [column] * (not twins and needless.isdisjoint(keys_on(path_of(column.path) or ())[1:2]))
        return tuple(merged)

    def _needless(self, columns: list[DataColumn], *, are_few: bool) -> set[str]:
        """The cards' fields that have no name. If few records have a card, also those that a key has the name of."""
        keys = (" ".join(keys_on(path_of(each.path) or ())[-2:]) for each in columns if are_few)
        nameless = {field.name for field in self.wrapper.fields if not field.confidence}
        return nameless.union(*map(suggestions, keys))

    def _matched(self, source: DataSource, rows: list[Any]) -> int:
        """How many of the first page's cards have a record of their own by this join."""
        joined = with_cards(source, rows[:200], self._records[0][:_CARDS_COMPARED], self._base)[: len(rows[:200])]
        return len({id(row[CARD]) for row in joined if type(row) is dict and CARD in row})

    def _agree(self, column: DataColumn, card_column: DataColumn, rows: list[Any]) -> bool:
        """Whether a key has the values that the cards show."""
        if column.kind == "list" or card_column.kind == "list" or column.path.startswith(written((CARD,))):
            return column.kind == card_column.kind == "list" and values_of(rows, column.path) == values_of(
                rows, card_column.path
            )
        pairs = [
            (comparable(a, self._base), comparable(b, self._base))
            for a, b in zip(column.texts(rows), card_column.texts(rows), strict=True)
            if b
        ]
        return bool(pairs) and sum(_are_same(a, b) for a, b in pairs) >= 0.7 * len(pairs)


def _telling_words(field: Field) -> list[str]:
    """The longest word of each sample, or of the end of a link, of those that no encoding would escape."""
    ends = (each.partition("?")[0].rstrip("/").rpartition("/")[2] for each in field.samples)
    texts = ends if field.type == "url" else field.samples
    return [max(words, key=len) for text in texts if (words := re.findall(r"[A-Za-z0-9]{3,}", text))]


def _are_same(stated: str, shown: str) -> bool:
    """A card may shorten a text, leave out the time of a date, or write 5 for 5.00."""
    if "." in stated and stated.replace(".", "", 1).isdigit():
        stated = stated.rstrip("0").rstrip(".")
    start = shown.rstrip(".… ")
    return stated == shown or (len(start) >= 10 and stated.startswith(start))
