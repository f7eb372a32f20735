"""Feeds and items, as real crawls leave them."""

import csv
import dataclasses
import gzip
import io
import json
import subprocess
import sys
from decimal import Decimal
from xml.etree import ElementTree

import pytest
import scrapy
from itemadapter import ItemAdapter
from PIL import Image
from scrapy.exporters import CsvItemExporter

from tests.crawl.test_item_class import CLASSES
from tests.server import Reply
from tests.wrapper.estate import DESIGNS, cards, homes, site

FORMULA = "=HYPERLINK(1)"
PAGES = site([homes(1)[0] | {"title": FORMULA}, *homes(1)[1:]], homes(2))


def prices(*pages):
    return [int(home["price"][1:].replace(",", "")) for page in pages for home in homes(page)]


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.fixture
def two_sites(serve):
    jobs = site((homes(3), lambda homes: cards(homes, ("tenure", "date"))))
    server = serve(lambda visit: (PAGES if visit.host.startswith("127.0.0.1") else jobs).get(visit.path), hosts=2)
    return [server.url("/", host=host) for host in (1, 0)]


def test_all_four_feeds_hold_the_same_records(crawl, two_sites):
    done = crawl(two_sites, feeds=("json", "jsonl", "csv", "xml"))
    assert len(done.items) == 36
    assert json.loads(done.feed("json").read_bytes()) == done.items
    assert sorted(item["price"] for item in done.items if "price" in item) == sorted(prices(1, 2))
    texts = [{name: str(value) for name, value in item.items()} for item in done.items]
    assert [{part.tag: part.text for part in item} for item in ElementTree.parse(done.feed("xml")).getroot()] == texts
    next(item for item in texts if item["title"] == FORMULA)["title"] = f"'{FORMULA}"
    assert [{name: cell for name, cell in row.items() if cell} for row in done.rows] == texts
    assert set(done.rows[0]) == {name for item in done.items for name in item}


def test_batched_and_compressed_feeds(crawl, two_sites, tmp_path):
    feeds = {
        f"{tmp_path}/part-%(batch_id)d.csv": {"format": "csv", "batch_item_count": 10},
        f"{tmp_path}/all.csv.gz": {"format": "csv", "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]},
    }
    crawl(two_sites, {"FEEDS": feeds})
    parts = [row for path in sorted(tmp_path.glob("part-*")) for row in read_csv(path.read_text("utf-8"))]
    whole = read_csv(gzip.decompress((tmp_path / "all.csv.gz").read_bytes()).decode())
    assert len(whole) == 36
    assert [dict.fromkeys(whole[0], "") | row for row in parts] == whole


def test_csv_on_standard_output(two_sites, crawl_settings, tmp_path):
    spider = f"import scrapy\nclass S(scrapy.Spider):\n name='s'\n start_urls={two_sites}\n"
    (tmp_path / "spider.py").write_text(
        f"{spider} custom_settings={crawl_settings | {'TWISTED_REACTOR_ENABLED': True}}"
    )
    command = [sys.executable, "-m", "scrapy", "runspider", tmp_path / "spider.py", "-o", "-:csv"]
    rows = read_csv(subprocess.run(command, capture_output=True, check=True, timeout=60).stdout.decode())
    assert (len(rows), sum(bool(row["price"]) for row in rows)) == (36, 24)


class Shouting(CsvItemExporter):
    def serialize_field(self, field, name, value):
        return str(value).upper()


def test_the_projects_own_exporter_wins(crawl, serve):
    done = crawl(serve(site(homes(2))).url("/"), {"FEED_EXPORTERS": {"csv": Shouting}})
    assert done.rows[0]["title"] == homes(2)[0]["title"].upper()


def test_a_hand_written_spiders_feeds_do_not_change(crawl, serve):
    class Own(scrapy.Spider):
        name = "own"

        def parse(self, response):
            yield {"sum": "=1+1", "price": Decimal("1.50"), "page_url": response.url, "none": None}
            yield {"late": ["a", "b"]}

    formats, urls = ("json", "jsonl", "csv", "xml"), [serve(PAGES).url("/")]
    with_it, without = (crawl(Own, each, feeds=formats, start_urls=urls) for each in ({}, {"ADDONS": {}}))
    assert len(with_it.items) == 2
    assert [with_it.feed(name).read_bytes() for name in formats] == [without.feed(n).read_bytes() for n in formats]


class Enrich:
    def process_item(self, item):
        if item["price"] > 500_000:
            ItemAdapter(item)["tax"] = item["price"] / 8
        return item


class ToDict:
    def process_item(self, item):
        return ItemAdapter(item).asdict()


@pytest.mark.parametrize("pipelines", [{Enrich: 1}, {Enrich: 1, ToDict: 2}])
def test_a_pipeline_adds_a_field_to_some_records(crawl, serve, pipelines):
    done = crawl(serve(PAGES).url("/"), {"ITEM_PIPELINES": pipelines})
    expected = [item["price"] / 8 if item["price"] > 500_000 else None for item in done.items]
    assert len(set(expected)) > 2
    assert [item.get("tax") for item in done.items] == expected
    assert [float(row["tax"]) if row["tax"] else None for row in done.rows] == expected


def test_the_images_pipeline_needs_no_configuration(crawl, serve, tmp_path):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "JPEG")
    server = serve(lambda visit: PAGES.get(visit.path) or Reply(picture.getvalue()))
    settings = {"ITEM_PIPELINES": {"scrapy.pipelines.images.ImagesPipeline": 1}, "IMAGES_STORE": str(tmp_path)}
    done = crawl(server.url("/"), settings)
    assert len(done.items) == 24
    for item in done.items:
        (image,) = item["images"]
        assert image["url"] == item["image"]
        assert (tmp_path / image["path"]).is_file()


