"""Empty and nearly empty pages: they give nothing false, and what they teach doesn't outlast them."""

import json
import random

import pytest

from tests.crawl import shop

IN_ORDER = {"CONCURRENT_REQUESTS": 1}


def tiles(numbers):
    return "".join(
        f'<li class="tile"><a href="/product/{n}"><img src="/small/{n}.jpg"><b>{shop.product(n)["title"]}</b></a>'
        f"<i>${shop.product(n)['price']:.2f}</i></li>"
        for n in numbers
    )


def search(results, side=range(900, 906), notice=""):
    """A page of results with a strip beside them that nothing marks as less important."""
    strip = f'<div class="strip"><ul>{tiles(side)}</ul></div>' if side else ""
    return shop.frame(f"<h1>Search</h1>{shop.grid(map(shop.card, results))}{notice}{strip}")


def titles(numbers):
    return sorted(shop.product(number)["title"] for number in numbers)


def summary(done):
    return "\n".join(done.messages("INFO")).partition("Extracted")[2]


@pytest.fixture
def day(serve, crawl):
    """`day(*pages)` crawls those pages as searches of one site, with the store of the days before."""
    server = serve({})

    def run(*pages, settings=()):
        server.pages = {f"/search?q={number}": page for number, page in enumerate(pages)}
        return crawl(map(server.url, server.pages), {**IN_ORDER, **dict(settings)})

    return run


def edit(tmp_path, change):
    [file] = (tmp_path / "store").rglob("list-1.json")
    data = json.loads(file.read_text())
    change(data)
    file.write_text(json.dumps(data))


def as_first_released(data):
    """Take out what release 0.1.0 didn't note of a sample."""
    for key in ("side_lists", "scripts", "anchor", "records", "is_paginated", "is_retired"):
        del data["notes"]["template"][key]


@pytest.mark.parametrize("is_old", [False, True], ids=["new", "saved by 0.1.0"])
@pytest.mark.parametrize("results", [0, 1, 2])
def test_the_list_wins_after_a_poor_first_day(day, tmp_path, results, is_old):
    day(search(range(results)))
    if is_old:
        edit(tmp_path, as_first_released)
    done = day(search(range(100, 120)))
    assert (shop.found(done), done.messages()) == (titles(range(100, 120)), [])
    assert day(search([], side=range(910, 916))).items == []
    assert shop.found(day(search([7]))) == titles([7])


def test_the_list_wins_on_a_later_page_of_the_same_crawl(day):
    empty = [search([], side=range(900 + 6 * n, 906 + 6 * n)) for n in range(6)]
    done = day(*empty, search(range(100, 120)))
    assert set(titles(range(100, 120))) <= set(shop.found(done))
    assert done.stats["gi/wrappers/retired"] == 1


def test_a_wrapper_from_one_result_is_learned_again_from_many(day):
    assert shop.found(day(search([7], side=()))) == titles([7])
    done = day(search(range(100, 120), side=()))
    assert (shop.found(done), done.stats["gi/wrappers/relearned"]) == (titles(range(100, 120)), 1)
    assert {item["maker"] if "maker" in item else item["brand"] for item in done.items} == set(shop.MAKERS)


def test_a_wrapper_from_a_few_results_is_learned_again_from_a_full_page_under_its_names(day):
    first = day(search(range(6), side=()))
    done = day(search(range(100, 125), side=()))
    assert (shop.found(done), done.stats["gi/wrappers/relearned"]) == (titles(range(100, 125)), 1)
    assert done.items[0].keys() == first.items[0].keys()


def test_a_strip_that_appears_beside_few_results_does_not_take_over(day):
    day(search(range(100, 120), side=()))
    assert shop.found(day(search([7], side=range(900, 908)))) == titles([7])
    assert "gi/pages/held" not in day(search(range(200, 220), side=())).stats


def test_a_list_that_won_on_one_page_loses_when_every_page_has_it(day):
    def page(number):
        return search(range(100 * number, 100 * number + 10), side=range(900, 930))

    assert shop.found(day(page(1))) == titles(range(900, 930))
    assert shop.found(day(page(2), page(3))) == titles([*range(200, 210), *range(300, 310)])


def test_an_edited_wrapper_stays_and_the_stronger_list_is_named(day, tmp_path):
    day(search([]))
    edit(tmp_path, lambda data: data["fields"][0].update(name="suggestion"))
    done = day(search(range(100, 120)))
    assert sorted(item["suggestion"] for item in done.items) == titles(range(900, 906))
    assert "another list" in summary(done)


def test_a_scope_is_never_contested(day):
    scope = {"GI_SITES": {"127.0.0.1": {"scope": ".strip"}}}
    day(search([]), settings=scope)
    assert shop.found(day(search(range(100, 120)), settings=scope)) == titles(range(900, 906))


def test_strict_mode_fails_rather_than_give_the_side_list(day, tmp_path):
    day(search([]))
    done = day(search(range(100, 120)), settings={"GI_STRICT": True, "GI_FAILED_PAGES": str(tmp_path / "failed")})
    assert (done.items, done.stats["finish_reason"]) == ([], "gi_drift")


