"""What the sample never showed: a sale, an item out of stock, a missing fact."""

from decimal import Decimal

import pytest

from scrapy_gi import Wrapper, induce
from tests.template.pages import link, listing, page, things

PLAIN = '<p class="price">£{0}</p>'
WOO = '<span class="woocommerce-Price-amount amount"><bdi><span class="currency">£</span>{%d}</bdi></span>'
WOO_SALE = (
    f'<span class="price"><del aria-hidden="true">{WOO % 0}</del> <span class="screen-reader-text">Original price '
    f'was: £{{0}}.</span><ins aria-hidden="true">{WOO % 1}</ins><span class="screen-reader-text">Current price is: '
    "£{1}.</span></span>"
)
SHOPIFY = (
    '<div class="price%s"><div class="price__regular"><span class="visually-hidden">Regular price</span>'
    '<span class="price-item price-item--regular">£{%d}</span></div><div class="price__sale">'
    '<span class="visually-hidden">Regular price</span><span><s class="price-item price-item--regular">%s</s></span>'
    '<span class="visually-hidden">Sale price</span><span class="price-item price-item--sale">£{%d}</span></div></div>'
)
#: The usual markup, and the markup of a sale from {0} to {1}.
SALES = {
    "del and ins": (PLAIN, '<p class="price"><del>£{0}</del> <ins>£{1}</ins></p>'),
    "the new price first": (PLAIN, '<p class="price">£{1} <s>£{0}</s></p>'),
    "a bare new price": (PLAIN, '<p class="price"><strike>£{0}</strike>£{1}</p>'),
    "a style": (PLAIN, '<p class="price" style="text-decoration: line-through">£{0}</p><b>£{1}</b>'),
    "was and now": (PLAIN, '<p class="price"><span class="was">£{0}</span> <span class="now">£{1}</span></p>'),
    "words": (PLAIN, '<p class="price">Was £{0} Now £{1}</p>'),
    "labels": (PLAIN, '<p class="price"><span>Now <b>£{1}</b></span> <span>Was <b>£{0}</b></span></p>'),
    "siblings": (PLAIN, '<p class="price price--old">£{0}</p><p class="price price--sale">£{1}</p>'),
    "another tag": (PLAIN, '<s class="price">£{0}</s><p class="sale-price">£{1}</p>'),
    "camel case": (PLAIN, '<div class="Card_oldPrice__x1">£{0}</div><div class="Card_newPrice__k9">£{1}</div>'),
    "a utility class": (PLAIN, '<p class="price text-red">£{1}</p><p class="text-gray line-through">£{0}</p>'),
    "hashed classes": (PLAIN, '<p class="price"><span class="x8fk">£{0}</span><span class="p0qz">£{1}</span></p>'),
    "a saving": (PLAIN, '<p class="price"><del>£{0}</del> <em>Save £3</em> <span>£{1}</span> <i>-20%</i></p>'),
    "a unit price": (PLAIN, '<p class="price"><span>£{1}</span><del>£{0}</del><small>£0.50 per kg</small></p>'),
    "a regular price": (PLAIN, '<p class="price original">£{0}</p><p class="price">£{1}</p>'),
    "one sign": (PLAIN, '<p class="price"><del>{0}</del> £{1}</p>'),
    "no sign": ('<p class="price">{0}</p>', '<p class="price"><del>{0}</del> <ins>{1}</ins></p>'),
    "the sign last": ('<p class="price">{0} kr</p>', '<p class="price"><s>{0} kr</s> {1} kr</p>'),
    "microdata": (
        '<meta itemprop="price" content="{0}">' + PLAIN,
        '<meta itemprop="price" content="{0}"><p class="price"><del>£{0}</del> <ins>£{1}</ins></p>',
    ),
    "WooCommerce": (
        f'<span class="price">{WOO % 0}</span>',
        WOO_SALE,
    ),
    "Shopify": (SHOPIFY % ("", 0, "", 0), SHOPIFY % (" price--on-sale", 1, "£{0}", 1)),
    "Shopify, older": (SHOPIFY % ("", 0, "", 0), SHOPIFY % (" price--on-sale", 0, "£{0}", 1)),
}


