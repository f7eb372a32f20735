import json
import random
from decimal import Decimal
from html import escape
from urllib.parse import quote

import pytest

from scrapy_gi import induce
from scrapy_gi.documents.embedded import decode_embedded
from scrapy_gi.documents.embedded.javascript import script_values
from scrapy_gi.errors import PageRefused
from tests.documents.catalogue import FACETS, essentials, next_data, products, records_of, shell
from tests.template.pages import has_column


def script(code, attributes=""):
    return f"<script {attributes}>{code}</script>"


def flight(items):
    """As Next.js writes it: long texts in rows of their own, references, and chunks that end anywhere."""
    texts = "".join(f"{n + 32:x}:T{len(p['summary']) + 3:x},{p['summary']} é" for n, p in enumerate(items))
    members = [{**p, "summary": f"${n + 32:x}", "note": "$undefined"} for n, p in enumerate(items)]
    tree = ["$", "main", None, {"children": ["$", "$L1", None, {"facets": FACETS, "items": "$2:props:all"}]}]
    stream = f'1:I[7,[],"default"]\n{texts}0:{json.dumps(tree)}\n2:{json.dumps(["$", "i", None, {"all": members}])}\n'
    chunks = (stream[start : start + 700] for start in range(0, len(stream), 700))
    return "".join(script(f"self.__next_f.push({json.dumps([1, chunk])})") for chunk in chunks)


def nuxt_3(items):
    table = [["ShallowReactive", 1]]

    def index(value):
        table.append(None)
        place = len(table) - 1
        if isinstance(value, dict):
            table[place] = {key: index(member) for key, member in value.items()} | {"note": -1}
        else:
            table[place] = [index(member) for member in value] if isinstance(value, list) else value
        return place

    index({"data": {f"key-{items[0]['id']}": {"items": items}}})
    return script(json.dumps(table), 'id="__NUXT_DATA__" type="application/json"')


def literal(items, price=lambda n, p: p["price"]):
    members = (
        f"{{id:{p['id']},name:'{p['name']}',price:{price(n, p)},url:\"{p['url']}\",sold:!1,x:void 0,}}"
        for n, p in enumerate(items)
    )
    return f"[{','.join(members)}]"


def nuxt_2(items):
    names, prices = ",".join(f"p{n}" for n in range(len(items))), ",".join(str(p["price"]) for p in items)
    body = f"a.items={literal(items, lambda n, p: f'p{n}')};return {{layout:'shop',data:[a]}}"
    return script(f"window.__NUXT__=(function(a,{names}){{{body}}}({{}},{prices}));")


def apollo(items):
    query = {f'search({{"after":{items[0]["id"]}}})': {"results": [{"__ref": f"Product:{p['id']}"} for p in items]}}
    cache = {f"Product:{p['id']}": {**p, "shop": {"__ref": "Shop:1"}} for p in reversed(items)}
    cache["Shop:1"] = {"best": {"__ref": f"Product:{items[0]['id']}"}}
    return script(f"window.__APOLLO_STATE__ = {json.dumps({**cache, 'ROOT_QUERY': query})};")


def linked_data(items):
    things = [{"name": p["name"], "url": p["url"], "offers": {"price": p["price"]}} for p in items]
    members = [{"@type": "ListItem", "position": n, "item": thing} for n, thing in enumerate(things)]
    return script(json.dumps({"@type": "ItemList", "itemListElement": members}), 'type="application/ld+json"')


def angular(items):
    state = json.dumps({f"G./api/items?after={items[0]['id']}": {"body": {"items": items}}})
    return script(state.replace('"', "&q;"), 'id="shop-state" type="application/json"')


ENCODINGS = {
    "next data": lambda items: next_data({"facets": FACETS, "items": items}),
    "flight": flight,
    "nuxt 2": nuxt_2,
    "nuxt 3": nuxt_3,
    "apollo": apollo,
    "angular": angular,
    "json-ld": linked_data,
    "assignment": lambda items: script(f"var a = 1; window['state'] = {json.dumps({'items': items})}; start();"),
    "json.parse": lambda items: script(f"const state = JSON.parse({json.dumps(json.dumps(items))});"),
    "percent": lambda items: script(f"state = JSON.parse(decodeURIComponent('{quote(json.dumps(items))}'))"),
    "literal": lambda items: script(f"start({{ready: function () {{ go(1, 2) }}, /* all */ items: {literal(items)}}})"),
    "inertia": lambda items: f'<div data-page="{escape(json.dumps({"props": {"items": items}}))}"></div>',
    "vue": lambda items: f"<product-list :items='{json.dumps(items)}'></product-list>",
}
BROKEN = script("window.other = {a: [{b: 'unfinished") + script('{"items": [', 'type="application/json"')


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_gives_its_records_on_a_later_page_beside_broken_data(encoding):
    sample, later = (shell(BROKEN + ENCODINGS[encoding](products(20, seed))) for seed in (1, 2))
    assert essentials(records_of(sample, later)) == essentials(products(20, 2))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            r"""{a: 'it\'s \x41\u00e9\ud83d\ude00', "b": `x` + "y", 3: [1,,-.5e1, 0xff]}""",
            {"a": "it's Aé😀", "b": "xy", "3": [1, None, -5.0, 255]},
        ),
        (
            "{a: new Date('2024-03-05'), b: new Set([1]), c: undefined, d: !0}",
            {"a": "2024-03-05", "b": [1], "c": None, "d": True},
        ),
        ("{a: run(1, [2]) + 3, b() { return {c: 1} }, ...rest, d: x ? 1 : 2, e: 5}", {"a": None, "d": None, "e": 5}),
        ("(function(){let a={};a.n=1;return {b:a}}())", {"b": {"n": 1}}),
        ("(function(a,b){a[0]=b;return {c:a}})(Array(1),7)", {"c": [7]}),
    ],
)
def test_literals_are_read_and_code_is_not_run(code, expected):
    assert list(script_values(f"x = {code};")) == [("x", expected)]