def offered(numbers):
    return shop.frame(f"<h1>Search</h1><p>No results. Try these instead:</p>{shop.grid(map(shop.card, numbers))}")


def test_suggestions_in_the_results_own_markup_give_nothing_and_teach_nothing(day, tmp_path):
    assert day(offered(range(900, 908))).items == []
    assert not list((tmp_path / "store").rglob("*.json"))
    empty = [offered(range(900 + 8 * n, 908 + 8 * n)) for n in range(6)]
    done = day(*empty, search(range(100, 108), side=()), offered(range(990, 998)))
    assert shop.found(done) == titles(range(100, 108))
    assert shop.found(day(search(range(8), side=()), offered(range(900, 908)))) == titles(range(8))


def test_empty_searches_that_echo_their_words_are_no_detail_pages(day, tmp_path):
    def empty(words):
        facts = f"<p>Found <b>0</b> results in <i>0.{len(words)} s</i></p><a href='/alert/{words}'>Watch {words}</a>"
        return shop.frame(f"<h1>Search for {words}</h1>{facts}", words)

    assert day(*map(empty, shop.THINGS[:4])).items == []
    assert not list((tmp_path / "store").rglob("*.json"))


def test_suggestions_beside_an_empty_container_are_no_redesign(day):
    day(search(range(100, 120), side=()))
    done = day(search([]), search(range(3), side=()))
    assert (shop.found(done), done.messages()) == (titles(range(3)), [])
    assert "/search?q=0: it has no results" in summary(done)


def with_data(page, numbers):
    products = [
        {"name": each["title"], "price": each["price"], "url": f"/product/{each['number']}"}
        for each in map(shop.product, numbers)
    ]
    script = f'<script type="application/json">{json.dumps({"products": products})}</script>'
    return page.replace("</body>", f"{script}</body>")


def test_data_that_stays_on_an_empty_page_is_no_redesign(day):
    day(with_data(search(range(20), side=()), range(20)))
    assert day(with_data(search([], side=()), range(20))).items == []


def test_records_that_move_into_embedded_data_are_a_redesign(day):
    day(search(range(20), side=()))
    assert shop.found(day(with_data(search([], side=()), range(20, 40)))) == titles(range(20, 40))


def test_a_list_in_the_markup_wins_over_an_empty_days_embedded_data(day):
    day(with_data(search([], side=()), range(900, 906)))
    assert shop.found(day(with_data(search(range(20), side=()), range(900, 906)))) == titles(range(20))


@pytest.mark.parametrize("seed", range(4))
def test_no_order_of_good_and_bad_days_loses_a_result(day, seed):
    rng = random.Random(seed)
    counts = [rng.choice([0, 0, 1, 3, 20]) for _ in range(3)]
    for number, count in enumerate([*counts, 20, *counts], 1):
        results = range(100 * number, 100 * number + count)
        found = shop.found(day(search(results, side=rng.sample(range(900, 990), 6))))
        assert found == titles(results) or number <= len(counts)


def test_a_list_is_no_boilerplate_because_its_next_page_repeats_it(serve, crawl):
    server = serve({"/products": shop.listing(1, shop.path(2)), shop.path(2): shop.listing(1)})
    assert shop.found(crawl(server.url("/products"))) == shop.titles(1)


def test_a_short_list_on_a_start_url_is_kept_beside_a_long_one(serve, crawl):
    clearance = shop.frame(f"<p>{'Stock changes every week. ' * 20}</p><h1>Clearance</h1><ul>{tiles(range(3))}</ul>")
    server = serve({**shop.catalogue(6), "/clearance": clearance})
    done = crawl(map(server.url, ["/products", "/clearance"]))
    assert shop.found(done) == sorted(shop.titles(*range(1, 7)) + titles(range(3)))


def test_the_summary_says_how_to_get_a_second_list(day):
    pages = [search(range(100 * n, 100 * n + 20), side=range(900 + 12 * n, 912 + 12 * n)) for n in (1, 2)]
    for _ in ("learning", "from the store"):
        [line] = [line for line in summary(day(*pages)).splitlines() if "another list" in line]
    sites = json.loads(line.partition("GI_SITES = ")[2].removesuffix("."))
    assert shop.found(day(*pages, settings={"GI_SITES": sites})) == titles(range(912, 936))


def test_the_summary_says_how_to_get_a_page_that_was_left_out(serve, crawl):
    server = serve({**shop.catalogue(2), "/": shop.frame(f"<h1>Welcome</h1><ul>{tiles(range(4))}</ul>")})
    urls = [server.url("/"), server.url("/products")]
    [line] = [line for line in summary(crawl(urls)).splitlines() if "left out" in line]
    sites = json.loads(line.partition("GI_SITES = ")[2].removesuffix("."))
    assert set(titles(range(4))) <= set(shop.found(crawl(urls, {"GI_SITES": sites})))
