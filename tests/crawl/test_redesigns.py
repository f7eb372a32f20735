"""Pages that stop fitting, in the middle of a crawl and between two."""

import json
import re
from pathlib import Path

import pytest
import scrapy

from scrapy_gi import induce
from scrapy_gi.crawl import signals
from scrapy_gi.tools.cli.checking import Fit, profiled
from tests.crawl import shop
from tests.wrapper import estate

TEXTS = ("address", "agent")


def unclassed(facts):
    return lambda homes: estate.cards(homes, facts, name=lambda name: "cell" if name in estate.FACTS else name)


def swapped_table(homes):
    turned = [home | {"address": home["agent"], "agent": home["address"]} for home in homes]
    return estate.table(turned).replace("Address", "?").replace("Agent", "Address").replace("?", "Agent")


REDESIGNS = {name: (estate.cards, design) for name, design in estate.DESIGNS.items() if name != "cards"} | {
    "table to cards": (estate.table, estate.cards),
    "columns swapped": (estate.table, swapped_table),
    "unclassed fields swapped": (
        unclassed(("price", "address", "description")),
        unclassed(("price", "description", "address")),
    ),
}
GONE = {"field removed": "address", "field replaced": "agent"}
SMALL_SAMPLE = {"GI_SAMPLE_PAGES": 3}


def site(*designs):
    return estate.site(*((estate.homes(page), design) for page, design in enumerate(designs, 1)))


def assert_same_values(items, expected, gone=None):
    """Every record is out once, and 98% of the values are under the names that they had."""
    by_url = {item["url"]: item for item in items}
    assert sorted(item["url"] for item in items) == sorted(item["url"] for item in expected)
    same = [by_url[old["url"]].get(name) == value for old in expected for name, value in old.items() if name != gone]
    assert sum(same) >= 0.98 * len(same)


@pytest.mark.parametrize("name", REDESIGNS)
def test_a_redesign_keeps_every_record_and_name(serve, crawl, tmp_path, name):
    old, new = REDESIGNS[name]
    server = serve(site(*[old] * 8))
    before = crawl(server.url(), SMALL_SAMPLE).items
    assert len(before) == 96

    server.pages = site(*[new] * 8)
    assert_same_values(crawl(server.url(), SMALL_SAMPLE).items, before, GONE.get(name))

    server.pages = site(*[old] * 4, *[new] * 4)
    mid_crawl = crawl(server.url(), {**SMALL_SAMPLE, "GI_STORE": str(tmp_path / "another")})
    assert_same_values(mid_crawl.items, before, GONE.get(name))


def test_a_second_layout_is_counted_signalled_and_saved_beside_the_old_wrapper(serve, crawl, tmp_path):
    heard = []

    class Spider(scrapy.Spider):
        name = "listings"

        async def start(self):
            for signal in (signals.wrapper_learned, signals.drift_detected, signals.wrapper_relearned):
                self.crawler.signals.connect(self.hear, signal)
            yield scrapy.Request(server.url())

        def hear(self, signal, site, urls, wrapper, previous):
            heard.append((signal, site, len(urls), wrapper.notes["template_id"], previous and previous.kind))

    server = serve(site(*[estate.cards] * 5, *[estate.table] * 2))
    done = crawl(Spider)
    assert heard == [
        (signals.wrapper_learned, "127.0.0.1", 5, "list-1", None),
        (signals.drift_detected, "127.0.0.1", 2, "list-1", None),
        (signals.wrapper_relearned, "127.0.0.1", 2, "list-2", "list"),
    ]
    assert done.messages() == []  # Both layouts give every field.
    assert done.stats["gi/drift"] == done.stats["gi/wrappers/relearned"] == 1
    again = crawl(server.url())
    assert (again.items, again.messages(), again.stats.get("gi/pages/held")) == (done.items, [], None)


def test_a_redesign_between_two_crawls_is_warned_of(serve, crawl):
    server = serve(site(*[estate.cards] * 2))
    crawl(server.url())
    server.pages = site(*[estate.table] * 2)
    [warning] = crawl(server.url()).messages()
    assert "list-1 doesn't fit 2 pages" in warning


@pytest.mark.parametrize(("fact", "warnings"), [("description", 0), ("price", 1)])
def test_later_pages_may_lack_a_text_but_not_a_price(serve, crawl, fact, warnings):
    def lacking(homes):
        return estate.cards(homes, estate.without(fact))

    done = crawl(serve(site(*[estate.cards] * 4, *[lacking] * 3)).url(), SMALL_SAMPLE)
    assert (len(done.items), len(done.messages())) == (84, warnings)


@pytest.mark.parametrize("other", ["table", "hashed classes", "field removed"])
def test_layouts_served_in_turn_both_work(serve, crawl, tmp_path, other):
    server = serve(site(*[estate.cards] * 12))
    before = crawl(server.url(), {**SMALL_SAMPLE, "GI_STORE": str(tmp_path / "another")}).items
    server.pages = site(*[estate.cards, estate.DESIGNS[other]] * 6)
    done = crawl(server.url(), SMALL_SAMPLE)
    assert_same_values(done.items, before, GONE.get(other))
    assert done.stats["gi/pages/held"] == 6


