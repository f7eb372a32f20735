"""Pages of one record each."""

import json

import pytest
from scrapy import Request

from scrapy_gi import Wrapper, induce
from scrapy_gi.template.records.subject import LISTED_TITLE
from scrapy_gi.tools.export import run_spider, spider_source
from tests.template.pages import card, link, listing, page, things
from training.written import sites


def detail(thing, strip=card):
    facts = [("Floors", thing.rooms)] * (thing.n != 1) + [("Owner", thing.name), ("Windows", thing.area)]
    rows = "".join(f"<tr><td>{name}</td><td>{value}</td></tr>" for name, value in facts)
    banner = "<div><p>Reduced this week</p></div>" * (thing.n == 4)
    related = "".join(map(strip, things(4, thing.id)))
    return page(
        f'{banner}<div><h1 class="name">{thing.title}</h1><img class="photo" src="/p/{thing.id}.jpg">'
        f'<p class="price">£{thing.price}</p><p class="about">{thing.text} {thing.text}</p><table>{rows}</table></div>'
        f"<div><h2>You may also like</h2><ul>{related}</ul></div>",
        thing.id,
    )


def test_what_differs_between_pages_is_the_record():
    items = things(6)
    wrapper = induce(map(detail, items[:3]))
    assert wrapper.kind == "detail"
    for thing in items:
        [record] = wrapper.extract(detail(thing))
        assert (record["title"], record["price"], record["windows"]) == (thing.title, thing.price, thing.area)
        assert record.get("floors") == (None if thing.n == 1 else thing.rooms)
        assert record["image"] == f"https://shop.example/p/{thing.id}.jpg"


def test_related_items_are_left_out():
    for strip in (card, lambda other: f"<li>{link(other)} <span>£{other.price}</span></li>"):
        items = things(3)
        wrapper = induce(detail(thing, strip) for thing in items)
        [record] = wrapper.extract(detail(items[0], strip))
        assert not any(other.title in str(dict(record)) for other in things(4, items[0].id))


def test_one_page_is_enough_when_its_kind_is_given():
    first, second = things(2)
    [record] = induce([detail(first)], kind="detail").extract(detail(second))
    assert (record["title"], record["price"], record["windows"]) == (second.title, second.price, second.area)


def test_category_pages_with_their_own_introductions_are_lists():
    def category(seed):
        [intro] = things(1, seed + 50)
        cards = "".join(map(card, things(6, seed)))
        return page(f"<h2>{intro.title}</h2><p>{intro.text * 5}</p><p>{intro.name}</p><div>{cards}</div>", seed)

    assert induce(map(category, (1, 2, 3))).kind == "list"


def test_a_list_page_is_no_record_of_a_detail_wrapper():
    assert induce(map(detail, things(3))).extract(listing([])) == []


def test_what_every_page_says_of_the_site_is_no_field():
    head = (
        '<meta property="og:title" content="The best shop for things of all kinds">'
        '<script type="application/ld+json">{"@type": "Store", "genre": "Homeware"}</script></head>'
    )
    items = things(3)
    pages = [each.replace(body=each.text.replace("h1", "h2").replace("</head>", head)) for each in map(detail, items)]
    [record] = induce(pages).extract(pages[0])
    assert (record["title"], record.get("genre")) == (items[0].title, None)


def product(t, facts=None, after="", price=None):
    rows = facts or f"<table><tr><th>Floors<td>{t.rooms}<tr><th>Owner<td>{t.name}<tr><th>Windows<td>{t.area}</table>"
    return page(
        f'<div class="basket"><b>Total:</b> <span class="price">£{t.n}.00</span></div><div class="product">'
        f'<div class="top"><img src="/p/{t.id}.jpg"><h1>{t.title}</h1><p class="cost">{price or amount(t.price)}</p>'
        f"<button>Add to basket</button></div>{rows}{after}</div>",
        t.id,
    )


def amount(value):
    return f'<span class="price">£{value}</span>'


def pairs(write, between=""):
    return lambda t: between.join(map(write, ("Floors", "Owner", "Windows"), (t.rooms, t.name, t.area)))


