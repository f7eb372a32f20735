"""The example project, run from the command line as `make demo` runs it."""

import csv
import json
import shutil
import socket
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from example_project.demo_sites import Agency, Front, Portal, Register, generate_homes

EXAMPLE = Path(__file__).parents[1] / "example_project"
QUIET = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]


@pytest.fixture
def run(tmp_path):
    """`run(*arguments)` crawls in a copy of the project, and gives the items and the log."""
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".scrapy", "*.db*"))

    def crawl(*arguments):
        command = [sys.executable, "-m", "scrapy", "crawl", "listings", "-O", "out.json", *QUIET, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads((tmp_path / "out.json").read_bytes()), done.stderr

    return crawl


def path_of(url):
    return url and urlsplit(url).path


def test_the_demo_exports_every_listing_once_with_its_true_values(run, tmp_path):
    items, log = run("-O", "out.csv")
    homes = Agency().homes
    assert sorted(path_of(item["url"]) for item in items) == sorted(map(Agency.path_of, homes))
    by_path = {path_of(item["url"]): item for item in items}
    for home in homes:
        item = by_path[Agency.path_of(home)]
        names = ["title", "address", "description", "price", "old_price", "bedrooms", "bathrooms", "area"]
        assert {name: item.get(name) for name in names} == {name: getattr(home, name) for name in names}
        assert (item.get("currency"), item.get("price_text")) == (("GBP", None) if home.price else (None, "POA"))
        assert item["date"] == home.listed.isoformat()
        assert item.get("features", []) == list(home.features)
        assert path_of(item.get("image")) == Agency.photo_of(home)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["url"], row["price"]) for row in csv.DictReader(file)]
    assert rows == [(item["url"], str(item.get("price", ""))) for item in items]
    assert "WARNING" not in log
    assert "ERROR" not in log


def test_both_sites_and_their_detail_pages_make_one_table(run, tmp_path):
    settings = ["GI_FOLLOW_DETAILS=1", "GI_DATABASE=homes.db", "GI_DATABASE_KEY=address"]
    run("-a", "site=both", *(f"--set={setting}" for setting in settings))
    with closing(sqlite3.connect(tmp_path / "homes.db")) as database:
        found = database.execute("SELECT site, address, price, bedrooms, latitude, longitude FROM records").fetchall()
        shared = {address for (address,) in database.execute("SELECT address FROM side_by_side")}
    sites = Agency(), Register()
    expected = [(s.host, h.address, h.price, h.bedrooms, h.latitude, h.longitude) for s in sites for h in s.homes]
    assert sorted(found) == sorted(expected)
    assert shared == set.intersection(*({home.address for home in site.homes} for site in sites))


def test_the_json_site_gives_every_record(run):
    items, log = run("-a", "site=portal")
    found = [(item["title"], item["price"], item["date"], item["address"], item["bedrooms"]) for item in items]
    assert sorted(found) == sorted(
        (h.title, h.price, h.listed.isoformat(), h.address, h.bedrooms) for h in Portal().homes
    )
    assert "WARNING" not in log


def test_the_home_page_gives_every_listing_once_with_a_category_that_shows_it(run):
    items, log = run("-a", "site=front")
    site = Front()
    assert sorted((path_of(item["url"]), item.get("price")) for item in items) == sorted(
        (site.path_of(home), home.price) for home in site.homes
    )
    shown = {(each.heading, site.path_of(home)) for each in site.categories.values() for home in each.homes}
    assert {(item["category"], path_of(item["url"])) for item in items} <= shown
    assert "WARNING" not in log


def test_the_second_day_gives_only_its_changes(run, tmp_path):
    settings = "-s", "GI_DATABASE=days.db", "-s", "GI_CHANGES=1"
    # Both days need one port, and other tests may have the usual one.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        source = tmp_path / "demo_sites/agency.py"
        source.write_text(source.read_text().replace(str(Agency.port), str(probe.getsockname()[1])))
    run(*settings)
    items, _ = run(*settings, "-a", "day=2")
    assert Counter(item["change_type"] for item in items) == {"new": 3, "changed": 4, "gone": 2}
    for item in (item for item in items if item["change_type"] == "changed"):
        assert item["previous_values"]["price"] == item["old_price"] == item["price"] + 10_000


def test_another_site_is_crawled_politely(run, serve):
    site = Agency(generate_homes(60))
    robots = "User-agent: *\nDisallow: /for-sale?page=2"
    server = serve(lambda visit: robots if visit.path == "/robots.txt" else site.page(visit.path))
    items, log = run("-a", f"url={server.url(site.start)}")
    assert server.paths == ["/robots.txt", site.start]
    assert len(items) == site.per_page
    assert "'DOWNLOAD_DELAY': 1" in log
    assert "'AUTOTHROTTLE_ENABLED': True" in log
