"""Facts in a record that are told apart by their own words, and texts that only look like several facts."""

from random import Random

from scrapy_gi import induce
from tests.template.pages import WORDS, card, has_column, learn_and_extract, link, listing, page, things

ITEMS = things(14, 1)


def cards(extra):
    return listing(card(thing, extra(thing)) for thing in ITEMS)


def test_labelled_lines_keep_their_columns_when_some_are_missing():
    def facts(thing):
        every = {"Maker": thing.name, "Colour": thing.tags[0], "Town": WORDS[thing.rooms].title()}
        return {label: value for at, (label, value) in enumerate(every.items()) if thing.n % 5 != at}

    records = learn_and_extract(cards(lambda t: f"<div>{'<br>'.join(map(': '.join, facts(t).items()))}</div>"))
    for label in ("Maker", "Colour", "Town"):
        assert has_column(records, [facts(thing).get(label) for thing in ITEMS])
    assert not [value for record in records for value in record.values() if ": " in str(value)]


def test_a_labelled_fact_is_found_in_another_box_on_a_later_page():
    def boxes(in_first):
        def extra(t):
            facts = [f"Maker: {t.name}", f"Colour: {t.tags[0]}", f"Rooms: {t.rooms}", f"Area: {t.area}"]
            entries = [f'<li class="fact">{fact}</li>' for fact in facts]
            return f'<ul class="a">{"".join(entries[:in_first])}</ul><ul class="b">{"".join(entries[in_first:])}</ul>'

        return cards(extra)

    assert [record["rooms"] for record in induce([boxes(3)]).extract(boxes(1))] == [t.rooms for t in ITEMS]


def test_a_singular_and_its_plural_are_one_unit():
    def counts(thing):
        reviews = 1 + thing.n % 3
        facts = [f"{reviews} Bewertung{'en' * (reviews > 1)}", f"{thing.area} Aufrufe", f"{thing.rooms} Fotos"]
        return f"<ul>{''.join(f'<li>{fact}</li>' for at, fact in enumerate(facts) if thing.n % 7 != at + 1)}</ul>"

    expected = [None if thing.n % 7 == 1 else 1 + thing.n % 3 for thing in ITEMS]
    assert has_column(learn_and_extract(cards(counts)), expected)


def test_any_number_of_short_lines_is_one_text():
    def lines(thing):
        return [" ".join(Random(thing.id + at).sample(WORDS, 3)) for at in range(1 + thing.n % 6)]

    records = learn_and_extract(cards(lambda thing: f"<div>{'<br>'.join(lines(thing))}</div>"))
    assert has_column(records, [" ".join(lines(thing)) for thing in ITEMS])


def test_a_first_row_of_plain_cells_names_the_columns():
    rows = "".join(f"<tr><td>{link(thing)}<td>{thing.area}<td>{thing.rooms}" for thing in ITEMS)
    records = learn_and_extract(page(f"<table><tr><td>Name<td>Seats<td>Floors{rows}</table>"))
    assert [record["seats"] for record in records] == [thing.area for thing in ITEMS]


def test_a_notice_in_one_wide_cell_is_no_row():
    rows = "".join(f"<tr><td>{link(thing)}<td>£{thing.price}<td>{thing.day}" for thing in ITEMS)
    notice = '<tr><td colspan="3"><a href="/help">Nothing matches your filters</a>'
    full, empty = (page(f'<table class="results">{each}</table>') for each in (rows, notice))
    assert induce([full]).extract(empty) == []
