"""From a sample's columns to its fields."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Field, FieldType, Format
from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.meaning.layout import Layout
from scrapy_gi.fields.meaning.matching import meaning_of
from scrapy_gi.fields.meaning.names import page_labels, unused
from scrapy_gi.fields.meaning.prices import settle_prices, settle_ranges
from scrapy_gi.fields.meaning.verdicts import Verdict, judge
from scrapy_gi.fields.meaning.vocabulary import FIRST, OTHER, VOCABULARY
from scrapy_gi.fields.values.dates import NUMERIC, order_shown
from scrapy_gi.fields.values.lines import LEFT_OVER
from scrapy_gi.fields.values.locale import site_for, site_format
from scrapy_gi.fields.values.numbers import DIGIT
from scrapy_gi.fields.values.types import infer_type
from scrapy_gi.wordlists import phrase, terms

SAMPLES_KEPT = 12
LONGEST_SAMPLE = 300
#: A meaning this likely is listed with the field. A column with such a meaning may answer a request.
PLAUSIBLE = 0.03
#: A text of these families names something that has a page of its own.
_LINKED = ("party", "class", "place")
#: These families hold no quantities, whatever digits they have.
_WORDED = ("code", "contact", "class", "option", "clock")


def infer_fields(sample: Sample, wanted: Mapping[str, str | None] | None = None) -> tuple[Field, ...]:
    """The fields that a person would have chosen, named and typed, the useful ones first.

    `wanted` has the names that the user asks for, with their types. Then doubtful columns are returned too.
    """
    return _fields(layout_of(sample), wanted or {})


def layout_of(sample: Sample) -> Layout:
    return Layout(sample.columns, sample, replace(site_format(sample), order=_date_order(sample.columns)))


def _fields(layout: Layout, wanted: Mapping[str, str | None]) -> tuple[Field, ...]:
    verdicts = judge(layout, [name for name in dict.fromkeys(map(meaning_of, wanted)) if name in VOCABULARY])
    for each in verdicts:
        if each.name.startswith("details") and layout.facts[each.candidate]:
            each.candidate = each.candidate.typed("text")  # It may read as its first fact, and would lose the others.
        elif each.name in VOCABULARY:
            each.candidate = _typed_for(each.candidate, each.name)
    _keep_lines_as_spares(verdicts)
    settle_ranges(verdicts)
    settle_prices(verdicts)
    _name_links(verdicts, layout)
    chosen = sorted((each for each in verdicts if each.name), key=_usefulness)
    if wanted:
        chosen += _doubtful(verdicts)
    currency = next((each.candidate.format.currency for each in chosen if each.candidate.type == "money"), "")
    fields = (_field(each, layout, currency) for each in chosen)
    return tuple(field for field in fields if field.type != "group" or field.parts)


def _keep_lines_as_spares(verdicts: Sequence[Verdict]) -> None:
    """A line whose facts are all fields comes out only in a record where it has another fact."""
    for each in (each for each in verdicts if each.name.startswith("details")):
        line = each.candidate
        facts = [fact.candidate for fact in verdicts if fact.name and fact.candidate.column.slot == line.column.slot]
        grammars = [fact.format.line for fact in facts if fact.line and fact.format.line]
        if grammars and len(grammars) == len(grammars[0].parts):
            each.candidate = line.typed("text", replace(line.format, line=grammars[0], piece=LEFT_OVER, prefix=""))


def _typed_for(candidate: Candidate, name: str) -> Candidate:
    """Knowing the meaning settles what the digits alone could not: 12500 may be a price, a mileage or an id."""
    meaning = VOCABULARY[name]
    if candidate.format.type == "list" or candidate.kind == "class":
        return candidate
    if candidate.type in ("number", "money") and meaning.family in _WORDED:
        return candidate.typed("text")
    if name == "availability" and candidate.type == "number" and not all(map(DIGIT.search, candidate.distinct)):
        return candidate.typed("text")  # "In stock" is as much a value as "4 left".
    if candidate.type not in ("number", "text"):
        return candidate
    if candidate.type == "text" and (name == "tags" or meaning.family == "party"):
        return _as_list(candidate) if name == "tags" else _without_lead_in(candidate)
    type: FieldType = candidate.type
    if meaning.type == "money" and (type == "number" or candidate.form == "text"):
        type = "money"
    elif type == "text" and meaning.type in ("money", "number"):
        hint = "price" if meaning.type == "money" else name
        type = infer_type(candidate.distinct, site_for(candidate.column, candidate.site), {hint})
    return candidate if type == candidate.type else candidate.typed(type)


def _as_list(text: Candidate) -> Candidate:
    if text.line:
        return text
    # A dash or a slash may be a part of a tag.
    separator = max(",;|·•、，", key=lambda mark: sum(mark in value for value in text.distinct))
    return text.typed("list", replace(text.format, type="list", separator=separator, suffix=""))


def _without_lead_in(name: Candidate) -> Candidate:
    """Takes off the "By " or "Posted by " that most of a column's names have."""
    for count in () if name.format.prefix else (2, 1):
        *opening, _ = name.first.split(" ", count)
        lead_in = " ".join(opening) + " "
        is_usual = 2 * sum(value.startswith(lead_in) for value in name.some) > len(name.some)
        # "Von Trapp" and "Di Maio" are names, so of the single words with a capital only "By" is sure.
        is_sure = len(opening) > 1 or lead_in.islower() or lead_in.lower() == "by "
        if is_usual and is_sure and phrase(lead_in) in terms("lead-ins", "wordings"):
            return name.typed("text", replace(name.format, prefix=lead_in))
    return name


