"""An estate agent's site: cards among menus, filters, adverts and side lists, with a page for each home."""

import json
from html import escape
from urllib.parse import parse_qsl, urlsplit

from .homes import DISTRICTS, KINDS, STREETS, WAYS, Home, generate_homes

STYLE = """
body{font:15px/1.45 system-ui,sans-serif;margin:0;color:#223;background:#f4f5f7}a{color:#0b5c8a}
ul{list-style:none;margin:0;padding:0}.top,footer{background:#12344d;color:#fff;padding:12px 24px}
.top a,footer a{color:#cfe6f5}
.menu>li,footer li,.facts li,.tags li,.pagination li{display:inline-block;margin-right:14px}
.submenu,.sr-only{display:none}.cookies{background:#fff7d6;padding:6px 24px}
.wrap{display:flex;gap:24px;padding:20px 24px}aside{width:220px;flex:none}main{flex:1}
.card,.advert{display:flex;gap:16px;background:#fff;border-radius:8px;padding:14px;margin-bottom:12px}
.card--featured{outline:2px solid #e0a100}.card__media{width:200px;flex:none}.card__media img{width:200px;height:140px}
.no-photo{height:140px;background:#e3e6ea}h2,p{margin:2px 0}h2{font-size:18px}.price{font-size:20px;font-weight:700}
.tags li,.badge{background:#e6f1f8;border-radius:4px;padding:0 6px;font-size:13px}address{font-style:normal}
"""
PLACEHOLDER = "data:image/gif;base64,R0lGODlhAQABAAAAACw="
ADVERT = """<div class="advert"><b>Advertisement</b><p>Need a mortgage? Rates from 4.1%.
<a href="/mortgages?utm_source=results">Get a quote</a></div>"""


