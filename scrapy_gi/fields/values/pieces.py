"""Inferring the grammar of a column of lines such as "Rated: K - English - Chapters: 1", and giving each part a column.

Each fact becomes one terminal, so a line is a short string. The search of `scrapy_gi.grammar` merges those strings into
one rule with optional parts, if they have one. A fact with no label or unit is then known by its place in that rule.
A mark separates facts if cutting at it shortens the description of the lines: their grammar and their values together.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import ne

from scrapy_gi.fields.column import Column
from scrapy_gi.fields.field import Format, Line, LinePart
from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.values.lines import LONGEST_FACT, count_marks, parse_lines, split_line, symbol_of, value_of
from scrapy_gi.fields.values.numbers import DIGIT
from scrapy_gi.grammar import Derivation, Nonterminal, infer_grammar
from scrapy_gi.grammar.hypothesis import FIT_WEIGHT
from scrapy_gi.wordlists import index

#: How many of a column's lines the separators are chosen from, and how many the grammar is inferred from.
LINES_TRIED, LINES_READ = 16, 100
#: The mean length beyond which a column is prose.
LONGEST_MEAN = 250
#: The share of the lines that must have a separator, and that one rule of the grammar must account for.
MOST = 0.5
#: In fewer of the lines than this, words beside a number or before a colon may be part of a name.
RARE = 0.2
#: How many recurring texts are saved for each part that is free text.
VALUES_KEPT = 20
MOST_PARTS = 16
SEARCH_STEPS = 40

#: Marks that are made for separating facts.
_CLEAR_MARKS = ("|", "·")
#: What it costs to cut a line at any other mark, in bits. The more usual a mark is within a title, an address or a
#: sentence, the more the cut must save.
_CUT_BITS = {"-": -10, "/": -10, ";": 2, "(": 14, "on": 14, ",": 33, "label": 20, "word number": 42, "number word": 42}
_PUNCTUATION = ("-", "/", ";", "(", "on", ",")
#: Free text costs these bits for each token, and for its end. A number or a colon is two tokens, as it is rare there.
_TOKEN_BITS, _END_BITS = 8, 24
_TOKEN = re.compile(r"[^\W\d]+|(?=\d|: |：)|\d+(?:[.,]\d+)*|: |：")
_TWO_UNITS = re.compile(r"\d ([^\W\d]+), \d+ ([^\W\d]+)")
_NAMING = re.compile(r"[\d:：]")

#: A symbol and its number among the like facts of its line, which lets the search tell the first from the second.
Terminal = tuple[str, int]
#: The way from the root of a derivation to one of its terminals: the index of the child at each step.
Place = tuple[int, ...]
#: Lines of one or two facts share too little for an optional part to lower the cost, so they all open with this.
_LINE_START: Terminal = ("", 0)


def pieces_of(line: Candidate, strategy: str = "hill-climbing") -> Iterator[Candidate]:
    """A candidate for each part of the column's texts, if they are lines of facts."""
    if line.kind != "text" or line.length > LONGEST_MEAN or line.unseen or len(line.rows) < min(2, len(line.values)):
        return
    grammar = infer_line([text for text in line.values if text], strategy)
    if not grammar or (line.type != "text" and not _has_other_facts(grammar, line.type)):
        return
    rows = parse_lines(grammar, [text or "" for text in line.values])
    for at, part in enumerate(grammar.parts):
        values = [row.get(at) or None for row in rows]
        if any(values):
            label = part.symbol if part.symbol.endswith(":") else ""
            columns = [Column(column.slot, "text", values, label=label) for column in line.columns]
            fact = Candidate(columns, values, line.site, [], label=label, line=line)
            fact.format = replace(fact.format, line=grammar, piece=at)
            yield fact


def _has_other_facts(line: Line, type: str) -> bool:
    """Whether a text that reads as one price, number or date holds more than remarks on it, as "£5 (-10%)" does."""
    symbols = [part.symbol for part in line.parts]
    is_count_in_brackets = type == "number" and len(symbols) == 2 and symbols[0] == "#" == symbols[1][:1]  # 4.8 (126)
    if is_count_in_brackets or not set(line.separators).isdisjoint((*_CLEAR_MARKS, "on")):
        return True
    return len(set(symbols) - {""}) > 1 and not {"(", ",", "word number"}.issuperset(line.separators)


def first_link(links: Candidate) -> Candidate:
    """Of a record's list of links, the first, which may be its own."""
    values = [urls and urls[0] for urls in links.values]
    first = Candidate([replace(links.column, kind="link")], values, links.site, links.shares, line=links)
    first.format = Format("list", piece=0)
    return first


