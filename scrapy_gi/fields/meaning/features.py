"""Features: plain statements about a column's values, markup and place. The model has weights for each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import fmean

from scrapy_gi.fields.meaning.address_features import link_features, picture_features
from scrapy_gi.fields.meaning.candidate import HEADINGS, OWN, PARAGRAPH, QUANTITIES, READABLE, Candidate, as_text
from scrapy_gi.fields.meaning.layout import Layout, is_action_link
from scrapy_gi.fields.meaning.lexicon import name_words, readings, suggestions
from scrapy_gi.fields.meaning.nesting import is_bare
from scrapy_gi.fields.meaning.redundancy import goes_with, is_redundant
from scrapy_gi.wordlists import index, is_unspaced, mentions, phrase, terms, words

_TAGS = frozenset("a b strong button label td dd li p time address small nav form footer aside figcaption".split())
#: What most of a column's values may be like.
_WORDINGS = {
    "values have digits": re.compile(r"\d"),
    "values have several numbers": re.compile(r"\d[^\d.,:/-]+\d"),
    "values have no letters": re.compile(r"^[\W\d]+$"),
    "values start in lower case": re.compile(r"^[a-zß-ÿа-я]"),
    "values start with a mark": re.compile(r"^[-–—|·•,;:.)\]/]"),
    "values have no space": re.compile(r"^\S+$"),
    "values read as sentences": re.compile(r"(?: [a-zß-ÿа-я]+,?){3}|[，。、]"),
    "values end as sentences": re.compile(r"[.!。…]$"),
    "values have commas": re.compile(r"\D,|, |、"),
    "values have separators": re.compile(r" [|·•/>›–—-] |;"),
    "values have a label inside": re.compile(r".[^\d\s][:：] ?\S"),
    "values are code or markup": re.compile(r"[{}<=]|\w_\w|^/|[a-f\d]{16}"),
}


def features_of(candidate: Candidate, layout: Layout) -> list[str]:
    groups: list[Callable[[Candidate, Layout], Iterator[str]]]
    groups = [_statistics, _keys if candidate.is_data else _markup, _place, _readings, _words]
    if candidate.form in ("link", "links", "url"):
        groups += [link_features]
    elif candidate.form in ("image", "images"):
        groups += [picture_features]
    else:
        groups += [_wording, _numbers, _redundancy, _repetition]
    return list(dict.fromkeys(feature for group in groups for feature in group(candidate, layout)))


def _over(name: str, value: float, *steps: float) -> list[str]:
    return [f"{name} over {step}" for step in steps if value > step]


def _under(name: str, value: float, *steps: float) -> list[str]:
    return [f"{name} under {step}" for step in steps if value < step]


def _if(holds: object, statement: str) -> list[str]:
    return [statement] if holds else []


def _statistics(each: Candidate, layout: Layout) -> Iterator[str]:
    is_plain = each.kind in ("text", "list") and not (each.unseen or each.line or each.is_data or each.constant)
    yield from ("any column", f"its form is {each.form}")
    yield from _under("share of records filled", each.fill, 1, 0.9, 0.6, 0.3, 0.12, 0.05)
    yield from _under("share of values that differ", each.variety, 0.95, 0.7, 0.4, 0.15)
    yield from _if(is_plain, "it is shown and varies")
    yield from _if(is_plain and each.fill > 0.5, "most records show it and it varies")
    yield from _if(layout.forms[each.form] == 1, "it is the only column of its form")
    yield from _if(each.constant, "it never changes")
    yield from _if(len(each.distinct) <= 3 and len(each.rows) > 5, "it has few values")
    yield from _if(len(each.rows) <= 2 and len(each.values) > 10, "few records have it")
    yield from _if(each.constant and each.fill > 0.9, "every record has the same")
    yield from _if(len(each.rows) == 1 < len(each.values), "one record has it")
    yield from _if(each.fill > 0.9 and each.variety > 0.9, "each record has its own")
    yield from _if(each.is_labelled, "it has a label")
    yield from _if(each.is_labelled and not each.constant, "it has a label and varies")
    traits = {
        "has a label": each.is_labelled,
        "is unseen": each.unseen,
        "is fixed": each.constant,
        "is rare": each.fill < 0.4,
        "is a usual fact": each.is_labelled and each.fill > 0.9 and not each.constant,
        "has a property": each.column.itemprop,
        "has a known label": each.is_labelled and "is" in readings(each.label).values(),
    }
    yield from (f"in {layout.setting} it {trait}" for trait, holds in traits.items() if holds)
    yield from _if(any(copy.attribute in READABLE for copy in each.copies), "a tooltip repeats it")
    yield from _over("copies of it", sum(copy.kind != "text" or copy.hidden for copy in each.copies), 0, 2)


def _markup(each: Candidate, layout: Layout) -> Iterator[str]:
    column = each.column
    around = {tag for column in (*each.columns, *each.copies) if column.kind == each.kind for tag in column.tags[:4]}
    yield from (f"it is in <{tag}>" for tag in sorted(around & _TAGS))
    if levels := around & HEADINGS:
        yield from ("it is in a heading", f"it is in <{min(levels)}>")
    if column.kind in ("attribute", "data", "class"):
        is_known = column.attribute in (*READABLE, "content", "datetime")
        yield f"it is the attribute {column.attribute}" if is_known else f"it is {column.kind} for scripts"
    yield from _if(column.tags[:1] == ("p",), "it is a paragraph")
    yield from _if(each.unseen and len(each.columns) == 1, "readers don't see it")
    yield from _if(column.hidden, "it is hidden")
    yield from _if(each.label and "td" in column.tags[:3] and layout.setting == "list", "it is a table's column")
    yield from _if(each.label and not each.is_labelled, "it has a text or icon beside it")
    yield from _if(column.itemprop, "it has an itemprop")


def _keys(each: Candidate, _: Layout) -> Iterator[str]:
    """In JSON and XML, keys stand for all the markup."""
    path = [word for names in each.column.names for name in names for word in name_words(name)]
    yield from _over("keys that lead to it", len(each.column.names), 1, 2, 3)
    yield from _over("words in its key", len(name_words(each.label)), 1, 2)
    yield from _if(is_for_machines(each), "its key is for machines")
    yield from _if(not terms("parties").isdisjoint(name_words(each.label)[:-1]), "its key is about someone")
    yield from _if(not terms("for machines").isdisjoint(path), "its key is under one for machines")


def is_for_machines(candidate: Candidate) -> bool:
    """Whether a key in JSON or XML is about tracking or layout, is a switch, or is the id of something else."""
    own = name_words(candidate.label)
    is_switch = candidate.type == "boolean" and own[:1] in (("is",), ("has",), ("can",), ("show",))
    is_others_id = len(own) > 1 and not {"id", "ids"}.isdisjoint(own)
    return is_switch or is_others_id or not terms("for machines").isdisjoint(own)


def _place(each: Candidate, layout: Layout) -> Iterator[str]:
    yield from _over("columns of its form before it", layout.order[each], 0, 1, 3, 8)
    yield from each.column.signs
    yield from (f"the page speaks of a {trade}" for trade in layout.trades)
    yield from _over("rare columns in just its records", layout.row_sets[each.rows] * (each.fill < 0.3), 1, 3)
    if lead := layout.lead:
        distance = each.column.slot - lead.column.slot
        is_with_lead = each in (lead, lead.whole) or each.whole is lead
        yield from _if(each is lead, "it is the most prominent text")
        yield f"it is {'with' if is_with_lead else 'after' if distance > 0 else 'before'} the heading"
        yield from _over("columns from the heading", abs(distance), 4, 12, 30)
    if (turn := layout.bylines.get(each)) is not None:
        yield from (f"it is short text {turn} of {kind}" for kind in ("any record", *layout.trades))
    if link := layout.link_of(each):
        yield "it is in the record's main link" if link is layout.main_link else "it is in a further link"
        yield from _if(is_action_link(link), "its link does something")
        yield from _if(len(link.distinct) > 2 * len(each.distinct), "the same text leads to different places")


def _wording(each: Candidate, layout: Layout) -> Iterator[str]:
    prefix = each.format.prefix
    some = [value[len(prefix) : 150] for value in each.some[:5]]
    yield from _over("length", each.length - len(prefix), 2, 5, 10, 18, 30, 50, 90, 160, 400)
    yield from (text for text, shape in _WORDINGS.items() if 2 * sum(map(bool, map(shape.search, some))) > len(some))
    if each.type == "text":
        yield from _spelling(some)
        actions = sum(mentions(value, "actions") for value in some[:3] if each.length < 35)
        wording = phrase(each.first) if len(each.distinct) <= 2 and each.length < 35 else ""
        yield from _if(each.length >= max(layout.longest, 25), "it is the longest text")
        yield from _if(2 * actions > len(some[:3]), "values ask the reader to act")
        yield from _if(
            wording in layout.labels or wording in terms("lead-ins") or suggestions(wording), "it is a label"
        )
        labels = sum(value.endswith((":", "：")) or phrase(value) in index("names") for value in some)
        yield from _if(2 * labels > len(some), "values are labels")
        yield from _if(len(each.distinct) == 1 and layout.is_site_name(each), "it is the site's name")
        yield from _if(words(prefix), "it has a label in each value")


def _spelling(values: list[str]) -> Iterator[str]:
    """Names are short and have capitals."""
    found = [word for value in values for word in value.split()]
    yield from _over("words in a value", len(found) / len(values), 1, 1.5, 2.2, 3.2, 5, 8)
    if is_unspaced(values[0]):
        yield "the script has no capitals"
    elif lettered := [word for word in found if word[0].isalpha()]:
        yield from _over("words with a capital", fmean(word[0].isupper() for word in lettered), 0.3, 0.6, 0.9)
        yield from _over("words in capitals", fmean(map(str.isupper, lettered)), 0.1, 0.6)


def _numbers(each: Candidate, layout: Layout) -> Iterator[str]:
    if numbers := list(each.numbers.values()):
        rises = sum(before < after for before, after in pairwise(numbers))
        yield from _over("the usual number", each.median, 5, 10, 100, 3000, 100_000)
        yield from _if(any(number % 1 for number in numbers), "numbers have fractions")
        yield from _if(len(set(numbers)) > 2 and rises < len(numbers) / 10, "numbers fall down the list")
        yield from _if(each.unit, "numbers have a unit")
        yield from _if(each.unit, f"numbers measure {index('units').get(each.unit.lstrip('/ ').lower(), 'a rate')}")
        yield from _if(each.caption, "numbers have a caption")
    for other, ratios in layout.ratios(each):
        yield from _if(max(ratios) <= 1 and 0.3 < min(ratios) < 1, "it is a little below another amount")
        yield from _if(max(ratios) < 0.3, "it is far below another amount")
        yield from _if(other.column.struck and each.rows >= other.rows, "it is beside a struck amount")


def _redundancy(each: Candidate, layout: Layout) -> Iterator[str]:
    others = [other for other in layout.shown[:40] if other not in (each, each.whole, each.line, *each.members)]
    beside = (other for other in others if abs(other.column.slot - each.column.slot) <= 2 and not other.constant)
    yield from _if(each.fill < 1 and goes_with(each, beside), "it comes and goes with its neighbour")
    if each.type != "group" and each is not layout.lead and each not in layout.parts and is_redundant(each, others):
        yield "its facts make it up" if layout.facts[each] else "other columns make it up"


def _repetition(each: Candidate, layout: Layout) -> Iterator[str]:
    """Whether the text is a copy with a few words more or less."""
    if each.type != "text" or each.length < 4 or each.members:
        return
    texts = {row: as_text(each.values[row])[:80].rstrip(".… ") for row in each.first_rows[:2]}
    for other in layout.shown[:60]:
        is_related = each in (other, other.whole, other.line)
        if not is_related and all(text in as_text(other.values[row] or "") for row, text in texts.items()):
            yield "the heading has its text" if other is layout.lead else "another column has its text"
    if (lead := layout.lead) and lead is not each:
        yield from _if(
            all((lead.values[row] or "\0") in as_text(each.values[row]) for row in texts), "it has the heading"
        )


def _words(each: Candidate, layout: Layout) -> Iterator[str]:
    """The page's own words. Only those that many sites use have weights."""
    classes = (name for name, depth, share in each.classes if share >= OWN and depth < 3)
    for text in (each.label, each.caption, *each.program_names(), *classes):
        yield from (f"it is called “{word}”" for word in name_words(text)[-4:] if len(word) > 1)
    if link := each if each.form in ("link", "image") else layout.link_of(each):
        yield from (f"its {'address' if link is each else 'link'} has “{word}”" for word in layout.address_words(link))
    if (wording := layout.link_texts.get(each)) and len(wording.distinct) < 3:
        yield from (f"its text has “{word}”" for word in words(wording.first)[:4])


