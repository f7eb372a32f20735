import json
import random
from datetime import date
from decimal import Decimal
from xml.sax.saxutils import escape

import pytest

from scrapy_gi import induce
from scrapy_gi.documents.data.paths import at, path_of, search, written
from scrapy_gi.errors import PageRefused
from tests.documents.catalogue import FACETS, api, essentials, products, records_of
from tests.template.pages import has_column

KEYS = list(products(1)[0])


def json_api(items):
    prices = [{"type": "offer", "id": str(p["id"]), "attributes": {"price": p["price"]}} for p in items]
    data = [
        {
            "type": "product",
            "id": str(p["id"]),
            "attributes": {"name": p["name"], "summary": p["summary"], "url": p["url"]},
            "relationships": {"offer": {"data": {"type": "offer", "id": str(p["id"])}}},
        }
        for p in items
    ]
    return {"data": data, "included": prices[::-1]}


def cards(items):
    return [
        f'<div class="c"><h2><a href="{p["url"]}">{p["name"]}</a></h2><b>£{p["price"]:.2f}</b><p>{p["summary"]}</div>'
        for p in items
    ]


def xml(items):
    return "".join(
        "<product>" + "".join(f"<{k}>{escape(str(v))}</{k}>" for k, v in p.items()) + "</product>" for p in items
    )


