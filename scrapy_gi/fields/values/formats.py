"""Settling how a column writes its values, once and from all of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scrapy_gi.fields.field import Field, Format
from scrapy_gi.fields.values.date_columns import orders_shown, own_languages, settle_languages, settle_order
from scrapy_gi.fields.values.dates import NUMERIC, read_date
from scrapy_gi.fields.values.decimals import FRAMES_READ, settle_decimal
from scrapy_gi.fields.values.frames import Frame, currency_of, stems, unqualified
from scrapy_gi.fields.values.lines import part_of
from scrapy_gi.fields.values.numbers import DIGIT, read_amount, shapes
from scrapy_gi.fields.values.relative import is_relative, read_relative
from scrapy_gi.wordlists import phrase, table, terms

#: How many differently shaped values are read in full.
SHAPES_READ = 24
#: What separates a list's items within one text. The more telling marks come first.
SEPARATORS = (" | ", " · ", " • ", " ∙ ", " — ", " – ", " - ", "; ", " / ", ", ", "、", "，", ",")
LABEL = re.compile(r"[^\d:：]{1,40}(?:：|:(?!//)) ?")
EMOJI = re.compile("[\U0001f300-\U0001faff]\ufe0f? ?")
#: Structured data writes "InStock" as an address on this host.
SCHEMA = "schema.org/"

_THOUSANDTHS = {mark: re.compile(rf"[{mark}]\d\d\d") for mark in ".,"}
_EDGE = " -–—|·•›»>,;:"


def settle(type: str, values: Sequence[str], site: Format) -> Format:
    """The format in which a column of this type writes these distinct values."""
    format = Format(type, site.language, site.region)
    if type in ("money", "number"):
        currency = site.currency if type == "money" else ""
        return _settle_quantity(values, replace(format, currency=currency, machine=site.machine))
    if type == "date":
        return _settle_dates(values, format, site.order)
    if type == "list":
        return replace(format, separator=next((mark for mark in SEPARATORS if any(mark in v for v in values)), ""))
    return _settle_affixes(values, format) if type == "text" and values else format


def settle_members(lists: Sequence[list[str]], format: Format) -> Format:
    """A list's first member may be its label, and the others may end in the commas between them."""
    first = lists[0][0]
    is_label = first.endswith((":", "：")) and all(each[0] == first and len(each) > 1 for each in lists)
    parted = [member for each in lists for member in each[is_label:-1]]
    has_commas = bool(parted) and all(member.endswith(",") for member in parted)
    return replace(format, prefix=first * is_label, suffix="," * has_commas)


def settled(field: Field) -> Field:
    """The field with a format for its type, which a user may have changed since the format was learned."""
    learned = format = field.format
    if learned.type != field.type and field.samples and not field.parts:
        samples = field.samples if learned.type == "list" else [part_of(learned, text) for text in field.samples]
        format = settle(field.type, list(filter(None, samples)), learned)
        kept = {key: getattr(learned, key) for key in ("line", "piece", "unlike", "own_currency", "ranges")}
        format = replace(format, units=True, separator=format.separator or learned.separator, **kept)
    elif learned.months:
        dates = [f"1 {name} 2000" for names in learned.months for name in names.split("|")[-1:]]
        format = replace(learned, months=(), languages=settle_languages(dates, learned))
    if learned.type == "list" != field.type:
        format = replace(format, joined=True)
    return replace(field, format=format, parts=tuple(map(settled, field.parts)))


def _settle_dates(values: Sequence[str], format: Format, linked_order: str) -> Format:
    """`linked_order` is the order that the records' links or attributes showed, if they did."""
    some, text = values[: 2 * SHAPES_READ], "\n".join(values)
    found = NUMERIC.findall(text)
    shown = orders_shown(found)
    order = linked_order if linked_order and found and not shown else settle_order(text, format)
    added = settle_languages(some, format)
    languages = (*added, *own_languages(format.language, format.region))
    counts = shapes(some)
    read = {value: read_date(value, order, languages) for value in counts}
    rests = Counter(phrase(dated.rest) for value in counts.elements() if (dated := read[value]))
    undated = [value for value in some if not read.get(value) and (value in read or not DIGIT.search(value))]
    return replace(
        format,
        order=order,
        order_assumed=bool(order) and not shown and not linked_order,
        languages=added,
        caption=next((rest for rest, count in rests.items() if 2 * count > rests.total()), ""),
        ranges=any(dated and dated.end for dated in read.values()),
        relative=any(is_relative(value, languages) or read_relative(value, languages, "ymd") for value in undated),
    )


