"""GI_FIELDS in a crawl."""

import pytest
import scrapy

from scrapy_gi.errors import GIError
from tests.crawl import shop
from tests.wrapper.hinted import homes, html


def test_two_sites_give_the_same_columns(serve, crawl):
    server = serve({**shop.catalogue(2), "/homes": html()})
    sites = {f"{server.url('/homes')}": {}}
    done = crawl([server.url("/products"), server.url("/homes")], {"GI_FIELDS": "name,cost,isbn", "GI_SITES": sites})
    assert {tuple(item) for item in done.items} == {("name", "cost", "currency", "record_id", "page_url")}
    assert len(done.items) == 2 * shop.PER_PAGE + len(homes())
    assert sum("nothing on the pages fits them: isbn" in line for line in done.messages()) == 2


def test_a_detail_page_fills_what_the_list_lacks_and_the_spider_s_own_fields_stay(serve, crawl):
    server = serve({**shop.catalogue(1), **shop.details(1)})

    class Shop(scrapy.Spider):
        name = "shop"

        async def start(self):
            yield scrapy.Request(server.url("/products"), meta={"gi_fields": {"batch": 7}})

    done = crawl(Shop, {"GI_FIELDS": ["name", "link", "weight"], "GI_FOLLOW_DETAILS": True})
    expected = {(each["title"], each["weight"], 7) for each in map(shop.product, shop.numbers(1))}
    assert {(item["name"], item["weight"], item["batch"]) for item in done.items} == expected
    assert set(done.items[0]) == {"name", "link", "weight", "weight_unit", "batch", "record_id", "page_url"}
    assert not done.messages()


def test_a_site_s_own_request_wins_and_a_changed_one_is_learned_again(serve, crawl):
    url = serve(shop.catalogue(2)).url("/products")
    before = crawl(url, {"GI_FIELDS": ["name"]})
    after = crawl(url, {"GI_FIELDS": ["name"], "GI_SITES": {"127.0.0.1": {"fields": {"price": "text"}}}})
    assert {tuple(item) for item in after.items} == {("price", "record_id", "page_url")}
    assert all(item["price"].startswith("$") for item in after.items)
    assert {item["record_id"] for item in after.items} == {item["record_id"] for item in before.items}


def test_a_bad_request_stops_the_crawl_at_start_up(crawl):
    with pytest.raises(GIError, match="GI_FIELDS: The field 'price' has the unknown type 'cash'"):
        crawl("http://127.0.0.1/", {"GI_FIELDS": {"price": "cash"}})
