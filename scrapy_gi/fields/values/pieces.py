"""Inferring the grammar of a column of lines such as "Rated: K - English - Chapters: 1", and giving each part a column.

Each fact becomes one terminal, so a line is a short string. The search of `scrapy_gi.grammar` merges those strings into
one rule with optional parts, if they have one. A fact with no label or unit is then known by its place in that rule.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scrapy_gi.fields.column import Column
from scrapy_gi.fields.field import Format, Line, LinePart
from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.values.lines import LONGEST_FACT, count_marks, parse_lines, split_line, symbol_of
from scrapy_gi.fields.values.numbers import DIGIT, read_amount
from scrapy_gi.grammar import Derivation, Nonterminal, infer_grammar

#: How many of a column's lines the separators are chosen from, and how many the grammar is inferred from.
LINES_TRIED, LINES_READ = 12, 100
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
#: Other marks also occur in titles, addresses and sentences. Each has the number of facts in a line that must then name
#: themselves, by a label, a unit or being a date.
_OTHER_MARKS = {"-": 1, ";": 1, "/": 1, "(": 1, ",": 2, "word number": 2, "number word": 2}
_NAMING = re.compile(r"[\d:：]")

#: A symbol and its number among the like facts of its line, which lets the search tell the first from the second.
Terminal = tuple[str, int]
#: The way from the root of a derivation to one of its terminals: the index of the child at each step.
Place = tuple[int, ...]
#: Lines of one or two facts share too little for an optional part to lower the cost, so they all open with this.
_LINE_START: Terminal = ("", 0)


def pieces_of(line: Candidate, strategy: str = "hill-climbing") -> Iterator[Candidate]:
    """A candidate for each part of the column's texts, if they are lines of facts."""
    if line.kind != "text" or line.length > LONGEST_MEAN or line.unseen or len(line.rows) < 2:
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
    if not set(line.separators).isdisjoint(_CLEAR_MARKS) or (type == "number" and _is_count_in_brackets(symbols)):
        return True
    return len(set(symbols) - {""}) > 1 and not {"(", ",", "word number"}.issuperset(line.separators)


def _is_count_in_brackets(symbols: Sequence[str]) -> bool:
    """Whether these are the facts of "4.8 (126)": a bare number, and another with at most a counted word."""
    return len(symbols) == 2 and symbols[0] == "#" and symbols[1].startswith("#")


def first_link(links: Candidate) -> Candidate:
    """Of a record's list of links, the first, which may be its own."""
    values = [urls and urls[0] for urls in links.values]
    first = Candidate([replace(links.column, kind="link")], values, links.site, links.shares, line=links)
    first.format = Format("list", piece=0)
    return first


