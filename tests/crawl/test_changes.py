import dataclasses
import json
import random
from decimal import Decimal

import pytest
import scrapy
from scrapy.exceptions import DropItem
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

import scrapy_gi
from scrapy_gi.errors import GIError
from scrapy_gi.tools.explorer.loading import read_source
from tests.crawl.market import Market, cards, frame, good, rows, table
from tests.crawl.worker import until
from tests.server import Reply
from tests.tools.cli import offline


@pytest.fixture
def market(serve):
    market = Market()
    market.server = serve(market)
    return market


@pytest.fixture
def path(tmp_path):
    return tmp_path / "market.db"


@pytest.fixture
def day(crawl, market, path):
    """`day(*paths, **settings)` crawls the market for its changes."""

    def run(*paths, **settings):
        market.server.visits.clear()
        urls = map(market.server.url, paths or ["/goods"])
        return crawl(urls, {"GI_DATABASE": path, "GI_CHANGES": True, **settings}, feeds=["jsonl"]).items

    return run


def news(items):
    return sorted((item["change_type"], item["title"]) for item in items)


def test_only_what_is_new_changed_gone_or_back_comes_out(day, market, path):
    first = day()
    assert news(first) == sorted(("new", each["title"]) for each in market.goods)
    assert day() == []

    cheaper, renamed, sold = market.goods[2], market.goods[9], market.goods.pop(12)
    was = {"price": cheaper["price"]}, {"title": renamed["title"], "seller": renamed["seller"]}
    cheaper["price"] = 3
    renamed.update(title="Pewter jug", seller="Fell Wares")
    market.goods.insert(0, good(50))
    second = day()
    assert [(item["change_type"], item["title"], item.get("previous_values")) for item in second] == [
        ("new", good(50)["title"], None),
        ("changed", cheaper["title"], was[0]),
        ("changed", "Pewter jug", was[1]),
        ("gone", sold["title"], None),
    ]
    assert second[-1] in [item | {"change_type": "gone"} for item in first]
    printed = offline("changes", path).items
    assert all(item.pop("change_time") for item in printed)
    assert sorted(printed, key=str) == sorted(second, key=str)
    assert day() == []

    market.goods.append(sold | {"price": 4})
    (back,) = day()
    assert (back["change_type"], back["previous_values"]) == ("returned", {"price": sold["price"]})
    assert rows(path, "SELECT earlier, value FROM history WHERE field = 'seller'") == [(was[1]["seller"], "Fell Wares")]
    assert rows(path, "SELECT count(*), (SELECT count(*) FROM gone) FROM records") == [(21, 0)]

    everything = offline("changes", path, "--since", "1h").items
    assert [item["price"] for item in everything if item["title"] == sold["title"]] == [sold["price"]] * 2 + [4]
    records = {record["title"]: record for record in read_source(path)[0]}
    assert records[sold["title"]]["change_type"] == "returned"
    assert [price for _, price, *_ in records[cheaper["title"]]["price_history"]] == [was[0]["price"], 3]


def test_values_that_move_by_themselves_are_no_change_unless_watched(day, market, path):
    def move(number):
        random.Random(number).shuffle(market.goods)
        for place, each in enumerate(market.goods):
            each.update(views=f"{each['weight'] + number} views", posted=f"{each['weight'] % 9 + number + 1} days ago")
            each["link"] = f"{each['link'].partition('?')[0]}?utm_campaign=day{number}&pos={place}"

    move(1)
    day()
    move(2)
    assert day() == []
    assert rows(path, "SELECT field, count(*), max(is_watched) FROM history GROUP BY field") == [("views", 20, 0)]
    move(3)
    market.goods[0]["price"] += 1
    assert [list(item["previous_values"]) for item in day(GI_WATCH_FIELDS=["views"])] == [["views"]] * 20


