"""What a day's comparison costs: `python -m benchmarks.changes [RECORDS] [ordered]`.

A generated list is crawled from loopback into JSON Lines. On the second day, one record in a hundred has another price,
one in a thousand is gone, and as many are new. Ids come in no order, unless `ordered` is given. A day's three crawls
run side by side, so that they share the machine's load. Times are each process's CPU time, with its threads.
"""

import json
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import scrapy
from scrapy.crawler import AsyncCrawlerProcess

from benchmarks.crawl import peak_megabytes
from example_project.demo_sites import generate_homes
from tests.server import Server

PER_PAGE = 50
HOMES = generate_homes(997)


def card(number, day, is_ordered):
    home = HOMES[number % len(HOMES)]
    number += 10**8 if day == 2 and number % 1000 == 7 else 0
    code = number if is_ordered else number * 2_654_435_761 % 2**32
    price = 90_000 + number * 7919 % 700_000 - (5000 if day == 2 and number % 100 == 3 else 0)
    return (
        f'<article class="home"><img src="/photos/{number}.jpg"><h2><a href="/homes/{code}">{home.title}</a></h2>'
        f'<address>{number} {home.address}</address><p class="price">£{price:,}</p>'
        f'<p class="beds">{home.bedrooms} bedrooms</p><p class="added">{home.listed:%d %B %Y}</p>'
        f'<p class="summary">{home.description}</p></article>'
    )


def list_page(visit, records, day, is_ordered):
    number = int(visit.query.get("page", 1))
    end = min(records, number * PER_PAGE)
    cards = "".join(card(each, day, is_ordered) for each in range((number - 1) * PER_PAGE, end))
    pager = f'<a rel="next" href="/?page={number + 1}">Next</a>' if end < records else ""
    return f'<!doctype html><html lang="en-GB"><title>Homes</title><main>{cards}</main>{pager}</html>'


def crawl(url, folder, settings):
    process = AsyncCrawlerProcess(
        {
            "ADDONS": {"scrapy_gi.Addon": 500},
            "FEEDS": {f"{folder}/items.jsonl": {"format": "jsonl"}},
            "FEED_MODE": "overwrite",
            "GI_STORE": f"{folder}/store",
            "LOG_LEVEL": "WARNING",
            "REMOTE_CONTROL_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
            **json.loads(settings),
        }
    )
    crawler = process.create_crawler(type("Homes", (scrapy.Spider,), {"name": "homes", "start_urls": [url]}))
    process.crawl(crawler)
    process.start()
    seconds = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
    print(json.dumps([seconds, peak_megabytes(), crawler.stats.get_value("item_scraped_count")]))


def main(records=20_000, order=""):
    server = Server({})
    with tempfile.TemporaryDirectory() as top:
        for day in (1, 2):
            server.pages = partial(list_page, records=int(records), day=day, is_ordered=order == "ordered")
            processes, plain = {}, None
            for name, settings in {"no database": {}, "GI_DATABASE": {}, "GI_CHANGES": {"GI_CHANGES": True}}.items():
                database = {"GI_DATABASE": f"{top}/{name}.db"} if name.startswith("GI") else {}
                arguments = [server.url(), f"{top}/{name}", json.dumps(database | settings)]
                command = [sys.executable, "-m", "benchmarks.changes", *arguments]
                processes[name] = subprocess.Popen(command, stdout=subprocess.PIPE)
            for name, process in processes.items():
                seconds, megabytes, items = json.loads(process.communicate()[0])
                plain = plain or seconds
                figures = f"{seconds:7.1f} s{seconds / plain:6.2f}x{megabytes:6.0f} MB{items:11,} items"
                print(f"day {day}, {name:12}{figures}", flush=True)
        print(f"The database of GI_CHANGES has {Path(top, 'GI_CHANGES.db').stat().st_size / 1e6:,.0f} MB.")
    server.close()


if __name__ == "__main__":
    (crawl if len(sys.argv) > 3 else main)(*sys.argv[1:])
