import json
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from scrapy.exceptions import DropItem

from scrapy_gi.crawl.database import archive, bulk
from scrapy_gi.crawl.database.schema import FORMAT_VERSION, open_to_write
from scrapy_gi.crawl.database.stored_values import sql_values
from scrapy_gi.crawl.feeds.item_class import ORIGINS
from scrapy_gi.errors import GIError
from tests.crawl.test_item_class import AsDataclass
from tests.wrapper.estate import DESIGNS, homes, page, site


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "homes.db"


@pytest.fixture
def query(path):
    def run(sql):
        with closing(sqlite3.connect(path)) as connection, connection:
            return connection.execute(sql).fetchall()

    return run


def seen(record_id, schema, *values, site="a"):
    return archive.PageRecords(
        site, "http://a/", "2024-03-12", tuple(schema.items()), {record_id: dict(zip(schema, values, strict=True))}
    )


def merge(path, *rows, key=()):
    with closing(open_to_write(path)) as sql:
        for row in rows:
            archive.Archive(sql).merge(row)
        return archive.fill_match_keys(sql, key) if key else None


def test_a_second_crawl_updates_records_and_keeps_earlier_prices(crawl, serve, path, query):
    server = serve(site(*([home | {"query": "?utm_source=a&sid=1f3a9c"} for home in homes(n)] for n in (1, 2))))
    first = crawl(server.url("/"), {"GI_DATABASE": path})
    assert first.stats["gi/database/records"] == 24
    types = "SELECT DISTINCT site, typeof(price), typeof(bedrooms), date LIKE '2024-__-__' FROM records"
    assert query(types) == [("127.0.0.1", "integer", "integer", 1)]

    later = [home | {"query": "?utm_source=b&sid=77e0d2"} for home in homes(1) + homes(2)[:-1] + homes(3, 1)]
    was = int(later[0]["price"][1:].replace(",", ""))
    later[0]["price"] = "£1,000"
    server.pages = site(later[:11:-1], later[11::-1])
    crawl(server.url("/"), {"GI_DATABASE": path})
    assert query("SELECT count(*), sum(last_seen > first_seen) FROM records") == [(25, 23)]
    history = "SELECT value, prices.currency FROM prices JOIN records USING (site, record_id) WHERE price = 1000"
    assert query(f"{history} ORDER BY since") == [(was, "GBP"), (1000, "GBP")]
    assert query("SELECT count(*) FROM prices") == [(26,)]


def test_a_redesign_adds_a_column_and_doubles_nothing(crawl, serve, path, query):
    server = serve(site(homes(1), homes(2)))
    crawl(server.url("/"), {"GI_DATABASE": path})
    columns = query("SELECT column_name FROM fields ORDER BY rowid")
    server.pages = site(*((homes(n), DESIGNS["field added"]) for n in (1, 2)))
    crawl(server.url("/"), {"GI_DATABASE": path})
    ((added,),) = query("SELECT column_name FROM fields ORDER BY rowid")[len(columns) :]
    assert sorted(query(f'SELECT "{added}" FROM records')) == sorted((h["tenure"],) for h in homes(1) + homes(2))


def test_adverts_behind_one_redirect_stay_apart(crawl, serve, path, query):
    html = page(homes(1))
    for home in homes(1)[:4]:
        html = html.replace(f'"/homes/{home["id"]}"', '"/redirect"')
    server = serve({"/": html})
    for _ in range(2):
        crawl(server.url("/"), {"GI_DATABASE": path})
    assert query("SELECT count(*) FROM records") == [(12,)]


def test_two_sites_side_by_side(crawl, serve, path, query):
    shouted = [home | {"title": home["title"].upper() + "!"} for home in homes(1)[:3]]
    sites = [site(homes(1)), site((shouted + homes(2), DESIGNS["table"]))]
    server = serve(lambda visit: sites[visit.host.startswith("127.0.0.2")].get(visit.path), hosts=2)
    crawl([server.url("/", host=n) for n in (0, 1)], {"GI_DATABASE": path, "GI_DATABASE_KEY": "title,price"})
    assert query("SELECT site, count(price) FROM records GROUP BY site") == [("127.0.0.1", 12), ("127.0.0.2", 15)]
    assert query("SELECT site FROM side_by_side") == [("127.0.0.1",), ("127.0.0.2",)] * 3


class DropDear:
    def process_item(self, item):
        if item.asking > 500_000:
            raise DropItem("dear")
        item.name = item.name.upper()
        return item


def test_the_users_class_is_stored_as_the_pipelines_leave_it(crawl, serve, path, query):
    settings = {"GI_DATABASE": path, "GI_ITEM_CLASS": AsDataclass, "ITEM_PIPELINES": {DropDear: 900}}
    done = crawl(serve(site(homes(1))).url("/"), settings)
    assert 0 < len(done.items) < 12
    assert sorted(query("SELECT name, asking FROM records")) == sorted((i["name"], i["asking"]) for i in done.items)
    assert query("SELECT DISTINCT field FROM prices") == [("asking",)]
    assert not ORIGINS