def test_a_redesign_or_a_renamed_column_is_no_change_and_hides_none(day, market, tmp_path):
    day()
    (file,) = (tmp_path / "store").glob("*/*/*.json")
    wrapper = json.loads(file.read_bytes())
    next(field for field in wrapper["fields"] if field["name"] == "seller")["name"] = "maker"
    file.write_text(json.dumps(wrapper))
    assert day() == []
    market.design, was, market.goods[3]["price"] = table, market.goods[3]["price"], 2
    assert [item["previous_values"] for item in day()] == [{"price": was}]
    assert day() == []


BLOCK = frame("<h1>Just a moment</h1><p>We are checking your browser.</p>")


@pytest.mark.parametrize(
    ("address", "reply"),
    [
        ("/goods", BLOCK),
        ("/goods?page=2", Reply("", 503)),
        ("/goods?page=2", BLOCK),
        ("/goods?page=3", BLOCK),
        ("/goods?page=3", Reply(status=0)),
        ("/goods?page=3", Reply(status=302, headers={"Location": "/goods"})),
        ("/goods", Reply(status=302, headers={"Location": "/popular"})),
    ],
    ids=["blocked", "failed", "blocked midway", "blocked last", "dropped", "sent back", "sent elsewhere"],
)
def test_nothing_is_gone_from_a_list_with_a_bad_page(day, market, path, address, reply):
    market.lists["/popular"] = [good(number) for number in range(60, 66)]
    day()
    del market.goods[0]
    market.replies[address] = reply
    found = news(day())
    assert "gone" not in dict(found)
    assert news(offline("changes", path).items) == found


BASKET = "<aside><p>No products in your basket.</p></aside>"
NOTHING = "<h1>Goods</h1><p>No results were found.</p>"
SUGGESTED = f"<p>No results for this search. You may also like:</p>{cards(map(good, range(60, 64)))}"


@pytest.mark.parametrize(
    "notice",
    [NOTHING, SUGGESTED, "<p>Zurzeit sind keine Waren im Lager.</p>"],
    ids=["notice", "suggestions", "own words"],
)
def test_all_is_gone_from_a_list_that_says_it_is_empty_and_from_no_other_page_without_records(day, market, notice):
    market.design = lambda goods: BASKET + cards(goods)
    market.replies["/start"] = frame(NOTHING)
    titles = [item["title"] for item in day()]
    for reply in (
        frame(f"{BASKET}<h1>Goods</h1>"),
        frame(f"<h1>Something went wrong</h1>{NOTHING}"),
        frame(f"{NOTHING}<p>Too many requests.</p>"),
        frame(f'{NOTHING}<form><input type="password"></form>'),
        frame(f"<div hidden>{NOTHING}</div>"),
        Reply(frame(NOTHING), 503),
        Reply(status=302, headers={"Location": "/start"}),
    ):
        market.replies["/goods"] = reply
        assert day() == []
    market.replies["/goods"] = frame(BASKET + notice)
    assert news(day()) == sorted(("gone", title) for title in titles)
    assert day() == []
    market.replies.clear()
    assert news(day()) == sorted(("returned", title) for title in titles)


def test_all_is_gone_from_an_api_whose_list_is_empty_unless_it_reports_a_failure(day, market):
    def answer(**data):
        market.replies["/api"] = Reply(
            json.dumps({"warnings": [], **data}), headers={"Content-Type": "application/json"}
        )
        return [item["change_type"] for item in day("/api")]

    assert answer(success=True, goods=market.goods) == ["new"] * 20
    assert answer(goods=[], error="The index is being rebuilt") == answer(success=False, goods=[]) == answer() == []
    assert answer(success=True, error=None, goods=[]) == ["gone"] * 20


def test_nothing_is_gone_until_each_list_that_held_it_is_crawled_to_its_end(day, market, tmp_path):
    market.lists["/offers"] = market.goods[:6]
    day("/goods", "/offers")
    sold = market.goods.pop(0)
    assert day(CLOSESPIDER_PAGECOUNT=1, JOBDIR=str(tmp_path / "job")) == []
    assert day(DEPTH_LIMIT=1) == []
    assert day("/goods?page=2") == []
    assert day("/goods") == []
    del market.lists["/offers"][0]
    assert news(day("/offers")) == [("gone", sold["title"])]


