"""A generated shop: lists, product pages, and the other pages that a site has."""

import random

from scrapy.http import HtmlResponse

COLOURS = ["Amber", "Slate", "Ivory", "Moss", "Coral", "Indigo", "Ochre"]
THINGS = ["kettle", "lantern", "stool", "blanket", "teapot", "basket", "mirror", "planter"]
MAKERS = ["Fenwick Works", "Alder & Ash", "Tidemill", "North Pottery", "Copper Row"]
WORDS = ["made", "by", "hand", "from", "sturdy", "materials", "and", "finished", "with", "natural", "oil", "to", "last"]
SECTIONS = ["Kitchen", "Garden", "Bedroom", "Lighting", "Storage", "Gifts", "Sale", "Outlet", "New in", "Brands"]
PER_PAGE = 8


def product(number):
    rng = random.Random(number)
    return {
        "number": number,
        "title": f"{rng.choice(COLOURS)} {rng.choice(THINGS)} no. {number}",
        "price": rng.randrange(500, 20000) / 100,
        "maker": rng.choice(MAKERS),
        "weight": rng.randrange(200, 9000),
        "story": " ".join(rng.choices(WORDS, k=30)).capitalize() + ".",
    }


def numbers(page, count=PER_PAGE):
    return range(page * 100, page * 100 + count)


def titles(*pages):
    return sorted(product(number)["title"] for page in pages for number in numbers(page))


def found(done):
    return sorted(item["title"] for item in done.items)


def frame(main, title="Shop"):
    menu = "".join(f'<li><a href="/section/{name.replace(" ", "-")}">{name}</a></li>' for name in SECTIONS)
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title></head><body>'
        f'<header><a href="/">Homeware</a><nav><ul>{menu}</ul></nav></header><main>{main}</main>'
        '<footer><a href="/about">About</a> <a href="/help">Help</a> <a href="/login">Log in</a></footer></body></html>'
    )


def card(number, extra="", link=None):
    each = product(number)
    return (
        f'<div class="card"><img src="/photos/{number}.jpg"><h2><a href="{link or f"/product/{number}"}">'
        f'{each["title"]}</a></h2><span class="price">${each["price"]:.2f}</span>'
        f'<span class="maker">{each["maker"]}</span>{extra}</div>'
    )


def grid(cards):
    return f'<div class="grid">{"".join(cards)}</div>'


def listing(page, next_url=None, cards=None, after=""):
    pager = f'<div class="pager"><a rel="next" href="{next_url}">Next</a></div>' if next_url else ""
    cards = map(card, numbers(page)) if cards is None else cards
    return frame(f"<h1>All products</h1>{grid(cards)}{pager}{after}")


def path(page):
    return "/products" if page == 1 else f"/products?page={page}"


def catalogue(pages):
    """That many linked list pages, by path."""
    return {path(page): listing(page, path(page + 1) if page < pages else None) for page in range(1, pages + 1)}


def detail(number, related=()):
    each = product(number)
    strip = (
        f'<section class="related"><h3>You may also like</h3>{grid(map(card, related))}</section>' if related else ""
    )
    return frame(
        f'<article class="product"><h1>{each["title"]}</h1><p class="price">${each["price"]:.2f}</p>'
        f"<dl><dt>Weight</dt><dd>{each['weight']} g</dd><dt>Maker</dt><dd>{each['maker']}</dd></dl>"
        f'<p class="description">{each["story"]}</p></article>{strip}',
        each["title"],
    )


def details(*pages):
    return {f"/product/{number}": detail(number) for page in pages for number in numbers(page)}


def prose(heading):
    rng = random.Random(heading)
    paragraphs = "".join(f"<p>{' '.join(rng.choices(WORDS, k=50)).capitalize()}.</p>" for _ in range(3))
    return frame(f'<article class="text"><h1>{heading}</h1>{paragraphs}</article>', heading)


HOME = frame(f"<h1>Welcome</h1><p>Good things for every room.</p>{grid(map(card, numbers(1, 3)))}")
LOGIN = frame('<h1>Log in</h1><form><label>Email <input name="u"></label><input type="password" name="p"></form>')
EMPTY = frame('<h1>All products</h1><p class="none">Nothing matches your search.</p>')
BLOCKED = "<html><head><title>Access denied</title></head><body><h1>Sorry</h1><p>Unusual traffic.</p></body></html>"
SCRIPTED = '<html><head><script src="/app.js"></script></head><body><div id="root"></div></body></html>'


def response(html, url="https://shop.example/products"):
    return HtmlResponse(url, body=html, encoding="utf-8")