SHAPES = {
    "array": lambda items: items,
    "beside longer facets": lambda items: {"facets": FACETS, "brands": FACETS, "page": {"found": items}},
    "graphql": lambda items: {"data": {"shop": {"edges": [{"cursor": f"c{p['id']}", "node": p} for p in items]}}},
    "keyed by id": lambda items: {"byId": {str(p["id"]): p for p in items}},
    "keyed by name": lambda items: {p["name"].replace(" ", ""): p for p in items},
    "header": lambda items: {"columns": KEYS, "rows": [list(p.values()) for p in items]},
    "header objects": lambda items: {"fields": [{"name": k} for k in KEYS], "data": [list(p.values()) for p in items]},
    "header row": lambda items: {"values": [KEYS, *(list(p.values()) for p in items)]},
    "columns": lambda items: {"daily": {key: [p[key] for p in items] for key in KEYS}},
    "groups": lambda items: {"aisles": [{"aisle": f"Row {n}", "goods": items[n * 4 : n * 4 + 4]} for n in range(3)]},
    "among adverts": lambda items: {
        "feed": [each for p in items for each in ({"product": p}, {"advert": {"slot": 1}})]
    },
    "keyed groups": lambda items: {f"2024-03-{items[0]['id'] // 1000}{n}": items[n * 4 : n * 4 + 4] for n in range(3)},
    "pairs": lambda items: [{"cells": [{"key": key, "value": value} for key, value in p.items()]} for p in items],
    "long html values": lambda items: [{**p, "summary": f"<ul>{f'<li>{p}</li>' * 5}</ul>"} for p in items],
    "javascript": lambda items: f"var page = {{items: {items!r}}};",
    "nested html values": lambda items: [{**p, "body": {"rendered": "".join(cards(products(4, 5)))}} for p in items],
    "encoded twice": lambda items: json.dumps(json.dumps(items)),
    "in a browser": lambda items: f'<html><head><meta charset="utf-8"></head><body><pre>{json.dumps(items)}</pre><div>',
    "json:api": json_api,
    "jsonp": lambda items: f"/**/ typeof cb === 'function' && cb({json.dumps(items)});",
    "guard": lambda items: ")]}',\n" + json.dumps({"items": items}),
    "lines": lambda items: "\n".join([json.dumps(items[0]), "{broken", *map(json.dumps, items[1:])]),
    "json in a string": lambda items: {"d": json.dumps(items)},
    "html": lambda items: {"ok": True, "html": "".join(cards(items))},
    "html pieces": lambda items: {"cards": cards(items)},
    "xml": lambda items: f'<?xml version="1.0"?><shop xmlns="urn:shop"><products>{xml(items)}</products></shop>',
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_its_records_on_a_later_page(shape):
    sample, later = (api(SHAPES[shape](products(12, seed)), seed, "text/html") for seed in (1, 2))
    records = records_of(sample, later)
    assert essentials(records) == essentials(products(12, 2))
    assert records[0]["url"] == "https://shop.example/item/2100"


@pytest.mark.parametrize("shape", ["array", "graphql", "keyed by id", "header", "xml"])
@pytest.mark.parametrize("count", [0, 1])
def test_a_last_page_may_have_one_record_or_none(shape, count):
    records = records_of(api(SHAPES[shape](products())), api(SHAPES[shape](products(count, 2))))
    assert essentials(records) == essentials(products(count, 2))


@pytest.mark.parametrize(
    "body",
    [
        {"count": 0, "results": [], "facets": FACETS},
        {"errors": [{"message": "Too many requests, please wait", "code": 429}]},
        "<rss><channel><title>News of the day</title><link>https://shop.example/</link></channel></rss>",
    ],
)
def test_a_response_with_no_records_teaches_nothing(body):
    assert induce([api(body)]).kind == "none"


def test_a_header_that_changes_its_order_moves_no_value():
    later = {"columns": KEYS[::-1], "rows": [list(p.values())[::-1] for p in products()]}
    assert essentials(records_of(api(SHAPES["header"](products())), api(later))) == essentials(products())


def test_a_group_gives_its_own_values_to_its_records():
    assert has_column(records_of(api(SHAPES["groups"](products()))), [f"Row {n // 4}" for n in range(12)])


def test_things_win_over_a_longer_list_that_only_refers_to_them():
    things = [{"id": p["id"], "name": p["name"], "url": p["url"]} for p in products(5)]
    slots = [{"id": n, "productId": 100 + n % 5, "at": f"2024-03-05T10:{n:02}", "url": f"/slot/{n}"} for n in range(20)]
    slots = [{**slot, "roomName": str(slot["id"] % 7)} for slot in slots]
    assert [each["title"] for each in records_of(api({"goods": things, "slots": slots}))] == [p["name"] for p in things]


def test_one_object_is_a_detail_record():
    pages = [api({"product": {**p, "reviews": products(4, 9)}}, n) for n, p in enumerate(products(3))]
    wrapper = induce(pages[:2])
    assert (wrapper.kind, essentials(wrapper.extract(pages[2]))) == ("detail", essentials(products(3)[2:]))


RSS = """<?xml version="1.0"?><rss xmlns:media="urn:media"><channel><title>News</title>{}</channel></rss>"""
ITEM = """<item><title>{name} &amp; co&nbsp;& more</title><link>https://shop.example{url}</link>
<pubDate>Tue, 05 Mar 2024 10:{id_:02}:00 GMT</pubDate><media:thumbnail url="https://shop.example/{id}.jpg"/>
<description><![CDATA[<p>{summary}</p>]]></description></item>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>{}</feed>"""
ENTRY = """<entry><title type="html">{name} &amp;amp; co &amp;amp; more</title>
<link rel="enclosure" href="https://shop.example/{id}.mp3"/><link href="https://shop.example{url}"/>
<published>2024-03-05T10:{id_:02}:00Z</published><summary type="html">&lt;p>{summary}&lt;/p></summary></entry>"""


def feed(frame, entry, count=8):
    return api(frame.format("".join(entry.format(**p, id_=p["id"] % 60) for p in products(count))), 1, "text/xml")


@pytest.mark.parametrize("count", [1, 8])
@pytest.mark.parametrize(("frame", "entry"), [(RSS, ITEM), (ATOM, ENTRY)])
def test_feeds(frame, entry, count):
    records, first = records_of(feed(frame, entry, count), feed(frame, entry)), products()[0]
    assert len(records) == 8
    assert records[0]["title"] == f"{first['name']} & co & more"
    assert (records[0]["url"], records[0]["description"]) == ("https://shop.example/item/100", first["summary"])
    assert str(records[0]["date"]).startswith(str(date(2024, 3, 5)))


def with_each(change, **hints):
    return records_of(api({"items": [{**p, **change(n)} for n, p in enumerate(products())]}), **hints)


def test_nested_values_are_flattened():
    records = with_each(
        lambda n: {
            "maker": {"address": {"city": ["Leeds", "York", "Hull"][n % 3]}},
            "tags": [{"id": k, "name": f"Tag {k}"} for k in range(n % 3 + 1)],
            "specs": [{"name": "Colour", "value": ["Red", "Blue"][n % 2]}, {"name": "Finish", "value": f"Matt {n}x"}][
                :: 1 if n % 2 else -1
            ],
        }
    )
    assert [records[1][name] for name in ("city", "tags")] == ["York", ["Tag 0", "Tag 1"]]
    assert has_column(records, ["Red", "Blue"] * 6)


def test_long_ids_and_decimals_stay_exact():
    records = with_each(lambda n: {"id": 12345678901234567891 + n, "weight": 1.125 + n})
    assert (str(records[1]["id"]), records[1]["weight"]) == ("12345678901234567892", 2.125)


@pytest.mark.parametrize(
    ("amount", "expected"),
    [
        (lambda cents: {"price": None, "price_in_cents": cents}, "19.99"),
        (lambda cents: {"price": {"centAmount": cents, "fractionDigits": 2, "currencyCode": "EUR"}}, "19.99"),
        (lambda cents: {"price": {"amount": cents, "divisor": 100}}, "19.99"),
        (lambda cents: {"price": {"unit_amount": cents, "currency": "usd"}}, "19.99"),
        (lambda cents: {"price": {"unit_amount": cents, "currency": "jpy"}}, "1999"),
        (lambda cents: {"price": cents, "label": f"Only £{cents / 100:.2f} today"}, "19.99"),
        (lambda cents: {"price": cents}, "1999"),
        (lambda cents: {"price": None, "price_minor": cents}, None),
    ],
)
def test_cents_are_divided_only_where_that_is_certain(amount, expected):
    assert with_each(lambda n: amount(1999 + 130 * n))[0].get("price") == (expected and Decimal(expected))


def test_an_amount_takes_its_own_records_currency():
    records = with_each(lambda n: {"currency": ["EUR", "kwd"][n % 2], "stock": n, "price": 1.125 + n})
    assert [(each["price"], each["currency"]) for each in records[:2]] == [(1.125, "EUR"), (2.125, "KWD")]


def test_a_scope_and_selectors_take_jmespath():
    response = api({"items": products(), "brands": FACETS})
    assert len(records_of(response, scope="brands")) == len(FACETS)
    assert len(records_of(response, scope="items[?id > `105`]")) == 6
    records = records_of(response, selectors={"code": "join('-', ['x', to_string(id)])", "cost": "price"})
    assert (records[0]["code"], float(records[0]["cost"])) == ("x-100", products()[0]["price"])
    assert "matches no records" in induce([response], scope="nothing[]").reason


def test_each_alternative_can_be_chosen():
    response = api({"items": products(), "others": products(5, 3)})
    (alternative,) = induce([response]).alternatives
    assert essentials(records_of(response, scope=alternative.scope)) == essentials(products(5, 3))


@pytest.mark.parametrize(
    ("scope", "selector"), [("//entry", "link[@rel]/@href"), ("feed > entry", "link[rel]::attr(href)")]
)
def test_xml_takes_xpath_and_css(scope, selector):
    records = records_of(feed(ATOM, ENTRY), scope=scope, selectors={"audio": selector})
    assert (len(records), records[0]["audio"]) == (8, "https://shop.example/100.mp3")


def test_examples_and_requested_fields_choose_among_lists():
    others = products(5, 3)
    response = api({"items": products(), "others": others})
    records = records_of(response, examples=[{"label": others[0]["name"]}])
    assert [each["label"] for each in records] == [each["name"] for each in others]
    assert set(records_of(response, fields=["title", "price"])[0]) <= {"title", "price", "record_id", "page_url"}


def test_a_key_that_the_sample_lacked_is_noticed():
    wrapper = induce([api([{**p, "sale_price": None} for p in products()])])
    assert not any(wrapper.read(api([{**p, "sale_price": None} for p in products(12, 2)])).unmatched())
    assert wrapper.read(api([{**p, "sale_price": 7.25} for p in products(12, 2)])).unmatched()[0] == ["7.25"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("[" * 100_000, "nested too deeply"),
        ('{"items": [{"id": 1}, ', "JSON can't be read"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares entities"),
        ('<?xml version="1.0"?>' + "<a>" * 5000, "XML can't be read"),
    ],
    ids=["deep", "cut", "entities", "deep xml"],
)
def test_bad_data_is_refused_with_its_cause(body, cause):
    with pytest.raises(PageRefused, match=f"shop.example.*{cause}"):
        induce([api(body)])


ODD_KEYS = ["name", "price", "id", "url", "a b", "", "@x", "#text", "*", "0", "é", "it's", '"', "items", "runs", "text"]
ODD_VALUES = [None, True, 0, -1.5e300, "", "x\0y", "\ud800", "<b>bold</b>", "/a b", "Some plain words", 10**30]


def any_value(rng, depth=4):
    kind = rng.random()
    if not depth or kind < 0.3:
        return rng.choice(ODD_VALUES) if kind < 0.2 else f"Word {rng.randrange(99)} here"
    if kind < 0.6:
        seed = rng.random()
        return [
            any_value(rng if rng.random() < 0.5 else random.Random(seed), depth - 1) for _ in range(rng.randrange(6))
        ]
    return {key: any_value(rng, depth - 1) for key in rng.sample(ODD_KEYS, rng.randrange(7))}


@pytest.mark.parametrize("seed", range(25))
def test_a_wrapper_learned_from_any_data_reads_any_other(seed):
    rng = random.Random(seed)
    items = [{**p, "extra": any_value(rng, 3)} for p in products(6)]
    assert essentials(records_of(api({"items": items}))) == essentials(items)
    sample, later = (api({"items": [any_value(rng) for _ in range(5)]}) for _ in range(2))
    assert all(each["record_id"] for each in records_of(sample, later))


def test_a_written_path_means_the_same_in_jmespath():
    rng = random.Random(0)
    for _ in range(300):
        value = data = {"root": any_value(rng)}
        path = ()
        while isinstance(value, dict | list) and value:
            path += (step := rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value)),)
            value = value[step]
        assert path_of(written(path)) == path
        assert at(data, *path) == value == search(data, written(path)) or "" in path
