"""Made-up products, and the responses that carry them as data."""

import json

from scrapy.http import HtmlResponse, TextResponse

from scrapy_gi import induce
from scrapy_gi.wrapper.wrapper import Wrapper
from tests.template.pages import WORDS, things

FACETS = [{"label": f"{word.title()} {n}", "value": f"{word}-{n}", "count": n} for n in range(3) for word in WORDS]


def products(count=12, seed=0):
    return [
        {"id": t.id, "name": t.title, "price": t.price + 0.5, "summary": t.text, "url": f"/item/{t.id}"}
        for t in things(count, seed)
    ]


def api(body, number=1, content_type="application/json"):
    text = body if isinstance(body, str) else json.dumps(body)
    url = f"https://shop.example/api/items?page={number}"
    return TextResponse(url, body=text, encoding="utf-8", headers={"Content-Type": content_type})


def shell(scripts, markup="", url="https://shop.example/list", title="Shop"):
    html = f'<!doctype html><html lang="en"><title>{title}</title><body><div id="app">{markup}</div>{scripts}'
    return HtmlResponse(url, body=html, encoding="utf-8")


def next_data(props):
    return f'<script id="__NEXT_DATA__" type="application/json">{json.dumps({"props": {"pageProps": props}})}</script>'


def records_of(sample, later=None, **hints):
    """What a saved and loaded wrapper for the sample extracts from a later response."""
    wrapper = Wrapper.from_json(induce([sample], **hints).to_json())
    return [dict(record) for record in wrapper.extract(later or sample)]


def essentials(records):
    return [(each.get("title") or each["name"], float(each["price"])) for each in records]
