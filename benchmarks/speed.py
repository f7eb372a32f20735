"""Extraction and learning on generated pages, beside hand-written parsel: `python -m benchmarks.speed`."""

import time
import tracemalloc

from scrapy.http import HtmlResponse

from benchmarks.crawl import HandWritten
from example_project.demo_sites import Agency, generate_homes
from scrapy_gi import induce


def pages(count, records, links=24):
    site = Agency(generate_homes(count * records), per_page=records, area_links=links)
    return [site.list_page(number + 1).encode() for number in range(count)]


def responses(bodies):
    """New ones each time, since a response keeps its decoded text and its parsel tree."""
    return [HtmlResponse(f"http://a.example/?page={n}", body=body, encoding="utf-8") for n, body in enumerate(bodies)]


def seconds(work, bodies):
    best = float("inf")
    for _ in range(3):
        fresh = responses(bodies)
        start = time.process_time()
        work(fresh)
        best = min(best, time.process_time() - start)
    return best


def megabytes(bodies):
    """The most that learning allocates at once. The parser's tree counts too, as it uses Python's allocator."""
    tracemalloc.start()
    induce(responses(bodies))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(bodies):
    wrapper, spider = induce(responses(bodies[:5])), HandWritten()
    return {
        "kB a page": sum(map(len, bodies)) / len(bodies) / 1000,
        "parsel, ms": 1000 * seconds(lambda fresh: [list(spider.parse(page)) for page in fresh], bodies),
        "extract, ms": 1000 * seconds(lambda fresh: [wrapper.extract(page) for page in fresh], bodies),
        "learn, ms": 1000 * seconds(induce, bodies),
        "learn, MB": megabytes(bodies),
    }


def main():
    sizes = [(3, 20, 1500), (30, 20, 1500), (1, 120, 24), (1, 1200, 24), (1, 12000, 24)]
    for count, records, links in sizes:
        figures = measure(pages(count, records, links))
        shown = ", ".join(f"{name} {value:.1f}" for name, value in figures.items())
        print(
            f"{count} x {records} records: {shown}; {figures['parsel, ms'] / figures['extract, ms']:.1f} times parsel"
        )


if __name__ == "__main__":
    main()
