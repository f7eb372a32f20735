"""From a sample's columns to its fields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scrapy_gi.fields.column import Column, Sample
from scrapy_gi.fields.field import Field, Format
from scrapy_gi.fields.meaning.candidate import OWN, PARAGRAPH, Candidate, candidates_of, name_words
from scrapy_gi.fields.meaning.context import Context
from scrapy_gi.fields.meaning.copies import with_alternatives_joined, without_copies
from scrapy_gi.fields.meaning.extras import strays, without_extras
from scrapy_gi.fields.meaning.junk import is_currency, is_sign, without_junk
from scrapy_gi.fields.meaning.names import OWN_WORDS, STATED, give_names
from scrapy_gi.fields.meaning.roles import ROLES, give_roles
from scrapy_gi.fields.meaning.wholes import wholes_or_parts
from scrapy_gi.fields.values.dates import NUMERIC, order_shown
from scrapy_gi.fields.values.locale import site_format
from scrapy_gi.fields.values.pieces import first_link, pieces_of
from scrapy_gi.wordlists import table

FIRST = tuple(ROLES)
SAMPLES_KEPT = 12
LONGEST_SAMPLE = 300
#: On a detail page, every difference is a column. Past this many, only short facts that the page names are kept.
DETAIL_FIELDS = 34


def infer_fields(sample: Sample, wanted: Mapping[str, str | None] | None = None) -> tuple[Field, ...]:
    """The fields that a person would have chosen, named and typed, the useful ones first.

    `wanted` has the names that the user asks for, with their types. Then doubtful columns are returned too.
    """
    site = site_format(sample)
    return _fields(sample.columns, sample, replace(site, order=_date_order(sample.columns)), bool(wanted))


def _fields(columns: Sequence[Column], sample: Sample, site: Format, generous: bool = False) -> tuple[Field, ...]:
    everything = candidates_of(columns, site)
    chosen = wholes_or_parts(everything, without_junk(everything, sample.kind == "detail"))
    chosen = with_alternatives_joined(without_copies(chosen))
    members = Sample([], [], sample.language)
    parts = {group: _fields(group.column.parts, members, site) for group in chosen if group.kind == "group"}
    lines = [line for line in chosen if parts.get(line, True)]
    context = Context([each for line in lines for each in (line, *pieces_of(line, sample.strategy))], sample)
    if not any(each.kind == "link" for each in chosen):
        context.candidates += [first_link(each) for each in chosen if each.kind == "links"][:1]
    give_roles(context)
    _name_signs(context)
    context.candidates = [
        each
        for each in without_extras(context, everything)
        if each.name or not (each.line and (each.line.name or each.type == "url"))
    ]
    strengths = give_names(context, lambda each: _usefulness(each, 0, sample.kind == "detail"))
    if (pay := context.holder("price")) and context.holder("job_type") and not context.holder("salary"):
        pay.name = "salary"
    chosen = sorted(
        context.candidates, key=lambda each: _usefulness(each, strengths.get(each, 0), sample.kind == "detail")
    )
    if sample.kind == "detail" and not generous:
        beyond = chosen[DETAIL_FIELDS:]
        chosen[DETAIL_FIELDS:] = [each for each in beyond if strengths.get(each, 0) >= STATED and not _is_long(each)]
    stray = strays(context, strengths)
    chosen = [each for each in chosen if generous or each not in stray]
    currency = next((candidate.format.currency for candidate in chosen if candidate.type == "money"), "")
    return tuple(_field(candidate, parts.get(candidate, ()), currency) for candidate in chosen)


def _name_signs(context: Context) -> None:
    """A price's currency or period that has an element to itself takes the name that it would have had."""
    price = context.holder("price")
    for each in context.candidates:
        if price and not each.name and abs(each.column.slot - price.column.slot) <= 2 and is_sign(each):
            name, own = ("currency", price.format.currency) if is_currency(each.first) else ("price_unit", price.unit)
            each.name = "" if own or context.holder(name) else name


def _usefulness(candidate: Candidate, strength: float, detail: bool) -> tuple[int, int]:
    """The standard fields come first, then the others in the page's order, and the less telling ones last."""
    if candidate.name in FIRST:
        return 0, FIRST.index(candidate.name)
    unseen = (candidate.unseen and len(candidate.columns) == 1) or candidate.kind in (
        "link",
        "links",
        "image",
        "images",
    )
    rare = candidate.fill < 0.1
    nameless = strength <= OWN_WORDS and candidate.type != "list"
    vague = detail and 2 * nameless + 2 * _is_long(candidate) + (candidate.fill < 0.6)
    return 1 + 2 * unseen + candidate.constant + 2 * rare + vague, candidate.column.slot


def _is_long(candidate: Candidate) -> bool:
    return candidate.type == "text" and candidate.length > PARAGRAPH


def _field(candidate: Candidate, parts: tuple[Field, ...], currency: str) -> Field:
    type, format = candidate.type, candidate.format
    if type == "money":
        own_currency = bool(currency) and format.currency not in ("", currency)
        # A price may turn out to be "per week" on any page.
        format = replace(format, units=format.units or candidate.name in ("price", "salary"), own_currency=own_currency)
    scheme = candidate.first.partition(":")[0]
    if candidate.kind == "link" and candidate.name not in FIRST and scheme in ("mailto", "tel"):
        type, format = "text", Format("text", prefix=f"{scheme}:")
    if len(parts) == 1 and parts[0].type in ("text", "url"):
        type = "list"
    distinct = (candidate.line or candidate).distinct
    samples = tuple(text[:LONGEST_SAMPLE] for text in distinct[:: len(distinct) // SAMPLES_KEPT or 1][:SAMPLES_KEPT])
    slots = tuple(column.slot for column in candidate.columns)
    meanings = {name: round(0.4 * strength, 2) for name, strength in candidate.hints.items() if name in table("names")}
    if candidate.name in table("names"):
        meanings[candidate.name] = 0.9
    said = (" ".join(name_words(text)) for text, strength in candidate.evidence() if strength >= OWN)
    return Field(
        candidate.name,
        type,
        slots,
        format,
        round(candidate.fill, 3),
        samples,
        parts,
        meanings=tuple(sorted(meanings.items(), key=lambda pair: -pair[1])[:3]),
        labels=tuple(dict.fromkeys(filter(None, (candidate.label, candidate.caption, *said))))[:4],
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
