"""Rebuild known grammars: draw a sample from each, learn it back, and compare the constituents.

    python benchmarks/grammars.py [--strategy NAME] [--seeds N] [--first-seed N] [--show] [GRAMMAR...]

A constituent is the span under a nonterminal, of two or more symbols and short of the whole string. Where a rule is
ambiguous in itself (`T -> T T`, `E -> E + E`), a run counts as one constituent, in both grammars. Each distinct
string counts once. A noisy string is learned from and not scored; a clean one that was truncated is all misses.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from random import Random
from statistics import mean

from scrapy_gi.grammar import STRATEGIES, Derivation, Grammar, Nonterminal, draw, infer_grammar

STRINGS = 200
LONGEST = 150
NOISY_SHARE = 0.04

#: Each rule maps its alternatives to their probabilities. The start symbol is S.
KNOWN: dict[str, dict[str, dict[str, float]]] = {
    "parentheses": {"S": {"( )": 0.5, "S S": 0.25, "( S )": 0.25}},
    "anbn": {"S": {"a b": 0.4, "a S b": 0.6}},
    "palindromes": {"S": {"c": 0.4, "a S a": 0.3, "b S b": 0.3}},
    "arithmetic": {"S": {"x": 0.35, "y": 0.3, "( S + S )": 0.2, "( S * S )": 0.15}},
    "infix-arithmetic": {"S": {"x": 0.55, "S + S": 0.15, "S * S": 0.15, "( S )": 0.15}},
    "nested-lists": {"S": {"ul T /ul": 1}, "T": {"T T": 0.3, "li text /li": 0.5, "li S /li": 0.2}},
    "listing-page": {
        "S": {"html head title text /title /head body h1 text /h1 table T /table address text /address /body /html": 1},
        "T": {"T T": 0.45, "tr td U b text /b br text br text /td /tr": 0.55},
        "U": {"": 0.5, "img br": 0.5},
    },
    "shop-page": {
        "S": {"body nav text /nav main T /main U /body": 1},
        "T": {"T T": 0.45, "div V h2 a text /a /h2 W span text /span X /div": 0.55},
        "U": {"": 0.3, "footer text /footer": 0.7},
        "V": {"": 0.3, "figure img /figure": 0.7},
        "W": {"": 0.7, "del text /del": 0.3},
        "X": {"button text /button": 0.6, "em text /em": 0.4},
    },
    "grouped-page": {
        "S": {"body h1 text /h1 T /body": 1},
        "T": {"T T": 0.35, "section h2 text /h2 dl U /dl /section": 0.65},
        "U": {"U U": 0.4, "dt text /dt dd text V /dd": 0.6},
        "V": {"": 0.6, "small text /small": 0.4},
    },
}


def random_template(random: Random) -> dict[str, dict[str, float]]:
    """A page that differs with each seed: a list of records with constant, optional, alternative and repeated parts."""
    tags = [f"t{number}" for number in range(60)]
    random.shuffle(tags)
    rules: dict[str, dict[str, float]] = {}

    def element(content: str = "text") -> str:
        tag = tags.pop()
        return f"{tag} {content} /{tag}"

    def part() -> str:
        name = f"N{len(rules)}"
        share = random.uniform(0.25, 0.75)
        kind = random.choice(["constant", "constant", "optional", "optional", "alternative", "repeated"])
        if kind == "constant":
            return element()
        if kind == "repeated":
            rules[name] = {f"{name} {name}": 0.3, element(): 0.7}
            return element(name)
        rules[name] = {element(): share, "" if kind == "optional" else element(): 1 - share}
        return name

    record = element(" ".join(part() for _ in range(random.randint(2, 5))))
    return {"S": {element(f"{part()} {element('T')} {part()}"): 1}, "T": {"T T": 0.4, record: 0.6}, **rules}


SOURCES: dict[str, Callable[[Random], dict[str, dict[str, float]]]] = {
    **{name: lambda random, name=name: KNOWN[name] for name in KNOWN},
    "random-template": random_template,
}


def grammar_of(written: dict[str, dict[str, float]]) -> Grammar:
    rules = {
        Nonterminal(head): {
            tuple(Nonterminal(word) if word in written else word for word in body.split()): p
            for body, p in rule.items()
        }
        for head, rule in written.items()
    }
    return Grammar(rules, Nonterminal("S"))


def is_run(tree: object) -> bool:
    if not isinstance(tree, Derivation) or len(tree.children) < 2:
        return False
    return tree.alternative[0] == tree.alternative[-1] == tree.symbol


def constituents(tree: Derivation | None) -> set[tuple[int, int]]:
    spans = list(tree.spans()) if tree else []
    # Equal subtrees may be one object, so a part of a run is known by its place too.
    opening = {(id(node.children[0]), start) for node, start, _ in spans if is_run(node)}
    closing = {(id(node.children[-1]), end) for node, _, end in spans if is_run(node)}
    return {
        (start, end)
        for node, start, end in spans
        if 1 < end - start < spans[-1][2]
        and not (is_run(node) and ((id(node), start) in opening or (id(node), end) in closing))
    }


def corrupted(string: tuple[str, ...], random: Random) -> tuple[str, ...]:
    """With one symbol dropped, or a stray one put before it or in its place."""
    place = random.randrange(len(string))
    return (*string[:place], *random.choice([(), ("stray", string[place]), ("stray",)]), *string[place + 1 :])


def rebuild(name: str, noisy: bool, strategy: str, seed: int) -> tuple[float, float, float, float, Grammar]:
    """Precision, recall and F in percent, CPU seconds, and the learned grammar."""
    random = Random(f"{name} {seed}")
    known = grammar_of(SOURCES[name](random))
    sample, gold = [], {}
    while len(sample) < STRINGS:
        tree = draw(known, random)
        if len(string := tree.string) > LONGEST:
            continue
        if noisy and random.random() < NOISY_SHARE:
            sample.append(corrupted(string, random))
        else:
            sample.append(string)
            gold.setdefault(string, constituents(tree))
    started = time.process_time()
    learned = infer_grammar(sample, strategy=strategy, seed=seed)
    seconds = time.process_time() - started
    found = {string: constituents(learned.derivations[string]) for string in gold}
    right = sum(len(found[string] & gold[string]) for string in gold)
    proposed, wanted = sum(map(len, found.values())), sum(map(len, gold.values()))
    return 100 * right / max(proposed, 1), 100 * right / wanted, 200 * right / (proposed + wanted), seconds, learned


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("grammars", nargs="*", default=list(SOURCES), help=", ".join(SOURCES))
    parser.add_argument("--strategy", choices=list(STRATEGIES), action="append")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--show", action="store_true", help="print each learned grammar")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for strategy in options.strategy or STRATEGIES:
        print(f"{strategy:28}{'precision':>10}{'recall':>10}{'F':>10}{'seconds':>10}")
        rows = []
        for name in options.grammars:
            for noisy in (False, True):
                *figures, learned = zip(*(rebuild(name, noisy, strategy, seed) for seed in seeds), strict=True)
                rows.append([mean(values) for values in figures])
                print_row(name + ", noisy" * noisy, rows[-1])
                if options.show:
                    print(*learned, "", sep="\n\n")
        print_row("mean", [mean(values) for values in zip(*rows, strict=True)])


def print_row(name: str, figures: list[float]) -> None:
    print(f"  {name:26}" + "{:10.1f}{:10.1f}{:10.1f}{:10.2f}".format(*figures), flush=True)


if __name__ == "__main__":
    main()