def cards(items):
    return "".join(
        f'<article><h2><a href="/shop/{p["slug"]}/{p["id"]}">{p["name"]}</a></h2>'
        f'<b class="price">£{p["price"] / 100:.2f}</b>'
        f'<span class="delivery">Delivery: {["today", "Monday", "next week"][p["id"] % 3]}</span></article>'
        for p in items
    )


def in_cents(count, seed=0):
    return [
        {
            "id": p["id"],
            "slug": p["name"].lower().replace(" ", "-"),
            "name": p["name"],
            "price": int(100 * p["price"]),
            "summary": p["summary"],
        }
        for p in products(count, seed)
    ]


def test_data_completes_partial_markup_and_the_markup_explains_it():
    items, promoted = in_cents(20, 2), in_cents(1, 7)
    sample = shell(next_data({"items": in_cents(20)}), cards(in_cents(6)))
    records = records_of(sample, shell(next_data({"items": items}), cards(items[:6] + promoted)))
    everything = items + promoted
    assert [each["title"] for each in records] == [p["name"] for p in everything]
    assert [each["price"] for each in records] == [Decimal(p["price"]) / 100 for p in everything]
    assert [each["url"] for each in records] == [f"https://shop.example/shop/{p['slug']}/{p['id']}" for p in everything]
    assert has_column(records[:3], ["today", "Monday", "next week"])
    assert records[10]["description"] == items[10]["summary"]


def test_complete_markup_needs_no_data():
    items = [{**p, "summary": None} for p in in_cents(12)]
    assert induce([shell(next_data({"items": items}), cards(items))]).data is None


def test_bare_cards_gain_what_only_the_data_has():
    items = in_cents(12)
    records = records_of(shell(next_data({"items": items}), cards(items)))
    assert [(each["title"], each["description"]) for each in records] == [(p["name"], p["summary"]) for p in items]


def test_a_scope_may_point_into_a_pages_data():
    page = shell(next_data({"items": in_cents(12), "other": products(4, 5)}), cards(in_cents(12)))
    assert essentials(records_of(page, scope="__NEXT_DATA__.props.pageProps.other[]")) == essentials(products(4, 5))


def test_a_shell_that_embeds_one_thing_is_a_detail_page():
    def page(p):
        return shell(
            next_data({"product": p, "more": products(8, 5)}), url=f"https://shop.example{p['url']}", title=p["name"]
        )

    first, second = products(2)
    assert essentials(records_of(page(first), page(second))) == essentials([second])


def test_references_that_multiply_are_not_expanded():
    table = [{"items": 1}, *([n + 2] * 50 for n in range(40)), {"name": 42, "self": 41}, "Lamp"]
    assert induce([shell(script(json.dumps(table), 'id="__NUXT_DATA__" type="application/json"'))]).kind == "none"


def test_a_text_that_references_repeat_without_end_is_refused():
    wrapper = induce([shell(nuxt_3(products()))])
    table = [{"data": 1}, {"key-1": 2}, {"items": 3}, [*range(5, 2005)], "word " * 100_000, *[{"name": 4}] * 2000]
    with pytest.raises(PageRefused, match="expand to over"):
        wrapper.extract(shell(script(json.dumps(table), 'id="__NUXT_DATA__" type="application/json"')))


def damaged(text, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(text))
        text = (
            text[:start]
            + rng.choice(["", *"[]{}(),:;\"'\\$=.-0", "null", "[]", "{}"])
            + text[start + rng.randrange(4) :]
        )
    return text


@pytest.mark.parametrize("encoding", ["flight", "nuxt 2", "nuxt 3", "apollo", "angular", "literal", "percent"])
def test_damaged_data_costs_only_itself(encoding):
    rng = random.Random(encoding)
    found = shell(ENCODINGS[encoding](products(2))).css("script")
    scripts = [(each.attrib.get("id", ""), each.attrib.get("type", ""), each.root.text) for each in found]
    for _ in range(60):
        broken = [(id, type, damaged(text, rng)) for id, type, text in scripts]
        assert decode_embedded([*broken, ("sound", "application/json", "[1]")])["sound"] == [1]
