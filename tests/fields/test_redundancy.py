"""Columns that add nothing are left out, and look-alikes that do add something stay."""

import random

import pytest

from tests.fields.columns import TITLES, column, extract, names, titles

WIDTHS = ["120", "85", "240", "61", "175", "98"]
MAKERS = ["Holt", "Brandt", "Oyama", "Vesely", "Marchetti", "Lindqvist"]


def test_a_text_made_of_other_fields_is_left_out():
    tooltips = [f"{title}, made by {maker}" for title, maker in zip(TITLES, MAKERS, strict=True)]
    assert names(titles(), column(MAKERS, label="Brand:"), column(tooltips, label="Hint:")) == ["title", "brand"]


def test_a_text_that_says_more_in_one_record_stays():
    tooltips = [f"{title}, made by {maker}" for title, maker in zip(TITLES, MAKERS, strict=True)]
    tooltips[4] += " in walnut"
    assert tooltips[4] in extract(titles(), column(MAKERS, label="Brand:"), column(tooltips, label="Hint:"))[4].values()


def test_a_rounded_copy_of_a_number_is_left_out():
    exact, rounded = (
        ["56457", "123013", "8841", "2204", "71999", "930412"],
        ["56K", "123K", "8.8K", "2.2K", "72K", "930K"],
    )
    assert names(titles(), column(exact, label="Views:"), column(rounded, label="Reach:")) == ["title", "views"]


@pytest.mark.parametrize("seed", range(20))
def test_labelled_counts_that_differ_in_any_record_both_stay(seed):
    rng = random.Random(seed)
    doors = [str(rng.randint(1, 400)) for _ in TITLES]
    hinges = [*doors]
    row = rng.randrange(6)
    hinges[row] = str(int(doors[row]) + 500)
    items = extract(titles(), column(doors, label="Doors:"), column(hinges, label="Hinges:"))
    assert (items[row]["doors"], items[row]["hinges"]) == (int(doors[row]), int(hinges[row]))


def test_a_fixed_text_that_comes_and_goes_with_a_value_is_its_label():
    widths = [*WIDTHS[:4], None, None]
    items = extract(titles(), column([width and "Breadth approx." for width in widths]), column(widths, label="Width:"))
    assert items[0] == {"title": "Blue lamp", "width": 120}


def test_a_button_whose_words_change_is_left_out():
    words = ["Apply", "Apply", "Sent", "Apply now", "Apply", "Sent"]
    assert names(titles(), column(words, path="button")) == ["title"]


def test_the_lower_of_two_prices_is_the_one_to_pay():
    low, high = ([f"£{int(width) + more}" for width in WIDTHS] for more in (0, 15))
    item = extract(titles(), column(low, label="RRP:"), column(high, label="Price:"))[0]
    assert (item["price"], item["old_price"]) == (120, 135)


def test_a_class_that_names_no_fact_is_no_name():
    assert names(titles(), column(list("bcdfgh"), path="span.hexagon")) == ["title", "text"]


def test_a_search_term_in_a_span_stays_in_its_title():
    wholes = ["Oak table", "Small oak rug", "Shelf of solid oak", "Oak stool", "The oak lamp", "Wide old oak door"]
    terms = [next(word for word in whole.split() if word.lower() == "oak") for whole in wholes]
    rests = [" ".join(whole.replace(term, "").split()) for whole, term in zip(wholes, terms, strict=True)]
    columns = column(wholes, path="h2"), column(terms, path="span.hit h2", whole=0), column(rests, path="h2", whole=0)
    assert extract(*columns) == [{"title": whole} for whole in wholes]


def test_one_records_text_is_not_made_of_the_few_fields_that_it_mentions():
    note = "Ask Lindqvist Workshop about the Blue lamp before ordering spare shades or cables"
    [item] = extract(titles(1), column(["Lindqvist Workshop"], label="Brand:"), column([note], label="Hint:"))
    assert note in item.values()
