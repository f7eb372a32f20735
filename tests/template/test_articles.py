"""An article gives its title, author, date and whole body."""

import random
import re
from datetime import date

import pytest

from scrapy_gi import Wrapper, induce
from scrapy_gi.tools.export import run_spider, spider_source
from tests.template.pages import card, page, things


def blocks_of(thing):
    """The article's body, as tags and texts. It has a different number of each kind in each article."""
    rng = random.Random(thing.id)
    others = iter(things(40, thing.id))
    blocks = []
    for number in range(rng.randint(3, 7)):
        if number and rng.random() < 0.4:
            blocks.append(("h2", next(others).title))
        blocks.append(("p", f"{next(others).text} {next(others).text}"))
        if rng.random() < 0.3:
            blocks.append((rng.choice(["ul", "blockquote", "p"]), next(others).name + "."))
    return blocks


def body(thing, write=lambda html: html, between=""):
    tagged = (f"<{tag}>{'<li>' * (tag == 'ul')}{text}</{tag}>" for tag, text in blocks_of(thing))
    first, *rest = map(write, tagged)
    return first + between + "".join(rest)


def byline(t):
    return f'<a class="author" rel="author" href="/by/{t.n}">{t.name}</a> <time datetime="{t.day}">{t.day}</time>'


def comments(t):
    return "".join(
        f'<li><b class="author">{o.name}</b> <time datetime="{o.day}">{o.day}</time><p>{o.text} {o.text}</p></li>'
        for o in things(4 + 3 * t.rooms, t.id + 1)
    )


def wrapped(t, inner, after=""):
    return f'<article><h1>{t.title}</h1><p class="meta">{byline(t)}</p><div class="text">{inner}</div></article>{after}'


LAYOUTS = {
    "in an element of its own": lambda t: wrapped(t, body(t)),
    "beside its heading": lambda t: f'<article><h1>{t.title}</h1><p class="meta">{byline(t)}</p>{body(t)}</article>',
    "with the byline inside": lambda t: (
        f'<article><h1>{t.title}</h1><div class="text"><footer>{byline(t)}</footer>{body(t)}</div></article>'
    ),
    "with the byline among its paragraphs": lambda t: (
        f'<article><h1>{t.title}</h1><div class="text"><p class="byline">{byline(t)}</p>{body(t)}</div></article>'
    ),
    "each block in a wrapper": lambda t: wrapped(t, body(t, lambda html: f'<div class="block">{html}</div>')),
    "wrapped blocks beside the heading": lambda t: (
        f"<article><header><h1>{t.title}</h1>{byline(t)}</header>"
        + body(t, lambda html: f'<div class="block">{html}</div>')
        + "</article>"
    ),
    "paragraphs with a class": lambda t: wrapped(t, body(t, lambda html: html.replace("<p>", '<p class="para">'))),
    "subheadings with a class": lambda t: LAYOUTS["beside its heading"](t).replace("<h2>", "<h2 class=crosshead>"),
    "headings with their words as ids": lambda t: re.sub(
        "<(h[12])>([^<]*)", lambda m: f'<{m[1]} id="{m[2].lower().replace(" ", "-")}">{m[2]}', wrapped(t, body(t))
    ),
    "cut by an advert and a picture": lambda t: wrapped(
        t,
        body(
            t,
            between='<div class="ad">Advertisement</div>'
            f'<figure><img src="/p/{t.id}.jpg"><figcaption>{t.name} at home</figcaption></figure>',
        ),
    ),
    "in sections, each with its picture": lambda t: (
        f'<article><h1>{t.title}</h1><p class="meta">{byline(t)}</p>'
        + "".join(
            f'<section class="p{n}"><div class="text">{html}</div><div class="credit">Photo {t.id}</div></section>'
            for n, html in enumerate(re.split("(?<=</p>)(?=<p>.{80})", body(t), maxsplit=1))
        )
        + "</article>"
    ),
    "with an opening and the rest in boxes of their own": lambda t: wrapped(
        t, body(t).replace("</p>", '</p></div><div class="more">', 1).join(('<div class="intro">', "</div>"))
    ),
    "ending in links to share it": lambda t: wrapped(
        t, body(t) + f'<div class="share"><a href="//a.example/?u={t.id}">Post</a> <a href="mailto:">Mail</a></div>'
    ),
    "above many comments": lambda t: wrapped(t, body(t), f"<div><h2>Comments</h2><ol>{comments(t)}</ol></div>"),
    "above unnamed comments": lambda t: wrapped(t, body(t), f"<div><ol>{comments(t)}</ol></div>"),
    "above other articles": lambda t: wrapped(t, body(t), f"<div>{''.join(map(card, things(8, t.id)))}</div>"),
}


@pytest.mark.parametrize("sample", [1, 3])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_article_is_one_record(layout, sample):
    articles = things(6)
    pages = [page(LAYOUTS[layout](thing), thing.id) for thing in articles]
    wrapper = induce(pages[:sample])
    for thing, response in zip(articles, pages, strict=True):
        [record] = wrapper.extract(response)
        assert (record["title"], record["date"]) == (thing.title, date.fromisoformat(thing.day))
        assert record["description"] == " ".join(text for _, text in blocks_of(thing))
        assert record["author"] == thing.name


@pytest.mark.parametrize("layout", ["beside its heading", "with the byline inside", "cut by an advert and a picture"])
def test_a_saved_wrapper_and_an_exported_spider_read_the_same_body(layout):
    articles = things(3)
    pages = [page(LAYOUTS[layout](thing), thing.id) for thing in articles]
    wrapper = Wrapper.from_json(induce(pages).to_json())
    outputs = run_spider(spider_source(wrapper, pages, "blog", []), pages)
    bodies = [" ".join(text for _, text in blocks_of(thing)) for thing in articles]
    assert [wrapper.extract(response)[0]["description"] for response in pages] == bodies
    assert [item["description"] for [item] in outputs] == bodies
