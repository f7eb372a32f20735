"""A generated property site, and redesigns of it."""

import random
from datetime import date, datetime, timedelta

from scrapy.http import HtmlResponse

STREETS = ["Mill Lane", "Church Road", "Station Street", "Orchard Way", "Quarry Hill", "Abbey Close", "Park Row"]
TOWNS = ["Leeds", "York", "Otley", "Ripon", "Selby"]
AGENTS = ["Hart & Dale", "Northgate Homes", "Pennine Estates", "Wharfe Lettings"]
LOOKS = ["Bright", "Quiet", "Spacious", "Restored", "Modern", "Charming", "Sunny"]
KINDS = ["cottage", "terrace", "bungalow", "apartment", "townhouse", "barn"]
WORDS = "with a large garden close to schools and shops newly fitted kitchen open views over the valley".split()
FACTS = ("address", "price", "bedrooms", "bathrooms", "area", "date", "agent", "description")


def homes(page, count=12):
    """The same homes for the same page, whatever the design."""
    return [home(page * 100 + number) for number in range(count)]


def home(number):
    rng = random.Random(number)
    return {
        "id": 48000 + number,
        "title": f"{rng.choice(LOOKS)} {rng.choice(KINDS)} near {rng.choice(TOWNS)}",
        "address": f"{rng.randint(1, 140)} {rng.choice(STREETS)}, {rng.choice(TOWNS)}",
        "price": f"£{rng.randrange(90_000, 800_000, 500):,}",
        "bedrooms": f"{rng.randint(2, 6)} bedrooms",
        "bathrooms": f"{rng.randint(1, 3)} bathrooms",
        "area": f"{rng.randint(45, 240)} m²",
        "date": f"{date(2024, 1, 1) + timedelta(rng.randrange(300)):%d %B %Y}",
        "agent": rng.choice(AGENTS),
        "description": " ".join(rng.choices(WORDS, k=rng.randint(14, 22))).capitalize() + ".",
        "tenure": rng.choice(["Freehold", "Leasehold", "Shared ownership"]),
    }


def link(home):
    return f'<a href="/homes/{home["id"]}{home.get("query", "")}">{home["title"]}</a>'


def cards(homes, facts=FACTS, name=str, tag="p", outer="div", around="{}"):
    def card(home):
        values = "".join(f'<{tag} class="{name(fact)}">{home[fact]}</{tag}>' for fact in facts if fact in home)
        picture = f'<img class="{name("photo")}" src="/photos/{home["id"]}.jpg">'
        heading = f'<h2 class="{name("title")}">{link(home)}</h2>'
        return f'<{outer} class="{name("home")}">{around.format(picture + heading + values)}</{outer}>'

    return f'<div class="{name("results")}">{"".join(map(card, homes))}</div>'


def table(homes):
    def row(home):
        bare = {fact: home[fact].split()[0] for fact in ("bedrooms", "bathrooms")}
        cells = [f'<img src="/photos/{home["id"]}.jpg">', link(home), *((home | bare)[fact] for fact in FACTS)]
        return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"

    header = "".join(f"<th>{name.capitalize()}</th>" for name in ("photo", "title", *FACTS))
    return f"<table><thead><tr>{header}</tr></thead><tbody>{''.join(map(row, homes))}</tbody></table>"


def hashed(name):
    return f"css-{random.Random(name).getrandbits(24):06x}"


def reworded(home):
    day = datetime.strptime(home["date"], "%d %B %Y").date()
    return home | {
        "price": home["price"].replace("£", "") + " GBP",
        "bedrooms": f"Beds: {home['bedrooms'][0]}",
        "bathrooms": f"Baths: {home['bathrooms'][0]}",
        "date": day.isoformat(),
    }


def without(fact):
    return tuple(other for other in FACTS if other != fact)


SYNONYMS = {"address": "place", "agent": "seller", "description": "blurb", "area": "size", "date": "added"}
SWAPPED = {"address": "agent", "agent": "address"}
DESIGNS = {
    "cards": cards,
    "table": table,
    "hashed classes": lambda homes: cards(homes, name=hashed),
    "other class names": lambda homes: cards(homes, name=lambda name: "x-" + SYNONYMS.get(name, name)),
    "swapped class names": lambda homes: cards(homes, name=lambda name: SWAPPED.get(name, name)),
    "wrapper added": lambda homes: cards(homes, around='<section class="inner"><div>{}</div></section>'),
    "other tags": lambda homes: cards(homes, tag="div", outer="article"),
    "reordered": lambda homes: cards(homes, FACTS[::-1]),
    "reordered and hashed": lambda homes: cards(homes, FACTS[::-1], name=hashed),
    "reworded": lambda homes: cards(list(map(reworded, homes)), name=hashed),
    "field added": lambda homes: cards(homes, ("tenure", *FACTS), name=hashed),
    "field removed": lambda homes: cards(homes, without("address"), name=hashed),
    "field replaced": lambda homes: cards(homes, (*without("agent"), "tenure"), name=hashed),
}


def page(homes, design=cards, next_url=None):
    pager = f'<a rel="next" href="{next_url}">Next</a>' if next_url else ""
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Homes</title></head><body>'
        f'<nav><a href="/">Home</a></nav><main>{design(homes)}</main><footer>{pager}</footer></body></html>'
    )


def response(homes, design=cards):
    return HtmlResponse("https://homes.example/search", body=page(homes, design), encoding="utf-8")


def site(*pages):
    """Linked pages for the test server, each given as its homes or as its homes and design."""
    paths = ["/", *(f"/?page={number}" for number in range(2, len(pages) + 1)), None]
    given = [each if isinstance(each, tuple) else (each, cards) for each in pages]
    return {paths[n]: page(homes, design, paths[n + 1]) for n, (homes, design) in enumerate(given)}