SPECIFICATIONS = {
    "definitions": lambda t: "<dl>" + pairs("<dt>{}<dd>{}".format)(t) + "</dl>",
    "two to a row": lambda t: (
        f"<table><tr><th>Floors<td>{t.rooms}<th>Owner<td>{t.name}<tr><th>Windows<td>{t.area}</table>"
    ),
    "headers above": lambda t: (
        f"<table><tr><th>Floors<th>Owner<th>Windows<tr><td>{t.rooms}<td>{t.name}<td>{t.area}</table>"
    ),
    "bold labels": lambda t: "<p>" + pairs("<b>{}:</b> {}".format, "<br>")(t) + "</p>",
    "labels over their values": pairs("<p><b>{}:</b><br>{}</p>".format),
    "plain lines": lambda t: "<p>" + pairs("{}: {}".format, "<br>")(t) + "</p>",
    "list items": lambda t: "<ul>" + pairs("<li>{}: {}".format)(t) + "</ul>",
    "bare pairs": lambda t: "<div>" + pairs("<div><span>{}</span><span>{}</span></div>".format)(t) + "</div>",
}


@pytest.mark.parametrize("sample", [1, 3])
@pytest.mark.parametrize("layout", SPECIFICATIONS)
def test_specifications_are_read_by_their_labels(layout, sample):
    items = things(5)
    pages = [product(t, SPECIFICATIONS[layout](t)) for t in items]
    wrapper = induce(pages[:sample])
    for thing, response in zip(items, pages, strict=True):
        [record] = wrapper.extract(response)
        assert (record["title"], record["price"]) == (thing.title, thing.price)
        assert (record["owner"], record["windows"]) == (thing.name, thing.area)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_a_strip_that_the_sample_lacked_fills_no_gap(count):
    items = things(4)
    wrapper = induce(map(product, items[:3]))
    strip = "".join(card(other, f'<p class="cost">{amount(other.price)}</p>') for other in things(count, 9))
    [record] = wrapper.extract(product(items[3], after=f"<h2>Recently viewed</h2><div>{strip}</div>", price=" "))
    assert (record["title"], record.get("price")) == (items[3].title, None)


@pytest.mark.parametrize("sample", [1, 3])
@pytest.mark.parametrize("heading", ["<h2>Reviews</h2>", ""])
def test_many_reviews_make_no_list_and_give_no_value(heading, sample):
    def reviewed(t):
        reviews = "".join(
            f'<li><h3>{o.title}</h3><b class="author">{o.name}</b> <i>{o.day}</i> <i>{o.rooms}</i><p>{o.text}</p></li>'
            for o in things(12 + t.n, t.id)
        )
        return product(t, after=f"<div>{heading}<ul>{reviews}</ul></div>")

    items = things(3)
    [record] = induce(map(reviewed, items[:sample])).extract(reviewed(items[0]))
    assert record["price"] == items[0].price
    assert not any(
        other.text in str(dict(record)) or other.name in record.values() for other in things(12, items[0].id)
    )


def test_a_sale_that_starts_later_gives_the_new_price():
    *sample, thing = things(4)
    on_sale = product(thing, price=f"<del>{amount(thing.price + 50)}</del> <ins>{amount(thing.price)}</ins>")
    [record] = induce(map(product, sample)).extract(on_sale)
    assert (record["price"], record.get("old_price")) == (thing.price, thing.price + 50)


def test_a_sale_that_has_ended_leaves_no_old_price():
    def on_sale(thing):
        return product(thing, price=f"<del>{amount(thing.price + 50)}</del> <ins>{amount(thing.price)}</ins>")

    first, second, third, last = things(4)
    wrapper = induce([on_sale(first), product(second), on_sale(third)])
    [record] = wrapper.extract(product(last))
    assert (record["price"], record.get("old_price")) == (last.price, None)


def test_an_unnamed_trail_gives_the_category():
    def filed(thing):
        trail = f'<p><a href="/">Home</a> &gt; <a href="/c/{thing.n}">{thing.name}</a> &gt; {thing.title}</p>'
        return page(f"{trail}<main><h1>{thing.title}</h1>{amount(thing.price)}</main>", thing.id)

    *sample, thing = things(4)
    [record] = induce(map(filed, sample), kind="detail", fields=["title", "category"]).extract(filed(thing))
    assert record["category"] == thing.name