def _readings(each: Candidate, layout: Layout) -> Iterator[str]:
    """Whether a text is one value or several facts shows in how it and its parts differ."""
    yield from _if(each.line, "it is a fact in a line")
    yield from _if(layout.facts[each] and each is not layout.lead, "it is a line of facts")
    yield from _if(each.whole, "as a part it is in a whole")
    yield from _if(any(each in union.members for union in layout.unions), "as a part it has gaps that another fills")
    if members := each.members:
        yield "as a whole it joins columns"
        yield from _if(each.fill == 1, "as a whole it joins columns that complete each other")
        yield from _if(len({one.column.tags[:1] for one in members}) == 1, "as a whole it joins columns of one tag")
    if parts := layout.parts.get(each):
        yield "as a whole it has parts"
        yield from _over("as a whole it has parts that vary", sum(not part.constant for part in parts), 0, 1, 2, 4)
        yield from (f"as a whole it {trait}" for trait in _whole_traits(each, parts))


def _whole_traits(whole: Candidate, parts: list[Candidate]) -> Iterator[str]:
    ragged = sum(is_bare(part, whole) and len(part.rows) < 0.8 * len(whole.rows) for part in parts)
    yield from _if(ragged > (whole.length < PARAGRAPH), "breaks in a different place each time")
    yield from _if(len({part.column.link for part in parts}) > 1, "has parts with different links")
    yield from _if(not {"a", *HEADINGS}.isdisjoint(whole.column.tags[:2]), "is a link or a heading")
    yield from _if(whole.is_labelled, "has a label")
    yield from _if(whole.length > PARAGRAPH, "is prose")
    for part in parts[:8]:
        is_named = not is_bare(part, whole) and any(any(map(suggestions, names)) for names in part.column.names[:1])
        yield from _if(part.form in QUANTITIES and whole.form not in QUANTITIES, "has a quantity as a part")
        yield from _if(part.is_labelled and part.label != whole.label, "has a part with a label")
        yield from _if(is_named, "has a part that its class names")
        yield from _if(part.column.hidden or part.constant, "has a hidden or fixed part")
        yield from _if(part.form == "list", "has a list as a part")