def product(thing, markup):
    prices = markup.format(f"{thing.price}.50", f"{thing.price - 7}.25")
    return f'<div class="card"><img src="/p/{thing.id}.jpg"><h2>{link(thing)}</h2><div class="box">{prices}</div></div>'


def later(usual, changed):
    """The things of a later page, whose second one has changed, and their records from a saved wrapper."""
    wrapper = Wrapper.from_json(induce([listing(product(thing, usual) for thing in things(12))]).to_json())
    items = things(3, 1)
    return items, wrapper.extract(listing(product(thing, changed if thing.n == 1 else usual) for thing in items))


def prices_of(thing, *, reduced):
    old, new = Decimal(f"{thing.price}.50"), Decimal(f"{thing.price - 7}.25")
    return (new, old, None) if reduced else (old, None, None)


def prices_in(record):
    return record.get("price"), record.get("old_price"), record.get("price_text")


@pytest.mark.parametrize("markup", SALES)
def test_a_sale_that_starts_later_gives_both_prices(markup):
    items, records = later(*SALES[markup])
    assert list(map(prices_in, records)) == [prices_of(thing, reduced=thing.n == 1) for thing in items]


@pytest.mark.parametrize("markup", SALES)
@pytest.mark.parametrize("reduced", [[0], [1, 4, 7, 10], range(10)], ids=["one", "some", "most"])
def test_a_sale_in_the_sample_gives_both_prices(markup, reduced):
    items = things(12)
    response = listing(product(thing, SALES[markup][thing.n in reduced]) for thing in items)
    records = induce([response]).extract(response)
    assert [prices_in(each)[:2] for each in records] == [prices_of(t, reduced=t.n in reduced)[:2] for t in items]


@pytest.mark.parametrize(
    "extra",
    [
        '<span class="shipping">£3.99</span>',
        "<span>+ £3.99 delivery</span>",
        "<span>£3.99</span>",
        '<span class="delivery"><del>£1500</del> free</span>',
        "<del hidden>£1500</del>",
        '<span class="new">Save £5</span>',
        '<span class="sale">20% off</span><span class="new">2025</span>',
        "<span>or 3 payments of £2</span>",
    ],
)
def test_other_amounts_are_no_sale(extra):
    items, records = later(PLAIN, PLAIN + extra)
    assert prices_in(records[1]) == prices_of(items[1], reduced=False)


def test_a_sale_is_no_reason_to_learn_again():
    wrapper = induce([listing(product(thing, PLAIN) for thing in things(12))])
    assert wrapper.read(listing([product(things(1, 1)[0], SALES["siblings"][1])])).unmatched() == [[]]


def test_a_sale_price_alone_is_the_price():
    items, records = later(PLAIN, '<span class="sale-price">£{0}</span>')
    assert prices_in(records[1]) == prices_of(items[1], reduced=False)


def test_a_reduced_rent_keeps_its_period():
    _, records = later('<p class="price">£{0}/month</p>', '<p class="price"><del>£{0}</del> £{1}/month</p>')
    assert records[1]["price"] < records[1]["old_price"]
    assert records[1]["price_unit"] == records[0]["price_unit"]


def test_a_range_is_no_sale():
    _, records = later(PLAIN, '<p class="price"><span>£{1}</span> – <span>£{0}</span></p>')
    assert "old_price" not in records[1]


def test_cents_in_their_own_element_stay_with_their_price():
    usual = '<p class="price">£{0}</p>'
    _, records = later(usual, '<p class="price"><del>£1200<sup>50</sup></del> £9<sup>99</sup></p>')
    assert prices_in(records[1]) == (Decimal("9.99"), Decimal("1200.50"), None)


def test_a_sale_on_a_detail_page_is_not_that_of_a_related_item():
    def detail(thing, markup):
        own = markup.format(f"{thing.price}.50", f"{thing.price - 7}.25")
        related = "".join(product(other, SALES["del and ins"][1]) for other in things(4, thing.id))
        facts = f"<ul><li>Maker: {thing.name}</li><li>Rooms: {thing.rooms}</li></ul><p>{thing.text * 6}</p>"
        return page(f"<main><div><h1>{thing.title}</h1>{own}</div>{facts}</main><aside>{related}</aside>", thing.id)

    *sample, thing = things(5)
    wrapper = induce([detail(each, PLAIN) for each in sample], kind="detail")
    for markup in (PLAIN, SALES["del and ins"][1], SALES["another tag"][1]):
        [record] = wrapper.extract(detail(thing, markup))
        assert prices_in(record) == prices_of(thing, reduced=markup != PLAIN)


