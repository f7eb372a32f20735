"""The built wheel, as a user gets it."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from example_project.demo_sites import Agency, generate_homes

ROOT = Path(__file__).parents[1]
SPIDER = """
import scrapy
import scrapy_gi

assert scrapy_gi.__file__.startswith({installed!r})

class Flats(scrapy.Spider):
    name = "flats"
    start_urls = [{url!r}]
"""


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that a wheel, built from a copy of the source, was installed into."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT / "scrapy_gi", source / "scrapy_gi")
    for pattern in ("setup.cfg", "pyproject.toml", "LICENSE", "*.md"):
        for path in ROOT.glob(pattern):
            shutil.copy(path, source)
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    python("-m", "pip", "install", *offline, "--target", target, source)
    return target


def test_the_wheel_holds_every_file_of_the_package(installed):
    assert files_in(installed / "scrapy_gi") == files_in(ROOT / "scrapy_gi")


def test_one_line_makes_a_new_project_work(installed, serve, tmp_path):
    site = Agency(generate_homes(50))
    server = serve(lambda visit: site.page(visit.path))
    python("-m", "scrapy", "startproject", "shop", tmp_path)
    with (tmp_path / "shop/settings.py").open("a") as settings:
        settings.write('ADDONS = {"scrapy_gi.Addon": 500}\n')
    (tmp_path / "shop/spiders/flats.py").write_text(SPIDER.format(installed=str(installed), url=server.url(site.start)))
    quick = [f"--set={name}=0" for name in ("DOWNLOAD_DELAY", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED")]
    environment = os.environ | {"PYTHONPATH": str(installed)}
    python("-m", "scrapy", "crawl", "flats", "-O", "flats.json", *quick, cwd=tmp_path, env=environment)
    items = json.loads((tmp_path / "flats.json").read_bytes())
    assert [item.get("price") for item in items] == [home.price for home in site.homes]


def test_no_module_or_class_name_occurs_twice():
    files = list((ROOT / "scrapy_gi").rglob("*.py"))
    names = Counter(file.name for file in files if file.name != "__init__.py")
    names.update(name for file in files for name in re.findall(r"(?m)^class (\w+)", file.read_text("utf-8")))
    assert [name for name, count in names.items() if count > 1] == []