class Agency:
    """`page(path)` is the site. `area_links` pads each page's footer, to make pages as heavy as real ones."""

    host, port, start = "127.0.0.1", 8471, "/for-sale"
    heading = "Property for sale in Wrackmouth"

    def __init__(self, homes: list[Home] | None = None, per_page: int = 20, area_links: int = 24):
        self.homes = generate_homes(237) if homes is None else homes
        self.per_page = per_page
        self.page_count = max(1, -(-len(self.homes) // per_page))
        self._places = {self.path_of(home): place for place, home in enumerate(self.homes)}
        self._footer = _footer(area_links)

    @staticmethod
    def path_of(home: Home) -> str:
        return f"/property/{home.id}/{home.kind.replace(' ', '-')}"

    @staticmethod
    def photo_of(home: Home) -> str | None:
        return f"/photos/{home.id}.svg" if home.has_photo else None

    def page(self, path: str) -> str | None:
        url = urlsplit(path)
        number = dict(parse_qsl(url.query)).get("page", "1")
        if url.path in ("/", self.start) and number.isdecimal() and 1 <= int(number) <= self.page_count:
            return self.list_page(int(number))
        return self.detail_page(self._places[url.path]) if url.path in self._places else None

    def list_page(self, number: int) -> str:
        first = (number - 1) * self.per_page
        cards = [self._card(home) for home in self.homes[first : first + self.per_page]]
        shown = f"Showing {first + 1}&ndash;{first + len(cards)} of {len(self.homes)} properties"
        cards.insert(3 + number % 4, ADVERT)
        body = f"""<h1>{escape(self.heading)}</h1>
<div class="toolbar">{shown} <select name=sort><option>Featured<option>Lowest price<option>Newest</select></div>
<div class="results">{"".join(cards)}</div>{self._pager(number)}"""
        return self._layout(f"Property for sale, page {number}", body)

    def detail_page(self, place: int) -> str:
        home = self.homes[place]
        facts = {
            "Bedrooms": home.bedrooms,
            "Bathrooms": home.bathrooms,
            "Floor area": home.area and f"{home.area} m&sup2;",
            "Year built": home.built,
            "Energy rating": home.energy_rating,
            "District": escape(home.district),
        }
        geo = {"@type": "GeoCoordinates", "latitude": home.latitude, "longitude": home.longitude}
        data = {"@context": "https://schema.org", "@type": "Residence", "name": home.title, "geo": geo}
        similar = "".join(
            f'<li><a href="{self.path_of(other)}">{other.title}</a> <span>{_pounds(other.price)}</span>'
            for other in (self.homes[(place + step) % len(self.homes)] for step in (5, 11, 17))
        )
        photo = f'<img class="hero" src="{self.photo_of(home)}" alt="" width=420>' if home.has_photo else ""
        body = f"""<p class="crumbs"><a href="/">Home</a> &rsaquo; <a href="{self.start}">For sale</a></p>
<div class="property"><h1>{home.title}</h1><address class="address">{escape(home.address)}</address>{photo}
{_prices(home)}<p class="description">{escape(home.description)}</p>
<dl class="key-facts">{"".join(f"<dt>{name}<dd>{value}" for name, value in facts.items() if value)}</dl>
<div class="map" data-lat="{home.latitude}" data-lng="{home.longitude}"></div>
<script type="application/ld+json">{json.dumps(data)}</script></div>
<section class="similar"><h3>Similar properties</h3><ul>{similar}</ul></section>"""
        return self._layout(f"{home.title}, {home.address}", body)

    def _card(self, home: Home) -> str:
        featured = home.id % 9 == 0
        link = f"{self.path_of(home)}?utm_source=results"
        photo = f'<a href="{link}"><img class="lazy" src="{PLACEHOLDER}" data-src="{self.photo_of(home)}" alt=""></a>'
        area = f'<li class="area">{home.area}&nbsp;m&sup2;' if home.area else ""
        tags = "".join(f"<li>{feature}</li>" for feature in home.features)
        return f"""
<article class="card{" card--featured" * featured} listing-{home.id}" data-id={home.id}>
  <div class="card__media">{photo if home.has_photo else '<div class="no-photo"></div>'}</div>
  <div class="card__body">{'<span class="badge">Featured</span>' * featured}
    {_prices(home)}
    <h2 class="card__title"><a href="{link}">{home.title}</a></h2>
    <address class="address">{escape(home.address)}</address>
    <ul class="facts"><li class="beds">{_counted(home.bedrooms, "bed")}
      <li class="baths">{_counted(home.bathrooms, "bath")}{area}</ul>
    <p class="card__summary">{escape(home.description)}
    {f'<ul class="tags">{tags}</ul>' if tags else ""}
    <div class="card__foot"><span class="added">Added on {home.listed.day} {home.listed:%B %Y}</span>
      <button class="save" type=button>&#9825; Save</button> <a href="{link}">View details</a></div>
  </div><!-- /card -->
</article>"""

    def _pager(self, current: int) -> str:
        def link(number: int, label: object) -> str:
            if not 1 <= number <= self.page_count:
                return f'<li class="disabled"><a href="#">{label}</a>'
            if number == current:
                return f'<li class="active"><span>{label}</span>'
            return f'<li><a href="{self.start}?page={number}">{label}</a>'

        near = range(max(1, current - 2), min(self.page_count, current + 2) + 1)
        links = [
            link(current - 1, "&lsaquo; Previous"),
            *(link(n, n) for n in near),
            link(current + 1, "Next &rsaquo;"),
        ]
        return f'<ul class="pagination">{"".join(links)}</ul>'

    def _layout(self, title: str, body: str) -> str:
        return f"""<!DOCTYPE html><html lang="en-GB"><head><meta charset="utf-8">
<title>{escape(title)} | Wrackmouth Homes</title><style>{STYLE}</style></head><body>
<div class="cookies">We use cookies to improve this site. <button>Accept</button></div>
{HEADER}<div class="wrap">{SIDEBAR}<main>{body}</main></div>{self._footer}
<script>document.querySelectorAll("img.lazy").forEach(img => img.src = img.dataset.src)</script></body></html>"""


def _pounds(price: int | None) -> str:
    return "POA" if price is None else f"&pound;{price:,}"


def _prices(home: Home) -> str:
    was = f'<del class="price-was">{_pounds(home.old_price)}</del> ' if home.old_price else ""
    return f'<div class="prices">{was}<span class="price">{_pounds(home.price)}</span></div>'


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _links(folder: str, labels: list[str]) -> str:
    return "".join(f'<li><a href="/{folder}/{number}">{escape(label)}</a>' for number, label in enumerate(labels))


def _footer(area_links: int) -> str:
    areas = [f"Homes for sale near {STREETS[n % len(STREETS)]} {WAYS[n % len(WAYS)]}" for n in range(area_links)]
    legal = _links("legal", ["Privacy", "Terms", "Complaints"])
    return f"<footer><ul>{_links('areas', areas)}</ul><ul>{legal}</ul>&copy; Wrackmouth Homes, 01632 960123</footer>"


MENU = {
    "Buy": ["Property for sale", "New homes", "Auctions", "Buying guide"],
    "Rent": ["Property to rent", "Student lets", "Tenant fees"],
    "Sell": ["Free valuation", "Sold prices", "Our fees"],
    "About": ["Branches", "Careers", "Contact us"],
}
HEADER = '<header class="top"><b>Wrackmouth Homes</b><ul class="menu">{}</ul></header>'.format(
    "".join(
        f'<li><a href="/{name.lower()}">{name}</a><ul class="submenu">{_links(name.lower(), entries)}</ul>'
        for name, entries in MENU.items()
    )
)
SIDEBAR = "<aside><h3>District</h3><ul>{}</ul><h3>Type</h3><ul>{}</ul><h3>Recently sold</h3><ul>{}</ul></aside>".format(
    _links("districts", list(DISTRICTS)),
    "".join(f"<li><label><input type=checkbox> {kind.capitalize()}</label>" for kind in KINDS),
    "".join(
        f'<li class="sold"><a href="/sold/{home.id}">{home.street}</a> <span>{_pounds(home.price)}</span>'
        for home in generate_homes(5, seed=2)
    ),
)
