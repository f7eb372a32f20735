"""Pages of one record each."""

from scrapy_gi import induce
from tests.template.pages import card, link, listing, page, things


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
