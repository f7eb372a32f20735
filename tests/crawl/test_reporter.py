"""What the user is told when a site, a page or a record gives nothing."""

import pytest

from scrapy_gi.documents import html as parsing
from scrapy_gi.wrapper import induce as inducing
from tests.crawl import shop
from tests.server import Reply


@pytest.mark.parametrize(
    ("answer", "cause", "advice"),
    [
        (shop.prose("About us"), "no repeated records", "GI_SITES"),
        (shop.SCRIPTED, "built by JavaScript", "scrapy-playwright"),
        (shop.BLOCKED, "block page", "DOWNLOAD_DELAY"),
        (shop.LOGIN, "login page", "Log in first"),
        (Reply(shop.BLOCKED, 403), "HTTP status 403", "USER_AGENT"),
        (Reply("%PDF", headers={"Content-Type": "application/pdf"}), "not HTML", "only HTML"),
        (Reply(status=0), "no page could be downloaded", "errors above"),
    ],
    ids=["prose", "scripted", "blocked", "login", "403", "pdf", "hang-up"],
)
def test_a_site_without_records_gets_one_warning_with_its_likely_reason(serve, crawl, answer, cause, advice):
    done = crawl(serve({"/start": answer}).url("/start"))
    [warning] = done.messages()
    assert warning.startswith("127.0.0.1 gave no records")
    assert cause in warning
    assert advice in warning
    assert (done.items, done.stats["gi/sites/empty"]) == ([], 1)


def test_a_start_url_that_redirects_to_another_host_is_no_empty_site(serve, crawl):
    server = serve(shop.catalogue(2), hosts=2)
    server.pages["/old"] = Reply(status=301, headers={"Location": server.url("/products", host=1)})
    done = crawl(server.url("/old"))
    assert (shop.found(done), done.messages()) == (shop.titles(1, 2), [])


@pytest.mark.parametrize("page", [2, 7], ids=["sampled", "later"])
def test_a_page_past_a_limit_is_refused_and_the_crawl_goes_on(serve, crawl, monkeypatch, page):
    monkeypatch.setattr(parsing, "MAX_CHARACTERS", 50_000)
    server = serve(shop.catalogue(8))
    server.pages[shop.path(page)] = shop.listing(page, after="x" * 50_000)
    done = crawl(map(server.url, server.pages), {"CONCURRENT_REQUESTS": 1})
    assert shop.found(done) == shop.titles(*set(range(1, 9)) - {page})
    [warning] = done.messages()
    assert f"refused {server.url(shop.path(page))}: the page has" in warning
    assert done.stats["gi/pages/refused"] == 1


def test_a_page_that_breaks_the_inducer_costs_no_other_page(serve, crawl, monkeypatch):
    def induce(responses, real=inducing.induce):
        if any("poison" in response.text for response in responses):
            raise RuntimeError("a bug")
        return real(responses)

    monkeypatch.setattr(inducing, "induce", induce)
    server = serve(shop.catalogue(6))
    server.pages["/products"] += "<!-- poison -->"
    done = crawl(server.url("/products"))
    assert shop.found(done) == shop.titles(2, 3, 4, 5, 6)
    assert done.messages("ERROR") == [f"127.0.0.1: error on {server.url('/products')}: RuntimeError('a bug')"]
    assert done.stats["gi/errors"] == 1
