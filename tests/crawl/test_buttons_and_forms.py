"""Lists that go on by a button, by scrolling or by a form, and lists in a browser."""

import json
import subprocess
import sys
from urllib.parse import parse_qsl

import pytest

from tests.conftest import program
from tests.crawl import shop

LAST = 4
ALL = shop.titles(*range(1, LAST + 1))


def cards(page):
    return "".join(map(shop.card, shop.numbers(page))) if page <= LAST else " "


@pytest.mark.parametrize("has_own_button", [True, False])
def test_load_more_fetches_runs_of_records(serve, crawl, has_own_button):
    def button(page):
        return f'<button data-url="/more?page={page + 1}">Load more</button>' * (page < LAST)

    def pages(visit):
        page = int(visit.query.get("page", 1))
        return shop.listing(1, after=button(1)) if page == 1 else cards(page) + button(page) * has_own_button

    done = crawl(serve(pages).url("/products"))
    assert (shop.found(done), done.messages()) == (ALL, [])


def test_infinite_scroll_is_followed_to_the_total_in_its_state(serve, crawl):
    def pages(visit):
        page = int(visit.query.get("page", 1))
        state = json.dumps({"search": {"totalCount": LAST * shop.PER_PAGE, "pageSize": shop.PER_PAGE}})
        return shop.listing(page, after=f"<script>window.STATE = {state}</script>") if page <= LAST else None

    done = crawl(serve(pages).url("/products"))
    assert (shop.found(done), done.messages()) == (ALL, [])


def test_asp_net_postbacks_carry_each_pages_state(serve, crawl):
    def pages(visit):
        form = dict(parse_qsl(visit.body.decode()))
        page = int(form.get("__EVENTARGUMENT", "Page$1")[5:])
        if form and (form["__VIEWSTATE"], form["__EVENTTARGET"]) != (f"s/{page - 1}", "ctl00$grid"):
            return None
        link = """<a href="javascript:__doPostBack('ctl00$grid','Page${0}')">{0}</a>"""
        pager = " ".join(f"<span>{n}</span>" if n == page else link.format(n) for n in range(1, LAST + 1))
        state = f'<input type="hidden" name="__VIEWSTATE" value="s/{page}"><input type="submit" name="buy" value="Buy">'
        return shop.frame(f'<form method="post" action="./list.aspx">{state}{shop.grid([cards(page)])}{pager}</form>')

    server = serve(pages)
    done = crawl(server.url("/list.aspx"))
    assert (shop.found(done), done.messages()) == (ALL, [])
    assert [b"buy" in visit.body for visit in server.visits] == [False] * LAST


def test_a_next_button_of_another_form_is_never_pressed(serve, crawl):
    form = (
        '<form method="post" action="/checkout"><input type="hidden" name="page" value="1"><button>Next</button></form>'
    )
    server = serve({"/basket": shop.listing(1, after=form)})
    assert shop.found(crawl(server.url("/basket"))) == shop.titles(1)
    assert {(visit.method, visit.path.partition("?")[0]) for visit in server.visits} == {("GET", "/basket")}


SPIDER = """
import scrapy
from scrapy_playwright.page import PageMethod

class Rendered(scrapy.Spider):
    name = "rendered"

    async def start(self):
        wait = PageMethod("wait_for_selector", ".card", timeout=20_000)
        yield scrapy.Request(self.url, meta={"playwright": True, "playwright_page_methods": [wait]})
"""


def test_scrapy_playwright_renders_lists_next_pages_and_detail_pages(serve, crawl_settings, tmp_path):
    def scripted(html, delay=0):
        write = f"document.documentElement.innerHTML = {json.dumps(html)}"
        return f"<html><body><script>{f'setTimeout(() => {write}, {delay})' if delay else write}</script></body></html>"

    few = {page: shop.numbers(page, 4) for page in (1, 2)}
    pages = {f"/product/{n}": scripted(shop.detail(n)) for numbers in few.values() for n in numbers}
    for page, numbers in few.items():
        pages[shop.path(page)] = scripted(shop.listing(page, page == 1 and shop.path(2), map(shop.card, numbers)), 100)
    settings = {
        **crawl_settings,
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": program("chromium")},
        "GI_FOLLOW_DETAILS": True,
        "TWISTED_REACTOR_ENABLED": True,
    }
    (tmp_path / "spider.py").write_text(SPIDER)
    options = [f"-s{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in settings.items()]
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-O", "items.json", *options]
    command.append(f"-aurl={serve(pages).url('/products')}")
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=True)
    expected = [shop.product(number) for numbers in few.values() for number in numbers]
    items = json.loads((tmp_path / "items.json").read_text())
    assert {(i["title"], i.get("weight")) for i in items} == {(p["title"], p["weight"]) for p in expected}, done.stderr
