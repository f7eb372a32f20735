import random

import pytest

from scrapy_gi.documents.html import parse
from scrapy_gi.documents.pictures import background_url, image, largest_source
from scrapy_gi.documents.text import text
from scrapy_gi.documents.urls import Base, resolve

PAGE = "https://shop.example/a/b/list?page=2"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("img\\p.jpg?q=a\\b", "https://shop.example/a/b/img/p.jpg?q=a\\b"),
        ("\\\\cdn.example\\p", "https://cdn.example/p"),
        ("///cdn.example/p", "https://cdn.example/p"),
        (" \x01/it\nem\t/1 ", "https://shop.example/item/1"),
        ("x//y/../z", "https://shop.example/a/b/x//z"),
        ("%2E%2e/c", "https://shop.example/a/c"),
        ("../../../c/.", "https://shop.example/c/"),
        ("https:c", "https://shop.example/a/b/c"),
        ("HTTP:other.example/c", "http://other.example/c"),
        ("https://other.example/a/../c", "https://other.example/c"),
        ("?page=3", "https://shop.example/a/b/list?page=3"),
        ("#top", f"{PAGE}#top"),
        ("mailto:ann@shop.example", "mailto:ann@shop.example"),
        ("java\nscript:go()", None),
        ("http://[broken/", None),
    ],
)
def test_urls_resolve_as_in_a_browser(url, expected):
    assert Base(None, PAGE).absolute(url) == expected


def test_the_short_cuts_agree_with_the_full_resolver():
    rng, base = random.Random(1), Base(None, PAGE)
    pieces = ["a", "b.c", "/", "../", "./", "..", ".", "?", "#", "\\", "%2e", " ", "\n", "é", "="]
    for _ in range(5000):
        url = rng.choice(["", "", "https://h/", "//h/", "/x"]) + "".join(rng.choices(pieces, k=rng.randint(1, 5)))
        if not url.startswith("//") or url.startswith("//h/"):
            assert base.absolute(url) == resolve(PAGE, url) or "?#" in url, url


@pytest.mark.parametrize("head", ["<template><base href='/wrong/'></template>", "<base href='javascript:void(0)'>"])
def test_a_base_that_browsers_ignore_is_ignored(head):
    assert Base(parse(head), PAGE).absolute("c") == "https://shop.example/a/b/c"


@pytest.mark.parametrize(
    ("srcset", "expected"),
    [
        ("/w_100,h_50/a.jpg 100w,/w_900,h_450/a.jpg 900w", "/w_900,h_450/a.jpg"),
        ("a.jpg, b.jpg 1.5x", "b.jpg"),
        ("b.jpg 1.25x, a.jpg 1.5x,", "a.jpg"),
        ("data:image/gif;base64,R0lG 900w, a.jpg 10w", "a.jpg"),
    ],
)
def test_srcset(srcset, expected):
    assert largest_source(srcset) == expected


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("background-image: URL( 'a (1).jpg' )", "a (1).jpg"),
        ('background: red url("it\'s.jpg"), url(under.jpg)', "it's.jpg"),
        (r"background: url(a\(1\)\2e jpg)", "a(1).jpg"),
        ("cursor: url(hand.png); /* background: url(old.jpg) */ --picture: url(a.jpg)", "a.jpg"),
        ("background: image-set('a.jpg' 1x)", "a.jpg"),
        ("background: image-set(url(a.jpg) 1x)", "a.jpg"),
        ("mask: url(shape.svg)", None),
    ],
)
def test_css_urls(style, expected):
    assert background_url(style) == expected


@pytest.mark.parametrize("name", ["wool-blanket.jpg", "blank-notebook.png", "lazy-susan-2.jpg", "wheel-loader.webp"])
@pytest.mark.parametrize("stand_in", ["blank.png", "ajax-loader.gif", "img_loading_200x200.jpg"])
def test_a_picture_is_no_placeholder_for_its_name(name, stand_in):
    element = parse(f"<img src='/{stand_in}' data-full-src='/{name}'>").select_one("img")
    assert image(element, Base(None, PAGE)) == f"https://shop.example/{name}"


@pytest.mark.parametrize(
    "ruby",
    [
        "<ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp>京<rt>きょう</rt></ruby>",
        "<ruby><rb>東<rt>とう<rb>京<rt>きょう</ruby>",
    ],
)
def test_ruby_reads_as_its_base_text(ruby):
    assert text(parse(f"<p>{ruby}の天気").select_one("p")) == "東京の天気"


def test_a_masked_address_is_read_and_stays_text():
    masked = bytes([7, *(byte ^ 7 for byte in b'a"<b>@shop.example')]).hex()
    link = f'<a href="/cdn-cgi/l/email-protection#{masked}"><span data-cfemail="{masked}">[email protected]</span></a>'
    element = parse(link).select_one("a")
    assert (element.attr("href"), element.text) == ('mailto:a"<b>@shop.example', 'a"<b>@shop.example')


def test_a_shadow_tree_shows_its_hosts_children_in_its_slots():
    shadow = "<h2><slot name=title>Untitled</slot></h2><p><slot name=note>No note</slot></p><slot></slot>"
    host = f"<x-card><template shadowrootmode=open>{shadow}</template>£5<b slot=title>Lamp</b></x-card>"
    assert parse(host).select_one("x-card").inner_html == '<h2><b slot="title">Lamp</b></h2><p>No note</p>£5'