def test_facts_are_told_apart_by_their_icons():
    def summary(thing):
        facts = [("pin", thing.name), ("calendar", thing.day), ("tag", f"£{thing.price}")][thing.n == 4 :]
        return "<ul>" + "".join(f'<li><i class="icon-{icon}"></i> {value}</li>' for icon, value in facts) + "</ul>"

    for thing, record in records_of(summary):
        assert (record["price"], str(record["date"])) == (thing.price, thing.day)


def test_the_title_is_found_in_each_of_a_sites_templates():
    def either(t):
        response = product(t)
        other = response.text.replace("<h1>", '<h2 class="title">').replace("</h1>", "</h2>")
        return response.replace(body=other.replace("<title>Results", f"<title>{t.title}")) if t.n % 2 else response

    items = things(6)
    wrapper = induce(map(either, items[:4]))
    assert [wrapper.extract(either(t))[0]["title"] for t in items] == [t.title for t in items]


def records_of(body, count=5):
    """Learns from three pages whose heading `body(thing)` follows, and reads them all."""
    items = things(count)
    pages = [page(f"<main><h1>{thing.title}</h1>{body(thing)}</main>", thing.id) for thing in items]
    wrapper = induce(pages[:3], kind="detail")
    return [(thing, dict(*wrapper.extract(each))) for thing, each in zip(items, pages, strict=True)]


def line(label, value):
    return f"<div><b>{label}:</b> {value}</div>"


def test_labels_that_differ_only_in_a_number_are_two_facts():
    def codes(thing):
        lines = [line("ISBN-10", f"{thing.id:09}X"), line("ISBN-13", f"978-{thing.id:010}")]
        return "".join(lines[:: -1 if thing.n == 4 else 1])

    for thing, record in records_of(codes):
        assert {f"{thing.id:09}X", f"978-{thing.id:010}"} <= set(record.values())


def test_a_box_named_for_reviews_that_has_none_belongs_to_the_subject():
    def box(thing):
        return f'<div class="review-panel">{line("Author", thing.name)}<p>{thing.text * 3}</p></div>'

    assert all(record["author"] == thing.name for thing, record in records_of(box))


def test_a_heading_over_several_blocks_hides_none_of_their_facts():
    def section(thing):
        price = f'<div class="price">£{thing.price}</div>'
        return f'<section><h2>Offer</h2><div>{price}<div class="seller">{thing.name}</div></div></section>' * 3

    assert all(record["price"] == thing.price for thing, record in records_of(section))


def test_the_record_that_led_to_a_page_shows_which_text_is_its_title():
    def plain(thing):
        response = page(f"<h2>Sold by {thing.name}</h2><div><b>{thing.title}</b></div>{amount(thing.price)}", thing.id)
        return response.replace(request=Request(response.url, meta={LISTED_TITLE: thing.title}))

    *sample, thing = things(4)
    assert induce(map(plain, sample), kind="detail").extract(plain(thing))[0]["title"] == thing.title


def test_a_strip_in_the_same_kind_of_box_fills_no_gap():
    def built(thing):
        strip = "".join(card(other, amount(other.price)) for other in things(3, thing.id))
        own = amount(thing.price) * (thing.n < 4)
        return f'<div class="widget">{own}</div><div class="widget"><div class="related">{strip}</div></div>'

    assert all(record.get("price") == (thing.price if thing.n < 4 else None) for thing, record in records_of(built))


def test_a_value_is_read_without_its_hidden_sort_key():
    def owner(thing):
        return f'<dl><dt>Owner<dd><span style="display:none">{thing.id}</span>{thing.name}</dl>{amount(thing.price)}'

    assert all(record["owner"] == thing.name for thing, record in records_of(owner))


def test_the_tables_that_lay_a_page_out_are_no_list():
    pages = next(pages for site, pages, _ in sites() if "toyplanet" in site["id"])
    assert induce(pages[:3]).kind == "detail"


