"""Facts that detail pages show with no label of the usual kind."""

import pytest

from scrapy_gi import induce
from tests.template.pages import page, things

COLOURS = ["Red", "Blue", "Grey"]


def text_of(thing, seed=0):
    return " ".join(other.text for other in things(3, thing.id + seed))


def paragraphs(thing, seed=0):
    return f"<p>{text_of(thing, seed)}</p><p>{text_of(thing, seed + 1)}</p>"


def read(markup, sample=3):
    def page_of(t):
        return page(f'<main><h1>{t.title}</h1><p class="price">£{t.price}</p>{markup(t)}</main>', t.id)

    wrapper = induce(list(map(page_of, things(sample))), kind="detail")
    return [(thing, wrapper.extract(page_of(thing))[0]) for thing in things(5)]


@pytest.mark.parametrize("sample", [1, 3])
@pytest.mark.parametrize(
    "fact", ['<i class="fa fa-{}"></i><span>{}</span>', '<div><i class="fa fa-{}"></i> {}</div>'], ids=["flat", "boxed"]
)
def test_icons_name_the_values_after_them(fact, sample):
    for thing, item in read(
        lambda t: f"<div>{fact.format('bed', t.rooms)}{fact.format('bath', t.n + 7)}</div>", sample
    ):
        assert (item["bedrooms"], item["bathrooms"]) == (thing.rooms, thing.n + 7)


def test_a_row_may_hold_two_pairs_of_plain_cells():
    rows = "<tr><td>Brand<td>{0.name}<td>Weight<td>{0.rooms} kg<tr><td>Colour<td>{1}<td>Width<td>{0.area} cm"
    for thing, item in read(lambda t: f"<table>{rows.format(t, COLOURS[t.n % 3])}</table>"):
        assert (item["brand"], item["weight"], item["width"]) == (thing.name, thing.rooms, thing.area)


def test_contacts_and_coordinates_come_from_the_markup():
    markup = (
        '<p><a href="tel:01134960{0.id}">Call</a></p><div><a href="mailto:a{0.id}@x.example">Write</a></div>'
        '<div id="map" data-lat="53.{0.id}25" data-lng="-1.{0.id}75"></div>'
    )
    for thing, item in read(markup.format):
        assert (item["phone"], item["email"]) == (f"01134960{thing.id}", f"a{thing.id}@x.example")
        assert (item["latitude"], item["longitude"]) == (float(f"53.{thing.id}25"), float(f"-1.{thing.id}75"))


def test_an_icon_near_the_title_is_not_the_picture():
    def markup(t):
        return f'<img src="/icons/mail.png"><div class="text">{paragraphs(t)}</div><img src="/p/{t.id}.jpg">'

    for thing, item in read(markup, sample=1):
        assert item["image"] == f"https://shop.example/p/{thing.id}.jpg"


def test_a_text_does_not_open_with_its_wrapped_heading():
    for thing, item in read(lambda t: f'<div class="about"><div><h2>Synopsis</h2>{paragraphs(t)}</div></div>'):
        assert item["description"] == f"{text_of(thing)} {text_of(thing, 1)}"


def test_a_fact_that_is_shown_and_stated_in_other_units_is_one_field():
    def markup(t):
        stated = f'{{"@type": "Recipe", "name": "{t.title}", "prepTime": "PT{60 * t.rooms}M"}}'
        return f'<p>Prep time: {t.rooms} hours</p><script type="application/ld+json">{stated}</script>'

    for _, item in read(markup):
        assert [name for name in item if name.startswith("prep") and not name.endswith("_unit")] == ["prep_time"]
