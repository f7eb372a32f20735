"""Settling how a column writes its values, once and from all of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scrapy_gi.fields.field import Format
from scrapy_gi.fields.values import dates
from scrapy_gi.fields.values.locale import currency_of, usual_decimal
from scrapy_gi.fields.values.numbers import DIGITS, MAX_LENGTH, Frame, decimal_mark, read_amount
from scrapy_gi.wordlists import index, phrase, terms

#: How many differently shaped values are read in full.
SHAPES_READ = 24
#: How many shapes a filler remembers the layout of. A column seldom has more than ten.
SHAPES_KEPT = 256
#: What parts facts, or a list's items, within one text. The more telling marks come first.
SEPARATORS = (" | ", " · ", " • ", " ∙ ", " — ", " – ", " - ", "; ", " / ", ", ", "、", "，", ",")
LABEL = re.compile(r"[^\d:：]{1,40}(?:：|:(?!//)) ?")
#: Structured data writes "InStock" as an address on this host.
SCHEMA = "schema.org/"
DIGIT = re.compile(r"\d")

NINES = bytes.maketrans(b"012345678", b"999999999")
_LEADING_ZERO = re.compile(r"(?<![\d.,])0")
_EDGE = " -–—|·•›»>,;:"


def shape(value: str) -> bytes:
    """What values that differ only in their digits have in common."""
    return value.encode("utf-8", "replace").translate(NINES)


def shapes(values: Sequence[str]) -> Counter[str]:
    """One value for each way of writing a number, with the count of the values written like it."""
    first: dict[tuple[bytes, bool, bool], str] = {}
    return Counter(
        first.setdefault((shape(value), bool(_LEADING_ZERO.search(value)), "-00" in value), value)
        for value in values
        if len(value) <= MAX_LENGTH and DIGIT.search(value)
    )


def settle(type: str, values: Sequence[str], site: Format) -> Format:
    """The format in which a column of this type writes these distinct values."""
    format = Format(type, site.language, site.region)
    if type in ("money", "number"):
        return _settle_quantity(values, replace(format, currency=site.currency if type == "money" else ""))
    if type == "date":
        format = replace(format, order=dates.settle_order("\n".join(values), site))
        format = replace(format, months=dates.settle_months(values[: 2 * SHAPES_READ], format))
        found = (dates.read_date(value, format.order, format.months) for value in values[:8])
        rests = Counter(phrase(dated.rest) for dated in found if dated)
        return replace(format, caption=next((rest for rest, count in rests.items() if 2 * count > rests.total()), ""))
    if type == "list":
        return replace(format, separator=next((mark for mark in SEPARATORS if any(mark in v for v in values)), ""))
    return _settle_affixes(values, format) if type == "text" and values else format


def _settle_quantity(values: Sequence[str], format: Format) -> Format:
    money = format.type == "money"
    written = [value for value, _ in shapes(values).most_common()]
    frames = [amount.frame for value in written[: 4 * SHAPES_READ] if (amount := read_amount(value, money=money))]
    currencies = {currency_of(frame.currency, format) for frame in frames if frame.currency}
    if len(currencies) == 1:
        format = replace(format, currency=currencies.pop())
    # A count's noun may be left out of some values, but words beside only some prices tell something.
    caption = caption_of(frames, 0.9 if money else 0.5)
    seen = Counter(word for frame in frames for word in frame.wording.split())
    return replace(
        format,
        decimal=_settle_decimal(written, frames, format),
        caption=caption,
        words=tuple(sorted(word for word, count in seen.items() if count > 1 and word not in caption.split())),
        bracketed=2 * sum(value.startswith("(") for value in values) > len(values),
        units=any(frame.unit for frame in frames),
    )


def caption_of(frames: Sequence[Frame], share: float = 0.5) -> str:
    """The wording that this share of the numbers have, if it is more than "from" or "about"."""
    wordings = Counter(" ".join(_unqualified(frame)) for frame in frames)
    commonest = max(wordings, key=wordings.__getitem__, default="")
    alike = [wording for wording in wordings if stems(wording.split()) == stems(commonest.split())]
    return max(alike, key=len) if alike and sum(map(wordings.__getitem__, alike)) >= share * len(frames) else ""


def says_only(frame: Frame, caption: str) -> bool:
    """Whether the words beside a number are none, or the caption in any inflection; "from" and the like aside."""
    found = _unqualified(frame)
    return not found or stems(found) == stems(caption.split())


def _unqualified(frame: Frame) -> list[str]:
    return [word for word in frame.wording.split() if word not in terms("qualifiers")]


def stems(found: Sequence[str]) -> list[str]:
    return [word.removesuffix("s")[:4] for word in found]


def _settle_decimal(values: Sequence[str], frames: Sequence[Frame], format: Format) -> str:
    """What the column's numbers show; else that prices have no thousandths; else what is usual there."""
    votes: Counter[str] = Counter()
    undecided = set()
    numbers = [found[0] for found in map(DIGITS.search, values) if found]
    for digits in numbers:
        mark = decimal_mark(digits)
        if mark is None:
            undecided.add(digits[-4])
        elif mark:
            votes[mark] += 1
        elif "." in digits or "," in digits:
            votes["," if "." in digits else "."] += 1
    # With several currencies, one price says nothing of how another is written.
    if votes and (format.type != "money" or len({frame.currency for frame in frames} - {""}) < 2):
        return votes.most_common(1)[0][0]
    if format.type == "money":
        scaled = not votes and any(abs(frame.factor) > 1 for frame in frames)
        fuel = any(index("units").get(frame.unit.lstrip("/ ").lower()) in ("volume", "energy") for frame in frames)
        return usual_decimal(format) if scaled or fuel or format.currency in terms("thousandths", "regions") else ""
    # Beside 990, 1.250 is the next number up.
    if len(undecided) == 1 and max((len(digits) for digits in numbers if digits.isdigit()), default=0) == 3:
        return "." if "," in undecided else ","
    return usual_decimal(format)