def test_a_list_whose_pages_are_all_start_urls_counts_as_one(day, market):
    pages = "/goods", "/goods?page=2", "/goods?page=3"
    day(*pages)
    sold = market.goods.pop(0)
    market.replies[pages[1]] = Reply("", 500)
    assert day(*pages) == []
    market.replies.clear()
    assert news(day(*pages)) == [("gone", sold["title"])]


@pytest.mark.parametrize("is_extracting", [False, True], ids=["automatic", "extract"])
def test_records_are_gone_from_pages_that_the_spider_no_longer_comes_to(crawl, market, path, is_extracting):
    class Spider(scrapy.Spider):
        name, start_urls = "paging", [market.server.url("/goods")]

        async def parse(self, response):
            records = await scrapy_gi.extract(response) if is_extracting else []
            return [*records, *response.follow_all(css="a[rel=next]")]

    def gone():
        done = crawl(Spider, {"GI_DATABASE": path, "GI_CHANGES": True, "GI_ENABLED": not is_extracting or None})
        assert done.messages() == [] or market.replies
        return [item["change_type"] for item in done.items].count("gone")

    assert gone() == 0
    del market.goods[14:]
    market.replies["/goods?page=2"] = BLOCK
    assert gone() == 0
    market.replies.clear()
    assert gone() == 6
    market.replies["/goods"] = frame(NOTHING)
    assert gone() == 14


def test_the_next_crawl_reports_what_a_killed_one_found(day, market, path, start_worker):
    day()
    was, market.goods[0]["price"] = market.goods[0]["price"], 1
    market.goods.insert(1, good(50))
    market.replies["/goods?page=3"] = Reply("", delay=30)
    settings = {"GI_DATABASE": str(path), "GI_CHANGES": True, "TWISTED_REACTOR_ENABLED": True}
    worker = start_worker(settings, market.server.url("/goods"))
    until(lambda: rows(path, "SELECT 1 FROM history"))
    worker.process.kill()
    worker.process.wait()
    market.replies.clear()
    del market.goods[1]
    found = [(item["change_type"], item["title"], item.get("previous_values")) for item in day()]
    passing = good(50)["title"]
    assert found == [("changed", good(0)["title"], {"price": was}), ("new", passing, None), ("gone", passing, None)]
    assert day() == []


def test_pipelines_may_change_drop_or_fail_on_records(day, market):
    seen, broken = [], [good(1)["title"]]

    class Pipeline:
        def process_item(self, item):
            seen.append((item["change_type"], item["title"], item.get("previous_values")))
            if item["title"] in broken:
                raise OSError("the warehouse is down")
            if item["title"] == good(0)["title"]:
                raise DropItem("not wanted")
            item["title"] = item["title"].upper()
            return item

    assert len(day(ITEM_PIPELINES={Pipeline: 300})) == 18
    seen.clear()
    broken.clear()
    was, market.goods[0]["price"] = market.goods[0]["price"], 1
    assert len(day(ITEM_PIPELINES={Pipeline: 300})) == 1
    assert seen == [("new", good(1)["title"], None), ("changed", good(0)["title"], {"price": Decimal(was)})]


def test_detail_pages_are_read_again_only_for_changed_or_old_records(day, market):
    def details():
        return [path for path in market.server.paths if path.startswith("/goods/")]

    assert all("weight" in item for item in day(GI_FOLLOW_DETAILS=True))
    market.goods[0]["price"] += 1
    was, market.goods[1]["weight"] = market.goods[1]["weight"], 100
    (item,) = day(GI_FOLLOW_DETAILS=True)
    assert (item["weight"], details()) == (good(0)["weight"], [good(0)["link"]])
    market.replies[good(2)["link"]] = Reply("", 500)
    (item,) = day(GI_FOLLOW_DETAILS=True, GI_DETAILS_MAX_DAYS=0)
    assert (item["previous_values"], len(details())) == ({"weight": was}, 20)
    market.replies.clear()
    assert day(GI_FOLLOW_DETAILS=True, GI_DETAILS_MAX_DAYS=0) == []


