"""A whole crawl beside a hand-written parsel spider: `python -m benchmarks.crawl [PAGES]`.

Both crawl the example agency's list pages (100 kB and 20 homes each) from loopback into JSON Lines, each in a process
of its own. Learning is included. Times are that process's CPU time from the spider's opening to its closing.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from datetime import datetime

import scrapy
from scrapy.crawler import AsyncCrawlerProcess

from example_project.demo_sites import Agency, Server, generate_homes


class Learned(scrapy.Spider):
    name = "learned"


class HandWritten(scrapy.Spider):
    name = "hand-written"

    def parse(self, response):
        yield from response.follow_all(css=".pagination li:last-child:not(.disabled) a")
        for card in response.css("article.card"):
            image = card.css("img::attr(data-src)").get()
            yield {
                "title": card.css("h2 a::text").get(),
                "url": response.urljoin(card.css("h2 a::attr(href)").get()),
                "image": image and response.urljoin(image),
                "price": number(card, ".price"),
                "currency": "GBP",
                "old_price": number(card, ".price-was"),
                "date": datetime.strptime(card.css(".added::text").get(), "Added on %d %B %Y").date(),
                "description": card.css(".card__summary::text").get().strip(),
                "address": card.css("address::text").get(),
                "bedrooms": number(card, ".beds"),
                "bathrooms": number(card, ".baths"),
                "area": number(card, ".area"),
                "area_unit": "m²",
                "tags": card.css(".tags li::text").getall(),
                "badge": card.css(".badge::text").get(),
                "record_id": card.attrib["data-id"],
                "page_url": response.url,
            }


def number(card, selector):
    digits = card.css(f"{selector}::text").re_first(r"[0-9][0-9,]*")
    return digits and int(digits.replace(",", ""))


class Watch:
    """An extension that prints a crawl's figures."""

    @classmethod
    def from_crawler(cls, crawler):
        watch = cls()
        watch.stats, watch.figures = crawler.stats, {"longest stall, ms": 0}
        crawler.signals.connect(watch.opened, scrapy.signals.spider_opened)
        crawler.signals.connect(watch.closed, scrapy.signals.spider_closed)
        return watch

    def opened(self):
        self.figures["start-up, s"] = time.process_time()
        self.task = asyncio.ensure_future(self.tick())

    async def tick(self):
        while True:
            before = time.process_time()  # not the clock, which would count other programs' turns
            await asyncio.sleep(0.01)
            stall = 1000 * (time.process_time() - before)
            self.figures["longest stall, ms"] = max(self.figures["longest stall, ms"], stall)
            if self.stats.get_value("response_received_count", 0) <= 1000:
                self.figures["peak MB by page 1,000"] = peak_megabytes()

    def closed(self):
        self.task.cancel()
        self.figures["peak MB"] = peak_megabytes()
        self.figures["crawl, s"] = time.process_time() - self.figures["start-up, s"]
        print(json.dumps({**self.figures, "items": self.stats.get_value("item_scraped_count")}))


def peak_megabytes():
    # Not ru_maxrss, which a child process inherits from its parent.
    with open("/proc/self/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def run(name, *urls):
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "ADDONS": {"scrapy_gi.Addon": 500} if name == Learned.name else {},
            "EXTENSIONS": {Watch: 0},
            "FEEDS": {f"{folder}/items.jsonl": {"format": "jsonl"}},
            "FEED_MODE": "overwrite",
            "GI_STORE": folder,
            "LOG_LEVEL": "WARNING",
            "REMOTE_CONTROL_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
        }
        process = AsyncCrawlerProcess(settings)
        process.crawl(Learned if name == Learned.name else HandWritten, start_urls=urls)
        process.start()


def main(pages=1000):
    server = Server(Agency(generate_homes(20 * int(pages)), area_links=1500))
    figures = []
    for spider in (HandWritten, Learned):
        command = [sys.executable, "-m", "benchmarks.crawl", spider.name, server.url]
        figures.append(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))
    server.close()
    theirs, ours = figures
    print(f"{'':24}{'parsel':>12}{'scrapy-gi':>12}")
    for name in ours:
        print(f"{name:24}{theirs[name]:12.2f}{ours[name]:12.2f}")
    print(f"{theirs['crawl, s'] / ours['crawl, s']:.2f} times as fast")


if __name__ == "__main__":
    (run if len(sys.argv) > 2 else main)(*sys.argv[1:])
