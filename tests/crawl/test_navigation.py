"""GI_NAVIGATE, in real crawls of a generated shop."""

from collections import Counter
from random import Random

import pytest
import redis
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider

from example_project.demo_sites import Front
from scrapy_gi import induce
from scrapy_gi.crawl.discovery.site_links import Bounds, is_action, key_of
from scrapy_gi.crawl.discovery.url_patterns import UrlPatterns, written
from tests.crawl.outfitter import FORBIDDEN, THINGS, WORDS, Outfitter, prose
from tests.crawl.worker import until
from tests.server import Reply


def prices(items):
    assert Counter(item["title"] for item in items).most_common(1)[0][1] == 1
    return {item["title"]: item["price"] for item in items}


@pytest.mark.parametrize("flat", [False, True])
def test_a_home_page_gives_every_item_once_and_the_next_crawl_goes_straight_to_the_lists(serve, crawl, flat):
    shop = Outfitter(flat=flat)
    server = serve(shop)
    first = crawl(server.url())
    assert prices(first.items) == shop.products
    for item in first.items:
        assert (
            item["title"] in shop.categories[item["category"]]
            if "category" in item
            else item["title"] not in shop.listed
        )
    assert {name for item in first.items for name in item} == set(first.items[0])
    assert not [path for path in server.paths if any(part in path for part in FORBIDDEN)]
    assert len(server.paths) == len(set(server.paths)) < 100
    assert not first.messages()
    assert any(f"To get them, start at {server.url('/journal')}" in line for line in first.messages("INFO"))

    requests, server.visits = len(server.paths), []
    assert prices(crawl(server.url()).items) == shop.products
    assert len(server.paths) < 0.7 * requests
    assert "/journal" not in server.paths


def test_large_pages_are_sorted_in_threads_and_in_batches_with_the_same_items(serve, crawl, monkeypatch):
    monkeypatch.setattr("scrapy_gi.crawl.sampling.page._LARGE", 0)
    monkeypatch.setattr("scrapy_gi.crawl.discovery.site_links.BATCH", 5)
    shop = Outfitter()
    assert prices(crawl(serve(shop).url()).items) == shop.products


def test_items_are_merged_with_their_own_pages(serve, crawl):
    shop = Outfitter(3)
    server = serve(shop)
    items = crawl(server.url(), {"GI_FOLLOW_DETAILS": True}).items
    assert prices(items) == shop.products
    assert all(item["sku"] == f"FO-{int(item['price']):04}" for item in items)
    assert not [path for path in server.paths if any(part in path for part in FORBIDDEN)]


@pytest.mark.parametrize("by_example", [False, True])
def test_fields_or_examples_choose_another_kind(serve, crawl, by_example):
    shop = Outfitter(3)
    example = {"GI_SITES": {"127.0.0.1": {"examples": [{"title": shop.posts[2]}]}}}
    settings = example if by_example else {"GI_FIELDS": ["title", "author", "date"]}
    assert sorted(item["title"] for item in crawl(serve(shop).url(), settings).items) == sorted(shop.posts)


def test_a_page_that_only_leads_to_lists_gives_their_items_and_no_others(serve, crawl):
    shop = Outfitter(5)
    chosen = list(THINGS)[:3]
    tiles = "".join(f'<li><a href="{shop.path("c", n)}"><img src="/{n}.jpg"><h2>{n}</h2></a></li>' for n in chosen)
    server = serve(lambda visit: shop.page("Camp", f"<ul>{tiles}</ul>") if visit.path == "/camp" else shop(visit))
    expected = {name for category in chosen for name in shop.categories[category]}
    for _ in range(2):
        assert prices(crawl(server.url("/camp")).items).keys() - {"Spare Pole"} == expected


def test_a_list_of_nothing_but_links_to_items_is_only_probed(serve, crawl):
    shop = Outfitter()
    links = "".join(
        f'<li><img src="/{number}.jpg"><h2><a href="{shop.path("journal", name)}">{name}</a></h2></li>'
        for number, name in enumerate(shop.posts)
    )
    page = shop.page("Walks", f'<ul class="posts">{links}</ul><p>See our <a href="/c/tents">tents</a>.</p>')
    server = serve(lambda visit: page if visit.path == "/walks" else shop(visit))
    assert [item["title"] for item in crawl(server.url("/walks")).items] == shop.posts
    assert len(server.paths) == 5


def test_a_list_is_crawled_alone_unless_navigation_is_forced(serve, crawl):
    shop = Outfitter()
    server = serve(shop)
    assert list(prices(crawl(server.url("/c/tents")).items)) == shop.categories["Tents"]
    assert server.paths == ["/c/tents", "/c/tents?page=2"]
    assert prices(crawl(server.url("/c/tents"), {"GI_NAVIGATE": True}).items) == shop.products
    server.visits = []
    crawl(server.url(), {"GI_NAVIGATE": False})
    assert server.paths == ["/"]


