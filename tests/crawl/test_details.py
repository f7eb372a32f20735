"""GI_FOLLOW_DETAILS: one item a record, whatever becomes of its page."""

import re
from itertools import cycle

import pytest
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

from scrapy_gi.crawl.navigation.merging import is_about, merge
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
    assert sorted((i["title"], i["brand"], i["weight"], i["description"]) for i in done.items) == sorted(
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


@pytest.mark.parametrize(
    ("link", "landed_on", "heading", "is_same"),
    [
        ("/item/4711", "/en/item/4711/", "Anything", True),
        ("/view?id=7", "/lamps/7/oak-lamp", "Anything", True),
        ("/p/oak-lamp", "/p/oak-lamp-new", "Oak lamp | Homeware", True),
        ("/item/4711", "/item/4712", "Oak lamp", False),
        ("/p/oak-lamp", "/p/oak-lamp-pro", "Oak lamp Pro", False),
        ("/2024/05/oak-lamp", "/2024/05/ash-stool", "Ash stool", False),
        ("/lamps/4711", "/lamps", "Lamps", False),
        ("/item/4711", "/", "Welcome", False),
    ],
)
def test_a_redirect_counts_only_if_it_leads_to_the_same_item(link, landed_on, heading, is_same):
    listed = item_class({"title": "text", "url": "url"})(title="Oak lamp", url=f"https://shop.example{link}")
    assert is_about(listed, f"https://shop.example{landed_on}", [heading]) is is_same


def test_a_page_about_another_item_adds_nothing(serve, crawl):
    pages = {**shop.catalogue(1), **shop.details(1)}
    pages["/product/101"] = Reply(status=302, headers={"Location": "/product/100"})
    pages["/product/102"] = shop.detail(100)
    done = crawl(serve(pages).url("/products"), ON)
    assert sorted(item["url"][-3:] for item in done.items if "weight" not in item) == ["101", "102"]


def test_a_pause_keeps_the_records_that_wait_for_their_page(serve, crawl, tmp_path):
    server, job = serve({**shop.catalogue(8), **shop.details(*range(1, 9))}), {**ON, "JOBDIR": str(tmp_path / "job")}
    first = crawl(server.url("/products"), {**job, "CLOSESPIDER_PAGECOUNT": 12})
    items = first.items + crawl(server.url("/products"), job).items
    assert any("records wait in the JOBDIR" in message for message in first.messages("INFO"))
    assert sorted(item["title"] for item in items if "weight" in item) == shop.titles(*range(1, 9))
    assert (len(items), list((tmp_path / "job").rglob("*.page"))) == (64, [])
