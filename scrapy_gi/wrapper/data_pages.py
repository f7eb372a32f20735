"""A response's data as the page that a wrapper for data reads."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import turbohtml
from scrapy.http import TextResponse
from turbohtml import Document

from scrapy_gi.documents.data.cells import text_of
from scrapy_gi.documents.data.source import DataSource, values_of
from scrapy_gi.documents.embedded import embedded_data
from scrapy_gi.documents.html import parse
from scrapy_gi.documents.responses import data_of, refusals_naming
from scrapy_gi.documents.text import one_line
from scrapy_gi.documents.urls import Base

#: The key under which a record holds the values of its card in the page's markup.
CARD = "@card"


def data_page(
    source: DataSource, response: TextResponse, document: Document | None, cards: Sequence[Mapping[str, Any]] = ()
) -> Document:
    """`cards` are the records that the page's markup shows, if the wrapper joins those with its data."""
    document = document if source.embedded else None
    data = embedded_data(document, source.embedded) if document else data_of(response)
    with refusals_naming(response.url):
        rows = with_cards(source, source.rows(data), cards, Base(document, response.url))
        return page_of_rows(source, rows, document)


def page_of_rows(source: DataSource, rows: list[Any], original: Document | None) -> Document:
    """The tree of these records, with the language and the <base> of the page that they were embedded in."""
    markup = source.markup(rows)
    if not markup.isascii():
        markup = markup.encode(errors="replace").decode()  # JSON may hold half of a surrogate pair, which no feed can
    if source.is_markup:
        return parse(markup)
    base = original and original.select_one("base[href]:not(template *)")
    language = original and original.root and original.root.attr("lang")
    head = f'<html lang="{escape(language or "")}">{base.html if base else ""}<body>'
    return turbohtml.parse(head + markup, positions=False)


def comparable(value: Any, base: Base) -> str:
    """A value in a form in which a card and a record agree on it."""
    text = one_line(text_of(value))
    return (base.absolute(text) or "").partition("?")[0] if text.startswith(("/", "http")) else text.casefold()


def with_cards(source: DataSource, rows: list[Any], cards: Sequence[Mapping[str, Any]], base: Base) -> list[Any]:
    """Each record with its card, and then the cards that the data lacks."""
    if not cards or not source.join:
        return rows
    name, path = source.join
    plain = [
        {key: _as_data(value) for key, value in card.items() if key not in ("record_id", "page_url")} for card in cards
    ]
    keys = [comparable(value, base) for value in values_of(rows, path)]
    known, plain_keys = set(keys) - {""}, [comparable(card.get(name), base) for card in plain]
    if name == "url":
        plain_keys = [_key_in(key, known) for key in plain_keys]
    by_key = {key: card for key, card in zip(reversed(plain_keys), reversed(plain), strict=True) if key}
    joined = [
        {**row, CARD: by_key[key]} if key in by_key and type(row) is dict else row
        for row, key in zip(rows, keys, strict=True)
    ]
    return joined + [{CARD: card} for key, card in zip(plain_keys, plain, strict=True) if key not in known]


def _key_in(url: str, keys: set[str]) -> str:
    """The URL itself, or the slug or id in its path that the data has."""
    return next((part for part in (url, *reversed(url.casefold().split("/"))) if part in keys), url)


def _as_data(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_data(member) for member in value]
    if isinstance(value, Mapping):
        return {key: _as_data(member) for key, member in value.items()}
    if isinstance(value, str | int | float):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else float(value)