def test_a_second_layout_under_one_url_is_learned_once(serve, crawl):
    designs = [estate.cards] * 4 + [estate.table] * 8
    server = serve(lambda visit: estate.page(estate.homes(int(visit.body) + 1), designs[int(visit.body)]))

    class Spider(scrapy.Spider):
        name = "listings"

        async def start(self):
            for number in range(len(designs)):
                yield scrapy.Request(server.url("/search"), method="POST", body=str(number), priority=-number)

    done = crawl(Spider, {**SMALL_SAMPLE, "CONCURRENT_REQUESTS": 1})
    assert len({item["url"] for item in done.items}) == len(done.items) == 12 * 12
    assert done.stats["gi/wrappers/relearned"] == 1


def saved(tmp_path):
    return {file.name: file.read_bytes() for file in (tmp_path / "store").rglob("*.json")}


@pytest.mark.parametrize(
    ("odd", "records", "warning"),
    [
        (estate.page(estate.homes(9), estate.table), 12, None),
        (
            estate.page(estate.homes(9), lambda homes: estate.cards(homes, estate.without("price"))),
            12,
            "price went empty",
        ),
        (estate.page([]), 0, None),
        (shop.BLOCKED, 0, "block page"),
    ],
    ids=["another layout", "no prices", "empty", "blocked"],
)
def test_one_odd_page_never_replaces_a_good_wrapper(serve, crawl, tmp_path, odd, records, warning):
    server = serve({**site(*[estate.cards] * 3), "/?odd": odd})
    crawl(server.url())
    wrappers = saved(tmp_path)
    done = crawl([server.url(), server.url("/?odd")])
    assert len(done.items) == 36 + records
    assert saved(tmp_path) == wrappers
    assert [warning in line for line in done.messages()] == ([True] if warning else [])


def test_a_page_where_most_prices_are_on_request_still_fits(serve, crawl):
    homes = [home | {"price": "POA"} if number < 8 else home for number, home in enumerate(estate.homes(4))]
    done = crawl(serve(estate.site(*map(estate.homes, (1, 2, 3)), homes)).url(), SMALL_SAMPLE)
    assert [item.get("price_text") for item in done.items].count("POA") == 8
    assert (done.stats["gi/pages/held"], done.messages()) == (3, [])


def test_a_crawl_of_nothing_but_block_pages_leaves_the_wrapper_alone(serve, crawl, tmp_path):
    server = serve(site(estate.cards, estate.cards))
    crawl(server.url())
    wrappers = saved(tmp_path)
    server.pages = lambda visit: shop.BLOCKED.replace("Sorry", f"Sorry, reference {visit.path}")
    assert crawl(server.url(f"/?page={page}") for page in range(7)).items == []
    assert saved(tmp_path) == wrappers


@pytest.mark.parametrize("places", [[40], range(40, 50)], ids=["on one page", "from then on"])
def test_a_field_that_first_appears_on_page_40_is_not_dropped(serve, crawl, places):
    def extra(number):
        return (
            f'<span class="delivery">{shop.COLOURS[number % 7]} depot {shop.WORDS[number % 13]}</span>'
            if number % 4 == 0
            else ""
        )

    server = serve(shop.catalogue(50))
    for page in places:
        cards = [shop.card(number, extra(number)) for number in shop.numbers(page)]
        server.pages[shop.path(page)] = shop.listing(page, shop.path(page + 1), cards)
    done = crawl(server.url("/products"))
    assert shop.found(done) == shop.titles(*range(1, 51))
    assert sum("depot" in "".join(row.values()) for row in done.rows) == 2 * len(places)
    assert done.stats["gi/wrappers/relearned"] == 1


def test_a_users_edits_survive_a_redesign(serve, crawl, tmp_path):
    server = serve(site(estate.cards, estate.cards))
    crawl(server.url())
    [file] = (tmp_path / "store").rglob("list-1.json")
    data = json.loads(file.read_text())
    edits = {"agent": {"name": "seller"}, "bedrooms": {"type": "text"}}
    data["fields"] = [each | edits.get(each["name"], {}) for each in data["fields"] if each["name"] != "description"]
    file.write_text(json.dumps(data))
    for design in (estate.cards, estate.DESIGNS["reordered and hashed"]):
        server.pages = site(design, design)
        items = crawl(server.url()).items
        assert [item["seller"] for item in items] == [home["agent"] for page in (1, 2) for home in estate.homes(page)]
        assert all(isinstance(item["bedrooms"], str) and "description" not in item for item in items)


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (estate.page(estate.homes(2), estate.table), "gi_drift"),
        (estate.page(estate.homes(2), lambda homes: estate.cards(homes, estate.without("price"))), "gi_missing_field"),
        (shop.listing(1), "gi_drift"),
        (shop.BLOCKED, "gi_no_records"),
    ],
    ids=["redesigned", "no prices", "other records", "blocked"],
)
def test_strict_mode_saves_the_failing_pages_and_ends_the_crawl(serve, crawl, tmp_path, page, reason):
    strict = {"GI_STRICT": True, "GI_FAILED_PAGES": str(tmp_path / "failed")}
    server = serve(site(estate.cards, estate.cards))
    assert crawl(server.url(), strict).stats["finish_reason"] == "finished"
    wrappers = saved(tmp_path)
    server.pages["/?page=2"] = page
    done = crawl(server.url(), strict)
    assert (len(done.items), done.stats["finish_reason"]) == (12, reason)
    assert list(map(Path.read_text, (tmp_path / "failed").rglob("*.html"))) == [page]
    assert saved(tmp_path) == wrappers


