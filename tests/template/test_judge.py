"""Whether pages show a list, one record each, or nothing, and how sure that is."""

import pytest

from scrapy_gi import induce
from tests.template.pages import WORDS, card, link, listing, page, things

FACETS = (
    "<div><ul>" + "".join(f'<li><a href="?f={w}">{w}</a> ({n + 2})</li>' for n, w in enumerate(WORDS)) + "</ul></div>"
)


def tiles(items):
    return "".join(
        f'<li class="tile"><a href="/item/{t.id}"><img src="/t/{t.id}.jpg"><b>{t.title}</b></a><i>£{t.price}</i></li>'
        for t in items
    )


SIDE_LISTS = {
    "nothing": "",
    "facets": FACETS,
    "headed suggestions": f"<div><h2>You may also like</h2><ul>{tiles(things(6, 7))}</ul></div>",
    "suggestions in German": f"<div><h3>Das könnte Ihnen auch gefallen</h3><ul>{tiles(things(6, 7))}</ul></div>",
    "named suggestions": f'<ul class="recently-viewed">{tiles(things(6, 7))}</ul>',
    "a sidebar": f"<aside><ul>{tiles(things(6, 7))}</ul></aside>",
}


def results(items, side):
    inner = "".join(map(card, items)) or "<p>No results found.</p>"
    return page(f'<div class="results">{inner}</div>{SIDE_LISTS[side]}')


@pytest.mark.parametrize("side", SIDE_LISTS)
def test_a_page_without_results_has_no_support(side):
    assert induce([results([], side)]).support < 0.3


@pytest.mark.parametrize("count", [1, 2, 12])
@pytest.mark.parametrize("side", SIDE_LISTS)
def test_the_results_come_out_and_no_side_list_does(side, count):
    items = things(count)
    wrapper = induce([results(items, side)])
    assert [record["title"] for record in wrapper.extract(results(items, side))] == [t.title for t in items]
    assert wrapper.support > 0.8 if count > 2 else wrapper.support > 0


@pytest.mark.parametrize("count", [2, 3])
def test_a_short_list_is_not_crowded_out_by_a_dozen_longer_menus(count):
    def menu(n):
        links = "".join(f'<a href="/{n}/{word}">{word} goods</a> ' for word in WORDS[:8])
        return f'<section class="part{n}">' + f'<div class="group{n}"><b>{WORDS[n]}</b>{links}</div>' * 6 + "</section>"

    items = things(count)
    response = page(f'<div class="results">{"".join(map(card, items))}</div>' + "".join(map(menu, range(12))))
    assert [record["title"] for record in induce([response]).extract(response)] == [t.title for t in items]


def test_a_wrapper_of_one_result_reads_a_full_page():
    wrapper, items = induce([results(things(1), "facets")]), things(9, 1)
    assert wrapper.support < 0.5
    assert [record["price"] for record in wrapper.extract(results(items, "facets"))] == [t.price for t in items]


def test_only_a_separate_list_is_a_supported_alternative():
    rows = "".join(f"<tr><td>{link(t)}</td><td>£{t.price}</td><td>{t.day}</td></tr>" for t in things(9, 3))
    grid = "".join(f'<div class="row">{"".join(map(card, things(4, seed)))}</div>' for seed in range(3))
    wrapper = induce([page(f"<div>{grid}</div><h2>Auctions</h2><table>{rows}</table>")])
    assert [each.records for each in wrapper.alternatives if each.support > 0.5] == [9]


def test_a_scope_leaves_no_doubt():
    assert induce([results([], "a sidebar")], scope="aside li").support == 1


def test_more_records_give_more_support():
    supports = [induce([listing(map(card, things(count)))]).support for count in (1, 3, 20)]
    assert supports == sorted(set(supports))


