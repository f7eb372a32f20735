"""What a day's comparison costs: `python -m benchmarks.changes [RECORDS]`.

A generated list is crawled from loopback into JSON Lines, each time in a process of its own. On the second day, one
record in a hundred has another price, one in a thousand is gone, and as many are new. Times are the CPU time of that
process, with its threads.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import scrapy
from scrapy.crawler import AsyncCrawlerProcess

from benchmarks.crawl import peak_megabytes
from example_project.demo_sites import generate_homes
from tests.server import Server

PER_PAGE = 50
HOMES = generate_homes(997)


def card(number, day):
    home = HOMES[number % len(HOMES)]
    number += 10**8 if day == 2 and number % 1000 == 7 else 0
    price = 90_000 + number * 7919 % 700_000 - (5000 if day == 2 and number % 100 == 3 else 0)
    return (
        f'<article class="home"><img src="/photos/{number}.jpg"><h2><a href="/homes/{number}">{home.title}</a></h2>'
        f'<address>{number} {home.address}</address><p class="price">£{price:,}</p>'
        f'<p class="beds">{home.bedrooms} bedrooms</p><p class="added">{home.listed:%d %B %Y}</p>'
        f'<p class="summary">{home.description}</p></article>'
    )


def list_page(number, records, day):
    end = min(records, number * PER_PAGE)
    cards = "".join(card(each, day) for each in range((number - 1) * PER_PAGE, end))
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


def main(records=20_000):
    server, plain = Server({}), None
    with tempfile.TemporaryDirectory() as folder:
        changes = {"GI_DATABASE": f"{folder}/homes.db", "GI_CHANGES": True}
        runs = [
            ("no database", 1, {}),
            ("GI_DATABASE alone, first day", 1, {"GI_DATABASE": f"{folder}/alone.db"}),
            ("GI_CHANGES, first day", 1, changes),
            ("GI_CHANGES, second day", 2, changes),
            ("GI_DATABASE alone, second day", 2, {"GI_DATABASE": f"{folder}/alone.db"}),
        ]
        for name, day, settings in runs:
            server.pages = lambda visit, day=day: list_page(int(visit.query.get("page", 1)), int(records), day)
            server.visits.clear()
            command = [sys.executable, "-m", "benchmarks.changes", server.url(), folder, json.dumps(settings)]
            seconds, megabytes, items = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
            plain = plain or seconds
            print(f"{name:32}{seconds:7.1f} s{seconds / plain:6.2f}x{megabytes:6.0f} MB{items:11,} items", flush=True)
        print(f"The database has {Path(folder, 'homes.db').stat().st_size / 1e6:,.0f} MB.")
    server.close()


if __name__ == "__main__":
    (crawl if len(sys.argv) > 2 else main)(*sys.argv[1:])
