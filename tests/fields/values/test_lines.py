"""Lines of facts: their grammar, and the fields that their parts become."""

from datetime import datetime
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_gi.fields import Field, Format
from scrapy_gi.fields.values.lines import parse_lines
from scrapy_gi.fields.values.pieces import infer_line
from scrapy_gi.grammar import STRATEGIES
from tests.fields.columns import convert
from tests.fields.values.pages import NOUNS, page, saved_wrapper

LANGUAGES = ["English", "French", "Dutch"]


def story(n, *, series=True, genre=True, reviews=True):
    """Optional parts stand before and between the parts that are free text."""
    return {
        "series": f"Part: {n % 4 + 1}" if series else None,
        "world": f"The {NOUNS[n % 12]} saga",
        "rated": f"Rated: {'KTM'[n % 3]}",
        "language": LANGUAGES[n % 3],
        "genre": ["Drama", "Humour"][n % 2] if genre else None,
        "words": f"Words: {n * 37 + 100}",
        "reviews": f"Reviews: {n + 1}" if reviews else None,
    }


STORIES = [
    story(n, series=a, genre=b, reviews=c) for n, (a, b, c) in enumerate([*product((True, False), repeat=3)] * 4)
]


def joined(facts):
    return " - ".join(filter(None, facts.values()))


def parts(line, text):
    return [parse_lines(line, [text])[0].get(at) for at in range(len(line.parts))]


@pytest.mark.parametrize("strategy", ["hill-climbing", "annealing"])
def test_the_search_finds_each_part_among_optional_ones(strategy):
    line = infer_line(list(map(joined, STORIES)), strategy)
    assert [part.symbol for part in line.parts] == ["part:", "", "rated:", "", "", "words:", "reviews:"]
    for facts in STORIES:
        assert parts(line, joined(facts)) == [fact and fact.rpartition(": ")[2] for fact in facts.values()]


def test_without_the_search_only_the_facts_that_name_themselves_are_found(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "hill-climbing", lambda grammar, random: iter(()))
    assert all(part.symbol for part in infer_line(list(map(joined, STORIES))).parts)


@pytest.mark.parametrize(
    ("template", "facts"),
    [
        ("3.6{0} avg rating — {0}7 ratings", ["3.61 avg rating", "17 ratings"]),
        ("9{0} KB (10,67{0} words) - 15:34, {0} May 2017", ["91 KB", "10,671 words", "15:34, 1 May 2017"]),
        ("£{0}0k - £{0}5k - Leeds - May {0}, 2024", ["£10k - £15k", "Leeds", "May 1, 2024"]),
        ("{0} bds 2 ba {0},200 sqft", ["1 bds", "2 ba", "1,200 sqft"]),
        ("Garages: {0} Open spaces: 2", ["1", "2"]),
        ("Size: 1{0} kB Matches: 2{0}", ["11 kB", "21"]),
        ("4.{0} (1{0}6)", ["4.1", "116"]),
        ("4.{0}（7{0}件）", ["4.1", "71件"]),
        ("{0}万公里／2020-0{0}／北京", ["1万公里", "2020-01", "北京"]),
        ("({0}83cm, 9{0}kg)", ["183cm", "91kg"]),
        ("{0}室2厅｜8{0}平米｜朝南", ["1室2厅", "81平米", "朝南"]),
    ],
)
def test_facts_are_set_apart_by_many_marks(template, facts):
    texts = [template.format(n) for n in range(1, 7)]
    assert parts(infer_line(texts), texts[0]) == facts


@pytest.mark.parametrize(
    "template",
    [
        "Mill Lane {0}, 1011{0} Berlin",
        "The {1} - a history",
        "Tue, {0} May 2024, 10:00",
        "£{0}00 - £{0}50",
        "A {1}, a rug, and {0} other things for the home",
        "{0} hr 20 min",
        "Phone: (20{0}) 555-014{0}",
        "2 for £{0}",
        "4.{0} out of 5 stars",
    ],
)
def test_addresses_titles_ranges_and_sentences_stay_whole(template):
    assert infer_line([template.format(n, NOUNS[n]) for n in range(1, 9)]) is None


