"""`format_1` has a database that release 0.1.0 wrote on two days, and its wrapper for /goods."""

import shutil
from pathlib import Path

import pytest
import scrapy

from scrapy_gi.crawl.database.schema import FORMAT_VERSION, open_to_write
from scrapy_gi.errors import GIError
from scrapy_gi.tools.explorer.loading import read_source
from tests.crawl.market import Market, good, rows
from tests.tools.cli import offline

FILES = Path(__file__).parent / "format_1"


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(FILES / "market.db", tmp_path))


def contents(path):
    return [rows(path, f"SELECT * FROM {table}") for table in ("records", "fields", "prices")]


def test_it_is_migrated_whole_and_its_prices_become_history(path):
    before = contents(path)
    open_to_write(path).close()
    assert contents(path) == before
    assert rows(path, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert rows(path, "SELECT field, earlier, value FROM history") == [
        ("price", good(n)["price"], 5) for n in (0, 30, 40)
    ]
    assert rows(path, "SELECT change_type, count(*) FROM changes GROUP BY 1") == [("changed", 3), ("new", 36)]


def test_a_migration_that_fails_midway_leaves_the_file_as_it_was(path):
    rows(path, "CREATE TABLE gi_unreported (mine)")
    before = rows(path, "SELECT * FROM sqlite_master"), contents(path)
    with pytest.raises(GIError, match="left as it is: table gi_unreported already exists"):
        open_to_write(path)
    assert (rows(path, "SELECT * FROM sqlite_master"), contents(path)) == before
    assert rows(path, "PRAGMA user_version") == [(1,)]


def test_it_is_read_without_being_migrated(path):
    before = path.read_bytes()
    assert len(offline("changes", path, "--since", "all").items) == 39
    assert len(read_source(path)[0]) == 36
    assert sum("price_history" in each for each in read_source(path)[0]) == 3
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("address", "wrapper"), [("/goods", "goods.json"), ("/goods", ""), ("/stalls", ""), ("/adverts", "")]
)
def test_the_next_crawl_finds_its_rows_however_ids_are_made_now(path, serve, crawl, tmp_path, address, wrapper):
    market = Market()
    market.lists["/stalls"] = [good(n) | {"link": ""} for n in range(30, 38)]
    market.lists["/adverts"] = [good(n) | {"link": f"/show.php?sid={4100 + n * 7}"} for n in range(40, 48)]
    goods, proxy = market.lists[address], serve(market).url("")
    goods[0]["price"], sold = 4, goods.pop(3)
    if wrapper:
        (folder := tmp_path / "store/listings/market.example").mkdir(parents=True)
        shutil.copy(FILES / wrapper, folder / "list-1.json")

    class Spider(scrapy.Spider):
        name = "listings"

        async def start(self):
            yield scrapy.Request(f"http://market.example{address}", meta={"proxy": proxy})

    before = rows(path, "SELECT record_id, first_seen FROM records")
    items = crawl(Spider, {"GI_DATABASE": path, "GI_CHANGES": True}).items
    found = [(item["change_type"], item["title"], item.get("previous_values")) for item in items]
    assert found == [("changed", goods[0]["title"], {"price": 5}), ("gone", sold["title"], None)]
    assert rows(path, "SELECT record_id, first_seen FROM records") == before
    assert rows(path, f"SELECT value FROM prices WHERE record_id = '{items[0]['record_id']}'")[1:] == [(5,), (4,)]
    assert crawl(Spider, {"GI_DATABASE": path, "GI_CHANGES": True}).items == []