@pytest.mark.parametrize("cls", CLASSES)
def test_a_crawl_yields_the_users_class(crawl, serve, cls):
    class OnlyThatClass:
        def process_item(self, item):
            assert type(item) is cls
            return item

    done = crawl(serve(PAGES).url("/"), {"GI_ITEM_CLASS": cls, "ITEM_PIPELINES": {OnlyThatClass: 1}})
    assert sorted(item["asking"] for item in done.items) == sorted(prices(1, 2))
    assert set(done.rows[0]) == {"name", "link", "asking", "beds"}
    assert f"'{FORMULA}" in [row["name"] for row in done.rows]


def test_annotations_change_how_a_slot_is_read(crawl, serve):
    cls = dataclasses.make_dataclass("Home", [("title", str), ("price", str), ("area", str)])
    done = crawl(serve(site(homes(2))).url("/"), {"GI_ITEM_CLASS": cls})
    assert done.items == [{name: home[name] for name in ("title", "price", "area")} for home in homes(2)]


def test_edits_to_the_wrapper_file_outlast_a_redesign(crawl, serve, tmp_path):
    server = serve(site(homes(1), homes(2)))
    crawl(server.url("/"))
    (path,) = tmp_path.glob("store/*/*/*.json")
    data = json.loads(path.read_bytes())
    fields = {field["name"]: field for field in data["fields"]}
    fields["price"]["name"], fields["area"]["type"] = "asking", "text"
    data["fields"].remove(fields["agent"])
    path.write_text(json.dumps(data))
    server.pages = site(homes(3), homes(4))
    before = crawl(server.url("/")).items
    server.pages = site((homes(3), DESIGNS["table"]), (homes(4), DESIGNS["table"]))
    after = crawl(server.url("/")).items
    assert sorted(item["asking"] for item in before) == sorted(prices(3, 4))
    assert all("agent" not in item and item["area"].endswith("m²") for item in before)
    assert sorted(after, key=lambda item: item["url"]) == sorted(before, key=lambda item: item["url"])