@pytest.mark.parametrize(
    ("changed", "state"),
    [
        ('<p class="stock in-stock">Out of stock</p>', "Out of stock"),
        ('<p class="stock out-of-stock">Out of stock</p>', "Out of stock"),
        ('<span class="flag">New</span><div class="sold"><b>Sold out</b></div>', "Sold out"),
        ('<p class="gone">Discontinued</p>', "Discontinued"),
        ('<span class="flag">New</span>', None),
        ("", None),
    ],
)
@pytest.mark.parametrize("classes", ["stock in-stock", "in-stock"])
def test_an_item_that_goes_out_of_stock_says_so(classes, changed, state):
    button = "<p><button>Add to basket</button></p>"
    _, records = later(f'{PLAIN}<p class="{classes}">In stock</p>{button}', PLAIN + changed + button)
    assert [record.get("availability") for record in records] == ["In stock", state, "In stock"]


TOWNS = ["Leeds", "York", "Bath", "Hull", "Derby"]
ROWS = {
    "icon classes": ('<li><i class="fa fa-bed"></i>{0.rooms}</li>', '<li><i class="fa fa-bath"></i>{0.n}</li>'),
    "drawn icons": ('<li><svg><path d="M1 1"/></svg>{0.rooms}</li>', '<li><svg><path d="M2 2"/></svg>{0.n}</li>'),
    "pictures": ('<li><img src="/bed.png"><b>{0.rooms}</b></li>', '<li><img src="/bath.png"><b>{0.n}</b></li>'),
    "units": ("<li><b>{0.rooms}</b> beds</li>", "<li><b>{0.area}</b> m²</li>", "<li><b>{0.n}</b> baths</li>"),
    "lines": ("{0.name} Ltd<br>", "{1}<br>", "{0.tags[0]} district<br>"),
    "blocks": ("<div><b>{0.name}</b></div>", "<div><b>{0.day}</b></div>", "<div><b>{0.text}</b></div>"),
    "known words": ("<p>{0.name}</p>", "<p>{1}</p>"),
}


@pytest.mark.parametrize("name", ROWS)
def test_a_missing_fact_moves_and_drops_no_other(name):
    def record(thing, without=None):
        facts = [each.format(thing, TOWNS[thing.n % 5]) for n, each in enumerate(ROWS[name]) if n != without]
        return product(thing, f"{PLAIN}<ul>{''.join(facts)}</ul>")

    wrapper = induce([listing(map(record, things(20)))])
    thing = things(9, 1)[8]
    [whole] = wrapper.extract(listing([record(thing)]))
    lost = []
    for without in range(len(ROWS[name])):
        [lacking] = wrapper.extract(listing([record(thing, without)]))
        assert dict(lacking).items() < dict(whole).items()
        lost += whole.keys() - lacking.keys()
    assert len(lost) == len(set(lost))


@pytest.mark.parametrize("line", ["{}<br>", "<span>{}</span>"])
def test_a_text_whose_place_is_in_doubt_is_kept(line):
    def record(thing, lines):
        return product(thing, f"{PLAIN}<p>{''.join(map(line.format, lines))}</p>")

    names = [thing.name for thing in things(40, 2)]
    wrapper = induce([listing(record(thing, names[thing.n :: 20]) for thing in things(20))])
    [lacking] = wrapper.extract(listing([record(things(1, 1)[0], ["Hazel Wood"])]))
    assert lacking["unplaced"] == ["Hazel Wood"]
    assert "Hazel Wood" not in lacking.values()


def test_a_fact_with_a_new_icon_takes_no_place():
    bed, bath = ROWS["icon classes"]
    wrapper = induce([listing(product(t, f"{PLAIN}<ul>{(bed + bath).format(t)}</ul>") for t in things(12))])
    thing = things(9, 1)[8]
    facts = f'<ul>{bath.format(thing)}<li><i class="fa fa-car"></i>1</li></ul>'
    [record] = wrapper.extract(listing([product(thing, PLAIN + facts)]))
    assert (record.get("bedrooms"), record.get("bathrooms")) == (None, 8)