def test_a_list_and_the_detail_pages_that_the_spider_visits_have_their_changes_together(crawl, market, path):
    class Spider(CrawlSpider):
        name, rules, start_urls = "everything", [Rule(LinkExtractor())], [market.server.url("/goods")]

    settings, before = {"GI_DATABASE": path, "GI_CHANGES": True}, good(0)
    assert len(crawl(Spider, settings).items) == 20
    market.goods[0].update(price=1, weight=100)
    found = [item["previous_values"] for item in crawl(Spider, settings).items]
    assert found == [{"price": before["price"], "weight": before["weight"]}]
    assert rows(path, "SELECT field FROM history WHERE is_watched ORDER BY 1") == [("price",), ("weight",)]


def test_a_pause_makes_no_record_new_while_it_waits_for_its_detail_page(day, market, tmp_path):
    settings = {"GI_FOLLOW_DETAILS": True, "GI_DETAILS_MAX_DAYS": 0}
    day(**settings)
    was, market.goods[7]["weight"] = market.goods[7]["weight"], 100
    settings |= {"JOBDIR": str(tmp_path / "job"), "CONCURRENT_REQUESTS": 2}
    items = day(**settings, CLOSESPIDER_PAGECOUNT=2) + day(**settings)
    assert [item["previous_values"] for item in items] == [{"weight": was}]


@dataclasses.dataclass
class Offer:
    name: str
    cost: Decimal
    change_type: str
    previous_values: dict | None = None


@pytest.mark.parametrize("asked", [{"GI_ITEM_CLASS": Offer}, {"GI_FIELDS": {"name": "text", "cost": "money"}}])
def test_only_the_columns_asked_for_are_watched(day, market, asked):
    day(**asked)
    was, market.goods[0]["price"], market.goods[1]["seller"] = market.goods[0]["price"], 1, "Fell Wares"
    sold = market.goods.pop()
    found = [(item["change_type"], item["name"], item["cost"], item.get("previous_values")) for item in day(**asked)]
    assert found == [("changed", good(0)["title"], 1, {"cost": was}), ("gone", sold["title"], sold["price"], None)]


def test_a_gone_record_has_its_gi_fields(crawl, market, path):
    class Spider(scrapy.Spider):
        name = "north"

        async def start(self):
            yield scrapy.Request(market.server.url("/goods"), meta={"gi_fields": {"region": "north"}})

    settings = {"GI_DATABASE": path, "GI_CHANGES": True, "GI_FIELDS": ["title"]}
    first = crawl(Spider, settings).items[0]
    del market.goods[0]
    assert crawl(Spider, settings).items == [first | {"change_type": "gone", "region": "north"}]


def test_without_the_setting_all_records_come_out_and_the_database_still_knows(day, market, path, tmp_path):
    day(GI_CHANGES=False)
    was, market.goods[0]["price"], sold = market.goods[0]["price"], 1, market.goods.pop()
    assert [("change_type" in item) for item in day(GI_CHANGES=False)] == [False] * 19
    assert news(offline("changes", path).items) == [("changed", good(0)["title"]), ("gone", sold["title"])]
    assert f"price: {was} → 1" in offline("changes", path, "--table").out
    assert offline("changes", path, "--since", "all", "-O", tmp_path / "all.csv").status == 0
    assert (tmp_path / "all.csv").read_text().count("\n") == 23
    assert offline("changes", path, "--since", "Tuesday").status == 2
    market.goods.append(sold)
    assert news(day()) == [("returned", sold["title"])]


class Bare(scrapy.Item):
    title = scrapy.Field()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"GI_DATABASE": None}, "needs a database"),
        ({"GI_ITEM_CLASS": Bare}, "needs a field change_type"),
        ({"GI_DETAILS_MAX_DAYS": "a week"}, "number of days"),
    ],
)
def test_settings_that_cannot_work_are_refused_at_the_start(day, market, settings, cause):
    with pytest.raises(GIError, match=cause):
        day(**settings)
    assert market.server.paths == []
