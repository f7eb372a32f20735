"""The record's grammar accepts its sample, and extraction follows from it alone."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from turbohtml import Element

from scrapy_gi import induce
from scrapy_gi.extraction.likelihood import Likelihood, fit_shapes
from scrapy_gi.extraction.sibling_rows import Row
from scrapy_gi.grammar import Grammar, Nonterminal, probability
from scrapy_gi.template.structure.productions import RecordGrammar, Terminal
from tests.template.pages import card, link, listing, things

#: Ways to write a part of a record. Each takes a thing, and a source of chance.
PARTS = [
    lambda t, rng: f'<img src="/{t.id}.jpg"><br>' * rng.randint(0, 1),
    lambda t, rng: f'<span class="price">£{t.price}</span>',
    lambda t, rng: f'<p class="blurb">{t.text * rng.randint(0, 1)}</p>',
    lambda t, rng: "<ul>" + "".join(f"<li>{tag}</li>" for tag in t.tags) + "</ul>",
    lambda t, rng: '<{0} class="owner">{1}</{0}>'.format(rng.choice(["div", "section"]), t.name),
    lambda t, rng: "<div>" + "".join(rng.sample([f"<time>{t.day}</time>", f'<b class="n">{t.area}</b>'], 2)) + "</div>",
    lambda t, rng: f"<address>{t.name}<br>{t.day}</address>" * rng.randint(0, 1),
    lambda t, rng: "<dl>" + f"<dt>Rooms</dt><dd>{t.rooms}</dd>" * rng.randint(0, 1) + f"<dt>Area<dd>{t.area}</dl>",
]


def tokens(node):
    """The paper's string for an element: its tags, and `text` for each text."""
    if not isinstance(node, Element):
        return ["text"] * bool(node.data.strip())
    if node.tag in ("br", "img"):
        return [node.tag]
    return [node.tag, *(token for child in node for token in tokens(child)), f"/{node.tag}"]


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), min_size=2, max_size=5, unique=True), st.integers(0, 999))
def test_the_grammar_accepts_every_record_of_its_sample(parts, seed):
    rng = random.Random(seed)
    rows = [f"<article><h3>{link(t)}</h3>{''.join(part(t, rng) for part in parts)}</article>" for t in things(10, seed)]
    wrapper = induce([listing(rows)])
    nodes = wrapper.read(listing(rows)).nodes
    record = Grammar(wrapper.grammar.rules, Nonterminal("T"))
    assert len(nodes) == len(rows)
    assert all(probability(record, tokens(node)) > 0 for node in nodes)
    assert probability(record, ["article", "text", "/article"]) == 0


@pytest.fixture(scope="module")
def wrapper():
    return induce([listing(map(card, things(10)))])


def with_children(wrapper, change):
    record = wrapper.productions.record
    record = replace(record, children=tuple(map(change, record.children)))
    return replace(wrapper, productions=replace(wrapper.productions, record=record))


def test_an_empty_grammar_extracts_nothing(wrapper):
    empty = replace(wrapper, productions=RecordGrammar())
    assert (empty.plan.slots, empty.grammar) == ((), None)
    assert empty.extract(listing(map(card, things(3, 1)))) == []


def test_a_changed_terminal_changes_what_is_read(wrapper):
    [thing] = things(1, 1)
    response = listing([card(thing, "<aside>Another text</aside>")])
    changed = with_children(
        wrapper, lambda child: replace(child, terminal=Terminal("aside")) if child.tags[0][0] == "p" else child
    )
    assert [each.extract(response)[0]["description"] for each in (wrapper, changed)] == [thing.text, "Another text"]


def test_the_probabilities_decide_what_is_a_record(wrapper):
    response = listing(['<div class="card"><span class="price">£5</span></div>'])
    lenient = with_children(
        wrapper, lambda child: child if child.tags[0][0] == "span" else replace(child, probability=0.3)
    )
    assert [len(each.extract(response)) for each in (wrapper, lenient)] == [0, 1]


def test_a_value_is_likeliest_under_its_own_shapes():
    columns = [[getattr(thing, name) for thing in things(30)] for name in ("name", "text", "day")]
    likelihoods = [Likelihood(fit_shapes(column[:20])) for column in columns]
    for own, column in zip(likelihoods, columns, strict=True):
        assert min(likelihoods, key=lambda each: each.surprise(column[20:])) is own


def test_words_that_two_places_share_settle_nothing():
    rng, teams = random.Random(0), [thing.name for thing in things(12)]
    parse = Row(tuple((1.0, fit_shapes(rng.choices(teams, k=30))) for _ in range(2)))
    assert [parse([team]) for team in teams] == [[None, None]] * len(teams)


def test_a_row_leaves_empty_what_its_shapes_do_not_settle():
    names, days = (fit_shapes(getattr(thing, name) for thing in things(20)) for name in ("name", "day"))
    parse = Row(((1.0, names), (1.0, names), (1.0, days)))
    assert parse(["Ann Lee", "2024-05-06"]) == [None, None, "2024-05-06"]
    assert parse(["Ann Lee", "Bo Ray"]) == ["Ann Lee", "Bo Ray", None]
    assert parse(["Ann Lee", "Bo Ray", "2024-05-06", "New"]) == ["Ann Lee", "Bo Ray", "2024-05-06"]
    assert Row(((0.3, names), (1.0, names)))(["Ann Lee"]) == [None, "Ann Lee"]
