"""A generated shop with overlapping categories, a blog, and the links that a crawl must leave alone."""

import gzip
from random import Random
from urllib.parse import urlsplit

from tests.server import Reply

COLOURS = ["Amber", "Birch", "Cobalt", "Dune", "Ember", "Fern", "Granite", "Heather", "Indigo", "Juniper"]
THINGS = {"Tents": "Tent", "Stoves": "Stove", "Lanterns": "Lantern", "Rucksacks": "Rucksack"}
PAGE_SIZE = 6
PLAIN = {"Content-Type": "text/plain"}
FORBIDDEN = ("/cart", "/logout", "/private", "/de/", "add-to-cart", "/wishlist")
WORDS = "ridge valley rain dawn trail camp river stone wind frost meadow summit path forest lake".split()


def prose(seed, length):
    return " ".join(Random(seed).choices(WORDS, k=length)).capitalize() + "."


class Outfitter:
    """`flat` puts products, categories and posts all in the top folder, where their URLs look alike."""

    def __init__(self, colours=8, *, flat=False, sitemap=True):
        self.flat, self.has_sitemap = flat, sitemap
        self.products = {
            f"{colour} {thing}": 20 + 7 * row + 61 * column + 0.5
            for column, thing in enumerate(THINGS.values())
            for row, colour in enumerate(COLOURS[:colours])
        }
        names = list(self.products)
        self.categories = {name: [each for each in names if thing in each] for name, thing in THINGS.items()}
        self.categories |= {"Gifts": names[::5], "Maps": ["Coast Map"]}
        # No list shows these. The sitemap has the first, and other products' pages link to the second.
        self.products |= {"Coast Map": 9.5, "Hidden Kettle": 31.5, "Spare Pole": 12.5}
        self.listed = [*names, "Coast Map"]
        self.posts = [f"Notes from the {word} walk" for word in WORDS[:7]]

    def path(self, folder, name):
        slug = name.lower().replace(" ", "-")
        return f"/{slug}" if self.flat else f"/{folder}/{slug}"

    def __call__(self, visit):
        path, query = urlsplit(visit.path).path, visit.query
        pages = {
            "/": self.home,
            "/shop": lambda: self.listing("All products", self.listed, path, query),
            "/journal": self.journal,
            "/about": lambda: self.page("About us", f"<p>{prose(0, 60)}</p>"),
            "/events": lambda: self.calendar(int(query.get("month", 1))),
            "/robots.txt": lambda: Reply("User-agent: *\nDisallow: /private\nSitemap: /maps.xml\n", headers=PLAIN),
            "/maps.xml": lambda: self.sitemap("sitemapindex", ["/goods.xml.gz"], visit),
            "/goods.xml.gz": lambda: self.sitemap(
                "urlset", [self.path("p", name) for name in [*self.listed, "Hidden Kettle"]], visit
            ),
        }
        if path in pages:
            return pages[path]()
        for name, members in self.categories.items():
            if path == self.path("c", name):
                return self.listing(name, members, path, query)
        for name in self.products:
            if path.endswith(self.path("p", name)):
                return self.product(name)
        return next((self.post(name) for name in self.posts if path == self.path("journal", name)), None)

    def sitemap(self, root, paths, visit):
        entries = "".join(f"<url><loc>http://{visit.headers['Host']}{path}</loc></url>" for path in paths)
        body = f'<?xml version="1.0"?><{root}>{entries}</{root}>'.encode()
        reply = Reply(
            gzip.compress(body) if root == "urlset" else body,
            headers={"Content-Type": "application/gzip" if root == "urlset" else "application/xml"},
        )
        return reply if self.has_sitemap else None

    def page(self, heading, content):
        menu = "".join(f'<li><a href="{self.path("c", name)}">{name}</a></li>' for name in self.categories)
        return f"""<html lang="en"><head><title>{heading} | Fell Outfitter</title></head><body>
        <header><a href="/">Fell Outfitter</a> <a href="/de/">Deutsch</a> <a href="/cart">Basket</a>
        <a href="/logout">Leave</a> <nav><ul><li><a href="/shop">Shop</a></li>{menu}</ul></nav></header>
        <main><h1>{heading}</h1>{content}</main>
        <footer><a href="/about">About us</a> <a href="/journal">Journal</a> <a href="/events?month=1">Events</a>
        <a href="/private/trade">Trade</a></footer></body></html>"""

    def cards(self, names, through=""):
        cards = (
            f"""<li class="card"><img src="/img/{name[:3]}{len(name)}{int(self.products[name])}.jpg">
            <h3><a href="{through}{self.path("p", name)}">{name}</a></h3>
            <span class="price">£{self.products[name]:.2f}</span>
            <a class="button" href="/shop?add-to-cart={int(self.products[name])}">Add</a></li>"""
            for name in names
        )
        return f'<ul class="grid">{"".join(cards)}</ul>'

    def home(self):
        teasers = self.cards(self.listed[::11])
        return self.page("Welcome", f"<p>{prose(1, 30)}</p><section><h2>Popular</h2>{teasers}</section>")

    def listing(self, heading, names, path, query):
        number, order = int(query.get("page", 1)), query.get("sort", "")
        names = sorted(names, reverse=order == "za") if order else names
        shown = names[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        sorts = "".join(f'<a href="{path}?sort={each}">{each}</a> ' for each in ("az", "za"))
        # Each filter adds to those that are on, so their combinations have no end.
        filters = "".join(f'<a href="{path}?filter={query.get("filter", "")}{each}">{each}</a> ' for each in "xyz")
        onward = f"{path}?page={number + 1}{f'&sort={order}' * bool(order)}"
        pager = f'<a rel="next" href="{onward}">Next</a>' * (number * PAGE_SIZE < len(names))
        # This category links to its products through its own folder.
        cards = self.cards(shown, path if heading == "Gifts" else "")
        return self.page(heading, f'<div class="tools">{sorts}{filters}</div>{cards}<div class="pager">{pager}</div>')

    def product(self, name):
        spare = f'<p class="parts">Fits the <a href="{self.path("p", "Spare Pole")}">spare pole</a>.</p>'
        return self.page(
            name,
            f"""<div class="product"><img class="photo" src="/img/{name[:3]}{len(name)}.jpg">
            <p class="price">£{self.products[name]:.2f}</p><button>Add to basket</button>
            <div class="description"><p>{prose(name, 40)}</p></div>
            <table><tr><th>Weight</th><td>{int(self.products[name]) * 9} g</td></tr>
            <tr><th>SKU</th><td>FO-{int(self.products[name]):04}</td></tr></table>{spare}
            <a href="/wishlist/add/{len(name)}">Save</a></div>""",
        )

    def journal(self):
        posts = (
            f"""<article class="post"><h2><a href="{self.path("journal", name)}">{name}</a></h2>
            <time>{day + 3} March 2026</time> <span class="author">{COLOURS[day % 3]} Hale</span>
            <p>{prose(name, 25)}</p></article>"""
            for day, name in enumerate(self.posts)
        )
        return self.page("Journal", "".join(posts))

    def post(self, name):
        paragraphs = "".join(f"<p>{prose(name + str(n), 50)}</p>" for n in range(3))
        return self.page(name, f"<article><time>{self.posts.index(name) + 3} March 2026</time>{paragraphs}</article>")

    def calendar(self, month):
        return self.page("Events", f'<p>Nothing is planned.</p><a href="/events?month={month + 1}">Later</a>')
