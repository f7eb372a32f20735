"""A crawl in a process of its own: python -m tests.crawl.worker SETTINGS_AS_JSON [START_URL]."""

import json
import subprocess
import sys
import time
from pathlib import Path

import scrapy
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Worker:
    """Starts such a process, which writes its log and its items to `folder`."""

    def __init__(self, folder, settings, *start_urls):
        folder.mkdir()
        self._feed, self._log = folder / "items.jsonl", folder / "log"
        settings = {**settings, "FEEDS": {str(self._feed): {"format": "jsonl"}}, "LOG_FILE": str(self._log)}
        command = [sys.executable, "-m", __name__, json.dumps(settings), *start_urls]
        self.process = subprocess.Popen(command, cwd=Path(__file__).parents[2])

    @property
    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    def finish(self):
        """Wait for the process to end, and give its items."""
        self.process.wait(60)
        return [json.loads(line) for line in self._feed.read_bytes().splitlines()] if self._feed.exists() else []


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


if __name__ == "__main__":
    if sys.argv[2:]:
        base = scrapy.Spider
    else:
        from scrapy_redis.spiders import RedisSpider as base

        ExecutionEngine._SLOT_HEARTBEAT_INTERVAL = 0.05  # how often an idle worker looks at the queue
    settings, attributes = json.loads(sys.argv[1]), {"name": "listings", "start_urls": sys.argv[2:]}
    if pattern := settings.get("FOLLOWED_LINKS"):
        base, attributes["rules"] = CrawlSpider, [Rule(LinkExtractor(allow=pattern))]
    process = AsyncCrawlerProcess(settings)
    process.crawl(type("Listings", (base,), attributes))
    process.start()
