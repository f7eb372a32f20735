import logging
from datetime import date
from decimal import Decimal

import msgspec
import pytest

from scrapy_gi.fields import Sample, filler
from scrapy_gi.fields.rules import Chunk, Rule, for_site, parse_rules, record_score, ruled_field, values_of

PAPER = """
number price      = (&pound;|&#163;|&#163;){[0-9]+}
string telephone = {[0-9]+-[0-9]+-[0-9]+}
boolean garden   = garden|yard
string address    = 1 : {.*},
string description = 3
"""
FLATS = [
    ["New Kings Road, SW6", "£120,000", "A quiet studio flat with a garden. Contact: 020-722-3322."],
    ["Jeffreys Road, SW4", "£130,000", "A good sized lower ground floor flat. Contact: 020-555-0100."],
]


def items(rules, chunks, language="en"):
    found = [{} for _ in chunks]
    for rule in rules:
        values = values_of(rule, chunks)
        if field := ruled_field(rule, 0, values, Sample([], ["https://example.org/"], language)):
            fill = filler(field)
            for value, item in zip(values, found, strict=True):
                if value:
                    fill(value, item) if fill else item.update({field.name: value})
    return found


def item(text, *pieces, links=()):
    return items(parse_rules(text), [Chunk(pieces, links)])[0]


def test_the_papers_rules_give_its_table():
    table = items(parse_rules(PAPER), [Chunk(flat) for flat in FLATS])
    assert list(table[0]) == ["price", "telephone", "garden", "address", "description"]
    assert [list(row.values()) for row in table] == [
        [120000, "020-722-3322", True, "New Kings Road", FLATS[0][2]],
        [130000, "020-555-0100", False, "Jeffreys Road", FLATS[1][2]],
    ]


@pytest.mark.parametrize(
    ("rule", "pieces", "value"),
    [
        ("string x = {[0-9]{3}}-[0-9]{2,}", ["tel 020-72"], "020"),
        (r"string x = {\p{Lu}[{}]\{}", ["A}{"], "A}{"),
        ("string x = (size )|{42}", ["42"], "42"),
        ("string x = from {[a-z]+}|{[a-z]+} only", ["cash only"], "cash"),
        (r"string x = {\d} beds|studio", ["Studio"], "Studio"),
        (r"string x = [&euro;&#xA3;]{\d}&#46;&amp;R&D;", ["£1x&R&D; €2.&R&D;"], "2"),
        (r"string x = ref&nbsp;#{\d+}  # a comment", ["Ref\xa0 #12"], "12"),
        ("string x = Agent: {.*}", ["Agent:", "Oak & Co", "Call now"], "Oak & Co"),
        ("string x = (?-i)^[A-Z]+$", ["new", "SOLD", "NOW on"], "SOLD"),
        ("string x = 2", ["one", " \n", "Label: two"], "Label: two"),
        ("string x = 9", ["one"], None),
        ("string x = cafe\u0301", ["café"], "café"),
        ("string x = b\nstring x = a", ["a b"], "b"),
        ("let digits = [0-9]+|none\nstring x = -?<digits>!", ["none -12!"], "-12!"),
        (r"number x = {\d+} baths", ["2.5 baths"], 2.5),
        (r"number x = {\d+} kr", ["3", "250 000 kr"], 250000),
        (r"number x = CHF {\d+}", ["CHF 1’250.–"], 1250),
        (r"number x = £{\d+}", ["£1.2m, offers invited"], 1200000),
        (r"number x = \${\d+}", ["$45k"], 45000),
        (r"number x = {\d+}", ["200m to the beach"], 200),
        (r"number x = £{\d+}", ["£450", "Million Street"], 450),
        (r"number x = {-\d+}", ["down to -12"], -12),
        (r"number x = Rs\.{\d+}", ["Rs.25691"], 25691),
        ("date x = posted {.*}", ["Posted 3 March 2024"], date(2024, 3, 3)),
        ("boolean x = 2 : garden", ["Garden Row", "no lift"], False),
        ("url x = oak", ["See www.oak.example/flats."], "https://www.oak.example/flats"),
    ],
)
def test_values(rule, pieces, value):
    assert item(rule, *pieces).get("x") == value


@pytest.mark.parametrize(
    ("rule", "pieces", "expected"),
    [
        (r"money x = £{\d+}", ["Now £1,250.50 or near"], {"x": Decimal("1250.50"), "currency": "GBP"}),
        (r"money x = rent {\d+}", ["Rent", "1.250,50", "€"], {"x": Decimal("1250.50"), "currency": "EUR"}),
        ("money x = 1", ["€900 per month"], {"x": 900, "currency": "EUR", "x_unit": "per month"}),
    ],
)
def test_money_takes_the_currency_beside_it(rule, pieces, expected):
    assert item(rule, *pieces) == expected


def test_a_url_rule_picks_a_whole_link():
    links = ["https://example.org/1", "https://example.org/plans/1.PDF"]
    assert item("url plan = \\.pdf$\nurl first = 1", "text", links=links) == {"plan": links[1], "first": links[0]}


def test_the_record_matches_most_rules_without_duplicates():
    rules = parse_rules(PAPER)
    page, rows, pictures = [Chunk(FLATS[0] + FLATS[1])], [Chunk(flat) for flat in FLATS], [Chunk([]), Chunk([])]
    assert [record_score(rules, chunks) for chunks in (page, rows, pictures)] == [1, 2.5, 0]
    assert record_score(rules, [Chunk(["£5", "only £5"])]) == 1


def test_a_sites_rule_replaces_the_general_one():
    rules = parse_rules("[www.Example.com]\nstring b = 2\n[*]\nstring a = 1\nstring b = 1\n[*.org]\nstring c = 3")

    def pieces(site):
        return {rule.name: rule.contexts[0].piece for rule in for_site(rules, site)}

    assert pieces("example.com") == pieces("shop.example.com") == {"a": 1, "b": 2}
    assert pieces("badexample.com") == {"a": 1, "b": 1}
    assert pieces("example.org") == {"a": 1, "b": 1, "c": 3}


def test_rules_are_plain_data_and_are_checked_when_loaded():
    rules = parse_rules(PAPER)
    saved = msgspec.json.encode(rules)
    assert msgspec.json.decode(saved, type=tuple[Rule, ...]) == rules
    with pytest.raises(msgspec.ValidationError, match="never closed"):
        msgspec.json.decode(saved.replace(b"garden|", b"garden("), type=tuple[Rule, ...])


def test_a_record_that_would_hang_a_rule_costs_only_its_own_value(caplog):
    [rule] = parse_rules("boolean x = ^(a|aa)+$")
    with caplog.at_level(logging.WARNING):
        assert values_of(rule, [Chunk(["a" * 80 + "!"]), Chunk(["aa"]), Chunk(["b"])]) == [None, "yes", "no"]
    assert "'x' took too long on 1 of 3 records" in caplog.text


def test_a_page_of_such_records_is_given_up():
    [rule] = parse_rules("string x = ^(a|aa)+$")
    assert values_of(rule, [Chunk(["a" * 80 + "!"])] * 500 + [Chunk(["aa"])]) == [None] * 501