def test_strict_mode_ends_a_long_crawl_at_the_redesign(serve, crawl, tmp_path):
    server = serve(site(*[estate.cards] * 3, *[estate.table] * 30))
    done = crawl(server.url(), {**SMALL_SAMPLE, "GI_STRICT": True, "GI_FAILED_PAGES": str(tmp_path / "failed")})
    assert (len(done.items), done.stats["finish_reason"]) == (36, "gi_drift")
    assert len(server.paths) < 12


def test_strict_mode_warns_of_a_new_field_and_goes_on(serve, crawl):
    server = serve(site(*[estate.cards] * 3, lambda homes: estate.cards(homes, (*estate.FACTS, "tenure"))))
    done = crawl(server.url(), {**SMALL_SAMPLE, "GI_STRICT": True})
    assert (len(done.items), done.stats["finish_reason"]) == (48, "finished")
    assert ["text that no field takes" in line for line in done.messages()] == [True]
    assert "tenure" not in done.rows[0]


def test_strict_mode_fails_on_an_empty_site(serve, crawl, tmp_path):
    done = crawl(serve({"/": shop.EMPTY}).url(), {"GI_STRICT": True, "GI_FAILED_PAGES": str(tmp_path / "failed")})
    assert done.stats["finish_reason"] == "gi_no_records"
    assert list(map(Path.read_text, (tmp_path / "failed").rglob("*.html"))) == [shop.EMPTY]


@pytest.mark.parametrize(("strict", "records", "reason"), [(False, 8, "finished"), (True, 0, "gi_missing_field")])
def test_required_fields(serve, crawl, tmp_path, strict, records, reason):
    settings = {"GI_REQUIRED_FIELDS": "price,rating", "GI_STRICT": strict, "GI_FAILED_PAGES": str(tmp_path / "failed")}
    done = crawl(serve(shop.catalogue(1)).url("/products"), settings)
    assert (len(done.items), done.stats["finish_reason"]) == (records, reason)
    assert [line.endswith("lack the required rating") for line in done.messages()] == [True]


def test_a_field_that_a_sampled_page_lacked_is_not_missed_by_the_next_crawl(serve, crawl):
    server = serve(shop.catalogue(5))
    asked = (re.sub(r"\$[\d.]+", "Ask us", shop.card(number)) for number in shop.numbers(5))
    server.pages[shop.path(5)] = shop.listing(5, cards=asked)
    first = crawl(server.url("/products"))
    assert sum(item.get("price_text") == "Ask us" for item in first.items) == shop.PER_PAGE
    second = crawl(server.url("/products"), {"GI_STRICT": True})
    assert (second.items, second.messages(), second.stats["finish_reason"]) == (first.items, [], "finished")


def test_texts_that_looked_swapped_on_a_sampled_page_are_no_drift_later():
    def page(number, order):
        def card(n):
            texts = [shop.product(n)["story"], f"{shop.product(n)['maker']} {n}"]
            return shop.card(n, '<p class="blurb">{}</p><p class="note">{}</p>'.format(*texts[::order]))

        return shop.response(shop.listing(number, cards=map(card, shop.numbers(number))))

    usual, odd = [page(1, 1), page(2, 1)], page(3, -1)
    wrapper = induce(usual)
    assert Fit(profiled(wrapper, usual)).of_page(odd)[1].kind == "moved"
    assert Fit(profiled(wrapper, [*usual, odd])).of_page(odd) == (shop.PER_PAGE, None)


def with_pictures(markup):
    """Cards of which five in six have this picture."""

    def design(homes):
        pictures = (markup.format(home["id"]) * (n % 6 > 0) for n, home in enumerate(homes))
        return re.sub("<img[^>]*>", lambda _: next(pictures), estate.cards(homes))

    return design


def test_an_optional_field_that_moves_is_found_again(serve, crawl):
    old, new = with_pictures('<img src="/{}.jpg">'), with_pictures('<div style="background: url(/{}.jpg)"></div>')
    done = crawl(serve(site(*[old] * 4, *[new] * 3)).url(), SMALL_SAMPLE)
    assert sum("image" in item for item in done.items) == 70


def test_pages_without_an_optional_field_are_no_drift(serve, crawl):
    done = crawl(serve(site(*[with_pictures('<img src="/{}.jpg">')] * 4, *[with_pictures("")] * 3)).url(), SMALL_SAMPLE)
    assert (len(done.items), done.messages(), done.stats.get("gi/drift")) == (84, [], None)