def test_addresses_stay_whole_when_many_are_in_one_street():
    streets, towns = ["Mill Lane", "Church Road", "Mill Lane", "Quarry Hill"], ["Leeds", "York", "Otley"]
    assert infer_line([f"{n + 3} {streets[n % 4]}, {towns[n % 3]}" for n in range(12)]) is None


def test_a_short_word_before_a_comma_is_not_taken_for_a_weekday():
    texts = [
        f"{colour}, Diesel, {n + 1}2,000 km, {n + 2} doors" for n, colour in enumerate(["Red", "Blue", "Green"] * 2)
    ]
    assert parts(infer_line(texts), texts[0]) == ["Red", "Diesel", "12,000 km", "2 doors"]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Villa · Newtown · Leeds", ["Villa", "Newtown", "Leeds"]),
        ("Villa · Leeds", ["Villa", None, "Leeds"]),
        ("Barn · Hull", [None, None, None]),
        ("Villa · Floor: 3 · Leeds", ["Villa", None, "Leeds"]),
        ("Promoted · Villa · Newtown · Leeds", ["Villa", "Newtown", "Leeds"]),
    ],
)
def test_a_missing_or_extra_fact_lets_no_other_slide_over(text, facts):
    texts = [f"{['Flat', 'Villa'][n % 2]} · {NOUNS[n].title()}ham · {['Leeds', 'York'][n // 6]}" for n in range(12)]
    assert parts(infer_line(texts), text) == facts


def test_a_part_that_few_lines_have_is_optional():
    kinds, notes = ["Flat to let", "House to let", "Barn to let"], ["no fee", "furnished"]
    line = infer_line([kinds[n % 3] + f" · {notes[n % 2]}" * (n % 3 == 0 or n < 6) for n in range(36)])
    assert parts(line, "House to let · no fee") == ["House to let", "no fee"]
    assert parts(line, "Windmill to let") == ["Windmill to let", None]


def test_a_recurring_value_shows_that_a_dash_or_comma_separates():
    employers = [f"{NOUNS[n].title()} Ltd - {['Leeds', 'York', 'Hull'][n % 3]}" for n in range(9)]
    assert parts(infer_line(employers), "Mill Ltd - Bath") == ["Mill Ltd", "Bath"]
    files = [f"({['pdf', 'docx'][n % 2]}, {n}12 kB)" for n in range(1, 9)]
    assert parts(infer_line(files), files[0]) == ["docx", "112 kB"]


def test_an_amount_and_the_words_that_take_its_place_are_one_part():
    line = infer_line([f"Flat · {f'{n} beds' if n % 3 else 'Studio'} · Floor: {n}" for n in range(12)])
    assert [parts(line, f"Flat · {size} · Floor: 1")[1] for size in ("2 beds", "Studio")] == ["2 beds", "Studio"]


def test_a_mark_in_a_few_titles_separates_nothing():
    assert infer_line([f"The {NOUNS[n % 12]} of {n}" + " | Home" * (n % 3 == 0) for n in range(36)]) is None


def test_each_part_becomes_a_typed_field_of_a_saved_wrapper():
    texts = [f"{n + 90} KB ({n},675 words) - 15:34, {n} January 2017" for n in range(1, 9)]
    response = page(texts, "meta", "en")
    record = saved_wrapper(response).extract(response)[0]
    assert {91, 1675, datetime(2017, 1, 1, 15, 34)} <= set(record.values())


@pytest.mark.parametrize(("piece", "value"), [("room", 3), (-1, 80), (0, 3), (5, None)])
def test_a_field_of_an_older_wrapper_takes_its_piece(piece, value):
    field = Field("n", "number", (0,), Format("number", separator=" · ", piece=piece, units=True, caption="rooms"))
    assert convert([field], {0: "3 rooms · 80 m²"}).get("n") == value


WORDS = ["a", "Bc", "1", "20", "k:", " ", " - ", " · ", "|", ", ", "(", ")", "£", "m²", "May 2024", "²"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map("".join), min_size=1, max_size=8))
def test_a_part_is_always_a_piece_of_its_line(texts):
    if line := infer_line(texts):
        assert all(fact in text for text in texts for fact in parse_lines(line, [text])[0].values())