@pytest.mark.parametrize("count", [5, 15])
def test_a_home_page_that_is_the_list_gives_that_list(serve, crawl, count):
    shop = Outfitter()
    names = shop.listed[:count]

    def pages(visit):
        return shop.listing("Goods", names, "/", visit.query) if visit.path.partition("?")[0] == "/" else None

    server = serve(pages)
    assert sorted(prices(crawl(server.url()).items)) == sorted(names)
    assert count == 5 or server.paths == ["/", "/?page=2", "/?page=3"]


def test_a_site_that_yields_nothing_ends_at_the_cap(serve, crawl):
    def pages(visit):
        folder = Random(visit.path).choice(WORDS) + str(len(server.paths))
        return f'<h1>Hello</h1><p><a href="/{folder}/a/x">On</a></p><div><a href="/{folder}/b">Further</a></div>'

    server = serve(pages)
    finished = crawl(server.url(), {"GI_MAX_FRUITLESS": 12})
    assert not finished.items
    assert len(server.paths) <= 15
    assert any("12 requests in a row brought no new item" in line for line in finished.messages())


@pytest.mark.parametrize("settings", [{}, {"GI_FOLLOW_DETAILS": True}])
def test_a_crawl_spider_gives_each_item_once(serve, crawl, settings):
    shop = Outfitter(3)
    server = serve(shop)

    class EveryLink(CrawlSpider):
        name, start_urls = "every_link", [server.url()]
        rules = [Rule(LinkExtractor(allow="/[cp]/", deny="filter"), follow=True)]

    items = crawl(EveryLink, settings).items
    assert prices(items) == {name: price for name, price in shop.products.items() if name != "Hidden Kettle"}
    assert all("sku" in item for item in items)


def test_a_sitemap_spider_gives_each_item_once(serve, crawl):
    shop = Outfitter(3)
    paths = [*(shop.path("c", name) for name in THINGS), *(shop.path("p", name) for name in shop.products)]

    def pages(visit):
        entries = "".join(f"<url><loc>{server.url(path)}</loc></url>" for path in paths)
        return f"<urlset>{entries}</urlset>" if visit.path == "/all.xml" else shop(visit)

    server = serve(pages)
    items = crawl(type("Mapped", (SitemapSpider,), {"name": "mapped", "sitemap_urls": [server.url("/all.xml")]})).items
    assert prices(items) == shop.products
    assert all("sku" in item for item in items)
    assert any("url" in item for item in items)


def test_a_spider_that_follows_every_link_gives_the_main_items_with_their_categories(serve, crawl):
    shop = Outfitter(3)
    server = serve(lambda visit: None if any(part in visit.path for part in FORBIDDEN) else shop(visit))

    class EveryLink(CrawlSpider):
        name, start_urls, allowed_domains = "every_link", [server.url()], ["127.0.0.1"]
        rules = [Rule(LinkExtractor(), follow=True)]

    items = crawl(EveryLink, {"DEPTH_LIMIT": 3}).items
    assert prices(items) == {name: price for name, price in shop.products.items() if name != "Hidden Kettle"}
    assert all("sku" in item for item in items)
    filed = [item for item in items if "category" in item]
    assert filed
    assert all(item["title"] in shop.categories[item["category"]] for item in filed)


@pytest.mark.parametrize("stop_at", [8, 36])
def test_a_job_goes_on_where_it_stopped(serve, crawl, tmp_path, stop_at):
    shop = Outfitter()
    server, job = serve(shop), {"JOBDIR": str(tmp_path / "job")}
    first = crawl(server.url(), {**job, "CLOSESPIDER_PAGECOUNT": stop_at}).items
    assert len(first) < len(shop.products)
    assert prices(first + crawl(server.url(), job).items) == shop.products


def test_a_day_later_only_the_changes_come_out(serve, crawl, tmp_path):
    shop, slow = Outfitter(), ["/c/gifts"]

    def pages(visit):
        answer = shop(visit)
        return Reply(answer, delay=0.3) if visit.path in slow else answer

    server, settings = serve(pages), {"GI_DATABASE": str(tmp_path / "shop.db"), "GI_CHANGES": True}
    assert prices(crawl(server.url(), settings).items) == shop.products
    slow[:] = [shop.path("c", name) for name in THINGS]  # The items of two lists now come in the other order.
    shop.products["Dune Stove"] -= 1
    shop.categories["Tents"].remove("Birch Tent")
    shop.listed.remove("Birch Tent")
    del shop.products["Birch Tent"]
    changes = {item["title"]: item["change_type"] for item in crawl(server.url(), settings).items}
    assert changes == {"Dune Stove": "changed", "Birch Tent": "gone"}


