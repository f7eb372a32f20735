"""Extraction from a JSON API, beside a hand-written callback that reads the same fields with `response.jmespath`.

    python -m benchmarks.json_api

Both start from a response that has not been decoded. The figures are the best of several runs, in CPU time.
"""

import time
from datetime import date
from decimal import Decimal

from scrapy.http import TextResponse

from example_project.demo_sites import Portal, generate_homes
from scrapy_gi import induce

RUNS = 7


def by_hand(response):
    return [
        {
            "id": home.jmespath("id").get(),
            "title": home.jmespath("headline").get(),
            "url": response.urljoin(home.jmespath("url").get()),
            "price": Decimal(home.jmespath("price.centAmount").get()) / 100,
            "currency": home.jmespath("price.currencyCode").get(),
            "description": home.jmespath("summary").get(),
            "date": date.fromisoformat(home.jmespath("listedOn").get()),
            "bedrooms": home.jmespath("bedrooms").get(),
            "address": home.jmespath("location.address").get(),
            "latitude": home.jmespath("location.latitude").get(),
            "longitude": home.jmespath("location.longitude").get(),
            "features": home.jmespath("features[].name").getall(),
        }
        for home in response.jmespath("results")
    ]


def seconds(extract, pages):
    fresh = [page.replace() for page in pages]
    start = time.process_time()
    for page in fresh:
        extract(page)
    return time.process_time() - start


def main():
    homes = [home for home in generate_homes(3000) if home.price][:2000]
    print("records a page   by hand, µs a record   scrapy-gi   times as fast   learning, ms")
    for per_page in (20, 100, 2000):
        site = Portal(homes, per_page)
        pages = [
            TextResponse(f"https://portal.example/api/homes?page={n}", body=site.list_page(n), encoding="utf-8")
            for n in range(1, len(homes) // per_page + 1)
        ]
        start = time.process_time()
        wrapper = induce(pages[:3])
        learning = time.process_time() - start
        for ours, theirs in zip(wrapper.extract(pages[-1]), by_hand(pages[-1]), strict=True):
            assert all(ours[name] == theirs[name] for name in ("title", "url", "price", "date", "description"))
        runs = [(seconds(by_hand, pages), seconds(wrapper.extract, pages)) for _ in range(RUNS)]
        hand, learned = (1e6 * min(times) / len(homes) for times in zip(*runs, strict=True))
        print(f"{per_page:14} {hand:22.1f} {learned:11.1f} {hand / learned:15.1f} {1000 * learning:14.0f}")


if __name__ == "__main__":
    main()