def infer_line(texts: Sequence[str], strategy: str = "hill-climbing") -> Line | None:
    """The grammar of these texts, or None if they are not lines of facts."""
    texts = texts[:: len(texts) // LINES_READ + 1]
    if not (separators := _separators(texts)):
        return None
    strings = _strings([split_line(text, separators) for text in texts])
    if max(map(len, strings)) <= 2:
        strings = [(_LINE_START, *string) for string in strings]
    grammar = infer_grammar(strings, strategy=strategy, steps=SEARCH_STEPS, noise=0)
    symbols = _parts([derivation for string in strings if (derivation := grammar.derivations[string])])
    if not 1 < len(symbols) <= MOST_PARTS:
        return None
    line = _with_values(Line(separators, tuple(LinePart(symbol, mixed=True) for symbol in symbols)), texts)
    # Between dashes, texts that never recur are the clauses of a title.
    is_title = set(separators).isdisjoint(_CLEAR_MARKS) and not any(part.symbol or part.values for part in line.parts)
    return None if is_title else _with_optional_parts(line, texts)


def _separators(texts: Sequence[str]) -> tuple[str, ...]:
    """The clear marks that the lines have, and each other mark that sets known facts apart in most of them."""
    distinct = list(dict.fromkeys(texts))
    some = distinct[:: len(distinct) // LINES_TRIED + 1]
    joined = "\n".join(some)
    chosen = tuple(mark for mark in _CLEAR_MARKS if count_marks(joined, mark))
    for mark, needed in _OTHER_MARKS.items():
        is_usual = count_marks(joined, mark) >= MOST * len(some) and (needed == 1 or _NAMING.search(joined))
        if is_usual and _lines_gaining(mark, chosen, some, distinct) >= MOST * len(some):
            chosen += (mark,)
    return chosen if chosen and _are_lines([split_line(text, chosen) for text in texts]) else ()


def _lines_gaining(mark: str, chosen: tuple[str, ...], some: list[str], distinct: list[str]) -> int:
    """In how many of `some` lines this mark, beside the chosen ones, sets enough further facts apart."""
    before, after = ([split_line(text, marks) for text in some] for marks in (chosen, (*chosen, mark)))
    counts = Counter(fact for text in distinct for fact in set(split_line(text, (*chosen, mark))))
    gains = 0
    for old, new, whole, facts in zip(_named_facts(before), _named_facts(after), before, after, strict=True):
        if len(facts) <= len(whole):
            continue
        # Words that some lines share, but not all, are a value such as a town or a format.
        is_value = [1 < counts[fact] < len(distinct) and fact not in whole and not DIGIT.search(fact) for fact in facts]
        if " " in mark:  # With no mark between them, all the facts must name themselves.
            gains += old < new == len(facts)
        elif mark in "-/":  # Titles often open with the same words, so only a value at the end counts.
            gains += old < new or len(facts) > 2 or is_value[-1]
        elif mark == "(":
            gains += old < new or _is_count_in_brackets(list(map(symbol_of, facts)))
        else:
            gains += old < new and (new >= _OTHER_MARKS[mark] or (any(is_value) and _is_measure_and_word(facts)))
    return gains


def _is_measure_and_word(facts: list[str]) -> bool:
    """Whether they are like "pdf, 412 kB". In "25 Mill Lane, Leeds" the number has no unit."""
    return len(facts) == 2 and any((amount := read_amount(fact)) and amount.frame.unit for fact in facts)


def _are_lines(lines: list[list[str]]) -> bool:
    """Whether most texts have several facts. Fewer will do if the facts recur, which the clauses of titles don't."""
    counts = Counter(fact for facts in lines for fact in facts)
    recur = len(counts) <= RARE * counts.total()
    return sum(len(facts) > 1 for facts in lines) >= (RARE if recur else MOST) * len(lines)


def _named_facts(lines: list[list[str]]) -> list[int]:
    """For each line of several facts, how many have a symbol of their own. A bare number says too little to count."""
    return [len({symbol for symbol, _ in string} - {"", "#"}) * (len(string) > 1) for string in _strings(lines)]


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


def _with_values(line: Line, texts: Sequence[str]) -> Line:
    """The line with what its free parts held in the sample."""
    pairs = (pair for facts in parse_lines(line, texts) for pair in facts.items())
    found = Counter((at, fact) for at, fact in pairs if not line.parts[at].symbol)
    places = Counter(value for _, value in found)
    parts = []
    for at, part in enumerate(line.parts):
        counts = [(value, count) for (place, value), count in found.most_common() if place == at]
        own = [value for value, count in counts if count > 1 == places[value] and _is_memorable(value)]
        parts.append(LinePart(part.symbol, tuple(own[:VALUES_KEPT]), any(symbol_of(value) for value, _ in counts)))
    return replace(line, parts=tuple(parts))


def _with_optional_parts(line: Line, texts: Sequence[str]) -> Line:
    """Marks the free parts that some line lacks although each of its facts has found a place."""
    rows = zip(texts, parse_lines(line, texts), strict=True)
    placed = [row for text, row in rows if len(row) == len(split_line(text, line.separators)) > 0]
    parts = (
        replace(part, optional=not part.symbol and any(at not in row for row in placed))
        for at, part in enumerate(line.parts)
    )
    return replace(line, parts=tuple(parts))


def _is_memorable(value: str) -> bool:
    """Lines are parsed by their shape, in which digits are all alike."""
    return len(value) <= LONGEST_FACT and not DIGIT.search(value)
