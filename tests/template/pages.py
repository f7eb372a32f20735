"""Pages written for these tests: made-up things, inside the boilerplate that real pages have."""

import random
from types import SimpleNamespace

from scrapy.http import HtmlResponse

from scrapy_gi import induce

WORDS = (
    "amber brook cedar dune ember fern grove harbour iris juniper kestrel lark meadow north orchard pine quarry "
    "river slate thorn upland vale willow yarrow zephyr copper linen marble oak pewter"
).split()
MENU = "".join(f'<li><a href="/topic/{word}">{word.title()}</a></li>' for word in WORDS)


def things(count, seed=0):
    rng = random.Random(seed)

    def words(number):
        return " ".join(rng.sample(WORDS, number))

    return [
        SimpleNamespace(
            n=n,
            id=seed * 1000 + n + 100,
            title=words(rng.randint(3, 5)).title(),
            text=words(rng.randint(10, 18)).capitalize() + ".",
            price=rng.randint(11, 990),
            rooms=rng.randint(2, 6),
            area=rng.randint(30, 190),
            name=words(2).title(),
            tags=rng.sample(WORDS, rng.randint(1, 4)),
            day=f"2024-03-{rng.randint(10, 28)}",
        )
        for n in range(count)
    ]


def page(main, number=1, head=""):
    heading = "" if "<h1" in main else "<h1>Results</h1>"
    html = (
        f'<!doctype html><html lang="en"><head><title>Results</title>{head}</head><body>'
        f'<div class="top"><ul class="m">{MENU}</ul></div><div class="page">{heading}{main}</div>'
        '<div class="end"><a href="/about">About</a> <a href="/terms">Terms</a></div></body></html>'
    )
    return HtmlResponse(f"https://shop.example/list/{number}", body=html, encoding="utf-8")


def link(thing):
    return f'<a href="/item/{thing.id}">{thing.title}</a>'


def card(thing, extra="", classes="card"):
    return (
        f'<div class="{classes}"><img src="/p/{thing.id}.jpg"><h2>{link(thing)}</h2>'
        f'<span class="price">£{thing.price}</span><p class="blurb">{thing.text}</p>{extra}</div>'
    )


def listing(records, number=1):
    return page(f'<div class="results">{"".join(records)}</div>', number)


def learn_and_extract(*pages):
    wrapper = induce(pages)
    return [dict(record) for response in pages for record in wrapper.extract(response)]


def has_column(records, values):
    """Whether one field holds just these values, whatever its name."""
    return any([record.get(name) for record in records] == values for name in {n for r in records for n in r})
