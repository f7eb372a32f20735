"""Sites with several kinds of page."""

import pytest
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

from tests.crawl import shop

IN_ORDER = {"CONCURRENT_REQUESTS": 1}
OTHERS = {"/": shop.HOME, "/about": shop.prose("About us"), "/login": shop.LOGIN}
HELP = {f"/help/{topic}": shop.prose(topic) for topic in ["returns", "delivery", "payment", "terms", "care", "gifts"]}


def stores(numbers):
    rows = "".join(
        f'<tr><td><a href="/store/{n}">Branch {shop.COLOURS[n % 7]} Street {n}</a></td><td>{shop.MAKERS[n % 5]}</td>'
        f"<td>0113 496 0{n:03}</td></tr>"
        for n in numbers
    )
    return shop.frame(f"<h1>Stores</h1><table><tr><th>Store</th><th>Address</th><th>Phone</th></tr>{rows}</table>")


@pytest.mark.parametrize("lists", [1, 2, 7])
def test_home_about_login_and_help_pages_give_nothing(serve, crawl, lists):
    server = serve({**OTHERS, **HELP, **shop.catalogue(lists)})
    for _ in ("learning", "from the store"):
        done = crawl(map(server.url, [*OTHERS, *HELP, "/products"]), IN_ORDER)
        assert (shop.found(done), done.messages()) == (shop.titles(*range(1, lists + 1)), [])


def test_the_sections_of_a_text_are_no_records(serve, crawl):
    def sections(topic):
        parts = (f"<section><h2>{topic} {thing}</h2><p>{shop.product(n)['story']}</p></section>" for n, thing in things)
        return shop.frame(f'<h1>{topic}</h1><div class="text">{"".join(parts)}</div>')

    things = list(enumerate(shop.THINGS))
    server = serve({**shop.catalogue(2), "/about": sections("Our"), "/help": sections("Returning a")})
    assert shop.found(crawl(map(server.url, ["/about", "/help", "/products"]))) == shop.titles(1, 2)


def test_a_home_page_that_is_the_list_is_kept(serve, crawl):
    server = serve({"/": shop.listing(1), "/?page=2": shop.listing(2), "/about": shop.prose("About us")})
    assert shop.found(crawl(map(server.url, server.pages))) == shop.titles(1, 2)


def test_a_short_list_on_the_home_page_is_kept_if_the_site_has_no_other(serve, crawl):
    server = serve(OTHERS)
    assert len(crawl(map(server.url, OTHERS)).items) == 3


def test_each_template_gets_its_own_wrapper(serve, crawl):
    server = serve({**shop.catalogue(6), "/stores": stores(range(6))})
    done = crawl([server.url("/stores"), server.url("/products")])
    assert sorted(item["title"] for item in done.items if "price" in item) == shop.titles(*range(1, 7))
    assert len([item for item in done.items if "phone" in item]) == 6
    assert (len(done.items), done.stats["gi/wrappers/learned"], done.messages()) == (54, 2, [])


def test_each_site_gets_its_own_wrapper(serve, crawl):
    server = serve(lambda visit: shop.listing(1) if visit.host == "127.0.0.1" else stores(range(5)), hosts=2)
    done = crawl([server.url("/list", host) for host in (0, 1)])
    assert (len(done.items), done.stats["gi/sites"], done.stats["gi/wrappers/learned"]) == (13, 2, 2)


def test_a_whole_site_gives_its_lists_merged_with_their_details_but_no_related_items(serve, crawl):
    class Spider(CrawlSpider):
        name = "everything"
        rules = [Rule(LinkExtractor(deny="section"))]

    products = {f"/product/{n}": shop.detail(n, shop.numbers(1)[n % 4 :][:3]) for p in (1, 2) for n in shop.numbers(p)}
    home = shop.HOME.replace("</main>", '<a href="/products">Browse</a></main>')
    server = serve({**OTHERS, "/": home, "/help": shop.prose("Help"), **shop.catalogue(2), **products})
    for _ in ("learning", "from the store"):
        items = crawl(Spider, start_urls=[server.url("/")]).items
        assert sorted(item["title"] for item in items if "/products" in item["page_url"]) == shop.titles(1, 2)
        assert len(items) == 16
        assert all("weight" in item for item in items)
    assert len(crawl(Spider, {"GI_NAVIGATE": False}, start_urls=[server.url("/")]).items) == 32


@pytest.mark.parametrize("pages", [2, 7])
def test_a_last_page_with_one_record_and_an_empty_one(serve, crawl, pages):
    server = serve({**shop.catalogue(pages), "/products?q=none": shop.EMPTY})
    server.pages[shop.path(pages)] = shop.listing(pages, cards=[shop.card(7)])
    done = crawl([server.url("/products?q=none"), server.url("/products")])
    assert shop.found(done) == sorted([*shop.titles(*range(1, pages)), shop.product(7)["title"]])
    assert done.messages() == []


def test_a_full_sample_of_empty_results_hides_no_later_list(serve, crawl):
    empty = {f"/products?q={n}": shop.EMPTY.replace("your search", f"search {n}") for n in range(8)}
    server = serve({**empty, **shop.catalogue(2)})
    assert shop.found(crawl(map(server.url, [*empty, "/products"]), IN_ORDER)) == shop.titles(1, 2)


def test_a_record_that_a_page_shows_twice_comes_out_once(serve, crawl):
    cards = map(shop.card, [1, 2, 2, 3, 4])
    assert len(crawl(serve({"/products": shop.listing(1, cards=cards)}).url("/products")).items) == 4


def test_a_single_product_page_gives_its_record(serve, crawl):
    [item] = crawl(serve({"/product/107": shop.detail(107, related=range(3))}).url("/product/107")).items
    assert (item["title"], item["price"]) == (shop.product(107)["title"], shop.product(107)["price"])


def test_one_fact_is_one_column_across_detail_templates(serve, crawl):
    def clearance(number):
        each = shop.product(number)
        facts = {"Made at": each["maker"], "Item weight": f"{each['weight']} g", "Shelf": f"Bay {'ABCDE'[number % 5]}"}
        rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
        return shop.frame(f"<div><h1>{each['title']}</h1><b>${each['price']:.2f}</b><table>{rows}</table></div>")

    server = serve({**shop.details(1), **{f"/outlet/lot-{n}": clearance(n) for n in shop.numbers(2)}})
    done = crawl(map(server.url, server.pages), IN_ORDER)
    assert done.stats["gi/wrappers/learned"] == 2
    shared = {name for name in done.items[0] if all(name in item for item in done.items)}
    assert {"title", "price", "weight"} <= shared
    assert any(done.items[0][name] in shop.MAKERS for name in shared)
    assert not any("Bay" in str(done.items[-1][name]) for name in shared)
