"""Full garbage collections wait for a lesson, and no longer."""

import gc

from scrapy_gi.crawl.collector import full_collections_put_off
from scrapy_gi.crawl.learning.site import Site
from tests.crawl import shop


def test_they_wait_while_a_crawl_learns(serve, crawl, monkeypatch):
    usual, seen, learn = gc.get_threshold(), [], Site.learn

    def watched(site, **options):
        seen.append(gc.get_threshold())
        return learn(site, **options)

    monkeypatch.setattr(Site, "learn", watched)
    assert shop.found(crawl(serve(shop.catalogue(2)).url("/products"))) == shop.titles(1, 2)
    assert [(young, middle, old > 10**9) for young, middle, old in seen] == [(*usual[:2], True)]
    assert gc.get_threshold() == usual


def test_the_lessons_of_two_crawls_may_overlap():
    usual, first, second = gc.get_threshold(), full_collections_put_off(), full_collections_put_off()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert gc.get_threshold() != usual
    second.__exit__(None, None, None)
    assert gc.get_threshold() == usual