def test_redirects_out_of_bounds_are_not_followed_and_a_broken_category_is_reported(serve, crawl):
    shop = Outfitter(3)

    def pages(visit):
        targets = {"/about": server.url("/elsewhere", host=1), "/journal": "/logout"}
        if visit.path in targets:
            return Reply(status=302, headers={"Location": targets[visit.path]})
        return Reply("Oops", 500) if visit.path == "/c/stoves" else shop(visit)

    server = serve(pages, hosts=2)
    finished = crawl(server.url())
    assert prices(finished.items) == shop.products
    assert {"/about", "/journal"} <= set(server.paths)
    assert not {"/elsewhere", "/logout"} & set(server.paths)
    [warning] = finished.messages()
    assert "/c/stoves: it answered with HTTP status 500" in warning


def test_workers_share_a_site(serve, start_worker, redis_server, tmp_path):
    shop = Outfitter()
    server = serve(shop)
    settings = {
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "SCHEDULER_PERSIST": True,
        "REDIS_URL": redis_server.url,
        "CONCURRENT_REQUESTS": 2,
        "LOG_LEVEL": "DEBUG",
        "TWISTED_REACTOR_ENABLED": True,
    }
    workers = [start_worker({**settings, "GI_STORE": str(tmp_path / name)}) for name in "ab"]
    until(lambda: all("Spider opened" in worker.log for worker in workers))
    redis.Redis.from_url(redis_server.url).lpush("listings:start_urls", server.url())
    until(lambda: sum(worker.log.count("Scraped from") for worker in workers) >= len(shop.products))
    for worker in workers:
        worker.process.terminate()
    assert prices([item for worker in workers for item in worker.finish()]) == shop.products


@pytest.mark.parametrize("seed", range(5))
def test_url_patterns_keep_folders_and_drop_names(seed):
    random = Random(seed)

    def names(count):
        return ["-".join(random.sample(WORDS, 3)) for _ in range(count)]

    expected = {f"/products/{name}": "/products/*" for name in names(random.randint(8, 25))}
    expected |= {f"/collections/{name}": "/collections/*" for name in names(random.randint(3, 8))}
    expected |= {f"/cars/{random.randrange(9999)}/": "/cars/0" for _ in range(4)}
    urls, learned = [f"https://shop.example{path}" for path in expected], UrlPatterns()
    learned.learn(urls)
    assert [written(learned.pattern_of(url)) for url in urls] == list(expected.values())


@pytest.mark.parametrize(
    ("url", "text", "acts"),
    [
        ("/basket/add/12/", "", True),
        ("/shop?add-to-cart=12", "", True),
        ("/index.php?route=account/logout", "", True),
        ("/post.php?action=trash&id=3", "", True),
        ("/notes/_delete/main/plan", "", True),
        ("/session/end", "Sign out", True),
        ("/index.php?action=view&id=3", "", False),
        ("/p/golf-cart-cover", "Golf cart cover", False),
        ("/c/bags", "Bags", False),
        ("/blog/how-to-log-out-of-every-device", "How to log out of every device", False),
    ],
)
def test_action_links(url, text, acts):
    assert is_action(f"https://shop.example{url}", text) is acts


def test_bounds_and_spellings():
    bounds = Bounds("https://shop.example/en/", "en", is_section=False)
    assert bounds.allows("http://www.shop.example/en/tents")
    assert bounds.allows("https://shop.example/tv/large")
    for url in ("https://other.example/en/", "https://shop.example/fr/tentes", "https://shop.example/en/list.pdf"):
        assert not bounds.allows(url)
    assert key_of("https://shop.example/a/index.html?y=2&x=1&utm_source=m") == key_of("http://shop.example/a?x=1&y=2")


class Signposted(Outfitter):
    """Its home page has links that look harmless, and that a crawl must still not follow, or not to their end."""

    def __init__(self, elsewhere):
        super().__init__(3)
        self.redirects = {"/partner": elsewhere, "/leave": "/logout", "/trade": "/private/trade", "/camp": "/c/tents"}

    def __call__(self, visit):
        if visit.path in self.redirects:
            return Reply(status=302, headers={"Location": self.redirects[visit.path]})
        if visit.path == "/robots.txt":
            return f"User-agent: *\nDisallow: /private\nSitemap: /maps.xml\nSitemap: {self.redirects['/partner']}\n"
        if visit.path == "/zelte":  # Only the page itself says that it is a translation.
            cards = self.cards(self.categories["Tents"]).replace("Tent<", "Zelt<").replace("-tent", "-zelt")
            return self.page("Zelte", f'{cards}<a hreflang="en" href="/c/tents">English</a>').replace('"en"', '"de"', 1)
        return super().__call__(visit)

    def home(self):
        links = "".join(f'<a href="{path}">{path[1:]}</a> ' for path in [*self.redirects, "/zelte"])
        unasked = (
            '<a href="/unasked/1" data-method="delete">Forget</a> <a href="/unasked/tentes" hreflang="fr">Tentes</a> '
            '<a href="/unasked/compare">Side by side</a> <a href="/unasked/feed/">News</a> '
            '<a href="/unasked?lang=fr">Fr</a>'
        )
        return super().home().replace("</main>", f"<p>{links}{unasked}</p></main>")


