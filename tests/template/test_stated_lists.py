"""What a page shows in many pieces and states as a whole is one field."""

import json

import pytest

from scrapy_gi import Wrapper, induce
from scrapy_gi.tools.export import run_spider, spider_source
from tests.template.pages import page, things


def ingredients_of(thing):
    return [f"{other.area} g {other.name.lower()}" for other in things(3 + thing.rooms, thing.id)]


def steps_of(thing):
    return [other.text for other in things(1 + thing.rooms, thing.id + 1)]


def shown(thing, ingredient="", step=""):
    """The ingredients are in two groups, each with its amount set apart."""
    rows = [f"<li {ingredient}><b>{each[:5]}</b>{each[5:]}</li>" for each in ingredients_of(thing)]
    groups = f"<h3>Dough</h3><ul class=a>{''.join(rows[:2])}</ul><h3>Filling</h3><ul class=b>{''.join(rows[2:])}</ul>"
    steps = "".join(f"<li {step}><p>{each}</p></li>" for each in steps_of(thing))
    return f"<h1>{thing.title}</h1><p>Serves: {thing.rooms}</p><div>{groups}</div><ol>{steps}</ol>"


def in_json_ld(thing):
    first, *rest = ({"@type": "HowToStep", "text": each} for each in steps_of(thing))
    recipe = {
        "@type": "Recipe",
        "name": thing.title,
        "author": [{"@type": "Person", "name": thing.name}, {"@type": "Person", "name": "Juniper Vale"}],
        "totalTime": f"PT{thing.rooms}H{thing.area % 60}M",
        "recipeIngredient": ingredients_of(thing),
        "recipeInstructions": [first, {"@type": "HowToSection", "name": "Then", "itemListElement": rest}],
    }
    return page(shown(thing), thing.id, f'<script type="application/ld+json">{json.dumps(recipe)}</script>')


def in_microdata(thing):
    html = shown(thing, "itemprop=recipeIngredient", "itemprop=recipeInstructions")
    return page(f'<div itemscope itemtype="https://schema.org/Recipe">{html}</div>', thing.id)


@pytest.mark.parametrize("sample", [1, 3])
@pytest.mark.parametrize("page_of", [in_json_ld, in_microdata])
def test_ingredients_and_steps_come_whole_and_once(page_of, sample):
    recipes = things(5)
    pages = [page_of(thing) for thing in recipes]
    wrapper = Wrapper.from_json(induce(pages[:sample], kind="detail").to_json())
    for thing, response in zip(recipes, pages, strict=True):
        record = dict(wrapper.extract(response)[0])
        assert record.pop("ingredients") == ingredients_of(thing)
        assert record.pop("instructions") == " ".join(steps_of(thing))
        assert not any(piece in str(record) for piece in ingredients_of(thing) + steps_of(thing))


@pytest.mark.parametrize("page_of", [in_json_ld, in_microdata])
def test_an_exported_spider_reads_them_too(page_of):
    pages = [page_of(thing) for thing in things(3)]
    outputs = run_spider(spider_source(induce(pages, kind="detail"), pages, "recipes", []), pages)
    assert [item["ingredients"] for [item] in outputs] == [ingredients_of(thing) for thing in things(3)]


def test_all_stated_authors_and_the_duration_are_read():
    recipes = things(3)
    pages = [in_json_ld(thing) for thing in recipes]
    [record] = induce(pages).extract(pages[0])
    assert record["author"] == f"{recipes[0].name}, Juniper Vale"
    assert (record["duration"], record["duration_unit"]) == (60 * recipes[0].rooms + recipes[0].area % 60, "min")
