"""The settings: what is refused, what a site is, and what reaches the inducer."""

import json

import pytest
from scrapy.settings import Settings

from scrapy_gi.crawl.options import DEFAULTS, Options
from scrapy_gi.errors import GIError
from tests.crawl import shop


def options(**settings):
    return Options(Settings({**DEFAULTS, **settings}))


def site(**entry):
    return {"GI_SITES": {"127.0.0.1": entry}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"GI_SAMPLE_PAGES": 0}, "GI_SAMPLE_PAGES must be a whole number"),
        ({"GI_SAMPLE_PAGES": "five"}, "GI_SAMPLE_PAGES must be a whole number"),
        ({"GI_ENABLED": "yes please"}, "GI_ENABLED must be True or False"),
        ({"GI_SITES": "example.com"}, "GI_SITES must be a dict"),
        ({"GI_SITES": {"example.com": "#results"}}, "must map hosts or URL patterns to dicts"),
        ({"GI_SITES": {"two words": {}}}, "not a host or a URL pattern"),
        ({"GI_STRATEGY": "guessing"}, "hill-climbing"),
        ({"GI_RULES": "no/such.rules"}, "such.rules"),
        ({"GI_STORE": "ftp://127.0.0.1"}, "GI_STORE must be"),
        ({"GI_ITEM_CLASS": "no.Such"}, "GI_ITEM_CLASS"),
        (site(scoop="main"), "Did you mean scope"),
        (site(scope=3), "must be of type str"),
        (site(scope="div[["), r"GI_SITES\['127.0.0.1'\].*div\[\["),
        (site(kind="table"), "must be 'auto', 'list' or 'detail'"),
        (site(next_link="a[["), "selector 'a\\[\\[' is not valid"),
        (site(page_url="?page=2"), "must hold one {page}"),
        (site(page_url="?from={offset}"), "needs 'page_size'"),
    ],
)
def test_a_bad_setting_is_refused_before_any_request(serve, crawl, settings, message):
    server = serve(shop.catalogue(1))
    with pytest.raises(GIError, match=message):
        crawl(server.url("/products"), settings)
    assert server.paths == []


def test_a_misspelt_setting_gets_a_warning(serve, crawl):
    [warning] = crawl(serve(shop.catalogue(1)).url("/products"), {"GI_SAMPLE_PAGE": 2}).messages()
    assert "Did you mean GI_SAMPLE_PAGES?" in warning


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://WWW.other.example:8443/a", "other.example"),
        ("https://www.shop.example/", "shop.example"),
        ("https://shop.example/flats/12?x=1", "shop.example/flats"),
        ("https://shop.example:8080/flats", "shop.example/flats"),
        ("https://shop.example/search?kind=land&page=2", "shop.example/search?kind=land"),
        ("https://shop.example/search?kind=flat", "shop.example"),
        ("https://leeds.ads.example/a", "*.ads.example"),
        ("https://ads.example", "*.ads.example"),
        ("https://york.ads.example/a", "york.ads.example"),
        ("https://badads.example/a", "badads.example"),
        ("https://ads.example.org/a", "ads.example.org"),
        ("https://shop.test/a", "shop.example"),
        ("https://xn--bcher-kva.example/", "xn--bcher-kva.example"),
    ],
)
def test_the_most_specific_key_names_the_site(url, name):
    keys = [
        "shop.example/flats",
        "shop.example/search?kind=land",
        "*.ads.example",
        "york.ads.example",
        "Bücher.example",
    ]
    sites = {key: {} for key in keys} | {"https://www.Shop.example/": {"also": ["shop.test"]}}
    assert options(GI_SITES=json.dumps(sites)).site_of(url) == name


def test_the_digest_follows_a_files_contents_and_not_its_place(tmp_path):
    digests = []
    for name, text in [("a", "number n = {1}\n"), ("b", "number n = {1}\r\n"), ("a", "number n = {2}\n")]:
        (tmp_path / name).write_bytes(text.encode())
        digests.append(options(GI_RULES=tmp_path / name).default.digest())
    assert digests[0] == digests[1] != digests[2]


def test_a_site_is_learned_again_when_its_settings_change(serve, crawl, tmp_path):
    url = serve(shop.catalogue(2)).url("/products")
    assert "brand" in crawl(url).items[0]
    (tmp_path / "shop.rules").write_text("number serial = no\\. {[0-9]+}\n")
    for learned in (1, None):
        done = crawl(url, {"GI_RULES": str(tmp_path / "shop.rules")})
        assert [item["serial"] for item in done.items] == [*shop.numbers(1), *shop.numbers(2)]
        assert done.stats.get("gi/wrappers/learned") == learned
    assert "serial" not in crawl(url).items[0]


def test_scope_and_selectors_reach_the_inducer(serve, crawl):
    offers = f'<aside id="offers">{"".join(map(shop.card, shop.numbers(9, 3))).replace("card", "offer")}</aside>'
    url = serve({"/products": shop.listing(1, after=offers)}).url("/products")
    done = crawl(url, site(scope="#offers", selectors={"made_by": ".maker::text"}))
    assert [item["made_by"] for item in done.items] == [shop.product(n)["maker"] for n in shop.numbers(9, 3)]


def test_examples_name_the_fields_and_their_names_outlast_a_redesign(serve, crawl):
    first = shop.product(100)
    settings = site(examples=[{"name": first["title"], "cost": first["price"]}])
    server = serve(shop.catalogue(8))
    for page in (6, 7, 8):
        server.pages[shop.path(page)] = server.pages[shop.path(page)].replace('class="', 'class="new-')
    done = crawl(server.url("/products"), settings)
    assert sorted(item["name"] for item in done.items if item["cost"]) == shop.titles(*range(1, 9))


def test_an_example_that_is_nowhere_is_reported_and_loses_no_record(serve, crawl):
    done = crawl(serve(shop.catalogue(2)).url("/products"), site(examples=[{"name": "Golden unicorn"}]))
    assert shop.found(done) == shop.titles(1, 2)
    assert ["Golden unicorn" in line for line in done.messages()] == [True]


def test_a_scope_that_matches_nothing_is_reported(serve, crawl):
    [warning] = crawl(serve(shop.catalogue(2)).url("/products"), site(scope="#nowhere")).messages()
    assert "#nowhere" in warning


def test_a_scope_that_a_redesign_has_broken_is_reported(serve, crawl):
    server = serve(shop.catalogue(6))
    server.pages[shop.path(6)] = shop.listing(6).replace('class="', 'class="new-')
    [warning] = crawl(server.url("/products"), site(scope=".grid")).messages()
    assert server.url(shop.path(6)) in warning
    assert ".grid" in warning
