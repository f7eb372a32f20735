"""GI_FOLLOW_DETAILS: one item a record, whatever becomes of its page."""

import re
from itertools import cycle

import pytest
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

from scrapy_gi.crawl.navigation.details import merge
from scrapy_gi.wrapper.items import item_class
from tests.crawl import shop
from tests.server import Reply

ON = {"GI_FOLLOW_DETAILS": True}


@pytest.mark.parametrize("pages", [1, 9])
def test_list_and_detail_fields_come_out_as_one_item(serve, crawl, pages):
    numbers = range(1, pages + 1)
    server = serve({**shop.catalogue(pages), **shop.details(*numbers)})
    done = crawl(server.url("/products"), ON)
    products = [shop.product(number) for page in numbers for number in shop.numbers(page)]
    assert sorted((i["title"], i["maker"], i["weight"], i["description"]) for i in done.items) == sorted(
        (p["title"], p["maker"], p["weight"], p["story"]) for p in products
    )
    assert list(done.rows[0])[-2:] == ["record_id", "page_url"]
    assert sorted(server.paths) == sorted(server.pages)
    assert done.messages() == []


def test_a_record_whose_page_fails_or_is_filtered_still_comes_out(serve, crawl):
    server = serve(shop.details(1, 2), hosts=2)
    elsewhere = server.url("/product/107", host=1)
    links = {105: "/same", 106: "/same", 107: elsewhere}
    server.pages |= {
        "/robots.txt": Reply("User-agent: *\nDisallow: /product/100", headers={"Content-Type": "text/plain"}),
        "/products": shop.listing(1, shop.path(2), [shop.card(n, link=links.get(n)) for n in shop.numbers(1)]),
        shop.path(2): shop.listing(2),
        "/product/101": None,
        "/product/102": Reply(status=0),
        "/product/103": shop.LOGIN,
        "/product/104": Reply("%PDF", headers={"Content-Type": "application/pdf"}),
    }
    done = crawl(server.url("/products"), {**ON, "ROBOTSTXT_OBEY": True})
    assert shop.found(done) == shop.titles(1, 2)
    assert sorted(item["title"] for item in done.items if "weight" in item) == shop.titles(2)
    assert not [name for item in done.items for name in item if name.startswith("detail_")]
    assert (done.stats["gi/details/merged"], done.stats["gi/details/failed"]) == (8, 5)
    assert {visit.host for visit in server.visits} == {"127.0.0.1"}
    assert "/product/100" not in server.paths


@pytest.mark.parametrize("limit", [2, 7, 20])
def test_closing_first_loses_no_list_record(serve, crawl, limit):
    server = serve({**shop.catalogue(20), **shop.details(*range(1, 21))})
    done = crawl(server.url("/products"), {**ON, "CLOSESPIDER_PAGECOUNT": limit})
    lists = sum(path.startswith("/products") for path in server.paths)
    assert shop.found(done) == shop.titles(*range(1, lists + 1))
    assert sum("weight" in item for item in done.items) == len(server.paths) - lists < len(done.items)
    assert done.messages("ERROR") == []


def test_a_spider_that_visits_the_detail_pages_too_gets_no_second_item(serve, crawl):
    class Spider(CrawlSpider):
        name = "everything"
        rules = [Rule(LinkExtractor(allow="product"))]

    server = serve({**shop.catalogue(2), **shop.details(1, 2)})
    done = crawl(Spider, ON, start_urls=[server.url("/products")])
    assert shop.found(done) == shop.titles(1, 2)
    assert all("weight" in item and "image" in item for item in done.items)


def test_merging_completes_short_text_and_keeps_both_sides_of_a_disagreement():
    cls = item_class({"title": "text", "description": "text", "rooms": "number", "record_id": "text"})
    listed = cls(title="Flat", description="A bright…", record_id="1")
    detail = cls(title="Flat in York", description="A bright flat.", rooms=2, record_id="x")
    assert dict(merge(listed, detail)) == {
        "title": "Flat",
        "detail_title": "Flat in York",
        "description": "A bright flat.",
        "rooms": 2,
        "record_id": "1",
    }


def test_detail_pages_that_each_lack_another_field_are_no_redesign(serve, crawl):
    pages = shop.details(1, 2)
    paths = list(pages)[:10]
    for path, gone in zip(paths[5:], cycle([r'<p class="price">.*?</p>', r"<dt>Weight</dt><dd>.*?</dd>"])):
        pages[path] = re.sub(gone, "", pages[path])
    server = serve(pages)
    crawl(map(server.url, paths[:5]))
    done = crawl(map(server.url, paths[5:]), {"GI_STRICT": True})
    assert (len(done.items), done.messages()) == (5, [])