def test_a_cell_is_read_by_the_header_above_it():
    def table(thing):
        cells = [("Floors", thing.rooms), ("Owner", thing.name), ("Windows", thing.area)][thing.n == 4 :]
        headers, values = zip(*cells, strict=True)
        return "<table><tr>" + "".join(map("<th>{}".format, headers)) + "<tr>" + "".join(map("<td>{}".format, values))

    for thing, record in records_of(lambda thing: table(thing) + "</table>"):
        assert (record.get("floors"), record["windows"]) == (thing.rooms if thing.n != 4 else None, thing.area)


def test_a_line_break_parts_two_values():
    def imprint(thing):
        return f'<div class="publisher">{thing.name}<br>March {thing.n + 13}, 2021</div>'

    for thing, record in records_of(imprint):
        assert (record["publisher"], record["date"].day) == (thing.name, thing.n + 13)


def test_like_boxes_of_labelled_facts_are_not_other_items():
    def editions(thing):
        links = (f'<a href="/publisher/{n}">{thing.name}{" Abroad" * n}</a>' for n in range(3))
        facts = (line("Pages", thing.area + n) + line("Publisher", each) for n, each in enumerate(links))
        return "<ul>" + "".join(f'<li><img src="/flag.png"><div>Edition</div>{each}</li>' for each in facts) + "</ul>"

    for thing, record in records_of(editions):
        assert (record["pages"], record["publisher"]) == (thing.area, thing.name)


def stating(thing, body, statement):
    script = f'<script type="application/ld+json">{json.dumps(statement)}</script>'
    return page(f"<main><h1>{thing.title}</h1>{body}</main>{script}", thing.id)


def test_json_ld_is_read_of_the_thing_that_bears_the_title():
    def stated(thing):
        shop = {"@type": "Store", "name": "Shop", "sku": "none", **dict.fromkeys("abcdefgh", "x")}
        writer = {"@type": "Person", "@id": "#writer", "name": thing.name}
        book = {"@type": "Book", "name": thing.title, "author": {"@id": "#writer"}, "sku": f"B-{thing.id}"}
        return stating(thing, amount(thing.price), {"@graph": [shop, writer, book]})

    items = things(5)
    wrapper = induce(map(stated, items[:3]), fields=["author", "sku"])
    for thing in items:
        [record] = wrapper.extract(stated(thing))
        assert (record["author"], record["sku"]) == (thing.name, f"B-{thing.id}")


def test_a_stated_value_is_no_second_column_and_fills_in_for_the_shown_one():
    def stated(thing):
        shown = f'<p class="maker">{thing.name}</p>' * (thing.n < 4) + amount(thing.price)
        return stating(thing, shown, {"@type": "Product", "name": thing.title, "brand": {"name": thing.name}})

    items = things(5)
    wrapper = induce(map(stated, items[:3]))
    for thing in items:
        [record] = wrapper.extract(stated(thing))
        assert [name for name, value in record.items() if value in (thing.name, thing.title)] == ["title", "brand"]


def test_a_fact_that_only_a_script_has_is_read_and_exported():
    def scripted(thing):
        others = [{"title": other.title, "sku": f"B-{other.id}"} for other in things(3, thing.id)]
        state = json.dumps({"seen": others, "item": {"title": thing.title, "sku": f"B-{thing.id}", "theme": "dark"}})
        return product(thing, after=f"<script>window.state = {state};</script>")

    items = things(5)
    pages = list(map(scripted, items))
    wrapper = Wrapper.from_json(induce(pages[:3], fields=["title", "price", "sku"]).to_json())
    exported = run_spider(spider_source(wrapper, pages, "shop", []), pages)
    for records in (map(wrapper.extract, pages), exported):
        assert [record["sku"] for [record] in records] == [f"B-{thing.id}" for thing in items]


def test_a_teaser_for_a_like_page_gives_no_value():
    def job(thing):
        [other] = things(1, thing.id)
        teaser = f'<div><h3><a href="/jobs/{other.id}">{other.title}</a></h3><p class="company">{other.name}</p></div>'
        return product(thing, after=teaser).replace(url=f"https://shop.example/jobs/{thing.id}")

    items = things(3)
    [record] = induce(map(job, items)).extract(job(items[0]))
    assert record["title"] == items[0].title
    assert things(1, items[0].id)[0].name not in record.values()


