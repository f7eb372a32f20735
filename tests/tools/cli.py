"""Running `scrapy gi`, and pages to run it on."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from scrapy.cmdline import execute
from scrapy.http import HtmlResponse
from scrapy.settings import Settings

SCRAPY = [sys.executable, "-m", "scrapy"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "SCRAPY_SETTINGS_MODULE"}
ENVIRONMENT["PYTHONPATH"] = str(Path(__file__).parents[2])
NOUNS = ["kettle", "lamp", "teapot", "mirror", "blanket", "basket", "clock", "vase", "stool", "rug", "jug"]
ADJECTIVES = ["Copper", "Linen", "Walnut", "Glazed", "Woven", "Antique", "Striped"]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def items(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


def gi(*arguments, cwd=None):
    """In a process of its own, as a command that crawls must be."""
    command = [*SCRAPY, "gi", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, cwd=cwd, env=ENVIRONMENT, timeout=90, check=False)
    return Run(done.returncode, done.stdout.decode(), done.stderr.decode())


def offline(*arguments):
    """In this process, which is quicker."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            execute(["scrapy", "gi", *map(str, arguments)], Settings())
        except SystemExit as stop:
            return Run(stop.code, out.buffer.getvalue().decode(), err.getvalue())


def title(number):
    return f"{ADJECTIVES[number % 7]} {NOUNS[number % 11]} no. {number}"


def card(number, extra=""):
    tags = "".join(f"<li>{tag}</li>" for tag in ["new, boxed", "handmade", "手工"][: 1 + number % 3])
    return (
        f'<div class="product"><h2><a href="/item/{number}">{title(number)}{extra}</a></h2>'
        f'<img src="img/{number}.jpg"><span class="price">£{1000 + number * 37:,}.50</span>'
        f'<p class="description">A fine {NOUNS[number % 11]}, made in {1950 + number} '
        f"by {ADJECTIVES[number % 5]} & Co.</p>"
        f'<ul class="tags">{tags}</ul></div>'
    )


def page(content, head='<meta charset="utf-8">'):
    menu = "".join(f'<li><a href="/{noun}s">All our {noun}s</a></li>' for noun in NOUNS)
    return (
        f'<!DOCTYPE html><html lang="en-GB"><head>{head}<title>Shop</title></head><body><ul class="menu">{menu}</ul>'
        f'<main id="results">{content}</main></body></html>'
    )


def shop(number, last=3, extra=""):
    """The list's page with this number, which has eight products."""
    pager = f'<a rel="next" href="/shop?page={number + 1}">Next</a>' if number < last else ""
    return page("".join(card(each, extra) for each in range(8 * number - 8, 8 * number)) + pager)


def saved(folder, *pages):
    folder.mkdir(exist_ok=True)
    for number, html in enumerate(pages, 1):
        (folder / f"page{number}.html").write_text(html, "utf-8")
    return folder


def responses(*pages):
    return [
        HtmlResponse(f"https://shop.example/shop?page={number}", body=html, encoding="utf-8")
        for number, html in enumerate(pages, 1)
    ]