@pytest.mark.parametrize(
    ("title", "main"),
    [
        (
            "Sign in",
            '<form><label>E-mail: <input name="e"></label><label>Password: <input type="password"></label></form>',
        ),
        ("Contact us", "<p>Phone: 020 7946 0000</p><p>Fax: 020 7946 0001</p><p>Address: 1 Mill Lane</p>"),
        ("Privacy policy", "<p>Updated 1 March 2024</p>" + "".join(f"<p>{t.text} {t.text}</p>" for t in things(9))),
        ("Page not found", f"<p>{things(1)[0].text}</p>{SIDE_LISTS['headed suggestions']}"),
    ],
    ids=lambda value: value[:14],
)
def test_a_page_about_the_site_has_no_record(title, main):
    assert induce([page(f"<h1>{title}</h1>{main}")]).kind == "none"


def test_short_result_pages_under_a_table_of_filters_are_lists():
    def filtered(seed):
        rows = "".join(
            f"<tr><th>{word.title()} {seed}:</th><td><label><input type=checkbox>{WORDS[n + seed]}</label> "
            f"<label><input type=checkbox>{WORDS[n + 2 * seed]} ({n + seed})</label></td></tr>"
            for n, word in enumerate(WORDS[:12])
        )
        return page(f"<h1>{WORDS[seed].title()}</h1><table>{rows}</table><ul>{tiles(things(4, seed))}</ul>")

    wrapper = induce([filtered(1), filtered(2)])
    assert [record["title"] for record in wrapper.extract(filtered(3))] == [each.title for each in things(4, 3)]


def entries(names):
    return "".join(f'<li><a href="/wiki/{name.replace(" ", "_")}">{name}</a></li>' for name in names)


@pytest.mark.parametrize("order", [str, lambda name: name.split()[-1]], ids=["by first word", "by surname"])
def test_plain_links_in_alphabetical_order_are_an_index(order):
    names = sorted({thing.name.split()[1]: thing.name for thing in things(30)}.values(), key=order)
    response = page(f"<h1>Category: Painters</h1><p>These pages are in this category.</p><ul>{entries(names)}</ul>")
    assert [record["title"] for record in induce([response]).extract(response)] == names


def test_plain_links_in_no_order_are_a_menu():
    response = page(f"<h1>Search</h1><ul>{entries(thing.name for thing in things(20))}</ul>")
    assert induce([response]).kind == "none"


def test_a_pager_that_only_leads_back_speaks_for_a_short_last_page():
    rows = "".join(f"<li>{link(thing)} <i>{thing.name}</i> <u>{thing.day}</u></li>" for thing in things(3))
    pager = '<div><a href="/list/1">1</a> <a href="/list/2">2</a> <b>3</b></div>'
    with_pager, without = (induce([page(f"<ul>{rows}</ul>{end}", 3)]) for end in (pager, ""))
    assert with_pager.support > without.support


def test_a_hidden_list_has_less_support():
    rows = "".join(f"<li>{link(thing)} <i>{thing.name}</i> <u>{thing.day}</u></li>" for thing in things(6))
    hidden, shown = (induce([page(f"<ul {attribute}>{rows}</ul>")]) for attribute in ("hidden", ""))
    assert hidden.support < shown.support


def linked(word):
    return f'<a href="/topic/{word}">{word} works</a>'


ALONE = {
    "/shop/garden-twine/": (
        '<h1>Garden twine</h1><p>Strong and green.</p><span class="price">£4.50</span>'
        '<form method="post"><input type="submit" value="Buy"></form>'
    ),
    "/tasks/7": "<h1>The export drops a row</h1><table>{}</table><p>{}</p>".format(
        "".join(
            f"<tr><th>{one.title()}:</th><td>{linked(one)}</td><th>{other.title()}:</th><td>{linked(other)}</td></tr>"
            for one, other in zip(WORDS[:4], WORDS[4:8], strict=True)
        ),
        things(1)[0].text,
    ),
    "/news/12": (
        '<h1>The roof is mended</h1><p class="author">By <a href="/users/3">Ann Reed</a> '
        f'<span title="2024-03-02 10:47">a year ago</span></p><p>{things(1)[0].text} {things(1, 1)[0].text}</p>'
    ),
}


@pytest.mark.parametrize("path", ALONE)
def test_one_plain_page_about_an_item_is_a_detail_page(path):
    assert induce([page(ALONE[path]).replace(url=f"https://shop.example{path}")]).kind == "detail"
