"""What would keep the event loop waiting for a thread that learns."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

from scrapy.http import HtmlResponse

from scrapy_gi.crawl.sampling.page import Page, Trail
from scrapy_gi.crawl.sampling.site import Site
from scrapy_gi.wrapper.garbage_collection import WHILE_CRAWLING, WHILE_LEARNING, fewer_collections
from tests.crawl import shop


def test_full_collections_wait_while_a_crawl_learns(serve, crawl, monkeypatch):
    usual, seen, learn = gc.get_threshold(), [], Site.learn

    def watched(site, **options):
        seen.append(gc.get_threshold())
        return learn(site, **options)

    monkeypatch.setattr(Site, "learn", watched)
    assert shop.found(crawl(serve(shop.catalogue(2)).url("/products"))) == shop.titles(1, 2)
    assert seen == [(WHILE_LEARNING[0], usual[1], WHILE_LEARNING[2])]
    assert gc.get_threshold() == usual


def test_a_crawl_that_keeps_learning_still_collects_old_garbage(serve, crawl, monkeypatch):
    monkeypatch.setattr("scrapy_gi.crawl.sampling.site_cache._RUNS_BETWEEN_COLLECTIONS", 1)
    server, cycle = serve(shop.catalogue(2)), threading.Event()
    cycle.itself, gone = cycle, weakref.ref(cycle)
    with fewer_collections(WHILE_LEARNING):
        gc.collect()  # The cycle is now among the oldest objects.
        del cycle
        crawl(server.url("/products"))
        assert gone() is None


def test_one_crawl_may_outlast_the_learning_run_of_another():
    usual, first, second = gc.get_threshold(), fewer_collections(WHILE_LEARNING), fewer_collections(WHILE_CRAWLING)
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert gc.get_threshold() == (WHILE_CRAWLING[0], *usual[1:])
    second.__exit__(None, None, None)
    assert gc.get_threshold() == usual


def test_two_pages_can_be_parsed_at_once(monkeypatch):
    both = threading.Barrier(2, timeout=20)
    monkeypatch.setattr("scrapy_gi.crawl.sampling.page.document_of", lambda response: both.wait())
    pages = [Page(HtmlResponse(url, body=b"<p>"), url, Trail(url)) for url in ("http://a.example", "http://b.example")]
    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(lambda page: page.document, pages)) == [0, 1]
