"""Pages with one column of values, and what a wrapper makes of them."""

from html import escape

from scrapy.http import HtmlResponse

from scrapy_gi import Wrapper, induce

NOUNS = ["lamp", "stool", "shelf", "cushion", "table", "curtain", "bowl", "basket", "vase", "candle", "rug", "clock"]


def page(values, name, lang="", url="https://example.com/list", served=None, head=""):
    """A list in which each record has one of the values, in an element with this class."""
    cards = "".join(
        f'<li><h2><a href="/p/{n + 11}">{NOUNS[n % 12].title()} and {NOUNS[n * 5 % 11]}</a></h2>'
        f'<div class="{name}">{escape(value)}</div></li>'
        for n, value in enumerate(values)
    )
    body = f'<html lang="{lang}"><head>{head}</head><body><h1>Catalogue</h1><ul>{cards}</ul></body></html>'
    return HtmlResponse(url, body=body, encoding="utf-8", headers={"Date": served} if served else {})


def saved_wrapper(*pages):
    return Wrapper.from_json(induce(pages).to_json())


def values_of(wrapper, response, key):
    return [record.get(key) for record in wrapper.extract(response)]