def infer_line(texts: Sequence[str], strategy: str = "hill-climbing") -> Line | None:
    """The grammar of these texts, or None if they are not lines of facts."""
    texts = texts[:: len(texts) // LINES_READ + 1]
    separators = _separators(list(dict.fromkeys(texts)), strategy)
    if not separators or not _are_lines(lines := [split_line(text, separators) for text in texts]):
        return None
    symbols = _parts(_searched(_strings(lines), strategy)[1])
    if not 1 < len(symbols) <= MOST_PARTS:
        return None
    return _with_sample(Line(separators, tuple(LinePart(symbol, mixed=True) for symbol in symbols)), texts)


def _separators(texts: list[str], strategy: str) -> tuple[str, ...]:
    """The clear marks that the lines have, and each other mark that shortens their description."""
    some = texts[:: len(texts) // LINES_TRIED + 1]
    joined = "\n".join(some)
    chosen = tuple(mark for mark in _CLEAR_MARKS if count_marks(joined, mark))
    lower = joined.lower()
    is_span = any(index("units").get(a) == "duration" == index("units").get(b) for a, b in _TWO_UNITS.findall(lower))
    for mark, bits in _CUT_BITS.items():
        if is_span and mark in (",", "word number"):
            continue  # "1 year, 2 months ago" is one fact.
        # Without a number or a label, a cut saves no more than the end of a text.
        if (bits < _END_BITS or _NAMING.search(joined)) and count_marks(joined, mark) >= MOST * len(some):
            old, new = ([split_line(text, marks) or [text] for text in some] for marks in (chosen, (*chosen, mark)))
            room = _value_bits(old) - bits * sum(map(ne, old, new))
            if mark == "label" and not _are_labelled(new):
                continue
            # More facts never make the grammar shorter, so it is searched for only if the values leave room for it.
            if room > 0 and (room := room - _value_bits(new)) > 0:
                growth = _searched(_strings(new), strategy)[0] - _searched(_strings(old), strategy)[0]
                chosen += (mark,) * (growth < room)
    return chosen


def _are_labelled(lines: list[list[str]]) -> bool:
    """Whether each line opens with a label, and no cut parts a label such as "Stock Number" from its first word."""
    if not all(symbol_of(facts[0]).endswith(":") for facts in lines):
        return False
    values = {(symbol_of(fact), value_of(fact)) for facts in lines for fact in facts[:-1]}
    endings = Counter((label, value.split()[-1]) for label, value in values if " " in value and value.istitle())
    return max(endings.values(), default=0) < 2


def _searched(strings: list[tuple[Terminal, ...]], strategy: str) -> tuple[float, list[Derivation]]:
    """The bits of the inferred grammar and of the strings' derivations in it, and those derivations."""
    if max(map(len, strings)) <= 2:
        strings = [(_LINE_START, *string) for string in strings]
    grammar = infer_grammar(strings, strategy=strategy, steps=SEARCH_STEPS, noise=0)
    bits = grammar.complexity + len(strings) * (grammar.cost - grammar.complexity) / FIT_WEIGHT
    return bits, [derivation for string in strings if (derivation := grammar.derivations[string])]


def _value_bits(lines: list[list[str]]) -> int:
    """The bits for what the terminals leave unsaid: all but labels, and the amounts and dates that stand alone."""
    counts = Counter(fact for facts in lines for fact in facts)
    strings = _strings(lines)
    in_all_lines = set(strings[0]).intersection(*strings)
    bits = 0
    for facts, string in zip(lines, strings, strict=True):
        is_named = any(symbol for symbol, _ in string)
        for at, (fact, (symbol, nth)) in enumerate(zip(facts, string, strict=True)):
            has_label = symbol.endswith(":")
            value = value_of(fact) if has_label else fact
            # A second amount of one kind, as in "1 hr 20 min", is likely the rest of the first.
            is_typed = symbol and nth == 1 and _is_typed(value, is_in_all_lines=(symbol, 1) in in_all_lines)
            if is_typed and len(split_line(value, _PUNCTUATION)) == 1:
                continue
            # Words that some lines share are a value such as a town, unless they only open a series of titles.
            recurs = 1 < counts[fact] < len(lines) and not DIGIT.search(fact) and (at or is_named)
            bits += _TOKEN_BITS * len(_TOKEN.findall(value)) + _END_BITS * (not has_label and not recurs)
    return bits


def _is_typed(value: str, *, is_in_all_lines: bool) -> bool:
    """Whether it is an amount or a date. "2 Full Baths" looks like "2 Mill Lane", so it must be in all lines."""
    symbol = symbol_of(value)
    may_be_street = symbol.startswith("# ") and symbol.count(" ") > 1 and value.istitle()
    return bool(symbol) and not symbol.endswith(":") and (is_in_all_lines or not may_be_street)


def _are_lines(lines: list[list[str]]) -> bool:
    """Whether most texts have several facts. Fewer will do if the facts recur, which the clauses of titles don't."""
    counts = Counter(fact for facts in lines for fact in facts)
    recur = len(counts) <= RARE * counts.total()
    return sum(len(facts) > 1 for facts in lines) >= (RARE if recur else MOST) * len(lines)


def _strings(lines: list[list[str]]) -> list[tuple[Terminal, ...]]:
    """Each line as a string of terminals."""
    counts = Counter(symbol for facts in lines for symbol in set(map(symbol_of, facts)))
    strings = []
    for facts in lines:
        seen: Counter[str] = Counter()
        string: list[Terminal] = []
        for fact in facts:
            symbol = symbol_of(fact)
            follows_label = bool(string) and string[-1][0].endswith(":")
            if counts[symbol] < _lines_needed(fact, symbol, follows_label, len(lines)):
                symbol = ""
            seen[symbol] += 1
            string.append((symbol, seen[symbol]))
            if symbol:
                seen[""] = 0
        strings.append(tuple(string))
    return strings


def _lines_needed(fact: str, symbol: str, follows_label: bool, lines: int) -> float:
    """In how many lines a symbol must occur to be one. "Follows: 12" is no name, but "Star Trek: Voyager" is."""
    if symbol.endswith(":") and (follows_label or DIGIT.match(fact.rpartition(": ")[2])):
        return 1
    is_count = DIGIT.match(fact) and fact.islower()
    return min(lines, 2 if is_count else max(2, RARE * lines))


def _parts(derivations: list[Derivation]) -> list[str]:
    """The symbols of the line's parts, in the order of the grammar."""
    main, uses = Counter(derivation.alternative for derivation in derivations).most_common(1)[0]
    # Lines with no common rule, or with one that repeats itself as a list does, have no fixed place for free text.
    is_regular = uses >= MOST * len(derivations) and derivations[0].symbol not in main
    named: dict[Terminal, Counter[Place]] = {}
    free: Counter[Place] = Counter()
    for derivation in derivations:
        follows_main = derivation.alternative == main
        for terminal, place, is_repeated in _leaves(derivation):
            if terminal[0]:
                named.setdefault(terminal, Counter())[place] += len(derivations) if follows_main else 1
            elif is_regular and follows_main and not is_repeated and terminal != _LINE_START:
                free[place] += 1
    usual = [place for place, count in free.items() if count >= min(uses, max(2, uses / 10))]
    return _in_order([(places.most_common(1)[0][0], symbol) for (symbol, _), places in named.items()], usual)


def _in_order(named: list[tuple[Place, str]], free: list[Place]) -> list[str]:
    """A disjunction of free text and one kind of amount, such as "Studio" or "2 beds", is one part of free text."""
    rivals = Counter(place for place, _ in named)
    parts = [(place, symbol) for place, symbol in named if place not in free or rivals[place] > 1 or ":" in symbol]
    return [symbol for _, symbol in sorted(parts + [(place, "") for place in free], key=lambda part: part[0])]


def _leaves(
    tree: Derivation, way: Place = (), above: tuple[Nonterminal, ...] = ()
) -> Iterator[tuple[Terminal, Place, bool]]:
    """Each terminal with its place, and whether a rule that repeats itself leads to it."""
    above += (tree.symbol,)
    for at, child in enumerate(tree.children):
        if isinstance(child, Derivation):
            yield from _leaves(child, (*way, at), above)
            continue
        place = [*way, at]
        while place and not place[-1]:  # A first child stands where its parent does.
            place.pop()
        yield child, tuple(place), len(set(above)) < len(above)


def _with_sample(line: Line, texts: Sequence[str]) -> Line:
    """The line with what the sample showed of its free parts: their recurring values, and which can be left out."""
    found = Counter(pair for row in parse_lines(line, texts) for pair in row.items() if not line.parts[pair[0]].symbol)
    places = Counter(value for _, value in found)
    parts = []
    for at, part in enumerate(line.parts):
        counts = [(value, count) for (place, value), count in found.most_common() if place == at]
        own = [value for value, count in counts if count > 1 == places[value] and _is_memorable(value)]
        parts.append(LinePart(part.symbol, tuple(own[:VALUES_KEPT]), any(symbol_of(value) for value, _ in counts)))
    rows = zip(texts, parse_lines(Line(line.separators, tuple(parts)), texts), strict=True)
    placed = [row for text, row in rows if len(row) == len(split_line(text, line.separators)) > 0]
    absent = {at for row in placed for at, part in enumerate(parts) if at not in row and not part.symbol}
    return Line(line.separators, tuple(replace(part, optional=at in absent) for at, part in enumerate(parts)))


def _is_memorable(value: str) -> bool:
    """Lines are parsed by their shape, in which digits are all alike, so a value with digits can't be recognised."""
    return len(value) <= LONGEST_FACT and not DIGIT.search(value)
