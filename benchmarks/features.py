"""What each feature costs through its interface, on a small and a large input: `python -m benchmarks.features [WORD]`.

Crawls take the example sites from loopback into JSON Lines, and commands read saved pages. Each runs in a process of
its own, and the figure is all of that process's CPU time. A WORD chooses the features whose names have it.
"""

import json
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from example_project.demo_sites import Agency, Portal, Register, generate_homes
from tests.server import Server

SIZES = (100, 10_000)
FIELDS = ["title", "price", "bedrooms", "url"]
PAGES = ("pages", "--base-url", "https://homes.example/")
COMMANDS = {
    "learn": ("learn", *PAGES, "-o", "again.json"),
    "check": ("check", "wrapper.json", *PAGES),
    "report": ("report", *PAGES, "-o", "report.html"),
    "export": ("export", *PAGES, "-o", "spider.py"),
}
CALLBACK = """
    async def parse(self, response):
        for item in await scrapy_gi.extract(response):
            yield item
        for request in response.follow_all(css=".pagination li:last-child:not(.disabled) a"):
            yield request
"""
ITEM_CLASS = """
class Home(scrapy.Item):
    title, price, bedrooms, url = (scrapy.Field() for _ in range(4))
Homes.custom_settings["GI_ITEM_CLASS"] = Home
"""


class Shell(Portal):
    """The portal's records, embedded in pages that a script would fill."""

    def list_page(self, number):
        data = super().list_page(number)
        link = f'<a rel="next" href="?page={number + 1}">Next</a>' if json.loads(data)["next"] else ""
        return f'<html><body><div id="app"></div>{link}<script id="state" type="application/json">{data}</script>'


def cpu_seconds(*arguments, folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "scrapy", *arguments], cwd=folder, check=True, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def crawl(homes, folder, site_class=Agency, feed="items.jsonl", code="", **settings):
    site = site_class(homes)
    server = Server(lambda visit: site.page(visit.path))
    settings |= {"ADDONS": {"scrapy_gi.Addon": 500}, "GI_STORE": "store", "LOG_LEVEL": "WARNING"}
    settings |= {"REMOTE_CONTROL_ENABLED": False, "TELNETCONSOLE_ENABLED": False}
    (folder / "homes.py").write_text(
        "import scrapy, scrapy_gi\n"
        "class Homes(scrapy.Spider):\n"
        f"    name, start_urls, custom_settings = 'homes', [{server.url(site.start)!r}], {settings!r}\n{code}"
    )
    try:
        return cpu_seconds("runspider", "homes.py", "-O", feed, folder=folder)
    finally:
        server.close()


def save(homes, folder, site_class=Agency, per_page=20, ending="html"):
    site = site_class(homes, per_page)
    (folder / "pages").mkdir()
    for number in range(1, -(-len(homes) // per_page) + 1):
        (folder / "pages" / f"{number}.{ending}").write_text(site.list_page(number), "utf-8")


def extract(homes, folder, *options, **layout):
    save(homes, folder, **layout)
    return cpu_seconds("gi", "extract", *PAGES, "-o", "items.csv", *options, folder=folder)


def command(homes, folder, *arguments, **layout):
    """A command on saved pages, for which a wrapper has been learned."""
    save(homes, folder, **layout)
    cpu_seconds("gi", "learn", *PAGES, "-o", "wrapper.json", folder=folder)
    return cpu_seconds("gi", *arguments, folder=folder)


FEATURES = {
    "crawl of cards": crawl,
    "crawl of a table": partial(crawl, site_class=Register),
    "crawl of a JSON API": partial(crawl, site_class=Portal),
    "crawl of embedded data": partial(crawl, site_class=Shell),
    "crawl to CSV": partial(crawl, feed="items.csv"),
    "crawl to XML": partial(crawl, feed="items.xml"),
    "extract in a callback": partial(crawl, code=CALLBACK),
    "JOBDIR": partial(crawl, JOBDIR="job"),
    "GI_ITEM_CLASS": partial(crawl, code=ITEM_CLASS),
    "GI_RULES": partial(crawl, GI_RULES="real-estate"),
    "GI_FIELDS": partial(crawl, GI_FIELDS=FIELDS),
    "GI_NAVIGATE": partial(crawl, GI_NAVIGATE=True),
    "GI_DATABASE": partial(crawl, GI_DATABASE="homes.db"),
    "GI_FOLLOW_DETAILS": partial(crawl, GI_FOLLOW_DETAILS=True),
    "gi extract": extract,
    "gi extract --fields": lambda homes, folder: extract(homes, folder, "--fields", ",".join(FIELDS)),
    "gi extract, one page": lambda homes, folder: extract(homes, folder, per_page=len(homes)),
    "gi extract, JSON": partial(extract, site_class=Portal, ending="json"),
}
for verb, words in COMMANDS.items():
    FEATURES[f"gi {verb}"] = lambda homes, folder, words=words: command(homes, folder, *words)
    FEATURES[f"gi {verb}, one page"] = lambda homes, folder, words=words: command(
        homes, folder, *words, per_page=len(homes)
    )


def main(word=""):
    homes = [home for home in generate_homes(2 * max(SIZES)) if home.price]
    for name, run in FEATURES.items():
        figures = []
        for size in SIZES if word in name else ():
            with tempfile.TemporaryDirectory() as folder:
                seconds = run(homes[:size], Path(folder))
                lines = sum(feed.read_bytes().count(b"\n") for feed in Path(folder).glob("items.*"))
            assert not 0 < lines < size, f"{name} lost records"
            figures.append(f"{size:8,} records in {seconds:5.1f} s")
        if figures:
            print(f"{name:24}", *figures, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