def test_no_redirect_script_link_or_translation_leads_out_of_bounds(serve, crawl):
    other = serve({}, hosts=2)
    shop = Signposted(other.url("/offers", host=1))
    server = serve(shop)
    assert prices(crawl(server.url()).items) == shop.products
    assert {*shop.redirects, "/zelte"} <= set(server.paths)
    assert not [path for path in server.paths if any(part in path for part in (*FORBIDDEN, "/unasked"))]
    assert not other.visits


def test_an_item_that_several_sampled_lists_show_is_no_placeholder():
    site = Front()
    paths = ["/for-sale", "/districts/2", "/districts/4", "/types/semi-detached-house", "/types/flat"]
    pages = [HtmlResponse(f"https://homes.example{path}", body=site.page(path), encoding="utf-8") for path in paths]
    wrapper = induce(pages)
    assert [len(wrapper.extract(page)) for page in pages] == [site.per_page] * len(pages)


class Departments(Outfitter):
    """Departments are on the same cards as products, with a price. Only those cards lead to the inner ones."""

    def __init__(self, *, flat, mixed):
        super().__init__(6, flat=flat, sitemap=False)
        self.inner = {name: self.categories.pop(name) for name in THINGS}
        self.categories = {"Sleeping": ["Tents", "Rucksacks"], "Cooking": ["Stoves", "Lanterns"], "Maps": ["Coast Map"]}
        self.categories["Cooking"] += ["Hidden Kettle"] * mixed
        self.expected = {name: self.products[name] for name in self.listed + ["Hidden Kettle"] * mixed}
        self.products |= {name: 19.5 + n for n, name in enumerate([*self.inner, *self.categories])}

    def path(self, folder, name):
        return super().path("c" if name in self.inner or name in self.categories else folder, name)

    def home(self):
        return self.page("Welcome", self.cards(self.categories))

    def __call__(self, visit):
        path = visit.path.partition("?")[0]
        shown = (
            self.listing(n, each, path, visit.query) for n, each in self.inner.items() if path == self.path("c", n)
        )
        return None if path == "/shop" else next(shown, None) or super().__call__(visit)


@pytest.mark.parametrize(("flat", "mixed"), [(False, False), (False, True), (True, False), (True, True)])
def test_departments_that_look_like_products_are_crawled_and_are_no_items(serve, crawl, flat, mixed):
    shop = Departments(flat=flat, mixed=mixed)
    server = serve(shop)
    for _ in range(2):
        found = prices(crawl(server.url()).items)
        assert {name: price for name, price in found.items() if name != "Spare Pole"} == shop.expected


def test_a_log_that_mentions_items_adds_none_and_the_pages_below_items_are_left(serve, crawl):
    names = [f"{word}-{kind}" for word in WORDS[:8] for kind in ("core", "kit")]
    tabs = ("history", "people", "files")

    def row(name):
        link, day = f'<h3><a href="/code/{name}">{name}</a></h3>', names.index(name) + 1
        return f'<li class="project">{link}<p>{prose(name, 12)}</p><time>{day} May 2026</time></li>'

    def event(n):
        path = f"/code/{names[n]}" + f"/notes/{n}" * (n % 3 == 0)
        return f'<tr><td><a href="{path}">Change {n} to {WORDS[n]}</a><td>{n + 2} files<td>{WORDS[n % 4]}'

    def pages(visit):
        parts = visit.path.strip("/").split("/")
        if parts[0] == "code" and parts[1:]:
            below = "".join(f'<a href="{visit.path}/{tab}">{tab}</a> ' for tab in tabs)
            return f"<h1>{parts[-1]}</h1><p>{prose(visit.path, 60)}</p>{below}"
        return {
            "": '<h1>Workshop</h1><a href="/projects">Projects</a> <a href="/log">Log</a>',
            "projects": f"<h1>Projects</h1><ul>{''.join(map(row, names))}</ul>",
            "log": f"<h1>Log</h1><table><tr><th>Change<th>Size<th>Branch</tr>{''.join(map(event, range(12)))}</table>",
        }.get(parts[0])

    server = serve(pages)
    assert sorted(item["title"] for item in crawl(server.url()).items) == sorted(names)
    assert len(server.paths) < 80
