"""What next-page and detail requests take with them, and what they leave behind."""

import scrapy
from scrapy.http import HtmlResponse

from scrapy_gi.crawl.navigation.follow_up import follow_up, travelling_headers
from tests.crawl import shop
from tests.server import Reply

SITE = "https://shop.example"


def page(encoding="utf-8", **meta):
    return HtmlResponse(f"{SITE}/a", body="<p>", encoding=encoding, request=scrapy.Request(f"{SITE}/a", meta=meta))


def test_a_login_is_not_sent_to_the_origin_that_a_redirect_led_to(serve, crawl):
    class Spider(scrapy.Spider):
        name = "login"

        async def start(self):
            yield scrapy.Request(server.url("/old"), meta={"http_user": "me", "http_pass": "secret"})

    server = serve({**shop.catalogue(2), **shop.details(1, 2)}, hosts=2)
    server.pages["/old"] = Reply(status=302, headers={"Location": server.url("/products", host=1)})
    assert shop.found(crawl(Spider, {"GI_FOLLOW_DETAILS": True})) == shop.titles(1, 2)
    assert not [visit for visit in server.visits if visit.host != "127.0.0.1" and "Authorization" in visit.headers]


def test_a_login_and_headers_stay_with_their_own_origin():
    response = page(http_user="me", http_pass="secret")
    response.request.headers["X-Api-Key"] = "k"
    for url, travels in [(f"{SITE}:443/b", True), (f"{SITE}:8443/b", False), ("http://shop.example/b", False)]:
        assert ("http_pass" in follow_up(response, url).meta) is travels
        assert bool(travelling_headers(response.request, url)) is travels


def test_only_the_meta_that_is_meant_to_travel_does():
    meta = {"mine": 1, "playwright": True, "playwright_page_methods": [], "playwright_page": 0, "verbatim_url": True}
    assert set(follow_up(page(**meta), f"{SITE}/b").meta) == {"mine", "playwright"}
    assert set(follow_up(page(**meta), f"{SITE}/b", same_list=True).meta) == set(list(meta)[:3])


def test_a_query_is_in_the_encoding_of_the_page():
    assert follow_up(page("cp1252"), f"{SITE}/ö?q=ö").url == f"{SITE}/%C3%B6?q=%F6"


def test_detail_requests_heed_the_pages_referrer_policy(serve, crawl):
    server = serve(
        {"/products?key=1": Reply(shop.listing(1), headers={"Referrer-Policy": "origin"}), **shop.details(1)}
    )
    crawl(server.url("/products?key=1"), {"GI_FOLLOW_DETAILS": True})
    assert {visit.headers.get("Referer") for visit in server.visits[1:]} == {server.url("/")}