def test_a_kill_leaves_it_consistent(serve, path, query, crawl_settings, tmp_path):
    def endless(visit):
        number = int(visit.path.strip("/") or 1)
        return page(homes(number, 50), next_url=f"/{number + 1}")

    settings = crawl_settings | {"GI_DATABASE": str(path), "TWISTED_REACTOR_ENABLED": True, "LOG_ENABLED": False}
    spider = f"import scrapy\nclass S(scrapy.Spider):\n name='s'\n start_urls=[{serve(endless).url('/')!r}]\n"
    (tmp_path / "spider.py").write_text(f"{spider} custom_settings={settings}")
    with subprocess.Popen([sys.executable, "-m", "scrapy", "runspider", tmp_path / "spider.py"]) as process:
        try:
            for _ in range(1200):
                time.sleep(0.05)
                assert process.poll() is None
                if path.with_suffix(".db-wal").exists() and query("SELECT count(*) FROM records")[0][0] > 600:
                    break
        finally:
            process.send_signal(signal.SIGKILL)
    assert query("PRAGMA integrity_check") == [("ok",)]
    ((records,),) = query("SELECT count(*) FROM records")
    assert query("SELECT count(*) FROM prices") == [(records,)]
    assert records > 600


def test_records_wait_while_another_program_holds_the_lock(crawl, serve, path, query, monkeypatch):
    monkeypatch.setattr("scrapy_gi.crawl.database.schema._BUSY_SECONDS", 0.01)
    monkeypatch.setattr("scrapy_gi.crawl.database.writer._BATCH_ROWS", 5)

    class Locking:
        def open_spider(self):
            self.other = sqlite3.connect(path)
            self.other.execute("BEGIN IMMEDIATE")

        def close_spider(self):
            self.other.close()

    done = crawl(
        serve(site(homes(1))).url("/"), {"GI_DATABASE": path, "ITEM_PIPELINES": {Locking: 1001}}, feeds=["csv"]
    )
    assert done.stats["gi/database/errors"] >= 1
    assert query("SELECT count(*) FROM records") == [(len(done.rows),)] == [(12,)]


def test_a_value_that_has_gone_is_emptied_and_a_field_not_asked_for_is_kept(path, query):
    merge(path, seen("1", {"old_price": "money", "detail": "text"}, 5, "x"), seen("1", {"old_price": "money"}, None))
    assert query("SELECT old_price, detail FROM records") == [(None, "x")]
    assert query("SELECT value FROM prices") == [(5,), (None,)]


@pytest.mark.parametrize(("value", "stored"), [("a\ud800", "a\ufffd"), (10**20, str(10**20)), (b"x", "b'x'")])
def test_values_that_sqlite_would_refuse_become_text(value, stored):
    assert sql_values([None, value]) == [None, stored]


def test_any_name_gets_its_own_column_of_its_own_type(path, query):
    names = ["site", "Area", "area", 'a"); DROP TABLE records; --', "select", "a\0b", "", "价格", "?"]
    merge(path, seen("1", dict.fromkeys(names, "text"), *["007"] * len(names)), seen("2", {"area": "number"}, 7))
    assert [row[7:] for row in query("SELECT * FROM records")] == [("007",) * 9 + (None,), (None,) * 9 + (7,)]
    assert [name for (name,) in query("SELECT name FROM fields")] == [*names, "area"]
    assert query("SELECT DISTINCT site FROM records") == [("a",)]


def test_fields_past_sqlites_column_limit_overflow_into_json(path, query):
    with closing(open_to_write(path)) as sql:
        sql.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 20)
        for last in (8, 9):
            archive.Archive(sql).merge(seen("1", dict.fromkeys("abcdefghijklmno", "number"), *range(1, 15), last))
    ((a, m, overflow),) = query("SELECT a, m, overflow FROM records")
    assert (a, m, json.loads(overflow)) == (1, 13, {"n": 14, "o": 9})


def test_the_key_ignores_case_and_punctuation_but_not_digits(path, query):
    addresses = [("a", "1/12 Mill Lane"), ("b", "1-12, MILL LANE."), ("c", "11/2 Mill Lane"), ("d", None), ("e", None)]
    merge(path, *(seen("1", {"address": "text"}, text, site=site) for site, text in addresses), key=["address"])
    assert query("SELECT site FROM side_by_side") == [("a",), ("b",)]
    assert merge(path, key=["adress"]) == ["adress"]


@pytest.mark.parametrize("cause", ["not a database", "another program", "newer"])
def test_a_file_that_cannot_be_used_is_refused_and_left_intact(path, query, cause):
    merge(path)
    if cause == "not a database":
        path.write_text("title,price\n" * 100)
    else:
        query(f"PRAGMA user_version = {FORMAT_VERSION + 1}" if cause == "newer" else "PRAGMA application_id = 0")
    before = path.read_bytes()
    with pytest.raises(GIError, match=cause):
        open_to_write(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("width", [1, 7, 600])
def test_any_number_of_rows_is_written_and_found_again(width):
    rng, expected, names = random.Random(width), {}, [f"c{number}" for number in range(width)]
    with closing(sqlite3.connect(":memory:")) as sql:
        sql.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
        sql.execute(f"CREATE TABLE t (site, record_id, {', '.join(names)}, PRIMARY KEY (site, record_id))")
        for count in (0, 1, 63, 64, 65, 3000 // width):
            ids = [str(rng.randrange(2000)) for _ in range(count)]
            cells = {name: [rng.random() for _ in ids] for name in names}
            bulk.upsert(sql, "t", {"site": "a", "record_id": ids, **cells})
            expected |= zip(ids, cells[names[-1]], strict=True)
        query = f"SELECT record_id, {names[-1]} FROM t WHERE site = ? AND record_id IN"
        assert dict(bulk.for_ids(sql, query, ["a"], [str(number) for number in range(2000)])) == expected
