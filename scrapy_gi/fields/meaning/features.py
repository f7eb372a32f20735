"""Features: plain statements about a column's values, markup and place. The model has weights for each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from heapq import nsmallest
from itertools import pairwise

from scrapy_gi.fields.meaning.candidate import (
    HEADINGS,
    OWN,
    PARAGRAPH,
    QUANTITIES,
    READABLE,
    Candidate,
    as_text,
    wholes_of,
)
from scrapy_gi.fields.meaning.layout import Layout, is_action_link, leads_to_documents
from scrapy_gi.fields.meaning.lexicon import name_words, readings, suggestions
from scrapy_gi.fields.meaning.nesting import is_bare
from scrapy_gi.wordlists import mentions, phrase, terms, words

_TAGS = frozenset("a button label select td dd dt th li p time address small cite nav form footer aside".split())
#: What most of a column's values may be like.
_WORDINGS = {
    statement: re.compile(pattern).search
    for statement, pattern in {
        "values have digits": r"\d",
        "values have several numbers": r"\d\D*[^\d.,:/-]\D*\d",
        "values have no letters": r"^[\W\d]+$",
        "values start with a digit": r"^\d",
        "values start in lower case": r"^[a-zß-ÿа-я]",
        "values start with a mark": r"^[-–—|·•,;:.)\]/]",
        "values are in capitals": r"^[^a-zß-ÿа-я]*[A-ZА-Я]{2}[^a-zß-ÿа-я]*$",
        "values have no space": r"^\S+$",
        "values have no words in lower case": r"^(?!.* [a-zа-я]{3}).* ",
        "values read as sentences": r"(?: [a-zß-ÿа-я]+,?){3}|[，。、]",
        "values end as sentences": r"[.!。]$",
        "values are cut short": r"(?:\.\.\.|…)\W*$",
        "values are questions": r"[?？]$",
        "values have commas": r"\D,|, |、",
        "values have separators": r" [|·•/>›–—-] |;",
        "values have a label inside": r".[^\d\s][:：] ?\S",
        "values have brackets": r"[(（\[]",
        "values have a year": r"\b(?:19|20)\d\d\b",
        "values have a clock time": r"\d:\d\d",
        "values have a currency sign": r"[$€£¥₹₽￥元円₫]",
        "values mix letters and digits": r"[A-Za-z]-?\d|\d-[A-Za-z]",
        "values are code or markup": r"[{}<=]|\w_\w|^/|[a-f\d]{16}",
    }.items()
}


def features_of(candidate: Candidate, layout: Layout) -> list[str]:
    groups = [_statistics, _keys if candidate.is_data else _markup, _place, _relatives, _sameness]
    groups += {"link": [_link], "links": [_link], "url": [_link], "image": [_picture], "images": [_picture]}.get(
        candidate.form, [_wording, _numbers, _page_head]
    )
    return list(dict.fromkeys(feature for group in groups for feature in group(candidate, layout)))


def _over(name: str, value: float, *steps: float) -> Iterator[str]:
    return (f"{name} over {step}" for step in steps if value > step)


def _under(name: str, value: float, *steps: float) -> Iterator[str]:
    return (f"{name} under {step}" for step in steps if value < step)


def _true(statements: dict[str, object]) -> Iterator[str]:
    return (statement for statement, holds in statements.items() if holds)


def _statistics(each: Candidate, layout: Layout) -> Iterator[str]:
    is_shown = each.kind in ("text", "list") and not (each.unseen or each.line or each.is_data)
    yield "any column"
    yield f"its form is {each.form}"
    yield from _under("share of records filled", each.fill, 1, 0.9, 0.6, 0.3, 0.12, 0.05)
    yield from _under("share of values that differ", each.variety, 0.95, 0.7, 0.4, 0.15)
    yield from _true(
        {
            "it is shown and varies": is_shown and not each.constant,
            "most records show it and it varies": is_shown and not each.constant and each.fill > 0.5,
            "it is the only column of its form": sum(other.form == each.form for other in layout.candidates) == 1,
            "it never changes": each.constant,
            "every record has the same": each.constant and each.fill > 0.9,
            "one record has it": len(each.rows) == 1 < len(each.values),
            "it has two or three values": 1 < len(each.distinct) <= 3 < len(each.rows) / 2,
            "each record has its own": each.fill > 0.9 and each.variety > 0.9,
        }
    )


def _markup(each: Candidate, layout: Layout) -> Iterator[str]:
    column = each.column
    around = {tag for column in (*each.columns, *each.copies) if column.kind == each.kind for tag in column.tags[:4]}
    yield from (f"it is in <{tag}>" for tag in sorted(around & _TAGS))
    if column.tags[:1] == ("p",):
        yield "it is a paragraph"
    if levels := around & HEADINGS:
        yield from ("it is in a heading", f"it is in <{min(levels)}>")
    if column.kind in ("attribute", "data", "class"):
        is_known = column.attribute in (*READABLE, "content", "datetime")
        yield f"it is the attribute {column.attribute}" if is_known else f"it is {column.kind} for scripts"
    yield from _true(
        {
            "readers don't see it": each.unseen and len(each.columns) == 1,
            "it is hidden": column.hidden,
            "it is struck through": column.struck,
            "it stands above its records": column.inherited,
            "it is stressed": not around.isdisjoint(("b", "strong")),
            "it has a label": each.is_labelled,
            "it has a label and varies": each.is_labelled and not each.constant,
            "it is a table's column": each.label and "td" in column.tags[:3] and layout.sample.kind == "list",
            "it has a text or icon beside it": each.label and not each.is_labelled,
            "it has an itemprop": column.itemprop,
        }
    )
    # The weights have only the words that several sites use.
    for name, depth, share in each.classes():
        if depth < 6 and share:
            place = "its class" if share >= OWN and depth < 2 else "a class around it"
            yield from (f"{place} says {word}" for word in name_words(name) if len(word) > 2)
    yield from (f"its key says {word}" for key in each.program_names() for word in name_words(key))


def _keys(each: Candidate, _: Layout) -> Iterator[str]:
    """In JSON and XML, keys stand for all the markup."""
    path = [word for names in each.column.names for name in names for word in name_words(name)]
    own = name_words(each.label)
    yield from _over("keys that lead to it", len(each.column.names), 1, 2, 3)
    yield from _over("words in its key", len(own), 1, 2)
    yield from _true(
        {
            "it has a label": True,
            "it has a label and varies": not each.constant,
            "its key is for machines": is_for_machines(each),
            "its key is under one for machines": not terms("for machines").isdisjoint(path),
        }
    )


def is_for_machines(candidate: Candidate) -> bool:
    """Whether a key in JSON or XML is about tracking or layout, is a switch, or is the id of something else."""
    own = name_words(candidate.label)
    is_switch = candidate.type == "boolean" and own[:1] in (("is",), ("has",), ("can",), ("show",))
    return (
        is_switch or not terms("for machines").isdisjoint(own) or (len(own) > 1 and not {"id", "ids"}.isdisjoint(own))
    )


def _place(each: Candidate, layout: Layout) -> Iterator[str]:
    yield from _over("columns of its form before it", layout.order[each], 0, 1, 3, 8)
    yield from _under("relevance to the page's subject", each.column.relevance, 1, 0.7, 0.5, 0.3, 0.15)
    if lead := layout.lead:
        distance = each.column.slot - lead.column.slot
        is_lead = each is lead or each.whole is lead or lead.whole is each
        yield from ["it is the most prominent text"] * (each is lead)
        yield (
            "it is with the most prominent text"
            if is_lead
            else f"it is {'after' if distance > 0 else 'before'} the heading"
        )
        yield from _over("columns from the heading", abs(distance), 4, 12, 30)
        if each is next(
            (other for other in layout.shown if other.column.slot > lead.column.slot and other.fill > 0.5), None
        ):
            yield "it is the first text after the heading"
    if link := layout.link_of(each):
        yield "it is in the record's main link" if link is layout.main_link else "it is in a further link"
        if len(link.distinct) > 2 * len(each.distinct):
            yield "the same text leads to different places"
    if each.constant and each.fill > 0.9:
        fixed = (other for other in layout.shown if other.constant and other.column.tags == each.column.tags)
        yield from _over(
            "fixed texts like it", sum(abs(other.column.slot - each.column.slot) < 4 for other in fixed), 1
        )
    if each.fill < 0.3:
        yield from _over("columns in just its records", sum(other.rows == each.rows for other in layout.shown), 1, 3)


def _wording(each: Candidate, layout: Layout) -> Iterator[str]:
    prefix = each.format.prefix
    some = [value[len(prefix) : 150] for value in each.some[:5]]
    yield from _over("length", each.length - len(prefix), 2, 5, 10, 18, 30, 50, 90, 160, 400)
    for statement, search in _WORDINGS.items():
        if 2 * sum(map(bool, map(search, some))) > len(some):
            yield statement
    if each.type not in ("text", "list"):
        return
    short = [value for value in some if len(value) < 60]
    wording = phrase(each.first) if len(each.distinct) <= 2 and short else ""
    yield from _true(
        {
            "it is the longest text": each.length > 25
            and all(each.length >= other.length for other in layout.shown if other.fill > 0.3),
            "values ask the reader to act": 2 * sum(mentions(value[:25], "actions") for value in short[:3])
            > len(some[:3])
            and each.length < 35,
            "it is worded as a label": wording
            and (wording in terms("lead-ins") or {"is", "ends in"} & {*readings(wording).values()}),
            "it stands beside a value": wording and any(other.column.label == each.first for other in layout.columns),
            "it has a label in each value": words(each.format.prefix),
            "values have one length": len(short) > 2 and len(set(map(len, short))) == 1,
        }
    )
    if (link := layout.link_of(each) or layout.main_link) and not each.constant and each.length < 150:
        rows = nsmallest(2, each.rows & link.rows)
        spelled = [word in link.values[row].lower() for row in rows for word in words(as_text(each.values[row]))[:8]]
        yield from _over("share of its words in the link", sum(spelled) / max(len(spelled), 3), 0.5)


def _numbers(each: Candidate, layout: Layout) -> Iterator[str]:
    if not (numbers := list(each.numbers.values())):
        return
    yield from _over("the usual number", each.median, 5, 10, 100, 3000, 100_000)
    steps = [after - before for before, after in pairwise(numbers)]
    yield from _true(
        {
            "numbers have fractions": any(number % 1 for number in numbers),
            "numbers are at most 5": max(numbers) <= 5,
            "numbers fall down the list": len(set(numbers)) > 2 and sum(step > 0 for step in steps) <= len(steps) / 10,
            "numbers have a unit": each.unit,
            "numbers have a caption": each.caption,
            "numbers are bare": not (each.unit or each.caption or each.label or each.type == "money"),
            "numbers say less than the text": 2 * sum("value_text" in item for item in each.items.values())
            > len(numbers),
        }
    )
    for other, ratios in layout.ratios(each):
        yield from _true(
            {
                "it is a little below another amount": max(ratios) <= 1 and 0.3 < min(ratios) < 1,
                "it is far below another amount": max(ratios) < 0.3,
                "it is beside a struck amount": other.column.struck and each.rows >= other.rows,
            }
        )


def _page_head(each: Candidate, layout: Layout) -> Iterator[str]:
    for head, value in zip(layout.heads[:2], each.values, strict=False):
        if isinstance(value, str) and len(value) > 2:
            text, start = value.lower(), head.get("og:description", "")[:40]
            titles = head.get("title", "").lower(), head.get("og:title", "").lower()
            yield from _true(
                {
                    "the page's title starts with it": any(title.startswith(text) for title in titles),
                    "the page's title has it": any(text in title for title in titles),
                    "the page offers it for sharing": start and start in value[:200],
                }
            )


def _link(each: Candidate, layout: Layout) -> Iterator[str]:
    some, main, text = each.some, layout.main_link, layout.link_texts.get(each)
    rows = nsmallest(2, each.rows & main.rows) if main and main is not each and each.form == "link" else []
    yield from _true(
        {
            "it is the record's main link": main in (each, *each.members),
            "the heading leads there": layout.lead and layout.link_of(layout.lead) in (each, *each.members),
            "it leads to documents": leads_to_documents(each),
            "it leads to other sites": len({url.split("/")[2] for url in some if "//" in url}) > 1,
            "it does something": is_action_link(each),
            "it opens a part of the record's page": main
            and rows
            and all(each.values[row].startswith(main.values[row].partition("?")[0]) for row in rows),
            "it has no text": text is None,
            "its text never changes": text and text.constant,
            "its text offers more": text and mentions(text.first[:60], "wanted links"),
        }
    )


def _picture(each: Candidate, layout: Layout) -> Iterator[str]:
    first = each.raw if isinstance(each.raw, str) else each.raw[0]
    earlier = [other for other in layout.candidates[: layout.candidates.index(each)] if other.form == "image"]
    shared = [head.get("og:image", "").rpartition("/")[2] for head in layout.heads]
    yield from _true(
        {
            "it is drawn": first.partition("?")[0].endswith((".svg", ".gif", ".ico")),
            "it is a PNG": ".png" in first,
            "its address says icon": not terms("icons").isdisjoint(words(first[-100:])),
            "it is filed with an earlier picture": any(
                first.split("/")[2:4] == other.first.split("/")[2:4] for other in earlier if other not in each.members
            ),
            "the page offers it for sharing": any(
                file and value and file in as_text(value) for file, value in zip(shared, each.values, strict=False)
            ),
            "it has one picture a record": each.form == "images" and all(len(set(v)) == 1 for v in each.values if v),
        }
    )


def _relatives(each: Candidate, layout: Layout) -> Iterator[str]:
    """Whether a text is one value or several facts shows in how it and its parts differ."""
    if parts := layout.parts.get(each):
        yield "as a whole it has parts"
        yield from _over("as a whole it has parts that vary", sum(not part.constant for part in parts), 0, 1, 2, 4)
        yield from (
            f"as a whole it has a part that {trait}" for part in parts[:8] for trait in _part_traits(part, each)
        )
        yield from (f"as a whole it {trait}" for trait in _whole_traits(each, parts))
    if line := each.line:
        yield "it is a fact in a line"
        yield from _true(
            {
                "as a part it is in a heading": line is layout.lead,
                "as a part it is in a place": "address" in suggestions(line.label),
            }
        )
    elif whole := each.whole:
        yield "as a part it is in a whole"
        yield from (f"as a part it {trait}" for trait in _part_traits(each, whole))
        yield from (f"as a part its whole {trait}" for trait in _whole_traits(whole, layout.parts.get(whole, [])))
    if layout.facts[each]:
        yield "it is a line of facts"
    if members := each.members:
        yield from _true(
            {
                "as a whole it joins columns": True,
                "as a whole it joins columns that complete each other": each.fill == 1,
                "as a whole it joins columns of one tag": len({member.column.tags[:1] for member in members}) == 1,
                "as a whole it joins columns of one class": len({member.column.names[:1] for member in members}) == 1,
                "as a whole it joins a column of one record": len(members[1].rows) == 1,
            }
        )
    if any(each in union.members for union in layout.unions):
        yield "as a part it has gaps that another column fills"


def _whole_traits(whole: Candidate, parts: list[Candidate]) -> Iterator[str]:
    marked = [part for part in parts if not is_bare(part, whole)]
    ragged = sum(len(part.rows) < 0.8 * len(whole.rows) for part in parts if part not in marked)
    has_one_link = len({part.column.link for part in parts}) == 1
    return _true(
        {
            "breaks in a different place each time": ragged > (whole.length < PARAGRAPH),
            "is the words of one link or heading": has_one_link
            and not {"a", *HEADINGS}.isdisjoint(whole.column.tags[:2]),
            "has parts with different links": not has_one_link,
            "has a label": whole.is_labelled,
            "is a quantity": whole.form in QUANTITIES,
            "is prose": whole.length > PARAGRAPH,
            "is called a place": any({"address", "location"} & {*suggestions(text)} for text in whole.own_words()),
        }
    )


def _part_traits(part: Candidate, whole: Candidate) -> Iterator[str]:
    bare = is_bare(part, whole)
    return _true(
        {
            "is a quantity in text": part.form in QUANTITIES and whole.form not in QUANTITIES,
            "is bare text": bare,
            "has a label": part.is_labelled and part.label != whole.label,
            "is named by its class": not bare and any(any(map(suggestions, names)) for names in part.column.names[:1]),
            "is hidden": part.column.hidden,
            "is a list": part.form == "list",
            "never changes": part.constant,
            "is most of the text": part.length > 0.7 * whole.length and len(part.rows) > 0.9 * len(whole.rows),
        }
    )


def _sameness(each: Candidate, layout: Layout) -> Iterator[str]:
    """Whether the value is given again. That marks an important value, or else a copy."""
    yield from _over("copies of it", sum(copy.kind != "text" or copy.hidden for copy in each.copies), 0, 2)
    if any(copy.attribute in READABLE for copy in each.copies):
        yield "a tooltip repeats it"
    if each.form not in ("text", "figures", "list") or each.length < 4:
        return
    rows = nsmallest(2, each.rows)
    ours = [as_text(each.values[row])[:80].rstrip(".… ") for row in rows]
    for other in layout.texts_with(rows[0], ours[0]):
        is_related = (
            other in (each, *each.members) or other.line is each or other in wholes_of(each) or each in wholes_of(other)
        )
        if not is_related and ours[-1] in as_text(other.values[rows[-1]] or ""):
            yield "the heading has its text" if other is layout.lead else "another column has its text"
            if other.length < 1.5 * each.length:
                yield "another column says nearly the same"
    lead = layout.lead
    if (
        lead
        and lead is not each
        and all(lead.values[row] and lead.values[row] in as_text(each.values[row]) for row in rows)
    ):
        yield "it repeats the heading"
