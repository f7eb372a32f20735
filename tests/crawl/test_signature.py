"""Telling templates apart by structure."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_gi.crawl.sampling.signature import are_alike, are_twins, decode, encode, merged, signature_of
from scrapy_gi.documents.html import parse
from tests.crawl import shop

KINDS = {
    "list": lambda n: shop.listing(n, cards=map(shop.card, shop.numbers(n, random.Random(n).randint(1, 30)))),
    "detail": lambda n: shop.detail(n, shop.numbers(n, 3)),
    "prose": lambda n: shop.prose(f"Topic {n}"),
    "login": lambda n: shop.LOGIN,
}


def signature(html):
    return signature_of(parse(html))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(list(KINDS)), st.sampled_from(list(KINDS)), st.integers(1, 500), st.integers(501, 999))
def test_pages_are_alike_just_when_one_template_made_them(one, other, first, second):
    assert are_alike(signature(KINDS[one](first)), signature(KINDS[other](second))) == (one == other)


def test_a_huge_shared_menu_makes_no_pages_alike():
    menu = "".join(f'<div class="m{chr(97 + n % 26)}"><a href="/{n}">Department {n}</a></div>' for n in range(2000))
    listing, about = (page.replace("<main>", f"{menu}<main>") for page in (shop.listing(1), shop.prose("About")))
    assert not are_alike(signature(listing), signature(about))


@pytest.mark.parametrize(("page", "expected"), [(1, True), (2, False)])
def test_twins_differ_only_in_their_page_number(page, expected):
    one, other = shop.listing(1, after="<p>Page 4</p>"), shop.listing(page, after="<p>Page 5</p>")
    assert are_twins(signature(one), signature(other)) == expected


def test_a_templates_signature_survives_saving():
    common = merged([signature(shop.listing(page)) for page in (1, 2, 3)])
    assert decode(encode(common)) == common
    assert are_alike(signature(shop.listing(1)), common)
    assert not are_alike(signature(shop.detail(1)), common)
