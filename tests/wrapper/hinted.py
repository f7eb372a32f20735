"""A page with several lists, of which the inducer takes the homes, for the tests of hints."""

import random

from scrapy.http import HtmlResponse

STREETS = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel"]
STREETS += ["Ivy", "Juniper", "Kapok", "Larch", "Maple", "Nutmeg", "Oak", "Pine"]
TOWNS = ["Bath", "Leeds", "York", "Ely"]
AGENTS = ["Ashby", "Brook", "Carver", "Dale", "Ewing", "Frost", "Garner", "Hale"]
TAGS = ["garden", "garage", "lift", "cellar", "terrace"]


def homes(page=1, count=8):
    draw = random.Random(page)
    return [
        {
            "id": 1000 * page + number,
            "street": f"{draw.randint(1, 90)} {STREETS[(5 * page + number) % len(STREETS)]} Road",
            "town": TOWNS[number % 4],
            "price": 120_000 + 7_500 * number + 1000 * (page - 1),
            "beds": 1 + (number + page) % 4,
            "baths": 1 + (number + 1) % 3,
            "day": 2 + number,
            "tags": TAGS[number % 3 : number % 3 + 1 + (number + 1) % 3],
        }
        for number in range(count)
    ]


def card(home):
    tags = "".join(f'<li class="tag">{tag}</li>' for tag in home["tags"])
    return f"""<div class="home" data-key="/keys/{home["id"]}">
      <h2><a href="/homes/{home["id"]}">{home["street"]}, {home["town"]}</a></h2><img src="/p/{home["id"]}.jpg">
      <p class="price">£{home["price"]:,}</p>
      <p class="about">A quiet {home["beds"]} bedroom house near the town centre, with a view of {home["street"]}.</p>
      <span class="wet">{home["baths"]}</span> <span class="listed">{home["day"]:02}/03/2024</span>
      <ul>{tags}</ul></div>"""


def agents(page=1, count=3):
    return [{"name": f"{AGENTS[(n + 3 * page) % 8]} and Sons", "phone": f"0113 496 0{page}{n}7"} for n in range(count)]


def agent_list(members):
    rows = (f'<li><a href="/agents/{a["name"][:4]}">{a["name"]}</a> <i>{a["phone"]}</i></li>' for a in members)
    return f"<ul>{''.join(rows)}</ul>"


def html(page=1, count=8, agent_count=3, sold=0):
    return f"""<html lang="en"><head><title>Homes, page {page}</title></head><body>
      <nav><a href="/">Home</a><a href="/buy">Buy</a><a href="/rent">Rent</a></nav>
      <div id="results"><h1>Homes for sale</h1>{"".join(map(card, homes(page, count)))}</div>
      <div id="sold">{"".join(map(card, homes(page + 50, sold)))}</div>
      <aside id="agents"><h3>Agents</h3>{agent_list(agents(page, agent_count))}</aside></body></html>"""


def response(body, url="http://homes.example/list"):
    return HtmlResponse(url, body=body, encoding="utf-8")


def page(number=1, **options):
    return response(html(number, **options), f"http://homes.example/list?page={number}")


def column(wrapper, response, name):
    return [record.get(name) for record in wrapper.extract(response)]


def of(records, name):
    return [record[name] for record in records]
