import pytest

from scrapy_gi import induce
from scrapy_gi.tools.export.agreement import paging_differences, record_differences, run_spider
from scrapy_gi.tools.export.spider import spider_source
from tests.documents.catalogue import api, products, shell
from tests.documents.test_apis import ATOM, ENTRY, SHAPES, feed
from tests.documents.test_embedded import ENCODINGS, cards, in_cents, next_data


def rich(seed):
    return [
        {
            **p,
            "cost_cents": 1250 + n,
            "currency": "EUR",
            "tags": ["new", "oak", "sale"][: 1 + n % 3],
            "photos": [{"src": f"/p/{p['id']}-{k}.jpg"} for k in range(1 + n % 2)],
            "sizes": [{"size": f"Size {k + n}", "price": 5.5 + k} for k in range(1 + n % 3)],
        }
        for n, p in enumerate(products(12, seed))
    ]


SITES = {
    "nested": lambda seed: api({"items": rich(seed)}, seed),
    "header": lambda seed: api(SHAPES["header"](products(12, seed)), seed),
    "html in json": lambda seed: api(SHAPES["html"](products(12, seed)), seed),
    "atom": lambda seed: feed(ATOM, ENTRY, 6 + seed),
    "flight": lambda seed: shell(ENCODINGS["flight"](products(12, seed))),
    "nuxt 2": lambda seed: shell(ENCODINGS["nuxt 2"](products(12, seed))),
}


@pytest.mark.parametrize("site", SITES)
def test_an_exported_spider_gives_the_wrappers_records(site):
    responses = [SITES[site](seed) for seed in (1, 2)]
    wrapper = induce(responses[:1])
    source = spider_source(wrapper, responses[:1], "shop", [responses[0].url])
    outputs = run_spider(source, responses)
    assert all(outputs)
    assert list(record_differences(wrapper, responses, outputs)) == []
    assert "import scrapy_gi" not in source
    assert "from scrapy_gi" not in source


def test_an_exported_spider_joins_cards_with_their_data():
    items = in_cents(12)
    pages = [shell(next_data({"items": items}), cards(items))]
    wrapper = induce(pages)
    outputs = run_spider(spider_source(wrapper, pages, "shop", []), pages)
    assert wrapper.cards
    assert list(record_differences(wrapper, pages, outputs)) == []


def exported(envelope):
    responses = [api({**envelope(n), "items": products(12, n)}, n) for n in (1, 2)]
    wrapper = induce(responses[:1])
    outputs = run_spider(spider_source(wrapper, responses[:1], "shop", [responses[0].url]), responses)
    return outputs[1][-1], list(paging_differences(wrapper, responses, outputs))


def test_an_exported_spider_follows_a_stated_address():
    request, differences = exported(lambda n: {"next": f"/api/items?page={n + 1}"})
    assert (request.url, differences) == ("https://shop.example/api/items?page=3", [])


def test_export_says_where_the_spider_would_stop_short():
    _, (difference,) = exported(lambda n: {"page": n, "total": 99})
    assert "stops here" in difference
