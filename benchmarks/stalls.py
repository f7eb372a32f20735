"""The event loop's longest stall while a crawl learns from very large pages: `python -m benchmarks.stalls`."""

import json
import subprocess
import sys

from example_project.demo_sites import Agency, generate_homes
from tests.server import Server


def table(rows):
    cells = (
        f'<tr><td><a href="/item/{n}">Item {n}</a><td>${n % 977}.50<td>2024-03-{n % 28 + 1:02}<td>{"a note " * 17}{n}'
        for n in range(rows)
    )
    return [f"<table><tr><th>Name<th>Price<th>Date<th>Notes{''.join(cells)}</table>"]


def cards(pages, records):
    agency = Agency(generate_homes(pages * records), per_page=records)
    return [agency.list_page(number + 1) for number in range(pages)]


def crawl(pages):
    server = Server(lambda visit: pages[int(visit.query.get("page", 1)) - 1])
    command = [sys.executable, "-m", "benchmarks.crawl", "learned", server.url("/for-sale")]
    figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    server.close()
    size, stall = len(pages[0]) / 1e6, figures["longest stall, ms"]
    return f"{len(pages)} x {size:.1f} MB: {figures['items']} items, {stall:.0f} ms, {figures['peak MB']:.0f} MB"


if __name__ == "__main__":
    for pages in (cards(8, 1000), cards(3, 8000), table(50_000)):
        print(crawl(pages), flush=True)
