"""Real parts for the tests: a web server, crawls and Redis.

Crawls run under pytest-twisted's reactor, or with no reactor at all under `pytest -p no:twisted -o addopts=`.
"""

import asyncio
import csv
import inspect
import itertools
import json
import logging
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
import scrapy
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.utils.defer import deferred_from_coro

from tests.server import Server

CRAWL_TIMEOUT = 90


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Call plain tests beside the reactor, where they can wait for it. pytest-twisted would call them inside it."""
    if inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames})
    return True


def program(name):
    return shutil.which(name) or pytest.fail(f"The tests need {name} on the PATH. On Debian: apt-get install {name}")


@pytest.fixture
def serve():
    """`serve(pages, hosts=1)` starts a Server that lasts as long as the test."""
    with ExitStack() as stack:

        def start(pages, hosts=1):
            server = Server(pages, hosts)
            stack.callback(server.close)
            return server

        yield start


@dataclass
class Crawl:
    """What a finished crawl left behind. Items are read from its feed files."""

    crawler: Crawler
    folder: Path
    log: list[logging.LogRecord]

    def feed(self, extension):
        return self.folder / f"items.{extension}"

    @property
    def items(self):
        return [json.loads(line) for line in self.feed("jsonl").read_bytes().splitlines()]

    @property
    def rows(self):
        with self.feed("csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    @property
    def stats(self):
        return self.crawler.stats.get_stats()

    def messages(self, level="WARNING"):
        """The log's lines of one level, less Scrapy's notice that running without a reactor is experimental."""
        lines = [record.getMessage() for record in self.log if record.levelname == level]
        return [line for line in lines if "is experimental" not in line]


@pytest.fixture
def crawl_settings(request, tmp_path):
    """Settings for a quiet crawl with the add-on. They are JSON data, so a subprocess can take them too."""
    return {
        "ADDONS": {"scrapy_gi.Addon": 500},
        "GI_STORE": str(tmp_path / "store"),
        "FEED_EXPORT_ENCODING": "utf-8",
        "FEED_MODE": "overwrite",
        "LOG_LEVEL": "INFO",
        "REMOTE_CONTROL_ENABLED": False,
        "RETRY_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "TWISTED_REACTOR_ENABLED": request.config.pluginmanager.hasplugin("twisted"),
    }


@pytest.fixture
def wait(crawl_settings):
    """`wait(coroutine)` runs it on the tests' event loop and gives its result."""
    if not crawl_settings["TWISTED_REACTOR_ENABLED"]:
        return asyncio.run
    from pytest_twisted import blockon

    return lambda coroutine: blockon(deferred_from_coro(coroutine))


@pytest.fixture
def crawl(crawl_settings, wait, tmp_path, caplog):
    """`crawl(spider, settings, feeds=..., **spider_arguments)` runs a whole crawl and gives a Crawl.

    `spider` is a class, or the start URL or URLs of a spider that has nothing else. One test's crawls share a store.
    """
    numbers = itertools.count(1)
    caplog.set_level(logging.INFO)

    async def run(spider, settings, arguments):
        runner = AsyncCrawlerRunner(settings)
        crawler = runner.create_crawler(spider)
        await asyncio.wait_for(runner.crawl(crawler, **arguments), CRAWL_TIMEOUT)
        return crawler

    def start(spider, settings=None, *, feeds=("jsonl", "csv"), **arguments):
        if not isinstance(spider, type):
            urls = [spider] if isinstance(spider, str) else list(spider)
            spider = type("Listings", (scrapy.Spider,), {"name": "listings", "start_urls": urls})
        folder = tmp_path / f"crawl{next(numbers)}"
        files = {str(folder / f"items.{extension}"): {"format": extension} for extension in feeds}
        logged = len(caplog.records)
        crawler = wait(run(spider, {**crawl_settings, "FEEDS": files, **(settings or {})}, arguments))
        return Crawl(crawler, folder, caplog.records[logged:])

    return start


class Redis:
    """A redis-server on loopback that keeps nothing on disk. It can be stopped and started again."""

    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.01)
        pytest.fail(f"redis-server exited with status {self.process.returncode}")

    def stop(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def redis_server(tmp_path):
    server = Redis(tmp_path)
    yield server
    server.stop()
