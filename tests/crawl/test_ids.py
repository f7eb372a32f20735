import random
import shutil

import pytest
import scrapy

from scrapy_gi.crawl.ids.spilling_dict import SpillingDict
from tests.crawl.market import Market, cards, good, rows


@pytest.fixture(params=["store", "database"])
def settings(request, tmp_path):
    """Where ids are remembered between crawls."""
    return {"GI_DATABASE": tmp_path / "market.db"} if request.param == "database" else {}


def ids_by(items, *names):
    found = {tuple(item[name] for name in names): item["record_id"] for item in items}
    assert len(set(found.values())) == len(items)
    return found


def test_records_that_share_a_link_keep_their_ids_wherever_they_stand(serve, crawl, settings):
    market = Market(32)
    for each in market.goods[22:27]:
        each["link"] = "/enquire"
    url, settings = serve(market).url("/goods"), settings | {"GI_SAMPLE_PAGES": 2}
    first = ids_by(crawl(url, settings).items, "title")
    assert len(first) == 32
    for seed in range(2):
        random.Random(seed).shuffle(market.goods)
        for each in market.goods:
            each["price"] += 1
        assert ids_by(crawl(url, settings).items, "title") == first


@pytest.mark.parametrize("link", ["", "/tickets/{}"])
def test_rows_that_differ_only_in_price_keep_their_ids(serve, crawl, settings, link):
    market = Market(0)
    market.goods += [good(n // 3) | {"price": 10 + n * 7, "link": link.format(n // 3)} for n in range(21)]
    url = serve(market).url("/goods")
    first = ids_by(crawl(url, settings).items, "price")
    assert len(first) == 21
    market.goods[4]["price"] += 1
    first[(39,)] = first.pop((38,))
    market.goods[3:6] = reversed(market.goods[3:6])
    market.goods[6:9] = reversed(market.goods[6:9])
    assert ids_by(crawl(url, settings).items, "price") == first


def test_records_that_differ_only_in_gi_fields_keep_their_ids_in_any_order(serve, crawl, settings):
    server = serve(Market(6))

    class Spider(scrapy.Spider):
        name = "regions"

        async def start(self):
            for region in self.regions:
                yield scrapy.Request(server.url(f"/goods?in={region}"), meta={"gi_fields": {"region": region}})

    settings |= {"CONCURRENT_REQUESTS": 1}
    first = ids_by(crawl(Spider, settings, regions=["north", "south"]).items, "title", "region")
    assert len(first) == 12
    assert ids_by(crawl(Spider, settings, regions=["south", "north"]).items, "title", "region") == first


def test_two_ports_of_one_host_are_two_shops(serve, crawl, tmp_path):
    def numbered(goods):
        return "".join(
            cards([each])[18:-5].replace("<li", f'<li data-product-id="{each["link"][7:]}"') for each in goods
        ).join(["<ul>", "</ul>"])

    for _ in range(2):
        market = Market(6)
        market.design = numbered
        items = crawl(serve(market).url("/goods"), {"GI_DATABASE": tmp_path / "market.db"}).items
        assert all(item["record_id"].startswith(item["url"][-4:]) for item in items)
    assert rows(tmp_path / "market.db", "SELECT count(*) FROM records") == [(12,)]


def test_a_record_comes_out_once_however_long_the_crawl_is(serve, crawl, monkeypatch):
    monkeypatch.setattr("scrapy_gi.crawl.ids.spilling_dict._MOST_IN_MEMORY", 5)
    market = Market(30)
    market.design = lambda goods: cards([good(70), *goods])
    market.lists["/offers"] = market.goods[::3]
    server = serve(market)
    assert len(ids_by(crawl(map(server.url, market.lists)).items, "title")) == 31


def test_entries_on_disk_are_found_with_their_newest_values_after_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr("scrapy_gi.crawl.ids.spilling_dict._MOST_IN_MEMORY", 40)
    rng, expected = random.Random(1), {}
    # The first two keys have the same CRC-32.
    keys = ["plumless", "buckeroo", "\ud800", *map(str, range(200))]
    for _ in range(3):
        entries = SpillingDict(tmp_path / "entries.sqlite")
        for key in [*keys[:3], *rng.choices(keys, k=150)]:
            entries.relieve()
            entries[key] = expected[key] = [key, rng.random()]
        assert [entries.get(key) for key in keys] == [expected.get(key) for key in keys]
        entries.close()


def test_another_record_at_a_reused_link_does_not_overwrite_the_first(serve, crawl, tmp_path):
    market, path = Market(8), tmp_path / "market.db"
    url = serve(market).url("/goods")
    crawl(url, {"GI_DATABASE": path})
    market.goods[0].update(title="Pewter jug", price=1, seller="Fell Wares")
    market.goods[1].update(title=f"{market.goods[1]['title']} (new)", price=2, seller="Fell Wares")
    crawl(url, {"GI_DATABASE": path})
    assert rows(path, "SELECT count(*) FROM records") == [(9,)]
    assert rows(path, "SELECT title FROM records JOIN gone USING (record_id)") == [(good(0)["title"],)]


def test_rows_are_found_again_when_a_new_wrapper_makes_other_ids(serve, crawl, tmp_path):
    market, settings = Market(), {"GI_DATABASE": tmp_path / "market.db"}
    url = serve(market).url("/goods")
    first = ids_by(crawl(url, settings).items, "title")
    shutil.rmtree(tmp_path / "store")
    market.design = lambda goods: cards([each | {"link": ""} for each in goods])
    market.goods[0]["price"] += 1
    for _ in range(2):
        assert ids_by(crawl(url, settings).items, "title") == first
