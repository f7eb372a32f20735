"""Naming the fields that have no standard role, from the best evidence that each has."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from scrapy_gi.fields.candidate import OWN, Candidate, name_words, suggestions
from scrapy_gi.fields.column import Sample
from scrapy_gi.fields.locale import leaves
from scrapy_gi.fields.roles import ROLES, Context
from scrapy_gi.fields.vocabulary import index, phrase, table, terms

MAX_LENGTH = 40
COMPANIONS = ("_text", "_unit", "_currency")

_UNPRONOUNCEABLE = re.compile(r"[^aeiouy]{5}|^[^aeiouy]+$|q(?!u)|^[^aeiouys]{3}|[jkx][^aeiouyst]")
_SHAPES = {
    "email": re.compile(r"(?:mailto:)?[\w.+-]+@[\w-]+\.[\w.]+.*"),
    "phone": re.compile(r"tel:.*|(?=(?:\D*\d){8})\+?\(?\d{1,4}\)?(?:[ /-]\(?\d{2,8}\)?){1,5}"),
    "display_url": re.compile(r"(?:https?://)?[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[/:]\S*| ?[›>].*)?"),
    "year": re.compile(r"\(?(?:1[89]|20)\d\d\)?"),
    "rank": re.compile(r"#\d{1,4}|\d{1,4}\."),
    "time": re.compile(r"\d\d?:\d\d(?: ?[apAP]\.?[mM]\.?)?"),
    "discount": re.compile(r"[-−–] ?\d\d? ?%"),
    "rating": re.compile(r"[★☆⭐ ]+|\d(?:[.,]\d\d?)? ?(?:/|out of) ?(?:5|10)\b.*"),
    "location": re.compile(r"\d{4,5} [A-ZÄÖÜÉ][^\d]+|[^\d,]+, [A-Z]{2}(?: \d{5})?"),
    "address": re.compile(
        r"\d+\w? [A-Z].* (?:St|Street|Rd|Road|Ave|Avenue|Lane|Ln|Dr|Drive|Blvd|Way)\b.*|.+ \d+\w?, \d{4,5} \D+"
    ),
}


def safe_name(text: str) -> str:
    """The text as a name that Python, XML, SQL and CSV all take, in its own script. It may be empty."""
    text = unicodedata.normalize("NFKC", text).lower().replace("%", " percent ").replace("#", " number ")
    kept = "".join(c if c.isalnum() or unicodedata.category(c) in ("Mn", "Mc") else " " for c in text)
    name = "_".join(part for part in kept.split() if f"_{part}".isidentifier())[:MAX_LENGTH].rstrip("_")
    return f"n_{name}" if name and (not name[0].isalpha() or name.startswith("xml")) else name


def give_names(candidates: Sequence[Candidate], sample: Sample) -> None:
    """Stronger evidence gets its name first. Links are named last, after the text that they are on."""
    taken = {candidate.name for candidate in candidates} | terms("reserved")
    described = _described_values(sample)
    context = Context(list(candidates), sample)
    nameless = [candidate for candidate in candidates if not candidate.name]
    for links in (False, True):
        offers = [
            (-strength, -round(candidate.fill * (not candidate.constant), 1), order, name, candidate)
            for order, candidate in enumerate(nameless)
            if (candidate.kind in ("link", "links")) == links
            for strength, text in (_link_offers(candidate, context) if links else _offers(candidate, described))
            if (name := _fitting(safe_name(text), candidate))
        ]
        offers.sort(key=lambda offer: offer[:4])
        for strength, _, _, name, candidate in offers:
            if not candidate.name and name not in taken and name not in ROLES and strength < 0:
                candidate.name = name
                taken.add(name)
        for *_, name, candidate in offers:
            if not candidate.name:
                numbered = (f"{name}_{number}" if number > 1 else name for number in count(1 + (name in ROLES)))
                candidate.name = next(name for name in numbered if name not in taken)
                taken.add(candidate.name)


def _fitting(name: str, candidate: Candidate) -> str:
    """The name as it suits the candidate's type, and clear of any field's companions."""
    if candidate.kind == "image" and name and not name.endswith(("image", "logo", "avatar", "icon")):
        return f"{name}_image"
    if candidate.type != "number" and name in ("reviews", "comments", "votes") and candidate.length > 30:
        return name.removesuffix("s") if candidate.type == "text" else name
    return f"{name}s" if name.endswith(COMPANIONS) else name


def _offers(candidate: Candidate, described: dict[str, str]) -> Iterator[tuple[float, str]]:
    """Each name that the evidence offers, with the strength of that evidence. At 0, the name is only numbered."""
    columns = (*candidate.columns, *candidate.copies)
    if candidate.kind == "images":
        yield 10, "image_urls"  # the name that Scrapy's ImagesPipeline reads
    for column in columns:
        if column.itemprop:
            yield from _wordings(9, " ".join(name_words(column.itemprop)))  # written for machines
        if column.kind == "data":
            yield from _path_offers(8 if column is candidate.column else 6.5, column.attribute.split("."))
    if candidate.label:
        yield from _wordings(8, candidate.label)  # written for readers
    if candidate.caption and candidate.type != "date":
        yield from _wordings(7, candidate.caption)  # "3 bedrooms", "Size: XL"
    paths = Counter(described[value] for value in candidate.distinct[:8] if value in described)
    if paths and 2 * paths.most_common(1)[0][1] > len(candidate.distinct[:8]):
        yield from _path_offers(6.5, paths.most_common(1)[0][0].split("."))  # the page's JSON-LD has these values
    for column in columns:
        if column.attribute.startswith("data-"):
            yield from _wordings(6, " ".join(name_words(column.attribute)[1:]))
    if candidate.kind == "class" and candidate.hint("rating"):
        yield 6, "rating"
    if candidate.type in ("money", "number") and (
        unit := next((i["value_unit"] for i in candidate.items if "value_unit" in i), "")
    ):
        if candidate.type == "money":
            yield 4.5, f"price per {unit.removeprefix('per ')}"
        else:
            measure = index("units").get(unit.lower(), unit)
            yield (5.5 if measure == "area" else 3), measure
    for name, strength in candidate.classes():
        known = [meaning for meaning in suggestions(name) if meaning in table("names")]
        if known and _suits(known[0], candidate):
            yield 2 + 3 * strength if strength >= OWN else 1, known[0]  # a class that holds a known word
        if (own := _own_words(name)) and strength >= OWN:
            yield 0.5 + 2 * strength, own  # a class that reads like words
    if candidate.type in ("text", "number", "url") and candidate.kind != "image":
        some = candidate.distinct[:6]
        for name, shape in _SHAPES.items():
            if shape.fullmatch(some[0]) and sum(bool(shape.fullmatch(value)) for value in some) > 0.7 * len(some):
                yield 3.5, name  # the values look like it
    if candidate.caption and candidate.type == "date":
        yield 4, candidate.caption
    if "address" in candidate.column.tags[:2]:
        yield 5, "address"
    if candidate.column.inherited:
        yield 1, "section"
    if candidate.type == "text" and len(candidate.distinct) <= 3 and candidate.fill < 0.7 and candidate.length < 25:
        yield 0, "badge"
    else:
        yield (
            0,
            "image"
            if candidate.kind == "image"
            else {"money": "amount", "list": "tags", "group": "items", "boolean": "flag"}.get(
                candidate.type, candidate.type
            ),
        )


def _suits(name: str, candidate: Candidate) -> bool:
    """Whether a name from a class can be true of the values: what is in a "price" box need not be a price."""
    if name in ("price", "old_price"):
        return candidate.type == "money"
    if name in ("image", "url"):
        return candidate.type == "url"
    return name not in ROLES and (candidate.type != "money" or name in ("salary", "shipping", "discount"))


def _wordings(strength: float, text: str) -> Iterator[tuple[float, str]]:
    """The common name for a label, if it has one; then the label itself."""
    if known := index("names").get(phrase(text)):
        yield strength, known
    if len(text.split()) <= 5:
        yield strength - 0.1, text


def _path_offers(strength: float, path: list[str]) -> Iterator[tuple[float, str]]:
    *_, parent, key = ["", *(" ".join(name_words(step)) for step in path if not step.isdigit())]
    yield from _wordings(strength, parent if key in ("name", "value") and parent else key)
    yield strength - 0.2, f"{parent} {key}"


def _own_words(name: str) -> str:
    """The last words of a class name that say something, if it is made of words at all."""
    if re.search(r"[A-Za-z]\d+[A-Za-z]|[A-Z]{2}[a-z]|[a-z][A-Z]{2}", name.partition("__")[0]):
        return ""
    found = name_words(name.rpartition("__")[2] if name.rpartition("__")[2].islower() else name)
    telling = [word for word in found if len(word) > 2 and word not in terms("layout")][-2:]
    return "" if any(word.isascii() and _UNPRONOUNCEABLE.search(word) for word in telling) else " ".join(telling)


def _link_offers(link: Candidate, context: Context) -> Iterator[tuple[float, str]]:
    ending = "urls" if link.kind == "links" else "url"
    scheme = link.distinct[0].partition(":")[0]
    if scheme in ("mailto", "tel"):
        yield 6, "email" if scheme == "mailto" else "phone"
    for text in context.candidates:
        if text.name and text.kind in ("text", "list") and text.column.link in {c.slot for c in link.columns}:
            yield 5, f"{text.name} {ending}"
    if link.label and len(link.label.split()) <= 3:
        yield 4, f"{link.label} {ending}"
    if all(value.lower().endswith(".pdf") for value in link.distinct[:5]):
        yield 3, f"pdf {ending}"
    for name, strength in link.classes():
        if (own := _own_words(name)) and strength >= OWN:
            yield 1 + strength, f"{own.removesuffix(' url')} {ending}"
    yield 0, "links" if link.kind == "links" else "link"


def _described_values(sample: Sample) -> dict[str, str]:
    """Each value in the pages' JSON-LD, with the keys that lead to it."""
    found = leaves(sample.linked_data)
    return {str(value): ".".join(path) for path, value in found if not path[-1].startswith("@") and len(str(value)) > 2}
