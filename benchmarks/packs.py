"""What a bundled rule pack does to a corpus's list sites: each figure without and with it, and the fields it adds.

    python benchmarks/packs.py CORPUS SCORER PACK [SITE...] [--everywhere] [--sites]

The sites are those whose domain is the pack's name, or with --everywhere all list sites. "own names" is the field F1,
under that very name, of the gold fields that the pack has a rule for, other than booleans, which the gold lacks.
"""

import argparse
import importlib
import sys
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from statistics import mean

from scrapy_gi import induce
from scrapy_gi.fields.rules import load_rules


def figures(accuracy, site, learn, names):
    scores = accuracy.score_site(site, learn, False)
    standard, accuracy.STANDARD_NAMES = accuracy.STANDARD_NAMES, names
    own = accuracy.score_site(site, learn, False).get("named")
    accuracy.STANDARD_NAMES = standard
    return scores if own is None else {**scores, "own names": own}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("pack")
    parser.add_argument("only", nargs="*", help="site ids")
    parser.add_argument("--everywhere", action="store_true")
    parser.add_argument("--sites", action="store_true", help="also print each site's changed figures")
    args = parser.parse_args()
    sys.path.insert(0, str(args.scorer))
    accuracy, corpus = importlib.import_module("accuracy"), importlib.import_module("corpus")
    names = {rule.name for rule in load_rules(args.pack)}
    numbers = {rule.name for rule in load_rules(args.pack) if rule.type != "boolean"}
    totals, added = defaultdict(list), Counter()
    for site in corpus.load_sites(args.corpus, args.only):
        if site.kind != "list" or not (args.everywhere or site.label["domain"] == args.pack):
            continue
        responses = [site.response(page) for page in site.training_pages]
        plain, ruled = wrappers = [learn(responses) for learn in (induce, partial(induce, rules=args.pack))]
        before, after = (figures(accuracy, site, lambda _, wrapper=wrapper: wrapper, numbers) for wrapper in wrappers)
        added.update(names & {field.name for field in ruled.fields} - {field.name for field in plain.fields})
        for figure in before:
            totals[figure].append((before[figure], after[figure]))
            if args.sites and abs(after[figure] - before[figure]) > 0.001:
                print(f"{site.id:28}{figure:10} {before[figure]:.3f} -> {after[figure]:.3f}")
    for figure, pairs in totals.items():
        before, after = map(mean, zip(*pairs, strict=True))
        worse = sum(new < old - 0.001 for old, new in pairs)
        print(f"{figure:10} {before:.3f} -> {after:.3f}  ({len(pairs)} sites, {worse} worse)")
    print("sites that gain a field:", ", ".join(f"{name} {count}" for name, count in sorted(added.items())))


if __name__ == "__main__":
    main()