def things_and_records(body, count=5):
    """Each thing with its record, by a wrapper that saw the first three."""
    items = things(count)
    pages = [page(body(thing), thing.id) for thing in items]
    wrapper = induce(pages[:3])
    return [(thing, dict(next(iter(wrapper.extract(each))))) for thing, each in zip(items, pages, strict=True)]


def test_a_title_in_a_box_like_the_texts_is_no_part_of_the_text():
    def body(thing):
        text = f'<div class="padded entry-content"><p>{thing.text * 3}</p><p>{thing.text * 2}</p></div>'
        return f'<main><div class="padded group"><h1>{thing.title}</h1></div>{text}</main>'

    for thing, record in things_and_records(body):
        assert record["title"] == thing.title
        assert record["description"].startswith(thing.text[:20])


def test_a_badge_does_not_make_the_price_box_a_suggestion():
    def body(thing):
        box = f'<span>Bestseller</span><div class="price">£{thing.price}</div><button>Add to basket</button>'
        extras = "".join(f"<button>{words}</button>" for words in ("Collect from a shop", "Pay in instalments"))
        return f'<h1>{thing.title}</h1><div class="offer">{box}{extras}</div><p class="about">{thing.text * 2}</p>'

    assert all(record["price"] == thing.price for thing, record in things_and_records(body))


def test_a_box_of_news_gives_no_facts_but_small_headings_are_labels():
    def body(thing):
        [story] = things(1, thing.id)
        facts = f"<h3>Education</h3><p>School of {thing.name}</p><h3>Admitted</h3><p>Bar no. {thing.area}</p>"
        news = f'<h2>Latest news</h2><a href="/news/{story.id}">{story.title}</a><time>2 May 20{10 + thing.n}</time>'
        return f'<h1>{thing.title}</h1><p class="about">{thing.text * 2}</p><div>{facts}</div><div>{news}</div>'

    for thing, record in things_and_records(body):
        assert thing.name in record["education"]
        assert "date" not in record


def test_all_of_a_posts_categories_come_out():
    def categories(thing):
        return ["Fruit", "Tools", "Wildlife", "Soil"][thing.n % 3 :][: 1 + thing.n % 2]

    def body(thing):
        links = ", ".join(f'<a href="/category/{name.lower()}/">{name}</a>' for name in categories(thing))
        filed = f'<div><span class="cat-links">Filed under {links}</span></div>'
        return f'<article><h1>{thing.title}</h1><div class="content"><p>{thing.text * 4}</p></div>{filed}</article>'

    assert all(record["category"] == categories(thing) for thing, record in things_and_records(body))


def test_tabs_hold_separate_texts():
    def body(thing):
        tabs = {"Description": thing.text * 3, "Delivery": f"It leaves {thing.name} within two working days. " * 3}
        panels = (
            f'<div class="panel" id="tab-{name}"><h2>{name}</h2><p>{text}</p></div>' for name, text in tabs.items()
        )
        return f'<h1>{thing.title}</h1><p class="price">£{thing.price}</p><div>{"".join(panels)}</div>'

    assert all(record["description"] == (thing.text * 3).strip() for thing, record in things_and_records(body))


def test_the_price_of_the_shown_variant_is_the_price():
    def body(thing):
        hidden = f'<li style="display:none"><span class="price">£{thing.price + 5}</span></li>' * (thing.n % 2)
        variants = f'<ul class="variants"><li><span class="price">£{thing.price}</span></li>{hidden}</ul>'
        return f'<h1>{thing.title}</h1><p class="about">{thing.text * 2}</p>{variants}<button>Add to basket</button>'

    assert all(record["price"] == thing.price for thing, record in things_and_records(body))


def test_an_articles_standfirst_is_its_summary():
    def body(thing):
        [lead] = things(1, thing.id)
        top = f'<div class="top"><h1>{thing.title}</h1><p class="intro">{lead.text} {lead.title}.</p></div>'
        return f'{top}<div class="content"><p>{thing.text * 4}</p><p>{thing.text * 3}</p></div>'

    for thing, record in things_and_records(body):
        assert record["description"].startswith(thing.text)
        assert record["summary"].startswith(things(1, thing.id)[0].text)