def _name_links(verdicts: Sequence[Verdict], layout: Layout) -> None:
    """The link on a field's text is that field's NAME_url."""
    links = {each.candidate: each for each in verdicts if each.is_preferred and each.candidate.form == "link"}
    for each in verdicts:
        link = links.get(layout.link_of(each.candidate) or each.candidate)
        if link and link is not each and each.name and link.name not in VOCABULARY and each.candidate.kind == "text":
            family = VOCABULARY[each.name].family if each.name in VOCABULARY else ""
            is_its_own = len(link.candidate.distinct) <= 1.5 * len(each.candidate.distinct)
            if link.name or (family in _LINKED and is_its_own and link.candidate is not layout.main_link):
                link.name = unused(f"{each.name}_url", {other.name for other in verdicts if other is not link})
                link.confidence, link.evidence = each.confidence, (f"it is the link on {each.name}",)


def _usefulness(verdict: Verdict) -> tuple[int, int]:
    """The standard fields come first, then the others in the page's order, and the less telling ones last."""
    if verdict.name in FIRST:
        return 0, FIRST.index(verdict.name)
    candidate = verdict.candidate
    is_address = candidate.form in ("link", "links", "image", "images")
    return 1 + (verdict.wanted < 0.7) + 2 * (is_address or candidate.fill < 0.1), candidate.column.slot


def _doubtful(verdicts: Sequence[Verdict]) -> Iterator[Verdict]:
    """The columns that would be left out, for a request to choose among."""
    taken = {each.name for each in verdicts}
    for each in verdicts:
        if not each.name and (each.wanted >= PLAUSIBLE or (each.is_preferred and each.candidate.is_labelled)):
            each.name = unused("field", taken)
            taken.add(each.name)
            yield each


def _field(verdict: Verdict, layout: Layout, currency: str) -> Field:
    candidate = verdict.candidate
    type, format = candidate.type, candidate.format
    if type == "money":
        own_currency = bool(currency) and format.currency not in ("", currency)
        # A price may turn out to be "per week" on any page.
        format = replace(format, units=format.units or verdict.name in ("price", "salary"), own_currency=own_currency)
    if candidate.form == "contact":
        type, format = "text", Format("text", prefix=candidate.first.partition(":")[0] + ":")
    parts: tuple[Field, ...] = ()
    if type == "group":
        parts = _fields(Layout(candidate.column.parts, Sample([], [], layout.sample.language), candidate.site), {})
        type = "list" if len(parts) == 1 and parts[0].type in ("text", "url") else type
    distinct = (candidate.line or candidate).distinct
    likely = [(name, round(p, 2)) for name, p in verdict.chances.items() if p >= PLAUSIBLE and name != OTHER]
    return Field(
        verdict.name,
        type,
        tuple(column.slot for column in candidate.columns),
        format,
        round(candidate.fill, 3),
        tuple(text[:LONGEST_SAMPLE] for text in distinct[:: len(distinct) // SAMPLES_KEPT or 1][:SAMPLES_KEPT]),
        parts,
        confidence=round(verdict.confidence, 2),
        evidence=verdict.evidence,
        meanings=tuple(sorted(likely, key=lambda pair: -pair[1])[:4]),
        labels=tuple(dict.fromkeys(text for _, text in page_labels(candidate, layout)))[:4],
    )


def _date_order(columns: Sequence[Column]) -> str:
    """The order of the site's dates, where a link or an attribute has the same dates year first."""
    marked = [column.values[:20] for column in columns if column.kind in ("link", "image", "attribute", "data")]
    for column in columns:
        if column.kind == "text" and NUMERIC.search(next(filter(None, column.values), "")[:60]):
            others = (" ".join(filter(None, row)) for row in zip(*marked, strict=True))
            if order := order_shown(column.values, others):
                return order
    return ""