def _settle_quantity(values: Sequence[str], format: Format) -> Format:
    money, stated = format.type == "money", format.currency
    written = [value for value, _ in shapes(values).most_common(FRAMES_READ)]
    locale = format.language, format.region
    frames = [amount.frame for value in written if (amount := read_amount(value, ".", money, locale))]
    currencies = {currency_of(frame.currency, format) for frame in frames if frame.currency}
    if len(currencies) == 1:
        format = replace(format, currency=currencies.pop())
    decimal = settle_decimal(written, format)
    # The stated currency matters only if some value leaves its own open.
    is_open = any(currency_of(frame.currency, Format()) not in table("currencies") for frame in frames)
    # A count's noun may be left out of some values, but words beside only some prices tell something.
    caption = caption_of(frames, 0.9 if money else 0.5)
    seen = Counter(word for frame in frames for word in frame.wording.split())
    return replace(
        format,
        decimal=decimal,
        cents=money and bool(decimal) and not any(map(_THOUSANDTHS[decimal].search, written)),
        stated_currency=is_open and bool(stated) and stated == format.currency,
        ranges=True,
        caption=caption,
        words=tuple(sorted(word for word, count in seen.items() if count > 1 and word not in caption.split())),
        bracketed=2 * sum(value.startswith("(") for value in values) > len(values),
        units=any(frame.unit for frame in frames),
    )


def caption_of(frames: Sequence[Frame], share: float = 0.5) -> str:
    """The wording that this share of the numbers have, if it is more than "from" or "about"."""
    wordings = Counter(" ".join(unqualified(frame)) for frame in frames)
    commonest = max(wordings, key=wordings.__getitem__, default="")
    alike = [wording for wording in wordings if stems(wording.split()) == stems(commonest.split())]
    return max(alike, key=len) if alike and sum(map(wordings.__getitem__, alike)) >= share * len(frames) else ""


def _settle_affixes(values: Sequence[str], format: Format) -> Format:
    """A label or punctuation that all the values start or end with."""
    start, end = _common_start(values), _common_start([value[::-1] for value in values])[::-1]
    prefix, suffix = _edge_marks(values[:SHAPES_READ])
    label, words = LABEL.match(start), start.rpartition(" ")[0]
    if SCHEMA in start:
        prefix = start[: start.index(SCHEMA) + len(SCHEMA)]
    elif label and not all(LABEL.search(value, label.end()) for value in values[:SHAPES_READ]):
        # The first of several labels would belong to its own fact, and not to the whole text.
        prefix = label[0] if label.end() < max(map(len, values)) else ""
    elif len(values) > 1 and phrase(words) in terms("lead-ins", "wordings") and not DIGIT.search(words):
        prefix = f"{words} "
    elif len(values) > 1 and (emoji := EMOJI.match(start)):
        prefix = emoji[0]
    elif start[:1] + end[-1:] in ("()", "[]") and all(value.count(start[0]) == 1 for value in values):
        prefix, suffix = start[0], end[-1]
    return replace(format, prefix=prefix, suffix=suffix)


def _edge_marks(values: Sequence[str]) -> tuple[str, str]:
    """The bullets, arrows or separators that most values have before and after their text."""
    prefix = _usual([value[: len(value) - len(value.lstrip(_EDGE))] for value in values])
    suffix = _usual([value[len(value.rstrip(_EDGE)) :] for value in values])
    text = "".join(values)
    closes_quotation = any(closer in suffix and opener in text for opener, closer in ("«»", "‹›", "<>"))
    opens_quotation = any(opener in prefix and closer in text for opener, closer in ("»«", "›‹"))
    is_minus = prefix.endswith("-")
    return "" if opens_quotation or is_minus else prefix, "" if closes_quotation else suffix


def _usual(edges: list[str]) -> str:
    edge = max(edges[:2], key=edges.count)
    return edge if edges.count(edge) >= 0.8 * len(edges) else ""


def _common_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return next((first[:at] for at, letter in enumerate(first) if letter != last[at]), first)