def _settle_affixes(values: Sequence[str], format: Format) -> Format:
    """A label or punctuation that all the values start or end with."""
    start, end = _common_start(values), _common_start([value[::-1] for value in values])[::-1]
    some = values[:SHAPES_READ]
    prefix = _usual([value[: len(value) - len(value.lstrip(_EDGE))] for value in some])
    suffix = _usual([value[len(value.rstrip(_EDGE)) :] for value in some])
    if any(closer in suffix and opener in value for opener, closer in ("«»", "‹›", "<>") for value in some):
        suffix = ""  # the end of a quotation, and no arrow
    if any(opener in prefix and closer in value for opener, closer in ("»«", "›‹") for value in some):
        prefix = ""
    if prefix.endswith("-"):
        prefix = ""  # a minus
    label, words = LABEL.match(start), start.rpartition(" ")[0]
    if SCHEMA in start:
        prefix = start[: start.index(SCHEMA) + len(SCHEMA)]
    elif label and not all(LABEL.search(value, label.end()) for value in some):
        # The first of several labels would belong to its own fact, and not to the whole text.
        prefix = label[0] if label.end() < max(map(len, values)) else ""
    elif len(values) > 1 and phrase(words) in terms("lead-ins") and not DIGIT.search(words):
        prefix = f"{words} "
    elif start[:1] + end[-1:] in ("()", "[]") and all(value.count(start[0]) == 1 for value in values):
        prefix, suffix = start[0], end[-1]
    return replace(format, prefix=prefix, suffix=suffix)


def _usual(edges: list[str]) -> str:
    edge = max(edges[:2], key=edges.count)
    return edge if edges.count(edge) >= 0.8 * len(edges) else ""


def _common_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return next((first[:at] for at, letter in enumerate(first) if letter != last[at]), first)
