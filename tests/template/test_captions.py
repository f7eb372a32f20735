"""A card's bare numbers are named by the icons, tooltips and words beside them."""

from datetime import date

import pytest

from scrapy_gi import Wrapper, induce
from tests.template.pages import card, page, things

NAMES = ["Ann Holt", "Tom Okafor", "Priya Raman", "Marta Ilves", "Hugh Bell"]
TOWNS = ["Leeds", "Bristol", "York", "Bath", "Derby"]


def baths(thing):
    return thing.rooms % 3 + 1


def each(markup, words=("bed", "bath"), around="<div>{}</div>"):
    return lambda t: around.format("".join(map(markup.format, words, (t.rooms, baths(t)))))


MARKUPS = {
    "icons beside elements": each('<i class="fa fa-{}"></i><span>{}</span>'),
    "icons beside bare text": each('<i class="icon-{}"></i> {} '),
    "icons after the values": each('{1} <img src="/i/{0}.png" alt="{0}">', ("Bedrooms", "Bathrooms")),
    "a set's own classes": each('<div><svg class="lucide lucide-{} h-4"></svg><b>{}</b></div>', ("bed-double", "bath")),
    "a name for scripts": each('<span><svg data-icon="{}"></svg> {}</span>'),
    "a custom element": each('<span><ion-icon name="{}-outline"></ion-icon> {}</span>'),
    "a test id": each('<div><svg data-testid="{}Icon"></svg><p>{}</p></div>', ("Bed", "Bathtub")),
    "emoji": each("<span>{} {}</span>", "🛏🛁"),
    "tooltips": each('<li data-bs-title="{}"><svg></svg>{}</li>', ("Bedrooms", "Bathrooms"), "<ul>{}</ul>"),
    "a label that has the value": each('<li aria-label="{1} {0}"><p>{1}</p></li>', ("bedrooms", "bathrooms")),
    "terms under their values": each("<dd>{1}</dd><dt>{0}</dt>", ("Beds", "Baths"), "<dl>{}</dl>"),
    "words after the values": each("<b>{1}</b> {0} ", ("beds", "baths")),
}


def read(markup):
    records = things(14)
    response = page("".join(card(thing, markup(thing)) for thing in records))
    return zip(records, Wrapper.from_json(induce([response]).to_json()).extract(response), strict=True)


@pytest.mark.parametrize("markup", MARKUPS)
def test_each_number_is_named_by_its_own_caption(markup):
    for thing, item in read(MARKUPS[markup]):
        assert (item["bedrooms"], item["bathrooms"]) == (thing.rooms, baths(thing))


def test_like_elements_after_different_icons_are_no_list():
    def facts(t):
        second = f'<i class="bath-icon"></i><span class=v>{baths(t)}</span>' * (t.n % 3 > 0)
        return (
            f'<div><span class=v>{TOWNS[t.n % 5]}</span><i class="bed-icon"></i><span class=v>{t.rooms}</span>{second}'
        )

    for thing, item in read(lambda t: f"{facts(t)}</div>"):
        assert (item["bedrooms"], item.get("bathrooms")) == (thing.rooms, baths(thing) if thing.n % 3 else None)


@pytest.mark.parametrize("ending", ["", ' in <a href="/filed/travel">Travel</a>'])
def test_a_byline_gives_its_author_and_its_date(ending):
    for thing, item in read(lambda t: f"<p>Posted by {NAMES[t.n % 5]} on March {t.day[-2:]}, 2024{ending}</p>"):
        assert (item["author"], item["date"]) == (NAMES[thing.n % 5], date.fromisoformat(thing.day))


def test_labels_part_a_text_that_has_only_spaces():
    for thing, item in read(lambda t: f"<small>Ref: A{t.id} Town: {TOWNS[t.n % 5]} Seller: {NAMES[t.n % 5]}</small>"):
        assert (item["city"], item["seller"]) == (TOWNS[thing.n % 5], NAMES[thing.n % 5])


def test_a_label_of_two_capitals_is_not_cut():
    for thing, item in read(lambda t: f"<small>Town: {TOWNS[t.n % 5]} Stock Number: A{t.id}</small>"):
        assert f"{TOWNS[thing.n % 5]} Stock" not in item.values()


def test_a_start_and_an_end_on_one_day_both_stay():
    times = '<p><time datetime="{0}T09:00">9am</time> – <time datetime="{0}T17:00">5pm</time></p>'
    for _, item in read(lambda t: times.format(t.day)):
        assert sorted(value.hour for value in item.values() if isinstance(value, date)) == [9, 17]


def test_words_about_stock_are_values_beside_a_count():
    def stock(t):
        return ["In stock", "Sold out"][t.n % 2] if t.n % 4 else f"Only {t.rooms} left"

    for thing, item in read(lambda t: f'<p class="stock">{stock(t)}</p>'):
        assert item["availability"] == stock(thing)


def test_a_line_comes_out_only_where_it_has_a_fact_that_no_field_has():
    def cards(extra):
        line = "<p>Published: {0.day} · Updated: 2024-04-0{0.rooms}{1}</p>"
        return page("".join(card(t, line.format(t, extra * (t.n == 2))) for t in things(14)))

    items = induce([cards("")]).extract(cards(" · Withdrawn"))
    assert [at for at, item in enumerate(items) if "Withdrawn" in item.get("details", "")] == [2]
    assert sum("details" in item for item in items) == 1
