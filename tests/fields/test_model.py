"""The model of meaning: its inference, what it says about its names, and its training."""

import re
from itertools import product
from math import exp
from pathlib import Path
from random import Random

import pytest

from scrapy_gi.fields import infer_fields
from scrapy_gi.fields.meaning import random_field
from scrapy_gi.fields.meaning.infer import layout_of
from scrapy_gi.fields.meaning.observation import observe
from scrapy_gi.fields.meaning.vocabulary import OTHER, VOCABULARY, is_doubtful
from scrapy_gi.fields.meaning.weights import Weights
from scrapy_gi.wordlists import phrase, table
from tests.fields.columns import column, names, sample, titles
from training import corpus, fit, written
from training.labels import Example, Want, is_word, load


def enumerated(scores, wholes):
    """The exact probabilities, from every assignment that obeys the two rules."""
    totals, everything = [dict.fromkeys(each, 0.0) for each in scores], 0.0
    for outcomes in product(*([None, *each] for each in scores)):
        meanings = [name for name in outcomes if name not in (None, OTHER)]
        is_nested = any(
            name and whole is not None and outcomes[whole] for name, whole in zip(outcomes, wholes, strict=True)
        )
        if len(meanings) == len(set(meanings)) and not is_nested:
            weight = exp(sum(each[name] for each, name in zip(scores, outcomes, strict=True) if name))
            everything += weight
            for total, name in zip(totals, outcomes, strict=True):
                total[name] = total.get(name, 0) + weight
    return [{name: weight / everything for name, weight in total.items() if name} for total in totals]


@pytest.mark.parametrize("seed", range(20))
def test_probabilities_are_close_to_the_exact_ones(seed):
    random = Random(seed)
    meanings = ["title", "price", "author", "brand", "date"]
    scores = [{name: random.uniform(-3, 3) for name in (*random.sample(meanings, 2), OTHER)} for _ in range(5)]
    wholes = [None, 0, 0, None, None]
    for found, exact in zip(random_field.probabilities(scores, wholes), enumerated(scores, wholes), strict=True):
        assert found == pytest.approx(exact, abs=0.12)


@pytest.mark.parametrize(
    ("label", "values", "name"),
    [
        ("City:", ["20", "24", "31", "18", "27", "22"], "city_value"),
        ("Rating:", ["1200", "1850", "2410", "990", "1500", "2020"], "rating_value"),
        ("Bedrooms:", ["120", "85", "240", "99", "150", "202"], "bedrooms_value"),
    ],
)
def test_values_veto_a_label(label, values, name):
    assert names(titles(), column(values, label=label)) == ["title", name]


@pytest.mark.parametrize(
    ("label", "values", "name"),
    [
        ("Przebieg:", [f"{n}4 500 km" for n in range(3, 9)], "mileage"),
        ("Makuuhuoneet:", list("231423"), "bedrooms"),
        ("출판사:", ["민음", "창비", "한빛", "길벗", "열린", "문학"], "publisher"),
        ("Combustível:", ["Flex", "Gasolina", "Diesel"] * 2, "fuel"),
    ],
)
def test_labels_in_other_languages_give_the_vocabularys_names(label, values, name):
    assert names(titles(), column(values, label=label)) == ["title", name]


def test_a_name_comes_with_its_confidence_and_evidence():
    brands = column(["Acme", "Zenith", "Nova"] * 2, label="Hersteller:")
    _, brand, unknown = infer_fields(sample(titles(), brands, column(["k", "m", "q", "r", "t", "w"])))
    assert (brand.name, brand.meanings[0][0], brand.labels[0]) == ("brand", "brand", "Hersteller:")
    assert brand.confidence > 0.7
    assert not is_doubtful(brand)
    assert any("Hersteller" in reason for reason in brand.evidence)
    assert (unknown.name, unknown.confidence) == ("text", 0)


def test_a_request_also_gets_the_doubtful_columns():
    pages = sample(titles(), column([f"Shelf {n}" for n in range(6)], label="Place:", hidden=True))
    assert (1,) in [field.slots for field in infer_fields(pages, {"place": None})]


def test_the_word_lists_and_the_manual_agree_with_the_vocabulary():
    assert {*table("names"), *table("cues"), *table("values")} <= set(VOCABULARY)
    assert [term for listed in table("names").values() for term in listed if term != phrase(term)] == []
    manual = (Path(__file__).parents[2] / "docs" / "fields.md").read_text("utf-8")
    assert set(re.findall(r"`(\w+)`", manual.partition("### The vocabulary")[2])) >= set(VOCABULARY)


def test_the_weights_are_for_the_features_that_the_code_has():
    site = next(written.sites())
    [example] = corpus.examples_of([site])
    saved = {
        feature
        for each in load(corpus.EXAMPLES / "corpus.json.gz")
        for column in each.columns
        for feature in column.features
    }
    assert {feature for each in example.columns for feature in each.features if not is_word(feature)} <= saved
    assert len(example.wants) > 0.8 * len(site[0]["columns"])


def test_a_fit_learns_what_its_examples_show():
    columns = observe(layout_of(sample(titles(), column(["oak", "elm", "ash"] * 2))))
    trainer = fit.Trainer([Example("site", columns, [Want(["category"], {0: 1}), Want(["title"], {1: 1})])] * 60)
    weights = Weights(trainer.fit())
    chances = random_field.probabilities(list(map(weights.scores, columns)), [None, None])
    assert min(chances[0]["category"], chances[1]["title"]) > 0.7
