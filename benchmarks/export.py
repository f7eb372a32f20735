"""On how many of a corpus's list sites an exported spider gives exactly the wrapper's records.

    python benchmarks/export.py CORPUS [SITE...] [--explain] [--turbohtml]

CORPUS has a folder for each site, with its pages and a site.json: {"kind": "list", "pages": [{"file", "url",
"encoding"}, ...]}. Wrapper and spider are made from at most three pages, and never the last of several.
"""

import argparse
import json
import statistics
import time
from collections import Counter
from pathlib import Path

from scrapy.http import HtmlResponse

from scrapy_gi import induce
from scrapy_gi.tools.export import paging_differences, record_differences, run_spider, spider_source


def seconds_a_page(source, page):
    """The spider is loaded for each run, so a run of one page is taken from a run of six."""
    times = []
    for count in (1, 6):
        start = time.process_time()
        run_spider(source, [page] * count)
        times.append(time.process_time() - start)
    return (times[1] - times[0]) / 5


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sites", nargs="*")
    parser.add_argument("--explain", action="store_true", help="print each site's differences")
    parser.add_argument("--turbohtml", action="store_true", help="as the option of `scrapy gi export`")
    arguments = parser.parse_args()
    totals, lengths, seconds, page_seconds = Counter(), [], [], []
    for path in sorted(arguments.corpus.glob("*/site.json")):
        folder, site = path.parent, json.loads(path.read_bytes())
        if site["kind"] != "list" or (arguments.sites and folder.name not in arguments.sites):
            continue
        pages = [
            HtmlResponse(page["url"], body=(folder / page["file"]).read_bytes(), encoding=page["encoding"])
            for page in site["pages"]
        ]
        sample = pages[:-1][:3] or pages
        totals["list sites"] += 1
        wrapper = induce(sample)
        if wrapper.kind == "none":
            continue
        start = time.process_time()
        source = spider_source(wrapper, sample, "site", [pages[0].url], turbohtml=arguments.turbohtml)
        seconds.append(time.process_time() - start)
        lengths.append(source.count("\n"))
        outputs = run_spider(source, pages)
        page_seconds.append(seconds_a_page(source, pages[0]))
        records = list(record_differences(wrapper, pages, outputs))
        links = list(paging_differences(wrapper, pages, outputs))
        totals["same records on the sample"] += not any(record_differences(wrapper, sample, outputs[: len(sample)]))
        totals["same records on all pages"] += not records
        totals["same next pages on all pages"] += not links
        for line in records + links if arguments.explain else ():
            print(f"{folder.name}: {line}")
    for name, count in totals.items():
        print(f"{name:30} {count:4} {count / totals['list sites']:5.0%}")
    print(f"lines: median {statistics.median(lengths):.0f}, most {max(lengths)}")
    print(f"CPU milliseconds a page: median {1000 * statistics.median(page_seconds):.1f}")
    print(f"CPU seconds to write one: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main()
