"""Field F1 under the gold's own names, with one gold record a site as the example; and autoscraper on the same.

    python benchmarks/examples.py CORPUS SCORER [SITE...] [--first] [--typed] [--autoscraper] [--sites]

CORPUS is the folder of labelled sites, and SCORER the folder of its accuracy.py and corpus.py. The example is the
fullest record of the pages that are learned from, as the page words it. Without SITEs, all list sites are scored.
For --autoscraper: pip install autoscraper beautifulsoup4==4.12.3
"""

import argparse
import importlib
import logging
import signal
import sys
import time
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path
from statistics import mean, median

from scrapy_gi import induce

#: A site that takes more CPU seconds than this is left out, and counted.
LIMIT = 5


class TooSlow(BaseException):
    pass


def give_up(*_):
    raise TooSlow


def example_of(site, first, typed):
    records = [record for page in site.training_pages for record in site.gold[page["file"]]["records"]]
    record = records[0] if first else max(records, key=len)
    return {name: value_of(cell, typed) for name, cell in record.items()}


def value_of(cell, typed):
    if typed and "number" in cell:
        return Decimal(cell["number"])
    if typed and "date" in cell:
        return date.fromisoformat(cell["date"])
    return cell["list"] if "list" in cell else cell["text"]


class Autoscraper:
    """It gives a list of values for each rule, and no records. Each field takes the list of the usual length."""

    def __init__(self, responses, examples):
        from autoscraper import AutoScraper

        wanted = {name: value[:1] if isinstance(value, list) else [value] for name, value in examples.items()}
        scrapers = []
        for response in responses:
            scrapers.append(AutoScraper())
            scrapers[-1].build(url=response.url, html=response.text, wanted_dict=wanted)
        self.scraper = max(scrapers, key=lambda scraper: len({rule["alias"] for rule in scraper.stack_list}))

    def extract(self, response):
        found = self.scraper.get_result_similar(
            url=response.url, html=response.text, grouped=True, unique=False, keep_blank=True
        )
        by_name = {}
        for rule in self.scraper.stack_list:
            by_name.setdefault(rule["alias"], []).append(found.get(rule["stack_id"], []))
        count = int(median(max(map(len, lists)) for lists in by_name.values())) if by_name else 0
        columns = {name: min(lists, key=lambda each: abs(len(each) - count)) for name, lists in by_name.items()}
        return [{name: each[row] for name, each in columns.items() if row < len(each)} for row in range(count)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("only", nargs="*", help="site ids")
    parser.add_argument("--kind", default="list", choices=["list", "detail"])
    parser.add_argument("--first", action="store_true", help="take the first record, whatever it lacks")
    parser.add_argument("--typed", action="store_true", help="give numbers and dates as such, not as the page's text")
    parser.add_argument("--autoscraper", action="store_true", help="score autoscraper instead")
    parser.add_argument("--sites", action="store_true", help="also print each site's figures")
    parser.add_argument("--explain", action="store_true")
    args = parser.parse_args()
    sys.path.insert(0, str(args.scorer))
    accuracy, corpus = importlib.import_module("accuracy"), importlib.import_module("corpus")
    logging.disable(logging.NOTSET if args.sites else logging.WARNING)
    signal.signal(signal.SIGPROF, give_up)
    rows, slow = [], 0
    for site in corpus.load_sites(args.corpus, args.only):
        if site.kind != args.kind:
            continue
        accuracy.STANDARD_NAMES = set(site.label["fields"])  # so that "named" covers every gold field
        learn = partial(Autoscraper if args.autoscraper else induce, examples=example_of(site, args.first, args.typed))
        start = time.process_time()
        try:
            signal.setitimer(signal.ITIMER_PROF, LIMIT)
            scores = accuracy.score_site(site, learn, args.explain)
        except TooSlow:
            slow += 1
            continue
        except Exception as error:  # a failure scores as a site with nothing extracted
            print(f"{site.id if args.sites else 'a site'} failed: {type(error).__name__}", file=sys.stderr)
            scores = {"named": 0.0, "field": 0.0, "record": 0.0}
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        rows.append((scores["named"], scores["field"], scores["record"], time.process_time() - start, site.id))
    for named, field, record, _, name in sorted(rows) if args.sites else ():
        print(f"{name:28} named {named:.2f}  any column {field:.2f}  record {record:.2f}")
    named, field, record, seconds, _ = zip(*rows, strict=True)
    print(
        f"{len(rows)} sites: field F1 under the gold's names {mean(named):.3f}, by any column {mean(field):.3f}, "
        f"record F1 {mean(record):.3f}, median {median(seconds):.2f} s with scoring; {slow} more took over {LIMIT} s"
    )


if __name__ == "__main__":
    main()
