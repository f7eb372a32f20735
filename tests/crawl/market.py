"""A generated market whose goods can be changed between crawls."""

import random
import sqlite3
from contextlib import closing

from tests.server import Reply

KINDS = ["lamp", "stool", "kettle", "mirror", "basket", "clock", "vase"]
LOOKS = ["Tin", "Oak", "Wicker", "Brass", "Slate", "Linen", "Copper", "Clay", "Glass", "Willow", "Enamel"]
SELLERS = ["Moor Crafts", "Harbour Goods", "The Old Forge", "Dale Pottery"]


def good(number):
    rng = random.Random(number)
    return {
        "link": f"/goods/{7000 + number * 13}",
        "title": f"{LOOKS[number % 11]} {KINDS[number % 7]}",
        "price": rng.randrange(10, 400),
        "seller": rng.choice(SELLERS),
        "weight": rng.randrange(200, 900),
    }


def card(good):
    extras = "".join(f'<p class="{name}">{good[name]}</p>' for name in ("seller", "views", "posted") if name in good)
    title = f'<a href="{good["link"]}">{good["title"]}</a>' if good["link"] else good["title"]
    return f'<li class="good"><h2>{title}</h2><b class="price">£{good["price"]}.00</b>{extras}</li>'


def cards(goods):
    return f'<ul class="goods">{"".join(map(card, goods))}</ul>'


def table(goods):
    rows = "".join(
        f'<tr><td><a href="{each["link"]}">{each["title"].upper()}</a></td><td>{each["price"]} GBP</td>'
        f"<td>Sold by {each['seller']}</td></tr>"
        for each in goods
    )
    return f"<table><tr><th>Item</th><th>Price</th><th>Seller</th></tr>{rows}</table>"


def frame(main):
    return f'<!doctype html><html lang="en-GB"><title>Market</title><body><main>{main}</main></body></html>'


class Market:
    """Pages for the test server. Each of `lists` is paged by `?page=`, and `replies` overrides any page."""

    def __init__(self, count=20, per_page=8):
        self.goods = [good(number) for number in range(count)]
        self.lists, self.replies, self.per_page, self.design = {"/goods": self.goods}, {}, per_page, cards

    def __call__(self, visit):
        # A request that comes through a proxy has the whole URL.
        address = visit.path.removeprefix("http://market.example")
        path, number = address.partition("?")[0], int(visit.query.get("page", 1))
        if address in self.replies:
            return self.replies[address]
        if path not in self.lists:
            return next((self.detail(each) for each in self.goods if each["link"] == address), None)
        goods, end = self.lists[path], number * self.per_page
        pager = f'<a rel="next" href="{path}?page={number + 1}">Next</a>' if end < len(goods) else ""
        shown = goods[end - self.per_page : end]
        return frame(self.design(shown) + pager) if shown else Reply("Not found", 404)

    def detail(self, good):
        facts = f"<dl><dt>Weight</dt><dd>{good['weight']} g</dd><dt>Shelf</dt><dd>Bay {good['title'][0]}</dd></dl>"
        return frame(f"<article><h1>{good['title']}</h1>{facts}</article>")


def rows(path, query):
    with closing(sqlite3.connect(path)) as sql, sql:
        return sql.execute(query).fetchall()
